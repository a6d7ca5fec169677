"""Finds the target of a period and scope. One that is not set is the sum of its parts, if they all are."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from indicators.figures.roster import Roster
from indicators.ledger.catalog import Ints
from indicators.model.business import Campaign
from indicators.model.dimensions import Scope, TargetKey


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


class Targets:
    def __init__(self, roster: Roster) -> None:
        self._roster, self._set = roster, roster.dimensions.targets
        self._by_store: dict[date | Campaign, Ints] = {}

    def of(self, period: date | Campaign, scope: Scope) -> int | None:
        name = period.name if isinstance(period, Campaign) else period
        if scope.where:
            own = None
        elif scope.channel:
            own = None if scope.region else self._set.get(TargetKey(name, "channel", scope.channel))
        else:
            own = self._set.get(TargetKey(name, "region", scope.region) if scope.region else TargetKey(name))
        if not own and isinstance(period, Campaign):
            days = [self.of(day, scope) for day in period.days]
            own = sum(filter(None, days)) if all(days) else None
        return own or (None if scope.channel else self._of_stores(period, scope))

    def by_store(self, period: date | Campaign) -> Ints:
        """0 for a store with none."""
        if period not in self._by_store:
            name, stores = period.name if isinstance(period, Campaign) else period, self._roster.stores
            own = {
                key.id: amount
                for key, amount in self._set.items()
                if key.level == "store" and key.period == name
            }
            amounts = np.array(
                [own.get(store.id, 0) for store in stores] if own else [0] * len(stores), np.int64
            )
            if isinstance(period, Campaign):
                days = np.array([self.by_store(day) for day in period.days])
                amounts = np.where(amounts > 0, amounts, days.sum(axis=0) * days.all(axis=0))
            self._by_store[period] = amounts
        return self._by_store[period]

    def _of_stores(self, period: date | Campaign, scope: Scope) -> int | None:
        """`scope` is the roster's, or one region of it."""
        roster, regions = self._roster, self._roster.dimensions.regions
        if scope.region and scope.region not in regions:
            return None
        within = roster.is_open & (roster.is_covered if scope.where else True)
        within &= roster.region_numbers == regions.index(scope.region) if scope.region else True
        amounts = self.by_store(period)[within]
        return int(amounts.sum()) if len(amounts) and amounts.all() else None
