"""Closed days as totals by series."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indicators.arrays import Ints, Mask
from indicators.ledger.indicator_day import VERSIONS, HourBlock, IndicatorDay, bit_of, lacking_bits
from indicators.ledger.ledger import IndicatorDays
from indicators.model.contract import (
    ABSENT_MEANS_NONE,
    CHANNEL_MINUTE,
    PREFERENCE,
    REFUNDS,
    SALES,
    STORE_HOUR,
    Field,
    Indicator,
    Kind,
)

_CENT = 100


@dataclass(frozen=True, eq=False)
class SeriesTotals:
    """One indicator's day without its hours. Years of these are held, so each field takes the least room."""

    indicator: Indicator
    # For each field: its values in its unit, and that unit. One that is all zeros has no values.
    rows: tuple[NDArray[Any], ...]
    units: tuple[int, ...]
    present: NDArray[Any]
    version: int = field(default_factory=VERSIONS.__next__, init=False)

    @classmethod
    def of(cls, indicator_day: IndicatorDay) -> "SeriesTotals":
        indicator, block = (
            indicator_day.indicator,
            summed_block(indicator_day.indicator, indicator_day.blocks.values()),
        )
        rows = [
            row * (each.kind is not Kind.INSTANT)
            for each, row in zip(indicator.values, block.values, strict=True)
        ]
        units = tuple(1 if (row % _CENT).any() else _CENT for row in rows)
        packed = (
            _narrowest(row // unit if row.any() else row[:0]) for row, unit in zip(rows, units, strict=True)
        )
        return cls(indicator, tuple(packed), units, _narrowest(block.present))

    def by_series(self, wanted: Field, width: int) -> Ints:
        values = np.zeros(width, np.int64)
        if wanted in self.indicator.values:
            place = self.indicator.values.index(wanted)
            row = self.rows[place][:width]
            np.multiply(row, self.units[place], out=values[: len(row)], dtype=np.int64)
        return values

    def has_rows(self, width: int) -> Mask:
        return _padded(self.present != 0, width)

    def carries(self, wanted: Field) -> bool:
        return bool(self._bits[0] & bit_of(wanted, self.indicator))

    def lacks(self, wanted: Field, width: int) -> Mask:
        if not (bit := bit_of(wanted, self.indicator)):
            return self.by_series(SALES, width).astype(np.bool_)
        return (
            _padded(self._lacking() & bit != 0, width) if self._bits[1] & bit else np.zeros(width, np.bool_)
        )

    @cached_property
    def _bits(self) -> list[int]:
        """Those of the fields that some row has, and that some row lacks."""
        return [int(np.bitwise_or.reduce(each, initial=0)) for each in (self.present, self._lacking())]

    def _lacking(self) -> NDArray[np.uint32]:
        return lacking_bits(self.by_series(SALES, len(self.present)), self.present.astype(np.uint32))

    def equals(self, other: "SeriesTotals") -> bool:
        ours, theirs = ((each.present, *each.rows) for each in (self, other))
        return self.units == other.units and all(map(np.array_equal, ours, theirs))

    def block(self) -> HourBlock:
        values = [self.by_series(each, len(self.present)) for each in self.indicator.values]
        return HourBlock(np.array(values), self.present.astype(np.uint32))


@dataclass(frozen=True, eq=False)
class DayTotals:
    """With no sums, the source has no figures for the day."""

    sums: Mapping[Indicator, SeriesTotals]
    # Every channel was in for all of it.
    is_whole: bool = True

    @classmethod
    def of(cls, indicator_days: IndicatorDays, *, is_whole: bool = True) -> "DayTotals":
        if any(each.is_huge for each in indicator_days.values()):
            return cls({}, is_whole=False)
        needless = CHANNEL_MINUTE if STORE_HOUR in indicator_days else None
        return cls(
            {each: SeriesTotals.of(own) for each, own in indicator_days.items() if each is not needless},
            is_whole,
        )

    def after(self, before: "DayTotals | None") -> "DayTotals":
        """With the sums of an earlier reading if they are the same, so that nothing is worked out again."""
        is_same = (
            before
            and before.sums.keys() == self.sums.keys()
            and all(each.equals(before.sums[name]) for name, each in self.sums.items())
        )
        return replace(self, sums=before.sums) if before and is_same else self

    def restated_from(self, before: "DayTotals") -> int | None:
        """How far its net total has moved, if both are whole and any series' net sales differ."""
        old = before.keyed_by()
        if not (old and before.is_whole and self.is_whole and (new := self.sums.get(old.indicator))):
            return None
        width = max(len(each.present) for each in (old, new))
        was, now = (each.by_series(SALES, width) - each.by_series(REFUNDS, width) for each in (old, new))
        return None if np.array_equal(was, now) else int((now - was).sum())

    @cached_property
    def key(self) -> tuple[SeriesTotals, ...]:
        return tuple(self.sums.values())

    def keyed_by(self, *ids: Field) -> SeriesTotals | None:
        return next((each for each in self._preferred if all(own in each.indicator.ids for own in ids)), None)

    @cached_property
    def _preferred(self) -> list[SeriesTotals]:
        return [self.sums[each] for each in PREFERENCE if each in self.sums]


def summed_block(indicator: Indicator, blocks: Iterable[HourBlock], width: int | None = None) -> HourBlock:
    """A field that some row lacks is left out of that series' sum."""
    width = width or max(each.width for each in blocks)
    values, present, lacking = (
        np.zeros((len(indicator.values), width), np.int64),
        *np.zeros((2, width), np.uint32),
    )
    for block in blocks:
        values[:, : block.width] += block.values
        present[: block.width] |= block.present
        lacking[: block.width] |= block.lacking
    return HourBlock(values, known_fields(indicator, present, lacking))


def known_fields(indicator: Indicator, present: NDArray[Any], lacking: NDArray[Any]) -> NDArray[Any]:
    optional = sum(1 << place for place, each in enumerate(indicator.values) if each in ABSENT_MEANS_NONE)
    known: NDArray[Any] = present & ~(lacking & ~np.uint32(optional))
    return known


def _narrowest(values: NDArray[Any]) -> NDArray[Any]:
    return values.astype(np.min_scalar_type(-1 - int(np.abs(values).max(initial=0))))


def _padded(mask: Mask, width: int) -> Mask:
    padded = np.zeros(width, np.bool_)
    padded[: len(mask)] = mask[:width]
    return padded
