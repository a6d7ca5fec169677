"""Adds to a status what the checks say of every day that its figures are summed from or compared with."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date

from datasource.feed.feed import Feed
from datasource.feed.gathering import Gathered
from datasource.sql.late_changes import changes_to
from indicators.checks.accounts import ALL_CHANNELS, MINOR_SHARE
from indicators.days.copies import StoredDay
from indicators.engine.days_off import shut_days
from indicators.figures.comparison import Change
from indicators.figures.figures import Figures
from indicators.ledger.daybook import DayBook
from indicators.model.calendar import MINUTES, ONE_DAY
from indicators.model.contract import (
    CHANNEL,
    CHANNEL_MINUTE,
    PREFERENCE,
    STORE,
    STORE_HOUR,
    Indicator,
    Link,
    RouteName,
)
from indicators.model.dimensions import Dimensions, Scope
from indicators.model.doubts import Checked, Doubt, Reason, Verdict, Witness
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


def with_doubts(status: Status, feed: Feed, book: DayBook, view: Gathered) -> Status:
    is_today, scope = book.day == view.today, view.query.scope
    verdict = _verdict_on(feed, book, view.days.get(book.day), is_today=is_today)
    own = [*verdict.doubts, *verdict.count_doubts, *_scoped_stall(book, verdict, scope)]
    own += _from_elsewhere(feed, view, book)
    parts = _summed_from(view, book)
    if not is_today and (stored := view.days.get(book.day)):
        own += _of_parts(stored, parts)
    if is_today and book.route is RouteName.FILE and book.is_huge:
        own.append(Doubt(Reason.TOO_LARGE, feed.decoding.calendar.day_start(book.day)))
    if book.route.link is Link.PRIMARY and feed.switch.is_disputed and not feed.switch.is_master:
        since = feed.switch.changed_at or book.read_at
        # The job compares only the days of the outage.
        if is_today or book.day >= feed.decoding.calendar.day_of(since):
            own.append(Doubt(Reason.DISPUTED, since))
    if status.state is State.CLOSED:
        # A day that is over has no age to show.
        own = [replace(each, makes_stale=False) for each in own]
    if stale := [each.since for each in own if each.makes_stale]:
        status = replace(status, state=State.STALE, as_of=min(status.as_of or status.now, *stale))
    earlier, checks = _of_days(feed, view, view.earlier, parts)
    if not (is_today or own) and _is_missing(feed, view, book.day):
        earlier.append(_missing(feed, book.day))
    earlier += _left_unfinished(feed, view, book)
    doubts = _touching([*(replace(each, days=()) for each in own), *earlier], scope, feed.dimensions)
    doubts.sort(key=lambda each: (each.is_minor, bool(each.days), each.days and -(each.amount or 0)))
    status = replace(status, doubts=tuple(doubts))
    if status.is_day_marked:
        return status
    is_all_checked = all(checks) and not (status.is_marked or view.lacks_totals)
    return replace(
        status,
        checked=verdict.checked if is_all_checked else None,
        stale_parts=_stale_parts(book, verdict, scope) if status.state is State.LIVE else {},
        last_sale_at=verdict.last_sale_at if is_today and not verdict.checked else None,
    )


def with_baseline_doubts(status: Status, feed: Feed, view: Gathered, figures: Figures) -> Status:
    """Of the baselines whose changes are shown."""
    shown = [each for each in figures.changes if each.ratio is not None]
    days = {day for each in shown for day in each.baseline.days}
    parts = {own for each in shown if each.sides and (own := each.sides[1].indicators[0])}
    found = _of_days(feed, view, sorted(days), parts)[0]
    found += dict.fromkeys(doubt for each in shown for doubt in _unfinished(feed, view, each))
    found = _touching(found, view.query.scope, feed.dimensions)
    doubts = tuple(each for each in found if each.marks)
    return replace(status, baseline_doubts=doubts, checked=None) if doubts else status


def _unfinished(feed: Feed, view: Gathered, change: Change) -> Iterator[Doubt]:
    """A baseline's days count whole, but for the last, which counts as far as each channel is in on ours."""
    calendar, dimensions, baseline = feed.decoding.calendar, feed.dimensions, change.baseline

    def reach(book: DayBook, channel: str) -> int:
        return calendar.minute_of_day(book.day, book.through(channel, dimensions))

    for day in (each for each in baseline.days if each in view.days and not view.days[each].is_final):
        theirs, ours = (
            view.days[day].copy.book,
            None if day != baseline.day or baseline.is_spent else view.book,
        )
        most = MINUTES if ours is None or change.stops_at is None else change.stops_at
        for channel in theirs.beats or dimensions.channels or [ALL_CHANNELS]:
            if reach(theirs, channel) < min(most, reach(ours, channel) if ours else MINUTES):
                through = theirs.through(channel, dimensions)
                yield Doubt(Reason.UNFINISHED, through, days=(day,), channels=frozenset([channel]))


def _left_unfinished(feed: Feed, view: Gathered, book: DayBook) -> Iterator[Doubt]:
    """A day that is still not all in when the whole of the next one is will not be finished by waiting."""
    through, calendar = book.all_through(feed.dimensions), feed.decoding.calendar
    for day in view.earlier:
        stored = view.days.get(day)
        if (
            stored
            and stored.totals.sums
            and not stored.is_final
            and through >= calendar.day_end(day + ONE_DAY)
        ):
            yield Doubt(Reason.UNFINISHED, stored.copy.book.all_through(feed.dimensions), days=(day,))


def _verdict_on(feed: Feed, book: DayBook, stored: StoredDay | None, *, is_today: bool) -> Verdict:
    if not is_today:
        return Verdict(*_of_day(feed, stored)) if stored else Verdict()
    # While a fall is held off, the book may be from another route or an earlier run.
    is_held = book is feed.witnesses.held(book.day, feed.policy.shown)
    return feed.witnesses.verdict(book.day, feed.policy.shown if is_held else book.route)


def _of_day(feed: Feed, stored: StoredDay) -> tuple[tuple[Doubt, ...], Checked | None]:
    """Yesterday's copies may still differ by lag, which only the checks of an open day can allow for."""
    copy = stored.copy
    if feed.witnesses.has_weighed(copy.day, copy.route):
        verdict = feed.witnesses.verdict(copy.day, copy.route)
        # Lag explains none of these. The open day's checks forget a fall when its route is read again,
        # and take a copy that has been corrected downwards for a damaged one.
        lasting = {Reason.CHANGED, Reason.FELL, Reason.OVER}
        # A route that has stopped will not catch up.
        lasting |= set() if copy.route in feed.witnesses.alive else {Reason.SHORT}
        lasting -= {each.reason for each in verdict.doubts}
        remembered = (each for each in stored.doubts if each.reason in lasting)
        return (*verdict.doubts, *verdict.count_doubts, *remembered), verdict.checked
    return stored.doubts, stored.checked


def _from_elsewhere(feed: Feed, view: Gathered, book: DayBook) -> Iterator[Doubt]:
    """What the products' table and the pipeline's own record say against that day."""
    if doubt := view.doubts.get(book.day):
        yield doubt
    # A standby that is serving has just scanned the orders.
    is_scanned = book.route is RouteName.STANDBY and book.day == view.today
    changes, stored = (
        [] if is_scanned else [*changes_to(book.day, feed.late_changes)],
        view.days.get(book.day),
    )
    # The stream's copy is shown, unconfirmed, only when the mended one is damaged.
    if stored and book.route is RouteName.STREAM and book.day < view.today and not stored.checked:
        changes = changes or [*filter(None, [feed.mended_changes.get(book.day)])]
    for late in changes:
        paid = stored.copy.paid if stored else book.paid
        is_minor = late.amount is not None and late.amount <= MINOR_SHARE * paid
        yield Doubt(Reason.CHANGED, late.changed_at, late.amount, is_minor=is_minor)


def _summed_from(view: Gathered, book: DayBook) -> list[Indicator]:
    """The best indicator for the scope that every day of the period has. None if no part is in doubt."""
    days = [view.days[each] for each in (*view.earlier, book.day) if each in view.days]
    if view.query.scope.products or not any(each.part_doubts for each in days):
        return []
    # `store_hour` stands in for any of them.
    held = [own for own in (book.indicator_days, *(each.totals.sums for each in days)) if own]
    held = [own for own in held if STORE_HOUR not in own] or held
    fitting = (each for each in PREFERENCE if set(view.query.scope.fields) <= set(each.ids))
    return [each for each in fitting if all(each in own for own in held)][:1]


def _of_parts(stored: StoredDay, parts: Collection[Indicator]) -> list[Doubt]:
    return [each for part, own in stored.part_doubts.items() if part in parts for each in own]


def _of_days(
    feed: Feed, view: Gathered, days: Sequence[date], parts: Collection[Indicator]
) -> tuple[list[Doubt], list[bool]]:
    """Their doubts, with the like ones joined; and whether each day that has figures was checked."""
    doubts, checks = list[Doubt](), list[bool]()
    for day, stored in ((day, each) for day in days if (each := view.days.get(day))):
        own, checked = _of_day(feed, stored)
        own = (*own, *_of_parts(stored, parts), *_from_elsewhere(feed, view, stored.copy.book))
        doubts += [replace(each, days=(day,), makes_stale=False) for each in own] if own else ()
        if stored.totals.sums:
            checks.append(checked is not None)
        elif all(each.is_minor for each in own) and _is_missing(feed, view, day):
            doubts.append(_missing(feed, day))
    return doubts, checks


def _is_missing(feed: Feed, view: Gathered, day: date) -> bool:
    if (stored := view.days.get(day)) is None or stored.totals.sums or feed.recorded:
        return False
    # It may have rows that cannot be summed.
    return stored.copy.has_rows or day not in shut_days(view.has_rows, feed.dimensions, feed.business.country)


def _missing(feed: Feed, day: date) -> Doubt:
    return Doubt(Reason.MISSING, feed.decoding.calendar.day_start(day), days=(day,))


def _touching(doubts: Iterable[Doubt], scope: Scope, dimensions: Dimensions) -> list[Doubt]:
    """Less those about other channels. Those of one kind on several past days become one."""
    joined: dict[object, Doubt] = {}
    for each in doubts:
        if (
            each.channels
            and all(each.channels)
            and not any(map(scope.covers_channel, map(dimensions.channel, each.channels)))
        ):
            continue
        key = (each.reason, each.witness, each.is_minor) if each.days else id(each)
        if (held := joined.get(key)) is not None:
            amount = None if held.amount is None or each.amount is None else held.amount + each.amount
            each = replace(
                held,
                amount=amount,
                count=held.count + each.count,
                days=tuple(dict.fromkeys((*held.days, *each.days))),
                channels=held.channels | each.channels,
            )
        joined[key] = each
    return list(joined.values())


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
