"""A second connection that reads the next day meanwhile, since a server gives each statement one core."""

import logging
from concurrent.futures import Future
from threading import Thread

from datasource.connections.lasting import LastingConnection
from datasource.days.table_day import TableDay
from indicators.days.copies import DayCopy
from indicators.ledger.daybook import DayBook

log = logging.getLogger(__name__)


class ReadAhead:
    def __init__(self, line: LastingConnection, reader: TableDay) -> None:
        self._line, self._reader = line, reader
        # An account may be allowed only so many connections. One failure is reason enough to do without.
        self.has_failed = False

    def start(self, blank: DayBook) -> Future[DayCopy | None]:
        """As totals. It gives None if that day must be read in the usual way."""
        found = Future[DayCopy | None]()
        Thread(target=lambda: found.set_result(self._read(blank)), name="read ahead", daemon=True).start()
        return found

    def rest(self) -> None:
        self._line.rest()

    def _read(self, blank: DayBook) -> DayCopy | None:
        try:
            with self._line.take() as connection:
                self._reader.begin()
                return self._reader.read(connection, blank, by_hour=False)
        except Exception as error:
            log.info("Past days are read on one connection: %s", self._line.database.explain(error))
            self.has_failed = True
            return None
