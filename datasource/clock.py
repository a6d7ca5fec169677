"""Two kinds of time: the server's, for lag and for "today", and elapsed time, for silence."""

import time
from collections.abc import Callable
from threading import Lock

_RESUME_GAP_SECONDS = 2
_DATABASE_PRECEDENCE_SECONDS = 60
# Readings jitter with the network; following each one would let midnight come twice.
_TOLERANCE_MILLISECONDS = 250


class Clock:
    def __init__(
        self, wall: Callable[[], float] = time.time, monotonic: Callable[[], float] = time.monotonic
    ) -> None:
        self._wall, self._monotonic = wall, monotonic
        self._lock = Lock()
        self._wall_lead = wall() - monotonic()
        self._slept = 0.0
        self._server_lead: float | None = None
        self._set_by_database_at = float("-inf")

    @property
    def is_trusted(self) -> bool:
        """Whether a server has told the time. Until then it is this computer's, which may be minutes off."""
        return self._server_lead is not None

    def elapsed(self) -> float:
        """Monotonic seconds, including time spent suspended, which shows as a jump in the wall clock."""
        with self._lock:
            monotonic = self._monotonic()
            lead = self._wall() - monotonic
            if lead - self._wall_lead > _RESUME_GAP_SECONDS:
                self._slept += lead - self._wall_lead
            self._wall_lead = lead
            return monotonic + self._slept

    def now(self) -> int:
        if self._server_lead is None:
            return round(self._wall() * 1000)
        return round(self.elapsed() * 1000 + self._server_lead)

    def set(self, server_now: int, *, by_database: bool = True) -> None:
        """A database tells its time outright. A Kafka append time is a little old, so it comes second."""
        elapsed = self.elapsed()
        if by_database:
            self._set_by_database_at = elapsed
        elif elapsed - self._set_by_database_at < _DATABASE_PRECEDENCE_SECONDS:
            return
        lead = server_now - elapsed * 1000
        if (
            self._server_lead is None
            or not -4 * _TOLERANCE_MILLISECONDS < lead - self._server_lead < _TOLERANCE_MILLISECONDS
        ):
            self._server_lead = lead


class ScriptedClock(Clock):
    """The time of a simulation or a replay."""

    def __init__(self, now: Callable[[], int]) -> None:
        super().__init__()
        self.script = now

    @property
    def is_trusted(self) -> bool:
        return True

    def now(self) -> int:
        return self.script()
