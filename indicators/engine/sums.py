"""One side's sales in every cell of a split. Each array is worked out when it is first asked for."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np

from indicators.arrays import Floats, Ints, Mask, Numbers, sum_by
from indicators.engine.days import Days, once_per_version
from indicators.engine.grouping import MINUTE, Grouping, grouping_of
from indicators.engine.span import Span, Tally
from indicators.model.calendar import SLOTS
from indicators.model.contract import (
    ABSENT_MEANS_NONE,
    CHANNEL_MINUTE,
    MEMBER_SALES,
    NEW_MEMBER_SALES,
    ORDERS,
    REFUNDS,
    SALES,
    Field,
    Indicator,
    Kind,
)
from indicators.model.dimensions import Scope
from indicators.model.formula import Ratios
from indicators.model.measures import USUAL, Measure
from indicators.model.money import SCALE


@dataclass(frozen=True)
class Totals:
    """A figure that the feed lacks is None."""

    sales: int
    refunds: int | None = None
    orders: int | None = None
    member_sales: int | None = None
    new_member_sales: int | None = None

    @property
    def net(self) -> int:
        return self.sales - (self.refunds or 0)


@dataclass(frozen=True, eq=False)
class Merged:
    """Some cells, to be taken together in a few groups."""

    cells: Ints
    groups: Ints
    count: int

    def add_up(self, values: Numbers) -> Numbers:
        return sum_by(self.groups, values[self.cells], self.count)


class Sums:
    """The cells are each span's groups in turn. A span is summed from the best indicator that can answer."""

    def __init__(
        self, days: Days, grouping: Grouping, spans: Sequence[Span], carrying: Collection[Field] = ()
    ) -> None:
        self.days, self.grouping, self.spans = days, grouping, spans
        self.indicators = [self._best(each, carrying) for each in spans]
        self._tallies: dict[Tally, Numbers] = {}
        self._values: dict[Measure, Ratios] = {}

    def __bool__(self) -> bool:
        return any(self.indicators)

    @cached_property
    def is_answered(self) -> Mask:
        return np.repeat([each is not None for each in self.indicators], self.grouping.size)

    @cached_property
    def has_rows(self) -> Mask:
        return self._tally(Tally("rows"))

    @property
    def has_sold(self) -> Mask:
        return self._tally(Tally("positive"))

    @property
    def version(self) -> Hashable:
        return self.grouping.version, *(each.version for each in self.spans)

    @cached_property
    def amounts(self) -> Numbers:
        """Net or paid, as the headline is."""
        return self.net if self.days.business.headline == "net" else _whole(self.of(SALES))

    @cached_property
    def net(self) -> Numbers:
        return _whole(self.of(SALES) - self.of(REFUNDS))

    @cached_property
    def floats(self) -> Floats:
        """The amounts, with NaN for a span that has no figures."""
        return np.where(self.is_answered, self.amounts.astype(np.float64), np.nan)

    def of(self, field: Field) -> Numbers:
        return self._tally(Tally("sum", field))

    def has(self, field: Field) -> Mask:
        """Where its sum is of all the rows. Rows that send no count would understate the orders."""
        is_sent = [
            bool(own and each.carries(own, field))
            for each, own in zip(self.spans, self.indicators, strict=True)
        ]
        found: Mask = np.repeat(is_sent, self.grouping.size)
        if field in ABSENT_MEANS_NONE or not any(is_sent):
            return found
        return np.logical_and(found, ~self._tally(Tally("lacking", field)))

    def totals(self, cell: int = 0) -> Totals:
        others = (REFUNDS, ORDERS, MEMBER_SALES, NEW_MEMBER_SALES)
        found = (round(self.of(each).item(cell)) if self.has(each)[cell] else None for each in others)
        return Totals(round(self.of(SALES).item(cell)), *found)

    def carrying(self, *fields: Field) -> "Sums":
        """All of a formula's fields come from one indicator, so that they are of the same sales."""
        other = Sums(self.days, self.grouping, self.spans, fields)
        return self if other.indicators == self.indicators else other

    def value(self, measure: Measure) -> Ratios:
        """Exactly. It is unknown in a cell that has no rows."""
        if measure not in self._values:
            self._values[measure] = self._evaluate(measure, self._exactly)
        return self._values[measure]

    def floats_of(self, measure: Measure, merged: Merged | None = None) -> Floats:
        """Far quicker, for drawing and sorting. A cell with no rows has sums of zero."""

        def ratios(sums: Numbers, unit: int, is_known: Mask) -> Ratios:
            is_unknown = ~is_known & (self.has_rows | ~self.is_answered)
            sums, is_unknown = (merged.add_up(each) if merged else each for each in (sums, is_unknown))
            return Ratios(sums.astype(np.float64) / unit, (is_unknown == 0).astype(np.float64))

        with np.errstate(over="ignore", invalid="ignore"):
            return self._evaluate(measure, ratios).floats

    def count_stores(self, *others: "Sums") -> Ints:
        """Those that have rows in each cell, here or on another side."""
        return np.bincount(self._stores(*others)[0], minlength=len(self.is_answered))

    def _stores(self, *others: "Sums") -> tuple[Ints, Ints]:
        """Cells, each with one of the stores that have rows in it."""
        grouping = self.grouping
        finer = grouping_of(grouping.chain, grouping.roster.scope, ("id", *grouping.by_channel))
        sides = (Sums(each.days, finer, each.spans).has_rows for each in (self, *others))
        has_rows = np.logical_or.reduce([*sides]).reshape(len(self.spans), *finer.shape[:2])
        span, store, channels = has_rows.nonzero()
        return span * grouping.size + grouping.of_store[store] * grouping.shape[1] + channels, store

    def _of_stores(self, measure: Measure) -> Floats:
        """A store's own number counts once in a cell. NaN where some store lacks it."""
        cells, stores = self._stores()
        return np.bincount(
            cells, self.days.chain.numbers(measure.name)[stores], len(self.is_answered)
        ).astype(np.float64)

    def _evaluate(self, measure: Measure, ratios: Callable[[Numbers, int, Mask], Ratios]) -> Ratios:
        measures = self.days.business.measures
        own = self.carrying(*(each for each in measures.fields_of(measure) if each not in ABSENT_MEANS_NONE))

        def of(part: Measure) -> Ratios:
            if part.is_of_stores:
                found = own._of_stores(part)
                return ratios(np.nan_to_num(found), 1, np.isfinite(found) & (found > 0))
            # A feed with no refunds still has net sales, but it has no refunds to show.
            is_net = part.field is REFUNDS and measure.formula is not None and measure != USUAL["refund_rate"]
            unit = 1 if part.field.kind is Kind.COUNT else SCALE
            return ratios(own.of(part.field), unit, own.is_answered if is_net else own.has(part.field))

        return measures.value(measure, of)

    def _exactly(self, sums: Numbers, unit: int, is_known: Mask) -> Ratios:
        if sums.dtype == np.float64:
            sums, unit = _whole(sums * (SCALE // unit)), SCALE
        return Ratios(sums.astype(object), ((is_known & self.has_rows) * unit).astype(object))

    def _best(self, span: Span, carrying: Collection[Field]) -> Indicator | None:
        span = replace(span, indicator=CHANNEL_MINUTE) if MINUTE in self.grouping.by else span
        fitting = span.indicators(self.grouping.ids)
        return next((each for each in fitting if all(span.carries(each, own) for own in carrying)), None)

    def _tally(self, tally: Tally) -> Numbers:
        if tally not in self._tallies:
            self._tallies[tally] = self._add_up(tally)
        return self._tallies[tally]

    def _add_up(self, tally: Tally) -> Numbers:
        nothing = tally.nothing(self.grouping.size)
        parts = [
            span.add_up(tally, own, self.grouping) if own else nothing
            for span, own in zip(self.spans, self.indicators, strict=True)
        ]
        return parts[0] if len(parts) == 1 else np.concatenate(parts or [nothing[:0]])


def sums_by_day(days: Days, scope: Scope, dates: Sequence[date], by: tuple[str, ...] = ()) -> Sums:
    """Any days that are held, each as far as it goes."""
    spans = [Span(days, last=days.book) if each == days.book.day else Span(days, (each,)) for each in dates]
    return Sums(days, grouping_of(days.chain, scope, by), spans)


@once_per_version
def sums_by_hour(days: Days, scope: Scope, day: date, by: tuple[str, ...] = ()) -> Sums:
    """Of one such day."""
    book = days.book if day == days.book.day else days.with_hours(day)
    spans = [Span(days, last=book, slot=each) for each in range(SLOTS)]
    return Sums(days, grouping_of(days.chain, scope, by), spans)


def sums_over(days: Days, scope: Scope, dates: Sequence[date]) -> Sums:
    """Of past days together."""
    return Sums(days, grouping_of(days.chain, scope, ()), [Span(days, dates)])


def growth(ours: Numbers, theirs: Numbers) -> Floats:
    """0 for no change. NaN where there was nothing to grow from."""
    ours, theirs = ours.astype(np.float64), theirs.astype(np.float64)
    found: Floats = np.divide(ours, theirs, out=np.full(len(ours), np.nan), where=theirs > 0) - 1
    return found


def _whole(sums: Numbers) -> Numbers:
    if sums.dtype != np.float64:
        return sums
    is_small = np.abs(sums).max(initial=0) < 2.0**62
    return np.rint(sums).astype(np.int64) if is_small else np.array([round(each) for each in sums], object)
