"""Reads Avro. Logical types are turned into JSON here, since fastavro's own are several times slower."""

import json
import secrets
from collections.abc import Sequence
from functools import partial
from io import BytesIO
from typing import Any

import fastavro

from datasource.kafka.formats import logical
from datasource.kafka.formats.logical import Convert, Writer
from datasource.kafka.formats.schemas import Schema

_APACHE_FLINK = "org.apache.flink.avro.generated"
_PLAIN: dict[str, Convert | None] = {
    **dict.fromkeys(("null", "boolean", "int", "long", "bytes", "string")),
    "float": logical.single,
    "double": logical.double,
}
# A type with only what fastavro needs to read it, and what then makes its value JSON, if anything must.
_Type = tuple[Any, Convert | None]


class AvroReader:
    def __init__(self, schema: Schema) -> None:
        root = json.loads(schema.text)
        self._writer, self._references = _writer_of(root, schema.text), dict[str, tuple[Any, str]]()
        self._named: dict[str, _Type] = {}
        self.has_typed_times = "connect.name" in schema.text or "timestamp-" in schema.text
        for each in schema.references.values():
            self._note_names(json.loads(each), "")
        wire, self._convert = self._type(root, "")
        # Between the messages of a run, so that one which is too long or short cannot shift the others.
        self._mark = secrets.token_bytes(8)
        marked = self._record({"value": wire, "mark": self._name({"type": "fixed", "size": 8})})
        self._run = fastavro.parse_schema(self._record({"run": {"type": "array", "items": marked}}))

    def read(self, payloads: Sequence[bytes]) -> list[Any]:
        """One call reads them all, as an array. It raises if any is malformed."""
        data = BytesIO()
        fastavro.schemaless_writer(data, "long", len(payloads))
        data.write(self._mark.join(payloads) + self._mark + b"\0")
        data.seek(0)
        found: Any = fastavro.schemaless_reader(data, self._run, handle_unicode_errors="replace")
        if any(each["mark"] != self._mark for each in found["run"]) or data.read(1):
            raise ValueError("it has the wrong length")
        values = [each["value"] for each in found["run"]]
        return list(map(self._convert, values)) if self._convert else values

    def _note_names(self, schema: Any, space: str) -> None:
        """A referenced type is read only if it is used."""
        if isinstance(schema, dict) and schema.get("type") in ("record", "error", "enum", "fixed"):
            self._references[name := _full_name(schema, space)] = schema, space
            space = name.rpartition(".")[0]
        for each in schema.values() if isinstance(schema, dict) else schema:
            if isinstance(each, dict | list):
                self._note_names(each, space)

    def _type(self, schema: Any, space: str) -> _Type:
        if isinstance(schema, list):
            return self._union([self._type(each, space) for each in schema])
        schema = {"type": schema} if isinstance(schema, str) else schema
        kind = schema["type"]
        if not isinstance(kind, str):
            return self._type(kind, space)
        if kind in _PLAIN:
            return kind, self._meaning(schema) or _PLAIN[kind]
        if kind == "array":
            return {"type": kind, "items": self._type(schema["items"], space)[0]}, None
        if kind == "map":
            values, convert = self._type(schema["values"], space)
            return {"type": kind, "values": values}, convert and logical.each_value(convert)
        if kind in ("record", "error", "enum", "fixed"):
            return self._named.get(name := _full_name(schema, space)) or self._define(schema, name)
        known = self._named.keys() | self._references.keys()
        name = f"{space}.{kind}" if f"{space}.{kind}" in known else kind
        return self._named.get(name) or self._type(*self._references[name])

    def _define(self, schema: Any, name: str) -> _Type:
        if schema["type"] in ("enum", "fixed"):
            wire = self._name({key: schema[key] for key in ("type", "symbols", "size") if key in schema})
            self._named[name] = wire["name"], self._meaning(schema)
            return wire, self._named[name][1]
        wire, converted = self._record({}), list[tuple[str, Convert]]()
        is_decimal = logical.DEBEZIUM_DECIMAL in (name, schema.get("connect.name"))
        # Named before its fields are read, since a record may hold itself.
        self._named[name] = wire["name"], _variable_decimal if is_decimal else logical.each_field(converted)
        for each in schema["fields"]:
            own, convert = self._type(each["type"], name.rpartition(".")[0])
            wire["fields"].append({"name": each["name"], "type": own})
            converted += [(each["name"], convert)] if convert else []
        return wire, self._named[name][1]

    def _union(self, branches: list[_Type]) -> _Type:
        """A record of one field is written as that field is, and its field's name says which branch came."""
        converters = [convert for wire, convert in branches if wire != "null"]
        if len(converters) < 2 or not any(converters):
            return [wire for wire, _convert in branches], next(iter(converters), None)
        by_name = {f"b{place}": convert for place, (_wire, convert) in enumerate(branches)}

        def convert(wrapped: dict[str, Any]) -> Any:
            name, value = wrapped.popitem()
            return own(value) if (own := by_name[name]) else value

        return [
            wire if wire == "null" else self._record({name: wire})
            for name, (wire, _convert) in zip(by_name, branches, strict=True)
        ], convert

    def _meaning(self, schema: Any) -> Convert | None:
        """As the specification has it, a logical type that does not suit its plain type is ignored."""
        kind, names = schema["type"], (schema.get("connect.name"), schema.get("logicalType"))
        if kind in ("bytes", "fixed") and "decimal" in names:
            return partial(logical.decimal, scale=int(schema.get("scale", 0)))
        times = (logical.time_converter(each, schema, self._writer) for each in names)
        return next(filter(None, times), None) if kind in ("int", "long") else None

    def _record(self, fields: dict[str, Any]) -> Any:
        return self._name({"type": "record", "fields": [{"name": a, "type": b} for a, b in fields.items()]})

    @staticmethod
    def _name(schema: dict[str, Any]) -> dict[str, Any]:
        return schema | {"name": f"t{secrets.token_hex(8)}"}


def _writer_of(root: Any, text: str) -> Writer:
    """Confluent's Flink keeps to the specification, in a namespace below Apache Flink's."""
    if "flink.version" in text:
        return Writer.CONFLUENT_FLINK
    names = [_full_name(each, "") for each in (root if isinstance(root, list) else [root]) if "name" in each]
    is_flinks = any(each.rpartition(".")[0] == _APACHE_FLINK for each in names)
    return Writer.ZONELESS if is_flinks and "local-timestamp" not in text else Writer.ANY


def _full_name(schema: Any, space: str) -> str:
    name, space = str(schema["name"]), schema.get("namespace", space)
    return f"{space}.{name}" if space and "." not in name else name


def _variable_decimal(value: Any) -> Any:
    return logical.decimal(value["value"], value["scale"])
