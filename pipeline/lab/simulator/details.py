"""The demo's products, stock and members, in a database of their own.

They are made when a page first needs them.
"""

from datetime import date, datetime
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from indicators.ledger.catalog import Ints
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import MEMBER_DAY, SKU_DAY, STOCK, Link
from indicators.model.dimensions import Store
from indicators.model.money import SCALE
from pipeline.embedded.database import bulk_insert, create_details, details_database
from pipeline.lab.simulator.chain import BUSINESS, CHANNELS, build_chain
from pipeline.lab.simulator.demand import Footfall
from pipeline.lab.simulator.history import store_hours
from pipeline.lab.simulator.members import draw_members, member_rows
from pipeline.lab.simulator.merchandise import build_merchandise, opening_stock, warehouse_of, warehouses
from pipeline.lab.simulator.names import Names
from pipeline.schema.tables import ResultSchema

_DAYS_OF_MEMBERS, _DAYS_OF_PRODUCTS = 34, 30
_FLAGSHIPS, _FLAGSHIP_PRODUCTS = 12, 60
_CENT = SCALE // 100
_SUMS = "SUM(MAX(amount, 0)), SUM(MAX(-amount, 0))"


class DemoDetails:
    def __init__(self, folder: Path, seed: int, opening: datetime, names: Names) -> None:
        self._opening, self._day, self._names = opening, opening.date(), names
        database, orders, chain = details_database(folder), folder / "orders.sqlite", build_chain(seed)
        self._chain, self._seed, self._schema = chain, seed, ResultSchema("sqlite")
        self._merchandise = build_merchandise(chain, seed, self._day)
        self._engine = database.engine(BUSINESS.calendar.zone, writes=True)
        # Read-only, so that a write here never locks the tills out.
        sa.event.listen(
            self._engine,
            "connect",
            lambda driver, _record: driver.execute("ATTACH ? AS pos", (f"{orders.as_uri()}?mode=ro",)),
        )
        self._stores = np.array([each.id for each in chain.stores], object)
        self._channels = np.array([each.id for each in CHANNELS], object)[chain.channel]
        self._skus = np.array([each["sku"] for each in self._merchandise.products], object)
        self._stock = opening_stock(
            self._merchandise, Footfall(chain, seed).hourly_orders(self._day).sum(axis=0), seed
        )
        self._has_members = False
        with self._engine.begin() as connection:
            create_details(
                self._schema, connection, [Store(**each) for each in names.rows(map(vars, chain.stores))]
            )
            connection.execute(self._schema.product.insert(), names.rows(self._merchandise.products))
            connection.execute(self._schema.warehouse.insert(), names.rows(warehouses()))

    def write_past_products(self) -> None:
        month = BUSINESS.fiscal.period("month", self._day)
        days = {
            *map(BUSINESS.last_year, [*month.earlier, self._day]),
            *(self._day - number * ONE_DAY for number in range(1, _DAYS_OF_PRODUCTS)),
        }
        with self._engine.begin() as connection:
            for day in sorted(days):
                bulk_insert(connection, self._schema.results[SKU_DAY, Link.PRIMARY], self._past_products(day))

    def write_past_members(self) -> None:
        table, everyone = self._schema.results[MEMBER_DAY, Link.PRIMARY], []
        with self._engine.begin() as connection:
            (index,) = (each for each in table.indexes if len(each.columns) > 1)
            index.drop(connection)
            for number in range(_DAYS_OF_MEMBERS, 0, -1):
                everyone.append(self._past_members(connection, table, self._day - number * ONE_DAY))
            bulk_insert(
                connection, self._schema.member, member_rows(np.unique(np.concatenate(everyone)), self._names)
            )
            index.create(connection)
        self._has_members = True

    def write_today(self, seconds_open: float) -> None:
        now = BUSINESS.calendar.instant(self._opening) + int(seconds_open - 1) * 1000
        with self._engine.begin() as connection:
            run = connection.exec_driver_sql
            keys, day = "store_id, channel", str(self._day)
            run("DELETE FROM sku_day WHERE day = ?", (day,))
            run(
                f"INSERT INTO sku_day (day, sku, {keys}, sales, refunds, units, discount) "
                f"SELECT ?, sku, {keys}, {_SUMS}, SUM(quantity * (amount > 0)), "
                f"SUM(discount) FROM pos.order_line GROUP BY sku, {keys}",
                (day,),
            )
            if self._has_members:
                run("DELETE FROM member_day WHERE day = ?", (day,))
                run(
                    f"INSERT INTO member_day (day, member_id, {keys}, sales, refunds, orders) "
                    f"SELECT ?, member_id, {keys}, {_SUMS}, SUM(amount > 0) FROM "
                    f"pos.order_line WHERE member_id IS NOT NULL GROUP BY member_id, {keys}",
                    (day,),
                )
                unknown = run(
                    "SELECT DISTINCT member_id FROM member_day WHERE day = ? AND member_id "
                    "NOT IN (SELECT id FROM member)",
                    (day,),
                ).scalars()
                bulk_insert(
                    connection,
                    self._schema.member,
                    member_rows(np.array(list(unknown), np.int64), self._names),
                )
            run("DELETE FROM stock")
            bulk_insert(
                connection, self._schema.results[STOCK, Link.PRIMARY], self._stock_now(connection, now)
            )
            run("REPLACE INTO heartbeat (channel, beat_at) VALUES ('all', ?)", (now,))

    def _stock_now(self, connection: sa.Connection, now: int) -> dict[str, list[Any]]:
        """The flagship shops count their own stock of the best sellers."""
        stores, skus = (
            {name: number for number, name in enumerate(each)} for each in (self._stores, self._skus)
        )
        left, depots = self._stock.copy(), warehouse_of(self._merchandise, np.arange(len(stores)))
        for sku, store, units in connection.exec_driver_sql(
            "SELECT sku, store_id, units FROM sku_day WHERE day = ?", (str(self._day),)
        ):
            left[depots[stores[store]], skus[sku]] -= units
        rows = [
            (sku, place["id"], max(int(units), 0))
            for place, own in zip(warehouses(), left, strict=True)
            for sku, units in zip(self._skus, own, strict=True)
        ]
        random = np.random.default_rng([self._seed, 9])
        best = self._skus[np.argsort(-self._merchandise.appeal.sum(axis=0))[:_FLAGSHIP_PRODUCTS]]
        rows += [
            (sku, store, int(random.integers(3, 30)) * SCALE)
            for store in self._stores[self._chain.first_shop :][:_FLAGSHIPS]
            for sku in best
        ]
        return dict(zip(("sku", "warehouse", "on_hand"), map(list, zip(*rows, strict=True)), strict=True)) | {
            "counted_at": [now - 90_000] * len(rows)
        }

    def _past_products(self, day: date) -> dict[str, list[Any]]:
        """They add up to each store's day. To save rows, a shop sells one product of each brand that day."""
        merchandise, random = self._merchandise, np.random.default_rng([self._seed, 10, day.toordinal()])
        sums = {name: each.sum(axis=0) for name, each in store_hours(self._chain, self._seed, day).items()}
        store = np.repeat(np.arange(len(self._stores)), sums["orders"])
        product = merchandise.choose(random, store, day)
        is_out = Footfall(self._chain, self._seed).in_slump(day)[store]
        for _try in range(2):
            again = is_out & (merchandise.brand[product] == 0)
            product[again] = merchandise.choose(random, store[again], day)
        kind = np.where(store < self._chain.first_shop, product, merchandise.brand[product])
        _keys, first, counts = np.unique(
            store * len(self._skus) + kind, return_index=True, return_counts=True
        )
        store, product = store[first], product[first]

        def shared_out(whole: Ints) -> Ints:
            parts: Ints = whole[store] * counts // sums["orders"][store] // _CENT * _CENT
            owners, starts = np.unique(store, return_index=True)
            parts[starts] += whole[owners] - np.add.reduceat(parts, starts)
            return parts

        sales, markdown = shared_out(sums["sales"]), merchandise.markdown[product]
        columns = {
            "sku": self._skus[product],
            "store_id": self._stores[store],
            "channel": self._channels[store],
            "sales": sales,
            "refunds": shared_out(sums["refunds"]),
            "units": (counts + random.poisson(0.8 * counts)) * SCALE,
            "discount": (sales * markdown / (1 - markdown)).astype(np.int64),
        }
        return _in_key_order(day, columns)

    def _past_members(self, connection: sa.Connection, table: sa.Table, day: date) -> Ints:
        random = np.random.default_rng([self._seed, 11, day.toordinal()])
        orders = Footfall(self._chain, self._seed).hourly_orders(day).sum(axis=0)
        stores = np.repeat(np.arange(len(orders)), random.poisson(orders))
        members = draw_members(
            random, len(stores), day, float(orders.sum()), float(self._chain.daily_orders.sum())
        )
        ids, first, counts = (each[1:] for each in np.unique(members, return_index=True, return_counts=True))
        sales = (
            np.rint(random.gamma(3 * counts, self._chain.average_order[stores[first]] / 3)).astype(np.int64)
            * SCALE
        )
        columns = {
            "member_id": ids.astype(str),
            "store_id": self._stores[stores[first]],
            "channel": self._channels[stores[first]],
            "sales": sales,
            "refunds": sales * 0,
            "orders": counts,
        }
        bulk_insert(connection, table, _in_key_order(day, columns))
        return ids


def _in_key_order(day: date, columns: dict[str, Any]) -> dict[str, list[Any]]:
    """SQLite then only appends. The first column follows the day in the key."""
    order = np.argsort(next(iter(columns.values())).astype(str), kind="stable")
    return {"day": [str(day)] * len(order)} | {name: each[order].tolist() for name, each in columns.items()}
