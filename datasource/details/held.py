"""Details that are on this computer, as columns. DuckDB runs the statements that a server would."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import sqlalchemy as sa
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.sql.compiler import SQLCompiler

from datasource.days.columns import Columns, release_memory
from datasource.days.detail_table import SHAPES, Shape
from datasource.details.duck import duckdb_cursor
from datasource.details.reading import Details
from datasource.details.tables import Condition, Days, DetailTables, Grouped, Question, Rows, Statement, Sums
from datasource.local.cache.parquet import as_arrow
from indicators.arrays import Coded
from indicators.days.itemised import Itemised
from indicators.model.contract import Indicator
from indicators.model.dimensions import Dimensions, Scope

_STORES = "listed_stores"
# A power of two.
_SKU_PARTS = 4


class _Compiler(SQLCompiler):
    def render_literal_value(self, value: Any, type_: Any) -> str:
        # DuckDB would take it for a decimal, which overflows.
        return (
            f"{value!r}::DOUBLE" if isinstance(value, float) else super().render_literal_value(value, type_)
        )

    def group_by_clause(self, select: Any, **options: Any) -> str:
        return " GROUP BY ALL"

    def order_by_clause(self, select: Any, **options: Any) -> str:
        clause = super().order_by_clause(select, **options)  # type: ignore[no-untyped-call]
        return "" if clause.endswith(" BY NULL") else str(clause)


class _Dialect(DefaultDialect):
    statement_compiler, supports_native_boolean, div_is_floordiv = _Compiler, True, False


class HeldTables(DetailTables):
    is_local = True

    def __init__(
        self,
        question: Question,
        held: Mapping[str, Sequence[Columns]],
        version: tuple[Sums, Hashable] | None = None,
        caseless: Mapping[str, Collection[str]] | None = None,
    ) -> None:
        """`caseless` has each table's fields in which its source takes S1 and s1 for the same."""
        super().__init__(question, version)
        self._held, self._caseless = held, caseless or {}

    def dimension(self, name: str) -> sa.Subquery:
        return _select(self.question.shape(name)).subquery()

    def stored(self, units: int) -> int:
        return units

    def days_before(self, last: date, day: sa.ColumnElement[Any]) -> sa.ColumnElement[int]:
        return sa.func.date_diff("day", day, sa.cast(sa.literal(str(last)), sa.Date), type_=sa.Integer)

    def with_stores(
        self, rows: sa.Subquery, *names: str
    ) -> tuple[sa.FromClause, list[sa.ColumnElement[Any]]]:
        """Columns go by number, since an attribute's name is the site's own."""
        known = list(self.ask.dimensions.attributes)
        stores = sa.table(_STORES, sa.column("id"), *(sa.column(f"a{each}") for each in range(len(known))))
        columns = [
            sa.func.nullif(stores.c[f"a{known.index(each)}"], "") if each in known else sa.null()
            for each in names
        ]
        return rows.outerjoin(stores, stores.c.id == rows.c.store_id) if names else rows, list(columns)

    def sku_ranges(self, days: Sequence[date]) -> list[Condition]:
        return [partial(_is_in_part, each) for each in range(_SKU_PARTS)]

    def _sources(self, indicator: Indicator, days: Days) -> Iterator[tuple[sa.Select[Any], Days]]:
        yield _select(self.question.shape(indicator.name)), days

    def _rounded(self, amount: Any) -> Any:
        return sa.cast(sa.func.round(amount), sa.BigInteger)

    def _identity(self, query: Statement) -> Hashable:
        return _text(query), self.ask.dimensions

    def _rows(self, query: Statement) -> Rows:
        with self._run(_text(query)) as result:
            rows: Rows = result.fetchall()
        return rows

    def _columns(self, query: Statement, keys: int) -> Grouped:
        names = [f"c{each}" for each in range(len(query.selected_columns))]
        typed = [
            *(f"{each}::VARCHAR" for each in names[:keys]),
            *(f"coalesce({each}, 0)::BIGINT" for each in names[keys:]),
        ]
        with self._run(
            f"SELECT {', '.join(typed)} FROM ({_text(query)}) AS found ({', '.join(names)})"
        ) as result:
            columns = [each.combine_chunks() for each in result.to_arrow_table().columns]
        coded = [each.dictionary_encode("encode") for each in columns[:keys]]
        return Grouped(
            [
                Coded(each.dictionary.to_pylist(), np.from_dlpack(each.indices).astype(np.int64))
                for each in coded
            ],
            [np.from_dlpack(each).astype(np.int64) for each in columns[keys:]],
        )

    @contextmanager
    def _run(self, text: str) -> Iterator[Any]:
        with duckdb_cursor() as cursor:
            if _STORES in text:
                cursor.register(_STORES, _stores(self.ask.dimensions))
            shapes = {name: self.question.shape(name) for name in (*SHAPES, *self.question.attributes)}
            tables = (self._table(name, each, cursor) for name, each in shapes.items() if each.name in text)
            yield cursor.sql(f"WITH {', '.join(tables)} {text}")
        release_memory()

    def _table(self, name: str, shape: Shape, cursor: Any) -> str:
        """A field that has no column reads as NULL."""
        held = self._held.get(name, ())
        kinds = {"day": "DATE"} | dict.fromkeys(shape.amounts, "BIGINT")
        blank = ", ".join(f"NULL::{kinds.get(each, 'VARCHAR')} AS {_quoted(each)}" for each in shape.fields)
        parts = [f"SELECT {blank} WHERE false"]
        if files := [str(each).replace("'", "''") for each in held if isinstance(each, Path)]:
            listed = "', '".join(files)
            parts.append(f"FROM read_parquet(['{listed}'], hive_partitioning = false, union_by_name = true)")
        for place, rows in enumerate(each for each in held if not isinstance(each, Path)):
            cursor.register(f"{shape.name}_{place}", rows)
            parts.append(f"FROM {shape.name}_{place}")
        caseless = self._caseless.get(name, ())
        fields = (
            f"{each} COLLATE nocase.noaccent AS {each}" if each in caseless else _quoted(each)
            for each in shape.fields
        )
        rows = f"SELECT {', '.join(fields)} FROM ({' UNION ALL BY NAME '.join(parts)})"
        return f"{shape.name} AS NOT MATERIALIZED ({rows})"


class HeldDetails(Details):
    """Those of order files or of the demo, which were never anywhere else."""

    def __init__(
        self, question: Question, label: str, held: Mapping[str, Sequence[Columns]], as_of: int
    ) -> None:
        """Rows may share a key, and are then added up."""
        super().__init__(question, label)
        self._held, self._as_of, self._tables = held, as_of, HeldTables(question, held)

    def has(self, name: str, field: str | None = None) -> bool:
        held = self._held.get(name, ())
        return any(field is None or field in each.column_names for each in held if not isinstance(each, Path))

    def first_day(self, indicator: Indicator) -> date | None:
        first: date | None = self._tables.all(sa.select(sa.func.min(self._tables.rows(indicator).c.day)))[0][
            0
        ]
        return first

    def as_of(self, indicator: Indicator) -> int:
        return self._as_of

    def itemised(self, indicator: Indicator, days: Sequence[date]) -> Itemised:
        return Itemised(self.paid_within(indicator, days, Scope()))

    def everywhere(self) -> DetailTables:
        return self._tables


def _is_in_part(number: int, row: Any) -> sa.ColumnElement[bool]:
    return sa.func.hash(row.sku).bitwise_and(_SKU_PARTS - 1) == number


def _quoted(field: str) -> str:
    """A site's measure may be called by one of DuckDB's own words."""
    return f'"{field}"'


def _select(shape: Shape) -> sa.Select[Any]:
    columns: Iterator[sa.ColumnClause[Any]] = (
        sa.column(sa.quoted_name(each, quote=True)) for each in shape.fields
    )
    table = sa.table(shape.name, *columns).alias()
    return sa.select(*(each.label(each.name) for each in table.c))


def _text(query: Statement) -> str:
    # Parameters would make DuckDB import pandas.
    return str(query.compile(dialect=_Dialect(), compile_kwargs={"literal_binds": True}))


@lru_cache(2)
def _stores(dimensions: Dimensions) -> Any:
    import pyarrow as pa

    names, stores = ["id", *dimensions.attributes], dimensions.stores.values()
    columns = [as_arrow(np.array([each.attribute(name) or "" for each in stores], object)) for name in names]
    return pa.Table.from_arrays(columns, names=["id", *(f"a{each}" for each in range(len(names) - 1))])
