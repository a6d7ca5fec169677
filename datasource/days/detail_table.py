"""The statements that tell whether a table of details has changed, and that copy its rows."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple

import sqlalchemy as sa

from datasource.days.columns import BETWEEN, NULL, ROW_END, CopyError, from_text
from datasource.decode import values
from datasource.decode.dimension_rows import JOINED_SPECS
from datasource.sql.change_cursor import UPDATED_AT, ChangeCursor
from datasource.sql.discovery import FoundTable, index_on
from indicators.model import money
from indicators.model.calendar import Calendar
from indicators.model.contract import BRAND_DAY, COUNTED_AT, DETAILS, SKU_DAY, Field, Kind
from indicators.model.dimensions import OF_PRODUCT

# A transaction may commit this long after it stamped its rows.
_OVERLAP_MILLISECONDS = 5000


@dataclass(frozen=True)
class Shape:
    """Less its day, if it has one."""

    name: str
    key: tuple[str, ...]
    texts: tuple[str, ...]
    amounts: tuple[str, ...] = ()
    has_days: bool = False

    @property
    def fields(self) -> tuple[str, ...]:
        return (*["day"] * self.has_days, *self.texts, *self.amounts)


SHAPES = {name: Shape(name, each.fields[:1], tuple(each.fields)) for name, each in JOINED_SPECS.items()} | {
    each.name: Shape(
        each.name,
        tuple(own.name for own in each.ids),
        tuple(own.name for own in each.fields if own.kind in (Kind.ID, Kind.INSTANT)),
        tuple(own.name for own in each.values if own.kind is not Kind.INSTANT),
        each.period is not None,
    )
    for each in (*DETAILS, BRAND_DAY)
}


def shape_of(name: str, summed: tuple[Field, ...]) -> Shape:
    """A site's own attribute of products is a list of its own, so that it is read only when asked for."""
    if name.startswith(OF_PRODUCT):
        # Its name is the site's own text.
        return Shape(f"list_{zlib.crc32(name.encode())}", ("sku",), ("sku", "value"))
    shape, own = SHAPES[name], summed * (name == SKU_DAY.name)
    return replace(shape, amounts=(*shape.amounts, *(each.name for each in own)))


class Fingerprint(NamedTuple):
    rows: int = 0
    # Of each amount, in 1/10,000.
    sums: tuple[int, ...] = ()
    # When a row was last written, or else a checksum of them all.
    stamp: int | None = None


def as_day(raw: object) -> date:
    return date.fromisoformat(str(raw)[:10])


def on_days(column: sa.ColumnElement[Any], days: Sequence[date]) -> sa.ColumnElement[bool]:
    if not days:
        return sa.false()
    first, last = min(days), max(days)
    if len(days) <= (last - first).days:
        return column.in_(list(map(str, days)))
    return column == str(first) if first == last else column.between(str(first), str(last))


class DetailTable:
    """For one transaction. The rows of a table that has no days are all under the day None."""

    def __init__(
        self, shape: Shape, found: FoundTable, connection: sa.Connection, calendar: Calendar
    ) -> None:
        self.shape, self.found, self._connection, self._calendar = shape, found, connection, calendar
        self._first = found.columns[shape.key[0]]
        self._day = found.columns["day"] if shape.has_days else None
        self._copied = [each for each in (*shape.texts, *shape.amounts) if each in found.columns]
        order = self._first if self._day is None else self._day
        self._cursor = ChangeCursor(found, calendar, order) if UPDATED_AT in found.columns else None

    @cached_property
    def is_indexed(self) -> bool:
        """If not, each day and each range of products would be one more pass over the whole table."""
        key = self.shape.key[:1] if self.shape.key[0] == "sku" else ()
        leading = (*["day"] * self.shape.has_days, *key)
        return not self.shape.amounts or bool(index_on(self._connection, self.found, leading))

    @cached_property
    def has_cursor(self) -> bool:
        return bool(self._cursor and self._cursor.is_indexed(self._connection))

    def last_written(self, now: int) -> int | None:
        return self._cursor.last_update(self._connection, now) if self._cursor else None

    def counted_at(self, raw: object) -> int | None:
        """Of a row of stock, which may have only its `updated_at` to go by."""
        if self._cursor and self.found.columns[COUNTED_AT.name] is self._cursor.column:
            return self._cursor.instant(raw)
        return values.instant(raw, self._calendar)

    def seen_through(self, now: int) -> int:
        """Every row that was stamped before this is here already, even if this is a replica that lags."""
        newest = self.last_written(now) if self.has_cursor else None
        return min((newest or 0) + 1, now - _OVERLAP_MILLISECONDS)

    def written_since(self, since: int) -> dict[date | None, tuple[int, int]]:
        """By day: how many rows, and when the last of them was."""
        cursor, keys = self._cursor, [] if self._day is None else [self._day]
        assert cursor is not None
        if not cursor.has_values(self._connection):
            return {}
        query = self._since(self.found.over_rows(sa.func.count(), sa.func.max(cursor.column), *keys), since)
        return {
            as_day(day[0]) if day else None: (count, cursor.instant(at) or 0)
            for count, at, *day in self._all(query.group_by(*keys))
            if count and all(day)
        }

    def fingerprints(self, days: Sequence[date | None]) -> dict[date | None, Fingerprint]:
        """A list of products has no sums to show a change that was made by hand, so all of it is checked."""
        columns, cursor = self.found.columns, self._cursor if self.shape.amounts else None
        sums = [sa.func.sum(columns[each]) if each in columns else sa.null() for each in self.shape.amounts]
        checksum = sa.func.sum(sa.func.crc32(self._row_text)) if self.is_indexed else sa.null()
        chosen = (sa.func.count(), sa.func.max(cursor.column) if cursor else checksum, *sums)
        query: Any
        if self._day is None or self.is_indexed:
            # A server takes twice as long to group several days as to add up each.
            query = sa.union_all(*(self._on(each, sa.literal(str(each or "")), *chosen) for each in days))
        else:
            query = self.found.over_rows(self._day, *chosen).group_by(self._day)
            query = query.where(on_days(self._day, list(filter(None, days))))
        found = dict.fromkeys(days, Fingerprint())
        for day, count, stamp, *amounts in (each for each in self._all(query) if each[1]):
            exact = tuple(money.rounded(values.number(each or 0)) for each in amounts)
            found[as_day(day) if day else None] = Fingerprint(count, exact, stamp and self._stamp(stamp))
        return found

    @cached_property
    def caseless(self) -> frozenset[str]:
        """The fields in which the server takes S1 and s1 for the same."""
        texts = [each for each in self.shape.texts if each in self.found.textual]
        query = self.found.over_rows(*(sa.func.collation(self.found.columns[each]) for each in texts))
        found = self._connection.execute(query.limit(1)).first() if texts else None
        return frozenset(each for each, own in zip(texts, found or (), strict=False) if own.endswith("_ci"))

    def ranges(self, days: Sequence[date | None], rows: int, count: float = inf) -> list[tuple[Any, Any]]:
        """Ranges of the first key, so that none has many more than `rows` on one of those days.

        `count` is how many a day has, if that is known.
        """
        ends: list[Any] = []
        while self.is_indexed and (len(ends) + 1) * rows < count:
            later = [self._first > each for each in ends[-1:]]
            nexts = (
                sa.select(
                    self._on(day, self._first.label("last"))
                    .where(*later)
                    .order_by(self._first)
                    .offset(rows)
                    .limit(1)
                    .subquery()
                )
                for day in days
            )
            end = self._connection.scalar(sa.select(sa.func.min(sa.union_all(*nexts).subquery().c.last)))
            if end is None:
                break
            ends.append(end)
        return list(pairwise([None, *ends, None]))

    def texts(self, day: date | None, count: int, most: int) -> Iterator[str]:
        """Its rows, about `most` to a text, because PyMySQL spends longer on a row than the server does."""
        for after, through in self.ranges([day], most, count):
            yield self._text(self._rows_as_text(day).where(within(self._first, after, through)))

    def changed_text(self, day: date | None, since: int) -> str:
        return self._text(self._since(self._rows_as_text(day), since))

    def as_columns(self, day: date | None, text: str) -> Any:
        """It asks the server nothing, so any thread may call it."""
        texts, amounts = (
            [each for each in own if each in self._copied] for own in (self.shape.texts, self.shape.amounts)
        )
        return from_text(text, day, texts, amounts)

    def _all(self, query: sa.Select[Any]) -> Sequence[Any]:
        return self._connection.execute(query).all()

    def _stamp(self, raw: Any) -> int | None:
        return self._cursor.instant(raw) if self._cursor and self.shape.amounts else int(raw)

    def _on(self, day: date | None, *columns: sa.ColumnElement[Any]) -> sa.Select[Any]:
        return self.found.over_rows(*columns).where(*([] if self._day is None else [self._day == str(day)]))

    def _since(self, query: sa.Select[Any], since: int) -> sa.Select[Any]:
        assert self._cursor is not None
        written = query.where(self._cursor.column >= self._cursor.at(since))
        return self._cursor.by_its_index(self._connection, written)

    @property
    def _row_text(self) -> sa.ColumnElement[Any]:
        cells = (sa.func.ifnull(self.found.columns[each], NULL) for each in self._copied)
        return sa.func.concat_ws(BETWEEN, *cells, ROW_END)

    def _rows_as_text(self, day: date | None) -> sa.Select[Any]:
        return self._on(day, sa.func.count(), sa.func.group_concat(self._row_text))

    def _text(self, query: sa.Select[Any]) -> str:
        ((count, text),) = self._all(query)
        if not isinstance(text := text or "", str) or text.count(ROW_END) != count:
            raise CopyError
        return text


def within(column: sa.ColumnElement[Any], after: Any, through: Any) -> sa.ColumnElement[bool]:
    return sa.and_(
        sa.true() if after is None else column > after, sa.true() if through is None else column <= through
    )


def is_among(column: sa.ColumnElement[Any], ids: Sequence[str]) -> sa.ColumnElement[bool]:
    return column.in_(sa.bindparam(None, list(ids), sa.String, expanding=True, literal_execute=True))
