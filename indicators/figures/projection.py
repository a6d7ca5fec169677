"""The day's close: what is sold so far, plus the usual remainder at today's pace."""

from dataclasses import dataclass

import numpy as np

from indicators.anomalies.statistics import student_quantile
from indicators.arrays import Floats
from indicators.model.calendar import SLOTS

# Before this much of a usual day is done, it is too early to say.
LEAST_DONE = 0.1

_CONFIDENCE = 0.8
_HALF_LIFE_HOURS = 3
_WEEKLY_FADE = 0.8
# Part of a lead or a lag fades by the evening. A campaign's lift does not, so that part is capped.
_DAMPING, _MOST_DAMPING = 0.15, 0.1
# A past day counts for half when today runs this far from it, in logarithms.
_UNLIKE = 0.3
_OUTLIER, _WILD = 0.2, 0.3
_PRIOR_SPREAD, _PRIOR_DAYS = 0.08, 2
_DOUBT_PER_SURPRISE = 0.1
_THIN_CHANNEL = 0.03


@dataclass(frozen=True)
class Projection:
    """The close is expected between `low` and `high` on four days in five."""

    low: int
    mid: int
    high: int


def project(today: Floats, before: Floats, after: Floats) -> Projection | None:
    """`today` is slots × channels up to the cut.

    `before` and `after` are past days × slots × channels, newest first, split at the same cut.
    """
    done, rest = before.sum(axis=(1, 2)), np.maximum(after.sum(axis=1), 0)
    usable = (done >= LEAST_DONE * (done + rest.sum(axis=1))) & (done > 0)
    if usable.mean() < 0.5 or today.sum() <= 0:
        return None
    before, rest = before[usable], rest[usable]
    if not rest.any():
        return Projection(*[round(today.sum())] * 3)
    recency = 0.5 ** (np.c_[SLOTS:0:-1] / _HALF_LIFE_HOURS)
    ours, theirs = np.maximum((today * recency).sum(axis=0), 0), np.maximum((before * recency).sum(axis=1), 0)
    pace = np.maximum(ours.sum(), 1e-9) / np.maximum(theirs.sum(axis=1, keepdims=True), 1e-9)
    # Each channel keeps its own pace, once it has sold enough of its day to have one.
    thin = _THIN_CHANNEL * theirs.sum(axis=1, keepdims=True) * rest / np.maximum(done[usable, None], 1) + 1e-9
    lead = np.log((ours + thin * pace) / (theirs + thin))
    paced = rest * np.exp(lead - np.clip(_DAMPING * lead, -_MOST_DAMPING, _MOST_DAMPING))
    # The floor keeps a day with nothing left from dragging the logarithms to nothing.
    guesses = np.log(np.maximum(paced.sum(axis=1), paced.sum() / len(paced) / 10))
    surprise, middle = np.log(pace[:, 0]), np.median(guesses)
    weights = _WEEKLY_FADE ** np.arange(len(guesses)) / (1 + (surprise / _UNLIKE) ** 2)
    mid = np.average(np.clip(guesses, middle - _OUTLIER, middle + _OUTLIER), weights=weights)
    freedom = len(guesses) - 1 + _PRIOR_DAYS
    variance = (np.sum(np.clip(guesses - mid, -_WILD, _WILD) ** 2) + _PRIOR_DAYS * _PRIOR_SPREAD**2) / freedom
    doubt = _DOUBT_PER_SURPRISE * np.average(surprise, weights=weights)
    spread = np.sqrt(variance * (1 + 1 / len(guesses)) + doubt**2)
    reach = student_quantile(freedom, 0.5 + _CONFIDENCE / 2) * spread
    return Projection(*(round(today.sum() + np.exp(mid + each)) for each in (-reach, 0, reach)))
