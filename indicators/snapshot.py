"""All that a screen or a report is given: the figures, and how far they can be trusted."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Literal

from indicators.business import Business
from indicators.contract import Link, RouteName
from indicators.dimensions import Channel, Scope
from indicators.figures import Figures


class State(StrEnum):
    LOADING = "loading"
    LIVE = "live"
    STALE = "stale"
    CLOSED = "closed"


@dataclass(frozen=True)
class Pin:
    link: Link
    by: Literal["screen", "fleet"]


@dataclass(frozen=True)
class ChannelDelay:
    """A channel whose orders are in only through `through`. Overdue, it makes the total partial."""

    channel: Channel
    through: int
    is_overdue: bool


@dataclass(frozen=True)
class Status:
    state: State
    now: int
    route: RouteName | None = None
    as_of: int | None = None
    has_heartbeat: bool = True
    pin: Pin | None = None
    has_standby: bool = False
    delays: tuple[ChannelDelay, ...] = ()
    rejected: int = 0
    # Whole sentences, each naming what is wrong.
    problems: tuple[str, ...] = ()
    progress: float | None = None
    is_loading_history: bool = False
    # Nothing more is awaited: the best route has had its chance, and history is in.
    is_settled: bool = False

    @property
    def age_seconds(self) -> float | None:
        return None if self.as_of is None else max(0, self.now - self.as_of) / 1000


@dataclass(frozen=True)
class Snapshot:
    business: Business
    day: date
    scope: Scope
    status: Status
    figures: Figures | None = None

    @property
    def is_today(self) -> bool:
        is_live_source = self.status.route is not RouteName.FILE
        return is_live_source and self.day == self.business.calendar.day_of(self.status.now)
