"""Which columns Explore's table has, what their cells say, and how wide they need to be."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from indicators.figures.pivot import Figure, Pivot, Row
from indicators.language import _
from indicators.model.measures import Measure
from themes.typeface import BOLD, MEDIUM
from widgets.content.explore_wording import ExploreWording
from widgets.kit.canvas import Style, as_zeros

GUTTER = 28


@dataclass(frozen=True)
class Column:
    key: str
    headings: tuple[str, str]
    measure: Measure
    shows: Literal["value", "compared", "baseline", "change", "both", "shaded", "heat"]
    place: int | None = None
    width: float = 0


def columns_of(pivot: Pivot, words: ExploreWording) -> list[Column]:
    first, is_heat = pivot.measures[0], pivot.layout.is_chart
    crossed = pivot.crossed[0] if pivot.crossed else None
    shows: Literal["heat", "both", "value"] = "heat" if is_heat else "both" if pivot.has_baseline else "value"
    columns = [
        Column(
            f"column:{crossed.key(cell)[crossed.by[0]]}",
            words.headings(place, is_brief=is_heat),
            first,
            shows,
            place,
        )
        for place, cell in enumerate(pivot.columns)
        if crossed
    ]
    for measure in pivot.measures[:1] if is_heat else pivot.measures:
        title = _("Total") if columns and measure == first else measure.title
        columns.append(Column(f"value:{measure.name}", (title, ""), measure, "value"))
        if pivot.has_baseline and not (is_heat and crossed):
            columns += _sides(pivot, words) if measure == first and not is_heat else ()
            if measure == first or not (measure.is_of_stores or pivot.query.baseline == "target"):
                columns.append(Column(f"change:{measure.name}", (_("Change"), ""), measure, "change"))
    return columns


def _sides(pivot: Pivot, words: ExploreWording) -> list[Column]:
    """The amounts that give the change. Beside crossed columns there is room for only one."""
    first = pivot.measures[0]
    baseline = Column(f"baseline:{first.name}", (words.baseline_heading(), ""), first, "baseline")
    if not pivot.is_compared_in_part:
        return [baseline]
    ours = Column(f"compared:{first.name}", (words.compared_heading(), ""), first, "compared")
    return [] if pivot.crossed else [ours, baseline]


def cell_texts(column: Column, figure: Figure, words: ExploreWording) -> tuple[str, str]:
    """Its value and its change."""
    if column.shows == "change":
        return "", words.change(column.measure, figure)
    shown = {"baseline": figure.baseline, "compared": figure.compared}.get(column.shows, figure.value)
    value = words.listed(column.measure, shown, is_crossed=column.place is not None)
    if column.shows == "heat" and column.measure.kind == "money" and figure.value is not None:
        return words.brief(figure.value), ""
    if column.shows != "both" or figure.baseline is None:
        return value, ""
    return value, words.change(column.measure, figure, 0) if column.measure.kind != "share" else ""


def sized(
    columns: Sequence[Column], rows: Sequence[Row], pivot: Pivot, words: ExploreWording, style: Style
) -> list[Column]:
    """The crossed columns are all as wide, and only some are measured."""

    def width(column: Column) -> float:
        figures = (pivot.figure(each, column.measure, column.place) for each in rows)
        plain = replace(column, shows="value") if column.shows == "both" else column
        texts = {as_zeros("".join(cell_texts(plain, each, words))) for each in figures}
        widest = max(style.measure(each, weight=BOLD) for each in texts) + (style.measure("▼ 000%") + 10) * (
            column.shows == "both"
        )
        return max(
            widest, *(min(style.measure(f"{each} ↓", weight=MEDIUM), 320) for each in column.headings)
        ) + GUTTER / (1 + (column.shows == "heat"))

    crossed = [each for each in columns if each.place is not None]
    common = max(map(width, crossed[:: len(crossed) // 8 + 1]), default=0)
    return [replace(each, width=width(each) if each.place is None else common) for each in columns]
