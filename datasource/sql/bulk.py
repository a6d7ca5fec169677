"""Fetches many rows as one text, because PyMySQL spends longer on a row than the server does."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from datasource.sql.discovery import TEXT_KINDS

_BETWEEN, _NULL = "\x1f", "\x1e"

Rows = sa.Select[Any] | sa.CompoundSelect[Any]


class BulkSelect:
    def __init__(self, rows: Rows, kinds: Sequence[int | None]) -> None:
        """`kinds` are the driver's codes for the columns' types."""
        self._rows, self._kinds = rows, kinds
        between, cells = sa.literal(_BETWEEN), list[Any]()
        for column, kind in zip(rows.subquery().c, kinds, strict=True):
            cell = sa.func.ifnull(sa.cast(column, sa.CHAR), _NULL)
            # Bytes that are not text would be garbled.
            cells += [
                sa.case((sa.func.charset(column) != "binary", cell)) if kind in TEXT_KINDS else cell,
                between,
            ]
        self._joined: sa.Select[int, Any] | None = sa.select(
            sa.func.count(), sa.func.group_concat(sa.func.concat(between, *cells))
        )

    def columns(self, connection: sa.Connection, parameters: dict[str, Any]) -> list[Sequence[Any]]:
        """The same values as the rows would have given."""
        if self._joined is not None and connection.dialect.name != "sqlite":
            count, text = connection.execute(self._joined, parameters).one()
            # Each row's cells come after one more piece, the server's own separator.
            pieces, width = (text or "").split(_BETWEEN), len(self._kinds) + 1
            if len(pieces) == count * width + 1 and not pieces[-1]:
                driver: Any = connection.connection.driver_connection
                return [
                    _decoded(pieces[place::width], None if kind in TEXT_KINDS else driver.decoders.get(kind))
                    for place, kind in enumerate(self._kinds, 1)
                ]
            # The server cut the text short, or a cell has the separator in it or is not text.
            self._joined = None
        rows = connection.execute(self._rows, parameters).all()
        return list(zip(*rows, strict=True)) or [()] * len(self._kinds)


def _decoded(texts: list[str], decode: Any) -> Sequence[Any]:
    if decode is None and _NULL not in texts:
        return texts
    distinct = {each: None if each == _NULL else (decode or str)(each) for each in set(texts)}
    return list(map(distinct.__getitem__, texts))
