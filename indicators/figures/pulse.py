"""Sales minute by minute, with the events that should have moved them."""

from dataclasses import dataclass

import numpy as np

from indicators.figures.roster import Roster
from indicators.ledger.daybook import DayBook
from indicators.model.business import Business
from indicators.model.calendar import MINUTES, SLOTS
from indicators.model.contract import CHANNEL_MINUTE, REFUNDS, SALES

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


def pulse(
    book: DayBook, past: DayBook | None, settled: int, roster: Roster, business: Business
) -> Pulse | None:
    """Minutes are not kept by store, so a region has none."""
    if roster.scope.wanted or not book.has_times or CHANNEL_MINUTE not in book.indicator_days:
        return None
    calendar = business.calendar
    events = tuple(
        (calendar.minute_of_day(book.day, calendar.instant(each.at)), each.name)
        for each in sorted(business.events, key=lambda each: each.at)
        if calendar.locate(each.at)[0] == book.day
    )
    begun = min(calendar.minute_of_day(book.day, book.read_at - 1) + 1, MINUTES)
    theirs = _minutes(past, roster, business) if past and CHANNEL_MINUTE in past.indicator_days else ()
    ours = _minutes(book, roster, business)[:begun]
    return Pulse(ours, settled, theirs, tuple(_uplift(*each, ours[:settled], theirs) for each in events))


def _uplift(minute: int, name: str, ours: tuple[int, ...], theirs: tuple[int, ...]) -> Uplift:
    after = slice(minute, min(minute + UPLIFT_MINUTES, len(ours)))
    before = slice(max(minute - 2 * UPLIFT_MINUTES, 0), minute)
    pace = sum(ours[before]) / sum(theirs[before]) if min(sum(ours[before]), sum(theirs[before])) > 0 else 1
    expected = round(sum(theirs[after]) * pace)
    return Uplift(minute, name, len(ours[after]), sum(ours[after]), expected if expected > 0 else None)


def _minutes(book: DayBook, roster: Roster, business: Business) -> tuple[int, ...]:
    indicator_day, axes = book.indicator_days[CHANNEL_MINUTE], roster.axes[CHANNEL_MINUTE]
    grid = indicator_day.grid(SALES, len(axes)) - (business.headline == "net") * indicator_day.grid(
        REFUNDS, len(axes)
    )
    sums = np.zeros((60, SLOTS), np.int64)
    np.add.at(sums, axes.minute, (grid * roster.in_scope(CHANNEL_MINUTE)).T)
    return tuple(sums.T.ravel().tolist())
