"""Which copy of a past day is believed, and what can be held against it.

No time has to pass, as it must for an open day: copies that are all in can no longer differ by lag.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from indicators.checks.accounts import CORRECTION_SHARE, MINOR_SHARE
from indicators.checks.gaps import should_be_equal
from indicators.checks.outline import Outline, Part, count_doubts
from indicators.days.copies import DayCopy, StoredDay
from indicators.ledger.day_totals import DayTotals
from indicators.model.calendar import Calendar
from indicators.model.contract import (
    CHANNEL_MINUTE,
    COARSE,
    PREFERENCE,
    STORE_HOUR,
    Indicator,
    Link,
    RouteName,
)
from indicators.model.dimensions import Dimensions
from indicators.model.doubts import Checked, Doubt, Reason, Witness

# The tables come first, since a closed day is mended there and the stream never hears of it.
_ORDER = (RouteName.FILE, RouteName.TABLES, RouteName.STREAM, RouteName.STANDBY)


@dataclass(frozen=True)
class Circumstances:
    calendar: Calendar
    dimensions: Dimensions
    # The share by which the links may differ and still agree.
    tolerance: float = 0
    # Support has accepted the figures as they were at this instant.
    accepted_at: int = 0
    # Whoever orders the standby has judged the primary wrong.
    is_standby_ordered: bool = False
    # In milliseconds: how far tables with no heartbeat may be behind.
    max_lag: int = 0


@dataclass(frozen=True)
class _Shortfall:
    """What one copy lacks of another."""

    amount: int = 0
    # The part of that in hours and channels for which it has no row at all.
    in_holes: int = 0
    channels: frozenset[str] = frozenset()

    @property
    def is_hole(self) -> bool:
        return 2 * self.in_holes > self.amount


def choose(copies: Sequence[DayCopy], known: Circumstances) -> StoredDay:
    """The route that completed the day and that its witnesses support, else the one that got furthest."""
    accounts = [_Account(each, known) for each in copies]
    given = [each for each in accounts if each.copy.has_rows]
    filled = [each for each in given if each.is_vouched_for or all(map(each.fills_a_hole_in, given))]
    if filled:
        best = max(filled, key=lambda each: each.rank)
    else:
        best = max(accounts, key=lambda each: (each.copy.route.link is Link.PRIMARY, each.rank))
    for other in sorted(filled, key=lambda each: each.rank, reverse=True):
        if other is not best and other.is_sound and best.gives_way_to(other):
            best = other
    best = _with_whole_parts(best, filled)
    others = [each for each in filled if each is not best]
    doubts = [*best.doubts, *(doubt for each in others for doubt in best.doubts_beside(each))]
    fuller = (own for each in others if not best.agrees_with(each) for own in each.fuller_indicators())
    if not any(each.reason is Reason.SHORT for each in doubts):
        doubts += (own for each in fuller for own in best.doubts_beside(each) if own.reason is Reason.SHORT)
    agreeing = [*best.agreeing, *(each.witness for each in others if best.agrees_with(each))]
    doubts += best.fall(agreeing)
    current = [each for each in filled if each is best or each.is_current]
    outlines = {
        Witness(each.copy.route, name): own for each in current for name, own in each.copy.outlines.items()
    }
    doubts += count_doubts(best.witness, outlines, best.since)
    is_marked, route = any(not each.is_minor for each in doubts), best.copy.route
    # The further a witness is from the route, the more it proves.
    against = max(
        agreeing, key=lambda each: (each.route.link is not route.link, each.route is not route), default=None
    )
    differs = bool(doubts) or any(not best.agrees_with(each) for each in others)
    # Only its hours can show that a standby with no heartbeat fills a hole.
    may_fill = [each for each in given if each not in filled and each.copy.paid > best.copy.paid]
    totals = best.copy.totals if best.can_be_summed else DayTotals({})
    return StoredDay(
        best.copy,
        replace(totals, is_whole=best.is_final),
        best.is_final,
        tuple(replace(each, days=(best.copy.day,)) for each in doubts),
        Checked(against, best.copy.book.read_at) if against and not is_marked else None,
        bool(differs or may_fill) and not all(each.copy.is_outlined_by_hour for each in (*filled, *may_fill)),
        best.part_doubts(others),
    )


def _with_whole_parts(best: "_Account", filled: Sequence["_Account"]) -> "_Account":
    """Of a link's copies whose totals do not differ, one that lacks none of the day's other rows."""
    if len(filled) < 2 or not best.lacks_parts(filled):
        return best
    whole = (
        each
        for each in filled
        if each.is_sound and each.copy.route.link is best.copy.route.link and not each.copy.book.is_remembered
        if best.agrees_with(each) or not should_be_equal(best.witness, each.witness)
        if not each.lacks_parts(filled)
    )
    return next(whole, best)


class _Account:
    """One copy, with what its own route's other indicators say of it."""

    def __init__(self, copy: DayCopy, known: Circumstances, part: Indicator | None = None) -> None:
        """It speaks for the indicator that gives the chain's total, unless it is given another."""
        self.copy, self._known, book = copy, known, copy.book
        self.since = known.calendar.day_end(copy.day)
        self.is_final = book.is_closed(known.calendar, known.dimensions)
        held = [part] if part else [each for each in PREFERENCE if each in copy.outlines]
        is_emptied = not part and held == [CHANNEL_MINUTE] and STORE_HOUR in book.indicators
        self.witness = Witness(copy.route, STORE_HOUR if is_emptied or not held else held[0])
        self._outline = copy.outlines.get(self.witness.indicator) or Outline(True, ())
        self.can_be_summed = book.can_be_summed and not (copy.is_huge or is_emptied)
        self._minor = MINOR_SHARE * abs(self._outline.paid)
        self.agreeing: list[Witness] = []
        self.doubts = list(self._own_doubts())

    @property
    def is_sound(self) -> bool:
        return self.is_final and all(each.is_minor or each.reason is Reason.OVER for each in self.doubts)

    @property
    def is_current(self) -> bool:
        """If not, its source may have been mended since, and it may never be read again."""
        return not (self.copy.is_outdated or self.copy.book.is_remembered)

    @property
    def rank(self) -> tuple[object, ...]:
        book, known = self.copy.book, self._known
        return (
            self.is_final,
            self.is_sound,
            0 if self.is_final else book.all_through(known.dimensions),
            not book.is_remembered,
            known.is_standby_ordered and book.route is RouteName.STANDBY,
            -_ORDER.index(book.route),
        )

    @property
    def is_vouched_for(self) -> bool:
        """With no heartbeat, nothing says that a standby was ever meant to be whole."""
        return self.copy.route is not RouteName.STANDBY or bool(self.copy.book.beats) or self._is_ordered

    def fills_a_hole_in(self, other: "_Account") -> bool:
        return other is self or (other.is_final and other._lack_of(self).is_hole)

    def gives_way_to(self, other: "_Account") -> bool:
        """Sales are far more often lost than made up."""
        if self._is_ordered or self._is_restated_from(other):
            return False
        return other._outline.paid > self._outline.paid and self._lack_of(other).amount > self._minor

    def agrees_with(self, other: "_Account") -> bool:
        gaps = self._lack_of(other).amount, other._lack_of(self).amount
        is_alike = should_be_equal(self.witness, other.witness) and not other.copy.book.is_remembered
        return is_alike and other.is_final and max(gaps) <= self._minor

    def doubts_beside(self, other: "_Account") -> Iterator[Doubt]:
        is_accepted = self._known.accepted_at >= max(self.since, self.copy.written_at or 0)
        if self._is_ordered or is_accepted or self._is_restated_from(other):
            return
        short, over = self._lack_of(other), other._lack_of(self)
        if short.amount > self._minor and other._outline.paid > self._outline.paid:
            yield Doubt(Reason.SHORT, self.since, short.amount, other.witness, channels=short.channels)
        elif over.amount > self._minor and not self._outweighs(other, over):
            yield Doubt(Reason.OVER, self.since, over.amount, other.witness, channels=over.channels)

    def fuller_indicators(self) -> list["_Account"]:
        """They still speak for a copy whose own total has lost rows."""
        short = (each for each in self.doubts if each.reason is Reason.SHORT and not each.is_minor)
        return [_Account(self.copy, self._known, each.witness.indicator) for each in short if each.witness]

    def fall(self, agreeing: Sequence[Witness]) -> Iterator[Doubt]:
        """One fault may empty all of a link's tables, so they can vouch only for the lesser part of a day."""
        before, at = self.copy.fall or (0, 0)
        amount, paid = before - self._outline.paid, self._outline.paid
        is_confirmed = any(each.route.link is not self.copy.route.link or amount < paid for each in agreeing)
        if at > self._known.accepted_at and amount > 0 and not is_confirmed:
            yield Doubt(Reason.FELL, at, amount)

    def lacks_parts(self, filled: Sequence["_Account"]) -> bool:
        others = [each for each in filled if each is not self]
        held = {name for each in others for name in each.copy.outlines}
        absent = (
            held.intersection((STORE_HOUR, *COARSE), self.copy.book.indicators) - self.copy.outlines.keys()
        )
        doubts = (each for own in self.part_doubts(others).values() for each in own)
        return bool(absent) or any(each.reason in (Reason.SHORT, Reason.REJECTED) for each in doubts)

    def part_doubts(self, others: Sequence["_Account"]) -> dict[Indicator, tuple[Doubt, ...]]:
        """A coarse feed's regions and channels are summed from indicators that its total cannot vouch for."""
        if self.witness.indicator is STORE_HOUR or not self.is_final:
            return {}
        found = {each: self._doubts_of_part(each, others) for each in COARSE if each in self.copy.outlines}
        return {each: own for each, own in found.items() if own}

    def _doubts_of_part(self, part: Indicator, others: Sequence["_Account"]) -> tuple[Doubt, ...]:
        ours, is_total = _Account(self.copy, self._known, part), part == self.witness.indicator
        theirs = [
            _Account(each.copy, self._known, part) if part in each.copy.outlines else each
            for each in others
            if each.is_current
            if each.is_final and not (is_total and should_be_equal(self.witness, each.witness))
        ]
        doubts = [] if is_total else [each for each in ours.doubts if each.reason is not Reason.CHANGED]
        doubts += (doubt for each in theirs for doubt in ours.doubts_beside(each))
        if not is_total:
            outlines = {each.witness: each._outline for each in (ours, *theirs)}
            doubts += count_doubts(ours.witness, outlines, self.since)
        return tuple(each for each in doubts if not each.is_minor)

    @property
    def _is_ordered(self) -> bool:
        return self._known.is_standby_ordered and self.copy.route is RouteName.STANDBY

    @property
    def _may_lag(self) -> bool:
        """With no heartbeat, the day's last sales may still be on their way to it."""
        book = self.copy.book
        return not book.beats and book.read_at < self.since + self._known.max_lag

    def _own_doubts(self) -> Iterator[Doubt]:
        copy = self.copy
        for indicator, outline in copy.outlines.items():
            witness = Witness(copy.route, indicator)
            if witness != self.witness and should_be_equal(self.witness, witness):
                yield from self._beside_own(witness, outline)
        for loss in copy.book.losses:
            if loss.indicator == self.witness.indicator and loss.latest > self._known.accepted_at:
                # While a witness agrees, what was lost cannot have been much.
                yield Doubt(loss.reason, loss.since, is_minor=bool(self.agreeing), count=loss.count)
        if copy.is_outdated:
            yield Doubt(Reason.CHANGED, copy.compared_at or self.since)
        if copy.is_huge:
            yield Doubt(Reason.TOO_LARGE, self.since)

    def _beside_own(self, witness: Witness, outline: Outline) -> Iterator[Doubt]:
        """Another indicator speaks only for the channels and hours that it covers from their start."""
        pairs = self._outline.beside(outline)
        first = min((theirs.slot for _ours, theirs in pairs if theirs), default=0)
        began_late = any(ours and ours.slot < first for ours, _theirs in pairs)
        covered = [(b, a) for a, b in pairs if b and not (began_late and b.slot == first)]
        short, over = _shortfall(pairs), _shortfall(covered)
        has_lost = any(each.indicator == witness.indicator for each in self.copy.book.losses)
        if not self.is_final:
            # The two are still being written, and not in step.
            return
        if short.amount:
            is_minor = short.amount < self._minor
            yield Doubt(Reason.SHORT, self.since, short.amount, witness, is_minor, channels=short.channels)
        elif over.amount > self._minor and not has_lost:
            yield Doubt(Reason.OVER, self.since, over.amount, witness, channels=over.channels)
        if short.amount + _shortfall([(b, a) for a, b in pairs]).amount <= self._minor and not has_lost:
            self.agreeing.append(witness)

    def _lack_of(self, other: "_Account") -> _Shortfall:
        if not should_be_equal(self.witness, other.witness):
            return _Shortfall()
        is_across = self.copy.route.link is not other.copy.route.link
        return _shortfall(self._outline.beside(other._outline), self._known.tolerance * is_across)

    def _is_restated_from(self, other: "_Account") -> bool:
        """Whether these are the tables, corrected since the other copy was made."""
        ours, theirs = self.copy.written_at, other.copy.written_at
        is_ready = self.copy.route is RouteName.TABLES and self.is_sound and not self._may_lag
        if not is_ready or (theirs and (ours or 0) <= theirs):
            return False
        lack = self._lack_of(other)
        is_small = lack.amount <= CORRECTION_SHARE * other._outline.paid
        return is_small or (bool(self.agreeing) and not lack.is_hole)

    def _outweighs(self, other: "_Account", over: _Shortfall) -> bool:
        """Whether there is a reason for the other copy to hold less."""
        ours, theirs = self.copy.written_at, other.copy.written_at
        is_scanned_later = self.copy.route is RouteName.STANDBY and (ours or 0) > (theirs or 0)
        is_out_of_date = other.copy.route is RouteName.STREAM or other.copy.book.is_remembered
        return not other.is_sound or over.is_hole or is_scanned_later or is_out_of_date or other._may_lag


def _shortfall(pairs: Sequence[tuple[Part | None, Part | None]], tolerance: float = 0) -> _Shortfall:
    """Of the first of each pair. Refunds count only if both sides send them, and no sales are lacking."""
    has_refunds = all(any(each[side] and each[side].refunds is not None for each in pairs) for side in (0, 1))  # type: ignore[union-attr]
    for field in ("sales", "refunds")[: 1 + has_refunds]:
        lacking = {
            (ours, theirs): gap
            for ours, theirs in pairs
            if theirs and (due := getattr(theirs, field) or 0)
            if (gap := due - (getattr(ours, field, 0) or 0)) > tolerance * abs(due)
        }
        if lacking:
            in_holes = sum(gap for (ours, _theirs), gap in lacking.items() if ours is None)
            return _Shortfall(sum(lacking.values()), in_holes, frozenset(each[1].channel for each in lacking))
    return _Shortfall()
