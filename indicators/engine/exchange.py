"""Converts days to the currency that is shown. The feed and the store keep each amount as it was sent.

A row's running total through the day is converted at the day's rate, and rounded half up to four places.
So its hours add up to its day, and every other figure is a plain sum.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from fractions import Fraction
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from indicators.arrays import Ints, sum_by
from indicators.engine.roster import Roster
from indicators.ledger.catalog import Axes, Catalog, Numbering
from indicators.ledger.day_totals import DayTotals, SeriesTotals
from indicators.ledger.daybook import DayBook
from indicators.ledger.indicator_day import HourBlock, IndicatorDay, bit_of
from indicators.model.contract import (
    CHANNEL,
    COST,
    PREFERENCE,
    REFUNDS,
    SALES,
    STORE,
    STORE_HOUR,
    Indicator,
    Kind,
)
from indicators.model.currencies import may_be_one, merged
from indicators.model.dimensions import Dimensions
from indicators.model.rates import converted

# By currency. None where there is no rate, and those amounts are then left out.
DayRates = tuple[Fraction | None, ...]


def has_other_currencies(catalog: Catalog, dimensions: Dimensions, reporting: str | None) -> bool:
    listed = set(merged(dimensions.currencies).values())
    is_plain = len(listed) < 2 and all(may_be_one(each, reporting or "") for each in listed)
    return bool(catalog.currencies.ids) or not is_plain


class Exchange:
    def __init__(
        self,
        catalog: Catalog,
        dimensions: Dimensions,
        reporting: str,
        shown_in: str,
        rated_on: Mapping[date, date] | None = None,
        days_in: Callable[[date], Sequence[date]] = lambda day: [day],
    ) -> None:
        """`reporting` is the currency of whatever names none. `rated_on` gives a day another day's rates.

        A total of several days takes their mean rate: `days_in` gives those of the total that a day bears.
        """
        self._days_in = days_in
        self.catalog, self.dimensions, self.rated_on = catalog, dimensions, rated_on or {}
        self.reporting, self.shown_in = reporting, shown_in
        self._meanings = merged({*dimensions.currencies, reporting, *dimensions.rates.currencies})
        self._names = Numbering()
        self._series: dict[Indicator, tuple[object, Ints | None]] = {}
        self._done = WeakKeyDictionary[Any, tuple[object, Any]]()
        self.rate = lru_cache(20_000)(self._rate)

    def name(self, listed: str | None) -> str:
        return self._meanings[listed] if listed else self.reporting

    def _rate(self, currency: str, day: date) -> Fraction | None:
        days = self._days_in(self.rated_on.get(day, day))
        rates = [self.dimensions.rates.of(currency, self.shown_in, each, self.reporting) for each in days]
        return sum(filter(None, rates), Fraction(0)) / len(rates) if all(rates) else None

    def fits(self, indicator: Indicator) -> bool:
        """False if one of its rows may add up several currencies."""
        return self._currencies(indicator) is not None

    def within(self, roster: Roster) -> set[str]:
        """The currencies that are sold in, in its scope."""
        fitting = (each for each in PREFERENCE if set(roster.scope.fields) <= set(each.ids))
        for each in fitting:
            is_in = roster.in_scope(each)
            if is_in.any() and (codes := self._currencies(each)) is not None:
                return {self._names.ids[own] for own in np.unique(codes[: len(is_in)][is_in]).tolist()}
        stores = (each for each in self.dimensions.stores.values() if roster.scope.covers(each))
        return {self.name(each.currency) for each in stores}

    def unconverted(
        self, day: date, rows: Mapping[Indicator, IndicatorDay | SeriesTotals], roster: Roster
    ) -> dict[str, int]:
        """By currency that has no rate on that day: its net sales within the scope, in that currency."""
        fitting = (each for each in PREFERENCE if each in rows and set(roster.scope.fields) <= set(each.ids))
        indicator = next(filter(self.fits, fitting), None)
        if indicator is None or None not in (rates := self._rates(day)):
            return {}
        is_in, own, codes = roster.in_scope(indicator), rows[indicator], self._currencies(indicator)
        assert codes is not None
        sales, refunds = (own.by_series(each, len(is_in)) * is_in for each in (SALES, REFUNDS))
        net, moved = (
            sum_by(codes[: len(is_in)], each, len(rates)).tolist()
            for each in (sales - refunds, abs(sales) + abs(refunds))
        )
        return {
            name: net[place]
            for place, name in enumerate(self._names.ids[: len(rates)])
            if moved[place] and not rates[place]
        }

    def book(self, book: DayBook) -> DayBook:
        days = {
            each: self._hours(book.day, own) for each, own in book.indicator_days.items() if self.fits(each)
        }
        return replace(book, indicator_days=days)

    def totals(self, day: date, totals: DayTotals) -> DayTotals:
        fitting = tuple(filter(self.fits, totals.sums))
        if (held := self._done.get(totals)) is None or held[0] != fitting:
            sums = {each: self._of_day(day, totals.sums[each]) for each in fitting}
            held = self._done[totals] = fitting, replace(totals, sums=sums)
        found: DayTotals = held[1]
        return found

    def _of_day(self, day: date, own: SeriesTotals) -> SeriesTotals:
        (block,) = self._blocks(day, own.indicator, [own.block()])
        return SeriesTotals.of(IndicatorDay(own.indicator, {0: block}))

    def _hours(self, day: date, own: IndicatorDay) -> IndicatorDay:
        if (held := self._done.get(own)) is None:
            slots = sorted(own.blocks)
            blocks = self._blocks(day, own.indicator, [own.blocks[each] for each in slots])
            held = self._done[own] = None, IndicatorDay(own.indicator, dict(zip(slots, blocks, strict=True)))
        found: IndicatorDay = held[1]
        return found

    def _blocks(self, day: date, indicator: Indicator, blocks: Sequence[HourBlock]) -> Iterable[HourBlock]:
        """Most hours of an open day stand still, and are converted only once."""
        codes, rates, width = (
            self._currencies(indicator),
            self._rates(day),
            max((each.width for each in blocks), default=0),
        )
        assert codes is not None
        # A block may have room for series that do not exist yet.
        codes = np.pad(codes[:width], (0, max(width - len(codes), 0)))
        money = [place for place, each in enumerate(indicator.values) if each.kind is Kind.MONEY]
        others = [
            (own, rate)
            for place, rate in enumerate(rates)
            if rate != 1 and len(own := np.flatnonzero(codes == place))
        ]

        def convert(amounts: Ints) -> Ints:
            found = amounts.copy()
            for series, rate in others:
                found[:, series] = converted(amounts[:, series], rate) if rate else 0
            return found

        so_far, before = np.zeros((len(money), width), np.int64), None
        earlier: tuple[int, ...] = ()
        for block in blocks:
            if (held := self._done.get(block)) is None or held[0] != earlier:
                before = convert(so_far) if before is None else before
                so_far[:, : block.width] += block.values[money]
                after, values = convert(so_far), block.values.copy()
                values[money], before = (after - before)[:, : block.width], after
                held = self._done[block] = earlier, HourBlock(values, self._known(indicator, block, codes))
            else:
                so_far[:, : block.width] += block.values[money]
                before = None
            earlier = (*earlier, block.version)
            yield held[1]

    def _known(self, indicator: Indicator, block: HourBlock, codes: Ints) -> Any:
        """A cost that the pipeline took from the product list is not in its row's currency."""
        if not self.dimensions.products.has_costs:
            return block.present
        is_foreign = codes[: block.width] != self._names.add(self.reporting)
        return block.present & ~(np.uint32(bit_of(COST, indicator)) * is_foreign)

    def _rates(self, day: date) -> DayRates:
        return tuple(self.rate(each, day) for each in self._names.ids)

    def _currencies(self, indicator: Indicator) -> Ints | None:
        """Each series' number among the names."""
        basis = self.catalog.axes(indicator), self.catalog.axes(STORE_HOUR)
        if (held := self._series.get(indicator)) is None or held[0] != basis:
            before, found = held and held[1], self._find_currencies(indicator)
            if before is not None and (found is None or not np.array_equal(found[: len(before)], before)):
                self._done.clear()
            held = self._series[indicator] = basis, found
        return held[1]

    def _find_currencies(self, indicator: Indicator) -> Ints | None:
        """A row's own comes first, then its channel's, and then its store's."""
        catalog, known, number = self.catalog, self.dimensions, self._names.add
        axes = catalog.axes(indicator)
        tags = np.array([-1, *map(number, catalog.currencies.ids)])
        listed = [known.channel(each).currency for each in catalog.channels.ids]
        of_channel = np.array([*(number(self.name(each)) if each else -1 for each in listed), -1])
        of_store = np.array(
            [number(self.name(known.store(each).currency)) for each in [*catalog.stores.ids, ""]]
        )
        own = np.where(tags[axes.currency] < 0, of_channel[axes.channel], tags[axes.currency])
        if CHANNEL in indicator.ids and STORE in indicator.ids:
            return np.where(own < 0, of_store[axes.store], own)
        parts = self._currencies_of_parts(indicator)
        stores = {number(self.name(each.currency)) for each in known.stores.values()} or {
            number(self.reporting)
        }
        channels = set() if CHANNEL in indicator.ids else {*of_channel.tolist()} - {-1}
        # A coarser row has the currencies of the rows that it adds up, or else any that the lists allow.
        found = [
            {code}
            if code >= 0 and CHANNEL in indicator.ids
            else parts.get(group) or channels | ({of_store[group]} if STORE in indicator.ids else stores)
            for code, group in zip(own.tolist(), _groups(axes, indicator).tolist(), strict=True)
        ]
        return (
            None
            if any(len(each) > 1 for each in found)
            else np.array([min(each) for each in found], np.int64)
        )

    def _currencies_of_parts(self, indicator: Indicator) -> Mapping[int, set[int]]:
        fine, codes, found = (
            self.catalog.axes(STORE_HOUR),
            self._currencies(STORE_HOUR),
            defaultdict[int, set[int]](set),
        )
        assert codes is not None
        # Rows that name their currency are summed apart wherever their channel is.
        is_part = (fine.currency == 0) | (CHANNEL not in indicator.ids)
        for group, code in zip(
            _groups(fine, indicator)[is_part].tolist(), codes[: len(fine)][is_part].tolist(), strict=True
        ):
            found[group].add(code)
        return found


def _groups(axes: Axes, indicator: Indicator) -> Ints:
    """Each series' store or channel, if the indicator is by that."""
    return axes.store if STORE in indicator.ids else axes.channel * (CHANNEL in indicator.ids)
