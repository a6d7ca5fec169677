"""One installation on the test servers: its own database, its own topics and a settings file."""

import asyncio
import json
import secrets
from contextlib import closing
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pymysql
from aiokafka import AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient

from app.schema import apply_schema
from app.settings_file import load_settings

STREAMED = ("store_hour", "channel_minute", "brand_day", "heartbeat")
STALE_AFTER, FAILBACK_AFTER = 4, 2


def toml(sections):
    def value(item):
        if isinstance(item, dict):
            return "{ " + ", ".join(f"{key} = {value(each)}" for key, each in item.items()) + " }"
        return json.dumps(item, ensure_ascii=False)

    def section(name, table):
        heading = f"[[{name}]]" if isinstance(table, list) else f"[{name}]"
        tables = table if isinstance(table, list) else [table]
        return "".join(
            f"{heading}\n" + "".join(f"{key} = {value(item)}\n" for key, item in each.items()) + "\n"
            for each in tables
        )

    return "".join(section(name, table) for name, table in sections.items() if table is not None)


class Site:
    def __init__(self, folder, kafka, mariadb):
        self.folder, self.kafka, self.mariadb = folder, kafka, mariadb
        self.name = f"t{secrets.token_hex(4)}"
        # A zone where it is about noon, so that no test meets midnight by accident.
        self.zone = ZoneInfo(f"Etc/GMT{datetime.now(UTC).hour - 12:+}")
        self.topics = {name: f"{self.name}_{name}" for name in STREAMED}
        self.feeders = []
        self.sections = {
            "business": {"time_zone": self.zone.key, "currency": "CNY"},
            "failover": {"stale_after": STALE_AFTER, "failback_after": FAILBACK_AFTER},
        }
        if kafka:
            self.sections["kafka"] = {"bootstrap_servers": kafka.bootstrap_servers}
            self.sections |= {f"indicators.{name}": {"topic": topic} for name, topic in self.topics.items()}
        if mariadb:
            self.sections["database"] = {"url": f"mysql+pymysql://admin@127.0.0.1:{mariadb.port}/{self.name}"}
            with closing(self.connect(select=False)) as connection:
                connection.cursor().execute(f"CREATE DATABASE {self.name}")

    def use_default_topics(self):
        self.topics = {name: f"salesdeck_{name}" for name in STREAMED}
        self.sections = {
            name: table for name, table in self.sections.items() if not name.startswith("indicators.")
        }

    def config(self, changes=None):
        """Writes the settings, with whole sections replaced or, by None, left out."""
        path = self.folder / f"{secrets.token_hex(3)}.toml"
        path.write_text(toml(self.sections | (changes or {})), encoding="utf-8")
        return path

    def create_schema(self):
        return list(apply_schema(load_settings(self.config())))

    def hour(self, hour, day=None):
        return f"{day or self.today} {hour:02}:00:00"

    @property
    def today(self):
        return datetime.now(self.zone).date()

    def connect(self, select=True, autocommit=True):
        return pymysql.connect(
            host="127.0.0.1",
            port=self.mariadb.port,
            user="admin",
            password=self.mariadb.admin().password,
            database=self.name if select else None,
            autocommit=autocommit,
            connect_timeout=2,
            read_timeout=30,
            ssl_disabled=True,
        )

    def sql(self, statement, *arguments):
        with closing(self.connect()) as connection, connection.cursor() as cursor:
            cursor.execute(statement, arguments or None)
            return cursor.fetchall()

    async def produce(self, topic, messages, partition=None, **options):
        async with AIOKafkaProducer(bootstrap_servers=self.kafka.bootstrap_servers, **options) as producer:
            await asyncio.gather(
                *[await producer.send(topic, value, key, partition) for key, value in messages]
            )

    async def administer(self, job):
        admin = AIOKafkaAdminClient(bootstrap_servers=self.kafka.bootstrap_servers)
        await admin.start()
        try:
            return await job(admin)
        finally:
            await admin.close()

    def close(self):
        for server in (self.kafka, self.mariadb):
            if server and server.is_running:
                server.thaw()
        for feeder in self.feeders:
            feeder.stop()
        if self.kafka:
            self.kafka.start()

            async def delete_topics(admin):
                if topics := [each for each in await admin.list_topics() if not each.startswith("__")]:
                    await admin.delete_topics(topics)

            asyncio.run(self.administer(delete_topics))
