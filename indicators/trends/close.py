"""A period's close: each weekday's level now, times what each date did to sales a year ago."""

from dataclasses import dataclass

import numpy as np

from indicators.arrays import Floats, Ints

# Days before the first one to come, that the level and the weekdays are taken from.
RECENT_DAYS = 56
_LEAST_KNOWN, _LEAST_KNOWN_LAST_YEAR = 7, 21
_HALF_LIFE_DAYS = 14
# A recent day that is further than this from the rest, in logarithms, counts as only this far.
_OUTLIER = 0.1
# A date with no figures last year was a holiday if the day beside it was this unusual. Any other is a gap.
_HOLIDAY_STIR = 0.2
# Standard deviations each way that hold four periods in five.
_REACH = 1.28
_DRIFT, _LEAST_DRIFT, _UNSEEN_SEASON, _EFFECT_DOUBT = 0.25, 0.006, 0.025, 0.05


@dataclass(frozen=True, eq=False)
class Forecast:
    """Sales on each day to come, and how far their sum may be off, as a share of it."""

    days: Floats
    reach: float


def forecast(ours: Floats, theirs: Floats, weekdays: Ints, their_weekdays: Ints) -> Forecast | None:
    """`ours` are the recent days' sales. The others run on through the days to come.

    `theirs` are the sales on each one's date a year before. NaN is a day with no figures.
    """
    count = len(ours)
    now, then = (np.log(np.where(each > 0, each, np.nan)) for each in (ours, theirs))
    if np.isfinite(now).sum() < _LEAST_KNOWN:
        return None
    pattern = _weekday_levels(now, weekdays[:count])
    now = now - pattern[weekdays[:count]]
    has_last_year = np.isfinite(then[:count]).sum() >= _LEAST_KNOWN_LAST_YEAR
    effects, is_holiday = np.zeros(len(then)), np.zeros(len(then), np.bool_)
    if has_last_year:
        their_pattern = _weekday_levels(then, their_weekdays)[their_weekdays]
        moves = then - their_pattern - _level((then - their_pattern)[:count])
        effects = np.where(np.isfinite(moves), moves, np.nan_to_num(_week_around(moves)))
        stir = np.pad(np.abs(np.nan_to_num(moves)), 1)
        is_holiday = (
            np.isnan(then) & np.isfinite(their_pattern) & (np.maximum(stir[:-2], stir[2:]) > _HOLIDAY_STIR)
        )
    rest = now - effects[:count]
    # A weekday with no figures at all is one on which the business is shut.
    days = np.nan_to_num(np.exp(_level(rest) + effects[count:] + pattern[weekdays[count:]]))
    days[is_holiday[count:]] = 0
    noise = 1.48 * np.nanmedian(np.abs(rest - np.nanmedian(rest)))
    season = _EFFECT_DOUBT * np.abs(effects[count:]).mean() if has_last_year else _UNSEEN_SEASON
    spread = np.hypot(np.hypot(noise / np.sqrt(len(days)), _DRIFT * noise + _LEAST_DRIFT), season)
    return Forecast(days, float(_REACH * spread))


def _weekday_levels(logs: Floats, weekdays: Ints) -> Floats:
    """Each day is taken against the week around it, so that a trend is no weekday's doing."""
    levels = np.zeros(7)
    for _round in range(2):
        apart = logs - _week_around(logs - levels[weekdays])
        levels = np.array([_middle(apart[weekdays == each]) for each in range(7)])
    return levels


def _middle(values: Floats) -> float:
    known = values[np.isfinite(values)]
    if not len(known):
        return np.nan
    middle = np.median(known)
    return float(np.clip(known, middle - _OUTLIER, middle + _OUTLIER).mean())


def _level(logs: Floats) -> float:
    """Of the latest days, which may not be where the earlier ones stood."""
    weights = (0.5 ** (np.arange(len(logs))[::-1] / _HALF_LIFE_DAYS))[np.isfinite(logs)]
    known = logs[np.isfinite(logs)]
    order = np.argsort(known)
    middle = known[order][np.searchsorted(weights[order].cumsum(), weights.sum() / 2)]
    return float(np.average(np.clip(known, middle - _OUTLIER, middle + _OUTLIER), weights=weights))


def _week_around(logs: Floats) -> Floats:
    weeks = np.lib.stride_tricks.sliding_window_view(np.pad(logs, 3, "reflect"), 7)
    medians: Floats = np.ma.median(np.ma.masked_invalid(weeks), axis=1).filled(np.nan)  # type: ignore[no-untyped-call]
    return medians
