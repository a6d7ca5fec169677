"""Turns order lines into result rows, a slice of time at a time, with the summing done by the database."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import lru_cache
from itertools import compress
from typing import Any

import sqlalchemy as sa

from datasource.connections.cancellable import Cancellable
from datasource.connections.database import verbatim
from datasource.connections.drivers import session_offset, set_session_offset
from datasource.decode import values
from datasource.problem import Problem
from indicators.model import money
from indicators.model.business import Business
from indicators.model.calendar import ONE_HOUR, Calendar
from indicators.model.contract import CHANNEL_MINUTE, COST, LAST_ORDER_AT, ORDERS, STORE_HOUR, Indicator, Kind
from pipeline.scan.branches import Branch, ColumnKind, find_branches
from pipeline.scan.first_sales import FirstSales
from pipeline.scan.order_system import SCAN_TIMEOUT_SECONDS, OrderSystem
from pipeline.scan.statements import Statements
from pipeline.scan.windows import Window, instant_windows, wall_windows
from pipeline.schema.result_writer import Results, Rows

_HOUR_SUMS = [each.name for each in STORE_HOUR.values if each not in (LAST_ORDER_AT, COST)]
_MINUTE_SUMS = [each.name for each in CHANNEL_MINUTE.values]

# By an order's hash: its store, its channel and the minute of its first sale.
_Orders = dict[int, tuple[str, str, int]]


@dataclass(frozen=True)
class Skipped:
    lines: int
    example: str


class Scan:
    """Reads one order system. Times are wall-clock times in the business zone."""

    def __init__(self, system: OrderSystem, business: Business) -> None:
        self.system, self.business = system, business
        self.zone = system.zone or business.calendar.zone
        self.line = Cancellable(system.database, self.zone, SCAN_TIMEOUT_SECONDS)
        self.first_sales = FirstSales()
        # By slice: lines whose amounts are absurd.
        self.skipped: dict[datetime, Skipped] = {}
        # Some lines have no `updated_at`, so new ones cannot be found by it.
        self.has_unstamped_lines = False
        self._branches: list[Branch] | None = None
        self._counts = {each.name for each in (ORDERS, *business.measures.summed) if each.kind is Kind.COUNT}

    def connected(self) -> AbstractContextManager[sa.Connection]:
        return self.line.connected()

    def branches(self, connection: sa.Connection) -> list[Branch]:
        self._branches = self._branches or find_branches(connection, self.system)
        return self._branches

    def slices(self, hour: datetime) -> Iterator[datetime]:
        return (
            hour + number * self.system.slice_length for number in range(ONE_HOUR // self.system.slice_length)
        )

    def slice_of(self, moment: datetime) -> datetime:
        hour, length = moment.replace(minute=0, second=0, microsecond=0, fold=0), self.system.slice_length
        return hour + (moment - hour) // length * length

    def hour(self, hour: datetime, until: datetime = datetime.max) -> Results:
        return merge(self.slice(start, until) for start in self.slices(hour) if start < until)

    def slice(self, start: datetime, until: datetime = datetime.max) -> Results:
        results, orders = merge([]), _Orders()
        self.skipped.pop(start, None)
        with self.connected() as connection:
            for each in self.statements(connection, start, min(start + self.system.slice_length, until)):
                self._read(connection, each, start, results, orders)
        hour = start.replace(minute=0)
        is_first = self.first_sales.are_first(self.business.calendar.locate(hour)[0], start, orders)
        for (store, channel, minute), count in Counter(compress(orders.values(), is_first)).items():
            _add_orders(results, STORE_HOUR, (hour, store, channel), count)
            _add_orders(results, CHANNEL_MINUTE, (hour + timedelta(minutes=minute), channel), count)
        return results

    def has_lines_in(self, hour: datetime) -> bool:
        with self.connected() as connection:
            for branch in self.branches(connection):
                spans: dict[timezone, Window] = {}
                for start in self.slices(hour):
                    for each in self._windows(connection, branch, start, start + self.system.slice_length):
                        span = spans.get(each.offset, each)
                        spans[each.offset] = replace(
                            span, start=min(span.start, each.start), end=max(span.end, each.end)
                        )
                for span in spans.values():
                    if connection.execute(self._at(connection, branch, span).any_line()).first():
                        return True
        return False

    def statements(self, connection: sa.Connection, start: datetime, end: datetime) -> Iterator[Statements]:
        """Run each before taking the next, since the session's offset is set for it."""
        for branch in self.branches(connection):
            for window in self._windows(connection, branch, start, end):
                yield self._at(connection, branch, window)

    def use_offset_of(self, connection: sa.Connection, instant: int) -> timezone:
        offset = session_offset(Calendar(self.zone).wall(instant))
        set_session_offset(connection, offset)
        return offset

    def marks(self, now: int) -> dict[str, int]:
        try:
            rows = self._ask(self.system.mark_query, now)
            return {line_id(row[0]): values.instant(row[1], Calendar(self.zone)) for row in rows}
        except (ValueError, IndexError):
            raise Problem(
                f"The mark_query of order system {self.system.name!r} must give a channel and a time."
            ) from None

    def stock(self, now: int) -> Rows:
        try:
            return {
                (line_id(sku), line_id(place)): (
                    self.units(units),
                    at and values.instant(at, Calendar(self.zone)),
                )
                for sku, place, units, at in self._ask(self.system.stock_query, now)
            }
        except ValueError:
            raise Problem(
                f"The stock_query of order system {self.system.name!r} must give a SKU, "
                "a warehouse, its units and a time."
            ) from None

    def units(self, amount: object) -> int | None:
        if amount is None:
            return None
        number = values.number(amount)
        return int(number) if self.system.database.is_embedded else money.rounded(number)

    def sums(self, names: Sequence[str], raw: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(
            int(each) if name in self._counts and each is not None else self.units(each)
            for name, each in zip(names, raw, strict=True)
        )

    def close(self) -> None:
        self.line.close()

    def _ask(self, query: str | None, now: int) -> Sequence[Any]:
        if query is None:
            return ()
        with self.connected() as connection:
            self.use_offset_of(connection, now)
            return connection.execute(verbatim(query)).all()

    def _windows(
        self, connection: sa.Connection, branch: Branch, start: datetime, end: datetime
    ) -> list[Window]:
        business, kind = self.business.calendar.zone, branch.kinds["paid_at"]
        # A date is the same in any zone.
        walls = wall_windows(start, end, business, business if kind is ColumnKind.DATE else self.zone)
        if kind is ColumnKind.INSTANT or any(
            self._follows_session(connection, branch, each) for each in walls
        ):
            return instant_windows(start, end, business, self.zone)
        return [each for each in walls if not each.is_repeat]

    def _follows_session(self, connection: sa.Connection, branch: Branch, window: Window) -> bool:
        """As FROM_UNIXTIME does, though its type is a wall clock's. That matters only while clocks change."""
        if len(window.possible_offsets) == 1:
            return False
        asked = (
            self._at(connection, branch, replace(window, offset=each)) for each in window.possible_offsets
        )
        first, second = (
            {*connection.execute(each.outline()), *connection.execute(each.by_order())} for each in asked
        )
        return first != second

    def _at(self, connection: sa.Connection, branch: Branch, window: Window) -> Statements:
        set_session_offset(connection, window.offset)
        system = self.system
        return Statements(
            branch, window, is_scaled=system.database.is_embedded, counts_orders=system.has_simple_orders
        )

    def _read(
        self, connection: sa.Connection, asked: Statements, start: datetime, results: Results, orders: _Orders
    ) -> None:
        hour, window, clock = start.replace(minute=0), asked.window, Calendar(asked.window.zone)
        own, count = [each.name for each in self.business.measures.as_written], len(_HOUR_SUMS)
        found: Sequence[Any] = connection.execute(
            asked.by_store([*_HOUR_SUMS, *own], self._new_from(asked, hour))
        ).all()
        if not found:
            return
        for store, channel, *sums, last, skipped, largest, unstamped in found:
            row = (
                *self.sums(_HOUR_SUMS, sums[:count]),
                last and values.instant(last, clock),
                *self.sums(own, sums[count:]),
            )
            add_row(results[STORE_HOUR], STORE_HOUR, (hour, line_id(store), line_id(channel)), row)
            self.has_unstamped_lines |= bool(unstamped)
            if skipped:
                example = f"{largest} at store {line_id(store)}, about {start:%Y-%m-%d %H:%M}"
                self.skipped[start] = Skipped(
                    self.skipped.get(start, Skipped(0, "")).lines + skipped, example
                )
        shift = start.minute - window.start.minute
        minutes: Sequence[Any] = connection.execute(asked.by_minute(_MINUTE_SUMS)).all()
        for channel, minute, *sums in minutes:
            key = (hour + timedelta(minutes=(int(minute) + shift) % 60), line_id(channel))
            add_row(results[CHANNEL_MINUTE], CHANNEL_MINUTE, key, self.sums(_MINUTE_SUMS, sums))
        sold: Sequence[Any] = (
            () if self.system.has_simple_orders else connection.execute(asked.by_order()).all()
        )
        for store, channel, order, minute in sold:
            sale = (line_id(store), line_id(channel), (int(minute) + shift) % 60)
            number = hash((sale[0], sale[1], order_id(order)))
            orders[number] = min(sale, orders[number]) if number in orders else sale

    def _new_from(self, asked: Statements, hour: datetime) -> date:
        """When a member must have joined to be new, as `member_joined` spells it."""
        day = self.business.members_are_new_from(self.business.calendar.locate(hour)[0])
        zones = {ColumnKind.INSTANT: asked.window.offset, ColumnKind.WALL_TIME: self.zone}
        if (kind := asked.branch.kinds.get("member_joined")) not in zones:
            return day
        midnight = datetime.combine(day, time(), self.business.calendar.zone).astimezone(UTC)
        return midnight.astimezone(zones[kind]).replace(tzinfo=None)


def merge(parts: Iterable[Results]) -> Results:
    """Adds up the slices of an hour, or the order systems that share a store or channel."""
    merged: Results = {STORE_HOUR: {}, CHANNEL_MINUTE: {}}
    for part in parts:
        for indicator, rows in part.items():
            for key, row in rows.items():
                add_row(merged[indicator], indicator, key, row)
    return merged


def add_row(rows: Rows, indicator: Indicator, key: tuple[Any, ...], row: tuple[Any, ...]) -> None:
    if held := rows.get(key):
        length = len(indicator.values) - len(indicator.as_written)
        row = (
            *(
                b if a is None else a if b is None else max(a, b) if field.kind is Kind.INSTANT else a + b
                for field, a, b in zip(indicator.values[:length], held, row, strict=False)
            ),
            # Cost, or a site's own measure, is unknown if either part lacks it.
            *(None if None in pair else sum(pair) for pair in zip(held[length:], row[length:], strict=True)),
        )
    rows[key] = row


def _add_orders(results: Results, indicator: Indicator, key: tuple[Any, ...], count: int) -> None:
    """A database with no snapshots may have an order that the sums missed. The next pass finds both."""
    if row := results[indicator].get(key):
        place = indicator.values.index(ORDERS)
        results[indicator][key] = (*row[:place], row[place] + count, *row[place + 1 :])


def order_id(raw: object) -> str:
    return str(raw).strip()


@lru_cache(1 << 16, typed=True)
def line_id(raw: object) -> str:
    """A line with no store or channel, or an impossible one, is still money taken."""
    try:
        return "(none)" if raw is None else values.identifier(raw)
    except ValueError:
        return str(raw).strip()[: values.LONGEST_ID].rstrip() or "(blank)"


def describe_skipped(skipped: Iterable[Skipped]) -> str:
    found = list(skipped)
    if not (count := sum(each.lines for each in found)):
        return ""
    lines = (
        "1 order line with an absurd amount:"
        if count == 1
        else f"{count:,} order lines with absurd amounts, as"
    )
    return f"Skipped {lines} {found[0].example}."
