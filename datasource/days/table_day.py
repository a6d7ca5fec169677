"""Reads one past day from a link's tables, and tells whether it has changed there."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from operator import add

import sqlalchemy as sa

from datasource.days.server_sums import DayRows, ServerSums
from datasource.decode.rows import Decoding
from datasource.sql.indicator_table import IndicatorTable
from datasource.sql.link_tables import LinkTables
from indicators.days.copies import DayCopy
from indicators.ledger.daybook import DayBook
from indicators.ledger.indicator_day import IndicatorDay
from indicators.ledger.ledger import Ledger
from indicators.model.calendar import SLOTS
from indicators.model.contract import Indicator, Link
from indicators.model.doubts import Loss, Reason

_ROWS_A_STATEMENT = 85_000


class TableDay:
    def __init__(self, tables: LinkTables, link: Link, decoding: Decoding, *, is_embedded: bool) -> None:
        self._decoding, self._link = decoding, link
        self._tables = {
            each.indicator: each for each in tables.readers(link, decoding, is_embedded=is_embedded)
        }
        self._sums = {
            each: ServerSums(own, tables.sales[each], decoding) for each, own in self._tables.items()
        }
        self._first_days: dict[Indicator, date | None] = {}

    def begin(self) -> None:
        """With each new transaction."""
        self._first_days = {}

    def written_since(
        self, connection: sa.Connection, since: int, last: date
    ) -> Iterator[tuple[Indicator, Mapping[date, set[int]] | None]]:
        """The hours of each day up to `last` that have been written. None if it could be any."""
        return ((each, own.hours_written(connection, since, last)) for each, own in self._tables.items())

    def read(self, connection: sa.Connection, blank: DayBook, *, by_hour: bool) -> DayCopy:
        """`blank` has its day and beats. Unless `by_hour`, the server adds up the hours."""
        found = {
            each: self._by_hour(connection, table, blank.day)
            if by_hour
            else self._sums[each].of(connection, blank.day)
            for each, table in self._tables.items()
            if self._may_have(connection, table, blank.day)
        }
        copy = self._copy(blank, found, has_hours=by_hour)
        return replace(copy, compared_at=self._decoding.clock.now())

    def with_hours_read(
        self, connection: sa.Connection, copy: DayCopy, changes: Mapping[Indicator, set[int]]
    ) -> DayCopy:
        ledger, day, lost = Ledger(), copy.day, dict.fromkeys(self._tables, 0)
        ledger.adopt(day, copy.book.indicator_days)
        for indicator, slots in changes.items():
            for each in (range(slot, slot + 1) for slot in slots):
                batch = self._tables[indicator].read(connection, day, each)
                ledger.replace(batch, day, each)
                lost[indicator] += len(batch.rejected)
        found = {each: DayRows(own, own.rows, lost[each]) for each, own in ledger.indicator_days(day).items()}
        found |= {
            each: DayRows(IndicatorDay(each, {}), 0, count)
            for each, count in lost.items()
            if each not in found
        }
        return replace(self._copy(copy.book, found, has_hours=True), compared_at=copy.compared_at)

    def compared(self, connection: sa.Connection, copy: DayCopy) -> DayCopy | None:
        """None if it must be read again. With no `updated_at`, equal sums prove too little."""
        written_at = None
        for indicator, table in self._tables.items():
            held = copy.fingerprints.get(indicator)
            if not self._may_have(connection, table, copy.day):
                if held:
                    return None
                continue
            if not table.has_cursor:
                return None
            found, at = self._fingerprint(connection, table, copy.day, held[0] if held else 0)
            if found != held and (held or found[0]):
                return None
            written_at = max(filter(None, (written_at, at)), default=None)
        return replace(copy, compared_at=self._decoding.clock.now(), written_at=written_at)

    def _fingerprint(
        self, connection: sa.Connection, table: IndicatorTable, day: date, rows: int
    ) -> tuple[tuple[int, ...], int | None]:
        whole, step = table.whole_day, max(SLOTS * _ROWS_A_STATEMENT // (2 * rows + 1), 1)
        parts = [table.checksum(connection, day, whole[start : start + step]) for start in whole[::step]]
        sums = parts[0][0]
        for each, _at in parts[1:]:
            sums = tuple(map(add, sums, each))
        return sums, max(filter(None, (at for _sums, at in parts)), default=None)

    def _may_have(self, connection: sa.Connection, table: IndicatorTable, day: date) -> bool:
        """A standby has few days, and asking first spares it a statement for every few hours of the rest."""
        if table.indicator not in self._first_days:
            is_empty = self._link is Link.STANDBY and table.is_empty(connection)
            self._first_days[table.indicator] = None if is_empty else table.first_day(connection)
        first = self._first_days[table.indicator]
        return bool(first and first <= day) and (self._link is Link.PRIMARY or table.has_day(connection, day))

    def _by_hour(self, connection: sa.Connection, table: IndicatorTable, day: date) -> DayRows:
        ledger, lost = Ledger(), 0
        for slots in table.spans(connection, day, SLOTS - 1):
            batch = table.read(connection, day, slots)
            ledger.apply(batch)
            lost += len(batch.rejected)
        found = ledger.indicator_days(day).get(table.indicator) or IndicatorDay(table.indicator, {})
        return DayRows(found, found.rows, lost)

    def _copy(self, blank: DayBook, found: Mapping[Indicator, DayRows], *, has_hours: bool) -> DayCopy:
        end = self._decoding.calendar.day_end(blank.day)
        book = replace(
            blank,
            indicator_days={each: own.day for each, own in found.items() if own.day.blocks},
            losses=tuple(
                Loss(Reason.REJECTED, each, end, end, own.lost) for each, own in found.items() if own.lost
            ),
        )
        fingerprints = {
            each: (own.rows, *self._tables[each].checksum_of(own.day, range(SLOTS))[1:])
            for each, own in found.items()
            if own.rows
        }
        return replace(
            DayCopy.of(book, self._decoding.catalog, has_hours=has_hours), fingerprints=fingerprints
        )
