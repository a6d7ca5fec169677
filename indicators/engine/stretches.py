"""A period and its baseline, split by parts of time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import product

from indicators.engine.local_time import LocalTime
from indicators.engine.span import Span
from indicators.model.business import Baseline, Business
from indicators.model.calendar import ONE_DAY, SLOTS
from indicators.model.last_year import is_leap_day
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
    local: LocalTime | None = None

    def part_of(self, span: Span, *, is_theirs: bool = False) -> Span:
        if not self.key:
            return span
        own, last = set(self.theirs if is_theirs else self.days), span.last
        closed = sorted(own.intersection(span.closed))
        return replace(
            span,
            closed=closed,
            last=last if last and last.day in own else None,
            slot=self.slot,
            local=self.local,
        )


def stretches_of(
    period: Period,
    baseline: Baseline | None,
    by: Sequence[str],
    only: Mapping[str, str],
    business: Business,
    *,
    is_local: bool = False,
) -> list[Stretch]:
    """In order of time. `only` may name a weekday and an hour."""
    names = [each for each in dict.fromkeys([*by, *only]) if each in TIME_PARTS]
    found = (
        _on_local_clocks(period, baseline, names, business)
        if is_local
        else _split(period, baseline, names, business)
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
    pairs = dict(zip(baseline.pairs if baseline else (), ours, strict=False))
    for day in theirs:
        # Their 29 February is in the same week and month as the day before it.
        is_extra = (
            day not in pairs and is_leap_day(day) and baseline and baseline.by_date and "day" not in names
        )
        paired = pairs.get(day - ONE_DAY if is_extra else day)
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


def _on_local_clocks(
    period: Period, baseline: Baseline | None, by: Sequence[str], business: Business
) -> list[Stretch]:
    """Days and weeks stay the business's. A day may have part of the local weekday before or after."""
    if {"weekday", "hour"}.isdisjoint(by):
        return _split(period, baseline, by, business)
    times = product(
        range(len(WEEKDAYS)) if "weekday" in by else [None], range(SLOTS) if "hour" in by else [None]
    )
    clocks = [LocalTime(*each) for each in times]

    def on(whole: Stretch, local: LocalTime) -> Stretch:
        names = {"weekday": WEEKDAYS[local.weekday or 0], "hour": str(local.hour)}
        ours, theirs = (
            tuple(day for day in own if local.weekday is None or (day.weekday() - local.weekday + 2) % 7 <= 4)
            for own in (whole.days, whole.theirs)
        )
        return Stretch(
            {**whole.key, **{each: names[each] for each in by if each in names}}, ours, theirs, local=local
        )

    wholes = _split(period, baseline, [each for each in by if each not in ("weekday", "hour")], business)
    return [on(whole, each) for whole in wholes for each in clocks]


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
