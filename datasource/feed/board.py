"""Makes snapshots of a feed: a figure is right, or it says how old it is."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from datetime import date

from datasource.feed.converting import without_rates
from datasource.feed.feed import Feed
from datasource.feed.filters import unanswerable, unconvertible, unknown_levels
from datasource.feed.gathering import Gathered, Gatherer
from datasource.feed.marking import Steps, with_baseline_doubts, with_doubts
from datasource.feed.source_report import SourceReporter
from datasource.feed.status import Settling
from datasource.problem import Outage
from indicators.days.itemised import Sold
from indicators.details.answers import FRESH_MILLISECONDS
from indicators.engine.days import Days
from indicators.engine.grouping import grouping_of
from indicators.language import _
from indicators.ledger.daybook import DayBook
from indicators.model.contract import Field, RouteName
from indicators.model.dimensions import Scope
from indicators.model.doubts import Doubt, without_amount
from indicators.model.period import LONGEST_RANGE_DAYS
from indicators.model.query import Layout, Query
from indicators.snapshot.delays import channel_delays
from indicators.snapshot.pacing import Pacer, Reading
from indicators.snapshot.snapshot import MARKED_MILLISECONDS, Snapshot, State, Status
from indicators.snapshot.sources import JobState

# Of `stale_after`. The rest allows for the age of the newest beat.
_HELD_SHARE = 0.75


class Board:
    def __init__(self, feed: Feed, query: Query | None = None) -> None:
        """With no day in the query, it shows today and rolls over at the cut-off hour."""
        self.feed = feed
        self.query = query or Query()
        self.reports_sources = False
        # A window gives one, so that what leans on history does not hold up its frames.
        self.worker: Executor | None = None
        self._business, self._shown_as = feed.business, (feed.business, feed.business.currency)
        self._pacer, self._beside = Pacer(self._business), Pacer(self._business)
        self._reporter = SourceReporter(feed)
        self.gatherer, self._settling = Gatherer(feed), Settling(feed)
        self._view = Gathered(self.gatherer.day_of(self.query), feed.decoding.today(), self.query)
        self._steps = Steps()

    @property
    def query(self) -> Query:
        return self._query

    @query.setter
    def query(self, query: Query) -> None:
        """A feed of one region can show no more than that region."""
        region = query.scope.region or self.feed.source.naming.region
        self._query = replace(
            query.by_whole(self.feed.source.business), scope=replace(query.scope, region=region)
        )

    @property
    def book(self) -> DayBook | None:
        """The account of the day that is shown, as of the last tick."""
        return self._view.whole

    def refresh(self) -> Snapshot:
        self.tick()
        return self.snapshot()

    def tick(self) -> None:
        """Lets the feed take in and choose, and settles which account of each day is shown."""
        self._view = self.gatherer.gather(self.query, frozenset([RouteName.STANDBY] * self.reports_sources))
        business, exchange = self.feed.business, self._view.exchange
        shown_in = (exchange and exchange.shown_in) or business.currency
        if self._shown_as[0] is not business or self._shown_as[1] != shown_in:
            self._shown_as, self._business = (business, shown_in), replace(business, currency=shown_in)
            self._pacer, self._beside = Pacer(self._business), Pacer(self._business)
        self._settling.note(self._view.whole)

    def status(self) -> Status:
        """As of the last tick."""
        view, feed, now = self._view, self.feed, self.feed.clock.now()
        book, is_past, problems = view.whole, view.day < view.today, feed.problems
        route = feed.routes.get(book.route) if book and not book.is_remembered else None
        job = feed.sql.reference.job if feed.sql and feed.sql.reference else None
        is_scanned = book is not None and book.route is RouteName.STANDBY
        compared_at = view.compared_at or now
        status = Status(
            state=self._state(book, is_past),
            now=now,
            route=book.route if book else None,
            as_of=route.health.as_of if book and route and not book.beats else book.read_at if book else None,
            has_heartbeat=bool(book and book.beats) or route is None or route.health.has_heartbeat,
            pin=feed.pin,
            has_standby=RouteName.STANDBY in feed.routes,
            is_standby_starting=bool(job and job.is_running(now) and job.state is JobState.STARTING),
            is_remembered=bool(book and book.is_remembered),
            delays=channel_delays(
                book, feed.dimensions, self._business.calendar, feed.source.rules.stale_after
            )
            if book
            else (),
            restatements=tuple(
                each for each in feed.store.restatements if now - each.noticed_at < MARKED_MILLISECONDS
            ),
            history_as_of=compared_at if now - compared_at > feed.source.rules.max_lag * 1000 else None,
            unlisted_products=view.unlisted_products,
            rejected=feed.decoding.rejects.count + (job.skipped_lines if job and is_scanned else 0),
            problems=(*map(str, problems), *unknown_levels(feed)),
            is_misconfigured=any(not isinstance(each, Outage) for each in problems),
            progress=feed.stream.progress if feed.stream else None,
            remarks=feed.recorded.remarks if feed.recorded else (),
            rows=feed.recorded.rows if feed.recorded else None,
            is_loading_history=view.lacks_books or view.lacks_totals,
            is_loading_trends=view.lacks_trends,
            is_catching_up=bool(feed.stream and route is feed.stream and feed.stream.is_catching_up),
        )
        if book:
            status = with_doubts(status, feed, book, view)
        if view.exchange:
            status = self._as_converted(status, (*view.earlier, view.day))
        return _as_cut(self._settling.settle(status, book, is_past=is_past), view)

    def snapshot(self) -> Snapshot:
        """As of the last tick. It changes nothing in the feed."""
        view, feed, status = self._view, self.feed, self.status()
        day, today, book = view.day, view.today, view.book
        # Only Explore goes by the layout.
        query = replace(view.query, layout=Layout())
        figures = beside = None
        if (
            reason := self._wrong_query(day, today)
            or view.problem
            or (view.whole and unanswerable(feed, view.whole, query))
            or (
                view.exchange
                and not feed.recorded
                and unconvertible(view.exchange, self.gatherer.chain(), view.whole, query)
            )
        ):
            book = view.whole
            is_final = not book or not (book.is_summary or book.is_remembered) or status.is_settled
            problems = (str(reason), *status.problems) if is_final else status.problems
            status = replace(
                status,
                state=State.LOADING,
                route=None,
                as_of=None,
                doubts=(),
                checked=None,
                problems=tuple(dict.fromkeys(problems)),
                is_settled=is_final,
            )
        elif book:
            figures, own = self._pacer.figures(Reading(self._days(book, status), query, status), self.worker)
            if query.beside:
                other = Reading(self._days(book, status), replace(query, scope=query.beside), status)
                beside, theirs = self._beside.figures(other, self.worker)
                own = theirs if own is status else own
            status = with_baseline_doubts(own, feed, view, figures)
            if view.exchange:
                days = {day for each in figures.changes if each.sides for day in each.baseline.days}
                doubts = (*map(without_amount, status.baseline_doubts), *self._without_rates(sorted(days)))
                status = replace(status, baseline_doubts=doubts, checked=None if doubts else status.checked)
        elif status.state is not State.LOADING:
            status = replace(status, state=State.LOADING, route=None, as_of=None, is_settled=False)
        step = self._steps.since((day, query), status, figures)
        sources = self._reporter.report() if self.reports_sources else None
        return Snapshot(
            self._business, day, view.query, replace(status, step=step), figures, sources, beside=beside
        )

    def sold(self, wanted: Field, day: date, status: Status, scope: Scope | None = None) -> Sold | None:
        """Of the chain, or of a narrower scope. A file is no witness to details from its own lines."""
        book, stored, calendar = self._view.whole, self._view.days.get(day), self._business.calendar
        part = self.gatherer.part(scope, day) if scope else None
        if book is None or book.route is RouteName.FILE or (scope and not part):
            return None
        if book.day != day:
            return Sold.on_closed_day(stored, wanted, calendar, part) if stored else None
        is_behind = (
            status.is_day_marked or status.is_catching_up or any(each.is_overdue for each in status.delays)
        )
        return Sold.of(book, wanted, calendar, part, is_whole=not (is_behind or status.is_rewound))

    def _days(self, book: DayBook, status: Status) -> Days:
        view = self._view
        history = replace(view.history, is_loading=status.is_loading_history)
        days = Days(self._business, self.gatherer.chain(), book, history, view.newest)
        is_narrowed = view.query.scope.products or view.query.scope.hour is not None
        if view.whole and is_narrowed:
            days = replace(days, in_full=replace(days, book=view.whole, history=view.whole_history))
        return self.gatherer.converting.days(days, view.exchange) if view.exchange else days

    def _as_converted(self, status: Status, dates: Sequence[date]) -> Status:
        """The checks go by amounts as they were sent, whose sums are in no one currency and are not shown."""
        lacking = self._without_rates(dates)
        return replace(
            status,
            doubts=(*lacking, *map(without_amount, status.doubts)),
            checked=None if lacking else status.checked,
            has_several_currencies=True,
        )

    def _without_rates(self, dates: Sequence[date]) -> list[Doubt]:
        view = self._view
        if not (view.exchange and view.book):
            return []
        roster = grouping_of(self.gatherer.chain(), view.query.scope, ()).roster
        return without_rates(view.exchange, roster, view.book, view.history, dates, self._business)

    def _wrong_query(self, day: date, today: date) -> str | None:
        if day > today:
            return _("{day} has not begun.", day=day)
        if self.query.period == "campaign" and not self._business.campaign_on(day):
            return _("No campaign covers {day}.", day=day)
        if (first := self.query.first) and not 0 <= (day - first).days < LONGEST_RANGE_DAYS:
            return _(
                "A range must begin by its last day, and at most {count} days before it.",
                count=LONGEST_RANGE_DAYS,
            )
        if self.query.scope.hour is not None and self.query.period != "day":
            return _("An hour can be chosen only within one day.")
        if self.query.constant_currency and not self.feed.dimensions.rates and self._view.whole:
            return _("Constant currency needs a list of exchange rates. A rate on each line is not enough.")
        if (measure := self.query.measure) and measure not in (known := self._business.measures.by_name):
            return _("There is no measure {name!r}: there are {known}.", name=measure, known=", ".join(known))
        return None

    def _state(self, book: DayBook | None, is_past: bool) -> State:
        if book is None:
            return State.LOADING
        if book.route is RouteName.FILE:
            return State.CLOSED
        if book.is_remembered:
            # Even a closed day may have been restated since.
            return State.STALE
        if is_past and book.is_closed(self._business.calendar, self.feed.dimensions):
            return State.CLOSED
        shown = self.feed.policy.shown
        is_shown = shown is book.route or (is_past and shown and shown.link is book.route.link)
        if not (shown and is_shown and (condition := self.feed.conditions[shown]).is_fresh):
            return State.STALE
        # Figures that are held while a fall is looked into grow old, though their route is fresh.
        behind = 0 if is_past or not book.beats else (condition.as_of or 0) - book.read_at
        return State.LIVE if behind < _HELD_SHARE * 1000 * self.feed.source.rules.stale_after else State.STALE


def _as_cut(status: Status, view: Gathered) -> Status:
    """The route's own standing, less what rewinding or the age of a brand's figures takes from it."""
    book = view.book
    if book and (asked := view.rewound_to) is not None:
        is_all_in = status.state is not State.STALE or (
            asked < (status.as_of or 0) and not status.is_remembered
        )
        state = State.CLOSED if is_all_in else State.STALE
        as_of = min(asked, book.read_at, status.as_of or asked)
        delays = tuple(each for each in status.delays if each.through < min(asked, book.read_at))
        return replace(
            status,
            state=state,
            as_of=as_of,
            is_rewound=True,
            delays=delays,
            stale_parts={},
            last_sale_at=None,
        )
    if book and view.query.scope.products and status.state is State.LIVE:
        is_stale = status.now - book.read_at > FRESH_MILLISECONDS
        return replace(
            status, state=State.STALE if is_stale else State.LIVE, as_of=book.read_at, checked=None
        )
    return status
