"""The trading calendar: the days on which each store is not meant to trade, as given or as history shows."""

from collections.abc import Mapping, Sequence
from datetime import date
from enum import IntEnum
from functools import cached_property, lru_cache

import numpy as np

from indicators.arrays import Floats, Ints, Mask
from indicators.model.calendar import ONE_DAY
from indicators.model.dimensions import REFIT, Closure, Dimensions, Store
from indicators.model.holidays import holidays_of, year_before
from indicators.model.last_year import same_date

# A day with no sale says something only of a store that sold within so many days of it.
NEARBY_DAYS = 3
_WEEKS, _FURTHEST_WEEKS, _LEAST_WEEKS = 9, 60, 3
# It may open on a closed weekday now and then, as before Christmas.
_MOST_EXCEPTIONS = 0.25
# How likely so many days with no sale may be by chance: for one store, and for most of a country's together.
_BY_CHANCE, _TOGETHER_BY_CHANCE = 0.003, 0.05


class Off(IntEnum):
    NO = 0
    WEEKDAY = 1
    HOLIDAY = 2
    CLOSURE = 3
    REFIT = 4


class DaysOff:
    def __init__(
        self,
        stores: Sequence[Store],
        closures: Sequence[Closure],
        sold: Mapping[date, Mask],
        country: str | None,
    ) -> None:
        """`sold` says which stores made a sale on each day that is over. `country` is for those with none."""
        self._stores, self._closures, self._sold = stores, closures, sold
        self._nobody = np.zeros(len(stores), np.bool_)
        own = np.array([each.country or country or "" for each in stores], object)
        self._countries: dict[str | None, Mask] = {each or None: own == each for each in set(own.tolist())}
        self.on, self._in_week = lru_cache(2000)(self._on), lru_cache(300)(self._around_week)
        self._covered = lru_cache(None)(lambda closure: np.array([*map(closure.covers, stores)], np.bool_))

    def given(self, day: date, *, is_open: bool = False, least_days: int = 1) -> Mask:
        """The stores that a closure covers on that day, or that one says were open after all."""
        own = (each for each in self._closures if each.has(day) and each.is_open == is_open)
        long = (
            each
            for each in own
            if (each.last_day - each.first_day).days + 1 >= least_days or each.reason.casefold() == REFIT
        )
        return np.logical_or.reduce([self._nobody, *map(self._covered, long)])  # type: ignore[no-any-return]

    def holiday(self, store: int, day: date) -> str | None:
        return next(
            holidays_of(each, day.year).get(day) for each, own in self._countries.items() if own[store]
        )

    def shut_unforeseen(self, day: date, sold: Mask) -> Mask:
        """For an open day: a holiday with no precedent, on which most in a country have sold nothing."""
        found = self._nobody
        for country, own in self._countries.items():
            before = year_before(country, day.year).get(day)
            if day in holidays_of(country, day.year) and not (
                before and self._shut_on(before, own) is not None
            ):
                found = found | (own & ~sold & (2 * (own & sold).sum() < own.sum()))
        return found & ~self.given(day, is_open=True)

    def _on(self, day: date) -> Ints:
        """Each store's `Off`."""
        is_given, weekdays = self._weekdays
        has_sold, week = self._sold.get(day, self._nobody), (day.toordinal() - 1) // 7
        learnt = self._in_week(week)[0][day.weekday()] & ~has_sold
        reasons = {
            Off.NO: self.given(day, is_open=True),
            Off.CLOSURE: self.given(day),
            Off.WEEKDAY: np.where(is_given, weekdays[day.weekday()], learnt),
            Off.HOLIDAY: self._for_a_holiday(day) & ~has_sold,
        }
        return np.select(list(reasons.values()), list(reasons)).astype(np.int8)

    @cached_property
    def _weekdays(self) -> tuple[Mask, Mask]:
        """Which stores the list gives them for, and weekdays × stores."""
        given = [each.closed_weekdays for each in self._stores]
        closed = [[day in (each or ()) for each in given] for day in range(7)]
        return np.array([each is not None for each in given], np.bool_), np.array(closed, np.bool_)

    def _for_a_holiday(self, day: date) -> Mask:
        """What a store did last year comes first. Another date counts once it has been kept twice."""
        found = self._nobody
        for country, own in self._countries.items():
            if day in holidays_of(country, day.year):
                before = year_before(country, day.year).get(day)
                shut = self._shut_on(before, own, alone=True) if before else None
                shut = self._shut_on(day, own) if shut is None else shut
            elif (shut := self._shut_on(day, own)) is not None and shut.any():
                earlier = self._shut_on(same_date(day), own)
                shut = None if earlier is None else shut & earlier
            found = found if shut is None else found | shut
        return found

    def _shut_on(self, day: date, among: Mask, *, alone: bool = False) -> Mask | None:
        """Those that had no sale, if most had none. With `alone`, a busy store may differ from the rest.

        None if that day says nothing of them.
        """
        if day not in self._sold:
            return None
        closed, chance = self._in_week((day.toordinal() - 1) // 7)
        due, is_idle = among & self._nearby(day) & ~closed[day.weekday()], among & ~self._sold[day]
        if 2 * due.sum() <= (among & self._nearby(day)).sum():
            return None
        idle = due & is_idle
        if 2 * idle.sum() > due.sum() and chance[idle].prod() < _TOGETHER_BY_CHANCE:
            return is_idle
        # It has sold on every other day of these weeks.
        found: Mask = idle & alone & (chance < 2.5 / (7 * _WEEKS))
        return found

    def _nearby(self, day: date) -> Mask:
        days = (day + each * ONE_DAY for each in range(-NEARBY_DAYS, NEARBY_DAYS + 1))
        return np.logical_or.reduce([self._sold.get(each, self._nobody) for each in days])  # type: ignore[no-any-return]

    @cached_property
    def _weeks(self) -> Mapping[int, tuple[Ints, Ints]]:
        """Weekdays × stores, for each week on record: whether a sale was due, and whether one was made."""
        found: dict[int, tuple[Ints, Ints]] = {}
        for day, sold in self._sold.items():
            blank = np.zeros((2, 7, len(sold)), np.int8)
            due, made = found.setdefault((day.toordinal() - 1) // 7, (blank[0], blank[1]))
            due[day.weekday()], made[day.weekday()] = self._nearby(day), sold
        return found

    def _around_week(self, week: int) -> tuple[Mask, Floats]:
        """Weekdays × stores that are closed; and by store, how often any other day has no sale."""
        near = sorted((abs(each - week), each) for each in self._weeks if abs(each - week) <= _FURTHEST_WEEKS)
        due, made = (
            sum(
                (self._weeks[each][side] for _away, each in near[:_WEEKS]),
                np.zeros((7, len(self._stores)), np.int8),
            )
            for side in (0, 1)
        )
        is_usual = made > _MOST_EXCEPTIONS * due
        chance = (((due - made) * is_usual).sum(axis=0) + 1) / ((due * is_usual).sum(axis=0) + 2)
        is_rare = (due >= _LEAST_WEEKS) & ~is_usual
        return is_rare & (chance ** (due - made) < _BY_CHANCE), chance


@lru_cache(8)
def shut_days(
    has_rows: tuple[tuple[date, bool], ...], dimensions: Dimensions, country: str | None
) -> frozenset[date]:
    """Of the days with no figures, those on which the chain was not meant to trade."""
    if not (empty := [day for day, own in has_rows if not own]):
        return frozenset()
    stores, closures = list(dimensions.stores.values()), dimensions.closures
    country = next(iter(dimensions.countries(country)), None)
    sold = {day: np.array([own]) for day, own in has_rows}
    # A feed need not be by store, so the chain's own days are learnt as if it were one.
    whole, given = DaysOff([Store("", "")], (), sold, country), DaysOff(stores, closures, {}, country)
    opened, closed = (
        np.array([(own or default).toordinal() for own in days], np.int64)
        for days, default in (
            ([each.opened_on for each in stores], date.min),
            ([each.closed_on for each in stores], date.max),
        )
    )

    def is_shut(day: date) -> bool:
        is_open = (opened <= day.toordinal()) & (day.toordinal() < closed)
        if stores and not (is_open & (given.on(day) == Off.NO)).any():
            return True
        if not stores and any(
            each.has(day) and each.scope == "chain" and not each.is_open for each in closures
        ):
            return True
        return bool(whole.on(day)[0]) and not given.given(day, is_open=True).any()

    return frozenset(filter(is_shut, empty))
