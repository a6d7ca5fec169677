"""Has the server join a row's numbers into one text, because PyMySQL's cost is by the cell."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import sqlalchemy as sa

from datasource.decode.floats import FloatColumns
from datasource.sql.discovery import FoundTable
from indicators.model.contract import Indicator, Kind

_PACKED, _NULL = "packed", "nan"


class Packing:
    """Select `fields` from `table`, and then `unpack` the rows."""

    def __init__(self, indicator: Indicator, found: FoundTable) -> None:
        self._wanted = found.layout.row_fields(indicator)
        packed = [
            each
            for each in indicator.values
            if each.name in found.exact and each.kind is not Kind.INSTANT and found.layout.amount_unit == 1
        ]
        self._names = [each.name for each in packed]
        self._floats = FloatColumns(packed) if packed else None
        self.fields = [
            *(each for each in self._wanted if each not in self._names),
            *([_PACKED] if packed else []),
        ]
        text = sa.func.concat_ws(" ", *(sa.func.ifnull(found.columns[each], _NULL) for each in self._names))
        self.table = replace(found, derived={_PACKED: text})

    def unpack(self, rows: Sequence[Sequence[Any]]) -> list[Any]:
        """A column for each of the layout's row fields."""
        if not rows:
            return [()] * len(self._wanted)
        columns: dict[str, Any] = dict(zip(self.fields, zip(*rows, strict=True), strict=True))
        if self._floats:
            numbers: Any = self._floats.whole(np.loadtxt(columns[_PACKED], ndmin=2).T)
            if numbers is None:
                texts = zip(*map(str.split, columns[_PACKED]), strict=True)
                numbers = [[None if each == _NULL else each for each in column] for column in texts]
            columns.update(zip(self._names, numbers, strict=True))
        return [columns[each] for each in self._wanted]
