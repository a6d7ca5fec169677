"""A printed report names its store, day or receipt once, and leaves the rows below it blank."""

import numpy as np

from datasource.files.orders.rows import OrderRows
from datasource.files.tables.column import TextColumn
from datasource.files.tables.options import Unclear, choices_of
from indicators.arrays import Mask
from indicators.language import _

_GROUPED = ("date", "time", "store", "store_name", "region", "channel", "order", "till")
_OFTEN = 0.2


def fill_blanks(rows: OrderRows) -> None:
    if rows.options.blanks == "keep":
        return
    lines = rows.kept & ~rows.cells.is_labelled_total & ~rows.amounts.is_blank
    is_same_order = np.ones(len(lines), np.bool_)
    if "order" in rows:
        # A row with an order id of its own and no time is an unpaid order.
        is_same_order = rows["order"].is_blank | rows["order"].is_as_above
    for name in (each for each in _GROUPED if each in rows and rows[each].is_blank.any()):
        blank = lines & rows[name].is_blank
        if name in ("date", "time"):
            blank &= is_same_order
        is_asked_about = name in ("date", "store") or (
            name == "time" and ("order" in rows or ("store" in rows and rows["store"].is_blank[blank].all()))
        )
        if rows.options.blanks == "repeat":
            _fill(rows, name, blank)
        elif is_asked_about and _looks_grouped(rows[name], lines, blank):
            raise Unclear(
                _(
                    "Column {column} is often blank under a row that has it, as at {row}. "
                    "What does a blank mean?",
                    column=rows.cells.column_name(name),
                    row=rows.cells.place(int(np.argmax(blank))),
                ),
                choices_of("blanks", {"repeat": _("the same as above"), "keep": _("nothing")}),
            )


def _looks_grouped(column: TextColumn, lines: Mask, blank: Mask) -> bool:
    if not blank.any() or blank.sum() < _OFTEN * lines.sum() or blank[np.argmax(lines)]:
        return False
    repeats = (np.diff(column.codes[lines]) == 0) & ~column.is_blank[lines][1:]
    return bool(repeats.sum() <= _OFTEN * (lines & ~blank).sum())


def _fill(rows: OrderRows, name: str, blank: Mask) -> None:
    column, numbers = rows[name], np.arange(len(blank))
    above = np.maximum.accumulate(
        np.where(rows.kept & ~column.is_blank & ~rows.cells.is_labelled_total, numbers, 0)
    )
    files = rows.cells.file_numbers
    rows.cells.columns[name] = column.at_rows(np.where(blank & (files[above] == files), above, numbers))
