"""All the routes of one source: starts them, tells each what to read, and picks the one to show."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import date

from datasource.clock import Clock
from datasource.dimension_rows import DimensionRows, build_dimensions
from datasource.health import NEVER, RouteHealth, Rules
from datasource.kafka.access import KafkaAccess
from datasource.kafka.route import StreamRoute
from datasource.naming import Naming
from datasource.policy import Condition, Policy, Switch, effective_pin
from datasource.problem import Problem
from datasource.rejects import Rejects
from datasource.route import Route
from datasource.rows import Decoding
from datasource.sql.database import Database
from datasource.sql.link_reader import Demand
from datasource.sql.routes import DatabaseRoutes
from indicators.business import Business
from indicators.calendar import ONE_DAY
from indicators.contract import Link, RouteName
from indicators.daybook import DayBook, complete_through
from indicators.snapshot import Pin

log = logging.getLogger(__name__)

# A route that was needed stays loaded for a while, so that a wavering stream does not thrash it.
_LINGER_SECONDS = 20


@dataclass(frozen=True)
class Source:
    business: Business
    kafka: KafkaAccess | None = None
    database: Database | None = None
    naming: Naming = field(default_factory=Naming)
    rules: Rules = field(default_factory=Rules)
    poll_every: float = 2
    dimension_files: Mapping[str, DimensionRows] = field(default_factory=dict)


class Feed:
    def __init__(
        self,
        source: Source,
        clock: Clock,
        has_history: Callable[[], bool] = lambda: True,
        rejects: Rejects | None = None,
    ) -> None:
        """`has_history` holds back the reading of past days while they are still being written."""
        self.source, self.clock, self._has_history = source, clock, has_history
        self.decoding = Decoding(source.business.calendar, clock, source.naming, rejects=rejects or Rejects())
        self.dimensions = build_dimensions(source.dimension_files, self.decoding)
        self.policy, self.switch = Policy(source.rules), Switch()
        self.screen_pin: Link | None = None
        self.conditions: dict[RouteName, Condition] = {}
        self.history_days: Sequence[date] = ()
        self.stream = (
            StreamRoute(source.kafka, self.decoding, self._health(), self._seed) if source.kafka else None
        )
        self.sql = None
        if source.database:
            self.sql = DatabaseRoutes(
                source.database, self.decoding, self._health, source.poll_every, source.dimension_files
            )
        self._needed: dict[RouteName, float] = {}

    @property
    def routes(self) -> dict[RouteName, Route]:
        """In order of preference. A link known to have no tables is left out."""
        polled = (
            [route for route in (self.sql.tables, self.sql.standby) if route.has_tables is not False]
            if self.sql
            else []
        )
        return {route.name: route for route in ([self.stream] if self.stream else []) + polled}

    @property
    def pin(self) -> Pin | None:
        return effective_pin(self.screen_pin, self.switch)

    @property
    def problems(self) -> tuple[str, ...]:
        found = [
            each for route in self.routes.values() for each in (route.health.problem, *route.notices) if each
        ]
        if self.sql:
            found += self.sql.problems(is_only_source=self.stream is None)
            if not self.switch.is_master and RouteName.STANDBY not in self.routes:
                found.append("The switch points to the standby, but there are no standby tables.")
        return tuple(dict.fromkeys(found))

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
            if task:
                task.cancel()
                await asyncio.wait([task], timeout=2)

    def pin_screen(self, link: Link | None) -> None:
        standby = self.conditions.get(RouteName.STANDBY)
        if link is Link.STANDBY and not (standby and standby.is_alive):
            raise Problem("The standby is not warm, so this screen was not pinned to it.")
        self.screen_pin = link

    def tick(self) -> None:
        """Take in what the routes have read, and choose again."""
        if self.sql:
            self.sql.take_in()
            self.switch, self.dimensions = (
                self.sql.switch or self.switch,
                self.sql.dimensions or self.dimensions,
            )
        elapsed = self.clock.elapsed()
        self._assess(elapsed)
        before = self.policy.shown
        # Wait for the names and the switch, so that the first frame is not the wrong link's.
        if not (self.sql and self.sql.is_awaiting_reference):
            self.policy.choose(self.conditions, self.switch, self.pin, elapsed)
        if self.policy.shown is not before:
            log.info("Showing route %s: %s.", self.policy.shown, self.policy.reason)
        self._direct(elapsed)

    def past_book(self, day: date) -> DayBook | None:
        """A past day from the link that completed it, else from whichever got furthest."""
        readers = [self.stream, *((self.sql.history, self.sql.tables, self.sql.standby) if self.sql else ())]
        books = [book for reader in readers if reader and (book := reader.book(day))]
        closed = [book for book in books if book.is_closed(self.decoding.calendar, self.dimensions)]
        if closed:
            return next((book for book in closed if book.sheets), closed[0])
        return max(books, key=lambda book: book.all_through(self.dimensions), default=None)

    def _health(self) -> RouteHealth:
        return RouteHealth(self.source.rules, self.source.business)

    def _assess(self, elapsed: float) -> None:
        now, routes = self.clock.now(), self.routes
        is_beating = any(route.health.beats for route in routes.values())
        for route in routes.values():
            route.health.awaits_heartbeat = is_beating and route.offers_heartbeat
            route.health.compare_progress(other.health for other in routes.values() if other is not route)
        today = self.decoding.today()
        self.conditions = {
            name: Condition(
                is_alive=route.health.is_alive(elapsed, now),
                is_ready=route.book(today) is not None,
                is_pending=route.health.is_pending(elapsed),
                has_heartbeat=route.health.has_heartbeat,
                as_of=route.health.as_of,
            )
            for name, route in routes.items()
        }

    def _direct(self, elapsed: float) -> None:
        """Read rows only where they may be needed soon. Everywhere else, probe the heartbeat."""
        archived = self.sql.history.books.keys() if self.sql else set()
        if self.stream:
            self.stream.history_days = frozenset(self.history_days) - archived
            self.stream.replays_history = RouteName.TABLES not in self.routes
        if not self.sql:
            return
        for route, is_needed in (
            (self.sql.tables, self._needs_tables(elapsed)),
            (self.sql.standby, self._needs_standby(elapsed)),
        ):
            if is_needed and route.health.last_look:
                self._needed[route.name] = elapsed
            days = (
                self._open_days(route)
                if elapsed - self._needed.get(route.name, NEVER) < _LINGER_SECONDS
                else ()
            )
            stream = self.stream if route is self.sql.tables and not route.books else None
            route.demand(Demand(days, [book for day in days if stream and (book := stream.book(day))]))
        # Today comes first; history waits until it is on screen.
        if (self.policy.shown or self.sql.history.books) and self._has_history():
            self.sql.history.demand(Demand(tuple(self.history_days)))

    def _is_steady(self, name: RouteName, elapsed: float) -> bool:
        """Fresh, with no sign of going stale. Its successor warms up from the first such sign."""
        if name not in self.conditions or not self.conditions[name].is_fresh:
            return False
        health = self.routes[name].health
        return not health.problem and health.silence(elapsed) < self.source.rules.stale_after / 2

    def _needs_tables(self, elapsed: float) -> bool:
        if self.policy.shown is RouteName.TABLES or not self._is_steady(RouteName.STREAM, elapsed):
            return True
        return not self.conditions[RouteName.STREAM].has_heartbeat

    def _needs_standby(self, elapsed: float) -> bool:
        standby, pin = self.conditions.get(RouteName.STANDBY), self.pin
        if standby is None:
            return False
        if self.policy.shown is RouteName.STANDBY:
            return True
        is_ordered = pin.link is Link.STANDBY if pin else not self.switch.is_master
        if not standby.has_heartbeat:
            return is_ordered
        primary = {name: each for name, each in self.conditions.items() if name.link is Link.PRIMARY}
        is_failing = not any(
            self._is_steady(name, elapsed) or each.is_pending for name, each in primary.items()
        )
        if (
            self.policy.shown is None
            and is_failing
            and all((standby.as_of or 0) > (each.as_of or 0) for each in primary.values())
        ):
            return True
        return standby.is_alive and (is_ordered or (is_failing and pin is None))

    def _open_days(self, route: Route) -> tuple[date, ...]:
        """Tomorrow is held ready for midnight, and yesterday while the primary has not finished it."""
        today = self.decoding.today()
        yesterday, midnight = today - ONE_DAY, self.decoding.calendar.day_start(today)
        marks = [
            min(
                complete_through(channel, beat, self.dimensions)
                for channel, beat in each.health.beats.items()
            )
            for name, each in self.routes.items()
            if name.link is Link.PRIMARY and each.health.beats
        ]
        is_unfinished = bool(marks) and max(marks) < midnight
        return (today, today + ONE_DAY, *((yesterday,) if is_unfinished or route.book(yesterday) else ()))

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
