"""Stars of the paired campaign that now rank far lower. Recent weeks cannot show a decline that slow."""

from dataclasses import replace

import numpy as np

from indicators.anomalies.findings import Flag
from indicators.anomalies.gaps import Gaps
from indicators.arrays import Ints, Mask

_STAR_SHARE, _LEAST_STARS, _MOST_STARS = 0.1, 3, 50
_TIMES_LOWER, _TIMES_LOWER_ONCE_FLAGGED, _PLACES_LOWER = 2, 1.5, 5


def fallen_stores(gaps: Gaps, then: Ints, now: Ints, held: Mask) -> dict[int, Flag]:
    """`gaps` are against the paired day. `then` and `now` are each store's sales."""
    was, rank = _ranks(then), _ranks(now)
    stars = np.clip(round(_STAR_SHARE * int((then > 0).sum())), _LEAST_STARS, _MOST_STARS)
    is_far_lower = np.where(
        held,
        rank >= was * _TIMES_LOWER_ONCE_FLAGGED,
        rank >= np.maximum(was * _TIMES_LOWER, was + _PLACES_LOWER),
    )
    found = gaps.low(held, among=(was <= stars) & (then > 0)) & is_far_lower
    return {
        store: replace(gaps.flag(store, "fallen"), ranks=(int(was[store]), int(rank[store])))
        for store in np.flatnonzero(found).tolist()
    }


def _ranks(amounts: Ints) -> Ints:
    return np.searchsorted(np.sort(-amounts), -amounts) + 1
