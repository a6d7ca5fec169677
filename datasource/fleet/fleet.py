"""An operator's orders to every screen. Each call blocks, on a connection of its own."""

import getpass
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from datasource.connections.database import Database, server_now
from datasource.decode.rows import Decoding
from datasource.fleet.screens import find_screens, read_screens
from datasource.fleet.switch_table import LONGEST_REASON, SwitchChange, SwitchTable
from datasource.problem import Problem
from datasource.sql.discovery import Discovery
from indicators.language import _
from indicators.model.doubts import Acceptance
from indicators.snapshot.screens import Screen
from indicators.snapshot.sources import Switch

WARM_MINUTES = 15


class Fleet:
    def __init__(self, database: Database, decoding: Decoding) -> None:
        self._database, self._decoding = database, decoding

    def check(self) -> Switch:
        """The switch as it is now, if this account may change it."""
        with self._table() as (connection, table):
            table.check_permission(connection)
            return table.read(connection) or Switch()

    def can_undo(self) -> bool:
        with self._table() as (_connection, table):
            return table.can_undo

    def undo_target(self) -> Switch:
        with self._table() as (connection, table):
            return table.before_last_change(connection, table.read(connection) or Switch())

    def order(self, target: Switch, reason: str, expected: Switch) -> Switch:
        """Returns the row as read back. It fails if the switch is no longer as `expected`."""
        with self._table() as (connection, table):
            return table.change(connection, expected, self._change(target.is_master, target.pinned, reason))

    def keep_warm(self, minutes: float = WARM_MINUTES) -> None:
        """Ask the standby job to scan, without switching. Zero minutes withdraws the request."""
        with self._table() as (connection, table):
            if not self._database.is_embedded:
                self._decoding.clock.set(server_now(connection))
            table.keep_warm(
                connection, self._decoding.clock.now() + round(minutes * 60_000) if minutes else None
            )

    def accept(self, acceptance: Acceptance) -> bool:
        """False if the database has no switch with a place for it."""
        with self._connected() as (connection, table):
            if table and table.can_accept:
                table.accept(connection, acceptance)
            return bool(table and table.can_accept)

    def screens(self) -> tuple[Screen, ...] | None:
        """None if this account sees no table of them."""
        with self._database.connected(self._decoding.calendar.zone) as connection:
            table = find_screens(Discovery(connection, self._database, self._decoding.naming))
            return read_screens(connection, table, server_now(connection)) if table else None

    def _change(self, is_master: bool, pinned: bool, reason: str) -> SwitchChange:
        return SwitchChange(is_master, pinned, operator(), checked_reason(reason), self._decoding.clock.now())

    @contextmanager
    def _table(self) -> Iterator[tuple[sa.Connection, SwitchTable]]:
        with self._connected() as (connection, table):
            if table is None:
                raise Problem(
                    _(
                        "The {label} has no table link_switch that this account may read.",
                        label=self._database.label,
                    )
                )
            yield connection, table

    @contextmanager
    def _connected(self) -> Iterator[tuple[sa.Connection, SwitchTable | None]]:
        with self._database.connected(self._decoding.calendar.zone, writes=True) as connection:
            yield connection, SwitchTable.find(Discovery(connection, self._database, self._decoding.naming))


def operator() -> str:
    return f"{getpass.getuser()}@{socket.gethostname()}"


def checked_reason(reason: str) -> str:
    reason = " ".join(reason.split())
    if not 0 < len(reason) <= LONGEST_REASON:
        raise Problem(
            _("Give a reason, of at most {longest_reason:,} characters.", longest_reason=LONGEST_REASON)
        )
    return reason
