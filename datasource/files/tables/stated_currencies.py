"""Where a file of orders or targets gives each row's currency."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from datasource.files.tables.cells import Cells, Mapped
from datasource.files.tables.column import Oddity, TextColumn
from datasource.files.tables.numbers import currency_signs
from datasource.files.tables.options import Choice, FileOptions
from datasource.files.tables.table import FileTable, plain_name
from indicators.arrays import Mask
from indicators.language import _
from indicators.model import currencies

CURRENCY = "currency"
# The names, among the cells' columns, of others that may hold currencies.
_POSSIBLE = "+currency "
_IN_HEADER = re.compile(
    r"(?<=[(\[])[^()\[\]]+(?=[)\]])|(?<![A-Z])[A-Z]{3}(?![A-Za-z])|(?<=_)[a-z]{3}$|[$€£¥₹]"
)
_IN_TITLES = re.compile(r"(?i:amounts\b.{0,20}\bin|currency:?) +([A-Z]{3})\b")


@dataclass(frozen=True)
class Statement:
    """One place that gives the currency of some rows."""

    header: str
    file: str
    # Blank for the rows of which it says nothing.
    keys: TextColumn
    # The column as it is written, if it is one of the files' own.
    written: TextColumn | None = None
    # A column or a list may be about the shop or the buyer, beside amounts that have been converted.
    may_be_harmless: bool = False


def possible_columns(source: Mapped, options: FileOptions) -> dict[str, int]:
    """A file's first rows may all be in one currency, so these columns are read whole, and then judged."""
    if CURRENCY in options.columns:
        return {}
    table, taken = source.table, {place for name, place in source.places.items() if name != "type"}
    return {
        f"{_POSSIBLE}{place}": place
        for place, header in enumerate(table.headers)
        if place not in taken and currencies.may_hold_currencies(header, _first_values(table, place))
    }


def in_columns(cells: Cells, kept: Mask, options: FileOptions, amount: str) -> Iterator[Statement]:
    """Each file has its own, which need not have the others' header."""
    files = cells.file_numbers
    chosen: dict[tuple[str, str], list[int]] = {}
    for number, source in enumerate(cells.sources):
        names = {
            header: name
            for name, header in source.headers.items()
            if name == CURRENCY or name.startswith(_POSSIBLE)
        }
        values = {
            header: texts_in(cells.columns[name], kept & (files == number) & ~cells.columns[name].is_blank)
            for header, name in names.items()
        }
        header = (
            source.headers.get(CURRENCY)
            if CURRENCY in options.columns or list(names.values()) == [CURRENCY]
            else currencies.currency_column(
                dict.fromkeys(source.table.headers, ()) | values, source.headers[amount]
            )
        )
        if header is not None:
            chosen.setdefault((header, names[header]), []).append(number)
    for (header, name), numbers in chosen.items():
        column = cells.columns[name]
        keys = [*map(currencies.currency_key, column.texts.to_pylist()), ""]
        codes = np.where(np.isin(files, numbers) & ~column.is_blank, column.codes, len(keys) - 1)
        texts = pa.array(keys)
        where = ", ".join(cells.sources[each].table.name for each in numbers[:2])
        yield Statement(header, where, TextColumn(texts, codes).renamed(texts), column, True)


def in_signs(cells: Cells, name: str) -> Statement:
    return Statement(cells.header(name), cells.names, currency_signs(cells.columns[name]))


def in_headers(cells: Cells, name: str, kept: Mask) -> Statement:
    """As in a header "Amount (EUR)" or a title "All amounts in USD". Each holds until the next."""
    later, files = _later_headers(cells, name, kept), cells.file_numbers
    by_start = {0: ""}
    for number, source in enumerate(cells.sources):
        start, end = np.searchsorted(files, [number, number + 1]).tolist()
        words = _IN_HEADER.findall(source.headers[name]) + _IN_TITLES.findall(source.table.titles)
        starts = [start, *sorted(row for row in later if start <= row < end)]
        keys = [_first_currency(words), *(later[row] for row in starts[1:])]
        # With none above the first rows, and no rows under the last, they are footers.
        are_footers = not keys[0] and not kept[starts[-1] : end].any()
        by_start |= dict(zip(starts, [*keys[1:], ""] if are_footers else keys, strict=True))
    texts, sizes = pa.array(by_start.values()), np.diff([*by_start, cells.count])
    by_row = TextColumn(texts, np.repeat(np.arange(len(texts), dtype=np.int32), sizes)).renamed(texts)
    where = (
        _("{files}, with another heading at {row}", files=cells.names, row=cells.place(min(later)))
        if later
        else cells.names
    )
    return Statement(cells.header(name), where, by_row)


def other_than(currency: str | TextColumn | None, cells: Cells, name: str, rows: Mask) -> str | None:
    """A currency that the column's own signs or header give, if it cannot be that one or each row's."""
    keys, _said_by = first_said([in_signs(cells, name), in_headers(cells, name, rows)], cells.count)
    rows = rows & ~cells.columns[name].is_blank
    if isinstance(currency, TextColumn):
        pairs = (
            (each, texts_in(currency, rows & keys.rows_where(each.__eq__)))
            for each in texts_in(keys, rows)
            if each
        )
        return next(
            (each for each, own in pairs if not all(currencies.may_be_one(each, key) for key in own)), None
        )
    found = currencies.currencies_among(texts_in(keys, rows))
    return next((each for each in found if not currencies.may_be_one(each, currency or found[0])), None)


def _later_headers(cells: Cells, name: str, kept: Mask) -> dict[int, str]:
    """The currencies that titles and headers give below a file's first, by row."""
    words = {row: _IN_TITLES.findall(text) for row, text in cells.titles.items() if not kept[row]}
    column, own = cells.columns[name], plain_name(_IN_HEADER.sub("", cells.header(name)))
    for text in texts_in(column, ~kept):
        if (found := _IN_HEADER.findall(text)) and plain_name(_IN_HEADER.sub("", text)) == own:
            rows = np.flatnonzero(column.codes == column.texts.index(text).as_py())
            words |= dict.fromkeys(rows.tolist(), found)
    return {row: key for row, each in words.items() if (key := _first_currency(each))}


def _first_currency(words: Sequence[str]) -> str:
    return next(filter(None, map(currencies.currency_in_header, words)), "")


def first_said(statements: Sequence[Statement], count: int) -> tuple[TextColumn, np.ndarray]:
    """Each row's currency, and which statement gave it, or -1. A later one can say which dollar $ is."""
    keys = TextColumn.joined([TextColumn.filled("", 0), *(each.keys for each in statements)])
    names = keys.texts.to_pylist()
    codes, said_by = np.zeros(count, np.int32), np.full(count, -1, np.int16)
    for number, own in enumerate(keys.codes.reshape(len(statements), count)):
        rows = (codes == 0) & (own != 0)
        for sign in currencies.SHARED_SIGNS.keys() & names:
            is_meant = np.isin(names, currencies.SHARED_SIGNS[sign])
            rows |= (codes == names.index(sign)) & is_meant[own]
        codes[rows], said_by[rows] = own[rows], number
    return TextColumn(keys.texts, codes), said_by


def all_in_one() -> Choice:
    return Choice(_("the amounts are all in one currency"), columns={CURRENCY: ""})


def where_stated(statements: Sequence[Statement]) -> str:
    return _(" and ").join(dict.fromkeys(f"{each.header!r} ({each.file})" for each in statements))


def texts_in(column: TextColumn, rows: Mask) -> list[str]:
    texts: list[str] = column.among(rows).to_pylist()
    return texts


def _first_values(table: FileTable, place: int) -> set[str]:
    values = {each.strip("`'") for each in table.sampled(place)}
    return {each for each in values if not re.search(Oddity.BLANK, each, re.IGNORECASE)}
