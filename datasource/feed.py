"""All the routes of one source: starts them, tells each what to read, and picks the one to show."""

import asyncio
import logging
import random
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from datetime import date

from datasource.cache.memory import Memory
from datasource.clock import Clock
from datasource.dimension_rows import build_dimensions
from datasource.health import NEVER, RouteHealth
from datasource.kafka.route import StreamRoute
from datasource.needs import Needs
from datasource.policy import Condition, Policy, effective_pin
from datasource.problem import Problem
from datasource.route import RecordedRoute, Route, unreadable_source
from datasource.rows import Decoding
from datasource.source import Source
from datasource.sql.link_reader import Demand
from datasource.sql.route import TableRoute
from datasource.sql.routes import DatabaseRoutes
from indicators.calendar import ONE_DAY
from indicators.contract import Link, RouteName
from indicators.daybook import DayBook, complete_through
from indicators.language import _
from indicators.snapshot import Pin
from indicators.sources import LogEntry, Switch, link_name

log = logging.getLogger(__name__)

# A route that was needed stays loaded for a while, so that a wavering stream does not thrash it.
_LINGER_SECONDS = 20


class Feed:
    def __init__(
        self,
        source: Source,
        clock: Clock,
        decoding: Decoding | None = None,
        memory: Memory | None = None,
        recorded: RecordedRoute | None = None,
    ) -> None:
        self.source, self.clock, self._recorded = source, clock, recorded
        self.decoding = decoding or Decoding(source.business.calendar, clock, source.naming)
        self.memory = memory or Memory(self.decoding)
        remembered = self.memory.dimensions if source.database else None
        self.dimensions = remembered or build_dimensions(source.dimension_files, self.decoding)
        self.policy, self.switch = Policy(source.rules), Switch()
        self.screen_pin: Link | None = None
        self.conditions: dict[RouteName, Condition] = {}
        self.moves: deque[LogEntry] = deque(maxlen=30)
        self.history_days: Sequence[date] = ()
        # Holds back the reading of past days while they are still being written.
        self.has_history: Callable[[], bool] = lambda: True
        # Routes to keep loaded though not shown, for comparing.
        self.compared: frozenset[RouteName] = frozenset()
        # A day to keep open on every loaded route, even once it is yesterday.
        self.open_from: date | None = None
        self.stream = (
            StreamRoute(source.kafka, self.decoding, self._health(), self._seed) if source.kafka else None
        )
        self.sql = DatabaseRoutes(source, self.decoding, self._health) if source.database else None
        self._needed: dict[RouteName, float] = {}
        self._logged: set[str] = set()
        # Each board has its own, or a fleet that loses one stream would turn to the tables in one instant.
        self._wavers_after = source.rules.stale_after * random.uniform(0.45, 0.75)

    @property
    def routes(self) -> dict[RouteName, Route]:
        """In order of preference. A link known to have no tables is left out."""
        polled = (
            [each for each in (self.sql.tables, self.sql.standby) if each.has_tables is not False]
            if self.sql
            else []
        )
        routes: list[Route | None] = [self._recorded, self.stream, *polled]
        return {route.name: route for route in routes if route}

    @property
    def pin(self) -> Pin | None:
        return effective_pin(self.screen_pin, self.switch)

    @property
    def problems(self) -> tuple[Problem, ...]:
        found: list[Problem | None] = []
        for route in self.routes.values():
            found += [
                route.health.problem,
                unreadable_source(route, self.decoding),
                *map(Problem, route.notices),
            ]
        if self.sql:
            found += self.sql.problems(is_only_source=self.stream is None)
            if not self.switch.is_master and RouteName.STANDBY not in self.routes:
                found.append(Problem(_("The switch points to the standby, but there are no standby tables.")))
        return tuple({str(each): each for each in found if each}.values())

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        task = asyncio.ensure_future(self.stream.run()) if self.stream else None
        if self.sql:
            self.sql.start()
        try:
            yield
        finally:
            if self.sql:
                self.sql.stop()
            self.memory.close()
            if task:
                task.cancel()
                await asyncio.wait([task], timeout=2)

    def pin_screen(self, link: Link | None) -> None:
        standby = self.conditions.get(RouteName.STANDBY)
        if link is Link.STANDBY and not (standby and standby.is_alive):
            raise Problem(
                _(
                    "The standby is not warm, so this screen was not pinned to it. "
                    "Warm it from the Sources page."
                )
            )
        if link is not self.screen_pin:
            self._note(
                _("This screen pinned to {link}", link=link_name(link))
                if link
                else _("This screen released its pin"),
                "",
            )
        self.screen_pin = link

    def tick(self) -> None:
        """Take in what the routes have read, and choose again."""
        if self._recorded:
            self._recorded.take_in()
        if self.sql:
            self.sql.take_in()
            if reference := self.sql.reference:
                self.switch, self.dimensions = (
                    reference.switch or self.switch,
                    reference.dimensions or self.dimensions,
                )
                self.memory.keep_dimensions(self.dimensions)
        elapsed, before = self.clock.elapsed(), self.policy.shown
        self._assess(elapsed)
        # Wait for the names and the switch, so that the first frame is not the wrong link's.
        if not (self.sql and self.sql.is_awaiting_reference):
            self.policy.choose(self.conditions, self.switch, self.pin, elapsed)
        if self.policy.shown is not before:
            self._note(_moved_to(self.policy.shown), self.policy.reason)
        self._direct(elapsed)
        problems = set(map(str, self.problems))
        for problem in problems - self._logged:
            log.warning("%s", problem)
        self._logged = problems

    def past_book(self, day: date) -> DayBook | None:
        """A past day from the link that completed it, else from whichever got furthest."""
        readers: list[Route | None] = [
            self._recorded,
            self.stream,
            *((self.sql.history, self.sql.tables, self.sql.standby) if self.sql else ()),
        ]
        books = [book for reader in readers if reader and (book := reader.book(day))]
        # The standby holds only the days of its outage. An empty one was never scanned.
        books = [book for book in books if book.sheets or book.route is not RouteName.STANDBY]
        closed = [book for book in books if book.is_closed(self.decoding.calendar, self.dimensions)]
        if closed:
            return next((book for book in closed if book.sheets), closed[0])
        return max(books, key=lambda book: book.all_through(self.dimensions), default=None)

    def primary_through(self) -> int | None:
        """The instant through which the primary has every channel's orders, if it says."""
        marks = [
            min(
                complete_through(channel, beat, self.dimensions)
                for channel, beat in route.health.beats.items()
            )
            for name, route in self.routes.items()
            if name.link is Link.PRIMARY and route.health.beats
        ]
        return max(marks, default=None)

    def _note(self, what: str, reason: str) -> None:
        log.info("Route choice: %s (%s)", what, reason)
        self.moves.append(LogEntry(self.clock.now(), "", what, reason))

    def _health(self) -> RouteHealth:
        return RouteHealth(self.source.rules, self.source.business)

    def _assess(self, elapsed: float) -> None:
        now, routes, today = self.clock.now(), self.routes, self.decoding.today()
        primary_beats = any(route.health.beats for name, route in routes.items() if name.link is Link.PRIMARY)
        self.conditions = {}
        for name, route in routes.items():
            health, book = route.health, route.book(today)
            health.awaits_heartbeat = primary_beats and route.offers_heartbeat
            health.compare_progress(other.health for other in routes.values() if other is not route)
            # With no heartbeat, a route that has never carried a row has shown no sign of life.
            is_vacant = book is not None and not (book.sheets or health.has_heartbeat or health.as_of)
            self.conditions[name] = Condition(
                is_alive=health.is_alive(elapsed, now)
                and not is_vacant
                and not unreadable_source(route, self.decoding),
                is_ready=book is not None,
                is_pending=health.is_pending(elapsed),
                is_wavering=bool(health.problem) or health.silence(elapsed) >= self._wavers_after,
                has_heartbeat=health.has_heartbeat,
                as_of=health.as_of,
            )

    def _direct(self, elapsed: float) -> None:
        if self.stream:
            self.stream.history_days = frozenset(self.history_days).difference(
                self.sql.history.books if self.sql else ()
            )
            self.stream.replays_history = RouteName.TABLES not in self.routes or self.open_from is not None
        if not self.sql:
            return
        needs = Needs(self.conditions, self.policy.shown, self.pin, self.switch.is_master)
        tables, standby = self.sql.tables, self.sql.standby
        days = self._days_for(tables, needs.tables() or tables.name in self.compared, elapsed)
        streamed = [book for day in days if self.stream and (book := self.stream.book(day))]
        tables.demand(Demand(days, streamed, self.memory.primary_book))
        standby.demand(
            Demand(self._days_for(standby, needs.standby(is_compared=standby.name in self.compared), elapsed))
        )
        self.sql.want_records(bool(self.compared) or needs.is_primary_failing or not self.switch.is_master)
        # Today comes first; history waits until all of it is on screen.
        is_on_screen = self.policy.shown and not any(book.is_summary for book in tables.books.values())
        if (is_on_screen or self.sql.history.books) and self.has_history():
            self.sql.history.demand(Demand(tuple(self.history_days), remembered=self.memory.primary_book))

    def _days_for(self, route: TableRoute, is_needed: bool, elapsed: float) -> tuple[date, ...]:
        """Tomorrow is held ready for midnight, and yesterday while the primary has not finished it."""
        if is_needed and route.health.last_look:
            self._needed[route.name] = elapsed
        if elapsed - self._needed.get(route.name, NEVER) >= _LINGER_SECONDS:
            return ()
        today, through = self.decoding.today(), self.primary_through()
        is_unfinished = through is not None and through < self.decoding.calendar.day_start(today)
        has_yesterday = is_unfinished or today - ONE_DAY in route.books or (self.open_from or today) < today
        return (today, today + ONE_DAY, *((today - ONE_DAY,) if has_yesterday else ()))

    async def _seed(self) -> Sequence[DayBook]:
        """The tables' open days for the stream to start from, if they can say how far they reach."""
        while self.sql and not (health := self.sql.tables.health).problem:
            if health.last_look and not (
                health.beats and self.sql.tables.has_tables and not health.is_replaying
            ):
                break
            if self.sql.tables.book(self.decoding.today()):
                return list(self.sql.tables.books.values())
            await asyncio.sleep(0.05)
        return ()


def _moved_to(route: RouteName | None) -> str:
    moves = {
        RouteName.STREAM: _("This screen moved to the stream"),
        RouteName.TABLES: _("This screen moved to the tables"),
    }
    return moves.get(route or RouteName.STANDBY, _("This screen moved to the standby"))
