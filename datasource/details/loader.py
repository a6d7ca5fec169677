"""The details of the pages that are open, each read on a thread of its own."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from datetime import date
from threading import Thread

from datasource.details.explore import explore_products, explore_sales
from datasource.details.members import read_members
from datasource.details.products import read_brands, read_products
from datasource.details.reading import Details, DetailSource
from datasource.details.stock import read_stock
from datasource.details.tables import Cancel, Question
from datasource.feed.board import Board
from datasource.problem import Problem
from indicators.details.answers import BRAND_PAGES, Answer, DetailQuery, Result
from indicators.figures.answerable import is_itemised
from indicators.figures.figures import Figures
from indicators.figures.pivot import Pivot
from indicators.language import _
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import MEMBER_DAY, MEMBER_SALES, SALES, STOCK, RouteName
from indicators.model.dimensions import Scope
from indicators.model.doubts import without_amount
from indicators.model.period import days_from
from indicators.model.query import Query
from indicators.snapshot.snapshot import Snapshot
from indicators.trends.slipping import RECENT_DAYS

log = logging.getLogger(__name__)

_READERS: dict[str, Callable[[Details], Iterator[Result]]] = {
    "products": read_products,
    **dict.fromkeys(BRAND_PAGES, read_brands),
    "explore": explore_products,
    "stock": read_stock,
    "members": read_members,
}
_LEAST_PAUSE_SECONDS, _CLOSED_PAUSE_SECONDS = 15, 60
# The share of its time in which an open page keeps the server busy.
_DUTY = 0.05
# Sales are in memory, so they are split again far sooner.
_LEAST_SPLIT_PAUSE_SECONDS, _SPLIT_DUTY = 1, 0.2
# Most splits are ready within a frame or two, and are then drawn with the click itself.
_CLICK_SECONDS = 0.03
# Waking the window for the parts of an answer that is this quick would only delay it.
_BLINK_SECONDS = 0.25
# A wall that comes round to the members again within this time shows what it has.
_MEMBERS_SECONDS = 900


@dataclass
class _Load:
    answer: Answer
    # On the elapsed clock.
    began: float
    due: float = float("inf")
    cancel: Cancel = field(default_factory=Cancel)
    is_asked_again: bool = False


class DetailLoader:
    def __init__(self, board: Board, source: DetailSource | None) -> None:
        self._board, self._source, self._elapsed = board, source, board.feed.clock.elapsed
        self._loads: dict[str, _Load] = {}
        self._open: Collection[str] = ()
        # It goes up whenever an answer changes, so that a window need not wait for its next look.
        self.news = 0

    def answers(self, snapshot: Snapshot, pages: Collection[str]) -> dict[str, Answer]:
        opened, self._open = set(pages).difference(self._open), pages
        for page in self._loads.keys() - set(pages):
            if self._loads[page].answer.is_reading:
                self.cancel(page)
                del self._loads[page]
        if snapshot.figures is None:
            return {}
        for page in pages:
            ask, held = self._ask(snapshot, page), self._loads.get(page)
            is_old = (
                held
                and page in opened
                and (page != "members" or self._elapsed() - held.began > _MEMBERS_SECONDS)
            )
            is_old = is_old or (
                held and page in ("products", "explore") and held.answer.ask.is_loading > ask.is_loading
            )
            if (
                held is None
                or held.answer.ask != ask
                or (not held.answer.is_reading and (is_old or self._elapsed() >= held.due))
            ):
                self._begin(page, ask, snapshot)
        return {page: self._loads[page].answer for page in pages}

    def read_again(self, page: str) -> None:
        if held := self._loads.get(page):
            held.due, held.is_asked_again = 0, True

    def cancel(self, page: str) -> None:
        if held := self._loads.get(page):
            held.cancel.set()

    def close(self) -> None:
        for page in self._loads:
            self.cancel(page)

    def read(self, page: str, ask: DetailQuery, cancel: Cancel) -> AbstractContextManager[Details]:
        feed = self._board.feed
        if self._source is None:
            raise Problem(
                _("Products, stock and members are read from a database, and these settings have none.")
            )
        return self._source.read(feed, Question(ask, feed.business, feed.decoding, cancel), page)

    def _ask(self, snapshot: Snapshot, page: str) -> DetailQuery:
        figures, status, day, feed = snapshot.figures, snapshot.status, snapshot.day, self._board.feed
        assert figures is not None
        ask = DetailQuery(
            replace(snapshot.scope, hour=None),
            day,
            day,
            figures.is_provisional,
            None,
            status.route is RouteName.STANDBY,
            feed.store.days_from(RouteName.STANDBY),
            status.now,
            feed.dimensions,
            figures.total.days.exchange,
        )
        if page == "stock":
            # There is no stock but today's, and every channel draws on it.
            today = snapshot.business.calendar.day_of(status.now)
            return replace(ask, scope=Scope(snapshot.scope.region), first=today, last=today, is_open=True)
        if page == "members":
            ask = replace(ask, first=snapshot.period.first)
        else:
            ask = self._of_sales(ask, snapshot, figures, page)
        return replace(ask, closed_days=self._versions(ask.all_days))

    def _of_sales(self, ask: DetailQuery, snapshot: Snapshot, figures: Figures, page: str) -> DetailQuery:
        """With the days that the engine goes by."""
        status, days, change, given = snapshot.status, figures.total.days, figures.change, snapshot.query
        kind = change.baseline.kind if change else None
        query = Query(
            ask.scope,
            ask.last,
            given.period,
            kind,
            first=given.first,
            at=given.at,
            like_for_like=given.like_for_like,
            shift=given.shift,
            year_by=snapshot.period.year_by,
        )
        ask = replace(
            ask,
            first=snapshot.period.first,
            baseline=change.baseline if change and change.reason not in ("no_figures", "fragment") else None,
            days=replace(days.in_full or days, compared=None),
            is_loading=status.is_loading_history or status.is_loading_trends,
            query=query,
        )
        if page == "store":
            first = min(ask.first, ask.last - (RECENT_DAYS - 1) * ONE_DAY)
            return replace(
                ask,
                first=first,
                baseline=None,
                query=Query(ask.scope, ask.last, "range", first=first),
            )
        if page != "explore":
            return ask
        query = replace(
            snapshot.explored, baseline="target" if given.baseline == "target" else kind, beside=None
        )
        if is_itemised(days, query):
            return replace(ask, query=query, is_itemised=True)
        # These have the status of the board's own figures, so they must not outlast it.
        standing = status.route, status.is_marked
        return replace(ask, query=query, days=replace(days, compared=None), standing=standing)

    def _versions(self, days: Sequence[date]) -> tuple[object, ...]:
        """None of them while any is still to come."""
        store = self._board.feed.store
        held = filter(None, map(store.days.get, days)) if store.awaited.isdisjoint(days) else ()
        return tuple(each.totals.key for each in held if each.is_final)

    def _begin(self, page: str, ask: DetailQuery, snapshot: Snapshot) -> None:
        """What was read for the same days and filter stays on screen meanwhile."""
        if (before := self._loads.get(page)) and before.answer.is_reading:
            before.cancel.set()
        is_alike = before and _subject(before.answer.ask) == _subject(ask)
        fields = [MEMBER_SALES] * (page == "members") + [SALES] * (not _is_of_sales(page, ask))
        sold, in_scope = (
            {
                (each, day): found
                for day in ask.all_days
                for each in fields
                if (found := self._board.sold(each, day, snapshot.status, scope))
            }
            for scope in (None, ask.scope)
        )
        ask = replace(
            ask, sold=sold, sold_in_scope=in_scope, is_thorough=bool(before and before.is_asked_again)
        )
        load = self._loads[page] = _Load(
            replace(before.answer, ask=ask, is_reading=True)
            if before and is_alike
            else Answer(ask, is_reading=True),
            self._elapsed(),
        )
        (thread := Thread(target=self._read, args=(page, load), name="details", daemon=True)).start()
        if _is_of_sales(page, ask) and not (before and before.answer.ask.query == ask.query):
            thread.join(_CLICK_SECONDS)

    def _read(self, page: str, load: _Load) -> None:
        ask, does_hold = load.answer.ask, True
        try:
            if _is_of_sales(page, ask):
                self._give(load, Answer(ask, explore_sales(ask)))
            else:
                with self.read(page, ask, load.cancel) as details:
                    self._give(load, answer := self._answer(page, load, details))
                    does_hold = details.compare_in_turn()
                    load.answer = replace(answer, history_as_of=self._history_as_of(details))
        except Exception as error:
            if not isinstance(error, Problem):
                log.exception("The %s could not be read.", page)
            fault = _("This panel has a fault. The log has the details.")
            # A whole answer is none the worse if the comparing that follows it fails.
            if load.answer.is_reading:
                problem = str(error) if isinstance(error, Problem) else fault
                result = None if page == "explore" else load.answer.result
                self._give(load, replace(load.answer, result=result, problem=problem, is_reading=False))
        least, duty = (
            (_LEAST_SPLIT_PAUSE_SECONDS, _SPLIT_DUTY)
            if _is_of_sales(page, ask)
            else (_LEAST_PAUSE_SECONDS, _DUTY)
        )
        least = least if ask.is_open or load.answer.problem else _CLOSED_PAUSE_SECONDS
        if not does_hold:
            load.due = 0
        elif page != "members" and not load.cancel.is_set:
            load.due = min(load.due, self._elapsed() + max(least, (self._elapsed() - load.began) / duty))

    def _answer(self, page: str, load: _Load, details: Details) -> Answer:
        ask, is_first = load.answer.ask, load.answer.result is None
        indicator = MEMBER_DAY if page == "members" else details.of_products
        details.require(STOCK if page == "stock" else indicator)
        # The page itself says when the records begin.
        since = min(max(ask.first, details.first_day(indicator) or ask.first), ask.last)
        doubts = details.doubts(indicator, days_from(since, ask.last)) if details.has(indicator.name) else []
        doubts = list(map(without_amount, doubts)) if ask.exchange else doubts
        answer = Answer(ask, None, details.age(indicator), True, "", tuple(doubts))
        for result in _READERS[page](details):
            answer = replace(answer, result=result)
            if isinstance(result, Pivot) and not doubts:
                answer = replace(answer, doubts=result.doubts)
            # A page that has figures keeps them until the new ones are whole.
            if is_first:
                load.answer = answer
                self.news += self._elapsed() - load.began > _BLINK_SECONDS
        return replace(answer, is_reading=False, history_as_of=self._history_as_of(details))

    def _give(self, load: _Load, answer: Answer) -> None:
        load.answer, self.news = answer, self.news + 1

    def _history_as_of(self, details: Details) -> int | None:
        feed, at = self._board.feed, details.compared_at
        return at if at and feed.clock.now() - at > feed.source.rules.max_lag * 1000 else None


def _is_of_sales(page: str, ask: DetailQuery) -> bool:
    return page == "explore" and not ask.is_itemised


def _subject(ask: DetailQuery) -> object:
    """An answer about the same may stay on screen while the next is read."""
    layout = replace(ask.query.layout, top=0, sorted_by="", is_ascending=False, is_chart=False)
    return (
        ask.scope,
        ask.first,
        ask.last,
        ask.baseline,
        ask.standing,
        ask.exchange,
        replace(ask.query, layout=layout, at=None),
    )
