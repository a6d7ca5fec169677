"""Some days of one side of a comparison, and their sums by group."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial
from threading import Lock
from typing import Any, Literal, NamedTuple

import numpy as np
from cachetools import LRUCache

from indicators.arrays import Mask, Numbers
from indicators.engine.cut import Cut, shares_before, sum_before
from indicators.engine.days import DayRows, Days, Rows
from indicators.engine.grouping import Grouping
from indicators.engine.local_time import LocalTime
from indicators.ledger.daybook import DayBook
from indicators.ledger.indicator_day import IndicatorDay
from indicators.model.contract import (
    MEMBER_SALES,
    NEW_MEMBER_SALES,
    PREFERENCE,
    SALES,
    STORE,
    Field,
    Indicator,
)

_MOST_BYTES_KEPT, _BYTES_A_KEY = 32 << 20, 500


class Tally(NamedTuple):
    """A field's sum; or whether there is a row, a row without the field, or a sum above zero."""

    kind: Literal["sum", "rows", "lacking", "positive"]
    field: Field = SALES

    def of(self, rows: Rows, width: int) -> Numbers:
        if self.kind in ("sum", "positive"):
            sums = rows.by_series(self.field, width)
            return sums if self.kind == "sum" else sums > 0
        return rows.has_rows(width) if self.kind == "rows" else rows.lacks(self.field, width)

    def nothing(self, count: int) -> Numbers:
        return np.zeros(count, np.int64 if self.kind == "sum" else np.bool_)


class Counted(NamedTuple):
    """The stores that count on one day, with what tells them from any other such stores."""

    stores: Mask
    version: int


@dataclass(frozen=True, eq=False)
class Span:
    days: Days
    # These count whole. The last day counts up to the cut, if there is one.
    closed: Sequence[date] = ()
    last: DayBook | None = None
    cut: Cut | None = None
    # Products have no hours, so their last day is cut to this share of each channel's.
    shares: tuple[float, ...] | None = None
    # One hour of each day.
    slot: int | None = None
    # In place of that, some time on each store's own clock.
    local: LocalTime | None = None
    # None counts every store.
    counted: Mapping[date, Counted] | None = None
    # The indicator that was chosen to match the other side's.
    indicator: Indicator | None = None

    @property
    def _is_by_hour(self) -> bool:
        return self.slot is not None or self.local is not None

    @cached_property
    def is_known(self) -> bool:
        """Until every day is, there is no sum: a part would pass for the whole."""
        return all(self.days.rows(each, by_hour=self._is_by_hour) is not None for each in self.closed)

    @cached_property
    def filled(self) -> dict[date, DayRows]:
        """The closed days that have figures."""
        found = ((each, self.days.rows(each, by_hour=self._is_by_hour)) for each in self.closed)
        return {day: rows for day, rows in found if rows}

    def indicators(self, ids: Sequence[Field], *, hours: bool = False) -> list[Indicator]:
        """Those that every day with figures has, and that can be split by these ids. The best is first."""
        needs_hours, ids = hours or self._is_by_hour, [*ids, STORE] if self.local else ids
        return [
            each
            for each in self._in_common
            if all(own in each.ids for own in ids) and (each.has_hours or not needs_hours)
        ]

    def carries(self, indicator: Indicator, field: Field) -> bool:
        """A row may leave out its members' sales for having none, but a whole day leaves them unknown."""
        found = (each[indicator].carries(field) for each in self._every_day)
        return all(found) if field in (MEMBER_SALES, NEW_MEMBER_SALES) else any(found)

    def add_up(self, tally: Tally, indicator: Indicator, grouping: Grouping) -> Numbers:
        """Closed days hardly ever change and the last one all the time, so each part is summed apart."""
        sums = tally.nothing(grouping.size)
        if self.filled:
            key = ("by group", self._version, indicator, tally, grouping.version)
            sums = _kept(key, lambda: grouping.add_up(self._of_closed(tally, indicator), indicator))
        if self.last and (rows := self.last.indicator_days.get(indicator)):
            sums = sums + self._of_last(self.last, rows, tally, grouping)
        return sums

    @property
    def version(self) -> Hashable:
        last = self.last.indicator_days.values() if self.last else ()
        return self._version, self.cut, tuple(each.version for each in last)

    @cached_property
    def _every_day(self) -> list[DayRows]:
        return [
            each for each in (*self.filled.values(), self.last.indicator_days if self.last else {}) if each
        ]

    @cached_property
    def _in_common(self) -> list[Indicator]:
        days, wanted = self._every_day, [self.indicator] if self.indicator else PREFERENCE
        return [each for each in wanted if all(each in own for own in days)] if days and self.is_known else []

    @cached_property
    def _version(self) -> Hashable:
        days = tuple(
            (*(self._in_slot(each).version for each in rows.values()), self._stores_version(day))
            for day, rows in self.filled.items()
        )
        # Python would work out a long tuple's hash at every look-up.
        return frozenset([(days, self.local, self.local and self.days.chain)])

    def _in_slot(self, rows: Rows) -> Rows:
        return rows.of_slot(self.slot) if self.slot is not None and isinstance(rows, IndicatorDay) else rows

    def _in_its_hours(
        self, rows: Rows, day: date, by_series: Callable[[Any], Numbers], tally: Tally
    ) -> Numbers:
        if self.local is None or not isinstance(rows, IndicatorDay):
            return by_series(self._in_slot(rows))
        stores = self.days.chain.axes[rows.indicator].store
        slots = self.local.slots(self.days.chain, self.days.business.calendar, day)
        parts = (by_series(rows.of_slot(slot)) * own[stores] for slot, own in slots if slot in rows.blocks)
        return sum(parts, tally.nothing(len(stores)))

    def _stores_version(self, day: date) -> int | None:
        return None if self.counted is None else self.counted[day].version

    def _in_stores(self, by_series: Numbers, day: date, indicator: Indicator) -> Numbers:
        stores = self.days.chain.axes[indicator].store
        return by_series if self.counted is None else by_series * self.counted[day].stores[stores]

    def _of_closed(self, tally: Tally, indicator: Indicator) -> Numbers:
        width = len(self.days.chain.axes[indicator])

        def by_series() -> Numbers:
            sums = tally.nothing(width)
            for day, rows in self.filled.items():
                own = self._in_its_hours(rows[indicator], day, lambda part: tally.of(part, width), tally)
                sums += self._in_stores(own, day, indicator)
            return sums

        is_costly = len(self.filled) > 1
        key = ("by series", self._version, indicator, tally, width)
        return _kept(key, by_series) if is_costly else by_series()

    def _of_last(self, book: DayBook, whole: IndicatorDay, tally: Tally, grouping: Grouping) -> Numbers:
        rows = whole if self.slot is None else whole.of_slot(self.slot)
        chain, indicator, cut = self.days.chain, whole.indicator, self.cut
        cut = cut if cut and not cut.is_whole_day and tally.kind == "sum" else None

        def of_part(part: IndicatorDay) -> Numbers:
            if cut is None:
                return tally.of(part, len(chain.axes[indicator]))
            return sum_before(
                part, tally.field, shares_before(book, indicator, tally.field, cut, chain), chain
            )

        by_series = partial(self._in_its_hours, whole, book.day, of_part, tally)

        def by_group(values: Numbers) -> Numbers:
            if self.shares is not None and tally.kind == "sum":
                values = values * np.array(self.shares)[chain.axes[indicator].channel]
            return grouping.add_up(self._in_stores(values, book.day, indicator), indicator)

        if not self._is_by_hour:
            return by_group(self.days.answer((book.day, rows, tally, cut), by_series))
        if cut or self.local:
            return by_group(by_series())
        # Most hours of an open day stand still.
        key = ("hour", rows.version, tally, grouping.version, self._stores_version(book.day))
        return _kept(key, lambda: by_group(by_series()))


_sums = LRUCache[Hashable, Numbers](_MOST_BYTES_KEPT, lambda each: each.nbytes + _BYTES_A_KEY)
_lock = Lock()


def _kept(key: Hashable, add_up: Callable[[], Numbers]) -> Numbers:
    """The key is the version of the rows, so a sum that is found is never out of date."""
    with _lock:
        sums = _sums.get(key)
    if sums is None:
        sums = add_up()
        with _lock:
            if sums.nbytes < _MOST_BYTES_KEPT // 4:
                _sums[key] = sums
    return sums
