"""Finds the columns that may sort an export's rows into sales and others, and tells whether one does."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from datasource.files.orders import row_words
from datasource.files.orders.profiles import Profile
from datasource.files.orders.repeats import combined
from datasource.files.orders.row_words import ColumnKind
from datasource.files.orders.rows import OrderRows
from datasource.files.tables.cells import Mapped
from datasource.files.tables.column import TextColumn
from datasource.files.tables.options import FileOptions
from datasource.files.tables.table import FileTable
from indicators.arrays import Ints, Mask
from indicators.model.currencies import holds_currencies, spellings_among

FEW_VALUES = 12

_FIELD_KINDS: dict[str, ColumnKind] = {"status": "status", "type": "type", "cancelled": "flag"}
_NEARLY_ALL = 0.9
_WORD = re.compile(r"[^\W\d]")


@dataclass(frozen=True)
class SortingColumn:
    header: str
    kind: ColumnKind
    # The user mapped it to a field.
    is_named: bool = False
    # It would never be asked about, and is read only because an option names it.
    is_filter: bool = False

    @property
    def name(self) -> str:
        """Among the cells' columns, apart from the fields."""
        return f"={self.header}"


def sorting_columns(
    sources: Sequence[Mapped], options: FileOptions, profile: Profile | None
) -> list[SortingColumn]:
    """Statuses first, since their rows need no other question."""
    first, table = sources[0], sources[0].table
    found: dict[str, SortingColumn] = {}
    used = {place for name, place in first.places.items() if name not in _FIELD_KINDS}
    if profile:
        headers = [table.headers[place] for each in profile.rows if (place := table.find(each)) is not None]
        found = {each: SortingColumn(each, row_words.kind_of_column(each) or "other") for each in headers}
    else:
        for place, header in enumerate(table.headers):
            if (
                place not in used
                and table.headers.count(header) == 1
                and (kind := _likely_kind(table, place))
            ):
                found[header] = SortingColumn(header, kind)
            elif row_words.names_free_text(header) and first.places.keys().isdisjoint(
                ("order", "sku", "quantity")
            ):
                # As on a bank statement, where nothing else tells a payout from a refund.
                found[header] = SortingColumn(header, "text")
    # `--map status=` says that there is none.
    unwanted = {_FIELD_KINDS[name] for name in _FIELD_KINDS if options.columns.get(name) == ""}
    unwanted |= {"text", "other"} if "type" in unwanted else set()
    found = {header: each for header, each in found.items() if each.kind not in unwanted}
    for name in (each for each in _FIELD_KINDS if each in first.places):
        header = first.headers[name]
        if name in options.columns or first.places[name] not in used:
            found[header] = SortingColumn(header, _FIELD_KINDS[name], is_named=name in options.columns)
    found = {
        header: each
        for header, each in found.items()
        if all(one.table.find(header) is not None for one in sources)
    }
    for given, _value in (*options.only, *options.skip, *options.refund):
        header = table.headers[table.require(given)]
        found.setdefault(header, SortingColumn(header, "other", is_filter=True))
    return sorted(
        found.values(), key=lambda each: ("flag", "status", "type", "text", "other").index(each.kind)
    )


def with_columns(source: Mapped, columns: Sequence[SortingColumn]) -> Mapped:
    fields = {name: place for name, place in source.places.items() if name not in _FIELD_KINDS}
    return Mapped(source.table, fields | {each.name: source.table.require(each.header) for each in columns})


def _likely_kind(table: FileTable, place: int) -> ColumnKind | None:
    header, values = table.headers[place], set(filter(None, table.sampled(place)))
    if row_words.is_flag(header, values):
        return "flag"
    kind = row_words.kind_of_column(header)
    # Whatever its header, a column that holds words such as Charge and Refund sorts the rows.
    if kind is None and not row_words.names_free_text(header) and any(map(row_words.sense_of, values)):
        kind = "other"
    if kind != "other":
        return kind
    are_words = all(_WORD.search(each) or len(each) == 1 for each in values) and any(
        map(_WORD.search, values)
    )
    return kind if header and are_words and len(values) <= FEW_VALUES else None


def marked_by_shape(
    rows: OrderRows, column: TextColumn, paid: Ints, orders: Ints | None, *, weighs_signs: bool
) -> set[int]:
    """The codes of values that go with negative amounts, with blanks, or with money that is there twice."""
    at = np.flatnonzero(rows.kept & (paid != 0))
    codes, size = column.codes[at], len(column.texts)
    counts = np.bincount(codes, minlength=size)
    # A value that is in one row only goes with anything.
    if not 2 <= np.count_nonzero(counts) <= FEW_VALUES or counts.max() < 2:
        return set()
    signs = [paid[at] < 0] if weighs_signs else []
    blanks = [rows[name].is_blank[at] for name in ("order", "sku", "product", "quantity") if name in rows]
    marked: set[int] = set()
    for has_trait in (*signs, *blanks):
        is_pure = (np.bincount(codes, has_trait, size) == counts) & (counts > 0)
        if not has_trait.all() and counts[is_pure].sum() >= max(_NEARLY_ALL * has_trait.sum(), 1):
            marked.update(np.flatnonzero(is_pure).tolist())
    return marked | (set() if orders is None else _repeating(codes, size, paid[at], orders[at]))


def _repeating(codes: np.ndarray, size: int, paid: Ints, orders: Ints) -> set[int]:
    """Values whose rows add up, order by order, to what those of the commonest value do."""
    usual, groups = int(np.bincount(codes).argmax()), combined(orders)
    if groups.max() + 1 == len(groups):
        return set()

    def sums(has_value: Mask) -> np.ndarray:
        return np.abs(np.bincount(groups, paid * has_value))

    theirs, found = sums(codes == usual), set()
    for code in set(np.flatnonzero(np.bincount(codes, minlength=size)).tolist()) - {usual}:
        ours = sums(codes == code)
        is_equal = (np.abs(ours - theirs) <= 100)[ours > 0]
        if len(is_equal) >= 0.5 * np.count_nonzero(theirs) and is_equal.mean() >= _NEARLY_ALL:
            found |= {code, usual}
    return found


def labels_of(
    labels: Sequence[tuple[str, str]], table: FileTable, header: str, values: Collection[str]
) -> Mapping[str, str]:
    """The values that an option gives for this column, by their plain spelling. EUR names € too."""
    named = [value for given, value in labels if table.headers[table.require(given)] == header]
    if named and holds_currencies(header, {*values} - {""}):
        named = [each for value in named for each in spellings_among(value, values) or [value]]
    return {plain_value(each): each for each in named}


def plain_value(value: str) -> str:
    return " ".join(value.split()).casefold()
