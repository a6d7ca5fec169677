"""Stores that have stayed weak beside their peers. The day's detector soon takes that for their usual."""

from dataclasses import dataclass

import numpy as np

from indicators.arrays import Floats, Mask

RECENT_DAYS, USUAL_DAYS = 14, 56
_LEAST_PEERS = 5
_LEAST_USUAL_DAYS = 14
# Days looked at, the share of expected that they must be under, and standard errors that this must amount to.
_TESTS = ((14, 0.84, 3.5), (7, 0.62, 4.5), (21, 0.75, 4.5), (28, 0.75, 4.5))
# Of the days that it traded on, this share must each be under expected by this much.
_STEADY_SHARE, _WEAK = 0.7, 0.9


@dataclass(frozen=True, eq=False)
class Slumps:
    """`expected` is days × stores, at the peers' pace on each day, and NaN where nothing can be expected."""

    expected: Floats
    is_slipping: Mask


def slumps(sales: Floats) -> Slumps:
    """`sales` is days × stores, oldest first, over whole weeks. NaN is a day with no figures."""
    logs = np.ma.masked_invalid(np.log(np.where(sales > 0, sales, np.nan)))
    weeks = logs[:-RECENT_DAYS].reshape(-1, 7, sales.shape[1])
    level = _median(logs[:-RECENT_DAYS] - _median(logs - _median(logs, 0), 1)[:-RECENT_DAYS, None], 0)
    # A few weeks say little of one store's Tuesday, so it is drawn towards the chain's.
    weekdays = _median(weeks - level, 0)
    chain = _median(weekdays, 1)[:, None]
    usual = level + np.tile(chain + 0.8 * (weekdays - chain).filled(0), (len(sales) // 7, 1))
    pace = np.ma.masked_where((logs - usual).count(axis=1) < _LEAST_PEERS, _median(logs - usual, 1))
    expected = usual + pace[:, None]
    apart = logs - expected
    before = apart[:-RECENT_DAYS]
    apart, expected = apart - _median(before, 0), expected + _median(before, 0)
    noise = 1.48 * _median(abs(apart[:-RECENT_DAYS]), 0)
    is_slipping = np.zeros(sales.shape[1], np.bool_)
    for days, share, errors in _TESTS:
        recent = apart[-days:]
        count, middle = recent.count(axis=0), (_median(recent, 0) + recent.mean(axis=0)) / 2
        is_weak = (middle < np.log(share)) & (middle * np.sqrt(count) < -errors * noise)
        is_steady = (recent < np.log(_WEAK)).sum(axis=0) >= _STEADY_SHARE * count
        has_not_ended = apart[-7:].mean(axis=0) < np.log(_WEAK) if days > RECENT_DAYS else True
        is_slipping |= (is_weak & is_steady & has_not_ended & (count > days / 2)).filled(False)
    is_known = before.count(axis=0) >= _LEAST_USUAL_DAYS
    return Slumps(np.where(is_known, np.exp(expected).filled(np.nan), np.nan), is_slipping & is_known)


def began(sales: Floats, expected: Floats) -> int:
    """The day, from 0, at which a step down fits best."""
    apart = np.nan_to_num(np.clip(np.log(np.maximum(sales, 1e-9) / expected), -1, 1))
    known = np.cumsum(np.isfinite(sales / expected)[::-1])[::-1]
    return int(np.argmin(np.cumsum(apart[::-1])[::-1] / np.sqrt(np.maximum(known, 1))))


def _median(values: np.ma.MaskedArray, axis: int) -> np.ma.MaskedArray:
    """Several times quicker than NumPy's own."""
    ordered, count = np.sort(values.filled(np.inf), axis), np.expand_dims(values.count(axis), axis)
    low, high = (np.take_along_axis(ordered, np.maximum(each, 0) // 2, axis) for each in (count - 1, count))
    middle: np.ma.MaskedArray = np.ma.masked_invalid(((low + high) / 2).squeeze(axis))
    return middle
