"""The last value of every key, in NumPy blocks of one hour each.

Handing out an indicator day freezes its blocks, and the next write copies only the block that it touches. So
a last good reading costs almost nothing to keep, and ledgers can share the hours they agree on.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from indicators.arrays import Ints, Mask
from indicators.ledger.catalog import SeriesKey
from indicators.ledger.indicator_day import HourBlock, IndicatorDay
from indicators.model.calendar import SLOTS
from indicators.model.contract import Indicator

IndicatorDays = Mapping[Indicator, IndicatorDay]
Stamps = TypeVar("Stamps", int, Ints)

_WIDTH_STEP = 64
_PARTITION_BITS = 16


def block_number(day: date, slot: int) -> int:
    return day.toordinal() * SLOTS + slot


def stamp(timestamps: Stamps, partition: int) -> Stamps:
    """Where and when Kafka messages were written, as one comparable number each."""
    return timestamps << _PARTITION_BITS | partition


def is_later(stamps: Any, held: Any) -> Any:
    """Offsets order a key within a partition. When added partitions move it, only time can."""
    return (partition_of(stamps) == partition_of(held)) | (stamps >= held)


def day_of_block(number: int) -> date:
    return date.fromordinal(number // SLOTS)


def distinct_blocks(blocks: Ints) -> list[int]:
    """In order. A live batch is nearly always of one."""
    found: list[int] = (blocks[:1] if (blocks == blocks[:1]).all() else np.unique(blocks)).tolist()
    return found


def time_of(stamps: Stamps) -> Stamps:
    return stamps >> _PARTITION_BITS


def partition_of(stamps: Ints) -> Ints:
    return stamps % (1 << _PARTITION_BITS)


@dataclass(frozen=True, eq=False)
class Batch:
    """Rows of one indicator, oldest first. A row whose `present` is 0 deletes its key."""

    indicator: Indicator
    blocks: Ints
    series: Ints
    values: Ints
    present: NDArray[np.uint32]
    stamps: Ints | None = None
    # Deletes whose row has gone to another key.
    moved: Mask | None = None
    # The block, key and stamp of each row that was rejected, and not followed here by a good one.
    rejected: Sequence[tuple[int, SeriesKey, int]] = ()
    # When the table was truncated, before these rows were written.
    truncated_at: int | None = None

    def only(self, rows: Mask) -> "Batch":
        stamps = None if self.stamps is None else self.stamps[rows]
        return Batch(
            self.indicator,
            self.blocks[rows],
            self.series[rows],
            self.values[:, rows],
            self.present[rows],
            stamps,
        )


class Ledger:
    def __init__(self) -> None:
        self._blocks: dict[date, dict[Indicator, dict[int, HourBlock]]] = {}
        self._stamps: dict[tuple[date, Indicator, int], Ints] = {}
        self._indicator_days: dict[date, dict[Indicator, IndicatorDay]] = {}

    def apply(self, batch: Batch, accepts: Callable[[date], bool] = lambda day: True) -> bool:
        """Store the last row of each key on the accepted days. Returns whether any value changed."""
        changed = False
        for number in distinct_blocks(batch.blocks):
            day, slot = day_of_block(number), number % SLOTS
            if accepts(day):
                rows = _last_of_each(batch.series, np.flatnonzero(batch.blocks == number))
                if batch.stamps is not None:
                    place = (day, batch.indicator, slot)
                    rows = rows[self._are_newer(place, batch.series[rows], batch.stamps[rows])]
                changed |= self._write(batch, rows, day, slot)
        return changed

    def replace(self, batch: Batch, day: date, slots: range) -> bool:
        """Make these slots hold the batch's rows and nothing else. Returns whether any value changed."""
        changed = False
        for slot in slots:
            rows = _last_of_each(batch.series, np.flatnonzero(batch.blocks == block_number(day, slot)))
            changed |= self._write(batch, rows, day, slot)
            if block := self._blocks.get(day, {}).get(batch.indicator, {}).get(slot):
                gone = np.setdiff1d(np.flatnonzero(block.present), batch.series[rows], assume_unique=True)
                if len(gone):
                    block = self._writable(batch.indicator, day, slot, 0)
                    block.values[:, gone], block.present[gone] = 0, 0
                    changed = True
        return changed

    def adopt(self, day: date, indicator_days: IndicatorDays) -> None:
        """Start a day from another ledger's indicator days."""
        self._blocks[day] = {
            indicator: dict(indicator_day.blocks) for indicator, indicator_day in indicator_days.items()
        }
        self._indicator_days[day] = dict(indicator_days)

    def keep(self, accepts: Callable[[date], bool]) -> None:
        for day in [day for day in self._blocks if not accepts(day)]:
            del self._blocks[day]
            self._indicator_days.pop(day, None)
        self._stamps = {place: stamps for place, stamps in self._stamps.items() if accepts(place[0])}

    def clear(self, indicator: Indicator, until: int) -> bool:
        """Delete the keys whose last message is from that instant or before. Returns whether any were."""
        changed = False
        for day, held in self._blocks.items():
            for slot, block in list(held.get(indicator, {}).items()):
                gone = (block.present != 0) & (time_of(self._stamps_of(day, indicator, slot, block)) <= until)
                if gone.any():
                    block, changed = self._writable(indicator, day, slot, 0), True
                    block.values[:, gone], block.present[gone] = 0, 0
        return changed

    def written(self, indicator: Indicator, number: int) -> Ints:
        """The stamp of each series in a block: 0 if no message brought its value, and -1 if it has none."""
        day, slot = day_of_block(number), number % SLOTS
        if (block := self._blocks.get(day, {}).get(indicator, {}).get(slot)) is None:
            return np.zeros(0, np.int64)
        return np.where(block.present != 0, self._stamps_of(day, indicator, slot, block), -1)

    def has_adopted_rows(self, day: date) -> bool:
        """Whether any key holds a value that no message brought."""
        return any(
            block.present[self._stamps_of(day, indicator, slot, block) == 0].any()
            for indicator, blocks in self._blocks.get(day, {}).items()
            for slot, block in blocks.items()
        )

    def days(self) -> Iterable[date]:
        return self._blocks.keys()

    def indicator_days(self, day: date) -> IndicatorDays:
        """The day's indicators that have rows. An unchanged one is the same object as last time."""
        frozen = self._indicator_days.setdefault(day, {}) if day in self._blocks else {}
        for indicator, blocks in self._blocks.get(day, {}).items():
            if indicator not in frozen:
                for block in blocks.values():
                    block.values.flags.writeable = block.present.flags.writeable = False
                filled = {slot: block for slot, block in blocks.items() if block.present.any()}
                frozen[indicator] = IndicatorDay(indicator, filled)
        return {
            indicator: indicator_day for indicator, indicator_day in frozen.items() if indicator_day.blocks
        }

    def _write(self, batch: Batch, rows: Ints, day: date, slot: int) -> bool:
        if not len(rows):
            return False
        series, values, present = batch.series[rows], batch.values[:, rows], batch.present[rows]
        width = int(series.max()) + 1
        block = self._blocks.get(day, {}).get(batch.indicator, {}).get(slot)
        fits = block is not None and width <= block.width
        if (
            block
            and fits
            and (block.present[series] == present).all()
            and (block.values[:, series] == values).all()
        ):
            return False
        block = self._writable(batch.indicator, day, slot, width)
        block.values[:, series], block.present[series] = values, present
        return True

    def _writable(self, indicator: Indicator, day: date, slot: int, width: int) -> HourBlock:
        self._indicator_days.get(day, {}).pop(indicator, None)
        blocks = self._blocks.setdefault(day, {}).setdefault(indicator, {})
        old = blocks.get(slot)
        if old and width <= old.width and old.values.flags.writeable:
            return old
        width = max(_round_up(width), old.width if old else 0)
        blocks[slot] = new = HourBlock(
            np.zeros((len(indicator.values), width), np.int64), np.zeros(width, np.uint32)
        )
        if old:
            new.values[:, : old.width], new.present[: old.width] = old.values, old.present
        return new

    def _stamps_of(self, day: date, indicator: Indicator, slot: int, block: HourBlock) -> Ints:
        stamps, known = np.zeros(block.width, np.int64), self._stamps.get((day, indicator, slot))
        if known is not None:
            stamps[: len(known)] = known[: block.width]
        return stamps

    def _are_newer(self, place: tuple[date, Indicator, int], series: Ints, stamps: Ints) -> Mask:
        held = self._stamps.get(place, np.zeros(0, np.int64))
        if series.max() >= len(held):
            held = self._stamps[place] = np.pad(held, (0, _round_up(int(series.max()) + 1) - len(held)))
        newer: Mask = is_later(stamps, held[series])
        held[series[newer]] = stamps[newer]
        return newer


def _last_of_each(series: Ints, rows: Ints) -> Ints:
    # In a plain assignment, NumPy does not promise which value wins when an index repeats.
    last = np.full(series.max(initial=0) + 1, -1)
    np.maximum.at(last, series[rows], rows)
    return last[last >= 0]


def _round_up(width: int) -> int:
    return -(-width // _WIDTH_STEP) * _WIDTH_STEP
