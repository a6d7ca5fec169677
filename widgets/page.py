"""A page: panels tiled over the window."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtWidgets import QWidget

from indicators.snapshot import Snapshot, State
from themes.wording import Wording
from widgets.canvas import Box, Style
from widgets.controls import Controls
from widgets.notices import Placeholder
from widgets.tiling import Split, row
from widgets.view import View


@dataclass(frozen=True)
class Host:
    """What a page or a menu may ask of its window."""

    controls: Controls
    is_wall: bool
    latest: Callable[[], Snapshot]
    refresh: Callable[[], None]
    # Shows a sentence for a few seconds.
    tell: Callable[[str], None]
    # Opens the Stores page on a search, and on one store if its number is given.
    list_stores: Callable[[str, int | None], None]


class Page(QWidget):
    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent)
        self.host = host
        self.views: list[View[Any]] = []

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        for view in self.views:
            view.present(snapshot, wording, style)
        box = Box(0, 0, self.width() / style.scale, self.height() / style.scale)
        for view, tile in self.tiling(box).tiles(box):
            view.setGeometry(tile.scaled(style.scale).toRect())
        for view in self.views:
            view.setVisible(view.content is not None)

    def tiling(self, box: Box) -> Split:
        raise NotImplementedError


class FiguresPage(Page):
    """Its figures fade when they are stale, and give way to a placeholder while there are none."""

    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent, host)
        self.placeholder = Placeholder(self)
        self.views = [self.placeholder]

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        if snapshot.status.state is State.STALE:
            style = replace(style, theme=style.theme.faded())
        super().present(snapshot, wording, style)

    def tiling(self, box: Box) -> Split:
        return row((1, self.placeholder), (1, self.panels(box)))

    def panels(self, box: Box) -> Split:
        raise NotImplementedError
