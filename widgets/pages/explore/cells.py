"""Paints one cell of Explore's table: shaded by its change, as part of a heat map, or as a bar."""

from dataclasses import replace

from indicators.figures.pivot import Figure, Row
from themes.colours import legible, mix
from themes.tokens import Size
from themes.typeface import BOLD, MEDIUM, REGULAR
from widgets.content.explore_wording import ExploreWording, is_rise_good
from widgets.kit.canvas import CENTRE, RIGHT, Box, Canvas
from widgets.pages.explore.columns import Column, cell_texts

# A change of this much has the deepest shade.
_DEEPEST_CHANGE, _DEEPEST_SHADE, _DEEPEST_HEAT = 0.4, 0.24, 0.5


def draw_cell(
    canvas: Canvas, cell: Box, row: Row, column: Column, words: ExploreWording, hottest: float
) -> None:
    theme, figure = canvas.theme, words.pivot.figure(row, column.measure, column.place)
    (value, change), ground = cell_texts(column, figure, words), theme.panel
    if not is_rise_good(column.measure):
        theme = replace(theme, rise=theme.lesser_figure, fall=theme.lesser_figure)
    if column.shows == "heat" and row.depth and hottest > 0:
        ground = mix(ground, theme.accent, _DEEPEST_HEAT * min(max(figure.value or 0, 0) / hottest, 1))
    elif column.shows in ("both", "shaded") and row.depth and figure.change:
        tint = theme.rise if figure.change > 0 else theme.fall
        ground = mix(ground, tint, _DEEPEST_SHADE * min(abs(figure.change) / _DEEPEST_CHANGE, 1))
    if ground != theme.panel:
        canvas.fill(cell.inset(1, 2, 1, 1), ground, 6)
    is_total = column.place is None and column.shows == "value" and column.measure == words.pivot.measures[0]
    weight, line = BOLD if is_total or not row.depth else REGULAR, cell.inset(right=12)
    if column.shows == "heat":
        canvas.text(cell, value * (canvas.measure(value) < cell.width), theme.figure, align=CENTRE)
        return
    colour = legible(theme.of_change(change), ground, theme.figure, 4.5)
    canvas.text(line, change, colour, weight=MEDIUM if column.shows == "change" else REGULAR, align=RIGHT)
    line = line.inset(right=canvas.measure("▼ 000%") + 10) if column.shows == "both" else line
    canvas.text(
        line,
        value,
        theme.lesser_figure if column.shows in ("compared", "baseline") else theme.figure,
        Size.BODY,
        weight,
        RIGHT,
    )


def draw_bar(canvas: Canvas, box: Box, row: Row, figure: Figure, ends: tuple[float, float]) -> None:
    """With a tick at its baseline. The part that is not compared with it is paler."""
    theme, track, (low, high) = canvas.theme, box.centred(box.height * 0.5), ends
    compared = figure.value if figure.compared is None else figure.compared
    zero, end, before, middle = (
        track.x + track.width * ((each or 0) - low) / (high - low or 1) for each in (0, *figure[:2], compared)
    )
    for reach, colour in [(end, theme.accent_soft), *[(middle, theme.accent)] * (not row.is_others)]:
        canvas.fill(Box(min(zero, reach), track.y, abs(reach - zero), track.height), colour, 4)
    if figure.baseline is not None:
        canvas.fill(Box(before - 2, track.y - 5, 4, track.height + 10), theme.baseline, 1)
