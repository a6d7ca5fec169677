"""A connection for one piece of heavy reading, with a time limit and a way to stop it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import tzinfo
from threading import Event, Thread, Timer
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from datasource.problem import Problem
from datasource.sql.database import TIMEOUT_SECONDS, Database
from indicators.language import _


class Asker:
    def __init__(self, database: Database, zone: tzinfo, time_limit: float) -> None:
        self.database, self._zone, self._time_limit = database, zone, time_limit
        self._cancelled, self._has_overrun = Event(), False
        self._driver: Any = None

    @property
    def is_cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        """It returns at once. The server is told too, or it would work on for nobody."""
        self._cancelled.set()
        Thread(target=self._interrupt, name="cancel", daemon=True).start()

    @contextmanager
    def connected(self) -> Iterator[sa.Connection]:
        engine, alarm = (
            self.database.engine(self._zone, self._time_limit + TIMEOUT_SECONDS),
            Timer(self._time_limit, self._overrun),
        )
        alarm.daemon = True
        sa.event.listen(engine, "before_cursor_execute", self._check)
        try:
            with engine.connect() as connection:
                self._driver = connection.connection.driver_connection
                alarm.start()
                yield connection
        except SQLAlchemyError as error:
            self._check()
            raise self.database.explain(error) from None
        finally:
            alarm.cancel()
            self._driver = None
            engine.dispose()

    def _check(self, *_statement: object) -> None:
        if self._has_overrun:
            raise Problem(
                _(
                    "It took longer than details.time_limit, {seconds:g} s, and was stopped.",
                    seconds=self._time_limit,
                )
            )
        if self.is_cancelled:
            raise Problem(_("It was cancelled."))

    def _overrun(self) -> None:
        self._has_overrun = True
        self._interrupt()

    def _interrupt(self) -> None:
        if (driver := self._driver) is None:
            return
        # It may have finished meanwhile.
        with suppress(Exception):
            if self.database.is_embedded:
                driver.interrupt()
                return
            engine = self.database.engine(self._zone)
            try:
                with engine.connect() as connection:
                    connection.exec_driver_sql(f"KILL QUERY {int(driver.thread_id())}")
            finally:
                engine.dispose()
