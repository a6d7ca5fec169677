"""Which slices of an order system need scanning again."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from typing import Any

import sqlalchemy as sa

from datasource.decode import values
from indicators.model.calendar import ONE_DAY, Calendar
from pipeline.scan.branches import Branch
from pipeline.scan.reader import Scan

# How late a transaction may commit and still be seen at once. Reconciliation finds any later.
_OVERLAP = timedelta(seconds=15)
# With no `updated_at`, lines are looked for this far back: beyond a marketplace's usual delay.
_LOOK_BACK_MINUTES = 15
_PARTS = ("year", "month", "day", "hour", "minute")


class Changes:
    def __init__(self, scan: Scan, now: int) -> None:
        """Make it before the full pass, so that nothing written during that is missed."""
        self._scan, self._calendar, self._looked_at = scan, scan.business.calendar, now
        with scan.connected() as connection:
            clock = Calendar(scan.use_offset_of(connection, now))
            self._cursors = [
                _Cursor(connection, each, clock, now)
                for each in scan.branches(connection)
                if "updated_at" in each.columns
            ]

    def since_last_time(self, now: int) -> set[datetime]:
        minutes: set[datetime] = set()
        if not self._cursors or self._scan.has_unstamped_lines:
            first = self._looked_at - _LOOK_BACK_MINUTES * 60_000
            minutes = {self._calendar.wall(each) for each in range(first, now + 120_000, 60_000)}
        self._looked_at = now
        with self._scan.connected() as connection:
            offset = self._scan.use_offset_of(connection, now)
            changed = {each for cursor in self._cursors for each in cursor.advance(connection, offset, now)}
        # An instant was shown at today's offset, and a wall-clock time is in its own zone. Either may hold.
        zones: tuple[tzinfo, ...] = (offset, self._scan.zone)
        walls = [
            each.replace(tzinfo=zone).astimezone(self._calendar.zone) for each in changed for zone in zones
        ]
        return {self._scan.slice_of(each.replace(tzinfo=None)) for each in (*minutes, *walls)}


class _Cursor:
    """Its times are on the session's clock."""

    def __init__(self, connection: sa.Connection, branch: Branch, clock: Calendar, now: int) -> None:
        self._branch, self._newest = branch, sa.func.max(branch.on_session_clock("updated_at"))
        self._seen: dict[datetime, tuple[Any, ...]] = {}
        wall = _wall(now, clock)
        # Bounded, since over a UNION the server would read every line there is.
        newest = connection.scalar(sa.select(self._newest).where(self._since(wall - ONE_DAY, wall)))
        self._floor = min(_wall(newest, clock) if newest else wall - ONE_DAY, wall) - _OVERLAP

    def advance(self, connection: sa.Connection, offset: timezone, now: int) -> set[datetime]:
        """The minutes whose lines have changed."""
        line, clock = self._branch.columns, Calendar(offset)
        wall = _wall(now, clock)
        parts = [sa.extract(part, self._branch.on_session_clock("paid_at")) for part in _PARTS]
        query = sa.select(self._newest, sa.func.count(), sa.func.sum(line["amount"]), *parts).group_by(*parts)
        # When clocks go back, the floor is suddenly in the future.
        self._floor = min(self._floor, wall - _OVERLAP)
        rows: Sequence[Any] = connection.execute(query.where(self._since(self._floor, wall))).all()
        seen = {}
        for row in rows:
            # An unpaid line has no time, or a stand-in such as 0000-00-00 or infinity.
            with suppress(TypeError, ValueError, OverflowError):
                if abs((minute := datetime(*map(int, row[3:]))) - wall) < 3 * ONE_DAY:  # type: ignore[arg-type]
                    seen[minute] = tuple(map(str, row[:3]))
        # On a quiet night the same few lines stay inside the overlap, and need no second scan.
        changed = {minute for minute, sums in seen.items() if self._seen.get(minute) != sums}
        self._seen = seen
        if rows:
            self._floor = min(max(_wall(row[0], clock) for row in rows), wall) - _OVERLAP
        return changed

    def _since(self, floor: datetime, now: datetime) -> sa.ColumnElement[bool]:
        updated = self._branch.columns["updated_at"]
        return (updated >= floor) & (updated < now + ONE_DAY)


def _wall(raw: object, clock: Calendar) -> datetime:
    return clock.wall(values.instant(raw, clock)).replace(tzinfo=None)
