"""What the set-up window may ask of the application."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from widgets.kit.controls import Refusal

Grain = Literal["day", "hour", "minute"]
Role = Literal["sales", "standby", "stores", "switch"]
Meaning = Literal["sale", "refund", "neither"]
Amounts = Literal["units", "cents", "ten_thousands", "base64_2", "base64_4"]


@dataclass(frozen=True)
class SampleRows:
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()


@dataclass(frozen=True)
class Preview:
    total: str
    details: Sequence[str] = ()
    warning: str = ""


@dataclass(frozen=True)
class Question:
    text: str
    answers: Sequence[str]
    # A file of exchange rates is an answer too.
    takes_rates: bool = False


@dataclass(frozen=True)
class RowValue:
    value: str
    rows: str
    amount: str
    # Offered as the answer, where its word suggests one.
    likely: Meaning | None


@dataclass(frozen=True)
class Sorting:
    """A question about each value of one column."""

    text: str
    values: Sequence[RowValue]


@dataclass(frozen=True)
class FileReading:
    outcome: Preview | Question | Sorting | Refusal
    sample: SampleRows
    # Each field's column.
    mapping: Mapping[str, str]
    # Blank unless the file is text.
    encoding: str = ""
    has_answers: bool = False
    has_rates: bool = False


class FileImport(Protocol):
    title: str
    share_done: float

    async def read(self) -> FileReading: ...
    def answer(self, number: int) -> None: ...
    def sort(self, meanings: Sequence[Meaning]) -> None: ...
    def map_columns(self, mapping: Mapping[str, str]) -> None: ...
    def use_rates(self, path: Path) -> None: ...
    def turn_rates(self) -> None: ...
    def read_as(self, encoding: str) -> None: ...
    def keep_answers(self) -> None: ...
    def forget_answers(self) -> None: ...
    def cancel(self) -> None: ...


@dataclass(frozen=True)
class Servers:
    name: str = ""
    time_zone: str = ""
    currency: str = ""
    address: str = ""
    database: str = ""
    user: str = ""
    password: str = field(default="", repr=False)
    brokers: str = ""
    kafka_user: str = ""
    kafka_password: str = field(default="", repr=False)
    registry: str = ""
    ca_file: str = ""
    allows_plain_text: bool = False


@dataclass(frozen=True)
class Origin:
    kind: Literal["topic", "table"]
    name: str


@dataclass(frozen=True)
class Pick:
    """How one topic or table is to be read.

    `fields` has `time`, `hour_number` and the contract's other names, for its role.
    """

    place: Origin
    grain: Grain = "day"
    fields: Mapping[str, str] = field(default_factory=dict)
    amounts: Amounts = "units"
    # A column, and the value that it must have.
    only: tuple[str, str] = ("", "")
    role: Role = "sales"


@dataclass(frozen=True)
class Found:
    places: Sequence[Origin]
    # Those that follow the contract, and so need no mapping.
    known: Sequence[Origin]


class ServerSetup(Protocol):
    async def connect(self, servers: Servers) -> Found | Refusal: ...
    async def sample(self, place: Origin) -> tuple[SampleRows, Pick] | Refusal: ...
    async def preview(self, picks: Sequence[Pick]) -> Preview | Refusal: ...
    async def save(self, picks: Sequence[Pick]) -> str | Refusal:
        """Says what was saved, and where."""


class Logins(Protocol):
    """The accounts in a settings file."""

    accounts: Sequence[str]

    async def save(self, passwords: Sequence[str]) -> str | Refusal: ...


class SetupControls(Protocol):
    servers: ServerSetup

    def import_files(self, paths: Sequence[Path]) -> FileImport: ...
    def use_settings(self, path: Path) -> Logins | Refusal: ...
