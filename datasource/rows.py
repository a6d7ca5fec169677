"""Turns raw rows, from Kafka or SQL alike, into ledger batches and beats."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache, partial
from typing import Any

import numpy as np

from datasource import values
from datasource.clock import Clock
from datasource.naming import Naming
from datasource.rejects import Rejects
from indicators import money
from indicators.calendar import ONE_DAY, Calendar
from indicators.catalog import Catalog, Ints
from indicators.contract import HEARTBEAT, REFUNDS, Field, Indicator, Kind
from indicators.daybook import Beat
from indicators.ledger import Batch, page_number

# An indicator's fields in the contract's order, with None for those not sent.
Row = Sequence[Any]
Faults = dict[int, str]

_ABSENT = int(np.iinfo(np.int64).min)
_CACHED_KEYS = 1 << 18
_EARLIEST_BEAT_MILLISECONDS = 120_000
_DAY_MILLISECONDS = 86_400_000


@dataclass(frozen=True)
class Decoding:
    """What every reader of one feed shares."""

    calendar: Calendar
    clock: Clock
    naming: Naming = field(default_factory=Naming)
    catalog: Catalog = field(default_factory=Catalog)
    rejects: Rejects = field(default_factory=Rejects)

    def today(self) -> date:
        return self.calendar.day_of(self.clock.now())


class RowDecoder:
    def __init__(self, indicator: Indicator, decoding: Decoding, *, scaled: bool = False) -> None:
        """With `scaled`, money arrives as integers of 1/10,000, as SQLite stores it."""
        assert indicator.period is not None
        self._indicator, self._decoding, self._scaled = indicator, decoding, scaled
        self._names = decoding.naming.of(indicator.name)
        self._period = lru_cache(4096)(
            partial(values.period, kind=indicator.period.kind, calendar=decoding.calendar)
        )
        self._series = lru_cache(_CACHED_KEYS)(self._number_series)

    def decode(
        self, rows: Sequence[Row], deletes: Collection[int] = (), stamps: Ints | None = None
    ) -> tuple[Batch, Faults]:
        """The good rows as a batch, and why each of the others, by index, was left out."""
        indicator, faults = self._indicator, Faults()
        columns = list(zip(*rows, strict=True)) or [()] * len(indicator.fields)
        periods = self._convert(indicator.key[0], self._period, columns[0], faults, (0, 0))
        pages, offsets = np.array(periods, np.int64).reshape(-1, 2).T
        for index in np.flatnonzero(pages >= page_number(self._decoding.today() + 2 * ONE_DAY, 0)).tolist():
            faults.setdefault(index, f"{self._names.field(indicator.key[0].name)} is later than tomorrow")
        raw_values = zip(indicator.values, columns[len(indicator.key) :], strict=True)
        numbers = np.array([self._numbers(each, column, faults) for each, column in raw_values], np.int64)
        sent = numbers != _ABSENT
        for index in set(np.flatnonzero(~sent[0]).tolist()).difference(deletes):
            faults.setdefault(index, f"{self._names.field(indicator.values[0].name)} is missing")
        # Ids come last, so that a bad row adds no store to the catalog.
        keys = list(zip(offsets.tolist(), *columns[1 : len(indicator.key)], strict=True))
        series = np.array(self._convert(None, self._series, keys, faults, 0), np.int64)
        good = np.delete(np.arange(len(rows)), list(faults))
        present = np.packbits(sent, axis=0, bitorder="little")[0]
        kept_stamps = None if stamps is None else stamps[good]
        return Batch(
            indicator, pages[good], series[good], (numbers * sent)[:, good], present[good], kept_stamps
        ), faults

    def _numbers(self, of: Field, raw: Sequence[Any], faults: Faults) -> Ints:
        if raw.count(None) == len(raw):
            return np.full(len(raw), _ABSENT)
        is_amount = of.kind in (Kind.MONEY, Kind.QUANTITY)
        scale = money.SCALE if is_amount and not self._scaled else 1
        convert = self._converter(of)
        if set(map(type, raw)) == {int} and _accepts(convert, min(raw)) and _accepts(convert, max(raw)):
            return np.array(raw, np.int64) * scale
        converted = self._convert(
            of, lambda each: _ABSENT if each is None else convert(each), raw, faults, _ABSENT
        )
        return np.array(converted, np.int64)

    def _converter(self, of: Field) -> Callable[[Any], int]:
        if of.kind is Kind.INSTANT:
            return partial(values.instant, calendar=self._decoding.calendar)
        if of.kind is Kind.COUNT:
            return values.count
        if self._scaled:
            return int
        return _refund if of is REFUNDS else values.amount

    def _convert(
        self, of: Field | None, convert: Callable[[Any], Any], raw: Sequence[Any], faults: Faults, blank: Any
    ) -> list[Any]:
        if not faults:
            try:
                return list(map(convert, raw))
            except (ValueError, TypeError):
                pass
        converted = [blank] * len(raw)
        name = f"{self._names.field(of.name)} " if of else ""
        for index, each in enumerate(raw):
            try:
                if index not in faults:
                    converted[index] = convert(each)
            except ValueError as error:
                faults[index] = f"{name}{'is missing' if each is None else error}"
            except TypeError:
                faults[index] = f"{name or 'an id '}is a list or an object"
        return converted

    def _number_series(self, key: tuple[Any, ...]) -> int:
        ids = [
            _named(self._names.field(of.name), values.identifier, raw)
            for of, raw in zip(self._indicator.ids, key[1:], strict=True)
        ]
        return self._decoding.catalog.add_series(self._indicator, (key[0], *ids))


def decode_beat(row: Row, decoding: Decoding) -> tuple[str, Beat]:
    names = [decoding.naming.of(HEARTBEAT.name).field(each.name) for each in HEARTBEAT.fields]
    instant = partial(values.instant, calendar=decoding.calendar)
    channel, beat_at = _named(names[0], values.identifier, row[0]), _named(names[1], instant, row[1])
    # No later beat could ever advance on one from the future.
    leeway = _EARLIEST_BEAT_MILLISECONDS if decoding.clock.is_trusted else _DAY_MILLISECONDS
    if beat_at > decoding.clock.now() + leeway:
        raise ValueError(f"{names[1]} is in the future")
    through = None if row[2] is None else min(_named(names[2], instant, row[2]), beat_at)
    return channel, Beat(beat_at, through)


def _named(name: str, convert: Callable[[Any], Any], raw: Any) -> Any:
    try:
        return convert(raw)
    except ValueError as error:
        raise ValueError(f"{name} {'is missing' if raw is None else error}") from None


def _refund(raw: object) -> int:
    if (units := values.amount(raw)) < 0:
        raise ValueError("is negative, and would add to net sales")
    return units


def _accepts(convert: Callable[[Any], int], raw: int) -> bool:
    """Whether an integer is in range and means itself, so that a whole column can skip `convert`."""
    try:
        return convert(raw) in (raw, raw * money.SCALE)
    except ValueError:
        return False
