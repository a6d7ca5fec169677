"""Adds to a status what the checks say of the figures that it stands for."""

from collections.abc import Sequence
from dataclasses import replace

from datasource.feed.feed import Feed
from indicators.figures.figures import Figures
from indicators.ledger.daybook import DayBook
from indicators.model.contract import CHANNEL, CHANNEL_MINUTE, STORE, Link, RouteName
from indicators.model.dimensions import Scope
from indicators.snapshot.doubts import Doubt, Reason, Verdict, Witness
from indicators.snapshot.snapshot import MARKED_MILLISECONDS, Part, State, Status, Step


class Steps:
    """Notices how far the total moves when the board changes to the other link."""

    def __init__(self) -> None:
        self._view: object = None
        self._shown: tuple[Link, int] | None = None
        self._step: Step | None = None

    def since(self, view: object, status: Status, figures: Figures | None) -> Step | None:
        headline, before = figures.headline if figures else None, self._shown
        shown = (status.route.link, headline.amount) if status.route and headline else None
        if view != self._view:
            self._step = None
        elif before and shown and before[0] is not shown[0]:
            self._step = Step(status.now, shown[0], shown[1] - before[1])
        self._view, self._shown = view, None if status.is_remembered else shown
        return self._step if self._step and status.now - self._step.at < MARKED_MILLISECONDS else None


def with_doubts(
    status: Status, feed: Feed, book: DayBook, earlier: Sequence[DayBook], scope: Scope
) -> Status:
    """`earlier` are the other days that the figure is summed from."""
    is_today = book.day == feed.decoding.today()
    # While a fall is held off, the book may be from another route or an earlier run.
    route = (
        feed.policy.shown
        if is_today and book is feed.witnesses.held(book.day, feed.policy.shown)
        else book.route
    )
    verdict = feed.witnesses.verdict(book.day, route)
    doubts = [*verdict.doubts, *_scoped_stall(book, verdict, scope)]
    doubts += [each for past in earlier for each in feed.witnesses.verdict(past.day, past.route).doubts]
    if book.route is RouteName.FILE and book.is_huge:
        doubts.append(Doubt(Reason.TOO_LARGE, feed.decoding.calendar.day_start(book.day)))
    if book.route.link is Link.PRIMARY and feed.switch.is_disputed and not feed.switch.is_master:
        since = feed.switch.changed_at or book.read_at
        # The job compares only the days of the outage.
        if is_today or book.day >= feed.decoding.calendar.day_of(since):
            doubts.append(Doubt(Reason.DISPUTED, since))
    if status.state is State.CLOSED:
        # A day that is over has no age to show.
        doubts = [replace(each, makes_stale=False) for each in doubts]
    if stale := [each.since for each in doubts if each.makes_stale]:
        status = replace(status, state=State.STALE, as_of=min(status.as_of or status.now, *stale))
    status = replace(status, doubts=tuple(sorted(doubts, key=lambda each: each.is_minor)))
    if status.is_marked:
        return status
    return replace(
        status,
        checked=verdict.checked,
        stale_parts=_stale_parts(book, verdict, scope) if status.state is State.LIVE else {},
        last_sale_at=verdict.last_sale_at if is_today and not verdict.checked else None,
    )


def _scoped_stall(book: DayBook, verdict: Verdict, scope: Scope) -> list[Doubt]:
    """In a coarse feed, a region's or a channel's total is summed from another indicator than the chain's."""
    indicator_day = next(book.indicator_days_with(*scope.fields), None)
    whole = next(book.indicator_days_with(), None)
    if not (indicator_day and whole) or (since := verdict.stalled_parts.get(indicator_day.indicator)) is None:
        return []
    return [Doubt(Reason.STALLED, since, None, Witness(book.route, whole.indicator), makes_stale=True)]


def _stale_parts(book: DayBook, verdict: Verdict, scope: Scope) -> dict[Part, int]:
    if not verdict.stalled_parts:
        return {}
    indicator_days = {
        Part.CHANNELS: next(book.indicator_days_with(CHANNEL, *scope.fields), None),
        Part.STORES: next(book.indicator_days_with(STORE, *scope.fields), None),
        Part.HOURS: next(book.indicator_days_with(*scope.fields, hours=True), None),
        Part.MINUTES: None if scope.wanted else book.indicator_days.get(CHANNEL_MINUTE),
    }
    return {
        part: verdict.stalled_parts[indicator_day.indicator]
        for part, indicator_day in indicator_days.items()
        if indicator_day and indicator_day.indicator in verdict.stalled_parts
    }
