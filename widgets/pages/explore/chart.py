"""Explore as a chart: lines over time, or bars."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from indicators.figures.pivot import TOTAL, Figure, Pivot, Row
from indicators.language import _, dotted
from indicators.model.money import SCALE
from indicators.model.period import TIME_PARTS
from indicators.model.query import Query
from indicators.snapshot.snapshot import Snapshot
from themes.typeface import BOLD, MEDIUM
from widgets.content.explore_wording import ExploreWording
from widgets.content.plot import Plot, Points, coarse
from widgets.content.wording import Wording
from widgets.kit.canvas import RIGHT, Box, Canvas
from widgets.kit.chart_view import ChartContent, ChartView, draw_legend
from widgets.kit.view import PADDING, View, card
from widgets.pages.days import measure_axis

_MOST_LINES, _LEAST_BAR, _TALLEST_BAR = 6, 48, 78


def chart_kind(pivot: Pivot) -> Literal["heat", "time", "bars"] | None:
    """None for a table."""
    layout = pivot.layout
    if not layout.is_chart:
        return None
    is_by_time, is_across_time = (
        layout.by[0] in TIME_PARTS if layout.by else False,
        layout.across in TIME_PARTS,
    )
    if layout.across and layout.by and is_by_time == is_across_time:
        return "heat"
    return "time" if is_by_time or is_across_time else "bars" if layout.by else "heat"


class TimeChart(ChartView):
    """One series is bars beside its baseline, and several are lines."""

    def axis_label(self, wording: Wording) -> Callable[[int], str]:
        pivot = wording.snapshot.detail(Pivot)
        return measure_axis(pivot.measures[0] if pivot else None, wording)

    def describe(self, snapshot: Snapshot, wording: Wording) -> ChartContent | None:
        if (pivot := snapshot.detail(Pivot)) is None or chart_kind(pivot) != "time":
            return None
        words, measure, rows = ExploreWording(pivot, wording), pivot.measures[0], pivot.children(TOTAL)
        if words.why_empty():
            return None
        columns = range(len(pivot.columns))
        # The cell of each series at each time.
        series: dict[str, list[tuple[Row, int | None]]]
        if pivot.layout.across in TIME_PARTS:
            times = [own[1] or own[0] for own in map(words.headings, columns)]
            series = {
                words.row_name(row): [(row, each) for each in columns]
                for row in rows[:_MOST_LINES] or [TOTAL]
            }
        else:
            rows = sorted(rows) if pivot.layout.sorted_by else rows
            times = list(map(words.row_name, rows))
            series = {
                words.headings(each)[0]: [(row, each) for row in rows] for each in columns[:_MOST_LINES]
            }
            series = series or {"": [(row, None) for row in rows]}
        figures = {
            name: [pivot.figure(row, measure, column) for row, column in own] for name, own in series.items()
        }
        (first, *others) = figures.values()

        def tip(x: float) -> str:
            if not 0 <= (place := round(x)) < len(times):
                return ""
            return "\n".join(
                [
                    times[place],
                    *(f"{name} {words.tip(measure, own[place])}".strip() for name, own in figures.items()),
                ]
            )

        def link(x: float) -> Query | None:
            if not 0 <= round(x) < len(times):
                return None
            row, column = next(iter(series.values()))[round(x)]
            return pivot.link(TOTAL, column) if pivot.layout.across in TIME_PARTS else pivot.link(row)

        plot = Plot(
            (-0.7, len(times) - 0.3),
            tuple(enumerate(times)),
            () if others else _points(first, 0),
            baseline=() if others else _points(first, 1),
            lines=tuple(_points(each, 0) for each in figures.values()) if others else (),
            least_step=SCALE // 100 if measure.kind == "share" else SCALE,
            tip=tip,
            link=link,
        )
        if others:
            count = len(rows if pivot.layout.across in TIME_PARTS else columns)
            title = dotted(words.title(), _first_of(len(figures), count, words))
            return ChartContent(title, plot, tuple(enumerate(figures))[::-1])
        return ChartContent(words.title(), plot, (("baseline", words.baseline()),) if plot.baseline else ())


def _first_of(shown: int, count: int, words: ExploreWording) -> str:
    return _("the first {count} of {all}", count=shown, all=words.formats.count(count)) * (count > shown)


def _points(figures: list[Figure], part: int) -> Points:
    return tuple(
        (place, coarse(own * SCALE)) for place, each in enumerate(figures) if (own := each[part]) is not None
    )


def draw_bar(canvas: Canvas, box: Box, row: Row, figure: Figure, among: Sequence[Figure]) -> None:
    """With a tick at its baseline."""
    ends, theme = [0, *(own for each in among for own in each[:2] if own is not None)], canvas.theme
    track, reach = box.centred(box.height * 0.5), max(ends) - min(ends) or 1
    zero, end, before = (
        track.x + track.width * ((each or 0) - min(ends)) / reach for each in (0, *figure[:2])
    )
    colour = theme.accent_soft if row.is_others else theme.accent
    canvas.fill(Box(min(zero, end), track.y, abs(end - zero), track.height), colour, 4)
    if figure.baseline is not None:
        canvas.fill(Box(before - 2, track.y - 5, 4, track.height + 10), theme.baseline, 1)


@dataclass(frozen=True)
class BarsContent:
    pivot: Pivot
    title: str
    spelling: str
    words: ExploreWording = field(compare=False)


class BarsPanel(View[BarsContent]):
    def describe(self, snapshot: Snapshot, wording: Wording) -> BarsContent | None:
        if (pivot := snapshot.detail(Pivot)) is None or chart_kind(pivot) != "bars":
            return None
        words = ExploreWording(pivot, wording)
        return (
            None if words.why_empty() else BarsContent(pivot, words.title(), wording.formats.money(1), words)
        )

    def draw(self, canvas: Canvas, box: Box, content: BarsContent) -> None:
        pivot, words, theme, measure = content.pivot, content.words, canvas.theme, content.pivot.measures[0]
        rows, room = pivot.children(TOTAL), max(int((box.height - 90) // _LEAST_BAR), 1)
        note = _first_of(room, len(rows), words)
        body, rows = card(canvas, box, content.title, note).inset(top=10), rows[:room]
        if pivot.has_baseline:
            draw_legend(
                canvas,
                box.inset(box.width / 2, right=PADDING + canvas.measure(note) + 30 * bool(note)).strip(
                    18, 40
                ),
                (("baseline", words.baseline()),),
            )
        figures = [pivot.figure(each, measure) for each in rows]
        texts = [
            (
                words.row_name(row),
                words.value(measure, own.value),
                words.change(measure, own) * pivot.has_baseline,
            )
            for row, own in zip(rows, figures, strict=True)
        ]
        names, values, changes = (
            max(canvas.measure(each, weight=BOLD) for each in own) + 24 for own in zip(*texts, strict=True)
        )
        height, names = min(body.height / len(rows), _TALLEST_BAR), min(names, body.width / 3)
        for place, (row, figure, (name, value, change)) in enumerate(zip(rows, figures, texts, strict=True)):
            line = body.strip(place * height, height)
            canvas.text(line.inset(right=line.width - names + 20), name, theme.figure, weight=MEDIUM)
            draw_bar(canvas, line.inset(names, right=values + changes), row, figure, figures)
            canvas.text(line.inset(right=changes), value, theme.figure, weight=BOLD, align=RIGHT)
            canvas.text(line, change, theme.of_change(change), weight=MEDIUM, align=RIGHT)
            canvas.link(line, pivot.link(row))
