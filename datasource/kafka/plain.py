"""The quick way through a run of ordinary messages. Anything unusual is left to the exact, general reader."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from datasource.decode.floats import FloatColumns, is_amount
from datasource.decode.layout import Layout
from datasource.kafka.formats.envelopes import DELETED, LARGEST_MESSAGE_BYTES
from indicators.model.contract import Indicator


class PlainReader:
    def __init__(self, indicator: Indicator, layout: Layout) -> None:
        fields: list[Any] = [(each.name, str | int) for each in indicator.key]
        fields += [(each.name, (float if is_amount(each) else int) | None, None) for each in indicator.values]
        names = {each.name: layout.field(each.name) for each in indicator.fields}
        # These mark a row that Debezium has flattened.
        marks = {"deleted": DELETED, "operation": "__op"}
        shape = msgspec.defstruct(
            indicator.name, [*fields, *((each, None, None) for each in marks)], rename=names | marks, gc=False
        )
        self._decode = msgspec.json.Decoder(shape).decode
        self._keys, self._values = (
            [attrgetter(each.name) for each in part] for part in (indicator.key, indicator.values)
        )
        self._floats = FloatColumns(indicator.values)

    def columns(self, texts: Sequence[Any]) -> list[Any] | None:
        """The key's fields as they were sent, and then each value as an array of integers."""
        try:
            if max(map(len, texts)) > LARGEST_MESSAGE_BYTES:
                return None
            rows = list(map(self._decode, texts))
            numbers = np.array([np.fromiter(map(each, rows), np.float64, len(rows)) for each in self._values])
        except (ValueError, TypeError, ArithmeticError, RecursionError):
            return None
        if np.isnan(numbers[0]).any() or (whole := self._floats.whole(numbers)) is None:
            return None
        return [*(list(map(each, rows)) for each in self._keys), *whole]
