from datetime import timedelta
from itertools import pairwise

import pandas as pd
import pytest

from indicators.model.contract import STORE_HOUR
from indicators.model.dimensions import Dimensions
from pipeline.lab.simulator.chain import BUSINESS, CHANNELS, OPENING_MOMENT, build_chain
from pipeline.lab.simulator.demand import troubles
from pipeline.lab.simulator.history import past_day
from pipeline.lab.simulator.orders import OrderStream
from tests.support.books import DAY, Books

HOUR = OPENING_MOMENT.replace(minute=0)


def lines(seed, *minutes):
    stream = OrderStream(build_chain(seed, 50), seed)
    marks = [HOUR + timedelta(minutes=each) for each in minutes]
    parts = [stream.arrivals(HOUR, start, end) for start, end in pairwise(marks)]
    return sorted(
        row
        for part in parts
        for row in zip(part["order_id"], part["paid_at"], part["channel"], part["amount"], strict=True)
    )


def test_a_seed_gives_the_same_orders_however_time_is_sliced():
    assert lines(1, 0, 24) == lines(1, 0, 3, 17, 24) != lines(2, 0, 24)


def test_marketplaces_lag_and_some_lines_are_refunds():
    found = lines(1, 0, 24)
    newest = {channel: paid_at for _, paid_at, channel, _ in found}
    assert newest["tmall"][11:16] == "20:17"
    assert newest["store"][11:16] == "20:23"
    assert 0.01 < sum(amount < 0 for *_, amount in found) / len(found) < 0.05


class Campaign(Books):
    """The simulator's history and order lines, summed here and not by the scan job."""

    def __init__(self, seed):
        self.chain = build_chain(seed)
        roster = Dimensions(
            {each.id: each for each in self.chain.stores}, {each.id: each for each in CHANNELS}
        )
        super().__init__(str(OPENING_MOMENT), BUSINESS, roster)
        for day in {*BUSINESS.usual_days(DAY)[:4], *BUSINESS.trend_days(DAY), BUSINESS.paired_day(DAY)}:
            columns = past_day(self.chain, seed, day, with_minutes=False)[STORE_HOUR]
            self.put(pd.DataFrame(columns).drop(columns=["refunds", "member_sales"]))
        stream, midnight = OrderStream(self.chain, seed), HOUR.replace(hour=0)
        hours = [
            stream.arrivals(midnight + timedelta(hours=each), midnight, OPENING_MOMENT) for each in range(21)
        ]
        self.lines = pd.concat(map(pd.DataFrame, hours)).query("amount > 0")

    def put(self, rows):
        self.add(STORE_HOUR, rows.assign(sales=rows["sales"] / 10_000).to_dict("records"))

    def judge(self, lines, **view):
        hours = lines.assign(hour=lines["paid_at"].str[:13] + ":00").groupby(["hour", "store_id", "channel"])
        self.put(
            hours.agg(
                sales=("amount", "sum"), orders=("amount", "size"), last_order_at=("paid_at", "max")
            ).reset_index()
        )
        through = {each.id: str(OPENING_MOMENT - timedelta(seconds=each.delay_seconds)) for each in CHANNELS}
        stores = self.figures(through=through | view).stores
        found = {
            stores.roster[number].id: (flag.kind, flag.is_about_order_size)
            for number, flag in stores.flags.items()
        }
        return found, [each.id for each in stores.incidents]

    @property
    def planted(self):
        return {
            self.chain.stores[each.store].id: (each.kind, each.size != 1) for each in troubles(self.chain)
        }


@pytest.mark.parametrize("seed", [11, 1, 2])
def test_every_planted_store_is_flagged_with_its_own_reason(seed):
    campaign = Campaign(seed)
    assert campaign.judge(campaign.lines) == (campaign.planted, [])


@pytest.mark.parametrize(
    ("mark", "incidents"), [({"tmall": "2026-11-11 18:10"}, []), ({}, ["tmall"])], ids=["admitted", "not"]
)
def test_a_marketplace_that_is_two_hours_late_flags_none_of_its_stores(mark, incidents):
    campaign = Campaign(11)
    arrived = campaign.lines.query("channel != 'tmall' or paid_at < '2026-11-11 18:10'")
    assert campaign.judge(arrived, **mark) == (campaign.planted, incidents)
