"""Order lines as a route: each day whole, or as far as a clock has come."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date

import numpy as np
import pandas as pd

from datasource.decode.rows import Decoding
from datasource.files.orders.lines import Lines, seconds_of
from datasource.files.orders.sums import add_up, line_values
from datasource.health import Look, RouteHealth, Rules
from datasource.problem import Problem
from indicators.arrays import Ints
from indicators.language import _
from indicators.ledger.catalog import SeriesKey
from indicators.ledger.daybook import Beat, DayBook
from indicators.ledger.ledger import Batch, IndicatorDays, Ledger, block_number
from indicators.model import contract
from indicators.model.business import Business
from indicators.model.calendar import SLOTS
from indicators.model.contract import CHANNEL_MINUTE, STORE_HOUR, Field, Indicator, RouteName
from indicators.model.currencies import split_channel
from indicators.model.dimensions import SoldOn
from indicators.snapshot.row_count import RowCount

NEVER_STALE = Rules(stale_after=1e9, max_lag=1e9)


class Recording:
    """Its calendar is in UTC, so that a file's times stay as they were written."""

    name = RouteName.FILE
    offers_heartbeat = True
    notices: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    records_read = 0
    remarks: tuple[str, ...] = ()
    rows: RowCount | None = None
    # A day of which so little is known that any comparison would mislead.
    fragment: date | None = None

    def __init__(self, lines: Lines, business: Business, decoding: Decoding) -> None:
        self._lines, self._calendar, self._decoding = lines, business.calendar, decoding
        self._business = business
        days = lines.day_numbers(business.calendar)
        self._first_day = int(days.min())
        days = (days - self._first_day).astype(np.min_scalar_type(int(days.max()) - self._first_day))
        self._by_day: Ints = np.argsort(days, kind="stable")
        self._starts = np.concatenate([[0], np.bincount(days).cumsum()])
        # By store and channel. Looking them up again would be most of the cost of a day.
        self._series: defaultdict[bool, dict[int, int]] = defaultdict(dict)
        self.health = RouteHealth(NEVER_STALE, business)
        self._days: dict[date, Lines] = {}
        # By day and whether it is all of it, with how many lines they hold.
        self._indicator_days: dict[tuple[date, bool], tuple[int, IndicatorDays]] = {}
        used = np.flatnonzero(np.bincount(lines.channel)).tolist()
        self._channels = [split_channel(lines.channel_ids[each])[0] for each in used]

    def take_in(self) -> None:
        clock, now = self._decoding.clock, self._decoding.clock.now()
        self.health.observe(
            Look(clock.elapsed(), now, dict.fromkeys(self._channels, Beat(now, now))), clock.elapsed()
        )

    def book(self, day: date, until: int | None = None) -> DayBook | None:
        if (look := self.health.last_look) is None:
            return None
        lines, now, key = self.lines_on(day), min(until or look.now, look.now), (day, until is None)
        count = int(np.searchsorted(lines.paid_at, now // 1000))
        if key not in self._indicator_days or self._indicator_days[key][0] != count:
            self._indicator_days[key] = count, self._sum(lines.take(np.arange(count)), day)
        return DayBook(
            day,
            self.name,
            self._indicator_days[key][1],
            look.beats if now == look.now else dict.fromkeys(self._channels, Beat(now, now)),
            now,
            has_times=self._lines.has_times,
            is_fragment=day == self.fragment,
        )

    def sold_on(self, unfinished: date | None) -> SoldOn:
        lines, places = self._lines, np.flatnonzero(np.diff(self._starts))
        days = [date.fromordinal(self._first_day + each) for each in places.tolist()]
        has_sold = np.zeros((len(days), len(lines.store_ids)), np.bool_)
        for own, rows in zip(has_sold, map(self._rows_on, days), strict=True):
            own[lines.store[rows][lines.amount[rows] > 0]] = True
        return SoldOn(days, lines.store_ids, has_sold, unfinished)

    def first_sale(self, day: date) -> int | None:
        times = self.lines_on(day).paid_at
        return (int(times[0]) + 1) * 1000 if len(times) else None

    def closed_days(self, days: Iterable[tuple[date, bool]]) -> Iterator[DayBook]:
        """For the store of days. Each comes with whether its hours are wanted."""
        for day, has_hours in days:
            lines = self._lines.take(self._rows_on(day))
            found = self._sum(lines, day, has_hours=has_hours) if len(lines) else {}
            yield DayBook(
                day, self.name, found, {}, self._calendar.day_end(day), has_times=self._lines.has_times
            )

    def lines_on(self, day: date) -> Lines:
        """In order of time."""
        if day not in self._days:
            rows = self._rows_on(day)
            self._days[day] = self._lines.take(rows[np.argsort(self._lines.paid_at[rows], kind="stable")])
        return self._days[day]

    def _rows_on(self, day: date) -> Ints:
        place = day.toordinal() - self._first_day
        return (
            self._by_day[self._starts[place] : self._starts[place + 1]]
            if 0 <= place < len(self._starts) - 1
            else self._by_day[:0]
        )

    def _sum(self, lines: Lines, day: date, *, has_hours: bool = True) -> IndicatorDays:
        indicator, ledger = STORE_HOUR.with_sums(self._business.measures.summed), Ledger()
        values = line_values(lines, self._business, indicator.values)
        slots, minutes = np.divmod((lines.paid_at - seconds_of(self._calendar.slot_start(day, 0))) // 60, 60)
        if not self._lines.has_times:
            # As if sold at the day's end, or the hours after would pass for a silence.
            slots, minutes = slots + SLOTS - 1, minutes + 59
        blocks = block_number(day, 0) + slots * has_hours
        ledger.apply(self._batch(indicator, lines, blocks, minutes * 0, values))
        if has_hours:
            ledger.apply(self._batch(CHANNEL_MINUTE, lines, blocks, minutes, values))
        return ledger.indicator_days(day)

    def _batch(
        self, indicator: Indicator, lines: Lines, blocks: Ints, minutes: Ints, values: Mapping[Field, Ints]
    ) -> Batch:
        has_stores = contract.STORE in indicator.ids
        codes = (lines.store if has_stores else minutes).astype(np.int64) * len(
            lines.channel_ids
        ) + lines.channel
        first, sums, present = add_up(values, indicator.values, codes, blocks)
        own, distinct = pd.factorize(codes[first])
        known = self._series[has_stores]
        for code in (each for each in distinct.tolist() if each not in known):
            known[code] = self._number(indicator, code)
        series = np.array([known[each] for each in distinct.tolist()], np.int64)[own]
        return Batch(indicator, blocks[first], series, sums, present)

    def _number(self, indicator: Indicator, code: int) -> int:
        lines, has_stores = self._lines, contract.STORE in indicator.ids
        first, channel = divmod(code, len(lines.channel_ids))
        key: SeriesKey = (
            (0, lines.store_ids[first], lines.channel_ids[channel])
            if has_stores
            else (first, lines.channel_ids[channel])
        )
        try:
            return self._decoding.catalog.add_series(indicator, key)
        except ValueError as error:
            raise Problem(_("There are too many stores or channels: {why}.", why=error)) from None
