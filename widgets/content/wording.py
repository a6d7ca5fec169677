"""The words for the figures in view, which screens and the text report share."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from indicators.engine.local_time import stores_ahead
from indicators.figures.comparison import Change, LikeForLike
from indicators.language import _, dotted, ngettext
from indicators.model.business import Baseline
from indicators.model.contract import RouteName
from indicators.model.dimensions import OF_PRODUCT, Dimensions, Group, Scope
from indicators.model.measures import Measure
from indicators.model.period import CALENDAR_KINDS, PeriodKind
from indicators.model.query import SWITCHES
from indicators.snapshot.snapshot import Snapshot
from themes.visitors import formats_of

_MOST_NAMED = 2


def route_name(route: RouteName) -> str:
    return {
        RouteName.STREAM: "Kafka",
        RouteName.TABLES: _("Database"),
        RouteName.STANDBY: _("Standby"),
        RouteName.FILE: _("File"),
    }[route]


def group_name(group: Group) -> str:
    return {Group.ONLINE: _("Online"), Group.OFFLINE: _("Offline"), Group.OTHER: _("Other")}[group]


def period_name(kind: PeriodKind) -> str:
    return {
        "week": _("Week to date"),
        "month": _("Month to date"),
        "quarter": _("Quarter to date"),
        "year": _("Year to date"),
        "campaign": _("Campaign"),
    }.get(kind, "")


def switch_name(name: str) -> str:
    return {
        "like_for_like": _("Like for like"),
        "constant_currency": _("Constant currency"),
        "local_currency": _("Local currency"),
        "local_time": _("Local time"),
    }[name]


def hour_span(hour: int) -> str:
    return f"{hour:02}:00–{(hour + 1) % 24:02}:00"


def ranking_title(group: Group, *, is_alone: bool) -> str:
    other = _("Top stores") if is_alone else _("Other stores")
    return {Group.ONLINE: _("Online stores"), Group.OFFLINE: _("Offline stores")}.get(group, other)


class Wording:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self._status, self.figures = snapshot, snapshot.status, snapshot.figures
        self.stores = self.figures.stores if self.figures else None
        self.formats = formats_of(snapshot)

    def time(self, instant: int) -> str:
        return self.formats.time(instant, on=self.snapshot.day)

    def minute_of_day(self, minute: int) -> str:
        return f"{self.snapshot.business.calendar.hour_of(minute // 60):02}:{minute % 60:02}"

    def moment(self, instant: int) -> str:
        return self.formats.time(
            instant, seconds=True, on=self.snapshot.business.calendar.day_of(self._status.now)
        )

    def timestamp(self, instant: int) -> str:
        """In ISO 8601. A file's times are taken as written, in no known zone."""
        wall = self.snapshot.business.calendar.wall(instant)
        return (wall.replace(tzinfo=None) if self._status.route is RouteName.FILE else wall).isoformat(
            timespec="seconds"
        )

    def about_measure(self, measure: Measure, value: Decimal | None) -> str:
        """Why it is unknown, or what it was on the baseline day."""
        figures = self.snapshot.figures
        if value is None:
            has_sales = bool(figures and figures.headline and figures.headline.totals.sales)
            return _("Not known for all sales") if has_sales else ""
        if not (figures and figures.change and figures.change.reason not in ("no_figures", "fragment")):
            return ""
        before = self.formats.measure(measure.kind, figures.measured.before(measure))
        days = figures.change.baseline.days
        return _("All of {day}: {value}", day=self.formats.days(min(days), max(days)), value=before)

    def period_and_scope(self) -> str:
        return " · ".join([self.period(), *self.filters()])

    def period(self) -> str:
        snapshot, campaign = self.snapshot, self.snapshot.business.campaign_on(self.snapshot.day)
        day = self.formats.day(snapshot.day, year=not snapshot.is_today)
        if (period := snapshot.period).kind not in ("day", "campaign"):
            days = self.formats.days(period.first, period.day, year=not snapshot.is_today)
            return dotted(days, period_name(period.kind) if period.later or snapshot.is_today else "")
        if campaign is None:
            return day
        name = "" if campaign.name == snapshot.business.name else f"{campaign.name} "
        number = (snapshot.day - campaign.first_day).days + 1
        if period.kind == "campaign":
            return f"{self.formats.days(campaign.first_day, snapshot.day)} · {name}" + _(
                "{number} of {length} days", number=number, length=campaign.length
            )
        return f"{day} · {name}" + _("day {number} of {length}", number=number, length=campaign.length)

    def filters(self, scope: Scope | None = None) -> list[str]:
        return list(self.filter_words(scope or self.snapshot.scope).values())

    def places(self) -> list[str]:
        scope = self.snapshot.scope
        return [text for name, text in self.filter_words(scope).items() if name in scope.wanted]

    def filter_words(self, scope: Scope) -> dict[str, str]:
        """By attribute: places from the widest, and then the rest."""
        levels = [*self.snapshot.business.hierarchy, "id"]
        names = sorted(scope.filters, key=lambda each: levels.index(each) if each in levels else len(levels))
        words = {name: self._filter(name, scope.filters[name]) for name in names}
        words |= {each: switch_name(each) for each in SWITCHES if getattr(self.snapshot.query, each)}
        if "local_currency" in words and self.figures:
            exchange, shown = self.figures.total.days.exchange, self.snapshot.business.currency or ""
            is_local = exchange and exchange.within(self.figures.roster) == {exchange.shown_in}
            words["local_currency"] = (
                f"{words['local_currency']} ({shown})"
                if is_local
                else _("In {currency}, since no one local currency applies", currency=shown)
            )
        hour = scope.hour
        return (
            words
            if hour is None
            else words | {"hour": hour_span(self.hour_of(hour - self.snapshot.business.calendar.cutoff_hour))}
        )

    def _filter(self, attribute: str, values: Sequence[str]) -> str:
        if attribute == "id" and len(values) > _MOST_NAMED:
            return ngettext("{count} store", "{count} stores", len(values))
        return ", ".join(self.value_name(attribute, each) for each in values)

    def value_name(self, attribute: str, value: str) -> str:
        """What says little alone, such as a store's type or a number, comes with its attribute."""
        dimensions = self.figures.roster.dimensions if self.figures else Dimensions()
        if attribute in ("id", "channel"):
            return (dimensions.store if attribute == "id" else dimensions.channel)(value).name
        if attribute == "channel_group" and value in list(Group):
            return group_name(Group(value))
        is_plain = attribute in (
            *self.snapshot.business.hierarchy,
            "region",
            "city",
            "name",
            "channel_name",
            "brand",
            "category",
        )
        shown = self.formats.attribute(attribute, value)
        return shown if is_plain and not value.isdigit() else f"{level_words(attribute).singular} {shown}"

    def basis(self) -> str:
        names = {"net": _("Net sales"), "paid": _("Paid sales"), "sales": _("Sales")}
        return names[self.figures.basis if self.figures else "sales"]

    def headline_label(self) -> str:
        period, is_today = self.snapshot.period, self.snapshot.is_today
        if period.kind == "campaign":
            return _("{sales}, campaign so far", sales=self.basis())
        if period.kind in CALENDAR_KINDS and (is_today or period.later):
            return _("{sales}, {period}", sales=self.basis(), period=period_name(period.kind).lower())
        is_whole = is_today and period.is_one_day and self.snapshot.scope.hour is None
        return _("{sales} today", sales=self.basis()) if is_whole else self.basis()

    def no_headline(self) -> str:
        period = self.snapshot.period
        if period.is_one_day:
            return _("This source has no sales for the day")
        if self._status.is_loading_history:
            return _("Loading the period's earlier days")
        if period.kind == "campaign":
            return _("Some day of the campaign has no figures, so it has no total")
        return _("This source has no total for these days")

    def some_days(self, days: Sequence[date]) -> str:
        if len(days) > _MOST_NAMED:
            return _("{count} days", count=len(days))
        return ", ".join(map(self.formats.day_of_month, days))

    def last_campaign(self) -> str:
        campaign = self.snapshot.business.campaign_on(self.snapshot.day)
        return _("last {campaign}", campaign=campaign.name if campaign else _("campaign"))

    def baseline(self, baseline: Baseline) -> str:
        is_today, kind = self.snapshot.is_today, baseline.kind
        if kind == "previous" and self.snapshot.query.shift:
            return self.formats.days(baseline.days[0], baseline.day)
        if kind == "previous":
            return {
                "week": _("last week") if is_today else _("the week before"),
                "month": _("last month") if is_today else _("the month before"),
                "quarter": _("last quarter") if is_today else _("the quarter before"),
                "year": _("last year, by date") if is_today else _("the year before, by date"),
            }.get(self.snapshot.period.kind, _("the days before"))
        if baseline.by_date and self.snapshot.period.kind not in ("month", "quarter", "year"):
            return _("the same dates last year")
        return {
            "target": _("target"),
            "campaign": self.last_campaign(),
            "last_week": _("last week") if is_today else _("the week before"),
            "yesterday": _("yesterday") if is_today else _("the day before"),
            "last_year": _("last year") if is_today else _("the year before"),
        }[kind]

    def compared_with(self) -> str:
        """The baseline that the figures use, if they have one."""
        change = self.figures.change if self.figures else None
        return self.baseline(change.baseline) if change else ""

    def weekdays(self, days: Sequence[date]) -> str:
        return ngettext(
            "one earlier {weekday}",
            "{count} earlier {weekday}s",
            len(days),
            weekday=self.formats.weekday(days[0]),
        )

    def against(self, change: Change | None) -> str:
        """What follows the percentage, or the reason why there is none."""
        if change is None:
            return (
                _("Loading history to compare with")
                if self._status.is_loading_history
                else _("No earlier day to compare with")
            )
        name = self.baseline(change.baseline)
        if change.reason == "no_figures":
            return (
                _("Loading {baseline}", baseline=name)
                if self._status.is_loading_history
                else _("No figures for {baseline}", baseline=name)
            )
        if change.reason == "fragment":
            return _("Too little of this day to compare")
        if change.reason == "whole_days_only":
            return _("Daily totals compare once the day is over")
        if change.reason == "nothing_sold":
            return _("Nothing to compare with {baseline} yet", baseline=name)
        days = self.trading_days(change)
        return (
            _("{text} ({days})", text=self._on(change, name), days=days) if days else self._on(change, name)
        )

    def _on(self, change: Change, name: str) -> str:
        if self.snapshot.scope.products and not (
            change.is_whole_day or change.missing or change.stops_at is not None
        ):
            return _("on {baseline}, estimated to this time", baseline=name)
        if change.missing:
            return _("on {baseline}, which lacks {days}", baseline=name, days=self.some_days(change.missing))
        if change.stops_at is not None:
            return _("on {baseline}, up to {time}", baseline=name, time=self.minute_of_day(change.stops_at))
        return (
            _("on {baseline}", baseline=name)
            if change.is_whole_day
            else _("on {baseline} at this time", baseline=name)
        )

    def trading_days(self, change: Change) -> str:
        """Where the two sides have not as many."""
        ours, theirs = change.trading_days
        if ours == theirs:
            now, then = change.stores_off
            return ", ".join(
                [ngettext("{count} store has a day off", "{count} stores have a day off", now)] * bool(now)
                + [ngettext("{count} store had a day off", "{count} stores had a day off", then)] * bool(then)
            )
        if self.snapshot.period.is_one_day:
            return _("a day off") if ours else _("a trading day")
        return _("{ours} trading days against {theirs}", ours=ours, theirs=theirs)

    def hour_of(self, slot: int) -> int:
        """In local time, stores that share a clock are shown on it."""
        return self.snapshot.business.calendar.hour_of(
            slot + (min(self._clocks) // 60 if len(self._clocks) == 1 else 0)
        )

    def clock(self) -> str:
        """For a chart of the business day's hours, where local time cannot be had."""
        return _("on the business's clock") if len(self._clocks) > 1 else ""

    @cached_property
    def _clocks(self) -> set[int]:
        if not ((figures := self.figures) and self.snapshot.query.local_time):
            return {0}
        ahead = stores_ahead(figures.roster, self.snapshot.business.calendar, figures.day)
        return set(ahead[figures.roster.is_covered].tolist())

    def compared(self, change: Change | None) -> str:
        """The two amounts that give its percentage. Both stop at the same whole minute."""
        if change is None or change.ratio is None or change.our_amount is None or change.their_amount is None:
            return ""
        return self.amounts(change.our_amount, change.their_amount)

    def amounts(self, ours: int, theirs: int) -> str:
        return self.pair(*(self.formats.short_money(each, is_listed=True) for each in (ours, theirs)))

    def pair(self, ours: str, theirs: str) -> str:
        return _("{ours} against {theirs}", ours=ours, theirs=theirs)

    def like_for_like(self, growth: LikeForLike) -> str:
        change = self.formats.change(growth.ratio, 1)
        return ngettext(
            "{change} like for like, {count} store",
            "{change} like for like, {count} stores",
            growth.stores,
            change=change,
        )

    def attained(self, share: float) -> str:
        # 99.6% must not read as a target met.
        return self.formats.percent(min(share, 0.99) if share < 1 else share)

    def heading_for(self) -> str:
        """The projected close, or why a period that is still open has none."""
        figures = self.figures
        if figures is None or not (figures.projection or (figures.is_provisional and figures.shaped_by)):
            return ""
        if self._status.is_marked:
            return _("Projection paused")
        if (projection := figures.projection) is None:
            return (
                ""
                if self._status.is_loading_trends and not figures.period.is_one_day
                else _("Too early to project")
            )
        return _("Heading for {amount}", amount=self.formats.span(projection.low, projection.high))

    def shape(self) -> str:
        """The days that the projection goes by."""
        if not (self.figures and (days := self.figures.shaped_by)) or self.figures.period.later:
            return ""
        business, day = self.snapshot.business, self.snapshot.day
        if days[0] in business.usual_days(day):
            return _("from {days}", days=self.weekdays(days))
        baseline = next(each for each in business.baselines(day) if each.day == days[0])
        return _("from {days}", days=self.baseline(baseline))

    def gap(self, gap: int) -> str:
        """For parts that do not add up to the total."""
        if not gap:
            return ""
        amount = self.formats.short_money(abs(gap))
        return (
            _("{amount} under the total", amount=amount)
            if gap > 0
            else _("{amount} over the total", amount=amount)
        )


class LevelWords(NamedTuple):
    singular: str
    plural: str
    lacking: str


def level_words(attribute: str) -> LevelWords:
    name = attribute.removeprefix(OF_PRODUCT).replace("_", " ").capitalize()
    return {
        "region": LevelWords(_("Region"), _("Regions"), _("No region given")),
        "city": LevelWords(_("City"), _("Cities"), _("No city given")),
        "id": LevelWords(_("Store"), _("Stores"), ""),
        "sku": LevelWords(_("Product"), _("Products"), ""),
    }.get(attribute, LevelWords(name, name, _("None given")))
