"""Judges the whole chain, whatever the scope, so that a store has one flag on every screen."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from indicators.anomalies.detector import Hearing, Held
from indicators.anomalies.fallen import fallen_stores
from indicators.anomalies.findings import (
    Flag,
    Standing,
    Unjudged,
    Verdict,
    Yardstick,
    YardstickKind,
)
from indicators.anomalies.gaps import Gaps
from indicators.anomalies.lanes import Lanes
from indicators.anomalies.observed import Trade
from indicators.anomalies.pacing import Pacing
from indicators.anomalies.usual import Norm
from indicators.figures.cut import Cut
from indicators.figures.rollup import sum_by
from indicators.figures.roster import Roster
from indicators.ledger.catalog import Ints, Mask
from indicators.ledger.daybook import DayBook
from indicators.ledger.indicator_day import Sheet
from indicators.model.business import Business
from indicators.model.contract import REFUNDS, SALES, STORE


@dataclass(frozen=True)
class Case:
    """What one judgement is given. `late` holds the ids of overdue channels."""

    book: DayBook
    history: Mapping[date, DayBook]
    cut: Cut
    roster: Roster
    late: Collection[str] = ()
    previous: Verdict | None = None


def unjudged(roster: Roster, reason: Unjudged) -> Verdict:
    return Verdict(_by_the_roster(roster, np.full(len(roster.stores), Standing.NOT_JUDGED)), reason)


class Judge:
    def __init__(self, business: Business) -> None:
        self._business, self._is_net = business, business.headline == "net"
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
        held = Held(case.previous, len(case.roster.stores))
        hearing = Hearing(trade, case.late, held, net=self._is_net)
        is_excused = trade.lanes.by_store(hearing.is_late | hearing.is_down) > 0
        fallen = self._fallen(case, today, paired, is_excused, held.stores("fallen")) if paired else {}
        flags = [
            each
            for each in (hearing.off_pace() | fallen | hearing.silent).values()
            if hearing.is_judged[each.store]
        ]
        return Verdict(
            _by_the_roster(case.roster, hearing.standings()),
            flags=tuple(sorted(flags, key=_most_missed)),
            incidents=tuple(sorted(hearing.incidents, key=lambda each: each.money)),
            yardstick=yardstick,
            expected=hearing.expected([each for each in flags if each.kind == "fallen"]),
        )

    def _fallen(
        self, case: Case, today: Sheet, paired: Sheet, is_excused: Mask, held: Mask
    ) -> dict[int, Flag]:
        trade = self._trade("paired", today, [paired], [], case)
        if trade.is_too_early:
            return {}
        left_out = is_excused[trade.lanes.store]
        gaps = Gaps(
            trade,
            Pacing(trade, left_out, net=self._is_net),
            trade.norm.is_known & trade.norm.has_peers & ~left_out,
        )
        then, now = (self._amounts(each, case.roster) for each in (paired, today))
        return fallen_stores(gaps, then, now, held)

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

    def _amounts(self, sheet: Sheet, roster: Roster) -> Ints:
        axes = roster.axes[sheet.indicator]
        amounts = sheet.by_series(SALES, len(axes)) - self._is_net * sheet.by_series(REFUNDS, len(axes))
        return sum_by(axes.store, amounts, len(roster.stores))


def _most_missed(flag: Flag) -> tuple[bool, int, int]:
    return flag.kind == "high", -abs(flag.money), flag.store


def _by_the_roster(roster: Roster, standings: Ints) -> Ints:
    return np.select([~roster.is_open, roster.is_new], [Standing.CLOSED, Standing.NEW], standings)
