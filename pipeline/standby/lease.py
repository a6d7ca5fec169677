"""The database lock that makes one copy of the standby job the leader.

The lock belongs to a connection, and every write goes through that connection. So a copy that has lost the
lock, having been frozen or cut off, cannot write.
"""

import time
import zlib
from collections.abc import Callable

import sqlalchemy as sa

# How long the server keeps the connection of a leader that has gone silent.
_LEASE_SECONDS = 15
# A proxy may keep that connection alive for it. This is longer than any one statement of a live leader.
DEPOSED_AFTER_SECONDS = 30


class Lease:
    def __init__(self, connection: sa.Connection, last_report: Callable[[], int | None]) -> None:
        """`last_report` gives the time at which a leader last wrote its state."""
        self._connection, self._last_report = connection, last_report
        # Lock names are short, and shared by every database on the server.
        self._name = f"salesdeck_standby_{zlib.crc32(str(connection.engine.url.database).encode()):08x}"
        self._seen: tuple[int | None, int | None] | None = None
        self._seen_since = 0.0

    def take(self) -> bool:
        connection = self._connection
        if connection.dialect.name == "sqlite":
            return True
        connection.exec_driver_sql(f"SET wait_timeout = {_LEASE_SECONDS}")
        if connection.scalar(sa.select(sa.func.get_lock(self._name, 0))):
            return True
        seen = (connection.scalar(sa.select(sa.func.is_used_lock(self._name))), self._last_report())
        connection.rollback()
        if seen != self._seen:
            self._seen, self._seen_since = seen, time.monotonic()
        elif seen[0] and time.monotonic() - self._seen_since > DEPOSED_AFTER_SECONDS:
            # The number came by this same connection, so it is of this server.
            connection.exec_driver_sql(f"KILL {int(seen[0])}")
        return False
