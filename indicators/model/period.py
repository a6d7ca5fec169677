"""Periods of business days, and the calendars that bound them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import accumulate
from typing import Literal

from indicators.model.calendar import ONE_DAY

ONE_WEEK = timedelta(weeks=1)
LONGEST_RANGE_DAYS = 3660
PeriodKind = Literal["day", "week", "month", "quarter", "year", "campaign", "range"]
YearBy = Literal["dates", "weekdays"]
CALENDAR_KINDS: tuple[PeriodKind, ...] = ("week", "month", "quarter", "year")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
TIME_PARTS = ("day", *CALENDAR_KINDS, "weekday", "hour")
_NAME = re.compile(r"((?:19|20)\d\d)(?:-([WQ]?)(\d\d?))?")
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}


def days_from(first: date, last: date) -> list[date]:
    return list(map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1)))


@dataclass(frozen=True)
class Period:
    """It runs from `first` to `last`, and is looked at through `day`. Targets know it by its `name`."""

    kind: PeriodKind
    first: date
    day: date
    last: date
    name: str = ""
    # How many days back its previous period lies, where it was opened from a longer one.
    shift: int = 0
    # How its days meet last year's.
    year_by: YearBy = "weekdays"

    @property
    def is_one_day(self) -> bool:
        return self.kind == "day"

    @cached_property
    def days(self) -> Sequence[date]:
        return days_from(self.first, self.last)

    @property
    def earlier(self) -> Sequence[date]:
        return self.days[: (self.day - self.first).days]

    @property
    def later(self) -> Sequence[date]:
        return self.days[(self.day - self.first).days + 1 :]


@dataclass(frozen=True)
class FiscalCalendar:
    # From 0 for Monday, and from 1 for January.
    week_starts: int = 0
    year_starts: int = 1
    # Weeks in each month of a quarter, such as (4, 4, 5). With none, months are the Gregorian ones.
    pattern: tuple[int, ...] = ()
    # Weeks are counted from the start of the fiscal year, and not as ISO 8601 counts them.
    has_own_weeks: bool = False

    def period(self, kind: PeriodKind, day: date) -> Period:
        """The week, month, quarter or year that has that day. A fiscal year is named as it begins."""
        if kind == "week":
            first = self._week_start(day)
            year, week, _weekday = (first + 3 * ONE_DAY).isocalendar()
            if self.has_own_weeks:
                year = next(each for each in range(day.year + 1, 0, -1) if self._year_start(each) <= day)
                week = (first - self._year_start(year)).days // 7 + 1
            return Period(kind, first, day, first + 6 * ONE_DAY, f"{year}-W{week:02}")
        year = next(each for each in range(day.year + 1, 0, -1) if self._months(each)[0] <= day)
        starts, step = self._months(year), _MONTHS_IN[kind]
        place = max(each for each in range(0, 12, step) if starts[each] <= day)
        names = {
            "month": f"{_first_of_month(year, self.year_starts + place):%Y-%m}",
            "quarter": f"{year}-Q{place // 3 + 1}",
        }
        return Period(kind, starts[place], day, starts[place + step] - ONE_DAY, names.get(kind, str(year)))

    def named(self, name: str) -> Period | None:
        """The whole week, month, quarter or year of that name, if there is one."""
        if not (found := _NAME.fullmatch(name)):
            return None
        kind: PeriodKind = (
            "week" if found[2] == "W" else "quarter" if found[2] else "month" if found[3] else "year"
        )
        day = date(int(found[1]) - 1, 12, 1)
        while day.year <= int(found[1]) + 1:
            if (period := self.period(kind, day)).name == name:
                return self.period(kind, period.last)
            day = period.last + ONE_DAY
        return None

    def lacks(self, name: str) -> bool:
        """Whether it looks like one of those names and is none, as week 53 of most years is."""
        return bool(_NAME.fullmatch(name)) and self.named(name) is None

    def _months(self, year: int) -> list[date]:
        """The first day of each, and of the next year. A 53rd week falls in the last month."""
        if not self.pattern:
            return [_first_of_month(year, self.year_starts + each) for each in range(13)]
        first, weeks = self._year_start(year), list(accumulate(self.pattern * 4, initial=0))
        return [*(first + each * ONE_WEEK for each in weeks[:12]), self._year_start(year + 1)]

    def _year_start(self, year: int) -> date:
        """The start of a week that is nearest to the first of the month."""
        return self._week_start(date(year, self.year_starts, 4))

    def _week_start(self, day: date) -> date:
        return day - (day.weekday() - self.week_starts) % 7 * ONE_DAY


def _first_of_month(year: int, month: int) -> date:
    return date(year + (month - 1) // 12, (month - 1) % 12 + 1, 1)
