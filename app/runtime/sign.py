"""What a supervised wall sends to show that it is alive."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from indicators.model.query import Query


@dataclass(frozen=True)
class Sign:
    """A wall's sign of life, with what its successor should pick up. The settings are held only in memory."""

    settings_text: str
    pages: tuple[str, ...]
    query: Query
    looks: Mapping[str, Any]
