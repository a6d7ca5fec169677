"""Tables as CSV or as an Excel workbook. Text stays text, and numbers stay numbers."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

from rich.cells import cell_len

from indicators.language import _
from widgets.content.table import Table
from widgets.content.tables.cells import Cell, cell_of, csv_cell, title_of

_WIDEST_COLUMN = 48
_NUMBER_FORMATS = {
    "count": "#,##0",
    "units": "#,##0.0#",
    "hours": "#,##0.0#",
    "share": "0.0%",
    "change": "0.0%",
    "points": "0.0%",
}


def as_csv(tables: Sequence[Table], stamp: Mapping[str, str]) -> bytes:
    """One rectangle, so that any tool can read it: each row names its table and carries the stamp."""
    titles = list(dict.fromkeys(title_of(each) for table in tables for each in table.exported))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(csv_cell, [_("Table"), *titles, *stamp]))
    for table in tables:
        columns = {title_of(each): each for each in table.exported}
        for row in table.rows:
            cells = {title: cell_of(row.get(each.key), each) for title, each in columns.items()}
            writer.writerow(map(csv_cell, [table.title, *map(cells.get, titles), *stamp.values()]))
    # Without the byte-order mark, Excel reads UTF-8 in the system's code page.
    return text.getvalue().encode("utf-8-sig")


def as_id_list(ids: Sequence[str]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([csv_cell(each)] for each in ("member_id", *ids))
    return text.getvalue().encode("utf-8-sig")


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
                name, cells = title_of(column), [cell_of(each.get(column.key), column) for each in table.rows]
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
