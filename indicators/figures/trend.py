"""A period day by day beside its baseline, and where it is heading."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import numpy as np

from indicators.figures.comparison import growth
from indicators.figures.past import Past
from indicators.figures.projection import Projection
from indicators.ledger.catalog import Floats
from indicators.model.business import Baseline, Business
from indicators.model.calendar import ONE_DAY
from indicators.model.measures import Measure
from indicators.model.period import Period, days_from
from indicators.trends.close import RECENT_DAYS, Forecast, forecast

# A campaign's days to come may stray this far from its pace so far, before its own days say more.
_CAMPAIGN_SPREAD, _CAMPAIGN_REACH = 0.08, 1.28


@dataclass(frozen=True)
class DayLine:
    day: date
    # None for a day with no figures, or one that is to come.
    amount: int | None
    net: int | None
    # The day that it pairs with, and all of that day's sales.
    paired: date | None
    baseline: int | None
    # For a day that is not over.
    projected: float | None
    is_open: bool

    @property
    def change(self) -> float | None:
        """Only of a whole day on a whole day."""
        return None if self.is_open or self.amount is None else growth(self.amount, self.baseline or 0)


@dataclass(frozen=True, eq=False)
class Trend:
    """`days` run to the period's end."""

    days: tuple[DayLine, ...]
    missing: tuple[date, ...]
    unclosed: tuple[date, ...]
    # Of a measure, on any day that is known.
    value_on: Callable[[Measure, date], Decimal | None]


def days_ahead(period: Period, past: Past, business: Business, *, is_over: bool) -> Forecast | None:
    """From the first day that is not over to the period's end."""
    first = period.day + ONE_DAY if is_over else period.day
    if first > period.last or period.kind in ("day", "range"):
        return None
    if period.kind == "campaign":
        return _at_the_paired_pace(period, first, past, business)
    days = days_from(first - RECENT_DAYS * ONE_DAY, period.last)
    theirs = list(map(business.anniversary, days))
    if not past.knows([each for each in (*days, *theirs) if each < first]):
        return None
    weekdays = (np.array([day.weekday() for day in each]) for each in (days, theirs))
    return forecast(past.amounts(days[:RECENT_DAYS]), past.amounts(theirs), *weekdays)


def _at_the_paired_pace(period: Period, first: date, past: Past, business: Business) -> Forecast | None:
    """On its first day there is no pace yet but that day's own, which `period_close` applies."""
    done = (first - period.first).days
    ours = past.amounts(period.days[:done])
    theirs = past.amounts([business.paired_day(each) or date.min for each in period.days])
    if not (np.concatenate([ours, theirs]) > 0).all():
        return None
    paces = np.log(ours / theirs[:done])
    pace = ours.sum() / theirs[:done].sum() if done else 1
    spread = np.sqrt((((paces - np.log(pace)) ** 2).sum() + 2 * _CAMPAIGN_SPREAD**2) / (done + 1))
    return Forecast(theirs[done:] * pace, float(_CAMPAIGN_REACH * spread))


def period_close(
    period: Period, sold: int, ahead: Forecast | None, today: tuple[int, Projection | None] | None
) -> tuple[Projection | None, Floats]:
    """With each day that is not over. `today` is an open last day's sales and its own projection."""
    if today and (own := today[1]) and not period.later:
        before = sold - today[0]
        return Projection(own.low + before, own.mid + before, own.high + before), np.array([float(own.mid)])
    is_first_day = period.kind == "campaign" and not period.earlier
    if ahead is None or (today and is_first_day and not today[1]):
        return None, np.zeros(0)
    days, doubt = ahead.days.copy(), 0.0
    if today:
        if own := today[1]:
            days *= own.mid / days[0] if is_first_day else 1
            days[0], doubt = own.mid, (own.high - own.low) / 2
        days[0] = max(days[0], today[0])
    rest = days.sum() - (today[0] if today else 0)
    reach = np.hypot(ahead.reach * (days[1:].sum() if doubt else rest), doubt)
    return Projection(*(round(sold + max(rest + each, 0)) for each in (-reach, 0, reach))), days


def day_lines(
    period: Period,
    last: tuple[int, int] | None,
    baseline: Baseline | None,
    past: Past,
    projected: Floats,
    *,
    is_over: bool,
) -> tuple[DayLine, ...]:
    """`last` is the last day's amount and its net. `projected` ends with the period."""
    paired = dict(zip(period.days, (*baseline.days, *baseline.later) if baseline else (), strict=False))
    coming = dict(zip(period.days[::-1], projected[::-1].tolist(), strict=False))
    sold = {each: (past.amount(each), past.amount(each, is_net=True)) for each in period.earlier}
    return tuple(
        DayLine(
            day,
            *(last if last and day == period.day else sold.get(day, (None, None))),
            paired.get(day),
            past.amount(paired[day]) if day in paired else None,
            coming.get(day),
            day == period.day and not is_over,
        )
        for day in period.days
    )
