"""The `schema` command."""

import asyncio
from collections.abc import Iterator, Sequence
from functools import partial

from sqlalchemy.exc import SQLAlchemyError

from app.settings import Settings
from app.wiring import business_of, database_of, kafka_of, naming_of, shape_of
from datasource.kafka.access import KAFKA_FAILURES
from indicators.contract import Link
from pipeline.provision_tables import provision, statements
from pipeline.provision_topics import Topic, create_topics, topics_of
from pipeline.schema import ResultSchema

_ALTER_SECONDS = 600


def describe_schema(settings: Settings, regions: Sequence[str] = ()) -> Iterator[str]:
    for section, schema in _schemas(settings).items():
        yield from [f"-- On the server of [{section}]"] * bool(settings.standby_database)
        yield from (f"{each};\n" for each in statements(schema, regions if section == "database" else ()))
    if settings.kafka:
        yield from (f"-- Kafka topic {topic}" for topic in _topics(settings))


def apply_schema(settings: Settings, regions: Sequence[str] = ()) -> Iterator[str]:
    for section, schema in _schemas(settings).items():
        database = database_of(getattr(settings, section), section)
        engine = database.engine(business_of(settings).calendar.zone, _ALTER_SECONDS, writes=True)
        try:
            with engine.connect() as connection:
                yield from provision(schema, connection, regions if section == "database" else ()) or [
                    "The tables are up to date."
                ]
        except SQLAlchemyError as error:
            raise database.explain(error) from None
        finally:
            engine.dispose()
    if settings.kafka:
        access = kafka_of(settings.kafka)
        try:
            yield from asyncio.run(create_topics(access, _topics(settings))) or ["The topics all exist."]
        except KAFKA_FAILURES as error:
            raise access.explain(error) from None


def _schemas(settings: Settings) -> dict[str, ResultSchema]:
    """By the section that names their server."""
    make = partial(ResultSchema, "mysql", naming_of(settings), has_orders=bool(settings.orders))
    if not settings.standby_database:
        return {"database": make()} if settings.database else {}
    is_on_standby = settings.switch.server == "standby_database"
    return {
        "database": make([Link.PRIMARY], has_switch=not is_on_standby),
        "standby_database": make([Link.STANDBY], has_switch=is_on_standby),
    }


def _topics(settings: Settings) -> list[Topic]:
    return topics_of(naming_of(settings)) + (shape_of(settings).topics if settings.pipeline else [])
