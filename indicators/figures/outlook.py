"""How much of the day should be done by now, and where it is heading, from the usual shape of the day."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np

from indicators.figures.cut import Cut, can_cut_inside_hours, share_before
from indicators.figures.projection import Projection, project
from indicators.figures.roster import Roster
from indicators.ledger.catalog import Floats, Mask
from indicators.ledger.daybook import DayBook
from indicators.ledger.indicator_day import IndicatorDay
from indicators.model.business import Business
from indicators.model.contract import REFUNDS, SALES, Indicator


@dataclass(frozen=True, eq=False)
class Outlook:
    """Arrays are in the headline's money, within the scope."""

    indicator: Indicator
    days: tuple[date, ...]
    # By series, summed over `days`: up to the cut, and in all.
    done: Floats
    close: Floats
    projection: Projection | None

    def share_done(self, series: Mask | slice = slice(None)) -> float | None:
        close = float(self.close[series].sum())
        return min(max(float(self.done[series].sum()) / close, 0), 1) if close > 0 else None


def outlook(
    book: DayBook, history: Mapping[date, DayBook], cut: Cut, roster: Roster, business: Business
) -> Outlook | None:
    """None once the day is over, and when no earlier day has the hours to go by."""
    indicator_day = next(book.indicator_days_with(*roster.scope.fields, hours=True), None)
    if indicator_day is None or cut.is_whole_day:
        return None
    indicator = indicator_day.indicator
    known = {day: past for day, past in history.items() if indicator in past.indicator_days}
    days = _days_of_like_shape(book.day, known, business)
    if not days:
        return None
    chosen, axes = roster.in_scope(indicator), roster.axes[indicator]
    in_channel = (axes.channel[:, None] == np.arange(axes.channel.max() + 1)) * chosen[:, None] * 1.0
    net = business.headline == "net"

    def amounts(of: IndicatorDay) -> Floats:
        return (of.grid(SALES, len(axes)) - net * of.grid(REFUNDS, len(axes))).astype(np.float64)

    done, close, before, after = np.zeros(len(axes)), np.zeros(len(axes)), [], []
    for day in days:
        whole = amounts(known[day].indicator_days[indicator])
        part = whole * share_before(known[day], indicator, SALES, cut, roster)
        done, close = done + part.sum(axis=0) * chosen, close + whole.sum(axis=0) * chosen
        before.append(part @ in_channel)
        after.append(whole @ in_channel - before[-1])
    # With no minutes to say otherwise, all of today's open hour came before the cut.
    has_minutes = can_cut_inside_hours(book, indicator)
    share = share_before(book, indicator, SALES, cut, roster)
    today = (amounts(indicator_day) * (share if has_minutes else share > 0)) @ in_channel
    projection = project(today, np.array(before), np.array(after))
    return Outlook(indicator, tuple(days), done, close, projection)


def _days_of_like_shape(day: date, known: Mapping[date, DayBook], business: Business) -> list[date]:
    """A campaign day has a shape of its own, which only its paired day shares."""
    if (paired := business.paired_day(day)) and paired in known:
        return [paired]
    weeks = [each for each in business.usual_days(day) if each in known]
    return weeks or [each.day for each in business.baselines(day) if each.day in known][:1]
