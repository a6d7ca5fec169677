"""Weighs today's trade: incidents first, then the stores that no incident explains."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from indicators.anomalies.findings import Anomalies, Expected, Flag, FlagKind, Standing
from indicators.anomalies.gaps import Gaps
from indicators.anomalies.incidents import Outages
from indicators.anomalies.observed import Observed
from indicators.anomalies.pacing import Pacing
from indicators.anomalies.silence import HOURLY_DISPERSION, silent_by_their_day, silent_stores
from indicators.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Held:
    """The last verdict on this day, whose findings are slower to fall than they were to rise."""

    verdict: Anomalies | None
    store_count: int

    def stores(self, *kinds: FlagKind) -> Mask:
        flagged = [flag.store for flag in self.verdict.flags if flag.kind in kinds] if self.verdict else []
        return np.isin(np.arange(self.store_count), flagged)


class Detector:
    def __init__(self, observed: Observed, late: Collection[str], held: Held, *, net: bool) -> None:
        """`late` holds the ids of overdue channels."""
        self._observed, self._held, self._net = observed, held, net
        lanes, roster = observed.lanes, observed.lanes.roster
        overdue = [
            number for number, each in enumerate(roster.channels) if each.id in late and lanes.has_channels
        ]
        self.is_late = np.isin(lanes.channel, overdue)
        self._is_sound = observed.norm.is_known & ~self.is_late & ~roster.is_new[lanes.store]
        self._is_sound &= ~observed.norm.has_lapsed | (observed.last_sale >= 0)
        self._pacing = Pacing(observed, ~self._is_sound, net=net)
        self._outages = Outages(
            observed, self._is_sound, self._pacing, held.verdict.incidents if held.verdict else ()
        )
        self.is_down = self._outages.lanes
        self._weigh(self.is_down)
        if self.silent:
            # Silent stores drag down the pace, and with it what they are found to have missed.
            self._weigh(self.is_down | np.isin(lanes.store, list(self.silent)))
        gathered = self._outages.gather(self.silent)
        self.incidents = [*(each.incident for each in self._outages.found), *(each for each, _ in gathered)]
        self.is_down = np.logical_or.reduce([self.is_down, *(members for _, members in gathered)])
        self.is_judged: Mask = lanes.by_store(self._is_sound & observed.norm.has_peers & ~self.is_down) > 0

    def off_pace(self) -> dict[int, Flag]:
        gaps = self._gaps
        high, low = gaps.high(self._held.stores("high")), gaps.low(self._held.stores("low", "fallen"))
        return {
            each: gaps.flag(each, "low" if low[each] else "high")
            for each in np.flatnonzero(high | low).tolist()
        }

    def silent_newcomers(self) -> dict[int, Flag]:
        """A new store's pace cannot be judged yet, but its silence can."""
        observed, held, by_store = self._observed, self._held.stores("silent"), self._observed.lanes.by_store
        norm, lanes = observed.norm, observed.lanes
        is_new = lanes.roster.is_new | (by_store(norm.is_known) == 0)
        is_new &= lanes.is_trading & (by_store(self.is_late | self.is_down) == 0)
        new, known = is_new[lanes.store], by_store(norm.is_known)[lanes.store] > 0
        if not new.any():
            return {}
        sound = self._is_sound & ~self.is_down
        by_its_weeks = new & norm.is_known & norm.has_peers & ~norm.has_lapsed
        return silent_by_their_day(observed, self._pacing, new & ~known, sound, held) | silent_stores(
            observed, self._pacing, by_its_weeks, self._gaps.dispersion, held
        )

    def expected(self, fallen: Collection[Flag]) -> Expected:
        lanes, norm, pacing = self._observed.lanes, self._observed.norm, self._pacing
        factor: Floats = np.ones(len(lanes))
        # A fallen store is shown against its paired day, since its recent weeks would make it look healthy.
        for flag in (each for each in fallen if each.ratio < 1):
            own = lanes.store == flag.store
            usual = float(pacing.expected[:, own].sum(axis=0) @ pacing.worth[own])
            factor[own] = flag.money / (flag.ratio - 1) / max(usual, 1)
        return Expected(
            lanes.store,
            lanes.channel if lanes.are_series else None,
            (self._is_sound | (norm.is_known & self.is_late)) & (norm.has_peers | self.is_down),
            norm.has_orders,
            pacing.expected * factor,
            pacing.whole_day * factor,
            pacing.worth,
            self._gaps.dispersion + HOURLY_DISPERSION,
        )

    def standings(self) -> Ints:
        observed, by_store = self._observed, self._observed.lanes.by_store
        is_active = observed.norm.is_known | (observed.last_sale >= 0)
        slots = len(observed.opening)
        is_open_now = (observed.cut >= slots * 60) | (
            observed.opening[observed.cut // 60 % slots, np.arange(len(observed.cut))] > 0
        )
        reasons = {
            Standing.IN_INCIDENT: by_store(self.is_down) > 0,
            Standing.LATE_CHANNEL: by_store(self.is_late & is_active) > 0,
            Standing.NEW: (by_store(observed.norm.is_known) == 0) & (by_store(is_active) > 0),
            Standing.OUT_OF_HOURS: (by_store(is_open_now & is_active) == 0) & (by_store(is_active) > 0),
            Standing.NOT_JUDGED: ~self.is_judged,
            Standing.TOO_SMALL: ~self._gaps.is_sizeable,
        }
        return np.select(list(reasons.values()), list(reasons), Standing.NORMAL)

    def _weigh(self, sets_no_pace: Mask) -> None:
        observed = self._observed
        if sets_no_pace.any():
            self._pacing = Pacing(observed, ~self._is_sound | sets_no_pace, net=self._net)
        for outage in self._outages.found:
            self._pacing.expected[:, outage.lanes] = outage.expected
        judged = self._is_sound & observed.norm.has_peers & ~self._outages.lanes
        self._gaps = Gaps(observed, self._pacing, judged)
        self.silent = silent_stores(
            observed, self._pacing, judged, self._gaps.dispersion, self._held.stores("silent")
        )
