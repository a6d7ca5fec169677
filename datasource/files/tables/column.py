"""A column of text, held as its distinct values, so that work on millions of rows is done once for each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from indicators.arrays import Ints, Mask

# In order: unseen characters, padding, and the wrappings that keep a spreadsheet from eating zeros.
_TIDYING = (
    (r"[\x00\x{200B}\x{200E}\x{200F}\x{202A}-\x{202E}\x{2060}\x{FEFF}\x{AD}]", ""),
    (r"[\s\pZ]+", " "),
    (r"^ | $", ""),
    (r'^="(.*)"$', r"\1"),
    (r"^'(\d)|^`", r"\1"),
)


class Oddity(StrEnum):
    """What few texts are. One search for any of these spares millions of ids a search for each."""

    BLANK = r"^(?:|-|–|—|null|none|nan|nat|n/a|#n/a|\\n|0000-00-00.*)$"
    UNTIDY = r"""^[ ='`]| $|  |[^\PZ ]|\pC"""
    # A whole cell, or the end of one as in Excel's "East Total".
    TOTAL_LABEL = (
        r"(?:^|\s)(?:sub-?)?(?:totals?|sum|summe|gesamt)\s?:?$|^total[ :(]|[合总小]\s?计[:：]?$|汇总$"
    )
    # A column with gaps is often saved as floats, which spell 17850 as 17850.0.
    FLOAT_ID = r"^(\d+)\.0$"
    # As a spreadsheet rounds a long one.
    SPOILT_ID = r"^\d(?:[.,]\d+)?E\+\d\d$"


@dataclass(frozen=True, eq=False)
class TextColumn:
    """Row n holds `texts[codes[n]]`."""

    texts: pa.Array
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, texts: pa.ChunkedArray) -> "TextColumn":
        encoded = texts.dictionary_encode().combine_chunks()
        return cls(encoded.dictionary, encoded.indices.to_numpy())

    @classmethod
    def filled(cls, text: str, count: int) -> "TextColumn":
        return cls(pa.array([text]), np.zeros(count, np.int32))

    @classmethod
    def joined(cls, pieces: Sequence["TextColumn"]) -> "TextColumn":
        distinct = cls.of(pa.chunked_array([each.texts for each in pieces], pa.string()))
        codes = np.empty(sum(map(len, pieces)), np.int32)
        row = text = 0
        for each in pieces:
            codes[row : row + len(each)] = distinct.codes[text:].take(each.codes)
            row += len(each)
            text += len(each.texts)
        return cls(distinct.texts, codes)

    def tidied(self) -> "TextColumn":
        """Padding and no-break spaces must not make one store into two."""
        return self.rewritten(*_TIDYING) if self.texts_that_are(Oddity.UNTIDY).any() else self

    def __len__(self) -> int:
        return len(self.codes)

    def rewritten(self, *changes: tuple[str, str]) -> "TextColumn":
        """By regular expressions. Texts that become equal are one value."""
        texts = self.texts
        for pattern, replacement in changes:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
        return self.renamed(texts)

    def without(self, sign: str) -> "TextColumn":
        """Its codes stay the same."""
        return TextColumn(pc.replace_substring(self.texts, sign, ""), self.codes)

    def renamed(self, texts: pa.Array) -> "TextColumn":
        encoded = texts.dictionary_encode()
        if len(encoded.dictionary) == len(texts):
            return TextColumn(texts, self.codes)
        return TextColumn(encoded.dictionary, encoded.indices.to_numpy().take(self.codes))

    def respelt(self, spell: Callable[[str], str]) -> "TextColumn":
        """It calls Python for each distinct text, so it is for columns that have few."""
        return self.renamed(pa.array(list(map(spell, self.texts.to_pylist())), pa.string()))

    def rows_where(self, holds: Callable[[str], bool]) -> Mask:
        return self._rows_with(np.array(list(map(holds, self.texts.to_pylist())), np.bool_))

    def where(self, pattern: str) -> Mask:
        """The rows that match, in any case."""
        return self._rows_with(matches(self.texts, pattern))

    def rows_that_are(self, oddity: Oddity) -> Mask:
        return self._rows_with(self.texts_that_are(oddity))

    def texts_that_are(self, oddity: Oddity) -> Mask:
        found = np.zeros(len(self.texts), np.bool_)
        if len(self._odd):
            found[self._odd] = matches(self.texts.take(self._odd), oddity)
        return found

    @cached_property
    def _odd(self) -> Ints:
        return np.flatnonzero(matches(self.texts, "|".join(Oddity)))

    def _rows_with(self, texts: Mask) -> Mask:
        return texts.take(self.codes) if texts.any() else np.zeros(len(self), np.bool_)

    @cached_property
    def is_blank(self) -> Mask:
        return self.rows_that_are(Oddity.BLANK)

    @property
    def is_as_above(self) -> Mask:
        return np.concatenate([np.zeros(min(len(self), 1), np.bool_), self.codes[1:] == self.codes[:-1]])

    def at_rows(self, rows: NDArray[np.int64]) -> "TextColumn":
        return TextColumn(self.texts, self.codes[rows])

    def among(self, rows: Mask) -> pa.Array:
        """The distinct texts of these rows."""
        return self.texts.filter(self.are_used(rows))

    def are_used(self, rows: Mask) -> Mask:
        used = np.zeros(len(self.texts), np.bool_)
        used[self.codes[rows]] = True
        return used

    def at(self, row: Any) -> str:
        return str(self.texts[self.codes[row]])

    def as_ids(self) -> "TextColumn":
        has_floats = self.texts_that_are(Oddity.FLOAT_ID).any()
        return self.rewritten((Oddity.FLOAT_ID, r"\1")) if has_floats else self


def matches(texts: pa.Array, pattern: str) -> Mask:
    found: Mask = pc.match_substring_regex(texts, pattern, ignore_case=True).to_numpy(zero_copy_only=False)
    return found
