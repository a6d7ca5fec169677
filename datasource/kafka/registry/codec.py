"""The one step between a registry's framing and JSON."""

import asyncio
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import msgspec

from datasource.kafka.envelopes import LARGEST_MESSAGE_BYTES, MISFIT
from datasource.kafka.messages import Message
from datasource.kafka.registry.schemas import Schema, Shelf, fetch_schema
from datasource.problem import Problem
from datasource.web import WebService
from indicators.language import _

# A zero, and then the schema's id.
_FRAME_BYTES = 5
_encode = msgspec.json.Encoder().encode
Reader = Callable[[Sequence[bytes]], list[bytes]]


class _Decoded:
    __slots__ = ("_codec", "_key", "offset", "partition", "timestamp", "timestamp_type", "value")

    def __init__(self, message: Message, value: bytes | None, codec: "Codec") -> None:
        self.partition, self.offset, self.value = message.partition, message.offset, value
        self.timestamp, self.timestamp_type = message.timestamp, message.timestamp_type
        self._key, self._codec = message.key, codec

    @property
    def key(self) -> bytes | None:
        """Most rows need none, so it is read only when asked for."""
        return self._codec.as_json([self._key])[0]


class Codec:
    def __init__(self, registry: WebService | None, shelf: Shelf | None = None) -> None:
        self._registry, self._shelf = registry, shelf
        self._readers: dict[bytes, Reader] = {}

    async def plain(self, messages: Sequence[Message]) -> Sequence[Message]:
        """A schema that cannot be had raises: no later message may pass one that is unread."""
        if self._registry is None:
            return messages
        values = [each.value for each in messages]
        frames = set(filter(None, map(_frame_of, (*values, *(each.key for each in messages)))))
        for frame in frames.difference(self._readers):
            self._readers[frame] = await asyncio.to_thread(self._load, self._registry, int.from_bytes(frame))
        if not frames:
            return messages
        return [_Decoded(*each, self) for each in zip(messages, self.as_json(values), strict=True)]

    def as_json(self, parts: Sequence[bytes | None]) -> list[bytes | None]:
        found: list[bytes | None] = []
        for frame, group in groupby(parts, _frame_of):
            run = list(group)
            found += (
                _each(self._readers[frame], [each[_FRAME_BYTES:] for each in run if each]) if frame else run
            )
        return found

    def _load(self, registry: WebService, number: int) -> Reader:
        schema = fetch_schema(registry, number, self._shelf)
        try:
            return _reader_of(schema)
        except Exception:
            # Each library has its own errors, and their text may quote the whole schema.
            text = _(
                "The stream waits for schema {id}, which cannot be read as {kind}.",
                id=number,
                kind=schema.kind[:20],
            )
            raise Problem(text, "schema") from None


def _frame_of(part: bytes | None) -> bytes | None:
    """A key that is a binary number also begins with zeros, but no schema has the id 0."""
    if part and part[0] == 0 and _FRAME_BYTES < len(part) <= LARGEST_MESSAGE_BYTES:
        return frame if (frame := part[:_FRAME_BYTES]) != b"\0\0\0\0\0" else None
    return None


def _reader_of(schema: Schema) -> Reader:
    """The libraries are slow to import, and most boards need neither."""
    read: Callable[[Sequence[bytes]], list[Any]]
    if schema.kind == "JSON":
        return list
    if schema.kind == "PROTOBUF":
        from datasource.kafka.registry.protobuf import ProtobufReader

        read = ProtobufReader(schema).read
    else:
        from datasource.kafka.registry.avro import AvroReader

        read = AvroReader(schema).read
    return lambda payloads: list(map(_encode, read(payloads)))


def _each(read: Reader, payloads: Sequence[bytes]) -> list[bytes]:
    """Halving finds the few that are malformed, and those are rejected later like any other."""
    try:
        return read(payloads)
    except Exception:
        half = len(payloads) // 2
        return _each(read, payloads[:half]) + _each(read, payloads[half:]) if half else [MISFIT]
