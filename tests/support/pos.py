"""Orders in a running stack, and each route's account of them."""

import asyncio
import json
import random
import time
from datetime import UTC, datetime
from decimal import Decimal
from itertools import count
from threading import Event, Thread
from zoneinfo import ZoneInfo

from aiokafka import AIOKafkaConsumer

from datasource.connections.kafka_access import partitions_of
from indicators.model.contract import INDICATORS

_LINES = """(SELECT paid_at AS at, store_id, channel, order_id, member_id, sku, amount AS paid, 0 AS back,
        quantity, discount,
        IFNULL(cost, quantity * (SELECT unit_cost FROM {system}.product p WHERE p.sku = l.sku)) AS cost,
        '{system}' AS origin, (SELECT brand FROM {system}.product p WHERE p.sku = l.sku) AS brand,
        (SELECT joined_on FROM {system}.member m WHERE m.id = l.member_id) AS joined FROM {system}.sale_line l
    UNION ALL SELECT refunded_at, store_id, channel, NULL, member_id, sku, 0, amount, 0, 0, cost,
        '{system}', (SELECT brand FROM {system}.product p WHERE p.sku = r.sku),
        NULL FROM {system}.refund r)"""
_MONEY, _ORDERS = "SUM(paid), SUM(back)", "COUNT(DISTINCT origin, store_id, order_id)"
_COST = "IF(SUM(paid > 0 AND cost IS NULL), NULL, COALESCE(SUM(cost), 0))"
# The key, the values and any condition of each indicator, in plain SQL.
_SUMS = {
    "store_hour": (
        "DATE_FORMAT(at, '%%Y-%%m-%%d %%H:00:00'), store_id, channel",
        f"{_MONEY}, {_ORDERS}, SUM(quantity), SUM(discount), SUM(IF(member_id IS NULL, 0, "
        "paid)), SUM(IF(joined >= DATE(at), paid, 0)), "
        f"1000 * UNIX_TIMESTAMP(MAX(IF(paid > 0, at, NULL))), {_COST}",
        "TRUE",
    ),
    "channel_minute": ("DATE_FORMAT(at, '%%Y-%%m-%%d %%H:%%i:00'), channel", f"{_MONEY}, {_ORDERS}", "TRUE"),
    "brand_day": (
        "DATE(at), store_id, channel, COALESCE(brand, '(none)')",
        f"{_MONEY}, SUM(quantity)",
        "TRUE",
    ),
    "sku_day": (
        "DATE(at), sku, store_id, channel",
        f"{_MONEY}, SUM(quantity), SUM(discount), {_COST}",
        "TRUE",
    ),
    "member_day": ("DATE(at), member_id, store_id, channel", f"{_MONEY}, {_ORDERS}", "member_id IS NOT NULL"),
}
SUMMED = tuple(_SUMS)
_KEY_LENGTHS = {"store_hour": 3, "channel_minute": 2, "brand_day": 4, "sku_day": 4, "member_day": 4}


def zone_at_noon():
    return ZoneInfo(f"Etc/GMT{datetime.now(UTC).hour - 12:+}")


def _keyed(name, rows, since):
    """A key whose lines have all gone may be a row of zeros or no row."""
    length = _KEY_LENGTHS[name]
    return {
        tuple(map(str, row[:length])): tuple(row[length:])
        for row in rows
        if any(row[length:]) and str(row[0]) >= str(since)
    }


class Pos:
    def __init__(self, stack, zone, systems=("pos",)):
        self.stack, self.zone, self._systems, self._numbers = stack, zone, systems, count(1)
        # When each steady sale was committed, and its amount.
        self.sold = []

    @property
    def now(self):
        return datetime.now(self.zone).replace(tzinfo=None, microsecond=0)

    def sql(self, statement, *arguments, database="pos"):
        with self.stack.engine(database).begin() as connection:
            connection.exec_driver_sql("SET time_zone = %s", (datetime.now(self.zone).isoformat()[-6:],))
            result = connection.exec_driver_sql(statement, arguments)
            return result.all() if result.returns_rows else None

    def order(self, *amounts, store="A", channel="store", member=None, paid_at="now", database="pos"):
        """Its lines are of products K0, K1 and so on. Those of K2 have no cost."""
        order, paid_at = f"o{next(self._numbers)}", self.now if paid_at == "now" else paid_at
        rows = [
            (
                order,
                store,
                channel,
                member,
                f"K{place}",
                "1.5",
                amount,
                "0.25",
                None if place == 2 else "0.7",
                paid_at,
            )
            for place, amount in enumerate(amounts)
        ]
        self.sql(
            "INSERT INTO sale_line (order_id, store_id, channel, member_id, sku, quantity, "
            "amount, discount, cost, paid_at) VALUES "
            + ", ".join(["(%s, %s, %s, %s, %s, %s, %s, %s, %s, %s)"] * len(rows)),
            *(value for row in rows for value in row),
            database=database,
        )
        return order

    def refund(self, order, amount):
        self.sql(
            "INSERT INTO refund (order_id, store_id, channel, member_id, sku, amount, cost, refunded_at) "
            "SELECT order_id, store_id, channel, member_id, sku, %s, -0.2, "
            "%s FROM sale_line WHERE order_id = %s LIMIT 1",
            amount,
            self.now,
            order,
        )

    def keep_selling(self):
        """Returns what stops it.

        Every order is placed, then paid, and then touched in a way that changes no figure.
        """
        stopped, luck = Event(), random.Random(len(self.sold))

        def sell():
            while not stopped.wait(0.1):
                amounts = [Decimal(luck.randrange(1, 10**6)) / 10**4 for _ in range(luck.randint(1, 3))]
                order = self.order(
                    *amounts,
                    store=luck.choice(["A", "a", "上海'店"]),
                    member=luck.choice([None, "old", "new"]),
                    paid_at=None,
                )
                self.sql("UPDATE sale_line SET paid_at = %s WHERE order_id = %s", self.now, order)
                self.sold.append((time.time(), sum(amounts)))
                self.sql(
                    "UPDATE sale_line SET updated_at = NOW(3) + INTERVAL 1000 MICROSECOND "
                    "WHERE order_id = %s",
                    order,
                )

        thread = Thread(target=sell, daemon=True)
        thread.start()
        return lambda: (stopped.set(), thread.join())

    def summed(self, name, since):
        key, values, condition = _SUMS[name]
        lines = " UNION ALL ".join(_LINES.format(system=each) for each in self._systems)
        return _keyed(
            name,
            self.sql(
                f"SELECT {key}, {values} FROM ({lines}) line WHERE at IS NOT NULL AND "
                f"{condition} GROUP BY {key}"
            ),
            since,
        )

    def table(self, name, since, suffix=""):
        return _keyed(
            name, [row[:-1] for row in self.sql(f"SELECT * FROM {name}{suffix}", database="sales")], since
        )

    def topic(self, name, since):
        last = {each.key: each.value for each in self.messages(f"salesdeck_{name}")}
        rows = [json.loads(each, parse_float=Decimal) for each in last.values() if each]
        return _keyed(name, [[row[each.name] for each in INDICATORS[name].fields] for row in rows], since)

    def messages(self, topic):
        async def read():
            async with AIOKafkaConsumer(
                bootstrap_servers=self.stack.kafka.bootstrap_servers, fetch_max_wait_ms=50
            ) as consumer:
                ends = await consumer.end_offsets(await partitions_of(consumer, topic))
                consumer.assign(list(ends))
                await consumer.seek_to_beginning()
                found = []
                while any([await consumer.position(each) < end for each, end in ends.items()]):
                    found += [
                        each for some in (await consumer.getmany(timeout_ms=200)).values() for each in some
                    ]
                return found

        return asyncio.run(read())
