"""Past days from topics alone. Their hours are read a month at a time, folded, and let go."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date

from datasource.decode.rows import Decoding
from datasource.problem import Problem
from indicators.ledger.daybook import DayBook
from indicators.ledger.folding import DayTotals

_DAYS_AT_ONCE = 31


class StreamedArchive:
    problem: Problem | None = None

    def __init__(
        self,
        book_of: Callable[[date], DayBook | None],
        is_closed: Callable[[DayBook], bool],
        decoding: Decoding,
    ) -> None:
        self._book_of, self._is_closed, self._clock = book_of, is_closed, decoding.clock
        self._totals: dict[date, DayTotals] = {}
        # The days that the stream should read next.
        self.reading: Sequence[date] = ()

    def totals(self, urgent: Sequence[date], others: Sequence[date]) -> Mapping[date, DayTotals]:
        unread = []
        for day in self.reading:
            if (book := self._book_of(day)) is None:
                unread.append(day)
            else:
                is_whole = self._is_closed(book) and not book.losses
                totals = DayTotals.of(book.indicator_days if book.can_be_summed else {}, is_whole=is_whole)
                self._totals = self._totals | {day: replace(totals, read_at=self._clock.now())}
        if not unread:
            self.reading = [each for each in (*urgent, *others) if each not in self._totals][:_DAYS_AT_ONCE]
        return self._totals
