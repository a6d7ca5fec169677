"""Past days from one link's tables. A day is read again only when its fingerprint says that it has changed.

The `updated_at` cursor finds what was written. It shows no delete, so each day's count and sums are
also compared in turn, within a budget of rows.
"""

from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import replace
from datetime import date
from itertools import zip_longest

import sqlalchemy as sa

from datasource.connections.database import server_now
from datasource.connections.lasting import LastingConnection
from datasource.connections.poller import Poller
from datasource.connections.source import Source
from datasource.days.read_ahead import ReadAhead
from datasource.days.table_day import TableDay
from datasource.days.wanted import Copies, Wanted
from datasource.decode.rows import Decoding
from datasource.problem import Problem
from datasource.sql.beat_dates import BeatDates
from datasource.sql.discovery import Discovery, FoundTable
from datasource.sql.late_changes import LateChanges, find_late_changes, read_late_changes
from datasource.sql.link_tables import LinkTables
from indicators.days.copies import DayCopy
from indicators.ledger.daybook import DayBook, newest_beat
from indicators.model.contract import Indicator, Link, RouteName
from indicators.model.dimensions import Dimensions

_REDISCOVER_SECONDS = 60
# A poll lets others have the connection after reading days for this long,
_POLL_SECONDS = 0.5
# or for so many times as long as the work that every poll repeats, which a slow link makes seconds.
_TIMES_THE_ROUTINE = 4
# So many rows may be compared at a start; and then in each second, or each look if that is more.
_FIRST_ROWS, _ROWS_A_SECOND, _ROWS_A_LOOK = 200_000, 40, 1500
# What a statement costs, in rows, however few it finds.
_LEAST_ROWS = 50
# A day in view has its turn so many times as often as another.
_IN_VIEW = 10
# Each look goes through all that has been written since the last, today's rows too.
_LARGE_ROWS, _LARGE_LOOK_SECONDS = 20_000, 90
_WATCHED_ROWS_A_SECOND = 5000
_LATE_LOOK_SECONDS = 10
# A transaction may commit this long after it stamped its rows, or as long as a look's interval.
_OVERLAP_SECONDS = 5

# The hours of each indicator that have been written. None is all of the day.
Changes = dict[Indicator, set[int]] | None


class TableDays:
    def __init__(self, route: RouteName, line: LastingConnection, decoding: Decoding, source: Source) -> None:
        self.route, self._database, self._decoding, self._source = route, line.database, decoding, source
        self.problem: Problem | None = None
        self.copies: Copies = {}
        self._dimensions, self._wanted = Dimensions(), Wanted()
        # Every row that was written before this instant is in the copies.
        self.seen_through = 0
        # The pipeline's. One stays here until its day has been read as it was mended.
        self.late_changes: LateChanges = {}
        # Those that have been mended in the tables since this run began. The topics still lack them.
        self.mended: LateChanges = {}
        # The rest belong to the poller's thread.
        self._held: dict[date, DayCopy] = {}
        self._written: dict[date, Changes] = {}
        self._to_compare: set[date] = set()
        self._last_read: set[date] = set()
        self._tables = LinkTables({}, None)
        self._reader = TableDay(self._tables, route.link, decoding, is_embedded=False)
        self._second: ReadAhead | None = None
        self._late_table: FoundTable | None = None
        self._listed: frozenset[str] | None = None
        self._discovered = self._looked = float("-inf")
        self._credit, self._pause, self._cursor = 0.0, 0.0, 0
        self._beat_dates = BeatDates()
        self.poller = Poller(line, self._poll, lambda: self._pause, self._interrupt)

    def want(self, wanted: Wanted, dimensions: Dimensions) -> None:
        self._dimensions = dimensions
        is_new, self._wanted = wanted is not self._wanted and wanted != self._wanted, wanted
        if is_new:
            self.poller.wake()
        for result in self.poller.results():
            self.problem = result if isinstance(result, Problem) else None

    @property
    def progress(self) -> object:
        return self.problem is None

    def will_answer(self, day: date) -> bool:
        return self.problem is None

    def _interrupt(self) -> None:
        self._listed, self._discovered = None, float("-inf")

    def _poll(self, connection: sa.Connection) -> None:
        wanted, clock = self._wanted, self._decoding.clock
        began, self._pause = clock.elapsed(), _LARGE_LOOK_SECONDS
        if not wanted.days:
            return
        self._discover(connection)
        self._held = wanted.trimmed(self._held)
        has_adopted, now = self._adopt(wanted), clock.now()
        beats = self._beat_dates.dated(self._tables.read_beats(connection, self._decoding), now)
        blank = DayBook(
            date.min, self.route, {}, beats, newest_beat(beats) or now, indicators=tuple(self._tables.sales)
        )
        late, interval = read_late_changes(connection, self._late_table), self._interval(wanted)
        pause = min(interval, _LATE_LOOK_SECONDS) if self._late_table else interval
        mended, self.late_changes = self.late_changes.keys() - late.keys(), self.late_changes | late
        self.mended = {**self.mended, **{day: self.late_changes[day] for day in mended}}
        self._to_compare |= mended & self._held.keys() - self._written.keys()
        # The poller's jitter may bring it a little early.
        if has_adopted or mended or clock.elapsed() - self._looked >= interval - 0.4 * pause:
            self._look(connection, wanted, blank)
        due = [day for day in wanted.days if self._is_due(day, wanted)]
        if self._read_days(connection, due, blank, wanted, began):
            self._pause, self.seen_through = min(pause, self._interval(wanted)), self._cursor
            if self._second:
                self._second.rest()
        self._hand_over()
        unread = {day: self.late_changes[day] for day in mended if day in due and self._is_due(day, wanted)}
        self.late_changes = late | unread

    def _read_days(
        self, connection: sa.Connection, due: list[date], blank: DayBook, wanted: Wanted, began: float
    ) -> bool:
        """Returns whether it had time for all. Days that are due at every poll do not use that time up."""
        elapsed, repeated, self._last_read = self._decoding.clock.elapsed, self._last_read, set()
        routine = elapsed() - began
        self._reader.begin()
        ahead: Future[DayCopy | None] | None = None
        for day, after in zip_longest(due, due[1:]):
            before, read = elapsed(), ahead.result() if ahead else None
            ahead = self._read_ahead(replace(blank, day=after), wanted) if after and not ahead else None
            self._refresh(connection, replace(blank, day=day), wanted, read)
            self._last_read.add(day)
            self._hand_over()
            routine += (elapsed() - before) * (day in repeated)
            spent = elapsed() - began
            if after and not ahead and spent - routine > max(_POLL_SECONDS, _TIMES_THE_ROUTINE * routine):
                # What no total is waiting for takes half of the server's time at most.
                self._pause = 0 if day in wanted.days[: len(wanted.summed) + 3] else spent
                return False
        return True

    def _hand_over(self) -> None:
        self.copies = {day: each for day, each in self._held.items() if not each.book.is_remembered}

    def _adopt(self, wanted: Wanted) -> bool:
        """Those with hours are baselines, and are compared at once whatever that costs."""
        found = {
            day: each
            for day, each in wanted.remembered.items()
            if day not in self._held and day in wanted.days and wanted.is_met_by(each)
        }
        self._held |= found
        self._to_compare |= found.keys() & wanted.hours
        self._cursor = min(
            filter(None, (self._cursor, *(max(each.seen_through, 1) for each in found.values()))), default=0
        )
        return bool(found)

    def _interval(self, wanted: Wanted) -> float:
        source, in_view = self._source, [each for day, each in self._held.items() if day in wanted.in_view]
        if watched := self._held.get(wanted.watched or date.min):
            return max(source.poll_every, _rows(watched) / _WATCHED_ROWS_A_SECOND)
        if sum(map(_rows, in_view)) > _LARGE_ROWS:
            return _LARGE_LOOK_SECONDS
        is_open = any(each.has_rows and not self._is_closed(each) for each in in_view)
        return 3 * source.poll_every if is_open else min(source.rules.stale_after, _LARGE_LOOK_SECONDS)

    def _look(self, connection: sa.Connection, wanted: Wanted, blank: DayBook) -> None:
        """Finds the days that have been written, and those whose turn it is to be compared."""
        overlap, elapsed = max(_OVERLAP_SECONDS, self._interval(wanted)), self._decoding.clock.elapsed()
        cursor = server_now(connection) - round(overlap * 1000)
        for indicator, written in (
            self._reader.written_since(connection, self._cursor, max(self._held)) if self._held else ()
        ):
            for day in self._held if written is None else self._held.keys() & written:
                changes = self._written.setdefault(day, {})
                self._written[day] = None if written is None or changes is None else changes
                if written and changes is not None:
                    changes.setdefault(indicator, set()).update(written[day])
        credit = max((elapsed - self._looked) * _ROWS_A_SECOND, _ROWS_A_LOOK)
        self._cursor, self._looked, self._credit = cursor, elapsed, min(self._credit + credit, _FIRST_ROWS)
        self._to_compare.update(self._turns(wanted))
        for day in self._written.keys() - set(wanted.days):
            del self._held[day], self._written[day]
        self._to_compare &= set(wanted.days)
        for day, copy in self._held.items():
            if day not in self._written and day not in self._to_compare:
                self._held[day] = self._as_of(copy, blank)

    def _turns(self, wanted: Wanted) -> Iterator[date]:
        now = self._decoding.clock.now()

        def wait(day: date) -> float:
            return (now - (self._held[day].compared_at or 0)) * (_IN_VIEW if day in wanted.in_view else 1)

        least = _IN_VIEW * self._source.rules.stale_after * 1000 / 2
        held = [day for day in wanted.days if day in self._held]
        yield from (day for day in held if day == wanted.watched)
        if any(day not in self._held for day in wanted.summed):
            # While a total waits for its days, only those from the disk take turns: they are old until then.
            held = [day for day in held if self._held[day].book.is_remembered]
        for day in sorted(held, key=wait, reverse=True):
            if wait(day) < least and not self._held[day].book.is_remembered:
                continue
            if (cost := min(_rows(self._held[day]), _FIRST_ROWS)) > self._credit:
                return
            self._credit -= cost
            yield day

    def _is_due(self, day: date, wanted: Wanted) -> bool:
        return day in self._written or day in self._to_compare or not wanted.is_met_by(self._held.get(day))

    def _read_ahead(self, blank: DayBook, wanted: Wanted) -> Future[DayCopy | None] | None:
        """Only a large chain's days, and only those that a figure on screen is waiting for."""
        day, second = blank.day, self._second
        is_awaited = day in wanted.summed and not (
            day in self._held or day in wanted.hours or day in wanted.outlined
        )
        if not (second and is_awaited) or second.has_failed:
            return None
        return second.start(blank) if any(_rows(each) > _LARGE_ROWS for each in self._held.values()) else None

    def _refresh(
        self, connection: sa.Connection, blank: DayBook, wanted: Wanted, read: DayCopy | None = None
    ) -> None:
        day, reader, held = blank.day, self._reader, self._held.get(blank.day)
        changes = self._written.get(day, {}) if held and wanted.is_met_by(held) else None
        if held and changes and held.has_hours and not held.book.losses:
            held, changes = reader.with_hours_read(connection, held, changes), {}
        if held and changes == {} and day in self._to_compare:
            held = reader.compared(connection, held)
        if held is None or changes != {}:
            held = read or reader.read(
                connection, blank, by_hour=day in wanted.hours or day in wanted.outlined
            )
            held = held if day in wanted.hours else held.without_hours()
        if (
            held.written_at is None
            and held.has_rows
            and (day in wanted.outlined or self.route.link is Link.STANDBY)
        ):
            # Which of two differing copies was written later says which to believe.
            held = reader.compared(connection, held) or held
        book = replace(held.book, beats=blank.beats, read_at=blank.read_at, is_remembered=False)
        self._held[day] = replace(held, book=book, seen_through=self._cursor)
        self._written.pop(day, None)
        self._to_compare.discard(day)

    def _as_of(self, copy: DayCopy, blank: DayBook) -> DayCopy:
        """With the newest beats, which now vouch for it. One that was all in stays the same object."""
        if self._is_closed(copy) and not copy.book.is_remembered:
            return copy
        book = replace(copy.book, beats=blank.beats, read_at=blank.read_at, is_remembered=False)
        return replace(copy, book=book)

    def _is_closed(self, copy: DayCopy) -> bool:
        return copy.book.is_closed(self._decoding.calendar, self._dimensions)

    def _discover(self, connection: sa.Connection) -> None:
        if (
            elapsed := self._decoding.clock.elapsed()
        ) - self._discovered < _REDISCOVER_SECONDS and self._tables.sales:
            return
        discovery, self._discovered = Discovery(connection, self._database, self._decoding.naming), elapsed
        if discovery.listed != self._listed:
            tables = LinkTables.find(discovery, self.route.link)
            if tables.sales.keys() != self._tables.sales.keys():
                self._held, self._written, self._to_compare = {}, {}, set()
            self._late_table = find_late_changes(discovery) if self.route is RouteName.TABLES else None
            self._tables, self._listed = tables, discovery.listed
            self._reader, second = (
                TableDay(tables, self.route.link, self._decoding, is_embedded=self._database.is_embedded)
                for _each in range(2)
            )
            if self.route is RouteName.TABLES and not self._database.is_embedded:
                self._second = ReadAhead(
                    LastingConnection(self._database, self._decoding.calendar.zone), second
                )


def _rows(copy: DayCopy) -> int:
    return _LEAST_ROWS + sum(each[0] for each in copy.fingerprints.values())
