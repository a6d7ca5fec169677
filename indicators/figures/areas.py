"""Stores summed by one of their attributes, such as region or city."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from indicators.anomalies.findings import Incident
from indicators.anomalies.follow_up import DeskState
from indicators.figures.comparison import LikeForLike
from indicators.figures.figures import Stores
from indicators.figures.ranking import rank
from indicators.figures.rollup import sum_by
from indicators.figures.targets import TargetProgress
from indicators.model.measures import Measure


@dataclass(frozen=True)
class Area:
    """`name` is None for the stores that lack the attribute."""

    rank: int
    name: str | None
    amount: int
    stores: int
    to_call: int
    change: float | None
    like_for_like: LikeForLike | None
    target: TargetProgress | None
    incident: Incident | None
    measures: Mapping[Measure, Decimal | None]


def areas(stores: Stores, desk: DeskState, level: str) -> tuple[Area, ...]:
    """Best first. They add up to the sum of the stores."""
    numbers: dict[str | None, int] = {}
    own = [numbers.setdefault(stores.roster[each].attribute(level), len(numbers)) for each in stores.order]
    count, measured = len(numbers), stores.measured
    # The stores that are not listed make a last group, which is left out.
    groups = np.full(len(stores.roster), count)
    groups[stores.order] = own
    amounts = sum_by(groups, stores.amount.astype(object), count + 1)
    values = {each: measured.by_group(each, groups, count + 1) for each in measured.shown}
    names = list(numbers)
    order, ranks = rank(
        values[measured.chosen].floats[:count] if measured.chosen else amounts[:count].astype(np.float64),
        np.ones(count, np.bool_),
        np.argsort(np.argsort([each or "" for each in names])),
    )
    waiting = [
        number
        for number, flag in stores.flags.items()
        if flag.kind != "high" and desk.needs_call(stores.roster[number].id, flag)
    ]
    incidents = {each.id: each for each in stores.incidents if each.level == level}
    return tuple(
        Area(
            place,
            name,
            amounts[group],
            int((groups == group).sum()),
            int((groups[waiting] == group).sum()),
            stores.sides.change(groups == group) if stores.sides else None,
            stores.sides.like_for_like(groups == group) if stores.sides else None,
            stores.region_target(name, amounts[group]) if level == "region" and name else None,
            incidents.get(name or ""),
            {measure: each.at(group) for measure, each in values.items()},
        )
        for group, place in zip(order.tolist(), ranks.tolist(), strict=True)
        for name in [names[group]]
    )
