"""Exact money: integers that count 1/10,000 of the currency unit."""

from decimal import ROUND_HALF_UP, Decimal

PLACES = 4
SCALE = 10_000
# Leaves room to add many such amounts in 64 bits.
LARGEST_AMOUNT = 10**13
# One order line of this much is a barcode or the like, and no sale.
LARGEST_LINE = 10**12

_LARGEST = Decimal(LARGEST_AMOUNT)
_STEP = Decimal(1).scaleb(-PLACES)


def from_decimal(amount: Decimal) -> int:
    if not amount.is_finite() or amount.copy_abs() >= _LARGEST:
        raise ValueError(f"is not a number below {LARGEST_AMOUNT:,}")
    return rounded(amount)


def rounded(amount: Decimal) -> int:
    """Half up, to four places."""
    return int(amount.quantize(_STEP, ROUND_HALF_UP) * SCALE)


def to_decimal(units: int) -> Decimal:
    return Decimal(int(units)).scaleb(-PLACES)


def to_text(units: int) -> str:
    """The shortest exact spelling, with no exponent."""
    return f"{to_decimal(units).normalize():f}"
