"""Sums by brand, category or product, from rows that their source has grouped."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from indicators.arrays import Coded, Floats, Ints, Mask, Numbers, sum_by
from indicators.engine.days import Days
from indicators.engine.grouping import Grouping
from indicators.engine.product_rows import PRODUCT_NAME, Facts, ProductRows, Request
from indicators.engine.span import Counted, Span, Tally
from indicators.engine.sums import Sums
from indicators.model.contract import Field
from indicators.model.dimensions import CHANNEL_ATTRIBUTES, Scope
from indicators.model.measures import Measure
from indicators.model.period import TIME_PARTS


@dataclass(frozen=True, eq=False)
class Part:
    """Facts with labels that all parts share."""

    # The first of the days that each row was summed over.
    day: Ints
    codes: Mapping[str, Ints]
    sums: Mapping[Field, Numbers]
    lacking: Mapping[Field, Mask]


class Itemiser:
    """Asks for each side's rows at the finest split."""

    def __init__(self, days: Days, rows: ProductRows, scope: Scope) -> None:
        self._days, self._rows, self._scope = days, rows, scope
        self._names = [each for each in rows.by if each not in TIME_PARTS]
        self._names += [PRODUCT_NAME] * ("sku" in self._names)
        self.labels = defaultdict[str, dict[str | None, int]](dict)

    def parts(
        self, span: Span, groups: Sequence[Sequence[date]], counted: Mapping[date, Counted] | None = None
    ) -> list[Part]:
        """Given `counted`, they are what must be taken away to leave only those stores."""
        closed = set(span.closed)
        whole = tuple(own for each in groups if (own := tuple(day for day in each if day in closed)))
        last = ((span.last.day,),) if span.last and any(span.last.day in each for each in groups) else ()
        return [*self._ask(whole, None, counted), *self._ask(last, span.shares, counted)]

    def _ask(
        self,
        groups: tuple[tuple[date, ...], ...],
        shares: Sequence[float] | None,
        counted: Mapping[date, Counted] | None,
    ) -> list[Part]:
        among = self._left_out([day for each in groups for day in each], counted) if counted else ()
        if not groups or (counted and not among):
            return []
        by = ["channel" if each in CHANNEL_ATTRIBUTES else each for each in self._names]
        # The shares move all day, so they stay out of a request whose answer can be reused.
        by += ["channel"] * (shares is not None)
        request = Request(groups, tuple(dict.fromkeys(by)), tuple(self._rows.fields), self._scope, among)
        firsts = np.array([each[0].toordinal() for each in groups])
        return [self._part(each, firsts, shares, -1 if counted else 1) for each in self._rows.add_up(request)]

    def _left_out(
        self, dates: Sequence[date], counted: Mapping[date, Counted]
    ) -> tuple[tuple[tuple[date, ...], tuple[str, ...]], ...]:
        alike, stores = defaultdict[int, list[date]](list), self._days.chain.stores
        for day in dates:
            alike[counted[day].version].append(day)
        found = ((own, np.flatnonzero(~counted[own[0]].stores).tolist()) for own in alike.values())
        return tuple((tuple(own), tuple(stores[each].id for each in out)) for own, out in found if out)

    def _part(self, facts: Facts, firsts: Ints, shares: Sequence[float] | None, sign: int) -> Part:
        weights: Numbers | int = sign
        if shares is not None:
            (ids, codes), chain = facts.keys["channel"], self._days.chain
            by_id = {each.id: share for each, share in zip(chain.channels, shares, strict=True)}
            weights = sign * np.array([by_id.get(each or "", 0.0) for each in ids])[codes]
        sums = {field: each * weights for field, each in facts.sums.items()}
        return Part(
            firsts[facts.group], {each: self._codes(each, facts) for each in self._names}, sums, facts.lacking
        )

    def _codes(self, name: str, facts: Facts) -> Ints:
        labels, codes = facts.keys["channel" if name in CHANNEL_ATTRIBUTES else name]
        if name in CHANNEL_ATTRIBUTES:
            labels = [self._days.chain.dimensions.channel(each or "").attribute(name) for each in labels]
        known = self.labels[name]
        shared: Ints = np.array([known.setdefault(each, len(known)) for each in labels], np.int64)[codes]
        return shared


class ProductGroups:
    """Only the combinations that have rows."""

    def __init__(
        self, names: Sequence[str], parts: Sequence[Part], labels: Mapping[str, Mapping[str | None, int]]
    ) -> None:
        self._names = [*names, *[PRODUCT_NAME] * ("sku" in names)]
        self._labels = [list(labels[each]) for each in self._names]
        self._shape = [max(len(each), 1) for each in self._labels]
        self._keys = np.unique(np.concatenate([np.zeros(int(not names), np.int64), *map(self._key, parts)]))
        self.size = len(self._keys)

    @cached_property
    def columns(self) -> dict[str, Coded]:
        codes = np.unravel_index(self._keys, self._shape) if self._names else ()
        return dict(zip(self._names, map(Coded, self._labels, codes), strict=True))

    def of(self, part: Part) -> Ints:
        return np.searchsorted(self._keys, self._key(part))

    def _key(self, part: Part) -> Ints:
        codes = [part.codes[each] for each in self._names]
        return np.ravel_multi_index(codes, self._shape) if codes else np.zeros(len(part.day), np.int64)


class ProductSums(Sums):
    def __init__(self, days: Days, grouping: Grouping, size: int, parts: Sequence[tuple[Part, Ints]]) -> None:
        """Each part comes with the cell of each of its rows. `size` stands for no cell."""
        super().__init__(days, grouping, [])
        self._size, self._parts = size, parts

    def __bool__(self) -> bool:
        return True

    @cached_property
    def is_answered(self) -> Mask:
        return np.ones(self._size, np.bool_)

    def has(self, field: Field) -> Mask:
        is_sent = any(field in each.sums for each, _cells in self._parts)
        return np.logical_and(is_sent, ~self._tally(Tally("lacking", field)))

    def _of_stores(self, measure: Measure) -> Floats:
        return np.full(self._size, np.nan)

    def _add_up(self, tally: Tally) -> Numbers:
        found = tally.nothing(self._size + 1)
        for part, cells in self._parts:
            if tally.kind == "sum" and tally.field in part.sums:
                found = found + sum_by(cells, part.sums[tally.field], self._size + 1)
            elif tally.kind != "sum":
                found[cells if tally.kind == "rows" else cells[part.lacking.get(tally.field, cells < 0)]] = (
                    True
                )
        return found[:-1]
