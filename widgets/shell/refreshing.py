"""When a window takes its next snapshot: at once for a sale after a lull, and seldom while nothing sells."""

import time

from indicators.snapshot.snapshot import Snapshot

_STARTING_MILLISECONDS = 50
# Summing and painting more often than this would take a whole core at a large chain's peak.
_CHANGING_MILLISECONDS = 80
_STILL_MILLISECONDS = 200
# A stream job sends its sums in bursts. Between them, only a counter is looked at.
_LOOKING_MILLISECONDS = 20
_RESTS_AFTER_SECONDS = 5


class Refreshing:
    def __init__(self) -> None:
        self.milliseconds_to_wait = _STARTING_MILLISECONDS
        self._taken_at = self._busy_at = float("inf")
        self._arrivals: int | None = None
        # Until then, only a record that has arrived makes a snapshot due.
        self._looks_until = 0.0

    @property
    def seconds_since_snapshot(self) -> float:
        return time.time() - self._taken_at

    def note_snapshot(self) -> None:
        self._taken_at = time.time()

    def look(self, arrivals: int | None, *, is_busy: bool) -> bool:
        """Whether a snapshot is due. `arrivals` counts the records read so far, if the source has any."""
        now, has_news = time.time(), arrivals != self._arrivals
        self._arrivals = arrivals
        if has_news or is_busy or arrivals is None:
            self._busy_at = now
        if self._is_resting:
            # Only the clock moves.
            self.milliseconds_to_wait = _STILL_MILLISECONDS
            return int(now) != int(self._taken_at)
        return has_news or time.monotonic() >= self._looks_until

    def plan(self, before: Snapshot, after: Snapshot) -> None:
        """Call it with each snapshot that was due."""
        self._looks_until = 0.0
        if after.figures is None and not after.status.is_settled:
            self.milliseconds_to_wait = _STARTING_MILLISECONDS
        elif after.status.is_catching_up:
            self.milliseconds_to_wait = _STILL_MILLISECONDS
        elif after.figures is not before.figures:
            self.milliseconds_to_wait = _CHANGING_MILLISECONDS
        elif self._arrivals is None or self._is_resting:
            self.milliseconds_to_wait = _STILL_MILLISECONDS
        else:
            self.milliseconds_to_wait = _LOOKING_MILLISECONDS
            self._looks_until = time.monotonic() + _STILL_MILLISECONDS / 1000

    @property
    def _is_resting(self) -> bool:
        return time.time() - self._busy_at > _RESTS_AFTER_SECONDS
