"""`summarise` answers every question about sales. Change, like for like and targets are defined here."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from indicators.arrays import Coded, Floats, Ints
from indicators.engine.baselines import Pairing, chosen_baseline, pairing_of, span_of
from indicators.engine.days import Days, once_per_version
from indicators.engine.grouping import Grouping, grouping_of
from indicators.engine.product_sums import Itemiser, Part, ProductGroups, ProductSums
from indicators.engine.span import Span
from indicators.engine.stretches import Stretch, stretches_of
from indicators.engine.sums import Merged, Sums, growth, sums_by_day
from indicators.engine.targets import targets_of
from indicators.engine.trading import trading_of
from indicators.engine.usual import share_done
from indicators.model.business import Baseline
from indicators.model.contract import STORE, Field
from indicators.model.dimensions import is_of_products
from indicators.model.measures import Measure
from indicators.model.money import SCALE
from indicators.model.period import TIME_PARTS
from indicators.model.query import Query


@once_per_version
def summarise(days: Days, query: Query, by: tuple[str, ...] = ()) -> "Summary":
    """`by` has attributes of stores, channels and products, and parts of time. With none, it is the total."""
    return ProductSummary(days, query, by) if days.products else Summary(days, query, by)


class Values(NamedTuple):
    """Of one measure in each cell. NaN is unknown."""

    value: Floats
    # As far as it can be compared, and what with.
    compared: Floats
    baseline: Floats

    @property
    def change(self) -> Floats:
        return growth(self.compared, self.baseline)


class Summary:
    """Each array has a value for every cell, and is worked out when it is first asked for."""

    def __init__(self, days: Days, query: Query, by: tuple[str, ...]) -> None:
        self.days, self.query, self.by, self.period = days, query, by, days.period(query)
        self.grouping = grouping_of(
            days.chain,
            query.scope,
            tuple(each for each in by if not (each in TIME_PARTS or is_of_products(each))),
        )
        # It has the same cells.
        self._earlier = summarise(days.compared, query, by) if days.compared else None
        self.baseline: Baseline | None = chosen_baseline(days.slow, query)
        self.stretches = self._stretches(by)

    @property
    def groups(self) -> Grouping | ProductGroups:
        return self.grouping

    @property
    def size(self) -> int:
        return len(self.stretches) * self.groups.size

    @cached_property
    def columns(self) -> dict[str, Coded]:
        """Each cell's value of each dimension."""
        stretch, group = np.divmod(np.arange(self.size), max(self.groups.size, 1))
        found = {name: Coded(labels, codes[group]) for name, (labels, codes) in self.groups.columns.items()}
        for name in (each for each in self.by if each in TIME_PARTS):
            labels, codes = Coded.of([each.key[name] for each in self.stretches])
            found[name] = Coded(labels, codes[stretch])
        return found

    def key(self, cell: int) -> dict[str, str | None]:
        return {name: own.labels[own.codes[cell]] for name in self.by for own in [self.columns[name]]}

    def stretch(self, cell: int) -> Stretch:
        return self.stretches[cell // self.groups.size]

    def values(self, measure: Measure, merged: Merged | None = None) -> Values:
        """Against a target, the baseline is as much of it as is due by now."""
        value = self.sales.floats_of(measure, merged)
        if self.query.baseline == "target":
            due = self.target_of(measure) * self.due
            return Values(value, value, merged.add_up(due) if merged else due)
        return Values(value, *self._of_sides(self.compared, measure, merged))

    def change_alike(self, measure: Measure) -> Floats:
        return growth(*self._of_sides(self.alike, measure, None))

    def target_of(self, measure: Measure) -> Floats:
        """Only the headline has one."""
        return self.target / SCALE if measure == self.days.business.headline_measure else self._unknown()

    @cached_property
    def sales(self) -> Sums:
        """All that is in."""
        whole = span_of(self.days, self.period)
        if self.query.like_for_like:
            counted = self.baseline and trading_of(self.days.slow).alike(self.period, self.baseline)[0]
            whole = replace(whole, counted=counted) if counted else Span(self.days)
        return Sums(self.days, self.grouping, [each.part_of(whole) for each in self.stretches])

    @cached_property
    def pairing(self) -> Pairing | None:
        return self._pairing(*[STORE] * self.query.like_for_like)

    @cached_property
    def compared(self) -> tuple[Sums, Sums] | None:
        """Ours and the baseline's, both cut at the same times."""
        if self._earlier:
            return self._earlier.compared
        return (
            self.alike
            if self.query.like_for_like
            else self._sides(self.pairing.spans if self.pairing else None)
        )

    @cached_property
    def alike(self) -> tuple[Sums, Sums] | None:
        """The same, of each store on only the pairs of days on which it is like for like."""
        if self._earlier:
            return self._earlier.alike
        if not ((pairing := self._pairing(STORE)) and pairing.spans):
            return None
        counted = trading_of(self.days).alike(self.period, pairing.baseline)
        ours, theirs = (replace(each, counted=own) for each, own in zip(pairing.spans, counted, strict=True))
        return self._sides((ours, theirs))

    @cached_property
    def change(self) -> Floats:
        """Of the amounts of all stores."""
        return self._earlier.change if self._earlier else self._growth(self.compared)

    @cached_property
    def like_for_like(self) -> Floats:
        return self._growth(self.alike)

    @cached_property
    def stores_alike(self) -> Ints:
        if self._earlier:
            return self._earlier.stores_alike
        return self.alike[0].count_stores(self.alike[1]) if self.alike else np.zeros(self.size, np.int64)

    @cached_property
    def target(self) -> Floats:
        """For all of the cell's period, with its days to come. NaN where there is none."""
        if self._earlier:
            return self._earlier.target
        if self.days.products:
            return self._unknown()
        parts = [
            self._target(own.days, own.name, is_hourly=each.slot is not None)
            if (own := each.period)
            else self._target(each.days, is_hourly=each.slot is not None or each.local is not None)
            for each in self.stretches
        ]
        return np.rint(np.concatenate(parts))

    @cached_property
    def due(self) -> Floats:
        """The share of the target that should have been sold by now. NaN where that is not known."""
        if self._earlier:
            return self._earlier.due
        if np.isnan(self.target).all():
            return self._unknown()
        return np.concatenate(
            [self._due(each.period.days if each.period else each.days) for each in self.stretches]
        )

    def _stretches(self, by: Sequence[str]) -> list[Stretch]:
        is_local = self.query.local_time and self.days.chain.dimensions.has_zones and not self.days.products
        times = dict(self.query.layout.times)
        return stretches_of(self.period, self.baseline, by, times, self.days.business, is_local=is_local)

    def _unknown(self) -> Floats:
        return np.full(self.size, np.nan)

    def _of_sides(
        self, sides: tuple[Sums, Sums] | None, measure: Measure, merged: Merged | None
    ) -> tuple[Floats, Floats]:
        if sides is None:
            return (np.full(merged.count if merged else self.size, np.nan),) * 2
        return sides[0].floats_of(measure, merged), sides[1].floats_of(measure, merged)

    def _pairing(self, *ids: Field) -> Pairing | None:
        ids = tuple(dict.fromkeys((*ids, *self.grouping.ids)))
        return pairing_of(self.days.slow, self.period, self.baseline, ids) if self.baseline else None

    def _sides(self, spans: tuple[Span, Span] | None) -> tuple[Sums, Sums] | None:
        if spans is None:
            return None
        ours, theirs = (
            Sums(
                self.days, self.grouping, [each.part_of(span, is_theirs=is_theirs) for each in self.stretches]
            )
            for span, is_theirs in zip(spans, (False, True), strict=True)
        )
        return ours, theirs

    def _growth(self, sides: tuple[Sums, Sums] | None) -> Floats:
        return growth(sides[0].amounts, sides[1].amounts) if sides else self._unknown()

    def _target(self, days: Sequence[date], name: str = "", *, is_hourly: bool = False) -> Floats:
        if is_hourly or self.query.like_for_like or not self.days.chain.dimensions.targets:
            return np.full(self.grouping.size, np.nan)
        return targets_of(self.days, self.period).of(self.grouping, tuple(days), name)

    def _due(self, days: Sequence[date]) -> Floats:
        """Each day weighs as its own target does or, in a campaign that has none, as its paired day did."""
        last = self.period.day
        if last not in days:
            return np.ones(self.grouping.size)
        done = share_done(self.days, self.grouping)
        if len(days) == 1:
            return done
        parts = [[each for each in days if each < last], [last], days]
        before, own, whole = (self._target(each) if each else np.zeros(self.grouping.size) for each in parts)
        if self.period.kind == "campaign":
            paired = [self.days.business.paired_day(each) or date.min for each in days]
            sold = sums_by_day(self.days, self.query.scope, paired, self.grouping.by).floats.reshape(
                len(days), -1
            )
            instead = (sold[: len(parts[0])].sum(axis=0), sold[len(parts[0])], sold.sum(axis=0))
            before, own, whole = np.where(np.isnan(whole), instead, (before, own, whole))
        found: Floats = np.divide(
            before + np.where(own == 0, 0, own * done),
            whole,
            out=np.full(len(whole), np.nan),
            where=whole > 0,
        )
        return found


class ProductSummary(Summary):
    """Its cells are the combinations that the rows of either side have."""

    def __init__(self, days: Days, query: Query, by: tuple[str, ...]) -> None:
        super().__init__(days, query, by)
        assert days.products is not None
        self._rows, self._finest = days.products, self._stretches(days.products.by)
        self._itemiser = days.answer((Itemiser, query), lambda: Itemiser(days, self._rows, query.scope))
        self._ours = Span(days, self.period.earlier, days.book)

    @cached_property
    def groups(self) -> ProductGroups:
        spans = self.pairing.spans if self.pairing else None
        parts = [*self._parts(self._ours), *(self._parts(spans[1], is_theirs=True) if spans else ())]
        return ProductGroups(
            [each for each in self.by if each not in TIME_PARTS], parts, self._itemiser.labels
        )

    @cached_property
    def sales(self) -> Sums:
        if not self.query.like_for_like:
            return self._sums(self._ours)
        counted = self.baseline and trading_of(self.days).alike(self.period, self.baseline)[0]
        return self._sums(replace(self._ours, counted=counted) if counted else Span(self.days))

    def _spans(self, pairing: Pairing | None) -> tuple[Span, Span] | None:
        if not (
            pairing
            and pairing.spans
            and self.days.answer(pairing.baseline, partial(self._rows.can_compare, pairing.baseline))
        ):
            return None
        ours, theirs = pairing.spans
        # A cut that is left is at the start of the day.
        return (replace(ours, last=None), replace(theirs, last=None)) if ours.cut else (ours, theirs)

    def _pairing(self, *ids: Field) -> Pairing | None:
        """All subtotals have the same baseline."""
        pairing = pairing_of(self.days, self.period, self.baseline, ()) if self.baseline else None
        return pairing and replace(pairing, spans=self._spans(pairing))

    def _sides(self, spans: tuple[Span, Span] | None) -> tuple[Sums, Sums] | None:
        return spans and (self._sums(spans[0]), self._sums(spans[1], is_theirs=True))

    def _parts(self, span: Span, *, is_theirs: bool = False) -> list[Part]:
        groups = [each.theirs if is_theirs else each.days for each in self._finest]
        key = (Part, self.query, is_theirs, span.last is None)
        parts = self.days.answer(key, partial(self._itemiser.parts, span, groups))
        if span.counted:
            return [
                *parts,
                *self.days.answer((*key, Span), partial(self._itemiser.parts, span, groups, span.counted)),
            ]
        return parts

    def _sums(self, span: Span, *, is_theirs: bool = False) -> Sums:
        days = [
            (day.toordinal(), place)
            for place, each in enumerate(self.stretches)
            for day in (each.theirs if is_theirs else each.days)
        ]
        ordinals, places = np.array(sorted(days), np.int64).reshape(-1, 2).T
        parts = self._parts(span, is_theirs=is_theirs) if span.closed or span.last else []
        cells = [
            places[ordinals.searchsorted(each.day)] * self.groups.size + self.groups.of(each)
            for each in parts
        ]
        return ProductSums(self.days, self.grouping, self.size, list(zip(parts, cells, strict=True)))
