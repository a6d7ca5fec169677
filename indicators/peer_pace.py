"""The statistics of the peer-paced detector: what a store should have sold, given what its peers have."""

import numpy as np
from scipy.special import betainc

from indicators.catalog import Floats, Ints, Mask

LOW_RATIO = 0.65
HIGH_RATIO = 1.75
FALSE_DISCOVERY_RATE = 0.05

_WEEKLY_FADE = 0.8
_CLIP_RATIO = 1.35
_LEAST_DISPERSION = 0.1**2
_PRIOR_WEEKS = 3
_SIZEABLE_ORDERS = 20
_SIZEABLE_STORES = 8
_MEDIAN_TO_SIGMA = 1.4826


def usual_shares(history: Floats, traded: Mask, peers: Ints) -> Floats:
    """Each series' usual share of its peer group's orders. `history` is weeks × series, newest first."""
    shares = np.where(traded, history / np.maximum(_peer_sums(history, peers), 1e-9), np.nan)
    shares[:, ~traded.any(axis=0)] = 0
    middle = _median_of_known(shares)
    # One odd week must not set the norm, but a small store's counting noise is no outlier.
    noise = 2 * np.sqrt(middle / np.maximum(_peer_sums(history, peers), 1))
    clipped = np.clip(shares, middle / _CLIP_RATIO - noise, middle * _CLIP_RATIO + noise)
    weights = _WEEKLY_FADE ** np.arange(len(history))[:, None] * traded * _peer_sums(history, peers)
    usual: Floats = np.nansum(clipped * weights, axis=0) / np.maximum(weights.sum(axis=0), 1e-9)
    return usual


def expected_counts(observed: Floats, shares: Floats, peers: Ints) -> Floats:
    """Each series' share at the pace of its peers, leaving out itself and peers that look odd."""
    normal = shares > 0
    for group in np.unique(peers[normal]):
        members = normal & (peers == group)
        pace = np.median(observed[members] / shares[members])
        rough = shares[members] * pace
        leeway = 3 * np.sqrt(rough) + 3
        seen = observed[members]
        normal[members] = (seen >= rough * LOW_RATIO - leeway) & (seen <= rough * HIGH_RATIO + leeway)
    their_orders = _peer_sums(observed * normal, peers) - observed * normal
    their_share = _peer_sums(shares * normal, peers) - shares * normal
    expected: Floats = np.divide(
        shares * their_orders, their_share, out=np.zeros(len(shares)), where=their_share > 1e-9
    )
    return expected


def fitted_history(history: Floats, traded: Mask, shares: Floats, peers: Ints) -> Floats:
    """What the usual shares would have expected in each past week."""
    share_trading = np.maximum(_peer_sums(shares * traded, peers), 1e-9)
    fitted: Floats = shares * traded * _peer_sums(history, peers) / share_trading
    return fitted


def dispersions(history: Floats, fitted: Floats) -> Floats:
    """Each store's squared spread beyond counting noise, drawn towards the chain's when weeks are few."""
    known = fitted > 0
    weeks = known.sum(axis=0)
    excess = np.where(known, ((history - fitted) ** 2 - fitted) / np.maximum(fitted, 1) ** 2, 0)
    own = np.minimum(excess, 0.5).sum(axis=0) / np.maximum(weeks - 1, 1)
    chain = max(float(np.median(own[weeks > 1])) if (weeks > 1).any() else 0, _LEAST_DISPERSION)
    blended = (weeks * np.maximum(own, 0) + _PRIOR_WEEKS * chain) / (weeks + _PRIOR_WEEKS)
    # The usual share is itself an estimate from those few weeks.
    widened: Floats = np.maximum(blended, _LEAST_DISPERSION) * (1 + 1 / np.maximum(weeks, 1))
    widened += 1 / np.maximum(history.sum(axis=0), 1)
    return widened


def dispersion_today(observed: Floats, expected: Floats) -> float:
    """On a day when many stores are off their usual share, being off it says little."""
    sizeable = expected >= _SIZEABLE_ORDERS
    if sizeable.sum() < _SIZEABLE_STORES:
        return 0
    seen, due = observed[sizeable], expected[sizeable]
    spread = _MEDIAN_TO_SIGMA * np.median(np.abs(np.log((seen + 0.5) / (due + 0.5))))
    return max(float(spread**2 - np.median(1 / due)), 0)


def chance_of_at_most(count: Floats, expected: Floats, dispersion: Floats) -> Floats:
    """The negative binomial's lower tail."""
    size = 1 / dispersion
    chance = betainc(size, np.maximum(count, 0) + 1, size / (size + expected))
    return np.where(count < 0, 0, chance).astype(np.float64)


def discoveries(chances: Floats, tested: Mask) -> Mask:
    """Benjamini-Hochberg: among thousands of stores, some look rare by luck alone."""
    ordered = np.sort(chances[tested])
    passing = ordered[ordered <= FALSE_DISCOVERY_RATE * np.arange(1, len(ordered) + 1) / max(len(ordered), 1)]
    return tested & (chances <= passing[-1]) if len(passing) else np.zeros_like(tested)


def _peer_sums(values: Floats, peers: Ints) -> Floats:
    sums: Floats = np.apply_along_axis(lambda row: np.bincount(peers, row)[peers], -1, values)
    return sums


def _median_of_known(values: Floats) -> Floats:
    # Several times quicker than `nanmedian` on many short columns.
    ordered = np.sort(values, axis=0)
    known, columns = (~np.isnan(values)).sum(axis=0), np.arange(values.shape[1])
    middle: Floats = (ordered[(known - 1) // 2, columns] + ordered[known // 2, columns]) / 2
    return middle
