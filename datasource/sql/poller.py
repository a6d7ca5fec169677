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

from datasource.problem import Problem
from datasource.sql.line import Line

log = logging.getLogger(__name__)

_QUICK_RETRIES = 2
_LONGEST_BACKOFF_SECONDS = 5

Result = TypeVar("Result")


class Poller(Generic[Result]):
    def __init__(
        self,
        line: Line,
        job: Callable[[sa.Connection], Result],
        interval: Callable[[], float],
        on_failure: Callable[[], None] = lambda: None,
    ) -> None:
        self._database, self._line, self._job = line.database, line, job
        self._interval, self._on_failure = interval, on_failure
        self._results: SimpleQueue[Result | Problem] = SimpleQueue()
        self._wake, self._stopped = Event(), Event()
        self._is_alone = False
        # A daemon, so that a call stuck on a frozen server cannot hold up quitting.
        self._thread = Thread(target=self._run, name="poller", daemon=True)

    def start(self, *, first_alone: bool = False) -> None:
        self._is_alone = first_alone
        self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._wake.set()

    def join(self, timeout: float) -> None:
        if self._thread.is_alive():
            self._thread.join(timeout)

    def wake(self) -> None:
        self._wake.set()

    def results(self) -> Iterator[Result | Problem]:
        try:
            while True:
                yield self._results.get_nowait()
        except Empty:
            return

    def _run(self) -> None:
        failures = 0
        while not self._stopped.is_set():
            self._wake.clear()
            began = time.monotonic()
            try:
                is_alone, self._is_alone = self._is_alone, False
                with self._line.take_spare() if is_alone else self._line.take() as connection:
                    self._results.put(self._job(connection))
                failures, delay = 0, self._interval()
            except Exception as error:
                if not isinstance(error, Problem | SQLAlchemyError | OSError):
                    log.exception("A poll of the %s failed.", self._database.label)
                self._on_failure()
                failures += 1
                delay = min(0.1 * 2 ** min(failures, 8), _LONGEST_BACKOFF_SECONDS)
                if failures > _QUICK_RETRIES or isinstance(error, Problem) or time.monotonic() - began > 2:
                    self._results.put(self._database.explain(error))
            # Jitter keeps a fleet of boards from polling in step.
            if not self._stopped.is_set():
                self._wake.wait(delay * random.uniform(0.7, 1.3))
