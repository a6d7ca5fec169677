"""Dimensions as bytes. Any damage raises ValueError."""

import hashlib
from collections.abc import Collection
from dataclasses import replace
from datetime import date
from typing import Any, NamedTuple

import msgspec

from indicators.model.business import Campaign, Event
from indicators.model.dimensions import Channel, Closure, Dimensions, Store, TargetKey
from indicators.model.rates import Quote, Rates

# Part of the folder's name, so that a new format starts an empty cache.
VERSION = 3
_SEAL_BYTES = 32


class _DimensionLists(NamedTuple):
    stores: list[Store]
    channels: list[Channel]
    targets: list[tuple[date | None, str, Any, str, int]]
    campaigns: tuple[Campaign, ...] = ()
    events: tuple[Event, ...] = ()
    closures: tuple[Closure, ...] = ()
    quotes: tuple[Quote, ...] = ()


def dimensions_to_bytes(dimensions: Dimensions, kept: Collection[str] = ()) -> bytes:
    """Of the store list's other columns only those in `kept` are written, since one could hold anything."""
    kept = {*kept, *(each.scope for each in dimensions.closures)}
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
    lists = _DimensionLists(
        stores,
        list(dimensions.channels.values()),
        targets,
        campaigns,
        events,
        dimensions.closures,
        dimensions.rates.quotes,
    )
    return seal(msgspec.json.encode(lists))


def dimensions_from_bytes(data: bytes) -> Dimensions:
    stores, channels, targets, campaigns, events, closures, quotes = msgspec.json.decode(
        unseal(data), type=_DimensionLists
    )
    keyed = {
        TargetKey(day or name, level, scope_id): amount for day, name, level, scope_id, amount in targets
    }
    return Dimensions(
        {each.id: each for each in stores},
        {each.id: each for each in channels},
        keyed,
        (*campaigns, *events),
        closures=closures,
        rates=Rates(quotes),
    )


def seal(data: bytes) -> bytes:
    return hashlib.sha256(data).digest() + data


def unseal(sealed: bytes) -> bytes:
    if seal(data := sealed[_SEAL_BYTES:]) != sealed:
        raise ValueError("its checksum is wrong")
    return data
