"""Reads Protobuf by its compiled descriptor, with no generated code."""

import base64
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache
from io import BytesIO
from typing import Any

import fastavro
from google.protobuf import (
    any_pb2,
    descriptor_pb2,
    descriptor_pool,
    duration_pb2,
    empty_pb2,
    message_factory,
    struct_pb2,
    timestamp_pb2,
    wrappers_pb2,
)
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorProto as File

from datasource.kafka.registry import logical
from datasource.kafka.registry.schemas import Schema

Convert = Callable[[Any], Any]

_GOOGLES = (descriptor_pb2, any_pb2, duration_pb2, empty_pb2, struct_pb2, timestamp_pb2, wrappers_pb2)
# A registry leaves these out of a schema's references. Each field's number is its place.
_BUILT_IN: dict[str, dict[str, Any]] = {
    "confluent.type.Decimal": {
        "value": Field.TYPE_BYTES,
        "precision": Field.TYPE_UINT32,
        "scale": Field.TYPE_INT32,
    },
    "google.type.Date": {"year": Field.TYPE_INT32, "month": Field.TYPE_INT32, "day": Field.TYPE_INT32},
    "google.type.Decimal": {"value": Field.TYPE_STRING},
    "google.type.Money": {
        "currency_code": Field.TYPE_STRING,
        "units": Field.TYPE_INT64,
        "nanos": Field.TYPE_INT32,
    },
    "google.type.TimeOfDay": dict.fromkeys(("hours", "minutes", "seconds", "nanos"), Field.TYPE_INT32),
}
_MEANINGS: dict[str, Convert] = {
    "confluent.type.Decimal": lambda each: logical.decimal(each.value, each.scale),
    "google.protobuf.Timestamp": lambda each: each.seconds * 1000 + each.nanos // 1_000_000,
    "google.type.Date": lambda each: f"{each.year:04}-{each.month:02}-{each.day:02}",
    "google.type.Decimal": lambda each: each.value,
    "google.type.Money": lambda each: str(each.units + Decimal(each.nanos).scaleb(-9)),
}


class ProtobufReader:
    def __init__(self, schema: Schema) -> None:
        pool, named = descriptor_pool.DescriptorPool(), {**schema.references, "schema.proto": schema.text}
        files = [File.FromString(each.DESCRIPTOR.serialized_pb) for each in _GOOGLES]
        own = {name: File.FromString(base64.b64decode(text, validate=True)) for name, text in named.items()}
        defined = {f"{file.package}.{each.name}" for file in own.values() for each in file.message_type}
        files += [_built_in(each) for each in _BUILT_IN if each not in defined]
        for name, file in own.items():
            if all(name != each.name for each in files):
                # What is not among these holds only options, which reading does not need.
                file.name, file.dependency[:], file.public_dependency[:] = (
                    name,
                    [each.name for each in files],
                    [],
                )
                files.append(file)
        for file in files:
            pool.Add(file)
        self._pool, self._file = pool, files[-1]
        self._reader_at = cache(self._reader)

    def read(self, payloads: Sequence[bytes]) -> list[Any]:
        """Each begins with the place of its type in the file, which is usually the first."""
        first = self._reader_at((0,))
        return [first(each[1:]) if each[0] == 0 else self._read_other(each) for each in payloads]

    def _read_other(self, payload: bytes) -> Any:
        # The places are written as Avro writes its integers.
        data = BytesIO(payload)
        count: Any = fastavro.schemaless_reader(data, "int")
        path: Any = tuple(fastavro.schemaless_reader(data, "int") for _each in range(count))
        return self._reader_at(path)(data.read())

    def _reader(self, path: tuple[int, ...]) -> Callable[[bytes], Any]:
        types, names = self._file.message_type, [self._file.package]
        for place in path:
            types, names = types[place].nested_type, [*names, types[place].name]
        descriptor = self._pool.FindMessageTypeByName(".".join(filter(None, names)))
        parse, convert = message_factory.GetMessageClass(descriptor).FromString, _message(descriptor, {})
        return lambda data: convert(parse(data))


def _message(descriptor: Any, known: dict[str, Convert]) -> Convert:
    """In proto3 a plain field that is not sent is zero. Only one that is optional can be unknown."""
    if (name := descriptor.full_name) in _MEANINGS or name in known:
        return _MEANINGS.get(name) or known[name]
    if descriptor.file.name == wrappers_pb2.DESCRIPTOR.name:
        return lambda each: logical.finite(each.value) if isinstance(each.value, float) else each.value
    fields: list[tuple[str, bool, Convert | None]] = []

    def convert(message: Any) -> dict[str, Any]:
        return {
            field: own(getattr(message, field)) if own else getattr(message, field)
            for field, is_optional, own in fields
            if not is_optional or message.HasField(field)
        }

    known[name] = convert
    fields += [
        (each.name, each.has_presence, _field(each, known))
        for each in descriptor.fields
        if not each.is_repeated
    ]
    return convert


def _field(field: Any, known: dict[str, Convert]) -> Convert | None:
    if field.message_type:
        return _message(field.message_type, known)
    if field.enum_type:
        names = {each.number: each.name for each in field.enum_type.values}
        return lambda number: names.get(number, number)
    return logical.finite if field.type in (Field.TYPE_DOUBLE, Field.TYPE_FLOAT) else None


def _built_in(full_name: str) -> File:
    package, _dot, name = full_name.rpartition(".")
    file = File(name=f"{full_name}.proto", package=package, syntax="proto3")
    message = file.message_type.add(name=name)
    for number, (field, kind) in enumerate(_BUILT_IN[full_name].items(), 1):
        message.field.add(name=field, number=number, type=kind, label=Field.LABEL_OPTIONAL)
    return file
