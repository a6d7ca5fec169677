"""The last ten weeks by store: what each was expected to sell, and which have stayed under that."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from indicators.anomalies.findings import Flag
from indicators.arrays import Floats, Mask
from indicators.engine.days import Days, once_per_version
from indicators.engine.sums import Sums, sums_by_day
from indicators.model.calendar import ONE_DAY
from indicators.model.dimensions import Scope
from indicators.model.period import days_from
from indicators.trends.slipping import RECENT_DAYS, USUAL_DAYS, began, slumps

WEEKS = 8
# A step smaller than this, beside what was expected, is not dated.
_LEAST_STEP = 0.05
# Standard errors. The day of a step is chosen to fit, so it takes more than usual.
_SURE = 4.5
# In logarithms: about three standard deviations of a store's own days, and at least a third.
_ODD_SPREADS, _LEAST_ODD = 4.5, 0.4


@dataclass(frozen=True)
class Shift:
    """Since that day, sales have been this share of expected, and this far from it."""

    since: date
    ratio: float
    money: int


class Recent:
    """Of the whole chain, so that a store has one flag on every screen."""

    def __init__(self, days: list[date], by_store: Sums) -> None:
        self.days, roster = days, by_store.grouping.roster
        # Days × stores.
        self.sales: Floats = by_store.floats.reshape(len(days), -1)
        found = slumps(self.sales)
        self.expected, self._slipping = found.expected, found.is_slipping & roster.is_open

    @cached_property
    def flags(self) -> tuple[Flag, ...]:
        shifts = {each: self.shift([each], is_fall=True) for each in np.flatnonzero(self._slipping).tolist()}
        found = (
            Flag(store, "slipping", each.money, each.ratio, since=each.since)
            for store, each in shifts.items()
            if each
        )
        return tuple(sorted(found, key=lambda each: each.money))

    def against_expected(self, stores: Mask | list[int]) -> tuple[Floats, Floats]:
        """Each day's sales and what was expected, of those among them that traded and can be judged."""
        sales, expected = self.sales[:, stores], self.expected[:, stores]
        counts = (sales > 0) & np.isfinite(expected)
        sold, due = (np.where(counts, each, 0).sum(axis=1) for each in (sales, expected))
        return np.where(due > 0, sold, np.nan), np.where(due > 0, due, np.nan)

    def weakness(self, stores: Mask) -> Shift | None:
        """A fall of theirs together that is beyond chance, and has lasted a week, and has not ended."""
        (sold, due), shift = self.against_expected(stores), self.shift(stores, is_fall=True)
        if shift is None or (first := self.days.index(shift.since)) > len(self.days) - 7:
            return None
        before, after = (each[np.isfinite(each)] for each in np.split(np.log(sold / due), [first]))
        if min(len(before), len(after)) < 4:
            return None
        step, noise = after.mean() - before.mean(), before.std() * np.sqrt(1 / len(before) + 1 / len(after))
        has_ended = after[-7:].mean() - before.mean() > step / 3
        return shift if step < min(-_SURE * noise, -2 * _LEAST_STEP) and not has_ended else None

    def shift(self, stores: Mask | list[int], *, is_fall: bool) -> Shift | None:
        sold, due = self.against_expected(stores)
        day = began(sold, due) if is_fall else began(due, sold)
        after, before = (
            np.nansum(sold[each]) / max(np.nansum(due[each]), 1) for each in (np.s_[day:], np.s_[:day])
        )
        if not before or (before - after) * (1 if is_fall else -1) < _LEAST_STEP:
            return None
        return Shift(self.days[day], float(after), round(float(np.nansum((sold - due)[day:]))))

    def odd_days(self, store: int) -> list[tuple[date, float, int]]:
        """Those on which it sold nothing, or far less or more than expected: each with that share and gap."""
        sales, expected = self.sales[:, store], self.expected[:, store]
        ratio = sales / np.where(expected > 0, expected, np.nan)
        if not (ratio > 0).any():
            return []
        reach = max(_ODD_SPREADS * float(np.median(np.abs(np.log(ratio[ratio > 0])))), _LEAST_ODD)
        is_odd = (ratio < np.exp(-reach)) | (ratio > np.exp(reach))
        return [
            (self.days[day], max(float(ratio[day]), 0), round(sales[day] - expected[day]))
            for day in np.flatnonzero(is_odd)[::-1].tolist()
        ]


def recent_days(last: date) -> list[date]:
    return days_from(last - (USUAL_DAYS + RECENT_DAYS - 1) * ONE_DAY, last)


def recent_of(days: Days, scope: Scope) -> Recent | None:
    return None if scope.hour is not None else _recent(days)


@once_per_version
def recent_sales(days: Days, scope: Scope, by: tuple[str, ...] = ()) -> Floats:
    """Days × groups, over the last weeks. A day with no figures is NaN."""
    return sums_by_day(days, scope, _whole_days(days)[-7 * WEEKS :], by).floats.reshape(7 * WEEKS, -1)


def weekly(sales: Floats) -> tuple[float, ...]:
    """Sales on an average day of each week, oldest first. Those with no figures are left out."""
    return tuple(np.ma.masked_invalid(sales).reshape(WEEKS, 7).mean(axis=1).compressed().tolist())


def _whole_days(days: Days) -> list[date]:
    book = days.book
    return recent_days(book.day if days.cut.is_whole_day and not book.is_fragment else book.day - ONE_DAY)


@once_per_version
def _recent(days: Days) -> Recent | None:
    by_store = sums_by_day(days, Scope(), dates := _whole_days(days), ("id",))
    return _of_sums(dates, by_store) if days.knows(dates) and by_store else None


@cached(LRUCache(2), key=lambda dates, by_store: (dates[-1], by_store.version), lock=Lock())
def _of_sums(dates: list[date], by_store: Sums) -> Recent:
    return Recent(dates, by_store)
