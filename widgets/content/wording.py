"""The sentences that screens and the text report share."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from indicators.figures.comparison import Change, LikeForLike
from indicators.language import _, dotted, ngettext
from indicators.model.business import Baseline
from indicators.model.contract import RouteName
from indicators.model.dimensions import Group
from indicators.model.measures import Measure
from indicators.snapshot.snapshot import Snapshot, State
from indicators.snapshot.sources import link_name
from themes.formats import Formats


def route_name(route: RouteName) -> str:
    return {
        RouteName.STREAM: "Kafka",
        RouteName.TABLES: _("Database"),
        RouteName.STANDBY: _("Standby"),
        RouteName.FILE: _("File"),
    }[route]


def group_name(group: Group) -> str:
    return {Group.ONLINE: _("Online"), Group.OFFLINE: _("Offline"), Group.OTHER: _("Other")}[group]


def ranking_title(group: Group, *, is_alone: bool) -> str:
    other = _("Top stores") if is_alone else _("Other stores")
    return {Group.ONLINE: _("Online stores"), Group.OFFLINE: _("Offline stores")}.get(group, other)


class Wording:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self._status, self.figures = snapshot, snapshot.status, snapshot.figures
        self.stores = self.figures.stores if self.figures else None
        self.formats = Formats(snapshot.business, snapshot.is_masked)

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

    def free_text(self, text: str) -> str:
        """Words from a server or from support, which may hold an amount."""
        return re.sub(r"\d", "•", text) if self.snapshot.is_masked else text

    def step(self) -> str:
        if (step := self._status.step) is None:
            return ""
        amount = self.formats.short_money(step.amount, signed=True)
        return _(
            "{amount} on switching to {link}, {time}",
            amount=amount,
            link=link_name(step.link),
            time=self.time(step.at),
        )

    def history_age(self) -> str:
        at = self._status.history_as_of
        return _("Earlier days as of {time}", time=self.time(at)) if at else ""

    def restatements(self) -> list[str]:
        day, short = self.formats.day, self.formats.short_money
        return [
            _(
                "{day} was restated: its total moved by {amount}.",
                day=day(each.day),
                amount=short(each.amount, signed=True),
            )
            if each.amount
            else _("{day} was restated: its total is the same.", day=day(each.day))
            for each in self._status.restatements
        ]

    def about_measure(self, measure: Measure, value: Decimal | None) -> str:
        """Why it is unknown, or what it was on the baseline day."""
        figures = self.snapshot.figures
        if value is None:
            has_sales = bool(figures and figures.headline and figures.headline.totals.sales)
            return _("Not known for all sales") if has_sales else ""
        if not (figures and figures.change and figures.measured_before) or figures.is_campaign:
            return ""
        before = self.formats.measure(measure.kind, figures.measured_before.total(measure))
        return _(
            "All of {day}: {value}", day=self.formats.day_of_month(figures.change.baseline.day), value=before
        )

    def period_and_scope(self) -> str:
        return " · ".join([self.period(), *self.filters()])

    def period(self) -> str:
        snapshot, campaign = self.snapshot, self.snapshot.business.campaign_on(self.snapshot.day)
        day = self.formats.day(snapshot.day, year=not snapshot.is_today)
        if campaign is None:
            return day
        name = "" if campaign.name == snapshot.business.name else f"{campaign.name} "
        number = (snapshot.day - campaign.first_day).days + 1
        if snapshot.query.is_campaign:
            return f"{self.formats.days(campaign.first_day, snapshot.day)} · {name}" + _(
                "{number} of {length} days", number=number, length=campaign.length
            )
        return f"{day} · {name}" + _("day {number} of {length}", number=number, length=campaign.length)

    def filters(self) -> list[str]:
        channels = {each.id: each.name for each in self.figures.channel_choices} if self.figures else {}
        scope = self.snapshot.scope
        return [*self.places(), *([channels.get(scope.channel, scope.channel)] if scope.channel else [])]

    def places(self) -> list[str]:
        return [", ".join(values) for values in self.snapshot.scope.wanted.values()]

    def basis(self) -> str:
        headline = self.figures.headline if self.figures else None
        names = {"net": _("Net sales"), "paid": _("Paid sales"), "sales": _("Sales")}
        return names[headline.basis if headline else "sales"]

    def headline_label(self) -> str:
        if self.snapshot.query.is_campaign:
            return _("{sales}, campaign so far", sales=self.basis())
        return _("{sales} today", sales=self.basis()) if self.snapshot.is_today else self.basis()

    def no_headline(self) -> str:
        if not self.snapshot.query.is_campaign:
            return _("This source has no sales for the day")
        if self._status.is_loading_history:
            return _("Loading the campaign's earlier days")
        return _("Some day of the campaign has no figures, so it has no total")

    def freshness(self) -> str:
        """Which route is shown, and how old it is."""
        status = self._status
        if status.route is None:
            return _("No data") if status.problems else _("Loading")
        route, as_of = route_name(status.route), self.time(status.as_of) if status.as_of else ""
        if status.state is State.CLOSED:
            ends = self.snapshot.business.calendar.day_end(self.snapshot.day)
            is_cut = status.route is RouteName.FILE and status.as_of is not None and status.as_of < ends
            extent = _("as known at {time}", time=as_of) if is_cut else _("whole day")
            return dotted(_("In doubt") if status.doubt else "", route, extent)
        if status.state is State.STALE or (status.has_heartbeat and not as_of):
            return dotted(_("Not live"), self._why_not_live(route, as_of))
        state, checked = _("In doubt") if status.doubt else _("Live"), _("checked") if status.checked else ""
        if not status.has_heartbeat:
            change = _("last change {time}", time=as_of) if as_of else _("no change seen yet")
            return dotted(state, route, change, checked)
        silence = status.last_sale_at and self.formats.age((status.now - status.last_sale_at) / 1000)
        return dotted(
            state,
            route,
            _("{age} old", age=self.formats.age(status.age_seconds or 0)),
            _("last sale {age} ago", age=silence) if silence else checked,
        )

    def _why_not_live(self, route: str, as_of: str) -> str:
        status = self._status
        if not status.has_heartbeat:
            return dotted(route, _("no new data since {time}", time=as_of) if as_of else _("no new data"))
        if not as_of:
            return _("{route} has no heartbeat yet", route=route)
        if status.is_standby_starting:
            return _("as of {time} · standby is starting", time=as_of)
        if status.is_remembered:
            return _("saved figures as of {time}", time=as_of)
        return _("{route} figures as of {time}", route=route, time=as_of)

    def caveat(self) -> tuple[str, bool]:
        """What to know before quoting the total, and whether it is a warning."""
        status, figures = self._status, self.figures
        if (doubt := status.doubt) and status.state is not State.STALE:
            amount = self.formats.short_money(doubt.amount) if doubt.amount else ""
            return (_("in doubt by {amount}", amount=amount) if amount else _("in doubt")), True
        if (
            figures
            and figures.is_provisional
            and not self.snapshot.is_today
            and status.route is not RouteName.FILE
        ):
            late = next(
                (each for each in status.delays if self.snapshot.scope.channel in (None, each.channel.id)),
                None,
            )
            if late and status.state is not State.STALE:
                return _(
                    "provisional: {channel} is in through {time}",
                    channel=late.channel.name,
                    time=self.time(late.through),
                ), True
            return _("provisional: the end of the day is not in"), True
        if status.state is State.STALE:
            return (
                _("age unknown")
                if status.age_seconds is None
                else _("{age} old", age=self.formats.age(status.age_seconds))
            ), True
        if figures and figures.is_campaign and figures.campaign and not figures.campaign.is_complete:
            return _("provisional: an earlier day is not all in"), True
        return self._delays()

    def _delays(self) -> tuple[str, bool]:
        status = self._status
        groups = self.figures.channels.groups if self.figures and self.figures.channels else ()
        in_view = {line.channel.id for group in groups for line in group.lines}
        scope = self.snapshot.scope
        delays = [
            each
            for each in status.delays
            if scope.channel in (None, each.channel.id)
            and (each.is_overdue or not scope.wanted or each.channel.id in in_view)
        ]
        overdue = [each for each in delays if each.is_overdue]
        if not delays:
            return "", False
        first, *others = overdue or delays
        names, time = first.channel.name, self.time(first.through)
        if others:
            names = _("{channel} and {count} more", channel=names, count=len(others))
        if overdue:
            return _("partial: {channels} missing since {time}", channels=names, time=time), True
        if len(others) > 1:
            names = _("{count} slower channels", count=len(delays))
        return _("{channels} as of {time}", channels=names, time=time), False

    def pin(self) -> str:
        pin, route = self._status.pin, self._status.route
        if pin is None:
            return ""
        link = link_name(pin.link)
        text = (
            _("Screen pinned to {link}", link=link)
            if pin.by == "screen"
            else _("All screens pinned to {link}", link=link)
        )
        return _("{pin} (waiting)", pin=text) if route and route.link is not pin.link else text

    def last_campaign(self) -> str:
        campaign = self.snapshot.business.campaign_on(self.snapshot.day)
        return _("last {campaign}", campaign=campaign.name if campaign else _("campaign"))

    def baseline(self, baseline: Baseline) -> str:
        is_today = self.snapshot.is_today
        return {
            "campaign": self.last_campaign(),
            "last_week": _("last week") if is_today else _("the week before"),
            "yesterday": _("yesterday") if is_today else _("the day before"),
            "last_year": _("last year") if is_today else _("the year before"),
        }[baseline.kind]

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
        if change.stops_at is not None:
            return _("on {baseline}, up to {time}", baseline=name, time=self.minute_of_day(change.stops_at))
        return (
            _("on {baseline}", baseline=name)
            if change.is_whole_day
            else _("on {baseline} at this time", baseline=name)
        )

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
        if figures is None or not figures.is_provisional or not figures.shaped_by:
            return ""
        if self._status.is_marked:
            return _("Projection paused")
        if (projection := figures.projection) is None:
            return _("Too early to project")
        return _("Heading for {amount}", amount=self.formats.span(projection.low, projection.high))

    def shape(self) -> str:
        """The days that the projection goes by."""
        if not (self.figures and (days := self.figures.shaped_by)):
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

    def skipped(self) -> str:
        count = self._status.rejected
        return (
            ngettext("{count} malformed record skipped", "{count} malformed records skipped", count)
            if count
            else ""
        )


class LevelWords(NamedTuple):
    singular: str
    plural: str
    lacking: str


def level_words(attribute: str) -> LevelWords:
    name = attribute.replace("_", " ").capitalize()
    return {
        "region": LevelWords(_("Region"), _("Regions"), _("No region given")),
        "city": LevelWords(_("City"), _("Cities"), _("No city given")),
    }.get(attribute, LevelWords(name, name, _("None given")))
