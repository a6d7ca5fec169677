"""A table of typed cells, from which a panel, a report and an export are all made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal

from indicators.language import _
from indicators.model.money import SCALE
from themes.formats import DASH, Formats

# Money and units are in 1/10,000.
CellKind = Literal["text", "money", "units", "count", "share", "change", "hours", "day"]


@dataclass(frozen=True)
class Heading:
    # Its name in the report's JSON.
    key: str
    title: str
    kind: CellKind = "text"
    # On screen, the lowest is the first to give way. One of 0 is only exported.
    need: int = 9


@dataclass(frozen=True)
class Grid:
    key: str
    title: str
    headings: Sequence[Heading]
    rows: Sequence[Mapping[str, Any]]

    @property
    def filled(self) -> list[Heading]:
        return [
            each for each in self.headings if any(row.get(each.key) not in (None, "") for row in self.rows)
        ]


def spell(value: Any, kind: CellKind, formats: Formats) -> str:
    if kind == "text":
        return value or ""
    if value is None:
        return DASH
    if kind == "money":
        return formats.short_money(value)
    if kind == "units":
        return (
            formats.count(round(value / SCALE))
            if abs(value) >= 10 * SCALE or not value % SCALE
            else formats.decimal(value / SCALE)
        )
    if kind == "hours" and 0 < value < 1:
        return _("{count} min", count=max(round(value * 60), 1))
    if kind == "hours":
        return (
            _("{count} days", count=formats.count(round(value / 24)))
            if value >= 72
            else _("{count} h", count=formats.decimal(value) if value < 10 else round(value))
        )
    if isinstance(value, date):
        return formats.day_of_month(value)
    return (
        formats.count(value)
        if kind == "count"
        else formats.percent(value, 1)
        if kind == "share"
        else formats.change(value)
    )
