"""Explore as a chart over time. Its other charts are drawn by the grid."""

from collections.abc import Iterator
from dataclasses import replace

from indicators.figures.pivot import TOTAL, Figure, Pivot, Row
from indicators.language import _, dotted
from indicators.model.money import SCALE
from indicators.model.period import TIME_PARTS
from indicators.model.query import Layout, Query
from widgets.content.explore_wording import ExploreWording
from widgets.content.plot import Plot, Points, points
from widgets.content.wording import Wording
from widgets.kit.chart_view import ChartContent, ChartView

_MOST_LINES = 6


def is_over_time(layout: Layout) -> bool:
    """With time on both axes, or on neither, a chart is bars or a heat map."""
    return layout.is_chart and any(each in TIME_PARTS for each in layout.by[:1]) != (
        layout.across in TIME_PARTS
    )


class TimeChart(ChartView):
    """One series is bars beside its baseline, and several are lines."""

    def describe(self, wording: Wording) -> ChartContent | None:
        if (pivot := wording.snapshot.detail(Pivot)) is None or not is_over_time(pivot.layout):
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

        def tip(place: int) -> Iterator[str]:
            yield times[place]
            yield from (f"{name} {words.tip(measure, own[place])}".strip() for name, own in figures.items())

        def link(place: int) -> Query | None:
            row, column = next(iter(series.values()))[place]
            return pivot.link(TOTAL, column) if pivot.layout.across in TIME_PARTS else pivot.link(row)

        plot = Plot(range(len(times)), tuple(enumerate(times)), kind=measure.kind, tip=tip, link=link)
        if not others:
            plot = replace(plot, bars=_points(first, 0), baseline=_points(first, 1))
            return ChartContent(words.title(), plot, words.baseline())
        count = len(rows if pivot.layout.across in TIME_PARTS else columns)
        cut = _("the first {count} of {all}", count=len(figures), all=words.formats.count(count))
        plot = replace(plot, lines=tuple(_points(each, 0) for each in figures.values()))
        return ChartContent(dotted(words.title(), cut * (count > len(figures))), plot, lines=tuple(figures))


def _points(figures: list[Figure], part: int) -> Points:
    return points((place, (own := each[part]) and own * SCALE) for place, each in enumerate(figures))
