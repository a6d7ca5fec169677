"""Writes one link's result tables, touching only rows that differ, so that boards poll only those."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from indicators.contract import HEARTBEAT, Indicator, Link
from indicators.daybook import Beats
from pipeline.schema import ResultSchema

# Key fields to value fields, both in the contract's order. Money is in 1/10,000 units.
ResultRows = dict[tuple[Any, ...], tuple[Any, ...]]

_KEYS_PER_DELETE = 2000


class ResultWriter:
    def __init__(self, engine: sa.Engine, schema: ResultSchema, link: Link) -> None:
        self._engine = engine
        self._tables = {indicator: table for (indicator, own), table in schema.results.items() if own is link}

    def replace(self, results: Mapping[Indicator, ResultRows], start: datetime, end: datetime) -> None:
        """Make these the only rows from `start` up to `end`, in one transaction."""
        with self._engine.begin() as connection:
            for indicator, rows in results.items():
                if indicator in self._tables:
                    period = self._tables[indicator].c[indicator.key[0].name]
                    self._replace(connection, indicator, rows, sa.and_(period >= start, period < end))

    def beat(self, beats: Beats) -> None:
        """Call it only after the rows that the beats vouch for are written."""
        with self._engine.begin() as connection:
            self._replace(
                connection, HEARTBEAT, {(channel,): tuple(beat) for channel, beat in beats.items()}, sa.true()
            )

    def _replace(
        self,
        connection: sa.Connection,
        indicator: Indicator,
        rows: ResultRows,
        within: sa.ColumnElement[bool],
    ) -> None:
        table, length = self._tables[indicator], len(indicator.key)
        names = [each.name for each in indicator.fields]
        columns = [table.c[name] for name in names]
        held = {row[:length]: row[length:] for row in connection.execute(sa.select(*columns).where(within))}
        outdated: Sequence[tuple[Any, ...]] = [key for key, values in held.items() if rows.get(key) != values]
        for first in range(0, len(outdated), _KEYS_PER_DELETE):
            keys = outdated[first : first + _KEYS_PER_DELETE]
            connection.execute(table.delete().where(within, sa.tuple_(*columns[:length]).in_(keys)))
        fresh = [
            dict(zip(names, key + values, strict=True))
            for key, values in rows.items()
            if held.get(key) != values
        ]
        if fresh:
            connection.execute(table.insert(), fresh)
