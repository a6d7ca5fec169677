"""Decimals and times, as JSON spells them."""

import math
from datetime import timedelta
from decimal import Decimal
from functools import lru_cache

from msgspec import Raw

from datasource.decode.layout import EPOCH

_LONGEST_DECIMAL_BYTES = 32


def decimal(data: bytes, scale: int) -> Raw | int:
    """Exact: it never passes through a float."""
    if len(data) > _LONGEST_DECIMAL_BYTES:
        raise ValueError("a decimal is too long")
    unscaled = int.from_bytes(data, signed=True)
    return Raw(b"%de%d" % (unscaled, -scale)) if scale else unscaled


def finite(number: float) -> float | str:
    """JSON would make it null, which passes for a field that was left out."""
    return number if math.isfinite(number) else str(number)


@lru_cache(4096)
def wall_time(count: int, microseconds: int | Decimal) -> str:
    return (EPOCH + timedelta(microseconds=int(count * microseconds))).isoformat()


def instant(count: int, microseconds: int | Decimal) -> int:
    """In epoch milliseconds, as the contract has them."""
    return int(count * microseconds // 1000)
