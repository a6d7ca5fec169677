"""Checks every route's account of one day. It is told the time, and never reads a clock."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

from indicators.checks.accounts import Account, Cell, Limits, Moment, Reach, Reading, Sums
from indicators.checks.cross_checks import Circumstances, CrossCheck, CrossChecks
from indicators.checks.evidence import Evidence
from indicators.checks.fall_watch import FallWatch, Saved
from indicators.checks.falls import Fall
from indicators.checks.gaps import Gap, should_be_equal
from indicators.checks.outline import Outline, count_doubts
from indicators.ledger.catalog import Catalog
from indicators.ledger.daybook import DayBook
from indicators.ledger.indicator_day import IndicatorDay
from indicators.model.calendar import SLOTS, Calendar
from indicators.model.contract import HEARTBEAT, RouteName
from indicators.model.doubts import Checked, Doubt, Loss, Reason, Verdict, Witness

_HOUR_MILLISECONDS = 3_600_000
# A silence this many times the recent gap between sales is unusual.
_UNUSUAL_GAPS, _LEAST_SALES = 10, 5


class DayChecks:
    def __init__(
        self, day: date, catalog: Catalog, calendar: Calendar, limits: Limits, saved: Saved | None = None
    ) -> None:
        self._day, self._catalog, self._calendar, self._limits = day, catalog, calendar, limits
        self.watch = FallWatch(day, calendar, limits, saved)
        self.verdicts: dict[RouteName, Verdict] = {}
        self._falls = self.watch.falls
        self._accounts: dict[Witness, Account] = {}
        self._gaps: dict[tuple[Witness, Witness], Gap] = {}
        self._checked: dict[RouteName, Checked] = {}
        self._outlined: dict[IndicatorDay, Outline] = {}
        self._counted: dict[RouteName, tuple[object, tuple[Doubt, ...]]] = {}
        self._judged = float("-inf")
        self._basis: object = None

    def weigh(self, evidence: Evidence) -> None:
        """Falls are looked for in every call, so that none is ever shown. The rest is done now and then."""
        self.watch.follow(evidence)
        elapsed = evidence.at.elapsed
        basis = (
            [(name, book.losses, name in evidence.alive) for name, book in evidence.books.items()],
            [(each.began, self.watch.held(name) is None) for name, each in self._falls.items()],
            evidence.acceptance,
        )
        if basis == self._basis and elapsed - self._judged < min(self._limits.stale_after / 8, 1):
            return
        self._basis, self._judged = basis, elapsed
        self._read(evidence)
        comparisons = {name: self._compare(name, evidence.at) for name in evidence.books}
        outlines = self._outlines(evidence)
        self.verdicts = {
            name: replace(
                self._judge(book, comparisons[name], evidence),
                count_doubts=self._count_doubts(name, outlines, evidence.at.now),
            )
            for name, book in evidence.books.items()
        }

    def _outlines(self, evidence: Evidence) -> dict[Witness, Outline]:
        days = {
            Witness(name, indicator): own
            for name, book in evidence.books.items()
            for indicator, own in book.indicator_days.items()
        }
        self._outlined = {
            each: self._outlined.get(each) or Outline.of(each, self._catalog) for each in days.values()
        }
        return {witness: self._outlined[each] for witness, each in days.items()}

    def _count_doubts(
        self, route: RouteName, outlines: Mapping[Witness, Outline], now: int
    ) -> tuple[Doubt, ...]:
        settled = self._slot(now - round(self._limits.max_lag * 1000))
        own = Witness(route, self._falls[route].indicator)
        basis, found = self._counted.get(route, (None, ()))
        if basis != (own, outlines, settled):
            found = tuple(
                count_doubts(
                    own, outlines, found[0].since if found else now, settled if settled < SLOTS else None
                )
            )
            self._counted[route] = (own, outlines, settled), found
        return found

    def _read(self, evidence: Evidence) -> None:
        read = set()
        for name, book in evidence.books.items():
            reach, totals = Reach.of(book, evidence.dimensions), self._control_totals(book)
            known = [each.indicator for each in self._accounts if each.route is name]
            wanted = [
                self._falls[name].indicator,
                *book.indicator_days,
                *known,
                *([HEARTBEAT] if totals else []),
            ]
            for indicator in dict.fromkeys(wanted):
                if (account := self._accounts.get(witness := Witness(name, indicator))) is None:
                    account = self._accounts[witness] = Account(witness, self._limits)
                is_control = indicator is HEARTBEAT
                sums = (
                    totals
                    if is_control
                    else account.sum_indicator_day(book.indicator_days.get(indicator), self._catalog)
                )
                reading = Reading.taken(evidence.at, reach, sums, self._limits)
                account.read(reading, book.changed_at.get(indicator))
                read.add(witness)
        for witness, account in self._accounts.items():
            account.is_current = witness in read and witness.route in evidence.alive
            account.is_interrupted = witness not in read

    def _control_totals(self, book: DayBook) -> Sums:
        recent = book.read_at - self._limits.stale_after * 1000
        return {
            Cell(0, channel, False): beat.day_sales
            for channel, beat in book.beats.items()
            if beat.day_sales is not None
            and beat.beat_at > recent
            and self._calendar.day_of(beat.complete_through or beat.beat_at) == self._day
        }

    def _compare(self, route: RouteName, at: Moment) -> list[CrossCheck]:
        own = Witness(route, self._falls[route].indicator)
        return [
            CrossCheck(self._gap(own, each, at), self._gap(each, own, at))
            for each in self._accounts
            if each != own
            and (
                each.route is route
                or should_be_equal(own, each)
                or each.indicator is self._falls[each.route].indicator
            )
        ]

    def _gap(self, lower: Witness, upper: Witness, at: Moment) -> Gap:
        if (gap := self._gaps.get((lower, upper))) is None:
            gap = self._gaps[lower, upper] = Gap(self._accounts[lower], self._accounts[upper], self._limits)
        if gap.measured_at is not at:
            gap.measure(at)
        return gap

    def _judge(self, book: DayBook, comparisons: Sequence[CrossCheck], evidence: Evidence) -> Verdict:
        route, at, fall = book.route, evidence.at, self._falls[book.route]
        own = self._accounts[Witness(route, fall.indicator)]
        cross_checks = CrossChecks(own, comparisons, self._circumstances(book, evidence))
        doubts = list(cross_checks.doubts())
        doubts += self._forewarnings(own, cross_checks, at) if all(each.is_minor for each in doubts) else []
        fall.is_refuted = bool(fall.began) and any(
            each.short.amount > fall.amount / 2 and each.account.is_current for each in comparisons
        )
        is_contradicted = any(not each.is_minor for each in doubts)
        if (
            fall.began
            and not (is_contradicted or any(each.short.is_pending for each in comparisons))
            and any(self.watch.is_confirmed_by(each, own) for each in cross_checks.agreeing)
        ):
            fall.accept()
        checked = None if is_contradicted else self._latest_agreement(own, cross_checks, evidence)
        doubts += self._own_doubts(book, fall, evidence, is_checked=checked is not None)
        doubts.sort(key=lambda each: (each.is_minor, not each.makes_stale, -(each.amount or 0)))
        is_sound = all(each.is_minor for each in doubts)
        return Verdict(
            tuple(doubts),
            checked if is_sound else None,
            tuple(cross_checks.checks(doubts)),
            {
                each.witness.indicator: each.account.last_change
                for each in comparisons
                if each.witness.route is route
                and each.witness.indicator is not HEARTBEAT
                and each.over.has_stalled
            },
            self._unusual_silence(own, at.now),
            _by_slot([each.short for each in comparisons if each.witness.route is RouteName.STANDBY]),
            is_sound
            and route is not RouteName.STANDBY
            and any(not each.is_minor for each in cross_checks.doubts(with_standby=False)),
        )

    def _forewarnings(self, own: Account, cross_checks: CrossChecks, at: Moment) -> list[Doubt]:
        """Figures that are new, or were just in doubt, are marked early if a witness holds much more."""
        before = self.verdicts.get(own.witness.route, Verdict()).doubts
        since = next((each.since for each in before if not each.is_minor), None)
        is_new = at.elapsed - own.readings[0].at.elapsed < self._limits.stale_after and self._slot(at.now) > 0
        if since is None and not is_new:
            return []
        ahead = cross_checks.far_ahead(at.elapsed - self._limits.stale_after / 4 if since is None else None)
        return [Doubt(Reason.SHORT, since or at.now, amount, witness) for witness, amount in ahead]

    def _circumstances(self, book: DayBook, evidence: Evidence) -> Circumstances:
        since, accepted = evidence.outage_began, evidence.acceptance
        lossy: dict[Witness, list[Loss]] = {}
        for name, other in evidence.books.items():
            for loss in other.losses:
                lossy.setdefault(Witness(name, loss.indicator), []).append(loss)
        return Circumstances(
            lossy=lossy,
            fallen=frozenset(name for name, each in self._falls.items() if each.began),
            is_borrowed=book.is_borrowed,
            is_day_closed=book.is_closed(self._calendar, evidence.dimensions),
            slot_now=self._slot(evidence.at.now - round(self._limits.max_lag * 1000)),
            outage_slot=None if since is None else self._slot(since - _HOUR_MILLISECONDS),
            accepted_at=accepted.at if accepted else 0,
        )

    def _latest_agreement(
        self, own: Account, cross_checks: CrossChecks, evidence: Evidence
    ) -> Checked | None:
        route, now = own.witness.route, evidence.at.now
        if cross_checks.agreeing:
            # The further a witness is from the route, the more it proves.
            best = max(
                (each.witness for each in cross_checks.agreeing),
                key=lambda each: (each.route.link is not route.link, each.route is not route),
            )
            self._checked[route] = Checked(best, now)
        lately = [
            each
            for each, seconds in (
                (self._checked.get(route), 2 * self._limits.stale_after),
                (evidence.spot_checks.get(route), self._limits.max_lag),
            )
            if each and now - each.at <= seconds * 1000
        ]
        return max(lately, key=lambda each: each.at, default=None)

    def _own_doubts(
        self, book: DayBook, fall: Fall, evidence: Evidence, *, is_checked: bool
    ) -> Iterator[Doubt]:
        at, accepted = evidence.at, evidence.acceptance
        if fall.began and fall.last_good:
            # A witness is given a moment to confirm what may be one voided order.
            is_young = at.now - fall.last_good.read_at < self._limits.stale_after * 1000
            is_quiet = is_checked and fall.keys == 1 and is_young
            is_held = self.watch.held(book.route) is not None
            since = fall.last_good.read_at if is_held else fall.began.now
            yield Doubt(
                Reason.FELL, since, fall.amount, is_minor=is_quiet, makes_stale=is_held and not is_quiet
            )
        for loss in book.losses:
            if loss.indicator is fall.indicator and not (accepted and loss.latest <= accepted.at):
                # While a witness agrees, what was lost cannot have been much.
                is_stale = loss.reason is Reason.UNREADABLE and not is_checked
                yield Doubt(loss.reason, loss.since, None, None, is_checked, is_stale, loss.count)
        if book.is_huge:
            yield Doubt(Reason.TOO_LARGE, self._calendar.day_start(self._day))

    def _unusual_silence(self, own: Account, now: int) -> int | None:
        if len(changes := own.changes) < _LEAST_SALES:
            return None
        usual = (changes[-1] - changes[0]) / (len(changes) - 1)
        is_unusual = now - changes[-1] > max(_UNUSUAL_GAPS * usual, 2000 * self._limits.stale_after)
        return changes[-1] if is_unusual else None

    def _slot(self, instant: int) -> int:
        return self._calendar.minute_of_day(self._day, instant) // 60


def _by_slot(gaps: Sequence[Gap]) -> dict[int, int]:
    slots: dict[int, int] = {}
    for cell, amount in max(
        (each.cells for each in gaps), key=lambda cells: sum(cells.values()), default={}
    ).items():
        slots[cell.slot] = slots.get(cell.slot, 0) + amount
    return slots
