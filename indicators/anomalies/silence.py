"""Stores that have stopped selling. Running totals hide a till that stops late in a good day."""

import numpy as np

from indicators.anomalies import statistics
from indicators.anomalies.findings import Flag
from indicators.anomalies.lanes import SLOT_STARTS, sum_columns
from indicators.anomalies.observed import Observed
from indicators.anomalies.pacing import LEAST_ORDERS_MISSED, Pacing
from indicators.anomalies.statistics import ratio
from indicators.arrays import Floats, Ints, Mask
from indicators.model.contract import ORDERS

LEAST_MINUTES = 20

_FALSE_SHARE = 0.05
# Single hours swing more than running totals do.
HOURLY_DISPERSION = 0.15**2
_STILL_TRADING = 0.9
_LEAST_MINUTES_IF_NEW, _DISPERSION_IF_NEW, _CHANCE_IF_NEW = 60, 0.3**2, 1e-4


def share_after(observed: Observed, since: Floats | float, until: Floats | float) -> Floats:
    """Slots × lanes: how much of each hour's trade was due between a last sale and the last sign of life."""
    share = _share_of_slots(since, np.minimum(until, observed.cut))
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
    last = _last_sales(observed, len(held))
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


def silent_by_their_day(
    observed: Observed, pacing: Pacing, judged: Mask, sound: Mask, held: Mask
) -> dict[int, Flag]:
    """For stores with no history: had each kept its share of its channel's orders, it would have sold more.

    Its usual hours are unknown, so only the channel's busy ones are owed.
    """
    lanes, counted = observed.lanes, observed.lanes.count_orders(observed.today) & judged
    if not (observed.has_hours and counted.any()):
        return {}
    last = _last_sales(observed, len(held))
    since, channels = last[lanes.store], int(lanes.channel.max()) + 1
    theirs = sum_columns(observed.sales * sound, lanes.channel, channels)[:, lanes.channel]
    after = _share_of_slots(since, observed.cut)
    is_owed = (theirs >= theirs.max(axis=0) / 2) & (observed.opening == 60)
    share = ratio((theirs * after * is_owed).sum(axis=0), (theirs * (1 - after)).sum(axis=0)) * counted
    orders = lanes.totals(observed.today, ORDERS) * (observed.cut - since >= _LEAST_MINUTES_IF_NEW)
    seen, missed = lanes.by_store(orders), lanes.by_store(orders * share)
    chance = statistics.chance_of_at_most(np.zeros(len(seen)), missed, 1 / seen.clip(1) + _DISPERSION_IF_NEW)
    money = lanes.by_store(pacing.amounts * share)
    found = (missed >= LEAST_ORDERS_MISSED) & (held | (chance < _CHANCE_IF_NEW))
    return {
        store: Flag(
            store,
            "silent",
            -round(money[store]),
            0,
            0,
            float(missed[store]),
            observed.instant(float(last[store])),
        )
        for store in np.flatnonzero(found).tolist()
    }


def _last_sales(observed: Observed, stores: int) -> Floats:
    """By store, in any channel. Negative for a store that has sold nothing."""
    last = np.full(stores, -1.0)
    np.maximum.at(last, observed.lanes.store, observed.last_sale)
    return last


def _share_of_slots(since: Floats | float, until: Floats | Ints | float) -> Floats:
    """Of each hour up to `until`, the share that lies after `since`."""
    ends = np.clip(until, SLOT_STARTS, SLOT_STARTS + 60)
    return ratio(np.maximum(ends - np.maximum(since, SLOT_STARTS), 0), ends - SLOT_STARTS)


def _peers_last_sale(observed: Observed) -> Floats:
    """Time in which the peers sold nothing either, as after an early closing, is owed by nobody."""
    until, sold = np.zeros(len(observed.lanes)), observed.last_sale >= 0
    for group in np.unique(observed.norm.peers[sold]):
        members = observed.norm.peers == group
        # Peers on an earlier clock have closed for the night while a store still trades.
        for ahead in (0 * observed.lanes.ahead, observed.lanes.ahead):
            latest = np.quantile(
                (observed.last_sale + ahead)[members & sold], _STILL_TRADING, method="higher"
            )
            until[members] = np.maximum(until, latest - ahead)[members]
    return until
