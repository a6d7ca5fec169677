"""How one business counts: its calendar, currency, headline and campaigns."""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Literal

from indicators.model.calendar import ONE_DAY, Calendar
from indicators.model.measures import Measures

USUAL_WEEKS = 8
ONE_WEEK = timedelta(weeks=1)
# Whole weeks, so that a Saturday meets a Saturday.
ONE_YEAR = timedelta(days=364)

BaselineKind = Literal["campaign", "last_week", "yesterday", "last_year"]


@dataclass(frozen=True)
class Campaign:
    name: str
    first_day: date
    last_day: date
    # The first day of the campaign to compare with; the days pair off in order.
    paired_first_day: date | None = None

    @property
    def length(self) -> int:
        return (self.last_day - self.first_day).days + 1

    @property
    def days(self) -> list[date]:
        return [self.first_day + number * ONE_DAY for number in range(self.length)]

    def days_before(self, day: date) -> list[date]:
        return [each for each in self.days if each < day]


@dataclass(frozen=True)
class Event:
    """Something that should move sales, such as a coupon drop. `at` is wall-clock time."""

    name: str
    at: datetime


@dataclass(frozen=True)
class Baseline:
    day: date
    kind: BaselineKind


@dataclass(frozen=True)
class Business:
    calendar: Calendar = field(default_factory=Calendar)
    name: str = "Sales"
    currency: str | None = None
    headline: Literal["net", "paid"] = "net"
    campaigns: tuple[Campaign, ...] = ()
    trading_hours: tuple[int, int] = (0, 24)
    events: tuple[Event, ...] = ()
    # Attributes of stores, from the widest.
    hierarchy: tuple[str, ...] = ("region", "city")
    measures: Measures = field(default_factory=Measures)

    def campaign_on(self, day: date) -> Campaign | None:
        return next((each for each in self.campaigns if each.first_day <= day <= each.last_day), None)

    def members_are_new_from(self, day: date) -> date:
        campaign = self.campaign_on(day)
        return campaign.first_day if campaign else day

    def baselines(self, day: date) -> list[Baseline]:
        """Days to compare with, best first."""
        found = [Baseline(day - ONE_WEEK, "last_week"), Baseline(day - ONE_DAY, "yesterday")]
        if paired := self.paired_day(day):
            return [Baseline(paired, "campaign"), *found]
        return [*found, Baseline(day - ONE_YEAR, "last_year")]

    def paired_day(self, day: date) -> date | None:
        campaign = self.campaign_on(day)
        if campaign is None or campaign.paired_first_day is None:
            return None
        return campaign.paired_first_day + (day - campaign.first_day)

    def usual_days(self, day: date) -> list[date]:
        """The same weekday in earlier weeks, newest first."""
        return [day - timedelta(weeks=weeks) for weeks in range(1, USUAL_WEEKS + 1)]

    @staticmethod
    def trend_days(day: date) -> tuple[date, date]:
        """The day before, and that weekday a week earlier: together they show a store's latest trend."""
        return day - ONE_DAY, day - ONE_DAY - ONE_WEEK

    def history_for(self, day: date, *, whole_campaign: bool = False) -> list[date]:
        """Every earlier day that a view of `day` draws on, most needed first."""
        days = [baseline.day for baseline in self.baselines(day)]
        days += [*self.usual_days(day), *self.trend_days(day)]
        if campaign := self.campaign_on(day):
            days += campaign.days_before(day)
            days += filter(None, map(self.paired_day, campaign.days if whole_campaign else ()))
        return [each for each in dict.fromkeys(days) if each != day]

    def trading_seconds(self, start: int, end: int) -> float:
        """How much of the time between two instants fell in trading hours, looking back two days at most."""
        opens, closes = self.trading_hours
        length = timedelta(hours=(closes - opens) % 24 or 24)
        today = self.calendar.day_of(end)
        total = 0
        for days_back in range(-1, 3):
            opening = self.calendar.slot_start(today - days_back * ONE_DAY, opens - self.calendar.cutoff_hour)
            begins, ends = self.calendar.instant(opening), self.calendar.instant(opening + length)
            total += max(0, min(end, ends) - max(start, begins))
        return total / 1000
