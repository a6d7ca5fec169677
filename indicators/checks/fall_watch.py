"""Every route's fall in one day: which are held off, and which a witness or support has made real."""

from datetime import date
from typing import NamedTuple

from indicators.checks.accounts import CORRECTION_SHARE, Account, Limits, Reach, Reading
from indicators.checks.evidence import Evidence
from indicators.checks.falls import Fall
from indicators.ledger.daybook import DayBook
from indicators.model.calendar import Calendar
from indicators.model.contract import PREFERENCE, STORE, RouteName
from indicators.model.doubts import Acceptance


class Saved(NamedTuple):
    """The board's own last good figures from an earlier run, and its floor if it had seen a fall since."""

    book: DayBook
    floor: DayBook | None


class FallWatch:
    def __init__(self, day: date, calendar: Calendar, limits: Limits, saved: Saved | None) -> None:
        self._day, self._calendar, self._limits = day, calendar, limits
        self._saved, self._recalled = saved, set[RouteName]()
        # Each follows its route's headline.
        self.falls: dict[RouteName, Fall] = {}
        # For a route and another of its link: the other's last good figures, once they have been counted.
        self._inherited: dict[tuple[RouteName, RouteName], DayBook] = {}
        self._lived: set[RouteName] = set()
        self._is_today, self._elapsed = True, 0.0

    def held(self, route: RouteName) -> DayBook | None:
        """The figures from before a fall, while they should be shown in place of the route's own."""
        fall = self.falls.get(route)
        if not (self._is_today and fall and fall.began):
            return None
        return (
            fall.last_good
            if fall.is_refuted or self._elapsed - fall.began.elapsed < fall.hold_seconds
            else None
        )

    def has_recalled(self, route: RouteName) -> bool:
        return self._saved is None or route in self._recalled

    def follow(self, evidence: Evidence) -> None:
        self._is_today, self._elapsed = evidence.is_today, evidence.at.elapsed
        self._lived.update(evidence.alive)
        for book in evidence.books.values():
            self._follow(book, evidence)
        for book in evidence.books.values():
            self._inherit(book, evidence)
            self._heed_acceptance(book, evidence.acceptance)

    def is_confirmed_by(self, witness: Account, own: Account) -> bool:
        """Whether a witness that agrees makes a fall real. A job that lost its state falls on both routes."""
        fall, theirs = self.falls[own.witness.route], self.falls[witness.witness.route]
        assert fall.began is not None
        if not witness.paid or witness.latest.reach.read_at < min(fall.began.now, own.latest.reach.read_at):
            return False
        if witness.paid - own.paid > fall.amount / 2:
            return False
        if witness.witness.route.link is not own.witness.route.link:
            return True
        is_headline = witness.witness.indicator is theirs.indicator
        if is_headline and theirs.began is None and theirs.ended >= fall.began.elapsed:
            return True
        has_fallen = witness.paid < (1 - CORRECTION_SHARE) * witness.most_paid or (
            is_headline and theirs.began is not None
        )
        if not has_fallen and witness.watched_since < fall.began.elapsed - self._limits.stale_after:
            return True
        is_lesser = fall.amount < own.paid
        if witness.witness.indicator is not own.witness.indicator:
            return is_lesser or (fall.keys == 1 and STORE in fall.indicator.ids)
        return is_lesser and fall.keys == 1 and not fall.follows_pause

    def _follow(self, book: DayBook, evidence: Evidence) -> None:
        (saved, floor), fall, at = self._saved or (None, None), self.falls.get(book.route), evidence.at
        # A table that was emptied, or has not been written today, is still the one that the total is from.
        earlier = [
            each for each in (evidence.yesterday, saved) if each and each.route.link is book.route.link
        ]
        known = {*book.indicator_days, *([fall.indicator] if fall else [])}
        known |= {each for other in earlier for each in other.indicator_days if each in book.indicators}
        headline = next((each for each in PREFERENCE if each in known), (*book.indicators, PREFERENCE[0])[0])
        if fall is None or fall.indicator is not headline:
            fall = self.falls[book.route] = Fall(headline, self._limits)
        open_slot = self._calendar.minute_of_day(self._day, book.read_at) // 60 if headline.has_hours else 0
        fall.follow(book, at, open_slot, evidence.scale)
        if saved and book.route not in self._recalled and headline in saved.indicator_days:  # noqa: SIM102
            if _has_passed(book, floor or saved, evidence):
                self._recalled.add(book.route)
                fall.recall(
                    saved, floor if floor and headline in floor.indicator_days else None, at, evidence.scale
                )

    def _inherit(self, book: DayBook, evidence: Evidence) -> None:
        """A route that is loaded only after another has fallen or died has seen no fall of its own."""
        fall = self.falls[book.route]
        for name, other in self.falls.items():
            good = other.last_good
            is_alike = name.link is book.route.link and other.indicator is fall.indicator
            if other is fall or not (good and is_alike) or self._inherited.get((book.route, name)) is good:
                continue
            if other.began or (
                name in self._lived.difference(evidence.alive) and _has_passed(book, good, evidence)
            ):
                self._inherited[book.route, name] = self._inherited[name, book.route] = good
                fall.inherit(other, evidence.at, evidence.scale)

    def _heed_acceptance(self, book: DayBook, accepted: Acceptance | None) -> None:
        fall = self.falls[book.route]
        if fall.began and fall.last_good and accepted and fall.last_good.read_at <= accepted.at:  # noqa: SIM102
            if book.paid >= (1 - CORRECTION_SHARE) * accepted.sales:
                fall.accept()


def _has_passed(book: DayBook, earlier: DayBook, evidence: Evidence) -> bool:
    then = Reading(evidence.at, Reach.of(earlier, evidence.dimensions), {}, earlier.read_at)
    return Reach.of(book, evidence.dimensions).has_passed(then)
