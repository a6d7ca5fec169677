"""The running total against its baseline, target and projection; and the minute pulse."""

from dataclasses import replace
from itertools import accumulate

from indicators.figures.figures import Figures
from indicators.figures.hours import Hours
from indicators.figures.projection import Projection
from indicators.language import _, dotted
from indicators.model.calendar import MINUTES, SLOTS
from indicators.snapshot.snapshot import Part, Snapshot
from widgets.content.plot import Plot, Points, coarse
from widgets.content.wording import Wording
from widgets.kit.chart_view import ChartContent, ChartView, Legend
from widgets.pages.days import day_labels
from widgets.pages.overview.hours import hour_tip, time_labels

_PULSE_MINUTES = 180


class RunningTotalPanel(ChartView):
    part = Part.HOURS

    def describe(self, snapshot: Snapshot, wording: Wording) -> ChartContent | None:
        if (figures := snapshot.figures) is None:
            return None
        if figures.hours:
            plot, gap = _by_hour(figures.hours, figures.projection, snapshot, wording), figures.hours.gap
        elif figures.headline and not figures.period.is_one_day:
            plot, gap = _by_day(figures, wording), 0
        else:
            return None
        if target := figures.target:
            name = _("Target {amount}", amount=wording.formats.round_money(target.target))
            plot = replace(plot, level=(target.target, name))
        legend: Legend = (
            (("baseline", wording.baseline(figures.change.baseline)),)
            if plot.baseline and figures.change
            else ()
        )
        legend += (("band", _("likely close")),) if plot.band else ()
        return ChartContent(_("Running total"), plot, legend, wording.gap(gap))


def _by_day(figures: Figures, wording: Wording) -> Plot:
    lines, close, count = figures.trend.days, figures.projection, len(figures.period.earlier) + 1
    totals = list(accumulate((each.amount or 0 for each in lines[:count]), initial=0))
    theirs = list(accumulate((each.baseline or 0 for each in lines if each.paired), initial=0))
    last = lines[count - 1]
    passed = count - 1 + (min((last.amount or 0) / last.projected, 1) if last.projected else 1)
    rest = {
        place + 1.0: each.projected - (each.amount or 0) for place, each in enumerate(lines) if each.projected
    }

    def tip(x: float) -> str:
        if not 0 <= (place := int(x)) < count:
            return ""
        amount = wording.formats.money(totals[place + 1], cents=True)
        return f"→ {wording.formats.day(lines[place].day)}\n{amount}"

    return Plot(
        (0, len(lines)),
        tuple((place + 0.5, text) for place, text in day_labels([each.day for each in lines], wording)),
        curve=tuple((min(place, passed), coarse(each)) for place, each in enumerate(totals)),
        baseline=tuple(enumerate(theirs)) if any(theirs) else (),
        band=_wedge(passed, totals[-1], rest, close) if close and rest else (),
        tip=tip,
    )


def _by_hour(hours: Hours, close: Projection | None, snapshot: Snapshot, wording: Wording) -> Plot:
    end, totals = len(hours.days) * SLOTS, accumulate(each.amount for each in hours.elapsed)
    curve = (
        (0, 0),
        *(
            (min(each.slot + 1, hours.passed), coarse(total))
            for each, total in zip(hours.elapsed, totals, strict=True)
        ),
    )
    # It rises as the baseline's remaining hours did, so that it levels off at closing time.
    rest = {
        slot + 1.0: max(hours.baseline_amounts[slot], 0) * min(slot + 1 - hours.passed, 1)
        if hours.baseline
        else 0
        for slot in range(int(hours.passed), end)
    }
    return Plot(
        (0, end),
        time_labels(hours, snapshot, wording),
        curve=curve,
        tip=lambda x: hour_tip(int(x), hours, wording, is_running=True),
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

    def describe(self, snapshot: Snapshot, wording: Wording) -> ChartContent | None:
        if (figures := snapshot.figures) is None or (pulse := figures.pulse) is None:
            return None
        end = min(max(-(-len(pulse.amounts) // 30) * 30, _PULSE_MINUTES), MINUTES)
        start, step = (end - _PULSE_MINUTES, 30) if figures.is_provisional else (0, 240)
        hour_of = snapshot.business.calendar.hour_of

        def points(amounts: tuple[int, ...], first: int, last: int) -> Points:
            return tuple(
                (minute + 0.5, coarse(amounts[minute]))
                for minute in range(max(first, start), min(last, len(amounts)))
            )

        def tip(x: float) -> str:
            if not start <= (minute := int(x)) < len(pulse.amounts):
                return ""
            amount = wording.formats.money(pulse.amounts[minute], cents=True)
            return f"{hour_of(minute // 60):02}:{minute % 60:02}\n{amount}"

        plot = Plot(
            (start, end),
            tuple(
                (minute, f"{hour_of(minute // 60):02}:{minute % 60:02}")
                for minute in range(start, end + 1, step)
            ),
            points(pulse.amounts, start, pulse.settled),
            points(pulse.amounts, pulse.settled, end),
            1,
            baseline=points(pulse.baseline_amounts, start, end) if figures.is_provisional else (),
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
        legend: Legend = (
            (("baseline", wording.baseline(figures.change.baseline)),)
            if plot.baseline and figures.change
            else ()
        )
        legend += (("open", _("still coming in")),) if figures.is_provisional else ()
        return ChartContent(_("Sales by minute"), plot, legend)
