"""What people have done about the flags, and what a desk missed while it was offline."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from indicators.anomalies.findings import Flag
from indicators.model.dimensions import Scope

LONGEST_NOTE = 500


@dataclass(frozen=True)
class Note:
    """A store's newest note of the day decides whether it is handled."""

    id: str
    day: date
    store_id: str
    # The flag that it answers. A store that goes wrong in another way needs another call.
    flag: str
    is_handled: bool
    text: str
    by: str
    at: int
    is_shared: bool = True


@dataclass(frozen=True)
class Sighting:
    """What a live desk last showed of one day and scope. `flags` has kinds by store id."""

    at: int
    day: date
    region: str | None
    channel: str | None
    amount: int
    flags: Mapping[str, str]


@dataclass(frozen=True)
class CatchUp:
    since: int
    until: int
    sold: int
    # Store ids.
    raised: frozenset[str]
    cleared: frozenset[str]
    noted: frozenset[str]

    @property
    def stores(self) -> frozenset[str]:
        return self.raised | self.cleared | self.noted


@dataclass(frozen=True)
class DeskState:
    """Stores are named by id."""

    watched: frozenset[str] = frozenset()
    snoozed_until: Mapping[str, int] = field(default_factory=dict)
    notes: Mapping[str, Note] = field(default_factory=dict)
    # Notes reach colleagues once the database answers. False when this account may not share them.
    can_share: bool = False
    catch_up: CatchUp | None = None
    notifies: bool = True
    # Every note on the one store in view, newest first; and saved filters, by name.
    log: tuple[Note, ...] = ()
    saved: Mapping[str, Scope] = field(default_factory=dict)

    def handling(self, store_id: str, flag: Flag | None) -> Note | None:
        note = self.notes.get(store_id)
        if note is None or not note.is_handled:
            return None
        if flag is None:
            return note
        has_stopped_since = flag.kind == "silent" and (
            note.flag != "silent" or (flag.silent_since or 0) > note.at
        )
        has_turned = not note.flag or (flag.kind == "high") != (note.flag == "high")
        return None if has_stopped_since or has_turned else note

    def needs_call(self, store_id: str, flag: Flag | None) -> bool:
        return flag is not None and store_id not in self.snoozed_until and not self.handling(store_id, flag)


def catch_up(before: Sighting, now: Sighting, notes: Mapping[str, Note]) -> CatchUp | None:
    """None unless both are of the same day and scope."""
    if (before.day, before.region, before.channel) != (now.day, now.region, now.channel):
        return None
    return CatchUp(
        before.at,
        now.at,
        now.amount - before.amount,
        frozenset(store for store, kind in now.flags.items() if before.flags.get(store) != kind),
        frozenset(before.flags.keys() - now.flags.keys()),
        frozenset(store for store, note in notes.items() if note.is_shared and note.at > before.at),
    )
