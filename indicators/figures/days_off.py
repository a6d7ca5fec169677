"""The days off of the stores in view, as a list that people can check."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date

import numpy as np

from indicators.engine.days_off import Off
from indicators.engine.summary import Summary
from indicators.engine.trading import trading_of
from indicators.model.dimensions import Store


@dataclass(frozen=True)
class DaysShut:
    reason: Off
    # A holiday's name, or the reason that a closure gives.
    name: str
    days: tuple[date, ...]
    stores: tuple[Store, ...]
    # Otherwise it was learnt from history.
    is_given: bool


def days_shut(total: Summary) -> list[DaysShut]:
    """Through to the end of the period."""
    trading, roster, closures = (
        trading_of(total.days),
        total.grouping.roster,
        total.days.chain.dimensions.closures,
    )
    found = defaultdict[tuple[Off, str, bool, object], dict[int, list[date]]](dict)
    for day in total.period.days:
        off = trading.off(day) * (roster.is_covered & roster.was_open_on(day))
        for number in np.flatnonzero(off).tolist():
            reason, store = Off(off[number]), roster.stores[number]
            key: tuple[Off, str, bool, object] = reason, "", False, number
            if reason is Off.WEEKDAY:
                key = reason, "", store.closed_weekdays is not None, day.weekday()
            elif reason is Off.HOLIDAY:
                key = reason, "", False, day
            elif reason is Off.CLOSURE:
                own = next(each for each in closures if each.has(day) and each.covers(store))
                key = reason, own.reason, True, own
            found[key].setdefault(number, []).append(day)
    alike = defaultdict[tuple[Off, str, bool, tuple[date, ...]], list[int]](list)
    for (reason, name, is_given, _which), by_store in found.items():
        for number, days in by_store.items():
            alike[reason, name, is_given, tuple(days)].append(number)
    return [
        DaysShut(
            reason,
            (trading.calendar.holiday(stores[0], days[0]) or "") if reason is Off.HOLIDAY else name,
            days,
            tuple(roster.stores[each] for each in stores),
            is_given,
        )
        for (reason, name, is_given, days), stores in alike.items()
    ]
