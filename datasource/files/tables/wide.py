"""Tables that finance lays out with a column for each month or currency, as tables with a row for each."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import pyarrow as pa

from datasource.files.tables.table import FileTable, Piece

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_SPELLINGS = (
    rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?[- /']{{0,2}}(?P<year>(?:20)?\d\d)",
    r"(?P<year>20\d\d) ?[-/.年] ?(?P<month>\d\d?) ?月?",
    r"(?P<month>\d\d?)[-/.](?P<year>20\d\d)",
)


def month_named(text: str) -> str | None:
    """As 2026-01, from Jan-26 and the like."""
    for found in filter(None, (re.fullmatch(each, text.strip().casefold()) for each in _MONTH_SPELLINGS)):
        month = int(found["month"]) if found["month"].isdecimal() else _MONTHS.index(found["month"]) + 1
        return f"20{found['year'][-2:]}-{month:02}" if 1 <= month <= len(_MONTHS) else None
    return None


def month_columns(table: FileTable) -> dict[int, str]:
    """By place. They must follow one another, or Jan-26 and Jan-27 could be days."""
    # A spreadsheet keeps a month as its first day.
    names = (
        month_named(re.sub(r"(?<=\d{4}-\d\d)-01(?:[T ]00:00(?::00)?)?$", "", each)) for each in table.headers
    )
    found = {place: name for place, name in enumerate(names) if name}
    numbers = [int(each[:4]) * 12 + int(each[5:]) for each in found.values()]
    return found if all(after == before + 1 for before, after in pairwise(numbers)) else {}


def lengthened(table: FileTable, spread: Mapping[int, str], key: str, value: str) -> FileTable:
    """Those columns become two: `key` has each one's name, and `value` its cell."""
    kept = [place for place in range(len(table.headers)) if place not in spread]

    def read(places: Sequence[int], _amounts: Collection[int]) -> Iterator[Piece]:
        for piece in table.read(range(len(table.headers)), spread.keys()):
            for number, (place, name) in enumerate(spread.items()):
                names = pa.chunked_array([pa.repeat(name, len(piece.columns[0]))])
                columns = [*(piece.columns[each] for each in kept), names, piece.columns[place]]
                yield Piece(
                    [columns[each] for each in places], piece.share_done, {} if number else piece.overlong
                )

    def cell(row: Sequence[str], place: int) -> str:
        return row[place] if place < len(row) else ""

    first, name = next(iter(spread.items()))
    sample = [[*(cell(row, each) for each in kept), name, cell(row, first)] for row in table.sample]
    return replace(
        table, headers=[*(table.headers[each] for each in kept), key, value], sample=sample, read=read
    )
