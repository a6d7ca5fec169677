"""Describes a feed's routes for the Sources page."""

from collections import defaultdict, deque
from dataclasses import replace

from datasource.feed.feed import Feed
from datasource.feed.route import Route, unreadable_source
from datasource.problem import Outage
from indicators.checks.agreement import LinkComparison, compare_links
from indicators.engine.roster import Roster
from indicators.language import _
from indicators.ledger.daybook import Beats, DayBook, complete_through, newest_beat
from indicators.model.contract import Link, RouteName
from indicators.model.doubts import Outcome
from indicators.snapshot.delays import channel_delays
from indicators.snapshot.sources import ChannelReport, LogEntry, RouteReport, Sources

_RATE_WINDOW_SECONDS = 6
_COMPARE_EVERY_SECONDS = 1


class SourceReporter:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._counts: dict[RouteName, deque[tuple[float, int]]] = defaultdict(deque)
        self._comparison: LinkComparison | None = None
        self._compared = float("-inf")

    def report(self) -> Sources:
        feed, elapsed = self._feed, self._feed.clock.elapsed()
        reference = feed.sql.reference if feed.sql else None
        if elapsed - self._compared >= _COMPARE_EVERY_SECONDS:
            self._comparison, self._compared = self._compare(), elapsed
        log = [*(reference.log if reference else ()), *feed.moves]
        if accepted := feed.acceptance:
            log.append(LogEntry(accepted.at, accepted.by, _("A correction was accepted"), accepted.reason))
        is_informed = bool(
            reference and reference.has_records and feed.sql and not feed.sql.beside_switch.health.problem
        )
        screens = reference.screens if reference and is_informed else None
        return Sources(
            screens=screens,
            routes=tuple(self._describe(route, elapsed) for route in feed.routes.values()),
            channels=self._channels(),
            is_informed=is_informed,
            switch=reference.switch if reference else None,
            job=reference.job if reference else None,
            comparison=self._comparison,
            log=tuple(sorted(log, key=lambda entry: entry.at)[::-1]),
            samples=tuple(map(str, reversed(feed.decoding.rejects.samples()))),
            spot_checks=tuple(
                each
                for each in feed.witnesses.spot_checks().values()
                if (witness := feed.conditions.get(each.against.route))
                and witness.is_alive
                and not witness.is_ready
            ),
        )

    def _compare(self) -> LinkComparison | None:
        """Rows left from an earlier outage are no standby to compare with."""
        conditions = self._feed.conditions
        primary = [name for name, each in conditions.items() if name.link is Link.PRIMARY and each.is_ready]
        standby = conditions.get(RouteName.STANDBY)
        if not primary or not (standby and standby.is_alive and standby.is_ready):
            return None
        best = next((name for name in primary if name is self._feed.policy.shown), None)
        best = best or next((name for name in primary if conditions[name].is_fresh), None)
        best = best or max(primary, key=lambda name: conditions[name].as_of or 0)
        return self._compare_with_standby(best)

    def _compare_with_standby(self, route: RouteName) -> LinkComparison | None:
        feed, day = self._feed, self._feed.decoding.today()
        primary, standby = (feed.routes[name].book(day) for name in (route, RouteName.STANDBY))
        if not primary or not standby:
            return None
        roster, verdict = Roster(feed.decoding.catalog, feed.dimensions, day), feed.verdict(route)
        found = compare_links(primary, standby, roster, feed.decoding.calendar, feed.source.tolerance)
        # The checks have watched both for a while, so they need no minute table for the open hours.
        checks = [each for each in verdict.checks if each.against.route is RouteName.STANDBY]
        return replace(
            found,
            shortfall=max(
                found.shortfall, 0 if found.disputed_hours else sum(verdict.short_of_standby.values())
            ),
            excess=max(
                (
                    each.ours - each.theirs
                    for each in checks
                    if each.outcome in (Outcome.DIFFERS, Outcome.OVERRULED)
                ),
                default=0,
            ),
            is_waiting=any(each.outcome is Outcome.WAITING for each in checks),
        )

    def _describe(self, route: Route, elapsed: float) -> RouteReport:
        feed, health, condition = self._feed, route.health, self._feed.conditions[route.name]
        tallies = [feed.decoding.rejects.tally(source) for source in route.sources]
        counts = self._counts[route.name]
        counts.append((elapsed, route.records_read))
        while elapsed - counts[0][0] > _RATE_WINDOW_SECONDS:
            counts.popleft()
        problem = health.problem or unreadable_source(route, feed.decoding)
        return RouteReport(
            name=route.name,
            is_shown=route.name is feed.policy.shown,
            is_reachable=not isinstance(health.problem, Outage)
            if health.problem or health.last_look
            else None,
            is_alive=condition.is_alive,
            is_loaded=condition.is_ready,
            is_replaying=health.is_replaying,
            has_heartbeat=health.has_heartbeat,
            as_of=health.as_of,
            lag_seconds=health.lag_seconds,
            rows_a_second=max(counts[-1][1] - counts[0][1], 0) / max(elapsed - counts[0][0], 1),
            rejected=sum(each.rejected for each in tallies),
            problem=str(problem) if problem else None,
            failback_in=feed.policy.failback_in(route.name, elapsed),
            doubts=condition.verdict.doubts,
            checks=condition.verdict.checks,
        )

    def _channels(self) -> tuple[ChannelReport, ...]:
        feed, dimensions = self._feed, self._feed.dimensions
        beats: dict[Link, Beats] = {link: {} for link in Link}
        for name, route in feed.routes.items():
            is_newer = (newest_beat(route.health.beats) or 0) > (newest_beat(beats[name.link]) or 0)
            if is_newer and (name.link is Link.PRIMARY or feed.conditions[name].is_alive):
                beats[name.link] = route.health.beats
        shown = beats[feed.policy.shown.link if feed.policy.shown else Link.PRIMARY]
        book = DayBook(feed.decoding.today(), RouteName.TABLES, {}, shown, newest_beat(shown) or 0)
        delays = channel_delays(book, dimensions, feed.decoding.calendar, feed.source.rules.stale_after)
        overdue = {delay.channel.id for delay in delays if delay.is_overdue}

        def through(link: Link, channel: str) -> int | None:
            return (
                complete_through(channel, beats[link][channel], dimensions)
                if channel in beats[link]
                else None
            )

        reports = [
            ChannelReport(
                dimensions.channel(each),
                through(Link.PRIMARY, each),
                through(Link.STANDBY, each),
                each in overdue,
            )
            for each in {*beats[Link.PRIMARY], *beats[Link.STANDBY]}
        ]
        return tuple(
            sorted(
                reports,
                key=lambda each: (not each.is_overdue, -each.channel.delay_seconds, each.channel.name),
            )
        )
