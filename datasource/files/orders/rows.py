"""The rows of order files while they are being read: which still count, and why others do not."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from datasource.decode.rejects import Rejects
from datasource.files.orders.profiles import Profile
from datasource.files.tables.cells import Cells
from datasource.files.tables.column import TextColumn
from datasource.files.tables.options import FileOptions
from indicators.arrays import Ints, Mask
from indicators.language import _
from indicators.model.currencies import currency_key
from indicators.snapshot.row_count import LeftOut

_SAMPLES = 20


@dataclass(frozen=True)
class Exclusion:
    key: str
    words: str


class OrderRows:
    def __init__(
        self, cells: Cells, options: FileOptions, rejects: Rejects, profile: Profile | None, cutoff_hour: int
    ) -> None:
        self.cells, self.options, self._rejects, self.profile = cells, options, rejects, profile
        # Seconds from midnight to the start of a business day.
        self.day_start = cutoff_hour * 3600
        # What the user should know of how the files were read.
        self.remarks: list[str] = []
        # There are rates to convert them by.
        self.may_mix_currencies = False
        self._left_out: dict[Exclusion, list[Ints]] = {}
        is_overlong = np.zeros(cells.count, np.bool_)
        for row, text in cells.overlong.items():
            rejects.add(cells.place(row), _("it has more cells than the header"), text, row)
            is_overlong[row] = True
        self.kept = ~cells.is_empty() | is_overlong
        self.leave_out(is_overlong, _unreadable())
        self.leave_out(cells.is_header(), Exclusion("header", _("repeated headers")))

    def __contains__(self, name: str) -> bool:
        return name in self.cells.columns

    def __getitem__(self, name: str) -> TextColumn:
        return self.cells.columns[name]

    @property
    def amounts(self) -> TextColumn:
        """The column in which a row that holds money has some."""
        return self["amount" if "amount" in self else "price"]

    def remark(self, text: str) -> None:
        if text not in self.remarks:
            self.remarks.append(text)

    def leave_out(self, rows: Mask, reason: Exclusion) -> None:
        """It is the only way in which a row stops counting, so every row is accounted for."""
        if len(gone := np.flatnonzero(self.kept & rows)):
            self._left_out.setdefault(reason, []).append(gone)
            self.kept = self.kept & ~rows

    def left_out(self, amounts: Ints, currencies: Mapping[str, Mask], shown: str | None) -> list[LeftOut]:
        """The most rows first. `currencies` has the rows in each, if there are several to keep apart."""
        found = []
        for reason, pieces in self._left_out.items():
            gone = np.concatenate(pieces)
            parts: dict[str | None, Ints] = {
                name: own for name, rows in currencies.items() if len(own := gone[rows[gone]])
            }
            for name, rows in (parts or {shown: gone}).items():
                is_plain = name in (shown, "", currency_key(reason.key.partition("=")[2]))
                tag = "" if is_plain and (name == shown or len(parts) == 1) else f" [{name or '?'}]"
                # A row in no currency, such as a footer, may itself be a sum of several.
                amount = None if name == "" else sum(amounts[rows].tolist())
                found.append(LeftOut(reason.key + tag, reason.words + tag, len(rows), amount))
        return sorted(found, key=lambda each: -each.rows)

    def last_said(
        self, keys: TextColumn, key_field: str, names: Mapping[str, str]
    ) -> dict[int, dict[str, str]]:
        """For each key's number, a record of the last text in each column. `names` gives a field's column."""
        records: dict[int, dict[str, str]] = {}
        for field, name in names.items():
            if name in self:
                said, last = np.flatnonzero(self.kept & ~self[name].is_blank), np.full(len(keys.texts), -1)
                np.maximum.at(last, keys.codes[said], said)
                numbers = np.flatnonzero(last >= 0)
                ids = keys.texts.take(numbers).to_pylist()
                texts = self[name].texts.take(self[name].codes[last[numbers]]).to_pylist()
                for number, key, text in zip(numbers.tolist(), ids, texts, strict=True):
                    records.setdefault(number, {key_field: key})[field] = text
        return records

    def reject(self, rows: Mask, name: str, reason: str) -> None:
        """A total's row is passed over, whatever is wrong with it."""
        bad = np.flatnonzero(rows & self.kept & ~self.cells.is_labelled_total)
        for row in bad[:_SAMPLES].tolist():
            self._rejects.add(
                self.cells.place(row), f"{self.cells.header(name)} {reason}", self[name].at(row), row
            )
        self._rejects.add_unsampled(self.cells.names, len(bad[_SAMPLES:]))
        self.leave_out(rows & self.cells.is_labelled_total, totals())
        self.leave_out(rows, _unreadable())


def totals() -> Exclusion:
    return Exclusion("total", _("totals"))


def _unreadable() -> Exclusion:
    return Exclusion("unreadable", _("unreadable"))
