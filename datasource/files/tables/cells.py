"""The mapped columns of one or more tables, read as one."""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from datasource.files.tables.column import TextColumn, matches
from datasource.files.tables.options import Progress
from datasource.files.tables.table import MOST_ROWS, FileTable
from datasource.problem import Problem
from indicators.language import _
from indicators.ledger.catalog import Ints, Mask

# A whole cell, or the end of one as in Excel's "East Total".
TOTAL_LABEL = r"(?:^|\s)(?:sub-?)?(?:totals?|sum|summe|gesamt)\s?:?$|^total[ :(]|[合总小]\s?计[:：]?$|汇总$"
# A total's label is in one of the first columns, which need not be mapped.
_LABEL_PLACES = 3
_THREADS = 4


@dataclass(frozen=True)
class Mapped:
    table: FileTable
    # By field.
    places: Mapping[str, int]

    @property
    def headers(self) -> dict[str, str]:
        return {name: self.table.headers[place] for name, place in self.places.items()}


class Cells:
    def __init__(self, sources: Sequence[Mapped], amounts: Collection[str], progress: Progress) -> None:
        self.sources = sources
        self.overlong: dict[int, str] = {}
        pieces: dict[str, list[pa.Array]] = {name: [] for name in sources[0].places}
        labels, starts, count = [np.zeros(0, np.bool_)], [], 0
        for number, source in enumerate(sources):
            starts.append(count)
            first = range(min(_LABEL_PLACES, len(source.table.headers)))
            places = sorted({*source.places.values(), *first})
            for piece in source.table.read(
                places, {place for name, place in source.places.items() if name in amounts}
            ):
                for name, place in source.places.items():
                    pieces[name].append(piece.columns[places.index(place)])
                unmapped = [piece.columns[place] for place in first if place not in source.places.values()]
                labels.append(
                    np.any(
                        [
                            np.zeros(len(piece.columns[0]), np.bool_),
                            *(matches(each, TOTAL_LABEL) for each in unmapped),
                        ],
                        axis=0,
                    )
                )
                self.overlong |= {count + place: text for place, text in piece.overlong.items()}
                if (count := count + len(piece.columns[0])) > MOST_ROWS:
                    raise Problem(
                        _("{file} has more than the limit of {rows:,} rows.", file=self.names, rows=MOST_ROWS)
                    )
                progress(0.5 * (number + piece.share_done) / len(sources))
        self._starts = np.array(starts)
        self.columns: dict[str, TextColumn] = {}
        self.count = count
        self.is_labelled_total: Mask = np.concatenate(labels)
        # Arrow works without the interpreter's lock.
        with ThreadPoolExecutor(_THREADS) as pool:
            for name, (column, is_label) in zip(pieces, pool.map(_column, pieces.values()), strict=True):
                self.columns[name] = column
                self.is_labelled_total |= is_label
                pieces[name].clear()
                progress(0.5 + 0.5 * len(self.columns) / len(pieces))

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
                column.codes, [column.texts.index(each.headers[name]).as_py() for each in self.sources]
            )
        )

    def _in_every_column(self, holds: Callable[[str, TextColumn], Mask]) -> Mask:
        found = np.ones(self.count, np.bool_)
        for name, column in self.columns.items():
            if found.any():
                found &= holds(name, column)
        return found

    def header(self, name: str) -> str:
        return self.sources[0].headers[name]

    def column_name(self, name: str) -> str:
        return f"{self.header(name)!r} ({self.names})"

    def place(self, row: int) -> str:
        number = int(np.searchsorted(self._starts, row, "right")) - 1
        table = self.sources[number].table
        return _("{file} row {number}", file=table.name, number=table.first_row + row - self._starts[number])


def _column(pieces: Sequence[pa.Array]) -> tuple[TextColumn, Mask]:
    column = TextColumn.of(pieces)
    return column, column.where(TOTAL_LABEL)
