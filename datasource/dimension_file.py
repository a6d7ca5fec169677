"""A dimension kept in a file."""

from pathlib import Path

from datasource.dimension_rows import DimensionRows, DimensionSpec
from datasource.layout import Layout
from datasource.problem import Problem
from datasource.sheet_file import find_column, read_sheet_file


def read_dimension_file(path: Path, spec: DimensionSpec, names: Layout) -> DimensionRows:
    sheet = read_sheet_file(path)
    if sheet.overlong:
        raise Problem(f"Row {min(sheet.overlong)} of {path} has more cells than the header.")
    columns = {}
    for field in spec.fields:
        if column := find_column(sheet, names.field(field)):
            columns[field] = sheet.cells[column].tolist()
        elif field in spec.required or field in names.fields:
            raise Problem(
                f"{path} has no column {names.field(field)!r}; it has {', '.join(sheet.cells.columns)}."
            )
    rows = zip(*columns.values(), strict=True)
    return DimensionRows(f"file {path.name}", tuple(dict(zip(columns, row, strict=True)) for row in rows))
