"""The store, channel and target dimensions, from rows of a table or a file."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from datasource import values
from datasource.rows import Decoding
from indicators.calendar import Calendar
from indicators.dimensions import Channel, Dimensions, Group, Scope, Store

Record = Mapping[str, Any]
Item = TypeVar("Item")


@dataclass(frozen=True)
class DimensionSpec:
    name: str
    fields: tuple[str, ...]
    required: tuple[str, ...]


STORE_SPEC = DimensionSpec("store", ("id", "name", "region", "opened_on", "closed_on"), ("id",))
CHANNEL_SPEC = DimensionSpec("channel", ("id", "name", "channel_group", "delay_seconds"), ("id",))
TARGET_SPEC = DimensionSpec("target", ("period", "scope", "scope_id", "amount"), ("period", "amount"))
DIMENSION_SPECS = {spec.name: spec for spec in (STORE_SPEC, CHANNEL_SPEC, TARGET_SPEC)}


@dataclass(frozen=True)
class DimensionRows:
    source: str
    records: tuple[Record, ...]
    # Money as integers of 1/10,000.
    scaled: bool = False


def build_dimensions(found: Mapping[str, DimensionRows], decoding: Decoding) -> Dimensions:
    def items(spec: DimensionSpec, make: Callable[[Record], Item]) -> Iterable[Item]:
        rows = found.get(spec.name, DimensionRows("", ()))
        for record in rows.records:
            try:
                yield make(record)
            except ValueError as error:
                sample = ", ".join(str(value) for value in record.values() if value is not None)
                decoding.rejects.add(rows.source, str(error), sample, sample)

    scaled = TARGET_SPEC.name in found and found[TARGET_SPEC.name].scaled
    targets = items(TARGET_SPEC, lambda record: _day_target(record, decoding.calendar, scaled))
    return Dimensions(
        {store.id: store for store in items(STORE_SPEC, lambda record: _store(record, decoding.calendar))},
        {channel.id: channel for channel in items(CHANNEL_SPEC, _channel)},
        dict(target for target in targets if target),
    )


def _get(record: Record, field: str, convert: Callable[[Any], Item], *, required: bool = False) -> Any:
    raw = record.get(field)
    if raw in (None, "") and not required:
        return None
    try:
        return convert(raw)
    except ValueError as error:
        raise ValueError(f"{field} {error}") from None


def _store(record: Record, calendar: Calendar) -> Store:
    store_id = _get(record, "id", values.identifier, required=True)
    opened, closed = (
        _get(record, each, lambda raw: values.day(raw, calendar)) for each in ("opened_on", "closed_on")
    )
    return Store(store_id, _get(record, "name", str) or store_id, _get(record, "region", str), opened, closed)


def _channel(record: Record) -> Channel:
    channel_id = _get(record, "id", values.identifier, required=True)
    group = _get(record, "channel_group", _group) or Group.OTHER
    return Channel(
        channel_id,
        _get(record, "name", str) or channel_id,
        group,
        _get(record, "delay_seconds", values.count) or 0,
    )


def _group(raw: object) -> Group:
    if (name := str(raw).lower()) not in list(Group):
        raise ValueError("is neither online nor offline")
    return Group(name)


def _day_target(record: Record, calendar: Calendar, scaled: bool) -> tuple[Any, int] | None:
    """None for the targets of campaigns and single stores, which the overview does not show."""
    kind, scope_id = str(record.get("scope") or "chain").lower(), _get(record, "scope_id", str)
    scopes = {"chain": Scope(), "region": Scope(region=scope_id), "channel": Scope(channel=scope_id)}
    if kind == "store" or not str(record["period"])[:1].isdigit():
        return None
    if kind not in scopes or (kind != "chain" and not scope_id):
        raise ValueError("scope is not chain, or a region, channel or store with its scope_id")
    day = _get(record, "period", lambda raw: values.day(raw, calendar), required=True)
    return (day, scopes[kind]), _get(record, "amount", int if scaled else values.amount, required=True)
