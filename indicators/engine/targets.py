"""Every target day by day. The finest are spread first, and a coarser one fills only what they leave."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from indicators.arrays import Floats, Ints, Mask, unpacked
from indicators.engine.days import Days, once_per_version
from indicators.engine.days_off import Off
from indicators.engine.grouping import Grouping
from indicators.engine.roster import Roster
from indicators.engine.sums import sums_by_day
from indicators.engine.trading import trading_of
from indicators.model.business import Business
from indicators.model.calendar import ONE_DAY
from indicators.model.dimensions import CHANNEL_ATTRIBUTES, Level, Scope
from indicators.model.period import CALENDAR_KINDS, Period, days_from

_WEEKS_OF_SHAPE, _LEAST_DAYS_OF_SHAPE = 10, 14
_LEAST_KNOWN_LAST_YEAR = 0.8
_UNSET = len(CALENDAR_KINDS) + 1


class _Shape(NamedTuple):
    """The usual weight of each day of a period."""

    weights: tuple[float, ...]
    # A bit for each day and store: it was shut when the weights were taken.
    shut: bytes = b""


# For each period that has targets. None while that is not known.
Weights = tuple[tuple[Period, _Shape | None], ...]


@dataclass(frozen=True, eq=False)
class _Spread:
    """Days × the members of one level."""

    # NaN where a sum that takes it in is unknown.
    amounts: Floats
    # 0 for a day's own target, 1 for a share of a week's, and so on.
    grain: Ints

    def summed(self, groups: Ints, count: int) -> "_Spread":
        amounts, grain = np.zeros((count + 1, len(self.amounts))), np.full((count + 1, len(self.amounts)), -1)
        np.add.at(amounts, groups, self.amounts.T)
        np.maximum.at(grain, groups, np.where(self.grain < _UNSET, self.grain, -1).T)
        is_set = np.isfinite(amounts) & (grain >= 0)
        return _Spread(np.where(is_set, amounts, np.nan)[:-1].T, np.where(is_set, grain, _UNSET)[:-1].T)

    def otherwise(self, other: "_Spread") -> "_Spread":
        is_set = self.grain < _UNSET
        return _Spread(
            np.where(is_set, self.amounts, other.amounts), np.where(is_set, self.grain, other.grain)
        )


class Targets:
    """They are spread by the whole chain's days, so that each has one value on every screen."""

    def __init__(
        self,
        chain: Roster,
        first: date,
        last: date,
        weights: Weights,
        trading: bytes,
        rates: tuple[float, ...],
    ) -> None:
        """`trading` has a bit for each day and store. `rates` lead to the reporting currency, by day."""
        self._chain, self._weights, self._given = chain, weights, chain.dimensions.targets_by_level
        self._days = days_from(first, last)
        # By grain. A week's or a month's target is converted at the mean rate of its days.
        self._rates = np.tile(rates or np.ones(len(self._days)), (_UNSET + 1, 1))
        for period, _shape in weights:
            days = slice((period.first - first).days, (period.last - first).days + 1)
            self._rates[CALENDAR_KINDS.index(period.kind) + 1, days] = self._rates[0, days].mean()
        self._is_trading = unpacked(trading, len(self._days), len(chain.stores))
        self._members: Mapping[Level, Sequence[str]] = {
            "chain": [""],
            "region": chain.codes("region")[0],
            "channel": [each.id for each in chain.channels],
            "store": [each.id for each in chain.stores],
        }
        self._spreads: dict[Level, _Spread] = {}
        self._sums: dict[object, Floats] = {}

    def of(self, grouping: Grouping, days: tuple[date, ...], name: date | str = "") -> Floats:
        """By group, or NaN. One that was set under that `name` stands, though its parts add up to another."""
        if (key := (grouping.version, days, name)) not in self._sums:
            self._sums[key] = self._of(grouping, days, name)
        return self._sums[key]

    def _of(self, grouping: Grouping, days: tuple[date, ...], name: date | str) -> Floats:
        if not self._given or (found := self._members_in(grouping)) is None:
            return np.full(grouping.size, np.nan)
        level, groups = found
        spread, own = self._spread(level), self._set(level, name)
        places = [(each - self._days[0]).days for each in days]
        parts = (
            spread.amounts[places] / self._rates[spread.grain[places], np.array(places, np.int64)[:, None]]
        )
        amounts = np.where(
            np.isnan(own), parts.sum(axis=0), own / (self._rates[0, places].mean() if places else 1)
        )
        is_set = np.isfinite(own) | (spread.grain[places] < _UNSET).any(axis=0)
        sums, counts = (np.bincount(groups, each, grouping.size + 1)[:-1] for each in (amounts, is_set))
        return np.where(counts > 0, sums, np.nan)

    def _members_in(self, grouping: Grouping) -> tuple[Level, Ints] | None:
        """The level whose targets make up the groups, and the group of each of its members."""
        roster, outside = grouping.roster, grouping.size
        named = {*roster.scope.filters, *grouping.by}
        if roster.scope.hour is not None or roster.scope.products or grouping.shape[2] > 1:
            return None
        if not named:
            return "chain", np.zeros(1, np.int64)
        if named <= set(CHANNEL_ATTRIBUTES):
            return "channel", np.where(roster.in_channel, grouping.of_channel, outside)
        if not named.isdisjoint(CHANNEL_ATTRIBUTES):
            return None
        groups = np.where(roster.is_covered, grouping.of_store, outside)
        if named != {"region"}:
            return "store", groups
        regions, of_store = roster.codes("region")
        of_region = np.full(len(regions) + 1, outside)
        of_region[of_store] = groups
        return "region", of_region[:-1]

    def _set(self, level: Level, name: date | str) -> Floats:
        given, members = self._given.get((level, name)), self._members[level]
        return (
            np.array([given.get(each, np.nan) for each in members])
            if given
            else np.full(len(members), np.nan)
        )

    def _spread(self, level: Level) -> _Spread:
        if level not in self._spreads:
            self._spreads[level] = (
                self._of_stores()
                if level == "store"
                else self._filled(level, self._parts(level), self._trades(level))
            )
        return self._spreads[level]

    def _trades(self, level: Level) -> Mask:
        """Days × members: whether any of its stores does. Any store may sell in any channel."""
        regions, of_store = self._chain.codes("region")
        if level == "region" and regions:
            return np.array(
                [self._is_trading[:, of_store == each].any(axis=1) for each in range(len(regions))]
            ).T
        return np.asarray(self._is_trading.any(axis=1, keepdims=True))

    def _parts(self, level: Level) -> _Spread | None:
        """What the levels under it add up to."""
        if level == "channel":
            return None
        regions, of_store = self._chain.codes("region")
        if level == "region":
            return self._spread("store").summed(np.where(of_store < 0, len(regions), of_store), len(regions))
        stores, others, channels = (
            self._spread(each).summed(np.zeros(len(self._members[each]), np.int64), 1)
            for each in ("store", "region", "channel")
        )
        has_no_region = (self._chain.is_listed & (of_store < 0)).any()
        return (stores if has_no_region else stores.otherwise(others)).otherwise(channels)

    def _of_stores(self) -> _Spread:
        """Where most stores have a target they are a budget, and a store that it leaves out adds nothing."""
        spread, is_owed = self._filled("store", None, self._is_trading), self._is_open & self._chain.is_listed
        is_set = spread.grain < _UNSET
        is_budget = 2 * (is_set & is_owed).sum(axis=1, keepdims=True) > is_owed.sum(axis=1, keepdims=True)
        return _Spread(np.where(~is_set & (is_budget | ~is_owed), 0, spread.amounts), spread.grain)

    @cached_property
    def _is_open(self) -> Mask:
        return np.array(list(map(self._chain.was_open_on, self._days)))

    def _share_trading(self, given: Floats, shape: _Shape) -> Floats:
        """Of a budget, on each day. The chain's Christmas is small because most stores are shut, not each."""
        ones = np.ones(len(shape.weights))
        if not shape.shut or 2 * np.isfinite(given).sum() <= self._chain.is_listed.sum():
            return ones
        is_trading = ~unpacked(shape.shut, len(ones), len(given))
        sizes = np.nan_to_num(given) / np.maximum(is_trading.sum(axis=0), 1)
        trading = is_trading @ sizes
        found: Floats = np.divide(trading, sizes.sum(), out=ones, where=trading > 0)
        return found

    def _filled(self, level: Level, parts: _Spread | None, is_open: Mask) -> _Spread:
        amounts = np.array([self._set(level, each) for each in self._days])
        grain = np.where(np.isnan(amounts), _UNSET, 0)
        for period, shape in self._weights:
            if shape is None or (level, period.name) not in self._given:
                continue
            own, start = CALENDAR_KINDS.index(period.kind) + 1, (period.first - self._days[0]).days
            days = slice(start, start + len(period.days))
            if parts:
                is_finer = (grain[days] == _UNSET) & (parts.grain[days] < own)
                np.copyto(amounts[days], parts.amounts[days], where=is_finer)
                np.copyto(grain[days], parts.grain[days], where=is_finer)
            given, is_left = self._set(level, period.name), grain[days] == _UNSET
            usual = np.array(shape.weights) / (self._share_trading(given, shape) if level == "store" else 1)
            shares = _shares(usual[:, None], is_left, is_open[days])
            is_left &= np.isfinite(given)
            np.copyto(
                amounts[days], shares * np.maximum(given - np.nansum(amounts[days], 0), 0), where=is_left
            )
            np.copyto(grain[days], own, where=is_left)
        return _Spread(amounts, grain).otherwise(parts) if parts else _Spread(amounts, grain)


def _shares(weights: Floats, is_left: Mask, is_open: Mask) -> Floats:
    """A store that is closed on all the days that are left still keeps its target."""
    shares = np.zeros(is_left.shape)
    for each in (weights * is_left * is_open, weights * is_left, is_left):
        shares = np.where(shares.any(axis=0), shares, each)
    found: Floats = shares / np.maximum(shares.sum(axis=0), 1e-300)
    return found


def periods_with_targets(period: Period, business: Business, names: frozenset[date | str]) -> list[Period]:
    """Those of the calendar that bear on its days, shortest first. A campaign's days are no usual ones."""
    found, first, last = list[Period](), period.first, period.last
    has_names = any(isinstance(each, str) for each in names)
    for kind in CALENDAR_KINDS[::-1] if has_names and period.kind != "campaign" else ():
        day = first
        while day <= last:
            own = business.fiscal.period(kind, day)
            found += [business.fiscal.period(kind, own.last)] * (own.name in names)
            day = own.last + ONE_DAY
        first, last = (
            min([first, *(each.first for each in found)]),
            max([last, *(each.last for each in found)]),
        )
    return found[::-1]


def days_of_shape(period: Period, business: Business, newest: date) -> list[list[date]]:
    """Those that weigh its days, best first: last year's, the weeks before it, and the latest weeks."""
    return [
        list(map(business.last_year, period.days)),
        *(days_from(each - 7 * _WEEKS_OF_SHAPE * ONE_DAY, each - ONE_DAY) for each in (period.first, newest)),
    ]


@once_per_version
def targets_of(days: Days, period: Period) -> Targets:
    def weights(of: Period) -> _Shape | None:
        # All of it is summed, so the weights matter little until they are known.
        is_within = period.first <= of.first and of.last <= period.last
        return _weights(days, of) or (_Shape((1,) * len(of.days)) if is_within else None)

    periods = periods_with_targets(period, days.business, days.chain.dimensions.target_periods)
    first, last = (
        min(each.first for each in (period, *periods)),
        max(each.last for each in (period, *periods)),
    )
    trading = np.packbits([*map(trading_of(days).is_trading, days_from(first, last))] if periods else [False])
    return _targets(
        days.chain,
        first,
        last,
        tuple((each, weights(each)) for each in periods),
        trading.tobytes(),
        _rates(days, first, last),
    )


def _rates(days: Days, first: date, last: date) -> tuple[float, ...]:
    """Targets are set in the reporting currency."""
    if (exchange := days.exchange) is None or exchange.shown_in == exchange.reporting:
        return ()
    rate = partial(exchange.dimensions.rates.of, exchange.shown_in, exchange.reporting, is_planned=True)
    return tuple(float(rate(each, exchange.reporting) or "nan") for each in days_from(first, last))


_targets: Callable[[Roster, date, date, Weights, bytes, tuple[float, ...]], Targets] = lru_cache(4)(Targets)


def _weights(days: Days, period: Period) -> _Shape | None:
    (paired, *weeks), trading = days_of_shape(period, days.business, days.newest), trading_of(days)
    if not days.knows([each for each in paired if each < days.book.day]):
        return None

    def shape(weights: Floats, dates: Sequence[date], least: Off = Off.WEEKDAY) -> _Shape:
        return _Shape(
            tuple(weights.tolist()), np.packbits([trading.off(each) >= least for each in dates]).tobytes()
        )

    theirs = sums_by_day(days, Scope(), paired).floats
    if np.isfinite(theirs).mean() >= _LEAST_KNOWN_LAST_YEAR and np.nanmax(theirs) > 0:
        return shape(np.maximum(np.nan_to_num(theirs, nan=float(np.nanmedian(theirs))), 0), paired)
    shares = trading.shares_trading(period.days, days.chain.is_open.astype(np.float64))
    for own in weeks:
        amounts = sums_by_day(days, Scope(), own).floats.reshape(-1, 7)
        weekdays = np.ma.median(np.ma.masked_invalid(amounts), axis=0).filled(0).clip(0)  # type: ignore[no-untyped-call]
        if np.isfinite(amounts).sum() >= _LEAST_DAYS_OF_SHAPE and weekdays.any():
            return shape(shares * weekdays[[(each - own[0]).days % 7 for each in period.days]], period.days)
    return shape(shares, period.days, Off.HOLIDAY)
