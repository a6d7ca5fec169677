"""Two repairs to aiokafka's fetcher, whose version is pinned. Tests show that each is still needed."""

import sys
from itertools import islice
from typing import Any

from aiokafka.consumer.fetcher import FetchResult, PartitionRecords
from aiokafka.record.control_record import ABORT_MARKER, ControlRecord

SLICE_BYTES = 2 << 20
_LONGEST_RUN = 100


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
    messages: list[Any] = []
    size, wanted, most = 0, 1, max_records or sys.maxsize
    while wanted and size < SLICE_BYTES:
        some = list(islice(result._partition_records, wanted))
        messages += some
        if len(some) < wanted:
            result._update_position()
            result._partition_records = None
            return messages
        # Weighing every message would cost more than the limit is worth, so each run goes by its ends.
        each = max(some[0].serialized_value_size, some[-1].serialized_value_size, 1)
        size += each * wanted
        wanted = min(_LONGEST_RUN, SLICE_BYTES // each // 2 + 1, most - len(messages))
    result._update_position()
    return messages
