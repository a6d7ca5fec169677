"""Weighs one route's headline against its witnesses: when two differ, which of them is in doubt."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from indicators.checks.accounts import ALL_CHANNELS, CORRECTION_SHARE, MINOR_SHARE, Account, Grain, Sums
from indicators.checks.gaps import Gap
from indicators.model.contract import RouteName
from indicators.model.doubts import Check, Doubt, Loss, Outcome, Reason, Witness

_FAR_SHARE = 0.1


@dataclass(frozen=True)
class CrossCheck:
    """The headline beside one witness, both ways."""

    short: Gap
    over: Gap

    @property
    def account(self) -> Account:
        return self.short.upper

    @property
    def witness(self) -> Witness:
        return self.account.witness


@dataclass(frozen=True)
class Circumstances:
    # Witnesses that are known to have lost rows, and routes whose sales have fallen.
    lossy: Mapping[Witness, Sequence[Loss]]
    fallen: frozenset[RouteName]
    # The headline has rows that it took from the tables, and so cannot speak for them against the tables.
    is_borrowed: bool
    is_day_closed: bool
    # The slot that began at least `max_lag` ago.
    slot_now: int
    # While the standby serves: the slot from which the primary may have missed sales.
    outage_slot: int | None
    # Support has accepted the figures as they were at this instant.
    accepted_at: int


class CrossChecks:
    def __init__(self, own: Account, comparisons: Sequence[CrossCheck], known: Circumstances) -> None:
        self._own, self._known = own, known
        self._comparisons = [
            each
            for each in comparisons
            if each.account.is_current or each.account.latest.at.now > known.accepted_at
        ]
        self._minor = MINOR_SHARE * own.paid
        self._short = {each.witness: each.short.amount for each in self._comparisons}
        self._over = {each.witness: sum(self._excess(each).values()) for each in self._comparisons}
        self.agreeing = [each.account for each in self._comparisons if self._agrees(each)]

    def doubts(self, *, with_standby: bool = True) -> Iterator[Doubt]:
        for each in self._comparisons:
            witness = each.witness
            if witness.route is RouteName.STANDBY and not with_standby:
                continue
            if (self._short[witness] or each.short.has_stalled) and not self._prevails(
                each, self._short, with_standby
            ):
                yield self._doubt(Reason.STALLED if each.short.has_stalled else Reason.SHORT, each.short)
            elif (
                self._over[witness]
                and not self._prevails(each, self._over, with_standby)
                and not self._is_explained(each)
                and (cells := each.over.unexplained_by_lag(self._known.slot_now).keys() & self._excess(each))
            ):
                yield self._doubt(Reason.OVER, each.over, sum(each.over.cells[cell] for cell in cells))

    def far_ahead(self, since: float | None = None) -> Iterator[tuple[Witness, int]]:
        """Witnesses that hold much more, though it is too soon to call that more than timing.

        Given `since`, only those that already held much more by then.
        """
        for each in filter(self._is_far_ahead, self._comparisons):
            first = each.account.readings[0]
            had = sum(first.folded(Grain(False, False, False)).values())
            if since is None or (
                each.short.is_pending
                and first.at.elapsed <= since
                and had - self._own.paid > _FAR_SHARE * had
            ):
                yield each.witness, each.account.paid - self._own.paid

    def checks(self, doubts: Sequence[Doubt]) -> Iterator[Check]:
        doubting = {each.witness for each in doubts if not each.is_minor}
        for each in self._comparisons:
            if each.witness in doubting:
                outcome = Outcome.DIFFERS
            elif max(self._short[each.witness], self._over[each.witness]) > self._minor:
                outcome = Outcome.OVERRULED
            elif (
                each.short.is_pending
                or self._is_far_ahead(each)
                or (each.over.is_pending and self._could_contest(each))
            ):
                outcome = Outcome.WAITING
            elif not each.short.is_exact:
                outcome = Outcome.MOVES
            else:
                outcome = Outcome.AGREES if each.account in self.agreeing else Outcome.BEHIND
            yield Check(self._own.witness, each.witness, outcome, self._own.paid, each.account.paid)

    def _doubt(self, reason: Reason, gap: Gap, amount: int | None = None) -> Doubt:
        own, other = self._own, gap.upper if gap.lower is self._own else gap.lower
        amount = amount or sum(each for cell, each in gap.cells.items() if not cell.is_refunds) or gap.amount
        if reason is Reason.STALLED and gap.is_exact:
            amount = max(amount, other.paid - own.paid)
        if reason is Reason.STALLED:
            return Doubt(reason, own.last_change, amount or None, other.witness, makes_stale=True)
        return Doubt(
            reason,
            gap.since or 0,
            amount,
            other.witness,
            max(amount, gap.amount * (reason is Reason.SHORT)) < self._minor,
        )

    def _excess(self, comparison: CrossCheck) -> Sums:
        """Another indicator speaks only for the channels and hours that it covers from their start."""
        cells, theirs = comparison.over.cells, comparison.account
        if not cells or theirs.witness.indicator is self._own.witness.indicator or self._is_across(theirs):
            return cells
        held, ours = (each.latest.folded(comparison.over.grain) for each in (theirs, self._own))
        first = min((cell.slot for cell in held), default=0)
        began_late = first > min(cell.slot for cell in ours or cells)
        return {
            cell: amount
            for cell, amount in cells.items()
            if cell in held and not (began_late and cell.slot == first)
        }

    def _is_far_ahead(self, comparison: CrossCheck) -> bool:
        theirs = comparison.account
        is_unproved = comparison.short.is_exact and theirs.is_current and not self._short[theirs.witness]
        return is_unproved and theirs.paid - self._own.paid > _FAR_SHARE * theirs.paid

    def _could_contest(self, comparison: CrossCheck) -> bool:
        return comparison.over.is_exact and comparison.account.paid > 0

    def _agrees(self, comparison: CrossCheck) -> bool:
        gaps = comparison.short, comparison.over
        return (
            comparison.short.is_exact
            and comparison.account.is_current
            and comparison.witness not in self._known.lossy
            and not self._is_far_ahead(comparison)
            and not any(each.is_pending or each.is_behind or each.amount > self._minor for each in gaps)
        )

    def _is_across(self, account: Account) -> bool:
        return account.witness.route.link is not self._own.witness.route.link

    def _prevails(self, comparison: CrossCheck, side: Mapping[Witness, int], with_standby: bool) -> bool:
        """By more support than the witness has. Two copies of one indicator are one calculation."""
        if not comparison.short.is_exact or (side is self._short and self._cannot_deny(comparison)):
            return False
        ours, theirs = (
            {
                (each.route.link, each.indicator)
                for each in witnesses
                if with_standby or each.route is not RouteName.STANDBY
            }
            for witnesses in (
                [
                    self._own.witness,
                    *(each.witness for each in self.agreeing if self._sides_with_us(each, comparison)),
                ],
                [comparison.witness, *(each for each, amount in side.items() if amount > self._minor)],
            )
        )
        our_links, their_links = ({link for link, _indicator in each} for each in (ours, theirs))
        if our_links != their_links:
            return len(our_links) > len(their_links)
        return len(ours - theirs) > len(theirs - ours) or self._is_restated(comparison, len(ours) - 1, side)

    def _sides_with_us(self, witness: Account, comparison: CrossCheck) -> bool:
        """One that is behind may agree only because it has not yet come to where the two parted."""
        now = witness.latest
        ours, theirs = (
            each.last_passed(now.reach, ALL_CHANNELS, now.at.elapsed)
            for each in (self._own, comparison.account)
        )
        if not comparison.account.is_current:
            theirs = comparison.account.latest
        return bool(ours and theirs and now.distance(ours) < now.distance(theirs))

    def _cannot_deny(self, comparison: CrossCheck) -> bool:
        """Sales are more often lost than made up, and one fault may lose them from several indicators."""
        known, is_tables = self._known, comparison.witness.route is RouteName.TABLES
        return (
            comparison.short.has_stalled
            or self._own.witness in known.lossy
            or (known.is_borrowed and is_tables)
        )

    def _is_restated(self, comparison: CrossCheck, supporters: int, side: Mapping[Witness, int]) -> bool:
        """A closed day is mended in the tables, and the stream never hears of it."""
        routes = self._own.witness.route, comparison.witness.route
        if not self._known.is_day_closed or routes != (RouteName.TABLES, RouteName.STREAM):
            return False
        return side is self._over or supporters > 0

    def _is_explained(self, comparison: CrossCheck) -> bool:
        """Whether there is a reason for the witness to hold less."""
        known, theirs = self._known, comparison.account
        # Standing still explains nothing in hours that it had finished.
        finished = theirs.last_slot - 1 if comparison.over.grain.has_hours else 0
        is_stall = comparison.over.has_stalled and all(
            cell.slot >= finished for cell in self._excess(comparison)
        )
        slots = {cell.slot for cell in self._excess(comparison)} if comparison.over.grain.has_hours else set()
        if is_stall or any(
            not each.slots or slots <= each.slots for each in known.lossy.get(theirs.witness, ())
        ):
            return True
        is_fallen = theirs.witness.route in known.fallen - {self._own.witness.route}
        if is_fallen or theirs.paid < (1 - CORRECTION_SHARE) * theirs.most_paid:
            return not (known.is_borrowed and theirs.witness.route is RouteName.TABLES)
        if self._own.witness.route is RouteName.STANDBY and self._is_across(theirs):
            grain, outage = comparison.over.grain, known.outage_slot
            return outage is not None and all(
                cell.slot >= outage or not grain.has_hours for cell in comparison.over.cells
            )
        return False
