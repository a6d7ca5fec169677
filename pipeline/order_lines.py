"""The order lines that the scan job reads, and the embedded table that holds them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from pipeline.column_types import ID, WALL_TIME, Money

# A negative amount is a refund. `order_id` is counted once per store and hour, so an order
# that is paid at several times carries it on its first payment only.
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
)


@dataclass(frozen=True)
class OrderSystem:
    """`lines` has columns named as in `ORDER_LINE`. Indicators that need one it lacks are left absent."""

    engine: sa.Engine
    lines: sa.FromClause

    @classmethod
    def embedded(cls, engine: sa.Engine, columns: Iterable[str]) -> "OrderSystem":
        return cls(engine, sa.select(*(ORDER_LINE.c[name] for name in columns)).subquery())


def bulk_insert(connection: sa.Connection, table: sa.Table, columns: dict[str, Sequence[Any]]) -> None:
    """Columns already in SQLite's own spelling. It is several times quicker than binding through types."""
    if rows := list(zip(*columns.values(), strict=True)):
        marks = ", ".join("?" * len(columns))
        connection.exec_driver_sql(f"INSERT INTO {table.name} ({', '.join(columns)}) VALUES ({marks})", rows)
