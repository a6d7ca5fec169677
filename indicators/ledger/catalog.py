"""Numbers for stores, channels and series, shared by every ledger so that their arrays line up.

A series is an indicator's key less its day and hour: one store in one channel, say.
"""

from dataclasses import dataclass
from threading import Lock

import numpy as np

from indicators.arrays import Ints
from indicators.model.contract import CHANNEL, PREFERENCE, STORE, Field, Indicator
from indicators.model.currencies import split_channel

MOST_SERIES = 250_000
# Kept for the open days, so that junk in history cannot shut out a store that opens today.
SPARE_SERIES = 50_000

# The minute within the hour (plus 60 in the repeated hour when clocks go back, and 120 for each further
# way in which one source pads the same ids), then the ids.
SeriesKey = tuple[int, *tuple[str, ...]]


class Numbering:
    """Ids numbered in order of first sight. It only grows."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.numbers: dict[str, int] = {}

    def add(self, name: str) -> int:
        if name not in self.numbers:
            self.ids.append(name)
            self.numbers[name] = len(self.ids) - 1
        return self.numbers[name]


@dataclass(frozen=True, eq=False)
class Axes:
    """Each series' minute, store and channel. An indicator with no store or channel has 0 there."""

    minute: Ints
    store: Ints
    channel: Ints
    # From 1, for a series that names its own.
    currency: Ints

    def __len__(self) -> int:
        return len(self.minute)


class Catalog:
    """Readers on several threads add to it; nothing is ever renumbered."""

    def __init__(self) -> None:
        self.stores = Numbering()
        self.channels = Numbering()
        self.currencies = Numbering()
        self.series: dict[Indicator, dict[SeriesKey, int]] = {each: {} for each in PREFERENCE}
        self._places: dict[Indicator, list[tuple[int, int, int, int]]] = {each: [] for each in PREFERENCE}
        self._keys: dict[Indicator, list[SeriesKey]] = {each: [] for each in PREFERENCE}
        self._axes: dict[Indicator, Axes] = {}
        self._lock = Lock()

    def add_series(self, indicator: Indicator, key: SeriesKey, most: int = MOST_SERIES + SPARE_SERIES) -> int:
        known = self.series[indicator]
        if (number := known.get(key)) is not None:
            return number
        with self._lock:
            places = self._places[indicator]
            if key not in known:
                if len(places) >= most:
                    raise ValueError(f"{indicator.name} has passed its limit of {MOST_SERIES:,} series")
                ids: dict[Field, str] = dict(zip(indicator.ids, key[1:], strict=True))
                store = self.stores.add(ids[STORE]) if STORE in ids else 0
                name, code = split_channel(ids.get(CHANNEL, ""))
                channel = self.channels.add(name) if CHANNEL in ids else 0
                places.append((key[0] % 60, store, channel, self.currencies.add(code) + 1 if code else 0))
                self._keys[indicator].append(key)
                known[key] = len(places) - 1
            return known[key]

    def keys(self, indicator: Indicator) -> list[SeriesKey]:
        """In the order of their numbers."""
        with self._lock:
            return list(self._keys[indicator])

    def key(self, indicator: Indicator, number: int) -> SeriesKey:
        return self._keys[indicator][number]

    def axes(self, indicator: Indicator) -> Axes:
        with self._lock:
            return self._current_axes(indicator)

    def add_ids(self, stores: list[str], channels: list[str]) -> None:
        with self._lock:
            for store in stores:
                self.stores.add(store)
            for channel in channels:
                self.channels.add(channel)

    def freeze(self) -> tuple[dict[Indicator, Axes], int, int]:
        """Every indicator's axes, with the counts of stores and channels that they refer to."""
        with self._lock:
            axes = {indicator: self._current_axes(indicator) for indicator in self._places}
            return axes, len(self.stores.ids), len(self.channels.ids)

    def _current_axes(self, indicator: Indicator) -> Axes:
        places = self._places[indicator]
        if indicator not in self._axes or len(self._axes[indicator]) != len(places):
            self._axes[indicator] = Axes(*np.array(places, np.int64).reshape(-1, 4).T.copy())
        return self._axes[indicator]
