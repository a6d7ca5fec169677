"""Spells a time the way a column does, since MySQL compares mismatched types without complaint."""

from datetime import date, datetime
from typing import Any

import sqlalchemy as sa

from datasource import values
from datasource.problem import Problem
from datasource.sql.discovery import FoundTable
from indicators.calendar import Calendar

_COMPACT_DAY = len("YYYYMMDD")
_TO_THE_SECOND = len("YYYY-MM-DD HH:MM:SS")


class TimeColumn:
    def __init__(self, table: FoundTable, field: str, calendar: Calendar) -> None:
        self._table, self.calendar = table, calendar
        self.column = table.columns[field]
        self._sample: Any = None

    def has_values(self, connection: sa.Connection) -> bool:
        if self._sample is None:
            query = (
                sa.select(self.column)
                .select_from(self._table.clause)
                .where(self.column.is_not(None))
                .limit(20)
            )
            samples = connection.scalars(query).all()
            for sample in samples:
                if self.learn(sample):
                    break
            if samples and self._sample is None:
                raise Problem(
                    f"Column {self.column.name} of table {self._table.name} holds {samples[0]!r}, "
                    "which is not a time in ISO 8601, SQL spelling or epoch milliseconds.",
                    "field",
                )
        return self._sample is not None

    def learn(self, sample: object) -> bool:
        try:
            values.moment(sample, self.calendar)
        except ValueError:
            return False
        self._sample = sample
        return True

    def instant(self, value: object) -> int | None:
        return values.instant(value, self.calendar) if self.learn(value) else None

    def spell(self, wall: datetime) -> Any:
        """`wall` is a wall-clock time in the zone of the column's calendar."""
        sample, calendar = self._sample, self.calendar
        if isinstance(sample, date):
            return wall
        if str(sample).isdigit():
            is_day = len(str(sample)) == _COMPACT_DAY
            return type(sample)(f"{wall:%Y%m%d}" if is_day else calendar.instant(wall))
        given = values.moment(sample, calendar)
        if given.tzinfo and given.utcoffset() != given.astimezone(calendar.zone).utcoffset():
            wall = wall.replace(tzinfo=calendar.zone).astimezone(given.tzinfo)
        return wall.isoformat("T" if "T" in sample else " ")[: min(len(sample), _TO_THE_SECOND)]
