"""One database connection that several pollers take turns on."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import tzinfo
from threading import Lock

import sqlalchemy as sa

from datasource.connections.database import Database


class LastingConnection:
    def __init__(self, database: Database, zone: tzinfo) -> None:
        self.database, self._zone, self._engine = database, zone, database.engine(zone)
        # SQLAlchemy's own pool never wakes those who wait on a connection that then fails to open.
        self._turn = Lock()

    @contextmanager
    def take(self) -> Iterator[sa.Connection]:
        with self._turn, self._engine.connect() as connection:
            yield connection

    @contextmanager
    def take_spare(self) -> Iterator[sa.Connection]:
        """A connection of its own, for one use."""
        engine = self.database.engine(self._zone)
        try:
            with engine.connect() as connection:
                yield connection
        finally:
            engine.dispose()

    def rest(self) -> None:
        """Gives the server its connection back, unless somebody is using it."""
        if self._turn.acquire(blocking=False):
            try:
                self._engine.dispose()
            finally:
                self._turn.release()

    def close(self) -> None:
        self._engine.dispose()
