"""Polls one link's tables: the heartbeat first, then the rows that came before it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

import sqlalchemy as sa

from datasource.connections.database import Database, server_now
from datasource.connections.source import Source
from datasource.decode.losses import Losses
from datasource.decode.rows import Decoding
from datasource.health import Look
from datasource.sql.beat_dates import BeatDates
from datasource.sql.discovery import Discovery
from datasource.sql.link_tables import LinkTables
from datasource.sql.mirror import Mirror
from datasource.sql.region import RegionTable
from datasource.sql.sampler import Sampler
from indicators.checks.samples import Sample
from indicators.ledger.daybook import Beats, DayBook, newest_beat
from indicators.ledger.ledger import Ledger
from indicators.model.contract import Indicator, RouteName

_REDISCOVER_SECONDS = 60
# A job that resumes after such a pause may have cleared or rewritten anything.
_PAUSE_MILLISECONDS = 30_000
# Every row of an open day is checked within so many times `stale_after`.
_SWEEP = 1.5


@dataclass(frozen=True)
class Demand:
    """The days to keep current. With none, only the heartbeat is probed."""

    days: tuple[date, ...] = ()
    # The stream's copy of those days, which the cursor can carry on from.
    streamed: Sequence[DayBook] = field(default=(), compare=False)
    # An older copy of a day, which needs checking but not loading.
    remembered: Callable[[date], DayBook | None] = field(default=lambda day: None, compare=False)
    # With no days: another route's account of today, to read samples for.
    sampled: DayBook | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Poll:
    look: Look
    books: Mapping[date, DayBook]
    sources: tuple[str, ...]
    offers_heartbeat: bool
    indicators: tuple[Indicator, ...]
    samples: Sequence[Sample]


class LinkReader:
    def __init__(self, route: RouteName, database: Database, decoding: Decoding, source: Source) -> None:
        self._route, self._database, self._decoding = route, database, decoding
        self._ledger, self._losses = Ledger(), Losses(decoding.catalog)
        self._poll_every = source.poll_every
        self._share = source.poll_every / (_SWEEP * source.rules.stale_after)
        self._sampler, self._beat_dates = Sampler(decoding), BeatDates()
        self._wanted: tuple[date, ...] = ()
        self._changes: dict[Indicator, int] = {}
        self._days: set[date] = set()
        self._tables = LinkTables({}, None)
        self._mirrors: list[Mirror] = []
        self._listed: frozenset[str] | None = None
        self._discovered = float("-inf")
        self._beats: Beats = {}
        self._changed_at: int | None = None
        self._synced_at: int | None = None
        self._needs_audit = False
        self._has_summarised = False

    @property
    def rows_read(self) -> int:
        return sum(mirror.table.rows_read for mirror in self._mirrors)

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
        beats = self._beat_dates.dated(self._tables.read_beats(connection, self._decoding), now)
        self._needs_audit |= _was_interrupted(self._beats, beats)
        self._beats = beats
        self._wanted = (*demand.days, self._decoding.today())
        indicators = tuple(self._tables.sales)
        blank = DayBook(date.min, self._route, {}, beats, newest_beat(beats) or now, indicators=indicators)
        books = self._summarise(connection, demand, blank)
        if not books:
            self._sync(connection, demand, database_now, now)
            books = {
                day: replace(
                    blank,
                    day=day,
                    indicator_days=self._ledger.indicator_days(day),
                    changed_at=self._changes,
                    losses=self._losses.of(day),
                )
                for day in self._days
            }
        return Poll(
            Look(began, now, beats, clock.is_trusted, bool(books), self._changed_at),
            books,
            tuple(each.table.source for each in self._mirrors),
            self._tables.heartbeat is not None,
            indicators,
            () if demand.days else self._sample(connection, demand.sampled, database_now),
        )

    def _sample(self, connection: sa.Connection, book: DayBook | None, database_now: int) -> list[Sample]:
        tables = [each.table for each in self._mirrors if book and each.table.indicator in book.indicators]
        if not (book and tables) or isinstance(tables[0], RegionTable):
            return []
        return self._sampler.take(connection, tables[0], book, database_now, self._poll_every)

    def _summarise(self, connection: sa.Connection, demand: Demand, blank: DayBook) -> dict[date, DayBook]:
        """A region's first poll brings only each store's total, which crosses a thin link in a moment."""
        table = self._mirrors[0].table if self._mirrors else None
        if self._has_summarised or not demand.days or not isinstance(table, RegionTable):
            return {}
        self._has_summarised, day, ledger = True, demand.days[0], Ledger()
        ledger.apply(table.summary(connection, day))
        return {day: replace(blank, day=day, indicator_days=ledger.indicator_days(day), is_summary=True)}

    def _sync(self, connection: sa.Connection, demand: Demand, database_now: int, now: int) -> None:
        self._days &= set(demand.days)
        self._ledger.keep(self._days.__contains__)
        self._losses.keep(lambda _indicator, day: day in self._days)
        if not demand.days or not self._mirrors:
            self._changes = {}
            return
        self._carry_on_from([each for each in demand.streamed if each.day in set(demand.days) - self._days])
        changed = [
            mirror.table.indicator
            for mirror in self._mirrors
            if self._refresh(mirror, connection, database_now)
        ]
        self._needs_audit, self._synced_at = False, database_now
        updates = {
            each.table.indicator: min(each.last_update, now)
            for each in self._mirrors
            if each.last_update and not isinstance(each.table, RegionTable)
        }
        self._changes = updates | self._changes | dict.fromkeys(changed, now)
        if changed or self._changed_at is None:
            self._changed_at = max(self._changes.values(), default=None)
        for day in [day for day in demand.days if day not in self._days]:
            self._load(connection, day, demand.remembered(day))
            self._days.add(day)
        if self._changed_at is None and not any(each.table.has_cursor for each in self._mirrors):
            self._changed_at = self._end_of_rows(now)

    def _end_of_rows(self, now: int) -> int | None:
        """With no `updated_at`, hours that stop short of now are the only sign that a feed has stopped."""
        calendar, today = self._decoding.calendar, self._decoding.today()
        slots = [
            max(indicator_day.blocks)
            for each, indicator_day in self._ledger.indicator_days(today).items()
            if each.has_hours
        ]
        end = calendar.instant(calendar.slot_start(today, max(slots) + 1)) if slots else now
        return end if end < now and not self._beats else None

    def _load(self, connection: sa.Connection, day: date, remembered: DayBook | None) -> None:
        if remembered:
            self._adopt(remembered)
        for mirror in self._mirrors:
            # With no `updated_at`, equal sums cannot show that the rows are the same.
            if remembered and mirror.table.has_cursor:
                mirror.audit(connection, day, remembered.read_at)
            else:
                # A long load lets go of its snapshot between statements.
                mirror.load(connection, day, connection.rollback)

    def _carry_on_from(self, books: Sequence[DayBook]) -> None:
        if not books:
            return
        for book in books:
            self._adopt(book)
        self._days |= {book.day for book in books}
        self._needs_audit, self._synced_at = False, min(book.read_at for book in books)
        for mirror in self._mirrors:
            is_streamed = any(mirror.table.indicator in book.indicator_days for book in books)
            mirror.resume_from(self._synced_at if is_streamed else None)

    def _adopt(self, book: DayBook) -> None:
        self._ledger.adopt(
            book.day,
            {
                each: indicator_day
                for each, indicator_day in book.indicator_days.items()
                if each in self._tables.sales
            },
        )

    def _refresh(self, mirror: Mirror, connection: sa.Connection, database_now: int) -> bool:
        mirror.forget_all_but(self._days)
        changed, is_complete = mirror.follow(connection, self._days, database_now)
        begun = {day for day in self._days if day <= self._decoding.today()} or self._days
        if self._needs_audit or not is_complete:
            for day in self._days if self._needs_audit else begun:
                changed |= mirror.audit(connection, day, self._synced_at)
        return mirror.sweep(connection, begun, self._share) | changed

    def _discover(self, connection: sa.Connection) -> None:
        discovery = Discovery(connection, self._database, self._decoding.naming)
        if discovery.listed == self._listed:
            return
        tables = LinkTables.find(discovery, self._route.link)
        if tables.sales.keys() != self._tables.sales.keys():
            self._days.clear()
        readers = tables.readers(self._route.link, self._decoding, is_embedded=self._database.is_embedded)
        for reader in readers:
            reader.decoder.holds = lambda day: day in self._wanted
        self._mirrors = [Mirror(reader, self._ledger, self._losses, self._decoding) for reader in readers]
        self._tables, self._listed, self._needs_audit = tables, discovery.listed, True


def _was_interrupted(before: Beats, after: Beats) -> bool:
    earlier, later = newest_beat(before) or 0, newest_beat(after) or 0
    return not 0 <= later - earlier < _PAUSE_MILLISECONDS
