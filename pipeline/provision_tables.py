"""Creates or upgrades the result schema. It only ever adds: nothing is dropped or rewritten."""

from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql
from sqlalchemy.schema import CreateIndex, CreateTable

from datasource.problem import Problem
from indicators.contract import BRAND_DAY, DETAILS, Indicator, Link
from pipeline.provision_regions import region_views
from pipeline.schema import OWN_TABLE_COMMENT, ResultSchema

# Named parameters leave a % in a literal as it is.
_MYSQL = mysql.dialect(paramstyle="named")


def statements(schema: ResultSchema, regions: Sequence[str] = ()) -> Iterator[str]:
    """What `provision` would run on an empty database."""
    for table in schema.tables:
        yield str(CreateTable(table).compile(dialect=_MYSQL)).strip()
        yield from (str(CreateIndex(index).compile(dialect=_MYSQL)) for index in table.indexes)
    if schema.switch in schema.tables:
        yield _literal(_first_switch_row(schema))
    yield from _views(schema, _paired(schema), regions).values()


def provision(schema: ResultSchema, connection: sa.Connection, regions: Sequence[str] = ()) -> list[str]:
    """Returns what was done, a line each."""
    inspector, done, ours = sa.inspect(connection), [], set()
    for table in schema.tables:
        if not inspector.has_table(table.name, table.schema):
            table.create(connection)
            done.append(f"Created table {table.name}.")
        elif inspector.get_table_comment(table.name, table.schema)["text"] == OWN_TABLE_COMMENT:
            done += _add_columns(table, connection)
        else:
            done.append(f"Left your own table {table.name} as it is.")
            continue
        ours.add(table)
    if schema.switch in ours and not connection.scalar(sa.select(sa.func.count()).select_from(schema.switch)):
        connection.execute(_first_switch_row(schema))
    for region in regions:
        if not connection.scalar(sa.select(sa.func.count()).where(schema.store.c.region == region)):
            raise Problem(f"No store in table {schema.store.name} is in region {region!r}.")
    paired = [
        each
        for each in _paired(schema)
        if {schema.switch, *(schema.results[each, link] for link in Link)} <= ours
    ]
    existing = inspector.get_view_names()
    for name, statement in _views(schema, paired, regions).items():
        connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
        done += [f"Created view {name}."] * (name not in existing)
    connection.commit()
    return done


def create_embedded(schema: ResultSchema, connection: sa.Connection) -> None:
    """Details have a database of their own, so that writing them never holds up the sales."""
    details = [
        table for (indicator, _link), table in schema.results.items() if indicator in (BRAND_DAY, *DETAILS)
    ]
    schema.metadata.create_all(connection, [each for each in schema.tables if each not in details])
    connection.execute(_first_switch_row(schema))


def _add_columns(table: sa.Table, connection: sa.Connection) -> Iterator[str]:
    # Alembic is slow to import, and the embedded databases never need it.
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    existing = {column["name"] for column in sa.inspect(connection).get_columns(table.name, table.schema)}
    for column in table.columns:
        if column.name not in existing and column.nullable:
            operations = Operations(MigrationContext.configure(connection))
            operations.add_column(table.name, sa.Column(column.name, column.type), schema=table.schema)
            yield f"Added column {column.name} to table {table.name}."


def _first_switch_row(schema: ResultSchema) -> sa.Insert:
    return schema.switch.insert().values(id=1, is_master=True, pinned=False, version=0)


def _paired(schema: ResultSchema) -> list[Indicator]:
    return [
        each
        for each, link in schema.results
        if link is Link.STANDBY and (each, Link.PRIMARY) in schema.results and schema.switch in schema.tables
    ]


def _views(schema: ResultSchema, indicators: list[Indicator], regions: Sequence[str]) -> dict[str, str]:
    """A region's views run with their maker's rights, since their readers may not see the tables."""
    views: list[tuple[str, sa.Select[Any] | sa.CompoundSelect[Any], str]] = [
        (*schema.current_view(each), "INVOKER") for each in indicators
    ]
    views += [(*view, "DEFINER") for region in regions for view in region_views(schema, region)]
    quote = _MYSQL.identifier_preparer.quote
    return {
        name: f"CREATE OR REPLACE SQL SECURITY {rights} VIEW {quote(name)} AS\n{_literal(rows)}"
        for name, rows, rights in views
    }


def _literal(statement: sa.Insert | sa.Select[Any] | sa.CompoundSelect[Any]) -> str:
    return str(statement.compile(dialect=_MYSQL, compile_kwargs={"literal_binds": True}))
