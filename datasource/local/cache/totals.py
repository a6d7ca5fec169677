"""Closed days' totals on disk, a month to a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from datasource.decode.rows import Decoding
from datasource.local.cache.folder import CacheFolder
from datasource.local.cache.formats import seal, unseal
from indicators.ledger.catalog import Ints
from indicators.ledger.folding import DayTotals, SeriesTotals
from indicators.model.contract import INDICATORS, Indicator

_MARKS = "totals.json"
Sums = Mapping[Indicator, SeriesTotals]
# Each day's totals, the rows that they are of, and the instant through which every write is in them.
Saved = dict[date, tuple[DayTotals, int, int]]


@dataclass(frozen=True)
class _Mark:
    rows: int
    read_at: int
    seen_through: int


@dataclass(frozen=True)
class _Month:
    # Each indicator's series, as their offsets and ids, since numbers are only good within one run.
    series: dict[str, list[tuple[int, list[str]]]]
    # By day and indicator: its units, and then its presence and its fields, each as a type and bytes.
    days: dict[date, dict[str, tuple[tuple[int, ...], list[tuple[str, bytes]]]]]


class SavedTotals:
    """When a day was last checked changes all the time, so that is kept apart from the months."""

    def __init__(self, folder: CacheFolder | None, decoding: Decoding) -> None:
        self._folder, self._decoding = folder, decoding
        self._marks: dict[date, _Mark] | None = None
        # What each day's file holds, and the days that were not found in theirs.
        self._written: dict[date, object] = {}
        self._absent: set[date] = set()

    def read(self, days: Sequence[date]) -> Saved:
        marks = self._read_marks()
        wanted, found = {each for each in days if each in marks} - self._absent, Saved()
        for name in dict.fromkeys(_file_of(each) for each in days if each in wanted):
            for day, totals in self._read_month(name).items():
                if day in wanted:
                    own = DayTotals(totals, read_at=marks[day].read_at, is_remembered=True)
                    found[day], self._written[day] = (own, marks[day].rows, marks[day].seen_through), own.key
        self._absent |= wanted - found.keys()
        return found

    def forget(self, day: date) -> None:
        self._read_marks().pop(day, None)

    def write(
        self, held: Mapping[date, DayTotals], rows: Mapping[date, int], seen_through: int | None
    ) -> None:
        if self._folder is None or seen_through is None:
            return
        whole = {day: each for day, each in held.items() if each.is_whole and not each.is_remembered}
        for name in {_file_of(day) for day, each in whole.items() if self._written.get(day) != each.key}:
            own = {day: each for day, each in whole.items() if _file_of(day) == name}
            self._folder.write(
                name, self._to_bytes(self._read_month(name) | {day: each.sums for day, each in own.items()})
            )
            self._written |= {day: each.key for day, each in own.items()}
        marks = self._read_marks()
        marks |= {day: _Mark(rows[day], each.read_at or 0, seen_through) for day, each in whole.items()}
        self._absent -= whole.keys()
        self._folder.write(_MARKS, seal(msgspec.json.encode(marks)))

    def _read_marks(self) -> dict[date, _Mark]:
        if self._marks is None:
            found = self._folder and self._folder.read(
                _MARKS, lambda data: msgspec.json.decode(unseal(data), type=dict[date, _Mark])
            )
            self._marks = found or {}
        return self._marks

    def _read_month(self, name: str) -> dict[date, Sums]:
        return (self._folder and self._folder.read(name, self._from_bytes)) or {}

    def _to_bytes(self, days: Mapping[date, Sums]) -> bytes:
        indicators = {each for sums in days.values() for each in sums}
        series = {
            each.name: [(key[0], list(key[1:])) for key in self._decoding.catalog.keys(each)]
            for each in indicators
        }
        packed = {
            day: {
                each.name: (own.units, [(row.dtype.str, row.tobytes()) for row in (own.present, *own.rows)])
                for each, own in sums.items()
            }
            for day, sums in days.items()
        }
        return seal(msgspec.msgpack.encode(_Month(series, packed)))

    def _from_bytes(self, data: bytes) -> dict[date, Sums]:
        month, decoding = msgspec.msgpack.decode(unseal(data), type=_Month), self._decoding
        days: dict[date, dict[Indicator, SeriesTotals]] = {day: {} for day in month.days}
        for name, keys in month.series.items():
            indicator = INDICATORS[name].with_sums(decoding.naming.summed)
            numbers = np.array(
                [decoding.catalog.add_series(indicator, (offset, *ids)) for offset, ids in keys], np.int64
            )
            for day, (units, arrays) in (
                (day, each[name]) for day, each in month.days.items() if name in each
            ):
                present, *rows = (_renumbered(np.frombuffer(own, kind), numbers) for kind, own in arrays)
                days[day][indicator] = SeriesTotals(indicator, tuple(rows), units, present)
        return dict(days)


def _file_of(day: date) -> str:
    return f"{day:%Y-%m}.totals"


def _renumbered(values: NDArray[Any], numbers: Ints) -> NDArray[Any]:
    places = numbers[: len(values)]
    spread = np.zeros(places.max(initial=-1) + 1, values.dtype)
    spread[places] = values[: len(places)]
    return spread
