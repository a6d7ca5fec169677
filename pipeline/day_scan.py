"""Sums order lines by day, for the indicators that have no hours.

Their rows are many, and wanted less urgently.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from typing import Any

import sqlalchemy as sa

from datasource.problem import Problem
from indicators.calendar import SLOTS, Calendar
from indicators.contract import BRAND_DAY, MEMBER, MEMBER_DAY, ORDERS, SKU_DAY, Indicator
from pipeline.result_writer import Rows
from pipeline.scan import Scan, add_row, line_id, line_sums

BY_DAY = (BRAND_DAY, SKU_DAY, MEMBER_DAY)


def scan_day(
    scans: Sequence[Scan],
    indicator: Indicator,
    day: date,
    calendar: Calendar,
    before_each: Callable[[], None] = lambda: None,
) -> Rows:
    """An order system that lacks one of its key columns adds nothing to it."""
    rows: Rows = {}
    for scan in scans:
        with scan.connected() as connection:
            has_keys = all(each.name in scan.lines(connection).c for each in indicator.ids)
        has_keys &= scan.system.names_members or MEMBER not in indicator.ids
        for slot in range(SLOTS * has_keys):
            for start in scan.slices(calendar.slot_start(day, slot)):
                before_each()
                for key, values in _slice(scan, indicator, start):
                    held = rows.get((day, *key))
                    rows[day, *key] = add_row(indicator, held, values) if held else values
    return rows


def _slice(
    scan: Scan, indicator: Indicator, start: datetime
) -> Iterator[tuple[tuple[str, ...], tuple[Any, ...]]]:
    with scan.connected() as connection:
        lines = scan.lines(connection)
        ids, sums = [lines.c[each.name] for each in indicator.ids], line_sums(lines)
        query = sa.select(*ids, *(sums[each.name] for each in indicator.values)).group_by(*ids)
        query = query.where(lines.c.paid_at >= start, lines.c.paid_at < start + scan.system.slice_length)
        found: Sequence[Any] = connection.execute(
            query.where(lines.c.member_id.is_not(None)) if MEMBER in indicator.ids else query
        ).all()
    try:
        for row in found:
            values = zip(indicator.values, row[len(ids) :], strict=True)
            yield (
                tuple(map(line_id, row[: len(ids)])),
                tuple(int(raw) if each is ORDERS else scan.system.units(raw) for each, raw in values),
            )
    except ValueError as error:
        raise Problem(
            f"In order system {scan.system.name!r} at {start:%Y-%m-%d %H:%M}, a value {error}."
        ) from None
