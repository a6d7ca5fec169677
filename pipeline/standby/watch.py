"""The standby job's view of the primary, through the same readers that a board uses."""

from datetime import date

from datasource.days.wanted import Wanted
from datasource.feed.feed import Feed, Request
from indicators.checks.agreement import SETTLING_MILLISECONDS
from indicators.model import money
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import Link, RouteName
from indicators.model.doubts import Trust, Verdict
from pipeline.standby.duty import Merit, PrimaryView

# In units of `stale_after`: how long the checks need both links, before their silence is agreement.
_COMPARING = 1.25


class PrimaryWatch:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._comparing_since: float | None = None

    @property
    def stopped_on(self) -> date:
        """The day that the primary has left unfinished. Boards hold no open day before yesterday."""
        today, through = self._feed.decoding.today(), self._feed.primary_through()
        if through is None or through - SETTLING_MILLISECONDS < self._feed.decoding.calendar.day_start(today):
            return today - ONE_DAY
        return today

    def look(self, scanned_from: date | None) -> PrimaryView:
        """`scanned_from` is the standby's first day, once it is warm."""
        feed = self._feed
        yesterday, compared = feed.decoding.today() - ONE_DAY, [RouteName.TABLES, RouteName.STANDBY]
        wanted = Wanted((yesterday,) if scanned_from and scanned_from <= yesterday else ())
        feed.ask(self, Request(wanted, frozenset(compared if scanned_from else []), scanned_from))
        feed.tick()
        primary = {name: route.health for name, route in feed.routes.items() if name.link is Link.PRIMARY}
        alive = [name for name in primary if feed.conditions[name].is_alive]
        answered = [health for health in primary.values() if health.last_look]
        # Routes that are still starting have not failed.
        is_starting = any(feed.conditions[name].is_pending for name in primary) and not scanned_from
        verdicts = [feed.verdict(name) for name in alive]
        merit = self._merit(list(primary)) if scanned_from else "unknown"
        return PrimaryView(
            bool(alive) or is_starting,
            not answered or any(each.has_heartbeat for each in answered),
            self._find_dispute(alive, scanned_from, merit),
            bool(alive) and all(each.is_doubted_by_own_link for each in verdicts),
            bool(alive) and all(each.trust < Trust.SOUND or each.leans_on_standby for each in verdicts),
            merit,
        )

    def _merit(self, routes: list[RouteName]) -> Merit:
        """Beside the primary route that screens would choose."""
        conditions = self._feed.conditions
        standby = conditions.get(RouteName.STANDBY)
        if not (standby and standby.is_alive and standby.is_ready):
            return "unknown"
        loaded = [conditions[name] for name in routes if conditions[name].is_ready]
        best = max(loaded, key=lambda each: (each.is_fresh, each.verdict.trust, each.paid), default=None)
        if best is None:
            return "equal"
        if standby.is_worse_than(best):
            return "worse"
        if best.is_alive and standby.verdict.is_waiting:
            return "unknown"
        return (
            "better"
            if best.verdict.is_doubted_by_own_link and standby.verdict.trust > best.verdict.trust
            else "equal"
        )

    def _find_dispute(self, routes: list[RouteName], scanned_from: date | None, merit: Merit) -> str | None:
        """Screens may return to any live route, so none of them may be short of the standby."""
        feed, today, elapsed = self._feed, self._feed.decoding.today(), self._feed.clock.elapsed()
        days = sorted({max(scanned_from, today - ONE_DAY), today}) if scanned_from else []
        verdicts = {(day, route): feed.witnesses.verdict(day, route) for day in days for route in routes}
        standby = feed.conditions.get(RouteName.STANDBY)
        if not (verdicts and standby and standby.is_alive and all(map(_has_met_standby, verdicts.values()))):
            self._comparing_since = None
            return None
        self._comparing_since = elapsed if self._comparing_since is None else self._comparing_since
        for (day, route), verdict in verdicts.items():
            if (short := verdict.short_of_standby) and merit != "worse":
                holder = "Kafka" if route is RouteName.STREAM else "the result tables"
                gap = money.to_decimal(-sum(short.values()))
                first = feed.decoding.calendar.hour_of(min(short))
                return f"{gap:+,.2f} in {holder}, from {first:02}:00 on {day}"
        is_early = elapsed - self._comparing_since < _COMPARING * feed.source.rules.stale_after
        return None if is_early or any(each.is_short_so_far for each in verdicts.values()) else ""


def _has_met_standby(verdict: Verdict) -> bool:
    return any(each.against.route is RouteName.STANDBY for each in verdict.checks)
