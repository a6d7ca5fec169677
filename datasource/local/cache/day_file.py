"""A copy of a day as a Parquet file: its rows as columns, and its record in the file's metadata.

Any damage raises ValueError.
"""

from dataclasses import dataclass
from datetime import date
from typing import Any

import msgspec
import numpy as np

from datasource.local.cache.parquet import RECORD, as_arrow, check_seal, sealed_parquet
from indicators.arrays import Ints
from indicators.checks.outline import Outline
from indicators.days.copies import DayCopy
from indicators.ledger.catalog import Catalog
from indicators.ledger.day_totals import DayTotals
from indicators.ledger.daybook import Beat, DayBook
from indicators.ledger.indicator_day import HourBlock, IndicatorDay
from indicators.model.contract import INDICATORS, Field, Indicator, RouteName
from indicators.model.doubts import Loss, Reason


@dataclass(frozen=True)
class _Record:
    day: date
    route: RouteName
    has_hours: bool
    beats: dict[str, tuple[int, int | None]]
    read_at: int
    carried: list[str]
    losses: list[tuple[Reason, str, int, int, int]]
    outlines: dict[str, Outline]
    is_huge: bool
    compared_at: int | None
    seen_through: int
    written_at: int | None
    fingerprints: dict[str, tuple[int, ...]]
    fall: tuple[int, int] | None
    # How many of the file's rows are each indicator's, in order.
    rows: dict[str, int]


def copy_to_bytes(copy: DayCopy, catalog: Catalog) -> bytes:
    import pyarrow as pa

    book = copy.book
    blocks = (
        {each: own.blocks for each, own in book.indicator_days.items()}
        if copy.has_hours
        else {each: {0: own.block()} for each, own in copy.totals.sums.items()}
    )
    parts = {each: _columns(each, own, catalog) for each, own in blocks.items()}
    counts = {each.name: len(own["slot"]) for each, own in parts.items()}
    record = _Record(
        book.day,
        book.route,
        copy.has_hours,
        {name: beat[:2] for name, beat in book.beats.items()},
        book.read_at,
        [each.name for each in book.indicators],
        [(each.reason, each.indicator.name, each.since, each.latest, each.count) for each in book.losses],
        {each.name: own for each, own in copy.outlines.items()},
        copy.is_huge,
        copy.compared_at,
        copy.seen_through,
        copy.written_at,
        {each.name: own for each, own in copy.fingerprints.items()},
        copy.fall,
        counts,
    )
    columns, text = {}, msgspec.json.encode(record)
    for name in dict.fromkeys(["slot", *(name for own in parts.values() for name in own)]):
        blank = "" if any(name in own and own[name].dtype == object for own in parts.values()) else 0
        joined = [
            own.get(name, np.full(len(own["slot"]), blank, object if blank == "" else np.int64))
            for own in parts.values()
        ]
        columns[name] = as_arrow(np.concatenate(joined) if joined else np.zeros(0, np.int64))
    return sealed_parquet(pa.Table.from_arrays(list(columns.values()), names=list(columns)), text)


def copy_from_bytes(data: bytes, catalog: Catalog, summed: tuple[Field, ...] = ()) -> DayCopy:
    import pyarrow as pa
    import pyarrow.parquet as pq

    check_seal(data)
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        table = file.read(use_threads=False).unify_dictionaries().combine_chunks()
        record, days, first = msgspec.json.decode(file.metadata.metadata[RECORD], type=_Record), {}, 0
        indicators = {name: each.with_sums(summed) for name, each in INDICATORS.items()}
        for name, count in record.rows.items():
            days[indicators[name]] = _indicator_day(indicators[name], table.slice(first, count), catalog)
            first += count
    except (pa.ArrowException, OSError, LookupError, TypeError) as error:
        raise ValueError(type(error).__name__) from None
    book = DayBook(
        record.day,
        record.route,
        days if record.has_hours else {},
        {name: Beat(*beat) for name, beat in record.beats.items()},
        record.read_at,
        is_remembered=True,
        indicators=tuple(indicators[each] for each in record.carried),
        losses=tuple(Loss(reason, indicators[name], *rest) for reason, name, *rest in record.losses),  # type: ignore[arg-type]
    )
    return DayCopy(
        book,
        record.has_hours,
        DayTotals.of(days),
        {indicators[name]: each for name, each in record.outlines.items()},
        record.is_huge,
        record.compared_at,
        seen_through=record.seen_through,
        written_at=record.written_at,
        fingerprints={indicators[name]: each for name, each in record.fingerprints.items()},
        fall=record.fall,
    )


def _columns(indicator: Indicator, blocks: Any, catalog: Catalog) -> dict[str, Any]:
    """Series' numbers are only good within one run, so rows carry their ids."""
    held = {slot: np.flatnonzero(block.present) for slot, block in blocks.items()}
    series = np.concatenate(list(held.values()))
    used, places = np.unique(series, return_inverse=True)
    keys = np.array([catalog.key(indicator, each) for each in used.tolist()], object).reshape(
        len(used), 1 + len(indicator.ids)
    )
    values = np.hstack([blocks[slot].values[:, own] for slot, own in held.items()])
    return {
        "slot": np.repeat(list(held), list(map(len, held.values()))),
        "minute": keys[:, 0].astype(np.int64)[places],
        **{each.name: keys[:, place][places] for place, each in enumerate(indicator.ids, 1)},
        "present": np.concatenate([blocks[slot].present[own] for slot, own in held.items()]).astype(np.int64),
        **{each.name: values[place] for place, each in enumerate(indicator.values)},
    }


def _indicator_day(indicator: Indicator, rows: Any, catalog: Catalog) -> IndicatorDay:
    def numbers(name: str) -> Ints:
        return np.from_dlpack(rows[name].chunk(0)) if len(rows) else np.zeros(0, np.int64)  # type: ignore[return-value]

    if not len(rows):
        return IndicatorDay(
            indicator, {0: HourBlock(np.zeros((len(indicator.values), 1), np.int64), np.zeros(1, np.uint32))}
        )
    # Each series is looked up once, however many hours it has.
    ids, minutes = [rows[each.name].chunk(0) for each in indicator.ids], numbers("minute")
    codes = [np.from_dlpack(each.indices).astype(np.intp) for each in ids]
    sizes = (int(minutes.max()) + 1, *(len(each.dictionary) for each in ids))
    _distinct, firsts, places = np.unique(
        np.ravel_multi_index((minutes, *codes), sizes), return_index=True, return_inverse=True
    )
    names = (
        np.array(each.dictionary.to_pylist(), object)[own[firsts]].tolist()
        for each, own in zip(ids, codes, strict=True)
    )
    keys: list[Any] = list(zip(minutes[firsts].tolist(), *names, strict=True))
    known = list(map(catalog.series[indicator].get, keys))
    known = [catalog.add_series(indicator, each) for each in keys] if None in known else known
    series = np.array(known, np.int64)[places]
    slots, present, blocks = numbers("slot"), numbers("present"), {}
    values = np.array([numbers(each.name) for each in indicator.values])
    for slot in np.unique(slots).tolist():
        own, width = slots == slot, int(series.max()) + 1
        block = blocks[slot] = HourBlock(np.zeros((len(values), width), np.int64), np.zeros(width, np.uint32))
        block.values[:, series[own]], block.present[series[own]] = values[:, own], present[own]
        block.values.flags.writeable = block.present.flags.writeable = False
    return IndicatorDay(indicator, blocks)
