"""A period's target in a scope: its own, else the sum of its parts, else its share of a longer one's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from indicators.figures.roster import Roster
from indicators.ledger.catalog import Floats, Ints
from indicators.model.business import Business
from indicators.model.dimensions import Scope, TargetKey
from indicators.model.period import CALENDAR_KINDS, Period

# Gives the target that is set for a day or a name, for one scope or for each store. NaN is none.
_Find = Callable[[date | str], Floats]


@dataclass(frozen=True)
class TargetProgress:
    """`attained` and `due` are shares of the target."""

    target: int
    attained: float
    due: float | None

    @property
    def pace(self) -> float | None:
        return self.attained / self.due if self.due else None


def progress(target: int | None, amount: int | None, due: float | None) -> TargetProgress | None:
    return (
        TargetProgress(target, amount / target, due) if target and target > 0 and amount is not None else None
    )


def periods_with_targets(period: Period, business: Business, names: frozenset[date | str]) -> list[Period]:
    """Those of the calendar that overlap it, narrowest first."""
    found = []
    for kind in CALENDAR_KINDS if any(isinstance(each, str) for each in names) else ():
        day = period.first
        while day <= period.last:
            found.append(own := business.fiscal.period(kind, day))
            day = date.fromordinal(own.last.toordinal() + 1)
    return [each for each in found if each.name in names]


class Targets:
    def __init__(
        self, roster: Roster, business: Business, shape: Callable[[Sequence[date]], Floats | None]
    ) -> None:
        """`shape` gives the usual weight of each of those days, or None while that is not known."""
        self._roster, self._business, self._shape, self._set = (
            roster,
            business,
            shape,
            roster.dimensions.targets,
        )
        self._by_store: dict[Period, Ints] = {}
        self._known: dict[tuple[Period, Scope], int | None] = {}
        self._stores: dict[date | str, Floats] = {}

    def of(self, period: Period, scope: Scope) -> int | None:
        """`scope` is the roster's, or one region of it."""
        if (period, scope) not in self._known:
            self._known[period, scope] = self._of(period, scope) if self._set else None
        return self._known[period, scope]

    def _of(self, period: Period, scope: Scope) -> int | None:
        own = self._total(period, lambda name: np.array([self._own(name, scope)], np.float64))[0]
        if own > 0 or scope.has_channels or scope.products or scope.hour is not None:
            return round(own) if own > 0 else None
        amounts = self.by_store(period)[self._roster.is_open & self._roster.within(scope).is_covered]
        return int(amounts.sum()) if len(amounts) and amounts.all() else None

    def by_day(self, period: Period, scope: Scope) -> Floats | None:
        """None unless each day has one."""
        days = self._days(period, lambda name: np.array([self._own(name, scope)], np.float64))[:, 0]
        return days if (days > 0).all() else None

    def by_store(self, period: Period) -> Ints:
        """0 for a store with none."""
        if period not in self._by_store:
            amounts = np.nan_to_num(
                self._total(period, self._of_stores) if self._roster.dimensions.store_targets else 0
            )
            self._by_store[period] = np.broadcast_to(
                np.rint(amounts).astype(np.int64), len(self._roster.stores)
            )
        return self._by_store[period]

    def _own(self, name: date | str, scope: Scope) -> float:
        filters = [(attribute, *values) for attribute, values in scope.filters.items()]
        level, *ids = filters[0] if len(filters) == 1 else ("chain", "")
        if (
            len(filters) > 1
            or len(ids) > 1
            or scope.hour is not None
            or level not in ("chain", "region", "channel")
        ):
            return np.nan
        return self._set.get(TargetKey(name, level, ids[0])) or np.nan  # type: ignore[arg-type]

    def _of_stores(self, name: date | str) -> Floats:
        if (own := self._roster.dimensions.store_targets.get(name)) is None:
            return np.full(1, np.nan)
        if name not in self._stores:
            self._stores[name] = np.array([own.get(each.id) or np.nan for each in self._roster.stores])
        return self._stores[name]

    def _total(self, period: Period, find: _Find) -> Floats:
        own = find(period.name)
        total: Floats = np.where(own > 0, own, self._days(period, find).sum(axis=0))
        return total

    def _days(self, period: Period, find: _Find) -> Floats:
        """Days × targets. A campaign's days are no usual ones, so it takes no share of a month's."""
        names, days = (
            self._roster.dimensions.target_periods,
            np.array(np.broadcast_arrays(*map(find, period.days))),
        )
        for longer in (
            () if period.kind == "campaign" else periods_with_targets(period, self._business, names)
        ):
            start = (longer.first - period.first).days
            shared = slice(max(-start, 0), len(period.days) - start)
            is_within = 0 <= start <= len(period.days) - len(longer.days)
            weights = self._shape(longer.days)
            if weights is not None or is_within:
                weights = np.ones(len(longer.days)) if weights is None else weights
                spread = np.outer(weights / weights.sum(), find(longer.name))[shared]
                days = np.array(np.broadcast_to(days, (len(days), max(days.shape[1], spread.shape[1]))))
                own = days[max(start, 0) :][: len(spread)]
                np.copyto(own, spread, where=np.isnan(own))
        return days
