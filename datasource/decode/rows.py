"""Turns raw rows, from Kafka or SQL alike, into ledger batches and beats."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np

from datasource.clock import Clock
from datasource.decode import values
from datasource.decode.layout import DATE, DAY_SALES, MEMBER_RATIO, Layout
from datasource.decode.naming import Naming
from datasource.decode.rejects import Rejects
from datasource.decode.spellings import ExtraSpellings, Spellings
from indicators.arrays import Ints, Mask
from indicators.ledger.catalog import MOST_SERIES, SPARE_SERIES, Catalog, SeriesKey
from indicators.ledger.daybook import Beat
from indicators.ledger.ledger import Batch, block_number, day_of_block, distinct_blocks
from indicators.model import money
from indicators.model.calendar import ONE_DAY, Calendar
from indicators.model.contract import (
    BEAT_AT,
    CHANNEL,
    COMPLETE_THROUGH,
    HEARTBEAT,
    MEMBER_SALES,
    REFUNDS,
    Field,
    Indicator,
    Kind,
)

# A layout's `row_fields`, with None for those not sent.
Row = Sequence[Any]
Faults = dict[int, str]
Value = TypeVar("Value")

ABSENT = int(np.iinfo(np.int64).min)
# Room for any offset within a block, so that a list of periods is one of plain numbers.
_OFFSETS = 1 << 16
_CACHED_KEYS = 1 << 18
_BITS = np.uint32(1) << np.arange(32, dtype=np.uint32)


@dataclass(frozen=True)
class Decoding:
    """What every reader of one feed shares."""

    calendar: Calendar
    clock: Clock
    naming: Naming = field(default_factory=Naming)
    catalog: Catalog = field(default_factory=Catalog)
    rejects: Rejects = field(default_factory=Rejects)
    extra_spellings: ExtraSpellings = field(default_factory=ExtraSpellings)

    def today(self) -> date:
        return self.calendar.day_of(self.clock.now())


class _Known(dict[Any, int]):
    """A cache with no order to keep, which makes a hit quicker than `lru_cache`'s."""

    def __init__(self, find: Callable[[Any], int]) -> None:
        self._find = find

    def __missing__(self, key: Any) -> int:
        if len(self) >= _CACHED_KEYS:
            self.clear()
        return self.setdefault(key, self._find(key))


class _Keys(Sequence[tuple[Any, ...]]):
    """Rows of those columns, made as they are asked for: a list of them costs more than looking them up."""

    def __init__(self, *columns: Sequence[Any]) -> None:
        self._columns = columns

    def __len__(self) -> int:
        return len(self._columns[0])

    def __getitem__(self, index: Any) -> Any:
        return tuple(each[index] for each in self._columns)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return zip(*self._columns, strict=True)


class RowDecoder:
    def __init__(
        self,
        indicator: Indicator,
        decoding: Decoding,
        layout: Layout | None = None,
        *,
        scaled: bool = False,
        zoned_days: bool = False,
    ) -> None:
        """With `scaled`, money arrives as integers of 1/10,000, as SQLite stores it.

        With `zoned_days`, a day may be its start by the layout's clock. A table is searched by a day's name.
        """
        self._indicator, self._decoding, self._scaled = indicator, decoding, scaled
        self._zoned_days = zoned_days
        self._layout = layout or Layout()
        self._row_fields = self._layout.row_fields(indicator)
        self._spellings = Spellings(indicator, decoding.extra_spellings)
        self._period = lru_cache(4096, typed=True)(self._locate_as_number)
        self._series, self._past_series = (
            _Known(partial(self._number_series, most)).__getitem__
            for most in (MOST_SERIES + SPARE_SERIES, MOST_SERIES)
        )
        # Rows of other days are left out before their ids are numbered.
        self.holds: Callable[[date], bool] = lambda day: True

    def decode(
        self, rows: Sequence[Row], deletes: Collection[int] = (), stamps: Ints | None = None
    ) -> tuple[Batch, Faults]:
        """The good rows as a batch, and why each of the others, by index, was left out."""
        columns = list(zip(*rows, strict=True)) or [()] * len(self._row_fields)
        return self.decode_columns(columns, deletes, stamps)

    def decode_columns(
        self, sent_columns: Sequence[Sequence[Any]], deletes: Collection[int], stamps: Ints | None
    ) -> tuple[Batch, Faults]:
        """A column that is an array has been converted already."""
        indicator, faults, count = self._indicator, Faults(), len(sent_columns[0])
        named: dict[str, Sequence[Any]] = dict(zip(self._row_fields, sent_columns, strict=True))
        named |= {name: (value,) * count for name, value in self._layout.constants.items()}
        columns = [named[each.name] for each in indicator.fields]
        moments = list(zip(named[DATE], columns[0], strict=True)) if DATE in named else columns[0]
        blocks, offsets = np.divmod(self._periods(moments, faults), _OFFSETS)
        for index in np.flatnonzero(blocks >= block_number(self._decoding.today() + 2 * ONE_DAY, 0)).tolist():
            faults.setdefault(index, f"{self._layout.field(indicator.key[0].name)} is later than tomorrow")
        raw_values = zip(indicator.values, columns[len(indicator.key) :], strict=True)
        numbers = np.array([self._numbers(each, column, faults) for each, column in raw_values], np.int64)
        if MEMBER_RATIO in named:
            shares = list(zip(numbers[0].tolist(), named[MEMBER_RATIO], strict=True))
            numbers[indicator.values.index(MEMBER_SALES)] = self._convert(
                None, self._member_sales, shares, faults, 0
            )
        sent = numbers != ABSENT
        for index in set(np.flatnonzero(~sent[0]).tolist()).difference(deletes):
            faults.setdefault(index, f"{self._layout.field(indicator.values[0].name)} is missing")
        # Ids come last, so that a bad row adds no store to the catalog.
        keys = _Keys(offsets.tolist(), *columns[1 : len(indicator.key)])
        series, is_held = self._number_keys(keys, blocks, faults)
        good: slice | Mask = slice(None)
        if faults or not is_held.all():
            good = is_held.copy()
            good[list(faults)] = False
        present = _BITS[: len(sent)] @ sent
        kept_stamps = None if stamps is None else stamps[good]
        batch = Batch(
            indicator, blocks[good], series[good], (numbers * sent)[:, good], present[good], kept_stamps
        )
        if isinstance(good, slice) or not faults:
            return batch, faults
        last_good = {(blocks[each], series[each]): each for each in np.flatnonzero(good).tolist()}
        known = self._decoding.catalog.series[indicator]
        rejected = [
            (int(blocks[index]), key, 0 if stamps is None else int(stamps[index]))
            for index in sorted(faults)
            if is_held[index] and (key := self._readable_key(keys[index]))
            if last_good.get((blocks[index], known.get(key)), -1) < index
        ]
        return replace(batch, rejected=rejected), faults

    def blocks_of(self, moments: Sequence[Any]) -> set[int]:
        """Of those that can be read."""
        return {each // _OFFSETS for each in self._periods(moments, Faults()).tolist() if each}

    def start_of(self, moment: Any) -> int:
        """The instant at which a row's period begins. It raises ValueError."""
        calendar, (block, offset) = self._decoding.calendar, self._locate(moment)
        day = day_of_block(block)
        return calendar.instant(calendar.slot_start(day, block - block_number(day, 0))) + offset * 60_000

    def _number_keys(
        self, keys: Sequence[tuple[Any, ...]], blocks: Ints, faults: Faults
    ) -> tuple[Ints, Mask]:
        """Each row's series, and whether its day is held."""
        today, distinct = self._decoding.today(), distinct_blocks(blocks)
        first_open, end = block_number(today, 0), block_number(today + 2 * ONE_DAY, 0)
        held = [each for each in distinct if 0 < each < end and self.holds(day_of_block(each))]
        if held and held == distinct and (held[0] >= first_open or held[-1] < first_open):
            number = self._series if held[0] >= first_open else self._past_series
            return np.array(self._convert(None, number, keys, faults, 0), np.int64), np.ones(len(keys), bool)
        is_held, series, listed = np.isin(blocks, held), np.zeros(len(keys), np.int64), list(keys)
        for number, wanted in (
            (self._series, blocks >= first_open),
            (self._past_series, blocks < first_open),
        ):
            rows = [each for each in np.flatnonzero(wanted & is_held).tolist() if each not in faults]
            more = Faults()
            series[rows] = self._convert(None, number, [listed[each] for each in rows], more, 0)
            faults |= {rows[place]: reason for place, reason in more.items()}
        return series, is_held

    def _readable_key(self, key: tuple[Any, ...]) -> SeriesKey | None:
        try:
            return self._series_key(key)
        except ValueError:
            return None

    def _periods(self, moments: Sequence[Any], faults: Faults) -> Ints:
        # A live batch is nearly always of one hour.
        if moments and type(moments[0]) in (str, datetime) and moments.count(moments[0]) == len(moments):
            with suppress(ValueError):
                return np.full(len(moments), self._period(moments[0]))
        return np.array(self._convert(None, self._period, moments, faults, 0), np.int64)

    def _locate_as_number(self, raw: Any) -> int:
        block, offset = self._locate(raw)
        return block * _OFFSETS + offset

    def _locate(self, raw: Any) -> tuple[int, int]:
        layout, calendar, period = self._layout, self._decoding.calendar, self._indicator.key[0]
        name = layout.field(period.name)
        if DATE in layout.fields:
            day = _named(layout.field(DATE), partial(self._day, DATE), raw[0])
            moment = datetime.combine(day, time(_named(name, values.hour_number, raw[1])))
        elif period.kind is Kind.DAY:
            return block_number(_named(name, partial(self._day, period.name), raw), 0), 0
        else:
            moment = _named(name, lambda each: values.moment(layout.respell_time(each), calendar), raw)
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=layout.zone)
        return _named(name, partial(values.period, kind=period.kind, calendar=calendar), moment)

    def _day(self, name: str, raw: Any) -> date:
        zone, calendar = self._layout.zone, self._decoding.calendar
        raw = self._layout.respell_time(raw)
        try:
            return values.day(raw, Calendar(zone) if zone and name == DATE else calendar)
        except ValueError:
            if not (zone and self._zoned_days) or name == DATE:
                raise
            return values.day(self._layout.instant(raw, calendar), calendar)

    def _member_sales(self, sales_and_ratio: tuple[int, Any]) -> int:
        sales, raw = sales_and_ratio
        if raw is None or sales == ABSENT:
            return ABSENT
        name = self._layout.field(MEMBER_RATIO)
        ratio, unit = _named(name, values.number, raw), self._layout.ratio_unit
        if not ratio.is_finite() or not 0 <= ratio <= 1 / unit:
            raise ValueError(
                f"{name} is not between 0 and {1 / unit:f}; a percentage needs ratio_unit = 0.01"
            )
        return money.from_decimal(money.to_decimal(sales) * ratio * unit)

    def _numbers(self, of: Field, raw: Sequence[Any], faults: Faults) -> Ints:
        if isinstance(raw, np.ndarray):
            return raw
        if raw.count(None) == len(raw):
            return np.full(len(raw), ABSENT)
        convert = self._converter(of)
        if set(map(type, raw)) == {int} and (scale := _scale_of(convert, min(raw), max(raw))):
            return np.array(raw, np.int64) * scale
        converted = self._convert(
            of, lambda each: ABSENT if each is None else convert(each), raw, faults, ABSENT
        )
        return np.array(converted, np.int64)

    def _converter(self, of: Field) -> Callable[[Any], int]:
        if of.kind is Kind.INSTANT:
            return partial(self._layout.instant, calendar=self._decoding.calendar)
        if of.kind is Kind.COUNT:
            return values.count
        if self._scaled:
            return int
        convert, unit = _refund if of is REFUNDS else values.amount, self._layout.amount_unit
        return (
            convert
            if unit == 1 or of.kind is not Kind.MONEY
            else lambda raw: convert(values.scaled(raw, unit))
        )

    def _convert(
        self, of: Field | None, convert: Callable[[Any], Any], raw: Sequence[Any], faults: Faults, blank: Any
    ) -> list[Any]:
        if not faults:
            try:
                return list(map(convert, raw))
            except (ValueError, TypeError):
                pass
        converted = [blank] * len(raw)
        name = f"{self._layout.field(of.name)} " if of else ""
        for index, each in enumerate(raw):
            try:
                if index not in faults:
                    converted[index] = convert(each)
            except ValueError as error:
                faults[index] = f"{name}{error}"
            except TypeError:
                faults[index] = f"{name or 'a key field '}is a list or an object"
        return converted

    def _number_series(self, most: int, key: tuple[Any, ...]) -> int:
        return self._decoding.catalog.add_series(self._indicator, self._series_key(key), most)

    def _series_key(self, key: tuple[Any, ...]) -> SeriesKey:
        ids = [
            _named(self._layout.field(of.name), values.identifier, raw)
            for of, raw in zip(self._indicator.ids, key[1:], strict=True)
        ]
        return self._spellings.series_key((key[0], *ids), key[1:])


def beat_channel(row: Row, layout: Layout) -> str:
    return _named(layout.field(CHANNEL.name), values.identifier, layout.constants.get(CHANNEL.name, row[0]))


def decode_beat(row: Row, decoding: Decoding, layout: Layout) -> tuple[str, Beat]:
    def instant(of: Field, raw: Any) -> int:
        return _named(layout.field(of.name), partial(layout.instant, calendar=decoding.calendar), raw)

    channel, beat_at = beat_channel(row, layout), instant(BEAT_AT, row[1])
    through = None if row[2] is None else min(instant(COMPLETE_THROUGH, row[2]), beat_at)
    day_sales = None
    if DAY_SALES in layout.fields and (sent := row[len(HEARTBEAT.fields)]) is not None:
        day_sales = _named(
            layout.field(DAY_SALES), lambda raw: values.amount(values.scaled(raw, layout.amount_unit)), sent
        )
    return channel, Beat(beat_at, through, day_sales)


def _named(name: str, convert: Callable[[Any], Value], raw: Any) -> Value:
    try:
        return convert(raw)
    except ValueError as error:
        raise ValueError(f"{name} {'is missing' if raw is None else error}") from None


def _refund(raw: object) -> int:
    if (units := values.amount(raw)) < 0:
        raise ValueError("is negative, and would add to net sales")
    return units


def _scale_of(convert: Callable[[Any], int], least: int, most: int) -> int:
    """What `convert` multiplies a whole column of integers by, or 0 if each must go through it."""
    try:
        ends, largest = (convert(least), convert(most)), max(abs(least), abs(most), 1)
        scale = max(map(abs, ends)) // largest
        return scale if ends == (least * scale, most * scale) else 0
    except ValueError:
        return 0
