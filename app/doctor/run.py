"""The `doctor` command."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from app.doctor.bundle import write_bundle
from app.doctor.connections import check_database, check_kafka
from app.doctor.findings import Finding
from app.doctor.fonts import check_fonts
from app.doctor.indexes import check_order_system, check_result_indexes
from app.doctor.routes import check_routes
from app.looks import appearance_of
from app.notes import printable
from app.settings import Settings
from app.settings_file import load_settings
from app.wiring import order_systems_of, source_of
from datasource.clock import Clock
from datasource.opening import open_feed
from datasource.problem import Problem
from datasource.source import Source
from indicators.contract import Link
from pipeline.order_system import OrderSystem


def run_doctor(config: Path | None, bundle: Path | None) -> int:
    settings: Settings | None = None
    findings: Iterator[Finding]
    try:
        settings = load_settings(config)
        source, systems = source_of(settings), order_systems_of(settings)
        appearance_of(settings).activate()
        findings = chain(_examine(source, systems), check_fonts())
    except Problem as problem:
        findings = iter([Finding.of(problem, "settings", "file")])
    told: list[Finding] = []
    for finding in findings:
        if not any(finding == each or (finding.is_failure and finding.text == each.text) for each in told):
            told.append(finding)
            print(printable(str(finding)), flush=True)
    failures = [each for each in told if each.is_failure]
    print(
        f"\nThe first failing hop is: {failures[0].place}, {failures[0].hop}."
        if failures
        else "\nNothing is wrong."
    )
    if bundle:
        write_bundle(bundle, "\n".join(map(str, told)), settings)
        print(f"Wrote {bundle}.")
    return int(bool(failures))


def _examine(source: Source, systems: Sequence[OrderSystem]) -> Iterator[Finding]:
    """A server that cannot be logged in to is left out of the later checks, which could only repeat that."""
    if source.kafka and not (yield from _got_through(check_kafka(source.kafka))):
        source = replace(source, kafka=None)
    if source.database and not (yield from _got_through(check_database(source.database, "database"))):
        source = replace(source, database=None)
    if source.standby_database:
        yield from check_database(source.standby_database, "standby")
    if source.kafka or source.database:
        yield from check_routes(open_feed(source, Clock()), expects_job=bool(systems))
    if source.database and not source.naming.region:
        yield from check_result_indexes(source.database, source, Link.PRIMARY)
        yield from check_result_indexes(source.standby_database or source.database, source, Link.STANDBY)
    for system in systems:
        if (yield from _got_through(check_database(system.database, system.name))):
            yield from check_order_system(system, source.business.calendar)


def _got_through(findings: Iterator[Finding]) -> Generator[Finding, None, bool]:
    has_logged_in = False
    for finding in findings:
        has_logged_in |= finding.hop == "login" and not finding.is_failure
        yield finding
    return has_logged_in
