"""Charts by day: a period against its baseline, and the last weeks against what was expected."""

import math
from collections.abc import Iterator, Sequence
from datetime import date

from indicators.figures.figures import Figures
from indicators.figures.recent import WEEKS, recent_sales
from indicators.figures.trend import DayLine
from indicators.language import _, dotted
from indicators.model.measures import Measure
from indicators.model.money import SCALE, to_decimal
from widgets.content.plot import Plot, points
from widgets.content.wording import Wording
from widgets.kit.chart_view import ChartContent, ChartView

_EACH_DAY_NAMED, _EACH_WEEK_NAMED = 14, 70


class DaysPanel(ChartView):
    def describe(self, wording: Wording) -> ChartContent | None:
        if (figures := wording.figures) is None or figures.headline is None or figures.period.is_one_day:
            return None
        lines, measure, formats = figures.trend.days, figures.measured.chosen, wording.formats
        ours, theirs = _values(figures, measure)

        def spelled(units: int | None) -> str:
            if measure and units is not None:
                return formats.measure(measure.kind, to_decimal(units))
            return _("no figures") if units is None else formats.money(units, cents=True)

        def tip(place: int) -> Iterator[str]:
            line = lines[place]
            yield formats.day(line.day)
            if line.day <= figures.day:
                yield dotted(spelled(ours[place]), _("still coming in") * line.is_open)
            elif line.projected and not measure:
                yield _("about {amount}", amount=formats.rough_money(round(line.projected)))
            if line.paired:
                yield f"{formats.day(line.paired, year=True)}: {spelled(theirs[place])}"

        plot = Plot(
            range(len(lines)),
            day_labels([each.day for each in lines], wording),
            points(each for each in enumerate(ours) if not lines[each[0]].is_open),
            points(each for each in enumerate(ours) if lines[each[0]].is_open),
            0.72 if len(lines) <= _EACH_WEEK_NAMED else 1,
            () if measure else points(enumerate(each.projected for each in lines)),
            baseline=points(enumerate(theirs)),
            kind=measure.kind if measure else "money",
            tip=tip,
            link=lambda place: ("day", str(day)) if (day := lines[place].day) <= figures.day else None,
        )
        title = _("{measure} by day", measure=measure.title if measure else wording.basis())
        return ChartContent(title, plot, wording.compared_with(), _("still to come"))


class WeeksPanel(ChartView):
    """Whole days only. Expected is what the chain's pace implies, so the whole chain has none."""

    def describe(self, wording: Wording) -> ChartContent | None:
        if (figures := wording.figures) is None or (recent := figures.recent) is None:
            return None
        roster, formats, shown = figures.roster, wording.formats, slice(-7 * WEEKS, None)
        days, sold = recent.days[shown], recent_sales(figures.total.days.slow, roster.scope)[:, 0].tolist()
        has_expected = wording.snapshot.scope.wanted and not wording.snapshot.scope.has_channels
        due = recent.against_expected(roster.is_covered)[1][shown].tolist() if has_expected else []
        shift = recent.weakness(roster.is_covered) if has_expected else None

        def tip(place: int) -> Iterator[str]:
            if not math.isnan(sold[place]):
                yield from (formats.day(days[place]), formats.money(round(sold[place])))
                if due and due[place] > 0:
                    yield f"{_('expected')}: {formats.rough_money(round(due[place]))}"

        began = days.index(shift.since) - 0.5 if shift and shift.since in days else None
        plot = Plot(
            range(len(days)),
            day_labels(days, wording),
            points(enumerate(sold)),
            baseline=points(enumerate(due)),
            markers=((began, _("weak since {day}", day=formats.day(shift.since))),)
            if shift and began
            else (),
            tip=tip,
            link=lambda place: ("day", str(days[place])),
        )
        title = _("The last {count} weeks", count=WEEKS)
        return ChartContent(title, plot, _("expected")) if plot.bars else None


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
