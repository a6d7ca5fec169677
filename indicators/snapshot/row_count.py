"""What became of each row of the order files."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class LeftOut:
    # For programs, such as "unpaid" or "Type=Transfer"; and in words.
    reason: str
    words: str
    rows: int
    # None for rows of unknown currency, in files that hold several.
    amount: int | None


@dataclass(frozen=True)
class RowCount:
    counted: int
    # Net sales over all days. None if they are in several currencies.
    amount: int | None
    left_out: Sequence[LeftOut]

    @property
    def read(self) -> int:
        return self.counted + sum(each.rows for each in self.left_out)
