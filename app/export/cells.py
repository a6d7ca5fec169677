"""A table of typed cells, as every export takes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from indicators.model.measures import Measure
from indicators.model.money import from_decimal, rounded, to_text
from themes.formats import Formats


class Quantity(float):
    """Units or hours."""


# A Decimal is money, any other float is a share, and an int is a count.
Cell = str | Decimal | float | int | None
Record = dict[str, Cell]


@dataclass(frozen=True)
class Table:
    title: str
    records: Sequence[Record]

    @property
    def columns(self) -> list[str]:
        """Those that some record has a value for."""
        names = dict.fromkeys(name for record in self.records for name in record)
        return [name for name in names if any(record.get(name) not in (None, "") for record in self.records)]


def spell_cell(cell: Cell, formats: Formats) -> str:
    if isinstance(cell, Decimal):
        return formats.money(from_decimal(cell), cents=True)
    if isinstance(cell, float):
        return formats.decimal(cell) if isinstance(cell, Quantity) else formats.percent(cell, 1)
    return formats.count(cell) if isinstance(cell, int) else cell or ""


def money_cell(units: int | None) -> Decimal | None:
    return None if units is None else Decimal(to_text(units))


def measure_cell(measure: Measure, value: Decimal | None) -> Cell:
    if value is None or measure.kind == "money":
        return None if value is None else money_cell(rounded(value))
    if measure.kind == "count" and value == int(value):
        return int(value)
    return float(value) if measure.kind == "share" else Quantity(value)
