"""A day, or a campaign, hour by hour beside its baseline."""

from dataclasses import dataclass
from datetime import date

from indicators.engine.cut import Cut
from indicators.engine.days import Days, once_per_version
from indicators.engine.summary import Summary
from indicators.engine.sums import sums_by_hour
from indicators.model.business import Baseline
from indicators.model.calendar import SLOTS
from indicators.model.dimensions import Scope
from indicators.model.period import Period


@dataclass(frozen=True)
class Hour:
    """An elapsed hour. It is open until every channel is in for the whole of it."""

    day: date
    # Counted from the start of the period, so past 23 in a campaign.
    slot: int
    hour: int
    amount: int
    net: int
    is_open: bool


@dataclass(frozen=True)
class Hours:
    elapsed: tuple[Hour, ...]
    baseline: Baseline | None
    baseline_amounts: tuple[int, ...]
    # The headline less the sum of the hours.
    gap: int
    # The days that the period spans, and how many hours of it have passed.
    days: tuple[date, ...]
    passed: float


def hours_of(total: Summary, amount: int) -> Hours | None:
    """Only of a day, and of a campaign whose every day has hours."""
    days, scope, period, baseline = total.days, total.query.scope, total.period, total.baseline
    if total.query.like_for_like:
        return None
    if period.kind not in ("day", "campaign") or (earlier := _earlier(days.slow, scope, period)) is None:
        return None
    paired = (*baseline.days, *baseline.later) if baseline else ()
    theirs = [_amounts(days.slow, scope, each) for each in paired]
    today = _elapsed(days, scope, days.book.day, len(period.earlier))
    if today is None or not (days.book.indicator_days or (theirs and theirs[len(period.earlier)])):
        return None
    elapsed, is_compared = (*earlier, *today), bool(theirs) and all(theirs)
    return Hours(
        elapsed,
        baseline if is_compared else None,
        tuple(own for each in theirs for own in each) if is_compared else (),
        amount - sum(each.amount for each in elapsed),
        tuple(period.days),
        days.business.calendar.minute_of_day(period.day, days.book.read_at) / 60
        + len(period.earlier) * SLOTS,
    )


@once_per_version
def _earlier(days: Days, scope: Scope, period: Period) -> tuple[Hour, ...] | None:
    found = list[Hour]()
    for number, day in enumerate(period.earlier):
        if (own := _elapsed(days, scope, day, number)) is None:
            return None
        found += own
    return tuple(found)


def _amounts(days: Days, scope: Scope, day: date) -> list[int]:
    sums = sums_by_hour(days, scope, day)
    return list(sums.amounts.tolist()) if sums else []


def _elapsed(days: Days, scope: Scope, day: date, number: int) -> list[Hour] | None:
    """`number` is the day's place in its period."""
    sums, calendar = sums_by_hour(days, scope, day), days.business.calendar
    book = days.book if day == days.book.day else days.with_hours(day)
    if book is None or not book.has_times or (book.indicator_days and not sums):
        return None
    amounts, nets = sums.amounts.tolist(), sums.net.tolist()
    has_begun = book.read_at > calendar.day_start(day)
    reached = min(calendar.minute_of_day(day, book.read_at - 1) // 60, SLOTS - 1) if has_begun else -1
    last = max([reached, *sums.has_rows.nonzero()[0].tolist()])
    settled = Cut.of(book, days.chain, calendar).settled(sums.grouping.roster)
    return [
        Hour(
            day,
            slot + number * SLOTS,
            calendar.hour_of(slot),
            amounts[slot],
            nets[slot],
            (slot + 1) * 60 > settled,
        )
        for slot in range(last + 1)
        if calendar.slot_exists(day, slot) or nets[slot] or amounts[slot]
    ]
