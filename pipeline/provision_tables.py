"""Creates or upgrades the result schema. It only ever adds: nothing is dropped or rewritten."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from sqlalchemy.schema import CreateIndex, CreateTable

from indicators.contract import Indicator, Link
from pipeline.schema import OWN_TABLE_COMMENT, ResultSchema


def statements(schema: ResultSchema, dialect: sa.Dialect) -> Iterator[str]:
    """What `provision` would run on an empty database."""
    for table in schema.metadata.tables.values():
        yield str(CreateTable(table).compile(dialect=dialect)).strip()
        yield from (str(CreateIndex(index).compile(dialect=dialect)) for index in table.indexes)
    yield _literal(_first_switch_row(schema), dialect)
    yield from (_create_view(schema, indicator, dialect) for indicator in _paired(schema))


def provision(schema: ResultSchema, connection: sa.Connection) -> list[str]:
    """Returns what was done, a line each."""
    # Alembic is slow to import, and the embedded databases never need it.
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    inspector, done, ours = sa.inspect(connection), [], set()
    operations = Operations(MigrationContext.configure(connection))
    for table in schema.metadata.tables.values():
        if not inspector.has_table(table.name, table.schema):
            table.create(connection)
            done.append(f"Created table {table.name}.")
        elif _comment(inspector, table) != OWN_TABLE_COMMENT:
            done.append(f"Left your own table {table.name} as it is.")
            continue
        ours.add(table)
        existing = {column["name"] for column in sa.inspect(connection).get_columns(table.name, table.schema)}
        for column in table.columns:
            if column.name not in existing and column.nullable:
                operations.add_column(table.name, sa.Column(column.name, column.type), schema=table.schema)
                done.append(f"Added column {column.name} to table {table.name}.")
    if schema.switch in ours and not connection.scalar(sa.select(sa.func.count()).select_from(schema.switch)):
        connection.execute(_first_switch_row(schema))
    views = inspector.get_view_names()
    for indicator in _paired(schema):
        if {schema.switch, *(schema.results[indicator, link] for link in Link)} <= ours:
            connection.exec_driver_sql(_create_view(schema, indicator, connection.dialect))
            if (name := schema.current_view(indicator)[0]) not in views:
                done.append(f"Created view {name}.")
    connection.commit()
    return done


def create_embedded(schema: ResultSchema, connection: sa.Connection) -> None:
    schema.metadata.create_all(connection)
    connection.execute(_first_switch_row(schema))


def _comment(inspector: sa.Inspector, table: sa.Table) -> str | None:
    return inspector.get_table_comment(table.name, table.schema)["text"]


def _first_switch_row(schema: ResultSchema) -> sa.Insert:
    return schema.switch.insert().values(id=1, is_master=True, pinned=False)


def _paired(schema: ResultSchema) -> list[Indicator]:
    return [
        each
        for each, link in schema.results
        if link is Link.STANDBY and (each, Link.PRIMARY) in schema.results
    ]


def _create_view(schema: ResultSchema, indicator: Indicator, dialect: sa.Dialect) -> str:
    name, rows = schema.current_view(indicator)
    quoted = dialect.identifier_preparer.quote(name)
    return f"CREATE OR REPLACE SQL SECURITY INVOKER VIEW {quoted} AS\n{_literal(rows, dialect)}"


def _literal(statement: sa.Insert | sa.CompoundSelect[Any], dialect: sa.Dialect) -> str:
    return str(statement.compile(dialect=dialect, compile_kwargs={"literal_binds": True}))
