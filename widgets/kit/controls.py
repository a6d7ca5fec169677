"""What a window may ask of the application."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Protocol

from PySide6.QtGui import QImage

from indicators.details.members import MemberProfile, Segment
from indicators.model.business import Campaign, Event
from indicators.model.contract import Link
from indicators.model.dimensions import Closure, Scope, TargetKey
from indicators.model.query import Query
from indicators.snapshot.snapshot import Snapshot
from indicators.snapshot.sources import Switch
from widgets.content.table import Table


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
class DeskControls:
    """Stores are named by id. The last argument turns a thing on or off."""

    watch: Callable[[str, bool], Refusal | None]
    snooze: Callable[[str, bool], Refusal | None]
    # What was on screen, the store, and the note.
    mark: Callable[[Snapshot, str, str, bool], Refusal | None]
    set_notifying: Callable[[bool], Refusal | None]
    dismiss_catch_up: Callable[[], None]
    # Under a name. None deletes it.
    keep_filter: Callable[[str, Scope | None], Refusal | None]


@dataclass(frozen=True)
class ViewControls:
    saved: Callable[[], Mapping[str, Query]]
    # Under a name. None deletes it.
    keep: Callable[[str, Query | None], Refusal | None]
    # These two take a file's path.
    write: Callable[[str, Query], Refusal | None]
    read: Callable[[str], Query | Refusal]


@dataclass(frozen=True)
class PlanControls:
    # Zero takes the target away.
    set_target: Callable[[TargetKey, int], Awaitable[Refusal | None]]
    add: Callable[[Campaign | Event], Awaitable[Refusal | None]]
    remove: Callable[[Campaign | Event], Awaitable[Refusal | None]]


@dataclass(frozen=True)
class CalendarControls:
    # Adds the first closures, and removes the second.
    change: Callable[[Sequence[Closure], Sequence[Closure]], Awaitable[Refusal | None]]
    # Those from a file cannot be removed.
    is_own: Callable[[Closure], bool]
    # A sentence that says who will see a change.
    for_whom: str


class SegmentControls(Protocol):
    def saved(self) -> Mapping[str, Segment]: ...

    def keep(self, name: str, segment: Segment | None) -> Refusal | None:
        """None deletes it."""

    async def count(
        self, snapshot: Snapshot, segment: Segment, *, by_tier: bool = False
    ) -> MemberProfile | Refusal: ...

    async def export(self, snapshot: Snapshot, segment: Segment, name: str) -> int | Refusal:
        """Gives the number of ids that it saved."""


@dataclass(frozen=True)
class DetailControls:
    # These two take a page's name.
    read_again: Callable[[str], None]
    cancel: Callable[[str], None]
    segments: SegmentControls


@dataclass(frozen=True)
class Export:
    """A page as it is on screen."""

    page: str
    snapshot: Snapshot
    picture: QImage
    # Its lists as they are sorted and searched, and the words for how they were narrowed down.
    tables: Sequence[Table] = ()
    narrowed: Sequence[str] = ()


@dataclass(frozen=True)
class Controls:
    snapshot: Callable[[], Snapshot]
    set_query: Callable[[Query], None] = lambda _query: None
    # None releases the pin.
    pin: Callable[[Link | None], Refusal | None] = lambda _link: None
    # Says which page is open, since some need reading of their own.
    show_page: Callable[[str], None] = lambda _page: None
    # Says which a wall will turn to next, so that it is read by then.
    prepare_page: Callable[[str], None] = lambda _page: None
    # Pages that this source does not have.
    lacking: Collection[str] = ()
    details: DetailControls | None = None
    fleet: FleetControls | None = None
    plans: PlanControls | None = None
    calendar: CalendarControls | None = None
    # Takes the reason, and gives a sentence that says for whom the correction was accepted.
    accept: Callable[[str], Awaitable[str | Refusal]] | None = None
    # Marks figures that are not real, or not now.
    label: str = ""
    demo_actions: Mapping[str, Callable[[], None]] = field(default_factory=dict)
    desk: DeskControls | None = None
    views: ViewControls | None = None
    # Saves to a path whose suffix names the format.
    export: Callable[[Export, str], Awaitable[Refusal | None]] | None = None
    # Opens files that were dropped on a desk, in a window of their own.
    open_files: Callable[[Sequence[Path]], None] | None = None
    # The days that order files have. None for a live source.
    file_days: Sequence[date] | None = None
    # A count that moves when sales arrive. It is far cheaper than a snapshot.
    arrivals: Callable[[], int] | None = None
