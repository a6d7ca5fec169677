"""All the routes of one source: starts them, tells each what to read, and picks the one to show."""

import asyncio
import logging
import random
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import date

from datasource.archive.archive import Archive
from datasource.archive.made import MadeArchive
from datasource.archive.streamed import StreamedArchive
from datasource.decode.dimension_rows import build_dimensions
from datasource.decode.rows import Decoding
from datasource.feed.demand import Loading, Needs
from datasource.feed.policy import Condition, Policy, effective_pin
from datasource.feed.route import RecordedRoute, Route, unreadable_source
from datasource.feed.seeding import Seeding
from datasource.feed.source import Source
from datasource.feed.witnesses import Witnesses
from datasource.kafka.route import StreamRoute
from datasource.local.cache.memory import Memory
from datasource.local.cache.totals import SavedTotals
from datasource.problem import Problem
from datasource.sql.link_reader import Demand
from datasource.sql.routes import DatabaseRoutes
from indicators.checks.accounts import Moment
from indicators.checks.evidence import Evidence
from indicators.language import _
from indicators.ledger.daybook import DayBook, complete_through
from indicators.model.business import Business
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import Link, RouteName
from indicators.snapshot.doubts import Acceptance, Verdict
from indicators.snapshot.snapshot import Pin
from indicators.snapshot.sources import LogEntry, Switch, link_name

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Routes:
    stream: StreamRoute | None = None
    sql: DatabaseRoutes | None = None
    recorded: RecordedRoute | None = None
    # Past days that no route holds.
    archive: MadeArchive | None = None


class Feed:
    def __init__(
        self, source: Source, routes: Routes, decoding: Decoding, memory: Memory | None = None
    ) -> None:
        """It tells the time only by the clock of `decoding`."""
        self.source, self.decoding, self.clock = source, decoding, decoding.clock
        self.stream, self.sql, self.recorded = routes.stream, routes.sql, routes.recorded
        self.memory = memory or Memory(decoding)
        self.made = routes.archive
        # Before this day, it also has the only hours that there are.
        self.made_before: date | None = None
        self._streamed = StreamedArchive(self.past_book, self.is_closed, decoding)
        if self.sql:
            self.sql.archive.saved = SavedTotals(self.memory.folder, decoding)
        self.witnesses = Witnesses(source, decoding, self.memory)
        remembered = self.memory.dimensions if source.database else None
        self.dimensions = remembered or build_dimensions(source.dimension_files, self.decoding)
        self.policy, self.switch = Policy(source.rules), Switch()
        self.screen_pin: Link | None = None
        self.conditions: dict[RouteName, Condition] = {}
        self.moves: deque[LogEntry] = deque(maxlen=30)
        self._planned: tuple[object, Business] = (), source.business
        self.history_days: Sequence[date] = ()
        # The past day that is on screen, and all those that the figure on screen is summed from.
        self.viewed_day: date | None = None
        self.watched_days: Sequence[date] = ()
        # Support's word on this computer, where the switch has no place for it.
        self.own_acceptance: Callable[[], Acceptance | None] = lambda: None
        # Holds back the reading of past days while they are still being written.
        self.has_history: Callable[[], bool] = lambda: True
        # Routes to keep loaded though not shown, for comparing.
        self.compared: frozenset[RouteName] = frozenset()
        # A day to keep open on every loaded route, even once it is yesterday.
        self.open_from: date | None = None
        self._loading = Loading(self.sql, self.stream, decoding, self.memory) if self.sql else None
        self._seeding = Seeding(self.stream, self.sql.tables, decoding) if self.stream and self.sql else None
        if self.stream:
            self.stream.saved = self.memory.primary_book
        if self.stream and self._seeding:
            self.stream.seeder = self._seeding.first_seeds
        self._standby_since: int | None = None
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
        routes: list[Route | None] = [self.recorded, self.stream, *polled]
        return {route.name: route for route in routes if route}

    @property
    def pin(self) -> Pin | None:
        return effective_pin(self.screen_pin, self.switch)

    @property
    def acceptance(self) -> Acceptance | None:
        given = filter(None, (self.switch.acceptance, self.own_acceptance()))
        return max(given, key=lambda each: each.at, default=None)

    @property
    def business(self) -> Business:
        """With the campaigns and events that were set in a window."""
        if (occasions := self.dimensions.occasions) != self._planned[0]:
            self._planned = occasions, self.source.business.with_occasions(occasions)
        return self._planned[1]

    @property
    def archive(self) -> Archive:
        return self.made or (
            self.sql.archive if self.sql and RouteName.TABLES in self.routes else self._streamed
        )

    def is_closed(self, book: DayBook) -> bool:
        return book.is_closed(self.decoding.calendar, self.dimensions)

    def verdict(self, route: RouteName | None) -> Verdict:
        """On its account of today."""
        return self.witnesses.verdict(self.decoding.today(), route)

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
            if self.made:
                self.made.close()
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
        if self.recorded:
            self.recorded.take_in()
        if self.sql:
            self.sql.take_in()
            for day, amount in self.sql.archive.take_restatements():
                self.memory.note_restatement(day, amount)
            if reference := self.sql.reference:
                self.switch = reference.switch or self.switch
                self.dimensions = reference.dimensions or self.dimensions
                self.memory.keep_dimensions(self.dimensions)
                self.sql.archive.dimensions = self.dimensions
        elapsed, before = self.clock.elapsed(), self.policy.shown
        self._assess(elapsed)
        self._check(Moment(elapsed, self.clock.now()))
        # Wait for the names and the switch, so that the first frame is not the wrong link's.
        if not (self.sql and self.sql.is_awaiting_reference):
            self.policy.choose(self.conditions, self.switch, self.pin, elapsed)
        if self.policy.shown is not before:
            self._note(_moved_to(self.policy.shown), self.policy.reason)
        self._direct()
        problems = set(map(str, self.problems))
        for problem in problems - self._logged:
            log.warning("%s", problem)
        self._logged = problems

    def past_book(self, day: date) -> DayBook | None:
        """A past day from the link that completed it, else from whichever got furthest."""
        books = self._past_books(day)
        closed = [book for book in books if self.is_closed(book)]
        if closed:
            # The tables come first, since a closed day is mended there and the stream never hears of it.
            return max(
                closed,
                key=lambda book: (
                    self.witnesses.verdict(day, book.route).trust,
                    bool(book.indicator_days),
                    not book.losses,
                    book.route is RouteName.TABLES,
                ),
            )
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

    def _past_books(self, day: date) -> list[DayBook]:
        sql, recorded = self.sql, self.recorded
        books = [
            recorded and recorded.book(day),
            self.stream and self.stream.book(day),
            sql and (sql.tables.book(day) or sql.history.book(day)),
            sql and sql.standby.book(day),
        ]
        # The standby holds only the days of its outage. Any other is empty because it was never scanned.
        is_scanned = day >= (self.open_from or date.max)
        return [
            book
            for book in books
            if isinstance(book, DayBook)
            and (book.indicator_days or is_scanned or book.route is not RouteName.STANDBY)
        ]

    def _assess(self, elapsed: float) -> None:
        now, routes, today = self.clock.now(), self.routes, self.decoding.today()
        primary_beats = any(route.health.beats for name, route in routes.items() if name.link is Link.PRIMARY)
        self.conditions = {}
        for name, route in routes.items():
            health, book = route.health, route.book(today)
            health.awaits_heartbeat = primary_beats and route.offers_heartbeat
            # With no heartbeat, a route that has never carried a row has shown no sign of life.
            is_vacant = book is not None and not (book.indicator_days or health.has_heartbeat or health.as_of)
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

    def _check(self, at: Moment) -> None:
        """Weighs today and the days on screen, and adds what it finds to each route's condition."""
        if self.recorded:
            return
        today, conditions = self.decoding.today(), self.conditions
        alive = {name for name, each in conditions.items() if each.is_alive and self._is_vouched_for(name)}
        books = {name: book for name, route in self.routes.items() if (book := route.book(today))}
        for witness in (self.sql.tables, self.sql.standby) if self.sql else ():
            if witness.name in alive and witness.name not in books:
                self.witnesses.review_samples(
                    witness, witness.sampled and books.get(witness.sampled.route), at
                )
        days = {day: self._past_books(day) for day in {today - ONE_DAY, *self.watched_days}}
        yesterday = next((each for each in days[today - ONE_DAY] if each.indicator_days), None)
        if yesterday is None and today - ONE_DAY in self.history_days:
            yesterday = self.memory.book_at_hand(today - ONE_DAY)
        known = Evidence(
            at, {}, alive, self.dimensions, yesterday, self.acceptance, self._outage_began(at.now)
        )
        self.witnesses.weigh(days | {today: list(books.values())}, known)
        for name, book in books.items():
            verdict, shown = self.verdict(name), self.witnesses.held(today, name) or book
            conditions[name] = replace(conditions[name], verdict=verdict, paid=shown.paid)

    def _outage_began(self, now: int) -> int | None:
        """While the standby serves: from when the primary may have missed sales."""
        switch, pin = self.switch, self.pin
        is_serving = not switch.is_master or self.policy.shown is RouteName.STANDBY
        since = now if switch.is_master else switch.changed_at or now
        self._standby_since = (self._standby_since or since) if is_serving else None
        # Whoever orders the standby has judged the primary wrong, in any hour.
        is_ordered = pin.link is Link.STANDBY if pin else switch.is_set_by_hand
        return 0 if is_ordered else self._standby_since

    def _is_vouched_for(self, route: RouteName) -> bool:
        """With no heartbeat, nothing but the switch vouches for the standby's rows."""
        return route.link is Link.PRIMARY or self.conditions[route].has_heartbeat or not self.switch.is_master

    def _direct(self) -> None:
        if self.stream:
            self.stream.history_days = frozenset((*self.history_days, *self._streamed.reading)).difference(
                self.sql.history.books if self.sql else ()
            )
            self.stream.replays_history = RouteName.TABLES not in self.routes or self.open_from is not None
        if self._seeding and (tables := self.conditions.get(RouteName.TABLES)):
            self._seeding.mend(
                self.verdict(RouteName.STREAM), tables.verdict if tables.is_loaded else None, self.acceptance
            )
        if not (self.sql and self._loading):
            return
        suspects = frozenset(filter(self.witnesses.is_suspicious, (RouteName.TABLES, RouteName.STANDBY)))
        needs = Needs(
            self.conditions, self.policy.shown, self.pin, self.switch.is_master, self.compared, suspects
        )
        today, through = self.decoding.today(), self.primary_through()
        is_unfinished = through is not None and through < self.decoding.calendar.day_start(today)
        self._loading.direct(needs, with_yesterday=is_unfinished or (self.open_from or today) < today)
        is_calm = self.switch.is_master and not (needs.is_primary_failing or needs.standby())
        self.sql.want_records(bool(self.compared) or not is_calm)
        # Today comes first; history waits until all of it is on screen.
        is_on_screen = self.policy.shown and not any(
            book.is_summary for book in self.sql.tables.books.values()
        )
        if (is_on_screen or self.sql.history.books) and self.has_history():
            self.sql.history.demand(
                Demand(tuple(self.history_days), remembered=self.memory.primary_book, watched=self.viewed_day)
            )


def _moved_to(route: RouteName | None) -> str:
    moves = {
        RouteName.STREAM: _("This screen moved to the stream"),
        RouteName.TABLES: _("This screen moved to the tables"),
    }
    return moves.get(route or RouteName.STANDBY, _("This screen moved to the standby"))
