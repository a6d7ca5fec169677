"""How to read files where they do not make it plain, and the questions that settle it."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from datasource.problem import Problem
from indicators.language import _, ngettext
from indicators.model import money

DateOrder = Literal["dmy", "mdy"]
Meaning = Literal["sale", "refund", "neither"]
# A column's header, and a value in it.
Label = tuple[str, str]
# Told what share of the work is done. It raises to cancel.
Progress = Callable[[float], None]

ALL_SHEETS = "*"
# In place of a time zone.
AS_WRITTEN = "as-written"
_MOST_LISTED = 40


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
    subtotals: Literal["skip", "keep"] | None = None
    leading_zeros: Literal["keep", "ignore"] | None = None
    time_zone: str | None = None
    # Whether a rate is what one unit is worth in the reporting currency, or how many units one of that buys.
    rate_direction: Literal["direct", "inverse"] | None = None
    only: tuple[Label, ...] = ()
    skip: tuple[Label, ...] = ()
    refund: tuple[Label, ...] = ()

    def answered(self, choice: "Choice") -> "FileOptions":
        return replace(
            self, **choice.options, columns={**self.columns, **choice.columns}, only=self.only + choice.only
        )

    def sorted_as(self, meanings: Mapping[Label, Meaning]) -> "FileOptions":
        def meaning(wanted: Meaning) -> tuple[Label, ...]:
            return tuple(label for label, each in meanings.items() if each == wanted)

        return replace(
            self,
            only=self.only + meaning("sale"),
            refund=self.refund + meaning("refund"),
            skip=self.skip + meaning("neither"),
        )


@dataclass(frozen=True)
class Choice:
    label: str
    options: Mapping[str, Any] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)
    only: tuple[Label, ...] = ()
    # Whether it may answer for later order files with the same headers.
    is_lasting: bool = True

    @property
    def arguments(self) -> str:
        pairs = [("map", f"{name}={column}") for name, column in self.columns.items()]
        pairs += [(name.replace("_", "-"), value) for name, value in self.options.items()]
        pairs += [("only", f"{header}={value}") for header, value in self.only]
        return " ".join(argument(name, value) for name, value in pairs)


def choices_of(option: str, labels: Mapping[str, str]) -> list[Choice]:
    """One for each of the option's values."""
    return [Choice(label, {option: value}) for value, label in labels.items()]


def argument(name: str, value: str) -> str:
    return f"--{name} {value if value.replace('=', '').isalnum() else shlex.quote(value)}"


class Unclear(Problem):
    """Two readings would give different figures. A window asks; a command names the options."""

    def __init__(self, question: str, choices: Sequence[Choice], advice: str = "") -> None:
        named = (
            each.arguments
            if each.label.split(" ")[0] in each.arguments
            else f"{each.arguments} ({each.label})"
            for each in choices
        )
        super().__init__(f"{question} {advice or _('Add {options}.', options=_(', or ').join(named))}")
        self.question, self.choices = question, choices


@dataclass(frozen=True)
class RowKind:
    """The rows that have one value in a column."""

    value: str
    rows: int
    # None while the rows are in several currencies.
    amount: int | None
    # What its word, or an earlier answer, suggests.
    likely: Meaning | None


class Unsorted(Problem):
    """A column says what kind of row each is, in words that are not all known to mean a sale."""

    def __init__(self, question: str, header: str, kinds: Sequence[RowKind]) -> None:
        listed = "; ".join(
            f"{each.value or _('(blank)')}: {describe_rows(each.rows, each.amount)}"
            for each in kinds[:_MOST_LISTED]
        )
        sales = [each.value for each in kinds if each.likely == "sale"]
        unknown = max(kinds, key=lambda each: (each.likely == "neither", each.likely is None))
        advice = _(
            "Name all that count, as in {only}, or those that do not, as in {skip}. "
            "Name refunds with --refund. Each may be repeated.",
            only=argument("only", f"{header}={sales[0] if sales else 'VALUE'}"),
            # An example that named the sales would be copied.
            skip=argument("skip", f"{header}={unknown.value if sales or unknown.likely else 'VALUE'}"),
        )
        super().__init__(f"{question} {listed}{'…' if len(kinds) > _MOST_LISTED else '.'} {advice}")
        self.question, self.header, self.kinds = question, header, kinds


def describe_rows(rows: int, amount: int | None) -> str:
    count = ngettext("{count} row", "{count} rows", rows)
    return count if amount is None else f"{count}, {plain_amount(amount)}"


def plain_amount(amount: int) -> str:
    """A file's currency may not be known."""
    return f"{money.to_decimal(amount):,.2f}"
