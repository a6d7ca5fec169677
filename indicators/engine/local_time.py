"""Each store's own clock. The business day stays one span of time for the whole chain."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np

from indicators.arrays import Ints, Mask
from indicators.engine.roster import Roster
from indicators.language import _, ngettext
from indicators.model.calendar import MINUTES, SLOTS, Calendar
from indicators.model.dimensions import Dimensions

# For a store whose list gives a zone and no hours.
_USUAL_HOURS = time(8), time(22)
_MIDDLE_OF_TRADE = 14 * 60


@lru_cache(4096)
def minutes_ahead(zone: str | None, calendar: Calendar, day: date) -> Ints:
    """Of the business's clock, at the start of each slot."""

    def ahead(start: datetime) -> int:
        local = start.replace(tzinfo=calendar.home or calendar.zone).astimezone(ZoneInfo(zone or ""))
        return (local.replace(tzinfo=None) - start) // timedelta(minutes=1)

    return np.array([ahead(calendar.slot_start(day, each)) if zone else 0 for each in range(SLOTS)], np.int64)


def local_minutes(zone: str | None, calendar: Calendar, day: date) -> Ints:
    """The start of each slot, counted from that date's midnight on the local clock."""
    return (np.arange(SLOTS) + calendar.cutoff_hour) * 60 + minutes_ahead(zone, calendar, day)


def ahead_while_trading(zone: str | None, calendar: Calendar, day: date) -> int:
    """On a day when either clock changes, it is that of the local afternoon."""
    slot = np.abs(local_minutes(zone, calendar, day) % MINUTES - _MIDDLE_OF_TRADE).argmin()
    return int(minutes_ahead(zone, calendar, day)[slot])


def stores_ahead(chain: Roster, calendar: Calendar, day: date) -> Ints:
    zones, of_store = chain.zones
    found: Ints = np.array([ahead_while_trading(each, calendar, day) for each in zones], np.int64)[of_store]
    return found


@dataclass(frozen=True)
class LocalTime:
    """A weekday, an hour or both. A zone that is half an hour off counts each hour where it begins."""

    weekday: int | None
    hour: int | None

    def slots(self, chain: Roster, calendar: Calendar, day: date) -> Iterator[tuple[int, Mask]]:
        """Those of that business day which fall in it somewhere, each with the stores where it does."""
        zones, of_store = chain.zones
        days, minutes = np.divmod([local_minutes(each, calendar, day) for each in zones], MINUTES)
        fits = np.ones(days.shape, np.bool_)
        fits &= True if self.hour is None else minutes // 60 == self.hour
        fits &= True if self.weekday is None else (day.weekday() + days) % 7 == self.weekday
        return ((slot, fits[of_store, slot]) for slot in np.flatnonzero(fits.any(axis=0)).tolist())


def cutoff_warning(dimensions: Dimensions, calendar: Calendar, day: date) -> str:
    """If the business day ends while some store is trading, in any season."""
    divided = {}
    for store in dimensions.stores.values():
        hours = (store.opens_at, store.closes_at) if store.opens_at and store.closes_at else None
        if (hours or store.time_zone) and store.is_open_on(day):
            divided[store] = _hours_within(store.time_zone, *(hours or _USUAL_HOURS), calendar, day.year)
    if not (cut := [store.name for store, own in divided.items() if own[0]]):
        return ""
    ends, names = time(calendar.cutoff_hour).isoformat("minutes"), ", ".join(cut[:3])
    text = ngettext(
        "The business day ends at {time}, while {count} store is trading: {names}.",
        "The business day ends at {time}, while {count} stores are trading, such as {names}.",
        len(cut),
        time=ends,
        names=names,
    )
    clear = np.flatnonzero(~np.any(list(divided.values()), axis=0)).tolist()
    if not clear:
        return " ".join([text, _("At every hour, some store is.")])
    hour = calendar.hour_of(min(clear, key=lambda each: min(each, SLOTS - each)))
    return " ".join([text, _("With business.cutoff_hour = {hour}, none would be.", hour=hour)])


@lru_cache(1024)
def _hours_within(zone: str | None, opens: time, closes: time, calendar: Calendar, year: int) -> Mask:
    """By slot. A store that never closes has no better hour than another."""
    start, end = (each.hour * 60 + each.minute for each in (opens, closes))
    # Zones change their clocks on different Sundays.
    days = (date(year, 1, 3) + timedelta(weeks=each) for each in range(52))
    into = (np.array([local_minutes(zone, calendar, each) for each in days]) - start) % MINUTES
    return np.asarray(((into > 0) & (into < (end - start) % MINUTES)).any(axis=0))
