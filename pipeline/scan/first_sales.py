"""An order counts once a day, in the slice of its first sale, however many times it is paid."""

from collections.abc import Collection
from datetime import date, datetime

import numpy as np

from indicators.arrays import Ints, Mask
from indicators.model.calendar import ONE_DAY


class FirstSales:
    """Give it a day's slices in order, and after that any of them again."""

    def __init__(self) -> None:
        # Each slice's orders as sorted hashes, which take eight bytes each.
        self._days: dict[date, dict[datetime, Ints]] = {}
        # Slices whose count is out of date, because an earlier one has gained or lost an order.
        self.outdated: set[datetime] = set()

    def are_first(self, day: date, start: datetime, hashes: Collection[int]) -> Mask:
        self._days = {each: held for each, held in self._days.items() if abs(each - day) <= ONE_DAY}
        slices, given = self._days.setdefault(day, {}), np.fromiter(hashes, np.int64, len(hashes))
        order = np.argsort(given)
        ours, is_first = given[order], np.ones(len(given), np.bool_)
        moved = np.setxor1d(ours, slices.get(start, ours[:0]), assume_unique=True)
        for other, theirs in slices.items():
            if other < start:
                is_first[order[_among(ours, theirs)]] = False
            elif other > start and _among(moved, theirs).any():
                self.outdated.add(other)
        slices[start] = ours
        self.outdated.discard(start)
        return is_first


def _among(some: Ints, ordered: Ints) -> Mask:
    if not len(ordered):
        return np.zeros(len(some), np.bool_)
    return np.asarray(ordered.take(np.searchsorted(ordered, some), mode="clip") == some)
