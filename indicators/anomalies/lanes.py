"""What is judged: each store in each channel, or each whole store when some day is not split by channel."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from indicators.arrays import Floats, Ints, Mask
from indicators.engine.local_time import stores_ahead
from indicators.engine.roster import Roster
from indicators.ledger.indicator_day import IndicatorDay
from indicators.model.calendar import MINUTES, SLOTS, Calendar
from indicators.model.contract import CHANNEL, LAST_ORDER_AT, ORDERS, SALES, Field
from indicators.model.dimensions import Group

SLOT_STARTS = np.c_[:SLOTS] * 60


class Lanes:
    def __init__(
        self,
        today: IndicatorDay,
        past: Sequence[IndicatorDay],
        roster: Roster,
        calendar: Calendar,
        is_off: Mask | np.bool_,
    ) -> None:
        self.roster, self._calendar = roster, calendar
        # By store.
        self.is_trading: Mask = roster.is_open & ~is_off
        axes = roster.axes[today.indicator]
        self.has_channels = CHANNEL in today.indicator.ids
        self.are_series = self.has_channels and all(each.indicator is today.indicator for each in past)
        self.store: Ints = axes.store if self.are_series else np.arange(len(roster.stores))
        self.channel: Ints = axes.channel if self.are_series else self._main_channels(today)
        # Minutes by which each one's clock is ahead of the business's.
        self.ahead: Ints = stores_ahead(roster, calendar, roster.day)[self.store]

    def __len__(self) -> int:
        return len(self.store)

    def hours(self, indicator_day: IndicatorDay, field: Field) -> Floats:
        """Slots × lanes. An indicator without hours has everything in slot 0."""
        axes = self.roster.axes[indicator_day.indicator]
        grid = np.maximum(indicator_day.grid(field, len(axes)), 0, dtype=np.float64)
        return grid if self.are_series else sum_columns(grid, axes.store, len(self))

    def on_todays_clock(self, hours: Floats, day: date) -> Floats:
        """Moves an earlier day's slots to those that are the same local hours today."""
        shifts = (stores_ahead(self.roster, self._calendar, day)[self.store] - self.ahead) // 60
        return np.take_along_axis(hours, (np.c_[:SLOTS] - shifts) % SLOTS, 0) if shifts.any() else hours

    def totals(self, indicator_day: IndicatorDay, field: Field) -> Floats:
        axes = self.roster.axes[indicator_day.indicator]
        sums = np.maximum(indicator_day.by_series(field, len(axes)), 0, dtype=np.float64)
        return sums if self.are_series else sum_columns(sums, axes.store, len(self))

    def count_orders(self, indicator_day: IndicatorDay) -> Mask:
        axes = self.roster.axes[indicator_day.indicator]
        if indicator_day.blocks and not indicator_day.carries(ORDERS):
            return np.zeros(len(self), np.bool_)
        lacking = indicator_day.lacks(ORDERS, len(axes))
        return ~lacking if self.are_series else np.bincount(axes.store, lacking, len(self)) == 0

    def last_orders(self, indicator_day: IndicatorDay) -> Ints:
        """The instant of each lane's newest order, or 0 if the feed does not say."""
        axes, found = self.roster.axes[indicator_day.indicator], np.zeros(len(self), np.int64)
        newest = indicator_day.grid(LAST_ORDER_AT, len(axes)).max(axis=0)
        np.maximum.at(found, np.arange(len(axes)) if self.are_series else axes.store, newest)
        return found

    def by_store(self, values: Floats | Mask) -> Floats:
        return sum_columns(values, self.store, len(self.roster.stores))

    def open_minutes(self, until: Ints) -> Floats:
        """Slots × lanes: the minutes of each hour, before `until`, in which the store was open."""
        day_starts = self._calendar.cutoff_hour * 60 + self.ahead
        opens, closes = (self.roster.opening_minutes[:, self.store] - day_starts) % MINUTES
        is_online = np.array([each.group is Group.ONLINE for each in self.roster.channels] or [False])
        keeps_hours = (opens != closes) & ~(self.has_channels & is_online[self.channel])
        opens, closes = opens * keeps_hours, np.where(keeps_hours, closes, MINUTES)
        ends = np.clip(until, SLOT_STARTS, SLOT_STARTS + 60)
        between = np.clip(ends, np.minimum(opens, closes), np.maximum(opens, closes)) - np.clip(
            SLOT_STARTS, np.minimum(opens, closes), np.maximum(opens, closes)
        )
        # Hours that run past the cut-off leave the store shut between its two times.
        return np.asarray(np.where(opens < closes, between, ends - SLOT_STARTS - between), np.float64)

    def _main_channels(self, today: IndicatorDay) -> Ints:
        """Where each store sells most. One that has sold nothing joins the channel with the most stores."""
        axes, count = self.roster.axes[today.indicator], len(self.roster.stores)
        if not self.has_channels or not len(axes):
            return np.zeros(count, np.int64)
        main = np.full(count, np.bincount(axes.channel).argmax())
        best_first = np.argsort(-today.by_series(SALES, len(axes)), kind="stable")
        stores, first = np.unique(axes.store[best_first], return_index=True)
        main[stores] = axes.channel[best_first[first]]
        return main


def sum_columns(values: Floats | Mask, groups: Ints, count: int) -> Floats:
    """Adds up the last axis by group."""
    rows = int(np.prod(values.shape[:-1]))
    cells = (np.c_[:rows] * count + groups).ravel()
    sums = np.bincount(cells, values.ravel(), rows * count).astype(np.float64, copy=False)
    return sums.reshape(*values.shape[:-1], count)
