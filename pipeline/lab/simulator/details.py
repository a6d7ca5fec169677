"""The demo's products, stock and members, as Parquet files. They are made when a page first needs them."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from indicators.arrays import Ints
from indicators.model.calendar import ONE_DAY
from indicators.model.money import SCALE
from pipeline.embedded.database import orders_database
from pipeline.lab.simulator.chain import BUSINESS, CHANNELS, build_chain
from pipeline.lab.simulator.demand import Footfall
from pipeline.lab.simulator.history import store_hours
from pipeline.lab.simulator.members import draw_members, member_rows
from pipeline.lab.simulator.merchandise import build_merchandise, opening_stock, warehouse_of, warehouses
from pipeline.lab.simulator.names import Names

_DAYS_OF_MEMBERS, _DAYS_OF_PRODUCTS = 34, 30
_FLAGSHIPS, _FLAGSHIP_PRODUCTS = 12, 60
_CENT = SCALE // 100
_SUMS = {"sales": "SUM(MAX(amount, 0))", "refunds": "SUM(MAX(-amount, 0))"}


class DemoDetails:
    def __init__(self, folder: Path, seed: int, opening: datetime, names: Names) -> None:
        self._opening, self._day, self._names = opening, opening.date(), names
        self._folder, self._chain, self._seed = folder, (chain := build_chain(seed)), seed
        self._merchandise = build_merchandise(chain, seed, self._day)
        self._stores = np.array([each.id for each in chain.stores], object)
        self._channels = np.array([each.id for each in CHANNELS], object)[chain.channel]
        self._skus = np.array([each["sku"] for each in self._merchandise.products], object)
        self._stock = opening_stock(
            self._merchandise, Footfall(chain, seed).hourly_orders(self._day).sum(axis=0), seed
        )
        self._members: Ints | None = None
        products = [each | {"launched_on": str(each["launched_on"])} for each in self._merchandise.products]
        self._write("product", pa.Table.from_pylist(names.rows(products)))
        self._write("warehouse", pa.Table.from_pylist(names.rows(warehouses())))

    def write_past_products(self) -> None:
        month = BUSINESS.fiscal.period("month", self._day)
        days = {
            *map(BUSINESS.last_year, [*month.earlier, self._day]),
            *(self._day - number * ONE_DAY for number in range(1, _DAYS_OF_PRODUCTS)),
        }
        self._write("sku_day.past", pa.concat_tables(map(self._past_products, sorted(days))))

    def write_past_members(self) -> None:
        days = (self._day - number * ONE_DAY for number in range(_DAYS_OF_MEMBERS, 0, -1))
        tables, ids = zip(*map(self._past_members, days), strict=True)
        self._members = np.unique(np.concatenate(ids))
        self._write("member_day.past", pa.concat_tables(tables))
        self._write("member.past", pa.table(member_rows(self._members, self._names)))

    def write_today(self, seconds_open: float) -> int:
        """Returns the time through which it is whole."""
        now = BUSINESS.calendar.instant(self._opening) + int(seconds_open - 1) * 1000
        sold = self._today("sku", units="SUM(quantity * (amount > 0))", discount="SUM(discount)")
        self._write("sku_day.today", sold)
        self._write("stock", pa.table(self._stock_now(sold, now)))
        if self._members is not None:
            bought = self._today("member_id", orders=f"{SCALE} * SUM(amount > 0)")
            new = np.setdiff1d(np.array(bought["member_id"].to_pylist(), np.int64), self._members)
            self._write("member.today", pa.table(member_rows(new, self._names)))
            self._write("member_day.today", bought)
        return now

    def _today(self, key: str, **others: str) -> Any:
        keys, sums = (key, "store_id", "channel"), _SUMS | others
        chosen = ", ".join((*keys, *sums.values()))
        query = f"SELECT {chosen} FROM order_line WHERE {key} IS NOT NULL GROUP BY 1, 2, 3"
        with orders_database(self._folder).connected(BUSINESS.calendar.zone) as connection:
            rows = connection.exec_driver_sql(query).all()
        kinds = dict.fromkeys(keys, pa.string()) | dict.fromkeys(sums, pa.int64())
        columns = {
            name: pa.array([each[place] for each in rows], kinds[name]) for place, name in enumerate(kinds)
        }
        return _of_day(self._day, columns)

    def _write(self, name: str, table: Any) -> None:
        pq.write_table(table, part := self._folder / f"{name}.part")
        # Windows refuses while the board is reading the file, which then has the next one.
        with suppress(PermissionError):
            part.replace(part.with_suffix(".parquet"))

    def _stock_now(self, sold: Any, now: int) -> dict[str, list[Any]]:
        """The flagship shops count their own stock of the best sellers."""
        stores, skus = (
            {name: number for number, name in enumerate(each)} for each in (self._stores, self._skus)
        )
        left, depots = self._stock.copy(), warehouse_of(self._merchandise, np.arange(len(stores)))
        columns = sold.select(["sku", "store_id", "units"]).to_pydict().values()
        for sku, store, units in zip(*columns, strict=True):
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
            "counted_at": [str(now - 90_000)] * len(rows)
        }

    def _past_products(self, day: date) -> Any:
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
        return _of_day(day, columns)

    def _past_members(self, day: date) -> tuple[Any, Ints]:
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
            "member_id": pa.array(ids).cast(pa.string()),
            "store_id": self._stores[stores[first]],
            "channel": self._channels[stores[first]],
            "sales": sales,
            "refunds": sales * 0,
            "orders": counts * SCALE,
        }
        return _of_day(day, columns), ids


def _of_day(day: date, columns: Mapping[str, Any]) -> Any:
    table = pa.table(columns)
    return table.add_column(0, "day", pa.repeat(day, len(table)))
