"""Tables as CSV or as an Excel workbook. Text stays text, and numbers stay numbers."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from rich.cells import cell_len

from indicators.language import _
from indicators.model.money import to_text
from widgets.content.tables.table import Column, Table

_FORMULA_STARTS = tuple("=+-@\t\r\n＝＋－＠")
_WIDEST_COLUMN = 48
_NUMBER_FORMATS = {
    "count": "#,##0",
    "units": "#,##0.0#",
    "hours": "#,##0.0#",
    "share": "0.0%",
    "change": "0.0%",
}
Cell = str | Decimal | float | int | None


def as_csv(tables: Sequence[Table], stamp: Mapping[str, str]) -> bytes:
    """One rectangle, so that any tool can read it: each row names its table and carries the stamp."""
    titles = list(dict.fromkeys(_title(each) for table in tables for each in table.exported))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_csv_cell, [_("Table"), *titles, *stamp]))
    for table in tables:
        columns = {_title(each): each for each in table.exported}
        for row in table.rows:
            cells = {title: _cell(row.get(each.key), each) for title, each in columns.items()}
            writer.writerow(map(_csv_cell, [table.title, *map(cells.get, titles), *stamp.values()]))
    # Without the byte-order mark, Excel reads UTF-8 in the system's code page.
    return text.getvalue().encode("utf-8-sig")


def _title(column: Column) -> str:
    return _("{title} (hours)", title=column.title) if column.kind == "hours" else column.title


def _cell(value: Any, column: Column) -> Cell:
    if value is None or isinstance(value, str | date):
        return None if value is None else str(value)
    if column.kind in ("count", "hours", "share", "change"):
        return int(value) if column.kind == "count" else float(value)
    # An estimate's places beyond two would be noise.
    return Decimal(to_text(round(value / 100) * 100 if column.kind == "estimate" else value))


def as_id_list(ids: Sequence[str]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_csv_cell(each)] for each in ("member_id", *ids))
    return text.getvalue().encode("utf-8-sig")


def _csv_cell(cell: Cell) -> str:
    if isinstance(cell, str):
        return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell
    if isinstance(cell, float):
        return f"{round(cell, 4) + 0:.4f}"
    return "" if cell is None else f"{cell:f}" if isinstance(cell, Decimal) else str(cell)


def as_xlsx(tables: Sequence[Table], stamp: Mapping[str, str]) -> bytes:
    """A sheet for each table, under the stamp."""
    output = io.BytesIO()
    import xlsxwriter

    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        heading, quiet = (
            book.add_format({"bold": True, "bottom": 1}),
            book.add_format({"font_color": "#55627a"}),
        )
        for table in tables or [Table.of("total", _("Total"), [], [])]:
            # A title may be one of the site's own words, and Excel is particular about a sheet's name.
            sheet = book.add_worksheet(re.sub(r"[][:*?/\\']", " ", table.title)[:31])
            columns, top = table.exported, len(stamp) + 1
            for row, line in enumerate(stamp.items()):
                sheet.write_string(row, 0, ": ".join(line), quiet)
            for place, column in enumerate(columns):
                name, cells = _title(column), [_cell(each.get(column.key), column) for each in table.rows]
                shape = book.add_format({"num_format": _NUMBER_FORMATS.get(column.kind, "#,##0.00")})
                sheet.write_string(top, place, name, heading)
                sheet.set_column(place, place, min(max(map(_width, [name, *cells])) + 3, _WIDEST_COLUMN))
                for row, cell in enumerate(cells, top + 1):
                    if isinstance(cell, str):
                        sheet.write_string(row, place, cell)
                    elif cell is not None:
                        sheet.write_number(row, place, cell, shape)
            if columns:
                sheet.freeze_panes(top + 1, 0)
                sheet.autofilter(top, 0, top + len(table.keys), len(columns) - 1)
    return output.getvalue()


def _width(cell: Cell) -> int:
    return cell_len(cell) if isinstance(cell, str) else len(f"{cell or 0:,.2f}")
