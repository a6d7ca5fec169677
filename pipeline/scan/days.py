"""Sums order lines by day, for the indicators that have no hours.

Their rows are many, and wanted less urgently.
"""

from collections.abc import Collection, Iterable, Sequence
from datetime import date, datetime
from typing import Any

from indicators.model.calendar import SLOTS, Calendar
from indicators.model.contract import BRAND_DAY, MEMBER_DAY, ORDERS, SKU_DAY, Indicator
from pipeline.scan.reader import Scan, add_row, describe_skipped, line_id, merge, order_id
from pipeline.schema.result_writer import Results, Rows

BY_DAY = (BRAND_DAY, SKU_DAY, MEMBER_DAY)


class DayScan:
    """Hours with no lines are passed over, so that the work follows the orders and not the clock."""

    def __init__(self, scans: Sequence[Scan], day: date) -> None:
        self._starts: list[tuple[Scan, list[datetime]]] = []
        for scan in scans:
            hours = (scan.business.calendar.slot_start(day, slot) for slot in range(SLOTS))
            starts = [start for hour in filter(scan.has_lines_in, hours) for start in scan.slices(hour)]
            self._starts.append((scan, starts))

    def rows(self, indicator: Indicator) -> Rows:
        rows: Rows = {}
        for scan, starts in self._starts:
            add_slices(rows, scan, indicator.with_sums(scan.business.measures.summed), starts)
        return rows


class ScannedOrders:
    """Whole days of some order systems, for `backfill`."""

    def __init__(self, scans: Sequence[Scan], calendar: Calendar) -> None:
        self._scans, self._calendar = scans, calendar
        self.channels: Collection[str] = {each for scan in scans for each in scan.system.channels}

    def hours(self, day: date) -> dict[datetime, Results]:
        hours = (self._calendar.slot_start(day, slot) for slot in range(SLOTS))
        return {hour: merge(scan.hour(hour) for scan in self._scans) for hour in hours}

    def rows(self, day: date, indicators: Iterable[Indicator]) -> Results:
        scanned = DayScan(self._scans, day)
        return {each: scanned.rows(each) for each in indicators}

    def skipped(self, day: date) -> str:
        start, end = (self._calendar.slot_start(day, slot) for slot in (0, SLOTS))
        return describe_skipped(
            each for scan in self._scans for at, each in scan.skipped.items() if start <= at < end
        )


def add_slices(rows: Rows, scan: Scan, indicator: Indicator, starts: Sequence[datetime]) -> None:
    """An order system that lacks one of the indicator's key columns adds nothing to it."""
    ids, names = [each.name for each in indicator.ids], [each.name for each in indicator.values]
    with scan.connected() as connection:
        has_keys = set(ids) <= scan.branches(connection)[0].columns.keys()
    if not has_keys:
        return
    by_order = ["order_id"] if ORDERS in indicator.values and not scan.system.has_simple_orders else []
    counted: set[int] = set()
    for start in starts:
        with scan.connected() as connection:
            found: list[Any] = [
                row
                for each in scan.statements(connection, start, start + scan.system.slice_length)
                for row in connection.execute(each.by_ids([*ids, *by_order], names))
            ]
        day = scan.business.calendar.locate(start)[0]
        for row in found:
            key, sums = (day, *map(line_id, row[: len(ids)])), list(scan.sums(names, row[-len(names) :]))
            if by_order and sums[0] > 0 and (order := row[len(ids)]) is not None:
                number = hash((key, order_id(order)))
                sums[names.index(ORDERS.name)] = int(number not in counted)
                counted.add(number)
            add_row(rows, indicator, key, tuple(sums))
