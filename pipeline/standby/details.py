"""Keeps the standby's brands, products, members and stock current, at a slower pace than its sales."""

import logging
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from threading import Event, Thread

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from datasource.clock import Clock
from datasource.connections.cancellable import Cancelled
from datasource.connections.database import Database
from datasource.problem import Problem
from indicators.model.business import Business
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import STOCK, Indicator
from pipeline.scan.days import BY_DAY, DayScan
from pipeline.scan.order_system import SCAN_TIMEOUT_SECONDS, OrderSystem
from pipeline.scan.reader import Scan
from pipeline.schema.result_writer import Changes, ResultWriter, Rows, changes_between

log = logging.getLogger(__name__)

# The share of its time in which it reads the orders.
_DUTY = 0.2
_ROWS_A_WRITE = 2000


@dataclass(frozen=True)
class _Write:
    indicator: Indicator
    rows: Changes


class DetailScanner:
    """Its thread works out what differs from the tables. The leader writes that, since it holds the lock."""

    def __init__(
        self,
        systems: Sequence[OrderSystem],
        results: Database,
        writer: ResultWriter,
        business: Business,
        clock: Clock,
        first_day: date,
        every: float,
    ) -> None:
        self._results, self._writer, self._business = results, writer, business
        self._scans = [Scan(each, business) for each in systems]
        self._clock, self._first_day, self._every = clock, first_day, every
        # The time through which the tables are whole, once they are.
        self.as_of: int | None = None
        self._scan_fault: str | None = None
        self._write_fault: str | None = None
        self._has_lost_a_write = False
        self._queue: deque[_Write | int] = deque()
        self._stopped = Event()
        Thread(target=self._run, name="details", daemon=True).start()

    @property
    def problem(self) -> str | None:
        return self._write_fault or self._scan_fault

    @property
    def has_work(self) -> bool:
        return bool(self._queue) and not self._stopped.is_set()

    def stop(self) -> None:
        self._stopped.set()
        for scan in self._scans:
            scan.line.cancel()

    def write_some(self, connection: sa.Connection) -> None:
        """A write that fails is let go: the next pass finds that the table still differs."""
        work = self._queue[0]
        if isinstance(work, int):
            if not self._has_lost_a_write:
                self.as_of, self._write_fault = work, None
            self._has_lost_a_write = False
        else:
            try:
                self._writer.change_rows(connection, work.indicator, work.rows)
                connection.commit()
            except DBAPIError as error:
                # The sales matter more, and go on.
                if error.connection_invalidated:
                    raise
                connection.rollback()
                self._has_lost_a_write = True
                self._write_fault = f"Details cannot be written. {self._results.explain(error)}"
        self._queue.popleft()

    def _run(self) -> None:
        engine = self._results.engine(
            self._business.calendar.zone, SCAN_TIMEOUT_SECONDS, writes=not self._results.is_embedded
        )
        try:
            while not self._stopped.is_set():
                began = time.monotonic()
                self._try_a_pass(engine)
                self._stopped.wait(max(self._every, (time.monotonic() - began) * (1 / _DUTY - 1)))
                while self._queue and not self._stopped.wait(0.1):
                    pass
        finally:
            engine.dispose()
            for scan in self._scans:
                scan.close()

    def _try_a_pass(self, engine: sa.Engine) -> None:
        try:
            self._pass(engine)
            self._scan_fault = None
        except Cancelled:
            pass
        except Exception as error:
            if not isinstance(error, Problem | SQLAlchemyError | OSError):
                log.exception("The scan of details failed.")
            self._scan_fault = f"Details are not being scanned. {self._results.explain(error)}"

    def _pass(self, engine: sa.Engine) -> None:
        began, calendar = self._clock.now(), self._business.calendar
        today = calendar.day_of(began)
        days = {day: DayScan(self._scans, day) for day in (today - ONE_DAY, today) if day >= self._first_day}
        for indicator in filter(self._writer.has, BY_DAY):
            if self.as_of is None:
                with engine.connect() as connection:
                    # What an earlier outage left behind.
                    for day in set(self._writer.days_held(connection, indicator)) - set(days):
                        self._offer(indicator, {}, self._writer.rows_held(connection, indicator, day))
            for day, scanned in days.items():
                found = self._writer.as_stored(indicator, scanned.rows(indicator))
                with engine.connect() as connection:
                    self._offer(indicator, found, self._writer.rows_held(connection, indicator, day))
        if self._writer.has(STOCK):
            stock = {key: values for scan in self._scans for key, values in scan.stock(began).items()}
            with engine.connect() as connection:
                self._offer(STOCK, stock, self._writer.rows_held(connection, STOCK, None))
        self._queue.append(began)

    def _offer(self, indicator: Indicator, found: Rows, held: Rows) -> None:
        changes = iter(changes_between(held, found).items())
        while some := dict(islice(changes, _ROWS_A_WRITE)):
            self._queue.append(_Write(indicator, some))
