"""The base of everything painted: it describes a snapshot in words, and repaints only when they change."""

import time
from typing import Generic, TypeVar

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from indicators.snapshot import Snapshot
from themes.tokens import Size
from themes.typeface import MEDIUM
from themes.wording import Wording
from widgets.canvas import RIGHT, Box, Canvas, Style

Content = TypeVar("Content")

PADDING = 28
TITLE_HEIGHT = 62
_PAGE_SECONDS = 8


class View(QWidget, Generic[Content]):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.content: Content | None = None
        self.look: Style | None = None

    @property
    def box(self) -> Box:
        scale = self.look.scale if self.look else 1
        return Box(0, 0, self.width() / scale, self.height() / scale)

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        content = self.describe(snapshot, wording)
        if (content, style) != (self.content, self.look):
            self.content, self.look = content, style
            self.update()

    def describe(self, snapshot: Snapshot, wording: Wording) -> Content | None:
        """None when there is nothing to show, so that the view gives up its room."""
        raise NotImplementedError

    def draw(self, canvas: Canvas, box: Box, content: Content) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.content is not None and self.look:
            with QPainter(self) as painter:
                self.draw(Canvas(painter, self.look), self.box, self.content)


def card(canvas: Canvas, box: Box, title: str = "", note: str = "", *, is_warning: bool = False) -> Box:
    """Draws a panel's background and title. Returns the room left inside."""
    theme = canvas.theme
    canvas.fill(box, theme.panel, 14)
    line = box.inset(PADDING, right=PADDING).strip(18, 40)
    taken = canvas.text(line, title, theme.label, Size.TITLE, MEDIUM)
    canvas.text(line.inset(taken + 16), note, theme.caution if is_warning else theme.label, align=RIGHT)
    return box.inset(PADDING, TITLE_HEIGHT, PADDING, 14)


def page_turn() -> int:
    """Counts up slowly, for lists that are longer than their panel."""
    return int(time.monotonic() // _PAGE_SECONDS)


def page_of(count: int, room: int, turn: int) -> range:
    room = max(room, 1)
    first = turn % max(-(-count // room), 1) * room
    return range(first, min(first + room, count))
