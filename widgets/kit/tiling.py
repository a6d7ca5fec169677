"""Shares a rectangle among panels by weight. A panel with nothing to show gives up its room."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from widgets.kit.canvas import Box
from widgets.kit.view import View

GAP = 18


class Fixed(float):
    """A length, where any other weight is a share of what is left. It gives only when nothing else can."""


@dataclass(frozen=True)
class Split:
    is_row: bool
    # A panel with no weight is as tall as it wants to be.
    parts: tuple["tuple[float, Split | View[Any]] | View[Any]", ...]

    @property
    def is_empty(self) -> bool:
        return all((each[1] if isinstance(each, tuple) else each).is_empty for each in self.parts)

    def tiles(self, box: Box) -> Iterator[tuple[View[Any], Box]]:
        weighed = (
            each if isinstance(each, tuple) else (Fixed(each.wanted_height(box.width)), each)
            for each in self.parts
        )
        parts = [(weight, part) for weight, part in weighed if not part.is_empty]
        room = (box.width if self.is_row else box.height) - GAP * (len(parts) - 1)
        left = max(room - sum(each for each, _ in parts if isinstance(each, Fixed)), 1)
        shares = sum(each for each, _ in parts if not isinstance(each, Fixed))
        wanted = [each if isinstance(each, Fixed) else left * each / shares for each, _ in parts]
        offset = 0.0
        for (_, part), asked in zip(parts, wanted, strict=True):
            length = room * asked / sum(wanted)
            own = Box(box.x + offset, box.y, length, box.height) if self.is_row else box.strip(offset, length)
            yield from part.tiles(own) if isinstance(part, Split) else [(part, own)]
            offset += length + GAP


def row(*parts: tuple[float, Split | View[Any]]) -> Split:
    return Split(True, parts)


def column(*parts: tuple[float, Split | View[Any]] | View[Any]) -> Split:
    return Split(False, parts)


def shape_of(box: Box) -> Literal["tall", "usual", "wide"]:
    return "tall" if box.height > box.width * 1.1 else "wide" if box.width > box.height * 2.9 else "usual"
