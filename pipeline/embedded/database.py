"""Orders and result tables in SQLite files, for running with no server."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from datasource.connections.database import Database
from indicators.ledger.daybook import Beats
from indicators.model.business import Business
from indicators.model.calendar import ONE_HOUR
from indicators.model.contract import Link
from pipeline.scan.order_system import OrderSystem
from pipeline.scan.reader import Scan
from pipeline.schema.column_types import ID, WALL_TIME, Money
from pipeline.schema.provision_tables import create_embedded
from pipeline.schema.result_writer import ResultWriter
from pipeline.schema.tables import ResultSchema

_ROWS_A_STATEMENT = 300

ORDER_LINE = sa.Table(
    "order_line",
    sa.MetaData(),
    sa.Column("paid_at", WALL_TIME, nullable=False, index=True),
    sa.Column("store_id", ID, nullable=False),
    sa.Column("channel", ID, nullable=False),
    sa.Column("order_id", ID),
    sa.Column("amount", Money, nullable=False),
    sa.Column("quantity", Money),
    sa.Column("discount", Money),
    sa.Column("member_id", ID),
    sa.Column("member_joined", sa.Date),
    sa.Column("sku", ID),
    sa.Column("brand", ID),
)


def orders_database(folder: Path) -> Database:
    return Database.embedded(folder / "orders.sqlite")


def results_database(folder: Path) -> Database:
    return Database.embedded(folder / "results.sqlite")


def bulk_insert(connection: sa.Connection, table: sa.Table, columns: Mapping[str, Sequence[Any]]) -> None:
    """Columns already in SQLite's own spelling. It is several times quicker than binding through types."""
    width, cells = len(columns), list(chain.from_iterable(zip(*columns.values(), strict=True)))
    row = f"({', '.join('?' * width)})"
    # Many rows to a statement, since the driver gives up the interpreter after each one.
    for start in range(0, len(cells), _ROWS_A_STATEMENT * width):
        some = tuple(cells[start : start + _ROWS_A_STATEMENT * width])
        rows = ", ".join([row] * (len(some) // width))
        connection.exec_driver_sql(f"INSERT INTO {table.name} ({_quoted(columns)}) VALUES {rows}", some)


def _quoted(columns: Iterable[str]) -> str:
    return ", ".join(f'"{each}"' for each in columns)


class Embedded:
    def __init__(self, folder: Path, business: Business, columns: Iterable[str]) -> None:
        """`columns` are those of `ORDER_LINE` that will be filled.

        Figures that need another are left absent.
        """
        zone, orders = business.calendar.zone, orders_database(folder)
        self.schema = ResultSchema("sqlite")
        self.system = OrderSystem(
            "orders",
            orders,
            f"SELECT {_quoted(columns)} FROM order_line",
            has_simple_orders=True,
            slice_length=ONE_HOUR,
        )
        self.results = results_database(folder).engine(zone, writes=True)
        self._orders = orders.engine(zone, writes=True)
        self._scan, self._writer = Scan(self.system, business), ResultWriter(self.schema, Link.PRIMARY)
        with self.results.begin() as connection:
            create_embedded(self.schema, connection)
        with self._orders.begin() as connection:
            ORDER_LINE.create(connection)

    def add_orders(self, columns: Mapping[str, Sequence[Any]]) -> None:
        with self._orders.begin() as connection:
            bulk_insert(connection, ORDER_LINE, columns)

    def scan(self, hours: Iterable[datetime], until: datetime = datetime.max) -> None:
        """Fill the primary's tables for these hours, from the lines paid before `until`."""
        for hour in hours:
            results = self._scan.hour(hour, until)
            with self.results.begin() as connection:
                self._writer.replace_hour(connection, hour, results)

    def beat(self, beats: Beats) -> None:
        with self.results.begin() as connection:
            self._writer.beat(connection, beats)

    def close(self) -> None:
        self._scan.close()
        self.results.dispose()
        self._orders.dispose()
