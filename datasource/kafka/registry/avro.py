"""Reads Avro. Logical types are turned into JSON here, since fastavro's own are several times slower."""

import json
import secrets
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from io import BytesIO
from typing import Any

import fastavro

from datasource.kafka.envelopes import DELETED, MICROSECONDS_IN
from datasource.kafka.registry import logical
from datasource.kafka.registry.schemas import Schema

Convert = Callable[[Any], Any]

_UNITS: dict[str, int | Decimal] = {"millis": 1000, "micros": 1, "nanos": Decimal("0.001")}
# Flink's avro-confluent format writes a TIMESTAMP's wall clock as if it were an instant in UTC.
_FLINK = "org.apache.flink.avro.generated."
_PYTHON_TYPES = {
    **dict.fromkeys(("int", "long"), int),
    **dict.fromkeys(("float", "double"), float),
    **dict.fromkeys(("bytes", "fixed"), bytes),
    "record": dict,
}


class AvroReader:
    def __init__(self, schema: Schema) -> None:
        self._named: dict[str, Any] = {}
        for each in schema.references.values():
            fastavro.parse_schema(_bare(json.loads(each)), self._named)
        root: Any = fastavro.parse_schema(_bare(json.loads(schema.text)), self._named, expand=False)
        self._records: dict[str, list[tuple[str, Convert]]] = {}
        self._is_flinks = (
            isinstance(root, dict)
            and root.get("name", "").startswith(_FLINK)
            and "local-timestamp" not in schema.text
        )
        self._convert = self._converter(root)
        names = {each["name"] for each in root.get("fields", ())} if isinstance(root, dict) else set()
        self._is_change_log = bool(names & {"op", "__op", DELETED}) and "connect.name" in schema.text
        # Between the messages of a run, so that one which is too long or short cannot shift the others.
        self._mark = secrets.token_bytes(8)
        parts = [
            {"name": "value", "type": root["name"] if names else root},
            {"name": "mark", "type": {"type": "fixed", "name": "_Mark", "size": 8}},
        ]
        self._run = fastavro.parse_schema(
            {"type": "array", "items": {"type": "record", "name": "_Marked", "fields": parts}}, self._named
        )
        self._run = {"type": "record", "name": "_Run", "fields": [{"name": "run", "type": self._run}]}
        self._run = fastavro.parse_schema(self._run, dict(self._named))

    def read(self, payloads: Sequence[bytes]) -> list[Any]:
        """One call reads them all, as an array. It raises if any is malformed."""
        data = BytesIO()
        fastavro.schemaless_writer(data, "long", len(payloads))
        data.write(self._mark.join(payloads) + self._mark + b"\0")
        data.seek(0)
        found: Any = fastavro.schemaless_reader(data, self._run)
        if any(each["mark"] != self._mark for each in found["run"]) or data.read(1):
            raise ValueError("it has the wrong length")
        values = [each["value"] for each in found["run"]]
        values = list(map(self._convert, values)) if self._convert else values
        # That says that its times need no guessing.
        return (
            [{"schema": {"type": "avro"}, "payload": each} for each in values]
            if self._is_change_log
            else values
        )

    def _converter(self, schema: Any) -> Convert | None:
        """None if a value of it is fine as it is."""
        if isinstance(schema, list):
            by_type = {
                _PYTHON_TYPES.get(self._resolved(each)["type"]): self._converter(each) for each in schema
            }
            if not any(by_type.values()):
                return None
            return lambda value: convert(value) if (convert := by_type.get(type(value))) else value
        schema = self._resolved(schema)
        kind, meaning, connect = (
            schema["type"],
            schema.get("meaning", ""),
            schema.get("connect.name", schema.get("name")),
        )
        if connect == "io.debezium.data.VariableScaleDecimal":
            return lambda value: logical.decimal(value["value"], value["scale"])
        if kind == "record":
            return self._record(schema)
        if meaning == "decimal":
            return partial(logical.decimal, scale=int(schema.get("scale", 0)))
        if connect in MICROSECONDS_IN or meaning == "date":
            return partial(logical.wall_time, microseconds=MICROSECONDS_IN.get(connect, 86_400_000_000))
        if "timestamp-" in meaning:
            spell = logical.wall_time if meaning.startswith("local") or self._is_flinks else logical.instant
            return partial(spell, microseconds=_UNITS[meaning.rpartition("-")[2]])
        return logical.finite if kind in ("float", "double") else None

    def _record(self, schema: Any) -> Convert:
        if (name := schema["name"]) not in self._records:
            # A record may hold itself.
            self._records[name] = []
            self._records[name] += [
                (each["name"], own) for each in schema["fields"] if (own := self._converter(each["type"]))
            ]
        fields = self._records[name]

        def convert(record: dict[str, Any]) -> dict[str, Any]:
            for field, own in fields:
                record[field] = own(record[field])
            return record

        return convert

    def _resolved(self, schema: Any) -> Any:
        return self._named.get(schema, {"type": schema}) if isinstance(schema, str) else schema


def _bare(schema: Any) -> Any:
    """With `logicalType` under a name that fastavro does not act on."""
    if isinstance(schema, dict):
        return {"meaning" if name == "logicalType" else name: _bare(each) for name, each in schema.items()}
    return list(map(_bare, schema)) if isinstance(schema, list) else schema
