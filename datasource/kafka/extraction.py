"""Finds one indicator's rows in a message of any shape: nested, enveloped, or shared with other
indicators.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any

from datasource.decode.layout import DATE, EPOCH, Layout
from datasource.decode.rows import Row
from datasource.kafka.formats.envelopes import Opened, Record, RowChange, open_message
from datasource.kafka.formats.logical import base64_decimal, why_unreadable
from datasource.kafka.known_rows import KnownRows, RowKey
from indicators.model.contract import Indicator, Kind

_MISSING: Any = object()
_TIMES = (Kind.DAY, Kind.HOUR, Kind.MINUTE, Kind.INSTANT)
# 1997 to 2243.
_EPOCH_DAYS = range(10_000, 100_000)
_MILLISECONDS, _MICROSECONDS, _NANOSECONDS = (range(10**power, 10 ** (power + 3)) for power in (11, 14, 17))
_SHARED_KEY = "a delete's Kafka key has had several rows, so it does not say which one is gone"
_BASE64 = re.compile(r"[A-Za-z][A-Za-z0-9+/]{1,43}={0,2}")


@dataclass(frozen=True)
class Extracted:
    row: Row
    is_delete: bool = False
    # A delete whose row has gone to another key in the same message.
    is_move: bool = False
    is_truncation: bool = False
    # Why nobody knows what became of the row, which then has only its key.
    fault: str = ""


class Extractor:
    def __init__(self, indicator: Indicator, layout: Layout) -> None:
        self._layout, self._names = layout, layout.row_fields(indicator)
        self._kinds = {each.name: each.kind for each in indicator.fields} | {DATE: Kind.DAY}
        key = {DATE, *(each.name for each in indicator.key)} - layout.constants.keys()
        self._key_places = [place for place, name in enumerate(self._names) if name in key]
        # Optional fields that settings name and no message has had.
        self.unseen = {
            layout.fields[name]
            for name in self._names[len(indicator.required) :]
            if name in layout.fields and name != DATE
        }
        self.has_read = self.has_matched = False
        self.tables: set[str] = set()
        self._envelope = "plain"
        self.known = KnownRows()
        self._has_named_keys = self.lacks_old_rows = self._has_own_deletes = False

    def to_remember(self, sent_key: bytes | None) -> bytes | None:
        """None for JSON that names its row. Any other key is taken as it was sent, to need no schema."""
        return None if self._has_named_keys and sent_key and sent_key.startswith(b"{") else sent_key

    def try_key(self, sent_key: bytes) -> None:
        """Learns from one key whether the topic's JSON keys name their rows."""
        self._has_named_keys = self._has_named_keys or self._named_by(lambda: sent_key) is not None

    def extract(
        self, sent_key: bytes | None, key: Callable[[], bytes | None], value: bytes | None
    ) -> list[Extracted]:
        """A ValueError's text says why the message cannot be read. Its key is read only if that is needed."""
        opened = Opened([RowChange({}, None)], (), self._envelope) if value is None else open_message(value)
        self._envelope, self.has_read = opened.kind if opened.outer else self._envelope, True
        keyed = cache(lambda: key_record(key()))
        if opened.is_truncation:
            if is_ours := self._is_about_our_table(opened, {}):
                self.known.clear()
            return [Extracted((), is_truncation=True)] * is_ours
        found = []
        for change in opened.changes:
            after = self._row(change.after, keyed, opened) if change.after is not None else None
            # Another table's row may have the same primary key.
            is_ours = self._is_about_our_table(opened, change.after or change.before or {})
            primary = self.to_remember(sent_key) if is_ours else None
            if primary and opened.is_log:
                self.known.follow_logs_key(primary, keyed)
            if (gone := self._old_rows(primary, change, keyed, opened)) is None:
                return self._unplaced_delete(primary, opened)
            kept = None if after is None else self.row_key(after)
            if primary and opened.is_log and change.after is not None and not gone:
                self.known.note_change(primary, kept)
            self.known.remove(primary, gone)
            found += [
                Extracted(self._keyed_row(each), True, kept is not None) for each in gone if each != kept
            ]
            if after is not None:
                self.known.add(primary, self.row_key(after))
                found.append(Extracted(after))
                self.has_matched = True
                self.tables |= {opened.table} if opened.table and len(self.tables) < 3 else set()
        return found

    def unread(self, sent_key: bytes | None, key: Callable[[], bytes | None], fault: str) -> list[Extracted]:
        """For a message whose value cannot be read: the row that its Kafka key names, or has had alone."""
        known = self.known.rows(sent_key)
        row = self._named_by(key) or (known[0] if len(known) == 1 else None)
        return [Extracted(self._keyed_row(row), fault=fault)] if row else []

    def row_key(self, row: Row) -> RowKey:
        return tuple([row[place] for place in self._key_places])

    def _named_by(self, key: Callable[[], bytes | None]) -> RowKey | None:
        try:
            row = self._row({}, lambda: key_record(key()), Opened([], (), self._envelope))
        except ValueError:
            return None
        return None if row is None or None in self.row_key(row) else self.row_key(row)

    def _old_rows(
        self, primary: bytes | None, change: RowChange, keyed: Callable[[], Record], opened: Opened
    ) -> Sequence[RowKey] | None:
        """Those that the change replaces or deletes, or None for a delete that does not say.

        A change log's Kafka key is its primary key. A plain message's may only choose its partition.
        """
        is_log = opened.is_log
        # By default PostgreSQL makes up all of an old row but its primary key, which may not be our key.
        self.lacks_old_rows |= opened.lacks_old_row or _is_from_postgresql(opened)
        self._has_own_deletes |= is_log and bool(opened.outer) and change.after is None
        # A tombstone after a log's own delete only repeats it, and does not say of which table.
        is_echo = is_log and self._has_own_deletes and not opened.outer
        known = () if is_echo else self.known.rows(primary)
        if (known and is_log and self.lacks_old_rows) or (len(known) == 1 and not opened.outer):
            return known
        before = self._row(change.before, keyed, opened) if change.before is not None else None
        if before is None or None not in self.row_key(before):
            return [] if before is None else [self.row_key(before)]
        if is_log and len(known) == 1:
            return known
        return None if change.after is None and not is_echo else []

    def _unplaced_delete(self, primary: bytes | None, opened: Opened) -> list[Extracted]:
        """A null value under a key that was never seen is usual in a compacted topic."""
        if not opened.outer and not primary and opened.kind in ("debezium", "maxwell"):
            return []
        known = self.known.rows(primary)
        if not primary or (not known and (opened.outer or self._has_named_keys)):
            advice = " (PostgreSQL needs REPLICA IDENTITY FULL)" * _is_from_postgresql(opened)
            raise ValueError(f"a delete does not give the whole of its row's key{advice}")
        self.known.note_unplaced_delete(primary)
        return [Extracted(self._keyed_row(each), fault=_SHARED_KEY) for each in known]

    def _is_about_our_table(self, opened: Opened, row: Record) -> bool:
        """By what `where` asks of the envelope, whose fields begin with __ when it is flattened."""
        return all(
            (value := find(path, opened.outer)) is _MISSING or str(value).lower() == str(wanted).lower()
            for path, wanted in self._layout.where.items()
            if path.startswith("__") or find(path.removeprefix("after."), (row,)) is _MISSING
        )

    def _row(self, record: Record, keyed: Callable[[], Record], opened: Opened) -> Row | None:
        """None if it belongs to another indicator."""
        layout = self._layout
        for path, wanted in layout.where.items():
            value = find(path, (record, *opened.outer))
            value = find(path, (keyed(),)) if value is _MISSING else value
            if value is _MISSING and not record:
                # A bare delete that does not say whose it is.
                return [None] * len(self._names)
            if str(value).lower() != str(wanted).lower():
                return None
        row = []
        for place, name in enumerate(self._names):
            path = layout.field(name)
            value = find(path, (record, *opened.outer) if "." in path else (record,))
            if value in (_MISSING, None) and place in self._key_places:
                value = find(path, (keyed(),))
                value = keyed().get(path.rpartition(".")[2], _MISSING) if value is _MISSING else value
            if value is not _MISSING:
                self.unseen.discard(path)
            row.append(None if value is _MISSING else self._decoded(name, value, opened))
        return row

    def _decoded(self, name: str, value: Any, opened: Opened) -> Any:
        """What a missing schema would have said."""
        kind, is_bare_debezium = self._kinds.get(name), opened.kind == "debezium" and not opened.has_schema
        if isinstance(value, str) and name in self._layout.decimal_scale:
            return base64_decimal(value, self._layout.decimal_scale[name])
        if (
            isinstance(value, str)
            and is_bare_debezium
            and kind not in (*_TIMES, Kind.ID)
            and _BASE64.fullmatch(value)
        ):
            raise ValueError(
                f"{self._layout.field(name)} is a base64 decimal with no schema: set decimal_scale"
            )
        if type(value) is int and kind in _TIMES and is_bare_debezium and not self._layout.time_format:
            return debezium_time(value, kind)
        return value

    def _keyed_row(self, key: RowKey) -> Row:
        values = dict(zip(self._key_places, key, strict=True))
        return [values.get(place) for place in range(len(self._names))]


def _is_from_postgresql(opened: Opened) -> bool:
    return bool(find("source.connector", opened.outer) == "postgresql")


def find(path: str, roots: Sequence[Record]) -> Any:
    """By its whole name, or else by steps between its dots. What is inside an unreadable field is so too."""
    for root in roots:
        if path in root:
            return root[path]
        value: Any = root
        for step in path.split("."):
            if isinstance(value, dict):
                value = value.get(step, _MISSING)
            elif not why_unreadable(value):
                value = _MISSING
        if value is not _MISSING:
            return value
    return _MISSING


def key_record(key: bytes | None) -> Record:
    """Flink can be told to leave the key's fields out of the value."""
    try:
        changes = open_message(key).changes if key and key.startswith(b"{") else []
    except ValueError:
        return {}
    return (changes[0].after if changes else None) or {}


def debezium_time(number: int, kind: Kind | None) -> Any:
    """A period is taken for a DATE or DATETIME, and an instant in milliseconds for the contract's BIGINT."""
    if number in _EPOCH_DAYS and kind is Kind.DAY:
        return EPOCH + timedelta(days=number)
    if number in _MILLISECONDS and kind is not Kind.INSTANT:
        return EPOCH + timedelta(milliseconds=number)
    if number in _MICROSECONDS or number in _NANOSECONDS:
        return EPOCH + timedelta(microseconds=number if number in _MICROSECONDS else number // 1000)
    return number
