"""Plays the simulated chain into a real orders database, in the present."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import sqlalchemy as sa

from indicators.model.business import Business
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import Link
from indicators.model.money import to_decimal
from pipeline.lab.simulator.chain import CHANNEL_ROWS, CHANNELS, build_chain
from pipeline.lab.simulator.history import past_day
from pipeline.lab.simulator.members import member_rows
from pipeline.lab.simulator.merchandise import opening_stock, warehouse_of, warehouses
from pipeline.lab.simulator.orders import OrderStream
from pipeline.schema.tables import ResultSchema

_SEED, _SHOPS, _WEEKS = 11, 300, 4
_UNPAID_SHARE = 0.05
_MONEY = ("amount", "quantity", "discount", "sales", "refunds", "member_sales", "on_hand")


class Tills:
    def __init__(self, business: Business, now: datetime) -> None:
        self._business, self._chain = business, build_chain(_SEED, _SHOPS)
        self._orders = OrderStream(self._chain, _SEED, now.date())
        self._now, self._random = now.replace(hour=0, minute=0, second=0), np.random.default_rng(_SEED)
        places = warehouses()
        depots = warehouse_of(self._orders.merchandise, np.arange(len(self._chain.stores)))
        self._depots = {
            store.id: places[depot]["id"] for store, depot in zip(self._chain.stores, depots, strict=True)
        }
        self._unpaid: list[dict[str, Any]] = []
        self._first_day = str(now.date())

    def write_history(self, results: sa.Connection) -> None:
        schema, today = ResultSchema("mysql"), self._now.date()
        results.execute(schema.store.insert(), [vars(each) for each in self._chain.stores])
        for day in {
            *self._business.usual_days(today)[:_WEEKS],
            *self._business.trend_days(today),
            *(each.day for each in self._business.baselines(today)),
        }:
            for indicator, columns in past_day(self._chain, _SEED, day, with_minutes=True).items():
                _insert(results, schema.results[indicator, Link.PRIMARY].name, _rows(columns))

    def open_shop(self, orders: sa.Connection, instant: int) -> None:
        merchandise = self._orders.merchandise
        _insert(orders, "channel", CHANNEL_ROWS)
        _insert(orders, "product", merchandise.products)
        _insert(orders, "warehouse", warehouses())
        stock = opening_stock(merchandise, self._chain.daily_orders, _SEED)
        _insert(
            orders,
            "stock",
            [
                {
                    "sku": product["sku"],
                    "warehouse": place["id"],
                    "on_hand": to_decimal(units),
                    "counted_at": instant,
                }
                for place, row in zip(warehouses(), stock, strict=True)
                for product, units in zip(merchandise.products, row, strict=True)
            ],
        )
        # Old members are on the books before they buy, as they would be in a real chain.
        end = self._now + ONE_DAY
        days = (
            self._orders.arrivals(hour, self._now, end) for hour in self._orders.hours_touched(self._now, end)
        )
        _enrol(orders, [member for each in days for member in each["member_id"]])
        for channel in CHANNELS:
            orders.exec_driver_sql("CALL add_heartbeat(%s)", (channel.id,))

    def trade(self, orders: sa.Connection, now: datetime) -> None:
        """Some orders are paid a moment after they are placed, and some of those are cancelled instead."""
        for line in self._unpaid:
            column = "cancelled_at" if self._random.random() < 0.3 else "paid_at"
            orders.exec_driver_sql(
                f"UPDATE sale_line SET {column} = %s WHERE order_id = %s",
                (line["paid_at"], str(line["order_id"])),
            )
        hours = self._orders.hours_touched(self._now, now)
        lines = [line for hour in hours for line in _rows(self._orders.arrivals(hour, self._now, now))]
        # Yesterday was written straight to the results, and a few late orders would replace its sums.
        lines = [each for each in lines if str(each["paid_at"]) >= self._first_day]
        is_live = now - self._now < timedelta(minutes=1)
        sales, self._now = [each for each in lines if each["amount"] > 0], now
        self._unpaid = [each for each in sales if is_live and self._random.random() < _UNPAID_SHARE]
        _enrol(orders, [each["member_id"] for each in lines])
        self._take_from_stock(orders, sales, now)
        keys = ("order_id", "store_id", "channel", "member_id", "sku")
        _insert(
            orders,
            "sale_line",
            [
                {name: each[name] for name in (*keys, "quantity", "amount", "discount")}
                | {"paid_at": None if each in self._unpaid else each["paid_at"]}
                for each in sales
            ],
        )
        _insert(
            orders,
            "refund",
            [
                {name: each[name] for name in keys}
                | {"amount": -each["amount"], "refunded_at": each["paid_at"]}
                for each in lines
                if each["amount"] < 0
            ],
        )

    def _take_from_stock(
        self, orders: sa.Connection, sales: Sequence[Mapping[str, Any]], now: datetime
    ) -> None:
        taken = Counter[tuple[str, str]]()
        for each in sales:
            taken[each["sku"], self._depots[each["store_id"]]] += each["quantity"]
        for key, units in taken.items():
            orders.exec_driver_sql(
                "UPDATE stock SET on_hand = GREATEST(on_hand - %s, 0), "
                "counted_at = %s WHERE sku = %s AND warehouse = %s",
                (units, self._business.calendar.instant(now), *key),
            )


def _enrol(orders: sa.Connection, members: Sequence[Any]) -> None:
    ids = np.unique(np.array([each for each in members if each], np.int64))
    _insert(orders, "member", _rows(member_rows(ids)), "INSERT IGNORE")


def _rows(columns: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    exact = {
        name: list(map(to_decimal, values)) if name in _MONEY else values for name, values in columns.items()
    }
    return [dict(zip(exact, row, strict=True)) for row in zip(*exact.values(), strict=True)]


def _insert(
    connection: sa.Connection, table: str, rows: Sequence[Mapping[str, Any]], verb: str = "INSERT"
) -> None:
    if rows:
        names, marks = ", ".join(f"`{each}`" for each in rows[0]), ", ".join(["%s"] * len(rows[0]))
        connection.exec_driver_sql(
            f"{verb} INTO {table} ({names}) VALUES ({marks})", [tuple(each.values()) for each in rows]
        )
