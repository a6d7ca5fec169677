"""The running total against its baseline, target and projection; and the minute pulse."""

from itertools import accumulate

from indicators.figures.figures import Hours
from indicators.figures.projection import Projection
from indicators.language import _
from indicators.model.calendar import MINUTES, SLOTS
from indicators.snapshot.snapshot import Part, Snapshot
from widgets.content.plot import Plot, Points, coarse
from widgets.content.wording import Wording
from widgets.kit.chart_view import ChartContent, ChartView, Legend
from widgets.pages.overview.hours import hour_tip, time_labels

_PULSE_MINUTES = 180


class RunningTotalPanel(ChartView):
    part = Part.HOURS

    def describe(self, snapshot: Snapshot, wording: Wording) -> ChartContent | None:
        if (figures := snapshot.figures) is None or (hours := figures.hours) is None:
            return None
        end, totals = len(hours.days) * SLOTS, accumulate(each.amount for each in hours.elapsed)
        curve = (
            (0, 0),
            *(
                (min(each.slot + 1, hours.passed), coarse(total))
                for each, total in zip(hours.elapsed, totals, strict=True)
            ),
        )
        close, target = figures.projection, figures.target
        plot = Plot(
            (0, end),
            time_labels(hours, snapshot, wording),
            curve=curve,
            tip=lambda x: hour_tip(int(x), hours, wording, is_running=True),
            baseline=tuple(enumerate(accumulate(hours.baseline_amounts, initial=0)))
            if hours.baseline
            else (),
            band=_wedge(hours, curve[-1][1], close) if close else (),
            level=(target.target, _("Target {amount}", amount=wording.formats.round_money(target.target)))
            if target
            else None,
        )
        legend: Legend = (("baseline", wording.baseline(hours.baseline)),) if hours.baseline else ()
        legend += (("band", _("likely close")),) if close else ()
        return ChartContent(_("Running total"), plot, legend, wording.gap(hours.gap))


def _wedge(hours: Hours, total: float, close: Projection) -> tuple[tuple[float, float, float], ...]:
    """It rises as the baseline's remaining hours did, so that it levels off at closing time."""
    slots = range(int(hours.passed), len(hours.days) * SLOTS)
    rest = (
        [max(hours.baseline_amounts[slot], 0) * min(slot + 1 - hours.passed, 1) for slot in slots]
        if hours.baseline
        else []
    )
    reached = list(accumulate(rest if any(rest) else [1] * len(slots)))
    ends = [(slot + 1, each / reached[-1]) for slot, each in zip(slots, reached, strict=True)]
    return tuple(
        (x, coarse(total + share * (close.low - total)), coarse(total + share * (close.high - total)))
        for x, share in [(hours.passed, 0), *ends]
    )


class PulsePanel(ChartView):
    """The last three hours of an open day, or all of one that is over."""

    part = Part.MINUTES

    def describe(self, snapshot: Snapshot, wording: Wording) -> ChartContent | None:
        if (figures := snapshot.figures) is None or (pulse := figures.pulse) is None or figures.is_campaign:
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
            markers=tuple(each for each in pulse.events if start <= each[0] < end),
        )
        legend: Legend = (
            (("baseline", wording.baseline(figures.change.baseline)),)
            if plot.baseline and figures.change
            else ()
        )
        legend += (("open", _("still coming in")),) if figures.is_provisional else ()
        return ChartContent(_("Sales by minute"), plot, legend)
