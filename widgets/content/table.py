"""The typed table, from which lists, text, CSV, Excel and PDF are all made."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from indicators.anomalies.findings import Flag
from indicators.language import _
from indicators.model.measures import Measure
from indicators.model.money import SCALE
from indicators.snapshot.snapshot import MASK
from themes.formats import DASH, Formats

# Amounts and units are in 1/10,000. A screen shortens `money`, and spells `full` and `signed` to the unit.
# A `shape` is a line through several values, or a bar of one share.
CellKind = Literal[
    "text", "contact", "day", "count", "units", "hours", "share", "change", "points", "shape",
    "money", "full", "signed", "estimate",
]  # fmt: skip
# A `warning` colours a row's state, and not the whole row.
Tone = Literal["alarm", "warning", "notable", "calm"]
# Cells by their column's key. It may also have a `tone`, `is_strong`, and `narrow`: the `Narrowing` that
# a click on the row leads to.
Row = Mapping[str, Any]
_AMOUNTS = ("money", "full", "signed", "estimate")


@dataclass(frozen=True)
class Column:
    # Its name in the report's JSON.
    key: str
    title: str
    kind: CellKind = "text"
    # On screen, the lowest is the first to give way. One of 0 is only exported.
    need: int = 9
    is_strong: bool = False
    is_exported: bool = True
    # Its heading on screen, where that is not the title.
    label: str | None = None
    # On screen it is as wide as the longest of these values. By default, as the longest of its own.
    widest: tuple[Any, ...] = ()

    @property
    def heading(self) -> str:
        return self.title if self.label is None else self.label

    @property
    def is_text(self) -> bool:
        return self.kind in ("text", "contact")


@dataclass(frozen=True, eq=False)
class Table:
    """A row is worked out from its key when it is asked for, so a long list costs only what is in view."""

    key: str
    title: str
    columns: Sequence[Column]
    keys: Sequence[Hashable]
    row: Callable[[Any], Row]
    # Beside the title, with its tone; under the rows; and in their place when there are none.
    note: str = ""
    tone: Tone | None = None
    footnote: str = ""
    if_empty: str = ""

    @classmethod
    def of(cls, key: str, title: str, columns: Sequence[Column], rows: Sequence[Row], **more: Any) -> "Table":
        return cls(key, title, columns, range(len(rows)), rows.__getitem__, **more)

    @cached_property
    def rows(self) -> list[Row]:
        return [self.row(each) for each in self.keys]

    def filled(self, columns: Sequence[Column]) -> list[Column]:
        """Those that some row has a value for. A measure stays, so that it is seen to be unknown."""
        return [
            each
            for each in columns
            if each.key.startswith("=") or any(row.get(each.key) not in (None, "") for row in self.rows)
        ]

    @cached_property
    def exported(self) -> list[Column]:
        """A measure may have been given the title of another column."""
        columns = [each for each in self.filled(self.columns) if each.is_exported]
        titles = Counter(each.title for each in columns)
        return [
            replace(each, title=f"{each.title} ({each.key[1:]})")
            if titles[each.title] > 1 and each.key.startswith("=")
            else each
            for each in columns
        ]

    def spelled(self, columns: Sequence[Column], formats: Formats) -> list[list[str]]:
        """For paper or a terminal: the titles, and then each row with its amounts in full."""
        rows = (
            [spell(row.get(each.key), each.kind, formats, is_exact=True) for each in columns]
            for row in self.rows
        )
        return [[each.title for each in columns], *rows]

    def released(self, formats: Formats) -> "Table":
        """With only the cells that may leave, for outputs that take them as they are."""
        if not (hidden := [each.key for each in self.columns if not formats.shows(each.kind)]):
            return self

        def masked(key: Hashable) -> Row:
            row = self.row(key)
            return {**row, **{name: MASK for name in hidden if row.get(name) is not None}}

        return replace(self, columns=[each for each in self.columns if each.kind != "contact"], row=masked)


def tone_of(flag: Flag, *, needs_call: bool) -> Tone:
    return "calm" if flag.is_well_today or not needs_call else "notable" if flag.kind == "high" else "alarm"


def measure_column(measure: Measure, **more: Any) -> Column:
    """Its key is apart from any other column's."""
    kinds: dict[str, CellKind] = {"money": "full", "share": "share"}
    return Column(f"={measure.name}", measure.title, kinds.get(measure.kind, "units"), **more)


def measure_cells(measures: Sequence[Measure], find: Callable[[Measure], Any]) -> Row:
    return {
        f"={each.name}": float(value) if each.kind == "share" else round(value * SCALE)
        for each in measures
        if (value := find(each)) is not None
    }


def spell(value: Any, kind: CellKind, formats: Formats, *, is_exact: bool = False) -> str:
    if value is not None and kind not in _AMOUNTS and not formats.shows(kind):
        return MASK
    if value is None or isinstance(value, str):
        return value or ("" if kind in ("text", "contact") else DASH)
    if kind == "units":
        is_whole = not value % SCALE or (abs(value) >= 10 * SCALE and not is_exact)
        return formats.count(round(value / SCALE)) if is_whole else formats.decimal(value / SCALE, 2)
    if kind == "hours":
        return _hours(value, formats)
    if kind in _AMOUNTS:
        return _amount(value, kind, formats, is_exact=is_exact)
    if kind == "change":
        return formats.change(value, int(is_exact or abs(value) < 0.1))
    if kind in ("share", "points"):
        return formats.percent(value, 1) if kind == "share" else formats.points(value)
    if kind == "day":
        return str(value) if is_exact else formats.day_of_month(value)
    return formats.count(value)


def _amount(value: Any, kind: CellKind, formats: Formats, *, is_exact: bool) -> str:
    if kind == "estimate":
        return formats.rough_money(round(value), is_listed=True)
    if kind == "money" and not is_exact:
        return formats.short_money(value, is_listed=True)
    return formats.money(value, cents=is_exact, signed=kind == "signed")


def _hours(hours: float, formats: Formats) -> str:
    if 0 < hours < 1:
        return _("{count} min", count=max(round(hours * 60), 1))
    if hours >= 72:
        return _("{count} days", count=formats.count(round(hours / 24)))
    return _("{count} h", count=formats.decimal(hours) if hours < 10 else round(hours))
