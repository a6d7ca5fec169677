"""Stores that have stopped selling. Running totals hide a till that stops late in a good day."""

import numpy as np

from indicators.anomalies import statistics
from indicators.anomalies.findings import Flag
from indicators.anomalies.lanes import SLOT_STARTS
from indicators.anomalies.observed import Observed
from indicators.anomalies.pacing import LEAST_ORDERS_MISSED, Pacing
from indicators.anomalies.statistics import ratio
from indicators.ledger.catalog import Floats, Mask

LEAST_MINUTES = 20

_FALSE_SHARE = 0.05
# Single hours swing more than running totals do.
HOURLY_DISPERSION = 0.15**2
_STILL_TRADING = 0.9


def share_after(observed: Observed, since: Floats | float, until: Floats | float) -> Floats:
    """Slots × lanes: how much of each hour's trade was due between a last sale and the last sign of life."""
    ends = np.clip(np.minimum(until, observed.cut), SLOT_STARTS, SLOT_STARTS + 60)
    share = ratio(np.maximum(ends - np.maximum(since, SLOT_STARTS), 0), ends - SLOT_STARTS)
    # The rest of an hour is owed only by a store that usually trades on into the next.
    owed: Floats = share * observed.is_under_way * ((share == 1) | observed.goes_on)
    if not observed.norm.has_hours and observed.has_hours:
        # Daily totals do not say when a store opens, so only the chain's busy hours are owed.
        together = observed.norm.peer_sums(observed.orders)
        owed *= together >= together.max(axis=0) / 2
    return owed


def silent_stores(
    observed: Observed, pacing: Pacing, judged: Mask, dispersion: Floats, held: Mask
) -> dict[int, Flag]:
    lanes = observed.lanes
    last = np.full(len(held), -1.0)
    np.maximum.at(last, lanes.store, observed.last_sale)
    since, until = last[lanes.store], _peers_last_sale(observed)
    is_long = np.minimum(until, observed.cut) - since >= LEAST_MINUTES
    by_lane = (pacing.expected * share_after(observed, since, until)).sum(axis=0) * judged * is_long
    missed, money = lanes.by_store(by_lane), lanes.by_store(by_lane * pacing.worth)
    chance = statistics.chance_of_at_most(np.zeros(len(missed)), missed, dispersion + HOURLY_DISPERSION)
    # A store too small ever to be found silent should not make the test stricter for the rest.
    tested = lanes.by_store(pacing.expected.sum(axis=0) * judged) >= LEAST_ORDERS_MISSED
    found = statistics.discoveries(chance, tested, _FALSE_SHARE) & (missed >= LEAST_ORDERS_MISSED)
    has_orders = lanes.by_store(judged & ~observed.norm.has_orders) == 0
    return {
        store: Flag(
            store,
            "silent",
            -round(money[store]),
            0,
            0 if has_orders[store] else None,
            float(missed[store]) if has_orders[store] else None,
            silent_since=None if last[store] < 0 else observed.instant(float(last[store])),
        )
        for store in np.flatnonzero(found | (held & (missed >= LEAST_ORDERS_MISSED / 2))).tolist()
    }


def _peers_last_sale(observed: Observed) -> Floats:
    """Time in which the peers sold nothing either, as after an early closing, is owed by nobody."""
    until, sold = np.zeros(len(observed.lanes)), observed.last_sale >= 0
    for group in np.unique(observed.norm.peers[sold]):
        members = observed.norm.peers == group
        until[members] = np.quantile(observed.last_sale[members & sold], _STILL_TRADING, method="higher")
    return until
