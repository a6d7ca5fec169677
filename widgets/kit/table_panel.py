"""A table as a panel: a title or a strip of controls, headings that sort, the rows, and a footnote."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from indicators.snapshot.snapshot import Snapshot
from widgets.content.table import Column, Table, Tone, spell
from widgets.content.tables.registry import Maker
from widgets.content.wording import Wording
from widgets.kit.canvas import CENTRE, Box, Canvas, Style
from widgets.kit.row_list import RowList, Rows
from widgets.kit.row_painting import GUTTER, HEADING_HEIGHT, INSET, ListRow, draw_headings, place_columns
from widgets.kit.view import PADDING, TITLE_HEIGHT, View, card, leading_page

_TOOLS_HEIGHT, _FOOTNOTE_HEIGHT = 88, 52
_MOST_PAGED = 60
_MEASURED_ROWS = 60
# A longer text shares the spare room, and is shortened to fit it.
_LONGEST_FIXED, _LONGEST_FIXED_NAME = 24, 12


@dataclass(frozen=True)
class ListFrame:
    title: str
    note: str
    tone: Tone | None
    # Their `widest` are texts.
    columns: tuple[Column, ...]
    footnote: str
    if_empty: str
    sorted_by: str
    sort_mark: str


class TablePanel(View[ListFrame]):
    # A short list spreads out, from the one to the other.
    least_row: float = 42
    tallest_row: float = 60

    def __init__(self, parent: QWidget, make: Maker, *, is_wall: bool, has_tools: bool = False) -> None:
        super().__init__(parent)
        self._make, self._is_wall = make, is_wall
        self.tools, self.list = QWidget(self), RowList(self)
        self.tool_layout = QHBoxLayout(self.tools)
        self.tool_layout.setContentsMargins(0, 0, 0, 0)
        # Without tools, the title has their place.
        self._has_title = is_wall or not has_tools
        self.tools.setVisible(not self._has_title)
        if is_wall:
            self.list.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.table: Table | None = None
        self.sorted_by, self.is_ascending = "", False
        self._rows: Rows | None = None
        self._basis: object = None
        self._view: object = None

    def wanted_height(self, width: float) -> float:
        rows = len(self.table.keys) if self.table else 0
        return self.box.height - self._parts(self.box)[2].height + self.least_row * rows + 6

    def basis(self, wording: Wording) -> object:
        """The table is made again only when this changes."""
        return wording.snapshot

    def arranged(self, table: Table, snapshot: Snapshot) -> Table:
        """A row with no value in the sorted column comes last."""
        if not self.sorted_by:
            return table
        values: dict[Hashable, Any] = {key: table.row(key).get(self.sorted_by) for key in table.keys}
        known = [key for key, value in values.items() if value is not None]
        known.sort(key=values.__getitem__, reverse=not self.is_ascending)
        return replace(table, keys=[*known, *(key for key, value in values.items() if value is None)])

    def sort_by(self, column: Column) -> None:
        """Choosing the same column again turns it round."""
        is_again = column.key == self.sorted_by
        self.is_ascending = not self.is_ascending if is_again else column.is_text or column.key == "rank"
        self.sorted_by = column.key
        self.relist()

    def relist(self) -> None:
        self._basis = None
        self.wants_refresh.emit()

    def describe(self, wording: Wording) -> ListFrame | None:
        if (basis := (self.basis(wording), wording.formats)) == self._basis and self.content:
            return self.content
        table, self._basis = self._make(wording), basis
        self.table = table = table and self.arranged(table, wording.snapshot)
        if table is None or not (table.keys or table.if_empty):
            return None
        columns = [each for each in table.columns if each.need]

        def spelled(key: Hashable) -> ListRow:
            row = table.row(key)
            cells = {
                each.key: spell(row.get(each.key), each.kind, wording.formats)
                for each in columns
                if each.kind != "shape"
            }
            shape: Any = next((row.get(each.key) for each in columns if each.kind == "shape"), None) or ()
            shape = shape() if callable(shape) else shape
            return ListRow(cells, row.get("tone"), shape, bool(row.get("is_strong")))

        self._rows = Rows(table.keys, spelled)
        sized = tuple(filter(None, (_sized(each, table, wording) for each in columns)))
        mark, if_empty = "↑" if self.is_ascending else "↓", "" if table.keys else table.if_empty
        return ListFrame(
            table.title, table.note, table.tone, sized, table.footnote, if_empty, self.sorted_by, mark
        )

    def present(self, wording: Wording, style: Style) -> None:
        if (view := (wording.snapshot.scope, wording.snapshot.period)) != self._view:
            self._view = view
            self.list.scrollToTop()
        super().present(wording, style)
        self.list.setAccessibleName(self.accessibleName())

    def draw(self, canvas: Canvas, box: Box, content: ListFrame) -> None:
        _, headings, rows, footnote = self._parts(box)
        title, note = (content.title, content.note) if self.tools.isHidden() else ("", "")
        card(canvas, box, title, note, content.tone and canvas.colours_of(content.tone)[0])
        if content.if_empty:
            middle = rows.inset(PADDING, max(rows.height / 2 - 50, 0), PADDING)
            canvas.paragraph(middle, content.if_empty, canvas.theme.label, align=CENTRE)
        else:
            draw_headings(canvas, headings, self.list.columns, content.sorted_by, content.sort_mark)
        canvas.text(footnote, content.footnote, canvas.theme.label)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        headings, point = self._parts(self.box)[1], event.position() / (self.look.scale if self.look else 1)
        for column, (start, width) in self.list.columns.items():
            heading = Box(headings.x + start - GUTTER / 2, headings.y, width + GUTTER, headings.height)
            if column.heading and column.kind != "shape" and heading.scaled(1).contains(point):
                self.sort_by(column)

    def lay_out(self) -> None:
        if self.content is None or self.look is None or self._rows is None:
            return
        scale, count, (tools, _, rows, _) = self.look.scale, len(self._rows.keys), self._parts(self.box)
        self.tools.setGeometry(tools.scaled(scale).toRect())
        rect = rows.scaled(scale).toRect()
        row_pixels = int(min(max(rows.height / max(count, 1), self.least_row), self.tallest_row) * scale)
        if self._is_wall:
            rect.setHeight(rect.height() - rect.height() % row_pixels)
        self.list.setGeometry(rect)
        self.list.setVisible(bool(count))
        before = self.list.columns
        width = rows.width - (0 if self._is_wall or count * row_pixels <= rect.height() else INSET)
        columns = place_columns(self.content.columns, width, self.look)
        self.list.present(self._rows, columns, self.look, row_pixels)
        if self._is_wall and not self.list.hasFocus():
            shown = leading_page(min(count, _MOST_PAGED), rect.height() // row_pixels, self.turn)
            self.list.verticalScrollBar().setValue(shown.start * row_pixels)
        if columns != before:
            self.update()

    def _parts(self, box: Box) -> tuple[Box, Box, Box, Box]:
        """Its tools, headings, rows and footnote."""
        content, inside = self.content, box.inset(PADDING - INSET, right=PADDING - INSET)
        top = TITLE_HEIGHT if self._has_title else _TOOLS_HEIGHT
        headings = HEADING_HEIGHT if content and any(each.heading for each in content.columns) else 0
        bottom = _FOOTNOTE_HEIGHT if content and content.footnote else 12
        return (
            box.inset(PADDING, right=PADDING).strip(14, top - 18),
            inside.strip(top, headings),
            inside.inset(top=top + headings, bottom=bottom),
            box.inset(PADDING, box.height - bottom, PADDING, 4),
        )


def _sized(column: Column, table: Table, wording: Wording) -> Column | None:
    """None if it is empty. One with no `widest` shares the spare room."""
    if column.kind == "shape":
        return replace(column, widest=("888888",))
    values = list(column.widest) or [each.get(column.key) for each in table.rows]
    if not column.widest and all(each in (None, "") for each in values):
        return None
    largest = max(values, key=lambda each: abs(each) if isinstance(each, int | float) else 0)
    texts = {spell(each, column.kind, wording.formats) for each in (*values[:_MEASURED_ROWS], largest)}
    is_name, longest = column.key == "name", max(map(len, texts))
    is_long = (
        column.is_text
        and column.key != "state"
        and longest > (_LONGEST_FIXED_NAME if is_name else _LONGEST_FIXED)
    )
    if is_long or (is_name and (column.widest or len(values) > _MEASURED_ROWS)):
        return replace(column, widest=())
    return replace(column, widest=tuple(sorted({re.sub(r"\d", "8", each) for each in texts})))
