"""One indicator's values for one day, frozen."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import count
from operator import or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indicators.arrays import Ints, Mask
from indicators.model.calendar import SLOTS
from indicators.model.contract import COST, SALES_VALUES, Field, Indicator

# No day's sales come near it, and a campaign of days that are below it can be added up in 64 bits.
_HUGE = 2.0**57
_ALL_FIELDS = ~np.uint32(0)
_OWN_FIELDS = _ALL_FIELDS << np.uint32(SALES_VALUES.index(COST))
# Each stands for rows that never change, so that their sums can be kept without keeping them.
VERSIONS = count()


def bit_of(wanted: Field, indicator: Indicator) -> int:
    return 1 << indicator.values.index(wanted) if wanted in indicator.values else 0


def lacking_bits(sales: NDArray[Any], present: NDArray[Any]) -> NDArray[np.uint32]:
    """Those of the fields that each row lacks. With no sales, it has no orders or units to lack."""
    lacking: NDArray[np.uint32] = np.where(sales != 0, _ALL_FIELDS, _OWN_FIELDS) * (present != 0) & ~present
    return lacking


@dataclass(frozen=True, eq=False)
class HourBlock:
    """One slot. `values` is fields × series. Bit n of `present` says that field n was sent."""

    values: Ints
    present: NDArray[np.uint32]
    version: int = field(default_factory=VERSIONS.__next__, init=False)

    @property
    def width(self) -> int:
        return len(self.present)

    @cached_property
    def magnitude(self) -> float:
        """The most that its sales and refunds can add up to. Ask only once it is frozen."""
        return float(np.abs(self.values[:2]).sum(dtype=float))

    @property
    def is_huge(self) -> bool:
        return self.magnitude >= _HUGE

    @cached_property
    def rows(self) -> int:
        return int(np.count_nonzero(self.present))

    @property
    def lacking(self) -> NDArray[np.uint32]:
        return lacking_bits(self.values[0], self.present)

    @cached_property
    def sent(self) -> int:
        """The bits of the fields that some row has."""
        return int(np.bitwise_or.reduce(self.present, initial=0))

    @cached_property
    def lacked(self) -> int:
        return int(np.bitwise_or.reduce(self.lacking, initial=0))

    def total(self, row: int) -> int:
        return int(self.values[row].sum(dtype=object if self.is_huge else np.int64))


@dataclass(frozen=True, eq=False)
class IndicatorDay:
    """Every array is padded to `width` series, since the catalog grows after a block is written."""

    indicator: Indicator
    blocks: Mapping[int, HourBlock]
    _sums: dict[Field, Ints] = field(default_factory=dict, repr=False)

    @cached_property
    def is_huge(self) -> bool:
        return sum(block.magnitude for block in self.blocks.values()) >= _HUGE

    @cached_property
    def paid(self) -> int:
        return sum(block.total(0) for block in self.blocks.values())

    @cached_property
    def rows(self) -> int:
        return sum(block.rows for block in self.blocks.values())

    @cached_property
    def sent(self) -> int:
        return reduce(or_, (each.sent for each in self.blocks.values()), 0)

    @cached_property
    def version(self) -> tuple[int, ...]:
        return tuple(each.version for each in self.blocks.values())

    def of_slot(self, slot: int) -> "IndicatorDay":
        return IndicatorDay(self.indicator, {slot: self.blocks[slot]} if slot in self.blocks else {})

    def grid(self, wanted: Field, width: int) -> Ints:
        """Slots × series. An indicator without hours has everything in slot 0."""
        grid = np.zeros((SLOTS, width), np.int64)
        if wanted in self.indicator.values:
            row = self.indicator.values.index(wanted)
            for slot, block in self.blocks.items():
                grid[slot, : block.width] = block.values[row, :width]
        return grid

    def by_series(self, wanted: Field, width: int) -> Ints:
        # Another thread may be asking for another width.
        if (sums := self._sums.get(wanted)) is None or len(sums) != width:
            sums = np.zeros(width, np.int64)
            if wanted in self.indicator.values:
                row = self.indicator.values.index(wanted)
                for block in self.blocks.values():
                    sums[: block.width] += block.values[row, :width]
            self._sums[wanted] = sums
        return sums

    def has_rows(self, width: int) -> Mask:
        found = np.zeros(width, np.uint32)
        for block in self.blocks.values():
            found[: block.width] |= block.present[:width]
        return found.astype(np.bool_)

    def carries(self, wanted: Field) -> bool:
        return bool(self.sent & bit_of(wanted, self.indicator))

    def lacks(self, wanted: Field, width: int) -> Mask:
        """Series with a row that lacks the field."""
        lacking, bit = np.zeros(width, np.bool_), bit_of(wanted, self.indicator)
        for block in (each for each in self.blocks.values() if not bit or each.lacked & bit):
            lacking[: block.width] |= (block.lacking & bit if bit else block.values[0])[:width] != 0
        return lacking
