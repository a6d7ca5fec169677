"""Sales by hour against the baseline. The open hour is hatched, and hours to come are empty."""

from indicators.calendar import SLOTS
from indicators.figures import Hours
from indicators.snapshot import Snapshot
from themes.language import _
from themes.wording import Wording
from widgets.chart_view import ChartContent, ChartView, Legend
from widgets.plot import Plot, Points, coarse


class HoursPanel(ChartView):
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
