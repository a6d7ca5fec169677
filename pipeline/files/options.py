"""How to read order files, where they do not make it plain."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True)
class FileOptions:
    columns: Mapping[str, str] = field(default_factory=dict)
    member_value: str | None = None
    encoding: str | None = None
    date_order: DateOrder | None = None
    decimal_mark: str | None = None
