"""Builds a schema's compiled Protobuf files into descriptors, whatever they import."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from google.protobuf import descriptor_pool, timestamp_pb2, wrappers_pb2
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field
from google.protobuf.descriptor_pb2 import FileDescriptorProto as File

from datasource.kafka.formats.schemas import Schema, is_compiled

# Serializers leave well-known types out of a schema's references. These are the ones that can be figures.
# Each field's number is its place.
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
}


@dataclass(frozen=True)
class Descriptors:
    pool: Any
    # The schema's own file, as it was written.
    file: File
    # By a field's full name: its type, which no file defines. It is read as bytes, and passed over.
    undefined: dict[str, str]


def descriptors_of(schema: Schema) -> Descriptors:
    texts = [*filter(is_compiled, schema.references.values()), schema.text]
    own = [File.FromString(base64.b64decode(each)) for each in texts]
    defined = {name for file in own for name, _type in _types(file.package, file)}
    supplied = [File.FromString(each.DESCRIPTOR.serialized_pb) for each in (timestamp_pb2, wrappers_pb2)]
    supplied += map(_built_in, _BUILT_IN)
    files = [each for each in supplied if defined.isdisjoint(dict(_types(each.package, each)))] + own
    pool, known, undefined = descriptor_pool.DescriptorPool(), set[str](), dict[str, str]()
    for place, file in enumerate(files):
        types = dict(_types(file.package, file))
        if file is not own[-1] and not known.isdisjoint(types):
            # One file that is imported under two names.
            file, types = File(), {}
        known |= types.keys()
        file.name, file.dependency[:] = f"{place}.proto", [f"{each}.proto" for each in range(place)]
        for unneeded in ("public_dependency", "weak_dependency", "extension", "service"):
            file.ClearField(unneeded)
        for name, message in types.items():
            undefined |= _resolve_fields(name, message, known)
        pool.Add(file)
    return Descriptors(pool, own[-1], undefined)


def _types(scope: str, holder: Any) -> Iterator[tuple[str, Any]]:
    """The messages and enums in a file or a message, by their full names."""
    for each in holder.enum_type:
        yield f"{scope}.{each.name}".lstrip("."), each
    for each in holder.message_type if isinstance(holder, File) else holder.nested_type:
        yield (name := f"{scope}.{each.name}".lstrip(".")), each
        yield from _types(name, each)


def _resolve_fields(name: str, message: Any, known: set[str]) -> dict[str, str]:
    """A registry may give a type's name as it was written, to be looked for from the innermost scope out."""
    undefined, steps = {}, name.split(".")
    for field in (each for each in getattr(message, "field", ()) if each.type_name):
        message.ClearField("extension")
        scopes = [0] if field.type_name.startswith(".") else range(len(steps), -1, -1)
        meant = (".".join([*steps[:each], field.type_name.lstrip(".")]) for each in scopes)
        if found := next((each for each in meant if each in known), None):
            field.type_name = f".{found}"
        else:
            undefined[f"{name}.{field.name}"], field.type = field.type_name.lstrip("."), Field.TYPE_BYTES
            for unneeded in ("type_name", "default_value", "options"):
                field.ClearField(unneeded)
    return undefined


def _built_in(full_name: str) -> File:
    package, _dot, name = full_name.rpartition(".")
    file = File(package=package, syntax="proto3")
    message = file.message_type.add(name=name)
    for number, (field, kind) in enumerate(_BUILT_IN[full_name].items(), 1):
        message.field.add(name=field, number=number, type=kind, label=Field.LABEL_OPTIONAL)
    return file
