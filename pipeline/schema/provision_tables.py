"""Creates or upgrades the result schema. It only ever adds: nothing is dropped or rewritten."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql
from sqlalchemy.schema import CreateColumn, CreateIndex, CreateTable

from indicators.model.contract import BRAND_DAY, DETAILS, Indicator, Link
from pipeline.schema.tables import OWN_TABLE_COMMENT, ResultSchema

# Named parameters leave a % in a literal as it is.
_MYSQL = mysql.dialect(paramstyle="named")

View = tuple[str, sa.Select[Any] | sa.CompoundSelect[Any]]


@dataclass(frozen=True)
class SchemaChange:
    # Such as "table store".
    what: str
    statements: Sequence[str]
    done: str


@dataclass
class Needed:
    changes: list[SchemaChange] = field(default_factory=list)
    # Views that exist are made again, since they may lack a new column.
    renewed_views: list[str] = field(default_factory=list)
    sites_own: list[str] = field(default_factory=list)
    has_own_tables: bool = False

    @property
    def statements(self) -> list[str]:
        return [*(statement for each in self.changes for statement in each.statements), *self.renewed_views]


def changes_needed(
    schema: ResultSchema, connection: sa.Connection | None, region_views: Sequence[View] = ()
) -> Needed:
    """It only reads. With no connection, the database is taken to be empty."""
    inspector, needed, ours = connection and sa.inspect(connection), Needed(), set()
    for table in schema.tables:
        if not (connection and inspector and _exists(inspector, table)):
            needed.changes.append(_creation(schema, table))
        elif is_own_table(inspector, table):
            needed.has_own_tables = True
            needed.changes += _new_columns(inspector, table)
            if table is schema.switch and not connection.scalar(
                sa.select(sa.func.count()).select_from(table)
            ):
                row = _literal(_first_switch_row(schema))
                needed.changes.append(SchemaChange("the switch's row", [row], "Added the switch's row."))
        else:
            needed.sites_own.append(table.name)
            continue
        ours.add(table)
    # A region's views run with their maker's rights, since their readers may not see the tables.
    views: list[tuple[View, str]] = [(schema.current_view(each), "INVOKER") for each in _paired(schema, ours)]
    views += [(each, "DEFINER") for each in region_views]
    views += [(schema.own_screens_view(), "DEFINER")] if schema.screen in ours else []
    existing, has_changed = inspector.get_view_names() if inspector else [], bool(needed.changes)
    for (name, rows), rights in views:
        quoted = _MYSQL.identifier_preparer.quote(name)
        statement = f"CREATE OR REPLACE SQL SECURITY {rights} VIEW {quoted} AS\n{_literal(rows)}"
        if name not in existing:
            needed.changes.append(SchemaChange(f"view {name}", [statement], f"Created view {name}."))
        elif has_changed or any(name == each for each, _rows in region_views):
            needed.renewed_views.append(statement)
    return needed


def provision(needed: Needed, connection: sa.Connection) -> list[str]:
    """Returns what was done, a line each."""
    for statement in needed.statements:
        connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
    connection.commit()
    return [
        *(each.done for each in needed.changes),
        *(f"Left your own table {name} as it is." for name in needed.sites_own),
    ]


def create_embedded(schema: ResultSchema, connection: sa.Connection) -> None:
    """Details have a database of their own, so that writing them never holds up the sales."""
    details = [
        table for (indicator, _link), table in schema.results.items() if indicator in (BRAND_DAY, *DETAILS)
    ]
    schema.metadata.create_all(connection, [each for each in schema.tables if each not in details])
    connection.execute(_first_switch_row(schema))


def _exists(inspector: sa.Inspector, table: sa.Table) -> bool:
    """An account may list tables that it may not describe."""
    return table.name in inspector.get_table_names(table.schema) + inspector.get_view_names(table.schema)


def is_own_table(inspector: sa.Inspector, table: sa.Table) -> bool:
    is_table = table.name in inspector.get_table_names(table.schema)
    return is_table and inspector.get_table_comment(table.name, table.schema)["text"] == OWN_TABLE_COMMENT


def _creation(schema: ResultSchema, table: sa.Table) -> SchemaChange:
    parts: list[CreateTable | CreateIndex] = [CreateTable(table), *map(CreateIndex, table.indexes)]
    statements = [str(each.compile(dialect=_MYSQL)).strip() for each in parts]
    statements += [_literal(_first_switch_row(schema))] if table is schema.switch else []
    return SchemaChange(f"table {table.name}", statements, f"Created table {table.name}.")


def _new_columns(inspector: sa.Inspector, table: sa.Table) -> Iterator[SchemaChange]:
    existing = {column["name"] for column in inspector.get_columns(table.name, table.schema)}
    for column in table.columns:
        if column.name not in existing and column.nullable:
            name, spelled = _MYSQL.identifier_preparer.format_table(table), CreateColumn(column)
            yield SchemaChange(
                f"column {table.name}.{column.name}",
                [f"ALTER TABLE {name} ADD COLUMN {spelled.compile(dialect=_MYSQL)}"],
                f"Added column {column.name} to table {table.name}.",
            )


def _first_switch_row(schema: ResultSchema) -> sa.Insert:
    return schema.switch.insert().values(id=1, is_master=True, pinned=False, version=0)


def _paired(schema: ResultSchema, ours: set[sa.Table]) -> list[Indicator]:
    return [
        each
        for each, link in schema.results
        if link is Link.STANDBY
        and {schema.switch, *(schema.results.get((each, one)) for one in Link)} <= ours
    ]


def _literal(statement: sa.Insert | sa.Select[Any] | sa.CompoundSelect[Any]) -> str:
    return str(statement.compile(dialect=_MYSQL, compile_kwargs={"literal_binds": True}))
