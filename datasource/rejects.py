"""Counts the messages and rows that were skipped, and keeps a few as samples."""

import logging
from collections import Counter, deque
from collections.abc import Hashable
from dataclasses import dataclass
from threading import Lock

log = logging.getLogger(__name__)

_SAMPLES = 20
_SAMPLE_LENGTH = 200
_REMEMBERED = 100_000


@dataclass(frozen=True)
class Reject:
    source: str
    reason: str
    sample: str

    def __str__(self) -> str:
        return f"{self.source}: {self.reason}: {self.sample}"


class Rejects:
    def __init__(self) -> None:
        self._by_source: Counter[str] = Counter()
        self._samples: deque[Reject] = deque(maxlen=_SAMPLES)
        self._seen: set[int] = set()
        self._lock = Lock()

    @property
    def count(self) -> int:
        with self._lock:
            return self._by_source.total()

    def samples(self) -> tuple[Reject, ...]:
        with self._lock:
            return tuple(self._samples)

    def add(self, source: str, reason: str, sample: object, identity: Hashable) -> None:
        """A row polled again, or a message replayed, has the same `identity` and counts once."""
        with self._lock:
            if (mark := hash((source, identity))) in self._seen:
                return
            if len(self._seen) < _REMEMBERED:
                self._seen.add(mark)
            self._by_source[source] += 1
            self._samples.append(reject := Reject(source, reason, repr(sample)[:_SAMPLE_LENGTH]))
            if self._by_source[source] <= _SAMPLES:
                log.info("Skipped in %s", reject)
