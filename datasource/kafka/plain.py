"""The quick way through a run of ordinary messages. Anything unusual is left to the exact, general reader."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from datasource import values
from datasource.kafka.envelopes import DELETED, LARGEST_MESSAGE_BYTES
from datasource.layout import Layout
from datasource.rows import ABSENT
from indicators.contract import REFUNDS, Field, Indicator, Kind
from indicators.money import SCALE

# Below this, a float is within 0.05 of a unit of its decimal. So one that is not near a tie rounds alike.
_LARGEST_EXACT, _FURTHEST_FROM_WHOLE = 10**10, 0.4


class PlainReader:
    def __init__(self, indicator: Indicator, layout: Layout) -> None:
        fields: list[Any] = [(each.name, str | int) for each in indicator.key]
        fields += [
            (each.name, (float if _is_amount(each) else int) | None, None) for each in indicator.values
        ]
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
        self._scales, self._least, self._limits = np.array(list(map(_bounds, indicator.values))).T[:, :, None]

    def columns(self, texts: Sequence[Any]) -> list[Any] | None:
        """The key's fields as they were sent, and then each value as an array of integers."""
        try:
            if max(map(len, texts)) > LARGEST_MESSAGE_BYTES:
                return None
            rows = list(map(self._decode, texts))
            numbers = np.array([np.fromiter(map(each, rows), np.float64, len(rows)) for each in self._values])
        except (ValueError, TypeError, ArithmeticError, RecursionError):
            return None
        is_absent = np.isnan(numbers)
        if is_absent[0].any() or (numbers < self._least).any() or (numbers >= self._limits).any():
            return None
        numbers *= self._scales
        whole = np.rint(numbers)
        if (np.abs(numbers - whole) > _FURTHEST_FROM_WHOLE).any():
            return None
        whole[is_absent] = ABSENT
        return [*(list(map(each, rows)) for each in self._keys), *whole.astype(np.int64)]


def _is_amount(field: Field) -> bool:
    return field.kind in (Kind.MONEY, Kind.QUANTITY)


def _bounds(field: Field) -> tuple[float, float, float]:
    """Its scale, its least value, and the first that is too large."""
    if _is_amount(field):
        return SCALE, 0 if field is REFUNDS else -_LARGEST_EXACT, _LARGEST_EXACT
    if field.kind is Kind.INSTANT:
        return 1, values.EPOCH_MILLISECONDS.start, values.EPOCH_MILLISECONDS.stop
    return 1, 0, values.LARGEST_COUNT
