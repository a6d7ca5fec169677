"""What a window may ask of the application."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field

from indicators.contract import Link
from indicators.dimensions import Scope
from indicators.snapshot import Snapshot
from indicators.sources import Switch


@dataclass(frozen=True)
class Refusal:
    reason: str


@dataclass(frozen=True)
class FleetControls:
    # The switch as it is, if this account may change it.
    check: Callable[[], Awaitable[Switch | Refusal]]
    undo_target: Callable[[], Awaitable[Switch | Refusal]]
    # The position wanted, the reason, and the position it was decided on. Gives the row as read back.
    order: Callable[[Switch, str, Switch], Awaitable[Switch | Refusal]]
    warm: Callable[[], Awaitable[Refusal | None]]
    stop_warming: Callable[[], Awaitable[Refusal | None]]


@dataclass(frozen=True)
class Controls:
    snapshot: Callable[[], Snapshot]
    set_scope: Callable[[Scope], None]
    # None releases the pin.
    pin: Callable[[Link | None], Refusal | None]
    # Turns the costlier reading behind the Sources page on and off. None if there is no such page.
    report_sources: Callable[[bool], None] | None = None
    fleet: FleetControls | None = None
    # Marks figures that are not real, or not now.
    label: str = ""
    demo_actions: Mapping[str, Callable[[], None]] = field(default_factory=dict)
