"""The `schema` command."""

import asyncio
from collections.abc import Iterator

from sqlalchemy.dialects import mysql
from sqlalchemy.exc import SQLAlchemyError

from app.settings import Settings
from app.wiring import business_of, database_of, kafka_of, naming_of
from datasource.kafka.access import KAFKA_FAILURES
from datasource.problem import Problem
from pipeline.provision_tables import provision, statements
from pipeline.provision_topics import create_topics, topics_of
from pipeline.schema import ResultSchema

_ALTER_SECONDS = 600


def describe_schema(settings: Settings) -> Iterator[str]:
    naming = naming_of(settings)
    if settings.database:
        yield from (
            f"{each};\n"
            for each in statements(ResultSchema("mysql", naming), mysql.dialect(paramstyle="named"))
        )
    if settings.kafka:
        yield from (f"-- Kafka topic {topic}" for topic in topics_of(naming))


def apply_schema(settings: Settings) -> Iterator[str]:
    naming = naming_of(settings)
    if settings.database:
        database = database_of(settings.database.url, settings.database, "database")
        engine = database.engine(business_of(settings).calendar.zone, _ALTER_SECONDS)
        try:
            with engine.connect() as connection:
                yield from provision(ResultSchema("mysql", naming), connection) or [
                    "The tables are up to date."
                ]
        except SQLAlchemyError as error:
            raise Problem(database.explain(error)) from None
        finally:
            engine.dispose()
    if settings.kafka:
        access = kafka_of(settings.kafka)
        try:
            yield from asyncio.run(create_topics(access, topics_of(naming))) or ["The topics all exist."]
        except KAFKA_FAILURES as error:
            raise Problem(access.explain(error)) from None
