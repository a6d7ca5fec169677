"""Removes old days from the result tables and topics.

What is old goes by the clock, never by the newest row.
"""

import asyncio
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa
from aiokafka import AIOKafkaProducer

from datasource.connections.kafka_access import REQUEST_TIMEOUT_SECONDS, KafkaAccess, partitions_of
from datasource.decode import values
from datasource.decode.naming import Naming
from datasource.kafka.extraction import key_record
from datasource.kafka.formats.codec import Codec, Topic
from indicators.model.business import Business
from indicators.model.calendar import ONE_DAY, ONE_HOUR, Calendar
from indicators.model.contract import INDICATORS, Indicator
from pipeline.schema.tables import OWN_TABLE_COMMENT, ResultSchema


@dataclass(frozen=True)
class Keep:
    first_day: date
    campaign_days: Collection[date] = ()

    @classmethod
    def for_baselines(cls, business: Business, today: date, days: int) -> "Keep":
        """Campaigns in the settings and their paired days are kept, however old."""
        own = [day for each in business.campaigns for day in each.days]
        return cls(today - days * ONE_DAY, {*own, *filter(None, map(business.paired_day, own))})

    def __contains__(self, day: date) -> bool:
        return day >= self.first_day or day in self.campaign_days


def prune_tables(
    engine: sa.Engine, schema: ResultSchema, keep: Keep, calendar: Calendar, *, is_trial: bool
) -> Iterator[tuple[str, int]]:
    """Each table's count of old rows. A table that `schema` did not make is never touched."""
    with engine.connect() as connection:
        inspector = sa.inspect(connection)
        for (indicator, _link), table in schema.results.items():
            if (
                indicator.period
                and table.name in inspector.get_table_names(table.schema)
                and inspector.get_table_comment(table.name, table.schema)["text"] == OWN_TABLE_COMMENT
            ):
                yield table.name, _prune_table(connection, table, indicator, keep, calendar, is_trial)


def _prune_table(
    connection: sa.Connection,
    table: sa.Table,
    indicator: Indicator,
    keep: Keep,
    calendar: Calendar,
    is_trial: bool,
) -> int:
    """An hour or a day at a time, so that no transaction is long."""
    period, count = table.c[indicator.key[0].name], 0
    first = connection.scalar(sa.select(sa.func.min(period)))
    while (
        first is not None
        and (day := calendar.locate(first)[0] if indicator.has_hours else first) < keep.first_day
    ):
        end = first + (ONE_HOUR if indicator.has_hours else ONE_DAY)
        if indicator.has_hours:
            end = end.replace(minute=0, second=0)
        rows = (period >= first) & (period < end)
        if day not in keep:
            count += (
                connection.scalar(sa.select(sa.func.count()).where(rows)) or 0
                if is_trial
                else connection.execute(table.delete().where(rows)).rowcount
            )
            connection.commit()
        first = connection.scalar(sa.select(sa.func.min(period)).where(period >= end))
    return count


async def prune_topics(
    access: KafkaAccess, naming: Naming, keep: Keep, calendar: Calendar, *, is_trial: bool
) -> dict[str, int]:
    """Compaction keeps every key for ever, so an old one needs a tombstone.

    Topics of another shape are left alone.
    """
    counts = {}
    async with access.consumer() as consumer:
        existing = await consumer.topics()
    for name, indicator in INDICATORS.items():
        layout, topic = naming.topic_layout(name), naming.topic(name)
        if indicator.period and topic in existing and layout.is_only_renamed:
            keys = await _live_keys(access, topic)
            field = layout.field(indicator.period.name)
            old = [
                (partition, key)
                for (partition, key), plain in keys.items()
                if (day := _day_of(key_record(plain).get(field), indicator, calendar)) and day not in keep
            ]
            counts[topic] = len(old)
            if old and not is_trial:
                async with AIOKafkaProducer(**access.client_options(), linger_ms=20) as producer:
                    await asyncio.gather(
                        *[await producer.send(topic, None, key, partition) for partition, key in old]
                    )
    return counts


async def _live_keys(access: KafkaAccess, topic: str) -> dict[tuple[int, bytes], bytes | None]:
    """By partition and as they were written, each as JSON."""
    keys, codec = dict[tuple[int, bytes], bytes | None](), Codec(access.registry)
    async with access.consumer() as consumer:
        partitions = await partitions_of(consumer, topic)
        ends = await consumer.end_offsets(partitions)
        consumer.assign(partitions)
        await consumer.seek_to_beginning()
        while any([await consumer.position(each) < end for each, end in ends.items()]):
            async with asyncio.timeout(4 * REQUEST_TIMEOUT_SECONDS):
                fetched = await consumer.getmany(timeout_ms=500)
            messages = [each for some in fetched.values() for each in some if each.key]
            plain = await codec.hand_over(Topic(topic), messages, lambda some: [each.key for each in some])
            for message, key in zip(messages, plain, strict=True):
                if message.value is None:
                    keys.pop((message.partition, message.key), None)
                else:
                    keys[message.partition, message.key] = key
    return keys


def _day_of(raw: object, indicator: Indicator, calendar: Calendar) -> date | None:
    try:
        return (
            calendar.day_of(values.instant(raw, calendar))
            if indicator.has_hours
            else values.day(raw, calendar)
        )
    except ValueError:
        return None
