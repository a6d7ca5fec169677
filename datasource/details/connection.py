"""A connection for one piece of heavy reading, with a time limit on the whole of it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import tzinfo
from threading import Timer

import sqlalchemy as sa

from datasource.problem import Problem
from datasource.sql.cancellable import Cancellable, Cancelled
from datasource.sql.database import Database
from datasource.sql.drivers import TIMEOUT_SECONDS
from indicators.language import _


class DetailConnection:
    def __init__(self, database: Database, zone: tzinfo, time_limit: float) -> None:
        self.database, self._zone, self._time_limit = database, zone, time_limit
        self.is_cancelled = False
        self._line: Cancellable | None = None

    def cancel(self) -> None:
        self.is_cancelled = True
        if line := self._line:
            line.cancel()

    @contextmanager
    def connected(self) -> Iterator[sa.Connection]:
        line = self._line = Cancellable(self.database, self._zone, self._time_limit + TIMEOUT_SECONDS)
        if self.is_cancelled:
            raise Cancelled
        alarm = Timer(self._time_limit, line.cancel)
        alarm.daemon = True
        try:
            with closing(line), line.connected() as connection:
                alarm.start()
                yield connection
        except Cancelled:
            if self.is_cancelled:
                raise
            raise Problem(
                _(
                    "The database took over {seconds:g} s. Try a shorter period, or one region.",
                    seconds=self._time_limit,
                )
            ) from None
        finally:
            alarm.cancel()
