"""The standby job's view of the primary, through the same readers that a board uses."""

from datetime import date

from datasource.feed import Feed
from datasource.source_report import compare_with_standby
from indicators import money
from indicators.agreement import SETTLING_MILLISECONDS
from indicators.calendar import ONE_DAY
from indicators.contract import Link, RouteName
from pipeline.standby.duty import PrimaryView

_COMPARE_EVERY_SECONDS = 1


class PrimaryWatch:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        # It compares live routes only, and needs none of the history that a board loads beside them.
        feed.has_history = lambda: False
        self._dispute: str | None = None
        self._compared = float("-inf")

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
        feed.compared = frozenset([RouteName.TABLES, RouteName.STANDBY] if scanned_from else [])
        feed.open_from, yesterday = scanned_from, feed.decoding.today() - ONE_DAY
        feed.history_days = [yesterday] if scanned_from and scanned_from <= yesterday else []
        feed.tick()
        primary = {name: route.health for name, route in feed.routes.items() if name.link is Link.PRIMARY}
        alive = [name for name in primary if feed.conditions[name].is_alive]
        answered = [health for health in primary.values() if health.last_look]
        if not (scanned_from and alive):
            self._dispute = None
        elif feed.clock.elapsed() - self._compared >= _COMPARE_EVERY_SECONDS:
            self._dispute, self._compared = self._find_dispute(alive, scanned_from), feed.clock.elapsed()
        # Routes that are still starting have not failed.
        is_starting = any(feed.conditions[name].is_pending for name in primary) and not scanned_from
        return PrimaryView(
            bool(alive) or is_starting,
            not answered or any(each.has_heartbeat for each in answered),
            self._dispute,
        )

    def _find_dispute(self, routes: list[RouteName], scanned_from: date) -> str | None:
        """Screens may return to any live route, so each of them must agree."""
        standby, today = self._feed.conditions.get(RouteName.STANDBY), self._feed.decoding.today()
        if not (standby and standby.is_fresh):
            return None
        for day in sorted({max(scanned_from, today - ONE_DAY), today}):
            for route in routes:
                comparison = compare_with_standby(self._feed, route, day)
                if comparison is None:
                    return None
                holder = "Kafka" if route is RouteName.STREAM else "the result tables"
                if comparison.disputed_hours:
                    first, gap = comparison.disputed_hours[0], money.to_decimal(-comparison.total.settled)
                    return f"{gap:+,.2f} in {holder}, from {first:02}:00 on {day}"
                if comparison.shortfall:
                    return f"{money.to_decimal(-comparison.shortfall):,.2f} in {holder}, in the open hours"
        return ""
