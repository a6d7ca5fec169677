"""Days and dimensions as bytes. Any damage raises ValueError."""

import hashlib
import io
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, NamedTuple

import msgspec
import numpy as np

from indicators.ledger.catalog import Catalog
from indicators.ledger.daybook import Beat, DayBook
from indicators.ledger.indicator_day import HourBlock, IndicatorDay
from indicators.model.business import Campaign, Event
from indicators.model.contract import INDICATORS, Field, RouteName
from indicators.model.dimensions import Channel, Dimensions, Store, TargetKey

# Part of the folder's name, so that a new format starts an empty cache.
VERSION = 2
_SEAL_BYTES = 32


@dataclass(frozen=True)
class _Heading:
    day: date
    route: RouteName
    beats: dict[str, tuple[int, int | None]]
    read_at: int
    # Each indicator's series, as their offsets and ids. Numbers are only good within one run.
    series: dict[str, list[tuple[int, list[str]]]]


class _DimensionLists(NamedTuple):
    stores: list[Store]
    channels: list[Channel]
    targets: list[tuple[date | None, str, Any, str, int]]
    campaigns: tuple[Campaign, ...] = ()
    events: tuple[Event, ...] = ()


def book_to_bytes(book: DayBook, catalog: Catalog) -> bytes:
    arrays, series = {}, {}
    for indicator, indicator_day in book.indicator_days.items():
        keys = catalog.keys(indicator)
        used = np.flatnonzero(indicator_day.carries(indicator.values[0], len(keys)))
        series[indicator.name] = [(keys[number][0], list(keys[number][1:])) for number in used.tolist()]
        for slot, block in indicator_day.blocks.items():
            held = used[used < block.width]
            arrays[f"{indicator.name}.{slot}"] = np.vstack([block.values[:, held], block.present[held]])
    heading = _Heading(
        book.day, book.route, {name: beat[:2] for name, beat in book.beats.items()}, book.read_at, series
    )
    output = io.BytesIO()
    np.savez_compressed(
        output, heading=np.frombuffer(msgspec.json.encode(heading), np.uint8), allow_pickle=False, **arrays
    )
    return seal(output.getvalue())


def book_from_bytes(data: bytes, catalog: Catalog, summed: tuple[Field, ...] = ()) -> DayBook:
    with np.load(io.BytesIO(unseal(data)), allow_pickle=False) as archive:
        arrays = dict(archive.items())
    heading = msgspec.json.decode(arrays.pop("heading").tobytes(), type=_Heading)
    indicator_days = {}
    for name, keys in heading.series.items():
        indicator, blocks = INDICATORS[name].with_sums(summed), {}
        numbers = np.array([catalog.add_series(indicator, (offset, *ids)) for offset, ids in keys], np.int64)
        for member, packed in arrays.items():
            if member.startswith(f"{name}."):
                spread = np.zeros((len(indicator.values) + 1, numbers.max() + 1), np.int64)
                spread[:, numbers[: packed.shape[1]]] = packed
                block = blocks[int(member.partition(".")[2])] = HourBlock(
                    spread[:-1].copy(), spread[-1].astype(np.uint32)
                )
                block.values.flags.writeable = block.present.flags.writeable = False
        indicator_days[indicator] = IndicatorDay(indicator, blocks)
    beats = {name: Beat(*beat) for name, beat in heading.beats.items()}
    return DayBook(heading.day, heading.route, indicator_days, beats, heading.read_at, is_remembered=True)


def dimensions_to_bytes(dimensions: Dimensions, kept: Collection[str] = ()) -> bytes:
    """Of the store list's other columns only those in `kept` are written, since one could hold anything."""
    stores = [
        replace(each, others={name: value for name, value in each.others.items() if name in kept})
        if each.others
        else each
        for each in dimensions.stores.values()
    ]
    targets = [
        (key.period if isinstance(key.period, date) else None, str(key.period), key.level, key.id, amount)
        for key, amount in dimensions.targets.items()
    ]
    campaigns = tuple(each for each in dimensions.occasions if isinstance(each, Campaign))
    events = tuple(each for each in dimensions.occasions if isinstance(each, Event))
    lists = _DimensionLists(stores, list(dimensions.channels.values()), targets, campaigns, events)
    return seal(msgspec.json.encode(lists))


def dimensions_from_bytes(data: bytes) -> Dimensions:
    stores, channels, targets, campaigns, events = msgspec.json.decode(unseal(data), type=_DimensionLists)
    keyed = {
        TargetKey(day or name, level, scope_id): amount for day, name, level, scope_id, amount in targets
    }
    return Dimensions(
        {each.id: each for each in stores}, {each.id: each for each in channels}, keyed, (*campaigns, *events)
    )


def seal(data: bytes) -> bytes:
    return hashlib.sha256(data).digest() + data


def unseal(sealed: bytes) -> bytes:
    if seal(data := sealed[_SEAL_BYTES:]) != sealed:
        raise ValueError("its checksum is wrong")
    return data
