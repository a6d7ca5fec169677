"""The round figures that a period's total passes: when each fell, and when the next are likely to."""

import math
from dataclasses import dataclass

import numpy as np

from indicators.arrays import Floats
from indicators.figures.figures import Figures
from indicators.model.calendar import MINUTES, SLOTS
from indicators.model.money import SCALE

_LEAST_STEPS = 3.5
# A round figure this near the target, in steps, would only steal its moment.
_NEAR_THE_TARGET = 0.3
# Parts that miss the total by more than this cannot say when it was reached.
_NEAR_THE_TOTAL = 0.01


@dataclass(frozen=True)
class Milestone:
    """Times are minutes into the period, at the start of the minute, hour or day in question."""

    amount: int
    is_target: bool
    is_passed: bool
    # When it was passed or, if it is still ahead, when it is likely to be.
    minute: int | None
    their_minute: int | None


@dataclass(frozen=True)
class Milestones:
    marks: tuple[Milestone, ...]
    # The target, or else all that the baseline sold. Without one, the marks only follow the total.
    goal: int | None
    # How finely the times are known, in minutes.
    precision: int
    # Late orders may yet bring forward any time after this one.
    settled: int
    has_baseline: bool


@dataclass(frozen=True, eq=False)
class _Curve:
    """Sales in each step of the period. `usual` gives the steps that are to come their shape."""

    precision: int
    ours: Floats
    theirs: Floats
    usual: Floats
    passed: float
    settled: int


def milestones(figures: Figures, *, in_quarters: bool = False) -> Milestones | None:
    """`in_quarters` marks shares of the goal, which give no amount away."""
    if figures.headline is None:
        return None
    sold, target = figures.headline.amount, figures.target.target if figures.target else None
    curve = _curve(figures, sold)
    goal = target or max(round(curve.theirs.sum()), 0) or None
    if (top := max(goal or 0, sold)) < 10 * SCALE or (in_quarters and not goal):
        return None
    step = goal / 4 * math.ceil(top / goal / 2) if in_quarters and goal else _round_step(top / _LEAST_STEPS)
    last = max(sold // step + 1, (target or 0) // step, 0 if target else math.ceil(top / step))
    levels = {round(step * each) for each in range(1, int(last) + 1)}
    if target:
        levels = {each for each in levels if abs(each - target) > _NEAR_THE_TARGET * step} | {target}
    marks = tuple(
        Milestone(
            each,
            each == target,
            sold >= each,
            _reached(curve.ours, each, curve) if sold >= each else _likely(figures, sold, each, curve),
            _reached(curve.theirs, each, curve),
        )
        for each in sorted(levels)
    )
    return Milestones(marks, goal, curve.precision, curve.settled, bool(curve.theirs.any()))


def _round_step(most: float) -> float:
    unit = 10.0 ** math.floor(math.log10(most))
    return max(each * unit for each in (1, 2, 2.5, 5) if each * unit <= most)


def _reached(amounts: Floats, level: float, curve: _Curve) -> int | None:
    steps = np.flatnonzero(amounts.cumsum() >= level)
    return int(steps[0]) * curve.precision if len(steps) else None


def _likely(figures: Figures, sold: int, level: int, curve: _Curve) -> int | None:
    """What is projected still to come is spread over the time left as it usually is."""
    if figures.projection is None or figures.projection.mid < level:
        return None
    rest = curve.usual.clip(0) * (np.arange(len(curve.usual)) + 1 - curve.passed).clip(0, 1)
    share = (level - sold) / (figures.projection.mid - sold)
    return _reached(rest, share * rest.sum(), curve) if rest.any() else None


def _curve(figures: Figures, sold: int) -> _Curve:
    """By the finest parts that add up to the total."""

    def is_whole(amounts: Floats) -> bool:
        return bool(abs(amounts.sum() - sold) <= _NEAR_THE_TOTAL * abs(sold))

    pulse, hours = figures.pulse, figures.hours
    if pulse and (pulse.baseline_amounts or not (hours and hours.baseline_amounts)):
        ours, theirs = (np.array(each, np.float64) for each in (pulse.amounts, pulse.baseline_amounts))
        if is_whole(ours):
            return _Curve(1, ours, theirs, theirs, len(ours), pulse.settled)
    if hours:
        ours, theirs = np.zeros(len(hours.days) * SLOTS), np.array(hours.baseline_amounts, np.float64)
        ours[[each.slot for each in hours.elapsed]] = [each.amount for each in hours.elapsed]
        if is_whole(ours):
            return _Curve(60, ours, theirs, theirs, hours.passed, int(hours.passed * 60))
    days, is_one_day = figures.trend.days, figures.period.is_one_day
    ours = np.array([each.amount or 0 for each in days], np.float64)
    theirs = np.array([each.baseline or 0 for each in days], np.float64)
    ahead = np.array(
        [each.projected - (each.amount or 0) if each.projected else 0 for each in days], np.float64
    )
    if is_one_day or not is_whole(ours):
        ours = ahead = np.zeros(0)
    return _Curve(MINUTES, ours, theirs, ahead, 0, len(days) * MINUTES)
