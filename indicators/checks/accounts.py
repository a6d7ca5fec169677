"""What one witness has held lately, summed by hour and channel, and how far it claimed to reach."""

from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from indicators.arrays import sum_by
from indicators.ledger.catalog import Catalog
from indicators.ledger.daybook import DayBook
from indicators.ledger.indicator_day import HourBlock, IndicatorDay
from indicators.model.contract import CHANNEL, REFUNDS, SALES
from indicators.model.dimensions import Dimensions
from indicators.model.doubts import Witness

# Shares of the day's paid sales: too little to mark a figure, and more than a correction plausibly is.
MINOR_SHARE, CORRECTION_SHARE = 0.001, 0.02
ALL_CHANNELS = ""


@dataclass(frozen=True)
class Limits:
    """In seconds, but for `tolerance`: the share by which the links may differ."""

    stale_after: float
    max_lag: float
    tolerance: float = 0


class Moment(NamedTuple):
    elapsed: float
    now: int


class Cell(NamedTuple):
    slot: int
    channel: str
    is_refunds: bool


class Grain(NamedTuple):
    has_hours: bool
    has_channels: bool
    has_refunds: bool


Sums = Mapping[Cell, int]


@dataclass(frozen=True)
class Reach:
    """A route's newest beat, and by how much each channel's orders trail it."""

    read_at: int
    lags: Mapping[str, int]

    @classmethod
    def of(cls, book: DayBook, dimensions: Dimensions) -> "Reach":
        return cls(book.read_at, {each: book.read_at - book.through(each, dimensions) for each in book.beats})

    def has_passed(self, reading: "Reading", channel: str = ALL_CHANNELS) -> bool:
        """Whether it claims to have all that the reading can have held. A delay that both have is no lag."""
        channels = [channel] if channel in self.lags else self.lags
        lag = max((self.lags[each] - reading.reach.lags.get(each, 0) for each in channels), default=0)
        return self.read_at - max(lag, 0) >= reading.mark


@dataclass(frozen=True)
class Reading:
    at: Moment
    reach: Reach
    sums: Sums
    # It holds no order from after this instant.
    mark: int
    _folded: dict[Grain, Sums] = field(default_factory=dict, repr=False)

    @classmethod
    def taken(cls, at: Moment, reach: Reach, sums: Sums, limits: Limits) -> "Reading":
        # Rows run ahead of their beat, but by less than the time in which the next must come.
        return cls(at, reach, sums, min(at.now, reach.read_at + round(limits.stale_after * 1000)))

    def distance(self, other: "Reading") -> int:
        ours, theirs = (each.folded(Grain(False, False, True)) for each in (self, other))
        return sum(abs(ours.get(cell, 0) - theirs.get(cell, 0)) for cell in ours.keys() | theirs.keys())

    def folded(self, grain: Grain) -> Sums:
        if all(grain):
            return self.sums
        if grain not in self._folded:
            self._folded[grain] = _fold(self.sums, grain)
        return self._folded[grain]


class Account:
    def __init__(self, witness: Witness, limits: Limits) -> None:
        self.witness, self._limits = witness, limits
        self.readings: deque[Reading] = deque()
        # Its route is loaded and alive. If not, what it last held is still evidence.
        self.is_current = False
        # Its route has been unloaded since the last reading.
        self.is_interrupted = False
        self.has_refunds = False
        self.channels: set[str] = set()
        self.paid = self.most_paid = 0
        # On the elapsed clock. None until it has been seen to.
        self.changed: float | None = None
        self.watched_since = 0.0
        # The instants of its latest changes, as far as they are known.
        self.changes: deque[int] = deque(maxlen=20)
        self.has_risen = False
        self._first_read_at = 0
        self._peak: dict[Cell, int] = {}
        self._blocks: dict[int, tuple[HourBlock, Sums]] = {}

    @property
    def latest(self) -> Reading:
        return self.readings[-1]

    @property
    def last_change(self) -> int:
        """If none is known, the time as of which it was first read."""
        return self.changes[-1] if self.changes else self._first_read_at

    @property
    def has_heartbeat(self) -> bool:
        return bool(self.latest.reach.lags)

    @property
    def last_slot(self) -> int:
        return max((cell.slot for cell, amount in self.latest.sums.items() if amount), default=-1)

    def sum_indicator_day(self, indicator_day: IndicatorDay | None, catalog: Catalog) -> Sums:
        """Only the hours that have changed are summed again."""
        blocks = indicator_day.blocks if indicator_day else {}
        if blocks.keys() == self._blocks.keys() and self.readings:  # noqa: SIM102
            if all(block is self._blocks[slot][0] for slot, block in blocks.items()):
                return self.latest.sums
        self._blocks = {
            slot: kept
            if (kept := self._blocks.get(slot)) and kept[0] is block
            else (block, self._sum_block(slot, block, catalog))
            for slot, block in blocks.items()
        }
        return {cell: amount for _block, sums in self._blocks.values() for cell, amount in sums.items()}

    def read(self, reading: Reading, changed_at: int | None) -> None:
        readings, before = self.readings, self.paid
        self._first_read_at = self._first_read_at or reading.reach.read_at
        if self.is_interrupted:
            # What it held in between is unknown, and may have been more.
            readings.clear()
            self.is_interrupted, self.changed = False, None
        if not (readings and self.is_current):
            self.watched_since = reading.at.elapsed
        if not readings or reading.sums != self.latest.sums:
            if readings:
                self.changed = reading.at.elapsed
            if changed_at := changed_at or (reading.reach.read_at if readings else None):
                self.changes.append(changed_at)
            self.paid = sum(amount for cell, amount in reading.sums.items() if not cell.is_refunds)
            self.most_paid = max(self.most_paid, self.paid)
            self.channels = {cell.channel for cell in reading.sums}
            self._peak |= {
                cell: amount for cell, amount in reading.sums.items() if amount > self._peak.get(cell, 0)
            }
        self.has_risen = bool(readings) and self.paid > before
        # Readings are kept a fraction of `stale_after` apart, however often they are taken.
        spacing, keep = self._limits.stale_after / 8, self._limits.max_lag + 2 * self._limits.stale_after
        if len(readings) > 1 and readings[-1].at.elapsed - readings[-2].at.elapsed < spacing:
            readings.pop()
        readings.append(reading)
        while reading.at.elapsed - readings[0].at.elapsed > keep:
            readings.popleft()

    def last_passed(self, by: Reach, channel: str, before: float) -> Reading | None:
        """The newest reading that is that old, and that the other side claims to have caught up with."""
        return next(
            (
                each
                for each in reversed(self.readings)
                if each.at.elapsed <= before and by.has_passed(each, channel)
            ),
            None,
        )

    def most_held(self, cell: Cell, grain: Grain, since: Reading | None) -> int:
        if since is None:
            return (self._peak if all(grain) else _fold(self._peak, grain)).get(cell, 0)
        return max(
            each.folded(grain).get(cell, 0) for each in self.readings if each.at.elapsed >= since.at.elapsed
        )

    def _sum_block(self, slot: int, block: HourBlock, catalog: Catalog) -> Sums:
        indicator, sums = self.witness.indicator, {}
        channels = catalog.channels.ids if CHANNEL in indicator.ids else [ALL_CHANNELS]
        groups = catalog.axes(indicator).channel[: block.width]
        for each in (SALES, REFUNDS):
            row = indicator.values.index(each)
            self.has_refunds |= each is REFUNDS and bool((block.present & 1 << row).any())
            values = block.values[row, : len(groups)]
            totals = sum_by(groups, values.astype(object) if block.is_huge else values, len(channels))
            for number in np.flatnonzero(totals).tolist():
                sums[Cell(slot, channels[number], each is REFUNDS)] = int(totals[number])
        return sums


def _fold(sums: Sums, grain: Grain) -> Sums:
    folded: dict[Cell, int] = defaultdict(int)
    for (slot, channel, is_refunds), amount in sums.items():
        if grain.has_refunds or not is_refunds:
            slot, channel = slot if grain.has_hours else 0, channel if grain.has_channels else ALL_CHANNELS
            folded[Cell(slot, channel, is_refunds)] += amount
    return dict(folded)
