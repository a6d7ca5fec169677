"""Which stores are listed, and in what order."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from indicators.anomalies.follow_up import DeskState
from indicators.arrays import Floats, Ints, Mask
from indicators.figures.ranking import Stores
from indicators.model.dimensions import Store
from widgets.content.table import measure_column

# The other columns run from the largest.
_ASCENDING = ("rank", "name", "state")


@dataclass
class Listing:
    query: str = ""
    sorted_by: str = "rank"
    is_reversed: bool = False
    calls_first: bool = True
    only_watched: bool = False
    only_changed: bool = False
    # While the order is held: the store numbers as they stood.
    held: list[int] | None = None
    _index: "_Index | None" = field(default=None, repr=False)

    @property
    def is_ascending(self) -> bool:
        return (self.sorted_by in _ASCENDING) != self.is_reversed

    def sort_by(self, key: str) -> None:
        """Choosing the same column again turns it round."""
        self.is_reversed = key == self.sorted_by and not self.is_reversed and not self.calls_first
        self.sorted_by, self.calls_first, self.held = key, False, None

    def rows(self, stores: Stores, desk: DeskState) -> list[int]:
        order = self.ordered(stores, desk)
        index = self._index_of(stores)
        wanted = index.matching(self.query)
        if self.only_watched:
            wanted = wanted & index.among(desk.watched)
        if self.only_changed and desk.catch_up:
            wanted = wanted & index.among(desk.catch_up.stores)
        numbers: list[int] = order[wanted[order]].tolist()
        return numbers

    def ordered(self, stores: Stores, desk: DeskState) -> Ints:
        values = self._values(stores)[stores.order] * (1 if self.is_ascending else -1)
        # A stable sort leaves equal values in rank order, and puts missing ones last.
        order = stores.order[np.argsort(values, kind="stable")]
        first = self.held
        if first is None and self.calls_first:
            first = sorted(
                stores.flags, key=lambda each: not desk.needs_call(stores.roster[each].id, stores.flags[each])
            )
        place = np.full(len(stores.roster), len(stores.roster))
        place[first or []] = np.arange(len(first or ()))
        return order[np.argsort(place[order], kind="stable")]

    def _values(self, stores: Stores) -> Floats:
        if self.sorted_by == "name":
            return self._index_of(stores).name_order
        for each in (each for each in stores.measured.shown if measure_column(each).key == self.sorted_by):
            return stores.measured.by_store(each).floats
        ranks, gaps = np.zeros(len(stores.roster)), -stores.standings.astype(np.float64)
        ranks[stores.order] = stores.rank
        gaps[list(stores.flags)] = np.arange(len(stores.flags)) - len(stores.flags) - 100
        columns = {
            "amount": stores.amount,
            "expected": stores.expected,
            "gap": stores.expected - stores.amount,
            "move": stores.places_gained,
            "change": stores.change,
            "attained": np.where(stores.target > 0, stores.amount / np.maximum(stores.target, 1), np.nan),
            "orders": np.where(stores.has_orders, stores.orders, np.nan),
            "state": gaps,
        }
        return np.asarray(columns.get(self.sorted_by, ranks), np.float64)

    def _index_of(self, stores: Stores) -> "_Index":
        if self._index is None or self._index.roster is not stores.roster:
            self._index = _Index(stores.roster)
        return self._index


class _Index:
    def __init__(self, roster: Sequence[Store]) -> None:
        self.roster, self._numbers = roster, {store.id: number for number, store in enumerate(roster)}
        self.name_order: Floats = np.argsort(np.argsort([store.name.casefold() for store in roster])).astype(
            np.float64
        )
        self._texts = [
            " ".join(
                filter(
                    None, (each.name, each.id, each.region, each.city, each.manager, *each.others.values())
                )
            ).casefold()
            for each in roster
        ]
        self._last: tuple[str, Mask] = ("", np.ones(len(roster), np.bool_))

    def matching(self, query: str) -> Mask:
        if query != self._last[0]:
            words = query.casefold().split()
            self._last = (
                query,
                np.array([all(word in text for word in words) for text in self._texts], np.bool_),
            )
        return self._last[1]

    def among(self, ids: frozenset[str]) -> Mask:
        return np.isin(
            np.arange(len(self.roster)), [self._numbers[each] for each in ids if each in self._numbers]
        )
