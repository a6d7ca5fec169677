"""Writes one link's result tables, touching only rows that differ, so that boards poll only those."""

import re
from collections.abc import Collection, Mapping
from datetime import date, datetime
from itertools import compress
from typing import Any

import sqlalchemy as sa

from datasource.problem import Problem
from datasource.sql.late_changes import LateChange
from indicators.ledger.daybook import Beats
from indicators.model.calendar import ONE_HOUR
from indicators.model.contract import CHANNEL, COST, HEARTBEAT, SALES, STORE, STORE_HOUR, Indicator, Link
from indicators.model.currencies import split_channel
from pipeline.schema.tables import ResultSchema

# Key fields to value fields, both in the contract's order. Money is in 1/10,000 units.
Rows = dict[tuple[Any, ...], tuple[Any, ...]]
# None deletes the key.
Changes = Mapping[tuple[Any, ...], tuple[Any, ...] | None]
Results = dict[Indicator, Rows]

_KEYS_PER_DELETE = 500


def changes_between(held: Rows, wanted: Rows) -> Changes:
    return dict.fromkeys(held.keys() - wanted.keys()) | {
        key: values for key, values in wanted.items() if held.get(key) != values
    }


class ResultWriter:
    """The caller commits."""

    def __init__(self, schema: ResultSchema, link: Link) -> None:
        self._tables = {indicator: table for (indicator, own), table in schema.results.items() if own is link}
        # Columns that `schema` has yet to add, which must not stop a failover.
        self._absent: set[sa.Column[Any]] = set()
        self.schema = schema
        if STORE_HOUR not in self._tables:
            raise Problem(
                f"A scan fills store_hour, and these settings give the {link} no such table "
                "in the contract's shape. Tables of your own shape are yours to fill."
            )

    def replace_hour(
        self,
        connection: sa.Connection,
        hour: datetime,
        results: Results,
        channels: Collection[str] | None = None,
    ) -> None:
        """Given `channels`, the rows of any other are left as they are."""
        for indicator, rows in results.items():
            if indicator in self._tables:
                within = self._between(indicator, hour, hour + ONE_HOUR)
                if channels is not None:
                    within &= self._of_channels(indicator, channels)
                self._replace(connection, indicator, rows, within)

    def has(self, indicator: Indicator) -> bool:
        return indicator in self._tables

    def forget_absent(self, connection: sa.Connection) -> None:
        """The tables of brands, products, members and stock are optional, and so are their grants."""
        inspector = sa.inspect(connection)
        self._tables = {
            indicator: table
            for indicator, table in self._tables.items()
            if indicator.has_hours
            or indicator is HEARTBEAT
            or table.name in inspector.get_table_names(table.schema)
        }
        for indicator, table in self._tables.items():
            if indicator.as_written:
                existing = {each["name"] for each in inspector.get_columns(table.name, table.schema)}
                optional = list(table.c)[list(table.c.keys()).index(COST.name) : -1]
                self._absent |= {each for each in optional if each.name not in existing}

    def check_permission(self, connection: sa.Connection) -> None:
        """By statements that touch no row."""
        for indicator, table in self._tables.items():
            columns = self._columns(indicator)
            connection.execute(table.delete().where(sa.false()))
            connection.execute(table.insert().from_select(columns, sa.select(*columns).where(sa.false())))

    def days_held(self, connection: sa.Connection, indicator: Indicator) -> list[date]:
        return list(connection.scalars(sa.select(self._period(indicator)).distinct()))

    def rows_held(self, connection: sa.Connection, indicator: Indicator, day: date | None) -> Rows:
        return self._read(connection, indicator, self._period(indicator) == day if day else sa.true())

    def series_held(self, connection: sa.Connection, start: datetime, end: datetime) -> set[tuple[str, str]]:
        """Each store and channel that has an hour in that time."""
        columns = self._tables[STORE_HOUR].c[STORE.name, CHANNEL.name]
        query = sa.select(*columns).where(self._between(STORE_HOUR, start, end)).distinct()
        return {
            (store.strip(), split_channel(channel.strip())[0]) for store, channel in connection.execute(query)
        }

    def paid_held(
        self, connection: sa.Connection, start: datetime, end: datetime, channels: Collection[str]
    ) -> int:
        within = self._between(STORE_HOUR, start, end) & self._of_channels(STORE_HOUR, channels)
        paid = sa.select(sa.func.sum(self._tables[STORE_HOUR].c[SALES.name])).where(within)
        return connection.scalar(paid) or 0

    def clear_late_change(self, connection: sa.Connection, day: date, seen: LateChange) -> None:
        """Unless the day has had another since that one was seen."""
        late = self.schema.late_change
        row = late.c
        is_seen = (row.changed_at == seen.changed_at) & row.amount.is_not_distinct_from(seen.amount)
        connection.execute(late.delete().where(row.day == day, is_seen))

    def replace_day(
        self,
        connection: sa.Connection,
        indicator: Indicator,
        day: date,
        rows: Rows,
        channels: Collection[str],
    ) -> None:
        within = (self._period(indicator) == day) & self._of_channels(indicator, channels)
        self._replace(connection, indicator, rows, within)

    def change_rows(self, connection: sa.Connection, indicator: Indicator, changes: Changes) -> None:
        self._change(connection, indicator, changes, list(changes), sa.true())

    def beat(self, connection: sa.Connection, beats: Beats) -> None:
        """Call it only after the rows that the beats vouch for are written."""
        self._replace(
            connection, HEARTBEAT, {(channel,): beat[:2] for channel, beat in beats.items()}, sa.true()
        )

    def has_rows(self, connection: sa.Connection, start: datetime, end: datetime) -> bool:
        return any(
            connection.execute(
                sa.select(self._period(indicator)).where(self._between(indicator, start, end)).limit(1)
            ).first()
            for indicator in self._tables
            if indicator.has_hours
        )

    def clear_an_hour_outside(
        self, connection: sa.Connection, indicators: list[Indicator], start: datetime, end: datetime
    ) -> bool:
        """Returns False once no row is left outside that time."""
        for indicator in self._tables.keys() & indicators:
            table, period = self._tables[indicator], self._period(indicator)
            for is_outside in (period < start, period >= end):
                if (first := connection.scalar(sa.select(sa.func.min(period)).where(is_outside))) is not None:
                    connection.execute(table.delete().where(is_outside, period < first + ONE_HOUR))
                    return True
        return False

    def _columns(self, indicator: Indicator) -> list[sa.Column[Any]]:
        """Less `updated_at`."""
        return [each for each in list(self._tables[indicator].c)[:-1] if each not in self._absent]

    def as_stored(self, indicator: Indicator, rows: Rows) -> Rows:
        """Less the values that its table has no column for."""
        is_kept = [
            each not in self._absent for each in list(self._tables[indicator].c)[len(indicator.key) : -1]
        ]
        return rows if all(is_kept) else {key: tuple(compress(row, is_kept)) for key, row in rows.items()}

    def _period(self, indicator: Indicator) -> sa.ColumnElement[Any]:
        return self._tables[indicator].c[indicator.key[0].name]

    def _of_channels(self, indicator: Indicator, channels: Collection[str]) -> sa.ColumnElement[bool]:
        """In whatever currency."""
        column = self._tables[indicator].c[CHANNEL.name]
        in_currencies = (
            column.like(re.sub(r"([/%_])", r"/\1", each) + "@___", "/") for each in sorted(channels)
        )
        return sa.or_(column.in_(sorted(channels)), *in_currencies)

    def _between(self, indicator: Indicator, start: datetime, end: datetime) -> sa.ColumnElement[bool]:
        return sa.and_(self._period(indicator) >= start, self._period(indicator) < end)

    def _replace(
        self, connection: sa.Connection, indicator: Indicator, rows: Rows, within: sa.ColumnElement[bool]
    ) -> None:
        held = self._read(connection, indicator, within)
        changes = changes_between(held, self.as_stored(indicator, rows))
        self._change(connection, indicator, changes, [key for key in changes if key in held], within)

    def _read(self, connection: sa.Connection, indicator: Indicator, within: sa.ColumnElement[bool]) -> Rows:
        columns, length = self._columns(indicator), len(indicator.key)
        return {row[:length]: row[length:] for row in connection.execute(sa.select(*columns).where(within))}

    def _change(
        self,
        connection: sa.Connection,
        indicator: Indicator,
        changes: Changes,
        outdated: list[tuple[Any, ...]],
        within: sa.ColumnElement[bool],
    ) -> None:
        table, names = self._tables[indicator], [each.key for each in self._columns(indicator)]
        key = sa.tuple_(*(table.c[each.name] for each in indicator.key))
        for first in range(0, len(outdated), _KEYS_PER_DELETE):
            connection.execute(
                table.delete().where(within, key.in_(outdated[first : first + _KEYS_PER_DELETE]))
            )
        if fresh := [
            dict(zip(names, key + values, strict=True)) for key, values in changes.items() if values
        ]:
            connection.execute(table.insert(), fresh)
