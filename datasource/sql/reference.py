"""Reads what all routes share: the fleet's switch at every poll, and the dimensions now and then."""

from collections.abc import Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from datasource.dimension_rows import DIMENSION_SPECS, DimensionRows, build_dimensions
from datasource.policy import Switch
from datasource.problem import Problem
from datasource.rows import Decoding
from datasource.sql.database import Database
from datasource.sql.discovery import Discovery, FoundTable
from indicators.dimensions import Dimensions

SWITCH_TABLE = "link_switch"
SWITCH_FIELDS = ("is_master", "pinned")
_REFRESH_SECONDS = 120
_TRUTH = {
    "1": True,
    "true": True,
    "y": True,
    "b'\\x01'": True,
    "0": False,
    "false": False,
    "n": False,
    "b'\\x00'": False,
}


@dataclass(frozen=True)
class Reference:
    # None when there is no switch to read.
    switch: Switch | None
    dimensions: Dimensions
    notices: tuple[str, ...]


class ReferenceReader:
    def __init__(
        self, database: Database, decoding: Decoding, from_files: Mapping[str, DimensionRows]
    ) -> None:
        self._database, self._decoding, self._from_files = database, decoding, from_files
        self._rows: dict[str, DimensionRows] | None = None
        self._dimensions = Dimensions()
        self._switch_table: FoundTable | None = None
        self._notices: list[str] = []
        self._refreshed = float("-inf")

    def interrupt(self) -> None:
        self._refreshed = float("-inf")

    def poll(self, connection: sa.Connection) -> Reference:
        elapsed = self._decoding.clock.elapsed()
        if elapsed - self._refreshed > (_REFRESH_SECONDS if self._rows or self._switch_table else 5):
            self._refresh(connection)
            self._refreshed = elapsed
        try:
            return Reference(self._read_switch(connection), self._dimensions, tuple(self._notices))
        except Problem as problem:
            return Reference(None, self._dimensions, (*self._notices, str(problem)))

    def _read_switch(self, connection: sa.Connection) -> Switch | None:
        if self._switch_table is None:
            return None
        rows = connection.execute(self._switch_table.select(SWITCH_FIELDS).distinct().limit(2)).all()
        if not rows:
            return None
        is_master, pinned = (_TRUTH.get(str(value).lower()) for value in rows[0])
        if len(rows) > 1 or is_master is None:
            raise Problem(f"Table {self._switch_table.name} must hold one row whose is_master is 0 or 1.")
        return Switch(is_master, bool(pinned))

    def _refresh(self, connection: sa.Connection) -> None:
        discovery = Discovery(connection, self._database, self._decoding.naming)
        self._notices, rows = [], dict(self._from_files)
        try:
            self._switch_table = discovery.find(SWITCH_TABLE, SWITCH_FIELDS, SWITCH_FIELDS[:1])
        except Problem as problem:
            self._notices.append(str(problem))
        for spec in DIMENSION_SPECS.values():
            try:
                if spec.name not in rows and (table := discovery.find(spec.name, spec.fields, spec.required)):
                    found = connection.execute(table.select(spec.fields))
                    records = tuple(dict(zip(spec.fields, row, strict=True)) for row in found)
                    rows[spec.name] = DimensionRows(
                        f"table {table.name}", records, self._database.is_embedded
                    )
            except Problem as problem:
                self._notices.append(str(problem))
        if rows != self._rows:
            self._rows, self._dimensions = rows, build_dimensions(rows, self._decoding)
