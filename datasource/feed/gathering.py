"""Gathers the days that a query draws on, cut as it asks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from datasource.archive.archive import Archive
from datasource.archive.made import MadeArchive
from datasource.feed.feed import Feed
from datasource.feed.last_good import LastGood
from datasource.feed.playhead import Playhead
from datasource.problem import Problem
from indicators.figures.past import History, totals_needed
from indicators.language import _
from indicators.ledger.cutting import one_hour, rewound
from indicators.ledger.daybook import DayBook
from indicators.model.calendar import MINUTES, ONE_DAY, SLOTS
from indicators.model.contract import CHANNEL_MINUTE, RouteName
from indicators.model.dimensions import Scope
from indicators.model.period import Period
from indicators.model.query import Query
from indicators.snapshot.doubts import Trust

# Gives the days of the brand, category or product that a scope names.
ProductArchives = Callable[[Scope], MadeArchive]


@dataclass(frozen=True)
class Gathered:
    day: date
    today: date
    query: Query
    # The account of the day as its route has it, and as the query cuts it.
    whole: DayBook | None = None
    book: DayBook | None = None
    history: History = field(default_factory=History)
    lacks_books: bool = True
    # Closed days that the total is summed from, and those that only trends go by.
    lacks_totals: bool = False
    lacks_trends: bool = False
    # The oldest reading of those that it is summed from.
    totals_read_at: int | None = None
    rewound_to: int | None = None
    # Why the query cannot be answered from them.
    problem: Problem | None = None


class Gatherer:
    def __init__(self, feed: Feed) -> None:
        self._feed, self._business, self._last_good = feed, feed.business, LastGood(feed)
        self.playhead = Playhead(self._business.calendar)
        self.product_archives: ProductArchives | None = None
        # From topics alone, ten weeks cost too much to read for a page that does not show them.
        self.shows_trends = False
        self._needs: tuple[object, tuple[list[date], list[date]]] = (None, ([], []))
        self._cuts: dict[date, tuple[object, DayBook]] = {}
        self._last: Gathered | None = None

    def gather(self, query: Query) -> Gathered:
        self._business = self._feed.business
        feed, day = self._feed, self.day_of(query)
        self.playhead.follow(query, day, lambda: self._first_sale(day))
        today = feed.decoding.today()
        period = self._business.period(query.period, day, query.first) or Period("day", day, day, day)
        wanted = [each for each in self._books_needed(period) if each < today]
        urgent, others = self._totals_needed(period)
        first, last = (wanted[:2], wanted[2:]) if urgent else (wanted, [])
        is_waiting = self._last is not None and self._last.lacks_totals
        days = [*([day] if day < today else []), *first, *(() if is_waiting else last)]
        made = self._direct(days, period, today)
        feed.tick()
        whole = (
            (made.get(day) or self._recall(day) or feed.memory.book(day))
            if day < today
            else self._last_good.book(day)
        )
        books = {each: past for each in wanted if (past := made.get(each) or self._recall(each))}
        feed.memory.forget_all_but([day, *wanted])
        found = Gathered(
            day,
            today,
            query,
            whole,
            lacks_books=sum(not each.is_remembered for each in books.values()) < len(wanted),
        )
        if query.scope.products:
            self._last = self._of_products(found, period, urgent, others)
        else:
            is_held_back = not feed.made and not (feed.has_history() and whole and not whole.is_summary)
            usable = {each: past for each, past in books.items() if past.can_be_summed}
            self._last = self._cut(
                _with_totals(found, usable, None if is_held_back else feed.archive, urgent, others)
            )
        return self._last

    def day_of(self, query: Query) -> date:
        """Once a campaign is over, a view of it stays on its last day."""
        today = self._feed.decoding.today()
        begun = [each.last_day for each in self._business.campaigns if each.first_day <= today]
        return query.day or (min(max(begun), today) if query.period == "campaign" and begun else today)

    def _books_needed(self, period: Period) -> list[date]:
        """A longer period's baselines are cut inside their last days, which therefore need their hours."""
        days = self._business.history_for(period.day, whole_campaign=period.kind == "campaign")
        return list(dict.fromkeys([*(each.day for each in self._business.baselines_of(period)), *days]))

    def _totals_needed(self, period: Period) -> tuple[list[date], list[date]]:
        feed = self._feed
        if (basis := (period, feed.dimensions, id(self._business))) != self._needs[0]:
            self._needs = basis, totals_needed(period, self._business, feed.dimensions)
        urgent, others = self._needs[1]
        is_cheap = feed.made or RouteName.TABLES in feed.routes
        return urgent, others if is_cheap or self.shows_trends or urgent else []

    def _direct(self, days: list[date], period: Period, today: date) -> Mapping[date, DayBook]:
        """Tells the feed what to load. Gives those of the days that need no loading."""
        feed, day = self._feed, period.day
        own = [each for each in days if feed.made_before and each < feed.made_before]
        feed.history_days, feed.viewed_day = (
            [each for each in days if each not in own],
            day if day < today else None,
        )
        first = period.first if period.kind == "campaign" else max(period.first, day - ONE_DAY)
        feed.watched_days = [each for each in feed.history_days if first <= each <= day]
        return feed.made.books(own) if feed.made else {}

    def _recall(self, day: date) -> DayBook | None:
        feed = self._feed
        if feed.made_before and day < feed.made_before:
            return None
        book = feed.past_book(day)
        if book and book.can_be_summed and feed.witnesses.verdict(day, book.route).trust >= Trust.CONTESTED:
            feed.memory.keep(book)
        return book or feed.memory.book_at_hand(day)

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
        elif instant is not None:
            minute = calendar.minute_of_day(found.day, min(instant, whole.read_at))
            # Minutes are not kept by store.
            minute -= minute % 60 if scope.wanted or CHANNEL_MINUTE not in whole.indicator_days else 0

        def cut(book: DayBook) -> DayBook:
            own = minute if book is whole and minute != MINUTES else None
            basis, (held, done) = (book.indicator_days, own, scope.hour), before.get(book.day, (None, book))
            if held != basis:
                done = (
                    book
                    if own is None
                    else rewound(book, own, self._feed.decoding.catalog, calendar, self._feed.dimensions)
                )
                done = (
                    done
                    if scope.hour is None
                    else one_hour(done, (scope.hour - calendar.cutoff_hour) % SLOTS)
                )
            self._cuts[book.day] = basis, done
            return done if own is not None else replace(book, indicator_days=done.indicator_days)

        book = cut(whole)
        history = (
            found.history
            if scope.hour is None
            else History({day: cut(each) for day, each in found.history.books.items()})
        )
        return replace(
            found,
            book=book,
            history=history,
            rewound_to=None if instant is None else min(instant, book.read_at),
        )

    def _of_products(
        self, found: Gathered, period: Period, urgent: list[date], others: list[date]
    ) -> Gathered:
        """These have no hours, and come from the tables of details."""
        query, whole = found.query, found.whole
        if self.product_archives is None or query.is_rewound or query.scope.hour is not None:
            return replace(found, problem=Problem(_("Brands and products are kept only by whole days.")))
        archive, baselines = self.product_archives(query.scope), self._business.baselines_of(period)
        days = [found.day, *(each.day for each in baselines if period.is_one_day)]
        books = archive.books(days)
        urgent = urgent or [*period.earlier, *(day for each in baselines for day in each.days)]
        usable = {each: books[each] for each in days[1:] if each in books}
        found = _with_totals(found, usable, archive, urgent, others if self.shows_trends else [])
        own = books.get(found.day) if whole else None
        book = whole and own and replace(own, route=whole.route, is_remembered=whole.is_remembered)
        return replace(
            found,
            book=book,
            lacks_books=False,
            lacks_totals=found.lacks_totals or len(books) < len(days),
            problem=None if own else archive.problem,
        )


def _with_totals(
    found: Gathered,
    books: Mapping[date, DayBook],
    archive: Archive | None,
    urgent: Sequence[date],
    others: Sequence[date],
) -> Gathered:
    held = archive.totals(urgent, others) if archive else {}
    can_load = archive is None or archive.problem is None

    def lacks(days: Sequence[date]) -> bool:
        return can_load and not all(each in held and not held[each].is_remembered for each in days)

    read_at = min(filter(None, (held[each].read_at for each in urgent if each in held)), default=None)
    history = History(books, held)
    return replace(
        found, history=history, lacks_totals=lacks(urgent), lacks_trends=lacks(others), totals_read_at=read_at
    )
