"""How one business counts: its calendar, currency, headline and campaigns."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal

from indicators.calendar import ONE_DAY, Calendar

USUAL_WEEKS = 8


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

    def days_before(self, day: date) -> list[date]:
        return [self.first_day + n * ONE_DAY for n in range((day - self.first_day).days)]


@dataclass(frozen=True)
class Baseline:
    day: date
    kind: Literal["campaign", "last_week", "yesterday"]


@dataclass(frozen=True)
class Business:
    calendar: Calendar = field(default_factory=Calendar)
    name: str = "Sales"
    currency: str | None = None
    headline: Literal["net", "paid"] = "net"
    campaigns: tuple[Campaign, ...] = ()
    trading_hours: tuple[int, int] = (0, 24)

    def campaign_on(self, day: date) -> Campaign | None:
        return next((each for each in self.campaigns if each.first_day <= day <= each.last_day), None)

    def members_are_new_from(self, day: date) -> date:
        campaign = self.campaign_on(day)
        return campaign.first_day if campaign else day

    def baselines(self, day: date) -> list[Baseline]:
        """Days to compare with, best first."""
        found = [Baseline(day - timedelta(weeks=1), "last_week"), Baseline(day - ONE_DAY, "yesterday")]
        campaign = self.campaign_on(day)
        if campaign and campaign.paired_first_day:
            found.insert(0, Baseline(campaign.paired_first_day + (day - campaign.first_day), "campaign"))
        return found

    def usual_days(self, day: date) -> list[date]:
        """The same weekday in earlier weeks, newest first."""
        return [day - timedelta(weeks=weeks) for weeks in range(1, USUAL_WEEKS + 1)]

    def history_for(self, day: date) -> list[date]:
        """Every earlier day that a view of `day` draws on, most needed first."""
        campaign = self.campaign_on(day)
        days = [baseline.day for baseline in self.baselines(day)] + self.usual_days(day)
        return list(dict.fromkeys(days + (campaign.days_before(day) if campaign else [])))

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
