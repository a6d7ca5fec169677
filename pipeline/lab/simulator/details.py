"""The demo's products, stock and members, in a database of their own.

They are made when a page first needs them.
"""

from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa

from indicators.ledger.catalog import Ints
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import MEMBER_DAY, SKU_DAY, STOCK, Link
from indicators.model.money import SCALE
from pipeline.embedded.database import bulk_insert, create_details, details_database
from pipeline.lab.simulator.chain import BUSINESS, CAMPAIGN, CHANNELS, OPENING_MOMENT, build_chain
from pipeline.lab.simulator.demand import Footfall
from pipeline.lab.simulator.members import draw_members, member_rows
from pipeline.lab.simulator.merchandise import build_merchandise, opening_stock, warehouse_of, warehouses
from pipeline.schema.tables import ResultSchema

_DAY = CAMPAIGN.last_day
_DAYS_OF_MEMBERS, _DAYS_OF_PRODUCTS = 34, 30
_FLAGSHIPS, _FLAGSHIP_PRODUCTS = 12, 60
_SUMS = "SUM(MAX(amount, 0)), SUM(MAX(-amount, 0))"


class DemoDetails:
    def __init__(self, folder: Path, seed: int) -> None:
        database, orders, chain = details_database(folder), folder / "orders.sqlite", build_chain(seed)
        self._chain, self._seed, self._schema = chain, seed, ResultSchema("sqlite")
        self._merchandise = build_merchandise(chain, seed, _DAY)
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
            self._merchandise, Footfall(chain, seed).hourly_orders(_DAY).sum(axis=0), seed
        )
        self._has_members = False
        with self._engine.begin() as connection:
            create_details(self._schema, connection, chain.stores)
            connection.execute(self._schema.product.insert(), self._merchandise.products)
            connection.execute(self._schema.warehouse.insert(), warehouses())

    def write_past_products(self) -> None:
        days = {
            *filter(None, map(BUSINESS.paired_day, CAMPAIGN.days)),
            *(_DAY - number * ONE_DAY for number in range(1, _DAYS_OF_PRODUCTS)),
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
                everyone.append(self._past_members(connection, table, _DAY - number * ONE_DAY))
            bulk_insert(connection, self._schema.member, member_rows(np.unique(np.concatenate(everyone))))
            index.create(connection)
        self._has_members = True

    def write_today(self, seconds_open: float) -> None:
        now = BUSINESS.calendar.instant(OPENING_MOMENT) + int(seconds_open - 1) * 1000
        with self._engine.begin() as connection:
            run = connection.exec_driver_sql
            keys, day = "store_id, channel", str(_DAY)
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
                bulk_insert(connection, self._schema.member, member_rows(np.array(list(unknown), np.int64)))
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
            "SELECT sku, store_id, units FROM sku_day WHERE day = ?", (str(_DAY),)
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
        """A past day's sales in each market and channel go under one of its stores, since no page tells
        them apart.
        """
        merchandise, random = self._merchandise, np.random.default_rng([self._seed, 10, day.toordinal()])
        orders = Footfall(self._chain, self._seed).hourly_orders(day).sum(axis=0)
        kinds = merchandise.market * len(CHANNELS) + self._chain.channel
        columns: dict[str, list[Any]] = {
            name: []
            for name in ("day", "sku", "store_id", "channel", "sales", "refunds", "units", "discount")
        }
        for kind in np.unique(kinds).tolist():
            members = np.flatnonzero(kinds == kind)
            counts = random.multinomial(
                int(orders[members].sum()), merchandise.shares(int(merchandise.market[members[-1]]), day)
            )
            sold = np.flatnonzero(counts)
            price = float((orders * self._chain.average_order)[members].sum() / orders[members].sum())
            sales = np.rint(random.gamma(3 * counts[sold], price / 3)).astype(np.int64) * SCALE
            values = {
                "sales": sales,
                "refunds": random.binomial(counts[sold], 0.03) * int(price) * SCALE,
                "units": (counts[sold] + random.poisson(0.8 * counts[sold])) * SCALE,
                "discount": (sales * merchandise.markdown[sold] / (1 - merchandise.markdown[sold])).astype(
                    np.int64
                ),
                "sku": self._skus[sold],
            }
            for name, same in (
                ("day", str(day)),
                ("store_id", self._stores[members[-1]]),
                ("channel", self._channels[members[-1]]),
            ):
                columns[name] += [same] * len(sold)
            for name, each in values.items():
                columns[name] += each.tolist()
        return columns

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
        bulk_insert(
            connection,
            table,
            {"day": [str(day)] * len(ids)} | {name: each.tolist() for name, each in columns.items()},
        )
        return ids
