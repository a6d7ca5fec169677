"""Keeps chosen days of a ledger equal to one table, reading as little as it can.

An `updated_at` cursor brings most changes. It misses deletes and late commits, so checksums look for those.
"""

from collections.abc import Callable, Collection
from datetime import date

import sqlalchemy as sa

from datasource.sql.indicator_table import Checksum, IndicatorTable
from indicators.calendar import SLOTS
from indicators.ledger import Ledger

# How late a transaction may commit and still be seen at once. SQLite has one writer, so none is late.
_OVERLAP_MILLISECONDS = 5000
_EMBEDDED_OVERLAP_MILLISECONDS = 1


class Mirror:
    def __init__(self, table: IndicatorTable, ledger: Ledger, current_slot: Callable[[date], int]) -> None:
        self.table, self._ledger, self._current_slot = table, ledger, current_slot
        self._overlap = _EMBEDDED_OVERLAP_MILLISECONDS if table.is_embedded else _OVERLAP_MILLISECONDS
        self.last_update: int | None = None
        self._update_seen = 0
        self._floor: int | None = None
        self._turn = 0
        # Checksums that the ledger cannot match, as when a row is rejected. They need no second reading.
        self._excused: dict[tuple[date, range], tuple[Checksum, Checksum]] = {}

    def rewind_to(self, instant: int | None) -> None:
        """None leaves everything so far to a full audit."""
        self._floor = None if instant is None else instant - self._overlap

    def follow(
        self, connection: sa.Connection, days: Collection[date], now: int, before: date | None
    ) -> tuple[bool, bool]:
        """Apply what changed since the last call. Returns whether anything did, and whether that was all."""
        if not self.table.has_cursor:
            return False, False
        newest, floor = self.table.last_update(connection), self._floor
        if newest != self.last_update:
            self.last_update, self._update_seen = newest, now
        if newest is None:
            self._floor = None
            return False, False
        # The overlap shrinks as a quiet table's last write recedes, so that it is not read for ever.
        settled = min(now - self._update_seen, self._overlap + 1)
        self._floor = min(newest + settled, now) - self._overlap
        if floor is None or not days:
            return False, not days
        if floor > newest:
            return False, True
        batch = self.table.changes(connection, floor, before)
        if batch is None:
            return False, False
        return self._ledger.apply(batch, days.__contains__), True

    def load(self, connection: sa.Connection, day: date, between_statements: Callable[[], None]) -> None:
        for slots in self.table.spans(connection, day, self._current_slot(day)):
            self._reload(connection, day, slots)
            between_statements()

    def audit(self, connection: sa.Connection, day: date) -> bool:
        spans = self.table.spans(connection, day, self._current_slot(day))
        return any([self._audit(connection, day, slots) for slots in spans])  # noqa: C419

    def audit_next_hour(self, connection: sa.Connection, days: Collection[date]) -> bool:
        """Check one hour, taking each in turn."""
        turns = [(day, slots) for day in sorted(days) for slots in self._hours(day)]
        self._turn += 1
        self._excused = {place: sums for place, sums in self._excused.items() if place[0] in days}
        day, slots = turns[-self._turn % len(turns)]
        return (
            self._audit(connection, day, slots)
            if self.table.has_cursor
            else self._reload(connection, day, slots)
        )

    def _hours(self, day: date) -> list[range]:
        if not self.table.indicator.has_hours:
            return [self.table.whole_day]
        current = self._current_slot(day)
        return [*(range(slot, slot + 1) for slot in range(current)), range(current, SLOTS)]

    def _audit(self, connection: sa.Connection, day: date, slots: range) -> bool:
        theirs = self.table.checksum(connection, day, slots)
        if theirs == (ours := self._checksum(day, slots)) or self._excused.get((day, slots)) == (
            theirs,
            ours,
        ):
            return False
        changed = self._reload(connection, day, slots)
        if theirs != (ours := self._checksum(day, slots)):
            self._excused[day, slots] = (theirs, ours)
        return changed

    def _checksum(self, day: date, slots: range) -> Checksum:
        return self.table.checksum_of(self._ledger.sheets(day).get(self.table.indicator), slots)

    def _reload(self, connection: sa.Connection, day: date, slots: range) -> bool:
        return self._ledger.replace(self.table.read(connection, day, slots), day, slots)
