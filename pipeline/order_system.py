"""One order system (the tills, say, or a marketplace forwarder) and the query that gives its order lines."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from sqlalchemy.types import TypeEngine

from datasource import values
from datasource.problem import Problem
from datasource.sql.database import Database, verbatim
from indicators.calendar import Calendar
from pipeline.column_types import WALL_TIME

SCAN_TIMEOUT_SECONDS = 60
REQUIRED_COLUMNS = ("paid_at", "store_id", "channel", "order_id", "amount")
_TYPES: dict[str, TypeEngine[Any]] = {
    "paid_at": WALL_TIME,
    "updated_at": WALL_TIME,
    "member_joined": sa.Date(),
}


@dataclass(frozen=True)
class OrderSystem:
    name: str
    database: Database
    query: str = "SELECT * FROM order_line"
    # Gives each channel and the time through which its orders are in, for a forwarder that knows.
    mark_query: str | None = None
    # Channels to beat for even before they have sold anything.
    channels: tuple[str, ...] = ()
    # Gives each SKU and warehouse, its units on hand, and when they were counted.
    stock_query: str | None = None
    # False where `member_id` only tells members from guests.
    names_members: bool = True
    # The most order time that one statement covers. It divides an hour.
    slice_length: timedelta = timedelta(minutes=10)

    def engine(self, calendar: Calendar) -> sa.Engine:
        return self.database.engine(calendar.zone, SCAN_TIMEOUT_SECONDS)

    def lines(self, connection: sa.Connection) -> sa.Subquery:
        text = verbatim(self.query)
        with connection.execute(
            sa.select(sa.text("*")).select_from(text.columns().subquery("line")).where(sa.text("1 = 0"))
        ) as result:
            names = [name.lower() for name in result.keys()]  # noqa: SIM118
        if missing := [name for name in REQUIRED_COLUMNS if name not in names]:
            raise Problem(
                f"The query of order system {self.name!r} gives no column {missing[0]}; "
                f"it gives {', '.join(names)}."
            )
        return text.columns(*(sa.column(name, _TYPES.get(name)) for name in names)).subquery("line")

    def marks(self, connection: sa.Connection, calendar: Calendar) -> dict[str, int]:
        if self.mark_query is None:
            return {}
        try:
            rows = connection.execute(verbatim(self.mark_query))
            return {values.identifier(row[0]): values.instant(row[1], calendar) for row in rows}
        except (ValueError, IndexError):
            raise Problem(
                f"The mark_query of order system {self.name!r} must give a channel and a time."
            ) from None

    def units(self, amount: object) -> int | None:
        if amount is None:
            return None
        return int(values.number(amount)) if self.database.is_embedded else values.amount(amount)
