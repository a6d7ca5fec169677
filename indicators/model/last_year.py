"""Which day of last year each day meets."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from functools import lru_cache

from indicators.model.calendar import ONE_DAY
from indicators.model.holidays import year_before

# Whole weeks, so that a Saturday meets a Saturday.
ONE_YEAR = timedelta(days=364)


def same_date(day: date) -> date:
    """29 February has only the 28th."""
    return (day - is_leap_day(day) * ONE_DAY).replace(year=day.year - 1)


def is_leap_day(day: date) -> bool:
    return (day.month, day.day) == (2, 29)


class LastYear:
    def __init__(self, feasts: Mapping[date, date], countries: Sequence[str]) -> None:
        """`feasts` has the days that the user has paired. Where holidays clash, the first country's stand."""
        self._feasts, self._countries = feasts, countries
        # Days that would meet last year's feast take the days that it left, so that none counts twice.
        taken = set(feasts.values())
        displaced = sorted(each + ONE_YEAR for each in taken if each + ONE_YEAR not in feasts)
        left = sorted({each - ONE_YEAR for each in feasts} - taken)
        self._moved = dict(zip(displaced, left, strict=False)) | dict(feasts)
        self._holidays = lru_cache(16)(self._holidays_around)

    def by_weekday(self, day: date) -> date:
        return _around(day, self._holidays(day.year), lambda each: self._moved.get(each, each - ONE_YEAR))

    def by_date(self, day: date) -> date:
        """A holiday moves only within its month, so that a month meets exactly last year's."""
        paired = (*self._holidays(day.year).items(), *self._feasts.items())
        return _around(
            day, {ours: theirs for ours, theirs in paired if ours.month == theirs.month}, same_date
        )

    def anniversary(self, day: date) -> date:
        """The same date, which pay days keep, unless a holiday or a campaign has moved."""
        before = same_date(day)
        if day in self._moved or before in self._feasts.values():
            return self.by_weekday(day)
        return _around(day, self._holidays(day.year), same_date)

    def _holidays_around(self, year: int) -> Mapping[date, date]:
        found, taken = dict[date, date](), set(self._moved.values())
        for country in self._countries:
            for ours, theirs in (
                pair for each in (-1, 0, 1) for pair in year_before(country, year + each).items()
            ):
                if not (ours in found or ours in self._moved or theirs in taken):
                    found[ours] = theirs
                    taken.add(theirs)
        return found


def _around(day: date, paired: Mapping[date, date], usual: Callable[[date], date]) -> date:
    """A day whose usual pair is taken meets the day that the taker left."""
    if day in paired or not paired:
        return paired.get(day) or usual(day)
    takers, found = dict(zip(paired.values(), paired, strict=True)), usual(day)
    while found in takers:
        found = usual(takers.pop(found))
    return found
