"""Sales by hour against the baseline. The open hour is hatched, and hours to come are empty."""

from indicators.figures.figures import Hours
from indicators.language import _, dotted
from indicators.model.calendar import SLOTS
from indicators.snapshot.snapshot import Part, Snapshot
from widgets.content.plot import Plot, Points, coarse
from widgets.content.wording import Wording
from widgets.kit.chart_view import ChartContent, ChartView, Legend


class HoursPanel(ChartView):
    part = Part.HOURS

    def describe(self, snapshot: Snapshot, wording: Wording) -> ChartContent | None:
        if snapshot.figures is None or (hours := snapshot.figures.hours) is None:
            return None

        def bars(*, is_open: bool) -> Points:
            return tuple(
                (each.slot, coarse(each.amount)) for each in hours.elapsed if each.is_open is is_open
            )

        plot = Plot(
            (-0.7, len(hours.days) * SLOTS - 0.3),
            time_labels(hours, snapshot, wording),
            bars(is_open=False),
            bars(is_open=True),
            0.72 if len(hours.days) < 3 else 1,
            baseline=tuple(enumerate(hours.baseline_amounts)),
            tip=lambda x: hour_tip(round(x), hours, wording, is_running=False),
        )
        legend: Legend = (("baseline", wording.baseline(hours.baseline)),) if hours.baseline else ()
        return ChartContent(_("Sales by hour"), plot, legend, wording.gap(hours.gap))


def time_labels(hours: Hours, snapshot: Snapshot, wording: Wording) -> tuple[tuple[float, str], ...]:
    if len(hours.days) > 1:
        return tuple(
            ((number + 0.5) * SLOTS, wording.formats.day_of_month(day))
            for number, day in enumerate(hours.days)
        )
    return tuple((slot, f"{snapshot.business.calendar.hour_of(slot):02}") for slot in range(0, SLOTS, 4))


def hour_tip(slot: int, hours: Hours, wording: Wording, *, is_running: bool) -> str:
    """One hour's sales or, if `is_running`, the total to its end."""
    if not 0 <= slot < len(hours.days) * SLOTS:
        return ""
    formats, first = wording.formats, 0 if is_running else slot
    hour = formats.business.calendar.hour_of(slot % SLOTS)
    lines = [
        f"{formats.day(hours.days[slot // SLOTS])} "
        f"{'→ ' if is_running else f'{hour:02}:00–'}{(hour + 1) % SLOTS:02}:00"
    ]
    if hours.elapsed and slot <= hours.elapsed[-1].slot:
        own = [each for each in hours.elapsed if first <= each.slot <= slot]
        amount = formats.money(sum(each.amount for each in own), cents=True)
        lines.append(dotted(amount, _("still coming in") * any(each.is_open for each in own)))
    if hours.baseline:
        lines.append(
            f"{wording.baseline(hours.baseline)}: "
            f"{formats.money(sum(hours.baseline_amounts[first : slot + 1]), cents=True)}"
        )
    return "\n".join(lines)
