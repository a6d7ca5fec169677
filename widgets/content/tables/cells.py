"""A table's cells as a spreadsheet takes them: real numbers, and text that is never a formula."""

import csv
import io
from datetime import date
from decimal import Decimal
from typing import Any

from babel.numbers import get_decimal_symbol

from indicators.language import _
from indicators.model.money import to_text
from themes.locales import number_locale
from widgets.content.table import Column, Table

_FORMULA_STARTS = tuple("=+-@\t\r\n＝＋－＠")
Cell = str | Decimal | float | int | None


def as_tab_separated(table: Table) -> str:
    """For the clipboard. A spreadsheet reads what is pasted by this computer's own decimal mark."""
    text, mark = io.StringIO(), get_decimal_symbol(number_locale())
    writer = csv.writer(text, "excel-tab")
    writer.writerow(csv_cell(title_of(each)) for each in table.exported)
    for row in table.rows:
        cells = (cell_of(row.get(each.key), each) for each in table.exported)
        writer.writerow(
            csv_cell(each) if isinstance(each, str) else csv_cell(each).replace(".", mark) for each in cells
        )
    return text.getvalue()


def title_of(column: Column) -> str:
    return _("{title} (hours)", title=column.title) if column.kind == "hours" else column.title


def cell_of(value: Any, column: Column) -> Cell:
    if value is None or isinstance(value, str | date):
        return None if value is None else str(value)
    if column.kind in ("count", "hours", "share", "change", "points"):
        return int(value) if column.kind == "count" else float(value)
    # An estimate's places beyond two would be noise.
    return Decimal(to_text(round(value / 100) * 100 if column.kind == "estimate" else value))


def csv_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
    if isinstance(cell, float):
        return f"{round(cell, 4) + 0:.4f}"
    return "" if cell is None else f"{cell:f}" if isinstance(cell, Decimal) else str(cell)
