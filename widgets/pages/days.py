"""Charts by day: a period against its baseline, and the last weeks against what was expected."""

import math
from collections.abc import Callable, Iterable, Sequence
from datetime import date

from indicators.figures.figures import Figures
from indicators.figures.recent import WEEKS, recent_sales
from indicators.figures.trend import DayLine
from indicators.language import _, dotted
from indicators.model.measures import Measure
from indicators.model.money import SCALE, to_decimal
from indicators.model.query import Narrowing
from indicators.snapshot.snapshot import Snapshot
from widgets.content.plot import Plot, Points, coarse
from widgets.content.wording import Wording
from widgets.kit.chart_view import ChartContent, ChartView, Legend

_EACH_DAY_NAMED, _EACH_WEEK_NAMED = 14, 70


class DaysPanel(ChartView):
    def axis_label(self, wording: Wording) -> Callable[[int], str]:
        return measure_axis(wording.figures.measured.chosen if wording.figures else None, wording)

    def describe(self, snapshot: Snapshot, wording: Wording) -> ChartContent | None:
        if (figures := snapshot.figures) is None or figures.headline is None or figures.period.is_one_day:
            return None
        lines, measure, formats = figures.trend.days, figures.measured.chosen, wording.formats
        ours, theirs = _values(figures, measure)
        name = wording.baseline(figures.change.baseline) if figures.change else ""

        def spelled(units: int | None) -> str:
            if measure and units is not None:
                return formats.measure(measure.kind, to_decimal(units))
            return _("no figures") if units is None else formats.money(units, cents=True)

        def tip(x: float) -> str:
            if not 0 <= (place := round(x)) < len(lines):
                return ""
            line, own = lines[place], spelled(ours[place])
            if line.day > figures.day:
                own = (
                    ""
                    if measure or not line.projected
                    else _("about {amount}", amount=formats.rough_money(round(line.projected)))
                )
            paired = f"{formats.day(line.paired, year=True)}: {spelled(theirs[place])}" if line.paired else ""
            return "\n".join(
                filter(
                    None, [formats.day(line.day), dotted(own, _("still coming in") * line.is_open), paired]
                )
            )

        plot = Plot(
            (-0.7, len(lines) - 0.3),
            day_labels([each.day for each in lines], wording),
            _points(None if line.is_open else each for line, each in zip(lines, ours, strict=True)),
            _points(each if line.is_open else None for line, each in zip(lines, ours, strict=True)),
            0.72 if len(lines) <= _EACH_WEEK_NAMED else 1,
            () if measure else _points(each.projected for each in lines),
            baseline=_points(theirs),
            tip=tip,
            link=_link_to([each.day for each in lines if each.day <= figures.day]),
            least_step=SCALE // 100 if measure and measure.kind == "share" else SCALE,
        )
        legend: Legend = (("band", _("still to come")),) if plot.coming_bars else ()
        legend += (("baseline", name),) if plot.baseline else ()
        title = _("{measure} by day", measure=measure.title if measure else wording.basis())
        return ChartContent(title, plot, legend)


class WeeksPanel(ChartView):
    """Whole days only. Expected is what the chain's pace implies, so the whole chain has none."""

    def describe(self, snapshot: Snapshot, wording: Wording) -> ChartContent | None:
        if (figures := snapshot.figures) is None or (recent := figures.recent) is None:
            return None
        roster, formats, shown = figures.roster, wording.formats, slice(-7 * WEEKS, None)
        days, sold = recent.days[shown], recent_sales(figures.total.days.slow, roster.scope)[:, 0].tolist()
        has_expected = snapshot.scope.wanted and not snapshot.scope.has_channels
        due = recent.against_expected(roster.is_covered)[1][shown].tolist() if has_expected else []
        shift = recent.weakness(roster.is_covered) if has_expected else None

        def tip(x: float) -> str:
            if not 0 <= (place := round(x)) < len(days) or math.isnan(sold[place]):
                return ""
            expected = (
                f"{_('expected')}: {formats.rough_money(round(due[place]))}" if due and due[place] > 0 else ""
            )
            return "\n".join(
                filter(None, [formats.day(days[place]), formats.money(round(sold[place])), expected])
            )

        began = days.index(shift.since) - 0.5 if shift and shift.since in days else None
        plot = Plot(
            (-0.7, len(days) - 0.3),
            day_labels(days, wording),
            _points(sold),
            baseline=_points(due),
            markers=((began, _("weak since {day}", day=formats.day(shift.since))),)
            if shift and began
            else (),
            tip=tip,
            link=_link_to(days),
        )
        legend: Legend = (("baseline", _("expected")),) if plot.baseline else ()
        return ChartContent(_("The last {count} weeks", count=WEEKS), plot, legend) if plot.bars else None


def measure_axis(measure: Measure | None, wording: Wording) -> Callable[[int], str]:
    if measure is None or measure.kind == "money":
        return wording.formats.axis_money
    return lambda units: wording.formats.measure(measure.kind, to_decimal(units)).replace(".0%", "%")


def day_labels(days: Sequence[date], wording: Wording) -> tuple[tuple[float, str], ...]:
    if len(days) > _EACH_WEEK_NAMED:
        return tuple((place, wording.formats.month(day)) for place, day in enumerate(days) if day.day == 1)
    step = 1 if len(days) <= _EACH_DAY_NAMED else 7
    return tuple((place, wording.formats.day_of_month(day)) for place, day in enumerate(days))[::step]


def _values(figures: Figures, measure: Measure | None) -> tuple[list[int | None], list[int | None]]:
    """Of each day, and of the day that it pairs with."""
    lines: Sequence[DayLine] = figures.trend.days
    if measure is None:
        return [each.amount for each in lines], [each.baseline for each in lines]
    ours, theirs = (
        [None if each is None else round(each * SCALE) for each in side]
        for side in zip(*(each.values for each in lines), strict=True)
    )
    return ours, theirs


def _points(values: Iterable[float | None]) -> Points:
    return tuple(
        (place, coarse(each))
        for place, each in enumerate(values)
        if each is not None and not math.isnan(each)
    )


def _link_to(days: Sequence[date]) -> Callable[[float], Narrowing | None]:
    return lambda x: ("day", str(days[round(x)])) if 0 <= round(x) < len(days) else None
