"""The statements that read one indicator's table. Each is bounded in the rows it examines."""

from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import numpy as np
import sqlalchemy as sa

from datasource.decode import values
from datasource.decode.layout import DATE
from datasource.decode.rows import Decoding, RowDecoder
from datasource.sql.bulk import BulkSelect
from datasource.sql.change_cursor import UPDATED_AT, ChangeCursor
from datasource.sql.discovery import FoundTable, several_rows
from datasource.sql.packing import Packing
from datasource.sql.time_column import PeriodColumns
from indicators.ledger.indicator_day import IndicatorDay
from indicators.ledger.ledger import Batch, day_of_block
from indicators.model import money
from indicators.model.calendar import ONE_DAY, SLOTS
from indicators.model.contract import Indicator, Kind

MOST_CHANGED_ROWS = 60_000
_SMALL_DAY_ROWS = 20_000
_ROWS_A_LOOK = 45_000

# A row count, then the sum of each field that can be added up.
Checksum = tuple[int, ...]


class IndicatorTable:
    def __init__(
        self, indicator: Indicator, found: FoundTable, decoding: Decoding, *, is_embedded: bool
    ) -> None:
        self.indicator, self.is_embedded, self.source = indicator, is_embedded, found.source
        self._packing = Packing(indicator, found)
        self._found, self._decoding = self._packing.table, decoding
        self.rows_read = 0
        # By the number of slots. Building one costs more than the server spends on a small table.
        self._checksums: dict[int, sa.Select[*tuple[Any, ...]]] = {}
        self._reads: dict[int, BulkSelect] = {}
        self._cursors: dict[tuple[int, bool], sa.Select[Any]] = {}
        self.decoder = RowDecoder(indicator, decoding, found.layout, scaled=is_embedded)
        self._fields = self._packing.fields
        self._summed = [
            each for each in indicator.values if each.name in found.columns and each.kind is not Kind.INSTANT
        ]
        self._period = PeriodColumns(found, indicator.key[0], decoding.calendar)
        self._updated: ChangeCursor | None = None
        if UPDATED_AT in found.columns:
            self._updated = ChangeCursor(self._found, decoding.calendar, self._period.time.column)

    @property
    def has_cursor(self) -> bool:
        return self._updated is not None

    @property
    def whole_day(self) -> range:
        return range(SLOTS if self.indicator.has_hours else 1)

    def hours(self, current_slot: int) -> list[range]:
        """The day by the hour, with the current one and all after it as the last piece."""
        if not self.indicator.has_hours:
            return [self.whole_day]
        return [*(range(slot, slot + 1) for slot in range(current_slot)), range(current_slot, SLOTS)]

    def spans(self, connection: sa.Connection, day: date, current_slot: int) -> list[range]:
        """The day in pieces of one statement each: whole if it is small, else by the hour."""
        if not self.indicator.has_hours or not current_slot or not self._has_rows(connection):
            return [self.whole_day]
        beyond_small = self.select(self._fields[:1], SLOTS).offset(_SMALL_DAY_ROWS).limit(1)
        is_small = connection.scalar(beyond_small, self.bounds(day, self.whole_day)) is None
        return [self.whole_day] if is_small else self.hours(current_slot)

    def read(self, connection: sa.Connection, day: date, slots: range) -> Batch:
        if not self._has_rows(connection):
            return self._decode([])
        if len(slots) not in self._reads:
            self._reads[len(slots)] = BulkSelect(self.select(self._fields, len(slots)), self._packing.kinds)
        batch = self._decode_columns(self._reads[len(slots)].columns(connection, self.bounds(day, slots)))
        if not np.diff(np.sort(batch.blocks << 32 | batch.series)).all():
            raise several_rows(self.source, (each.name for each in self.indicator.key))
        return batch

    def checksum(self, connection: sa.Connection, day: date, slots: range) -> tuple[Checksum, int | None]:
        """With when these rows were last written, if the table says."""
        if not self._has_rows(connection):
            return self.checksum_of(None, slots), None
        if len(slots) not in self._checksums:
            *summed, updated = (
                self.select([*(each.name for each in self._summed), UPDATED_AT], len(slots)).subquery().c
            )
            sums = [sa.func.coalesce(sa.func.sum(column), 0) for column in summed]
            self._checksums[len(slots)] = sa.select(sa.func.count(), *sums, sa.func.max(updated))
        rows, *totals, newest = connection.execute(self._checksums[len(slots)], self.bounds(day, slots)).one()
        units = {
            Kind.MONEY: money.SCALE * self._found.layout.amount_unit,
            Kind.QUANTITY: Decimal(money.SCALE),
        }
        scales = [1 if self.is_embedded else units.get(each.kind, 1) for each in self._summed]
        exact = (round(values.number(total) * scale) for total, scale in zip(totals, scales, strict=True))
        return (rows, *exact), self._updated.instant(newest) if self._updated else None

    def checksum_of(self, indicator_day: IndicatorDay | None, slots: range) -> Checksum:
        blocks = (
            [block for slot, block in indicator_day.blocks.items() if slot in slots] if indicator_day else []
        )
        rows = [self.indicator.values.index(each) for each in self._summed]
        count = sum(block.rows for block in blocks)
        return (count, *(sum(block.total(row) for block in blocks) for row in rows))

    def last_update(self, connection: sa.Connection, now: int) -> int | None:
        assert self._updated is not None
        return self._updated.last_update(connection, now)

    def changes(self, connection: sa.Connection, since: int) -> Batch | None:
        """Rows updated from `since` on, or None if there are too many for one statement."""
        assert self._updated is not None
        query = self._by_update(connection, MOST_CHANGED_ROWS, is_newest_first=False)
        if self._updated.ceiling is not None:
            query = query.where(self._updated.column <= self._updated.ceiling)
        rows = connection.execute(query, {"floor": self._updated.at(since)}).all()
        return self._decode(rows) if len(rows) < MOST_CHANGED_ROWS else None

    def first_day(self, connection: sa.Connection) -> date | None:
        """No later than that of its oldest row. None if it has no rows."""
        if not self._has_rows(connection):
            return None
        time = self._period.time
        oldest = time.instant(connection.scalar(self._found.over_rows(sa.func.min(time.column))))
        return date.min if oldest is None else self._decoding.calendar.day_of(oldest) - ONE_DAY

    def is_empty(self, connection: sa.Connection) -> bool:
        """It asks each time, since a standby's table is cleared between outages."""
        return connection.execute(self._found.select(self._fields[:1]).limit(1)).first() is None

    def has_day(self, connection: sa.Connection, day: date) -> bool:
        rows = self.select(self._fields[:1], len(self.whole_day)).limit(1)
        return connection.execute(rows, self.bounds(day, self.whole_day)).first() is not None

    def hours_written(self, connection: sa.Connection, since: int, last: date) -> dict[date, set[int]] | None:
        """By day up to `last`, the slots that were written from that instant on. None if it could be any."""
        if not (self._updated and self._updated.has_values(connection) and self._has_rows(connection)):
            return {}
        names = [
            *(each for each in (DATE, self.indicator.key[0].name) if each in self._found.columns),
            UPDATED_AT,
        ]
        written = self._found.select(names).where(self._updated.column >= sa.bindparam("floor"))
        # Most are today's, and the server would go through those again to group them.
        written = written.where(self._period.before(self._start(last + ONE_DAY, 0)))
        query = written.order_by(self._updated.column).limit(_ROWS_A_LOOK)
        query = self._updated.by_its_index(connection, query)
        *period, updated = query.subquery().c
        statement, days = (
            sa.select(sa.func.count(), sa.func.max(updated), *period).group_by(*period),
            dict[date, set[int]](),
        )
        while True:
            rows = connection.execute(statement, {"floor": self._updated.at(since)}).all()
            moments = [tuple(each[2:]) if len(period) > 1 else each[2] for each in rows]
            for block in self.decoder.blocks_of(moments):
                days.setdefault(day_of_block(block), set()).add(block % SLOTS)
            if sum(each[0] for each in rows) < _ROWS_A_LOOK:
                return days
            if (reached := max(self._updated.instant(each[1]) or 0 for each in rows)) <= since:
                return None
            since = reached

    def newest_rows(self, connection: sa.Connection, since: int, count: int) -> Batch:
        """Nothing, unless an index leads straight to them."""
        if not (self._updated and self._updated.has_values(connection)):
            return self._decode([])
        query = self._by_update(connection, count, is_newest_first=True)
        if not (self._updated.index or self.is_embedded):
            return self._decode([])
        return self._decode(connection.execute(query, {"floor": self._updated.at(since)}).all())

    def _by_update(self, connection: sa.Connection, count: int, *, is_newest_first: bool) -> sa.Select[Any]:
        assert self._updated is not None
        if (count, is_newest_first) not in self._cursors:
            column = self._updated.column
            query = self._found.select(self._fields).where(column >= sa.bindparam("floor", type_=column.type))
            query = query.order_by(column.desc() if is_newest_first else column).limit(count)
            self._cursors[count, is_newest_first] = self._updated.by_its_index(connection, query)
        return self._cursors[count, is_newest_first]

    def _has_rows(self, connection: sa.Connection) -> bool:
        return self._period.time.has_values(connection)

    def select(self, fields: Sequence[str], slot_count: int) -> sa.Select[Any] | sa.CompoundSelect[Any]:
        """The rows of a span, which `bounds` names."""
        return self._found.select(fields).where(self._period.within())

    def bounds(self, day: date, slots: range) -> dict[str, Any]:
        start = self._start(day, slots.start)
        end = self._start(day, slots.stop) if self.indicator.has_hours else start + ONE_DAY
        return self._period.bounds(start=start, end=end)

    def _start(self, day: date, slot: int) -> datetime:
        if self.indicator.has_hours:
            return self._decoding.calendar.slot_start(day, slot)
        return datetime.combine(day, time())

    def _decode(self, rows: Sequence[Any]) -> Batch:
        return self._decode_columns(list(zip(*rows, strict=True)))

    def _decode_columns(self, columns: Sequence[Sequence[Any]]) -> Batch:
        batch, faults = self.decoder.decode_columns(self._packing.unpack(columns), (), None)
        count = len(columns[0]) if columns else 0
        self.rows_read += count
        self._decoding.rejects.accept(self.source, count - len(faults))
        for index, reason in faults.items():
            sample = ", ".join(str(each[index]) for each in columns if each[index] is not None)
            self._decoding.rejects.add(self.source, reason, sample, sample)
        return batch
