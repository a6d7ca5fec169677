"""Simulated order lines. The same seed gives the same lines, however they are asked for."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Any

import numpy as np

from indicators.arrays import Ints
from indicators.model.calendar import ONE_HOUR
from indicators.model.money import SCALE
from pipeline.lab.simulator.chain import CAMPAIGN, CHANNELS, Chain
from pipeline.lab.simulator.demand import Footfall, troubles
from pipeline.lab.simulator.members import draw_members, joined_on
from pipeline.lab.simulator.merchandise import build_merchandise

REFUNDS_PER_ORDER = 0.03
_CENT = SCALE // 100
_LONGEST_DELAY = timedelta(seconds=max(channel.delay_seconds for channel in CHANNELS))


@dataclass(frozen=True, eq=False)
class _HourOfLines:
    second: Ints
    store: Ints
    amount: Ints
    units: Ints
    # 0 for a guest.
    member: Ints
    product: Ints


class OrderStream:
    def __init__(self, chain: Chain, seed: int, today: date = CAMPAIGN.last_day) -> None:
        self.merchandise = build_merchandise(chain, seed, today)
        self._chain, self._seed, self._demand = chain, seed, Footfall(chain, seed)
        self._today = today
        self._delay = np.array([channel.delay_seconds for channel in CHANNELS])[chain.channel]
        self._store_ids = np.array([store.id for store in chain.stores], object)
        self._channel_ids = np.array([channel.id for channel in CHANNELS], object)[chain.channel]
        self._hour = lru_cache(3)(self._make_hour)

    @staticmethod
    def hours_touched(start: datetime, end: datetime) -> list[datetime]:
        """The hours in which lines that arrive between two times were paid."""
        first = (start - _LONGEST_DELAY).replace(minute=0, second=0, microsecond=0)
        return [first + number * ONE_HOUR for number in range((end - first) // ONE_HOUR + 1)]

    def arrivals(self, hour: datetime, start: datetime, end: datetime) -> dict[str, list[Any]]:
        """The lines paid in `hour` that reach the orders database from `start` up to `end`, by column."""
        lines = self._hour(hour)
        arrival = lines.second + self._delay[lines.store]
        chosen = np.flatnonzero(
            (arrival >= (start - hour).total_seconds()) & (arrival < (end - hour).total_seconds())
        )
        store, member, prefix = lines.store[chosen], lines.member[chosen].tolist(), f"{hour:%Y-%m-%d %H}"
        product = lines.product[chosen]
        products = [self.merchandise.products[each] for each in product.tolist()]
        markdown = self.merchandise.markdown[product]
        return {
            "paid_at": [
                f"{prefix}:{second // 60:02}:{second % 60:02}" for second in lines.second[chosen].tolist()
            ],
            "store_id": self._store_ids[store].tolist(),
            "channel": self._channel_ids[store].tolist(),
            "order_id": (int(f"{hour:%m%d%H}") * 10**7 + chosen).tolist(),
            "amount": lines.amount[chosen].tolist(),
            "quantity": (lines.units[chosen] * SCALE).tolist(),
            "discount": (
                (np.maximum(lines.amount[chosen], 0) * markdown / (1 - markdown)).astype(np.int64)
                // _CENT
                * _CENT
            ).tolist(),
            "member_id": [each or None for each in member],
            "member_joined": [
                day if each else None
                for each, day in zip(member, joined_on(lines.member[chosen]), strict=True)
            ],
            "sku": [each["sku"] for each in products],
            "brand": [each["brand"] for each in products],
        }

    def _make_hour(self, hour: datetime) -> _HourOfLines:
        chain, day = self._chain, hour.date()
        random = np.random.default_rng([self._seed, 2, day.toordinal(), hour.hour])
        planted = [each for each in troubles(chain) if day == self._today and each.kind != "fallen"]
        average_order = chain.average_order.copy()
        by_hour = self._demand.hourly_orders(day)
        expected = by_hour[hour.hour] * (1 + REFUNDS_PER_ORDER)
        for trouble in planted:
            expected[trouble.store] *= 1 if trouble.from_minute else trouble.pace
            average_order[trouble.store] *= trouble.size
        store = np.repeat(np.arange(len(expected)), random.poisson(expected))
        count = len(store)
        online, shop = (
            random.choice(60, count, p=Footfall.minute_shape(day, hour.hour, each)) for each in (True, False)
        )
        second = np.where(self._demand.is_online[store], online, shop) * 60 + random.integers(0, 60, count)
        kept = np.ones(count, np.bool_)
        for trouble in planted:
            if trouble.from_minute:
                is_after = hour.hour * 60 + second // 60 >= trouble.from_minute
                kept &= ~((store == trouble.store) & is_after & (random.random(count) >= trouble.pace))
        cents = np.rint(random.gamma(3, average_order[store] / 3) * 10).astype(np.int64) * 10 + 10
        sign = np.where(random.random(count) < REFUNDS_PER_ORDER / (1 + REFUNDS_PER_ORDER), -1, 1)
        member = draw_members(random, count, day, float(by_hour.sum()), float(chain.daily_orders.sum()))
        order = np.flatnonzero(kept)[np.argsort(second[kept], kind="stable")]
        return _HourOfLines(
            second[order],
            store[order],
            (sign * cents * _CENT)[order],
            (1 + random.poisson(0.8, count))[order],
            member[order],
            self.merchandise.choose(random, store, day)[order],
        )
