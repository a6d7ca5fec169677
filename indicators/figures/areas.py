"""Stores summed by one of their attributes, such as region or city."""

from dataclasses import dataclass

import numpy as np

from indicators.anomalies.findings import Incident
from indicators.anomalies.follow_up import DeskState
from indicators.engine.trading import trading_of
from indicators.figures.figures import Figures
from indicators.figures.ranking import Stores, rank


@dataclass(frozen=True)
class Area:
    """Its sums are in that `cell` of the engine's split. `name` is None for stores that lack one."""

    rank: int
    name: str | None
    cell: int
    stores: int
    to_call: int
    incident: Incident | None
    # All its stores have the period's one day off.
    is_off: bool


def areas(figures: Figures, stores: Stores, desk: DeskState, level: str) -> tuple[Area, ...]:
    """Best first. One whose stores have all closed is listed while it is in the baseline."""
    summary, chosen = figures.by(level), stores.measured.chosen
    sales, names = summary.sales, [summary.key(each)[level] for each in range(summary.size)]
    waiting = [
        number
        for number, flag in stores.flags.items()
        if flag.kind != "high" and desk.needs_call(stores.roster[number].id, flag)
    ]
    is_off = trading_of(summary.days).is_off_so_far(figures.period.day) & figures.period.is_one_day
    counts, calls, off = (
        np.bincount(summary.grouping.of_store[each], minlength=summary.size)
        for each in (stores.order, waiting, stores.order[is_off[stores.order]])
    )
    order, ranks = rank(
        sales.value(chosen).floats if chosen else sales.amounts,
        (counts > 0) | np.isfinite(summary.change),
        np.argsort(np.argsort([each or "" for each in names])),
    )
    incidents = {each.id: each for each in stores.incidents if each.level == level}
    return tuple(
        Area(
            place,
            names[cell],
            cell,
            int(counts[cell]),
            int(calls[cell]),
            incidents.get(names[cell] or ""),
            bool(0 < off[cell] == counts[cell]),
        )
        for cell, place in zip(order.tolist(), ranks.tolist(), strict=True)
    )
