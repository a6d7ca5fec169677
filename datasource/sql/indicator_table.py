"""The statements that read one indicator's table. Each is bounded in the rows it examines."""

from collections.abc import Sequence
from datetime import date, datetime, time
from typing import Any

import sqlalchemy as sa

from datasource import values
from datasource.rows import Decoding, RowDecoder
from datasource.sql.discovery import FoundTable
from datasource.sql.time_column import TimeColumn
from indicators.calendar import ONE_DAY, SLOTS
from indicators.contract import Indicator, Kind
from indicators.ledger import Batch
from indicators.sheet import Sheet

UPDATED_AT = "updated_at"
MOST_CHANGED_ROWS = 60_000
_SMALL_DAY_ROWS = 20_000

# A row count, then the sum of each field that can be added up.
Checksum = tuple[int, ...]


class IndicatorTable:
    def __init__(
        self, indicator: Indicator, found: FoundTable, decoding: Decoding, *, is_embedded: bool
    ) -> None:
        self.indicator, self._found, self._decoding, self.is_embedded = (
            indicator,
            found,
            decoding,
            is_embedded,
        )
        self._decoder = RowDecoder(indicator, decoding, scaled=is_embedded)
        self._rows = found.select([each.name for each in indicator.fields])
        self._summed = [
            each for each in indicator.values if each.name in found.columns and each.kind is not Kind.INSTANT
        ]
        self._period = TimeColumn(found, indicator.key[0].name, decoding.calendar)
        self._updated = (
            TimeColumn(found, UPDATED_AT, decoding.calendar) if UPDATED_AT in found.columns else None
        )

    @property
    def has_cursor(self) -> bool:
        return self._updated is not None

    @property
    def whole_day(self) -> range:
        return range(SLOTS if self.indicator.has_hours else 1)

    def spans(self, connection: sa.Connection, day: date, current_slot: int) -> list[range]:
        """The day in pieces of one statement each: whole if it is small, else by the hour."""
        if not self.indicator.has_hours or not self._period.has_values(connection):
            return [self.whole_day]
        some = (
            sa.select(sa.literal_column("1", sa.Integer))
            .select_from(self._found.clause)
            .where(self._within(day, self.whole_day))
        )
        if connection.scalar(some.offset(_SMALL_DAY_ROWS).limit(1)) is None:
            return [self.whole_day]
        return [*(range(slot, slot + 1) for slot in range(current_slot)), range(current_slot, SLOTS)]

    def read(self, connection: sa.Connection, day: date, slots: range) -> Batch:
        if not self._period.has_values(connection):
            return self._decode([])
        return self._decode(connection.execute(self._rows.where(self._within(day, slots))).all())

    def checksum(self, connection: sa.Connection, day: date, slots: range) -> Checksum:
        if not self._period.has_values(connection):
            return self.checksum_of(None, slots)
        sums = [sa.func.coalesce(sa.func.sum(self._found.columns[each.name]), 0) for each in self._summed]
        query = (
            sa.select(sa.func.count(), *sums).select_from(self._found.clause).where(self._within(day, slots))
        )
        rows, *totals = connection.execute(query).one()
        scales = [1 if self.is_embedded or each.kind is Kind.COUNT else 10_000 for each in self._summed]
        return (
            rows,
            *(round(values.number(total) * scale) for total, scale in zip(totals, scales, strict=True)),
        )

    def checksum_of(self, sheet: Sheet | None, slots: range) -> Checksum:
        pages = [page for slot, page in sheet.pages.items() if slot in slots] if sheet else []
        rows = [self.indicator.values.index(each) for each in self._summed]
        count = sum(int((page.present != 0).sum()) for page in pages)
        return (count, *(sum(int(page.values[row].sum()) for page in pages) for row in rows))

    def last_update(self, connection: sa.Connection) -> int | None:
        assert self._updated is not None
        newest = connection.scalar(
            sa.select(sa.func.max(self._updated.column)).select_from(self._found.clause)
        )
        return values.instant(newest, self._decoding.calendar) if self._updated.learn(newest) else None

    def changes(self, connection: sa.Connection, since: int, before: date | None) -> Batch | None:
        """Rows updated from `since` on, or None if there are too many for one statement."""
        assert self._updated is not None
        floor = self._updated.spell(self._decoding.calendar.wall(since).replace(tzinfo=None))
        query = self._rows.where(self._updated.column >= floor).order_by(self._updated.column)
        if before and self._period.has_values(connection):
            query = query.where(self._period.column < self._period.spell(self._start(before, 0)))
        rows = connection.execute(query.limit(MOST_CHANGED_ROWS)).all()
        return self._decode(rows) if len(rows) < MOST_CHANGED_ROWS else None

    def _within(self, day: date, slots: range) -> sa.ColumnElement[bool]:
        start = self._start(day, slots.start)
        end = self._start(day, slots.stop) if self.indicator.has_hours else start + ONE_DAY
        return sa.and_(
            self._period.column >= self._period.spell(start), self._period.column < self._period.spell(end)
        )

    def _start(self, day: date, slot: int) -> datetime:
        return (
            self._decoding.calendar.slot_start(day, slot)
            if self.indicator.has_hours
            else datetime.combine(day, time())
        )

    def _decode(self, rows: Sequence[Any]) -> Batch:
        batch, faults = self._decoder.decode(rows)
        for index, reason in faults.items():
            sample = ", ".join(str(value) for value in rows[index] if value is not None)
            self._decoding.rejects.add(f"table {self._found.name}", reason, sample, sample)
        return batch
