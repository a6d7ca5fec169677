"""Without these indexes, every poll or scan reads a whole table."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from app.doctor.findings import Finding
from datasource.connections.database import Database, error_code
from datasource.connections.source import Source
from datasource.decode.layout import DATE
from datasource.problem import Problem
from datasource.sql.change_cursor import UPDATED_AT
from datasource.sql.discovery import Discovery
from datasource.sql.link_tables import LinkTables
from indicators.model.contract import MINUTE, STORE, Link
from pipeline.scan.branches import Branch
from pipeline.scan.unions import reads_unions_whole

_VIEW_NOT_EXPLAINED = 1345


def check_result_indexes(database: Database, source: Source, link: Link) -> Iterator[Finding]:
    # The routes' own findings name any failure.
    with suppress(Problem), database.connected(source.business.calendar.zone) as connection:
        discovery = Discovery(connection, database, source.naming)
        for indicator, table in LinkTables.find(discovery, link).sales.items():
            if STORE in indicator.ids or indicator.period is MINUTE:
                period = DATE if DATE in table.columns else indicator.key[0].name
                columns = [table.columns[name] for name in (period, UPDATED_AT) if name in table.columns]
                seeks = {
                    each.name: _can_seek(connection, table.clause, sa.column(each.name)) for each in columns
                }
                yield _judge("database", table.source, seeks)


def check_order_indexes(connection: sa.Connection, place: str, branches: Sequence[Branch]) -> Finding:
    if connection.dialect.name not in ("mysql", "postgresql"):
        return Finding("note", place, "index", "See for yourself that paid_at and updated_at have indexes.")
    try:
        seeks = {
            name: all(_can_seek(connection, each.rows, each.columns[name]) for each in branches)
            for name in ("paid_at", UPDATED_AT)
            if name in branches[0].columns
        }
    except DBAPIError as error:
        if error_code(error) != _VIEW_NOT_EXPLAINED:
            raise
        text = "This account may not see the indexes behind the view."
        if reads_unions_whole(connection):
            text += (
                " If that is a UNION, this MySQL reads all of it for each slice:"
                " grant SHOW VIEW, and SELECT on its tables."
            )
        return Finding("note", place, "index", text)
    return _judge(place, "the query", seeks)


def _judge(place: str, subject: str, seeks: dict[str, bool]) -> Finding:
    if missing := [column for column, can in seeks.items() if not can]:
        return Finding("FAIL", place, "index", f"No index serves {' or '.join(missing)} of {subject}.")
    return Finding("ok", place, "index", f"An index serves {' and '.join(seeks)} of {subject}.")


def _can_seek(connection: sa.Connection, rows: sa.FromClause, column: sa.ColumnElement[object]) -> bool:
    """Asks the planner, which sees through views and queries, and reads no rows."""
    day = f"{datetime.now():%Y-%m-%d}"
    start, end = (sa.literal_column(f"'{day} 00:{minute}:00'", sa.String) for minute in (10, 20))
    query = sa.select(sa.text("*")).select_from(rows).where(column >= start, column < end).compile(connection)
    if connection.dialect.name == "postgresql":
        # A small table is read whole even if it has the index.
        connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
        steps = connection.exec_driver_sql(f"EXPLAIN {query}", {}).scalars()
        return not any("Filter:" in step and f"{day} 00:10" in step for step in steps)
    plan = connection.exec_driver_sql(f"EXPLAIN FORMAT=TRADITIONAL {query}", ()).mappings().all()
    # Of each SELECT, the table that is read first.
    first = {
        step["id"]: step for step in reversed(plan) if step["table"] and not step["table"].startswith("<")
    }
    return all(step["possible_keys"] for step in first.values())
