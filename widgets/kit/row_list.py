"""A long, live list.

Only the rows in view are worked out, and an update never moves the scroll or selection.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QPainter
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from widgets.kit.canvas import Box, Canvas, Style, Written
from widgets.kit.hover import show_tip, transcribe, whole_text_at
from widgets.kit.row_painting import ListRow, Placed, draw_row

Index = QModelIndex | QPersistentModelIndex


@dataclass(frozen=True)
class Rows:
    keys: Sequence[Hashable]
    describe: Callable[[Any], ListRow]
    _described: dict[Hashable, ListRow] = field(default_factory=dict)

    def at(self, place: int) -> ListRow:
        key = self.keys[place]
        if key not in self._described:
            self._described[key] = self.describe(key)
        return self._described[key]


class _Model(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows = Rows((), lambda _key: ListRow({}))

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows.keys)

    def columnCount(self, parent: Index | None = None) -> int:
        return 1

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.AccessibleTextRole:
            return None
        return ", ".join(filter(None, self.rows.at(index.row()).cells.values()))

    def replace(self, rows: Rows) -> None:
        """Rows come and go at the end, since a reset would scroll to the top."""
        before, after = len(self.rows.keys), len(rows.keys)
        if after > before:
            self.beginInsertRows(QModelIndex(), before, after - 1)
        elif after < before:
            self.beginRemoveRows(QModelIndex(), after, before - 1)
        self.rows = rows
        if after != before:
            (self.endInsertRows if after > before else self.endRemoveRows)()


class _Delegate(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view = self.parent()
        assert isinstance(view, RowList)
        if view.look:
            view.draw_row(Canvas(painter, view.look), index.row())


class RowList(QTableView):
    # The user moved to another row; or opened one, by Enter or a click.
    moved = Signal()
    opened = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.look: Style | None = None
        self.columns: Placed = {}
        self.selected: Hashable = None
        self.has_moved = False
        self._model, self._is_updating = _Model(self), False
        self._shown: object = None
        self.setModel(self._model)
        self.setItemDelegate(_Delegate(self))
        self.setShowGrid(False)
        self.setAutoScroll(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().hide()
        self.verticalHeader().hide()
        # Which hides the corner button.
        self.updateGeometries()
        self.clicked.connect(lambda _index: self.opened.emit())

    @property
    def rows(self) -> Rows:
        return self._model.rows

    @property
    def in_view(self) -> range:
        first, last = self.rowAt(0), self.rowAt(self.viewport().height() - 1)
        return range(max(first, 0), last + 1 if last >= 0 else len(self.rows.keys))

    def present(self, rows: Rows, columns: Placed, style: Style, row_pixels: int) -> None:
        self.look, self.columns, self._is_updating = style, columns, True
        self.verticalHeader().setDefaultSectionSize(row_pixels)
        self._model.replace(rows)
        place = rows.keys.index(self.selected) if self.selected in rows.keys else -1
        if place != self.currentIndex().row():
            self.setCurrentIndex(self._model.index(place, 0))
        self._is_updating = False
        if (shown := ([rows.at(each) for each in self.in_view], columns, style, place)) != self._shown:
            self._shown = shown
            self.viewport().update()

    def draw_row(self, canvas: Canvas, place: int) -> None:
        assert self.look is not None
        rect = self.visualRect(self._model.index(place, 0))
        box = Box(*(each / self.look.scale for each in (rect.x(), rect.y(), rect.width(), rect.height())))
        draw_row(
            canvas,
            box,
            self.columns,
            self.rows.at(place),
            is_selected=self.rows.keys[place] == self.selected,
            has_focus=self.hasFocus(),
        )

    def written(self) -> list[Written]:
        def draw(canvas: Canvas) -> None:
            for place in self.in_view:
                self.draw_row(canvas, place)

        return transcribe(self.look, draw) if self.look else []

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() is QEvent.Type.ToolTip:
            show_tip(self, event, whole_text_at(self.written(), event.pos().toPointF()))
            return True
        return super().viewportEvent(event)

    def reveal(self, key: Hashable) -> None:
        self.selected = key
        if key in self.rows.keys:
            self.setCurrentIndex(self._model.index(self.rows.keys.index(key), 0))
            self.scrollTo(self.currentIndex())

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if current.isValid() and not self._is_updating:
            self.selected = self.rows.keys[current.row()]
            self.scrollTo(current)
            self.viewport().update()
            self.has_moved = True
            self.moved.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        last = {Qt.Key.Key_Home.value: 0, Qt.Key.Key_End.value: len(self.rows.keys) - 1}.get(event.key())
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        elif last is not None:
            self.setCurrentIndex(self._model.index(last, 0))
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt's own would describe every row to look for a match."""
