"""The bases of the Sources page's panels."""

from collections.abc import Sequence
from typing import Generic

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from indicators.language import _
from indicators.snapshot.snapshot import Snapshot
from indicators.snapshot.sources import Sources
from widgets.content.source_wording import SourceWording
from widgets.content.wording import Wording
from widgets.kit.table import Row
from widgets.kit.view import Content, View


class SourceView(View[Content], Generic[Content]):
    def describe(self, snapshot: Snapshot, wording: Wording) -> Content | None:
        return (
            self.report(snapshot.sources, SourceWording(snapshot, snapshot.sources))
            if snapshot.sources
            else None
        )

    def report(self, sources: Sources, wording: SourceWording) -> Content | None:
        raise NotImplementedError


class TableView(SourceView[Content], Generic[Content]):
    """Its rows scroll under the wheel, or the arrow keys."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.first_row = 0.0
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := {Qt.Key.Key_Down.value: 1, Qt.Key.Key_Up.value: -1}.get(event.key()):
            self.first_row += step
            self.update()
        else:
            super().keyPressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.first_row -= event.angleDelta().y() / 60
        self.update()

    def in_view(self, rows: Sequence[Row], room: int) -> tuple[Sequence[Row], str]:
        """The rows in view, and which they are if that is not all."""
        self.first_row = max(min(self.first_row, len(rows) - room), 0)
        first = int(self.first_row)
        return rows[first : first + room], _(
            "{first}–{last} of {count}", first=first + 1, last=first + room, count=len(rows)
        ) * (len(rows) > room)
