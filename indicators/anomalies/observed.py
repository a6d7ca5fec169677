"""Today's trade in each lane, beside what is usual by the same time."""

import numpy as np

from indicators.anomalies import statistics
from indicators.anomalies.lanes import SLOT_STARTS
from indicators.anomalies.statistics import ratio
from indicators.anomalies.usual import POOLED, Usual
from indicators.arrays import Floats, Ints, Mask
from indicators.engine.cut import Cut
from indicators.ledger.indicator_day import IndicatorDay
from indicators.model.calendar import MINUTES, SLOTS, Calendar
from indicators.model.contract import ORDERS, REFUNDS, SALES

# An hour with under this share of its neighbour's trade is taken to be outside opening hours.
_QUIET_NEIGHBOUR = 0.2
# With whole days as history, nothing is judged until this much of a usual day has been sold.
_LEAST_OF_A_DAY = 1 / 3


class Observed:
    """Arrays of two dimensions are slots × lanes, and count orders."""

    def __init__(self, indicator_day: IndicatorDay, norm: Usual, cut: Cut, calendar: Calendar) -> None:
        lanes = norm.lanes
        self.today, self.norm = indicator_day, norm
        self.lanes = lanes
        self.has_hours = indicator_day.indicator.has_hours
        self._calendar = calendar
        self.cut: Ints = (
            np.array(cut.by_channel)[lanes.channel]
            if lanes.has_channels
            else np.full(len(lanes), cut.overall)
        )
        self.opening = lanes.open_minutes(np.full(len(lanes), MINUTES))
        self.elapsed = ratio(lanes.open_minutes(self.cut), self.opening)
        if not self.has_hours:
            self.elapsed = (SLOT_STARTS == 0) * np.ones(len(lanes))
        self.sales, self.refunds = lanes.hours(indicator_day, SALES), lanes.totals(indicator_day, REFUNDS)
        self.orders = np.where(
            norm.has_orders, lanes.hours(indicator_day, ORDERS), ratio(self.sales, norm.ticket)
        )
        self.last_orders = lanes.last_orders(indicator_day)
        self.last_sale = self._last_sales()
        self.goes_on, began_earlier = self._neighbours()
        # Part of an hour is no evidence if the store may not have opened yet, or its peers are cut elsewhere.
        self.is_under_way: Mask = (self.elapsed == 1) | ((self.elapsed > 0) & began_earlier)
        self.is_counted: Mask = (self.elapsed == 1) | (self.is_under_way & (norm.peers != POOLED))
        self.usual, self.dispersion = self._usual()
        self.due = self.usual * self.elapsed
        done = float(self.orders.sum(where=norm.is_known)) / max(float(norm.hourly.sum()), 1e-9)
        self.is_too_early = not norm.has_hours and done < _LEAST_OF_A_DAY and not cut.is_whole_day
        if not norm.has_hours and not cut.is_whole_day:
            # A store that merely opens late looks low until the day is well along.
            self.dispersion += (0.25 * max(1 - done, 0)) ** 2

    def instant(self, minute: float) -> int:
        start = self._calendar.slot_start(self.lanes.roster.day, int(minute // 60))
        return self._calendar.instant(start) + round(minute % 60 * 60_000)

    def _last_sales(self) -> Floats:
        """Minutes into the day, or −1. Without `last_order_at` it is the end of the last hour with a sale."""
        selling = (self.sales > 0) | (self.orders > 0)
        slot = SLOTS - 1 - selling[::-1].argmax(axis=0)
        starts = np.array([self.instant(minute) for minute in range(0, MINUTES, 60)])
        into_hour = (self.last_orders - starts[slot]) / 60_000
        minute = slot * 60 + np.where(into_hour >= 0, np.minimum(into_hour, 60), 60)
        return np.where(selling.any(axis=0), minute if self.has_hours else MINUTES, -1)

    def _neighbours(self) -> tuple[Mask, Mask]:
        """Whether a lane usually trades in the hour after each hour, and in the hour before."""
        hourly = self.norm.hourly
        if not self.norm.has_hours:
            return np.zeros(self.sales.shape, np.bool_), np.ones(self.sales.shape, np.bool_)
        after, before = (np.roll(hourly, step, axis=0) >= _QUIET_NEIGHBOUR * hourly for step in (-1, 1))
        return after, before

    def _usual(self) -> tuple[Floats, Floats]:
        """Each lane's usual whole hours, and by store, how much its total so far varies."""
        norm = self.norm
        weights = self.elapsed * self.is_counted if norm.has_hours else np.ones(norm.hourly.shape)
        history = np.einsum("wsl,sl->wl", norm.counts, weights)
        together = norm.peer_sums(history)
        totals = statistics.usual_totals(history, norm.traded, together)
        fitted = totals * norm.traded * ratio(together, norm.peer_sums(totals * norm.traded))
        dispersion = statistics.dispersions(self.lanes.by_store(history), self.lanes.by_store(fitted))
        dispersion += ratio(self.lanes.by_store(norm.doubt * totals), self.lanes.by_store(totals))
        usual = norm.hourly * ratio(totals, (norm.hourly * weights).sum(axis=0), 1) * norm.trend
        if not norm.has_hours:
            # The peers' pace, hour by hour, then gives the day its shape.
            usual = usual * (
                ratio(self.opening, self.opening.sum(axis=0)) if self.has_hours else self.elapsed
            )
        return usual, dispersion
