"""The earlier days whose hours say how much of an open day should be done by now."""

from datetime import date

import numpy as np

from indicators.arrays import Floats
from indicators.engine.cut import shares_before
from indicators.engine.days import Days, once_per_version
from indicators.engine.grouping import Grouping, grouping_of
from indicators.engine.span import Span
from indicators.engine.sums import Sums, sums_by_hour
from indicators.ledger.daybook import DayBook
from indicators.model.calendar import SLOTS
from indicators.model.contract import CHANNEL, SALES, Field, Indicator
from indicators.model.dimensions import Scope


def hourly_indicator(days: Days, ids: tuple[Field, ...]) -> Indicator | None:
    return _hourly_in(days, days.book, ids)


def _hourly_in(days: Days, book: DayBook | None, ids: tuple[Field, ...]) -> Indicator | None:
    return next(iter(Span(days, last=book).indicators(ids, hours=True)), None)


def is_awaiting_usual_days(days: Days) -> bool:
    """Judged on half its history, a store could be flagged and then cleared as the rest came in."""
    business, day = days.business, days.book.day
    needed = [*business.usual_days(day), *business.trend_days(day), business.paired_day(day)]
    return days.history.is_loading and any(each and each not in days.history.books for each in needed)


def usual_days(days: Days, ids: tuple[Field, ...]) -> list[DayBook]:
    """A campaign day has a shape of its own, which only its paired day shares."""
    business, day, indicator = days.business, days.book.day, hourly_indicator(days, ids)

    def known(*dates: date | None) -> list[DayBook]:
        books = (days.with_hours(each) for each in dates if each)
        return [each for each in books if each and indicator in each.indicator_days]

    return (
        known(business.paired_day(day))
        or known(*business.usual_days(day))
        or known(*(each.day for each in business.baselines(day)))[:1]
    )


def hours_by_channel(days: Days, scope: Scope, book: DayBook, indicator: Indicator) -> tuple[Floats, Floats]:
    """Slots × channels: the amounts, and how much of each came before the cut."""
    by = ("channel",) if CHANNEL in indicator.ids else ()
    amounts = sums_by_hour(days, scope, book.day, by).amounts.astype(np.float64).reshape(SLOTS, -1)
    return amounts, shares_before(book, indicator, SALES, days.cut, days.chain)


def share_done(days: Days, grouping: Grouping) -> Floats:
    """By group: how much of their whole day the usual days had sold by this time, or NaN."""
    if days.cut.is_whole_day:
        return np.ones(grouping.size)
    books = [] if is_awaiting_usual_days(days) else usual_days(days, grouping.ids)
    indicator = hourly_indicator(days, grouping.ids)
    done, whole = (
        Sums(days, grouping, [Span(days, last=each, cut=cut, indicator=indicator) for each in books])
        .amounts.astype(np.float64)
        .reshape(-1, grouping.size)
        .sum(axis=0)
        for cut in (days.cut, None)
    )
    shares: Floats = np.divide(done, whole, out=np.full(grouping.size, np.nan), where=whole > 0).clip(0, 1)
    return shares


@once_per_version
def shares_elapsed(days: Days, day: date) -> tuple[float, ...] | None:
    """By channel, how much of that past day had been sold by this time. None if it has no hours."""
    grouping, book = grouping_of(days.chain, Scope(), ("channel",)), days.history.books.get(day)
    if (indicator := _hourly_in(days, book, grouping.ids)) is None:
        return None
    parts, wholes = (
        Sums(days, grouping, [Span(days, last=book, cut=cut, indicator=indicator)]).of(SALES).tolist()
        for cut in (days.cut, None)
    )
    return tuple(part / whole if whole > 0 else 0 for part, whole in zip(parts, wholes, strict=True))
