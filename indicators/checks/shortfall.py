"""Paid sales that an indicator once had and has lost, key by key, so that new sales do not hide them."""

from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from indicators.arrays import Floats, Ints
from indicators.ledger.indicator_day import HourBlock, IndicatorDay
from indicators.model.contract import ORDERS, Indicator

Pages = Mapping[int, HourBlock]

# One step of this share of what a key owes is its return, less any order voided meanwhile.
_LEAP = 0.75


@dataclass
class OwedHour:
    owed: Ints
    # When each key last fell, or took a large step back up.
    moved: Floats
    # How many orders each had before it fell, and their average.
    orders: Ints
    order_size: Ints

    def widened(self, width: int) -> "OwedHour":
        return OwedHour(*(np.pad(each, (0, width - len(each))) for each in vars(self).values()))


class Shortfall:
    def __init__(self, indicator: Indicator, stale_after: float) -> None:
        self._indicator, self._stale_after = indicator, stale_after
        self._orders_row = indicator.values.index(ORDERS) if ORDERS in indicator.values else None
        self.hours: dict[int, OwedHour] = {}
        self.since, self.lost_orders = 0.0, 0
        self._rises: deque[tuple[float, Ints]] = deque()

    def step(self, old: Pages, new: Pages, elapsed: float, open_slot: int) -> None:
        rises = [np.zeros(0, np.int64)]
        for slot in old.keys() | new.keys():
            if (before := old.get(slot)) is (after := new.get(slot)):
                continue
            width = max(each.width for each in (before, after) if each)
            if hour := self.hours.get(slot):
                width = max(width, len(hour.owed))
            change = row_of(after, 0, width) - row_of(before, 0, width)
            if hour or change.min() < 0:
                change -= self._book(slot, change, (before, after), elapsed, is_open=slot >= open_slot)
            rises.append(change[change > 0])
        while self._rises and elapsed - self._rises[0][0] > self._stale_after / 3:
            self._rises.popleft()
        self._rises.append((elapsed, np.concatenate(rises)))
        if self.hours:
            self._forgive_moves(new)
            self.hours = {slot: hour for slot, hour in self.hours.items() if hour.owed.any()}

    def grow_old(self) -> None:
        for hour in self.hours.values():
            hour.moved[:] = -np.inf

    def restored(self, blocks: Pages) -> IndicatorDay:
        """These blocks with what was lost put back."""
        whole = dict(blocks)
        for slot, hour in self.hours.items():
            block, count = blocks.get(slot), len(self._indicator.values)
            hour = hour.widened(width := max(len(hour.owed), block.width if block else 0))
            values = np.array([row_of(block, row, width) for row in range(count)])
            values[0] += hour.owed
            if self._orders_row is not None:
                values[self._orders_row] = np.maximum(values[self._orders_row], hour.orders * (hour.owed > 0))
            whole[slot] = HourBlock(values, (values[0] != 0).astype(np.uint32))
        return IndicatorDay(self._indicator, whole)

    def _book(
        self,
        slot: int,
        change: Ints,
        blocks: tuple[HourBlock | None, HourBlock | None],
        elapsed: float,
        *,
        is_open: bool,
    ) -> Ints:
        """Returns the rises that are a return of what was lost."""
        if not self.hours:
            self.since, self.lost_orders = elapsed, 0
        none, width = np.zeros(0, np.int64), len(change)
        hour = self.hours[slot] = self.hours.get(slot, OwedHour(none, np.zeros(0), none, none)).widened(width)
        had, has = (row_of(each, self._orders_row, width) for each in blocks)
        is_new = (change < 0) & (hour.owed == 0)
        hour.orders[is_new] = had[is_new]
        hour.order_size[is_new] = row_of(blocks[0], 0, width)[is_new] // np.maximum(had[is_new], 1)
        self.lost_orders += int(np.maximum(had - has, 0).sum(where=change < 0))
        # In an open hour, a slow climb is new sales on top of too little. So is one of too few orders.
        is_recent = elapsed - hour.moved < 2 * self._stale_after
        repayable = np.maximum(hour.owed - np.maximum(hour.orders - has, 0) * hour.order_size * is_open, 0)
        repaid = np.clip(change, 0, repayable) * (is_recent | (change >= _LEAP * hour.owed) | (not is_open))
        hour.moved[(change < 0) | (repaid > hour.owed // 10)] = elapsed
        hour.owed += np.maximum(-change, 0) - repaid
        return np.asarray(repaid)

    def _forgive_moves(self, blocks: Pages) -> None:
        """A key that was emptied as its amount came to another has been renamed."""
        risen = np.concatenate([amounts for _at, amounts in self._rises])
        spare: Counter[int] | None = None
        for slot, hour in self.hours.items():
            emptied = np.flatnonzero((hour.owed > 0) & (row_of(blocks.get(slot), 0, len(hour.owed)) == 0))
            for key in emptied[np.isin(hour.owed[emptied], risen)].tolist():
                spare = Counter(risen.tolist()) if spare is None else spare
                if spare[amount := int(hour.owed[key])] > 0:
                    spare[amount] -= 1
                    hour.owed[key] = 0
        if spare is not None:
            self._rises = deque([(self._rises[-1][0], np.array(list(spare.elements()), np.int64))])


def row_of(block: HourBlock | None, row: int | None, width: int) -> Ints:
    if block is None or row is None:
        return np.zeros(width, np.int64)
    values = block.values[row, :width]
    return np.asarray(values if block.width >= width else np.pad(values, (0, width - block.width)))
