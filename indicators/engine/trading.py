"""On which days each store was trading, and so which stores count as like for like."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from indicators.arrays import Floats, Ints, Mask, unpacked
from indicators.engine.days import Days, once_per_version
from indicators.engine.days_off import DaysOff, Off, shut_days
from indicators.engine.roster import RECENT, Roster
from indicators.engine.span import Counted
from indicators.engine.sums import sums_by_day
from indicators.model.business import Baseline
from indicators.model.dimensions import Dimensions, Scope
from indicators.model.period import FiscalCalendar, Period, PeriodKind, days_from

# With no sale for so many days, a store is shut. For fewer, it has only done badly.
SHUT_DAYS = 7
# A small store may go that long with no sale by chance, so a refit must be less likely than this.
_BY_CHANCE = 1e-4
_NEVER = date.max.toordinal()


class Trading:
    """Of the whole chain, whatever the filter, so that a store counts alike on every screen."""

    def __init__(self, chain: Roster, days: Sequence[date], has_sold: Mask, calendar: DaysOff) -> None:
        """`has_sold` is days × stores, for the days that have figures, in order."""
        self._chain, self._has_sold, self.calendar = chain, has_sold, calendar
        self._places = {day: place for place, day in enumerate(days)}
        ordinals = np.array([each.toordinal() for each in days], np.int32)[:, None]
        sold_on = np.broadcast_to(ordinals, has_sold.shape)
        first, last = (
            sold_on.min(0, where=has_sold, initial=_NEVER),
            sold_on.max(0, where=has_sold, initial=0),
        )
        # A listed store that has lately fallen silent is a loss, and not yet a closure.
        is_recent = chain.is_listed & (last >= ordinals.max(initial=0) - SHUT_DAYS)
        self._opens: Ints = np.where(chain.opened_on > 1, chain.opened_on, first)
        self._closes: Ints = np.where((chain.closed_on < _NEVER) | is_recent, chain.closed_on, last + 1)
        self._is_within = (self._opens <= ordinals) & (ordinals < self._closes)

    def is_open(self, day: date) -> Mask:
        """By its dates or, failing those, from its first sale to its last."""
        return (self._opens <= day.toordinal()) & (day.toordinal() < self._closes)

    def off(self, day: date) -> Ints:
        """Each store's `Off`."""
        found, place = self.calendar.on(day), self._places.get(day)
        if place is None or not self._refits[place].any():
            return found
        is_refit = self._refits[place] & (found != Off.CLOSURE) & ~self.calendar.given(day, is_open=True)
        return np.where(is_refit, Off.REFIT, found)

    def is_trading(self, day: date) -> Mask:
        """By the calendar and the list's dates, whatever it sold."""
        found: Mask = self._chain.was_open_on(day) & (self.off(day) == Off.NO)
        return found

    def is_off_so_far(self, day: date) -> Mask:
        """For a day that may be open. A store that sells is trading after all, unless it has a closure."""
        place, off = self._places.get(day), self.off(day)
        sold = np.zeros(len(off), np.bool_) if place is None else self._has_sold[place]
        is_off = (off != Off.NO) | self.calendar.shut_unforeseen(day, sold)
        found: Mask = (is_off & ~sold) | (off == Off.CLOSURE)
        return found

    def shares_trading(self, days: Sequence[date], weights: Floats) -> Floats:
        """Of the stores' weight, on each day. Closed weekdays are left to the usual shape of a week."""
        whole = weights.sum()
        return np.array(
            [1 - weights[self.off(each) > Off.WEEKDAY].sum() / whole if whole else 1 for each in days]
        )

    def count_days(self, days: Sequence[date], stores: Mask) -> int:
        """Those on which most of these stores that were open were meant to trade."""
        opened = (stores & self.is_open(each) for each in days)
        return sum(
            2 * int((own & (self.off(day) != Off.NO)).sum()) <= int(own.sum())
            for day, own in zip(days, opened, strict=True)
        )

    @lru_cache(8)  # noqa: B019
    def alike(self, period: Period, baseline: Baseline) -> tuple[Mapping[date, Counted], ...]:
        """For our days, and for theirs. A day with no pair meets the other side's nearest."""
        ours = [*period.earlier, period.day]
        pairs = [(own, other) for own, other in zip(ours, baseline.pairs, strict=False) if other]
        met = dict(pairs), {other: own for own, other in pairs}

        def counted(day: date, met: Mapping[date, date]) -> Counted:
            other = met.get(day) or met[min(met, key=lambda each: abs(each - day))]
            # Where weekdays do not meet, leaving out a closed Sunday would take a Monday from one side
            # and a Saturday from the other.
            is_shifted = (day - other).days % 7 and baseline.kind in ("last_year", "previous")
            stores = self._is_comparable(day, bool(is_shifted)) & self._is_comparable(other, bool(is_shifted))
            return Counted(stores, hash(stores.tobytes()))

        return tuple(
            {day: counted(day, own) for day in days}
            for days, own in zip((ours, baseline.days), met, strict=True)
        )

    def changes(self, period: Period, baseline: Baseline) -> dict[str, Mask]:
        """The stores that opened, closed or had a refit between a day and its pair. None is in two."""
        paired = zip((*period.earlier, period.day), baseline.pairs, strict=False)
        pairs = [(own, other) for own, other in paired if other]
        ours, theirs = (np.array([self.is_open(each[side]) for each in pairs]) for side in (0, 1))
        opened, closed = (ours & ~theirs).any(axis=0), (theirs & ~ours).any(axis=0)
        refit = np.any([self._is_in_refit(day) for each in pairs for day in each], axis=0)
        # With no sale since, a store in a refit would pass for closed.
        closed &= ~(self._is_in_refit(period.day) & self._chain.was_open_on(period.day))
        return {"opened": opened, "closed": closed & ~opened, "refit": refit & ~(opened | closed)}

    def _is_in_refit(self, day: date) -> Mask:
        off = self.off(day)
        found: Mask = (off == Off.REFIT) | (
            (off == Off.CLOSURE) & self.calendar.given(day, least_days=SHUT_DAYS)
        )
        return found

    def _is_comparable(self, day: date, ignores_weekdays: bool) -> Mask:
        is_new = day.toordinal() < self._chain.opened_on + RECENT.days
        found: Mask = self.is_open(day) & ~is_new & (self.off(day) <= Off.WEEKDAY * ignores_weekdays)
        return found

    @cached_property
    def _refits(self) -> Mask:
        has_sold, refits = self._has_sold, np.zeros_like(self._has_sold)
        is_idle = self._is_within & ~has_sold
        own = np.flatnonzero(is_idle.sum(axis=0) >= SHUT_DAYS)
        idle, places = is_idle[:, own], np.arange(len(has_sold), dtype=np.int32)[:, None]
        began = np.maximum.accumulate(np.where(idle, -1, places))
        ended = np.minimum.accumulate(np.where(idle, len(places), places)[::-1])[::-1]
        lengths = ended - began - 1
        # How often each has no sale, outside its longest silence.
        longest, within = lengths.max(axis=0, initial=0), self._is_within[:, own].sum(axis=0)
        usually_idle = (idle.sum(axis=0) - longest + 1) / (within - longest + 2)
        refits[:, own] = (lengths >= SHUT_DAYS) & (usually_idle ** lengths.clip(0) < _BY_CHANCE)
        return refits


@once_per_version
def trading_of(days: Days) -> Trading:
    days, chain, business = days.in_full or days, days.chain, days.business
    if chain.dimensions.sold:
        return _as_recorded(chain, business.country, business.grain)
    dates = sorted({*days.history.totals, *days.history.books, days.book.day})
    sums = sums_by_day(days.unconverted or days, Scope(), dates, ("id",))
    filled = [place for place, each in enumerate(sums.indicators) if each]
    has_sold = sums.has_sold.reshape(len(dates), len(chain.stores))
    empty, unclosed, is_filled = set(days.empty(dates)), set(days.unclosed(dates)), set(filled)
    # A day on which nobody sold is on the calendar's record, but is no evidence of a refit.
    over = [
        place
        for place, day in enumerate(dates)
        if (place in is_filled or day in empty) and day not in unclosed
    ]
    trading, calendar = (
        _Record(tuple(dates[each] for each in own), np.packbits(has_sold[own]).tobytes(), chain)
        for own in (filled, over)
    )
    return _of_record(trading, _calendar_of(calendar, business.country))


@once_per_version
def _shut_days(days: Days) -> frozenset[date]:
    days, dimensions, business = days.in_full or days, days.chain.dimensions, days.business
    if dimensions.sold:
        return _shut_in_files(dimensions, business.country, business.fiscal, business.grain)
    dates = sorted({*days.history.totals, *days.history.books, days.book.day})
    empty = set(days.empty(dates))
    record = tuple((each, each not in empty) for each in dates if each in empty or days.rows(each))
    return shut_days(record, dimensions, business.country)


def missing_days(days: Days, dates: Sequence[date]) -> tuple[date, ...]:
    """Those that have no figures, though the chain was meant to trade."""
    return tuple(each for each in days.empty(dates) if each not in _shut_days(days.slow))


def has_records_before(days: Days, day: date) -> bool:
    sold = days.chain.dimensions.sold
    return sold.days[0] < day if sold else any(each < day and days.rows(each) for each in days.history.totals)


class _Record(NamedTuple):
    days: tuple[date, ...]
    packed: bytes
    chain: Roster

    @property
    def has_sold(self) -> Mask:
        return unpacked(self.packed, len(self.days), len(self.chain.stores))


@lru_cache(2)
def _of_record(record: _Record, calendar: DaysOff) -> Trading:
    """Once each store has made its first sale of the day, the record stands still."""
    return Trading(record.chain, record.days, record.has_sold, calendar)


@lru_cache(2)
def _calendar_of(record: _Record, country: str | None) -> DaysOff:
    sold = dict(zip(record.days, record.has_sold, strict=True))
    return DaysOff(record.chain.stores, record.chain.dimensions.closures, sold, country)


@lru_cache(2)
def _as_recorded(chain: Roster, country: str | None, grain: str) -> Trading:
    sold = chain.dimensions.sold
    assert sold is not None
    columns = {store: place for place, store in enumerate(sold.stores)}
    has_sold = np.pad(sold.has_sold, ((0, 0), (0, 1)))[:, [columns.get(each.id, -1) for each in chain.stores]]
    nobody = dict.fromkeys(days_from(sold.days[0], sold.days[-1]), np.zeros(len(chain.stores), np.bool_))
    by_day = nobody | dict(zip(sold.days, has_sold, strict=True))
    # Totals of weeks or months say nothing of days, and the last day may be only part of one.
    over = {day: own for day, own in by_day.items() if grain == "day" and day != sold.unfinished}
    return Trading(
        chain, sold.days, has_sold, DaysOff(chain.stores, chain.dimensions.closures, over, country)
    )


@lru_cache(2)
def _shut_in_files(
    dimensions: Dimensions, country: str | None, fiscal: FiscalCalendar, grain: PeriodKind
) -> frozenset[date]:
    assert dimensions.sold is not None
    sold = dimensions.sold.days
    if grain != "day":
        # The other days of a total's week or month are in it.
        return frozenset(day for each in sold for day in fiscal.period(grain, each).days)
    record = dict.fromkeys(days_from(sold[0], sold[-1]), False) | dict.fromkeys(sold, True)
    return shut_days(tuple(record.items()), dimensions, country)
