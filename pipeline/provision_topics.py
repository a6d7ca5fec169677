"""Creates the indicator topics."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from aiokafka import errors
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from datasource.kafka.access import REQUEST_TIMEOUT_SECONDS, KafkaAccess
from datasource.naming import Naming
from datasource.problem import Problem
from indicators.contract import STORE
from pipeline.schema import indicators_of

_STORE_PARTITIONS = 6
_MOST_REPLICAS = 3
TOPIC_SETTINGS = {
    "cleanup.policy": "compact",
    # Boards seek by these timestamps and take the time of day from them.
    "message.timestamp.type": "LogAppendTime",
    # Only closed segments are compacted, and a starting board reads whatever is not.
    "segment.ms": "600000",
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
    admin = AIOKafkaAdminClient(**access.client_options())
    try:
        async with asyncio.timeout(4 * REQUEST_TIMEOUT_SECONDS):
            await access.start(admin)
            existing = await admin.list_topics()
            missing = [topic for topic in topics if topic.name not in existing]
            if missing:
                replicas = min(len((await admin.describe_cluster())["brokers"]), _MOST_REPLICAS)
                wanted = [
                    NewTopic(each.name, each.partitions, replicas, topic_configs=dict(each.settings))
                    for each in missing
                ]
                for name, code, *_ in (await admin.create_topics(wanted)).topic_errors:
                    if code:
                        raise Problem(
                            f"Kafka would not create topic {name!r}: {errors.for_code(code).__name__}."
                        )
    finally:
        await admin.close()
    return [f"Created topic {topic.name}." for topic in missing]
