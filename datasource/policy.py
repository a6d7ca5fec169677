"""Which route is shown: a pure state machine."""

from collections.abc import Mapping
from dataclasses import dataclass

from datasource.health import Rules
from indicators.contract import Link, RouteName
from indicators.language import _
from indicators.snapshot import Pin
from indicators.sources import Switch


@dataclass(frozen=True)
class Condition:
    is_alive: bool
    is_ready: bool
    is_pending: bool = False
    is_wavering: bool = False
    has_heartbeat: bool = True
    as_of: int | None = None

    @property
    def is_fresh(self) -> bool:
        return self.is_alive and self.is_ready

    @property
    def is_steady(self) -> bool:
        return self.is_fresh and not self.is_wavering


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

    def choose(
        self, conditions: Conditions, switch: Switch, pin: Pin | None, elapsed: float
    ) -> RouteName | None:
        """`conditions` lists the routes in order of preference."""
        for route, condition in conditions.items():
            if condition.is_alive:
                self._alive_since.setdefault(route, elapsed)
            elif self._alive_since.pop(route, None) is not None or not condition.is_pending:
                self._has_failed.add(route)
        if move := self._next(self._candidates(conditions, switch, pin), conditions, switch, elapsed):
            self.shown, self.reason = move
        return self.shown

    def failback_in(self, route: RouteName, elapsed: float) -> float | None:
        """Seconds until a route that failed has been steady for long enough; None while it is down."""
        if route not in self._alive_since:
            return None
        wait = self._rules.failback_after if route in self._has_failed else 0
        return max(0.0, self._alive_since[route] + wait - elapsed)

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

    def _next(
        self, candidates: list[RouteName], conditions: Conditions, switch: Switch, elapsed: float
    ) -> tuple[RouteName, str] | None:
        fresh = [route for route in candidates if conditions[route].is_fresh]
        if self.shown not in candidates:
            reason = _("ordered by the switch or a pin") if self.shown else _("first to load")
            awaits_standby = candidates[:1] == [RouteName.STANDBY] and self._may_yet_load(
                conditions[candidates[0]]
            )
            if fresh and not (awaits_standby and self.shown is None):
                return fresh[0], reason
            ready = [route for route in candidates if conditions[route].is_ready]
            if not ready or any(self._may_yet_load(conditions[route]) for route in candidates):
                return None
            return max(ready, key=lambda route: conditions[route].as_of or 0), _(
                "{reason}, though stale", reason=reason
            )
        if self.shown not in fresh:
            own = conditions[self.shown]
            # A replay makes a route stale at once, while its last good figures may be the newest there are.
            fresh = [
                route for route in fresh if own.is_ready or (conditions[route].as_of or 0) >= (own.as_of or 0)
            ]
            return (fresh[0], _("its route went stale")) if fresh else None
        for route in fresh[: fresh.index(self.shown)]:
            if route is RouteName.STANDBY:
                return route, _("the switch points there")
            if self.failback_in(route, elapsed) == 0:
                return route, _("it is fresh and steady")
        return None

    @staticmethod
    def _may_yet_load(condition: Condition) -> bool:
        return not condition.is_fresh and (condition.is_pending or condition.is_alive)
