"""Turns a day and its history into figures, redoing only what has changed."""

from concurrent.futures import Executor, Future
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Literal

import numpy as np

from indicators.anomalies.findings import Anomalies
from indicators.figures.breakdowns import Panels
from indicators.figures.campaign import campaign_hours, campaign_progress
from indicators.figures.cut import Cut
from indicators.figures.figures import Figures, PastDay
from indicators.figures.history import FromHistory, HistoryBuilder
from indicators.figures.past import History
from indicators.figures.projection import Projection
from indicators.figures.pulse import pulse
from indicators.figures.ranking import Ranker
from indicators.figures.roster import Roster
from indicators.figures.targets import TargetProgress, progress
from indicators.figures.trend import Trend, day_lines, period_close
from indicators.ledger.catalog import Catalog
from indicators.ledger.daybook import DayBook
from indicators.ledger.folding import fold, join
from indicators.model.business import Business
from indicators.model.calendar import MINUTES, ONE_DAY
from indicators.model.contract import CHANNEL, STORE
from indicators.model.dimensions import Dimensions
from indicators.model.measures import Measure
from indicators.model.query import Query
from indicators.snapshot.snapshot import State, Status

# Sums follow every message. What leans on history is costlier, and moves slowly anyway.
REJUDGE_MILLISECONDS = 3000


class FigureBuilder:
    def __init__(self, catalog: Catalog, business: Business) -> None:
        self._catalog, self._business, self._history_builder = catalog, business, HistoryBuilder(business)
        self._chain: Roster | None = None
        self._roster: Roster | None = None
        self._verdict: Anomalies | None = None
        self._from_history: FromHistory | None = None
        self._figures: Figures | None = None
        # What each of those three was worked out from.
        self._bases: dict[str, object] = {}
        self._judged_at, self._is_owed = 0, False
        self._judging: Future[Anomalies] | None = None

    def figures(
        self,
        book: DayBook,
        history: History,
        dimensions: Dimensions,
        query: Query,
        status: Status,
        worker: Executor | None = None,
    ) -> Figures:
        """Given a `worker`, the stores keep their last verdict while it judges them again."""
        if not (self._chain and self._chain.is_current(self._catalog, dimensions, book.day)):
            self._chain, self._roster = Roster(self._catalog, dimensions, book.day), None
        if not (self._roster and self._roster.scope == query.scope):
            self._roster = self._chain.within(query.scope)
        roster, cut = self._roster, Cut.of(book, self._chain, self._business.calendar)
        judge = partial(self._history_builder.judge, book, history, cut, self._chain, query.scope, status)
        due, may_wait = self._due(book, history, cut, query, status), status.state is State.LIVE and worker
        is_urgent = self._verdict is None or due == "now" or (bool(due or self._is_owed) and not may_wait)
        self._is_owed |= bool(due)
        if (judging := self._judging) and (is_urgent or judging.done()):
            self._judging = None
            self._verdict = judging.result()
        if is_urgent or self._verdict is None:
            self._verdict, self._is_owed = judge(), False
        elif worker and self._is_owed and not self._judging:
            self._judging, self._is_owed = worker.submit(judge), False
        if (
            self._is_new("history", self._verdict, roster, query, history.totals)
            or self._from_history is None
        ):
            self._from_history = self._history_builder.look_back(
                book, history, cut, roster, query, status, self._verdict
            )
        if (
            self._is_new("figures", self._from_history, book.indicator_days, book.read_at // 60_000)
            or self._figures is None
        ):
            self._figures = _Assembly(book, cut, self._from_history, query).figures(
                projects=not status.is_marked
            )
        return self._figures

    def _is_new(self, name: str, *basis: object) -> bool:
        is_new, self._bases[name] = self._bases.get(name) != basis, basis
        return is_new

    def _due(
        self, book: DayBook, history: History, cut: Cut, query: Query, status: Status
    ) -> Literal["now", "soon", ""]:
        """Whether to judge the stores and look back again. More of the same day can wait a moment."""
        assert self._chain is not None
        calendar, dimensions = self._business.calendar, self._chain.dimensions
        late = [each.channel for each in status.delays if each.is_overdue]
        trust = (status.state, status.is_marked, status.is_loading_history)
        kind = (book.route, list(book.indicator_days), query.scope.hour, query.scope.products)
        is_urgent = self._is_new("setting", self._chain, late, trust, kind)
        is_due = self._is_new("cut", cut) or is_urgent
        past = [
            (each.indicator_days, each.is_closed(calendar, dimensions)) for each in history.books.values()
        ]
        pause = REJUDGE_MILLISECONDS * (2 if status.is_loading_history else 1)
        has_waited = abs(status.now - self._judged_at) >= pause and not status.is_catching_up
        # A baseline that has just come in is not kept waiting.
        is_awaited = (
            self._figures is not None and self._figures.change and self._figures.change.reason == "no_figures"
        )
        if (is_due or has_waited or is_awaited or not status.is_loading_history) and self._is_new(
            "past", past
        ):
            is_due, is_urgent = True, is_urgent or not status.is_loading_history
        if is_due or has_waited:
            is_due |= self._is_new("day", book.indicator_days)
        self._judged_at = status.now if is_due else self._judged_at
        return "now" if is_urgent else "soon" if is_due else ""


class _Assembly:
    def __init__(self, book: DayBook, cut: Cut, from_history: FromHistory, query: Query) -> None:
        self._book, self._cut, self._known, self._query = book, cut, from_history, query
        self._business, self._roster, self._period = (
            from_history.business,
            from_history.roster,
            from_history.period,
        )
        self._today = Panels(book, self._roster, self._business)
        self._day_headline = self._today.headline()

    def figures(self, *, projects: bool) -> Figures:
        book, cut, known, roster, period = self._book, self._cut, self._known, self._roster, self._period
        business, today, settled = self._business, self._today, cut.settled(roster)
        whole = today if not period.earlier else self._panels(join(known.earlier or {}, book))
        if known.earlier is None:
            # Until every earlier day is known there is no total: a part would pass for the whole.
            whole = self._panels(replace(book, indicator_days={}, beats={}))
        headline, by_store, measured = whole.headline(), whole.by_store(), whole.measured(self._query.measure)
        amount, on_the_day = (each.amount if each else None for each in (headline, self._day_headline))
        change = known.comparison.change if known.comparison else None
        baseline = change.baseline if change else None
        past = known.panels.get(baseline.day) if baseline else None
        hours = (
            today.hours(on_the_day or 0, cut, baseline, past) if period.kind in ("day", "campaign") else None
        )
        projection, trend = self._outlook(amount, projects=projects)
        target = self._target(amount)
        before = (
            self._panels(join(known.theirs.earlier, known.theirs.book))
            if known.theirs and not period.is_one_day
            else past
        )
        yesterday = known.past.amount(book.day - ONE_DAY) if book.day - ONE_DAY in known.panels else None
        return Figures(
            period=period,
            is_provisional=settled < MINUTES or bool(trend.unclosed),
            is_shared_out=book.is_shared_out,
            headline=headline,
            changes=known.changes,
            change=change,
            target=target,
            projection=projection,
            shaped_by=known.outlook.days if known.outlook else (),
            pulse=pulse(book, past.book if past else None, settled, roster, business)
            if period.is_one_day
            else None,
            campaign=campaign_progress(on_the_day, known, target),
            yesterday=None
            if yesterday is None
            else PastDay(yesterday, not known.past.unclosed([book.day - ONE_DAY])),
            channels=whole.channels(
                amount or 0,
                known.comparison,
                lambda own: known.targets.of(period, roster.scope.at("channel", own)),
            ),
            stores=Ranker(by_store, today.by_store(), cut, known, measured).stores(amount or 0)
            if by_store
            else None,
            hours=campaign_hours(hours, amount or 0, known) if hours and period.kind == "campaign" else hours,
            trend=trend,
            recent=known.recent,
            find_why=lambda: known.why,
            members=whole.members(),
            measured=measured,
            measured_before=before.measured(self._query.measure) if before else None,
            roster=roster,
            has_stores=bool(by_store or any(book.indicator_days_with(STORE))),
            channel_choices=tuple(roster.channels) if any(whole.book.indicator_days_with(CHANNEL)) else (),
        )

    def _panels(self, book: DayBook) -> Panels:
        return Panels(book, self._roster, self._business)

    def _outlook(self, amount: int | None, *, projects: bool) -> tuple[Projection | None, Trend]:
        known, period, is_over, day = self._known, self._period, self._cut.is_whole_day, self._day_headline
        sold, own = day.amount if day else 0, known.outlook.projection if known.outlook else None
        # The day's projection is a few seconds older than its total.
        own = Projection(*(max(each, sold) for each in vars(own).values())) if own and sold else None
        projection, ahead = None, np.zeros(0)
        if projects and amount:
            projection, ahead = period_close(period, amount, known.ahead, None if is_over else (sold, own))
        baseline = known.comparison.change.baseline if known.comparison else None
        lines = day_lines(
            period,
            (day.amount, day.totals.net) if day else None,
            baseline,
            known.past,
            ahead,
            is_over=is_over,
        )
        missing = known.past.missing(period.days[: len(period.earlier) + (not period.is_one_day)])
        return projection, Trend(lines, missing, known.past.unclosed(period.earlier), self._value_on)

    def _value_on(self, measure: Measure, day: date) -> Decimal | None:
        if day == self._book.day:
            return self._today.measured(None).total(measure)
        values, totals = self._known.values, self._known.past.totals.get(day)
        if totals and (measure, day) not in values:
            values[measure, day] = (
                self._panels(replace(self._book, indicator_days=fold([totals]))).measured(None).total(measure)
            )
        return values.get((measure, day))

    def _target(self, amount: int | None) -> TargetProgress | None:
        known, period, scope = self._known, self._period, self._roster.scope
        if (target := known.targets.of(period, scope)) is None:
            return None
        is_over = self._cut.is_whole_day
        of_today = 1 if is_over else known.outlook.share_done() if known.outlook else None
        return progress(
            target, amount, None if is_over and not period.later else known.share_due(scope, of_today)
        )
