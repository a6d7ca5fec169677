"""How to read files where they do not make it plain, and the questions that settle it."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from datasource.problem import Problem

DateOrder = Literal["dmy", "mdy"]
# Told what share of the work is done. It raises to cancel.
Progress = Callable[[float], None]

ALL_SHEETS = "*"


@dataclass(frozen=True)
class FileOptions:
    """Each is named as its command-line option is, but `columns` is `--map`, where "" means no column."""

    columns: Mapping[str, str] = field(default_factory=dict)
    member_value: str | None = None
    encoding: str | None = None
    date_order: DateOrder | None = None
    decimal: str | None = None
    sheet: str | None = None
    amount_is: Literal["line", "order"] | None = None
    overlap: Literal["once", "twice"] | None = None
    refund_rows: Literal["returned", "undone", "kept"] | None = None
    blanks: Literal["repeat", "keep"] | None = None
    leading_zeros: Literal["keep", "ignore"] | None = None

    def answered(self, choice: "Choice") -> "FileOptions":
        return replace(self, **choice.options, columns={**self.columns, **choice.columns})


@dataclass(frozen=True)
class Choice:
    label: str
    options: Mapping[str, Any] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)

    @property
    def arguments(self) -> str:
        pairs = [("map", f"{name}={column}") for name, column in self.columns.items()]
        pairs += [(name.replace("_", "-"), value) for name, value in self.options.items()]
        return " ".join(
            f"--{name} {value if value.replace('=', '').isalnum() else shlex.quote(value)}"
            for name, value in pairs
        )


class Unclear(Problem):
    """Two readings would give different figures. A window asks; a command names the options."""

    def __init__(self, question: str, choices: Sequence[Choice]) -> None:
        super().__init__(
            f"{question} Add "
            + ", or ".join(
                each.arguments + f" ({each.label})" * (each.label.split(" ")[0] not in each.arguments)
                for each in choices
            )
            + "."
        )
        self.question, self.choices = question, choices
