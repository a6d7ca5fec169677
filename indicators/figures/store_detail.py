"""One store's day: its hours beside the expected band, and what its gap is made of."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indicators.anomalies.findings import Expected
from indicators.figures.rollup import Rollup
from indicators.figures.roster import Roster
from indicators.ledger.catalog import Floats, Mask
from indicators.model.calendar import SLOTS
from indicators.model.contract import CHANNEL, ORDERS, REFUNDS, SALES, Field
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
    """Works a store out only when it is asked for.

    `settled` counts the hours that every channel is in for.
    """

    def __init__(
        self, rollup: Rollup, roster: Roster, expected: Expected | None, settled: int, *, net: bool
    ) -> None:
        self._rollup, self._roster, self._net, self.settled = rollup, roster, net, settled
        can_answer = expected and not (roster.scope.has_channels and expected.channel is None)
        self._expected = expected if can_answer else None

    @cached_property
    def trading_slots(self) -> range:
        """From the first hour with a sale in the scope to the last that is settled."""
        selling = [slot for slot, block in self._rollup.indicator_day.blocks.items() if block.values[0].any()]
        return range(min(selling, default=0), min(self.settled, max(selling, default=0) + 1))

    def hours(self, store: int) -> tuple[int, ...]:
        """By slot. Empty when the feed has no hours."""
        indicator_day, sums = self._rollup.indicator_day, [0] * SLOTS
        if not indicator_day.indicator.has_hours:
            return ()
        sales, refunds = (indicator_day.indicator.values.index(each) for each in (SALES, REFUNDS))
        for series in np.flatnonzero(self._series(store)).tolist():
            for slot, block in indicator_day.blocks.items():
                if series < block.width:
                    sums[slot] += int(block.values[sales, series] - self._net * block.values[refunds, series])
        return tuple(sums)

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
        rollup, series = self._rollup, self._series(store)

        def total(field: Field) -> int:
            return int(rollup.by_series(field)[series].sum())

        has_refunds = rollup.indicator_day.carries(REFUNDS, len(series)).any() and total(SALES) > 0
        channels = (
            rollup.axes.channel[series].tolist() if CHANNEL in rollup.indicator_day.indicator.ids else []
        )
        return StoreDetail(
            self.hours(store),
            self._band(store) if rollup.indicator_day.indicator.has_hours else (),
            self._gap(store, total(SALES) - self._net * total(REFUNDS), total(ORDERS)),
            total(REFUNDS) / total(SALES) if has_refunds else None,
            tuple(self._roster.channels[each] for each in dict.fromkeys(channels)),
        )

    def _series(self, store: int) -> Mask:
        series: Mask = (self._rollup.axes.store == store) & self._rollup.chosen
        return series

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
