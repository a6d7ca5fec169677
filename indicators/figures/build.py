"""Turns a day and its history into figures, redoing only what has changed."""

from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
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


@dataclass(frozen=True)
class _Reading:
    book: DayBook
    cut: Cut
    status: Status
    # It changes when what was worked out from history no longer fits the day's sums.
    setting: int


@dataclass(frozen=True)
class _LookBack:
    reading: _Reading
    verdict: Anomalies
    found: FromHistory


class FigureBuilder:
    def __init__(self, catalog: Catalog, business: Business) -> None:
        self._catalog, self._business, self._history_builder = catalog, business, HistoryBuilder(business)
        self._chain: Roster | None = None
        self._roster: Roster | None = None
        self._look: _LookBack | None = None
        self._looking: Future[_LookBack] | None = None
        self._shown: _Reading | None = None
        self._figures: Figures | None = None
        # What each part was worked out from.
        self._bases: dict[str, object] = {}
        self._setting, self._judged_at, self._owes_verdict, self._owes_look = 0, 0, False, False

    def figures(
        self,
        book: DayBook,
        history: History,
        dimensions: Dimensions,
        query: Query,
        status: Status,
        worker: Executor | None = None,
    ) -> Figures:
        """Given a `worker`, they may be a moment behind while it looks back: ask `status_of_figures`."""
        if not (self._chain and self._chain.is_current(self._catalog, dimensions, book.day)):
            self._chain, self._roster = Roster(self._catalog, dimensions, book.day), None
        if not (self._roster and self._roster.scope == query.scope):
            self._roster = self._chain.within(query.scope)
        cut = Cut.of(book, self._chain, self._business.calendar)
        due = self._due(book, history, cut, query, status)
        self._setting += due == "now"
        self._owes_verdict |= bool(due)
        self._owes_look |= self._is_new("totals", history.totals, *_loading(status)) or bool(due)
        reading = _Reading(book, cut, status, self._setting)
        look = self._look_back(reading, history, query, worker if self._may_wait(reading) else None)
        if look.reading.setting == reading.setting:
            self._shown = reading
        elif self._shown is None or look.reading.setting > self._shown.setting:
            self._shown = look.reading
        book, cut = self._shown.book, self._shown.cut
        basis = (look.found, book.indicator_days, book.read_at // 60_000)
        if self._is_new("figures", *basis) or self._figures is None:
            projects = not self._shown.status.is_marked
            self._figures = _Assembly(book, cut, look.found, query).figures(projects=projects)
        return self._figures

    def status_of_figures(self, status: Status) -> Status:
        """Until the figures have caught up with a new route, or with history, their status has not either."""
        assert self._shown is not None
        assert self._look is not None
        if self._shown.setting != self._setting:
            return replace(self._shown.status, now=status.now, is_settled=False)
        if (before := _loading(self._look.reading.status)) == _loading(status):
            return status
        history, trends = map(max, before, _loading(status))
        return replace(status, is_loading_history=history, is_loading_trends=trends, is_settled=False)

    def _may_wait(self, reading: _Reading) -> bool:
        """Figures that pass for live give way at once to a warning, and are never held for long."""
        shown, status = self._shown, reading.status
        if (
            not shown
            or shown.book.day != reading.book.day
            or status.state is State.CLOSED
            or status.is_rewound
        ):
            return False
        if shown.setting == reading.setting or shown.status.state is State.STALE:
            return True
        return not status.is_marked and abs(status.now - shown.status.now) < REJUDGE_MILLISECONDS

    def _look_back(
        self, reading: _Reading, history: History, query: Query, worker: Executor | None
    ) -> _LookBack:
        book, cut, status = reading.book, reading.cut, reading.status
        chain, roster, builder = self._chain, self._roster, self._history_builder
        assert chain is not None
        assert roster is not None

        def look(kept: Anomalies | None) -> _LookBack:
            verdict = kept or builder.judge(book, history, cut, chain, query.scope, status)
            return _LookBack(
                reading, verdict, builder.look_back(book, history, cut, roster, query, status, verdict)
            )

        is_asked = self._is_new("query", query)
        self._owes_look |= is_asked
        if (looking := self._looking) and (looking.done() or is_asked or not worker):
            self._looking = None
            self._look = looking.result()
        before = self._look
        if before and (self._looking or not self._owes_look):
            return before
        # A click waits for its own figures, but not for a verdict that is merely due.
        is_put_off = is_asked and worker and before and before.reading.setting == reading.setting
        kept = before.verdict if before and (is_put_off or not self._owes_verdict) else None
        if before and worker and not is_asked:
            self._looking = worker.submit(look, kept)
        else:
            before = self._look = look(kept)
        self._owes_verdict = self._owes_look = self._owes_verdict and kept is not None
        return before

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
        trust = (status.state, status.is_marked)
        kind = (book.route, list(book.indicator_days), query.scope.hour, query.scope.products)
        is_urgent = self._is_new("setting", self._chain, late, trust, kind)
        is_due = self._is_new("cut", cut, status.is_loading_history) or is_urgent
        past = [
            (each.indicator_days, each.is_closed(calendar, dimensions)) for each in history.books.values()
        ]
        pause = REJUDGE_MILLISECONDS * (2 if status.is_loading_history else 1)
        has_waited = abs(status.now - self._judged_at) >= pause and not status.is_catching_up
        # A baseline that has just come in is not kept waiting.
        is_awaited = (
            self._figures is not None and self._figures.change and self._figures.change.reason == "no_figures"
        )
        if is_due or has_waited or is_awaited or not status.is_loading_history:
            is_due |= self._is_new("past", past)
        if is_due or has_waited:
            is_due |= self._is_new("day", book.indicator_days)
        self._judged_at = status.now if is_due else self._judged_at
        return "now" if is_urgent else "soon" if is_due else ""


def _loading(status: Status) -> tuple[bool, bool]:
    return status.is_loading_history, status.is_loading_trends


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
            unlisted=(today if known.earlier is None else whole).unlisted(),
            basis=named.basis if (named := headline or self._day_headline) else "sales",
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
