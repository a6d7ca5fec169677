"""The `prune` command."""

import asyncio
import time
from collections.abc import Iterator

from sqlalchemy.exc import SQLAlchemyError

from app.settings.schema import Settings
from app.settings.wiring import source_of
from datasource.connections.database import server_now
from datasource.connections.kafka_access import KAFKA_FAILURES
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import Link
from pipeline.scan.order_system import SCAN_TIMEOUT_SECONDS
from pipeline.schema.retention import Keep, prune_tables, prune_topics
from pipeline.schema.tables import ResultSchema


def run_prune(settings: Settings, *, is_trial: bool) -> Iterator[str]:
    source, verb = source_of(settings), "would remove" if is_trial else "removed"
    business, days, now = source.business, settings.retention, round(time.time() * 1000)
    calendar = business.calendar
    if database := source.database:
        engine = database.engine(calendar.zone, SCAN_TIMEOUT_SECONDS, writes=True)
        try:
            with engine.connect() as connection:
                # One clock that has run ahead must not wipe the history.
                now = min(now, server_now(connection))
            keep = Keep.for_baselines(business, calendar.day_of(now), days.table_days)
            for table, count in prune_tables(
                engine,
                ResultSchema("mysql", source.naming, [Link.PRIMARY]),
                keep,
                calendar,
                is_trial=is_trial,
            ):
                yield f"Table {table}: {verb} {count:,} rows before {keep.first_day}."
        except SQLAlchemyError as error:
            raise database.explain(error) from None
        finally:
            engine.dispose()
    if source.kafka:
        today = calendar.day_of(now)
        # Only the user knows that the tables hold the history, and that no board reads Kafka alone.
        topic_days = days.topic_days
        keep = (
            Keep(today - topic_days * ONE_DAY)
            if topic_days
            else Keep.for_baselines(business, today, days.table_days)
        )
        try:
            counts = asyncio.run(prune_topics(source.kafka, source.naming, keep, calendar, is_trial=is_trial))
        except KAFKA_FAILURES as error:
            raise source.kafka.explain(error) from None
        yield from (
            f"Topic {topic}: {verb} {count:,} keys before {keep.first_day}."
            for topic, count in counts.items()
        )
