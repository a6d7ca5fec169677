"""Creates the indicator topics."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, replace

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from datasource.connections.kafka_access import REQUEST_TIMEOUT_SECONDS, KafkaAccess
from datasource.decode.naming import Naming
from datasource.problem import Problem
from indicators.model.contract import STORE
from pipeline.schema.tables import indicators_of

_STORE_PARTITIONS = 6
_MOST_REPLICAS = 3
_SEGMENT_LENGTH = "segment.ms"
TOPIC_SETTINGS = {
    "cleanup.policy": "compact",
    # Boards seek by these timestamps and take the time of day from them.
    "message.timestamp.type": "LogAppendTime",
    # Only closed segments are compacted, and a starting board reads whatever is not.
    _SEGMENT_LENGTH: "600000",
}


@dataclass(frozen=True)
class Topic:
    name: str
    partitions: int
    settings: Mapping[str, str]

    def __str__(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self.settings.items())
        return f"{self.name}: partitions={self.partitions}, {settings}"


def topics_of(naming: Naming) -> list[Topic]:
    named = {
        naming.topic(each.name): each for each in reversed(indicators_of(naming)) if naming.topic(each.name)
    }
    return [
        Topic(name, _STORE_PARTITIONS if STORE in each.ids else 1, TOPIC_SETTINGS)
        for name, each in reversed(named.items())
    ]


async def create_topics(access: KafkaAccess, topics: list[Topic]) -> list[str]:
    """Existing topics are left alone. Returns what was done, a line each."""
    admin, done = AIOKafkaAdminClient(**access.client_options()), []
    try:
        async with asyncio.timeout(4 * REQUEST_TIMEOUT_SECONDS):
            await access.start(admin)
            existing = await admin.list_topics()
            missing = [topic for topic in topics if topic.name not in existing]
            if missing:
                replicas = min(len((await admin.describe_cluster())["brokers"]), _MOST_REPLICAS)
                for topic in missing:
                    done.append(await _create(admin, topic, replicas))
    finally:
        await admin.close()
    return done


async def _create(admin: AIOKafkaAdminClient, topic: Topic, replicas: int) -> str:
    """Managed services allow only some settings, and boards can do without the length of a segment."""
    refusal = await _try_to_create(admin, topic, replicas)
    if refusal is None:
        return f"Created topic {topic.name}."
    essential = {name: value for name, value in topic.settings.items() if name != _SEGMENT_LENGTH}
    if again := await _try_to_create(admin, replace(topic, settings=essential), replicas):
        raise Problem(f"Kafka would not create topic {topic.name!r}: {again}.")
    return (
        f"Created topic {topic.name} without {_SEGMENT_LENGTH}, so boards may start more slowly: {refusal}."
    )


async def _try_to_create(admin: AIOKafkaAdminClient, topic: Topic, replicas: int) -> str | None:
    """Returns the broker's reason for refusing."""
    wanted = NewTopic(topic.name, topic.partitions, replicas, topic_configs=dict(topic.settings))
    ((_name, code, *said),) = (await admin.create_topics([wanted])).topic_errors
    return next(filter(None, said), errors.for_code(code).__name__).rstrip(".") if code else None
