"""Stands where a pipeline would. It shares no code with the product, and keeps its own sums in Decimal."""

import asyncio
import json
import time
from collections import deque
from contextlib import suppress
from decimal import Decimal
from threading import Event, Thread

import pymysql
from aiokafka import AIOKafkaProducer
from aiokafka.errors import KafkaError

CHANNELS = ("store", "tmall")
PRIMARY = ("stream", "tables")


class Writer:
    """Delivers one route's rows in order, however long its server is away, and then a beat."""

    def __init__(self, site, route):
        self.site, self.route = site, route
        self.pending = deque()
        self.beating = set(CHANNELS)
        self.beat_age = 0
        self.last_beat = None
        self.stamps = []
        self.stopped = Event()
        self.thread = Thread(target=self.run, daemon=True)

    def take(self):
        with self.site.lock:
            return self._take()

    def _take(self):
        beat_at = round((time.time() - self.beat_age) * 1000)
        beats = [
            ("heartbeat", {"channel": channel}, {"beat_at": beat_at}) for channel in sorted(self.beating)
        ]
        self.stamps += [beat_at / 1000] * bool(beats)
        return list(self.pending.copy()), beats

    def delivered(self, rows, beats):
        for _ in rows:
            self.pending.popleft()
        if beats:
            self.last_beat = time.monotonic()


class TableWriter(Writer):
    def run(self):
        connection = None
        while not self.stopped.wait(0.25):
            rows, beats = self.take()
            try:
                connection = connection or self.site.connect()
                for row in rows + beats:
                    self.write(connection.cursor(), *row)
                self.delivered(rows, beats)
            except (pymysql.OperationalError, pymysql.InterfaceError):
                connection = None
        if connection:
            connection.close()

    def write(self, cursor, name, key, values):
        table = name + ("_standby" if self.route == "standby" else "")
        if values is None:
            cursor.execute(
                f"DELETE FROM {table} WHERE " + " AND ".join(f"`{each}` = %s" for each in key),
                list(key.values()),
            )
            return
        row = key | values
        updates = ", ".join(f"`{each}` = VALUES(`{each}`)" for each in values)
        columns, marks = ", ".join(f"`{each}`" for each in row), ", ".join(["%s"] * len(row))
        cursor.execute(
            f"INSERT INTO {table} ({columns}) VALUES ({marks}) ON DUPLICATE KEY UPDATE {updates}",
            list(row.values()),
        )


class TopicWriter(Writer):
    def run(self):
        asyncio.run(self.keep_writing())

    async def keep_writing(self):
        while not self.stopped.is_set():
            producer = AIOKafkaProducer(
                bootstrap_servers=self.site.kafka.bootstrap_servers,
                request_timeout_ms=2000,
                metadata_max_age_ms=500,
            )
            with suppress(KafkaError, OSError):
                await producer.start()
                while not self.stopped.is_set():
                    rows, beats = self.take()
                    for part in (rows, beats):
                        async with asyncio.timeout(60):
                            await asyncio.gather(*[await self.send(producer, *row) for row in part])
                    self.delivered(rows, beats)
                    await asyncio.sleep(0.25)
            await asyncio.wait([asyncio.ensure_future(producer.stop())], timeout=3)
            await producer.client.close()
            await asyncio.sleep(0.25)

    def send(self, producer, name, key, values):
        value = None if values is None else json.dumps(key | values, default=str).encode()
        return producer.send(self.site.topics.get(name, name), value, json.dumps(key).encode())


class Feeder:
    def __init__(self, site, routes=None, heartbeat=True):
        self.site = site
        routes = routes or ["stream"] * bool(site.kafka) + ["tables", "standby"] * bool(site.mariadb)
        self.writers = {
            route: (TopicWriter if route == "stream" else TableWriter)(site, route) for route in routes
        }
        self.sales = {route: {} for route in routes}
        if not heartbeat:
            self.silence(*routes)
        for writer in self.writers.values():
            writer.thread.start()
        site.feeders.append(self)

    def put(self, routes, store, sales, channel="store", hour=10, day=None):
        """Sets one key's sales on these routes. None deletes it."""
        key = (self.site.hour(hour, day), store, channel)
        for route in self.writers.keys() & routes:
            if sales is None:
                self.sales[route].pop(key, None)
            else:
                self.sales[route][key] = Decimal(sales)
            self.writers[route].pending.extend(self.rows(route, key))

    def rows(self, route, key):
        sales = self.sales[route].get(key)
        fields = dict(zip(("hour", "store_id", "channel"), key, strict=True))
        return [("store_hour", fields, None if sales is None else {"sales": sales, "orders": 1})]

    def total(self, route, day=None):
        day = str(day or self.site.today)
        return sum(sales for (hour, _, _), sales in self.sales[route].items() if hour.startswith(day))

    def silence(self, *routes):
        for route in routes:
            self.writers[route].beating = set()

    def revive(self, *routes):
        for route in routes:
            self.writers[route].beating = set(CHANNELS)

    def flush(self):
        deadline = time.monotonic() + 30
        while any(each.pending or (each.beating and not each.last_beat) for each in self.writers.values()):
            assert time.monotonic() < deadline, "the feeder could not deliver"
            time.sleep(0.05)

    def stop(self):
        for writer in self.writers.values():
            writer.stopped.set()
        for writer in self.writers.values():
            writer.thread.join(20)


class CoarseFeeder(Feeder):
    """An older pipeline: one indicator per panel, under its own names, with no heartbeat or `updated_at`."""

    SETTINGS = (
        ("total_day", "gmv_total", {"day": "dt", "sales": "gmv"}),
        ("channel_day", "gmv_source", {"day": "dt", "channel": "source", "sales": "gmv"}),
        ("store_day", "gmv_shop", {"day": "dt", "store_id": "shop", "sales": "gmv"}),
        ("total_hour", "gmv_trend", {"hour": "hr", "sales": "gmv"}),
    )

    def __init__(self, site):
        site.use_default_topics()
        for indicator, name, fields in self.SETTINGS:
            site.sections[f"indicators.{indicator}"] = {"fields": fields}
            if site.kafka:
                site.sections[f"indicators.{indicator}"]["topic"] = name
            if site.mariadb:
                site.sections[f"indicators.{indicator}"]["table"] = name
                key = [column for field, column in fields.items() if field != "sales"]
                columns = ", ".join(f"{each} VARCHAR(20)" for each in key)
                for table in (name, f"{name}_standby"):
                    site.sql(
                        f"CREATE TABLE {table} ({columns}, gmv DECIMAL(18,4), PRIMARY KEY ({', '.join(key)}))"
                    )
        if site.mariadb:
            site.sql("CREATE TABLE link_flag (master_flag TINYINT)")
            site.sql("INSERT INTO link_flag VALUES (1)")
            site.sections["switch"] = {"table": "link_flag", "fields": {"is_master": "master_flag"}}
        super().__init__(site, heartbeat=False)
        # Hours that stop short of now would be the sign of a dead feed.
        self.put(list(self.writers), "A", "0", hour=23)

    def rows(self, route, key):
        hour, store, channel = key
        day = hour[:10]

        def gmv(matches):
            return {
                "gmv": sum(
                    sales
                    for each, sales in self.sales[route].items()
                    if each[0][:10] == day and matches(*each)
                )
            }

        return [
            ("gmv_total", {"dt": day}, gmv(lambda *_: True)),
            ("gmv_source", {"dt": day, "source": channel}, gmv(lambda _h, _s, each: each == channel)),
            ("gmv_shop", {"dt": day, "shop": store}, gmv(lambda _h, each, _c: each == store)),
            ("gmv_trend", {"hr": hour}, gmv(lambda each, _s, _c: each == hour)),
        ]
