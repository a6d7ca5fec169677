"""Reads a CSV, TSV or Excel file as a table of text, the way people save them."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd
from charset_normalizer import from_bytes
from python_calamine import CalamineError

from datasource.problem import Problem

LARGEST_FILE_BYTES = 2 << 30
MOST_COLUMNS = 1000
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
# Left to weigh every code page, the detector often misreads a file that is mostly digits.
_LIKELY_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
_SEPARATORS = ",;\t|"
_LINES_SAMPLED = 60


@dataclass(frozen=True)
class SheetFile:
    """`cells` holds stripped text, indexed by each row's number in the file."""

    path: Path
    cells: pd.DataFrame
    separator: str | None
    # Rows with more cells than the header, which cannot be trusted to line up.
    overlong: dict[int, str]


def read_sheet_file(path: Path, encoding: str | None = None) -> SheetFile:
    try:
        if path.stat().st_size > LARGEST_FILE_BYTES:
            raise Problem(f"{path} is larger than the limit of {LARGEST_FILE_BYTES >> 30} GB.")
        if path.suffix.lower() in _WORKBOOKS:
            separator, grid = (
                None,
                pd.read_excel(path, header=None, dtype=str, na_filter=False, engine="calamine"),
            )
        else:
            separator, grid = _read_text(_decode(path, encoding))
    except OSError as error:
        raise Problem(f"Cannot read {path}: {error.strerror}.") from None
    except (CalamineError, csv.Error) as error:
        raise Problem(f"Cannot read {path} as a table: {error}.") from None
    grid = grid.fillna("").astype(str).apply(_tidy)
    grid.index = pd.RangeIndex(1, len(grid) + 1)
    filled = (grid != "").sum(axis=1)
    grid, filled = grid[filled > 0], filled[filled > 0]
    if grid.empty:
        raise Problem(f"{path} is empty.")
    # Title rows above the header are narrower than the table.
    top = filled.head(_LINES_SAMPLED)
    header_row = top.index[top >= top.mode().max()][0]
    header, body = grid.loc[header_row], grid.loc[header_row + 1 :]
    width = max(place for place, name in enumerate(header) if name) + 1
    is_overlong = (body.iloc[:, width:] != "").any(axis=1) & (separator is not None)
    overlong = {number: ",".join(row) for number, *row in body[is_overlong].itertuples()}
    body = body[~is_overlong & (body != header).any(axis=1)].iloc[:, :width]
    return SheetFile(path, body.set_axis(list(header[:width]), axis=1), separator, overlong)


def find_column(sheet: SheetFile, name: str) -> str | None:
    """The header that matches, whatever its case and spacing."""
    matches = [column for column in sheet.cells.columns if plain_name(column) == plain_name(name)]
    exact = [column for column in matches if column == name.strip()] or matches
    if len(exact) > 1:
        raise Problem(f"{sheet.path} has {len(exact)} columns called {name!r}: rename or remove all but one.")
    return exact[0] if exact else None


def plain_name(name: str) -> str:
    return "".join(character for character in name.casefold() if character.isalnum()) or name


def _tidy(column: "pd.Series[str]") -> "pd.Series[str]":
    """Padding and no-break spaces must not make one store into two."""
    return column.map({text: " ".join(text.replace("\0", "").split()) for text in column.unique()})


def _decode(path: Path, encoding: str | None) -> str:
    data = path.read_bytes()
    try:
        text = (
            data.decode(encoding)
            if encoding
            else from_bytes(data, cp_isolation=_LIKELY_ENCODINGS, threshold=1).best()
        )
    except (UnicodeError, LookupError):
        raise Problem(f"{path} is not in the encoding {encoding!r}.") from None
    if text is None:
        raise Problem(f"{path} is not text in a common encoding: name its own with --encoding.")
    return str(text).removeprefix("\ufeff")


def _read_text(text: str) -> tuple[str, pd.DataFrame]:
    def rows(separator: str, *, strict: bool = False) -> Iterator[list[str]]:
        lines = io.StringIO(text, newline="")
        return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t", strict=strict)

    def fit(separator: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in islice(rows(separator), _LINES_SAMPLED) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    separator, table = max(_SEPARATORS, key=fit), []
    try:
        # Read leniently, a quote that is never closed would swallow every row after it.
        for row in rows(separator, strict=True):
            table.append(row)
    except csv.Error:
        raise csv.Error(f"row {len(table) + 1} has a quotation mark that is not closed properly") from None
    if (width := max(map(len, table), default=0)) > MOST_COLUMNS:
        raise csv.Error(f"a row has more than {MOST_COLUMNS:,} cells")
    for row in table:
        row.extend([""] * (width - len(row)))
    return separator, pd.DataFrame(table, dtype=object)
