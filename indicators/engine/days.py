"""One version of all the data that a query draws on."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from indicators.engine.cut import Cut
from indicators.engine.exchange import Exchange
from indicators.engine.product_rows import ProductRows
from indicators.engine.roster import Roster
from indicators.ledger.day_totals import DayTotals, SeriesTotals
from indicators.ledger.daybook import DayBook
from indicators.ledger.indicator_day import IndicatorDay
from indicators.model.business import Business
from indicators.model.contract import Indicator
from indicators.model.period import Period
from indicators.model.query import Query

Rows = IndicatorDay | SeriesTotals
# With none, the source has no figures for the day.
DayRows = Mapping[Indicator, Rows]
Found = TypeVar("Found")
Asked = ParamSpec("Asked")


@dataclass(frozen=True, eq=False)
class History:
    """Past days with their hours, and as totals. A day that is in neither is not known yet."""

    books: Mapping[date, DayBook] = field(default_factory=dict)
    totals: Mapping[date, DayTotals] = field(default_factory=dict)
    # Some days that the figures need are still to come.
    is_loading: bool = False


@dataclass(frozen=True, eq=False)
class Days:
    business: Business
    chain: Roster
    # The last day that is counted.
    book: DayBook
    history: History
    # The latest day that the source has begun.
    newest: date
    # The same days in full, when these have been narrowed to some products or to an hour.
    in_full: "Days | None" = None
    # A version from a moment ago, on which comparisons are made, since they cost more and move slowly.
    compared: "Days | None" = None
    # If so, sums are of these rows and not of the days' own.
    products: ProductRows | None = None
    # Where sales are in several currencies: how they were converted, and the same days as they were sent.
    exchange: Exchange | None = None
    unconverted: "Days | None" = None
    _answers: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    def answer(self, question: Hashable, work_out: Callable[[], Found]) -> Found:
        """Nothing here ever changes, so each question is worked out once."""
        found: Found = self._answers.get(question, self)
        if found is self:
            found = self._answers[question] = work_out()
        return found

    def forget(self) -> None:
        """Its answers refer back to it, so without this its rows would wait for the garbage collector."""
        self._answers.clear()

    @property
    def slow(self) -> "Days":
        return self.compared or self

    @cached_property
    def cut(self) -> Cut:
        return Cut.of(self.book, self.chain, self.business.calendar)

    def period(self, query: Query) -> Period:
        period = query.period_through(self.book.day, self.business)
        assert period is not None
        return period

    def rows(self, day: date, *, by_hour: bool = False) -> DayRows | None:
        """None while they are not known."""
        if day == self.book.day:
            return self.book.indicator_days
        totals, book = self.history.totals.get(day), self.history.books.get(day)
        if totals and not (by_hour and totals.sums):
            return totals.sums
        return book.indicator_days if book else None

    def with_hours(self, day: date) -> DayBook | None:
        """A past day that has figures, unless too little of the last day is known to set beside it."""
        book = self.history.books.get(day)
        return book if book and book.indicator_days and not self.book.is_fragment else None

    def knows(self, days: Sequence[date]) -> bool:
        return all(self.rows(each) is not None for each in days)

    def empty(self, days: Sequence[date]) -> tuple[date, ...]:
        """Those for which the source has no figures at all."""
        return tuple(
            each for each in days if self.rows(each) == {} and (each != self.book.day or self._is_whole(each))
        )

    def unclosed(self, days: Sequence[date]) -> tuple[date, ...]:
        return tuple(each for each in days if self.rows(each) is not None and not self._is_whole(each))

    def _is_whole(self, day: date) -> bool:
        if day != self.book.day and (totals := self.history.totals.get(day)):
            return totals.is_whole
        book = self.book if day == self.book.day else self.history.books[day]
        return book.is_closed(self.business.calendar, self.chain.dimensions)


def once_per_version(
    function: Callable[Concatenate[Days, Asked], Found],
) -> Callable[Concatenate[Days, Asked], Found]:
    @wraps(function)
    def answer(days: Days, /, *given: Asked.args, **named: Asked.kwargs) -> Found:
        return days.answer((function, given, *named.items()), lambda: function(days, *given, **named))

    return answer
