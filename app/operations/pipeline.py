"""The `pipeline` command."""

import asyncio
import shutil
import time
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import count
from pathlib import Path

from app.export.saving import write_whole
from app.settings.schema import Settings
from app.settings.wiring import order_systems_of, shape_of, source_of
from datasource.connections.kafka_access import KAFKA_FAILURES
from datasource.problem import Problem
from indicators.model.calendar import ONE_DAY
from pipeline.flink.clients import SHADED, token_option
from pipeline.flink.files import pipeline_files
from pipeline.flink.plan import Plan
from pipeline.flink.replay import check_replay
from pipeline.scan.order_system import OrderSystem


def write_pipeline(
    settings: Settings, folder: Path, first_day: date | None = None, *, overwrite: bool = False
) -> Iterator[str]:
    source, systems, shape = source_of(settings), order_systems_of(settings), shape_of(settings)
    if source.kafka is None or not systems or source.naming.region:
        raise Problem("The pipeline needs [kafka], and an [[orders]] section for each order system.")
    earliest = source.business.calendar.day_of(round(time.time() * 1000)) - shape.open_days * ONE_DAY
    plan = Plan(
        source.business,
        shape,
        max(first_day or earliest, earliest),
        source.kafka,
        source.database,
        source.naming,
    )
    files = {folder / name: text.encode() for name, text in pipeline_files(plan, systems).items()}
    try:
        asyncio.run(check_replay(plan))
    except KAFKA_FAILURES as error:
        yield str(source.kafka.explain(error))
        yield f"So it was not checked that the orders topic holds every change since {plan.first_day}."
    try:
        folder.mkdir(parents=True, exist_ok=True)
        differing = [path for path, data in files.items() if path.exists() and path.read_bytes() != data]
    except OSError as error:
        raise Problem(f"Cannot write in {folder}: {error.strerror}.") from None
    if differing and not overwrite:
        raise Problem(
            f"{differing[0]} exists and differs, so nothing was written: add --overwrite, "
            "or choose another folder."
        )
    if differing:
        kept = _set_aside(differing, folder)
        yield f"The files that are replaced are kept in {kept}. Carry over any edits of yours."
    for path, data in files.items():
        write_whole(path, data)
        yield f"Wrote {path}."
    yield from _advice(settings, plan, systems)


def _advice(settings: Settings, plan: Plan, systems: Sequence[OrderSystem]) -> Iterator[str]:
    for each in (each for each in systems if each.query != OrderSystem.query and not each.declared):
        yield (
            f"The query of order system {each.name!r} is for the standby alone: these files read the tables "
            "of orders.sql, until you declare its own. `salesdeck doctor` compares the two."
        )
    for program, package in (("Kafka Connect", ""), ("Flink", SHADED)):
        if option := token_option(plan.kafka, package):
            yield f"Start the Java of {program} with {option}, or it cannot log in to Kafka."
    if settings.pipeline is None:
        yield "Add a [pipeline] section, even an empty one, so that `salesdeck schema` makes its topics."
    yield f"A job that starts with no state will replay from {plan.first_day}."


def _set_aside(paths: Sequence[Path], folder: Path) -> Path:
    kept = next(each for number in count(1) if not (each := folder / "replaced" / str(number)).exists())
    try:
        kept.mkdir(parents=True)
        for path in paths:
            shutil.copy2(path, kept)
    except OSError as error:
        raise Problem(f"Cannot write in {kept}: {error.strerror}.") from None
    return kept
