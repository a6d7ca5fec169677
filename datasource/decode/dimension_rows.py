"""Stores, channels, targets, closures and rates, from rows of a table or a file."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from typing import Any, TypeVar

from datasource.decode import values
from datasource.decode.rows import Decoding
from datasource.decode.store_calendar import CALENDAR_COLUMNS, calendar_of
from indicators.model.business import Campaign, Event
from indicators.model.calendar import Calendar
from indicators.model.currencies import currency_key, store_currencies
from indicators.model.dimensions import (
    OF_PRODUCT,
    REFIT,
    Channel,
    Closure,
    Dimensions,
    Group,
    ProductList,
    Store,
    TargetKey,
    attribute_name,
)
from indicators.model.holidays import country_code
from indicators.model.period import FiscalCalendar
from indicators.model.rates import Quote, Rates

Record = Mapping[str, Any]
Item = TypeVar("Item")
Key = TypeVar("Key")
Named = TypeVar("Named", Store, Channel)


@dataclass(frozen=True)
class DimensionSpec:
    name: str
    fields: tuple[str, ...]
    required: tuple[str, ...]


_STORE_DETAILS: dict[str, Callable[[Any], object]] = {
    "city": str,
    "latitude": partial(values.degrees, most=90),
    "longitude": partial(values.degrees, most=180),
    "opens_at": values.time_of_day,
    "closes_at": values.time_of_day,
    "manager": str,
    "phone": values.identifier,
}
# A campaign's name may be a number too, such as 618.
_DAY_LIKE = re.compile(r"\d{8,}|\d+[-/.]\d+[-/.]\d.*")

# Unlike its other fields, these are no attributes to filter and group by.
STORE_FIELDS = ("id", "name", "region", "opened_on", "closed_on", *_STORE_DETAILS)
STORE_SPEC = DimensionSpec("store", (*STORE_FIELDS, "currency", *CALENDAR_COLUMNS), ("id",))
CHANNEL_SPEC = DimensionSpec("channel", ("id", "name", "channel_group", "delay_seconds", "currency"), ("id",))
RATE_SPEC = DimensionSpec("rate", ("day", "currency", "rate"), ("day", "currency", "rate"))
CLOSURE_SPEC = DimensionSpec(
    "closure", ("first_day", "last_day", "scope", "scope_id", "reason"), ("first_day",)
)
TARGET_SPEC = DimensionSpec("target", ("period", "scope", "scope_id", "amount"), ("period", "amount"))
DIMENSION_SPECS = {
    spec.name: spec for spec in (STORE_SPEC, CHANNEL_SPEC, TARGET_SPEC, RATE_SPEC, CLOSURE_SPEC)
}
# A row with a `clock` time is an event, and any other is a campaign.
OCCASION_SPEC = DimensionSpec(
    "board_occasion", ("name", "day", "clock", "last_day", "paired_first_day"), ("name", "day")
)
UNIT_COST = "unit_cost"
PRODUCT_SPEC = DimensionSpec(
    "product", ("sku", "name", "brand", "category", "launched_on", UNIT_COST), ("sku",)
)
# These are too large to hold, and are joined in the database.
JOINED_SPECS = {
    "product": PRODUCT_SPEC,
    "member": DimensionSpec("member", ("id", "joined_on", "tier", "channel"), ("id",)),
    "warehouse": DimensionSpec("warehouse", ("id", "name", "kind", "region"), ("id",)),
}


@dataclass(frozen=True)
class DimensionRows:
    source: str
    records: tuple[Record, ...]
    # Money as integers of 1/10,000.
    scaled: bool = False


def build_dimensions(
    found: Mapping[str, DimensionRows],
    decoding: Decoding,
    fiscal: FiscalCalendar,
    *,
    is_converted: bool = False,
) -> Dimensions:
    """With `is_converted`, the lists' currencies are not those of the sales."""

    def reject(spec: DimensionSpec, record: Record, error: ValueError) -> None:
        # A manager's name and phone stay out of the logs.
        sample = ", ".join(
            str(value)
            for name, value in record.items()
            if value is not None and name in spec.fields and name not in ("manager", "phone")
        )
        decoding.rejects.add(found[spec.name].source, str(error), sample, sample)

    def items(spec: DimensionSpec, make: Callable[[Record], Item]) -> Iterable[Item]:
        for record in found[spec.name].records if spec.name in found else ():
            try:
                yield make(record)
            except ValueError as error:
                reject(spec, record, error)

    def by_key(
        spec: DimensionSpec,
        make: Callable[[Record], tuple[Key, Item]],
        shared: Callable[[Item, Item], Item | None],
    ) -> dict[Key, Item]:
        """Of rows that differ for one key, none is known to be the right one."""
        held: dict[Key, Item | None] = {}
        for record, (key, item) in items(spec, lambda record: (record, make(record))):
            if (before := held.setdefault(key, item)) != item:
                reject(spec, record, ValueError(f"another row for this {spec.name} differs from it"))
                held[key] = None if before is None else shared(before, item)
        return {key: item for key, item in held.items() if item is not None}

    def store(record: Record) -> Store:
        return _store(record, calendar, partial(reject, STORE_SPEC, record))

    scaled, calendar = TARGET_SPEC.name in found and found[TARGET_SPEC.name].scaled, decoding.calendar
    stores: dict[str, Store] = by_key(STORE_SPEC, lambda record: _by_id(store(record)), _in_common)
    currencies = {} if is_converted else store_currencies(stores.values())[1]
    refits = filter(None, items(STORE_SPEC, partial(_refit, calendar=calendar)))
    # Where a rate cannot be read or two differ, the one before must not pass for it.
    quotes = by_key(
        RATE_SPEC,
        lambda record: _quote(record, calendar, partial(reject, RATE_SPEC, record)),
        lambda one, _other: one._replace(value=Decimal(0)),
    )
    return Dimensions(
        stores | {each: replace(stores[each], currency=own) for each, own in currencies.items()},
        by_key(CHANNEL_SPEC, lambda record: _by_id(_channel(record, is_converted)), _in_common),
        by_key(
            TARGET_SPEC, lambda record: _target(record, calendar, fiscal, scaled), lambda _one, _other: None
        ),
        tuple(items(OCCASION_SPEC, partial(_occasion, calendar=calendar))),
        closures=(*items(CLOSURE_SPEC, partial(_closure, calendar=calendar)), *refits),
        rates=Rates(tuple(quotes.values())),
    )


def product_list(records: Sequence[Record], *, has_costs: bool = False) -> ProductList:
    """From all of its rows, or some."""
    names = dict.fromkeys(name for each in records for name in each if name not in PRODUCT_SPEC.fields)
    given = {OF_PRODUCT + name: [own for each in records if (own := each.get(name))] for name in names}
    shared = tuple(name for name, own in given.items() if len(set(own)) < len(own))
    return ProductList(tuple(given), shared, has_costs)


def _by_id(item: Named) -> tuple[str, Named]:
    return item.id, item


def _in_common(one: Named, other: Named) -> Named:
    common = {name: value for name, value in vars(one).items() if getattr(other, name) == value}
    if isinstance(one, Store) and isinstance(other, Store):
        common["others"] = dict(one.others.items() & other.others.items())
    return replace(type(one)(one.id, one.id), **common)


def _get(record: Record, field: str, convert: Callable[[Any], Item], *, required: bool = False) -> Any:
    raw = record.get(field)
    if raw in (None, "") and not required:
        return None
    try:
        return convert(raw)
    except ValueError as error:
        raise ValueError(f"{field} {error}") from None


def _store(record: Record, calendar: Calendar, reject: Callable[[ValueError], None]) -> Store:
    """A bad detail is left out alone: losing the whole row would take the store out of its region's total."""
    store_id, details = _get(record, "id", values.identifier, required=True), {}
    day = partial(values.day, calendar=calendar)
    converters: dict[str, Callable[[Any], object]] = {"region": _region, "opened_on": day, "closed_on": day}
    for field, convert in (converters | _STORE_DETAILS).items():
        try:
            details[field] = _get(record, field, convert)
        except ValueError as error:
            reject(error)
    others = {
        name: text
        for name, raw in record.items()
        if name not in STORE_FIELDS
        and isinstance(raw, str | int)
        and 0 < len(text := str(raw).strip()) <= values.LONGEST_ID
    }
    details |= calendar_of(others, reject)
    return Store(store_id, _get(record, "name", str) or store_id, **details, others=others)


def _region(raw: object) -> str | None:
    return str(raw).strip() or None


def _channel(record: Record, is_converted: bool) -> Channel:
    channel_id = _get(record, "id", values.identifier, required=True)
    group = _get(record, "channel_group", _group) or Group.OTHER
    return Channel(
        channel_id,
        _get(record, "name", str) or channel_id,
        group,
        _get(record, "delay_seconds", values.count) or 0,
        None if is_converted else _get(record, "currency", lambda raw: currency_key(str(raw))) or None,
    )


def _group(raw: object) -> Group:
    if (name := str(raw).strip().lower()) not in list(Group):
        raise ValueError("is neither online nor offline")
    return Group(name)


def _target(
    record: Record, calendar: Calendar, fiscal: FiscalCalendar, scaled: bool
) -> tuple[TargetKey, int]:
    level: Any = str(record.get("scope") or ("" if record.get("scope_id") else "chain")).lower()
    scope_id = "" if level == "chain" else _get(record, "scope_id", values.identifier)
    if level not in ("chain", "region", "channel", "store") or scope_id is None:
        raise ValueError("scope is not chain, or a region, channel or store with its scope_id")
    is_day = _DAY_LIKE.fullmatch(str(record["period"]))
    period = _get(
        record,
        "period",
        partial(values.day, calendar=calendar) if is_day else values.identifier,
        required=True,
    )
    if isinstance(period, str) and fiscal.lacks(period):
        raise ValueError(f"period {period} is not in the calendar")
    return TargetKey(period, level, scope_id), _get(
        record, "amount", int if scaled else values.amount, required=True
    )


def _quote(record: Record, calendar: Calendar, reject: Callable[[ValueError], None]) -> tuple[object, Quote]:
    """A file may also say what it is quoted in, and for how many units."""
    day = (
        record["day"]
        if record["day"] == date.min
        else _get(record, "day", partial(values.day, calendar=calendar), required=True)
    )
    currency, other = (
        currency_key(_get(record, "currency", values.identifier, required=True)),
        record.get("other"),
    )
    try:
        value, units = (_get(record, each, _rate, required=each == "rate") for each in ("rate", "units"))
    except ValueError as error:
        reject(error)
        value, units = Decimal(0), None
    return (day, currency, other), Quote(day, currency, value, units or Decimal(1), other)


def _rate(raw: object) -> Decimal:
    if not (value := values.number(raw)).is_finite() or not 1e-9 < value < 1e9:
        raise ValueError("is not a number above zero and below a billion")
    return value


def _closure(record: Record, calendar: Calendar) -> Closure:
    day = partial(values.day, calendar=calendar)
    first = _get(record, "first_day", day, required=True)
    last, own = _get(record, "last_day", day) or first, _get(record, "scope_id", values.identifier) or ""
    scope = attribute_name(str(record.get("scope") or ("" if own else "chain")))
    if last < first:
        raise ValueError("last_day is before first_day")
    if not scope or (scope != "chain" and not own):
        raise ValueError("scope is not chain, or an attribute of stores with its scope_id")
    if scope == "country":
        with suppress(ValueError):
            own = country_code(own)
    reason = str(record.get("reason") or "").strip()
    return Closure(first, last, "id" if scope == "store" else scope, own * (scope != "chain"), reason)


def _refit(record: Record, calendar: Calendar) -> Closure | None:
    """A store list in a file may have the dates of one. With no end, it is still going on."""
    if not record.get("refit_from"):
        return None
    days = {"first_day": record["refit_from"], "last_day": record.get("refit_to") or date(2900, 1, 1)}
    return _closure({**days, "scope": "id", "scope_id": record["id"], "reason": REFIT}, calendar)


def _occasion(record: Record, calendar: Calendar) -> Campaign | Event:
    day = partial(values.day, calendar=calendar)
    name, first = (
        _get(record, "name", values.identifier, required=True),
        _get(record, "day", day, required=True),
    )
    if (clock := _get(record, "clock", values.time_of_day)) is not None:
        return Event(name, datetime.combine(first, clock))
    return Campaign(
        name, first, _get(record, "last_day", day) or first, _get(record, "paired_first_day", day)
    )
