"""Sales by hour against the baseline. The open hour is hatched, and hours to come are empty."""

from collections.abc import Iterable
from functools import partial

from indicators.figures.hours import Hours
from indicators.language import _, dotted
from indicators.model.calendar import SLOTS
from indicators.model.formula import Ratios
from indicators.model.measures import Measure
from indicators.model.money import SCALE
from indicators.model.query import Narrowing
from indicators.snapshot.snapshot import Part, Snapshot
from widgets.content.plot import Plot, Points, coarse
from widgets.content.wording import Wording
from widgets.kit.chart_view import ChartContent, Legend
from widgets.pages.days import DaysPanel


class HoursPanel(DaysPanel):
    """A period that is not kept by the hour is shown by day."""

    part = Part.HOURS

    def describe(self, snapshot: Snapshot, wording: Wording) -> ChartContent | None:
        if (figures := snapshot.figures) is None:
            return None
        hours, chosen, is_one_day = figures.hours, figures.measured.chosen, figures.period.is_one_day
        if hours is None or (chosen and not is_one_day):
            return None if is_one_day else super().describe(snapshot, wording)
        if chosen:
            return _measure_by_hour(chosen, snapshot, hours, wording)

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
            link=partial(_link, hours),
        )
        legend: Legend = (("baseline", wording.baseline(hours.baseline)),) if hours.baseline else ()
        return ChartContent(_("Sales by hour"), plot, legend, wording.gap(hours.gap))


def _link(hours: Hours, place: float) -> Narrowing | None:
    if (hour := next((each for each in hours.elapsed if each.slot == round(place)), None)) is None:
        return None
    return ("day", str(hour.day)) if len(hours.days) > 1 else ("hour", str(hour.hour))


def _measure_by_hour(measure: Measure, snapshot: Snapshot, hours: Hours, wording: Wording) -> ChartContent:
    """An hour in which it is unknown has no bar."""
    assert snapshot.figures is not None
    ours = snapshot.figures.measured.by_slot(measure)
    theirs = snapshot.figures.measured.by_slot(measure, of_baseline=True) if hours.baseline else None

    def points(values: Ratios, slots: Iterable[int]) -> Points:
        return tuple((slot, coarse(values.floats[slot] * SCALE)) for slot in slots if values.bottom[slot])

    def tip(place: float) -> str:
        slot = min(max(round(place), 0), SLOTS - 1)
        hour = snapshot.business.calendar.hour_of(slot)
        return dotted(
            f"{hour:02}:00–{(hour + 1) % SLOTS:02}:00", wording.formats.measure(measure.kind, ours.at(slot))
        )

    plot = Plot(
        (-0.7, SLOTS - 0.3),
        time_labels(hours, snapshot, wording),
        points(ours, (each.slot for each in hours.elapsed if not each.is_open)),
        points(ours, (each.slot for each in hours.elapsed if each.is_open)),
        baseline=points(theirs, range(SLOTS)) if theirs else (),
        tip=tip,
        link=partial(_link, hours),
        least_step=SCALE // 100 if measure.kind == "share" else SCALE,
    )
    legend: Legend = (
        (("baseline", wording.baseline(hours.baseline)),) if hours.baseline and plot.baseline else ()
    )
    total = snapshot.figures.measured.total(measure)
    in_all = (
        None if total is None else _("{total} in all", total=wording.formats.measure(measure.kind, total))
    )
    return ChartContent(dotted(_("{measure} by hour", measure=measure.title), in_all), plot, legend)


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
        lines.append(dotted(amount, (_("still coming in") if any(each.is_open for each in own) else "")))
    if hours.baseline:
        lines.append(
            f"{wording.baseline(hours.baseline)}: "
            f"{formats.money(sum(hours.baseline_amounts[first : slot + 1]), cents=True)}"
        )
    return "\n".join(lines)
