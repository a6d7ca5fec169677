"""Which route is shown: a pure state machine."""

from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass, field

from datasource.health import Rules
from indicators.language import _
from indicators.model.contract import Link, RouteName
from indicators.model.doubts import Trust, Verdict
from indicators.snapshot.snapshot import Pin
from indicators.snapshot.sources import Switch

# Each time that a route fails again, the way back to it takes twice as long, up to so many times.
_MOST_DOUBLINGS = 3
# In units of `stale_after`: two moves within the first make the next wait for the second.
_RESTLESS_WITHIN, _RESTLESS_WAIT = 8, 2


@dataclass(frozen=True)
class Condition:
    is_alive: bool
    is_ready: bool
    is_pending: bool = False
    is_wavering: bool = False
    has_heartbeat: bool = True
    as_of: int | None = None
    verdict: Verdict = field(default_factory=Verdict)
    paid: int = 0

    @property
    def is_loaded(self) -> bool:
        return self.is_alive and self.is_ready

    @property
    def is_fresh(self) -> bool:
        return self.is_loaded and self.verdict.trust > Trust.STALE

    @property
    def is_steady(self) -> bool:
        return self.is_fresh and not self.is_wavering and self.verdict.trust is Trust.SOUND

    def is_worse_than(self, other: "Condition") -> bool:
        """Old figures that say so are better than smaller ones that are in doubt."""
        if other.is_fresh and self.verdict.trust is not other.verdict.trust:
            return self.verdict.trust < other.verdict.trust
        return (
            self.verdict.trust <= Trust.DOUBTED or self.verdict.is_short_so_far
        ) and self.paid < other.paid


Conditions = Mapping[RouteName, Condition]


def effective_pin(screen: Link | None, switch: Switch) -> Pin | None:
    if screen:
        return Pin(screen, "screen")
    return Pin(switch.link, "fleet") if switch.pinned else None


class Policy:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.shown: RouteName | None = None
        self.reason = ""
        self._alive_since: dict[RouteName, float] = {}
        self._has_failed: set[RouteName] = set()
        self._times_left: Counter[RouteName] = Counter()
        self._moved: deque[float] = deque(maxlen=2)
        self._began: float | None = None
        self._shown_fresh_at = 0.0
        # It is on the standby by an order, and so leaves when that is withdrawn.
        self._was_ordered = False

    def choose(
        self, conditions: Conditions, switch: Switch, pin: Pin | None, elapsed: float
    ) -> RouteName | None:
        """`conditions` lists the routes in order of preference."""
        self._began = elapsed if self._began is None else self._began
        for route, condition in conditions.items():
            if condition.is_alive and condition.verdict.trust > Trust.STALE:
                self._alive_since.setdefault(route, elapsed)
            elif self._alive_since.pop(route, None) is not None or not condition.is_pending:
                self._has_failed.add(route)
        if (
            self._moved
            and elapsed - self._moved[-1] > 2 ** (_MOST_DOUBLINGS + 1) * self._rules.failback_after
        ):
            self._times_left.clear()
        candidates = self._candidates(conditions, switch, pin)
        if self.shown in candidates:
            move = self._next(self.shown, candidates, conditions, switch, elapsed)
        else:
            move = self._first(_without_needless_standby(candidates, conditions), conditions, elapsed)
        if move:
            self.shown, self.reason = move
        self._was_ordered = self.shown is RouteName.STANDBY and (
            self._was_ordered or bool(pin) or not switch.is_master
        )
        if self.shown and conditions[self.shown].is_fresh:
            self._shown_fresh_at = elapsed
        return self.shown

    def failback_in(self, route: RouteName, elapsed: float) -> float | None:
        """Seconds until a route that failed has been steady for long enough; None while it is down."""
        if route not in self._alive_since:
            return None
        doublings = min(max(self._times_left[route] - 1, 0), _MOST_DOUBLINGS)
        wait = self._rules.failback_after * 2**doublings if route in self._has_failed else 0
        return max(0.0, float(self._alive_since[route] + wait - elapsed))

    def _candidates(self, conditions: Conditions, switch: Switch, pin: Pin | None) -> list[RouteName]:
        primary = [route for route in conditions if route.link is Link.PRIMARY]
        standby = conditions.get(RouteName.STANDBY)
        if standby is None or (pin and pin.link is Link.PRIMARY):
            return primary
        is_on_standby = self.shown is RouteName.STANDBY
        if pin:
            return [RouteName.STANDBY] if standby.is_fresh or is_on_standby else primary
        if not switch.is_master:
            # Old figures that say so are better than live ones known to be wrong.
            return [RouteName.STANDBY, *([] if switch.is_disputed and is_on_standby else primary)]
        # With no heartbeat, nothing but the switch vouches for the standby's rows.
        return [*primary, RouteName.STANDBY] if standby.has_heartbeat else primary

    def _first(
        self, candidates: list[RouteName], conditions: Conditions, elapsed: float
    ) -> tuple[RouteName, str] | None:
        reason = _("ordered by the switch or a pin") if self.shown else _("first to load")
        loading = [route for route in candidates if self._may_yet_load(conditions[route])]
        if fresh := _best_first([route for route in candidates if conditions[route].is_fresh], conditions):
            # The first frame must not be the wrong link's.
            is_early = fresh[0].link is Link.PRIMARY or elapsed - (self._began or 0) < self._rules.stale_after
            is_awaited = any(route.link is candidates[0].link is not fresh[0].link for route in loading)
            return None if self.shown is None and is_awaited and is_early else (fresh[0], reason)
        ready = [route for route in candidates if conditions[route].is_ready]
        if not ready or loading:
            return None
        newest = max(ready, key=lambda route: conditions[route].as_of or 0)
        return newest, _("{reason}, though stale", reason=reason)

    def _next(
        self,
        shown: RouteName,
        candidates: list[RouteName],
        conditions: Conditions,
        switch: Switch,
        elapsed: float,
    ) -> tuple[RouteName, str] | None:
        own, fresh = conditions[shown], [route for route in candidates if conditions[route].is_fresh]
        if RouteName.STANDBY in fresh[:1] and shown is not RouteName.STANDBY and switch.is_set_by_hand:
            return RouteName.STANDBY, _("the switch points there")
        usable = [
            route
            for route in fresh
            if route is not shown and self._may_replace(route, own, conditions, switch)
        ]
        if not own.is_fresh:
            # What stalled this route may have stalled the other, whose own verdict is still to come.
            usable = [
                each for each in usable if not (own.is_alive and conditions[each].verdict.is_short_so_far)
            ]
            moves = [
                route for route in _best_first(usable, conditions) if self._is_worth_a_move(route, elapsed)
            ]
            return self._leave(shown, moves[0], _("its route went stale"), elapsed) if moves else None
        usable = [route for route in usable if not conditions[route].verdict.is_waiting]
        is_ordered = shown is RouteName.STANDBY and switch.is_set_by_hand
        for route in _best_first(usable, conditions)[:1]:
            if conditions[route].verdict.trust > own.verdict.trust and not is_ordered:
                return self._leave(shown, route, _("its figures were in doubt"), elapsed)
        for route in (each for each in usable if fresh.index(each) < fresh.index(shown)):
            if route is RouteName.STANDBY:
                return route, _("the switch points there")
            if self.failback_in(route, elapsed) == 0:
                return route, _("it is fresh and steady")
        return None

    def _may_replace(self, route: RouteName, own: Condition, conditions: Conditions, switch: Switch) -> bool:
        other = conditions[route]
        is_recalled = self._was_ordered and switch.is_master and not other.verdict.is_doubted_by_own_link
        if other.is_worse_than(own) and not is_recalled:
            return False
        if route is RouteName.STANDBY and switch.is_master and own.is_loaded:
            # Warming the standby to compare it switches no screen.
            return own.verdict.is_doubted_by_own_link
        # A replay makes a route stale at once, while its last good figures may be the newest there are.
        return own.is_ready or (other.as_of or 0) >= (own.as_of or 0)

    def _is_worth_a_move(self, route: RouteName, elapsed: float) -> bool:
        """On an overloaded machine every route goes stale in turn, and moving only adds to the load."""
        unit = self._rules.stale_after
        if len(self._moved) < 2 or elapsed - self._moved[0] > _RESTLESS_WITHIN * unit:
            return True
        return elapsed - min(self._alive_since[route], self._shown_fresh_at) >= _RESTLESS_WAIT * unit

    def _leave(
        self, shown: RouteName, route: RouteName, reason: str, elapsed: float
    ) -> tuple[RouteName, str]:
        self._times_left[shown] += 1
        self._has_failed.add(shown)
        self._alive_since.pop(shown, None)
        self._moved.append(elapsed)
        return route, reason

    @staticmethod
    def _may_yet_load(condition: Condition) -> bool:
        return not condition.is_loaded and (condition.is_pending or condition.is_alive)


def _best_first(routes: list[RouteName], conditions: Conditions) -> list[RouteName]:
    return sorted(routes, key=lambda route: -conditions[route].verdict.trust)


def _without_needless_standby(routes: list[RouteName], conditions: Conditions) -> list[RouteName]:
    """One that is not preferred is left out, unless the primary is down or doubts itself."""
    is_served = any(
        each.is_loaded and not each.verdict.is_doubted_by_own_link
        for each in map(conditions.__getitem__, routes[:-1])
    )
    return routes[:-1] if is_served and routes[-1] is RouteName.STANDBY else routes
