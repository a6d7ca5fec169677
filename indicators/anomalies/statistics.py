"""The statistics of judging, on plain arrays."""

import math
from functools import cache

import numpy as np

from indicators.arrays import Floats, Ints, Mask

# Real orders come in clumps, so they vary a little more than independent ones would.
CLUMPING = 0.25

_WEEKLY_FADE = 0.75
_CLIP_RATIO = 1.35
_LEAST_DISPERSION = 0.08**2
_MOST_DISPERSION_OF_A_WEEK = 0.1
_PRIOR_WEEKS = 6
# Until a chain's own weeks show how much its stores vary.
_UNKNOWN_DISPERSION = 0.1**2
_SIZEABLE_ORDERS = 20
_SIZEABLE_STORES = 5
_MEDIAN_TO_SIGMA = 1.4826
_WEIGHT_OF_TODAY = 0.5
_PRECISION = 1e-13
# With vast counts, rounding alone can stay above that precision long after the sum has settled.
_MOST_TERMS = 200

_log_gamma = np.vectorize(math.lgamma, [np.float64])


def ratio(above: Floats | Ints, below: Floats | Ints, otherwise: float = 0) -> Floats:
    out = np.full(np.broadcast_shapes(above.shape, below.shape), otherwise, np.float64)
    return np.divide(above, below, out=out, where=below > 1e-9)


def weighted_median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values)
    reached = weights[order].cumsum()
    return float(values[order[np.searchsorted(reached, reached[-1] / 2)]])


def usual_totals(history: Floats, traded: Mask, peer_totals: Floats) -> Floats:
    """Each lane's usual share of its peers' usual total. The arrays are weeks × lanes, newest first."""
    shares = np.where(traded, ratio(history, peer_totals), np.nan)
    shares[:, ~traded.any(axis=0)] = 0
    middle = _median_of_known(shares)
    # One odd week must not set the norm, but a small store's counting noise is no outlier.
    noise = 2 * np.sqrt(middle / np.maximum(peer_totals, 1))
    clipped = np.clip(shares, middle / _CLIP_RATIO - noise, middle * _CLIP_RATIO + noise)
    weights = _WEEKLY_FADE ** np.c_[: len(history)] * traded * peer_totals
    usual: Floats = ratio(np.nansum(clipped * weights, axis=0), weights.sum(axis=0)) * peer_totals.mean(
        axis=0
    )
    return usual


def dispersions(history: Floats, fitted: Floats) -> Floats:
    """Each store's squared spread beyond counting noise, drawn towards the chain's when weeks are few."""
    known = fitted > 0
    weeks = known.sum(axis=0)
    excess = np.where(known, ((history - fitted) ** 2 - fitted) / np.maximum(fitted, 1) ** 2, 0)
    own = np.minimum(excess, _MOST_DISPERSION_OF_A_WEEK).sum(axis=0) / np.maximum(weeks - 1, 1)
    chain = float(np.median(own[weeks > 1])) if (weeks > 1).any() else _UNKNOWN_DISPERSION
    blended = (weeks * np.maximum(own, 0) + _PRIOR_WEEKS * max(chain, _LEAST_DISPERSION)) / (
        weeks + _PRIOR_WEEKS
    )
    # The usual share is itself an estimate from those few weeks.
    widened: Floats = np.maximum(blended, _LEAST_DISPERSION) * (1 + 1 / np.maximum(weeks, 1))
    widened += 1 / np.maximum(history.sum(axis=0), 1)
    return widened


def dispersion_today(observed: Floats, expected: Floats, peers: Ints) -> Floats:
    """On a day when many of a store's peers are off their usual share, being off it says less."""
    found = np.zeros(len(peers))
    # Stores that are silent say nothing of how much the others vary.
    sizeable = (expected >= _SIZEABLE_ORDERS) & (observed > 0)
    for group in np.flatnonzero(np.bincount(peers, sizeable) >= _SIZEABLE_STORES):
        seen, due = (each[sizeable & (peers == group)] for each in (observed, expected))
        spread = _MEDIAN_TO_SIGMA * np.median(np.abs(np.log((np.maximum(seen, 0) + 0.5) / (due + 0.5))))
        found[peers == group] = _WEIGHT_OF_TODAY * max(spread**2 - np.median(1 / due), 0)
    return found


def chance_of_at_most(count: Floats, expected: Floats, dispersion: Floats) -> Floats:
    """The negative binomial's lower tail."""
    size = 1 / dispersion
    chance = _incomplete_beta(size, np.maximum(count, 0) + 1, size / (size + expected))
    return np.where(count < 0, 0, chance).astype(np.float64)


@cache
def student_quantile(freedom: int, share: float) -> float:
    """The value that this share of Student's t is below, by Newton's method. The share is over a half."""
    peak = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(freedom * math.pi)
    value, step = 0.0, 1.0
    while step > 1e-10:
        x = freedom / (freedom + value**2)
        above = float(_incomplete_beta(np.array(freedom / 2), np.array(0.5), np.array(x))) / 2
        step = (above - (1 - share)) / (peak * x ** ((freedom + 1) / 2))
        value += step
    return value


def discoveries(chances: Floats, tested: Mask, false_share: float) -> Mask:
    """Benjamini-Hochberg: among thousands of stores, some look rare by luck alone."""
    ordered = np.sort(chances[tested])
    passing = ordered[ordered <= false_share * np.arange(1, len(ordered) + 1) / max(len(ordered), 1)]
    return tested & (chances <= passing[-1]) if len(passing) else np.zeros_like(tested)


def _incomplete_beta(a: Floats, b: Floats, x: Floats) -> Floats:
    """The regularised function, by its continued fraction. Importing SciPy's takes longer than most files."""
    # The fraction converges quickly below the mean, and the function is symmetric.
    is_above = x > (a + 1) / (a + b + 2)
    a, b, x = np.where(is_above, b, a), np.where(is_above, a, b), np.where(is_above, 1 - x, x)
    upper = np.ones_like(x)
    fraction = lower = 1 / (1 - (a + b) * x / (a + 1))
    for m in range(1, _MOST_TERMS):
        for term in (m * (b - m) / (a + 2 * m - 1), -(a + m) * (a + b + m) / (a + 2 * m + 1)):
            step = term * x / (a + 2 * m)
            upper, lower = 1 + step / upper, 1 / (1 + step * lower)
            fraction = fraction * upper * lower
        if not (np.abs(upper * lower - 1) > _PRECISION).any():
            break
    with np.errstate(divide="ignore"):
        logarithm = a * np.log(x) + b * np.log1p(-x) + _log_gamma(a + b) - _log_gamma(a) - _log_gamma(b)
    tail = np.exp(logarithm) * fraction / a
    share: Floats = np.where(is_above, 1 - tail, tail)
    return share


def _median_of_known(values: Floats) -> Floats:
    # Several times quicker than `nanmedian` on many short columns.
    ordered = np.sort(values, axis=0)
    known, columns = (~np.isnan(values)).sum(axis=0), np.arange(values.shape[1])
    middle: Floats = (ordered[(known - 1) // 2, columns] + ordered[known // 2, columns]) / 2
    return middle
