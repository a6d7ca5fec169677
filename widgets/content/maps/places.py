"""The markers of a map: cities or, where there is only one, its stores."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from indicators.arrays import Floats, Ints, sum_by
from indicators.figures.ranking import Stores
from indicators.language import Rounded
from indicators.model.dimensions import Store
from indicators.model.query import Narrowing
from widgets.content.maps.frame import unbroken
from widgets.content.maps.gazetteer import locate

# Stores that are not gathered by city are gathered on a grid of this many cells a side.
_CELLS = 60
_MOST_NAMED = 20


@dataclass(frozen=True, eq=False)
class Places:
    names: Sequence[str]
    links: Sequence[Narrowing | None]
    # Places × (longitude, latitude).
    degrees: Floats
    # By store number. A store that is on no map has the number after the last place's.
    of_store: Ints
    stores_placed: int
    # The cities, or else the names, of the others.
    left_out: Sequence[str]

    def sums(self, by_store: Ints) -> Ints:
        return sum_by(self.of_store, by_store, len(self.names) + 1)[:-1]

    def naming_the_rest(self, note: str) -> str:
        """The note, with what the map leaves out for a pointer that hovers over it."""
        names = [*self.left_out[:_MOST_NAMED], *["…"] * (len(self.left_out) > _MOST_NAMED)]
        return Rounded(note, f"{note}: {', '.join(names)}") if note else ""


class PlaceFinder:
    """It works the places out again only when the stores in view change."""

    def __init__(self, most_single_stores: int = 0) -> None:
        self._most_single_stores = most_single_stores
        self._located: tuple[Sequence[Store], Floats] | None = None
        self._found: tuple[bytes, Places | None] | None = None

    def places(self, stores: Stores) -> Places | None:
        if self._located is None or self._located[0] is not stores.roster:
            self._located, self._found = (stores.roster, locate(stores.roster)), None
        degrees, listed = self._located[1], np.sort(stores.order)
        if self._found is None or self._found[0] != listed.tobytes():
            placed = listed[np.isfinite(degrees[listed, 0])]
            found = self._gather(stores.roster, listed, placed, degrees[placed]) if len(placed) else None
            self._found = listed.tobytes(), found
        return self._found[1]

    def _gather(self, roster: Sequence[Store], listed: Ints, numbers: Ints, degrees: Floats) -> Places:
        stores, degrees = [roster[each] for each in numbers.tolist()], unbroken(degrees)
        by_city = len(stores) > self._most_single_stores and len({each.city for each in stores}) > 1
        cells = np.rint(degrees / max(np.ptp(degrees, axis=0).max() / _CELLS, 1e-6)).tolist()
        groups: dict[object, list[int]] = defaultdict(list)
        for place, store in enumerate(stores):
            groups[(store.city, store.region) if by_city and store.city else tuple(cells[place])].append(
                place
            )
        of_store, names, links = np.full(len(roster), len(groups)), [], []
        for group, members in enumerate(groups.values()):
            of_store[numbers[members]] = group
            name, link = _called([stores[each] for each in members], by_city=by_city)
            names.append(name)
            links.append(link)
        middles = np.array([np.median(degrees[members], axis=0) for members in groups.values()])
        others = (roster[each] for each in np.setdiff1d(listed, numbers).tolist())
        left_out = list(dict.fromkeys(each.city or each.name for each in others))
        return Places(names, links, middles, of_store, len(stores), left_out)


def _called(stores: Sequence[Store], *, by_city: bool) -> tuple[str, Narrowing | None]:
    first = stores[0]
    if len(stores) == 1 and not (by_city and first.city):
        return first.name, ("id", first.id)
    if first.city and all(each.city == first.city for each in stores):
        return first.city, ("city", first.city)
    return "", None
