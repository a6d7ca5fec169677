"""Runs one database job again and again on a thread of its own."""

import logging
import random
import time
from collections.abc import Callable, Iterator
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Generic, TypeVar

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from datasource.connections.lasting import LastingConnection
from datasource.problem import Problem

log = logging.getLogger(__name__)

_QUICK_RETRIES = 2
_LONGEST_BACKOFF_SECONDS = 5
_QUICK_SECONDS = 0.5

Result = TypeVar("Result")


class Poller(Generic[Result]):
    def __init__(
        self,
        line: LastingConnection,
        job: Callable[[sa.Connection], Result],
        interval: Callable[[], float],
        on_failure: Callable[[], None] = lambda: None,
    ) -> None:
        # If set, its routine polls borrow this line, and its own is open only while there is real work.
        self.shared_line: LastingConnection | None = None
        self._is_routine = False
        self._database, self._line, self._job = line.database, line, job
        self._interval, self._on_failure = interval, on_failure
        self._results: SimpleQueue[Result | Problem] = SimpleQueue()
        self.woken, self._stopped = Event(), Event()
        self._is_alone, self._failures = False, 0
        # A daemon, so that a call stuck on a frozen server cannot hold up quitting.
        self._thread = Thread(target=self._run, name="poller", daemon=True)

    def start(self, *, first_alone: bool = False) -> None:
        self._is_alone = first_alone
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self.woken.set()

    def join(self, timeout: float) -> None:
        if self._thread.is_alive():
            self._thread.join(timeout)

    def wake(self) -> None:
        self.woken.set()

    def results(self) -> Iterator[Result | Problem]:
        try:
            while True:
                yield self._results.get_nowait()
        except Empty:
            return

    def poll(self) -> float:
        """Runs the job once. Returns how many seconds to wait before the next time."""
        began = time.monotonic()
        try:
            is_alone, self._is_alone = self._is_alone, False
            line = (self._is_routine and self.shared_line) or self._line
            with line.take_spare() if is_alone else line.take() as connection:
                self._results.put(self._job(connection))
        except Exception as error:
            if not isinstance(error, Problem | SQLAlchemyError | OSError):
                log.exception("A poll of the %s failed.", self._database.label)
            self._on_failure()
            self._failures += 1
            if self._failures > _QUICK_RETRIES or isinstance(error, Problem) or time.monotonic() - began > 2:
                self._results.put(self._database.explain(error))
            return float(min(0.1 * 2 ** min(self._failures, 8), _LONGEST_BACKOFF_SECONDS))
        self._failures = 0
        return self._interval()

    def _run(self) -> None:
        while not self._stopped.is_set():
            self.woken.clear()
            began, delay = time.monotonic(), self.poll()
            is_quiet = time.monotonic() - began < _QUICK_SECONDS <= delay and not self._failures
            if is_quiet and self.shared_line:
                self._line.rest()
            # Jitter keeps a fleet of boards from polling in step.
            if not self._stopped.is_set():
                self._is_routine = not self.woken.wait(delay * random.uniform(0.7, 1.3)) and is_quiet
