"""Whole columns of numbers at once, by way of floats, where that is sure to equal the exact reading."""

from collections.abc import Sequence

import numpy as np

from datasource.decode import values
from datasource.decode.rows import ABSENT
from indicators.arrays import Floats, Ints
from indicators.model.contract import REFUNDS, Field, Kind
from indicators.model.money import SCALE

# Below this, a float is within 0.05 of a unit of its decimal. So one that is not near a tie rounds alike.
_LARGEST_EXACT, _FURTHEST_FROM_WHOLE = 10**10, 0.4


class FloatColumns:
    def __init__(self, fields: Sequence[Field]) -> None:
        self._scales, self._least, self._limits, self._leeway = np.array(list(map(_bounds, fields))).T[
            :, :, None
        ]

    def whole(self, numbers: Floats) -> Ints | None:
        """Takes a row for each field, with NaN for what was not sent. None means that it cannot be sure."""
        if (numbers < self._least).any() or (numbers >= self._limits).any():
            return None
        scaled = numbers * self._scales
        whole = np.rint(scaled)
        if (np.abs(scaled - whole) > self._leeway).any():
            return None
        whole[np.isnan(numbers)] = ABSENT
        return np.asarray(whole, np.int64)


def is_amount(field: Field) -> bool:
    return field.kind in (Kind.MONEY, Kind.QUANTITY)


def _bounds(field: Field) -> tuple[float, float, float, float]:
    """Its scale, its least value, the first that is too large, and how far it may be rounded."""
    if is_amount(field):
        return SCALE, 0 if field is REFUNDS else -_LARGEST_EXACT, _LARGEST_EXACT, _FURTHEST_FROM_WHOLE
    if field.kind is Kind.INSTANT:
        return 1, values.EPOCH_MILLISECONDS.start, values.EPOCH_MILLISECONDS.stop, 0
    return 1, 0, values.LARGEST_COUNT, 0
