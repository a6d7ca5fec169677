"""Closed days from the result tables: folded by the server, kept on disk, and read again when they change."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from queue import SimpleQueue

import sqlalchemy as sa

from datasource.archive.archive import MOST_DAYS_KEPT
from datasource.decode.rows import Decoding
from datasource.local.cache.totals import SavedTotals
from datasource.problem import Problem
from datasource.sql.database import server_now
from datasource.sql.discovery import Discovery
from datasource.sql.folder import Folder
from datasource.sql.indicator_table import IndicatorTable
from datasource.sql.line import Line
from datasource.sql.link_tables import LinkTables
from datasource.sql.poller import Poller
from datasource.sql.region import RegionTable
from indicators.ledger.daybook import DayBook, newest_beat
from indicators.ledger.folding import DayTotals
from indicators.ledger.indicator_day import IndicatorDay
from indicators.model.contract import CHANNEL_MINUTE, STORE_HOUR, Indicator, Link, RouteName
from indicators.model.dimensions import Dimensions

_REDISCOVER_SECONDS = 60
# A poll hands over what it has after this long, and lets the baselines have the connection.
_POLL_SECONDS = 0.5
# Deletes show only when a day is read again. So many rows may be, at a start and then in each second.
_FIRST_ROWS, _ROWS_A_SECOND = 200_000, 25
_SMALL_POLL_SECONDS, _LARGE_POLL_SECONDS = 10, 300
# A transaction may commit this long after it stamped its rows.
_OVERLAP_MILLISECONDS = 60_000


class TabledArchive:
    def __init__(self, line: Line, decoding: Decoding) -> None:
        self._database, self._decoding = line.database, decoding
        self.problem: Problem | None = None
        self.dimensions, self.saved = Dimensions(), SavedTotals(None, decoding)
        self._wanted: tuple[Sequence[date], Sequence[date]] = ((), ())
        self._handed: Mapping[date, DayTotals] = {}
        self._restated: SimpleQueue[tuple[date, int]] = SimpleQueue()
        # The rest belong to the poller's thread.
        self._held: dict[date, DayTotals] = {}
        # What was wanted when the disk was last looked at. Days asked for since may be there too.
        self._recalled: tuple[Sequence[date], Sequence[date]] = ((), ())
        self._rows: dict[date, int] = {}
        self._stale: set[date] = set()
        self._tables, self._folders = LinkTables({}, None), list[Folder]()
        self._discovered = self._followed = self._credited = float("-inf")
        self._credit, self._pause = 0.0, 0.0
        # Every row that was written before this instant is in the days that are held.
        self._seen_through: int | None = None
        self.poller = Poller(line, self._poll, lambda: self._pause, self._interrupt, before=self._recall)

    def totals(self, urgent: Sequence[date], others: Sequence[date]) -> Mapping[date, DayTotals]:
        if (urgent, others) != self._wanted:
            self._wanted = urgent, others
            self.poller.wake()
        for result in self.poller.results():
            self.problem = result if isinstance(result, Problem) else None
        return self._handed

    def take_restatements(self) -> list[tuple[date, int]]:
        """The days found to have changed since the last call, each with how far its total moved."""
        return [self._restated.get() for _each in range(self._restated.qsize())]

    def _interrupt(self) -> None:
        self._discovered = float("-inf")

    def _recall(self) -> None:
        """Before the server is asked, so that a board which cannot reach it has these."""
        self._recalled = self._wanted
        wanted = [day for days in self._recalled for day in days]
        if len(self._held) > MOST_DAYS_KEPT:
            self._held = {day: self._held[day] for day in wanted if day in self._held}
        for day, (totals, rows, seen_through) in self.saved.read(
            [each for each in wanted if each not in self._held]
        ).items():
            self._held[day], self._rows[day], self._followed = totals, rows, float("-inf")
            self._seen_through = min(seen_through, self._seen_through or seen_through)
        self._handed = dict(self._held)

    def _poll(self, connection: sa.Connection) -> None:
        (urgent, others), began = self._recalled, time.monotonic()
        self._pause = _LARGE_POLL_SECONDS
        if not (urgent or others):
            return
        self._discover(connection)
        is_large = sum(self._rows.values()) > _FIRST_ROWS
        interval, elapsed = (
            _LARGE_POLL_SECONDS if is_large else _SMALL_POLL_SECONDS,
            self._decoding.clock.elapsed(),
        )
        if elapsed - self._followed >= interval:
            self._follow(connection, [*urgent, *others])
            self._followed = elapsed
        beats, now = self._tables.read_beats(connection, self._decoding), self._decoding.clock.now()
        blank = DayBook(date.min, RouteName.TABLES, {}, beats, newest_beat(beats) or now)
        due = [day for day in (*urgent, *others) if day not in self._held or day in self._stale]
        first_days = [each.table.first_day(connection) for each in self._folders] if due else []
        for day in due:
            self._read(connection, replace(blank, day=day), first_days)
            if (spent := time.monotonic() - began) > _POLL_SECONDS and day != due[-1]:
                # What no total is waiting for takes half of the server's time at most.
                self._pause = 0 if day in urgent else spent
                break
        else:
            self._pause = interval
            self.saved.write(self._held, self._rows, None if self._stale else self._seen_through)
        self._handed = dict(self._held)

    def _follow(self, connection: sa.Connection, wanted: Sequence[date]) -> None:
        """Finds the days that have changed, and those whose turn it is to be read again."""
        now, elapsed = server_now(connection), self._decoding.clock.elapsed()
        for folder in self._folders if self._seen_through and self._held else ():
            changed = folder.table.days_written(connection, self._seen_through or 0)
            self._stale |= self._held.keys() if changed is None else changed & self._held.keys()
        self._seen_through = now - _OVERLAP_MILLISECONDS
        self._credit = min(self._credit + (elapsed - self._credited) * _ROWS_A_SECOND, _FIRST_ROWS)
        self._credited, held = elapsed, [each for each in wanted if each in self._held]
        for day in sorted(held, key=lambda each: self._held[each].read_at or 0):
            if self._rows[day] > self._credit:
                break
            self._credit -= self._rows[day]
            self._stale.add(day)
        self._stale |= {day for day in held if not self._held[day].is_whole}
        for day in self._stale.difference(wanted):
            self._held.pop(day, None)
            self._stale.remove(day)
            self.saved.forget(day)
        for day in self._held.keys() - self._stale:
            self._held[day] = self._held[day].as_checked()

    def _read(self, connection: sa.Connection, book: DayBook, first_days: Sequence[date | None]) -> None:
        day, indicator_days, rows, has_lost = book.day, dict[Indicator, IndicatorDay](), 0, False
        for folder, first in zip(self._folders, first_days, strict=True):
            if first and first <= day:
                found = folder.fold(connection, day)
                indicator_days |= {found.day.indicator: found.day} if found.day.blocks else {}
                rows, has_lost = rows + found.rows, has_lost or found.has_lost_rows
        is_whole = book.is_closed(self._decoding.calendar, self.dimensions) and not has_lost
        totals = replace(DayTotals.of(indicator_days, is_whole=is_whole), read_at=self._decoding.clock.now())
        if (before := self._held.get(day)) and (amount := totals.restated_from(before)) is not None:
            self._restated.put((day, amount))
        self._held[day], self._rows[day] = totals.after(before), rows
        self._stale.discard(day)

    def _discover(self, connection: sa.Connection) -> None:
        if (
            elapsed := self._decoding.clock.elapsed()
        ) - self._discovered < _REDISCOVER_SECONDS and self._folders:
            return
        self._tables = LinkTables.find(
            Discovery(connection, self._database, self._decoding.naming), Link.PRIMARY
        )
        kind = RegionTable if self._decoding.naming.region else IndicatorTable
        self._folders = [
            Folder(
                kind(each, found, self._decoding, is_embedded=self._database.is_embedded),
                found,
                self._decoding,
            )
            for each, found in self._tables.sales.items()
            if each is not CHANNEL_MINUTE or STORE_HOUR not in self._tables.sales
        ]
        self._discovered = elapsed
