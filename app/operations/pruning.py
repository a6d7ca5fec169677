"""The `prune` command."""

import asyncio
import time
from collections.abc import Iterator

from app.settings.schema import Settings
from app.settings.wiring import source_of
from datasource.connections.database import server_now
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
        with database.opened(calendar.zone, SCAN_TIMEOUT_SECONDS, writes=True) as engine:
            with engine.connect() as connection:
                # One clock that has run ahead must not wipe the history.
                now = min(now, server_now(connection))
            keep = Keep.for_baselines(business, calendar.day_of(now), days.table_days)
            schema = ResultSchema("mysql", source.naming, [Link.PRIMARY])
            for table, count in prune_tables(engine, schema, keep, calendar, is_trial=is_trial):
                yield f"Table {table}: {verb} {count:,} rows before {keep.first_day}."
    if source.kafka:
        today = calendar.day_of(now)
        # Only the user knows that the tables hold the history, and that no board reads Kafka alone.
        topic_days = days.topic_days
        keep = (
            Keep(today - topic_days * ONE_DAY)
            if topic_days
            else Keep.for_baselines(business, today, days.table_days)
        )
        with source.kafka.explained():
            counts = asyncio.run(prune_topics(source.kafka, source.naming, keep, calendar, is_trial=is_trial))
        for topic, count in counts.items():
            yield f"Topic {topic}: {verb} {count:,} keys before {keep.first_day}."
