"""Has the server join a row's numbers into one text, because PyMySQL's cost is by the cell."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
import sqlalchemy as sa

from datasource.decode.floats import FloatColumns
from datasource.sql.discovery import FoundTable
from indicators.model.contract import Indicator, Kind

_PACKED, _NULL = "packed", "null"
_NUMBERS = msgspec.json.Decoder(list[float | None])


class Packing:
    """Select `fields` from `table`, and then `unpack` the columns."""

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
        text = sa.func.concat_ws(",", *(sa.func.ifnull(found.columns[each], _NULL) for each in self._names))
        self.table = replace(found, derived={_PACKED: text})
        self.kinds = [found.kinds.get(each) for each in self.fields]

    def unpack(self, sent: Sequence[Sequence[Any]]) -> list[Any]:
        """A column for each of the layout's row fields."""
        if not (sent and sent[0]):
            return [()] * len(self._wanted)
        columns: dict[str, Any] = dict(zip(self.fields, sent, strict=True))
        if self._floats:
            text, width = ",".join(columns[_PACKED]), len(self._names)
            numbers: Any = None
            # JSON has no place for the zeros of a ZEROFILL column.
            with suppress(msgspec.DecodeError):
                numbers = self._floats.whole(
                    np.array(_NUMBERS.decode(f"[{text}]"), float).reshape(-1, width).T
                )
            if numbers is None:
                texts = [None if each == _NULL else each for each in text.split(",")]
                numbers = [texts[place::width] for place in range(width)]
            columns.update(zip(self._names, numbers, strict=True))
        return [columns[each] for each in self._wanted]
