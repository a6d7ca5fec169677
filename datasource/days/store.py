"""Every past day that a board holds: each route's copy of it, and the one that is believed."""

import logging
from collections import deque
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date

from datasource.days.wanted import Copies, DayReader, Wanted
from datasource.decode.rows import Decoding
from datasource.local.cache.saved_days import SavedDays
from indicators.checks.accounts import CORRECTION_SHARE
from indicators.days.choice import Circumstances, choose
from indicators.days.copies import DayCopy, StoredDay
from indicators.ledger.daybook import DayBook
from indicators.model.contract import RouteName
from indicators.model.dimensions import Dimensions
from indicators.snapshot.snapshot import Restatement

log = logging.getLogger(__name__)

_SAVE_EVERY_SECONDS = 5
_NOTHING = Wanted()

# Each reader's part of the days that are wanted. None says that it must wait before it reads any.
Shares = Mapping[DayReader, Wanted | None]


class DayStore:
    def __init__(self, decoding: Decoding, saved: SavedDays | None = None) -> None:
        self._decoding, self._saved = decoding, saved
        # Replaced and never changed, so that a worker may be reading it.
        self.days: Mapping[date, StoredDay] = {}
        # Wanted days of which a copy that could change the choice is still to come.
        self.awaited: frozenset[date] = frozenset()
        self.restatements: deque[Restatement] = deque(maxlen=10)
        self._wanted, self._known = _NOTHING, Circumstances(decoding.calendar, Dimensions())
        self._copies: dict[date, dict[RouteName, DayCopy]] = {}
        # As their readers gave them, before they were set beside the readings before.
        self._given: dict[tuple[date, RouteName], DayCopy] = {}
        self._open: dict[tuple[date, RouteName], DayCopy] = {}
        self._chosen: dict[date, tuple[object, StoredDay]] = {}
        self._asked: dict[DayReader, Wanted] = {}
        # The days that were looked for on disk, each with whether that was for its hours.
        self._recalled: dict[date, bool] = {}
        self._basis: object = None
        self._saved_at = float("-inf")

    def book(self, day: date, route: RouteName) -> DayBook | None:
        """That route's own, with its hours."""
        copy = self._copies.get(day, {}).get(route)
        return copy.book if copy and copy.has_hours and not copy.book.is_remembered else None

    def days_from(self, route: RouteName) -> frozenset[date]:
        return frozenset(day for day, each in self.days.items() if each.copy.route is route)

    def update(
        self, wanted: Wanted, shares: Shares, known: Circumstances, open_books: Collection[DayBook] = ()
    ) -> None:
        """`open_books` are days that live routes still hold. It does little unless something has changed."""
        self._known, has_recalled = known, self._recall(wanted)
        self._take_open(open_books)
        # Their threads go on reading, and a day that came in meanwhile must not pass for taken in.
        taken = {each: each.copies for each in shares}
        readers = [(each, taken[each], each.progress) for each in shares]
        basis = (wanted, list(shares.values()), known, list(self._open.values()), readers)
        if has_recalled or basis != self._basis:
            self._basis, self._wanted = basis, wanted
            self._take_in(taken)
            self._settle(shares, taken)
        for reader, asked in self._asked.items():
            reader.want(asked, known.dimensions)
        if self._decoding.clock.elapsed() - self._saved_at >= _SAVE_EVERY_SECONDS:
            self._save()

    def close(self) -> None:
        self._save(is_last=True)
        for reader in self._asked:
            reader.want(_NOTHING, self._known.dimensions)
        self._saved = None

    def _recall(self, wanted: Wanted) -> bool:
        """Returns whether the disk has answered for more days."""
        if self._saved is None:
            return False
        if wanted != self._wanted:
            hours, before = frozenset(wanted.hours), self._recalled
            read = before.keys() - self._saved.unread
            days = [day for day in wanted.days if day not in read or (day in hours and not before[day])]
            self._recalled = {day: day in hours for day in wanted.days}
            self._saved.ask(days, hours)
        found = self._saved.take()
        for copy in found or ():
            if not wanted.is_met_by((held := self._copies.setdefault(copy.day, {})).get(copy.route)):
                held[copy.route] = copy
        return found is not None

    def _take_open(self, books: Collection[DayBook]) -> None:
        before, self._open = self._open, {}
        for book in books:
            held = before.get(key := (book.day, book.route))
            if held and (held.book.indicator_days, held.book.losses) == (book.indicator_days, book.losses):
                is_same = held.book is book or held.book.is_closed(
                    self._known.calendar, self._known.dimensions
                )
                self._open[key] = held if is_same else replace(held, book=book)
            else:
                self._open[key] = replace(DayCopy.of(book, self._decoding.catalog), seen_through=book.read_at)

    def _take_in(self, taken: Mapping[DayReader, Copies]) -> None:
        wanted, before = self._wanted.day_set, self._given
        given = {
            (day, each.route): copy for each, own in taken.items() for day, copy in own.items()
        } | self._open
        self._given = {key: each for key, each in given.items() if key[0] in wanted}
        self._copies = {day: each for day, each in self._copies.items() if day in wanted}
        self._chosen = {day: each for day, each in self._chosen.items() if day in wanted}
        for (day, route), copy in self._given.items():
            held = self._copies.setdefault(day, {})
            if before.get((day, route)) is not copy and (self._wanted.is_met_by(copy) or route not in held):
                held[route] = self._following(held.get(route), copy)

    def _following(self, before: DayCopy | None, copy: DayCopy) -> DayCopy:
        """Adds what only the last reading can tell: that sales have fallen, or have not changed at all."""
        if before is None:
            return copy
        if copy.route is RouteName.STANDBY and before.has_rows and not copy.has_rows:
            # The job clears the days of one outage when the next begins. That corrects nothing.
            return replace(before, book=replace(before.book, is_remembered=False), compared_at=None)
        most, at = before.fall or (before.paid, self._decoding.clock.now())
        has_fallen = most > 0 and copy.paid < (1 - CORRECTION_SHARE) * most
        return replace(copy, totals=copy.totals.after(before.totals), fall=(most, at) if has_fallen else None)

    def _settle(self, shares: Shares, taken: Mapping[DayReader, Copies]) -> None:
        unread = self._saved.unread if self._saved else frozenset[date]()
        chosen = {day: self._choose(day) for day in self._wanted.days}
        self._ask(shares, chosen, unread)
        is_held_back = any(own is None and each.problem is None for each, own in shares.items())
        self.awaited = frozenset(
            day
            for day in chosen
            if is_held_back
            or day in unread
            or any(
                day in asked.day_set
                and not asked.is_met_by(taken.get(each, {}).get(day))
                and each.will_answer(day)
                for each, asked in self._asked.items()
            )
        )
        # A day is not first shown as missing or doubtful while another route may yet give it whole.
        days = {
            day: each
            for day, each in chosen.items()
            if each
            if day in self.days or day not in self.awaited or each.is_sound or each.copy.book.is_remembered
        }
        for day, each in days.items():
            self._notice_restatement(self.days.get(day), each)
        self.days = self.days if days == self.days else days

    def _choose(self, day: date) -> StoredDay | None:
        """A copy with no hours cannot be shown where they are wanted."""
        copies = [each for each in self._copies.get(day, {}).values() if self._wanted.is_met_by(each)]
        if not (copies := [each for each in copies if each.speaks_for_its_day]):
            return None
        basis, held = self._chosen.get(day, (None, None))
        if held is None or basis != (copies, self._known):
            stored = choose(copies, self._known)
            is_same = held and (held.totals.sums, held.is_final) == (stored.totals.sums, stored.is_final)
            held = replace(stored, totals=held.totals) if held and is_same else stored
            self._chosen[day] = (copies, self._known), held
        return held

    def _ask(self, shares: Shares, chosen: Mapping[date, StoredDay | None], unread: Collection[date]) -> None:
        """A day waits for the disk, which may spare the reading of it."""
        in_view = {day: chosen[day] for day in self._wanted.in_view}
        tables = [each for each in shares if each.route is RouteName.TABLES]
        unvouched = frozenset(
            day
            for day, stored in in_view.items()
            if any(each.problem or day in each.copies for each in tables)
            if not (stored and stored.is_sound and not stored.copy.book.is_remembered)
        )
        outlined = frozenset(day for day, each in in_view.items() if each and each.wants_hours)
        for reader, share in shares.items():
            held = {day: own[reader.route] for day, own in self._copies.items() if reader.route in own}
            skipped = {*unread, *(day for day, route in self._open if route is reader.route)}
            self._asked[reader] = replace(
                (share or _NOTHING).without(skipped),
                outlined=outlined,
                unvouched=unvouched,
                remembered={day: each for day, each in held.items() if each.book.is_remembered},
            )

    def _notice_restatement(self, before: StoredDay | None, after: StoredDay) -> None:
        """Taking the day from another route is none."""
        is_alike = before and before is not after and before.copy.route is after.copy.route
        if before and is_alike and (amount := after.totals.restated_from(before.totals)) is not None:
            log.info("The closed day %s was restated.", after.copy.day)
            self.restatements.append(Restatement(after.copy.day, amount, self._decoding.clock.now()))

    def _save(self, *, is_last: bool = False) -> None:
        self._saved_at = self._decoding.clock.elapsed()
        if self._saved is None:
            return
        followed = {
            (day, each.route): each.seen_through
            for each in self._asked
            for day, copy in each.copies.items()
            if self._given.get((day, each.route)) is copy
        }
        copies = (
            (each, max(each.seen_through, followed.get((day, route), 0)))
            for day, own in self._copies.items()
            for route, each in own.items()
            if not (each.book.is_remembered or each.is_outdated)
            if each.speaks_for_its_day
        )
        self._saved.keep(copies, is_last=is_last)
