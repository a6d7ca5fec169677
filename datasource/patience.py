"""Whether waiting longer is likely to bring a better route, a first beat or missing history."""

from datasource.feed import Feed
from indicators.contract import RouteName
from indicators.snapshot import State


def can_load_history(feed: Feed) -> bool:
    if feed.sql and RouteName.TABLES in feed.routes:
        return not feed.sql.history.health.problem and not feed.sql.history.health.is_replaying
    return bool(feed.stream and not feed.stream.health.problem and feed.stream.health.is_ready)


def has_no_route_left(feed: Feed) -> bool:
    is_silent = all(
        route.health.problem for name, route in feed.routes.items() if name is not RouteName.STANDBY
    )
    standby = feed.conditions.get(RouteName.STANDBY)
    is_usable = standby and standby.is_alive and (standby.has_heartbeat or not feed.switch.is_master)
    return is_silent and not (is_usable or (standby and standby.is_pending))


def has_had_its_chance(feed: Feed, state: State, waited: float) -> bool:
    """For a board that has figures from one of its routes."""
    if state is State.CLOSED or waited >= feed.source.rules.stale_after:
        return True
    if state is not State.LIVE or feed.policy.shown is None:
        return False
    routes = list(feed.conditions)
    better = routes[: routes.index(feed.policy.shown)] if feed.switch.is_master and not feed.pin else []
    return not any(feed.conditions[name].is_pending and not feed.conditions[name].is_fresh for name in better)
