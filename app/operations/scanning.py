"""The two commands that scan orders: `standby` and `backfill`."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from app.host.metrics import Metrics, Reading
from app.settings.schema import Settings
from app.settings.wiring import order_systems_of, shape_of, source_of
from datasource.clock import Clock
from datasource.connections.database import Database, server_now
from datasource.connections.source import Source
from datasource.feed.feed import Feed
from datasource.feed.opening import open_feed
from datasource.files.tables.options import FileOptions
from datasource.fleet.switch_table import SWITCH_TABLE
from datasource.problem import Problem
from datasource.sql.discovery import Discovery
from datasource.sql.late_changes import UNDATED, find_late_changes, read_late_changes
from indicators.model.business import Business
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import Link
from pipeline.scan.backfill import Backfill, Orders, days_for_baselines
from pipeline.scan.days import ScannedOrders
from pipeline.scan.late_orders import date_late_orders
from pipeline.scan.order_system import SCAN_TIMEOUT_SECONDS
from pipeline.scan.reader import Scan
from pipeline.schema.result_writer import ResultWriter
from pipeline.schema.tables import ResultSchema
from pipeline.standby.job import StandbyJob
from pipeline.standby.mender import closed_to_pipeline


@dataclass(frozen=True)
class DayRange:
    first: date | None = None
    last: date | None = None
    # Only those that have had a late change.
    is_changed: bool = False

    def choose(self, usual: Sequence[date], today: date, *, fills_gaps: bool) -> list[date]:
        if max(self.first or date.min, self.last or date.min) >= today:
            raise Problem("Only past days can be backfilled: today belongs to the live job.")
        last = self.last or today - ONE_DAY
        if self.first and fills_gaps and not self.is_changed:
            return [last - number * ONE_DAY for number in range((last - self.first).days + 1)]
        return [day for day in usual if (self.first or day) <= day <= last]


def run_standby(settings: Settings, metrics_port: int | None = None) -> None:
    source, systems = source_of(settings), order_systems_of(settings)
    _whole_database(source, "standby")
    if not systems:
        raise Problem("The standby job needs an [[orders]] section for each order system.")
    if not source.is_switch_on_standby and source.standby_database:
        raise Problem("The standby job writes the switch and its tables together: remove switch.server.")
    if source.naming.query(SWITCH_TABLE):
        raise Problem("The standby job cannot write a switch that is a query: give switch.table instead.")
    feed, metrics = open_feed(source, Clock()), Metrics(settings.metrics.host, metrics_port)
    job = StandbyJob(feed, systems, settings.standby.scan_every, shape_of(settings).open_days)
    with suppress(KeyboardInterrupt):
        asyncio.run(job.run(lambda: metrics.take(_readings(job, feed))))


def _readings(job: StandbyJob, feed: Feed) -> Iterator[Reading]:
    leader, fresh = job.leader, {name.value: each.is_fresh for name, each in feed.conditions.items()}
    yield "standby_leading", "1 if this copy is the leader.", leader is not None
    yield "standby_scanning", "1 while it scans the orders.", bool(leader and leader.shift)
    yield (
        "standby_warm",
        "1 once its figures are whole.",
        bool(leader and leader.shift and leader.shift.is_warm),
    )
    yield "route_fresh", "1 for each route that is fresh.", "route", fresh


def run_backfill(
    settings: Settings, files: Sequence[Path], options: FileOptions, days: DayRange, *, overwrite: bool
) -> None:
    source = source_of(settings)
    database, business = _whole_database(source, "backfill"), source.business
    if not files and not settings.orders:
        raise Problem("Backfill needs order files, or an [[orders]] section for each order system.")
    writer = ResultWriter(ResultSchema("mysql", source.naming, [Link.PRIMARY]), Link.PRIMARY)
    with ExitStack() as stack:
        engine = stack.enter_context(
            database.opened(business.calendar.zone, SCAN_TIMEOUT_SECONDS, writes=True)
        )
        with engine.connect() as connection:
            today = business.calendar.day_of(server_now(connection))
            # A file may have been exported before the change.
            late = None if files else find_late_changes(Discovery(connection, database, source.naming))
            changes = read_late_changes(connection, late)
        systems = () if files else order_systems_of(settings)
        scans = [stack.enter_context(closing(Scan(each, business))) for each in systems]
        if days.is_changed and UNDATED in changes:
            date_late_orders(engine, writer, scans, changes[UNDATED])
            with engine.connect() as connection:
                changes = read_late_changes(connection, late)
        changes.pop(UNDATED, None)
        changes = closed_to_pipeline(changes, today, shape_of(settings).open_days)
        if files:
            orders, usual, stores = _from_files(files, options, business)
        else:
            orders, stores = ScannedOrders(scans, business.calendar), None
            usual = list(changes) if days.is_changed else days_for_baselines(business, today)
        chosen = days.choose(usual, today, fills_gaps=not files)
        if days.is_changed and not chosen:
            print("No closed day has a late change that this account can see.")
            return
        if not chosen:
            raise Problem("There is no past day to fill in that range.")
        backfill = Backfill(orders, engine, writer, business, stores, changes=changes)
        for line in backfill.run(chosen, overwrite=overwrite or days.is_changed):
            print(line, flush=True)


def _from_files(
    files: Sequence[Path], options: FileOptions, business: Business
) -> tuple[Orders, list[date], Sequence[str] | None]:
    """With their days, newest first, and their stores."""
    # These bring in pandas, which the standby job has no use for.
    from app.boards.answers import AnswerBook
    from app.boards.files import how_read
    from app.host.notes import Notes
    from datasource.files.orders.currencies import GivenCurrency
    from datasource.files.orders.order_file import Context
    from datasource.files.tables.opening import files_in
    from pipeline.scan.file_orders import FileOrders

    options = replace(options, time_zone=options.time_zone or str(business.calendar.zone))
    # The tables keep no currency, so what is written there is shown in the business's.
    currency = GivenCurrency(business.currency or "", is_fixed=True)
    book, context = (
        AnswerBook(business.measures),
        Context(business.calendar.cutoff_hour, currency=currency, keeps_store_ids=True),
    )
    orders, rejects = book.read(files_in(files), options, lambda _share: None, context)
    lines = orders.lines
    Notes().tell(how_read(orders), ())
    if rejects.count:
        Notes().tell((), rejects.samples())
        raise Problem(
            f"{rejects.count:,} of the rows cannot be read, and a stored day must be whole, "
            "so nothing was written."
        )
    return FileOrders(lines, business), lines.days(business.calendar)[::-1], lines.store_ids


def _whole_database(source: Source, command: str) -> Database:
    if source.database is None or source.naming.region:
        raise Problem(f"`salesdeck {command}` needs a [database] section, without a region.")
    return source.database
