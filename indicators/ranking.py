"""Ranks stores: all of them together, and the leaders of each channel group."""

import numpy as np

from indicators.anomalies import Verdict
from indicators.catalog import Ints, Mask
from indicators.comparison import Comparison
from indicators.contract import ORDERS, REFUNDS, SALES
from indicators.dimensions import Group
from indicators.figures import Ranking, StoreLine, Stores
from indicators.rollup import Rollup
from indicators.roster import Roster

LEADERS = 30


def rank(amounts: Ints, listed: Mask, id_order: Ints) -> tuple[Ints, Ints]:
    """Store numbers, best first, and their ranks. Equal amounts share a rank: 3, 3, 5."""
    stores = np.flatnonzero(listed)
    order = stores[np.lexsort((id_order[stores], -amounts[stores]))]
    descending = -amounts[order]
    return order, np.searchsorted(descending, descending) + 1


def rank_stores(
    rollup: Rollup, roster: Roster, verdict: Verdict, comparison: Comparison | None, net: bool, total: int
) -> Stores:
    indicator = rollup.sheet.indicator
    listed = rollup.stores_among(rollup.has_rows)
    # A store that sent nothing is the one most worth seeing.
    expected = rollup.stores_among(rollup.chosen) if roster.scope.channel else roster.in_region
    flagged = np.isin(np.arange(len(listed)), [flag.store for flag in verdict.flags])
    listed |= expected & ((roster.is_listed & roster.is_open) | flagged)
    flags = {flag.store: flag for flag in verdict.flags if listed[flag.store]}
    if comparison and comparison.indicator is not indicator:
        comparison = None

    def amounts(within: Mask | bool) -> Ints:
        return rollup.by_store(SALES, within) - net * rollup.by_store(REFUNDS, within)

    def ranking(group: Group, within: Mask) -> Ranking:
        own = amounts(within)
        order, ranks = rank(own, rollup.stores_among(within & rollup.has_rows), roster.id_order)
        leaders = tuple(
            StoreLine(
                place,
                roster.stores[store],
                int(own[store]),
                comparison.change_within(within & (rollup.axes.store == store)) if comparison else None,
                flags.get(store),
            )
            for store, place in zip(order[:LEADERS].tolist(), ranks[:LEADERS].tolist(), strict=True)
        )
        return Ranking(group, leaders, len(order))

    groups = {group: roster.in_group(indicator, group) for group in Group}
    overall = amounts(True)
    order, ranks = rank(overall, listed, roster.id_order)
    counts_orders = bool(rollup.sheet.carries(ORDERS, len(rollup.axes)).any())
    return Stores(
        roster=roster.stores,
        order=order,
        rank=ranks,
        net=rollup.by_store(SALES) - rollup.by_store(REFUNDS),
        orders=rollup.by_store(ORDERS),
        has_orders=counts_orders & ~rollup.stores_among(rollup.lacks_orders & rollup.chosen),
        flags=flags,
        unjudged=verdict.unjudged,
        rankings=tuple(
            ranking(each, within) for each, within in groups.items() if (within & rollup.has_rows).any()
        ),
        gap=total - int(overall.sum()),
    )
