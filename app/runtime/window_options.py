"""What the command line says about a window. It needs no Qt."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from themes.appearance import Appearance
from widgets.content.plan import WallPlan


@dataclass(frozen=True)
class WindowOptions:
    is_wall: bool = False
    size: tuple[int, int] | None = None
    screenshot: Path | None = None
    page: str | None = None
    monitor: str | None = None
    # Fields of `Appearance` that outrank the settings.
    looks: Mapping[str, Any] = field(default_factory=dict)
    metrics_port: int | None = None

    def appearance(self, from_settings: Appearance) -> Appearance:
        return replace(from_settings, **self.looks)

    def plans(self, from_settings: tuple[WallPlan, ...]) -> tuple[WallPlan | None, ...]:
        """One for each window. A desk's is None."""
        if not self.is_wall:
            return (None,)
        first, *others = from_settings
        if self.page:
            first = replace(
                first,
                pages=(
                    self.page,
                    *(each for each in first.pages if each != self.page and len(first.pages) > 1),
                ),
            )
        is_single = self.page or self.monitor or self.screenshot or self.size
        return (replace(first, monitor=self.monitor or first.monitor), *(() if is_single else others))
