"""What judging finds."""

from dataclasses import dataclass
from datetime import date
from enum import IntEnum
from typing import Literal

from indicators.arrays import Floats, Ints, Mask
from indicators.model.business import BaselineKind

FlagKind = Literal["silent", "low", "high", "fallen", "slipping"]
Unjudged = Literal["no_stores", "loading", "no_history", "few_peers", "too_early", "narrowed", "day_off"]
Level = Literal["chain", "region", "channel"]
YardstickKind = Literal["weeks"] | BaselineKind


class Standing(IntEnum):
    """Why a store with no flag has none."""

    NORMAL = 0
    TOO_SMALL = 1
    NOT_JUDGED = 2
    OUT_OF_HOURS = 3
    NEW = 4
    LATE_CHANNEL = 5
    IN_INCIDENT = 6
    CLOSED = 7
    DAY_OFF = 8


@dataclass(frozen=True)
class Flag:
    """For `silent`, the figures cover the time since the last sale, which is None if there was none."""

    store: int
    kind: FlagKind
    # Sales above (+) or below (−) what was expected: an estimate.
    money: int
    # Sales as a share of what was expected.
    ratio: float
    # These two are None when the feed has no order counts.
    orders: int | None = None
    expected_orders: float | None = None
    silent_since: int | None = None
    # For `fallen`: its rank on the paired day, and now.
    ranks: tuple[int, int] | None = None
    # For `slipping`, whose figures cover all the days since this one.
    since: date | None = None
    # It is slipping, but has sold all that was expected of it today.
    is_well_today: bool = False

    @property
    def is_about_order_size(self) -> bool:
        """Whether the size of its orders explains more of the gap than their number."""
        if not self.orders or not self.expected_orders:
            return False
        return abs(self.orders / self.expected_orders - 1) < abs(self.ratio - 1) / 2


@dataclass(frozen=True)
class Incident:
    """Many stores that fail together, reported once."""

    level: Level
    id: str
    name: str
    kind: Literal["down", "low"]
    stores: int
    money: int
    ratio: float
    since: int | None
    regions: frozenset[str]


@dataclass(frozen=True)
class Yardstick:
    """The days that stores are compared with."""

    kind: YardstickKind
    days: tuple[date, ...]
    has_hours: bool
    has_orders: bool


@dataclass(frozen=True, eq=False)
class Expected:
    """By lane: one store in one channel, or a whole store, whose `channel` is then None."""

    store: Ints
    channel: Ints | None
    is_known: Mask
    has_orders: Mask
    # Slots × lanes, in orders: up to the cut, and for whole hours through to the end of the day.
    so_far: Floats
    whole_day: Floats
    # What an order is expected to add to the headline.
    worth: Floats
    # By store: the squared spread of one hour, beyond counting noise.
    dispersion: Floats


@dataclass(frozen=True, eq=False)
class Anomalies:
    """Silences come first, and then the most money missed. `standings` is indexed by store number."""

    standings: Ints
    unjudged: Unjudged | None = None
    flags: tuple[Flag, ...] = ()
    incidents: tuple[Incident, ...] = ()
    yardstick: Yardstick | None = None
    expected: Expected | None = None
