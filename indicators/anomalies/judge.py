"""Judges the whole chain, whatever the scope, so that a store has one flag on every screen."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from indicators.anomalies.detector import Detector, Held
from indicators.anomalies.fallen import fallen_stores
from indicators.anomalies.findings import (
    Anomalies,
    Flag,
    Standing,
    Unjudged,
    Yardstick,
    YardstickKind,
)
from indicators.anomalies.gaps import Gaps
from indicators.anomalies.lanes import Lanes
from indicators.anomalies.observed import Observed
from indicators.anomalies.pacing import Pacing
from indicators.anomalies.usual import Usual
from indicators.arrays import Ints, Mask, sum_by
from indicators.engine.cut import Cut
from indicators.engine.roster import Roster
from indicators.ledger.daybook import DayBook
from indicators.ledger.indicator_day import IndicatorDay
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
    previous: Anomalies | None = None
    # The stores that are not meant to trade on this day.
    is_off: Mask | np.bool_ = np.False_


def unjudged(roster: Roster, reason: Unjudged) -> Anomalies:
    return Anomalies(_by_the_roster(roster, np.full(len(roster.stores), Standing.NOT_JUDGED)), reason)


class Judge:
    def __init__(self, business: Business) -> None:
        self._business, self._is_net = business, business.headline == "net"
        self._norms: dict[str, tuple[object, Usual]] = {}

    def verdict(self, case: Case) -> Anomalies:
        is_off = case.is_off & case.roster.is_open
        is_shut = is_off.any() and (is_off == case.roster.is_open).all()
        found = unjudged(case.roster, "day_off") if is_shut else self._of_those_trading(case)
        return replace(found, standings=np.where(is_off, Standing.DAY_OFF, found.standings))

    def _of_those_trading(self, case: Case) -> Anomalies:
        today = next(case.book.indicator_days_with(STORE), None)
        if today is None or not len(case.roster.axes[today.indicator]):
            return unjudged(case.roster, "no_stores")
        past = {
            day: indicator_day
            for day, book in case.history.items()
            if (indicator_day := next(book.indicator_days_with(STORE), None))
        }
        kind, days = self._yardstick(case.book.day, past)
        if not days:
            return unjudged(case.roster, "no_history")
        indicator_days = [past[day] for day in days]
        trend = [past.get(day) for day in self._business.trend_days(case.book.day)]
        is_alike = all(each and each.indicator is indicator_days[0].indicator for each in trend)
        observed = self._observed(
            "usual",
            today,
            dict(zip(days, indicator_days, strict=True)),
            list(filter(None, trend)) if is_alike and kind == "weeks" else [],
            case,
        )
        norm = observed.norm
        if not (norm.is_known & norm.has_peers).any():
            return unjudged(case.roster, "few_peers")
        if observed.is_too_early:
            return unjudged(case.roster, "too_early")
        yardstick = Yardstick(kind, tuple(days), norm.has_hours, bool(norm.has_orders.any()))
        paired = {day: past[day] for day in [self._business.paired_day(case.book.day)] if day in past}
        return self._weigh(case, observed, yardstick, today, paired)

    def _weigh(
        self,
        case: Case,
        observed: Observed,
        yardstick: Yardstick,
        today: IndicatorDay,
        paired: Mapping[date, IndicatorDay],
    ) -> Anomalies:
        held = Held(case.previous, len(case.roster.stores))
        detector = Detector(observed, case.late, held, net=self._is_net)
        is_excused = observed.lanes.by_store(detector.is_late | detector.is_down) > 0
        fallen = self._fallen(case, today, paired, is_excused, held.stores("fallen")) if paired else {}
        flags = [
            each
            for each in (detector.off_pace() | fallen | detector.silent).values()
            if detector.is_judged[each.store]
        ]
        flags += detector.silent_newcomers().values()
        return Anomalies(
            _by_the_roster(case.roster, detector.standings()),
            flags=tuple(sorted(flags, key=_most_missed)),
            incidents=tuple(sorted(detector.incidents, key=lambda each: each.money)),
            yardstick=yardstick,
            expected=detector.expected([each for each in flags if each.kind == "fallen"]),
        )

    def _fallen(
        self,
        case: Case,
        today: IndicatorDay,
        paired: Mapping[date, IndicatorDay],
        is_excused: Mask,
        held: Mask,
    ) -> dict[int, Flag]:
        observed = self._observed("paired", today, paired, [], case)
        if observed.is_too_early:
            return {}
        left_out = is_excused[observed.lanes.store]
        gaps = Gaps(
            observed,
            Pacing(observed, left_out, net=self._is_net),
            observed.norm.is_known & observed.norm.has_peers & ~left_out,
        )
        then, now = (self._amounts(each, case.roster) for each in (*paired.values(), today))
        return fallen_stores(gaps, then, now, held)

    def _yardstick(self, day: date, past: Mapping[date, IndicatorDay]) -> tuple[YardstickKind, list[date]]:
        """The same weekday in earlier weeks; failing that, the best single day, preferring one with hours."""
        weeks = [each for each in self._business.usual_days(day) if each in past]
        if weeks:
            return "weeks", [each for each in weeks if past[each].indicator is past[weeks[0]].indicator]
        known = [each for each in self._business.baselines(day) if each.day in past]
        best = max(known, key=lambda each: past[each.day].indicator.has_hours, default=None)
        return (best.kind, [best.day]) if best else ("weeks", [])

    def _observed(
        self,
        name: str,
        today: IndicatorDay,
        days: Mapping[date, IndicatorDay],
        trend: Sequence[IndicatorDay],
        case: Case,
    ) -> Observed:
        lanes = Lanes(today, list(days.values()), case.roster, self._business.calendar, case.is_off)
        has_orders = lanes.count_orders(today)
        basis = (
            case.roster,
            today.indicator,
            days,
            trend,
            *(each.tobytes() for each in (lanes.channel, lanes.is_trading, has_orders)),
        )
        if name not in self._norms or self._norms[name][0] != basis:
            has_hours = today.indicator.has_hours and next(iter(days.values())).indicator.has_hours
            self._norms[name] = basis, Usual(lanes, days, trend, has_orders, has_hours=has_hours)
        return Observed(today, self._norms[name][1], case.cut, self._business.calendar)

    def _amounts(self, indicator_day: IndicatorDay, roster: Roster) -> Ints:
        axes = roster.axes[indicator_day.indicator]
        amounts = indicator_day.by_series(SALES, len(axes)) - self._is_net * indicator_day.by_series(
            REFUNDS, len(axes)
        )
        return sum_by(axes.store, amounts, len(roster.stores))


def _most_missed(flag: Flag) -> tuple[bool, bool, int, int]:
    """A silence comes first, since a call can end it now."""
    return flag.kind == "high", flag.kind != "silent", -abs(flag.money), flag.store


def _by_the_roster(roster: Roster, standings: Ints) -> Ints:
    return np.select([~roster.is_open, roster.is_new], [Standing.CLOSED, Standing.NEW], standings)
