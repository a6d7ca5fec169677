"""Reads notes on stores, and shares this desk's own. Rows are only ever added."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError, IntegrityError

from datasource.connections.database import is_not_granted, is_refused
from datasource.connections.lasting import LastingConnection
from datasource.connections.poller import Poller
from datasource.decode.rows import Decoding
from datasource.problem import Problem
from datasource.sql.discovery import Discovery, FoundTable
from datasource.sql.region import NOTE_TABLE
from indicators.anomalies.follow_up import Note

_FIELDS = ("id", "day", "store_id", "flag", "is_handled", "note", "noted_by", "noted_at")
_POLL_SECONDS = 8
_REDISCOVER_SECONDS = 120
_MOST_READ = 10_000


@dataclass(frozen=True)
class Exchanged:
    notes: tuple[Note, ...] = ()
    has_table: bool = False
    # Of those offered, by id.
    shared: frozenset[str] = frozenset()
    refused: frozenset[str] = frozenset()


class NoteExchange:
    """Its thread starts at the first demand, so a reader that shows no notes never polls for them."""

    def __init__(self, line: LastingConnection, decoding: Decoding) -> None:
        self._database, self._decoding = line.database, decoding
        self._demand: tuple[date, str | None, Sequence[Note]] | None = None
        self._table: FoundTable | None = None
        self._discovered = float("-inf")
        self.poller = Poller(line, self._exchange, lambda: _POLL_SECONDS, self._forget_table)

    def demand(self, day: date, store_id: str | None, offered: Sequence[Note]) -> None:
        """That day's notes are read, and all of that store's."""
        before, self._demand = self._demand, (day, store_id, offered)
        if before is None:
            self.poller.start()
        elif before != self._demand:
            self.poller.wake()

    def _forget_table(self) -> None:
        self._discovered = float("-inf")

    def _exchange(self, connection: sa.Connection) -> Exchanged:
        assert self._demand is not None
        (day, store_id, offered), table = self._demand, self._find(connection)
        if table is None:
            return Exchanged(refused=frozenset(each.id for each in offered))
        shared = frozenset(each.id for each in offered if _add(connection, table, each))
        newest_first = table.select(_FIELDS).order_by(table.columns["noted_at"].desc())
        wanted = table.columns["day"] == str(day)
        wanted = sa.or_(wanted, table.columns["store_id"] == store_id) if store_id else wanted
        rows: Any = connection.execute(newest_first.where(wanted).limit(_MOST_READ))
        notes = tuple(
            Note(note_id, date.fromisoformat(str(own_day)), store, flag, bool(is_handled), text, by, at)
            for note_id, own_day, store, flag, is_handled, text, by, at in rows
        )
        return Exchanged(notes, True, shared, frozenset(each.id for each in offered) - shared)

    def _find(self, connection: sa.Connection) -> FoundTable | None:
        elapsed = self._decoding.clock.elapsed()
        if elapsed - self._discovered > _REDISCOVER_SECONDS:
            try:
                self._table = Discovery(connection, self._database, self._decoding.naming).find(
                    NOTE_TABLE, _FIELDS, _FIELDS
                )
            except Problem:
                self._table = None
            self._discovered = elapsed
        return self._table


def _add(connection: sa.Connection, table: FoundTable, note: Note) -> bool:
    """False if this account may not."""
    row = (
        note.id,
        str(note.day),
        note.store_id,
        note.flag,
        int(note.is_handled),
        note.text,
        note.by,
        note.at,
    )
    connection.rollback()
    try:
        connection.execute(
            table.writable.insert().values(table.spelled(dict(zip(_FIELDS, row, strict=True))))
        )
        connection.commit()
    except DBAPIError as error:
        connection.rollback()
        if is_not_granted(error) or is_refused(error):
            return False
        # An earlier try got through, and its answer was lost.
        if not isinstance(error, IntegrityError):
            raise
    return True
