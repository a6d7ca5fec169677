"""A period day by day beside its baseline, and where it is heading."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

import numpy as np

from indicators.arrays import Floats
from indicators.engine.days import Days, once_per_version
from indicators.engine.grouping import grouping_of
from indicators.engine.span import Span
from indicators.engine.summary import Summary, summarise
from indicators.engine.sums import Sums, sums_by_day
from indicators.engine.trading import missing_days, trading_of
from indicators.figures.comparison import growth
from indicators.figures.outlook import outlook_of
from indicators.figures.projection import Projection
from indicators.model.calendar import ONE_DAY
from indicators.model.dimensions import Scope
from indicators.model.measures import Measure
from indicators.model.period import ONE_WEEK, Period, days_from
from indicators.model.query import Query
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
    # Of the measure that is charted, on both days.
    values: tuple[Decimal | None, Decimal | None] = (None, None)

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


def trend_of(
    total: Summary, last_day: Summary | None, measure: Measure | None, *, projects: bool
) -> tuple[Projection | None, Trend]:
    """With the period's close. `last_day` is None if that day has no total."""
    days, period, scope, is_over = total.days, total.period, total.query.scope, total.days.cut.is_whole_day
    sold, outlook = last_day.sales.amounts.item() if last_day else 0, outlook_of(days.slow, scope)
    own = outlook.projection if outlook and sold else None
    # The day's projection is a few seconds older than its total.
    own = own and Projection(*(max(each, sold) for each in vars(own).values()))
    projection, ahead = None, np.zeros(0)
    if projects and (amount := total.sales.amounts.item()):
        rest = _days_ahead(days.slow, scope, period)
        projection, ahead = _period_close(period, amount, rest, None if is_over else (sold, own))
    lines, place = list(_day_lines(days.slow, total.query, measure)), len(period.earlier)
    last = _on_day(last_day.sales, 0, measure) if last_day else (None, None, None)
    lines[place] = replace(
        lines[place],
        amount=last[0],
        net=last[1],
        is_open=not is_over,
        values=(last[2], lines[place].values[1]),
    )
    for place, each in enumerate(ahead.tolist(), len(lines) - len(ahead)):
        lines[place] = replace(lines[place], projected=each)
    missing = missing_days(days, period.days[: len(period.earlier) + (not period.is_one_day)])
    return projection, Trend(tuple(lines), missing, days.unclosed(period.earlier))


@once_per_version
def _days_ahead(days: Days, scope: Scope, period: Period) -> Forecast | None:
    """From the first day that is not over to the period's end."""
    first, business = period.day + ONE_DAY if days.cut.is_whole_day else period.day, days.business
    if first > period.last or period.kind in ("day", "range"):
        return None
    if period.kind == "campaign":
        return _at_the_paired_pace(days, scope, period, first)
    dates = days_from(first - RECENT_DAYS * ONE_DAY, period.last)
    paired = list(map(business.anniversary, dates))
    if not days.knows([each for each in (*dates, *paired) if each < first]):
        return None
    ours, theirs = (sums_by_day(days, scope, each).floats for each in (dates[:RECENT_DAYS], paired))
    weekdays = [np.array([day.weekday() for day in each]) for each in (dates, paired)]
    found, shares = forecast(ours, theirs, *weekdays), _shares_trading(days, scope, dates[RECENT_DAYS:])
    if found is None or shares.min() == 1 or not (plain := forecast(ours, theirs * np.nan, *weekdays)):
        return found
    # Last year's sales may or may not have had the same stores shut.
    return replace(found, days=np.where(shares < 1, np.minimum(found.days, plain.days * shares), found.days))


def _shares_trading(days: Days, scope: Scope, dates: Sequence[date]) -> Floats:
    """Of the last week's sales, those of the stores that no holiday or closure shuts on each day."""
    week = Span(days, days_from(days.book.day - ONE_WEEK, days.book.day - ONE_DAY))
    sold = Sums(days, grouping_of(days.chain, scope, ("id",)), [week]).amounts
    return trading_of(days).shares_trading(dates, sold.astype(np.float64).clip(0))


def _at_the_paired_pace(days: Days, scope: Scope, period: Period, first: date) -> Forecast | None:
    """On its first day there is no pace yet but that day's own, which `_period_close` applies."""
    done = (first - period.first).days
    paired = [days.business.paired_day(each) or date.min for each in period.days]
    ours, theirs = (sums_by_day(days, scope, each).floats for each in (period.days[:done], paired))
    if not (np.concatenate([ours, theirs]) > 0).all():
        return None
    paces = np.log(ours / theirs[:done])
    pace = ours.sum() / theirs[:done].sum() if done else 1
    spread = np.sqrt((((paces - np.log(pace)) ** 2).sum() + 2 * _CAMPAIGN_SPREAD**2) / (done + 1))
    return Forecast(theirs[done:] * pace, float(_CAMPAIGN_REACH * spread))


def _period_close(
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


@once_per_version
def _day_lines(days: Days, query: Query, measure: Measure | None) -> tuple[DayLine, ...]:
    """With nothing yet of the last day's own, nor of those to come."""
    period, baseline = days.period(query), summarise(days, query).baseline
    paired = baseline.pairs if baseline else ()
    ours, theirs = (
        sums_by_day(days, query.scope, [day or date.min for day in each]) for each in (period.earlier, paired)
    )
    if query.like_for_like and (alike := summarise(days, query, ("day",)).alike):
        ours, theirs = alike
    lines = []
    for place, day in enumerate(period.days):
        (amount, net, value), (before, _net, then) = (
            _on_day(each, place, measure) for each in (ours, theirs)
        )
        other = paired[place] if place < len(paired) else None
        was_shut = other and days.empty([other]) and not missing_days(days, [other])
        before = 0 if was_shut and days.business.grain == "day" else before
        lines.append(DayLine(day, amount, net, other, before, None, False, (value, then)))
    return tuple(lines)


def _on_day(sums: Sums, place: int, measure: Measure | None) -> tuple[int | None, int | None, Decimal | None]:
    """Its amount, its net sales and the measure."""
    if place >= len(sums.spans) or not (sums.is_answered[place] or sums.spans[place].last):
        return None, None, None
    return sums.amounts.item(place), sums.net.item(place), sums.value(measure).at(place) if measure else None
