"""Counts the messages and rows that were skipped, beside those that were not, and keeps a few as samples."""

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


@dataclass(frozen=True)
class Tally:
    accepted: int
    rejected: int
    last_reason: str


class Rejects:
    def __init__(self) -> None:
        self._rejected: Counter[str] = Counter()
        self._accepted: Counter[str] = Counter()
        self._reasons: dict[str, str] = {}
        self._samples: deque[Reject] = deque(maxlen=_SAMPLES)
        self._seen: set[int] = set()
        self._lock = Lock()

    @property
    def count(self) -> int:
        with self._lock:
            return self._rejected.total()

    def samples(self) -> tuple[Reject, ...]:
        with self._lock:
            return tuple(self._samples)

    def tally(self, source: str) -> Tally:
        with self._lock:
            return Tally(self._accepted[source], self._rejected[source], self._reasons.get(source, ""))

    def accept(self, source: str, count: int) -> None:
        with self._lock:
            self._accepted[source] += count

    def add_unsampled(self, source: str, count: int) -> None:
        with self._lock:
            self._rejected[source] += count

    def add(self, source: str, reason: str, sample: object, identity: Hashable) -> None:
        """A row polled again, or a message replayed, has the same `identity` and counts once."""
        with self._lock:
            if (mark := hash((source, identity))) in self._seen:
                return
            if len(self._seen) < _REMEMBERED:
                self._seen.add(mark)
            self._rejected[source] += 1
            self._reasons[source] = reason
            self._samples.append(reject := Reject(source, reason, repr(sample)[:_SAMPLE_LENGTH]))
            if self._rejected[source] <= _SAMPLES:
                log.info("Skipped in %s", reject)
