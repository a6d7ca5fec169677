"""One store's day: its hours beside the expected band, and what its gap is made of."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np

from indicators.anomalies.findings import Expected
from indicators.arrays import Floats, Mask
from indicators.engine.roster import Roster
from indicators.engine.summary import Summary, summarise
from indicators.engine.sums import Sums, sums_by_hour
from indicators.figures.progress import known
from indicators.model.calendar import SLOTS
from indicators.model.contract import ORDERS, SALES
from indicators.model.dimensions import Channel
from indicators.model.money import SCALE

# Standard deviations each way that hold four hours in five.
_BAND_REACH = 1.28


@dataclass(frozen=True)
class GapParts:
    """Above (+) or below (−) what was expected. The two parts add up to `amount`, and need order counts."""

    amount: int
    from_order_count: int | None
    from_order_size: int | None


@dataclass(frozen=True)
class StoreDetail:
    hours: tuple[int, ...]
    # Low and high for each whole hour of the day. Empty when nothing is expected.
    band: tuple[tuple[float, float], ...]
    gap: GapParts | None
    refund_rate: float | None
    channels: tuple[Channel, ...]


class StoreDetails:
    """Works a store out only when it is asked for."""

    def __init__(self, by_store: Summary, expected: Expected | None) -> None:
        self._by_store, self._days, self._roster = by_store, by_store.days, by_store.grouping.roster
        # The hours that every channel is in for.
        self.settled = self._days.cut.settled(self._roster) // 60
        can_answer = expected and not (self._roster.scope.has_channels and expected.channel is None)
        self._expected = expected if can_answer else None

    @cached_property
    def trading_slots(self) -> range:
        """From the first hour with a sale in the scope to the last that is settled."""
        selling = np.flatnonzero(self._hours.of(SALES).reshape(SLOTS, -1).any(axis=1)).tolist()
        return range(min(selling, default=0), min(self.settled, max(selling, default=0) + 1))

    def hours(self, store: int) -> tuple[int, ...]:
        """By slot. Empty when the feed has no hours."""
        has_hours = self._hours or not self._days.book.indicator_days
        return tuple(self._hours.amounts.reshape(SLOTS, -1)[:, store].tolist()) if has_hours else ()

    def running_gap(self, store: int) -> tuple[float, ...]:
        """All that is expected of it, plus its lead or less its lag after each settled hour."""
        expected, lanes, hours = self._expected, self._lanes(store), self.hours(store)
        if expected is None or lanes is None or not hours:
            return ()
        due = (expected.whole_day[:, lanes] @ expected.worth[lanes])[: self.trading_slots.stop]
        sold = np.array(hours[: len(due)])
        first = int(np.argmax((due > 0) | (sold > 0)))
        return tuple((due.sum() + np.cumsum([0, *(sold - due)[first:]])).tolist())

    def of(self, store: int) -> StoreDetail:
        """Its refund rate and its channels are of the whole period."""
        days, query = self._days, self._by_store.query
        refunded = self._by_store.sales.floats_of(days.business.measures.share("refund_rate"))
        today = summarise(days, replace(query, period="day", first=None), ("id",)).sales
        has_rows = summarise(days, query, ("id", "channel")).sales.has_rows.reshape(self._by_store.size, -1)
        return StoreDetail(
            hours := self.hours(store),
            self._band(store) if hours else (),
            self._gap(store, today.amounts.item(store), today.of(ORDERS).item(store)),
            known(refunded[store]),
            tuple(compress(self._roster.channels, has_rows[store])),
        )

    @cached_property
    def _hours(self) -> Sums:
        return sums_by_hour(self._days, self._roster.scope, self._days.book.day, ("id",))

    def _lanes(self, store: int) -> Mask | None:
        if self._expected is None:
            return None
        lanes: Mask = (self._expected.store == store) & lanes_in_scope(self._expected, self._roster)
        return lanes if lanes.any() else None

    def _band(self, store: int) -> tuple[tuple[float, float], ...]:
        expected, lanes = self._expected, self._lanes(store)
        if expected is None or lanes is None:
            return ()
        orders = expected.whole_day[:, lanes].sum(axis=1)
        middle = expected.whole_day[:, lanes] @ expected.worth[lanes]
        reach = _BAND_REACH * middle * np.sqrt(1 / np.maximum(orders, 1) + expected.dispersion[store])
        return tuple(zip(np.maximum(middle - reach, 0).tolist(), (middle + reach).tolist(), strict=True))

    def _gap(self, store: int, amount: int, orders: int) -> GapParts | None:
        expected, lanes = self._expected, self._lanes(store)
        if expected is None or lanes is None:
            return None
        due = expected.so_far[:, lanes].sum(axis=0)
        owed = round(float(due @ expected.worth[lanes]))
        if not expected.has_orders[lanes].all() or not due.any():
            return GapParts(amount - owed, None, None)
        # In whole units, so that the parts still add up once they are rounded for display.
        from_count = round((orders / float(due.sum()) - 1) * owed / SCALE) * SCALE
        return GapParts(amount - owed, from_count, amount - owed - from_count)


def lanes_in_scope(expected: Expected, roster: Roster) -> Mask:
    if not roster.scope.has_channels:
        return expected.is_known
    if expected.channel is None:
        return np.zeros_like(expected.is_known)
    return expected.is_known & roster.in_channel[expected.channel]


def expected_amounts(expected: Expected | None, roster: Roster) -> Floats:
    """By store. NaN where nothing can be expected."""
    count = len(roster.stores)
    if expected is None:
        return np.full(count, np.nan)
    lanes = lanes_in_scope(expected, roster)
    amounts = np.bincount(expected.store, expected.so_far.sum(axis=0) * expected.worth * lanes, count)
    return np.where(np.bincount(expected.store, lanes, count) > 0, amounts, np.nan)
