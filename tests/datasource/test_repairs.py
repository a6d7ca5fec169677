"""Each repair to aiokafka, on batches in Kafka's own format, with and without it."""

import asyncio
import struct
from types import SimpleNamespace

import pytest
from aiokafka import TopicPartition
from aiokafka.consumer.fetcher import READ_COMMITTED, FetchResult, PartitionRecords
from aiokafka.errors import KafkaError
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from aiokafka.record.memory_records import MemoryRecords

from datasource.connections.kafka_repairs import SLICE_BYTES, repair_fetcher

PARTITION, ZSTD, TRANSACTIONAL_CONTROL = TopicPartition("t", 0), 4, 0x30
# As they were when this file was collected, before any consumer was made.
UNREPAIRED = PartitionRecords._contains_abort_marker, FetchResult.getall


@pytest.fixture
def unrepaired(monkeypatch):
    monkeypatch.setattr(PartitionRecords, "_contains_abort_marker", UNREPAIRED[0])
    monkeypatch.setattr(FetchResult, "getall", UNREPAIRED[1])


def batch(offset, value, compression=0):
    builder = DefaultRecordBatchBuilder(2, compression, 0, -1, -1, -1, 10**7)
    builder.append(0, 1, None, value, [])
    return struct.pack(">q", offset) + bytes(builder.build())[8:]


def fetched(data):
    state = SimpleNamespace(paused=False, position=0, consumed_to=lambda offset: None)
    records = PartitionRecords(PARTITION, MemoryRecords(data), [], 0, None, None, False, READ_COMMITTED)
    assignment = SimpleNamespace(active=True, state_value=lambda partition: state)
    return FetchResult(PARTITION, assignment=assignment, partition_records=records, backoff=0)


async def _take(data):
    return fetched(data).getall(1000)


def take(data):
    return asyncio.run(_take(data))


def test_an_abort_marker_that_compaction_has_emptied_is_passed_over(unrepaired):
    empty = struct.pack(">qiibIhiqqqhii", 0, 49, 0, 2, 0, TRANSACTIONAL_CONTROL, 0, 1, 1, 7, 0, -1, 0)
    with pytest.raises(KafkaError):
        take(empty + batch(1, b"sale"))
    repair_fetcher()
    assert [each.value for each in take(empty + batch(1, b"sale"))] == [b"sale"]


def test_a_small_fetch_of_compressed_messages_is_unpacked_a_little_at_a_time(unrepaired):
    data = b"".join(batch(offset, bytes(500_000), ZSTD) for offset in range(100))
    assert len(take(data)) == 100
    repair_fetcher()
    assert SLICE_BYTES <= sum(len(each.value) for each in take(data)) < 2 * SLICE_BYTES
