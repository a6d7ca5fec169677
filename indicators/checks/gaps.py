"""What one account lacks of another, once timing can no longer explain it.

Paid sales and refunds only rise, corrections aside. So if the upper account held more a while ago than the
lower holds now, one of them is wrong. That needs no minute table and no shared instant.
"""

from dataclasses import replace

from indicators.checks.accounts import (
    CORRECTION_SHARE,
    MINOR_SHARE,
    Account,
    Cell,
    Grain,
    Limits,
    Moment,
    Reading,
    Sums,
)
from indicators.model.contract import (
    CHANNEL,
    CHANNEL_DAY,
    CHANNEL_MINUTE,
    HEARTBEAT,
    STORE_HOUR,
    TOTAL_DAY,
    TOTAL_HOUR,
)
from indicators.model.doubts import Witness

# In units of `stale_after`: how long a witness with no heartbeat is given to take a correction.
_UNPROMISED_WAIT = 1.6
_WHOLE = (CHANNEL_MINUTE, TOTAL_DAY, TOTAL_HOUR, CHANNEL_DAY, HEARTBEAT)


def should_be_equal(first: Witness, second: Witness) -> bool:
    """A coarse feed's parts may be a top ten, or of another definition, and so differ from its total."""
    indicators = {first.indicator, second.indicator}
    return len(indicators) == 1 or (
        bool(indicators & {STORE_HOUR, HEARTBEAT}) and indicators <= {STORE_HOUR, *_WHOLE}
    )


def shared_grain(first: Account, second: Account) -> Grain:
    both = first.witness.indicator, second.witness.indicator
    has_channels = all(CHANNEL in each.ids for each in both) and (
        not (first.channels and second.channels) or not first.channels.isdisjoint(second.channels)
    )
    return Grain(all(each.has_hours for each in both), has_channels, first.has_refunds and second.has_refunds)


class Gap:
    def __init__(self, lower: Account, upper: Account, limits: Limits) -> None:
        self.lower, self.upper, self._limits = lower, upper, limits
        self.is_exact = should_be_equal(lower.witness, upper.witness)
        is_across_links = lower.witness.route.link is not upper.witness.route.link
        self._tolerance = limits.tolerance if is_across_links else 0
        self.grain = shared_grain(lower, upper)
        self.cells: Sums = {}
        self.since: int | None = None
        # It lacks something, and either it is too soon to tell, or it says that it is behind.
        self.is_pending = self.is_behind = False
        # What the upper account held in those cells when they were last proved short.
        self._proved: dict[Cell, int] = {}
        # The upper account's rises since the lower one last changed: the first, and how many.
        self._first_rise: Reading | None = None
        self._rises = 0
        self._lower_changed: tuple[float | None, float] | None = None
        self.measured_at = Moment(0, 0)

    @property
    def amount(self) -> int:
        return sum(self.cells.values())

    def measure(self, at: Moment) -> None:
        self.measured_at, self.is_pending, self.is_behind = at, False, False
        self._watch_movement()
        if self.is_exact:
            self.grain = shared_grain(self.lower, self.upper)
            self._measure_cells()
        elif not self.has_stalled and self.lower.changed is None:
            is_young = at.elapsed - self.lower.watched_since < 1.5 * self._limits.stale_after
            self.is_pending = is_young and (self._is_lower() or self._was_left_behind() or self._rises > 0)
        self.since = (self.since or at.now) if self.cells else None

    @property
    def has_stalled(self) -> bool:
        """The lower account stands still while the upper one keeps selling, or has sold in later hours."""
        lower, first, wait = self.lower, self._first_rise, self._limits.stale_after
        if self.is_exact and not self.cells:
            return False
        if first and self._rises > 1 and self.measured_at.elapsed - first.at.elapsed >= wait:
            return self.is_exact or lower.latest.reach.has_passed(first)
        if lower.changed is not None and self.measured_at.elapsed - lower.changed < wait:
            return False
        if not self.is_exact:
            return self._is_lower() and self._was_left_behind()
        if first and lower.changed is None and (self._rises > 1 or self._was_left_behind()):
            return True
        slots = [cell.slot for cell in self.cells]
        return not lower.paid or (self.grain.has_hours and min(slots) >= lower.last_slot < max(slots))

    def unexplained_by_lag(self, slot_now: int) -> Sums:
        """The cells that tell against the upper account: not those that the lower is quickly filling."""
        lower, upper, limits = self.lower, self.upper, self._limits
        first, elapsed = lower.readings[0], self.measured_at.elapsed
        seconds = max(lower.latest.at.elapsed - first.at.elapsed, limits.stale_after)
        then, now = first.folded(self.grain), lower.latest.folded(self.grain)
        # A day's total has no finished hours to tell by, so it is held to the heartbeat that both share.
        is_bound = (
            lower.has_heartbeat and not self.grain.has_hours and lower.witness.route is upper.witness.route
        )
        lag = limits.stale_after if is_bound else limits.max_lag
        cells = {
            cell: amount
            for cell, amount in self.cells.items()
            if amount > (now.get(cell, 0) - then.get(cell, 0)) / seconds * lag
        }
        if lower.has_heartbeat:
            return cells
        # With no heartbeat it has promised nothing, and may be up to `max_lag` behind.
        old = next(
            (each for each in reversed(upper.readings) if elapsed - each.at.elapsed >= limits.max_lag), None
        )
        return {
            cell: amount
            for cell, amount in cells.items()
            if (old and old.folded(self.grain).get(cell, 0) > now.get(cell, 0))
            or (self.grain.has_hours and cell.slot < slot_now and amount > CORRECTION_SHARE * upper.paid)
        }

    def _is_lower(self) -> bool:
        return self.upper.paid - self.lower.paid > MINOR_SHARE * self.upper.paid

    def _was_left_behind(self) -> bool:
        """By the sources' own times, which tell of changes from before this board started."""
        lower, upper = self.lower.changes, self.upper.changes
        return bool(lower and upper) and upper[-1] - lower[-1] > self._limits.stale_after * 1000

    def _watch_movement(self) -> None:
        changed, rise = self.lower.changed, self.upper.latest
        if (changed, self.lower.watched_since) != self._lower_changed:
            self._lower_changed, self._first_rise, self._rises = (changed, self.lower.watched_since), None, 0
        # A rise just after the lower account's own is the same sale.
        is_apart = changed is None or rise.at.elapsed - changed > self._limits.stale_after / 3
        if self.upper.has_risen and rise.at == self.measured_at and (is_apart or self.is_exact):
            self._first_rise, self._rises = self._first_rise or rise, self._rises + 1

    def _measure_cells(self) -> None:
        low, high = self.lower.latest.folded(self.grain), self.upper.latest.folded(self.grain)
        cells: dict[Cell, int] = {}
        unproved: dict[Cell, int] = {}
        pending = 0
        for cell in () if low == high else high.keys() | low.keys():
            have, value = low.get(cell, 0), high.get(cell, 0)
            if value - have <= self._tolerance * abs(value) or self._is_unsaid(cell):
                continue
            due = self._due(cell)
            owed = min(value, (due or self.upper.readings[0]).folded(self.grain).get(cell, 0)) - have
            if due is None and cell in self.cells and value >= self._proved[cell]:
                # What was proved stays so, though the lower account has since stopped.
                cells[cell] = min(self.cells[cell], value - have)
            elif owed > 0:
                is_recent = due and self.measured_at.elapsed - due.at.elapsed < 2 * self._limits.stale_after
                found = due and self._weigh(cell, have + owed)
                if found is None:
                    pending += owed
                else:
                    (cells if found else unproved)[cell] = value - have if is_recent else owed
        if sum(unproved.values()) > CORRECTION_SHARE * self.upper.paid:
            cells, unproved = cells | unproved, {}
        self.cells, self._proved = cells, {cell: high.get(cell, 0) for cell in cells}
        if pending > MINOR_SHARE * self.upper.paid:
            self.is_pending = self._is_abreast(self.lower) and self._is_abreast(self.upper)
            self.is_behind = not self.is_pending
        elif sum(unproved.values()) > MINOR_SHARE * self.upper.paid:
            self.is_behind = True

    def _is_unsaid(self, cell: Cell) -> bool:
        """A channel whose beat is old, or in another day, has no control total for this one."""
        lower = self.lower
        silent = (
            lower.latest.reach.lags.keys() - lower.channels if lower.witness.indicator is HEARTBEAT else ()
        )
        return cell.channel in silent if self.grain.has_channels else bool(silent)

    def _due(self, cell: Cell) -> Reading | None:
        """The upper account's newest reading that the lower one should have reached."""
        upper = self.upper
        has_stopped = not upper.is_current and upper.changed is None
        before = self.measured_at.elapsed - (0 if has_stopped else self._limits.stale_after)
        return upper.last_passed(self.lower.latest.reach, cell.channel, before)

    def _weigh(self, cell: Cell, target: int) -> bool | None:
        """True if the cell is short, False if a small correction could explain it, and None if not yet known.

        The lower account may have taken a correction that the upper one has still to take.
        """
        upper, limits = self.upper, self._limits
        reach = upper.latest.reach
        if not upper.has_heartbeat:
            reach = replace(reach, read_at=reach.read_at - round(limits.max_lag * 1000))
        seen = self.lower.last_passed(reach, cell.channel, self.measured_at.elapsed - limits.stale_after)
        if self.lower.most_held(cell, self.grain, seen) >= target:
            return None
        watched = (self.measured_at.elapsed - self.lower.readings[0].at.elapsed) / limits.stale_after
        if seen or (not upper.has_heartbeat and watched >= _UNPROMISED_WAIT):
            return True
        return (
            None if upper.is_current and watched < (1 if upper.has_heartbeat else _UNPROMISED_WAIT) else False
        )

    def _is_abreast(self, account: Account) -> bool:
        other = self.upper if account is self.lower else self.lower
        slack = round(self._limits.stale_after * 1000)
        return account.is_current and account.latest.reach.has_passed(
            replace(other.latest, mark=min(other.latest.reach.read_at, other.latest.mark) - slack)
        )
