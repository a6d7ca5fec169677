"""Puts times that are instants on the business's clock. Those in one shop's own zone stay as written."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd
from babel.localtime import get_localzone

from datasource.files.orders.lines import Lines
from datasource.files.orders.rows import OrderRows
from datasource.files.tables.options import AS_WRITTEN, Choice, Unclear
from datasource.files.tables.times import DAY_SECONDS, NO_OFFSET
from datasource.problem import Problem
from indicators.arrays import Ints, Mask
from indicators.language import _

# A sale between these hours of UTC is on the same day from Los Angeles to Shanghai.
_SAME_DAY_EVERYWHERE = range(8, 16)
_MOST_CLOCK_CHANGES = 100


def on_business_clock(rows: OrderRows, name: str, walls: Ints, offsets: Ints | None, among: Mask) -> Ints:
    chosen = rows.options.time_zone
    zone = None if chosen in (None, AS_WRITTEN) else _zone(str(chosen))
    if offsets is None or chosen == AS_WRITTEN:
        return walls
    zoned = among & (offsets != NO_OFFSET)
    instants = (walls - offsets)[zoned]
    # Midnight throughout is how some programs write a date.
    if not (walls[zoned] % DAY_SECONDS).any():
        return walls
    if zone is None:
        is_local = rows.profile is not None and rows.profile.has_local_times
        if not (is_local or _can_stay(rows, instants, offsets[zoned])):
            raise _question(rows, name, int(np.argmax(zoned)))
        return walls
    moved = walls.copy()
    moved[zoned] = instants + _offsets_in(zone, instants)
    rows.remark(_("Times are put in {zone}.", zone=chosen))
    return moved


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise Problem(_("{name!r} is not a time zone such as Asia/Shanghai.", name=name)) from None


def _offsets_in(zone: tzinfo, instants: Ints) -> Ints:
    local = pd.DatetimeIndex(instants.astype("datetime64[s]"), tz=UTC).tz_convert(zone).tz_localize(None)
    return np.asarray(local.to_numpy().astype("datetime64[s]").astype(np.int64) - instants)


def _can_stay(rows: OrderRows, instants: Ints, offsets: Ints) -> bool:
    if offsets.any():
        return _are_one_zones(instants, offsets)
    hours = instants % DAY_SECONDS // 3600
    if hours.min() not in _SAME_DAY_EVERYWHERE or hours.max() not in _SAME_DAY_EVERYWHERE:
        return False
    rows.remark(_("Times are in UTC: --time-zone puts them on your own clock."))
    return not any(
        datetime.fromtimestamp(each).astimezone().utcoffset() for each in instants[[0, -1]].tolist()
    )


def _are_one_zones(instants: Ints, offsets: Ints) -> bool:
    """Whether some zone had each of these offsets at its instant, as summer and winter time are."""
    order = np.argsort(instants)
    changes = np.flatnonzero(np.diff(offsets[order]))
    if not len(changes) or len(changes) > _MOST_CLOCK_CHANGES:
        return not len(changes)
    edges = order[np.concatenate([[0, -1], changes, changes + 1])]
    seen = list(zip(instants[edges].tolist(), offsets[edges].tolist(), strict=True))
    return any(
        all(
            datetime.fromtimestamp(at, zone).utcoffset() == pd.Timedelta(seconds=offset)
            for at, offset in seen
        )
        for zone in map(ZoneInfo, available_timezones())
    )


def _question(rows: OrderRows, name: str, example: int) -> Unclear:
    names = sorted(each for each in available_timezones() if "/" in each and not each.startswith("Etc"))
    own = "Asia/Shanghai"
    with suppress(LookupError, ValueError):
        own = found if (found := str(get_localzone())) in names else own
    choices = [Choice(each, {"time_zone": each}) for each in dict.fromkeys([own, "UTC", *names])]
    return Unclear(
        _(
            "Column {column} has times such as {time}, whose day and hour depend on the zone. "
            "Which is the business's?",
            column=rows.cells.column_name(name),
            time=rows[name].at(example),
        ),
        [*choices, Choice(_("take them as written"), {"time_zone": AS_WRITTEN})],
        _("Add it as in --time-zone {zone}, or --time-zone {written}.", zone=own, written=AS_WRITTEN),
    )


def zone_of_times(
    lines: Lines, zones: Mapping[str, str], chosen: str | None, declared: str | None
) -> ZoneInfo | None:
    """The one clock that a chain's times are on, or None if each store's are on its own.

    `zones` is by store. Stores trade at about the same local hours everywhere, which tells the two apart.
    """
    if chosen:
        return None if chosen == AS_WRITTEN else _zone(chosen)
    turns = np.exp(2j * np.pi * (lines.paid_at % DAY_SECONDS) / DAY_SECONDS)
    by_store = np.bincount(lines.store, turns.real, len(lines.store_ids)) + 1j * np.bincount(
        lines.store, turns.imag, len(lines.store_ids)
    )
    last, by_zone = lines.paid_at.max(keepdims=True), defaultdict[str, complex](complex)
    for store, own in zip(lines.store_ids, by_store.tolist(), strict=True):
        by_zone[zones.get(store, "")] += own
    means = {zone: own / abs(own) for zone, own in by_zone.items() if zone and own}
    moved = (
        own * np.exp(2j * np.pi * _offsets_in(_zone(zone), last)[0] / DAY_SECONDS)
        for zone, own in means.items()
    )
    if not lines.has_times or abs(sum(moved)) <= abs(sum(means.values())) + 1e-9:
        return None
    if declared:
        return _zone(declared)
    choices = [Choice(each, {"time_zone": each}) for each in (*sorted(means), "UTC")]
    raise Unclear(
        _("The stores are in several time zones, and their times seem to be on one clock. Which?"),
        [*choices, Choice(_("each store's own"), {"time_zone": AS_WRITTEN})],
    )
