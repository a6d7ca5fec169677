"""Reads JSON by its JSON Schema, in which Kafka Connect and Flink name the types of times and decimals."""

import json
from collections.abc import Sequence
from functools import reduce
from typing import Any

from datasource.kafka.formats import logical
from datasource.kafka.formats.envelopes import read_json
from datasource.kafka.formats.logical import Convert, Writer
from datasource.kafka.formats.schemas import Schema

_NAMED_TYPES = ("org.apache.kafka.connect.data.", "io.debezium.")


def has_named_types(schema: Schema) -> bool:
    """If not, its messages are plain JSON already."""
    return any(name in text for name in _NAMED_TYPES for text in (schema.text, *schema.references.values()))


class JsonSchemaReader:
    has_typed_times = True

    def __init__(self, schema: Schema) -> None:
        self._writer = Writer.CONFLUENT_FLINK if "flink.version" in schema.text else Writer.ANY
        self._documents = {name: json.loads(text) for name, text in schema.references.items()}
        self._objects: dict[int, Convert] = {}
        root = json.loads(schema.text)
        self._convert = self._converter(root, root)

    def read(self, payloads: Sequence[bytes]) -> list[Any]:
        values = map(read_json, payloads)
        return list(map(self._convert, values) if self._convert else values)

    def _converter(self, schema: Any, document: Any) -> Convert | None:
        if not isinstance(schema, dict):
            return None
        parameters = schema.get("connect.parameters") or {}
        if named := logical.json_converter(schema.get("title"), parameters, schema, self._writer):
            return named
        if isinstance(target := schema.get("$ref"), str):
            name, _hash, path = target.partition("#")
            document = self._documents.get(name, {}) if name else document
            return self._converter(reduce(_step, filter(None, path.split("/")), document), document)
        if id(schema) not in self._objects:
            # An object may hold itself, so its converter is there before its parts are.
            fields, parts = list[tuple[str, Convert]](), list[Convert]()
            self._objects[id(schema)] = lambda value: reduce(lambda each, own: own(each), parts, value)
            for name, each in schema.get("properties", {}).items():
                fields += [(name, own)] if (own := self._converter(each, document)) else []
            # A converter leaves alone what is not of its type, so every branch's can be tried.
            branches = [each for key in ("oneOf", "anyOf", "allOf") for each in schema.get(key, ())]
            parts += filter(None, (self._converter(each, document) for each in branches))
            parts += [logical.each_field(fields)] if fields else []
            if values := self._converter(schema.get("additionalProperties"), document):
                parts.append(logical.each_value(values))
            if len(parts) < 2:
                del self._objects[id(schema)]
                return next(iter(parts), None)
        return self._objects[id(schema)]


def _step(schema: Any, name: str) -> Any:
    return schema.get(name) if isinstance(schema, dict) else None
