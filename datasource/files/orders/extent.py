"""How much time a file's rows cover: whole days or weeks, and perhaps only the start of its last day."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from datasource.files.orders.lines import Lines
from datasource.files.orders.repeats import combined
from datasource.files.orders.rows import OrderRows
from datasource.files.tables.times import DAY_SECONDS
from indicators.arrays import Ints
from indicators.model.calendar import Calendar

# Fewer could be single orders that happen to fall on different days.
_LEAST_TOTALS = 7
_DAYS_COMPARED = 28
# A day that lacks the usual part of its trade, and so many lines, has not merely been quiet.
_LEAST_SHARE_MISSING, _LEAST_LINES_MISSING = 0.1, 4
_STUB_SHARE = 0.1


def has_times(rows: OrderRows, paid_at: Ints) -> bool:
    return bool((paid_at % DAY_SECONDS != rows.day_start).any())


def are_totals(rows: OrderRows, paid_at: Ints, *keys: Ints) -> bool:
    """`keys` are each row's store and channel."""
    if "orders" in rows:
        return True
    at = np.flatnonzero(rows.kept)
    if any(each in rows for each in ("order", "sku", "product", "member")) or has_times(rows, paid_at[at]):
        return False
    return len(at) >= _LEAST_TOTALS and combined(*(each[at] for each in (paid_at, *keys))).max() + 1 == len(
        at
    )


def first_weekday(lines: Lines, header: str) -> int:
    """Of weekly totals, from 0 for Monday. It is Monday unless the header says what their dates are."""
    dated = lines.days(Calendar())[0].weekday()
    if re.search("(?i)end|结束|截止", header):
        return (dated + 1) % 7
    return dated if re.search(r"(?i)start|begin|commenc|\bof\b|开始", header) else 0


def grain_of(lines: Lines) -> Literal["day", "week", "month"]:
    """What each row is the total of. A month's is dated on its first day or its last."""
    days = (
        np.unique(lines.paid_at // DAY_SECONDS).astype("datetime64[D]") if lines.are_totals else np.zeros(0)
    )
    if len(days) < 2:
        return "day"
    if any((each == each.astype("datetime64[M]")).all() for each in (days, days + 1)):
        return "month"
    return "week" if len({each % 7 for each in days.astype(np.int64).tolist()}) == 1 else "day"


@dataclass(frozen=True)
class Ending:
    """How the last day compares with those before it."""

    # The time of the last line, if earlier days went on well beyond it.
    cut_at: int | None = None
    # It has only stragglers, as when a month's orders are exported and a few were paid after it.
    is_stub: bool = False


def ending_of(lines: Lines, calendar: Calendar) -> Ending:
    last = int(lines.paid_at.max())
    start = last - (last - calendar.cutoff_hour * 3600) % DAY_SECONDS
    earlier = lines.paid_at[(lines.paid_at < start) & (lines.paid_at >= start - _DAYS_COMPARED * DAY_SECONDS)]
    if not len(earlier):
        return Ending()
    days_back = (start - 1 - earlier) // DAY_SECONDS
    by_day = np.bincount(days_back)
    later = np.bincount(days_back[earlier + (days_back + 1) * DAY_SECONDS > last], minlength=len(by_day))
    traded = np.flatnonzero(by_day)
    is_cut = later.sum() >= max(_LEAST_SHARE_MISSING * len(earlier), _LEAST_LINES_MISSING * len(traded))
    usual = np.median((by_day - later)[traded])
    is_stub = _STUB_SHARE * usual > max(int((lines.paid_at >= start).sum()), _LEAST_LINES_MISSING)
    return Ending(last if is_cut else None, bool(is_stub))
