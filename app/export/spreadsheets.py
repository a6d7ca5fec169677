"""Tables as CSV or as an Excel workbook. Text stays text, and numbers stay numbers."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal

from rich.cells import cell_len

from app.export.cells import Cell, Quantity, Table
from indicators.language import _

_FORMULA_STARTS = tuple("=+-@\t\r\n＝＋－＠")
_WIDEST_COLUMN = 48


def as_csv(tables: Sequence[Table], stamp: Mapping[str, str]) -> bytes:
    """One rectangle, so that any tool can read it: each row names its table and carries the stamp."""
    columns = list(dict.fromkeys(name for table in tables for name in table.columns))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_csv_cell, [_("Table"), *columns, *stamp]))
    for table in tables:
        writer.writerows(
            map(_csv_cell, [table.title, *map(each.get, columns), *stamp.values()]) for each in table.records
        )
    # Without the byte-order mark, Excel reads UTF-8 in the system's code page.
    return text.getvalue().encode("utf-8-sig")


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
        shapes = {Decimal: "#,##0.00", float: "0.0%", Quantity: "#,##0.0#", int: "#,##0"}
        numbers = {kind: book.add_format({"num_format": shape}) for kind, shape in shapes.items()}
        heading, quiet = (
            book.add_format({"bold": True, "bottom": 1}),
            book.add_format({"font_color": "#55627a"}),
        )
        for table in tables or [Table(_("Total"), [])]:
            # A title may be one of the site's own words, and Excel is particular about a sheet's name.
            sheet = book.add_worksheet(re.sub(r"[][:*?/\\']", " ", table.title)[:31])
            columns, top = table.columns, len(stamp) + 1
            for row, line in enumerate(stamp.items()):
                sheet.write_string(row, 0, ": ".join(line), quiet)
            for place, name in enumerate(columns):
                cells = [record.get(name) for record in table.records]
                sheet.write_string(top, place, name, heading)
                sheet.set_column(place, place, min(max(map(_width, [name, *cells])) + 3, _WIDEST_COLUMN))
                for row, cell in enumerate(cells, top + 1):
                    if isinstance(cell, str):
                        sheet.write_string(row, place, cell)
                    elif cell is not None:
                        sheet.write_number(row, place, cell, numbers[type(cell)])
            if columns:
                sheet.freeze_panes(top + 1, 0)
                sheet.autofilter(top, 0, top + len(table.records), len(columns) - 1)
    return output.getvalue()


def _width(cell: Cell) -> int:
    return cell_len(cell) if isinstance(cell, str) else len(f"{cell or 0:,.2f}")
