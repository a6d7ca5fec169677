"""One connection to the indicator topics."""

import asyncio
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.errors import OffsetOutOfRangeError

from datasource.connections.kafka_access import REQUEST_TIMEOUT_SECONDS, KafkaAccess
from datasource.connections.kafka_repairs import SLICE_BYTES
from datasource.decode.naming import Naming, worth_reading
from datasource.kafka.formats.codec import Codec, Topic
from datasource.kafka.formats.envelopes import Message
from datasource.problem import Outage, Problem
from indicators.language import _
from indicators.model.contract import HEARTBEAT, INDICATORS, Indicator, Kind

# Small enough that decoding one slice never holds up a frame.
_SLICE = 1000
_GATHER_SECONDS = 0.015
_STALL_SECONDS = 20

# The indicators that each topic carries.
Topics = dict[str, list[Indicator]]


class HistoryLostError(Exception):
    """The topics no longer continue what was read from them."""


class LayoutChangedError(Exception):
    """Topics or partitions were added."""


@dataclass(frozen=True)
class Bookmark:
    """The last message read from a partition."""

    offset: int
    timestamp: int


@dataclass(frozen=True)
class Extent:
    """What a topic still holds."""

    # The time of its oldest message, or now if it has none.
    oldest: int
    # The time before which retention has removed messages from some partition, or 0.
    cut: int
    # How many offsets there are from each of the instants that were asked about.
    counts: tuple[int, ...]


def topic_of(name: str, indicators: Sequence[Indicator], naming: Naming) -> Topic:
    layouts = {each: naming.topic_layout(each.name) for each in indicators}
    times = frozenset(
        layout.field(field.name).rpartition(".")[2]
        for indicator, layout in layouts.items()
        for field in indicator.fields
        if field.kind is Kind.INSTANT
    )
    return Topic(name, all(each.where for each in layouts.values()), times)


class Subscription:
    def __init__(
        self, consumer: AIOKafkaConsumer, access: KafkaAccess, naming: Naming, patience: float, codec: Codec
    ) -> None:
        self._codec, self._handling = codec, asyncio.Lock()
        self._consumer, self._access, self._naming = consumer, access, naming
        self._stall_seconds = max(_STALL_SECONDS, patience)
        self.indicators: Topics = {}
        self._topics: dict[str, Topic] = {}
        self.partitions: list[TopicPartition] = []
        self.progress: float | None = None
        # How many sales messages were last known to be waiting.
        self.backlog = 0
        # Those that are empty, or in which the broker cannot find a message by its time.
        self._untimed: set[TopicPartition] = set()
        self._unverified: dict[TopicPartition, Bookmark] = {}

    @classmethod
    @asynccontextmanager
    async def open(
        cls, access: KafkaAccess, naming: Naming, patience: float, codec: Codec
    ) -> AsyncIterator["Subscription"]:
        """`patience` is for how many seconds a producer may keep a transaction open."""
        async with access.consumer() as consumer:
            subscription = cls(consumer, access, naming, patience, codec)
            async with asyncio.timeout(2 * REQUEST_TIMEOUT_SECONDS):
                await subscription._discover()
            yield subscription

    async def survey(self, instants: Sequence[int], now: int) -> dict[str, Extent]:
        consumer, partitions = self._consumer, self.partitions
        starts, ends = await consumer.beginning_offsets(partitions), await consumer.end_offsets(partitions)
        firsts, *laters = [
            await consumer.offsets_for_times(dict.fromkeys(partitions, at)) for at in (0, *instants)
        ]
        extents, self._untimed = {}, {each for each in partitions if not firsts[each]}
        for topic in self.indicators:
            own = [each for each in partitions if each.topic == topic]
            times = {each: min(found.timestamp, now) if (found := firsts[each]) else now for each in own}
            extents[topic] = Extent(
                min(times.values(), default=now),
                max((at for each, at in times.items() if starts[each]), default=0),
                tuple(
                    sum(ends[each] - found.offset for each in own if (found := later[each]))
                    + sum(ends[each] - starts[each] for each in self._untimed.intersection(own))
                    for later in laters
                ),
            )
        return extents

    async def seek(self, bookmarks: Mapping[TopicPartition, Bookmark], since: Mapping[str, int]) -> None:
        """Start each partition at its bookmark, else at its topic's instant in `since`, else at its start."""
        consumer = self._consumer
        starts = await consumer.beginning_offsets(self.partitions)
        ends = await consumer.end_offsets(self.partitions)
        if bookmarks.keys() - starts.keys():
            raise HistoryLostError
        timed = {
            each: since[each.topic]
            for each in self.partitions
            if each.topic in since and each not in bookmarks and each not in self._untimed
        }
        if timed:
            for partition, found in (await consumer.offsets_for_times(timed)).items():
                starts[partition] = found.offset if found else ends[partition]
        # Reading the bookmarked message again shows whether this is still the same topic.
        self._unverified = dict(bookmarks)
        if any(bookmark.offset >= ends[each] for each, bookmark in bookmarks.items()):
            raise HistoryLostError
        starts |= {each: bookmark.offset for each, bookmark in bookmarks.items()}
        consumer.assign(self.partitions)
        for partition, offset in starts.items():
            consumer.seek(partition, offset)

    async def consume(self, handle: Callable[[TopicPartition, Sequence[Message]], None]) -> None:
        """Hand over messages until cancelled."""
        while True:
            try:
                fetched = await self._consumer.getmany(timeout_ms=1000, max_records=_SLICE)
            except OffsetOutOfRangeError:
                raise HistoryLostError from None
            await self._hand_over(fetched, handle)
            is_full = sum(map(len, fetched.values())) == _SLICE or any(
                len(each) * each[-1].serialized_value_size > SLICE_BYTES / 2 for each in fetched.values()
            )
            await asyncio.sleep(0 if is_full else _GATHER_SECONDS)

    async def _hand_over(
        self,
        fetched: Mapping[TopicPartition, Sequence[Message]],
        handle: Callable[[TopicPartition, Sequence[Message]], None],
    ) -> None:
        """If it fails the lock stays held, so that nobody takes these messages for handled."""
        await self._handling.acquire()
        for partition, messages in fetched.items():
            bookmark, first = self._unverified.pop(partition, None), messages[0]
            if bookmark and bookmark.offset == first.offset and bookmark.timestamp != first.timestamp:
                raise HistoryLostError
            await self._codec.hand_over(self._topics[partition.topic], messages, partial(handle, partition))
        self._handling.release()

    async def reach_end(self, partitions: Collection[TopicPartition], *, open_transactions: bool) -> None:
        """Wait until all that these partitions now hold is handled: if asked, open transactions too."""
        if not partitions:
            return
        consumer, loop = self._consumer, asyncio.get_running_loop()
        async with asyncio.timeout(2 * REQUEST_TIMEOUT_SECONDS):
            ends: dict[TopicPartition, int] = await consumer.end_offsets(list(partitions))
            while any(consumer.highwater(each) is None for each in partitions):  # noqa: ASYNC110
                await asyncio.sleep(_GATHER_SECONDS)
        if open_transactions:
            ends = {each: max(end, consumer.highwater(each)) for each, end in ends.items()}
        most, least, moved = 0, None, loop.time()
        while behind := {
            each: left for each, end in ends.items() if (left := end - await consumer.position(each)) > 0
        }:
            remaining = sum(behind.values())
            most = max(most, remaining)
            if open_transactions:
                self.progress, self.backlog = 1 - remaining / most, remaining
            if remaining != least:
                least, moved = remaining, loop.time()
            elif loop.time() - moved > self._stall_seconds:
                stuck = next(iter(behind))
                raise Outage(
                    _(
                        "Partition {partition} of topic {topic} has stalled.",
                        partition=stuck.partition,
                        topic=stuck.topic,
                    )
                )
            await asyncio.sleep(_GATHER_SECONDS)
        # The last of them may be waiting for their schema.
        async with self._handling:
            self.backlog = 0

    def check_partitions(self) -> None:
        if self._known_partitions() != self.partitions:
            raise LayoutChangedError

    async def check_topics(self) -> None:
        if await self._find_topics() != self.indicators:
            raise LayoutChangedError

    async def _discover(self) -> None:
        self.indicators = await self._find_topics()
        self._topics = {name: topic_of(name, each, self._naming) for name, each in self.indicators.items()}
        # Asking about any partition of a topic loads the list of them all.
        await self._consumer.end_offsets([TopicPartition(topic, 0) for topic in self.indicators])
        self.partitions = self._known_partitions()

    def _known_partitions(self) -> list[TopicPartition]:
        return [
            TopicPartition(topic, number)
            for topic in self.indicators
            for number in sorted(self._consumer.partitions_for_topic(topic) or ())
        ]

    async def _find_topics(self) -> Topics:
        # Listing first matters: merely naming a mistyped topic to the broker would create it.
        existing, naming, where = await self._consumer.topics(), self._naming, self._access.label
        for name in INDICATORS:
            if (topic := naming.of(name).topic) and topic not in existing:
                raise Problem(
                    _(
                        "{where} has no topic {topic!r}, which indicators.{name}.topic names.",
                        where=where,
                        topic=topic,
                        name=name,
                    ),
                    "topic",
                )
        found = worth_reading(
            (each for name, each in INDICATORS.items() if naming.topic(name) in existing), naming
        )
        if not set(found) - {HEARTBEAT}:
            raise Problem(
                _(
                    "{where} has no sales topic such as salesdeck_store_hour: "
                    "create them with `salesdeck schema`, or name yours under [indicators].",
                    where=where,
                ),
                "topic",
            )
        topics: Topics = {}
        for each in found:
            topics.setdefault(naming.topic(each.name), []).append(each)
        return topics
