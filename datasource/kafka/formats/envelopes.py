"""Takes the rows out of Kafka Connect's, Debezium's, Canal's, Maxwell's and DTS's JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Protocol

import msgspec

from datasource.kafka.formats import logical

LARGEST_MESSAGE_BYTES = 1 << 20
# Debezium's flattening transform marks a deleted row with this field.
DELETED = "__deleted"
_UNREADABLE = b"(unreadable) "

Record = Mapping[str, Any]

_decode = msgspec.json.Decoder(dict[str, Any], float_hook=Decimal).decode
_MAXWELL_NEWS = ("bootstrap-", "table-", "database-")
# Whether each of DTS's operations removes its row. The first half of a split update does, until the second.
_DTS_REMOVES = {
    **dict.fromkeys(["ins", "insert", "init", "upd", "update", "update after"], False),
    **dict.fromkeys(["del", "delete", "update before"], True),
}


class Message(Protocol):
    partition: int
    offset: int
    timestamp: int
    timestamp_type: int
    value: bytes | None

    @property
    def key(self) -> bytes | None: ...

    @property
    def headers(self) -> Sequence[tuple[str, bytes | None]]: ...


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
    # It shows that its change log does not say what a changed row was.
    lacks_old_row: bool = False

    @property
    def is_log(self) -> bool:
        return self.kind not in ("plain", "connect")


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


def unreadable_message(why: str) -> bytes:
    """In place of one that could not be turned into JSON."""
    return _UNREADABLE + why.encode()


MISFIT = unreadable_message("the message does not fit its schema")


def _why_not_json(value: bytes) -> str:
    if value.startswith(_UNREADABLE):
        return value.removeprefix(_UNREADABLE)[:200].decode(errors="replace")
    if value.startswith(b"\0") and len(value) > 5:
        return "the message has schema-registry framing: set kafka.schema_registry"
    if not value.lstrip().startswith((b"{", b"[")) and any(
        byte < 9 or 13 < byte < 32 for byte in value[:200]
    ):
        return "the message is binary, and Avro or Protobuf is read only through kafka.schema_registry"
    return "the message is not a valid JSON object"


def _open(document: dict[str, Any]) -> Opened:
    payload, schema = document, None
    if document.keys() == {"schema", "payload"}:
        schema = document["schema"]
        payload = document["payload"]
        payload = convert(payload) if schema and payload and (convert := _converter(schema)) else payload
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
        is_blind = payload["op"] == "u" and not before
        return Opened([change], outer, "debezium", table, bool(schema), lacks_old_row=is_blind)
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
        lacks_old_row=is_flattened,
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
    return Opened([change], outer, "dts", table, lacks_old_row=operation in ("upd", "update") and not old)


def _changed(row: Any, old: Any, is_delete: bool) -> RowChange:
    """`old` has only the fields that changed."""
    return RowChange({**row}, None) if is_delete else RowChange({**row, **old} if old else None, {**row})


def _record(row: Any) -> Record | None:
    return None if row is None else {**row}


def _table(source: Record) -> str:
    return str(source.get("table") or "")


def _converter(schema: Record) -> logical.Convert | None:
    """For the schema that Kafka Connect sends inside a JSON message."""
    if "name" in schema and (
        named := logical.json_converter(schema["name"], schema.get("parameters", {}), {}, logical.Writer.ANY)
    ):
        return named
    if "values" in schema:
        return (values := _converter(schema["values"])) and logical.each_value(values)
    fields = [(each["field"], own) for each in schema.get("fields", ()) if (own := _converter(each))]
    return logical.each_field(fields) if fields else None
