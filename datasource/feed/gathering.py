"""Gathers the days that a query draws on, cut as it asks."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Protocol

from datasource.days.store import DayStore
from datasource.days.wanted import Wanted
from datasource.feed.converting import Converting
from datasource.feed.feed import Feed, Request
from datasource.feed.last_good import LastGood
from datasource.feed.playhead import Playhead
from datasource.problem import Problem
from indicators.checks.agreement import SETTLING_MILLISECONDS
from indicators.days.copies import StoredDay
from indicators.engine.days import History
from indicators.engine.exchange import Exchange, has_other_currencies
from indicators.engine.grouping import grouping_of
from indicators.engine.roster import Roster
from indicators.figures.needs import totals_needed
from indicators.language import _
from indicators.ledger.cutting import as_read_at, one_hour, rows_before
from indicators.ledger.day_totals import DayTotals
from indicators.ledger.daybook import DayBook, places_of
from indicators.ledger.rolling import coarse_among, totals_with_coarse, with_coarse
from indicators.model.calendar import MINUTES, SLOTS
from indicators.model.contract import CHANNEL_MINUTE, STORE_HOUR, Indicator, RouteName
from indicators.model.dimensions import Scope
from indicators.model.doubts import Doubt
from indicators.model.period import Period
from indicators.model.query import Query

# A store in a channel takes about a kilobyte for a day of hours.
_MOST_SERIES_DAYS = 250_000


class ProductSource(Protocol):
    """The days of the brand, category or product that a scope names."""

    @property
    def problem(self) -> Problem | None: ...

    def days_of(self, scope: Scope, wanted: Wanted) -> DayStore: ...

    def doubt(self, book: DayBook, whole: DayBook | None = None, part: Roster | None = None) -> Doubt | None:
        """If all of that day's products together are not the sales of the chain, or of that `part`.

        An open day needs its `whole` book.
        """


@dataclass(frozen=True)
class Gathered:
    day: date
    today: date
    query: Query
    # The account of the day as its route has it, and as the query cuts it.
    whole: DayBook | None = None
    book: DayBook | None = None
    history: History = field(default_factory=History)
    whole_history: History = field(default_factory=History)
    # The latest day that the source has begun.
    newest: date = date.min
    # The chain's past days with their checks, and which of them the total is summed from.
    days: Mapping[date, StoredDay] = field(default_factory=dict)
    earlier: tuple[date, ...] = ()
    # By day, what is wrong with a brand's part of it.
    doubts: Mapping[date, Doubt] = field(default_factory=dict)
    unlisted_products: tuple[int, int] = (0, 0)
    lacks_books: bool = True
    # Closed days that the total is summed from, and those that only trends go by.
    lacks_totals: bool = False
    lacks_trends: bool = False
    # When the day that has waited longest was last compared with its source.
    compared_at: int | None = None
    # As it was asked for, which may be further than the day is in.
    rewound_to: int | None = None
    # Why the query cannot be answered from them.
    problem: Problem | None = None
    # None while all sales are in the reporting currency.
    exchange: Exchange | None = None

    @cached_property
    def has_rows(self) -> tuple[tuple[date, bool], ...]:
        return tuple(sorted((day, each.copy.has_rows) for day, each in self.days.items()))


class Gatherer:
    def __init__(self, feed: Feed) -> None:
        self._feed, self._business, self._last_good = feed, feed.business, LastGood(feed)
        self.playhead = Playhead(self._business.calendar)
        self.products: ProductSource | None = None
        self.shows_trends = self.is_exploring = False
        # If not, today is shown with no baselines.
        self.reads_history = True
        self._wanted: tuple[object, Wanted] = None, Wanted()
        self._histories: tuple[object, History] = None, History()
        self._common: tuple[object, frozenset[Indicator], dict[date, DayTotals]] = None, frozenset(), {}
        self._cuts: dict[date, tuple[object, DayBook]] = {}
        self._last: Gathered | None = None
        self._day = feed.decoding.today()
        self._chain: Roster | None = None
        self.converting = Converting(feed.decoding.catalog)

    def gather(self, query: Query, compared: frozenset[RouteName]) -> Gathered:
        self._business = self._feed.business
        feed, day = self._feed, self.day_of(query)
        self._day = day
        self.playhead.follow(query, day, lambda: self._first_sale(day))
        today = feed.decoding.today()
        period = query.period_through(day, self._business) or Period("day", day, day, day)
        wanted = self._wanted_for(period, today, self._days_by_hour(query, period))
        wanted = wanted if self.reads_history or day < today else Wanted()
        feed.ask(self, Request(wanted, compared))
        feed.tick()
        query, days = query.with_full_names(feed.dimensions), feed.store.days
        whole = self._last_good.book(day) if day >= today else None
        if day < today and (stored := days.get(day)) and stored.copy.has_hours:
            whole = stored.copy.book
        times = (feed.compared_at(days[each].copy) for each in wanted.in_view if each in days)
        found = Gathered(
            day,
            today,
            query,
            whole,
            days=days,
            earlier=tuple(period.earlier),
            compared_at=min(filter(None, times), default=None),
            exchange=self.converting.exchange(feed.business, self.chain(), query, period)
            if has_other_currencies(feed.decoding.catalog, feed.dimensions, feed.business.currency)
            else None,
        )
        found = self._with_history(found, feed.store, wanted)
        found = replace(found, whole_history=found.history, newest=self._newest())
        if query.scope.products:
            self._last = self._of_products(found, period, wanted)
        else:
            self._last = self._in_common(self._cut(found)) if found.earlier else self._cut(found)
        return self._last

    def day_of(self, query: Query) -> date:
        """Once a campaign is over, a view of it stays on its last day."""
        today = self._feed.decoding.today()
        begun = [each.last_day for each in self._business.campaigns if each.first_day <= today]
        return query.day or (min(max(begun), today) if query.period == "campaign" and begun else today)

    def chain(self) -> Roster:
        """For the day that was last gathered."""
        catalog, dimensions = self._feed.decoding.catalog, self._feed.dimensions
        if not (self._chain and self._chain.is_current(catalog, dimensions, self._day)):
            self._chain = Roster(catalog, dimensions, self._day)
        return self._chain

    def part(self, scope: Scope, day: date) -> Roster | None:
        """The places in a scope. None just after that day's end, when lag may be much of their sales."""
        since_its_end = self._feed.clock.now() - self._business.calendar.day_end(day)
        if not scope.fields or 0 <= since_its_end < SETTLING_MILLISECONDS:
            return None
        return grouping_of(self.chain(), scope.of_all_products(), ()).roster

    def _newest(self) -> date:
        """A file's clock stands at the very end of its last day."""
        return self._business.calendar.day_of(self._feed.clock.now() - bool(self._feed.recorded))

    def _days_by_hour(self, query: Query, period: Period) -> tuple[date, ...]:
        """Those that Explore splits by the hour, with its baseline's if there is room."""
        if not (self.is_exploring and query.is_by_hour):
            return ()
        room = _MOST_SERIES_DAYS // max(len(self._feed.decoding.catalog.axes(STORE_HOUR)), 1)
        baselines = self._business.baselines_of(period)
        theirs = [each for each in baselines if each.kind == query.baseline] or baselines
        days = (*period.earlier, *(day for each in theirs for day in each.days))
        return days if len(days) <= room else tuple(period.earlier) * (len(period.earlier) <= room)

    def _wanted_for(self, period: Period, today: date, by_hour: tuple[date, ...]) -> Wanted:
        """A longer period's baselines are cut inside their last days, which therefore need their hours."""
        feed, business, day = self._feed, self._business, period.day
        shows_others = feed.has_cheap_history or self.shows_trends
        if (basis := (period, today, feed.dimensions, id(business), shows_others, by_hour)) != self._wanted[
            0
        ]:
            usual = business.history_for(day, whole_campaign=period.kind == "campaign")
            hours = dict.fromkeys(
                [day, *(each.day for each in business.baselines_of(period)), *usual, *by_hour]
            )
            summed, others = totals_needed(period, business, feed.dimensions, self._newest())
            wanted = Wanted(
                tuple(each for each in hours if each < today),
                tuple(each for each in summed if each < today),
                tuple(each for each in others if each < today) if shows_others or summed else (),
                day if day < today else None,
            )
            self._wanted = basis, wanted
        return self._wanted[1]

    def _with_history(self, found: Gathered, store: DayStore, wanted: Wanted) -> Gathered:
        if self._histories[0] != (basis := (store.days, wanted, found.day)):
            past = {day: each for day, each in store.days.items() if day < found.today and day != found.day}
            books = {
                day: each.copy.book
                for day in wanted.hours
                if (each := past.get(day)) and each.copy.has_hours and each.copy.book.can_be_summed
            }
            self._histories = basis, History(books, {day: each.totals for day, each in past.items()})
        is_awaited = store.awaited.intersection
        return replace(
            found,
            history=self._histories[1],
            lacks_books=bool(is_awaited(wanted.hours)),
            lacks_totals=bool(is_awaited(wanted.summed)),
            lacks_trends=bool(is_awaited(wanted.others)),
        )

    def _in_common(self, found: Gathered) -> Gathered:
        """Days can be added up only by an indicator that they all have."""
        book, history, catalog = found.book, found.history, self._feed.decoding.catalog
        if book is None:
            return found
        if self._common[0] != (basis := (history.totals, list(book.indicator_days))):
            coarse = coarse_among([book.indicator_days, *(each.sums for each in history.totals.values())])
            totals = {day: totals_with_coarse(each, coarse, catalog) for day, each in history.totals.items()}
            self._common = basis, coarse, totals
        _basis, coarse, totals = self._common
        if not coarse:
            return found
        book = replace(book, indicator_days=with_coarse(book.indicator_days, coarse, catalog))
        return replace(found, book=book, history=replace(history, totals=totals))

    def _first_sale(self, day: date) -> int | None:
        if self._feed.recorded:
            return self._feed.recorded.first_sale(day)
        whole, calendar = (
            self._last.whole if self._last and self._last.day == day else None,
            self._business.calendar,
        )
        own = next(whole.indicator_days_with(hours=True), None) if whole else None
        return calendar.instant(calendar.slot_start(day, min(own.blocks))) if own else None

    def _cut(self, found: Gathered) -> Gathered:
        """A file is rewound to the second, and anything else to the minute."""
        whole, scope, calendar = found.whole, found.query.scope, self._business.calendar
        instant, minute, before, self._cuts = self.playhead.instant, None, self._cuts, {}
        if whole is None or (instant is None and scope.hour is None):
            return replace(found, book=whole)
        if (
            whole.indicator_days
            and not (whole.has_times and any(whole.indicator_days_with(hours=True)))
            and (scope.hour is not None or whole.route is not RouteName.FILE)
        ):
            return replace(found, problem=Problem(_("This source has no figures by the hour to go by.")))
        if instant is not None and self._feed.recorded:
            whole = self._feed.recorded.book(found.day, instant) or whole
        elif instant is not None and instant < whole.read_at:
            minute = calendar.minute_of_day(found.day, instant)
            # Minutes are not kept by store, and so not by a store's currency.
            has_minutes = CHANNEL_MINUTE in whole.indicator_days and not (scope.wanted or found.exchange)
            minute -= 0 if has_minutes else minute % 60

        def cut(book: DayBook) -> DayBook:
            own = minute if book is whole and minute != MINUTES else None
            basis, (held, done) = (book.indicator_days, own, scope.hour), before.get(book.day, (None, book))
            if held != basis:
                done = book if own is None else rows_before(book, own, self._feed.decoding.catalog)
                if scope.hour is not None:
                    done = one_hour(done, (scope.hour - calendar.cutoff_hour) % SLOTS)
            self._cuts[book.day] = basis, done
            book = book if own is None else as_read_at(book, own, calendar, self._feed.dimensions)
            return replace(book, indicator_days=done.indicator_days, is_shared_out=done.is_shared_out)

        book = cut(whole)
        history = (
            found.history
            if scope.hour is None
            else History({day: cut(each) for day, each in found.history.books.items()})
        )
        return replace(found, book=book, history=history, rewound_to=instant)

    def _of_products(self, found: Gathered, period: Period, chains: Wanted) -> Gathered:
        """These have no hours, and come from the tables of details."""
        query, whole, products = found.query, found.whole, self.products
        if products is None or query.is_rewound or query.scope.hour is not None:
            return replace(found, problem=Problem(_("Brands and products are kept only by whole days.")))
        baselines = self._business.baselines_of(period)
        wanted = Wanted(
            (found.day, *(each.day for each in baselines)),
            chains.summed or (*period.earlier, *(day for each in baselines for day in each.days)),
            chains.others if self.shows_trends else (),
        )
        store = products.days_of(query.scope, wanted)
        own = store.days.get(found.day) if whole else None
        narrowed = self._with_history(found, store, wanted)
        books = {day: store.days[day].copy.book for day in wanted.in_view & store.days.keys()}
        doubts = {
            day: products.doubt(book, whole if day == found.day else None, self.part(query.scope, day))
            for day, book in books.items()
        }
        sums, places = (
            {day: each.itemised for day, each in books.items() if each.itemised},
            places_of(query.scope, self._feed.dimensions),
        )
        is_checking = any(each.places != places for each in sums.values()) and not products.problem
        unlisted = {day: each.unlisted for day, each in sums.items() if each.places == places}
        in_period = sum(unlisted.pop(day, 0) for day in (*period.earlier, found.day))
        return replace(
            narrowed,
            book=replace(own.copy.book, route=whole.route, is_remembered=whole.is_remembered)
            if whole and own
            else None,
            doubts={day: each for day, each in doubts.items() if each},
            unlisted_products=(in_period, sum(unlisted.values())),
            lacks_totals=narrowed.lacks_totals or narrowed.lacks_books or found.lacks_totals or is_checking,
            lacks_books=found.lacks_books,
            problem=None if own else products.problem,
        )
