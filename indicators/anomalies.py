"""Flags stores that are silent, low or high beside their peers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from indicators import peer_pace
from indicators.calendar import MINUTES, SLOTS, Calendar
from indicators.catalog import Floats, Ints, Mask
from indicators.contract import CHANNEL, LAST_ORDER_AT, ORDERS, SALES, STORE
from indicators.cut import Cut, can_cut_inside_hours, sum_through
from indicators.daybook import DayBook
from indicators.roster import Roster
from indicators.sheet import Sheet

LEAST_WEEKS = 2
LEAST_PEERS = 5
LEAST_EXPECTED_ORDERS = 30
LEAST_ORDERS_MISSED_IN_SILENCE = 10
# Single hours swing more than running totals do.
_SILENCE_DISPERSION = 0.15**2

FlagKind = Literal["silent", "low", "high"]
Unjudged = Literal["no_stores", "no_orders", "no_history", "few_peers", "few_orders"]


@dataclass(frozen=True)
class Flag:
    """For `silent`, the orders are those since the last sale, whose time is None if there was none."""

    store: int
    kind: FlagKind
    orders: int
    expected_orders: float
    # Sales above (+) or below (−) what was expected: an estimate.
    money: int
    silent_since: int | None = None


@dataclass(frozen=True)
class Verdict:
    """Flags, most money missed first; or why no store could be judged."""

    flags: tuple[Flag, ...] = ()
    unjudged: Unjudged | None = None


def judge(book: DayBook, weeks: Sequence[DayBook], cut: Cut, roster: Roster, calendar: Calendar) -> Verdict:
    """Judge the whole chain, whatever the scope, so that a store has one flag on every screen."""
    sheet = next(book.sheets_with(STORE), None)
    if sheet is None:
        return Verdict(unjudged="no_stores")
    indicator, width = sheet.indicator, len(roster.axes[sheet.indicator])
    if not sheet.carries(ORDERS, width).any():
        return Verdict(unjudged="no_orders")
    weeks = [week for week in weeks if indicator in week.sheets]
    if len(weeks) < LEAST_WEEKS:
        return Verdict(unjudged="no_history")
    if not indicator.has_hours:
        cut = Cut((MINUTES,) * len(cut.by_channel), MINUTES)
    elif not all(can_cut_inside_hours(each, indicator) for each in (book, *weeks)):
        cut = cut.to_whole_hours()
    return _Judgement(book, sheet, weeks, cut, roster, calendar).verdict()


class _Judgement:
    def __init__(
        self, book: DayBook, sheet: Sheet, weeks: list[DayBook], cut: Cut, roster: Roster, calendar: Calendar
    ) -> None:
        self._book, self._sheet, self._cut, self._roster, self._calendar = book, sheet, cut, roster, calendar
        self._axes = roster.axes[sheet.indicator]
        self._past = [week.sheets[sheet.indicator] for week in weeks]
        width = len(self._axes)
        self._past_days = np.array([past.by_series(ORDERS, width) for past in self._past], np.float64)
        self._traded = self._past_days > 0
        self._traded &= (self._traded.sum(axis=0) >= LEAST_WEEKS) & roster.is_open[self._axes.store]
        self._traded &= ~sheet.lacks(ORDERS, width)
        self._known: Mask = self._traded.sum(axis=0) > 0
        self._peers = self._peer_groups()
        self._observed = sum_through(book, sheet, ORDERS, cut, roster) * self._known
        self._history = self._traded * np.array(
            [sum_through(week, week.sheets[sheet.indicator], ORDERS, cut, roster) for week in weeks]
        )

    def verdict(self) -> Verdict:
        enough_peers = np.bincount(self._peers, self._known)[self._peers] >= LEAST_PEERS
        if not (enough_peers & self._known).any():
            return Verdict(unjudged="few_peers")
        usual_total = self._history.sum() / len(self._history)
        if not self._sheet.indicator.has_hours and self._observed.sum() < usual_total / 2:
            # With whole days as history, a store that merely opens late would look low until then.
            return Verdict(unjudged="few_orders")
        shares = peer_pace.usual_shares(self._history, self._traded, self._peers)
        by_series = peer_pace.expected_counts(self._observed, shares, self._peers) * enough_peers
        fitted = peer_pace.fitted_history(self._history, self._traded, shares, self._peers)
        dispersion = peer_pace.dispersions(self._by_store(self._history), self._by_store(fitted))
        expected, observed = self._by_store(by_series), self._by_store(self._observed * enough_peers)
        if expected.max() < LEAST_ORDERS_MISSED_IN_SILENCE:
            return Verdict(unjudged="few_orders")
        dispersion = np.maximum(dispersion, peer_pace.dispersion_today(observed, expected))
        ticket = self._tickets()
        flags = self._off_pace(observed, expected, dispersion, ticket)
        flags |= self._silences(by_series, dispersion, ticket)
        return Verdict(tuple(sorted(flags.values(), key=lambda flag: (flag.money, flag.store))))

    def _off_pace(
        self, seen: Floats, expected: Floats, dispersion: Floats, ticket: Floats
    ) -> dict[int, Flag]:
        below = peer_pace.chance_of_at_most(seen, expected, dispersion)
        above = 1 - peer_pace.chance_of_at_most(seen - 1, expected, dispersion)
        rare = peer_pace.discoveries(2 * np.minimum(below, above), expected >= LEAST_EXPECTED_ORDERS)
        large = (seen <= expected * peer_pace.LOW_RATIO) | (seen >= expected * peer_pace.HIGH_RATIO)
        return {
            store: Flag(
                store,
                "low" if seen[store] < expected[store] else "high",
                round(seen[store]),
                float(expected[store]),
                round((seen[store] - expected[store]) * ticket[store]),
            )
            for store in np.flatnonzero(rare & large).tolist()
        }

    def _silences(self, expected: Floats, dispersion: Floats, ticket: Floats) -> dict[int, Flag]:
        """Running totals hide a till that stopped late in a good day, so silence has its own test."""
        selling = self._by_store(self._sheet.grid(SALES, len(self._axes))) > 0
        last_slot = np.where(selling.any(axis=0), SLOTS - 1 - selling[::-1].argmax(axis=0), -1)
        missed = self._by_store(self._expected_after(last_slot[self._axes.store], expected))
        chance = peer_pace.chance_of_at_most(np.zeros(len(missed)), missed, dispersion + _SILENCE_DISPERSION)
        rare = peer_pace.discoveries(chance, self._by_store(expected) > 0)
        flags = {}
        for store in np.flatnonzero(rare & (missed >= LEAST_ORDERS_MISSED_IN_SILENCE)).tolist():
            since = self._last_sale(store, int(last_slot[store]))
            money = -round(missed[store] * ticket[store])
            flags[store] = Flag(store, "silent", 0, float(missed[store]), money, since)
        return flags

    def _expected_after(self, slot: Ints, expected: Floats) -> Floats:
        """Orders due between the end of each series' slot and the cut."""
        width = len(self._axes)
        elapsed = np.clip(self._cut.minutes(self._sheet.indicator, self._roster) / 60 - np.c_[:SLOTS], 0, 1)
        usual = sum(past.grid(ORDERS, width) for past in self._past) * elapsed
        due = usual * expected / np.maximum(usual.sum(axis=0), 1e-9)
        # Hours in which the peers are quiet too, as on an early closing, are owed nothing.
        today = self._sheet.grid(ORDERS, width)
        for group in np.unique(self._peers):
            members = (self._peers == group) & self._known
            pace = today.sum(axis=1, where=members) / np.maximum(due.sum(axis=1, where=members), 1e-9)
            due[:, members] *= np.minimum(pace, 1)[:, None]
        after: Floats = due.sum(axis=0, where=np.c_[:SLOTS] > slot)
        return after

    def _last_sale(self, store: int, slot: int) -> int | None:
        if slot < 0:
            return None
        page, row = self._sheet.pages[slot], self._sheet.indicator.values.index(LAST_ORDER_AT)
        own = np.flatnonzero(self._axes.store[: page.width] == store)
        end_of_slot = self._calendar.instant(self._calendar.slot_start(self._book.day, slot + 1))
        return int(page.values[row, own].max()) or end_of_slot

    def _tickets(self) -> Floats:
        """Each store's average order: its usual one, moved as its peers' has moved today."""
        width = len(self._axes)
        past_sales = np.array([past.by_series(SALES, width) for past in self._past], np.float64).sum(axis=0)
        past_orders = self._past_days.sum(axis=0)

        def peer_ticket(sales: Floats | Ints, orders: Floats | Ints) -> Floats:
            return np.bincount(self._peers, sales) / np.maximum(np.bincount(self._peers, orders), 1)

        today = peer_ticket(self._sheet.by_series(SALES, width), self._sheet.by_series(ORDERS, width))
        moved = today / np.maximum(peer_ticket(past_sales, past_orders), 1)
        return self._by_store(past_sales * moved[self._peers]) / np.maximum(self._by_store(past_orders), 1)

    def _peer_groups(self) -> Ints:
        """A channel's stores are peers. Channels too small for that are pooled."""
        if CHANNEL not in self._sheet.indicator.ids:
            return np.zeros(len(self._axes), np.int64)
        sizes = np.bincount(self._axes.channel, self._known)
        return np.where(sizes[self._axes.channel] >= LEAST_PEERS, self._axes.channel + 1, 0)

    def _by_store(self, values: Floats | Ints) -> Floats:
        count = len(self._roster.stores)
        sums: Floats = np.apply_along_axis(lambda row: np.bincount(self._axes.store, row, count), -1, values)
        return sums
