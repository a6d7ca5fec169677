"""Where an open day is heading, from the usual shape of the day."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from indicators.engine.cut import can_cut_inside_hours
from indicators.engine.days import Days, once_per_version
from indicators.engine.usual import (
    hourly_indicator,
    hours_by_channel,
    ids_for_shape,
    is_awaiting_usual_days,
    usual_days,
)
from indicators.figures.projection import Projection, project
from indicators.model.dimensions import Scope


@dataclass(frozen=True)
class Outlook:
    # Those that it goes by.
    days: tuple[date, ...]
    projection: Projection | None


@once_per_version
def outlook_of(days: Days, scope: Scope) -> Outlook | None:
    """None once the day is over, and when no earlier day has the hours to go by."""
    ids = ids_for_shape(days, scope.fields)
    indicator, books = hourly_indicator(days, ids), usual_days(days, ids)
    if indicator is None or not books or days.cut.is_whole_day or scope.hour is not None:
        return None
    if is_awaiting_usual_days(days):
        return None
    whole, shares = np.array([hours_by_channel(days, scope, each, indicator) for each in books]).swapaxes(
        0, 1
    )
    today, share = hours_by_channel(days, scope, days.book, indicator)
    # With no minutes to say otherwise, all of today's open hour came before the cut.
    today *= share if can_cut_inside_hours(days.book, indicator) else share > 0
    return Outlook(tuple(each.day for each in books), project(today, whole * shares, whole * (1 - shares)))
