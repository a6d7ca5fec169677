"""The earlier days whose hours say how much of an open day should be done by now."""

from datetime import date

import numpy as np

from indicators.arrays import Floats
from indicators.engine.cut import Cut, shares_before
from indicators.engine.days import Days, once_per_version
from indicators.engine.grouping import Grouping, grouping_of
from indicators.engine.span import Counted, Span
from indicators.engine.sums import Sums, sums_by_hour
from indicators.engine.trading import trading_of
from indicators.ledger.daybook import DayBook
from indicators.model.calendar import SLOTS
from indicators.model.contract import CHANNEL, SALES, STORE, Field, Indicator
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


def ids_for_shape(days: Days, ids: tuple[Field, ...]) -> tuple[Field, ...]:
    """With stores that are off today, the usual days must be known by store to leave those out."""
    by_store = tuple(dict.fromkeys((*ids, STORE)))
    return by_store if _trading_today(days) and hourly_indicator(days, by_store) else ids


@once_per_version
def _trading_today(days: Days) -> Counted | None:
    """None if no store is off."""
    is_off = trading_of(days).is_off_so_far(days.book.day)
    return Counted(~is_off, hash(is_off.tobytes())) if is_off.any() else None


def _span(
    days: Days, book: DayBook, indicator: Indicator | None, cut: Cut | None = None, slot: int | None = None
) -> Span:
    trading = _trading_today(days) if indicator and STORE in indicator.ids else None
    return Span(
        days, last=book, cut=cut, slot=slot, counted=trading and {book.day: trading}, indicator=indicator
    )


def hours_by_channel(days: Days, scope: Scope, book: DayBook, indicator: Indicator) -> tuple[Floats, Floats]:
    """Slots × channels: the amounts, and how much of each came before the cut."""
    by = ("channel",) if CHANNEL in indicator.ids else ()
    sums = sums_by_hour(days, scope, book.day, by)
    if _trading_today(days):
        spans = [_span(days, book, indicator, slot=each) for each in range(SLOTS)]
        sums = Sums(days, sums.grouping, spans)
    amounts = sums.amounts.astype(np.float64).reshape(SLOTS, -1)
    return amounts, shares_before(book, indicator, SALES, days.cut, days.chain)


def share_done(days: Days, grouping: Grouping) -> Floats:
    """By group: how much of their whole day the usual days had sold by this time, or NaN."""
    if days.cut.is_whole_day:
        return np.ones(grouping.size)
    ids = ids_for_shape(days, grouping.ids)
    books = [] if is_awaiting_usual_days(days) else usual_days(days, ids)
    indicator = hourly_indicator(days, ids)
    done, whole = (
        Sums(days, grouping, [_span(days, each, indicator, cut=cut) for each in books])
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
