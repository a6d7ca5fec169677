"""Keeps one order system's results current, on a thread of its own, so that a dead one holds up no other."""

import logging
import time
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from threading import Event, Lock, Thread

from datasource.clock import Clock
from datasource.connections.cancellable import Cancelled
from datasource.problem import Outage, Problem
from indicators.ledger.daybook import Beat, Beats
from indicators.model.business import Business
from indicators.model.calendar import ONE_DAY, ONE_HOUR, SLOTS
from indicators.model.contract import STORE_HOUR
from indicators.model.currencies import split_channel
from pipeline.scan.order_system import OrderSystem
from pipeline.scan.reader import Scan, Skipped, merge
from pipeline.schema.result_writer import Results
from pipeline.standby.changes import Changes

log = logging.getLogger(__name__)

# The share of its time that the scanner may spend rereading hours that seem not to have changed.
_RECONCILING_DUTY = 0.1
_SLICED_HOURS = 2


@dataclass(frozen=True)
class Harvest:
    """Hours that changed since the last harvest, and the beats that they make true."""

    hours: dict[datetime, Results] = field(default_factory=dict)
    # None until a whole pass has finished.
    beats: Beats | None = None
    problem: Problem | None = None
    skipped: tuple[Skipped, ...] = ()


class Scanner:
    def __init__(
        self, system: OrderSystem, business: Business, clock: Clock, first_day: date, every: float
    ) -> None:
        self.system, self._calendar, self._clock = system, business.calendar, clock
        self._scan, self._first_day, self._every = Scan(system, business), first_day, every
        self._changes: Changes | None = None
        self._scanned: set[datetime] = set()
        self._slices: dict[datetime, Results] = {}
        self._channels = set(system.channels)
        self._turn, self._reconcile_at = 0, 0.0
        self._harvest = Harvest()
        self._lock, self._stopped = Lock(), Event()
        self._thread = Thread(target=self._run, name=f"scan {system.name}", daemon=True)
        self._thread.start()

    def harvest(self) -> Harvest:
        with self._lock:
            ripe, self._harvest = self._harvest, replace(self._harvest, hours={})
        if self._scan.line.is_stuck:
            return replace(ripe, problem=Outage(f"The {self.system.database.label} does not answer."))
        return ripe

    def stop(self) -> None:
        """The statement under way is cancelled, and no further one is sent."""
        self._stopped.set()
        self._scan.line.cancel()

    def _run(self) -> None:
        with closing(self._scan):
            while not self._stopped.is_set():
                self._try_a_pass()
                self._stopped.wait(self._every)

    def _try_a_pass(self) -> None:
        try:
            self._pass()
        except Cancelled:
            pass
        except Exception as error:
            if not isinstance(error, Problem | OSError):
                log.exception("The scan of order system %s failed.", self.system.name)
            # Changes noted in this pass may not have been scanned, so start over with a full one.
            self._changes, self._scanned, self._slices = None, set(), {}
            with self._lock:
                self._harvest = replace(self._harvest, problem=self.system.database.explain(error))

    def _pass(self) -> None:
        began = self._clock.now()
        now, today = self._calendar.wall(began).replace(tzinfo=None), self._calendar.day_of(began)
        marks = self._scan.marks(began)
        start = self._calendar.slot_start(max(self._first_day, today - ONE_DAY), 0)
        hours = [
            start + number * ONE_HOUR
            for number in range((self._calendar.slot_start(today, SLOTS) - start) // ONE_HOUR)
        ]
        changed = self._changes.since_last_time(began) if self._changes else set()
        self._changes = self._changes or Changes(self._scan, began)
        self._slices = {
            each: rows
            for each, rows in self._slices.items()
            if each not in changed and abs(now - each) < _SLICED_HOURS * ONE_HOUR
        }
        due = {each.replace(minute=0) for each in changed}
        for hour in hours:
            outdated = self._scan.first_sales.outdated.intersection(self._scan.slices(hour))
            for each in outdated:
                self._slices.pop(each, None)
            if outdated or hour in due or hour not in self._scanned:
                self._scan_hour(hour, now)
        self._scanned = set(hours)
        beats = {
            channel: Beat(began, min(marks[channel], began) if channel in marks else None)
            for channel in {*self._channels, *marks} or {self.system.name}
        }
        skipped = tuple(each for at, each in self._scan.skipped.items() if at >= start)
        with self._lock:
            self._harvest = Harvest(self._harvest.hours, beats, None, skipped)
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
        parts = {each: self._slices.get(each) or self._scan.slice(each) for each in self._scan.slices(hour)}
        if abs(now - hour) < _SLICED_HOURS * ONE_HOUR:
            self._slices |= parts
        results = merge(parts.values())
        self._channels.update(split_channel(channel)[0] for _, _, channel in results[STORE_HOUR])
        with self._lock:
            self._harvest.hours[hour] = results
