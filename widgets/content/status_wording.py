"""How old the figures are, where they come from, and what to know before quoting them."""

from indicators.language import _, dotted, ngettext
from indicators.model.contract import RouteName
from indicators.snapshot.snapshot import State
from indicators.snapshot.sources import link_name
from widgets.content.wording import Wording, route_name


class StatusWording(Wording):
    def freshness(self) -> str:
        """Which route is shown, and how old it is."""
        status = self._status
        if status.route is None:
            return _("No data") if status.problems else _("Loading")
        route, as_of = route_name(status.route), self.time(status.as_of) if status.as_of else ""
        if status.is_rewound and status.route is not RouteName.FILE:
            speed = self.snapshot.query.speed
            how = (
                _("replay at {speed:g}×, {time}", speed=speed, time=as_of)
                if speed
                else _("rewound to {time}", time=as_of)
            )
            return dotted(_("Not live"), _("In doubt") if status.doubt else "", route, how)
        if status.state is State.CLOSED:
            ends = self.snapshot.business.calendar.day_end(self.snapshot.day)
            is_cut = status.route is RouteName.FILE and status.as_of is not None and status.as_of < ends
            extent = (
                _("as known at {time}", time=as_of)
                if is_cut
                else _("whole day")
                if self.snapshot.period.is_one_day
                else _("whole days")
            )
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
            and not (self.snapshot.is_today or status.is_rewound or figures.trend.unclosed)
            and status.route is not RouteName.FILE
        ):
            late = next(
                (each for each in status.delays if self.snapshot.scope.covers_channel(each.channel)),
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
        if figures and figures.trend.unclosed:
            return _("provisional: an earlier day is not all in"), True
        if figures and figures.headline and (missing := figures.trend.missing):
            return _("no figures for {days}", days=self.some_days(missing)), True
        if figures and figures.change and figures.change.ratio is not None and figures.change.missing:
            name, days = self.baseline(figures.change.baseline), self.some_days(figures.change.missing)
            return _("{baseline} lacks {days}", baseline=name, days=days), True
        if figures and figures.is_shared_out:
            return _("the stores' part of the last hour is an estimate"), False
        return self._delays()

    def _delays(self) -> tuple[str, bool]:
        status = self._status
        groups = self.figures.channels.groups if self.figures and self.figures.channels else ()
        in_view = {line.channel.id for group in groups for line in group.lines}
        scope = self.snapshot.scope
        delays = [
            each
            for each in status.delays
            if scope.covers_channel(each.channel)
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

    def skipped(self) -> str:
        count = self._status.rejected
        return (
            ngettext("{count} malformed record skipped", "{count} malformed records skipped", count)
            if count
            else ""
        )
