"""Reads order exports as order lines."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd

from datasource.problem import Problem
from datasource.rejects import Rejects
from datasource.sheet_file import SheetFile, read_sheet_file
from datasource.values import LONGEST_ID
from indicators import money
from indicators.calendar import ONE_DAY
from pipeline.files.columns import MONEY_FIELDS, map_columns
from pipeline.files.numbers import read_numbers
from pipeline.files.options import FileOptions
from pipeline.files.times import join_date_and_time, read_times
from pipeline.files.total_rows import is_labelled_total, repeats_other_rows

SOLE_STORE = "All stores"
SOLE_CHANNEL = "All channels"
_BLANK_STORE = "(no store)"
_BLANK_CHANNEL = "(no channel)"
_NOTHING = ("", "-", "–", "—", "null", "none", "nan", "nat", "n/a", "#n/a", "\\n")
_NOT_A_MEMBER = ("0", "false", "no", "n", "否", "非会员")


@dataclass(frozen=True)
class OrderFiles:
    """`lines` has the columns of `ORDER_LINE` that the files can fill, and `region`."""

    lines: pd.DataFrame
    mapping: Mapping[str, str]
    unpaid: int

    @property
    def has_times(self) -> bool:
        return bool((self.lines["paid_at"] != self.lines["paid_at"].dt.normalize()).any())


def read_order_files(paths: Sequence[Path], options: FileOptions, rejects: Rejects) -> OrderFiles:
    """The files are read as one, so that a date in any of them can settle the order of day and month."""
    sheets = [
        read_sheet_file(path, options.encoding) for path in dict.fromkeys(path.resolve() for path in paths)
    ]
    mappings = [map_columns(sheet, options.columns) for sheet in sheets]
    for sheet, mapping in zip(sheets, mappings, strict=True):
        if differing := mapping.keys() ^ mappings[0].keys():
            raise Problem(
                f"Only one of {sheets[0].path} and {sheet.path} has a column for the {min(differing)}."
            )
    if options.member_value is not None and "member" not in mappings[0]:
        raise Problem("--member-value needs a member column: name it with --map member=COLUMN.")
    return _Reader(sheets, mappings, options, rejects).read()


class _Reader:
    def __init__(
        self, sheets: list[SheetFile], mappings: list[dict[str, str]], options: FileOptions, rejects: Rejects
    ) -> None:
        self._sheets, self._mapping, self._options, self._rejects = sheets, mappings[0], options, rejects
        chosen = [
            pd.DataFrame({name: sheet.cells[column] for name, column in mapping.items()})
            for sheet, mapping in zip(sheets, mappings, strict=True)
        ]
        self._cells = pd.concat(chosen, keys=range(len(sheets)))
        self._cells["is_labelled_total"] = pd.concat(
            [is_labelled_total(each.cells) for each in sheets]
        ).to_numpy()
        self._names = ", ".join(sheet.path.name for sheet in sheets[:2]) + (
            " and the other files" if len(sheets) > 2 else ""
        )

    def read(self) -> OrderFiles:
        for sheet in self._sheets:
            for row, text in sheet.overlong.items():
                self._rejects.add(
                    f"{sheet.path.name} row {row}", "it has more cells than the header", text, sheet.path
                )
        when = "time" if "time" in self._mapping else "date"
        self._cells = self._cells[~is_labelled_total(self._cells[[when]])]
        is_unpaid = _is_blank(self._cells[when])
        self._cells = self._cells[~is_unpaid]
        self._cells = self._cells.assign(paid_at=self._times(when))
        self._drop(self._cells["paid_at"].isna(), when, "is not a time")
        self._drop(
            self._cells["paid_at"] >= pd.Timestamp.now().normalize() + 2 * ONE_DAY,
            when,
            "is later than tomorrow",
        )
        amounts = self._amounts()
        self._cells = self._cells.assign(**amounts)
        if self._cells["is_labelled_total"].any():
            self._cells = self._cells[~repeats_other_rows(self._cells)]
        for name in ("store", "channel", "region"):
            if name in self._cells:
                self._drop(
                    self._cells[name].str.len() > LONGEST_ID, name, f"is longer than {LONGEST_ID} characters"
                )
        if self._cells.empty:
            example = next(iter(self._rejects.samples()), None)
            raise Problem(
                f"No paid order line could be read from {self._names}{f' ({example})' if example else ''}."
            )
        return OrderFiles(self._lines(), self._mapping, int(is_unpaid.sum()))

    def _times(self, when: str) -> "pd.Series[pd.Timestamp]":
        texts = self._cells[when]
        if when == "time" and "date" in self._mapping:
            texts = join_date_and_time(self._cells["date"], texts)
        return read_times(
            texts, self._column("date" if "date" in self._mapping else when), self._options.date_order
        )

    def _amounts(self) -> dict[str, "pd.Series[int]"]:
        paid_fields = ["amount"] if "amount" in self._mapping else ["quantity", "price"]
        numbers = {name: self._numbers(name) for name in MONEY_FIELDS if name in self._mapping}
        if "refund" in numbers:
            numbers["refund"] |= {
                text: Decimal(0) for text in self._cells["refund"].unique() if text.lower() in _NOTHING
            }
        for name in (*paid_fields, *(["refund"] if "refund" in numbers else [])):
            self._drop(~self._cells[name].isin(numbers[name].keys()), name, "is not a number")
        values = {name: self._cells[name].map(known.get) for name, known in numbers.items()}
        paid = values["amount"] if "amount" in values else values["quantity"] * values["price"]
        units = {"paid": _to_units(paid)} | {
            f"{name}_units": _to_units(values[name]) for name in ("quantity", "refund") if name in values
        }
        self._drop(
            units["paid"].isna(), paid_fields[0], f"makes an amount of {money.LARGEST_AMOUNT:,} or more"
        )
        return {name: each.loc[self._cells.index].fillna(0).astype("int64") for name, each in units.items()}

    def _numbers(self, name: str) -> dict[str, Decimal]:
        # Semicolons and tabs are what spreadsheets use where the comma is the decimal mark.
        is_plain = all(sheet.separator in (",", None) for sheet in self._sheets)
        return read_numbers(
            self._cells[name], self._column(name), self._options.decimal_mark, "." if is_plain else None
        )

    def _lines(self) -> pd.DataFrame:
        cells = self._cells
        own_number = pd.Series(range(len(cells)), cells.index).astype(str).radd("\tline ")
        lines = pd.DataFrame(
            {
                "paid_at": cells["paid_at"],
                "store_id": cells["store"].replace("", _BLANK_STORE) if "store" in cells else SOLE_STORE,
                "channel": cells["channel"].replace("", _BLANK_CHANNEL)
                if "channel" in cells
                else SOLE_CHANNEL,
                "order_id": cells["order"].where(cells["order"] != "", own_number)
                if "order" in cells
                else own_number,
                "amount": cells["paid"],
                "region": cells.get("region", ""),
            }
        )
        if "quantity_units" in cells:
            lines["quantity"] = cells["quantity_units"]
        if "member" in cells:
            lines["member_id"] = cells["member"].where(self._is_member(cells["member"]))
        if "refund_units" in cells:
            refunds = lines.assign(amount=-cells["refund_units"].abs())
            lines = pd.concat([lines, refunds[refunds["amount"] < 0]])
        return lines.reset_index(drop=True)

    def _is_member(self, texts: "pd.Series[str]") -> "pd.Series[bool]":
        wanted, lowered = self._options.member_value, texts.str.lower()
        if wanted is None:
            # Yes and no, or 1 and 0, are labels. Among many ids, a 0 stands for a guest.
            if len(unclear := texts[lowered.isin(_NOT_A_MEMBER)]) and lowered.nunique() <= 3:
                raise Problem(
                    f"{self._column('member')} holds {unclear.iloc[0]!r}: "
                    "say which value is a member with --member-value."
                )
            return ~_is_blank(texts) & ~lowered.isin(_NOT_A_MEMBER)
        if not (is_member := lowered == wanted.strip().lower()).any():
            raise Problem(
                f"{self._column('member')} never holds {wanted!r}; "
                f"it has {', '.join(map(repr, texts.unique()[:5]))}."
            )
        return is_member

    def _drop(self, is_bad: "pd.Series[bool]", name: str, reason: str) -> None:
        bad = self._cells.loc[is_bad, name]
        for (file, row), text in zip(bad.index.tolist(), bad, strict=True):
            path = self._sheets[file].path
            self._rejects.add(f"{path.name} row {row}", f"{self._mapping[name]} {reason}", text, path)
        self._cells = self._cells[~is_bad]

    def _column(self, name: str) -> str:
        return f"Column {self._mapping[name]!r} of {self._names}"


def _is_blank(texts: "pd.Series[str]") -> "pd.Series[bool]":
    return texts.str.lower().isin(_NOTHING)


def _to_units(amounts: "pd.Series[Any]") -> "pd.Series[Any]":
    def convert(amount: Decimal | None) -> int | None:
        return (
            money.from_decimal(amount)
            if isinstance(amount, Decimal) and abs(amount) < money.LARGEST_AMOUNT
            else None
        )

    return pd.Series(list(map(convert, amounts)), amounts.index, dtype="Int64")
