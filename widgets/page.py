"""A page: panels tiled over the window."""

from typing import Any

from PySide6.QtWidgets import QWidget

from indicators.snapshot import Snapshot
from themes.wording import Wording
from widgets.canvas import Box, Style
from widgets.tiling import Split
from widgets.view import View


class Page(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.views: list[View[Any]] = []

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        for view in self.views:
            view.present(snapshot, wording, style)
        box = Box(0, 0, self.width() / style.scale, self.height() / style.scale)
        for view, tile in self.tiling(box.height).tiles(box):
            view.setGeometry(tile.scaled(style.scale).toRect())
        for view in self.views:
            view.setVisible(view.content is not None)

    def tiling(self, height: float) -> Split:
        raise NotImplementedError
