"""The columns of a long list, and how its rows and headings are drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt

from themes.typeface import BOLD, MEDIUM, REGULAR
from widgets.kit.canvas import LEFT, RIGHT, Box, Canvas, Style
from widgets.kit.flag_colours import Tone, flag_colours

ROW_HEIGHT = 58
HEADING_HEIGHT = 50
GUTTER = 22
INSET = 16
SHAPE = "shape"
_LEAST_WIDE = 270
_SORT_MARK_WIDTH = 24


@dataclass(frozen=True)
class Column:
    """It is as wide as its `sample`'s widest line, or with none, takes the spare room.

    The lowest `need` is dropped first.
    """

    key: str
    title: str
    sample: str = ""
    align: Qt.AlignmentFlag = RIGHT
    is_strong: bool = False
    need: int = 9


@dataclass(frozen=True)
class ListRow:
    cells: Mapping[str, str]
    tone: Tone | None = None
    # For the `SHAPE` column: a line through these values, or a bar of this share.
    shape: tuple[float, ...] | float = ()


Placed = Mapping[Column, tuple[float, float]]


def place_columns(columns: Sequence[Column], width: float, style: Style) -> Placed:
    """Each column that fits, with its start and width."""
    widths = {
        each: max(
            *(
                style.measure(line, weight=BOLD if each.is_strong else MEDIUM)
                for line in each.sample.splitlines()
            ),
            style.measure(each.title, weight=MEDIUM),
        )
        if each.sample
        else _LEAST_WIDE
        for each in columns
    }
    while (spare := width - 2 * INSET - sum(widths.values()) - GUTTER * (len(widths) - 1)) < 0:
        # A name is squeezed a little rather than lose a third column.
        if len(widths) <= (3 if spare > -_LEAST_WIDE / 3 else 2):
            break
        del widths[min(widths, key=lambda each: each.need)]
    placed, x, wide = {}, float(INSET), sum(not each.sample for each in widths)
    for each, own in widths.items():
        placed[each] = (x, own + (0 if each.sample else spare / wide))
        x += placed[each][1] + GUTTER
    return placed


def draw_headings(canvas: Canvas, box: Box, columns: Placed, sorted_by: str = "", mark: str = "") -> None:
    for column, (start, width) in columns.items():
        cell, is_sorted = Box(box.x + start, box.y, width, box.height), column.key == sorted_by
        colour = canvas.theme.accent if is_sorted else canvas.theme.label
        taken = canvas.text(cell, column.title, colour, weight=MEDIUM, align=column.align)
        if is_sorted:
            x = cell.x + taken if column.align is LEFT else cell.right - taken - _SORT_MARK_WIDTH
            canvas.text(Box(x, box.y, _SORT_MARK_WIDTH, box.height), mark, colour)


def draw_row(
    canvas: Canvas, box: Box, columns: Placed, row: ListRow, *, is_selected: bool, has_focus: bool
) -> None:
    theme = canvas.theme
    remark, tint = flag_colours(theme, row.tone) if row.tone else (theme.label, theme.accent_tint)
    if row.tone or is_selected:
        canvas.fill(box.inset(top=3, bottom=2), tint, 10)
    else:
        canvas.rule(box.inset(INSET, right=INSET))
    if is_selected:
        canvas.fill(Box(box.x, box.y + 3, 9 if has_focus else 5, box.height - 5), theme.accent, 3)
    for column, (start, width) in columns.items():
        cell = Box(box.x + start, box.y, width, box.height)
        if column.key == SHAPE:
            _draw_shape(canvas, cell, row.shape, remark if row.tone else theme.accent)
            continue
        colour = {"state": remark, "watch": theme.accent, "name": theme.figure}.get(column.key)
        colour = theme.of_change(row.cells.get("trend", "")) if column.key == "trend" else colour
        weight = (
            BOLD if column.is_strong else MEDIUM if column.key == "name" or (row.tone and colour) else REGULAR
        )
        canvas.text(
            cell,
            row.cells.get(column.key, ""),
            colour or (theme.figure if column.is_strong else theme.label),
            weight=weight,
            align=column.align,
        )


def _draw_shape(canvas: Canvas, cell: Box, shape: tuple[float, ...] | float, colour: str) -> None:
    if not isinstance(shape, tuple):
        canvas.meter(cell.centred(16), shape, colour)
    elif len(shape) > 1:
        box, top = cell.centred(30), max(*shape, 1)
        step = box.width / (len(shape) - 1)
        canvas.polyline(
            [
                (box.x + place * step, box.bottom - box.height * max(each, 0) / top)
                for place, each in enumerate(shape)
            ],
            colour,
            2.6,
        )
