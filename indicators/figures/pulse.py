"""Sales minute by minute, with the events that should have moved them."""

from dataclasses import dataclass

import numpy as np

from indicators.figures.roster import Roster
from indicators.ledger.daybook import DayBook
from indicators.model.business import Business
from indicators.model.calendar import MINUTES, SLOTS
from indicators.model.contract import CHANNEL_MINUTE, REFUNDS, SALES


@dataclass(frozen=True)
class Pulse:
    """Indexed by minute of the business day. Minutes from `settled` on still lack some channel."""

    amounts: tuple[int, ...]
    settled: int
    baseline_amounts: tuple[int, ...]
    events: tuple[tuple[int, str], ...]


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
    return Pulse(_minutes(book, roster, business)[:begun], settled, theirs, events)


def _minutes(book: DayBook, roster: Roster, business: Business) -> tuple[int, ...]:
    indicator_day, axes = book.indicator_days[CHANNEL_MINUTE], roster.axes[CHANNEL_MINUTE]
    grid = indicator_day.grid(SALES, len(axes)) - (business.headline == "net") * indicator_day.grid(
        REFUNDS, len(axes)
    )
    sums = np.zeros((60, SLOTS), np.int64)
    np.add.at(sums, axes.minute, (grid * roster.in_scope(CHANNEL_MINUTE)).T)
    return tuple(sums.T.ravel().tolist())
