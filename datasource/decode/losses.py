"""Keys whose newest record was rejected. Each is in doubt until a good value or a delete replaces it."""

from collections.abc import Callable, Iterable
from datetime import date

import numpy as np

from indicators.ledger.catalog import Catalog, SeriesKey
from indicators.ledger.ledger import Batch, block_number, day_of_block, is_later, stamp, time_of
from indicators.model.calendar import SLOTS
from indicators.model.contract import Indicator
from indicators.model.doubts import Loss, Reason

# More would say no more, and could fill the memory.
_MOST_KEYS_AN_HOUR = 20_000


class Losses:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        # By indicator and block: when each key was first lost, and the stamp of its last bad record.
        self._keys: dict[tuple[Indicator, int], dict[SeriesKey, tuple[int, int]]] = {}
        self._summaries: dict[date, tuple[Loss, ...]] = {}

    def of(self, day: date) -> tuple[Loss, ...]:
        if day not in self._summaries:
            found: dict[Indicator, list[tuple[int, int, int]]] = {}
            for (indicator, block), keys in self._keys.items():
                if keys and day_of_block(block) == day:
                    found.setdefault(indicator, []).extend((*each, block % SLOTS) for each in keys.values())
            self._summaries[day] = tuple(_summary(indicator, lost) for indicator, lost in found.items())
        return self._summaries[day]

    def mend(self, batch: Batch) -> None:
        for (indicator, block), keys in self._keys.items():
            if keys and indicator is batch.indicator:
                for row in np.flatnonzero(batch.blocks == block).tolist():
                    key = self._catalog.key(indicator, int(batch.series[row]))
                    if key in keys and (batch.stamps is None or is_later(batch.stamps[row], keys[key][1])):
                        del keys[key]
                        self._summaries.clear()

    def add(self, indicator: Indicator, rejected: Iterable[tuple[int, SeriesKey, int]]) -> None:
        for block, key, written in rejected:
            keys = self._keys.setdefault((indicator, block), {})
            if key in keys or len(keys) < _MOST_KEYS_AN_HOUR:
                keys[key] = (keys[key][0] if key in keys else time_of(written), written)
                self._summaries.clear()

    def take_rows(self, batch: Batch, now: int, whole: tuple[date, range] | None = None) -> None:
        """A table's rows, which have no stamps and are read many times. `whole` are slots read entirely."""
        self.mend(batch)
        rejected = {(block, key) for block, key, _written in batch.rejected}
        for block in [block_number(whole[0], slot) for slot in whole[1]] if whole else ():
            for key in [
                key for key in self._keys.get((batch.indicator, block), ()) if (block, key) not in rejected
            ]:
                del self._keys[batch.indicator, block][key]
                self._summaries.clear()
        new = [each for each in rejected if each[1] not in self._keys.get((batch.indicator, each[0]), ())]
        self.add(batch.indicator, [(block, key, stamp(now, 0)) for block, key in new])

    def keep(self, accepts: Callable[[Indicator, date], bool]) -> None:
        for place in [place for place in self._keys if not accepts(place[0], day_of_block(place[1]))]:
            del self._keys[place]
            self._summaries.clear()


def _summary(indicator: Indicator, lost: list[tuple[int, int, int]]) -> Loss:
    times, stamps, slots = zip(*lost, strict=True)
    return Loss(Reason.REJECTED, indicator, min(times), time_of(max(stamps)), len(lost), frozenset(slots))
