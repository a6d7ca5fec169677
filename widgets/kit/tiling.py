"""Shares a rectangle among panels by weight. A panel with nothing to show gives up its room."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from widgets.kit.canvas import Box
from widgets.kit.view import View

GAP = 18


@dataclass(frozen=True)
class Split:
    is_row: bool
    parts: tuple[tuple[float, "Split | View[Any]"], ...]

    @property
    def is_empty(self) -> bool:
        return all(part.is_empty for _, part in self.parts)

    def tiles(self, box: Box) -> Iterator[tuple[View[Any], Box]]:
        parts = [(weight, part) for weight, part in self.parts if not part.is_empty]
        room = (box.width if self.is_row else box.height) - GAP * (len(parts) - 1)
        offset = 0.0
        for weight, part in parts:
            length = room * weight / sum(weight for weight, _ in parts)
            own = Box(box.x + offset, box.y, length, box.height) if self.is_row else box.strip(offset, length)
            yield from part.tiles(own) if isinstance(part, Split) else [(part, own)]
            offset += length + GAP


def row(*parts: tuple[float, Split | View[Any]]) -> Split:
    return Split(True, parts)


def column(*parts: tuple[float, Split | View[Any]]) -> Split:
    return Split(False, parts)


def shape_of(box: Box) -> Literal["tall", "usual", "wide"]:
    return "tall" if box.height > box.width * 1.1 else "wide" if box.width > box.height * 2.9 else "usual"
