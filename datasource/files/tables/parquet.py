"""Parquet files."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from datasource.files.tables.table import (
    MOST_COLUMNS,
    MOST_ROWS,
    ROWS_SAMPLED,
    FileTable,
    Piece,
    tidy_headers,
)
from datasource.problem import Problem
from indicators.language import _

_ROWS_A_PIECE = 200_000


def open_parquet(path: Path) -> FileTable:
    def batches(size: int, names: Sequence[str]) -> Iterator[list[pa.Array]]:
        try:
            with pyarrow.parquet.ParquetFile(path) as file:
                for batch in file.iter_batches(size, columns=names):
                    yield [_as_text(batch.column(name)) for name in names]
        except (pa.ArrowException, OSError, KeyError) as error:
            raise _unreadable(path, error) from None

    def read(places: Sequence[int], _amounts: object) -> Iterator[Piece]:
        done = 0
        for columns in batches(_ROWS_A_PIECE, [names[each] for each in places]):
            done += len(columns[0])
            yield Piece([pa.chunked_array([each]) for each in columns], done / rows)

    try:
        metadata = pyarrow.parquet.read_metadata(path)
        rows = metadata.num_rows
        names = [each.name for each in metadata.schema.to_arrow_schema() if not pa.types.is_nested(each.type)]
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise _unreadable(path, error) from None
    if rows > MOST_ROWS or len(names) > MOST_COLUMNS:
        raise Problem(
            _(
                "{path} has more than the limit of {rows:,} rows or {columns:,} columns.",
                path=path,
                rows=MOST_ROWS,
                columns=MOST_COLUMNS,
            )
        )
    sample = zip(*(each.to_pylist() for each in next(batches(ROWS_SAMPLED, names), [])), strict=True)
    return FileTable(path, tidy_headers(names), list(sample), 1, read)


def _as_text(values: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(values.type):
        # An instant is then written with its offset.
        values = values.cast(pa.timestamp("s", values.type.tz), safe=False)
    elif pa.types.is_float64(values.type) and pc.all(pc.equal(pc.floor(values), values)).as_py():
        # Whole numbers with gaps are stored as floats, and long ids would be written with an exponent.
        is_exact = pc.less(pc.max(pc.abs(values)), float(2**53)).as_py()
        values = values.cast(pa.int64()) if is_exact else values
    elif pa.types.is_binary(values.type) or pa.types.is_fixed_size_binary(values.type):
        values = pa.array(
            [each and each.decode(errors="backslashreplace") for each in values.to_pylist()], pa.string()
        )
    return values.cast(pa.string()).fill_null("")


def _unreadable(path: Path, error: Exception) -> Problem:
    return Problem(
        _("Cannot read {path} as Parquet: {why}.", path=path, why=str(error).splitlines()[0].rstrip("."))
    )
