"""How one business counts: its calendar, currency, headline and campaigns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Literal

from indicators.language import _
from indicators.model.calendar import ONE_DAY, Calendar
from indicators.model.last_year import LastYear, is_leap_day
from indicators.model.measures import Measure, Measures
from indicators.model.period import ONE_WEEK, FiscalCalendar, Period, PeriodKind, YearBy, days_from

USUAL_WEEKS = 8
LONGEST_CAMPAIGN_DAYS = 62

BaselineKind = Literal["campaign", "last_week", "yesterday", "last_year", "previous", "target"]
# Two campaigns are this far apart if one is last year's of the other.
ABOUT_A_YEAR = range(300, 431)


@dataclass(frozen=True)
class Campaign:
    name: str
    first_day: date
    last_day: date
    # The first day of the campaign to compare with; the days pair off in order.
    paired_first_day: date | None = None

    @property
    def day(self) -> date:
        return self.first_day

    @property
    def length(self) -> int:
        return (self.last_day - self.first_day).days + 1

    @property
    def days(self) -> list[date]:
        return days_from(self.first_day, self.last_day)

    def fault_beside(self, others: Sequence["Campaign"]) -> str | None:
        if not 0 < self.length <= LONGEST_CAMPAIGN_DAYS:
            return _("A campaign lasts from 1 to {count} days.", count=LONGEST_CAMPAIGN_DAYS)
        if self.paired_first_day and (self.first_day - self.paired_first_day).days < self.length:
            return _("The campaign to compare with must end before this one begins.")
        for each in others:
            if each.name == self.name or (
                each.first_day <= self.last_day and self.first_day <= each.last_day
            ):
                return _("It has the name, or some of the days, of {name}.", name=each.name)
        return None

    def days_before(self, day: date) -> list[date]:
        return [each for each in self.days if each < day]


@dataclass(frozen=True)
class Event:
    """Something that should move sales, such as a coupon drop. `at` is wall-clock time."""

    name: str
    at: datetime

    @property
    def day(self) -> date:
        return self.at.date()


@dataclass(frozen=True)
class Baseline:
    day: date
    kind: BaselineKind
    # For a longer period: the days before that one, and those that pair with the days still to come.
    earlier: tuple[date, ...] = ()
    later: tuple[date, ...] = ()
    # A shorter month has run out, so its last day counts whole whatever the time.
    is_spent: bool = False
    # By dates, the day that each of ours meets. 29 February meets none.
    by_date: tuple[date | None, ...] = ()

    @property
    def days(self) -> tuple[date, ...]:
        return (*self.earlier, self.day)

    @property
    def pairs(self) -> tuple[date | None, ...]:
        """In the order of our days. It may have more or fewer."""
        return self.by_date or (*self.days, *self.later)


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
    fiscal: FiscalCalendar = field(default_factory=FiscalCalendar)
    # Moving feasts. Like a campaign, each is compared with its paired days, but it has no view of its own.
    feasts: tuple[Campaign, ...] = ()
    # That of stores whose list gives none.
    country: str | None = None
    # Those whose holidays meet last year's, the one with most stores first.
    countries: tuple[str, ...] = ()
    # With None, it depends on the period.
    year_by: YearBy | None = None
    # What each of the source's rows is the total of, at the least.
    grain: Literal["day", "week", "month"] = "day"

    @property
    def headline_measure(self) -> Measure:
        return self.measures.by_name["net" if self.headline == "net" else "sales"]

    def with_occasions(self, occasions: Sequence[Campaign | Event]) -> "Business":
        """With those that were set in a window. Where campaigns clash, the settings' own stands."""
        campaigns = list(self.campaigns)
        for each in occasions:
            if isinstance(each, Campaign) and not each.fault_beside(campaigns):
                campaigns.append(each)
        events = (*self.events, *(each for each in occasions if isinstance(each, Event)))
        return replace(self, campaigns=tuple(campaigns), events=events) if occasions else self

    def period(self, kind: PeriodKind, day: date, first: date | None = None) -> Period | None:
        """None if no campaign has that day."""
        if kind == "campaign":
            own = self.campaign_on(day)
            return Period(kind, own.first_day, day, own.last_day, own.name) if own else None
        if kind in ("day", "range"):
            return Period(kind, min(first or day, day) if kind == "range" else day, day, day)
        return self.fiscal.period(kind, day)

    def last_year(self, day: date) -> date:
        """The same weekday, unless a holiday or a campaign has moved."""
        return self._years.by_weekday(day)

    def anniversary(self, day: date) -> date:
        return self._years.anniversary(day)

    @cached_property
    def _years(self) -> LastYear:
        paired = {
            day: day - (each.first_day - each.paired_first_day)
            for each in (*self.feasts, *self.campaigns)
            if each.paired_first_day and (each.first_day - each.paired_first_day).days in ABOUT_A_YEAR
            for day in each.days
        }
        # A week's total stands on one day, whatever holiday the week had.
        return LastYear(paired, self.countries) if self.grain == "day" else LastYear({}, ())

    def baselines_of(self, period: Period) -> list[Baseline]:
        """Best first."""
        if period.shift:
            shifted = _pairing(period, "previous", [each - period.shift * ONE_DAY for each in period.days])
            return [
                *(each for each in self.baselines_of(replace(period, shift=0)) if each.kind != "previous"),
                shifted,
            ]
        if period.is_one_day:
            return [
                self._last_year(period) if each.kind == "last_year" else each
                for each in self.baselines(period.day)
            ]
        if period.kind != "campaign":
            return [self._last_year(period), self._previous(period)]
        paired = list(filter(None, map(self.paired_day, period.days)))
        return [_pairing(period, "campaign", paired)] if paired else []

    def _last_year(self, period: Period) -> Baseline:
        if period.year_by == "weekdays":
            return _pairing(period, "last_year", list(map(self.last_year, period.days)))
        pairs = [
            None if is_leap_day(each) and each != period.first else self._years.by_date(each)
            for each in period.days
        ]
        count = len(period.earlier) + 1
        *earlier, last = filter(None, pairs[:count])
        # Their 29 February belongs to a whole February, and to any days that run on past it.
        whole = [*earlier, last][: len(earlier) + (period.kind == "month" and not period.later)]
        earlier += [each + ONE_DAY for each in whole if is_leap_day(each + ONE_DAY)]
        later = tuple(filter(None, pairs[count:]))
        return Baseline(last, "last_year", tuple(earlier), later, pairs[count - 1] is None, tuple(pairs))

    def _previous(self, period: Period) -> Baseline:
        """To the same point. A range moves back by whole weeks, so that its weekdays meet their own."""
        if period.kind == "range":
            shift = -(-len(period.days) // 7) * ONE_WEEK
            return _pairing(period, "previous", [each - shift for each in period.days])
        before = self.fiscal.period(period.kind, period.first - ONE_DAY)
        if len(period.earlier) < len(before.days) and (period.later or len(period.days) == len(before.days)):
            return _pairing(period, "previous", list(before.days))
        return Baseline(
            before.last, "previous", tuple(before.earlier), is_spent=len(period.earlier) >= len(before.days)
        )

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
        return [*found, Baseline(self.last_year(day), "last_year")]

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


def _pairing(period: Period, kind: BaselineKind, days: list[date]) -> Baseline:
    place = len(period.earlier)
    return Baseline(days[place], kind, tuple(days[:place]), tuple(days[place + 1 :]))
