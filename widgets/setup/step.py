"""One step of the set-up: a heading, a body, a line of news, and the way back and on."""

import asyncio
from collections.abc import Coroutine, Iterable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QHBoxLayout,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from indicators.language import _
from widgets.kit.controls import Refusal
from widgets.kit.forms import plain_label
from widgets.setup.controls import Preview, SampleRows

_LONGEST_CELL = 60


class SetupStep(QWidget):
    went_back = Signal()
    # With whatever the next step needs.
    done = Signal(object)

    def __init__(self, title: str, advice: str, onward: str) -> None:
        super().__init__()
        self._task: asyncio.Future[None] | None = None
        self.heading, self.advice = plain_label(title, "heading"), plain_label(advice, "advice")
        self.total = plain_label("", "total")
        self.news = plain_label("", "advice")
        self.warning = plain_label("", "warning")
        self.back, self.onward = QPushButton(_("Back")), QPushButton(onward)
        self.onward.setObjectName("confirm")
        self.back.clicked.connect(self._leave)
        layout, self.body, ending, outcome = QVBoxLayout(self), QVBoxLayout(), QHBoxLayout(), QVBoxLayout()
        layout.setContentsMargins(32, 26, 32, 24)
        layout.setSpacing(12)
        outcome.setSpacing(2)
        for label in (self.total, self.news, self.warning):
            outcome.addWidget(label)
        ending.addLayout(outcome, 1)
        for button in (self.back, self.onward):
            ending.addWidget(button, alignment=Qt.AlignmentFlag.AlignBottom)
        layout.addWidget(self.heading)
        layout.addWidget(self.advice)
        layout.addLayout(self.body, 1)
        layout.addLayout(ending)
        self.tell()

    def tell(self, news: str = "", warning: str = "", total: str = "") -> None:
        for label, text in ((self.total, total), (self.news, news), (self.warning, warning)):
            label.setText(text)
            label.setVisible(bool(text))

    def show_preview(self, preview: Preview) -> None:
        self.tell("\n".join(preview.details), preview.warning, preview.total)

    def conclude(self, outcome: object) -> None:
        if isinstance(outcome, Refusal):
            self.tell(warning=outcome.reason)
        else:
            self.done.emit(outcome)

    def start(self, job: Coroutine[Any, Any, None]) -> None:
        """It takes the place of any job that is still running."""
        self.stop()
        self._task = asyncio.ensure_future(job)

    def stop(self) -> None:
        if self._task:
            self._task.cancel()

    def _leave(self) -> None:
        self.stop()
        self.went_back.emit()


class SampleTable(QTableWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("Sample rows"))
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.verticalHeader().hide()
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)

    def present(self, sample: SampleRows) -> None:
        self.clear()
        self.setColumnCount(len(sample.columns))
        self.setRowCount(len(sample.rows))
        self.setHorizontalHeaderLabels(list(sample.columns))
        for number, row in enumerate(sample.rows):
            for place, text in enumerate(row[: len(sample.columns)]):
                self.setItem(number, place, QTableWidgetItem(text[:_LONGEST_CELL]))
        self.resizeColumnsToContents()


def card() -> QFrame:
    frame = QFrame()
    frame.setObjectName("card")
    return frame


def offer_columns(box: QComboBox, columns: Iterable[str], chosen: str) -> None:
    box.clear()
    for column in ("", *filter(None, columns)):
        box.addItem(column or "–", column)
    box.setCurrentIndex(max(box.findData(chosen), 0))
