"""What history says of each lane, whatever the time of day. It is worked out once, and kept."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np

from indicators.anomalies.lanes import Lanes, sum_columns
from indicators.anomalies.statistics import ratio, usual_totals
from indicators.arrays import Floats, Ints, Mask
from indicators.ledger.indicator_day import IndicatorDay
from indicators.model.contract import ORDERS, SALES

LEAST_FOR_OWN_GROUP = 5
LEAST_PEERS = 3
POOLED = 0

_SETTLED_WEIGHT, _SUDDEN_WEIGHT = 0.8, 0.45
_DOUBT_AFTER_A_RISE = 0.1
_TREND_DISPERSION = 0.1**2
# With no order counts, sales are counted in notional orders. These are a middling store's a day.
_NOTIONAL_ORDERS, _MOST_NOTIONAL_ORDERS = 100, 1000
# The squared spread of single orders' values, until hours of history show it.
_UNKNOWN_ORDER_SPREAD = 1.0


class Usual:
    def __init__(
        self,
        lanes: Lanes,
        days: Mapping[date, IndicatorDay],
        trend: Sequence[IndicatorDay],
        has_orders: Mask,
        *,
        has_hours: bool,
    ) -> None:
        """`days` run newest first. `trend` is yesterday and the week before it, or is empty."""
        self.lanes, self.has_hours = lanes, has_hours
        self.has_orders: Mask = np.logical_and.reduce([has_orders, *map(lanes.count_orders, days.values())])
        sales, orders = (
            np.array(
                [
                    lanes.on_todays_clock(lanes.hours(own, field), day)
                    if has_hours
                    else [lanes.totals(own, field)]
                    for day, own in days.items()
                ]
            )
            for field in (SALES, ORDERS)
        )
        self.traded: Mask = sales.sum(axis=1) > 0
        self.is_known: Mask = np.logical_or.reduce(self.traded) & lanes.is_trading[lanes.store]
        self.traded &= self.is_known
        # It no longer opens on this weekday.
        self.has_lapsed: Mask = np.logical_not(self.traded[:2].any(axis=0))
        self.peers = _peers(lanes, self.is_known)
        self.has_peers: Mask = self.peer_sums(self.is_known) >= LEAST_PEERS
        self.ticket, self.order_spread = self._tickets(sales, orders)
        counts = np.where(self.has_orders, orders, ratio(sales, self.ticket)) * self.traded[:, None]
        # Weeks × slots × lanes. Single precision halves what is kept.
        self.counts = counts.astype(np.float32)
        mean = ratio(counts.sum(axis=0), self.traded.sum(axis=0))
        # One late-night event must not make that hour a usual one.
        middle = np.take_along_axis(np.sort(counts, axis=0), self._middle_week(), axis=0)[0]
        self.hourly: Floats = np.minimum(mean, 2 * middle + 1)
        self.trend, self.doubt = self._trend(trend, counts.sum(axis=1))

    def peer_sums(self, values: Floats | Mask) -> Floats:
        return sum_columns(values, self.peers, int(self.peers.max()) + 1)[..., self.peers]

    def peer_medians(self, values: Floats, among: Mask, otherwise: float) -> Floats:
        medians = np.full(len(values), otherwise, np.float64)
        for group in np.unique(self.peers[among]):
            medians[self.peers == group] = np.median(values[among & (self.peers == group)])
        return medians

    def _middle_week(self) -> Ints:
        """Among weeks sorted by count, of which those with no trade come first."""
        weeks, traded = len(self.traded), self.traded.sum(axis=0)
        middle: Ints = np.minimum(weeks - traded + (traded - 1) // 2, weeks - 1)[None, None]
        return middle

    def _tickets(self, sales: Floats, orders: Floats) -> tuple[Floats, Floats]:
        """The usual order's value, and the squared spread of single orders around it."""
        ticket = ratio(sales.sum(axis=(0, 1)), orders.sum(axis=(0, 1)))
        errors = ratio((sales - orders * ticket) ** 2, orders * ticket**2).sum(axis=(0, 1))
        freedom = (orders > 0).sum(axis=(0, 1)) - 1
        own = ratio(errors, freedom)
        spread = np.maximum(
            own, self.peer_medians(own, self.has_orders & (freedom >= 3), _UNKNOWN_ORDER_SPREAD)
        )
        if self.has_orders.all():
            return ticket, spread
        return np.where(self.has_orders, ticket, self._notional_order(sales)), spread * self.has_orders

    def _notional_order(self, sales: Floats) -> Floats:
        """The order value at which the hours' sales would vary as counts do."""
        daily = self.peer_medians(ratio(sales.sum(axis=(0, 1)), self.traded.sum(axis=0)), self.is_known, 1)
        if not self.has_hours:
            return daily / _NOTIONAL_ORDERS
        together = self.peer_sums(sales)
        fitted = sales.sum(axis=1, keepdims=True) * ratio(together, together.sum(axis=1, keepdims=True))
        variance = ratio(((sales - fitted) ** 2).sum(axis=(0, 1)), fitted.sum(axis=(0, 1)))
        return np.maximum(self.peer_medians(variance, self.is_known, 1), daily / _MOST_NOTIONAL_ORDERS)

    def _trend(self, days: Sequence[IndicatorDay], totals: Floats) -> tuple[Floats, Floats]:
        """A factor on each lane's usual level, and the squared doubt that an unusual yesterday adds."""
        if not days:
            return np.ones(len(self.lanes)), np.zeros(len(self.lanes))
        latest, earlier = (
            np.where(
                self.has_orders & self.lanes.count_orders(day),
                self.lanes.totals(day, ORDERS) * self.is_known,
                ratio(self.lanes.totals(day, SALES), self.ticket) * self.is_known,
            )
            for day in days
        )
        usual, both = usual_totals(totals, self.traded, self.peer_sums(totals)), (latest > 0) & (earlier > 0)
        trust = both * _TREND_DISPERSION / (_TREND_DISPERSION + 1 / (np.maximum(latest, usual) + 1))

        def agreed(*pairs: tuple[Floats, Floats]) -> Floats:
            """The smaller of two moves against the peers, or none if they point different ways."""
            moves = [np.log((after + 1) / (before + 1)) for after, before in pairs]
            smaller: Floats = np.median(
                [0 * usual, *(each - self.peer_medians(each, both, 0) for each in moves)], axis=0
            )
            return smaller

        # A level held for a week is the new usual. A fall that began yesterday must still be flagged today.
        settled = agreed((latest, usual), (totals[0], usual))
        sudden = agreed((latest, usual), (latest, earlier))
        sudden = np.clip(
            sudden - settled * (np.sign(sudden) == np.sign(settled)),
            np.minimum(sudden, 0),
            np.maximum(sudden, 0),
        )
        shift = _SETTLED_WEIGHT * settled + _SUDDEN_WEIGHT * np.clip(sudden, -0.4, 1)
        return np.exp(trust * shift), trust * _DOUBT_AFTER_A_RISE * np.maximum(sudden + settled, 0) ** 2


def _peers(lanes: Lanes, is_known: Mask) -> Ints:
    """A channel's stores on one clock. Too few join the nearest clock's, and small channels are pooled."""
    peers = np.full(len(lanes), POOLED)
    for channel in np.flatnonzero(np.bincount(lanes.channel, is_known) >= LEAST_FOR_OWN_GROUP):
        own = lanes.channel == channel
        clocks, sizes = np.unique(lanes.ahead[own & is_known], return_counts=True)
        clocks = clocks[sizes >= LEAST_FOR_OWN_GROUP] if sizes.max() >= LEAST_FOR_OWN_GROUP else clocks[:1]
        peers[own] = peers.max() + 1 + np.abs(lanes.ahead[own, None] - clocks).argmin(axis=1)
    return peers
