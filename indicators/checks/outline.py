"""One copy of an indicator's day, summed by hour and channel: enough to set it beside another."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from indicators.arrays import sum_by
from indicators.checks.accounts import ALL_CHANNELS, MINOR_SHARE
from indicators.checks.gaps import should_be_equal
from indicators.ledger.catalog import Catalog
from indicators.ledger.indicator_day import HourBlock, IndicatorDay
from indicators.model.contract import CHANNEL, MEMBER_SALES, ORDERS, REFUNDS, SALES, Indicator
from indicators.model.doubts import Doubt, Reason, Witness

# An order that is shared between stores, or paid across two minutes, may count in each.
_ORDERS_SHARE, _FEW_ORDERS = 0.05, 2


class Part(NamedTuple):
    """One hour of one channel. None is a field that is not sent."""

    slot: int
    channel: str
    sales: int
    refunds: int | None
    orders: int | None
    member_sales: int | None


@dataclass(frozen=True)
class Outline:
    # If not, all of it is in slot 0.
    has_hours: bool
    parts: tuple[Part, ...]

    @classmethod
    def of(cls, day: IndicatorDay, catalog: Catalog, *, has_hours: bool = True) -> "Outline":
        parts = [
            Part(slot, *each)
            for slot, block in day.blocks.items()
            for each in _by_channel(day.indicator, block, catalog)
        ]
        if has_hours and day.indicator.has_hours:
            return cls(True, tuple(parts))
        return cls(False, tuple(_folded(parts, by_hour=False, by_channel=True).values()))

    @cached_property
    def paid(self) -> int:
        return sum(each.sales for each in self.parts)

    def beside(self, other: "Outline") -> list[tuple[Part | None, Part | None]]:
        """At the finest grain that both have. A side with no rows there is None."""
        grain = self.has_hours and other.has_hours, not self._channels.isdisjoint(other._channels)
        ours, theirs = self._at(*grain), other._at(*grain)
        return [(ours.get(each), theirs.get(each)) for each in sorted(ours.keys() | theirs.keys())]

    @cached_property
    def _channels(self) -> frozenset[str]:
        return frozenset(each.channel for each in self.parts)

    @cached_property
    def _grains(self) -> dict[tuple[bool, bool], dict[tuple[int, str], Part]]:
        return {}

    def _at(self, by_hour: bool, by_channel: bool) -> Mapping[tuple[int, str], Part]:
        if (grain := (by_hour, by_channel)) not in self._grains:
            self._grains[grain] = _folded(self.parts, by_hour=by_hour, by_channel=by_channel)
        return self._grains[grain]


def count_doubts(
    own: Witness, outlines: Mapping[Witness, Outline], since: int, before_slot: int | None = None
) -> Iterator[Doubt]:
    """Orders and members' sales that cannot be right, whatever the money is.

    They are compared only where two copies have the same money, since lag cannot then explain a difference.
    """
    if (outline := outlines.get(own)) is None:
        return
    above = {each: each.member_sales - max(each.sales, 0) for each in outline.parts if each.member_sales}
    if (amount := sum(each for each in above.values() if each > 0)) > MINOR_SHARE * abs(outline.paid):
        channels = frozenset(part.channel for part, each in above.items() if each > 0)
        yield Doubt(Reason.MEMBERS, since, amount, channels=channels)
    for witness, other in outlines.items():
        is_comparable = before_slot is None or (outline.has_hours and other.has_hours)
        if witness != own and is_comparable and should_be_equal(own, witness):
            pairs = [
                (ours, theirs)
                for ours, theirs in outline.beside(other)
                if ours and theirs and ours.sales == theirs.sales
                if before_slot is None or ours.slot < before_slot
            ]
            yield from _differing_counts(pairs, witness, since, outline.paid)


def _differing_counts(
    pairs: Sequence[tuple[Part, Part]], witness: Witness, since: int, paid: int
) -> Iterator[Doubt]:
    for reason, field in ((Reason.ORDERS, "orders"), (Reason.MEMBERS, "member_sales")):
        both = [(ours, getattr(ours, field), getattr(theirs, field)) for ours, theirs in pairs]
        both = [each for each in both if None not in each]
        gap = sum(abs(ours - theirs) for _part, ours, theirs in both)
        channels = frozenset(part.channel for part, ours, theirs in both if ours != theirs)
        if reason is Reason.MEMBERS and gap > MINOR_SHARE * abs(paid):
            yield Doubt(reason, since, gap, witness, channels=channels)
        elif reason is Reason.ORDERS and gap > max(
            _ORDERS_SHARE * sum(each[2] for each in both), _FEW_ORDERS
        ):
            yield Doubt(reason, since, None, witness, count=gap, channels=channels)


_Sums = tuple[str, int, int | None, int | None, int | None]
# Most of a day's hours are the same objects from one look to the next.
_summed = WeakKeyDictionary[HourBlock, list[_Sums]]()


def _by_channel(indicator: Indicator, block: HourBlock, catalog: Catalog) -> list[_Sums]:
    if (known := _summed.get(block)) is not None:
        return known
    groups = catalog.axes(indicator).channel[: block.width]
    names, width = catalog.channels.ids[:] if CHANNEL in indicator.ids else [ALL_CHANNELS], len(groups)

    def anywhere(bits: np.ndarray, place: int) -> np.ndarray:
        return np.bincount(groups[bits[:width] >> place & 1 == 1], minlength=len(names)) > 0

    columns: list[list[int | None]] = []
    for field in (SALES, REFUNDS, ORDERS, MEMBER_SALES):
        if field not in indicator.values:
            columns.append([None] * len(names))
            continue
        values = block.values[place := indicator.values.index(field), :width]
        sums = sum_by(groups, values.astype(object) if block.is_huge else values, len(names))
        is_sent = anywhere(block.present, place)
        is_sent &= ~anywhere(block.lacking, place) if field is ORDERS else True
        columns.append([each if own else None for each, own in zip(sums.tolist(), is_sent, strict=True)])
    found = _summed[block] = [
        (name, sales, refunds, orders, members)
        for name, sales, refunds, orders, members in zip(names, *columns, strict=True)
        if sales is not None
    ]
    return found


def _folded(parts: Sequence[Part], *, by_hour: bool, by_channel: bool) -> dict[tuple[int, str], Part]:
    folded: dict[tuple[int, str], Part] = {}
    for part in parts:
        key = (part.slot if by_hour else 0, part.channel if by_channel else ALL_CHANNELS)
        if (held := folded.get(key)) is None:
            folded[key] = part if key == part[:2] else part._replace(slot=key[0], channel=key[1])
        else:
            orders = None if held.orders is None or part.orders is None else held.orders + part.orders
            refunds, members = (
                _added(held.refunds, part.refunds),
                _added(held.member_sales, part.member_sales),
            )
            folded[key] = Part(*key, held.sales + part.sales, refunds, orders, members)
    return folded


def _added(one: int | None, other: int | None) -> int | None:
    return other if one is None else one + (other or 0)
