"""A column of text, held as its distinct values, so that work on millions of rows is done once for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from indicators.ledger.catalog import Mask

_BLANK = r"^(?:|-|–|—|null|none|nan|nat|n/a|#n/a|\\n|0000-00-00.*)$"
_UNTIDY = r"""^[ ='`]| $|  |[^\PZ ]|\pC"""
# In order: unseen characters, padding, and the wrappings that keep a spreadsheet from eating zeros.
_TIDYING = (
    (r"[\x00\x{200B}\x{200E}\x{200F}\x{202A}-\x{202E}\x{2060}\x{FEFF}\x{AD}]", ""),
    (r"[\s\pZ]+", " "),
    (r"^ | $", ""),
    (r'^="(.*)"$', r"\1"),
    (r"^'(\d)|^`", r"\1"),
)


@dataclass(frozen=True, eq=False)
class TextColumn:
    """Row n holds `texts[codes[n]]`."""

    texts: pa.Array
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, pieces: Sequence[pa.Array]) -> "TextColumn":
        """Padding and no-break spaces must not make one store into two."""
        encoded = pa.chunked_array(pieces, pa.string()).dictionary_encode().combine_chunks()
        column = cls(encoded.dictionary, encoded.indices.to_numpy())
        return column.rewritten(*_TIDYING) if matches(column.texts, _UNTIDY).any() else column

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
        return TextColumn(encoded.dictionary, encoded.indices.to_numpy()[self.codes])

    def where(self, pattern: str) -> Mask:
        """The rows that match, in any case."""
        found = matches(self.texts, pattern)
        return found[self.codes] if found.any() else np.zeros(len(self), np.bool_)

    @cached_property
    def is_blank(self) -> Mask:
        return self.where(_BLANK)

    @property
    def blank_texts(self) -> Mask:
        return matches(self.texts, _BLANK)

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
        """A column with gaps is often saved as floats, which spell 17850 as 17850.0."""
        return self.rewritten((r"^(\d+)\.0$", r"\1")) if matches(self.texts, r"^\d+\.0$").any() else self


def matches(texts: pa.Array, pattern: str) -> Mask:
    found: Mask = pc.match_substring_regex(texts, pattern, ignore_case=True).to_numpy(zero_copy_only=False)
    return found
