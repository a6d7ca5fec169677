"""Scans again each closed day that has had a late change, and writes it to the primary's tables."""

import logging
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from datetime import date
from threading import Event, Thread

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from datasource.clock import Clock
from datasource.connections.source import Source
from datasource.problem import Problem
from datasource.sql.discovery import Discovery
from datasource.sql.late_changes import UNDATED, LateChange, LateChanges, find_late_changes, read_late_changes
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import Link
from pipeline.scan.backfill import Backfill, SuspectScan
from pipeline.scan.days import ScannedOrders
from pipeline.scan.late_orders import date_late_orders
from pipeline.scan.order_system import SCAN_TIMEOUT_SECONDS, OrderSystem
from pipeline.scan.reader import Scan
from pipeline.schema.result_writer import ResultWriter
from pipeline.schema.tables import ResultSchema

log = logging.getLogger(__name__)

# The share of its time in which it reads the orders.
_DUTY = 0.1


def closed_to_pipeline(changes: LateChanges, today: date, open_days: int) -> LateChanges:
    """Newest first. The pipeline would write over a day that it still holds open."""
    days = sorted((day for day in changes if day < today - open_days * ONE_DAY), reverse=True)
    return {day: changes[day] for day in days}


class Mender:
    def __init__(self, systems: Sequence[OrderSystem], source: Source, clock: Clock, open_days: int) -> None:
        assert source.database is not None
        self._systems, self._source, self._database = systems, source, source.database
        self._clock, self._open_days = clock, open_days
        # In an outage, the orders database has today to serve.
        self.may_scan = False
        self._refused: dict[date, LateChange] = {}
        self._stopped, self._said = Event(), ""
        Thread(target=self._run, name="mender", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self) -> None:
        engine = self._database.engine(self._source.business.calendar.zone, SCAN_TIMEOUT_SECONDS, writes=True)
        # A change waits a round, so that the scan finds it even on a replica.
        seen: LateChanges = {}
        while not self._stopped.wait(self._source.rules.stale_after / 2):
            try:
                due, seen = seen, {}
                if due and self.may_scan:
                    self._mend(engine, due)
                seen = self._changes(engine) if self.may_scan else {}
            except (Problem, SQLAlchemyError) as error:
                why = error if isinstance(error, Problem) else self._database.explain(error)
                self._say(f"Late changes cannot be mended: run `salesdeck backfill --changed`. {why}")
                self._stopped.wait(10 * self._source.rules.stale_after)
        engine.dispose()

    def _changes(self, engine: sa.Engine) -> LateChanges:
        with engine.connect() as connection:
            table = find_late_changes(Discovery(connection, self._database, self._source.naming))
            found = read_late_changes(connection, table)
        today = self._source.business.calendar.day_of(self._clock.now())
        closed = closed_to_pipeline(found, today, self._open_days)
        return {day: each for day, each in closed.items() if self._refused.get(day) != each}

    def _mend(self, engine: sa.Engine, changes: LateChanges) -> None:
        business = self._source.business
        writer = ResultWriter(ResultSchema("mysql", self._source.naming, [Link.PRIMARY]), Link.PRIMARY)
        with engine.connect() as connection:
            # Before the orders database is troubled, it finds out whether it has the grant.
            writer.clear_late_change(connection, date.min, LateChange(0, 0))
        for day, change in changes.items():
            if self._stopped.is_set() or not self.may_scan:
                return
            began = time.monotonic()
            with ExitStack() as stack:
                scans = [stack.enter_context(closing(Scan(each, business))) for each in self._systems]
                if day == UNDATED:
                    date_late_orders(engine, writer, scans, change)
                    continue
                orders = ScannedOrders(scans, business.calendar)
                backfill = Backfill(orders, engine, writer, business, changes={day: change}, is_watched=False)
                try:
                    self._say(f"Mended {next(backfill.run([day], overwrite=True))}")
                except SuspectScan as problem:
                    self._refused[day] = change
                    self._say(str(problem))
            self._stopped.wait((time.monotonic() - began) * (1 / _DUTY - 1))

    def _say(self, news: str) -> None:
        if news != self._said:
            log.info("%s", news)
        self._said = news
