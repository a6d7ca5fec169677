"""How old the figures are, where they come from, and what to know before quoting them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from indicators.language import _, dotted, ngettext
from indicators.model.contract import RouteName
from indicators.model.doubts import Doubt, Reason
from indicators.snapshot.caveats import Caveat, Kind, caveats_of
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
        """What to know before quoting the total, and whether any of it is a warning."""
        found = [each for each in caveats_of(self.snapshot) if each.kind is not Kind.OLD]
        warnings = [each for each in found if each.is_warning]
        return dotted(*dict.fromkeys(self._phrases(warnings or found))), bool(warnings)

    def _phrases(self, caveats: Sequence[Caveat]) -> Iterator[str]:
        """Several witnesses may doubt the same days, and several channels be late in the same way."""
        alike: dict[object, list[Caveat]] = {}
        for each in caveats:
            is_of_total = each.doubt and each.kind not in (
                Reason.MISSING,
                Reason.ORDERS,
                Reason.MEMBERS,
                Reason.NO_RATE,
            )
            when = (bool(each.doubt.days), each.doubt.currency) if each.doubt else each.days
            if each.doubt is None or each.doubt.marks:
                alike.setdefault((None if is_of_total else each.kind, each.about, when), []).append(each)
        for first, *others in alike.values():
            if first.kind in (Kind.PARTIAL, Kind.DELAYED):
                yield self._late_channels(first, len(others))
            else:
                yield self._doubt(_together(first, others)) if first.doubt else self._phrase(first)

    def _doubt(self, caveat: Caveat) -> str:
        assert caveat.doubt is not None
        days, amount = self.some_days(caveat.days), self.formats.short_money(caveat.amount or 0)
        if caveat.kind is Reason.MISSING:
            return self._lacking(caveat)
        if caveat.kind is Reason.NO_RATE and caveat.about == "baseline":
            return _("a baseline lacks a rate for {currency}", currency=caveat.doubt.currency)
        if caveat.kind is Reason.NO_RATE:
            return _("no rate for {amount}", amount=self.in_its_currency(caveat.doubt))
        if caveat.about == "baseline":
            return _("compared with {days}, in doubt", days=days)
        if caveat.kind in (Reason.ORDERS, Reason.MEMBERS):
            return _("orders in doubt") if caveat.kind is Reason.ORDERS else _("members' sales in doubt")
        is_sized = caveat.amount and caveat.kind is not Reason.UNITEMISED
        text = _("in doubt by {amount}", amount=amount) if is_sized else _("in doubt")
        return _("{days}: {doubt}", days=days, doubt=text) if caveat.doubt.days else text

    def in_its_currency(self, doubt: Doubt) -> str:
        own = replace(self.formats, business=replace(self.snapshot.business, currency=doubt.currency))
        return own.short_money(doubt.amount or 0)

    def _phrase(self, caveat: Caveat) -> str:
        if caveat.kind is Kind.STALE:
            age = self._status.age_seconds
            return _("age unknown") if age is None else _("{age} old", age=self.formats.age(age))
        if caveat.kind is Kind.NO_FIGURES:
            return self._lacking(caveat)
        if caveat.kind in (Kind.UNLISTED, Kind.UNLISTED_PRODUCTS):
            return self._unlisted(caveat)
        if caveat.kind is Kind.ESTIMATED:
            return _("the stores' part of the last hour is an estimate")
        if self.snapshot.day not in caveat.days:
            return _("provisional: not all of {days} is in", days=self.some_days(caveat.days))
        if caveat.channel and caveat.since and self._status.state is not State.STALE:
            name, time = caveat.channel.name, self.time(caveat.since)
            return _("provisional: {channel} is in through {time}", channel=name, time=time)
        return _("provisional: the end of the day is not in")

    def _unlisted(self, caveat: Caveat) -> str:
        amount, is_baseline = self.formats.short_money(caveat.amount or 0), caveat.about == "baseline"
        if caveat.kind is Kind.UNLISTED and is_baseline:
            return _("a baseline has sales of stores that are not in the list")
        if caveat.kind is Kind.UNLISTED:
            return _("{amount} was sold by stores that are not in the list", amount=amount)
        if is_baseline:
            return _("a baseline has sales of products that are not in the list")
        if caveat.amount is None:
            return _("some sales are of products that are not in the list")
        return _("{amount} was sold of products that are not in the list", amount=amount)

    def _lacking(self, caveat: Caveat) -> str:
        days, change = self.some_days(caveat.days), self.figures.change if self.figures else None
        if caveat.about == "figure":
            return _("no figures for {days}", days=days)
        is_named = change and set(caveat.days) <= set(change.baseline.days)
        name = self.baseline(change.baseline) if change and is_named else _("a baseline")
        return _("{baseline} lacks {days}", baseline=name, days=days)

    def _late_channels(self, first: Caveat, others: int) -> str:
        assert first.channel is not None
        names, time = first.channel.name, self.time(first.since or 0)
        if others:
            names = _("{channel} and {count} more", channel=names, count=others)
        if first.kind is Kind.PARTIAL:
            return _("partial: {channels} missing since {time}", channels=names, time=time)
        if others > 1:
            names = _("{count} slower channels", count=others + 1)
        return _("{channels} as of {time}", channels=names, time=time)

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
            if each.amount and not self._status.has_several_currencies
            else _("{day} was restated.", day=day(each.day))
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


def _together(first: Caveat, others: Sequence[Caveat]) -> Caveat:
    """Doubts of the same days are about the same money, so only other days add to the amount."""
    days, amount = set(first.days), first.amount
    for each in (each for each in others if not days.issuperset(each.days)):
        amount = amount + each.amount if amount and each.amount else None
        days.update(each.days)
    return replace(first, days=tuple(sorted(days)), amount=amount)
