"""What each lane should have sold: its usual hours, at the pace that its peers have set in each."""

import numpy as np

from indicators.anomalies.observed import Observed
from indicators.anomalies.statistics import ratio, weighted_median
from indicators.arrays import Floats, Mask

# An hour in which peers usually take fewer orders than this follows the pace of their day instead.
THIN_HOUR = 2
LEAST_ORDERS_MISSED = 7
_ODD_BELOW, _ODD_ABOVE = 0.65, 1.75


class Pacing:
    def __init__(self, observed: Observed, left_out: Mask, *, net: bool) -> None:
        """Lanes that are `left_out`, or look odd, set no pace. No lane sets its own."""
        self._observed, norm = observed, observed.norm
        seen, due = (each.sum(axis=0, where=observed.is_counted) for each in (observed.orders, observed.due))
        self.overall = self._middle_pace(seen, due, norm.is_known & ~left_out)
        rough = due * self.overall
        leeway = 3 * np.sqrt(rough) + 3
        is_normal = (seen >= rough * _ODD_BELOW - leeway) & (seen <= rough * _ODD_ABOVE + leeway)
        # Weighted by steadiness, so that one giant store does not set the pace for all.
        is_normal &= (seen > 0) | (rough < LEAST_ORDERS_MISSED)
        self._weights = (is_normal & norm.is_known & ~left_out) / (
            1 + rough * observed.dispersion[observed.lanes.store]
        )
        theirs, their_due = (
            self._others(each * observed.is_under_way, is_weighted=True)
            for each in (observed.orders, observed.due)
        )
        pace = (theirs + THIN_HOUR * self.overall) / (their_due + THIN_HOUR)
        self.expected: Floats = observed.due * pace
        self.whole_day: Floats = observed.usual * np.where(observed.elapsed > 0, pace, self.overall)
        # A pace that rests on a handful of orders is itself uncertain.
        self.doubt: Floats = 1 / (self._others(seen) + 1)
        self.ticket = norm.ticket * self._ticket_drift()
        # What an order is expected to add to the headline.
        self.worth: Floats = self.ticket * self._net_share() if net else self.ticket
        self.amounts: Floats = observed.sales.sum(axis=0) - net * observed.refunds

    def _net_share(self) -> Floats:
        """What is left of the peer group's sales after refunds."""
        observed, norm = self._observed, self._observed.norm
        refunded = ratio(norm.peer_sums(observed.refunds), norm.peer_sums(observed.sales.sum(axis=0)))
        return np.asarray(1 - np.minimum(refunded, 0.5), np.float64)

    def _others(self, values: Floats, *, is_weighted: bool = False) -> Floats:
        own = values * (self._weights if is_weighted else self._weights > 0)
        others: Floats = np.maximum(self._observed.norm.peer_sums(own) - own, 0)
        return others

    def _middle_pace(self, seen: Floats, due: Floats, among: Mask) -> Floats:
        observed = self._observed
        weights, paces = due / (1 + due * observed.dispersion[observed.lanes.store]), np.ones(len(due))
        for group in np.unique(observed.norm.peers[among & (due > 0)]):
            members = observed.norm.peers == group
            voting = members & among & (due > 0)
            # Stores that have plainly stopped have no say, or half a chain gone dark would pass for the pace.
            if (selling := voting & (seen > 0)).any():
                theirs = min(weighted_median(seen[selling] / due[selling], weights[selling]), 1)
                voting &= selling | (due * theirs < LEAST_ORDERS_MISSED)
            # While most stores have yet to make a sale, their median is no pace at all.
            paces[members] = weighted_median(seen[voting] / due[voting], weights[voting]) or (
                seen[voting].sum() / due[voting].sum()
            )
        return paces

    def _ticket_drift(self) -> Floats:
        """How far the peers' average order is from its usual value today."""
        norm, orders = self._observed.norm, self._observed.orders.sum(axis=0)
        worth = ratio(self._observed.sales.sum(axis=0), norm.ticket)
        middle = norm.peer_medians(ratio(worth, orders), norm.is_known & (orders > 0), 1)
        # One mistyped amount must not move what every other store is held to.
        worth = np.minimum(worth, (1.5 * orders + 10) * middle)
        return (self._others(worth, is_weighted=True) + 1) / (self._others(orders, is_weighted=True) + 1)
