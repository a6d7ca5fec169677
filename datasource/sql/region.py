"""Reads one region through its own views, in few round trips, for a laptop on a thin link."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

import sqlalchemy as sa

from datasource.decode.naming import Naming
from datasource.decode.rows import Decoding, RowDecoder
from datasource.sql.discovery import FoundTable
from datasource.sql.indicator_table import IndicatorTable
from indicators.ledger.ledger import Batch
from indicators.model.contract import (
    HEARTBEAT,
    INDICATORS,
    STORE,
    STORE_DAY,
    STORE_HOUR,
    Indicator,
    Kind,
    Link,
)

BY_STORE = (STORE_HOUR, STORE_DAY)
NOTE_TABLE = "store_note"
_REGIONAL_TABLES = ("store", "target", NOTE_TABLE)


def region_view(table: str, region: str) -> str:
    word = re.sub(r"\W+", "_", region.lower())[:20]
    # Two regions must never share a view, or one's grant would show the other.
    is_faithful = word.capitalize() == region or (word == region and word.upper() == word)
    return f"{table}_in_{word}" + ("" if is_faithful else f"_{zlib.crc32(region.encode()):08x}")


def view_of(naming: Naming, name: str, link: Link, region: str) -> str:
    """Empty where the site has nothing of that name."""
    own_name = name if link is Link.PRIMARY else f"{name}_standby"
    table = own_name if naming.query(name, link) else naming.table(name, link)
    return table and region_view(table, region)


def regional_naming(naming: Naming, region: str) -> Naming:
    """What is not keyed by store is the whole chain's, so is left out."""
    views = {(name, link): "" for name in INDICATORS.keys() - {HEARTBEAT.name} for link in Link}
    kept = [(each.name, link) for each in BY_STORE for link in Link]
    kept += [(name, Link.PRIMARY) for name in _REGIONAL_TABLES]
    views |= {(name, link): view_of(naming, name, link, region) for name, link in kept}
    return replace(naming, views=views, region=region)


class RegionTable(IndicatorTable):
    """`store_hour`, in the contract's shape, through a region's view.

    The view is ours, so its column types and clock need no probing.
    """

    def __init__(
        self, indicator: Indicator, found: FoundTable, decoding: Decoding, *, is_embedded: bool
    ) -> None:
        super().__init__(indicator, found, decoding, is_embedded=is_embedded)
        if self._updated:
            # The view chooses the index itself.
            self._updated.index = ""

    def spans(self, connection: sa.Connection, day: date, current_slot: int) -> list[range]:
        return [self.whole_day]

    def last_update(self, connection: sa.Connection, now: int) -> int | None:
        # MAX() through a view reads every row.
        assert self._updated is not None
        self._updated.learn(datetime.now(UTC))
        return now

    def first_day(self, connection: sa.Connection) -> date | None:
        return date.min if self._has_rows(connection) else None

    def summary(self, connection: sa.Connection, day: date) -> Batch:
        """Each store's day so far: a twentieth of the bytes of its hours, to show while those load."""
        store, *fields = (
            self.select([STORE.name, *(each.name for each in STORE_DAY.values)], len(self.whole_day))
            .subquery()
            .c
        )
        sums = [
            (sa.func.max if each.kind is Kind.INSTANT else sa.func.sum)(column)
            for each, column in zip(STORE_DAY.values, fields, strict=True)
        ]
        rows = connection.execute(sa.select(store, *sums).group_by(store), self.bounds(day, self.whole_day))
        return RowDecoder(STORE_DAY, self._decoding).decode([(day, *row) for row in rows])[0]

    def _has_rows(self, connection: sa.Connection) -> bool:
        return self._period.time.learn(date.today())

    def select(self, fields: Sequence[str], slot_count: int) -> sa.Select[Any] | sa.CompoundSelect[Any]:
        # Given one hour, the server looks up each of the region's stores. Given a range, it reads the chain.
        rows, period = self._found.select(fields), self._period.time.column
        hours = [rows.where(period == sa.bindparam(f"hour{number}")) for number in range(slot_count)]
        return sa.union_all(*hours) if slot_count > 1 else hours[0]

    def bounds(self, day: date, slots: range) -> dict[str, Any]:
        return {f"hour{number}": self._start(day, slot) for number, slot in enumerate(slots)}
