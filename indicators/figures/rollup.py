"""Exact sums of one indicator day within a scope: in total, and by channel, store and hour."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from indicators.figures.roster import Roster
from indicators.ledger.catalog import Ints, Mask
from indicators.ledger.indicator_day import IndicatorDay
from indicators.model.contract import MEMBER_SALES, NEW_MEMBER_SALES, ORDERS, REFUNDS, SALES, Field


@dataclass(frozen=True)
class Totals:
    """A figure that the feed lacks is None."""

    sales: int
    refunds: int | None = None
    orders: int | None = None
    member_sales: int | None = None
    new_member_sales: int | None = None

    @property
    def net(self) -> int:
        return self.sales - (self.refunds or 0)


def sum_by(groups: Ints, values: Ints, count: int) -> Ints:
    # `bincount` would add in floating point.
    sums = np.zeros(count, np.result_type(values, np.int64))
    np.add.at(sums, groups, values)
    return sums


class Rollup:
    def __init__(self, indicator_day: IndicatorDay, roster: Roster) -> None:
        self.indicator_day, self._roster = indicator_day, roster
        self.axes = roster.axes[indicator_day.indicator]
        self.chosen = roster.in_scope(indicator_day.indicator)

    @cached_property
    def totals(self) -> Totals:
        # Rows that send no count would understate the orders and inflate the average order.
        counts_all = not (self.lacks_orders & self.chosen).any()
        return Totals(
            sales=sum(self.by_series(SALES).tolist()),
            refunds=self._total(REFUNDS),
            orders=self._total(ORDERS) if counts_all else None,
            member_sales=self._total(MEMBER_SALES),
            new_member_sales=self._total(NEW_MEMBER_SALES),
        )

    @cached_property
    def has_rows(self) -> Mask:
        return self.indicator_day.carries(SALES, len(self.axes)) & self.chosen

    @cached_property
    def lacks_orders(self) -> Mask:
        return self.indicator_day.lacks(ORDERS, len(self.axes))

    def carries(self, field: Field) -> bool:
        return bool(self.indicator_day.carries(field, len(self.axes)).any())

    def of_slot(self, slot: int) -> "Rollup":
        day = self.indicator_day
        return Rollup(
            IndicatorDay(day.indicator, {slot: day.blocks[slot]} if slot in day.blocks else {}), self._roster
        )

    def by_series(self, field: Field) -> Ints:
        return self.indicator_day.by_series(field, len(self.axes)) * self.chosen

    def by_channel(self, field: Field) -> Ints:
        return sum_by(self.axes.channel, self.summable(self.by_series(field)), len(self._roster.channels))

    def by_store(self, field: Field, within: Mask | bool = True) -> Ints:
        return sum_by(self.axes.store, self.by_series(field) * within, len(self._roster.stores))

    def by_slot(self, field: Field) -> Ints:
        grid = self.summable(self.indicator_day.grid(field, len(self.axes)))
        sums: Ints = grid.sum(axis=1, where=self.chosen, initial=0)
        return sums

    def stores_among(self, series: Mask) -> Mask:
        return np.bincount(self.axes.store[series], minlength=len(self._roster.stores)) > 0

    def summable(self, values: Ints) -> Ints:
        """As Python's integers, where 64 bits could overflow."""
        return values.astype(object) if self.indicator_day.is_huge else values

    def _total(self, field: Field) -> int | None:
        return sum(self.by_series(field).tolist()) if self.carries(field) else None
