"""A small chain with weeks of history, whose today a test can bend."""

from datetime import timedelta

import numpy as np

from indicators.model.contract import STORE_DAY, STORE_HOUR
from indicators.model.dimensions import Channel, Dimensions, Group, Store
from tests.support.books import DAY, SHANGHAI, Books

ORDER_VALUE = 50
REGIONS = ("East", "North", "South")
CHANNELS = {
    "store": Channel("store", "Stores", Group.OFFLINE),
    "tmall": Channel("tmall", "Tmall", Group.ONLINE, 300),
}


def steady(store, hour):
    return 1


class Chain(Books):
    """Stores trade from 10:00 to 22:00.

    The last ten are on Tmall, and the rest are dealt among three regions.
    """

    def __init__(
        self,
        count=70,
        *,
        hourly=12,
        weeks=8,
        seed=1,
        fields=("orders",),
        business=SHANGHAI,
        stores=(),
        targets=None,
    ):
        self.shops, self.fields = count - 10, fields
        roster = {
            str(each): Store(str(each), f"Store {each}", REGIONS[each % 3] if each < self.shops else "Online")
            for each in range(count)
        }
        roster |= {each.id: each for each in stores}
        super().__init__("2026-11-11 20:00", business, Dimensions(roster, CHANNELS, targets or {}))
        self.random = np.random.default_rng(seed)
        self.size = hourly * self.random.uniform(0.7, 2, count)
        for week in range(1, weeks + 1):
            self.trade(day=DAY - timedelta(weeks=week), hours=range(10, 22))

    def rows(self, day, hours, pace=steady, value=steady):
        luck = self.random.lognormal(0, 0.06, len(self.size))
        for store, size in enumerate(self.size):
            for hour in hours:
                if orders := int(self.random.poisson(size * luck[store] * pace(store, hour))):
                    worth = self.random.gamma(4 * orders, ORDER_VALUE / 4) * value(store, hour)
                    row = {"hour": f"{day} {hour}:00", "store_id": store, "sales": round(worth, 2)}
                    row["channel"] = "store" if store < self.shops else "tmall"
                    yield row | ({"orders": orders} if "orders" in self.fields else {})

    def trade(self, pace=steady, value=steady, *, day=DAY, hours=range(10, 20)):
        self.add(STORE_HOUR, list(self.rows(day, hours, pace, value)))
        if day == DAY:
            self.now = self.instant(f"{DAY} {hours.stop}:00")
        return self

    def daily_totals(self, day, pace=steady):
        totals = {}
        for row in self.rows(day, range(10, 22), pace):
            totals[row["store_id"]] = totals.get(row["store_id"], 0) + row["sales"]
        self.add(
            STORE_DAY,
            [{"day": str(day), "store_id": store, "sales": sales} for store, sales in totals.items()],
        )
        return self

    def stores(self, **view):
        return self.snapshot(**view).figures.stores

    def kinds(self, **view):
        stores = self.stores(**view)
        return stores.unjudged or {
            int(stores.roster[number].id): flag.kind for number, flag in stores.flags.items()
        }


def number_of(stores, store_id):
    return next(number for number, store in enumerate(stores.roster) if store.id == str(store_id))
