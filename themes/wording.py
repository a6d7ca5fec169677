"""The sentences that screens and the text report share."""

from indicators.anomalies import LEAST_PEERS, LEAST_WEEKS, Flag
from indicators.business import Baseline
from indicators.contract import RouteName
from indicators.dimensions import Group
from indicators.figures import Change
from indicators.snapshot import Snapshot, State
from themes.formats import Formats

ROUTES = {
    RouteName.STREAM: "Kafka",
    RouteName.TABLES: "Database",
    RouteName.STANDBY: "Standby",
    RouteName.FILE: "File",
}
GROUPS = {Group.ONLINE: "Online", Group.OFFLINE: "Offline", Group.OTHER: "Other"}
FLAG_MARKS = {"silent": "■", "low": "▼", "high": "▲"}
UNJUDGED = {
    "no_stores": "Stores are not judged: the feed has no figures by store.",
    "no_orders": "Stores are not judged: the feed has no order counts.",
    "no_history": f"Stores are judged once this weekday has {LEAST_WEEKS} weeks of history.",
    "few_peers": f"Judging stores by their peers takes at least {LEAST_PEERS} stores with history.",
    "few_orders": "Too few orders to judge any store.",
}
_BASES = {"net": "Net sales", "paid": "Paid sales", "sales": "Sales"}


class Wording:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot, self._status, self._figures = snapshot, snapshot.status, snapshot.figures
        self.formats = Formats(snapshot.business)

    def time(self, instant: int) -> str:
        return self.formats.time(instant, on=self._snapshot.day)

    def moment(self, instant: int) -> str:
        return self.formats.time(
            instant, seconds=True, on=self._snapshot.business.calendar.day_of(self._status.now)
        )

    def step(self) -> str:
        if (step := self._status.step) is None:
            return ""
        return (
            f"{self.formats.short_money(step.amount, signed=True)} on switching to {step.link}, "
            f"{self.time(step.at)}"
        )

    def restatements(self) -> list[str]:
        return [
            f"{self.formats.day(each.day)} was restated: "
            + (
                f"its total moved by {self.formats.short_money(each.amount, signed=True)}."
                if each.amount
                else "its total is the same."
            )
            for each in self._status.restatements
        ]

    def period_and_scope(self) -> str:
        snapshot, campaign = self._snapshot, self._figures.campaign if self._figures else None
        parts = [self.formats.day(snapshot.day, year=not snapshot.is_today)]
        if campaign:
            name = "" if campaign.name == snapshot.business.name else f"{campaign.name} "
            parts.append(f"{name}day {campaign.day_number} of {campaign.length}")
        channels = {each.id: each.name for each in self._figures.channel_choices} if self._figures else {}
        scope = snapshot.scope
        parts += filter(None, [scope.region, scope.channel and channels.get(scope.channel, scope.channel)])
        return " · ".join(parts)

    def headline_label(self) -> str:
        headline = self._figures.headline if self._figures else None
        return _BASES[headline.basis if headline else "sales"] + (" today" if self._snapshot.is_today else "")

    def freshness(self) -> str:
        """Which route is shown, and how old it is."""
        status = self._status
        if status.route is None:
            return "Loading" if not status.problems else "No data"
        route = ROUTES[status.route]
        if status.state is State.CLOSED:
            ends = self._snapshot.business.calendar.day_end(self._snapshot.day)
            is_cut = status.route is RouteName.FILE and status.as_of is not None and status.as_of < ends
            return (
                f"{route} · as known at {self.time(status.as_of or 0)}" if is_cut else f"{route} · whole day"
            )
        if not status.has_heartbeat:
            return self._freshness_without_heartbeat(route)
        if status.as_of is None:
            return f"Not live · {route} has no heartbeat yet"
        if status.state is State.STALE:
            if status.is_standby_starting:
                return f"Not live · as of {self.time(status.as_of)} · standby is starting"
            return (
                f"Not live · {'saved' if status.is_remembered else route} figures as of "
                f"{self.time(status.as_of)}"
            )
        return f"Live · {route} · {self.formats.age(status.age_seconds or 0)} old"

    def _freshness_without_heartbeat(self, route: str) -> str:
        as_of = self._status.as_of
        if self._status.state is State.STALE:
            return f"Not live · {route} · no new data" + (f" since {self.time(as_of)}" if as_of else "")
        return f"Live · {route} · " + (f"last change {self.time(as_of)}" if as_of else "no change seen yet")

    def caveat(self) -> tuple[str, bool]:
        """What to know before quoting the total, and whether it is a warning."""
        status = self._status
        if status.state is State.STALE:
            return (
                "age unknown" if status.age_seconds is None else f"{self.formats.age(status.age_seconds)} old"
            ), True
        if status.is_disputed:
            return "in doubt: it disagrees with the standby", True
        groups = self._figures.channels.groups if self._figures and self._figures.channels else ()
        in_view = {line.channel.id for group in groups for line in group.lines}
        scope = self._snapshot.scope
        delays = [
            each
            for each in status.delays
            if scope.channel in (None, each.channel.id)
            and (each.is_overdue or not scope.region or each.channel.id in in_view)
        ]
        overdue = [each for each in delays if each.is_overdue]
        if not delays:
            return "", False
        first, *others = overdue or delays
        names = first.channel.name + (f" and {len(others)} more" if others else "")
        if overdue:
            return f"partial: {names} missing since {self.time(first.through)}", True
        if len(others) > 1:
            names = f"{len(delays)} slower channels"
        return f"{names} as of {self.time(first.through)}", False

    def pin(self) -> str:
        pin, route = self._status.pin, self._status.route
        if pin is None:
            return ""
        waiting = " (waiting)" if route and route.link is not pin.link else ""
        return f"{'Screen' if pin.by == 'screen' else 'All screens'} pinned to {pin.link}{waiting}"

    def baseline(self, baseline: Baseline) -> str:
        if baseline.kind == "campaign":
            campaign = self._figures.campaign if self._figures else None
            return f"last {campaign.name if campaign else 'campaign'}"
        if baseline.kind == "last_week":
            return "last week" if self._snapshot.is_today else "the week before"
        return "yesterday" if self._snapshot.is_today else "the day before"

    def against(self, change: Change | None) -> str:
        """What follows the percentage, or the reason why there is none."""
        if change is None:
            return (
                "Loading history to compare with"
                if self._status.is_loading_history
                else "No earlier day to compare with"
            )
        if change.ratio is None:
            return f"Nothing to compare with {self.baseline(change.baseline)} yet"
        return f"on {self.baseline(change.baseline)}" + ("" if change.is_whole_day else " at this time")

    def flag(self, flag: Flag) -> str:
        expected = self.formats.count(round(flag.expected_orders))
        if flag.kind == "silent" and flag.silent_since:
            return f"No sale since {self.time(flag.silent_since)}; {expected}+ expected"
        if flag.kind == "silent":
            return f"No sale all day; {expected} orders expected"
        ratio = flag.orders / flag.expected_orders
        share = self.formats.percent(ratio) + " of" if flag.kind == "low" else f"{ratio:.1f}×"
        return f"{share} expected: {self.formats.count(flag.orders)} orders, not {expected}"

    def gap(self, gap: int) -> str:
        """For parts that do not add up to the total."""
        return (
            f"{self.formats.short_money(abs(gap))} {'under' if gap > 0 else 'over'} the total" if gap else ""
        )

    def skipped(self) -> str:
        count = self._status.rejected
        return (
            f"{self.formats.count(count)} malformed {'record' if count == 1 else 'records'} skipped"
            if count
            else ""
        )
