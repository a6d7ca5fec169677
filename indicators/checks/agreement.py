"""The primary beside the standby.

Live totals always differ a little, since the links are read moments apart. So the verdict rests on what is
settled: hours that both links have had time to finish, and the least that the open hours must hold.
"""

from dataclasses import dataclass

import numpy as np

from indicators.arrays import Ints, sum_by
from indicators.engine.cut import Cut
from indicators.engine.roster import Roster
from indicators.language import _
from indicators.ledger.daybook import DayBook
from indicators.ledger.indicator_day import IndicatorDay
from indicators.model.calendar import MINUTES, SLOTS, Calendar
from indicators.model.contract import CHANNEL, CHANNEL_MINUTE, REFUNDS, SALES, STORE, Field

# Allowance for orders that reach one link a little after its mark has passed them.
SETTLING_MILLISECONDS = 120_000
_STORES_LISTED = 30


@dataclass(frozen=True)
class Difference:
    """Net sales so far on each link, and the standby's excess over the primary in settled hours."""

    name: str
    primary: int
    standby: int
    settled: int

    @property
    def so_far(self) -> int:
        return self.standby - self.primary


@dataclass(frozen=True)
class LinkComparison:
    total: Difference
    channels: tuple[Difference, ...]
    # Only those that differ, the largest difference first.
    stores: tuple[Difference, ...]
    # Hours of the clock that should agree and do not.
    disputed_hours: tuple[int, ...]
    # Paid sales that the primary lacks in hours that are still open.
    shortfall: int
    # Paid sales that the standby lacks.
    excess: int = 0
    # They differ, and it is too soon to tell whether that is only timing.
    is_waiting: bool = False

    @property
    def agrees(self) -> bool:
        return not (self.disputed_hours or self.shortfall or self.excess > 0)


def compare_links(
    primary: DayBook, standby: DayBook, roster: Roster, calendar: Calendar, tolerance: float = 0
) -> LinkComparison:
    """`tolerance` is the share by which a settled hour may differ.

    The roster's scope must be the whole chain.
    """
    return _Comparer(primary, standby, roster, calendar, tolerance).compare()


class _Comparer:
    def __init__(
        self, primary: DayBook, standby: DayBook, roster: Roster, calendar: Calendar, tolerance: float
    ) -> None:
        self._books = (primary, standby)
        self._roster = roster
        self._calendar = calendar
        self._tolerance = tolerance
        dimensions = roster.dimensions

        def settled(throughs: list[int]) -> int:
            return calendar.minute_of_day(primary.day, min(throughs) - SETTLING_MILLISECONDS)

        self._cut = Cut(
            tuple(
                settled([book.through(each.id, dimensions) for book in self._books])
                for each in roster.channels
            ),
            settled([book.all_through(dimensions) for book in self._books]),
        )

    def compare(self) -> LinkComparison:
        by_channel = CHANNEL if self._both_have(CHANNEL, hours=True) else None
        has_hours = self._both_have(hours=True)
        nets = [self._grid(book, by_channel, hours=has_hours) for book in self._books]
        is_settled = self._settled_slots(by_channel, has_hours)
        gaps = (nets[1] - nets[0]) * is_settled
        disputed = np.flatnonzero((np.abs(gaps) > self._tolerance * np.abs(nets[1])).any(axis=1))
        # In a coarse feed the total has a job of its own, which may have died while its parts go on.
        totals = [int(self._grid(book, None, hours=False).sum()) for book in self._books]
        total = Difference(_("Total"), totals[0], totals[1], int(gaps.sum()))
        headline = next(self._books[0].indicator_days_with(), None)
        shortfall = self._shortfall(by_channel, has_hours, is_settled)
        if has_hours and headline and not headline.indicator.has_hours:
            shortfall = max(shortfall, self._shortfall(None, False, self._settled_slots(None, False)))
        stores = [each for each in self._parts(STORE) if each.so_far or each.settled]
        return LinkComparison(
            total,
            tuple(sorted(self._parts(CHANNEL), key=lambda each: (-abs(each.settled), -each.primary))),
            tuple(sorted(stores, key=lambda each: (-abs(each.settled), -abs(each.so_far)))[:_STORES_LISTED]),
            tuple(self._calendar.hour_of(slot) for slot in disputed.tolist()),
            shortfall,
        )

    def _shortfall(self, by: Field | None, has_hours: bool, is_settled: Ints) -> int:
        """A job that lost its state in this very hour has right settled hours, and too little since."""
        primary, standby = self._books
        if (minutes := standby.indicator_days.get(CHANNEL_MINUTE)) is None:
            return 0
        axes = self._roster.axes[CHANNEL_MINUTE]
        cuts = self._cut.minutes(CHANNEL_MINUTE, self._roster) if by else self._cut.overall
        known = minutes.grid(SALES, len(axes)) * (np.c_[:SLOTS] * 60 + axes.minute < cuts)
        least = self._fold(known, minutes, by)
        if not has_hours:
            least = np.vstack([least.sum(axis=0), np.zeros_like(least[1:])])
        missing = ((least - self._grid(primary, by, hours=has_hours, net=False)) * (1 - is_settled)).sum(
            axis=0
        )
        return int(missing[missing > self._tolerance * least.sum(axis=0)].sum())

    def _parts(self, by: Field) -> list[Difference]:
        if not self._both_have(by):
            return []
        has_hours = self._both_have(by, hours=True)
        primary, standby = (self._grid(book, by, hours=has_hours) for book in self._books)
        settled = [
            self._grid(book, by, hours=has_hours, only_settled=True).sum(axis=0) for book in self._books
        ]
        names = [each.name for each in (self._roster.stores if by is STORE else self._roster.channels)]
        sums = zip(
            names,
            primary.sum(axis=0).tolist(),
            standby.sum(axis=0).tolist(),
            (settled[1] - settled[0]).tolist(),
            strict=True,
        )
        return [Difference(*each) for each in sums if each[1] or each[2]]

    def _both_have(self, *ids: Field, hours: bool = False) -> bool:
        return all(
            not book.indicator_days or any(book.indicator_days_with(*ids, hours=hours))
            for book in self._books
        )

    def _settled_slots(self, by: Field | None, has_hours: bool) -> Ints:
        cuts = np.array(self._cut.by_channel if by else [self._cut.overall], np.int64)
        ends = (np.c_[:SLOTS] + 1) * 60 if has_hours else np.full((SLOTS, 1), MINUTES)
        return (ends <= cuts).astype(np.int64)

    def _grid(
        self, book: DayBook, by: Field | None, *, hours: bool, net: bool = True, only_settled: bool = False
    ) -> Ints:
        """Slots × stores or channels. Without `hours`, the whole day is in slot 0."""
        indicator_day = next(book.indicator_days_with(*([by] if by else []), hours=hours), None)
        if indicator_day is None:
            return np.zeros((SLOTS, self._count(by)), np.int64)
        width = len(self._roster.axes[indicator_day.indicator])
        # Refunds count only if both links report them.
        is_net = net and all(self._has_refunds(each) for each in self._books)
        grid = indicator_day.grid(SALES, width) - is_net * indicator_day.grid(REFUNDS, width)
        if only_settled:
            ends = (np.c_[:SLOTS] + 1) * 60 if hours else MINUTES
            grid = grid * (ends <= self._cut.minutes(indicator_day.indicator, self._roster))
        folded = self._fold(grid, indicator_day, by)
        return folded if hours else np.vstack([folded.sum(axis=0), np.zeros_like(folded[1:])])

    def _has_refunds(self, book: DayBook) -> bool:
        indicator_day = next(book.indicator_days_with(), None)
        return indicator_day is None or indicator_day.carries(REFUNDS)

    def _fold(self, grid: Ints, indicator_day: IndicatorDay, by: Field | None) -> Ints:
        axes = self._roster.axes[indicator_day.indicator]
        groups = np.zeros(len(axes), np.int64) if by is None else axes.store if by is STORE else axes.channel
        return np.array([sum_by(groups, row, self._count(by)) for row in grid])

    def _count(self, by: Field | None) -> int:
        return 1 if by is None else len(self._roster.stores if by is STORE else self._roster.channels)
