"""Without these indexes, every poll or scan reads a whole table."""

from collections.abc import Iterator
from datetime import datetime

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from app.doctor.findings import Finding
from datasource.layout import DATE
from datasource.problem import Problem
from datasource.source import Source
from datasource.sql.database import Database, error_code
from datasource.sql.discovery import Discovery
from datasource.sql.indicator_table import UPDATED_AT
from datasource.sql.link_tables import LinkTables
from indicators.calendar import Calendar
from indicators.contract import MINUTE, STORE, Link
from pipeline.order_system import OrderSystem

_VIEW_NOT_EXPLAINED = 1345


def check_result_indexes(database: Database, source: Source, link: Link) -> Iterator[Finding]:
    engine = database.engine(source.business.calendar.zone)
    try:
        with engine.connect() as connection:
            discovery = Discovery(connection, database, source.naming)
            for indicator, table in LinkTables.find(discovery, link).sales.items():
                if STORE in indicator.ids or indicator.period is MINUTE:
                    period = DATE if DATE in table.columns else indicator.key[0].name
                    columns = [table.columns[name] for name in (period, UPDATED_AT) if name in table.columns]
                    seeks = {
                        each.name: _can_seek(connection, table.clause, sa.column(each.name))
                        for each in columns
                    }
                    yield _judge("database", table.source, seeks)
    except (Problem, SQLAlchemyError):
        # The routes' own findings name it.
        return
    finally:
        engine.dispose()


def check_order_system(system: OrderSystem, calendar: Calendar) -> Iterator[Finding]:
    engine = system.engine(calendar)
    try:
        with engine.connect() as connection:
            lines = system.lines(connection)
            system.marks(connection, calendar)
            yield Finding("ok", system.name, "field", f"The query gives {', '.join(lines.c.keys())}.")
            if system.database.is_mysql:
                sought = [name for name in ("paid_at", UPDATED_AT) if name in lines.c]
                yield _judge(
                    system.name,
                    "the query",
                    {name: _can_seek(connection, lines, lines.c[name]) for name in sought},
                )
    except (Problem, SQLAlchemyError) as error:
        if error_code(error) == _VIEW_NOT_EXPLAINED:
            yield Finding(
                "note", system.name, "index", "This account may not see the indexes behind the view."
            )
        else:
            yield Finding.of(system.database.explain(error), system.name, "field")
    finally:
        engine.dispose()


def _judge(place: str, subject: str, seeks: dict[str, bool]) -> Finding:
    if missing := [column for column, can in seeks.items() if not can]:
        return Finding("FAIL", place, "index", f"No index serves {' or '.join(missing)} of {subject}.")
    return Finding("ok", place, "index", f"An index serves {' and '.join(seeks)} of {subject}.")


def _can_seek(connection: sa.Connection, rows: sa.FromClause, column: sa.ColumnElement[object]) -> bool:
    """Asks the planner, which sees through views and queries, and reads no rows."""
    query = (
        sa.select(sa.text("*"))
        .select_from(rows)
        .where(column >= sa.literal_column(f"'{datetime.now():%Y-%m-%d}'"))
    )
    plan = connection.exec_driver_sql(
        f"EXPLAIN FORMAT=TRADITIONAL {query.compile(connection)}", ()
    ).mappings()
    return any(step["possible_keys"] or "Impossible WHERE" in (step["Extra"] or "") for step in plan)
