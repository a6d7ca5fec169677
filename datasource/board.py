"""Makes snapshots of a feed: a figure is right, or it says how old it is."""

from dataclasses import replace
from datetime import date

from datasource.feed import Feed
from indicators.contract import CHANNEL, STORE, RouteName
from indicators.daybook import DayBook
from indicators.delays import channel_delays
from indicators.dimensions import Scope
from indicators.figures import Figures
from indicators.overview import History, Overview
from indicators.snapshot import Snapshot, State, Status


class Board:
    def __init__(self, feed: Feed, scope: Scope | None = None, day: date | None = None) -> None:
        """With no `day`, it shows today and rolls over at the cut-off hour."""
        self.feed, self.scope, self.day = feed, scope or Scope(), day
        self._business = feed.source.business
        self._overview = Overview(feed.decoding.catalog, self._business)
        self._held: DayBook | None = None
        self._history: History = {}
        self._started: float | None = None

    def snapshot(self) -> Snapshot:
        feed = self.feed
        today = feed.decoding.today()
        day = self.day or today
        wanted = [each for each in self._business.history_for(day) if each < today]
        feed.history_days = [day, *wanted] if day < today else wanted
        feed.tick()
        book = self._past_book(day) if day < today else self._current_book(day)
        found = {each: feed.past_book(each) or self._history.get(each) for each in wanted}
        self._history = {each: past for each, past in found.items() if past}
        status = self._status(book, day < today, len(self._history) < len(wanted))
        figures: Figures | None = None
        if day > today:
            status = _refused(status, f"{day} has not begun.")
        elif book and (reason := self._unanswerable(book)):
            status = _refused(status, reason)
        elif book:
            figures = self._overview.figures(book, self._history, feed.dimensions, self.scope, status.now)
        return Snapshot(self._business, day, self.scope, status, figures)

    def _past_book(self, day: date) -> DayBook | None:
        self._held = self.feed.past_book(day) or (
            self._held if self._held and self._held.day == day else None
        )
        return self._held

    def _current_book(self, day: date) -> DayBook | None:
        """The shown route's day. While that is stale or catching up, the last good one stays."""
        shown, held = self.feed.policy.shown, self._held
        route = self.feed.routes.get(shown) if shown else None
        book = route.book(day) if route else None
        if book and (
            self._is_live()
            or held is None
            or (held.day, held.route) != (day, shown)
            or book.read_at > held.read_at
        ):
            self._held = book
        elif held and held.day != day:
            self._held = replace(held, day=day, sheets={}) if held.day < day else None
        return self._held

    def _is_live(self) -> bool:
        shown = self.feed.policy.shown
        return shown in self.feed.conditions and self.feed.conditions[shown].is_fresh

    def _status(self, book: DayBook | None, is_past: bool, lacks_history: bool) -> Status:
        feed = self.feed
        state, route = self._state(book, is_past), feed.routes.get(book.route) if book else None
        has_heartbeat = bool(book and book.beats) or route is None or route.health.has_heartbeat
        as_of = None
        if book and route and not book.beats:
            as_of = route.health.as_of
        elif book and book.beats:
            as_of = book.read_at
        is_loading_history = lacks_history and book is not None and self._can_load_history()
        return Status(
            state=state,
            now=feed.clock.now(),
            route=book.route if book else None,
            as_of=as_of,
            has_heartbeat=has_heartbeat,
            pin=feed.pin,
            has_standby=RouteName.STANDBY in feed.routes,
            delays=channel_delays(
                book, feed.dimensions, self._business.calendar, feed.source.rules.stale_after
            )
            if book
            else (),
            rejected=feed.decoding.rejects.count,
            problems=feed.problems,
            progress=feed.stream.progress if feed.stream else None,
            is_loading_history=is_loading_history,
            is_settled=self._has_had_its_chance(state) and not is_loading_history,
        )

    def _state(self, book: DayBook | None, is_past: bool) -> State:
        if book is None:
            return State.LOADING
        if is_past and book.is_closed(self._business.calendar, self.feed.dimensions):
            return State.CLOSED
        shown = self.feed.policy.shown
        return State.LIVE if self._is_live() and shown and shown.link is book.route.link else State.STALE

    def _can_load_history(self) -> bool:
        feed = self.feed
        if feed.sql and RouteName.TABLES in feed.routes:
            return not feed.sql.history.health.problem and not feed.sql.history.health.is_replaying
        return bool(feed.stream and not feed.stream.health.problem and feed.stream.health.is_ready)

    def _has_had_its_chance(self, state: State) -> bool:
        """Whether waiting longer is unlikely to bring a better route or a first beat."""
        feed, elapsed = self.feed, self.feed.clock.elapsed()
        self._started = elapsed if self._started is None else self._started
        routes, shown = feed.routes, feed.policy.shown
        if state is State.LOADING:
            is_silent = all(
                route.health.problem for name, route in routes.items() if name is not RouteName.STANDBY
            )
            standby = feed.conditions.get(RouteName.STANDBY)
            is_usable = standby and standby.is_alive and (standby.has_heartbeat or not feed.switch.is_master)
            return is_silent and not (is_usable or (standby and standby.is_pending))
        if state is State.CLOSED:
            return True
        if state is State.LIVE and shown:
            better = (
                list(routes)[: list(routes).index(shown)] if feed.switch.is_master and not feed.pin else []
            )
            if not any(
                feed.conditions[name].is_pending and not feed.conditions[name].is_fresh for name in better
            ):
                return True
        return elapsed - self._started >= feed.source.rules.stale_after

    def _unanswerable(self, book: DayBook) -> str | None:
        dimensions, scope = self.feed.dimensions, self.scope
        if scope.region and scope.region not in dimensions.regions:
            known = (
                f"the regions are {', '.join(dimensions.regions)}"
                if dimensions.regions
                else "no store has a region"
            )
            return f"There is no region {scope.region!r}: {known}."
        channels = sorted({*self.feed.decoding.catalog.channels.ids, *dimensions.channels, *book.beats})
        if scope.channel and scope.channel not in channels:
            known = f"the channels are {', '.join(channels)}" if channels else "this feed has no channels"
            return f"There is no channel {scope.channel!r}: {known}."
        needed = [field for field, chosen in ((STORE, scope.region), (CHANNEL, scope.channel)) if chosen]
        if book.sheets and not any(book.sheets_with(*needed)):
            return (
                "This feed has no indicator keyed by "
                f"{' and '.join(field.name for field in needed)}, so it cannot be filtered that way."
            )
        return None


def _refused(status: Status, reason: str) -> Status:
    return replace(
        status,
        state=State.LOADING,
        route=None,
        as_of=None,
        problems=(reason, *status.problems),
        is_settled=True,
    )
