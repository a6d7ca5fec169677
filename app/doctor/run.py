"""The `doctor` command."""

import json
import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

from app.doctor.budget import check_budget
from app.doctor.bundle import write_bundle
from app.doctor.change_log import check_change_log
from app.doctor.connections import check_database, check_kafka, check_registry
from app.doctor.findings import Finding, Verdict, at_hop
from app.doctor.fonts import check_fonts
from app.doctor.indexes import check_result_indexes
from app.doctor.orders import check_order_system
from app.doctor.rehearsal import check_standby_grants, rehearse
from app.doctor.routes import check_routes
from app.doctor.tables import check_details, check_late_changes, check_upgrade
from app.host.notes import printable
from app.settings.file import load_settings
from app.settings.looks import appearance_of
from app.settings.schema import Settings
from app.settings.wiring import database_of, order_systems_of, shape_of, source_of
from datasource.clock import Clock
from datasource.connections.source import Source
from datasource.feed.feed import Feed
from datasource.feed.opening import open_feed
from datasource.feed.source_report import SourceReporter
from datasource.problem import Problem
from indicators.model.contract import Link
from pipeline.scan.reader import Scan


def run_doctor(config: Path | None, bundle: Path | None, *, is_json: bool = False) -> int:
    settings: Settings | None = None
    findings: Iterator[Finding]
    try:
        settings = load_settings(config)
        source = source_of(settings)
        appearance_of(settings).activate()
        findings = chain(_examine(settings, source), at_hop("display", "fonts", check_fonts()))
    except Problem as problem:
        findings = iter([Finding.of(problem, "settings", "file")])
    told: list[Finding] = []
    for finding in findings:
        if not any(finding == each or (finding.is_failure and finding.text == each.text) for each in told):
            told.append(finding)
            print(printable(str(finding)), flush=True, file=sys.stderr if is_json else None)
    failures = [each for each in told if each.is_failure]
    if is_json:
        print(json.dumps({"ok": not failures, "findings": list(map(vars, told))}))
    else:
        print(
            f"\nThe first failing hop is: {failures[0].place}, {failures[0].hop}."
            if failures
            else "\nNothing is wrong."
        )
    if bundle:
        write_bundle(bundle, "\n".join(map(str, told)), settings)
        print(f"Wrote {bundle}.", file=sys.stderr if is_json else None)
    return int(bool(failures))


def _examine(settings: Settings, source: Source) -> Iterator[Finding]:
    """A server that cannot be logged in to is left out of the later checks, which could only repeat that."""
    if source.kafka and source.kafka.registry:
        yield from check_registry(source.kafka.registry)
    if source.kafka and not (yield from _got_through(check_kafka(source.kafka))):
        source = replace(source, kafka=None)
    if source.database and not (yield from _got_through(check_database(source.database, "database"))):
        source = replace(source, database=None)
    if source.standby_database:
        yield from check_database(source.standby_database, "standby")
    feed = open_feed(source, Clock()) if source.kafka or source.database else None
    if feed:
        yield from check_routes(feed, expects_job=bool(settings.orders))
    is_whole = source.database is not None and not source.naming.region
    if source.database and is_whole:
        yield from check_result_indexes(source.database, source, Link.PRIMARY)
        yield from check_result_indexes(source.standby_database or source.database, source, Link.STANDBY)
        yield from _tried(check_budget(source), "database", "budget")
        yield from _tried(check_upgrade(settings, source), "database", "upgrade", "note")
        yield from _tried(check_late_changes(settings, source), "database", "late")
    details = database_of(settings.details, "details") if settings.details.url else None
    if (yield from _got_through(check_database(details, "details"))) if details else is_whole:
        yield from _tried(check_details(settings, source), "details", "table")
    if settings.orders:
        yield from _rehearse(settings, source, feed)
    if settings.orders and feed and is_whole and not SourceReporter(feed).report().has_job(feed.clock.now()):
        # One that is running has an account of its own, and says itself if that cannot write.
        yield from _tried(check_standby_grants(source), "standby", "grants")


def _rehearse(settings: Settings, source: Source, feed: Feed | None) -> Iterator[Finding]:
    now, newest = (feed.clock if feed else Clock()).now(), []
    with ExitStack() as stack:
        scans = [
            stack.enter_context(closing(Scan(each, source.business))) for each in order_systems_of(settings)
        ]
        for scan in scans:
            name, database = scan.system.name, scan.system.database
            try:
                if (yield from _got_through(check_database(database, name))):
                    newest.append((yield from check_order_system(scan, now)))
                    yield from check_change_log(scan, shape_of(settings), now) if settings.pipeline else ()
            except Problem as problem:
                yield Finding.of(problem, name, "field")
        if not any(each.system.stock_query for each in scans):
            text = "It scans no stock, so in an outage that will be old. Give an order system a stock_query."
            yield Finding("note", "standby", "stock", text)
        if len(newest) == len(scans):
            latest = max(filter(None, newest), default=None)
            yield from _tried(rehearse(scans, feed, latest, now), "standby", "rehearsal")


def _tried(findings: Iterator[Finding], place: str, hop: str, verdict: Verdict = "FAIL") -> Iterator[Finding]:
    try:
        yield from findings
    except Problem as problem:
        yield replace(Finding.of(problem, place, hop), verdict=verdict)


def _got_through(findings: Iterator[Finding]) -> Generator[Finding, None, bool]:
    has_logged_in = False
    for finding in findings:
        has_logged_in |= finding.hop == "login" and not finding.is_failure
        yield finding
    return has_logged_in
