"""The running total against its baseline, target and projection; and the minute pulse."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate

from indicators.figures.figures import Figures
from indicators.figures.hours import Hours
from indicators.figures.projection import Projection
from indicators.language import _, dotted
from indicators.model.calendar import MINUTES, SLOTS
from indicators.snapshot.snapshot import Part
from widgets.content.plot import Plot, Points, coarse, points
from widgets.content.wording import Wording
from widgets.kit.chart_view import ChartContent, ChartView
from widgets.pages.days import day_labels
from widgets.pages.overview.hours import hour_tip, time_labels

_PULSE_MINUTES = 180


class RunningTotalPanel(ChartView):
    part = Part.HOURS

    def describe(self, wording: Wording) -> ChartContent | None:
        if (figures := wording.figures) is None:
            return None
        if figures.hours:
            plot, gap = _by_hour(figures.hours, figures.projection, wording), figures.hours.gap
        elif figures.headline and not figures.period.is_one_day:
            plot, gap = _by_day(figures, wording), 0
        else:
            return None
        if target := figures.target:
            name = _("Target {amount}", amount=wording.formats.round_money(target.target))
            plot = replace(plot, level=(target.target, name))
        baseline = wording.compared_with()
        return ChartContent(_("Running total"), plot, baseline, _("likely close"), warning=wording.gap(gap))


def _by_day(figures: Figures, wording: Wording) -> Plot:
    lines, close, count = figures.trend.days, figures.projection, len(figures.period.earlier) + 1
    totals = list(accumulate((each.amount or 0 for each in lines[:count]), initial=0))
    theirs = list(accumulate((each.baseline or 0 for each in lines if each.paired), initial=0))
    last = lines[count - 1]
    passed = count - 1 + (min((last.amount or 0) / last.projected, 1) if last.projected else 1)
    rest = {
        place + 1.0: each.projected - (each.amount or 0) for place, each in enumerate(lines) if each.projected
    }

    def tip(place: int) -> Iterator[str]:
        if place < count:
            yield f"→ {wording.formats.day(lines[place].day)}"
            yield wording.formats.money(totals[place + 1], cents=True)

    return Plot(
        range(len(lines)),
        tuple((place + 0.5, text) for place, text in day_labels([each.day for each in lines], wording)),
        is_continuous=True,
        curve=points((min(place, passed), each) for place, each in enumerate(totals)),
        baseline=tuple(enumerate(theirs)) if any(theirs) else (),
        band=_wedge(passed, totals[-1], rest, close) if close and rest else (),
        tip=tip,
    )


def _by_hour(hours: Hours, close: Projection | None, wording: Wording) -> Plot:
    end, totals = len(hours.days) * SLOTS, accumulate(each.amount for each in hours.elapsed)
    ends = (min(each.slot + 1, hours.passed) for each in hours.elapsed)
    curve = points([(0, 0), *zip(ends, totals, strict=True)])
    # It rises as the baseline's remaining hours did, so that it levels off at closing time.
    rest = {
        slot + 1.0: max(hours.baseline_amounts[slot], 0) * min(slot + 1 - hours.passed, 1)
        if hours.baseline
        else 0
        for slot in range(int(hours.passed), end)
    }
    return Plot(
        range(end),
        time_labels(hours, wording),
        curve=curve,
        is_continuous=True,
        tip=partial(hour_tip, hours, wording, is_running=True),
        baseline=tuple(enumerate(accumulate(hours.baseline_amounts, initial=0))) if hours.baseline else (),
        band=_wedge(hours.passed, curve[-1][1], rest, close) if close else (),
    )


def _wedge(
    start: float, total: float, rest: dict[float, float], close: Projection
) -> tuple[tuple[float, float, float], ...]:
    """`rest` has the weight of each step to come, by where it ends."""
    reached = list(accumulate(rest.values() if any(rest.values()) else [1.0] * len(rest)))
    ends = [(end, each / reached[-1]) for end, each in zip(rest, reached, strict=True)]
    return tuple(
        (x, coarse(total + share * (close.low - total)), coarse(total + share * (close.high - total)))
        for x, share in [(start, 0), *ends]
    )


class PulsePanel(ChartView):
    """The last three hours of an open day, or all of one that is over."""

    part = Part.MINUTES

    def describe(self, wording: Wording) -> ChartContent | None:
        if (figures := wording.figures) is None or (pulse := figures.pulse) is None:
            return None
        end = min(max(-(-len(pulse.amounts) // 30) * 30, _PULSE_MINUTES), MINUTES)
        start, step = (end - _PULSE_MINUTES, 30) if figures.is_provisional else (0, 240)

        def part(amounts: tuple[int, ...], first: int, last: int) -> Points:
            minutes = range(max(first, start), min(last, len(amounts)))
            return points((minute + 0.5, amounts[minute]) for minute in minutes)

        def tip(minute: int) -> Iterator[str]:
            if minute < len(pulse.amounts):
                yield wording.minute_of_day(minute)
                yield wording.formats.money(pulse.amounts[minute], cents=True)

        plot = Plot(
            range(start, end),
            tuple((minute, wording.minute_of_day(minute)) for minute in range(start, end + 1, step)),
            part(pulse.amounts, start, pulse.settled),
            part(pulse.amounts, pulse.settled, end),
            1,
            baseline=part(pulse.baseline_amounts, start, end) if figures.is_provisional else (),
            is_continuous=True,
            tip=tip,
            markers=tuple(
                (
                    each.minute,
                    dotted(each.name, "" if each.ratio is None else wording.formats.change(each.ratio)),
                )
                for each in pulse.events
                if start <= each.minute < end
            ),
        )
        coming = _("still coming in") if figures.is_provisional else ""
        return ChartContent(_("Sales by minute"), plot, wording.compared_with(), open=coming)
