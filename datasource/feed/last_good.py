"""Decides which account of today is on screen: the shown route's, or the last good one."""

from dataclasses import replace
from datetime import date

from datasource.feed.feed import Feed
from datasource.feed.status import has_no_route_left
from indicators.ledger.daybook import DayBook
from indicators.model.calendar import ONE_DAY
from indicators.model.doubts import Trust


class LastGood:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._held: DayBook | None = None
        # When sales were seen to fall, and the newest beat that had been written by then.
        self._fall_seen: float | None = None
        self._beat_before_fall: int | None = None

    def book(self, day: date) -> DayBook | None:
        feed, held, shown = self._feed, self._held or self._feed.memory.book(day), self._feed.policy.shown
        book = feed.routes[shown].book(day) if shown and shown in feed.routes else None
        if book:
            feed.witnesses.save_floor(book)
        if before_fall := feed.witnesses.held(day, shown):
            self._held = before_fall
            return before_fall
        if held and held.day != day:
            held = replace(held, day=day, indicator_days={}) if held.day < day else None
        if (
            book
            and (feed.conditions[book.route].is_alive or _supersedes(book, held))
            and not (held and self._is_unconfirmed_fall(held, book))
        ):
            held, verdict = book, feed.verdict(shown)
            # What is saved is a witness in the next run.
            if verdict.trust >= Trust.CONTESTED and not verdict.is_short_so_far:
                feed.memory.keep(book)
        if book is None:
            self._fall_seen = self._beat_before_fall = None
        self._held = held
        return held or self._after_last_known_day(day)

    def _is_unconfirmed_fall(self, held: DayBook, book: DayBook) -> bool:
        """A replay's old values come just before the beat that gives it away, so a fall waits for a beat."""
        look = self._feed.routes[book.route].health.last_look
        is_same_link = held.route.link is book.route.link and not (held.is_remembered or held.is_summary)
        if look and is_same_link and book.beats and book.paid < held.paid:
            self._fall_seen = self._fall_seen or self._feed.clock.elapsed()
            # A look that was already under way may yet count a beat from before the fall.
            if self._beat_before_fall is None and look.began >= self._fall_seen:
                self._beat_before_fall = book.read_at
            if self._beat_before_fall is None or book.read_at <= self._beat_before_fall:
                return True
        self._fall_seen = self._beat_before_fall = None
        return False

    def _after_last_known_day(self, day: date) -> DayBook | None:
        """Offline on a new day, there is still yesterday to show beside the dash."""
        if self._feed.policy.shown or not has_no_route_left(self._feed):
            return None
        yesterday = self._feed.memory.book(day - ONE_DAY)
        return yesterday and replace(yesterday, day=day, indicator_days={}, beats={})


def _supersedes(stale: DayBook, held: DayBook | None) -> bool:
    """Whether a stale route's day is a better thing to show than the one held."""
    if held is None or held.is_summary or not held.indicator_days:
        return True
    if held.is_remembered:
        return stale.read_at >= held.read_at or stale.route.link is held.route.link
    return stale.route is not held.route or stale.read_at > held.read_at
