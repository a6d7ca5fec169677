"""Drives the real set-up window."""

import asyncio
import time

from PySide6 import __version_info__
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from themes.tokens import LIGHT
from widgets.setup.window import SetupWindow


class Wizard:
    def __init__(self, setup):
        self.window, self.outcomes = SetupWindow(setup, LIGHT), []
        self.window.finished.connect(self.outcomes.append)
        setup.begin(self.window)
        self.window.show()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.window.close()

    @property
    def step(self):
        return self.window.step

    async def until(self, condition):
        deadline = time.monotonic() + 40
        await asyncio.sleep(0.05)
        while not condition():
            assert time.monotonic() < deadline, [
                each.text() for each in (self.step.heading, self.step.total, self.step.warning)
            ]
            await asyncio.sleep(0.05)

    async def total(self):
        await self.until(self.step.onward.isEnabled)
        return self.step.total.text()

    async def warning(self):
        await self.until(self.step.warning.text)
        return self.step.warning.text()

    async def go_on(self):
        step = self.step
        step.onward.click()
        await self.until(lambda: self.step is not step or self.outcomes)


def pick(box, value):
    box.setCurrentIndex(box.findData(value))
    box.activated.emit(box.currentIndex())


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(each)) for each in paths])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(
            QPoint(9, 9) if kind is QDragEnterEvent and __version_info__ < (6, 10) else QPointF(9, 9),
            Qt.DropAction.CopyAction,
            data,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
        QApplication.sendEvent(window, event)
