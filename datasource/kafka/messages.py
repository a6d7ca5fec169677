"""Reads one topic's JSON messages as rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Protocol

import msgspec
import numpy as np

from datasource import values
from datasource.rows import Decoding, Row, RowDecoder, decode_beat
from indicators.contract import HEARTBEAT, Indicator
from indicators.daybook import Beat
from indicators.ledger import Batch, stamp

LARGEST_MESSAGE_BYTES = 64 * 1024
_UNREADABLE = (ValueError, ArithmeticError, RecursionError)


class Message(Protocol):
    partition: int
    offset: int
    timestamp: int
    timestamp_type: int
    key: bytes | None
    value: bytes | None


@dataclass(frozen=True)
class _Parsed:
    messages: list[Message]
    rows: list[Row]
    deletes: set[int]


class _TopicDecoder:
    def __init__(self, indicator: Indicator, decoding: Decoding) -> None:
        self.topic = decoding.naming.topic(indicator.name)
        self._decoding, self._key_length = decoding, len(indicator.key)
        names = decoding.naming.of(indicator.name)
        shape = msgspec.defstruct(
            indicator.name,
            [(each.name, Any, None) for each in indicator.fields],
            rename={each.name: names.field(each.name) for each in indicator.fields},
            gc=False,
        )
        self._decode = msgspec.json.Decoder(shape, float_hook=Decimal).decode
        self._no_values = (None,) * len(indicator.values)
        self._unseen = {names.fields[each.name] for each in indicator.values[1:] if each.name in names.fields}
        self._has_read = False

    @property
    def notices(self) -> list[str]:
        """A mistyped name for an optional field rejects nothing, so it has to be pointed out."""
        unseen = sorted(self._unseen) if self._has_read else []
        return [f"No message in topic {self.topic} has the field {name!r}." for name in unseen]

    def _parse(self, messages: Sequence[Message]) -> _Parsed:
        parsed = _Parsed([], [], set())
        decode, as_row, key_length = self._decode, msgspec.structs.astuple, self._key_length
        for message in messages:
            try:
                if (value := message.value) is None:
                    row = as_row(decode(message.key or b""))[:key_length] + self._no_values
                    parsed.deletes.add(len(parsed.rows))
                elif len(value) > LARGEST_MESSAGE_BYTES:
                    self._reject(message, f"the message is larger than {LARGEST_MESSAGE_BYTES:,} bytes")
                    continue
                else:
                    row = as_row(decode(value))
                    if row[0] is None or row[key_length - 1] is None:
                        row = self._complete_from_key(row, message.key)
                    if self._unseen:
                        self._has_read = True
                        self._unseen -= msgspec.json.decode(value, type=dict[str, msgspec.Raw]).keys()
            except _UNREADABLE:
                self._reject(message, "the message is not a valid JSON object")
                continue
            parsed.messages.append(message)
            parsed.rows.append(row)
        return parsed

    def _complete_from_key(self, row: tuple[Any, ...], key: bytes | None) -> tuple[Any, ...]:
        """Flink can be told to leave the key's fields out of the value."""
        if not key or not key.startswith(b"{"):
            return row
        from_key = msgspec.structs.astuple(self._decode(key))[: self._key_length]
        merged = (other if own is None else own for own, other in zip(row, from_key, strict=False))
        return (*merged, *row[self._key_length :])

    def _reject(self, message: Message, reason: str) -> None:
        sample = (message.key if message.value is None else message.value) or b""
        identity = (message.partition, message.offset, message.timestamp)
        self._decoding.rejects.add(
            f"topic {self.topic}", reason, sample[:400].decode(errors="replace"), identity
        )


class SalesDecoder(_TopicDecoder):
    def __init__(self, indicator: Indicator, decoding: Decoding) -> None:
        super().__init__(indicator, decoding)
        self._rows = RowDecoder(indicator, decoding)

    def decode(self, messages: Sequence[Message]) -> Batch:
        """Messages of one partition, in order."""
        parsed = self._parse(messages)
        times = np.array([message.timestamp for message in parsed.messages], np.int64)
        batch, faults = self._rows.decode(parsed.rows, parsed.deletes, stamp(times, messages[0].partition))
        self._decoding.rejects.accept(f"topic {self.topic}", len(parsed.rows) - len(faults))
        for index, reason in faults.items():
            self._reject(parsed.messages[index], reason)
        return batch


class BeatDecoder(_TopicDecoder):
    def __init__(self, decoding: Decoding) -> None:
        super().__init__(HEARTBEAT, decoding)

    def decode(self, messages: Sequence[Message]) -> Iterator[tuple[str, Beat | None]]:
        """Each channel's beats in order. None removes the channel."""
        parsed = self._parse(messages)
        for index, row in enumerate(parsed.rows):
            try:
                yield (
                    (values.identifier(row[0]), None)
                    if index in parsed.deletes
                    else decode_beat(row, self._decoding)
                )
            except ValueError as error:
                self._reject(parsed.messages[index], str(error))
