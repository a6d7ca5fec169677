"""Lists a site's topics and tables, and reads a few rows of one. It changes nothing."""

import asyncio
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import UTC
from functools import partial
from typing import Any

import sqlalchemy as sa
from aiokafka import AIOKafkaConsumer

from datasource.connections.database import Database
from datasource.connections.kafka_access import REQUEST_TIMEOUT_SECONDS, KafkaAccess, partitions_of
from datasource.kafka.extraction import key_record
from datasource.kafka.formats.codec import Codec, Topic
from datasource.kafka.formats.envelopes import Message, open_message
from datasource.problem import Problem
from indicators.language import _

_ROWS = 200
_DEEPEST = 4


@dataclass(frozen=True)
class Sampled:
    columns: list[str]
    rows: list[dict[str, Any]]
    # Each row's Kafka key.
    keys: list[bytes | None]
    is_bare_debezium: bool = False


def list_tables(database: Database) -> list[str]:
    with database.connected(UTC) as connection:
        return sorted(connection.exec_driver_sql("SHOW TABLES").scalars())


def sample_table(database: Database, name: str) -> Sampled:
    with database.connected(UTC) as connection:
        result = connection.execute(sa.select(sa.text("*")).select_from(sa.table(name)).limit(_ROWS))
        return Sampled(list(result.keys()), [dict(each) for each in result.mappings()], [])


async def list_topics(access: KafkaAccess) -> list[str]:
    async with _consuming(access) as consumer:
        return sorted(each for each in await consumer.topics() if not each.startswith("__"))


async def sample_topic(access: KafkaAccess, name: str) -> Sampled:
    """The newest messages of each partition."""
    async with _consuming(access) as consumer:
        partitions = await partitions_of(consumer, name)
        starts, ends = await consumer.beginning_offsets(partitions), await consumer.end_offsets(partitions)
        consumer.assign(partitions)
        for each in partitions:
            consumer.seek(each, max(starts[each], ends[each] - max(_ROWS // len(partitions), 10)))
        messages = []
        with suppress(TimeoutError):
            async with asyncio.timeout(REQUEST_TIMEOUT_SECONDS):
                while any([await consumer.position(each) < ends[each] for each in partitions]):
                    messages += [
                        message
                        for some in (await consumer.getmany(timeout_ms=300)).values()
                        for message in some
                    ]
    newest = sorted((each for each in messages if each.value), key=lambda each: -each.timestamp)[:_ROWS]
    # Nothing is known yet of which messages are ours.
    topic = Topic(name, is_shared=True)
    return await Codec(access.registry).hand_over(topic, newest, partial(_sampled, name))


def _sampled(name: str, messages: Sequence[Message]) -> Sampled:
    rows, keys, is_bare, fault = [], [], False, _("it has no messages yet")
    for message in messages:
        try:
            opened = open_message(message.value or b"")
        except ValueError as error:
            fault = str(error)
            continue
        is_bare |= opened.kind == "debezium" and not opened.has_schema
        for row in filter(None, (each.after for each in opened.changes)):
            from_key = key_record(message.key) if opened.kind in ("plain", "connect") else {}
            rows.append(
                dict(_flattened({**from_key, **row}, ""))
                | (
                    {"source.table" if opened.kind == "debezium" else "table": opened.table}
                    if opened.table
                    else {}
                )
            )
            keys.append(message.key if len(opened.changes) == 1 and opened.kind != "canal" else None)
    if not rows:
        raise Problem(_("Topic {topic} cannot be sampled: {why}.", topic=name, why=fault))
    return Sampled(list({column: None for row in rows for column in row})[:_ROWS], rows, keys, is_bare)


def _flattened(record: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < _DEEPEST:
            yield from _flattened(value, f"{prefix}{name}.")
        elif not isinstance(value, dict | list):
            yield f"{prefix}{name}", value


@asynccontextmanager
async def _consuming(access: KafkaAccess) -> AsyncIterator[AIOKafkaConsumer]:
    with access.explained():
        async with asyncio.timeout(4 * REQUEST_TIMEOUT_SECONDS), access.consumer() as consumer:
            yield consumer
