"""The rows of order files while they are being read: which still count, and why others do not."""

from collections.abc import Mapping

import numpy as np

from datasource.rejects import Rejects
from datasource.sheets.cells import Cells
from datasource.sheets.column import Column
from datasource.sheets.options import FileOptions
from indicators.catalog import Mask

_SAMPLES = 20


class OrderRows:
    def __init__(self, cells: Cells, options: FileOptions, rejects: Rejects) -> None:
        self.cells, self.options, self._rejects = cells, options, rejects
        self.kept = ~cells.is_filler()
        # What the user should know of how the files were read.
        self.remarks: list[str] = []
        for row, text in cells.overlong.items():
            rejects.add(cells.place(row), "it has more cells than the header", text, row)

    def __contains__(self, name: str) -> bool:
        return name in self.cells.columns

    def __getitem__(self, name: str) -> Column:
        return self.cells.columns[name]

    def leave_out(self, rows: Mask) -> int:
        count = int((self.kept & rows).sum())
        self.kept = self.kept & ~rows
        return count

    def last_said(self, keys: Column, key_field: str, names: Mapping[str, str]) -> dict[int, dict[str, str]]:
        """For each key's number, a record of the last text in each column. `names` gives a field's column."""
        records: dict[int, dict[str, str]] = {}
        for field, name in names.items():
            if name in self:
                said, last = np.flatnonzero(self.kept & ~self[name].is_blank), np.full(len(keys.texts), -1)
                np.maximum.at(last, keys.codes[said], said)
                for number in np.flatnonzero(last >= 0).tolist():
                    records.setdefault(number, {key_field: str(keys.texts[number])})[field] = self[name].at(
                        last[number]
                    )
        return records

    def reject(self, rows: Mask, name: str, reason: str) -> None:
        """A total's row is passed over, whatever is wrong with it."""
        bad = np.flatnonzero(rows & self.kept & ~self.cells.is_labelled_total)
        for row in bad[:_SAMPLES].tolist():
            self._rejects.add(
                self.cells.place(row), f"{self.cells.header(name)} {reason}", self[name].at(row), row
            )
        self._rejects.add_unsampled(self.cells.names, len(bad[_SAMPLES:]))
        self.leave_out(rows)
