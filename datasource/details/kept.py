"""Answers about closed days, which hold for as long as a checksum of what they were made from does."""

from collections.abc import Callable, Sequence
from threading import Lock
from typing import Any

import sqlalchemy as sa

_MOST_ROWS = 100_000

Rows = Sequence[Any]


class KeptAnswers:
    def __init__(self) -> None:
        self._held: dict[str, tuple[object, Rows]] = {}
        self._lock = Lock()

    def answer(self, query: sa.Select[Any], checksums: object, read: Callable[[], Rows]) -> Rows:
        compiled = query.compile()
        key = f"{compiled} {compiled.params}"
        with self._lock:
            held = self._held.pop(key, None)
        rows = held[1] if held and held[0] == checksums else read()
        with self._lock:
            self._held[key] = checksums, rows
            while sum(len(each) + 1 for _checksums, each in self._held.values()) > _MOST_ROWS:
                del self._held[next(iter(self._held))]
        return rows


def checksum_of(rows: sa.Subquery) -> sa.Select[int, Any]:
    """Of every cell, since `updated_at` shows no delete and may not show a correction made by hand."""
    row = sa.func.concat_ws("\t", *(sa.func.ifnull(each, "") for each in rows.c))
    return sa.select(sa.func.count(), sa.func.sum(sa.func.crc32(row)))
