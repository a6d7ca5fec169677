"""The columns of a long list, and how its rows and headings are drawn."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt

from themes.typeface import BOLD, MEDIUM, REGULAR
from widgets.content.table import Column, Tone
from widgets.kit.canvas import LEFT, RIGHT, Box, Canvas, Style

HEADING_HEIGHT = 50
GUTTER = 22
INSET = 16
_LEAST_WIDE, _USUAL_WIDE, _MOST_WIDE, _LONGEST_BAR = 270, 340, 560, 300
_SORT_MARK_WIDTH = 24


@dataclass(frozen=True)
class ListRow:
    cells: Mapping[str, str]
    tone: Tone | None = None
    # A line through these values, or a bar of this share.
    shape: tuple[float, ...] | float = ()
    is_strong: bool = False


Placed = Mapping[Column, tuple[float, float]]


def place_columns(columns: Sequence[Column], width: float, style: Style) -> Placed:
    """Each column that fits, with its start and width. Those with no `widest` share the spare room."""
    widths = {
        each: max(style.measure(text, weight=BOLD) for text in (*each.widest, each.heading))
        if each.widest
        else _LEAST_WIDE
        for each in columns
    }
    while (spare := width - 2 * INSET - sum(widths.values()) - GUTTER * (len(widths) - 1)) < 0:
        # A name is squeezed a little rather than lose a third column.
        if len(widths) <= (3 if spare > -_LEAST_WIDE / 3 else 2):
            break
        del widths[min(widths, key=lambda each: (each.need, each.key == "name"))]
    wide, bars = (
        [each for each in widths if not each.widest],
        [each for each in widths if each.kind == "shape"],
    )
    # A name stays near its figures however wide the list: bars take the rest, and then the other columns.
    for takers, most in (
        (wide, _USUAL_WIDE),
        (bars, _LONGEST_BAR),
        (wide, _MOST_WIDE),
        (list(widths), math.inf),
    ):
        for count, each in enumerate(takers):
            extra = min(spare / (len(takers) - count), max(most - widths[each], 0))
            widths[each], spare = widths[each] + extra, spare - extra
    placed, x = {}, float(INSET)
    for each, own in widths.items():
        placed[each] = (x, own)
        x += own + GUTTER
    return placed


def draw_headings(canvas: Canvas, box: Box, columns: Placed, sorted_by: str = "", mark: str = "") -> None:
    for column, (start, width) in columns.items():
        cell, is_sorted = Box(box.x + start, box.y, width, box.height), column.key == sorted_by
        colour = canvas.theme.accent if is_sorted else canvas.theme.label
        taken = canvas.text(cell, column.heading, colour, weight=MEDIUM, align=_alignment(column))
        if is_sorted:
            x = cell.x + taken if column.is_text else cell.right - taken - _SORT_MARK_WIDTH
            canvas.text(Box(x, box.y, _SORT_MARK_WIDTH, box.height), mark, colour)


def _alignment(column: Column) -> Qt.AlignmentFlag:
    return LEFT if column.is_text or column.kind == "shape" else RIGHT


def draw_row(
    canvas: Canvas, box: Box, columns: Placed, row: ListRow, *, is_selected: bool, has_focus: bool
) -> None:
    theme = canvas.theme
    remark, tint = canvas.colours_of(row.tone) if row.tone else (theme.label, theme.accent_tint)
    is_tinted = row.tone not in (None, "warning")
    if is_tinted or is_selected:
        canvas.fill(box.inset(top=3, bottom=2), tint if is_tinted else theme.accent_tint, 10)
    else:
        canvas.rule(box.inset(INSET, right=INSET))
    if is_selected:
        canvas.fill(Box(box.x, box.y + 3, 9 if has_focus else 5, box.height - 5), theme.accent, 3)
    for column, (start, width) in columns.items():
        cell = Box(box.x + start, box.y, width, box.height)
        if column.kind == "shape":
            _draw_shape(canvas, cell, row.shape, remark if is_tinted else theme.accent)
            continue
        text, is_strong = row.cells[column.key], column.is_strong or row.is_strong
        own = {"state": remark, "watch": theme.accent, "name": theme.figure}.get(column.key)
        weight = BOLD if is_strong else MEDIUM if column.key == "name" or (row.tone and own) else REGULAR
        colour = theme.of_change(text) if column.kind == "change" else own
        colour = colour or (theme.figure if is_strong else theme.lesser_figure)
        canvas.text(cell, text, colour, weight=weight, align=_alignment(column))


def _draw_shape(canvas: Canvas, cell: Box, shape: tuple[float, ...] | float, colour: str) -> None:
    if not isinstance(shape, tuple):
        canvas.meter(cell.centred(16), shape, colour)
    elif len(shape) > 1:
        # Small swings stay small, and a level line runs through the middle.
        box, middle = cell.centred(30), (max(shape) + min(shape)) / 2
        reach = max(max(shape) - min(shape), 0.4 * abs(middle), 1)
        step = box.width / (len(shape) - 1)
        canvas.polyline(
            [
                (box.x + place * step, box.y + box.height * (0.5 - (each - middle) / reach))
                for place, each in enumerate(shape)
            ],
            colour,
            2.6,
        )
