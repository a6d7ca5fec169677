"""Judges the whole chain, whatever the scope, so that a store has one flag on every screen."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from indicators.business import Business
from indicators.catalog import Floats, Ints, Mask
from indicators.contract import REFUNDS, SALES, STORE
from indicators.cut import Cut
from indicators.daybook import DayBook
from indicators.judging.fallen import fallen_stores
from indicators.judging.gaps import Gaps
from indicators.judging.incidents import Outages
from indicators.judging.lanes import Lanes
from indicators.judging.norm import Norm
from indicators.judging.pacing import Pacing
from indicators.judging.silence import HOURLY_DISPERSION, silent_stores
from indicators.judging.trade import Trade
from indicators.judging.verdict import (
    Expected,
    Flag,
    FlagKind,
    Standing,
    Unjudged,
    Verdict,
    Yardstick,
    YardstickKind,
)
from indicators.rollup import sum_by
from indicators.roster import Roster
from indicators.sheet import Sheet


@dataclass(frozen=True)
class Case:
    """What one judgement is given. `late` holds the ids of overdue channels."""

    book: DayBook
    history: Mapping[date, DayBook]
    cut: Cut
    roster: Roster
    late: Collection[str] = ()
    # The last verdict on this day, whose flags are slower to fall than they were to rise.
    previous: Verdict | None = None

    def held(self, *kinds: FlagKind) -> Mask:
        flagged = [flag.store for flag in self.previous.flags if flag.kind in kinds] if self.previous else []
        return np.isin(np.arange(len(self.roster.stores)), flagged)


def unjudged(roster: Roster, reason: Unjudged) -> Verdict:
    return Verdict(_by_the_roster(roster, np.full(len(roster.stores), Standing.NOT_JUDGED)), reason)


class Judge:
    def __init__(self, business: Business) -> None:
        self._business = business
        self._norms: dict[str, tuple[object, Norm]] = {}

    def verdict(self, case: Case) -> Verdict:
        today = next(case.book.sheets_with(STORE), None)
        if today is None or not len(case.roster.axes[today.indicator]):
            return unjudged(case.roster, "no_stores")
        past = {
            day: sheet for day, book in case.history.items() if (sheet := next(book.sheets_with(STORE), None))
        }
        kind, days = self._yardstick(case.book.day, past)
        if not days:
            return unjudged(case.roster, "no_history")
        sheets = [past[day] for day in days]
        trend = [past.get(day) for day in self._business.trend_days(case.book.day)]
        is_alike = all(each and each.indicator is sheets[0].indicator for each in trend)
        trade = self._trade(
            "usual", today, sheets, list(filter(None, trend)) if is_alike and kind == "weeks" else [], case
        )
        norm = trade.norm
        if not (norm.is_known & norm.has_peers).any():
            return unjudged(case.roster, "few_peers")
        if trade.is_too_early:
            return unjudged(case.roster, "too_early")
        yardstick = Yardstick(kind, tuple(days), norm.has_hours, bool(norm.has_orders.any()))
        paired = past.get(self._business.paired_day(case.book.day) or date.min)
        return self._weigh(case, trade, yardstick, today, paired)

    def _weigh(
        self, case: Case, trade: Trade, yardstick: Yardstick, today: Sheet, paired: Sheet | None
    ) -> Verdict:
        lanes, norm, roster = trade.lanes, trade.norm, case.roster
        is_late = np.isin(
            lanes.channel, [n for n, each in enumerate(roster.channels) if each.id in case.late]
        )
        is_late &= lanes.has_channels
        sound = norm.is_known & ~is_late & ~roster.is_new[lanes.store]
        pacing = Pacing(trade, ~sound)
        outages = Outages(
            trade,
            sound,
            pacing.overall,
            self._worth(pacing),
            case.previous.incidents if case.previous else (),
        )
        incidents, is_down = [each.incident for each in outages.found], np.zeros(len(lanes), np.bool_)
        if outages.found:
            is_down = np.logical_or.reduce([each.lanes for each in outages.found])
            pacing = Pacing(trade, ~sound | is_down)
            for outage in outages.found:
                pacing.expected[:, outage.lanes] = outage.expected
        judged, worth = sound & norm.has_peers & ~is_down, self._worth(pacing)
        gaps = Gaps(trade, pacing, judged, worth)
        silent = silent_stores(trade, pacing, judged, worth, gaps.dispersion, case.held("silent"))
        for incident, members in outages.gather(silent):
            incidents.append(incident)
            is_down |= members
        flags = {
            each: gaps.flag(each, "high") for each in np.flatnonzero(gaps.high(case.held("high"))).tolist()
        }
        flags |= {
            each: gaps.flag(each, "low")
            for each in np.flatnonzero(gaps.low(case.held("low", "fallen"))).tolist()
        }
        flags |= (
            self._fallen(case, today, paired, lanes.by_store(is_late | is_down) > 0) if paired else {}
        ) | silent
        for flag in (each for each in flags.values() if each.kind == "fallen" and each.ratio < 1):
            _hold_to(flag.money / (flag.ratio - 1), lanes.store == flag.store, pacing, worth)
        is_judged = lanes.by_store(judged & ~is_down) > 0
        standings = _standings(trade, gaps, is_judged, is_late, is_down)
        return Verdict(
            _by_the_roster(roster, standings),
            flags=tuple(sorted((flags[each] for each in flags if is_judged[each]), key=_most_missed)),
            incidents=tuple(sorted(incidents, key=lambda each: each.money)),
            yardstick=yardstick,
            expected=Expected(
                lanes.store,
                lanes.channel if lanes.are_series else None,
                norm.is_known & (norm.has_peers | is_down) & ~roster.is_new[lanes.store],
                norm.has_orders,
                pacing.expected,
                pacing.whole_day,
                worth,
                gaps.dispersion + HOURLY_DISPERSION,
            ),
        )

    def _fallen(self, case: Case, today: Sheet, paired: Sheet, is_excused: Mask) -> dict[int, Flag]:
        trade = self._trade("paired", today, [paired], [], case)
        if trade.is_too_early:
            return {}
        left_out = is_excused[trade.lanes.store]
        pacing = Pacing(trade, left_out)
        gaps = Gaps(
            trade, pacing, trade.norm.is_known & trade.norm.has_peers & ~left_out, self._worth(pacing)
        )
        then, now = (self._amounts(each, case.roster) for each in (paired, today))
        return fallen_stores(gaps, then, now, case.held("fallen"))

    def _yardstick(self, day: date, past: Mapping[date, Sheet]) -> tuple[YardstickKind, list[date]]:
        """The same weekday in earlier weeks; failing that, the best single day, preferring one with hours."""
        weeks = [each for each in self._business.usual_days(day) if each in past]
        if weeks:
            return "weeks", [each for each in weeks if past[each].indicator is past[weeks[0]].indicator]
        known = [each for each in self._business.baselines(day) if each.day in past]
        best = max(known, key=lambda each: past[each.day].indicator.has_hours, default=None)
        return (best.kind, [best.day]) if best else ("weeks", [])

    def _trade(
        self, name: str, today: Sheet, days: Sequence[Sheet], trend: Sequence[Sheet], case: Case
    ) -> Trade:
        lanes = Lanes(today, days, case.roster)
        has_orders = lanes.count_orders(today)
        basis = (case.roster, today.indicator, days, trend, lanes.channel.tobytes(), has_orders.tobytes())
        if name not in self._norms or self._norms[name][0] != basis:
            has_hours = today.indicator.has_hours and days[0].indicator.has_hours
            self._norms[name] = basis, Norm(lanes, days, trend, has_orders, has_hours=has_hours)
        return Trade(today, self._norms[name][1], case.cut, self._business.calendar)

    def _worth(self, pacing: Pacing) -> Floats:
        return pacing.ticket * pacing.net_share() if self._business.headline == "net" else pacing.ticket

    def _amounts(self, sheet: Sheet, roster: Roster) -> Ints:
        axes, net = roster.axes[sheet.indicator], self._business.headline == "net"
        amounts = sheet.by_series(SALES, len(axes)) - net * sheet.by_series(REFUNDS, len(axes))
        return sum_by(axes.store, amounts, len(roster.stores))


def _hold_to(amount: float, own: Mask, pacing: Pacing, worth: Floats) -> None:
    """A fallen store is shown against its paired day, beside which its recent weeks would look healthy."""
    factor = amount / max(float(pacing.expected[:, own].sum(axis=0) @ worth[own]), 1)
    pacing.expected[:, own] *= factor
    pacing.whole_day[:, own] *= factor


def _most_missed(flag: Flag) -> tuple[bool, int, int]:
    return flag.kind == "high", -abs(flag.money), flag.store


def _standings(trade: Trade, gaps: Gaps, is_judged: Mask, is_late: Mask, is_down: Mask) -> Ints:
    by_store, norm = trade.lanes.by_store, trade.norm
    is_active = norm.is_known | (trade.last_sale >= 0)
    is_open_now = (
        trade.opening[np.minimum(trade.cut // 60, len(trade.opening) - 1), np.arange(len(trade.cut))] > 0
    )
    is_open_now |= trade.cut >= len(trade.opening) * 60
    return np.select(
        [
            by_store(is_down) > 0,
            by_store(is_late & is_active) > 0,
            (by_store(norm.is_known) == 0) & (by_store(is_active) > 0),
            (by_store(is_open_now & is_active) == 0) & (by_store(is_active) > 0),
            ~is_judged,
            ~gaps.is_sizeable,
        ],
        [
            Standing.IN_INCIDENT,
            Standing.LATE_CHANNEL,
            Standing.NEW,
            Standing.OUT_OF_HOURS,
            Standing.NOT_JUDGED,
            Standing.TOO_SMALL,
        ],
        Standing.NORMAL,
    )


def _by_the_roster(roster: Roster, standings: Ints) -> Ints:
    return np.select([~roster.is_open, roster.is_new], [Standing.CLOSED, Standing.NEW], standings)
