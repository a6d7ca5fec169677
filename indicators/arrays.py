"""The kinds of array that figures are held in."""

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
# Integers, but for sums too large for 64 bits and for parts of an hour.
Numbers = NDArray[Any]


class Coded(NamedTuple):
    """A column whose row n holds `labels[codes[n]]`."""

    labels: Sequence[str | None]
    codes: Ints

    @classmethod
    def of(cls, values: Sequence[str | None]) -> "Coded":
        """Its labels are in order of first sight."""
        places: dict[str | None, int] = {}
        codes = [places.setdefault(each, len(places)) for each in values]
        return cls(list(places), np.array(codes, np.int64))


def sum_by(groups: Ints, values: Numbers, count: int) -> Numbers:
    # `bincount` would add in floating point.
    sums = np.zeros(count, np.result_type(values, np.int64))
    np.add.at(sums, groups, values)
    return sums


def unpacked(bits: bytes, *shape: int) -> Mask:
    """Packed, a mask can be the key of a cache."""
    return np.unpackbits(np.frombuffer(bits, np.uint8), count=prod(shape)).astype(np.bool_).reshape(shape)
