"""Sorts rows into sales, refunds and neither, by what their status or type says.

A value's meaning comes from the user's options, else their earlier answers, else the export's profile, else
its word. One that has none is asked about if its column plainly sorts the rows.
"""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from datasource.files.orders import row_words
from datasource.files.orders.kind_columns import (
    FEW_VALUES,
    SortingColumn,
    labels_of,
    marked_by_shape,
    plain_value,
)
from datasource.files.orders.row_words import Sense
from datasource.files.orders.rows import Exclusion, OrderRows
from datasource.files.tables.column import Oddity
from datasource.files.tables.options import Label, Meaning, RowKind, Unsorted
from datasource.files.tables.table import plain_name
from indicators.arrays import Ints, Mask
from indicators.language import _

# A column with more is free text, and only a value that is suspect in itself is asked about.
_MOST_VALUES = 40
_MOST_LOOKED_AT = 5000


class RowClassifier:
    def __init__(
        self, rows: OrderRows, columns: Sequence[SortingColumn], earlier: Mapping[Label, Meaning]
    ) -> None:
        self._rows, self._columns = rows, [_Values(rows, each, earlier) for each in columns]

    def rows_that_are(self, *senses: Sense) -> Mask:
        found = np.zeros(len(self._rows.kept), np.bool_)
        for each in self._columns:
            found |= each.rows_that_are(senses)
        return found

    def called_refunds(self, among: Mask) -> tuple[str, str]:
        """The first column that calls any of these rows a refund, and its words."""
        each = next(each for each in self._columns if (each.rows_that_are(["undone"]) & among).any())
        words = each.column.among(each.rows_that_are(["undone"]) & among)[:FEW_VALUES].to_pylist()
        return self._rows.cells.column_name(each.name), ", ".join(words)

    def leave_out_known(self) -> None:
        for each in self._columns:
            for code in (code for code, sense in each.senses.items() if sense == "neither"):
                value = each.values[code]
                words = f"{each.header} = {value or _('(blank)')}"
                self._rows.leave_out(each.column.codes == code, Exclusion(f"{each.header}={value}", words))

    def ask_about_the_rest(self, paid: Ints, orders: Ints | None, *, can_add: bool) -> dict[Label, Meaning]:
        """Returns the user's answers that would otherwise have been asked for."""
        rows = self._rows
        if rows.profile and rows.profile.has_own_spending:
            is_refund = self.rows_that_are("refund")
            rows.leave_out(
                (paid != 0) & (is_refund == (paid > 0)),
                Exclusion("spending", _("the account's own spending")),
            )
        # Once a column has explained the negative rows, others that go with them need not.
        weighs_signs = not any(
            each.is_answered or {"undone", "refund"} & {*each.senses.values()} for each in self._columns
        )
        for each in self._columns:
            if each.doubted(paid, orders, weighs_signs=weighs_signs):
                raise each.question(paid, can_add=can_add)
        if recalled := [each.header for each in self._columns if each.has_recalled]:
            rows.remark(_("Your earlier answers about {columns} were used.", columns=", ".join(recalled)))
        return {label: meaning for each in self._columns for label, meaning in each.answers.items()}


class _Values:
    """One column's values, by code."""

    def __init__(self, rows: OrderRows, about: SortingColumn, earlier: Mapping[Label, Meaning]) -> None:
        self._rows, self._about, self.name, self.header = rows, about, about.name, about.header
        self.column = column = rows[about.name]
        table, options = rows.cells.sources[0].table, rows.options
        labels = (options.only, options.skip, options.refund)
        self.is_answered = any(labels_of(each, table, self.header, ()) for each in labels)
        patterns = rows.profile.rows if rows.profile else {}
        self._patterns = next(
            (patterns[each] for each in patterns if plain_name(each) == plain_name(self.header)), {}
        )
        used = np.flatnonzero(column.are_used(rows.kept)).tolist()
        is_text = len(used) > _MOST_LOOKED_AT and not self.is_answered
        is_blank = column.texts_that_are(Oddity.BLANK)
        self.values = (
            {} if is_text else {code: "" if is_blank[code] else str(column.texts[code]) for code in used}
        )
        self._only, self._skip, self._refund = (
            labels_of(each, table, self.header, self.values.values()) for each in labels
        )
        self.answers: dict[Label, Meaning] = {}
        self.has_recalled = False
        self._has_known_words = any(map(row_words.sense_of, self.values.values()))
        self.senses = {
            code: sense for code, value in self.values.items() if (sense := self._sense(value, earlier))
        }
        self._check_options()

    def rows_that_are(self, senses: Sequence[Sense]) -> Mask:
        wanted = np.zeros(len(self.column.texts), np.bool_)
        wanted[[code for code, sense in self.senses.items() if sense in senses]] = True
        return wanted[self.column.codes] if wanted.any() else np.zeros(len(self.column), np.bool_)

    def doubted(self, paid: Ints, orders: Ints | None, *, weighs_signs: bool) -> bool:
        """Whether rows that hold money have a value which may mean that they are no sales."""
        if len(self.senses) == len(self.values):
            return False
        held = np.flatnonzero(self.column.are_used(self._rows.kept & (paid != 0))).tolist()
        unknown = {code: self.values[code] for code in held if code not in self.senses}
        words, kind = [each for each in unknown.values() if each], self._about.kind
        if not unknown or self._patterns or kind == "flag":
            return bool(unknown if kind == "flag" else words)
        if kind == "text":
            going_out = self.column.among(self._rows.kept & (paid < 0)).to_pylist()
            return any(map(row_words.is_no_refund, {*going_out} & {*words}))
        if any(map(row_words.always_marks if kind == "other" else row_words.is_suspect, words)):
            return True
        if (
            words
            and 1 < len(self.values) <= _MOST_VALUES
            and (self.has_recalled or self._says_what_rows_are(words))
        ):
            return True
        marked = marked_by_shape(self._rows, self.column, paid, orders, weighs_signs=weighs_signs)
        return any(not row_words.is_means(unknown[code]) for code in marked & unknown.keys())

    def question(self, paid: Ints, *, can_add: bool) -> Unsorted:
        kept, size = self._rows.kept, len(self.column.texts)
        counts, amounts = np.bincount(self.column.codes[kept], minlength=size), np.zeros(size, np.int64)
        np.add.at(amounts, self.column.codes[kept], paid[kept])
        kinds = [
            RowKind(value, int(counts[code]), int(amounts[code]) if can_add else None, self._likely(code))
            for code, value in self.values.items()
            if counts[code]
        ]
        # Of free text, the suspect values are the ones to see.
        kinds = sorted(
            kinds, key=lambda each: (len(kinds) > _MOST_VALUES and each.likely != "neither", -each.rows)
        )
        question = _(
            "Column {column} may mark rows that are not sales. What is each of its values?",
            column=self._rows.cells.column_name(self.name),
        )
        return Unsorted(question, self.header, kinds)

    def _says_what_rows_are(self, unknown: Sequence[str]) -> bool:
        if self._about.kind == "status":
            return self._has_known_words or not row_words.may_be_a_place(self.header)
        is_type = self._about.kind == "type" and (
            self._has_known_words or row_words.says_kind_of_row(self.header)
        )
        # Beside a word such as Sale, Transfer is no way to pay.
        has_sale = any(sense in ("sale", "paid") for sense in self.senses.values())
        return is_type and (has_sale or not all(map(row_words.is_means, unknown)))

    def _likely(self, code: int) -> Meaning | None:
        if sense := self.senses.get(code):
            # What is called a refund is taken as its sign, or the next question, says.
            return "refund" if sense == "refund" else "sale"
        if self._about.kind == "text":
            return "neither" if row_words.is_no_refund(self.values[code]) else "sale"
        return "neither" if self._about.kind == "flag" or row_words.is_suspect(self.values[code]) else None

    def _sense(self, value: str, earlier: Mapping[Label, Meaning]) -> Sense | None:
        known, plain = self._known_sense(value), plain_value(value)
        meaning: Meaning | None = None
        if plain in self._refund:
            meaning = "refund"
        elif plain in self._skip or (self._only and plain not in self._only):
            meaning = "neither"
        elif plain in self._only:
            meaning = "sale"
        elif known is None and (meaning := earlier.get((self.header, plain))):
            self.has_recalled = True
            return self._as_sense(meaning)
        elif known is None and self._is_the_rest(value):
            meaning = "sale"
        if meaning is None:
            return known
        # Leaving out a known sale, or a store, is a filter for this once and no answer.
        if known is None and not self._about.is_filter:
            self.answers[self.header, plain] = meaning
        if meaning == "sale" and (known in ("sale", "undone", "refund") or self._about.is_filter):
            return known or "sale"
        return self._as_sense(meaning)

    def _as_sense(self, meaning: Meaning) -> Sense:
        """Only a status can say that a row with no time paid was paid, or that a sale was refunded later."""
        if self._about.kind not in ("status", "flag") or meaning == "neither":
            return meaning
        return "undone" if meaning == "refund" else "paid" if self._about.kind == "status" else "sale"

    def _is_the_rest(self, value: str) -> bool:
        """Naming what does not count says that the rest does, unless mistyped or the rest is suspect."""
        present = map(plain_value, self.values.values())
        is_named = self._about.is_filter or not {*self._skip, *self._refund}.isdisjoint(present)
        return is_named and (self._about.is_filter or not row_words.is_suspect(value))

    def _known_sense(self, value: str) -> Sense | None:
        about = self._about
        if self._patterns:
            matching = (
                sense for sense, words in self._patterns.items() if re.fullmatch(words, value, re.IGNORECASE)
            )
            return next(matching, None)
        if about.is_filter or about.kind == "text":
            return None
        if about.kind == "flag":
            return row_words.sense_of_flag(value, self.header) or ("neither" if about.is_named else None)
        sense = row_words.sense_of(value)
        # Under an unknown header, Complete may be about anything.
        sense = "sale" if sense == "paid" and about.kind == "other" else sense
        # Naming the column has always meant that its unpaid rows are to be left out.
        return sense or ("neither" if about.is_named and row_words.is_not_paid(value) else None)

    def _check_options(self) -> None:
        """A mistyped value would silently leave out everything. One to skip may just not be in this file."""
        present = {plain_value(each) for each in self.values.values()}
        if self._only and present.isdisjoint(self._only):
            others = list(self.values.values())[:FEW_VALUES]
            raise self._rows.cells.never_holds(self.name, next(iter(self._only.values())), others)
        if self._only or present.issuperset({**self._skip, **self._refund}):
            return
        absent = ", ".join(
            value for plain, value in {**self._skip, **self._refund}.items() if plain not in present
        )
        self._rows.remark(_("No row has {column} = {values}.", column=self.header, values=absent))
