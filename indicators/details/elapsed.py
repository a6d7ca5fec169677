"""Products have no hours, so a baseline day is cut by how much of each channel's day had gone by."""

import numpy as np

from indicators.figures.cut import Cut, sum_through
from indicators.figures.roster import Roster
from indicators.ledger.daybook import DayBook
from indicators.model.calendar import Calendar
from indicators.model.contract import CHANNEL, SALES


def shares_elapsed(
    today: DayBook, baseline: DayBook, roster: Roster, calendar: Calendar
) -> dict[str, float] | None:
    if (indicator_day := next(baseline.indicator_days_with(CHANNEL, hours=True), None)) is None:
        return None
    axes, chosen = roster.axes[indicator_day.indicator], roster.in_scope(indicator_day.indicator)
    so_far = sum_through(baseline, indicator_day, SALES, Cut.of(today, roster, calendar), roster)
    parts, wholes = (
        np.bincount(axes.channel, each * chosen, len(roster.channels))
        for each in (so_far, indicator_day.by_series(SALES, len(axes)))
    )
    return {
        channel.id: float(part / whole)
        for channel, part, whole in zip(roster.channels, parts, wholes, strict=True)
        if whole > 0
    }
