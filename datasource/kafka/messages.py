"""Reads one indicator's rows from its topic's JSON messages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Any

import msgspec
import numpy as np

from datasource.decode.layout import DATE, Layout
from datasource.decode.naming import Naming
from datasource.decode.rows import Decoding, Row, RowDecoder, beat_channel, decode_beat
from datasource.kafka.extraction import Extractor
from datasource.kafka.formats.envelopes import DELETED, LARGEST_MESSAGE_BYTES, Message
from datasource.kafka.formats.logical import why_unreadable
from datasource.kafka.legibility import RECENT, Legibility
from datasource.kafka.plain import PlainReader
from datasource.kafka.zone_check import Reading, ZoneCheck
from indicators.ledger.daybook import Beat
from indicators.ledger.ledger import Batch, stamp
from indicators.model.contract import HEARTBEAT, INDICATORS, Indicator, Kind

# How many of a batch's last rows have their times held against the clock.
_ROWS_TIMED = 100
_MILLISECONDS_IN = {Kind.DAY: 86_400_000, Kind.HOUR: 3_600_000, Kind.MINUTE: 60_000}


def _sent_key(message: Message) -> bytes | None:
    """Before any registry's schema has been used on it."""
    return getattr(message, "sent", message).key


@dataclass(frozen=True)
class _Parsed:
    """There is a message for each row."""

    messages: list[Message] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    deletes: set[int] = field(default_factory=set)
    moves: list[int] = field(default_factory=list)
    # Rows that have only the key of a message that could not be read, and why it could not.
    unread: dict[int, str] = field(default_factory=dict)
    # The first row after each truncation, and its time.
    truncations: list[tuple[int, int]] = field(default_factory=list)


def source_name(indicator: Indicator, naming: Naming) -> str:
    topic = naming.topic(indicator.name)
    is_shared = sum(naming.topic(name) == topic for name in INDICATORS) > 1
    return f"topic {topic}" + (f" ({indicator.name})" if is_shared else "")


class _TopicDecoder:
    def __init__(
        self, indicator: Indicator, decoding: Decoding, reading: Callable[[Layout], Reading]
    ) -> None:
        self._decoding, self._source = decoding, source_name(indicator, decoding.naming)
        self._layout = layout = decoding.naming.topic_layout(indicator.name)
        self._extractor, names = Extractor(indicator, layout), layout.row_fields(indicator)
        self.known = self._extractor.known
        self._paths = paths = [layout.field(name) for name in names]
        length = _MILLISECONDS_IN[indicator.period.kind] if indicator.period else 0
        self.zone_check = ZoneCheck(self._source, indicator.name, layout, reading, length)
        self._is_flat = not (
            layout.where or layout.decimal_scale or layout.constants or "." in "".join(paths)
        )
        self._key_length = len(indicator.key)
        self._bad_offsets: set[int] = set()
        # The last two mark a row that Debezium has flattened.
        spelled = {f"f{place}": path for place, path in enumerate([*paths, DELETED, "__op"])}
        shape = msgspec.defstruct(
            indicator.name, [(each, Any, None) for each in spelled], rename=spelled, gc=False
        )
        self._decode_flat = msgspec.json.Decoder(shape, float_hook=Decimal).decode

    @property
    def needs_keys(self) -> bool:
        """Only its Kafka key says which row an update replaces."""
        return self.known.is_log and self._extractor.lacks_old_rows

    @property
    def notices(self) -> list[str]:
        """A mistyped name for an optional field or in a filter rejects nothing, so it has to be pointed
        out.
        """
        extractor, where = self._extractor, self._layout.where
        if extractor.has_read and where and not extractor.has_matched:
            wanted = " and ".join(f"{path} = {value!r}" for path, value in where.items())
            return [f"No message in {self._source} has {wanted}."]
        if len(extractor.tables) > 1 and not where:
            tables = " and ".join(sorted(extractor.tables))
            return [f"The rows in {self._source} come from tables {tables}: choose one with `where`."]
        unseen = sorted(extractor.unseen) if extractor.has_matched else []
        return [f"No message in {self._source} has the field {name!r}." for name in unseen]

    def _begin(self, messages: Sequence[Message]) -> bool:
        """Whether their keys must be remembered. For speed, the two ends stand for the rest."""
        self.known.begin(messages[-1].timestamp)
        ends = [_sent_key(messages[0]), _sent_key(messages[-1])]
        if key := ends[0] or ends[1]:
            self._extractor.try_key(key)
        return any(map(self._extractor.to_remember, ends))

    def _parse(self, messages: Sequence[Message], remembers: bool) -> _Parsed:
        """Nearly all messages are whole flat rows, and these skip the general reader, which is far slower."""
        parsed = _Parsed()
        decode, as_row, key_length = self._decode_flat, msgspec.structs.astuple, self._key_length
        is_flat = self._is_flat and not self._extractor.unseen
        for message in messages:
            if is_flat and (value := message.value) and len(value) <= LARGEST_MESSAGE_BYTES:
                try:
                    row = as_row(decode(value))
                except (ValueError, ArithmeticError, RecursionError):
                    row = ()
                if row and row[-1] is None and row[-2] is None and None not in row[: key_length + 1]:
                    parsed.messages.append(message)
                    parsed.rows.append(row[:-2])
                    if remembers:
                        self.known.add(_sent_key(message), self._extractor.row_key(row))
                    continue
            self._parse_any(message, parsed)
        return parsed

    def _parse_any(self, message: Message, parsed: _Parsed) -> None:
        try:
            found = self._extractor.extract(_sent_key(message), lambda: message.key, message.value)
        except ValueError as error:
            if not (found := self._extractor.unread(_sent_key(message), lambda: message.key, str(error))):
                self._reject(message, str(error))
        for each in found:
            if each.is_truncation:
                parsed.truncations.append((len(parsed.rows), message.timestamp))
                continue
            if each.is_delete:
                parsed.deletes.add(len(parsed.rows))
            if each.fault:
                parsed.unread[len(parsed.rows)] = each.fault
            if each.is_move:
                parsed.moves.append(len(parsed.rows))
            parsed.messages.append(message)
            parsed.rows.append(each.row)

    def _reject_row(self, parsed: _Parsed, index: int, reason: str) -> None:
        """What went wrong first is the better reason."""
        values = zip(self._paths, parsed.rows[index] if parsed.rows else (), strict=False)
        earlier = (f"{path} {why}" for path, value in values if (why := why_unreadable(value)))
        self._reject(parsed.messages[index], parsed.unread.get(index) or next(earlier, reason))

    def _reject(self, message: Message, reason: str) -> None:
        sample = (message.key if message.value is None else message.value) or b""
        self._bad_offsets.add(message.offset)
        identity = (message.partition, message.offset, message.timestamp)
        self._decoding.rejects.add(self._source, reason, sample[:400].decode(errors="replace"), identity)


class SalesDecoder(_TopicDecoder):
    def __init__(
        self, indicator: Indicator, decoding: Decoding, holds: Callable[[date], bool] = lambda day: True
    ) -> None:
        rows = partial(RowDecoder, indicator, decoding, zoned_days=True)
        super().__init__(indicator, decoding, lambda layout: rows(layout).start_of)
        self._rows = rows(self._layout)
        self._rows.holds, self.legibility = holds, Legibility()
        is_plain = self._is_flat and self._layout.is_only_renamed
        self._plain = PlainReader(indicator, self._layout) if is_plain else None

    def decode(self, messages: Sequence[Message]) -> Batch:
        """Messages of one partition, in order."""
        plain = None if self._extractor.unseen else self._plain
        columns = plain.columns([each.value for each in messages]) if plain else None
        remembers = self._begin(messages)
        parsed = _Parsed(list(messages)) if columns else self._parse(messages, remembers)
        if columns and remembers:
            for message, row in zip(messages, zip(*columns[: self._key_length], strict=True), strict=True):
                self.known.add(_sent_key(message), row)
        times = np.array([message.timestamp for message in parsed.messages], np.int64)
        stamps = stamp(np.maximum(times, 0), messages[0].partition)
        first, truncated_at = parsed.truncations[-1] if parsed.truncations else (0, None)
        # Stamps are passed as row numbers, to tell afterwards which rows were kept.
        rows = np.arange(len(times))
        batch, faults = (
            self._rows.decode_columns(columns, (), rows)
            if columns
            else self._rows.decode(parsed.rows, parsed.deletes, rows)
        )
        self._decoding.rejects.accept(self._source, len(times) - len(faults))
        for index, reason in faults.items():
            self._reject_row(parsed, index, reason)
        self._note_times(parsed, columns)
        self._note_legibility(messages, parsed)
        rejected = [(block, key, int(stamps[row])) for block, key, row in batch.rejected if row >= first]
        assert batch.stamps is not None
        batch = batch.only(batch.stamps >= first) if first else batch
        assert batch.stamps is not None
        moved = np.isin(batch.stamps, parsed.moves) if parsed.moves else None
        return replace(
            batch, stamps=stamps[batch.stamps], moved=moved, rejected=rejected, truncated_at=truncated_at
        )

    def _note_times(self, parsed: _Parsed, columns: list[Any] | None) -> None:
        """Some writers send empty rows for hours that are still to come."""
        last = slice(-_ROWS_TIMED, None)
        own = [each[last] for each in columns] if columns else list(zip(*parsed.rows[last], strict=True))
        if own:
            dated = self._paths.index(self._layout.field(DATE)) if DATE in self._layout.fields else None
            times = own[0] if dated is None else zip(own[dated], own[0], strict=True)
            rows = zip(times, own[self._key_length], parsed.messages[last], strict=True)
            self.zone_check.note([(time, each.timestamp) for time, sales, each in rows if sales])

    def _note_legibility(self, messages: Sequence[Message], parsed: _Parsed) -> None:
        """Messages of other indicators in a shared topic count neither way."""
        bad, self._bad_offsets = self._bad_offsets, set()
        ours = bad.union(each.offset for each in parsed.messages) if bad else None
        own = parsed.messages if ours is None else [each for each in messages if each.offset in ours]
        self.legibility.note([(each.timestamp, each.offset in bad) for each in own[-RECENT:]])


class BeatDecoder(_TopicDecoder):
    def __init__(self, decoding: Decoding) -> None:
        super().__init__(
            HEARTBEAT, decoding, lambda layout: partial(layout.instant, calendar=decoding.calendar)
        )

    def decode(self, messages: Sequence[Message]) -> list[tuple[Message, str, Beat | None]]:
        """Each channel's beats in order. None removes the channel."""
        parsed, beats = self._parse(messages, self._begin(messages)), list[tuple[Message, str, Beat | None]]()
        for index, (message, row) in enumerate(zip(parsed.messages, parsed.rows, strict=True)):
            try:
                if index in parsed.deletes:
                    beats.append((message, beat_channel(row, self._layout), None))
                else:
                    beats.append((message, *decode_beat(row, self._decoding, self._layout)))
            except ValueError as error:
                self._reject_row(parsed, index, str(error))
        self._bad_offsets.clear()
        if parsed.rows:
            self.zone_check.note([(parsed.rows[-1][1], parsed.messages[-1].timestamp)])
        return beats
