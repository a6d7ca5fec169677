"""Keys whose newest record was rejected. Each is in doubt until a good value or a delete replaces it."""

from collections.abc import Callable, Iterable
from datetime import date

import numpy as np

from indicators.ledger.catalog import Catalog, SeriesKey
from indicators.ledger.ledger import Batch, day_of_page, is_later, page_number, stamp, time_of
from indicators.model.calendar import SLOTS
from indicators.model.contract import Indicator
from indicators.snapshot.doubts import Loss, Reason

# More would say no more, and could fill the memory.
_MOST_KEYS_AN_HOUR = 20_000


class Losses:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        # By indicator and page: when each key was first lost, and the stamp of its last bad record.
        self._keys: dict[tuple[Indicator, int], dict[SeriesKey, tuple[int, int]]] = {}
        self._summaries: dict[date, tuple[Loss, ...]] = {}

    def of(self, day: date) -> tuple[Loss, ...]:
        if day not in self._summaries:
            found: dict[Indicator, list[tuple[int, int, int]]] = {}
            for (indicator, page), keys in self._keys.items():
                if keys and day_of_page(page) == day:
                    found.setdefault(indicator, []).extend((*each, page % SLOTS) for each in keys.values())
            self._summaries[day] = tuple(_summary(indicator, lost) for indicator, lost in found.items())
        return self._summaries[day]

    def mend(self, batch: Batch) -> None:
        for (indicator, page), keys in self._keys.items():
            if keys and indicator is batch.indicator:
                for row in np.flatnonzero(batch.pages == page).tolist():
                    key = self._catalog.key(indicator, int(batch.series[row]))
                    if key in keys and (batch.stamps is None or is_later(batch.stamps[row], keys[key][1])):
                        del keys[key]
                        self._summaries.clear()

    def add(self, indicator: Indicator, rejected: Iterable[tuple[int, SeriesKey, int]]) -> None:
        for page, key, written in rejected:
            keys = self._keys.setdefault((indicator, page), {})
            if key in keys or len(keys) < _MOST_KEYS_AN_HOUR:
                keys[key] = (keys[key][0] if key in keys else time_of(written), written)
                self._summaries.clear()

    def take_rows(self, batch: Batch, now: int, whole: tuple[date, range] | None = None) -> None:
        """A table's rows, which have no stamps and are read many times. `whole` are slots read entirely."""
        self.mend(batch)
        rejected = {(page, key) for page, key, _written in batch.rejected}
        for page in [page_number(whole[0], slot) for slot in whole[1]] if whole else ():
            for key in [
                key for key in self._keys.get((batch.indicator, page), ()) if (page, key) not in rejected
            ]:
                del self._keys[batch.indicator, page][key]
                self._summaries.clear()
        new = [each for each in rejected if each[1] not in self._keys.get((batch.indicator, each[0]), ())]
        self.add(batch.indicator, [(page, key, stamp(now, 0)) for page, key in new])

    def keep(self, accepts: Callable[[Indicator, date], bool]) -> None:
        for place in [place for place in self._keys if not accepts(place[0], day_of_page(place[1]))]:
            del self._keys[place]
            self._summaries.clear()


def _summary(indicator: Indicator, lost: list[tuple[int, int, int]]) -> Loss:
    times, stamps, slots = zip(*lost, strict=True)
    return Loss(Reason.REJECTED, indicator, min(times), time_of(max(stamps)), len(lost), frozenset(slots))
