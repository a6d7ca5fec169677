"""Finds a site's tables and columns with plain statements, since warehouses break SQLAlchemy's reflection."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta, timezone, tzinfo
from typing import Any

import sqlalchemy as sa
from pymysql.constants import FIELD_TYPE
from sqlalchemy.exc import DBAPIError

from datasource.naming import Naming
from datasource.problem import Problem
from datasource.sql.database import Database, is_missing_table, is_not_granted
from indicators.contract import Link
from indicators.language import _


@dataclass(frozen=True)
class FoundTable:
    """`columns` has the contract's names for the columns that exist."""

    name: str
    clause: sa.TableClause
    columns: dict[str, sa.ColumnClause[Any]]
    # For a DATETIME that the server fills in, the zone that it uses.
    server_zone_of: dict[str, tzinfo]
    _selects: dict[tuple[str, ...], sa.Select[Any]] = dataclasses.field(default_factory=dict)

    @property
    def writable(self) -> sa.TableClause:
        columns: list[sa.ColumnClause[Any]] = [sa.column(each.name) for each in self.columns.values()]
        return sa.table(self.clause.name, *columns, schema=self.clause.schema)

    def spelled(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """By column name, less any field that has no column."""
        return {self.columns[name].name: value for name, value in values.items() if name in self.columns}

    def select(self, fields: Sequence[str]) -> sa.Select[Any]:
        """A field with no column reads as NULL."""
        if tuple(fields) not in self._selects:
            chosen = [
                self.columns.get(name, sa.null()).label(f"f{place}") for place, name in enumerate(fields)
            ]
            self._selects[tuple(fields)] = sa.select(*chosen).select_from(self.clause)
        return self._selects[tuple(fields)]


class Discovery:
    def __init__(self, connection: sa.Connection, database: Database, naming: Naming) -> None:
        self._connection, self._database, self._naming = connection, database, naming
        listing = "SELECT name FROM sqlite_master" if database.is_embedded else "SHOW TABLES"
        self.listed = frozenset(connection.exec_driver_sql(listing).scalars())

    def exists(self, name: str, link: Link = Link.PRIMARY) -> bool:
        return self._naming.demands_table(name, link) or self._naming.table(name, link) in self.listed

    def find(
        self, name: str, fields: Sequence[str], required: Collection[str], link: Link = Link.PRIMARY
    ) -> FoundTable | None:
        if not self.exists(name, link):
            return None
        table_name, names = self._naming.table(name, link), self._naming.of(name)
        schema, _dot, bare = table_name.rpartition(".")
        clause = sa.table(bare, schema=schema or None)
        try:
            result = self._connection.execute(sa.select(sa.text("*")).select_from(clause).limit(0))
        except DBAPIError as error:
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
            kinds = {column[0]: column[1] for column in result.cursor.description}
        actual = {column.casefold(): column for column in kinds}
        columns: dict[str, sa.ColumnClause[Any]] = {}
        for field in fields:
            wanted = names.field(field)
            if wanted.casefold() in actual:
                columns[field] = sa.column(sa.quoted_name(actual[wanted.casefold()], quote=True))
            elif field in required or field in names.fields:
                raise Problem(
                    _(
                        "Table {table_name} has no column {wanted!r}; it has {values}.",
                        table_name=table_name,
                        wanted=wanted,
                        values=", ".join(actual.values()),
                    ),
                    "field",
                )
        is_zoneless = "updated_at" in columns and kinds[columns["updated_at"].name] == FIELD_TYPE.DATETIME
        return FoundTable(
            table_name, clause, columns, {"updated_at": self._server_zone()} if is_zoneless else {}
        )

    def _server_zone(self) -> tzinfo:
        local = "CONVERT_TZ(UTC_TIMESTAMP(), '+00:00', @@global.time_zone)"
        minutes = self._connection.exec_driver_sql(
            f"SELECT TIMESTAMPDIFF(MINUTE, UTC_TIMESTAMP(), {local})"
        ).scalar()
        return timezone(timedelta(minutes=minutes or 0))
