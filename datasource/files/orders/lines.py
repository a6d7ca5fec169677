"""Order lines as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
import pyarrow as pa

from datasource.decode.layout import EPOCH
from datasource.files.orders.repeats import combined, is_first
from datasource.files.tables.times import DAY_SECONDS
from indicators.arrays import Ints, Mask
from indicators.model.calendar import Calendar
from indicators.model.contract import Field

# In `refund_of`: it is no such refund, or nobody knows which of its order's lines came back.
NO_SALE, WHOLE_ORDER = -1, -2


def wall_of(seconds: int) -> datetime:
    return EPOCH + timedelta(seconds=int(seconds))


def seconds_of(wall: datetime) -> int:
    return (wall - EPOCH) // timedelta(seconds=1)


@dataclass(frozen=True, eq=False)
class Lines:
    store_ids: Sequence[str]
    channel_ids: Sequence[str]
    # Seconds since 1970 on the wall clock.
    paid_at: Ints
    store: Ints
    channel: Ints
    # A number for each store's order.
    order: Ints
    # These two are in units of 1/10,000. A negative amount is a refund.
    amount: Ints
    quantity: Ints | None
    is_member: Mask | None
    # Places in the two arrays of ids. A guest's is -1.
    member: Ints | None = None
    sku: Ints | None = None
    member_ids: pa.Array | None = None
    sku_ids: pa.Array | None = None
    # Each is the total of a day or a week, and `orders` is of how many orders, if the file says.
    are_totals: bool = False
    orders: Ints | None = None
    # Cost, discount and the site's own, where the files have them.
    measures: Mapping[Field, Ints] = field(default_factory=dict)
    # For a refund that came in a column of a sale's row: that sale's place among the lines as they were read.
    refund_of: Ints | None = None
    # A line with only a date is at the start of that business day.
    has_times: bool = True
    # Where each has an exchange rate of its own: that rate's place among the column's texts.
    rate: Ints | None = None

    def __len__(self) -> int:
        return len(self.paid_at)

    def take(self, rows: Ints | Mask) -> "Lines":
        taken: dict[str, Any] = {
            name: each[rows] for name, each in vars(self).items() if isinstance(each, np.ndarray)
        }
        return replace(self, **taken, measures={name: each[rows] for name, each in self.measures.items()})

    def day_numbers(self, calendar: Calendar) -> Ints:
        """Each line's business day, as its ordinal."""
        return (self.paid_at - calendar.cutoff_hour * 3600) // DAY_SECONDS + EPOCH.toordinal()

    def days(self, calendar: Calendar) -> list[date]:
        return [
            date.fromordinal(each)
            for each in np.flatnonzero(np.bincount(self.day_numbers(calendar))).tolist()
        ]

    def orders_opened(self, calendar: Calendar) -> Ints | None:
        """An order counts on its first positive line of the day, as its lines may straddle an hour."""
        if self.are_totals:
            return self.orders
        sales = np.flatnonzero(self.amount > 0)
        sales = sales[np.argsort(self.paid_at[sales], kind="stable")]
        opens, days = np.zeros(len(self), np.int64), self.day_numbers(calendar)
        opens[sales] = is_first(combined(*(each[sales] for each in (self.order, self.channel, days))))
        return opens
