"""Runs each kind of statement that the standby would send to one order system."""

from collections.abc import Generator
from datetime import datetime, timedelta
from difflib import get_close_matches
from typing import Any

import sqlalchemy as sa

from app.doctor.findings import Finding
from app.doctor.indexes import check_order_indexes
from datasource.decode import values
from indicators.model.calendar import ONE_DAY, ONE_HOUR, Calendar
from pipeline.scan.branches import COLUMNS, Branch, ColumnKind, taken_apart
from pipeline.scan.days import BY_DAY, add_slices
from pipeline.scan.reader import Scan
from pipeline.standby.changes import Changes
from themes.formats import Formats

_LEEWAY = timedelta(minutes=10)
# Zones differ by whole quarters of an hour.
_QUARTER_SECONDS, _SAME_SECONDS = 900, 60


def check_order_system(scan: Scan, now: int) -> Generator[Finding, None, int | None]:
    """Returns when its newest line was paid, if that was in the last two days."""
    name, calendar = scan.system.name, scan.business.calendar
    with scan.connected() as connection:
        branches = scan.branches(connection)
        yield _fields(
            name,
            list(branches[0].columns),
            {*COLUMNS, *(each.name for each in scan.business.measures.as_written)},
        )
        yield check_order_indexes(connection, name, branches)
        clock = Calendar(scan.use_offset_of(connection, now))
        wall = clock.wall(now).replace(tzinfo=None)
        found = [(row, each) for each in branches if (row := _newest(connection, each, wall))]
        ahead, lately = (
            sum(_count(connection, each, *span) for each in branches)
            for span in ((wall + _LEEWAY, wall + ONE_DAY), (wall - ONE_HOUR, wall + _LEEWAY))
        )
        parts = (
            branches
            if len(branches) > 1
            else taken_apart(connection, scan.system.query, [*branches[0].columns])
        )
    are_instants = [each.kinds["paid_at"] is ColumnKind.INSTANT for each in parts or branches]
    advice = f"has no zone, and is read as {scan.zone}. If that is wrong, set time_zone in its [[orders]]."
    if all(are_instants):
        advice = ""
    elif any(are_instants):
        advice = f"In SELECT {are_instants.index(False) + 1}, paid_at {advice}"
        yield from ([Finding("note", name, "time", advice)] if scan.system.zone is None else [])
    else:
        advice = f"Its paid_at {advice}"
    if ahead:
        text = f"Lines paid in the future: {ahead:,}. {advice}".rstrip()
        yield Finding("FAIL" if 10 * ahead > lately else "note", name, "time", text)
    newest = max((values.instant(row[0], clock) for row, _branch in found), default=None)
    if shift := next(filter(None, (_zone_shift(row, branch, clock) for row, branch in found)), None):
        yield Finding(
            "note", name, "time", f"The newest line was written {shift:g} h after it was paid. {advice}"
        )
    elif newest is None:
        yield Finding("note", name, "time", f"No line was paid in the last two days. {advice}".rstrip())
    elif now - newest > 3_600_000:
        yield Finding(
            "note",
            name,
            "time",
            f"The newest line is {Formats.age((now - newest) / 1000)} old. {advice}".rstrip(),
        )
    scan.stock(now)
    Changes(scan, now).since_last_time(now)
    recent = calendar.wall(newest or now).replace(tzinfo=None)
    for indicator in BY_DAY:
        add_slices({}, scan, indicator, [scan.slice_of(recent)])
    return newest


def _fields(place: str, names: list[str], known: set[str]) -> Finding:
    used, others = ([each for each in names if (each in known) == is_known] for is_known in (True, False))
    text = f"The query gives {', '.join(used)}."
    misspelt = [
        f"{each} (for {near[0]}?)"
        for each in others
        if (near := get_close_matches(each, known - {*used}, cutoff=0.5))
    ]
    if misspelt:
        return Finding("note", place, "field", f"{text} Not used: {', '.join(misspelt)}.")
    return Finding("ok", place, "field", text)


def _paid_between(branch: Branch, start: datetime, end: datetime) -> sa.ColumnElement[bool]:
    return (branch.columns["paid_at"] >= start) & (branch.columns["paid_at"] < end)


def _count(connection: sa.Connection, branch: Branch, start: datetime, end: datetime) -> int:
    return connection.scalar(sa.select(sa.func.count()).where(_paid_between(branch, start, end))) or 0


def _newest(connection: sa.Connection, branch: Branch, now: datetime) -> Any:
    """When it was paid, and written. The last hour is tried first, since a busy system's days are large."""
    times = [branch.on_session_clock(each) for each in ("paid_at", "updated_at") if each in branch.columns]
    query = (
        sa.select(*(each.label(None) for each in times)).order_by(branch.columns["paid_at"].desc()).limit(1)
    )
    spans = ((now - ONE_HOUR, now + _LEEWAY), (now - 2 * ONE_DAY, now - ONE_HOUR))
    rows = (connection.execute(query.where(_paid_between(branch, *each))).first() for each in spans)
    return next(filter(None, rows), None)


def _zone_shift(row: Any, branch: Branch, clock: Calendar) -> float | None:
    """In hours, if a true instant shows the wall clock beside it to be another zone's."""
    if (branch.kinds["paid_at"], branch.kinds.get("updated_at")) != (
        ColumnKind.WALL_TIME,
        ColumnKind.INSTANT,
    ):
        return None
    seconds = (values.instant(row[1] or row[0], clock) - values.instant(row[0], clock)) / 1000
    quarters = round(seconds / _QUARTER_SECONDS)
    is_a_zone_apart = 4 <= quarters <= 26 * 4 and abs(seconds - quarters * _QUARTER_SECONDS) < _SAME_SECONDS
    return quarters / 4 if is_a_zone_apart else None
