"""Decides when figures are worked out, and on which thread.

Sums follow every message. Comparisons and flags cost more and move slowly, so they are looked at in turn.
"""

from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from functools import cached_property

from indicators.anomalies.findings import Anomalies
from indicators.engine.days import Days
from indicators.figures.build import figures_of
from indicators.figures.figures import Figures
from indicators.model.business import Business
from indicators.model.query import Query
from indicators.snapshot.judging import Judging
from indicators.snapshot.snapshot import State, Status

REJUDGE_MILLISECONDS = 3000


@dataclass(frozen=True, eq=False)
class Reading:
    days: Days
    query: Query
    status: Status

    @cached_property
    def setting(self) -> object:
        """When it changes, what was worked out before no longer fits the day's sums."""
        status, book, scope = self.status, self.days.book, self.query.scope
        late = [each.channel for each in status.delays if each.is_overdue]
        kind = (book.route, list(book.indicator_days), scope.hour, scope.products)
        return self.days.chain, late, status.state, status.is_marked, kind

    @cached_property
    def past(self) -> object:
        days = self.days
        books = days.history.books
        return [each.indicator_days for each in books.values()], days.unclosed(list(books))

    @property
    def loading(self) -> tuple[bool, bool]:
        return self.status.is_loading_history, self.status.is_loading_trends

    @property
    def version(self) -> object:
        book, history = self.days.book, self.days.history
        return self.query, book.indicator_days, book.read_at // 60_000, history.totals, self.past

    def figures(self, verdict: Anomalies) -> Figures:
        return figures_of(self.days, self.query, verdict, projects=not self.status.is_marked)


@dataclass(frozen=True, eq=False)
class _Look:
    reading: Reading
    figures: Figures
    verdict: Anomalies
    # It may be an earlier one.
    judged: Reading


class Pacer:
    def __init__(self, business: Business) -> None:
        self._judging = Judging(business)
        self._look: _Look | None = None
        self._looking: Future[_Look] | None = None
        self._shown: tuple[Reading, Figures] | None = None

    def figures(self, reading: Reading, worker: Executor | None = None) -> tuple[Figures, Status]:
        """Given a `worker`, they may be a moment behind. They come with the status that is theirs."""
        before = self._look
        look = self._look = self._latest_look(reading, worker if self._may_wait(reading) else None)
        shown, figures = self._shown if self._shown and look is before else (look.reading, look.figures)
        is_fit = look.reading.setting == reading.setting
        if is_fit and shown.version != reading.version:
            shown = replace(reading, days=replace(reading.days, compared=look.reading.days))
            figures = shown.figures(look.verdict)
        for each in (self._shown and self._shown[1], before and before.figures):
            if each and each is not figures and each is not look.figures:
                each.total.days.forget()
        if not is_fit:
            self._shown = shown, figures
            return figures, replace(shown.status, now=reading.status.now, is_settled=False)
        self._shown = reading, figures
        if look.reading.loading == reading.loading:
            return figures, reading.status
        history, trends = map(max, look.reading.loading, reading.loading)
        return figures, replace(
            reading.status, is_loading_history=history, is_loading_trends=trends, is_settled=False
        )

    def _may_wait(self, reading: Reading) -> bool:
        """Figures that pass for live give way at once to a warning, and are never held for long."""
        shown, status = self._shown and self._shown[0], reading.status
        if not shown or shown.days.book.day != reading.days.book.day:
            return False
        if status.state is State.CLOSED or status.is_rewound:
            return False
        if shown.setting == reading.setting or shown.status.state is State.STALE:
            return True
        return not status.is_marked and abs(status.now - shown.status.now) < REJUDGE_MILLISECONDS

    def _latest_look(self, reading: Reading, worker: Executor | None) -> _Look:
        look = self._look
        is_click = look is not None and look.reading.query != reading.query
        if (looking := self._looking) and (looking.done() or is_click or not worker):
            look, self._looking = looking.result(), None
        if look is None:
            return self._look_at(reading, None)
        if self._looking:
            return look
        kept = None if _is_verdict_due(look, reading) else look
        if is_click:
            # A click waits for its own figures, but not for a verdict that is merely due.
            return self._look_at(reading, look if worker and look.judged.setting == reading.setting else kept)
        seen = look.reading
        if kept and (seen.days.history.totals, seen.loading) == (
            reading.days.history.totals,
            reading.loading,
        ):
            return look
        if worker is None:
            return self._look_at(reading, kept)
        self._looking = worker.submit(self._look_at, reading, kept)
        return look

    def _look_at(self, reading: Reading, kept: _Look | None) -> _Look:
        verdict = (
            kept.verdict if kept else self._judging.verdict(reading.days, reading.query.scope, reading.status)
        )
        return _Look(reading, reading.figures(verdict), verdict, kept.judged if kept else reading)


def _is_verdict_due(look: _Look, reading: Reading) -> bool:
    """More of the same day can wait a moment, and so can history while more of it is coming."""
    judged, status, change = look.judged, reading.status, look.figures.change
    if any(
        ours != theirs
        for ours, theirs in (
            (judged.setting, reading.setting),
            (judged.days.cut, reading.days.cut),
            (judged.status.is_loading_history, status.is_loading_history),
        )
    ):
        return True
    pause = REJUDGE_MILLISECONDS * (2 if status.is_loading_history else 1)
    has_waited = abs(status.now - judged.status.now) >= pause and not status.is_catching_up
    # A baseline that has just come in is not kept waiting.
    is_awaited = change is not None and change.reason == "no_figures"
    if (has_waited or is_awaited or not status.is_loading_history) and judged.past != reading.past:
        return True
    return has_waited and judged.days.book.indicator_days != reading.days.book.indicator_days
