"""Stores summed by one of their attributes, such as region or city."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from indicators.anomalies.findings import Incident
from indicators.anomalies.follow_up import DeskState
from indicators.figures.comparison import LikeForLike, like_for_like
from indicators.figures.figures import Figures
from indicators.figures.progress import TargetProgress, known, progress
from indicators.figures.ranking import Stores, rank
from indicators.model.measures import Measure


@dataclass(frozen=True)
class Area:
    """`name` is None for the stores that lack the attribute."""

    rank: int
    name: str | None
    # Its place in the engine's split by that attribute.
    cell: int
    amount: int
    stores: int
    to_call: int
    change: float | None
    like_for_like: LikeForLike | None
    target: TargetProgress | None
    incident: Incident | None
    measures: Mapping[Measure, Decimal | None]


def areas(figures: Figures, stores: Stores, desk: DeskState, level: str) -> tuple[Area, ...]:
    """Best first. One whose stores have all closed is listed while it is in the baseline."""
    summary, chosen = figures.by(level), stores.measured.chosen
    sales, names = summary.sales, [summary.key(each)[level] for each in range(summary.size)]
    waiting = [
        number
        for number, flag in stores.flags.items()
        if flag.kind != "high" and desk.needs_call(stores.roster[number].id, flag)
    ]
    counts, calls = (
        np.bincount(summary.grouping.of_store[each], minlength=summary.size)
        for each in (stores.order, waiting)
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
            sales.amounts.item(cell),
            int(counts[cell]),
            int(calls[cell]),
            known(summary.change[cell]),
            like_for_like(summary, cell),
            progress(summary, cell),
            incidents.get(names[cell] or ""),
            {each: sales.value(each).at(cell) for each in stores.measured.shown},
        )
        for cell, place in zip(order.tolist(), ranks.tolist(), strict=True)
    )
