"""Sales by hour against the baseline. The open hour is hatched, and hours to come are empty."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from indicators.figures.hours import Hours
from indicators.figures.measured import Measured
from indicators.language import _, dotted
from indicators.model.calendar import SLOTS
from indicators.model.measures import Measure
from indicators.model.money import SCALE
from indicators.model.query import Narrowing
from indicators.snapshot.snapshot import Part
from widgets.content.plot import Plot, points
from widgets.content.wording import Wording, hour_span
from widgets.kit.chart_view import ChartContent
from widgets.pages.days import DaysPanel


class HoursPanel(DaysPanel):
    """A period that is not kept by the hour is shown by day."""

    part = Part.HOURS

    def describe(self, wording: Wording) -> ChartContent | None:
        if (figures := wording.figures) is None:
            return None
        hours, chosen, is_one_day = figures.hours, figures.measured.chosen, figures.period.is_one_day
        if hours is None or (chosen and not is_one_day):
            return None if is_one_day else super().describe(wording)
        plot = Plot(
            range(len(hours.days) * SLOTS),
            time_labels(hours, wording),
            bar_width=0.72 if len(hours.days) < 3 else 1,
            tip=partial(hour_tip, hours, wording, is_running=False),
            link=partial(_link, hours),
        )
        if chosen:
            return _of_measure(chosen, figures.measured, hours, plot, wording)
        plot = _filled(
            plot, hours, {each.slot: each.amount for each in hours.elapsed}, hours.baseline_amounts
        )
        return ChartContent(
            dotted(_("Sales by hour"), wording.clock()),
            plot,
            wording.compared_with(),
            warning=wording.gap(hours.gap),
        )


def _filled(plot: Plot, hours: Hours, ours: Mapping[int, float], theirs: Sequence[float]) -> Plot:
    """An hour whose value is unknown has no bar."""
    return replace(
        plot,
        bars=points((each.slot, ours[each.slot]) for each in hours.elapsed if not each.is_open),
        open_bars=points((each.slot, ours[each.slot]) for each in hours.elapsed if each.is_open),
        baseline=points(enumerate(theirs)),
    )


def _link(hours: Hours, place: int) -> Narrowing | None:
    if (hour := next((each for each in hours.elapsed if each.slot == place), None)) is None:
        return None
    return ("day", str(hour.day)) if len(hours.days) > 1 else ("hour", str(hour.hour))


def _of_measure(
    measure: Measure, measured: Measured, hours: Hours, plot: Plot, wording: Wording
) -> ChartContent:
    formats, ours, total = wording.formats, measured.by_slot(measure), measured.total(measure)
    theirs = (measured.by_slot(measure, of_baseline=True).floats * SCALE).tolist() if hours.baseline else []

    def tip(slot: int) -> Iterator[str]:
        yield dotted(hour_span(wording.hour_of(slot)), formats.measure(measure.kind, ours.at(slot)))

    plot = _filled(plot, hours, dict(enumerate((ours.floats * SCALE).tolist())), theirs)
    in_all = None if total is None else _("{total} in all", total=formats.measure(measure.kind, total))
    title = dotted(_("{measure} by hour", measure=measure.title), in_all, wording.clock())
    return ChartContent(title, replace(plot, kind=measure.kind, tip=tip), wording.compared_with())


def time_labels(hours: Hours, wording: Wording) -> tuple[tuple[float, str], ...]:
    if len(hours.days) > 1:
        return tuple(
            ((number + 0.5) * SLOTS, wording.formats.day_of_month(day))
            for number, day in enumerate(hours.days)
        )
    return tuple((slot, f"{wording.hour_of(slot):02}") for slot in range(0, SLOTS, 4))


def hour_tip(hours: Hours, wording: Wording, slot: int, *, is_running: bool) -> Iterator[str]:
    """One hour's sales or, if `is_running`, the total to its end."""
    formats, first = wording.formats, 0 if is_running else slot
    hour = wording.hour_of(slot % SLOTS)
    when = f"→ {(hour + 1) % SLOTS:02}:00" if is_running else hour_span(hour)
    yield f"{formats.day(hours.days[slot // SLOTS])} {when}"
    if hours.elapsed and slot <= hours.elapsed[-1].slot:
        own = [each for each in hours.elapsed if first <= each.slot <= slot]
        amount = formats.money(sum(each.amount for each in own), cents=True)
        yield dotted(amount, _("still coming in") if any(each.is_open for each in own) else "")
    if hours.baseline:
        theirs = formats.money(sum(hours.baseline_amounts[first : slot + 1]), cents=True)
        yield f"{wording.baseline(hours.baseline)}: {theirs}"
