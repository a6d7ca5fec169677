"""One indicator's values for one day, frozen."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from indicators.ledger.catalog import Ints, Mask
from indicators.model.calendar import SLOTS
from indicators.model.contract import Field, Indicator

# No day's sales come near it, and a campaign of days that are below it can be added up in 64 bits.
_HUGE = 2.0**57


@dataclass(frozen=True, eq=False)
class Page:
    """One slot. `values` is fields × series. Bit n of `present` says that field n was sent."""

    values: Ints
    present: NDArray[np.uint8]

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

    def total(self, row: int) -> int:
        return int(self.values[row].sum(dtype=object if self.is_huge else np.int64))


@dataclass(frozen=True, eq=False)
class Sheet:
    """Every array is padded to `width` series, since the catalog grows after a page is written."""

    indicator: Indicator
    pages: Mapping[int, Page]
    _sums: dict[Field, Ints] = field(default_factory=dict, repr=False)

    @cached_property
    def is_huge(self) -> bool:
        return sum(page.magnitude for page in self.pages.values()) >= _HUGE

    @cached_property
    def paid(self) -> int:
        return sum(page.total(0) for page in self.pages.values())

    @cached_property
    def rows(self) -> int:
        return sum(page.rows for page in self.pages.values())

    def grid(self, wanted: Field, width: int) -> Ints:
        """Slots × series. An indicator without hours has everything in slot 0."""
        grid = np.zeros((SLOTS, width), np.int64)
        if wanted in self.indicator.values:
            row = self.indicator.values.index(wanted)
            for slot, page in self.pages.items():
                grid[slot, : page.width] = page.values[row, :width]
        return grid

    def by_series(self, wanted: Field, width: int) -> Ints:
        if wanted not in self._sums or len(self._sums[wanted]) != width:
            sums = np.zeros(width, np.int64)
            if wanted in self.indicator.values:
                row = self.indicator.values.index(wanted)
                for page in self.pages.values():
                    sums[: page.width] += page.values[row, :width]
            self._sums[wanted] = sums
        return self._sums[wanted]

    def carries(self, wanted: Field, width: int) -> Mask:
        """Series with at least one row that has the field."""
        sent = np.zeros(width, np.uint8)
        for page in self.pages.values():
            sent[: page.width] |= page.present[:width]
        return (sent & self._bit(wanted)).astype(np.bool_)

    def lacks(self, wanted: Field, width: int) -> Mask:
        """Series with at least one row that has sales but not the field."""
        lacking = np.zeros(width, np.bool_)
        for page in self.pages.values():
            unsent = (page.present[:width] & self._bit(wanted)) == 0
            lacking[: page.width] |= unsent & (page.values[0, :width] != 0)
        return lacking

    def _bit(self, wanted: Field) -> int:
        return 1 << self.indicator.values.index(wanted) if wanted in self.indicator.values else 0
