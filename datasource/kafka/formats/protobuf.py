"""Reads Protobuf by its compiled descriptor, with no generated code."""

import base64
import re
from collections.abc import Callable, Collection, Sequence
from decimal import Decimal
from functools import cache
from io import BytesIO
from operator import attrgetter
from typing import Any

import fastavro
from google.protobuf import message_factory
from google.protobuf.descriptor_pb2 import FieldDescriptorProto as Field

from datasource.kafka.formats import logical
from datasource.kafka.formats.logical import Convert, Writer
from datasource.kafka.formats.protobuf_files import descriptors_of
from datasource.kafka.formats.schemas import Schema, is_compiled

_MEANINGS: dict[str, Convert] = {
    "confluent.type.Decimal": lambda each: logical.decimal(each.value, each.scale),
    "google.type.Date": lambda each: f"{each.year:04}-{each.month:02}-{each.day:02}",
    "google.type.Decimal": lambda each: each.value or 0,
}
_PLAIN: dict[int, Convert] = {Field.TYPE_DOUBLE: logical.double, Field.TYPE_FLOAT: logical.single}
# An entry of the map in Confluent's option `field_meta`, as it is written.
_FLINK_WALL_CLOCK = b"\x0a\x0aflink.type\x12\x09timestamp"


class ProtobufReader:
    def __init__(self, schema: Schema, times: Collection[str], currency: str | None) -> None:
        """`times` are the names of fields that hold a time, for which zero is no value."""
        self._descriptors, self._times, self._currency = descriptors_of(schema), times, currency
        self._has_text_imports = not all(map(is_compiled, schema.references.values()))
        self.has_typed_times = b"flink.version" in base64.b64decode(schema.text)
        # That is what Kafka Connect calls a record that has no name. Nothing marks its others.
        is_connects = any(
            re.fullmatch(r"ConnectDefault\d*", each.name) for each in self._descriptors.file.message_type
        )
        self._writer = (
            Writer.CONFLUENT_FLINK if self.has_typed_times else Writer.ZONELESS if is_connects else Writer.ANY
        )
        self._messages: dict[str, Convert] = {}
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
        types, names = self._descriptors.file.message_type, [self._descriptors.file.package]
        for place in path:
            types, names = types[place].nested_type, [*names, types[place].name]
        descriptor = self._descriptors.pool.FindMessageTypeByName(".".join(filter(None, names)))
        parse, convert = message_factory.GetMessageClass(descriptor).FromString, self._message(descriptor)
        return lambda data: convert(parse(data))

    def _message(self, descriptor: Any) -> Convert:
        """A field that is not sent is null, unless it is a plain number or an enum: proto3 sends no zero."""
        if (name := descriptor.full_name) in self._messages:
            return self._messages[name]
        fields = [each for each in descriptor.fields if not each.is_repeated or _map_values(each)]
        names, converted = [each.name for each in fields], list[tuple[str, Convert]]()
        optional, each_field = (
            [each.name for each in fields if each.has_presence],
            logical.each_field(converted),
        )
        empty_is_null = [
            each.name
            for each in fields
            if not each.has_presence and (each.type == Field.TYPE_STRING or each.name in self._times)
        ]
        undefined = {
            each.name: logical.unreadable(self._why_undefined(kind))
            for each in fields
            if (kind := self._descriptors.undefined.get(each.full_name))
        }

        def convert(message: Any) -> Any:
            record = {each: getattr(message, each) for each in names}
            for each in optional:
                if not message.HasField(each):
                    record[each] = None
            for each in empty_is_null:
                record[each] = record[each] or None
            return each_field(record) | undefined if undefined else each_field(record)

        self._messages[name] = convert
        converted += [(each.name, own) for each in fields if (own := self._field(each))]
        return convert

    def _field(self, field: Any) -> Convert | None:
        if values := _map_values(field):
            each_value = logical.each_value(self._field(values) or (lambda each: each))
            return lambda entries: each_value({str(key): entries[key] for key in entries})
        if field.enum_type:
            names = {each.number: each.name for each in field.enum_type.values}
            return lambda number: names.get(number, number)
        if not (kind := field.message_type):
            return _PLAIN.get(field.type)
        is_marked = _FLINK_WALL_CLOCK in field.GetOptions().SerializeToString()
        marks = {"flink.type": "timestamp"} if is_marked else {}
        if spell := logical.time_converter(kind.full_name, marks, self._writer):
            # Some writers send an empty one for no time.
            return lambda each: spell(each.seconds * 10**9 + each.nanos) if each.seconds else None
        if kind.full_name == "google.type.Money":
            return self._money
        if re.fullmatch(r"google\.protobuf\.\w+Value", kind.full_name) and len(kind.fields) == 1:
            plain = self._field(kind.fields[0])
            return (lambda each: plain(each.value)) if plain else attrgetter("value")
        return _MEANINGS.get(kind.full_name) or self._message(kind)

    def _money(self, money: Any) -> Any:
        """For a business with no currency, the first one that is seen stands in."""
        if code := money.currency_code[:9].upper():
            self._currency = self._currency or code
            if code != self._currency:
                return logical.unreadable(f"is in {code}, and cannot be added to {self._currency}")
        return str(money.units + Decimal(money.nanos).scaleb(-9))

    def _why_undefined(self, kind: str) -> str:
        if self._has_text_imports:
            return f"is a {kind}, and the registry gives an import as text, not as ?format=serialized asks"
        return f"is a {kind}, which Salesdeck does not read or the registry does not give"


def _map_values(field: Any) -> Any:
    kind = field.message_type
    return kind.fields_by_name["value"] if kind and kind.GetOptions().map_entry else None
