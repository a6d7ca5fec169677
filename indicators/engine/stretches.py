"""A period and its baseline, split by parts of time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from indicators.engine.span import Span
from indicators.model.business import Baseline, Business
from indicators.model.calendar import SLOTS
from indicators.model.period import CALENDAR_KINDS, TIME_PARTS, WEEKDAYS, Period


@dataclass(frozen=True, eq=False)
class Stretch:
    # A part is None for the days of a longer baseline that pair with none of ours.
    key: Mapping[str, str | None]
    # Ours that have begun, and theirs.
    days: tuple[date, ...]
    theirs: tuple[date, ...]
    # Its days as a period of their own, which a click on it opens and whose target it has.
    period: Period | None = None
    slot: int | None = None

    def part_of(self, span: Span, *, is_theirs: bool = False) -> Span:
        if not self.key:
            return span
        own, last = set(self.theirs if is_theirs else self.days), span.last
        closed = sorted(own.intersection(span.closed))
        return replace(span, closed=closed, last=last if last and last.day in own else None, slot=self.slot)


def stretches_of(
    period: Period, baseline: Baseline | None, by: Sequence[str], only: Mapping[str, str], business: Business
) -> list[Stretch]:
    """In order of time. `only` may name a weekday and an hour."""
    found = _split(
        period, baseline, [each for each in dict.fromkeys([*by, *only]) if each in TIME_PARTS], business
    )
    kept = [each for each in found if only.items() <= each.key.items()]
    return kept or [Stretch(dict.fromkeys((*by, *only)), (), ())]


def _split(period: Period, baseline: Baseline | None, by: Sequence[str], business: Business) -> list[Stretch]:
    """A weekday meets the same weekday, and any other part meets its paired days."""
    ours, theirs = (*period.earlier, period.day), baseline.days if baseline else ()
    if not by:
        return [Stretch({}, ours, theirs, period)]
    names = [each for each in by if each != "hour"]
    found = defaultdict[tuple[str | None, ...], tuple[list[date], list[date]]](lambda: ([], []))
    for day in ours:
        found[tuple(_part(each, day, business) for each in names)][0].append(day)
    for place, day in enumerate(theirs):
        paired = ours[place] if place < len(ours) else None
        days = (day if each == "weekday" else paired for each in names)
        found[
            tuple(_part(each, own, business) if own else None for each, own in zip(names, days, strict=True))
        ][1].append(day)
    whole_days = [
        Stretch(
            dict(zip(names, key, strict=True)),
            tuple(own),
            tuple(other),
            _period(names, own, period, business),
        )
        for key, (own, other) in found.items()
    ]
    if "hour" not in by:
        return whole_days
    return [
        replace(each, key={**each.key, "hour": str(business.calendar.hour_of(slot))}, slot=slot)
        for each in whole_days
        for slot in range(SLOTS)
    ]


def _part(name: str, day: date, business: Business) -> str:
    if name == "weekday":
        return WEEKDAYS[day.weekday()]
    return next((business.fiscal.period(each, day).name for each in CALENDAR_KINDS if each == name), str(day))


def _period(names: Sequence[str], days: Sequence[date], whole: Period, business: Business) -> Period | None:
    """None for days that do not follow one another."""
    if not names:
        return whole
    if not days or (days[-1] - days[0]).days >= len(days):
        return None
    if "day" in names or "weekday" in names:
        return Period("day", days[0], days[0], days[0])
    for own in (business.fiscal.period(each, days[-1]) for each in CALENDAR_KINDS if each in names):
        if own.first == days[0] and own.last <= whole.last and (own.last == own.day or own.day == whole.day):
            return own
    return Period("range", days[0], days[-1], days[-1])
