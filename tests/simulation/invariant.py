"""Once a witness or known loss has shown a total wrong for 2 × `stale_after`, it is marked or gone."""

from collections import deque
from typing import NamedTuple

from indicators.snapshot.snapshot import State
from tests.simulation.shape import RULES, STEP
from tests.simulation.world import day_of

_STEPS = round(2 * RULES.stale_after / STEP) + 1
# A doubt under 0.1% need not mark the figure. A correction can hide as much as one order.
_MINOR, _ORDER = 0.001, 200
# With no witness but the board's own earlier figures, a smaller fall may be a correction.
_FALL = 0.1


class Instant(NamedTuple):
    day: str
    truth: int
    # Paid sales on screen, if they pass for right.
    live: int | None
    route: str | None
    # Paid sales in each copy that the board could read, and that is up to date by its heartbeat.
    copies: dict
    garbled: set


class Invariant:
    def __init__(self, world):
        self._world, self._window = world, deque(maxlen=_STEPS)
        self._most = {}

    def restart(self):
        self._window.clear()
        self._most = {}

    def check(self, board, standby):
        """Returns why the figure on screen breaks it, or None."""
        world, status = self._world, board.status()
        day, is_partial = day_of(world.now()), any(each.is_overdue for each in status.delays)
        is_live = status.state is State.LIVE and not status.doubt and not is_partial
        kafka = world.copies.get("kafka")
        now = Instant(
            day,
            world.true_paid(),
            board.book.paid // 10_000 if is_live else None,
            status.route,
            dict(self._copies(day, standby)) if board.book and not status.is_remembered else {},
            {key for name, key in kafka.garbled if name == world.shape.indicators[0]} if kafka else set(),
        )
        self._window.append(now)
        if now.live is None:
            return None
        if now.live <= now.truth:
            self._most[day] = max(self._most.get(day, 0), now.live)
        if len(self._window) < _STEPS or self._window[0].day != day:
            return None
        return self._too_low(now) or self._too_high(now)

    def _copies(self, day, standby):
        world = self._world
        for route, copy in (world.copies | ({"standby": standby} if standby else {})).items():
            server = world.topics if route == "kafka" else world.tables
            beats = [each["beat_at"] for each in copy.last_beat.values()]
            is_fresh = not world.shape.has_heartbeat or (
                beats and world.now() - min(beats) < RULES.stale_after * 1000 - 4000
            )
            if is_fresh and not server.is_down and not getattr(server, "is_slow", False):
                yield from (((route, name), copy.held.paid(name, day)) for name in copy.names)

    def _witnesses(self):
        """Copies that should equal the headline, with their sums through the whole window."""
        for place in self._window[0].copies:
            sums = [each.copies.get(place) for each in self._window]
            if None not in sums and self._should_be_equal(place):
                yield place, sums

    def _should_be_equal(self, place):
        headline = self._world.shape.indicators[0]
        return place[1] == headline or "store_hour" in (headline, place[1])

    def _too_low(self, now):
        margin = max(each.live or 0 for each in self._window) * (1 + _MINOR) + _ORDER
        if min(each.truth for each in self._window) <= margin:
            return None
        for place, sums in self._witnesses():
            # A copy with more than was ever sold shows nothing.
            if margin < min(sums) <= now.truth + _ORDER:
                return f"{now.live} is live, and {place} has held {min(sums)} or more"
        if all(
            each.live is not None and each.live < (1 - _FALL) * self._most.get(now.day, 0) - _ORDER
            for each in self._window
        ):
            return f"{now.live} is live, after a fall from {self._most[now.day]}"
        return self._stalled(now) or self._lost(now)

    def _stalled(self, now):
        """A coarse feed's parts need not equal its total, but they should not rise without it."""
        if any(each.live != now.live for each in self._window):
            return None
        for place in now.copies:
            sums = [each.copies.get(place) for each in self._window]
            # A copy that is lower is only catching up with sales that the total has.
            if None in sums or sums[0] < now.live:
                continue
            if sums == sorted(sums) and len(set(sums[: _STEPS // 3])) > 3:
                return f"{now.live} is live, and has stood still while {place} rose"
        return None

    def _lost(self, now):
        keys = set.intersection(*(each.garbled for each in self._window))
        is_keyed = (
            self._world.topics
            and self._world.topics.garbling.get(self._world.shape.indicators[0]) == "commas"
        )
        is_unwitnessed = (
            len(now.copies) == 1
            and not self._world.shape.has_control_total
            and all(each.route == "stream" for each in self._window)
        )
        if is_keyed and is_unwitnessed and any(key[0].startswith(now.day) for key in keys):
            return f"{now.live} is live, though records of known keys were rejected"
        return None

    def _too_high(self, now):
        """Only a witness with a heartbeat has promised to be up to date."""
        if not self._world.shape.has_heartbeat or any(
            each.live is None or each.live - each.truth < _FALL * each.truth + _ORDER for each in self._window
        ):
            return None
        for place, sums in self._witnesses():
            if all(
                0.98 * each.truth <= held <= each.truth for each, held in zip(self._window, sums, strict=True)
            ):
                return f"{now.live} is live, and {place} has been right with {sums[-1]}"
        return None
