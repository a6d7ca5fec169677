"""One reading of details: what a page may ask of their source, whichever that is."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import date
from typing import Protocol

import sqlalchemy as sa

from datasource.days.detail_table import as_day
from datasource.details.tables import DetailTables, Question, in_units, joined
from datasource.feed.feed import Feed
from datasource.problem import Problem
from indicators.days.itemised import Itemised, Sold
from indicators.language import _
from indicators.model.contract import BRAND_DAY, MEMBER_DAY, MEMBER_SALES, SALES, SKU_DAY, Field, Indicator
from indicators.model.dimensions import Scope
from indicators.model.doubts import Doubt

Part = tuple[DetailTables, Sequence[date]]


class Details(ABC):
    def __init__(self, question: Question, label: str) -> None:
        self.question, self.ask, self._label = question, question.ask, label

    @abstractmethod
    def has(self, name: str, field: str | None = None) -> bool:
        """Whether it has that table, and that field in it."""

    @abstractmethod
    def first_day(self, indicator: Indicator) -> date | None: ...

    @abstractmethod
    def as_of(self, indicator: Indicator) -> int | None:
        """The time through which its source says that it is whole."""

    @abstractmethod
    def itemised(self, indicator: Indicator, days: Sequence[date]) -> Itemised:
        """What it holds of those days, to be checked against their sales."""

    @abstractmethod
    def everywhere(self) -> DetailTables:
        """For statements about any days."""

    def over(
        self, indicator: Indicator, days: Sequence[date], *, with_stock: bool = False, copies: bool = False
    ) -> DetailTables:
        """For statements about those days. With `copies`, they are first brought here if that pays."""
        return self.everywhere()

    def parts(self, indicator: Indicator, days: Sequence[date]) -> list[Part]:
        """For sums that can be added up afterwards, so that closed days need not be summed again."""
        return [(self.over(indicator, days), days)] if days else []

    def unchanging(
        self, indicator: Indicator, days: Sequence[date], beside: Callable[[], Hashable]
    ) -> DetailTables | None:
        """Only if their sums can be reused while they, and what `beside` gives, stay the same."""
        return None

    def counted_at(self, raw: object) -> int | None:
        """The instant of a row of stock."""
        return None if raw is None else int(str(raw))

    @property
    def compared_at(self) -> int | None:
        """When the closed day that has waited longest was last compared with its source."""
        return None

    def compare_in_turn(self) -> bool:
        """For after the answer. Returns whether it still holds."""
        return True

    def doubts(self, indicator: Indicator, days: Sequence[date]) -> list[Doubt]:
        """One for each of those days on which it does not add up to the board's sales."""
        sold, calendar = self._sold(indicator, self.ask.sold), self.question.business.calendar
        days = [each for each in days if each in sold]
        found = self.itemised(indicator, days).doubts(days, sold, calendar) if days else []
        # What is little for the chain may be half of one store.
        sold, doubted = self._sold(indicator, self.ask.sold_in_scope), {each.days[0] for each in found}
        days = [each for each in days if each in sold and each not in doubted]
        in_scope = Itemised(self.paid_within(indicator, days, self.ask.scope.of_all_products()))
        return found + in_scope.doubts(days, sold, calendar)

    def paid_within(
        self, indicator: Indicator, days: Sequence[date], scope: Scope, *, only_unlisted: bool = False
    ) -> dict[date, int]:
        """On each of those days that has such rows, as they were sent."""
        found = dict[date, int]()
        for tables, own in self.parts(indicator, days):
            where = tables.is_unlisted if only_unlisted else None
            row = joined(tables.branches(indicator, own, scope, where, as_sent=True)).c
            sums = sa.select(row.day, in_units(sa.func.sum(row.sales))).group_by(row.day)
            found |= {as_day(day): paid or 0 for day, paid in tables.all(sums)}
        return found

    def age(self, indicator: Indicator) -> int | None:
        """Its source's word, unless it has stopped while the sales went on."""
        ask = self.ask
        traded = (day for (field, day), each in ask.sold.items() if field is SALES and each.so_far)
        day = max((each for each in traded if ask.first <= each <= ask.last), default=ask.last)
        as_of, sold, all_sales = (
            self.as_of(indicator),
            self._sold(indicator, ask.sold).get(day),
            ask.sold.get((SALES, day)),
        )
        if not (self.has(indicator.name) and all_sales):
            return as_of
        stopped_at = self.itemised(indicator, [day] if sold else []).stopped_at(day, sold, all_sales)
        return min(filter(None, (as_of, stopped_at)), default=None)

    def _sold(self, indicator: Indicator, sold: Mapping[tuple[Field, date], Sold]) -> dict[date, Sold]:
        wanted = MEMBER_SALES if indicator is MEMBER_DAY else SALES
        return {day: each for (field, day), each in sold.items() if field is wanted}

    def require(self, indicator: Indicator) -> None:
        if not self.has(indicator.name):
            text = _(
                "The {label} has no table {table_name!r} that this account may read.",
                label=self._label,
                table_name=indicator.name,
            )
            raise Problem(text)

    @property
    def of_products(self) -> Indicator:
        """The finest that it has."""
        return SKU_DAY if self.has(SKU_DAY.name) or not self.has(BRAND_DAY.name) else BRAND_DAY


class DetailSource(Protocol):
    def read(self, feed: Feed, question: Question, page: str) -> AbstractContextManager[Details]:
        """It may wait, so it is not for the window's thread."""
