"""On which days each store was trading, and so which stores count as like for like."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property, lru_cache

import numpy as np

from indicators.arrays import Ints, Mask
from indicators.engine.days import Days, once_per_version
from indicators.engine.roster import RECENT, Roster
from indicators.engine.span import Counted
from indicators.engine.sums import sums_by_day
from indicators.model.business import Baseline
from indicators.model.dimensions import Scope
from indicators.model.period import Period

# With no sale for so many days, a store is shut. For fewer, it has only done badly.
SHUT_DAYS = 7
# A small store may go that long with no sale by chance, so a refit must be less likely than this.
_BY_CHANCE = 1e-4
_NEVER = date.max.toordinal()


class Trading:
    """Of the whole chain, whatever the filter, so that a store counts alike on every screen."""

    def __init__(self, chain: Roster, days: Sequence[date], has_sold: Mask) -> None:
        """`has_sold` is days × stores, for the days that have figures, in order."""
        self._chain, self._has_sold = chain, has_sold
        self._places = {day: place for place, day in enumerate(days)}
        ordinals = np.array([each.toordinal() for each in days], np.int32)[:, None]
        sold_on = np.broadcast_to(ordinals, has_sold.shape)
        first, last = (
            sold_on.min(0, where=has_sold, initial=_NEVER),
            sold_on.max(0, where=has_sold, initial=0),
        )
        # A listed store that has lately fallen silent is a loss, and not yet a closure.
        is_recent = chain.is_listed & (last >= ordinals.max(initial=0) - SHUT_DAYS)
        self._opens: Ints = np.where(chain.opened_on > 1, chain.opened_on, first)
        self._closes: Ints = np.where((chain.closed_on < _NEVER) | is_recent, chain.closed_on, last + 1)
        self._is_within = (self._opens <= ordinals) & (ordinals < self._closes)

    def is_open(self, day: date) -> Mask:
        """By its dates or, failing those, from its first sale to its last."""
        return (self._opens <= day.toordinal()) & (day.toordinal() < self._closes)

    def is_in_refit(self, day: date) -> Mask:
        place = self._places.get(day)
        return np.zeros(len(self._opens), np.bool_) if place is None else self._refits[place]

    def is_comparable(self, day: date) -> Mask:
        is_new = day.toordinal() < self._chain.opened_on + RECENT.days
        return self.is_open(day) & ~is_new & ~self.is_in_refit(day)

    @lru_cache(8)  # noqa: B019
    def alike(self, period: Period, baseline: Baseline) -> tuple[Mapping[date, Counted], ...]:
        """For our days, and for theirs. The extra days of the longer side meet the other's last."""
        sides = [*period.earlier, period.day], baseline.days
        comparable = {day: self.is_comparable(day) for day in {*sides[0], *sides[1]}}
        return tuple(
            {
                day: Counted(stores, hash(stores.tobytes()))
                for place, day in enumerate(own)
                for stores in [comparable[day] & comparable[other[min(place, len(other) - 1)]]]
            }
            for own, other in (sides, sides[::-1])
        )

    def changes(self, period: Period, baseline: Baseline) -> dict[str, Mask]:
        """The stores that opened, closed or had a refit between a day and its pair. None is in two."""
        pairs = list(zip((*period.earlier, period.day), baseline.days, strict=False))
        ours, theirs = (np.array([self.is_open(each[side]) for each in pairs]) for side in (0, 1))
        opened, closed = (ours & ~theirs).any(axis=0), (theirs & ~ours).any(axis=0)
        refit = np.any([self.is_in_refit(day) for each in pairs for day in each], axis=0)
        return {"opened": opened, "closed": closed & ~opened, "refit": refit & ~(opened | closed)}

    @cached_property
    def _refits(self) -> Mask:
        has_sold, refits = self._has_sold, np.zeros_like(self._has_sold)
        is_idle = self._is_within & ~has_sold
        own = np.flatnonzero(is_idle.sum(axis=0) >= SHUT_DAYS)
        idle, places = is_idle[:, own], np.arange(len(has_sold), dtype=np.int32)[:, None]
        began = np.maximum.accumulate(np.where(idle, -1, places))
        ended = np.minimum.accumulate(np.where(idle, len(places), places)[::-1])[::-1]
        lengths = ended - began - 1
        # How often each has no sale, outside its longest silence.
        longest, within = lengths.max(axis=0, initial=0), self._is_within[:, own].sum(axis=0)
        usually_idle = (idle.sum(axis=0) - longest + 1) / (within - longest + 2)
        refits[:, own] = (lengths >= SHUT_DAYS) & (usually_idle ** lengths.clip(0) < _BY_CHANCE)
        return refits


@once_per_version
def trading_of(days: Days) -> Trading:
    days, chain = days.in_full or days, days.chain
    if chain.dimensions.sold:
        return _as_recorded(chain)
    dates = sorted({*days.history.totals, *days.history.books, days.book.day})
    sums = sums_by_day(days, Scope(), dates, ("id",))
    filled = [place for place, each in enumerate(sums.indicators) if each]
    has_sold = sums.has_sold.reshape(len(dates), len(chain.stores))[filled]
    return _of_record(chain, tuple(dates[each] for each in filled), np.packbits(has_sold).tobytes())


@lru_cache(2)
def _of_record(chain: Roster, days: tuple[date, ...], packed: bytes) -> Trading:
    """Once each store has made its first sale of the day, the record stands still."""
    bits = np.unpackbits(np.frombuffer(packed, np.uint8), count=len(days) * len(chain.stores))
    return Trading(chain, days, bits.astype(np.bool_).reshape(len(days), len(chain.stores)))


@lru_cache(2)
def _as_recorded(chain: Roster) -> Trading:
    sold = chain.dimensions.sold
    assert sold is not None
    columns = {store: place for place, store in enumerate(sold.stores)}
    padded = np.pad(sold.has_sold, ((0, 0), (0, 1)))
    return Trading(chain, sold.days, padded[:, [columns.get(each.id, -1) for each in chain.stores]])
