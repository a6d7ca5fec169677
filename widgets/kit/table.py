"""Rows of text under column headings."""

from collections.abc import Sequence
from dataclasses import dataclass

from themes.typeface import BOLD, REGULAR
from widgets.kit.canvas import LEFT, RIGHT, Box, Canvas

ROW_HEIGHT = 42
_GUTTER = 28


@dataclass(frozen=True)
class Row:
    cells: tuple[str, ...]
    is_alarming: bool = False
    is_strong: bool = False


def rows_that_fit(box: Box, headings: Sequence[str]) -> int:
    return max(int((box.height + 6) // ROW_HEIGHT) - any(headings), 1)


def draw_table(
    canvas: Canvas, box: Box, headings: Sequence[str], rows: Sequence[Row], *, wide: int = 0
) -> None:
    """Column `wide` takes the spare room, and those after it are aligned right."""
    theme, lines = canvas.theme, [*([Row(tuple(headings))] if any(headings) else []), *rows]
    widths = [
        min(
            max(
                canvas.measure(line.cells[place], weight=BOLD if line.is_strong else REGULAR)
                for line in lines
            )
            + _GUTTER,
            box.width / 3 if len(headings) > 2 else box.width / 2,
        )
        for place in range(len(headings))
    ]
    widths[wide] += box.width - sum(widths)
    first = widths[0]
    for number, line in enumerate(lines):
        strip, is_heading = box.strip(number * ROW_HEIGHT, ROW_HEIGHT), any(headings) and not number
        if line.is_alarming:
            canvas.fill(strip.inset(-12, 2, -12, 1), theme.alarm_tint, 8)
        elif number:
            canvas.rule(strip)
        colour = theme.label if is_heading else theme.alarm if line.is_alarming else theme.figure
        if len(headings) == 2 and not wide:
            # A long value may use the room that its short label leaves.
            label = canvas.measure(line.cells[0], weight=BOLD) + _GUTTER
            widths = [min(label, first), box.width - min(label, first)]
        for place, (cell, width) in enumerate(zip(line.cells, widths, strict=True)):
            own = Box(strip.x + sum(widths[:place]), strip.y, width, strip.height)
            canvas.text(
                own,
                cell,
                colour,
                weight=BOLD if line.is_strong else REGULAR,
                align=RIGHT if place > wide else LEFT,
            )
