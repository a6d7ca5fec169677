"""Which pages and panels a wall has, and how it keeps itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class WallPlan:
    # The first is the main page.
    pages: tuple[str, ...] = ("overview",)
    # A name, or a number from 1. None is the primary monitor.
    monitor: str | int | None = None
    panels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    rotate_every: float = 30
    return_after: float = 120
    # From one clock hour to another. Equal hours mean never.
    night: tuple[int, int] = (1, 6)
    night_brightness: float = 0.55
