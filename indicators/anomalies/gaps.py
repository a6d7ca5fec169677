"""Each store's gap from what was expected, and whether it is too wide for chance."""

import numpy as np

from indicators.anomalies import statistics
from indicators.anomalies.findings import Flag, FlagKind
from indicators.anomalies.observed import Observed
from indicators.anomalies.pacing import Pacing
from indicators.anomalies.statistics import ratio
from indicators.arrays import Floats, Ints, Mask

LEAST_EXPECTED_ORDERS = 30
LOW, HIGH = 0.63, 1.75
# A flag, once raised, stays until the store is back within these. So it does not flicker.
RECOVERED_FROM_LOW, RECOVERED_FROM_HIGH = 0.75, 1.5

# A missed shortfall costs more than a missed windfall, so it is given more benefit of the doubt.
_FALSE_SHARE_OF_LOW, _FALSE_SHARE_OF_HIGH = 0.1, 0.002
_TICKET_DISPERSION = 0.06**2
_LEAST_FOR_LOCAL_PACE = 5
_LOCAL_LEEWAY = 0.1


class Gaps:
    """Arrays are by store, and cover its judged lanes in the hours that count."""

    def __init__(self, observed: Observed, pacing: Pacing, judged: Mask) -> None:
        lanes, norm, counted = observed.lanes, observed.norm, observed.is_counted & judged
        by_store, expected = lanes.by_store, pacing.expected.sum(axis=0, where=counted)
        self.orders, self.expected = by_store(observed.orders.sum(axis=0, where=counted)), by_store(expected)
        sales = by_store(observed.sales.sum(axis=0, where=counted))
        expected_sales = by_store(expected * pacing.ticket)
        self.is_sizeable: Mask = self.expected >= LEAST_EXPECTED_ORDERS
        self.has_orders: Mask = by_store(judged & ~norm.has_orders) == 0
        self.sales_ratio = ratio(sales, expected_sales, 1)
        self._order_ratio = ratio(self.orders, self.expected, 1)
        # A flag's figures are the ones in its store's row: every hour so far, in the headline's money.
        self._amount = by_store(pacing.amounts * judged)
        self._expected_amount = by_store(pacing.expected.sum(axis=0) * pacing.worth * judged)
        peers = np.zeros(len(self.orders), np.int64)
        np.maximum.at(peers, lanes.store[judged], norm.peers[judged])
        noise = (statistics.CLUMPING + by_store(expected * pacing.doubt)) / np.maximum(self.expected, 1)
        self.dispersion = np.maximum(
            observed.dispersion, statistics.dispersion_today(self.orders, self.expected, peers)
        )
        # Sales vary as orders do, and then by their values: today's, and those that set the usual order.
        spread = ratio(by_store(expected * norm.order_spread), self.expected)
        past_orders = by_store(norm.hourly.sum(axis=0) * norm.traded.sum(axis=0))
        of_values = (
            spread / np.maximum(self.expected, 1) + spread / np.maximum(past_orders, 1) + _TICKET_DISPERSION
        )
        as_orders = self.sales_ratio * self.expected
        of_sales = np.maximum(
            self.dispersion + of_values, statistics.dispersion_today(as_orders, self.expected, peers)
        )
        self._tests = ((self.orders, self.dispersion + noise), (as_orders, of_sales + noise))
        self._local = self._local_pace(lanes.roster.codes("region")[1])

    def low(self, held: Mask, among: Mask | bool = True) -> Mask:
        """Too few orders, unless their size makes up for it; or too little money, whatever the orders."""
        local = np.minimum(self._local / (1 - _LOCAL_LEEWAY), 1)
        few, poor = (
            statistics.chance_of_at_most(seen, self.expected, spread) for seen, spread in self._tests
        )
        is_few = (self._order_ratio <= LOW * local) & (self.sales_ratio <= RECOVERED_FROM_LOW * local)
        is_poor = self.sales_ratio <= LOW * local
        chance = np.minimum(np.where(is_few, few, 1), np.where(is_poor, poor, 1))
        found = statistics.discoveries(chance, self.is_sizeable & among, _FALSE_SHARE_OF_LOW)
        return found | (held & among & (np.minimum(self.sales_ratio, self._order_ratio) < RECOVERED_FROM_LOW))

    def high(self, held: Mask) -> Mask:
        local = np.maximum(self._local / (1 + _LOCAL_LEEWAY), 1)
        many, rich = (
            1 - statistics.chance_of_at_most(seen - 1, self.expected, spread) for seen, spread in self._tests
        )
        is_many = (self._order_ratio >= HIGH * local) & (self.sales_ratio >= RECOVERED_FROM_HIGH * local)
        chance = np.minimum(np.where(is_many, many, 1), np.where(self.sales_ratio >= HIGH * local, rich, 1))
        found = statistics.discoveries(chance, self.is_sizeable, _FALSE_SHARE_OF_HIGH)
        return found | (held & (np.maximum(self.sales_ratio, self._order_ratio) > RECOVERED_FROM_HIGH))

    def flag(self, store: int, kind: FlagKind) -> Flag:
        amount, expected = float(self._amount[store]), float(self._expected_amount[store])
        money, share = round(amount - expected), amount / max(expected, 1)
        if not self.has_orders[store]:
            return Flag(store, kind, money, share)
        return Flag(store, kind, money, share, round(self.orders[store]), float(self.expected[store]))

    def _local_pace(self, regions: Ints) -> Floats:
        """The middle of each store's region. Rain or a local holiday is no reason to flag half of it."""
        paces, voting = np.ones(len(regions)), self.is_sizeable & (regions >= 0)
        for region in np.flatnonzero(np.bincount(regions[voting]) >= _LEAST_FOR_LOCAL_PACE):
            paces[regions == region] = np.median(self.sales_ratio[voting & (regions == region)])
        return paces
