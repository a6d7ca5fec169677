"""Sales minute by minute, with the events that should have moved them."""

from dataclasses import dataclass
from datetime import date

from indicators.engine.days import Days, once_per_version
from indicators.engine.grouping import MINUTE
from indicators.engine.summary import Summary
from indicators.engine.sums import sums_by_hour
from indicators.model.calendar import MINUTES
from indicators.model.dimensions import Scope

# An event is measured over this many minutes after it, and the pace that it interrupted over twice as many.
UPLIFT_MINUTES = 30


@dataclass(frozen=True)
class Uplift:
    """Sales in the minutes since an event, and the baseline's in the same ones, at the pace before it."""

    minute: int
    name: str
    minutes: int
    sold: int
    expected: int | None

    @property
    def ratio(self) -> float | None:
        return self.sold / self.expected - 1 if self.expected else None


@dataclass(frozen=True)
class Pulse:
    """Indexed by minute of the business day. Minutes from `settled` on still lack some channel."""

    amounts: tuple[int, ...]
    settled: int
    baseline_amounts: tuple[int, ...]
    events: tuple[Uplift, ...]


def pulse_of(total: Summary) -> Pulse | None:
    """Minutes are not kept by store, so a region has none."""
    days, scope, book, business = total.days, total.query.scope, total.days.book, total.days.business
    if not (book.has_times and (ours := _minutes(days, scope, book.day))):
        return None
    calendar = business.calendar
    events = tuple(
        (calendar.minute_of_day(book.day, calendar.instant(each.at)), each.name)
        for each in sorted(business.events, key=lambda each: each.at)
        if calendar.locate(each.at)[0] == book.day
    )
    begun = min(calendar.minute_of_day(book.day, book.read_at - 1) + 1, MINUTES)
    theirs = _minutes(days.slow, scope, total.baseline.day) if total.baseline else ()
    ours, settled = ours[:begun], days.cut.settled(total.grouping.roster)
    return Pulse(ours, settled, theirs, tuple(_uplift(*each, ours[:settled], theirs) for each in events))


def _uplift(minute: int, name: str, ours: tuple[int, ...], theirs: tuple[int, ...]) -> Uplift:
    after = slice(minute, min(minute + UPLIFT_MINUTES, len(ours)))
    before = slice(max(minute - 2 * UPLIFT_MINUTES, 0), minute)
    pace = sum(ours[before]) / sum(theirs[before]) if min(sum(ours[before]), sum(theirs[before])) > 0 else 1
    expected = round(sum(theirs[after]) * pace)
    return Uplift(minute, name, len(ours[after]), sum(ours[after]), expected if expected > 0 else None)


@once_per_version
def _minutes(days: Days, scope: Scope, day: date) -> tuple[int, ...]:
    sums = sums_by_hour(days, scope, day, (MINUTE,))
    return tuple(sums.amounts.tolist()) if sums else ()
