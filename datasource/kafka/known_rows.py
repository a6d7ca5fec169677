"""Which rows came under each Kafka key, for the updates and deletes that give nothing but that key."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np

from indicators.arrays import Ints

# The values of a row's key fields, as they were sent.
RowKey = tuple[Any, ...]

_MOST_ROWS = 500_000
_MOST_ROWS_A_KEY = 8
_MOST_STRAYS = 1000
# A registry's key begins with a zero and its schema's id.
_FRAME_BYTES, _MOST_FRAMES = 5, 4
# Longer than any day stays open.
_TRACED_MILLISECONDS = 3 * 86_400_000


class _Traces(NamedTuple):
    """What is left of forgotten keys: their sorted hashes, and those of their rows."""

    until: int
    keys: Ints
    rows: Ints


class KnownRows:
    """Keys are held by their hashes, since one may be far longer than its row."""

    def __init__(self) -> None:
        # The batch in hand is kept apart, because its reading may be stopped and begun again.
        self._batch: dict[int, tuple[RowKey, ...]] = {}
        # When the newer half is full, the older is forgotten.
        self._newer: dict[int, tuple[RowKey, ...]] = {}
        self._older: dict[int, tuple[RowKey, ...]] = {}
        self._size = self._written = self._newer_until = self._older_until = self._forgotten_until = 0
        # Deletes that found no row: when each was written, and until when forgotten rows were.
        self._strays: dict[int | None, tuple[int, int]] = {}
        self._frames: tuple[bytes, ...] = ()
        # The newest first. Only a change log's keys leave any.
        self._traces: list[_Traces] = []
        self.is_log = False

    @property
    def strays(self) -> Collection[tuple[int, int]]:
        return self._strays.values()

    def begin(self, written: int) -> None:
        self._batch, self._written = {}, written

    def commit(self) -> None:
        for key, rows in self._batch.items():
            # A deleted key takes up room too.
            self._size += (len(rows) or 1) - (len(self._newer.get(key, ())) or key in self._newer)
            self._newer[key] = rows
            if rows:
                # That delete was the first half of an update.
                self._strays.pop(key, None)
        self._batch, self._newer_until = {}, max(self._newer_until, self._written)
        if self._size >= _MOST_ROWS // 2:
            if self.is_log and self._older:
                self._trace_older()
            self._forgotten_until, self._older_until = self._older_until, self._newer_until
            self._older, self._newer, self._size = self._newer, {}, 0

    def clear(self) -> None:
        self._batch, self._newer, self._older, self._strays, self._size = {}, {}, {}, {}, 0
        self._traces = []

    def rows(self, key: bytes | None) -> tuple[RowKey, ...]:
        mark = hash(key)
        if (rows := self._batch.get(mark)) is None and (rows := self._newer.get(mark)) is None:
            return self._older.get(mark, ())
        return rows

    def add(self, key: bytes | None, row: RowKey) -> None:
        if key and row not in (rows := self.rows(key)):
            self._batch[hash(key)] = (row, *rows[: _MOST_ROWS_A_KEY - 1])

    def remove(self, key: bytes | None, gone: Collection[RowKey]) -> None:
        if rows := self.rows(key):
            self._batch[hash(key)] = tuple(each for each in rows if each not in gone)

    def follow_logs_key(self, key: bytes, has_schema: Callable[[], object]) -> None:
        """A key stays the same row's when its schema gets another id."""
        self.is_log = True
        if key[0] == 0 and key[:_FRAME_BYTES] not in self._frames:
            self._frames = (key[:_FRAME_BYTES], *self._frames[: _MOST_FRAMES - 1])
        for earlier in self._under_other_frames(key):
            # A plain number begins with zeros too.
            if (rows := self.rows(earlier)) and has_schema():
                self._batch |= {hash(earlier): (), hash(key): rows}

    def note_change(self, key: bytes, row: RowKey | None) -> None:
        """If a forgotten key had another row, that one still counts, and nobody knows which it is."""
        if not self._traces or self._has(hash(key)):
            return
        marks = [hash(each) for each in (key, *self._under_other_frames(key))]
        for traces in self._traces:
            for mark in marks:
                if traces.keys[place := traces.keys[:-1].searchsorted(mark)] == mark:
                    if traces.rows[place] not in (hash(()), hash((row,))):
                        self._note_lasting_stray(traces.until)
                    return

    def note_unplaced_delete(self, key: bytes) -> None:
        """It may have been of rows that are not known here: forgotten ones, or those from before joining."""
        if len(self.rows(key)) == _MOST_ROWS_A_KEY:
            self._note_lasting_stray(self._written)
        elif not self._has(mark := hash(key)):
            if len(self._strays) >= _MOST_STRAYS:
                del self._strays[next(filter(None, self._strays))]
            self._strays[mark] = self._written, self._forgotten_until

    def _has(self, mark: int) -> bool:
        return mark in self._batch or mark in self._newer or mark in self._older

    def _under_other_frames(self, key: bytes) -> list[bytes]:
        others = [each for each in self._frames if key[0] == 0 and not key.startswith(each)]
        return [each + key[_FRAME_BYTES:] for each in others]

    def _note_lasting_stray(self, until: int) -> None:
        self._strays[None] = self._written, max(until, self._strays.get(None, (0, 0))[1])

    def _trace_older(self) -> None:
        keys = np.fromiter(self._older, np.int64)
        rows, order = np.fromiter(map(hash, self._older.values()), np.int64), keys.argsort()
        recent = [each for each in self._traces if each.until > self._written - _TRACED_MILLISECONDS]
        self._traces = [_Traces(self._older_until, keys[order], rows[order]), *recent]
