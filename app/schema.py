"""The `schema` command."""

import asyncio
from collections.abc import Iterator, Sequence

from sqlalchemy.exc import SQLAlchemyError

from app.settings import Settings
from app.wiring import business_of, database_of, kafka_of, naming_of
from datasource.kafka.access import KAFKA_FAILURES
from pipeline.provision_tables import provision, statements
from pipeline.provision_topics import create_topics, topics_of
from pipeline.schema import ResultSchema

_ALTER_SECONDS = 600


def describe_schema(settings: Settings, regions: Sequence[str] = ()) -> Iterator[str]:
    naming = naming_of(settings)
    if settings.database:
        yield from (f"{each};\n" for each in statements(_schema_of(settings), regions))
    if settings.kafka:
        yield from (f"-- Kafka topic {topic}" for topic in topics_of(naming))


def apply_schema(settings: Settings, regions: Sequence[str] = ()) -> Iterator[str]:
    naming = naming_of(settings)
    if settings.database:
        database = database_of(settings.database.url, settings.database, "database")
        engine = database.engine(business_of(settings).calendar.zone, _ALTER_SECONDS, writes=True)
        try:
            with engine.connect() as connection:
                yield from provision(_schema_of(settings), connection, regions) or [
                    "The tables are up to date."
                ]
        except SQLAlchemyError as error:
            raise database.explain(error) from None
        finally:
            engine.dispose()
    if settings.kafka:
        access = kafka_of(settings.kafka)
        try:
            yield from asyncio.run(create_topics(access, topics_of(naming))) or ["The topics all exist."]
        except KAFKA_FAILURES as error:
            raise access.explain(error) from None


def _schema_of(settings: Settings) -> ResultSchema:
    return ResultSchema("mysql", naming_of(settings), has_orders=bool(settings.orders))
