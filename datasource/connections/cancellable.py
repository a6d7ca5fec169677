"""A connection whose statement another thread can stop, on the server too."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, tzinfo
from threading import Event, Thread
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from datasource.connections.database import Database
from datasource.problem import Problem
from indicators.language import _

# A load balancer may send each new connection to another server.
_SERVERS_TRIED = 6


class Cancelled(Problem):
    def __init__(self) -> None:
        super().__init__(_("It was cancelled."))


class Cancellable:
    def __init__(self, database: Database, zone: tzinfo, timeout: float) -> None:
        self.database, self._engine = database, database.engine(zone, timeout)
        self._cancelled, self._tag = Event(), f"/* salesdeck {secrets.token_hex(8)} */ "
        self._driver: Any = None
        self._timeout, self._sent_at = timeout, 0.0
        sa.event.listen(self._engine, "before_cursor_execute", self._tag_statement, retval=True)

    @property
    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()

    @property
    def is_stuck(self) -> bool:
        """A frozen server keeps no time limit, and not every driver has one of its own."""
        return self._driver is not None and time.monotonic() - self._sent_at > 1.25 * self._timeout

    def cancel(self) -> None:
        """It returns at once, and no further statement is sent."""
        self._cancelled.set()
        Thread(target=self._interrupt, name="cancel", daemon=True).start()

    @contextmanager
    def connected(self) -> Iterator[sa.Connection]:
        """Its failures are explained."""
        try:
            with self._engine.connect() as connection:
                self._sent_at = time.monotonic()
                self._driver = connection.connection.driver_connection
                yield connection
        except SQLAlchemyError as error:
            raise Cancelled() if self.is_cancelled else self.database.explain(error) from None
        finally:
            self._driver = None

    def close(self) -> None:
        self._engine.dispose()

    def _tag_statement(
        self, _connection: object, _cursor: object, statement: str, parameters: object, *_more: object
    ) -> tuple[str, object]:
        if self.is_cancelled:
            raise Cancelled
        self._sent_at = time.monotonic()
        return self._tag + statement if self.database.is_mysql else statement, parameters

    def _interrupt(self) -> None:
        # The statement may have finished meanwhile. Failing all else, it has its time limit.
        with suppress(Exception):
            for _try in range(_SERVERS_TRIED):
                if (driver := self._driver) is None:
                    return
                if not self.database.is_mysql:
                    (getattr(driver, "interrupt", None) or driver.cancel)()
                    return
                self._kill_by_tag()

    def _kill_by_tag(self) -> None:
        """Not by the connection's number, which on another server or behind a proxy is someone else's."""
        with self.database.connected(UTC) as connection:
            for number, *more in connection.exec_driver_sql("SHOW PROCESSLIST").all():
                if any(str(each).startswith(self._tag) for each in more):
                    connection.exec_driver_sql(f"KILL QUERY {int(number)}")
