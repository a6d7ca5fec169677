"""Any measure in total, by store and by hour. Each is worked out when it is first asked for."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

import numpy as np

from indicators.figures.rollup import Rollup, sum_by
from indicators.ledger.catalog import Ints, Mask
from indicators.model.calendar import SLOTS
from indicators.model.contract import ABSENT_MEANS_NONE, REFUNDS, SALES, STORE, Field, Kind
from indicators.model.formula import Ratios
from indicators.model.measures import Measure, Measures
from indicators.model.money import SCALE

# A field's sum in each group, and whether all of the group's rows, and at least one, had it.
_Summing = Callable[[Rollup, Field], tuple[Any, Any]]


class Measured:
    def __init__(
        self, measures: Measures, chosen: str | None, rollups: Callable[..., Iterator[Rollup]], stores: int
    ) -> None:
        self._measures, self._rollups, self._stores = measures, rollups, stores
        # What is charted and ranked in place of the headline.
        self.chosen = measures.by_name[chosen] if chosen else None
        # Where room is short, a formula says more than the sums that it is made of.
        declared = sorted(measures.declared, key=lambda each: each.formula is None)
        self.shown = tuple(dict.fromkeys(filter(None, [self.chosen, *declared])))
        self._totals: dict[Measure, Decimal | None] = {}
        self._by_store: dict[Measure, Ratios] = {}
        self._by_slot: dict[Measure, Ratios] = {}

    def total(self, measure: Measure) -> Decimal | None:
        def sums(rollup: Rollup, field: Field) -> tuple[Any, Any]:
            return _by_group(rollup, field, np.zeros(len(rollup.axes), np.int64), 1, True)

        if measure not in self._totals:
            self._totals[measure] = self._value(measure, self._rollups(), sums, 1).at(0)
        return self._totals[measure]

    def by_store(self, measure: Measure) -> Ratios:
        if measure not in self._by_store:
            self._by_store[measure] = self.within(measure, self._rollups(STORE), True)
        return self._by_store[measure]

    def of_store(self, number: int, measure: Measure) -> Decimal | None:
        return self.by_store(measure).at(number)

    def within(self, measure: Measure, rollups: Iterator[Rollup], series: Mask | bool) -> Ratios:
        """By store, over only some of its series."""

        def sums(rollup: Rollup, field: Field) -> tuple[Any, Any]:
            return _by_group(rollup, field, rollup.axes.store, self._stores, series)

        return self._value(measure, rollups, sums, self._stores)

    def by_group(self, measure: Measure, of_store: Ints, size: int) -> Ratios:
        """Given each store's group."""

        def sums(rollup: Rollup, field: Field) -> tuple[Any, Any]:
            return _by_group(rollup, field, of_store[rollup.axes.store], size, True)

        return self._value(measure, self._rollups(STORE), sums, size)

    def by_slot(self, measure: Measure) -> Ratios:
        def sums(rollup: Rollup, field: Field) -> tuple[Any, Any]:
            hours = [rollup.of_slot(slot) for slot in range(SLOTS)]
            groups = np.zeros(len(rollup.axes), np.int64)
            found = [_by_group(each, field, groups, 1, True) for each in hours]
            return np.concatenate([each[0] for each in found]), np.concatenate([each[1] for each in found])

        if measure not in self._by_slot:
            self._by_slot[measure] = self._value(measure, self._rollups(hours=True), sums, SLOTS)
        return self._by_slot[measure]

    def _value(self, measure: Measure, rollups: Iterator[Rollup], summing: _Summing, size: int) -> Ratios:
        """All of a formula's fields come from one indicator, so that they are of the same sales."""
        needed = set(self._measures.fields_of(measure)).difference(ABSENT_MEANS_NONE)
        rollup = next((each for each in rollups if all(map(each.carries, needed))), None)
        if rollup is None:
            return Ratios(*np.zeros((2, size), object))

        def ratios(field: Field) -> Ratios:
            sums, is_known = summing(rollup, field)
            # A feed with no refunds still has net sales, but it has no refunds to show.
            is_known = is_known & (
                rollup.carries(field) or (field is REFUNDS and measure.formula is not None)
            )
            return Ratios(
                sums.astype(object), (is_known * (1 if field.kind is Kind.COUNT else SCALE)).astype(object)
            )

        return self._measures.value(measure, ratios)


def _by_group(rollup: Rollup, field: Field, groups: Any, size: int, series: Mask | bool) -> tuple[Any, Any]:
    def has_any(among: Mask) -> Mask:
        return np.bincount(groups[among & rollup.chosen & series], minlength=size) > 0

    day, width = rollup.indicator_day, len(rollup.axes)
    is_known = has_any(day.carries(SALES, width))
    if field not in ABSENT_MEANS_NONE:
        is_known &= ~has_any(day.lacks(field, width))
    return sum_by(groups, rollup.summable(rollup.by_series(field) * series), size), is_known
