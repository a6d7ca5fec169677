"""Takes the rows out of Kafka Connect's, Debezium's, Canal's, Maxwell's and DTS's JSON."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any

import msgspec

from datasource.decode.layout import EPOCH

LARGEST_MESSAGE_BYTES = 1 << 20
# Debezium's flattening transform marks a deleted row with this field.
DELETED = "__deleted"
# In place of a message that its registered schema does not describe.
MISFIT = b"(not as its schema says)"

Record = Mapping[str, Any]

_decode = msgspec.json.Decoder(dict[str, Any], float_hook=Decimal).decode
_LONGEST_DECIMAL_BYTES = 32
MICROSECONDS_IN: dict[str, int | Decimal] = {
    "io.debezium.time.Date": 86_400_000_000,
    "org.apache.kafka.connect.data.Date": 86_400_000_000,
    "io.debezium.time.Timestamp": 1000,
    "io.debezium.time.MicroTimestamp": 1,
    "io.debezium.time.NanoTimestamp": Decimal("0.001"),
    "org.apache.kafka.connect.data.Timestamp": 1000,
}
_MAXWELL_NEWS = ("bootstrap-", "table-", "database-")
# Whether each of DTS's operations removes its row. The first half of a split update does, until the second.
_DTS_REMOVES = {
    **dict.fromkeys(["ins", "insert", "init", "upd", "update", "update after"], False),
    **dict.fromkeys(["del", "delete", "update before"], True),
}


@dataclass(frozen=True)
class RowChange:
    """A row as it was and as it is. None is no row, or none that the message tells of."""

    before: Record | None
    after: Record | None


@dataclass(frozen=True)
class Opened:
    changes: list[RowChange]
    # The message without Connect's wrapping, and then with it.
    outer: tuple[Record, ...]
    kind: str = "plain"
    # The database table that changed.
    table: str = ""
    has_schema: bool = False
    is_truncation: bool = False


def open_message(value: bytes) -> Opened:
    """A ValueError's text is a clause that says why the message cannot be read."""
    document = read_json(value)
    try:
        return _open(document)
    except (TypeError, KeyError, AttributeError, ArithmeticError, RecursionError):
        raise ValueError("the message's envelope is malformed") from None


def read_json(value: bytes) -> dict[str, Any]:
    if len(value) > LARGEST_MESSAGE_BYTES:
        raise ValueError(f"the message is larger than {LARGEST_MESSAGE_BYTES:,} bytes")
    try:
        return _decode(value)
    except (ValueError, ArithmeticError, RecursionError):
        raise ValueError(_why_not_json(value)) from None


def base64_decimal(text: str, scale: int) -> Decimal:
    try:
        data = base64.b64decode(text, validate=True)
    except ValueError:
        data = b""
    if not 0 < len(data) <= _LONGEST_DECIMAL_BYTES:
        raise ValueError("a decimal is not in base64")
    return Decimal(f"{int.from_bytes(data, signed=True)}E{-scale}")


def _why_not_json(value: bytes) -> str:
    if value == MISFIT:
        return "the message does not fit its schema"
    if value.startswith(b"\0") and len(value) > 5:
        return "the message has schema-registry framing: set kafka.schema_registry"
    if not value.lstrip().startswith((b"{", b"[")) and any(
        byte < 9 or 13 < byte < 32 for byte in value[:200]
    ):
        return "the message is binary, and Avro or Protobuf is read only with a schema registry's framing"
    return "the message is not a valid JSON object"


def _open(document: dict[str, Any]) -> Opened:
    payload, schema = document, None
    if document.keys() == {"schema", "payload"}:
        schema = document["schema"]
        payload = _typed(document["payload"], schema) if schema else document["payload"]
        if payload is None:
            return Opened([RowChange({}, None)], (), "connect", has_schema=True)
    outer, kind, data = (payload, {"payload": payload}), payload.get("type"), payload.get("data")
    if payload.get("op") in ("c", "r", "u", "d", "t") and (
        payload["op"] == "t" or payload.keys() & {"before", "after"}
    ):
        table = _table(payload.get("source") or {})
        if payload["op"] == "t":
            return Opened([], outer, "debezium", table, is_truncation=True)
        before, after = _record(payload.get("before")), _record(payload.get("after"))
        change = RowChange(before or {}, None) if payload["op"] == "d" else RowChange(before, after or {})
        return Opened([change], outer, "debezium", table, bool(schema))
    if "isDdl" in payload or (isinstance(data, list) and kind in ("INSERT", "UPDATE", "DELETE")):
        # Some writers of Canal's format put a deleted row in `old` alone.
        rows = data or (payload.get("old") if kind == "DELETE" else None) or ()
        olds = payload.get("old") or [None] * len(rows)
        changes = [_changed(row, old, kind == "DELETE") for row, old in zip(rows, olds, strict=False)]
        return Opened(changes, outer, "canal", _table(payload), is_truncation=kind == "TRUNCATE")
    if isinstance(meta := payload.get("meta", payload), dict) and isinstance(meta.get("op"), str):  # noqa: SIM102
        if isinstance(data, dict) or meta["op"].lower() == "truncate":
            return _open_dts(payload, meta, outer)
    if isinstance(data, dict) and kind in ("insert", "update", "delete", "bootstrap-insert"):
        return Opened(
            [_changed(data, payload.get("old"), kind == "delete")], outer, "maxwell", _table(payload)
        )
    if "database" in payload and str(kind).startswith(_MAXWELL_NEWS):
        return Opened([], outer, "maxwell")
    change = _changed(payload, None, payload.get(DELETED) in ("true", True))
    is_flattened = DELETED in payload or "__op" in payload
    return Opened(
        [change],
        outer,
        "debezium" if is_flattened else "connect" if schema else "plain",
        has_schema=bool(schema),
    )


def _open_dts(payload: Record, meta: Record, outer: tuple[Record, ...]) -> Opened:
    """An update's `data` has the fields that changed, and its `key` the row as it was."""
    operation, table = meta["op"].lower(), _table(meta)
    if operation == "truncate":
        return Opened([], outer, "dts", table, is_truncation=True)
    if operation not in _DTS_REMOVES:
        raise ValueError(f"the message's operation {operation[:20]!r} is not known")
    old = payload.get("key") or {}
    # Settings may name a field by its path in the message.
    before, row = ({**each, "data": each} for each in (old, old | payload["data"]))
    change = RowChange(row, None) if _DTS_REMOVES[operation] else RowChange(before if old else None, row)
    return Opened([change], outer, "dts", table)


def _changed(row: Any, old: Any, is_delete: bool) -> RowChange:
    """`old` has only the fields that changed."""
    return RowChange({**row}, None) if is_delete else RowChange({**row, **old} if old else None, {**row})


def _record(row: Any) -> Record | None:
    return None if row is None else {**row}


def _table(source: Record) -> str:
    return str(source.get("table") or "")


def _typed(value: Any, schema: Record) -> Any:
    """Connect's logical types as Python's."""
    name = schema.get("name")
    if value is None:
        return None
    if name == "org.apache.kafka.connect.data.Decimal" and isinstance(value, str):
        return base64_decimal(value, int(schema["parameters"]["scale"]))
    if name == "io.debezium.data.VariableScaleDecimal":
        return base64_decimal(value["value"], int(value["scale"]))
    if name in MICROSECONDS_IN and type(value) is int:
        # A DATETIME is written as if its wall clock were UTC, so it has no zone here either.
        return EPOCH + timedelta(microseconds=int(value * MICROSECONDS_IN[name]))
    if schema.get("type") == "struct":
        return value | {
            each["field"]: _typed(value[each["field"]], each)
            for each in schema["fields"]
            if each["field"] in value
        }
    return value
