"""Result tables in SQLite, on the simulated clock."""

import sqlite3
from contextlib import contextmanager
from functools import cache

import sqlalchemy as sa

from datasource.connections.database import Database
from datasource.decode.naming import Naming
from datasource.feed.database_routes import DatabaseRoutes
from datasource.problem import Outage
from indicators.model.contract import Link
from pipeline.schema.tables import ResultSchema
from tests.simulation.shape import KEYS

DATABASE = Database(sa.URL.create("sqlite"), is_embedded=True)
_TYPES = {"hour": "DATETIME", "minute": "DATETIME", "day": "DATE"}
_UNITS = 10_000


def table_name(name, route):
    return Naming().table(name, Link.STANDBY if route == "standby" else Link.PRIMARY)


@cache
def _server():
    """One for all schedules, since SQLAlchemy keeps what it has compiled in the engine."""
    driver = sqlite3.connect(":memory:", isolation_level=None)
    return driver, sa.create_engine("sqlite://", creator=lambda: driver, poolclass=sa.StaticPool).connect()


@cache
def _switch_table():
    return str(sa.schema.CreateTable(ResultSchema("sqlite").switch).compile(_server()[1]))


class Tables:
    """It is also the line that a board's pollers take."""

    database = DATABASE

    def __init__(self, shape, now):
        (self.driver, self.connection), self.is_down = _server(), False
        self.shape, run = shape, self.driver.execute
        self.driver.create_function("julianday", 1, lambda _now: now() / 86_400_000 + 2440587.5)
        for (name,) in run("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            run(f"DROP TABLE {name}")
        links = {"tables": shape.indicators} | (
            {"standby": ("store_hour", "channel_minute")} if shape.has_standby else {}
        )
        for route, names in links.items():
            for name in names:
                key = ", ".join(f"{each} {_TYPES.get(each, 'TEXT')}" for each in KEYS[name])
                values = ", ".join(f"{each} BIGINT" for each in shape.values(name))
                run(
                    f"CREATE TABLE {table_name(name, route)} ({key}, {values}, "
                    f"updated_at BIGINT, PRIMARY KEY ({', '.join(KEYS[name])}))"
                )
            if shape.has_heartbeat:
                run(
                    f"CREATE TABLE {table_name('heartbeat', route)} "
                    "(channel TEXT PRIMARY KEY, beat_at BIGINT, complete_through BIGINT, day_sales BIGINT)"
                )
        if shape.past_days:
            run("CREATE TABLE late_change (day DATE PRIMARY KEY, changed_at BIGINT, amount BIGINT)")
        if shape.has_standby:
            run(_switch_table())
            run("INSERT INTO link_switch (id, is_master, pinned, version) VALUES (1, 1, 0, 0)")

    def list_stores(self, stores):
        self.driver.execute("CREATE TABLE IF NOT EXISTS store (id TEXT, region TEXT, opened_on DATE)")
        self.driver.execute("DELETE FROM store")
        self.driver.executemany("INSERT INTO store VALUES (:id, :region, :opened_on)", stores)

    def list_channels(self, delays):
        self.driver.execute("CREATE TABLE IF NOT EXISTS channel (id TEXT PRIMARY KEY, delay_seconds INT)")
        self.driver.executemany("REPLACE INTO channel VALUES (?, ?)", delays.items())

    @contextmanager
    def take(self):
        if self.is_down:
            raise Outage("Cannot reach the database.")
        yield self.connection

    def close(self):
        pass


class Sink:
    def __init__(self, tables, route):
        self._run, self._route, self._shape = tables.driver.execute, route, tables.shape
        # The indicators whose rows are written without their sales.
        self.garbling = {}

    def write(self, name, key, sums, now):
        table = table_name(name, self._route)
        if sums is None:
            self._run(f"DELETE FROM {table} WHERE {' AND '.join(f'{each} = ?' for each in KEYS[name])}", key)
        else:
            sales = None if self.garbling.get(name) else sums[0] * _UNITS
            values = (sales, sums[1] * _UNITS, sums[2], sums[3] * _UNITS)
            row = (*key, *values[: len(self._shape.values(name))], now)
            self._run(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)

    def beat(self, row, _now):
        self._run(
            f"REPLACE INTO {table_name('heartbeat', self._route)} VALUES (?, ?, ?, ?)",
            (row["channel"], row["beat_at"], row["complete_through"], row.get("day_sales")),
        )


class SteppedRoutes(DatabaseRoutes):
    """Its pollers have no threads, and run when they are stepped."""

    def __init__(self, source, decoding, tables):
        super().__init__(source, decoding, lambda _database, _zone: tables)
        self._due = {each: 0 for each in self.pollers if each is not self.notes.poller}

    def step(self, elapsed):
        """Returns whether any ran."""
        ready = [each for each, due in self._due.items() if due <= elapsed or each.woken.is_set()]
        for poller in ready:
            poller.woken.clear()
            self._due[poller] = elapsed + poller.poll() - 0.01
        return bool(ready)

    def start(self):
        pass

    def stop(self):
        pass
