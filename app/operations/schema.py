"""The `schema` command."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from datetime import UTC
from functools import partial

import sqlalchemy as sa

from app.host.notes import printable
from app.settings.schema import Settings
from app.settings.wiring import database_of, kafka_of, naming_of, shape_of
from datasource.connections.database import Database
from datasource.problem import Problem
from datasource.sql.discovery import Discovery
from indicators.model.contract import Link
from pipeline.schema.provision_regions import region_views
from pipeline.schema.provision_tables import Needed, changes_needed, provision
from pipeline.schema.provision_topics import Topic, create_topics, topics_of
from pipeline.schema.tables import ResultSchema

_ALTER_SECONDS = 600


def describe_schema(settings: Settings, regions: Sequence[str] = ()) -> Iterator[str]:
    """What each database lacks, as SQL."""
    for section, schema in schemas_of(settings).items():
        database = database_of(getattr(settings, section), section)
        yield from [f"-- On the server of [{section}]"] if settings.standby_database else []
        with ExitStack() as stack:
            try:
                connection = stack.enter_context(database.connected(UTC, writes=True))
            except Problem as problem:
                yield f"-- {printable(str(problem))} So this is for an empty database."
                connection = None
            statements = _needed(settings, database, schema, connection, regions).statements
        yield from [f"{each};\n" for each in statements] or ["-- The tables are up to date."]
    if settings.kafka:
        yield from (f"-- Kafka topic {topic}" for topic in _topics(settings))


def apply_schema(settings: Settings, regions: Sequence[str] = ()) -> Iterator[str]:
    for section, schema in schemas_of(settings).items():
        database = database_of(getattr(settings, section), section)
        with database.connected(UTC, _ALTER_SECONDS, writes=True) as connection:
            needed = _needed(settings, database, schema, connection, regions)
            yield from provision(needed, connection) or ["The tables are up to date."]
    if access := kafka_of(settings):
        with access.explained():
            yield from asyncio.run(create_topics(access, _topics(settings))) or ["The topics all exist."]


def schemas_of(settings: Settings) -> dict[str, ResultSchema]:
    """By the section that names their server."""
    make = partial(ResultSchema, "mysql", naming_of(settings), has_orders=bool(settings.orders))
    if not settings.standby_database:
        return {"database": make()} if settings.database else {}
    is_on_standby = settings.switch.server == "standby_database"
    return {
        "database": make([Link.PRIMARY], has_switch=not is_on_standby),
        "standby_database": make([Link.STANDBY], has_switch=is_on_standby),
    }


def _needed(
    settings: Settings,
    database: Database,
    schema: ResultSchema,
    connection: sa.Connection | None,
    regions: Sequence[str],
) -> Needed:
    """All of it is worked out first, so that a region which cannot be served leaves nothing half made."""
    regions = regions if database.section == "database" else ()
    discovery = Discovery(connection, database, naming_of(settings)) if connection and regions else None
    views = [view for region in regions for view in region_views(schema, discovery, region)]
    return changes_needed(schema, connection, views)


def _topics(settings: Settings) -> list[Topic]:
    return topics_of(naming_of(settings)) + (shape_of(settings).topics if settings.pipeline else [])
