"""The detail tables as a statement sees them, under the contract's names, on a server or on this computer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from threading import Lock
from typing import Any, NamedTuple, TypeVar

import numpy as np
import sqlalchemy as sa
from cachetools import LRUCache

from datasource.connections.cancellable import Cancelled
from datasource.days.detail_table import Shape, is_among, on_days, shape_of
from datasource.decode import values
from datasource.decode.rows import Decoding
from datasource.details.conversion import bare_channel, converted_rows, rate_by_day
from indicators.arrays import Coded, Ints
from indicators.details.answers import DetailQuery
from indicators.model import money
from indicators.model.business import Business
from indicators.model.contract import MEMBER_DAY, Indicator
from indicators.model.dimensions import CHANNEL_ATTRIBUTES, OF_PRODUCT, Dimensions, Scope

_MOST_BYTES_KEPT, _BYTES_A_ROW = 40 << 20, 300

Rows = Sequence[Any]
Statement = sa.Select[*tuple[Any, ...]]
Condition = Callable[[Any], sa.ColumnElement[bool]]
# None is every day, or a table that has none.
Days = Sequence[date] | None
Found = TypeVar("Found")


class Grouped(NamedTuple):
    keys: Sequence[Coded]
    # NULL is 0.
    numbers: Sequence[Ints]


class Cancel:
    """Lets another thread stop a reading."""

    def __init__(self) -> None:
        self.is_set = False
        self.interrupt: Callable[[], None] = lambda: None

    def set(self) -> None:
        self.is_set = True
        self.interrupt()

    def check(self) -> None:
        if self.is_set:
            raise Cancelled


@dataclass(frozen=True)
class Question:
    ask: DetailQuery
    business: Business
    decoding: Decoding
    cancel: Cancel = field(default_factory=Cancel)

    @property
    def attributes(self) -> list[str]:
        """The site's own, of products, that it names."""
        named = dict.fromkeys((*self.ask.scope.products, *self.ask.query.layout.dimensions))
        return [each for each in named if each.startswith(OF_PRODUCT)]

    def shape(self, name: str) -> Shape:
        return shape_of(name, self.business.measures.summed)


class Sums:
    """A statement's answer depends only on it and on the version of the data, so that is its only key."""

    def __init__(self) -> None:
        self._held, self._lock = LRUCache[Hashable, Any](_MOST_BYTES_KEPT, _size), Lock()

    def of(self, key: Hashable, add_up: Callable[[], Found]) -> Found:
        with self._lock:
            found: Found | None = self._held.get(key)
        if found is None:
            found = add_up()
            with self._lock, suppress(ValueError):
                # One that is larger than all the room is refused.
                self._held[key] = found
        return found


def _size(found: Rows | Grouped) -> int:
    if not isinstance(found, Grouped):
        return (len(found) + 100) * _BYTES_A_ROW
    labels = sum(len(each.labels) for each in found.keys) + 100
    return labels * _BYTES_A_ROW + found.numbers[0].nbytes * (len(found.keys) + len(found.numbers))


class _Units(sa.TypeDecorator[int]):
    impl, cache_ok = sa.types.NullType, True

    def process_result_value(self, value: Any, _dialect: object) -> int | None:
        return None if value is None else money.rounded(values.number(value))


def in_units(amount: sa.ColumnElement[Any]) -> sa.ColumnElement[int]:
    """Wherever the statement runs, it then comes back as an integer of 1/10,000, or None."""
    return sa.type_coerce(amount, _Units())


class DetailTables(ABC):
    # On this computer a pass over many days is cheap, and a look-up for each row is not.
    is_local: bool

    def __init__(self, question: Question, version: tuple[Sums, Hashable] | None = None) -> None:
        self.question, self.ask, self.version = question, question.ask, version

    def all(self, query: Statement) -> Rows:
        return self._kept(lambda: self._identity(query), lambda: self._rows(query))

    def columns(self, question: Hashable, query: Callable[[], Statement], keys: int) -> Grouped:
        """Its first columns are that many keys, and the rest are integers.

        The `question` stands for the statement, which takes longer to write than a kept answer does to find.
        """
        return self._kept(
            lambda: (question, self.ask.dimensions, self.ask.exchange), lambda: self._columns(query(), keys)
        )

    def _kept(self, identity: Callable[[], Hashable], run: Callable[[], Found]) -> Found:
        self.question.cancel.check()
        if self.version is None:
            return run()
        sums, version = self.version
        return sums.of((identity(), version), run)

    def _columns(self, query: Statement, keys: int) -> Grouped:
        columns = list(zip(*self._rows(query), strict=True)) or [()] * len(query.selected_columns)
        return Grouped(
            [Coded.of([None if each is None else str(each) for each in own]) for own in columns[:keys]],
            [np.array([each or 0 for each in own], np.int64) for own in columns[keys:]],
        )

    @abstractmethod
    def _identity(self, query: Statement) -> Hashable:
        """What tells the statement from any other."""

    @abstractmethod
    def _rows(self, query: Statement) -> Rows: ...

    @abstractmethod
    def _sources(self, indicator: Indicator, days: Days) -> Iterator[tuple[sa.Select[Any], Days]]:
        """Each table that has some of those days, with the days that it gives."""

    @abstractmethod
    def dimension(self, name: str) -> sa.Subquery:
        """One that is missing has no rows, so that every id stands for itself."""

    @abstractmethod
    def stored(self, units: int) -> Any:
        """An amount as the tables spell it."""

    @abstractmethod
    def days_before(self, last: date, day: sa.ColumnElement[Any]) -> sa.ColumnElement[int]: ...

    @abstractmethod
    def with_stores(
        self, rows: sa.Subquery, *names: str
    ) -> tuple[sa.FromClause, list[sa.ColumnElement[Any]]]:
        """What to select from, and those attributes of each row's store, by the board's own list."""

    @abstractmethod
    def sku_ranges(self, days: Sequence[date]) -> list[Condition]:
        """They share out all products, so that each part can be grouped in little memory."""

    def by_member(
        self, days: Sequence[date], scope: Scope | None, where: Condition | None = None
    ) -> sa.Subquery:
        """Rows to be grouped by member."""
        return self.rows(MEMBER_DAY, days, scope, where)

    def listing(self, attribute: str) -> tuple[sa.Subquery, sa.ColumnElement[Any]]:
        """The list that gives that attribute of each `sku`, and its column there."""
        is_own = attribute.startswith(OF_PRODUCT)
        listed = self.dimension(attribute if is_own else "product")
        return listed, listed.c["value" if is_own else attribute]

    def is_unlisted(self, row: Any) -> sa.ColumnElement[bool]:
        product = self.dimension("product")
        sku: sa.ColumnElement[str] = row.sku
        return sku.not_in(sa.select(product.c.sku).where(product.c.sku.is_not(None)))

    def amount(self, row: Any) -> sa.ColumnElement[Any]:
        """Net or paid, as the headline is."""
        is_net = self.question.business.headline == "net"
        amount: sa.ColumnElement[Any] = row.sales - sa.func.coalesce(row.refunds, 0) if is_net else row.sales
        return amount

    def rows(
        self,
        indicator: Indicator,
        days: Days = None,
        scope: Scope | None = None,
        where: Condition | None = None,
        *,
        by_product: bool = False,
    ) -> sa.Subquery:
        """With `by_product` each day is named, which lets a server look products up in its index."""
        return joined(self.branches(indicator, days, scope, where, by_product=by_product))

    def branches(
        self,
        indicator: Indicator,
        days: Days,
        scope: Scope | None = None,
        where: Condition | None = None,
        *,
        by_product: bool = False,
        as_sent: bool = False,
    ) -> list[sa.Select[Any]]:
        branches = []
        for query, own in self._sources(indicator, days):
            if own is not None:
                day = query.selected_columns.day
                query = query.where(day.in_(list(map(str, own))) if by_product else on_days(day, own))
            query = self._narrowed(query, scope, where)
            branches.append(query if as_sent else self._converted(query, indicator, own))
        return branches

    def in_scope(self, row: Any, scope: Scope) -> list[sa.ColumnElement[bool]]:
        """Rows that name no product, as members' do not, are of them all.

        A scope's stores are the board's own, from a table or a file, so that all pages agree.
        """
        dimensions, conditions = self.ask.dimensions, []
        if scope.wanted:
            given = scope.wanted.get("id", dimensions.stores)
            conditions.append(
                is_among(row.store_id, [each for each in given if scope.covers(dimensions.store(each))])
            )
        if scope.has_channels:
            conditions.append(
                _in_channels(bare_channel(row.channel, self.question.decoding.catalog), scope, dimensions)
            )
        for name, wanted in scope.products.items():
            if name in row:
                conditions.append(row[name].in_(wanted))
            elif "sku" in row:
                listed, column = self.listing(name)
                conditions.append(row.sku.in_(sa.select(listed.c.sku).where(column.in_(wanted))))
        return conditions

    def from_reporting(self, amount: Any, day: Any, days: Sequence[date]) -> Any:
        """For an amount from a list, such as a cost."""
        exchange = self.ask.exchange
        if exchange is None or exchange.shown_in == exchange.reporting:
            return amount
        return self._rounded(amount * rate_by_day(exchange, exchange.reporting, day, days))

    @abstractmethod
    def _rounded(self, amount: Any) -> Any:
        """Half up, to four places."""

    def _converted(self, query: sa.Select[Any], indicator: Indicator, days: Days) -> sa.Select[Any]:
        if self.ask.exchange is None or not days:
            return query
        fields = indicator.with_sums(self.question.business.measures.summed).values
        return converted_rows(query, self.ask.exchange, fields, days, self._rounded)

    def _narrowed(
        self, query: sa.Select[Any], scope: Scope | None, where: Condition | None
    ) -> sa.Select[Any]:
        row = query.selected_columns
        return query.where(*self.in_scope(row, scope or Scope()), *([where(row)] if where else []))


def _in_channels(channel: Any, scope: Scope, dimensions: Dimensions) -> sa.ColumnElement[bool]:
    """A channel need not be listed, nor have sold on any day that the board has read."""
    asked = (value for name in CHANNEL_ATTRIBUTES for value in scope.filters.get(name, ()))
    named = sorted({*dimensions.channels, *asked})
    is_chosen = channel.in_([each for each in named if scope.covers_channel(dimensions.channel(each))])
    takes_others = scope.covers_channel(dimensions.channel(""))
    return sa.or_(is_chosen, *[channel.not_in(named)] * takes_others)


def joined(branches: Sequence[sa.Select[Any]]) -> sa.Subquery:
    return (sa.union_all(*branches) if len(branches) > 1 else branches[0]).subquery()


def none_of(branches: Sequence[sa.Select[Any]]) -> sa.ColumnElement[bool]:
    return sa.and_(
        *(
            ~each.with_only_columns(sa.literal_column("1"), maintain_column_froms=True).exists()
            for each in branches
        )
    )
