"""All the routes of one source: starts them, tells each what to read, and picks the one to show."""

import asyncio
import logging
import random
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from functools import reduce
from operator import or_
from weakref import WeakKeyDictionary

from datasource.connections.source import Source
from datasource.days.made import MadeDays
from datasource.days.store import DayStore, Shares
from datasource.days.topics import TopicDays
from datasource.days.wanted import DayReader, Wanted
from datasource.decode.rows import Decoding
from datasource.feed.database_routes import DatabaseRoutes
from datasource.feed.demand import Loading, Needs
from datasource.feed.policy import Condition, Policy, effective_pin
from datasource.feed.route import RecordedRoute, Route, unreadable_source
from datasource.feed.seeding import Seeding
from datasource.feed.witnesses import Witnesses
from datasource.health import QUIET_TRADING_SECONDS
from datasource.kafka.route import StreamRoute
from datasource.local.cache.board_cache import BoardCache
from datasource.problem import Problem
from datasource.sql.late_changes import LateChanges
from indicators.checks.accounts import Moment
from indicators.checks.evidence import Evidence
from indicators.days.choice import Circumstances
from indicators.days.copies import DayCopy
from indicators.language import _
from indicators.ledger.daybook import DayBook, complete_through
from indicators.model.business import Business
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import Link, RouteName
from indicators.model.dimensions import Closure, Dimensions
from indicators.model.doubts import Acceptance, Verdict
from indicators.snapshot.snapshot import Pin
from indicators.snapshot.sources import LogEntry, Switch, link_name

log = logging.getLogger(__name__)

# Of a file's days with hours: the one on screen and those that it is judged by. Others are made on a thread.
_SUMMED_AT_ONCE = 16


@dataclass(frozen=True)
class Routes:
    stream: StreamRoute | None = None
    sql: DatabaseRoutes | None = None
    recorded: RecordedRoute | None = None
    # Past days that no route holds.
    made: MadeDays | None = None
    # Before this day, those are also the only hours that there are.
    made_before: date = date.min


@dataclass(frozen=True)
class Request:
    """What one viewer needs of a feed."""

    wanted: Wanted = field(default_factory=Wanted)
    # Routes to keep loaded though not shown, for comparing.
    compared: frozenset[RouteName] = frozenset()
    # A day to keep open on every loaded route, even once it is yesterday. No history is then read.
    open_from: date | None = None

    def __or__(self, other: "Request") -> "Request":
        return Request(
            self.wanted | other.wanted, self.compared | other.compared, self.open_from or other.open_from
        )


class Feed:
    def __init__(
        self,
        source: Source,
        routes: Routes,
        decoding: Decoding,
        memory: BoardCache | None = None,
        *,
        dimensions: Dimensions | None = None,
        own_acceptance: Callable[[], Acceptance | None] = lambda: None,
    ) -> None:
        """It tells the time only by the clock of `decoding`.

        `own_acceptance` gives support's word on this computer, where the switch has no place for it.
        """
        self.source, self.decoding, self.clock = source, decoding, decoding.clock
        self.stream, self.sql, self.recorded = routes.stream, routes.sql, routes.recorded
        self.memory = memory or BoardCache(decoding)
        self._made, self._made_before, self._own_acceptance = routes.made, routes.made_before, own_acceptance
        self._topic_days = TopicDays(self.stream, decoding) if self.stream else None
        self.store = DayStore(decoding, self.memory.days)
        self._requests, self._asked = WeakKeyDictionary[object, Request](), Request()
        self._joined: list[Request] = []
        self._shares: tuple[object, Shares] = None, {}
        self.witnesses = Witnesses(source, decoding, self.memory)
        remembered = self.memory.dimensions if source.database else None
        self.dimensions = dimensions or remembered or source.dimensions_from(source.dimension_files, decoding)
        self._as_given = self.dimensions
        self.policy, self.switch = Policy(source.rules), Switch()
        self.screen_pin: Link | None = None
        self.conditions: dict[RouteName, Condition] = {}
        self.moves: deque[LogEntry] = deque(maxlen=30)
        self._planned: tuple[object, Business] = (), source.business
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
        given = filter(None, (self.switch.acceptance, self._own_acceptance()))
        return max(given, key=lambda each: each.at, default=None)

    @property
    def business(self) -> Business:
        """With the campaigns and events that were set in a window, and what the stores and the rates say."""
        if (dimensions := self.dimensions) is not self._planned[0]:
            given = self.source.business
            found = replace(
                given.with_occasions(dimensions.occasions),
                countries=dimensions.countries(given.country),
                currency=given.currency or dimensions.rates.base_among(dimensions.currencies),
            )
            self._planned = dimensions, self._planned[1] if found == self._planned[1] else found
        return self._planned[1]

    @property
    def late_changes(self) -> LateChanges:
        return self.sql.past_days[0].late_changes if self.sql else {}

    @property
    def mended_changes(self) -> LateChanges:
        return self.sql.past_days[0].mended if self.sql else {}

    def is_closed(self, book: DayBook) -> bool:
        return book.is_closed(self.decoding.calendar, self.dimensions)

    def compared_at(self, copy: DayCopy) -> int | None:
        """A change to the stream's copy is heard of at once, but only while Kafka is in reach."""
        topics = self._topic_days if copy.route is RouteName.STREAM else None
        if topics and copy.book.is_remembered:
            # It was put aside, and has heard of nothing since.
            return copy.compared_at or copy.book.read_at
        return copy.compared_at or (topics.followed_at if topics else None)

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
        tasks = [asyncio.ensure_future(each.run()) for each in (self.stream, self._topic_days) if each]
        if self.sql:
            self.sql.start()
        try:
            yield
        finally:
            if self.sql:
                self.sql.stop()
            self.store.close()
            self.memory.close()
            for task in tasks:
                task.cancel()
            if tasks:
                await asyncio.wait(tasks, timeout=2)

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

    def correct_calendar(self, closures: Sequence[Closure]) -> None:
        """With this computer's own, in place of any earlier ones."""
        self.dimensions = replace(self._as_given, closures=(*self._as_given.closures, *closures))

    def ask(self, viewer: object, request: Request) -> None:
        """It stands until that viewer asks again, or is gone."""
        self._requests[viewer] = request

    @property
    def has_cheap_history(self) -> bool:
        """From topics alone, ten weeks cost too much to read for a page that does not show them."""
        return bool(self._made or RouteName.TABLES in self.routes)

    def tick(self) -> None:
        """Take in what the routes have read, and choose again."""
        if (requests := list(self._requests.values())) != self._joined:
            self._joined, self._asked = requests, reduce(or_, requests, Request())
        if self.recorded:
            self.recorded.take_in()
        if self.sql:
            self.sql.take_in()
            if reference := self.sql.reference:
                self.switch = reference.switch or self.switch
                self.dimensions = reference.dimensions or self.dimensions
                self.memory.keep_dimensions(self.dimensions)
        elapsed, before = self.clock.elapsed(), self.policy.shown
        self._assess(elapsed)
        self._update_store()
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

    def _open_books(self, day: date) -> list[DayBook]:
        """A past day as live routes still hold it."""
        books = (route.book(day) for route in self.routes.values())
        # The standby holds only the days of its outage. Any other is empty because it was never scanned.
        is_scanned = day >= (self._asked.open_from or date.max)
        return [
            book
            for book in books
            if book and not book.is_summary
            if book.indicator_days or is_scanned or book.route is not RouteName.STANDBY
        ]

    def _update_store(self) -> None:
        wanted, accepted, pin = self._asked.wanted, self.acceptance, self.pin
        days = (
            wanted.hours[:_SUMMED_AT_ONCE]
            if self.recorded
            else wanted.day_set & {self.decoding.today() - ONE_DAY}
        )
        known = Circumstances(
            self.decoding.calendar,
            self.dimensions,
            self.source.tolerance,
            accepted.at if accepted else 0,
            pin.link is Link.STANDBY if pin else self.switch.is_set_by_hand and not self.switch.is_master,
            round(self.source.rules.max_lag * 1000),
        )
        books = [book for day in days if day >= self._made_before for book in self._open_books(day)]
        self.store.update(wanted, self._share_out(wanted), known, books)

    def _share_out(self, wanted: Wanted) -> Shares:
        """Today comes first: servers are asked for history only once all of it is on screen."""
        tables = self.sql.tables if self.sql and RouteName.TABLES in self.routes else None
        is_on_screen = self.policy.shown and not (
            tables and any(each.is_summary for each in tables.books.values())
        )
        may_read = bool((is_on_screen or self.store.days) and not self._asked.open_from)
        if (basis := (wanted, may_read, list(self.routes), self._asked.open_from)) != self._shares[0]:
            made = [day for day in wanted.days if self._made and (self.recorded or day < self._made_before)]
            own = wanted.without(set(made)) if may_read else None
            readers: list[DayReader] = [
                each for each in (self.sql.past_days if self.sql else ()) if each.route in self.routes
            ]
            shares: dict[DayReader, Wanted | None] = dict.fromkeys(readers, own)
            if self._made:
                shares[self._made] = wanted.without(wanted.day_set.difference(made))
            if topics := self._topic_days:
                topics.is_only_source = tables is None or self._asked.open_from is not None
                # Beside tables it is a witness, and only for the days in view.
                shares[topics] = own if topics.is_only_source else own and replace(own, others=())
                shares[topics] = wanted if self._asked.open_from else shares[topics]
            self._shares = basis, shares
        return self._shares[1]

    def _assess(self, elapsed: float) -> None:
        now, routes, today = self.clock.now(), self.routes, self.decoding.today()
        primary_beats = any(route.health.beats for name, route in routes.items() if name.link is Link.PRIMARY)
        self.conditions = {}
        for name, route in routes.items():
            health, book = route.health, route.book(today)
            health.awaits_heartbeat = primary_beats and route.offers_heartbeat
            # With no heartbeat, a route that has never carried a row has shown no sign of life.
            is_vacant = book is not None and not (book.indicator_days or health.has_heartbeat)
            # Nor has one whose changes are all to past days, unless today's trading has yet to begin.
            is_vacant = is_vacant and (
                not health.as_of
                or self.business.trading_seconds(self.decoding.calendar.day_start(today), now)
                >= QUIET_TRADING_SECONDS
            )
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
        """Weighs today and yesterday, and adds what it finds to each route's condition."""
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
        held = {name: self.store.book(today - ONE_DAY, name) for name in self.routes}
        held |= {each.route: each for each in self._open_books(today - ONE_DAY)}
        days = {
            today - ONE_DAY: [
                each
                for each in held.values()
                if each and (each.indicator_days or each.route.link is Link.PRIMARY or self._asked.open_from)
            ]
        }
        yesterday = next((each for each in days[today - ONE_DAY] if each.indicator_days), None)
        if yesterday is None and (stored := self.store.days.get(today - ONE_DAY)):
            yesterday = stored.copy.book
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
        if self._seeding and (tables := self.conditions.get(RouteName.TABLES)):
            self._seeding.mend(
                self.verdict(RouteName.STREAM), tables.verdict if tables.is_loaded else None, self.acceptance
            )
        if not (self.sql and self._loading):
            return
        suspects = frozenset(filter(self.witnesses.is_suspicious, (RouteName.TABLES, RouteName.STANDBY)))
        needs = Needs(
            self.conditions,
            self.policy.shown,
            self.pin,
            self.switch.is_master,
            self._asked.compared,
            suspects,
        )
        today, through = self.decoding.today(), self.primary_through()
        is_unfinished = through is not None and through < self.decoding.calendar.day_start(today)
        self._loading.direct(needs, with_yesterday=is_unfinished or (self._asked.open_from or today) < today)
        is_calm = self.switch.is_master and not (needs.is_primary_failing or needs.standby())
        self.sql.want_records(bool(self._asked.compared) or not is_calm)


def _moved_to(route: RouteName | None) -> str:
    moves = {
        RouteName.STREAM: _("This screen moved to the stream"),
        RouteName.TABLES: _("This screen moved to the tables"),
    }
    return moves.get(route or RouteName.STANDBY, _("This screen moved to the standby"))
