"""What a supervised wall sends to show that it is alive."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from indicators.model.focus import Focus


@dataclass(frozen=True)
class Sign:
    """A wall's sign of life, with what its successor should pick up. The settings are held only in memory."""

    settings_text: str
    pages: tuple[str, ...]
    focus: Focus
    looks: Mapping[str, Any]
