"""Finds a site's tables and columns with plain statements, since warehouses break SQLAlchemy's reflection."""

import dataclasses
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from typing import Any

import sqlalchemy as sa
from pymysql.constants import FIELD_TYPE
from sqlalchemy.exc import DBAPIError

from datasource.connections.database import Database, is_missing_table, is_not_granted, verbatim
from datasource.decode.layout import Layout
from datasource.decode.naming import Naming
from datasource.decode.values import LONGEST_ID
from datasource.problem import Outage, Problem
from indicators.language import _
from indicators.model.contract import Link
from indicators.model.dimensions import attribute_name

_EXACT_KINDS = (FIELD_TYPE.NEWDECIMAL, FIELD_TYPE.LONG, FIELD_TYPE.LONGLONG)
TEXT_KINDS = (FIELD_TYPE.STRING, FIELD_TYPE.VAR_STRING, FIELD_TYPE.BLOB)
# SQLite tells no kinds.
_ATTRIBUTE_KINDS = (*TEXT_KINDS, *_EXACT_KINDS[1:], FIELD_TYPE.TINY, FIELD_TYPE.SHORT, None)


@dataclass(frozen=True)
class FoundTable:
    """`columns` has the contract's names for the columns that exist."""

    name: str
    clause: sa.TableClause | sa.Subquery
    columns: dict[str, sa.ColumnClause[Any]]
    layout: Layout
    # The layout's `where`.
    conditions: tuple[sa.ColumnElement[bool], ...]
    # For a DATETIME that the server fills in, the zone that it uses.
    server_zone_of: dict[str, tzinfo]
    # By field, the driver's code for its column's type.
    kinds: Mapping[str, int | None]
    # The text and whole-number columns that no field has.
    others: Mapping[str, sa.ColumnElement[Any]] = dataclasses.field(default_factory=dict)
    # Expressions that can be selected as if they were fields.
    derived: Mapping[str, sa.ColumnElement[Any]] = dataclasses.field(default_factory=dict)
    _selects: dict[tuple[str, ...], sa.Select[Any]] = dataclasses.field(default_factory=dict, init=False)

    @property
    def exact(self) -> set[str]:
        """The fields whose columns are integers or decimals."""
        return {field for field, kind in self.kinds.items() if kind in _EXACT_KINDS}

    @property
    def textual(self) -> set[str]:
        """Those whose columns are text or an ENUM."""
        return {field for field, kind in self.kinds.items() if kind in TEXT_KINDS}

    @property
    def writable(self) -> sa.TableClause:
        if not isinstance(self.clause, sa.TableClause):
            raise Problem(_("{name} is a query, which cannot be written to.", name=self.name))
        columns: list[sa.ColumnClause[Any]] = [sa.column(each.name) for each in self.columns.values()]
        return sa.table(self.clause.name, *columns, schema=self.clause.schema)

    def spelled(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """By column name, less any field that has no column."""
        return {self.columns[name].name: value for name, value in values.items() if name in self.columns}

    @property
    def source(self) -> str:
        return f"{'table' if isinstance(self.clause, sa.TableClause) else 'query'} {self.name}"

    def over_rows(self, *columns: sa.ColumnElement[Any]) -> sa.Select[Any]:
        return sa.select(*columns).select_from(self.clause).where(*self.conditions)

    def select(self, fields: Sequence[str]) -> sa.Select[Any]:
        """A field with no column reads as NULL."""
        if tuple(fields) not in self._selects:
            known = {**self.others, **self.columns, **self.derived}
            chosen = [known.get(name, sa.null()).label(f"f{place}") for place, name in enumerate(fields)]
            self._selects[tuple(fields)] = self.over_rows(*chosen)
        return self._selects[tuple(fields)]


def table_clause(name: str) -> sa.TableClause:
    schema, _dot, bare = name.rpartition(".")
    return sa.table(bare, schema=schema or None)


def index_on(connection: sa.Connection, table: FoundTable, fields: Sequence[str]) -> str | None:
    """The name of a server's index that begins with those fields."""
    wanted, indexes = [table.columns[each].name for each in fields], _indexes(connection, table)
    return next((index for index, columns in indexes.items() if columns[: len(wanted)] == wanted), None)


def has_repeats(connection: sa.Connection, table: FoundTable, fields: Sequence[str]) -> bool:
    """Whether several rows agree in those fields. Unless an index rules that out, it reads the table."""
    key = [table.columns[each] for each in fields]
    unique = _indexes(connection, table, only_unique=True)
    if any({each.name for each in key}.issuperset(columns) for columns in unique.values()):
        return False
    groups = table.over_rows(*key).where(*(each.is_not(None) for each in key)).group_by(*key)
    return connection.execute(groups.having(sa.func.count() > 1).limit(1)).first() is not None


def several_rows(source: str, key: Iterable[str]) -> Problem:
    return Problem(
        _(
            "There are several rows for one {key} in {source}. In the settings, map every column of "
            "its key, choose rows with `where`, or combine them in a `query`.",
            key=", ".join(key),
            source=source,
        ),
        "field",
    )


def _indexes(
    connection: sa.Connection, table: FoundTable, *, only_unique: bool = False
) -> dict[str, list[str]]:
    if connection.dialect.name == "sqlite" or not isinstance(table.clause, sa.TableClause):
        return {}
    name, indexes = connection.dialect.identifier_preparer.format_table(table.clause), dict[str, list[str]]()
    for part in connection.exec_driver_sql(f"SHOW INDEX FROM {name}", ()).mappings():
        if not only_unique or part.get("Non_unique") == 0:
            indexes.setdefault(part.get("Key_name", ""), []).append(part.get("Column_name", ""))
    return indexes


class Discovery:
    def __init__(self, connection: sa.Connection, database: Database, naming: Naming) -> None:
        self._connection, self._database, self.naming = connection, database, naming
        listing = "SELECT name FROM sqlite_master" if database.is_embedded else "SHOW TABLES"
        self.listed = frozenset(connection.exec_driver_sql(listing).scalars())

    def exists(self, name: str, link: Link = Link.PRIMARY) -> bool:
        return self.naming.demands_table(name, link) or self.naming.table(name, link) in self.listed

    def find(
        self, name: str, fields: Sequence[str], required: Collection[str], link: Link = Link.PRIMARY
    ) -> FoundTable | None:
        if not self.exists(name, link):
            return None
        layout, query = self.naming.table_layout(name, link), self.naming.query(name, link)
        table_name = self.naming.table(name, link) or name
        clause = verbatim(query).columns().subquery("given") if query else table_clause(table_name)
        kinds = self._column_kinds(clause, table_name)
        actual = {column.casefold(): column for column in kinds}

        def column(wanted: str) -> sa.ColumnClause[Any]:
            if wanted.casefold() not in actual:
                raise Problem(
                    _(
                        "Table {table_name} has no column {wanted!r}; it has {values}.",
                        table_name=table_name,
                        wanted=wanted,
                        values=", ".join(actual.values()),
                    ),
                    "field",
                )
            return sa.column(sa.quoted_name(actual[wanted.casefold()], quote=True))

        columns = {
            field: column(layout.field(field))
            for field in fields
            if field not in layout.constants
            and (field in required or field in layout.fields or field.casefold() in actual)
        }
        is_zoneless = "updated_at" in columns and kinds[columns["updated_at"].name] == FIELD_TYPE.DATETIME
        found = FoundTable(
            table_name,
            clause,
            columns,
            layout,
            tuple(column(wanted) == value for wanted, value in layout.where.items()),
            {"updated_at": layout.zone or self._server_zone()} if is_zoneless else {},
            {field: kinds[each.name] for field, each in columns.items()},
            {
                # MySQL does not tell a TEXT from a BLOB, which may be a photograph.
                attribute_name(name): sa.func.substr(column(name), 1, LONGEST_ID + 1)
                for name in kinds.keys() - {each.name for each in columns.values()} - {"updated_at"}
                if kinds[name] in _ATTRIBUTE_KINDS and attribute_name(name) not in fields
            },
        )
        self._check_filter(found)
        return found

    def has_rows(self, query: sa.Select[Any]) -> bool:
        return self._connection.execute(query.limit(1)).first() is not None

    def _check_filter(self, table: FoundTable) -> None:
        """A mistyped value would otherwise look like a quiet day."""
        everything = sa.select(sa.literal(1)).select_from(table.clause)
        if (
            table.conditions
            and not self.has_rows(everything.where(*table.conditions))
            and self.has_rows(everything)
        ):
            wanted = ", ".join(f"{name} = {value!r}" for name, value in table.layout.where.items())
            raise Problem(_("No row of {source} has {wanted}.", source=table.source, wanted=wanted), "field")

    def _column_kinds(self, clause: sa.FromClause, table_name: str) -> dict[str, Any]:
        try:
            result = self._connection.execute(sa.select(sa.text("*")).select_from(clause).limit(0))
        except DBAPIError as error:
            if isinstance(clause, sa.Subquery) and not isinstance(
                why := self._database.explain(error), Outage
            ):
                raise Problem(
                    _("The query for {name} cannot be run. {why}", name=table_name, why=why), "table"
                ) from None
            if is_missing_table(error) or is_not_granted(error):
                raise Problem(
                    _(
                        "The {label} has no table {table_name!r} that this account may read.",
                        label=self._database.label,
                        table_name=table_name,
                    ),
                    "table",
                ) from None
            raise
        with result:
            return {column[0]: column[1] for column in result.cursor.description}

    def _server_zone(self) -> tzinfo:
        local = "CONVERT_TZ(UTC_TIMESTAMP(), '+00:00', @@global.time_zone)"
        minutes = self._connection.exec_driver_sql(
            f"SELECT TIMESTAMPDIFF(MINUTE, UTC_TIMESTAMP(), {local})"
        ).scalar()
        return timezone(timedelta(minutes=minutes or 0))
