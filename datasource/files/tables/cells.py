"""The mapped columns of one or more tables, read as one."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from datasource.files.tables.column import Oddity, TextColumn, matches
from datasource.files.tables.options import Progress
from datasource.files.tables.table import MOST_ROWS, FileTable
from datasource.problem import Problem
from indicators.arrays import Ints, Mask
from indicators.language import _

# A total's label is in one of the first columns, which need not be mapped.
_LABEL_PLACES = 3
_THREADS = min(os.cpu_count() or 1, 4)

# Some rows' columns by field, which of the rows an unmapped column labels as totals, and titles by row.
_Encoded = tuple[dict[str, TextColumn], Mask, dict[int, str]]


@dataclass(frozen=True)
class Mapped:
    table: FileTable
    # By field.
    places: Mapping[str, int]

    @property
    def headers(self) -> dict[str, str]:
        return {name: self.table.headers[place] for name, place in self.places.items()}


class Cells:
    """A column that only some of the tables have is blank in the others."""

    def __init__(self, sources: Sequence[Mapped], amounts: Collection[str], progress: Progress) -> None:
        self.sources = sources
        self.overlong: dict[int, str] = {}
        # By row: lines with no money that may give a currency, as where exports were pasted together.
        self.titles: dict[int, str] = {}
        self.columns: dict[str, TextColumn] = {}
        self.count = 0
        self._starts: list[int] = []
        pieces: dict[str, list[TextColumn]] = {name: [] for each in sources for name in each.places}
        labels = [np.zeros(0, np.bool_)]
        # Arrow works without the interpreter's lock.
        with ThreadPoolExecutor(_THREADS) as pool:
            encoding = (pool.submit(_encoded, *each, amounts) for each in self._read(amounts, progress))
            for columns, is_label, titles in _in_order(encoding):
                start = sum(map(len, labels))
                self.titles |= {start + row: text for row, text in titles.items()}
                labels.append(is_label)
                for name, parts in pieces.items():
                    parts.append(columns[name] if name in columns else TextColumn.filled("", len(is_label)))
            self.is_labelled_total: Mask = np.concatenate(labels)
            for name, column in zip(pieces, pool.map(_joined, pieces.values()), strict=True):
                self.columns[name] = column
                self.is_labelled_total |= column.rows_that_are(Oddity.TOTAL_LABEL)
                pieces[name].clear()
                progress(0.7 + 0.3 * len(self.columns) / len(pieces))
        # Arrow would keep the memory of its hash tables, which NumPy could not then use.
        pa.default_memory_pool().release_unused()

    def _read(
        self, amounts: Collection[str], progress: Progress
    ) -> Iterator[tuple[Mapped, dict[int, pa.ChunkedArray]]]:
        """Consecutive rows, with their columns by place."""
        for number, source in enumerate(self.sources):
            self._starts.append(self.count)
            places = sorted({*source.places.values(), *range(min(_LABEL_PLACES, len(source.table.headers)))})
            for piece in source.table.read(
                places, {place for name, place in source.places.items() if name in amounts}
            ):
                self.overlong |= {self.count + place: text for place, text in piece.overlong.items()}
                self.count += len(piece.columns[0])
                if self.count > MOST_ROWS:
                    raise Problem(
                        _("{file} has more than the limit of {rows:,} rows.", file=self.names, rows=MOST_ROWS)
                    )
                yield source, dict(zip(places, piece.columns, strict=True))
                progress(0.7 * (number + piece.share_done) / len(self.sources))

    @property
    def names(self) -> str:
        return ", ".join(each.table.name for each in self.sources[:2]) + (
            "…" if len(self.sources) > 2 else ""
        )

    @property
    def favours_point(self) -> bool:
        return all(each.table.favours_point for each in self.sources)

    @property
    def file_numbers(self) -> Ints:
        return np.repeat(np.arange(len(self._starts)), np.diff([*self._starts, self.count]))

    def is_empty(self) -> Mask:
        return self._in_every_column(lambda _name, column: column.is_blank)

    def is_header(self) -> Mask:
        """The header again, as where exports were pasted together."""
        return self._in_every_column(
            lambda name, column: np.isin(
                column.codes,
                [column.texts.index(each.headers.get(name, "")).as_py() for each in self.sources],
            )
        )

    def _in_every_column(self, holds: Callable[[str, TextColumn], Mask]) -> Mask:
        found = np.ones(self.count, np.bool_)
        for name, column in self.columns.items():
            if found.any():
                found &= holds(name, column)
        return found

    def header(self, name: str) -> str:
        return next(each.headers[name] for each in self.sources if name in each.places)

    def column_name(self, name: str) -> str:
        return f"{self.header(name)!r} ({self.names})"

    def never_holds(self, name: str, value: str, others: Iterable[str]) -> Problem:
        words = {"column": self.column_name(name), "value": value, "values": ", ".join(map(repr, others))}
        return Problem(_("Column {column} never holds {value!r}; it has {values}.", **words))

    def place(self, row: int) -> str:
        number = int(np.searchsorted(self._starts, row, "right")) - 1
        table = self.sources[number].table
        return _("{file} row {number}", file=table.name, number=table.first_row + row - self._starts[number])


def _encoded(source: Mapped, texts: Mapping[int, pa.ChunkedArray], amounts: Collection[str]) -> _Encoded:
    is_label = np.zeros(len(texts[0]), np.bool_)
    for place in texts.keys() - source.places.values():
        is_label |= matches(texts[place], Oddity.TOTAL_LABEL)
    columns = {name: TextColumn.of(texts[place]) for name, place in source.places.items()}
    has_no_money = np.ones(len(is_label), np.bool_)
    for name in columns.keys() & amounts:
        has_no_money &= ~columns[name].where(r"\d")
    lines = pc.binary_join_element_wise(*(each.filter(has_no_money) for each in texts.values()), " ")
    is_title = matches(lines, "amounts|currency")
    rows = np.flatnonzero(has_no_money)[is_title].tolist()
    return columns, is_label, dict(zip(rows, lines.filter(is_title).to_pylist(), strict=True))


def _in_order(work: Iterable[Future[_Encoded]]) -> Iterator[_Encoded]:
    """Only a few pieces are begun ahead, so that a file's cells are never all in memory as text."""
    begun: deque[Future[_Encoded]] = deque()
    for each in work:
        begun.append(each)
        if len(begun) > _THREADS:
            yield begun.popleft().result()
    yield from (each.result() for each in begun)


def _joined(pieces: Sequence[TextColumn]) -> TextColumn:
    return TextColumn.joined(pieces).tidied()
