"""Keeps chosen days of a ledger equal to one table, reading as little as it can.

An `updated_at` cursor brings most changes. It misses deletes and late commits, so checksums look for those.
"""

import time
from collections.abc import Callable, Collection
from datetime import date

import sqlalchemy as sa

from datasource.sql.indicator_table import Checksum, IndicatorTable
from indicators.ledger import Ledger

# How late a transaction may commit and still be seen at once. SQLite has one writer, so none is late.
_OVERLAP_MILLISECONDS = 5000
_EMBEDDED_OVERLAP_MILLISECONDS = 1
# When a fleet falls back together and the server slows, each board checks less per poll.
_BACKLOG_SECONDS = 0.2


class Mirror:
    def __init__(self, table: IndicatorTable, ledger: Ledger, current_slot: Callable[[date], int]) -> None:
        self.table, self._ledger, self._current_slot = table, ledger, current_slot
        self._overlap = _EMBEDDED_OVERLAP_MILLISECONDS if table.is_embedded else _OVERLAP_MILLISECONDS
        self.last_update: int | None = None
        self._update_seen = 0
        self._floor: int | None = None
        self._turn = 0
        self._backlog: list[tuple[date, range]] = []
        # Checksums that the ledger cannot match, as when a row is rejected. They need no second reading.
        self._excused: dict[tuple[date, range], tuple[Checksum, Checksum]] = {}

    def resume_from(self, instant: int, days: Collection[date]) -> None:
        """The ledger was right at `instant`, by another route's account.

        Its hours are checked as time allows.
        """
        self._floor = instant - self._overlap
        self._backlog = self._hours(days)

    def forget_cursor(self) -> None:
        self._floor = None

    def follow(
        self, connection: sa.Connection, days: Collection[date], now: int, before: date | None
    ) -> tuple[bool, bool]:
        """Apply what changed since the last call. Returns whether anything did, and whether that was all."""
        if not self.table.has_cursor:
            return False, False
        newest, floor = self.table.last_update(connection, now), self._floor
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

    def audit(self, connection: sa.Connection, day: date, right_at: int | None) -> bool:
        """Check a whole day.

        Hours written since `right_at` are read again even if their sums are the same.
        """
        spans = self.table.spans(connection, day, self._current_slot(day))
        return any([self._audit(connection, day, slots, right_at) for slots in spans])  # noqa: C419

    def audit_next_hours(self, connection: sa.Connection, days: Collection[date]) -> bool:
        """Check one hour, taking each in turn; or more, while there is a backlog."""
        self._excused = {place: sums for place, sums in self._excused.items() if place[0] in days}
        self._backlog = [place for place in self._backlog if place[0] in days]
        if self._backlog:
            changed, deadline = False, time.monotonic() + _BACKLOG_SECONDS
            while self._backlog and time.monotonic() < deadline:
                changed |= self._audit(connection, *self._backlog.pop())
            return changed
        self._turn, turns = self._turn + 1, self._hours(days)
        day, slots = turns[-self._turn % len(turns)]
        return (
            self._audit(connection, day, slots)
            if self.table.has_cursor
            else self._reload(connection, day, slots)
        )

    def _hours(self, days: Collection[date]) -> list[tuple[date, range]]:
        return [(day, slots) for day in sorted(days) for slots in self.table.hours(self._current_slot(day))]

    def _audit(self, connection: sa.Connection, day: date, slots: range, right_at: int | None = None) -> bool:
        theirs, written = self.table.checksum(connection, day, slots)
        ours = self._checksum(day, slots)
        is_rewritten = right_at is not None and written is not None and written >= right_at - self._overlap
        if not is_rewritten and (theirs == ours or self._excused.get((day, slots)) == (theirs, ours)):
            return False
        changed = self._reload(connection, day, slots)
        if theirs != (ours := self._checksum(day, slots)):
            self._excused[day, slots] = (theirs, ours)
        return changed

    def _checksum(self, day: date, slots: range) -> Checksum:
        return self.table.checksum_of(self._ledger.sheets(day).get(self.table.indicator), slots)

    def _reload(self, connection: sa.Connection, day: date, slots: range) -> bool:
        return self._ledger.replace(self.table.read(connection, day, slots), day, slots)
