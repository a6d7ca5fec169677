"""Whether one route is fresh. It is told the time, and never reads a clock."""

from dataclasses import dataclass

from datasource.problem import Problem
from indicators.ledger.daybook import Beats, newest_beat
from indicators.model.business import Business

NEVER = float("-inf")
QUIET_TRADING_SECONDS = 15 * 60
_FIRST_BEAT_GRACE_SECONDS = 3


@dataclass(frozen=True)
class Rules:
    """In seconds."""

    stale_after: float = 15
    max_lag: float = 120
    failback_after: float = 60
    # How long every primary route must be stale before the standby job scans.
    start_after: float = 60


@dataclass(frozen=True)
class Look:
    """One successful reading of a route: beats first, then all the data that came before them."""

    began: float
    now: int
    beats: Beats
    is_clock_trusted: bool = True
    # False when only the heartbeat was probed.
    is_synced: bool = True
    # When the data last changed, where that is known. It stands in for a heartbeat.
    changed_at: int | None = None


class RouteHealth:
    """Times called `elapsed` or `…_seen` are seconds on the elapsed clock; the rest are instants."""

    def __init__(self, rules: Rules, business: Business) -> None:
        self._rules, self._business = rules, business
        self.beats: Beats = {}
        self.is_synced = False
        self.is_replaying = False
        self.awaits_heartbeat = False
        self.problem: Problem | None = None
        # How long the newest beat took to get here.
        self.lag_seconds: float | None = None
        self.last_look: Look | None = None
        self._first_look: Look | None = None
        self._first_look_seen = NEVER
        self._marks: dict[str, int] = {}
        self._beat_seen = NEVER
        self._changed_at: int | None = None

    @property
    def has_heartbeat(self) -> bool:
        return bool(self._marks) or self.awaits_heartbeat

    @property
    def as_of(self) -> int | None:
        return max(self._marks.values(), default=None) if self.has_heartbeat else self._changed_at

    @property
    def is_ready(self) -> bool:
        """Its ledger is whole, so that it can be shown, if only as stale."""
        return self.is_synced and not self.is_replaying

    def observe(self, look: Look, elapsed: float) -> None:
        if any(beat.beat_at < self.beats.get(channel, beat).beat_at for channel, beat in look.beats.items()):
            self.is_replaying = True
        # Beats can also go backwards by being replaced, as when the standby job starts over.
        self.is_replaying |= (newest_beat(look.beats) or 0) < (newest_beat(self.beats) or 0)
        # A channel seen for the first time shows life only if its beat is the newest yet.
        newest_mark = max(self._marks.values(), default=0)
        advanced = {
            name: beat.beat_at
            for name, beat in look.beats.items()
            if beat.beat_at > self._marks.get(name, newest_mark)
        }
        if advanced:
            # Date the beat as early as it can have come, so that a backlog never passes for life.
            previous_look = self.last_look.began if self.last_look else NEVER
            age = max(0, look.now - max(advanced.values())) / 1000
            self._beat_seen = max(
                self._beat_seen, previous_look, look.began - age if look.is_clock_trusted else NEVER
            )
            self._marks |= advanced
            self.lag_seconds = age if self.last_look else None
            self.is_replaying = False
        if look.changed_at is not None:
            self._changed_at = look.changed_at
        if self._first_look is None:
            self._first_look, self._first_look_seen = look, elapsed
        self.beats, self.is_synced, self.last_look, self.problem = look.beats, look.is_synced, look, None

    def note_rewind(self, earlier: Beats) -> None:
        """A beat went backwards: the job is replaying, and its values are climbing back."""
        self.is_replaying = True
        for channel, beat in earlier.items():
            self._marks[channel] = max(beat.beat_at, self._marks.get(channel, 0))

    def silence(self, elapsed: float) -> float:
        looked = self.last_look.began if self.last_look else NEVER
        return elapsed - (self._beat_seen if self.has_heartbeat else looked)

    def is_alive(self, elapsed: float, now: int) -> bool:
        if self.is_replaying or self.silence(elapsed) >= self._rules.stale_after or self._first_look is None:
            return False
        if self.has_heartbeat:
            return now - (self.as_of or 0) <= self._rules.max_lag * 1000
        quiet = self._business.trading_seconds(self._changed_at or self._first_look.now, now)
        return quiet < QUIET_TRADING_SECONDS

    def is_pending(self, elapsed: float) -> bool:
        """It has only just started, and has had no chance to fail."""
        if self.problem:
            return False
        grace = min(_FIRST_BEAT_GRACE_SECONDS, self._rules.stale_after)
        return self._first_look is None or elapsed - self._first_look_seen < grace
