"""Makes snapshots of a feed: a figure is right, or it says how old it is."""

from dataclasses import dataclass, replace
from datetime import date

from datasource.feed.feed import Feed
from datasource.feed.last_good import LastGood
from datasource.feed.marking import MARKED_MILLISECONDS, Steps, with_doubts
from datasource.feed.route import unreadable_source
from datasource.feed.source_report import SourceReporter
from datasource.feed.status import Settling, can_load_history
from datasource.problem import Outage
from indicators.details.elapsed import shares_elapsed
from indicators.details.sold import Sold
from indicators.figures.build import FigureBuilder
from indicators.figures.figures import Figures
from indicators.figures.history import History
from indicators.figures.roster import Roster
from indicators.language import _
from indicators.ledger.daybook import DayBook
from indicators.model.contract import Field, RouteName
from indicators.model.query import Query
from indicators.snapshot.delays import channel_delays
from indicators.snapshot.doubts import Trust
from indicators.snapshot.snapshot import Snapshot, State, Status
from indicators.snapshot.sources import JobState

# Of `stale_after`. The rest allows for the age of the newest beat.
_HELD_SHARE = 0.75


@dataclass(frozen=True)
class _View:
    day: date
    today: date
    query: Query
    book: DayBook | None
    history: History
    lacks_history: bool


class Board:
    def __init__(self, feed: Feed, query: Query | None = None) -> None:
        """With no day in the query, it shows today and rolls over at the cut-off hour."""
        self.feed = feed
        self.query = query or Query()
        self.reports_sources = False
        self._business = feed.source.business
        self._builder = FigureBuilder(feed.decoding.catalog, self._business)
        self._reporter = SourceReporter(feed)
        self._last_good, self._settling = LastGood(feed), Settling(feed)
        today = feed.decoding.today()
        self._view = _View(self._day(today), today, self.query, None, {}, lacks_history=True)
        self._steps = Steps()

    @property
    def query(self) -> Query:
        return self._query

    @query.setter
    def query(self, query: Query) -> None:
        """A feed of one region can show no more than that region."""
        region = query.scope.region or self.feed.source.naming.region
        self._query = replace(query, scope=replace(query.scope, region=region))

    @property
    def book(self) -> DayBook | None:
        """The account of the day that is shown, as of the last tick."""
        return self._view.book

    def refresh(self) -> Snapshot:
        self.tick()
        return self.snapshot()

    def tick(self) -> None:
        """Lets the feed take in and choose, and settles which account of each day is shown."""
        feed, today = self.feed, self.feed.decoding.today()
        day, query = self._day(today), self.query
        baselines = self._business.history_for(day, whole_campaign=query.is_campaign)
        wanted = [each for each in baselines if each < today]
        campaign = self._business.campaign_on(day) if query.is_campaign else None
        feed.history_days, feed.viewed_day = ([day, *wanted], day) if day < today else (wanted, None)
        feed.watched_days = [
            each for each in feed.history_days if (campaign.first_day if campaign else day) <= each <= day
        ]
        feed.compared = frozenset([RouteName.STANDBY] if self.reports_sources else [])
        feed.tick()
        book = (self._recall(day) or feed.memory.book(day)) if day < today else self._last_good.book(day)
        history = {each: past for each in wanted if (past := self._recall(each))}
        feed.memory.forget_all_but([day, *wanted])
        lacks_history = sum(not past.is_remembered for past in history.values()) < len(wanted)
        usable = {each: past for each, past in history.items() if past.can_be_summed}
        self._view = _View(day, today, query, book, usable, lacks_history)
        self._settling.note(book)

    def status(self) -> Status:
        """As of the last tick."""
        view, feed, now = self._view, self.feed, self.feed.clock.now()
        book, is_past, problems = view.book, view.day < view.today, feed.problems
        route = feed.routes.get(book.route) if book and not book.is_remembered else None
        is_loading_history = view.lacks_history and book is not None and can_load_history(feed)
        job = feed.sql.reference.job if feed.sql and feed.sql.reference else None
        is_scanned = book is not None and book.route is RouteName.STANDBY
        whole_at = min((each.whole_at or now for each in view.history.values()), default=now)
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
                each for each in feed.memory.restatements if now - each.noticed_at < MARKED_MILLISECONDS
            ),
            history_as_of=whole_at if now - whole_at > feed.source.rules.max_lag * 1000 else None,
            rejected=feed.decoding.rejects.count + (job.skipped_lines if job and is_scanned else 0),
            problems=tuple(map(str, problems)),
            is_misconfigured=any(not isinstance(each, Outage) for each in problems),
            progress=feed.stream.progress if feed.stream else None,
            remarks=feed.recorded.remarks if feed.recorded else (),
            rows=feed.recorded.rows if feed.recorded else None,
            is_loading_history=is_loading_history,
            is_catching_up=bool(feed.stream and route is feed.stream and feed.stream.is_catching_up),
        )
        if book:
            earlier = [past for day, past in view.history.items() if day in feed.watched_days]
            status = with_doubts(status, feed, book, earlier, view.query.scope)
        return self._settling.settle(status, book, is_past=is_past)

    def snapshot(self) -> Snapshot:
        """As of the last tick. It changes nothing in the feed."""
        view, feed, status = self._view, self.feed, self.status()
        day, today, query, book, history = view.day, view.today, view.query, view.book, view.history
        figures: Figures | None = None
        if reason := self._wrong_query(day, today) or (book and self._unanswerable(book)):
            is_final = not book or not (book.is_summary or book.is_remembered) or status.is_settled
            problems = (reason, *status.problems) if is_final else status.problems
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
            figures = self._builder.figures(book, history, feed.dimensions, query, status)
        step = self._steps.since((day, query.scope, query.is_campaign), status, figures)
        sources = self._reporter.report() if self.reports_sources else None
        return Snapshot(self._business, day, query, replace(status, step=step), figures, sources)

    def shares_elapsed(self, baseline: date) -> dict[str, float] | None:
        """By channel, how much of that day had been sold by the time of the last snapshot."""
        feed, book, past = self.feed, self._view.book, self._view.history.get(baseline)
        if book is None or past is None:
            return None
        roster = Roster(feed.decoding.catalog, feed.dimensions, book.day, self.query.scope)
        return shares_elapsed(book, past, roster, self._business.calendar)

    def sold(self, wanted: Field, day: date) -> Sold | None:
        """For the whole chain, if that day is on screen. A file's details come from the same lines."""
        book = self._view.book
        is_witness = book and book.day == day and book.route is not RouteName.FILE
        return Sold.of(book, wanted, self._business.calendar) if book and is_witness else None

    def _day(self, today: date) -> date:
        """Once a campaign is over, a view of it stays on its last day."""
        begun = [each.last_day for each in self._business.campaigns if each.first_day <= today]
        return self.query.day or (min(max(begun), today) if self.query.is_campaign and begun else today)

    def _wrong_query(self, day: date, today: date) -> str | None:
        if day > today:
            return _("{day} has not begun.", day=day)
        if self.query.is_campaign and not self._business.campaign_on(day):
            return _("No campaign in the settings covers {day}.", day=day)
        if (measure := self.query.measure) and measure not in (known := self._business.measures.by_name):
            return _("There is no measure {name!r}: there are {known}.", name=measure, known=", ".join(known))
        return None

    def _recall(self, day: date) -> DayBook | None:
        book = self.feed.past_book(day)
        if (
            book
            and book.can_be_summed
            and self.feed.witnesses.verdict(day, book.route).trust >= Trust.CONTESTED
        ):
            self.feed.memory.keep(book)
        return book or self.feed.memory.book_at_hand(day)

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

    def _unanswerable(self, book: DayBook) -> str | None:
        feed, scope = self.feed, self.query.scope
        route, regions = feed.routes.get(book.route), feed.dimensions.regions
        if route and not book.indicator_days and (problem := unreadable_source(route, feed.decoding)):
            return str(problem)
        if scope.region and scope.region not in regions:
            known = (
                _("the regions are {regions}", regions=", ".join(regions))
                if regions
                else _("no store has a region")
            )
            return _("There is no region {region!r}: {known}.", region=scope.region, known=known)
        if unknown := next(filter(None, (_unknown_place(feed, *each) for each in scope.where)), None):
            return unknown
        channels = sorted({*feed.decoding.catalog.channels.ids, *feed.dimensions.channels, *book.beats})
        if scope.channel and scope.channel not in channels:
            known = (
                _("the channels are {channels}", channels=", ".join(channels))
                if channels
                else _("this feed has no channels")
            )
            return _("There is no channel {channel!r}: {known}.", channel=scope.channel, known=known)
        if book.indicator_days and not any(book.indicator_days_with(*scope.fields)):
            keys = " and ".join(field.name for field in scope.fields)
            return _(
                "This feed has no indicator keyed by {keys}, so it cannot be filtered that way.", keys=keys
            )
        return None


def _unknown_place(feed: Feed, attribute: str, value: str) -> str | None:
    """A mistyped filter would otherwise look like a day with no sales."""
    known = feed.dimensions.attributes
    if value in known.get(attribute, ()) or (
        attribute == "id" and value in feed.decoding.catalog.stores.numbers
    ):
        return None
    if attribute != "id" and attribute not in known:
        return _(
            "Stores have no attribute {name!r}: they have {known}.",
            name=attribute,
            known=", ".join(known) or "id",
        )
    return _("No store's {name} is {value!r}.", name=attribute, value=value)
