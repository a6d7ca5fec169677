"""Stores summed by one of their attributes, such as region or city."""

from dataclasses import dataclass

import numpy as np

from indicators.anomalies.findings import Incident
from indicators.anomalies.follow_up import DeskState
from indicators.figures.comparison import LikeForLike, StoreSides
from indicators.figures.figures import Stores
from indicators.figures.targets import TargetProgress


@dataclass(frozen=True)
class Area:
    """`name` is None for the stores that lack the attribute."""

    rank: int
    name: str | None
    amount: int
    stores: int
    to_call: int
    like_for_like: LikeForLike | None
    target: TargetProgress | None
    incident: Incident | None


def areas(stores: Stores, desk: DeskState, level: str) -> tuple[Area, ...]:
    """Best first. They add up to the sum of the stores."""
    members: dict[str | None, list[int]] = {}
    for number in stores.order.tolist():
        store = stores.roster[number]
        members.setdefault(store.attribute(level), []).append(number)
    amounts = {name: sum(stores.amount[numbers].tolist()) for name, numbers in members.items()}
    waiting = {
        number
        for number, flag in stores.flags.items()
        if flag.kind != "high" and desk.needs_call(stores.roster[number].id, flag)
    }
    incidents = {each.id: each for each in stores.incidents if each.level == level}
    return tuple(
        Area(
            1 + sum(other > amounts[name] for other in amounts.values()),
            name,
            amounts[name],
            len(members[name]),
            len(waiting.intersection(members[name])),
            _like_for_like(stores.sides, members[name]),
            None if level != "region" or name is None else stores.region_target(name, amounts[name]),
            incidents.get(name or ""),
        )
        for name in sorted(members, key=lambda name: (-amounts[name], name or ""))
    )


def _like_for_like(sides: StoreSides | None, numbers: list[int]) -> LikeForLike | None:
    return sides.like_for_like(np.isin(np.arange(len(sides.alike)), numbers)) if sides else None
