"""The simulated chain's members. All that is known of one follows from its id."""

from datetime import date
from typing import Any

import numpy as np

from indicators.arrays import Ints
from pipeline.lab.simulator.chain import CHANNELS
from pipeline.lab.simulator.names import ENGLISH, Names

MEMBER_SHARE = 0.61
_JOINING_SHARE, _RECENT_SHARE = 0.09, 0.07
_COHORT_IDS = 100_000
_TIERS = ("Silver",) * 14 + ("Gold",) * 5 + ("Platinum",)
_LONG_AGO = date(2022, 1, 1).toordinal()


def draw_members(
    random: np.random.Generator, count: int, day: date, orders_a_day: float, usual_orders: float
) -> Ints:
    """For each of `count` orders. 0 is a guest."""
    draw, today = random.random(count), day.toordinal()
    joining = today * _COHORT_IDS + random.integers(
        0, min(int(orders_a_day * _JOINING_SHARE * 2) + 1, _COHORT_IDS), count
    )
    age = np.minimum(random.zipf(1.35, count) + random.integers(0, 2, count), 60)
    recent = (today - age) * _COHORT_IDS + random.integers(
        0, int(usual_orders * _JOINING_SHARE * 2) + 1, count
    )
    # Some regulars buy far more often than others.
    regular = 1 + (random.random(count) ** 2 * usual_orders * 8).astype(np.int64)
    members: Ints = np.select(
        [draw < _JOINING_SHARE, draw < _JOINING_SHARE + _RECENT_SHARE, draw < MEMBER_SHARE],
        [joining, recent, regular],
        0,
    )
    return members


def joined_on(ids: Ints) -> list[str]:
    ordinals = np.where(ids > _LONG_AGO * _COHORT_IDS, ids // _COHORT_IDS, _LONG_AGO + ids * 7919 % 900)
    days: list[str] = (ordinals - date(1970, 1, 1).toordinal()).astype("datetime64[D]").astype(str).tolist()
    return days


def member_rows(ids: Ints, names: Names = ENGLISH) -> dict[str, list[Any]]:
    is_new = ids > _LONG_AGO * _COHORT_IDS
    tiers = np.where(
        is_new,
        0,
        np.clip(len(_TIERS) - 1 - ids // 4000, 0, None) * (ids % 3 > 0) + ids * 31 % 17 * (ids % 3 == 0),
    )
    return {
        "id": ids.astype(str).tolist(),
        "joined_on": joined_on(ids),
        "tier": np.array(list(map(names.of, _TIERS)), object)[tiers].tolist(),
        "channel": np.array([each.id for each in CHANNELS], object)[
            np.array([0, 0, 0, 1, 2, 2, 4, 4, 6, 6, 6, 6, 7])[ids % 13]
        ].tolist(),
    }
