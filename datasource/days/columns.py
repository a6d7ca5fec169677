"""Rows of details as Arrow columns. Amounts are integers of 1/10,000, and each text is held once."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from datasource.local.cache.parquet import as_arrow
from indicators.model.money import SCALE

# An Arrow table or a Parquet file.
Columns = Any | Path
# These are matched with the board's own, which have no padding.
TRIMMED = ("store_id", "channel")
BETWEEN, NULL, ROW_END, _ESCAPE = "\x1f", "\x1e", "\x1d", "\x1c"
# Up to this, a float keeps every ten-thousandth.
_LARGEST_AMOUNT = 1e11
_MOST_CHUNKS = 50


class CopyError(ValueError):
    """The server cut the text short, or a cell is not what its column should hold."""


def from_text(text: str, day: date | None, texts: Sequence[str], amounts: Sequence[str]) -> Any:
    """Each cell ends with `BETWEEN` and each row with `ROW_END`. The server puts a comma between rows."""
    import pyarrow as pa
    import pyarrow.compute as pc
    from pyarrow import csv

    kinds = dict.fromkeys(texts, pa.dictionary(pa.int32(), pa.string())) | dict.fromkeys(
        amounts, pa.float64()
    )
    for character in (_ESCAPE, "\n", "\r"):
        text = text.replace(character, _ESCAPE + character)
    lines = f"{BETWEEN.join(kinds)}\n{text}{',' * bool(text)}".replace(f"{BETWEEN}{ROW_END},", "\n").encode()
    try:
        table = csv.read_csv(
            pa.BufferReader(lines),
            csv.ReadOptions(use_threads=False, block_size=len(lines) + 1),
            csv.ParseOptions(
                delimiter=BETWEEN, quote_char=False, escape_char=_ESCAPE, newlines_in_values=True
            ),
            csv.ConvertOptions(column_types=kinds, null_values=[NULL], strings_can_be_null=True),
        )
    except pa.ArrowInvalid:
        raise CopyError from None
    # Arrow would import pandas to make these from Python's own numbers.
    scale, days = as_arrow(np.array([SCALE, ((day or date.min) - date(1970, 1, 1)).days]))
    columns = {"day": pa.repeat(days.cast(pa.int32()).cast(pa.date32()), len(table))} if day else {}
    for name in texts:
        # A server ignores the spaces at the end of a text when it compares two.
        trim, codes = pc.utf8_trim if name in TRIMMED else pc.utf8_rtrim, table[name].combine_chunks()
        words = trim(codes.dictionary, " ").dictionary_encode()
        columns[name] = pa.DictionaryArray.from_arrays(words.indices.take(codes.indices), words.dictionary)
    for name in amounts:
        if not (pc.max(pc.abs(table[name])).as_py() or 0) < _LARGEST_AMOUNT:
            raise CopyError
        scaled = pc.round(pc.multiply(table[name], scale), round_mode="half_towards_infinity")
        columns[name] = scaled.cast(pa.int64())
    return pa.Table.from_arrays(list(columns.values()), names=list(columns))


def joined(tables: Sequence[Any]) -> Any:
    import pyarrow as pa

    table = pa.concat_tables(tables)
    release_memory()
    return table.combine_chunks() if table.column(0).num_chunks > _MOST_CHUNKS else table


def release_memory() -> None:
    import pyarrow as pa

    pa.default_memory_pool().release_unused()


def with_changes(held: Any, changed: Any, key: Sequence[str]) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    def keys(rows: Any) -> Any:
        parts = (rows[each].cast(pa.string()) for each in key)
        return pc.binary_join_element_wise(*parts, as_arrow(np.array([BETWEEN], object)).dictionary[0])

    replaced = keys(changed).combine_chunks()
    batches = ((each, pc.is_in(keys(each), replaced)) for each in held.to_batches())
    # A batch with no change is shared, and not copied.
    kept = (each.filter(pc.invert(gone)) if gone.true_count else each for each, gone in batches)
    return joined([pa.Table.from_batches(kept, held.schema), changed])


def sums_of(rows: Any, amounts: Sequence[str]) -> tuple[int, ...]:
    import pyarrow.compute as pc

    return tuple(pc.sum(rows[each]).as_py() or 0 if each in rows.column_names else 0 for each in amounts)
