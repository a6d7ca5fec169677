"""Two repairs to aiokafka's fetcher, whose version is pinned. Tests show that each is still needed."""

from typing import Any

from aiokafka.consumer.fetcher import FetchResult, PartitionRecords
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord

SLICE_BYTES = 2 << 20


def repair_fetcher() -> None:
    PartitionRecords._contains_abort_marker = _contains_abort_marker
    FetchResult.getall = _take_slice


def _contains_abort_marker(_records: Any, batch: Any) -> bool:
    """Compaction may leave a control batch with no record (KAFKA-7467), on which aiokafka raises."""
    record = next(batch, None)
    return record is not None and bool(ControlRecord.parse(record.key) == ABORT_MARKER)


def _take_slice(result: Any, max_records: int | None = None) -> list[Any]:
    """A fetch is limited in compressed bytes, so what it unpacks to needs a limit too."""
    if not (result.check_assignment(result._topic_partition) and result.has_more()):
        return []
    messages, size = [], 0
    for message in result._partition_records:
        messages.append(message)
        size += message.serialized_value_size
        if size >= SLICE_BYTES or len(messages) == max_records:
            result._update_position()
            return messages
    result._update_position()
    result._partition_records = None
    return messages
