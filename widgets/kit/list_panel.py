"""A panel around a long list: a strip for its controls, headings that sort, the rows, and a footnote."""

from dataclasses import dataclass

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from widgets.kit.canvas import CENTRE, Box, Canvas
from widgets.kit.row_list import RowList, Rows
from widgets.kit.row_painting import (
    GUTTER,
    HEADING_HEIGHT,
    INSET,
    ROW_HEIGHT,
    Column,
    draw_headings,
    place_columns,
)
from widgets.kit.view import PADDING, View, card, page_of

_TOOLS_HEIGHT = 88
_MOST_PAGED = 60


@dataclass(frozen=True)
class ListFrame:
    title: str
    columns: tuple[Column, ...]
    footnote: str
    # In place of the rows, when there are none.
    if_empty: str = ""
    sorted_by: str = ""
    sort_mark: str = ""


class RowListPanel(View[ListFrame]):
    heading_clicked = Signal(str)
    # A short list spreads out, from the one to the other.
    least_row: float = ROW_HEIGHT
    tallest_row: float = ROW_HEIGHT
    footnote_height = 52

    def __init__(self, parent: QWidget, name: str, *, is_wall: bool, has_tools: bool = True) -> None:
        super().__init__(parent)
        self.tools, self.list, self._is_wall = QWidget(self), RowList(self, name), is_wall
        self.tool_layout = QHBoxLayout(self.tools)
        self.tool_layout.setContentsMargins(0, 0, 0, 0)
        # Without tools, the title has their place.
        self._has_title = is_wall or not has_tools
        self.tools.setVisible(not self._has_title)
        if is_wall:
            self.list.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.rows: Rows | None = None

    def lay_out(self) -> None:
        if self.content is None or self.look is None or self.rows is None:
            return
        scale, (tools, _, rows, _) = self.look.scale, self._parts(self.box)
        self.tools.setGeometry(tools.scaled(scale).toRect())
        rect = rows.scaled(scale).toRect()
        row_pixels = int(
            min(max(rows.height / max(len(self.rows.keys), 1), self.least_row), self.tallest_row) * scale
        )
        if self._is_wall:
            rect.setHeight(rect.height() - rect.height() % row_pixels)
        self.list.setGeometry(rect)
        self.list.setVisible(bool(self.rows.keys))
        before = self.list.columns
        width = rows.width - (0 if self._is_wall else INSET)
        self.list.present(
            self.rows, place_columns(self.content.columns, width, self.look), self.look, row_pixels
        )
        if self._is_wall and not self.list.hasFocus():
            count, room = min(len(self.rows.keys), _MOST_PAGED), rect.height() // row_pixels
            # The top of the list comes back at every other turn.
            first = (
                page_of(count - room, room, self.turn // 2).start + room
                if self.turn % 2 and count > room
                else 0
            )
            self.list.verticalScrollBar().setValue(first * row_pixels)
        if self.list.columns != before:
            self.update()

    def draw(self, canvas: Canvas, box: Box, content: ListFrame) -> None:
        _, headings, rows, footnote = self._parts(box)
        card(canvas, box, content.title * self._has_title)
        draw_headings(canvas, headings, self.list.columns, content.sorted_by, content.sort_mark)
        canvas.paragraph(
            rows.inset(PADDING, rows.height / 3, PADDING), content.if_empty, canvas.theme.label, align=CENTRE
        )
        canvas.text(footnote, content.footnote, canvas.theme.label)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.lay_out()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        headings, point = self._parts(self.box)[1], event.position() / (self.look.scale if self.look else 1)
        for column, (start, width) in self.list.columns.items():
            if (
                Box(headings.x + start - GUTTER / 2, headings.y, width + GUTTER, headings.height)
                .scaled(1)
                .contains(point)
            ):
                self.heading_clicked.emit(column.key)

    def _parts(self, box: Box) -> tuple[Box, Box, Box, Box]:
        top, inside = _TOOLS_HEIGHT - 26 * self._has_title, box.inset(PADDING - INSET, right=PADDING - INSET)
        return (
            box.inset(PADDING, right=PADDING).strip(14, top - 18),
            inside.strip(top, HEADING_HEIGHT),
            inside.inset(top=top + HEADING_HEIGHT, bottom=self.footnote_height),
            box.inset(PADDING, box.height - self.footnote_height, PADDING, 4),
        )
