"""Polls one link's tables: the heartbeat first, then the rows that came before it."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import sqlalchemy as sa

from datasource.health import Look
from datasource.naming import worth_reading
from datasource.rows import Decoding, decode_beat
from datasource.sql.database import Database, server_now
from datasource.sql.discovery import Discovery, FoundTable
from datasource.sql.indicator_table import UPDATED_AT, IndicatorTable
from datasource.sql.mirror import Mirror
from indicators.calendar import SLOTS
from indicators.contract import HEARTBEAT, INDICATORS, Indicator, RouteName
from indicators.daybook import Beat, Beats, DayBook, newest_beat
from indicators.ledger import Ledger

_REDISCOVER_SECONDS = 60
# A job that resumes after such a pause may have cleared or rewritten anything.
_PAUSE_MILLISECONDS = 30_000


@dataclass(frozen=True)
class Demand:
    """The days to keep current. With none, only the heartbeat is probed."""

    days: tuple[date, ...] = ()
    # Another route's recent copy of those days, which needs checking but not loading.
    head_start: Sequence[DayBook] = field(default=(), compare=False)


@dataclass(frozen=True)
class Poll:
    look: Look
    books: Mapping[date, DayBook]
    has_sales_tables: bool
    offers_heartbeat: bool


class LinkReader:
    def __init__(
        self, route: RouteName, database: Database, decoding: Decoding, *, is_history: bool = False
    ) -> None:
        """A history reader loads one new day a poll, at half speed, and leaves today's rows alone."""
        self._route, self._database, self._decoding, self._is_history = route, database, decoding, is_history
        self._ledger = Ledger()
        self._days: set[date] = set()
        self._mirrors: list[Mirror] = []
        self._heartbeat: FoundTable | None = None
        self._listed: frozenset[str] | None = None
        self._discovered = float("-inf")
        self._beats: Beats = {}
        self._changed_at: int | None = None
        self._needs_audit = False
        self._statement_began = 0.0

    def interrupt(self) -> None:
        """After a failed poll, neither the tables' shape nor the cursors can be relied on."""
        self._listed, self._discovered = None, float("-inf")

    def poll(self, connection: sa.Connection, demand: Demand) -> Poll:
        clock = self._decoding.clock
        began = clock.elapsed()
        database_now = server_now(connection)
        if not self._database.is_embedded:
            clock.set(database_now)
        now = clock.now() - round((clock.elapsed() - began) * 1000)
        if began - self._discovered > _REDISCOVER_SECONDS or not self._mirrors:
            self._discover(connection)
            self._discovered = began
        beats = self._read_beats(connection)
        self._needs_audit |= _was_interrupted(self._beats, beats) and not self._is_history
        self._beats = beats
        self._sync(connection, demand, database_now, now)
        read_at = newest_beat(beats) or now
        books = {
            day: DayBook(day, self._route, self._ledger.sheets(day), beats, read_at) for day in self._days
        }
        look = Look(began, now, beats, clock.is_trusted, bool(books), self._changed_at)
        return Poll(look, books, bool(self._mirrors), self._heartbeat is not None)

    def _sync(self, connection: sa.Connection, demand: Demand, database_now: int, now: int) -> None:
        self._days &= set(demand.days)
        self._ledger.keep(self._days.__contains__)
        if not demand.days or not self._mirrors:
            return
        self._take_head_start(demand)
        changed = [self._refresh(mirror, connection, database_now) for mirror in self._mirrors]
        self._needs_audit = False
        if any(changed):
            self._changed_at = now
        elif self._changed_at is None:
            updates = [mirror.last_update for mirror in self._mirrors if mirror.last_update]
            self._changed_at = min(max(updates), now) if updates else None
        new_days = [day for day in demand.days if day not in self._days]
        for day in new_days[: 1 if self._is_history else None]:
            self._statement_began = time.monotonic()
            for mirror in self._mirrors:
                mirror.load(connection, day, lambda: self._rest(connection))
            self._days.add(day)

    def _take_head_start(self, demand: Demand) -> None:
        ours = {mirror.table.indicator for mirror in self._mirrors}
        books = [book for book in demand.head_start if book.day in demand.days and book.day not in self._days]
        for book in books:
            self._ledger.adopt(book.day, {each: sheet for each, sheet in book.sheets.items() if each in ours})
            self._days.add(book.day)
        if books:
            self._needs_audit = True
            for mirror in self._mirrors:
                mirror.rewind_to(min(book.read_at for book in books))

    def _refresh(self, mirror: Mirror, connection: sa.Connection, database_now: int) -> bool:
        today = self._decoding.today()
        changed, is_complete = mirror.follow(
            connection, self._days, database_now, today if self._is_history else None
        )
        begun = {day for day in self._days if day <= today} or self._days
        if self._needs_audit or not (is_complete or (self._is_history and not mirror.table.has_cursor)):
            for day in self._days if self._needs_audit else begun:
                changed |= mirror.audit(connection, day)
        return (bool(begun) and mirror.audit_next_hour(connection, begun)) | changed

    def _rest(self, connection: sa.Connection) -> None:
        """In a long load, let go of the snapshot, and let history yield to the screen."""
        connection.rollback()
        if self._is_history:
            time.sleep(min((time.monotonic() - self._statement_began) / 4, 0.5))
            self._statement_began = time.monotonic()

    def _current_slot(self, day: date) -> int:
        return min(self._decoding.calendar.minute_of_day(day, self._decoding.clock.now()) // 60, SLOTS - 1)

    def _read_beats(self, connection: sa.Connection) -> Beats:
        if self._heartbeat is None:
            return {}
        beats: dict[str, Beat] = {}
        for row in connection.execute(self._heartbeat.select([each.name for each in HEARTBEAT.fields])):
            try:
                channel, beat = decode_beat(row, self._decoding)
                beats[channel] = max(beat, beats.get(channel, beat), key=lambda each: each.beat_at)
            except ValueError as error:
                self._decoding.rejects.add(f"table {self._heartbeat.name}", str(error), tuple(row), row[0])
        return beats

    def _discover(self, connection: sa.Connection) -> None:
        discovery = Discovery(connection, self._database, self._decoding.naming)
        if discovery.listed == self._listed:
            return
        link = self._route.link
        found: dict[Indicator, FoundTable] = {}
        for indicator in worth_reading(
            each for name, each in INDICATORS.items() if discovery.exists(name, link)
        ):
            fields = [*(each.name for each in indicator.fields), UPDATED_AT]
            if table := discovery.find(
                indicator.name, fields, [each.name for each in indicator.required], link
            ):
                found[indicator] = table
        self._heartbeat = found.pop(HEARTBEAT, None)
        if set(found) != {mirror.table.indicator for mirror in self._mirrors}:
            self._days.clear()
        is_embedded = self._database.is_embedded
        self._mirrors = [
            Mirror(
                IndicatorTable(indicator, table, self._decoding, is_embedded=is_embedded),
                self._ledger,
                self._current_slot,
            )
            for indicator, table in found.items()
        ]
        self._listed, self._needs_audit = discovery.listed, True


def _was_interrupted(before: Beats, after: Beats) -> bool:
    earlier, later = newest_beat(before) or 0, newest_beat(after) or 0
    return not 0 <= later - earlier < _PAUSE_MILLISECONDS
