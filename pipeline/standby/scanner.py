"""Keeps one order system's results current, on a thread of its own, so that a dead one holds up no other."""

import logging
import time
from dataclasses import dataclass
from datetime import date, datetime
from threading import Event, Lock, Thread

from sqlalchemy.exc import SQLAlchemyError

from datasource.clock import Clock
from datasource.problem import Problem
from indicators.business import Business
from indicators.calendar import ONE_DAY, ONE_HOUR, SLOTS
from indicators.contract import STORE_HOUR
from indicators.daybook import Beat, Beats
from pipeline.order_system import OrderSystem
from pipeline.result_writer import Results
from pipeline.scan import Scan, merge
from pipeline.standby.changes import Changes

log = logging.getLogger(__name__)

# The share of its time that the scanner may spend rereading hours that seem not to have changed.
_RECONCILING_DUTY = 0.1
_SLICED_HOURS = 2


class _StoppedError(Exception):
    pass


@dataclass(frozen=True)
class Harvest:
    """Hours that changed since the last harvest, and the beats that they make true."""

    hours: dict[datetime, Results]
    # None until a whole pass has finished.
    beats: Beats | None
    problem: Problem | None


class Scanner:
    def __init__(
        self, system: OrderSystem, business: Business, clock: Clock, first_day: date, every: float
    ) -> None:
        self.system, self._calendar, self._clock = system, business.calendar, clock
        self._scan, self._first_day, self._every = Scan(system, business), first_day, every
        self._changes = Changes(self._scan)
        self._scanned: set[datetime] = set()
        self._slices: dict[datetime, Results] = {}
        self._channels = set(system.channels)
        self._turn, self._reconcile_at = 0, 0.0
        self._harvest = Harvest({}, None, None)
        self._lock, self._stopped = Lock(), Event()
        self._thread = Thread(target=self._run, name=f"scan {system.name}", daemon=True)
        self._thread.start()

    def harvest(self) -> Harvest:
        with self._lock:
            ripe, self._harvest = self._harvest, Harvest({}, self._harvest.beats, self._harvest.problem)
        return ripe

    def stop(self) -> None:
        """No further statement is sent."""
        self._stopped.set()

    def _run(self) -> None:
        try:
            while not self._stopped.is_set():
                self._try_a_pass()
                self._stopped.wait(self._every)
        except _StoppedError:
            pass
        finally:
            self._scan.close()

    def _try_a_pass(self) -> None:
        try:
            self._pass()
        except _StoppedError:
            raise
        except Exception as error:
            if not isinstance(error, Problem | SQLAlchemyError | OSError):
                log.exception("The scan of order system %s failed.", self.system.name)
            # Changes noted in this pass may not have been scanned, so start over with a full one.
            self._scanned.clear()
            self._slices.clear()
            with self._lock:
                self._harvest = Harvest(
                    self._harvest.hours, self._harvest.beats, self.system.database.explain(error)
                )

    def _pass(self) -> None:
        began = self._clock.now()
        now, today = self._calendar.wall(began).replace(tzinfo=None), self._calendar.day_of(began)
        with self._scan.engine.connect() as connection:
            marks = self.system.marks(connection, self._calendar)
        start = self._calendar.slot_start(max(self._first_day, today - ONE_DAY), 0)
        hours = [
            start + number * ONE_HOUR
            for number in range((self._calendar.slot_start(today, SLOTS) - start) // ONE_HOUR)
        ]
        if self._scanned:
            changed = self._changes.since_last_time(now)
        else:
            changed = set()
            self._changes.begin(now)
        self._slices = {
            each: rows
            for each, rows in self._slices.items()
            if each not in changed and abs(now - each) < _SLICED_HOURS * ONE_HOUR
        }
        due = {each.replace(minute=0) for each in changed}
        for hour in hours:
            if hour in due or hour not in self._scanned:
                self._scan_hour(hour, now)
        self._scanned = set(hours)
        beats = {
            channel: Beat(began, min(marks[channel], began) if channel in marks else None)
            for channel in {*self._channels, *marks} or {self.system.name}
        }
        with self._lock:
            self._harvest = Harvest(self._harvest.hours, beats, None)
        self._reconcile([hour for hour in hours if hour <= now], now)

    def _reconcile(self, hours: list[datetime], now: datetime) -> None:
        """Deletes and very late commits leave no trace in `updated_at`, so reread each hour in turn."""
        if (began := time.monotonic()) >= self._reconcile_at:
            self._turn += 1
            hour = hours[-self._turn % len(hours)]
            for start in self._scan.slices(hour):
                self._slices.pop(start, None)
            self._scan_hour(hour, now)
            self._reconcile_at = began + (time.monotonic() - began) / _RECONCILING_DUTY

    def _scan_hour(self, hour: datetime, now: datetime) -> None:
        parts = {}
        for start in self._scan.slices(hour):
            if self._stopped.is_set():
                raise _StoppedError
            parts[start] = self._slices.get(start) or self._scan.slice(start)
        if abs(now - hour) < _SLICED_HOURS * ONE_HOUR:
            self._slices |= parts
        results = merge(parts.values())
        self._channels.update(channel for _, _, channel in results[STORE_HOUR])
        with self._lock:
            self._harvest.hours[hour] = results
