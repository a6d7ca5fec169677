from datetime import timedelta

import numpy as np
import pytest

from indicators.contract import STORE_HOUR
from tests.support.books import DAY, Books


def flags(pace=lambda store, hour: 1, *, seed=1, weeks=8, hourly=12, through=None):
    """Sixty stores of different sizes, trading from 10:00; `pace` changes today only."""
    random, books = np.random.default_rng(seed), Books("2026-11-11 20:00")
    size = hourly * random.uniform(0.7, 2, 60)
    for week in range(weeks + 1):
        day, luck, rows = DAY - timedelta(weeks=week), random.lognormal(0, 0.06, 60), []
        for store in range(60):
            for hour in range(10, 22 if week else 20):
                if orders := int(
                    random.poisson(size[store] * luck[store] * (1 if week else pace(store, hour)))
                ):
                    channel = "tmall" if store >= 50 else "store"
                    rows.append(
                        {
                            "hour": f"{day} {hour}:00",
                            "store_id": store,
                            "channel": channel,
                            "sales": orders * 50,
                            "orders": orders,
                        }
                    )
        books.add(STORE_HOUR, rows)
    stores = books.figures(through=through).stores
    return stores.unjudged or {int(stores.roster[number].id): flag for number, flag in stores.flags.items()}


@pytest.mark.parametrize("seed", range(4))
def test_planted_stores_and_no_others_are_flagged(seed):
    found = flags(lambda store, hour: {3: 0.35, 4: 3, 5: hour < 17, 6: 0}.get(store, 1), seed=seed)
    assert {store: flag.kind for store, flag in found.items()} == {
        3: "low",
        4: "high",
        5: "silent",
        6: "silent",
    }
    assert found[3].money == pytest.approx((found[3].orders - found[3].expected_orders) * 500_000, rel=0.02)
    assert [flag.money for flag in found.values()] == sorted(flag.money for flag in found.values())
    assert (found[5].silent_since, found[6].silent_since) == (Books().instant("2026-11-11 17:00"), None)


@pytest.mark.parametrize(
    "pace",
    [
        lambda store, hour: 0.6,
        lambda store, hour: 4,
        lambda store, hour: 5 if store >= 50 else 1,
        lambda store, hour: hour < 16,
    ],
    ids=["the chain falls 40%", "campaign day", "one channel booms", "every store closes early"],
)
def test_a_swing_that_peers_share_flags_nobody(pace):
    assert flags(pace) == {}


def test_a_late_channel_flags_nobody():
    assert flags(lambda store, hour: store < 50 or hour < 15, through={"tmall": "2026-11-11 15:00"}) == {}


def test_it_says_why_it_cannot_judge():
    assert flags(weeks=1) == "no_history"
    assert flags(hourly=0.2) == "few_orders"
