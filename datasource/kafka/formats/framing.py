"""Finds the schema's id that comes with a message's key or value, before it or in a header."""

from collections.abc import Sequence
from typing import Literal
from uuid import UUID

from datasource.kafka.formats.envelopes import LARGEST_MESSAGE_BYTES, unreadable_message

Side = Literal["key", "value"]
Headers = Sequence[tuple[str, bytes | None]]

# By its first byte: a zero and an id, or a one and a GUID.
_FRAME_BYTES = {b"\0": 5, b"\1": 17}
_FOREIGN = unreadable_message(
    "the message has its schema's id in Apicurio's way: turn that serializer's headers off, "
    "and have it write Confluent's four-byte id"
)


def unframed(part: bytes | None, headers: Headers, side: Side) -> tuple[bytes | None, bytes | None]:
    """Its frame, if it has one, and the rest."""
    if part is None or len(part) > LARGEST_MESSAGE_BYTES:
        return None, part
    for name, header in headers:
        if name == f"__{side}_schema_id" and header and len(header) >= _FRAME_BYTES.get(header[:1], 99):
            length = _FRAME_BYTES[header[:1]]
            return header[:length], header[length:] + part
        if name.startswith(f"apicurio.{side}.") and name.endswith("Id"):
            return None, part if side == "key" or part.startswith(b"{") else _FOREIGN
    if len(part) <= 5 or part[0]:
        return None, part
    # No schema has the id 0: that is a binary number, or the first half of an id of eight bytes.
    if (frame := part[:5]) == b"\0\0\0\0\0":
        return None, part if side == "key" else _FOREIGN
    return frame, part[5:]


def identity_in(frame: bytes) -> str:
    return str(UUID(bytes=frame[1:]) if frame[0] else int.from_bytes(frame))
