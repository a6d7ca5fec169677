"""Flink writes many an update as a delete and then an insert. A delete waits, so that no dip is shown."""

from collections.abc import Iterator

import numpy as np

from indicators.ledger.ledger import Batch, partition_of
from indicators.model.contract import Indicator

HOLD_SECONDS = 1.5


class HeldDeletes:
    def __init__(self) -> None:
        # By block, series and partition: when the delete came, and its stamp.
        self._held: dict[Indicator, dict[tuple[int, int, int], tuple[float, int]]] = {}

    def __bool__(self) -> bool:
        return any(self._held.values())

    def sift(self, batch: Batch, elapsed: float) -> Batch:
        """The rows to apply now."""
        held = self._held.setdefault(batch.indicator, {})
        waits = batch.present == 0 if batch.moved is None else (batch.present == 0) & ~batch.moved
        if not held and not waits.any():
            return batch
        assert batch.stamps is not None
        keys = zip(
            batch.blocks.tolist(), batch.series.tolist(), partition_of(batch.stamps).tolist(), strict=True
        )
        for key, is_waiting, stamp in zip(keys, waits.tolist(), batch.stamps.tolist(), strict=True):
            if is_waiting:
                held.setdefault(key, (elapsed, stamp))
            else:
                held.pop(key, None)
        return batch.only(~waits)

    def release(self, came_before: float) -> Iterator[Batch]:
        for indicator, held in self._held.items():
            due = [key for key, (came, _stamp) in held.items() if came <= came_before]
            if due:
                blocks, series, _partitions = np.array(due, np.int64).T
                stamps = np.array([held.pop(key)[1] for key in due], np.int64)
                blank = np.zeros((len(indicator.values), len(due)), np.int64)
                yield Batch(indicator, blocks, series, blank, np.zeros(len(due), np.uint32), stamps)
