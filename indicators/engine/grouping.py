"""Which group each store, channel and series falls in, when sales are split by their attributes."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import count

import numpy as np

from indicators.arrays import Coded, Ints, Numbers, sum_by
from indicators.engine.roster import Roster
from indicators.model.contract import CHANNEL, STORE, Field, Indicator
from indicators.model.dimensions import CHANNEL_ATTRIBUTES, Scope

# Within its hour.
MINUTE = "minute"
# Sums that reach it are held as Python's integers, so that a few of them can be added.
_TOO_LARGE = 2.0**61
_versions = count()

# None is for those that lack the attribute.
Key = tuple[str | None, ...]


class Grouping:
    """By `id` alone, a store's group is its number. Likewise by `channel`."""

    def __init__(self, chain: Roster, scope: Scope, by: tuple[str, ...]) -> None:
        self.chain, self.roster, self.by, self.version = chain, chain.within(scope), by, next(_versions)
        self.by_channel = tuple(each for each in by if each in CHANNEL_ATTRIBUTES)
        self.by_store = tuple(each for each in by if each not in (*CHANNEL_ATTRIBUTES, MINUTE))
        self._store_keys, self.of_store = _grouped(
            [[each.attribute(name) for each in chain.stores] for name in self.by_store], len(chain.stores)
        )
        self._channel_keys, self.of_channel = _grouped(
            [[each.attribute(name) for each in chain.channels] for name in self.by_channel],
            len(chain.channels),
        )
        self.shape = (len(self._store_keys), len(self._channel_keys), 60 if MINUTE in by else 1)
        self.size = self.shape[0] * self.shape[1] * self.shape[2]
        self._of_series: dict[Indicator, Ints] = {}

    @cached_property
    def ids(self) -> tuple[Field, ...]:
        """Those that an indicator needs, to be split and filtered this way."""
        split = (each for each, names in ((STORE, self.by_store), (CHANNEL, self.by_channel)) if names)
        return tuple(dict.fromkeys((*split, *self.roster.scope.fields)))

    @cached_property
    def columns(self) -> dict[str, Coded]:
        """Each group's value of each attribute."""
        places = np.unravel_index(np.arange(self.size), self.shape)
        minutes: list[Key] = [(str(each),) for each in range(60)]
        keys = (self._store_keys, self._channel_keys, minutes)
        found = {}
        for names, own, place in zip((self.by_store, self.by_channel, (MINUTE,)), keys, places, strict=True):
            for number, name in enumerate(names):
                labels, codes = Coded.of([each[number] for each in own])
                found[name] = Coded(labels, codes[place])
        return found

    def add_up(self, by_series: Numbers, indicator: Indicator) -> Numbers:
        """Series that are out of scope are left out."""
        if by_series.dtype == np.int64 and np.abs(by_series).sum(dtype=float) >= _TOO_LARGE:
            by_series = by_series.astype(object)
        if by_series.dtype == np.bool_:
            found = np.zeros(self.size + 1, np.bool_)
            found[self._groups(indicator)[by_series]] = True
            return found[:-1]
        if self.size == 1 and not self.roster.scope.fields:
            return np.array([by_series.sum()], by_series.dtype)
        return sum_by(self._groups(indicator), by_series, self.size + 1)[:-1]

    def _groups(self, indicator: Indicator) -> Ints:
        if indicator not in self._of_series:
            axes, groups = self.roster.axes[indicator], np.zeros(len(self.roster.axes[indicator]), np.int64)
            groups += self.of_store[axes.store] * self.shape[1] if self.by_store else 0
            groups += self.of_channel[axes.channel] if self.by_channel else 0
            groups = groups * 60 + axes.minute if MINUTE in self.by else groups
            self._of_series[indicator] = np.where(self.roster.in_scope(indicator), groups, self.size)
        return self._of_series[indicator]


grouping_of = lru_cache(48)(Grouping)


def _grouped(columns: Sequence[Sequence[str | None]], count: int) -> tuple[list[Key], Ints]:
    """In order of first sight."""
    if not columns:
        return [()], np.zeros(count, np.int64)
    places: dict[Key, int] = {}
    groups = [places.setdefault(each, len(places)) for each in zip(*columns, strict=True)]
    return list(places), np.array(groups, np.int64)
