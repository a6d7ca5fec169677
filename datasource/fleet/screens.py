"""Screens report in through a view that lets each account touch only its own rows."""

from collections.abc import Sequence
from dataclasses import fields, replace

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from datasource.connections.database import is_not_granted, is_refused
from datasource.connections.lasting import LastingConnection
from datasource.connections.poller import Poller
from datasource.decode.rows import Decoding
from datasource.problem import Problem
from datasource.sql.discovery import Discovery, FoundTable
from indicators.snapshot.screens import LISTED_MILLISECONDS, REPORT_SECONDS, Screen, judged

SCREEN_TABLE, OWN_SCREENS = "board_screen", "board_screen_own"
_FIELDS = tuple(each.name for each in fields(Screen))
_KEY = ("account", "name")
_MOST_READ = 5000
_ASK_AGAIN_SECONDS = 300


def find_screens(discovery: Discovery, name: str = SCREEN_TABLE) -> FoundTable | None:
    try:
        return discovery.find(name, _FIELDS, _FIELDS)
    except Problem:
        return None


def read_screens(connection: sa.Connection, table: FoundTable, now: int) -> tuple[Screen, ...]:
    lately = table.select(_FIELDS).where(table.columns["seen_at"] > now - LISTED_MILLISECONDS)
    found = (
        Screen(**dict(zip(_FIELDS, row, strict=True))) for row in connection.execute(lately.limit(_MOST_READ))
    )
    return judged([replace(each, is_wall=bool(each.is_wall)) for each in found], now)


class ScreenReporter:
    """Without the grant it says nothing, and tries again now and then."""

    def __init__(self, line: LastingConnection, decoding: Decoding) -> None:
        self._line, self._decoding = line, decoding
        self._screens: Sequence[Screen] = ()
        self._told: Sequence[Screen] = ()
        self._table: FoundTable | None = None
        self.poller = Poller(
            line, self._report, lambda: REPORT_SECONDS if self._table else _ASK_AGAIN_SECONDS
        )

    def tell(self, screens: Sequence[Screen]) -> None:
        """A change of route or state goes at once."""
        before, self._screens = self._screens, screens
        # A database that is away is told of by the routes.
        list(self.poller.results())
        if not before:
            self.poller.start()
        elif self._table and _news(before) != _news(screens):
            self.poller.wake()

    @property
    def is_behind(self) -> bool:
        return self._table is not None and _news(self._told) != _news(self._screens)

    def _report(self, connection: sa.Connection) -> None:
        database, screens = self._line.database, self._screens
        table = self._table = self._table or find_screens(
            Discovery(connection, database, self._decoding.naming), OWN_SCREENS
        )
        if table is None:
            return
        connection.rollback()
        try:
            for screen in screens:
                row = vars(
                    replace(screen, seen_at=self._decoding.clock.now(), account=database.url.username or "")
                )
                key, values = (
                    {name: row[name] for name in _FIELDS if (name in _KEY) is is_key}
                    for is_key in (True, False)
                )
                if not connection.execute(table.writable.update().filter_by(**key).values(values)).rowcount:
                    connection.execute(table.writable.insert().values(row))
            connection.commit()
        except DBAPIError as error:
            connection.rollback()
            if not (is_not_granted(error) or is_refused(error)):
                raise
            self._table = None
        self._told = screens


def _news(screens: Sequence[Screen]) -> list[tuple[object, ...]]:
    return [(each.name, each.route, each.state, each.pinned) for each in screens]
