"""Spot checks: sums of a few of an unloaded witness's rows, beside the same rows of the route on screen.

They prove nothing against a route. One that differs has the witness loaded, to be compared in full.
"""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from indicators.arrays import Ints
from indicators.checks.accounts import MINOR_SHARE, Limits, Moment
from indicators.ledger.daybook import DayBook
from indicators.model.contract import Indicator, RouteName
from indicators.model.doubts import Checked, Witness


@dataclass(frozen=True, eq=False)
class Sample:
    indicator: Indicator
    day: date
    slots: range
    # None is all of them.
    series: Ints | None
    sales: int

    def sales_in(self, book: DayBook) -> int:
        indicator_day, series = book.indicator_days.get(self.indicator), self.series
        blocks = (
            [block for slot, block in indicator_day.blocks.items() if slot in self.slots]
            if indicator_day
            else []
        )
        if series is None:
            return sum(block.total(0) for block in blocks)
        return sum(sum(block.values[0, series[series < block.width]].tolist()) for block in blocks)


class _Waiting(NamedTuple):
    sample: Sample
    taken: Moment
    # The least that the route had held since a time that the witness claimed to have passed.
    least: int | None


class SpotChecks:
    def __init__(self, witness: RouteName, limits: Limits) -> None:
        self._witness, self._limits = witness, limits
        self.checked: Checked | None = None
        self.suspected = float("-inf")
        self._waiting: deque[_Waiting] = deque(maxlen=100)
        self._earlier: deque[tuple[Moment, DayBook]] = deque(maxlen=4)

    def review(self, book: DayBook, samples: Iterable[Sample], reached: int, at: Moment) -> None:
        """`reached` is the witness's newest beat."""
        earlier, wait = self._earlier, self._limits.stale_after / 4
        if earlier and (earlier[-1][1].day, earlier[-1][1].route) != (book.day, book.route):
            earlier.clear()
            self._waiting.clear()
            self.checked = None
        if not earlier or at.elapsed - earlier[-1][0].elapsed >= 2 * wait:
            earlier.append((at, book))
        passed = next((old for then, old in reversed(earlier) if then.now + wait * 1000 <= reached), None)
        self._waiting.extend(
            _Waiting(each, at, each.sales_in(passed) if passed else None)
            for each in samples
            if each.day == book.day
        )
        for each in list(self._waiting):
            sample, ours = each.sample, each.sample.sales_in(book)
            if ours < sample.sales:
                if book.read_at < each.taken.now or at.elapsed - each.taken.elapsed < wait:
                    continue
                # If the route has held that much, it has taken a correction first.
                if not any(sample.sales_in(old) >= sample.sales for _then, old in earlier):
                    self._suspect(at)
            elif ours == sample.sales or (each.least is not None and each.least <= sample.sales):
                self.checked = Checked(Witness(self._witness, sample.indicator), each.taken.now)
            elif each.least is not None and each.least - sample.sales > MINOR_SHARE * book.paid:
                self._suspect(at)
            self._waiting.remove(each)

    def _suspect(self, at: Moment) -> None:
        self.suspected, self.checked = at.elapsed, None
