"""The one step between a registry's formats and JSON. A schema is fetched only when something needs it."""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, Protocol, TypeVar

import msgspec

from datasource.kafka.formats.envelopes import DELETED, MISFIT, Message, unreadable_message
from datasource.kafka.formats.framing import Side, identity_in, unframed
from datasource.kafka.formats.json_schema import JsonSchemaReader, has_named_types
from datasource.kafka.formats.schemas import Schema, Shelf, UnusableSchema, fetch_schema
from datasource.web import WebService
from indicators.language import _

# An older message is not about an open day, unless its key says so.
_RECENT_SECONDS = 2 * 86_400
_ASK_AGAIN_SECONDS = 60
# Past this many, a topic's keys are binary numbers that only look like ids.
_MOST_UNKNOWN_KEY_SCHEMAS = 5
_encode = msgspec.json.Encoder(decimal_format="number").encode
Reader = Callable[[Sequence[bytes]], list[bytes]]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Topic:
    name: str
    # Whether settings pick out some of its messages, so that others may have any schema.
    is_shared: bool = False
    # The names of its fields that hold an instant.
    times: frozenset[str] = frozenset()


class _Use(NamedTuple):
    topic: Topic
    side: Side
    frame: bytes


class _SchemaNeededError(Exception):
    pass


class _Format(Protocol):
    has_typed_times: bool

    def read(self, payloads: Sequence[bytes]) -> list[Any]: ...


class _Decoded:
    __slots__ = ("_read_key", "offset", "partition", "sent", "timestamp", "timestamp_type", "value")
    headers = ()

    def __init__(self, message: Message, value: bytes | None, read_key: Callable[[Message], bytes | None]):
        self.partition, self.offset, self.value = message.partition, message.offset, value
        self.timestamp, self.timestamp_type = message.timestamp, message.timestamp_type
        self.sent, self._read_key = message, read_key

    @property
    def key(self) -> bytes | None:
        """Most rows need none, so it is read only when asked for."""
        return self._read_key(self.sent)


class Codec:
    def __init__(
        self, registry: WebService | None, shelf: Shelf | None = None, currency: str | None = None
    ) -> None:
        self._registry, self._shelf, self._currency = registry, shelf, currency
        self._readers: dict[_Use, Reader] = {}
        # Why each could not be used, and when that was.
        self._unusable: dict[_Use, tuple[UnusableSchema, float]] = {}

    async def hand_over(
        self, topic: Topic, messages: Sequence[Message], handle: Callable[[Sequence[Message]], Result]
    ) -> Result:
        """Has them handled as JSON. If `handle` needs a key's schema, it is stopped and run again.

        A schema that is needed and cannot be had raises: no later message may pass one that is unread.
        """
        if self._registry is None:
            return handle(messages)
        fresh = time.monotonic() - _ASK_AGAIN_SECONDS
        self._unusable = {use: each for use, each in self._unusable.items() if each[1] > fresh}
        decoded = None
        while True:
            try:
                decoded = decoded or self._decoded(topic, messages)
                return handle(decoded)
            except _SchemaNeededError as needed:
                use = needed.args[0]
            try:
                self._readers[use] = await asyncio.to_thread(self._load, self._registry, use)
            except UnusableSchema as problem:
                self._unusable[use] = problem, time.monotonic()

    def _decoded(self, topic: Topic, messages: Sequence[Message]) -> list[_Decoded]:
        values: list[bytes | None] = []
        parts = [unframed(each.value, each.headers, "value") for each in messages]
        for frame, group in groupby(parts, itemgetter(0)):
            run: list[Any] = [each[1] for each in group]
            if frame is None:
                values += run
            elif read := self._reader(use := _Use(topic, "value", frame)):
                values += _each(read, run)
            else:
                values += [self._pass_over(use, messages[len(values) : len(values) + len(run)])] * len(run)

        def read_key(message: Message) -> bytes | None:
            return self._key(topic, message)

        return [_Decoded(*each, read_key) for each in zip(messages, values, strict=True)]

    def _pass_over(self, use: _Use, messages: Sequence[Message]) -> bytes:
        written = max(each.timestamp for each in messages) / 1000
        if not use.topic.is_shared and written > time.time() - _RECENT_SECONDS:
            raise self._unusable.pop(use)[0]
        return unreadable_message(
            f"schema {identity_in(use.frame)} is not in the registry, or cannot be read"
        )

    def _key(self, topic: Topic, message: Message) -> bytes | None:
        """One that cannot be read stays as it is, and so still tells one row from another."""
        frame, rest = unframed(message.key, message.headers, "key")
        if frame is None or rest is None:
            return rest
        unknown = sum(each[:2] == (topic, "key") for each in self._unusable)
        use = _Use(topic, "key", frame)
        read = self._reader(use) if unknown < _MOST_UNKNOWN_KEY_SCHEMAS else self._readers.get(use)
        return found if read and (found := _each(read, [rest])[0]) != MISFIT else message.key

    def _reader(self, use: _Use) -> Reader | None:
        if use not in self._readers and use not in self._unusable:
            raise _SchemaNeededError(use)
        return self._readers.get(use)

    def _load(self, registry: WebService, use: _Use) -> Reader:
        identity = identity_in(use.frame)
        schema = fetch_schema(registry, identity, f"{use.topic.name}-{use.side}", self._shelf)
        try:
            return _reader_of(schema, use.topic, self._currency)
        except Exception:
            # Each library has its own errors, and their text may quote the whole schema.
            raise UnusableSchema(
                _(
                    "The stream waits for schema {id}, which cannot be read as {kind}.",
                    id=identity,
                    kind=schema.kind[:20],
                )
            ) from None


def _reader_of(schema: Schema, topic: Topic, currency: str | None) -> Reader:
    """The libraries are slow to import, and most boards need neither."""
    form: _Format
    if schema.kind == "JSON":
        if not has_named_types(schema):
            return list
        form = JsonSchemaReader(schema)
    elif schema.kind == "PROTOBUF":
        from datasource.kafka.formats.protobuf import ProtobufReader

        form = ProtobufReader(schema, topic.times, currency)
    else:
        from datasource.kafka.formats.avro import AvroReader

        form = AvroReader(schema)
    if form.has_typed_times:
        return lambda payloads: list(map(_encode, map(_vouched_for, form.read(payloads))))
    return lambda payloads: list(map(_encode, form.read(payloads)))


def _vouched_for(value: Any) -> Any:
    """A change log's times are guessed at, unless it is seen to have had a schema."""
    is_change = isinstance(value, dict) and ("op" in value or "__op" in value or DELETED in value)
    return {"schema": {"type": "registered"}, "payload": value} if is_change else value


def _each(read: Reader, payloads: Sequence[bytes]) -> list[bytes]:
    """Halving finds the few that are malformed, and those are rejected later like any other."""
    try:
        return read(payloads)
    except Exception:
        half = len(payloads) // 2
        return _each(read, payloads[:half]) + _each(read, payloads[half:]) if half else [MISFIT]
