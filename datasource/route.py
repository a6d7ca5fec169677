"""What the feed needs of any route."""

from datetime import date
from typing import Protocol

from datasource.health import RouteHealth
from indicators.contract import RouteName
from indicators.daybook import DayBook


class Route(Protocol):
    name: RouteName
    health: RouteHealth
    # Whether a heartbeat topic or table exists, even an empty one.
    offers_heartbeat: bool
    # Faults that leave the route working.
    notices: tuple[str, ...]

    def book(self, day: date) -> DayBook | None:
        """None unless the route holds the whole of that day so far."""
