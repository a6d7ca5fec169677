"""The few segments that moved unlike the rest, which need not be the largest."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from indicators.arrays import Floats, Ints, Mask

MOST_DRIVERS = 5
_MOST_SOUGHT = 10
# A store's growth has heavier tails than a normal distribution's.
_FREEDOM = 4
# The least spread of growth between alike parts, in logarithms, and the widest move that is told apart.
_LEAST_SPREAD, _FURTHEST = 0.01, 1.5
_LEAST_EVIDENCE = 3
# A move counts in full once it is well beyond this many times the spread among groups of its kind.
_ORDINARY, _LEAST_GROUPS = 8, 8
# Openings and closures are mostly known of, so they are less news than their size.
_NEWS = {"opened": 0.02, "closed": 0.1, "refit": 0.1}
# Of the baseline, and of the largest driver.
_LEAST_SHARE, _LEAST_BESIDE_LARGEST = 0.0003, 0.05
_LEAST_IN_BAND = 50
_LEAST_RATIO = 0.05


@dataclass(frozen=True, eq=False)
class Segment:
    dimension: str
    code: int
    members: Mask
    # How far it is from where the others' growth would have put it.
    unexpected: float
    # That, less what is ordinary among groups of its kind.
    weight: float
    # Some parts of its group are in another that moved.
    is_remainder: bool


def segments(
    now: Floats,
    then: Floats,
    codes: Mapping[str, Ints],
    apart: Mapping[str, Mask],
    chance: Floats | float = 0,
) -> list[Segment]:
    """They do not overlap, and the weightiest comes first.

    Each array has a value for each part, such as a store in a channel. `codes` are its group in each
    dimension, or -1. Of two groups with the same parts, the earlier names them. Parts that are `apart` have
    no growth to compare, and are segments as they stand. No part is taken to vary less than by `chance`.
    """
    left = compared = ~np.logical_or.reduce([np.zeros(len(now), np.bool_), *apart.values()])
    free = (then > 0) & left
    growth = np.log(np.maximum(now / np.where(free, then, 1), _LEAST_RATIO))
    found = [(name, 0, members) for name, members in apart.items() if members.any()]
    ordinary: dict[str, float] = {}
    if free.sum() > 2:
        moves = np.clip(growth - np.median(growth[free]), -_FURTHEST, _FURTHEST)
        ordinary = _spread_of_groups(moves[free], {name: own[free] for name, own in codes.items()})
        for name, code in _unlike(moves, np.maximum(_spread(moves, then, free), chance), then, codes, free):
            # A part with no baseline is no evidence, but belongs to its group all the same.
            found.append((name, code, members := left & (codes[name] == code)))
            free, left = free & ~members, left & ~members
    rest, weighed = now[free].sum() / then[free].sum() if free.any() else 1, []
    moved = compared & ~left
    for name, code, members in found:
        sold, due = now[members].sum(), rest * then[members].sum()
        move = max(abs(np.log(max(sold / due, _LEAST_RATIO))), _LEAST_SPREAD) if due > 0 else _FURTHEST
        news = _NEWS.get(name) or 1 / (1 + (_ORDINARY * ordinary[name] / move) ** 2)
        is_remainder = name in codes and bool((moved & ~members & (codes[name] == code)).any())
        weighed.append(
            Segment(name, code, members, float(sold - due), float(abs(sold - due) * news), is_remainder)
        )
    largest = max((abs(each.unexpected) for each in weighed if each.dimension not in apart), default=0)
    weighed.sort(key=lambda each: -each.weight)
    least = max(_LEAST_SHARE * then.sum(), _LEAST_BESIDE_LARGEST * largest)
    return [each for each in weighed if abs(each.unexpected) >= least][:MOST_DRIVERS]


def _spread_of_groups(moves: Floats, codes: Mapping[str, Ints]) -> dict[str, float]:
    """A dimension with too few groups to tell takes the calmest other's."""
    spreads = {}
    for name, own in codes.items():
        counts = np.bincount(own + 1)
        means = np.bincount(own + 1, moves)[counts > 0] / counts[counts > 0]
        if len(means) >= _LEAST_GROUPS:
            spreads[name] = float(1.48 * np.median(np.abs(means - np.median(means))))
    return {name: spreads.get(name, min(spreads.values(), default=0)) for name in codes}


def _spread(moves: Floats, sizes: Floats, free: Mask) -> Floats:
    """Small parts swing more than large ones."""
    spread, parts = np.ones(len(moves)), np.flatnonzero(free)
    bands = np.array_split(parts[np.argsort(sizes[parts])], min(max(len(parts) // _LEAST_IN_BAND, 1), 10))
    for band in bands:
        # The closest half, so that a large segment which has moved does not pass for noise.
        ordered, half = np.sort(moves[band]), len(band) // 2
        spread[band] = max((ordered[half:] - ordered[: len(band) - half]).min() / 1.35, _LEAST_SPREAD)
    return spread


def _unlike(
    moves: Floats, spread: Floats, sizes: Floats, codes: Mapping[str, Ints], free: Mask
) -> Iterator[tuple[str, int]]:
    least = _LEAST_SHARE * sizes.sum()
    for _each in range(_MOST_SOUGHT):
        parts, best = np.flatnonzero(free), (0.0, "", 0)
        for name, own in codes.items() if len(parts) > 2 else ():
            groups = own[parts] + 1
            evidence, shifts = _evidence(moves[parts], spread[parts], groups)
            # Among many groups, some stand out by chance.
            counts = np.bincount(groups)
            evidence -= _LEAST_EVIDENCE + np.log(np.count_nonzero(counts)) * np.where(counts > 2, 1, 0.4)
            evidence[0] = 0
            evidence *= np.abs(np.expm1(shifts)) * np.bincount(groups, sizes[parts]) >= least
            if evidence.max() > best[0] + 1e-6:
                best = (float(evidence.max()), name, int(evidence.argmax()) - 1)
        if not best[0]:
            return
        yield best[1], best[2]
        free = free & (codes[best[1]] != best[2])


def _evidence(moves: Floats, spread: Floats, groups: Ints) -> tuple[Floats, Floats]:
    """By group: how much likelier the moves are if it has a growth of its own, and how far off that is."""
    alike = np.zeros(len(moves), np.int64)
    (common,), (together,) = _fit(moves, spread, alike)
    own, likelihood = _fit(moves, spread, groups)
    evidence, shifts = likelihood - np.bincount(groups, _likelihood(moves - common, spread)), own - common
    counts = np.bincount(groups)
    for group in np.flatnonzero((counts > len(moves) / 10) & (counts < len(moves))):
        # A large group pulls the common growth towards its own.
        (rest, inside), split = _fit(moves, spread, (groups == group).astype(np.int64))
        # Of two halves, the smaller is the one that stands out.
        evidence[group], shifts[group] = (
            split.sum() - together - 1e-3 * counts[group] / len(moves),
            inside - rest,
        )
    return evidence, shifts


def _fit(moves: Floats, spread: Floats, groups: Ints) -> tuple[Floats, Floats]:
    """Each group's growth, which its outliers do not pull, and the log-likelihood of that."""
    weights = spread**-2.0
    for _round in range(6):
        growth = np.bincount(groups, weights * moves) / np.maximum(np.bincount(groups, weights), 1e-300)
        weights = 1 / (_FREEDOM * spread**2 + (moves - growth[groups]) ** 2)
    return growth, np.bincount(groups, _likelihood(moves - growth[groups], spread)).astype(np.float64)


def _likelihood(misses: Floats, spread: Floats) -> Floats:
    return -(_FREEDOM + 1) / 2 * np.log1p((misses / spread) ** 2 / _FREEDOM)
