"""Past days that are worked out on a thread when they are asked for: a file's, the demo's, or one brand's."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import tee
from threading import Thread

from datasource.archive.archive import MOST_DAYS_KEPT
from datasource.problem import Problem
from indicators.language import _
from indicators.ledger.daybook import DayBook
from indicators.ledger.folding import DayTotals

log = logging.getLogger(__name__)
_RETRY_SECONDS = 15
# Takes days one at a time, each with whether its hours are wanted, and gives each one's book.
Maker = Callable[[Iterable[tuple[date, bool]]], Iterator[DayBook]]


class MadeArchive:
    def __init__(self, make: Maker, is_open: Callable[[DayBook], bool] = lambda book: False) -> None:
        """A day that `is_open` is made again now and then."""
        self._make, self._is_open = make, is_open
        self.problem: Problem | None = None
        # Both are replaced and never changed, so that the thread needs no lock.
        self._totals: Mapping[date, DayTotals] = {}
        self._books: Mapping[date, DayBook] = {}
        self._wanted: tuple[Sequence[date], Sequence[date]] = ((), ())
        self._wanted_books: Sequence[date] = ()
        self._due: dict[date, float] = {}
        self._thread: Thread | None = None
        self._rests_until = 0.0

    def totals(self, urgent: Sequence[date], others: Sequence[date]) -> Mapping[date, DayTotals]:
        self._wanted = urgent, others
        self._work()
        return self._totals

    def books(self, days: Sequence[date]) -> Mapping[date, DayBook]:
        self._wanted_books = days
        self._work()
        return self._books

    def close(self) -> None:
        self._wanted, self._wanted_books = ((), ()), ()

    def _work(self) -> None:
        is_idle = not (self._thread and self._thread.is_alive()) and time.monotonic() >= self._rests_until
        if is_idle and self._next():
            self._thread = Thread(target=self._run, name="archive", daemon=True)
            self._thread.start()

    def _next(self) -> tuple[date, bool] | None:
        (urgent, others), now = self._wanted, time.monotonic()
        for days, held in (
            (self._wanted_books[:4], self._books),
            (urgent, self._totals),
            (self._wanted_books, self._books),
            (others, self._totals),
        ):
            if day := next(
                (each for each in days if each not in held or self._due.get(each, now) < now), None
            ):
                return day, day in self._wanted_books
        return None

    def _run(self) -> None:
        try:
            asked, answered = tee(iter(self._next, None))
            for book, (_day, has_hours) in zip(self._make(asked), answered, strict=False):
                self._keep(book, has_hours)
            self.problem = None
        except Exception as error:
            if not isinstance(error, Problem):
                log.exception("A past day could not be worked out.")
            fault = Problem(_("This panel has a fault. The log has the details."))
            self.problem = error if isinstance(error, Problem) else fault
            self._rests_until = time.monotonic() + _RETRY_SECONDS

    def _keep(self, book: DayBook, has_hours: bool) -> None:
        day, is_open = book.day, self._is_open(book)
        self._due[day] = time.monotonic() + _RETRY_SECONDS if is_open else float("inf")
        totals = dict(self._totals)
        if len(totals) > MOST_DAYS_KEPT:
            totals = {each: totals[each] for days in self._wanted for each in days if each in totals}
        if is_open or day not in totals or not totals[day].is_whole:
            totals[day] = DayTotals.of(book.indicator_days, is_whole=not is_open)
        self._totals = totals
        if has_hours:
            self._books = {each: own for each, own in self._books.items() if each in self._wanted_books} | {
                day: book
            }
