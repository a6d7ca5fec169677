"""What a schema's decimals and times mean, in whichever format it is written.

A time comes out as an instant, in epoch milliseconds, or as a wall clock's reading, in text with no offset.
"""

import base64
import math
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache, partial
from typing import Any

import numpy as np
from msgspec import Raw

from datasource.decode.layout import EPOCH

Convert = Callable[[Any], Any]

CONNECT_DECIMAL = "org.apache.kafka.connect.data.Decimal"
DEBEZIUM_DECIMAL = "io.debezium.data.VariableScaleDecimal"
PROTOBUF_TIMESTAMP = "google.protobuf.Timestamp"

_CONNECT_TIMESTAMP = "org.apache.kafka.connect.data.Timestamp"
_LONGEST_DECIMAL_BYTES = 32
_UNREADABLE = "(unreadable)"
_DAY, _MILLISECOND, _MICROSECOND, _NANOSECOND = 86_400 * 10**9, 10**6, 1000, 1
_AVRO_UNITS = {"millis": _MILLISECOND, "micros": _MICROSECOND, "nanos": _NANOSECOND}
# The nanoseconds in one unit of each type.
_INSTANTS = {PROTOBUF_TIMESTAMP: _NANOSECOND} | {f"timestamp-{name}": n for name, n in _AVRO_UNITS.items()}
_WALL_CLOCKS = {
    **dict.fromkeys(("date", "io.debezium.time.Date", "org.apache.kafka.connect.data.Date"), _DAY),
    **{f"local-timestamp-{name}": each for name, each in _AVRO_UNITS.items()},
    "io.debezium.time.Timestamp": _MILLISECOND,
    "io.debezium.time.MicroTimestamp": _MICROSECOND,
    "io.debezium.time.NanoTimestamp": _NANOSECOND,
    _CONNECT_TIMESTAMP: _MILLISECOND,
}


class Writer(Enum):
    """What made a schema, where that changes what its times mean."""

    ANY = auto()
    # Kafka Connect, and Apache Flink's Avro, put a wall clock in the type that others use for an instant.
    ZONELESS = auto()
    # It has one type for both in Protobuf and JSON Schema, and marks the wall clocks.
    CONFLUENT_FLINK = auto()


def time_converter(name: object, properties: Mapping[str, Any], writer: Writer) -> Convert | None:
    """For a number of the named type, if that is a type of time."""
    if not isinstance(name, str) or (unit := _INSTANTS.get(name) or _WALL_CLOCKS.get(name)) is None:
        return None
    if writer is Writer.CONFLUENT_FLINK and name in (_CONNECT_TIMESTAMP, PROTOBUF_TIMESTAMP):
        is_instant = properties.get("flink.type") != "timestamp"
    else:
        is_instant = name in _INSTANTS and writer is not Writer.ZONELESS
    return partial(_instant if is_instant else _wall_time, unit)


def json_converter(
    name: object, parameters: Mapping[str, Any], properties: Mapping[str, Any], writer: Writer
) -> Convert | None:
    """For one of Kafka Connect's named types in JSON. A value that is spelled some other way is left so."""
    if name == CONNECT_DECIMAL:
        return lambda raw: base64_decimal(raw, int(parameters["scale"])) if isinstance(raw, str) else raw
    if name == DEBEZIUM_DECIMAL:
        return lambda raw: base64_decimal(raw["value"], int(raw["scale"]))
    if spell := time_converter(name, properties, writer):
        return lambda raw: spell(int(raw)) if type(raw) in (int, Decimal) and abs(raw) < 2**63 else raw
    return None


def each_field(fields: Sequence[tuple[str, Convert]]) -> Convert:
    """It changes a record in place. A field that fails spoils only the rows that need it."""

    def convert(record: Any) -> Any:
        for name, own in fields if isinstance(record, dict) else ():
            if (value := record.get(name)) is not None:
                try:
                    record[name] = own(value)
                except (ValueError, ArithmeticError, LookupError, TypeError):
                    record[name] = unreadable("is not a value of its type in the schema")
        return record

    return convert


def each_value(convert: Convert) -> Convert:
    return lambda values: each_field([(name, convert) for name in values])(values)


def unreadable(why: str) -> list[str]:
    """In place of a field's value. `why` continues a sentence begun by its name."""
    return [_UNREADABLE, why]


def why_unreadable(value: object) -> str | None:
    is_marked = isinstance(value, list) and len(value) == 2 and value[0] == _UNREADABLE
    return str(value[1]) if is_marked and isinstance(value, list) else None


def decimal(data: bytes, scale: int) -> Raw | int:
    """As JSON, and exact: it never passes through a float."""
    return Raw(b"%de%d" % (_unscaled(data), -scale)) if scale else _unscaled(data)


def base64_decimal(text: str, scale: int) -> Decimal:
    try:
        if data := base64.b64decode(text, validate=True):
            return Decimal(f"{_unscaled(data)}E{-scale}")
    except ValueError:
        pass
    raise ValueError("a decimal is not in base64")


def double(number: float) -> float | str:
    """JSON would make one that is not finite null, which passes for a field that was left out."""
    return number if math.isfinite(number) else str(number)


def single(number: float) -> float | str:
    """In the fewest digits, as its writer would spell it in JSON: 12345.67, and not 12345.6699."""
    return double(float(str(np.float32(number))))


def _unscaled(data: bytes) -> int:
    if len(data) > _LONGEST_DECIMAL_BYTES:
        raise ValueError("a decimal is too long")
    return int.from_bytes(data, signed=True)


@lru_cache(4096)
def _wall_time(unit: int, count: int) -> str:
    return (EPOCH + timedelta(microseconds=count * unit // _MICROSECOND)).isoformat()


def _instant(unit: int, count: int) -> int:
    return count * unit // _MILLISECOND
