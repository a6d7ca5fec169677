"""The board's window, as a desk or as a wall."""

import time
from dataclasses import replace

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import (
    QCloseEvent,
    QColor,
    QContextMenuEvent,
    QKeySequence,
    QPalette,
    QResizeEvent,
    QShortcut,
)
from PySide6.QtWidgets import QMenu, QWidget

from indicators.snapshot import Snapshot
from themes.stylesheet import stylesheet
from themes.tokens import DARK, LIGHT
from themes.typeface import install_fonts
from themes.wording import Wording
from widgets import desk_bar
from widgets.canvas import Box, Style
from widgets.controls import Controls
from widgets.header import Header
from widgets.menus import Menus
from widgets.notices import NoticeStrip
from widgets.overview.page import OverviewPage

REFRESH_MILLISECONDS = 200
_REFUSAL_SECONDS = 6
_MARGIN, _HEADER_HEIGHT, _NOTICE_HEIGHT = 30, 84, 50
# A desk is read from nearer than a wall, so smaller type leaves room for more rows.
_DESK_TYPE = 0.82


class BoardWindow(QWidget):
    def __init__(self, controls: Controls, *, is_wall: bool) -> None:
        super().__init__()
        self._refreshed = float("inf")
        install_fonts()
        self._controls, self._is_wall, self._theme = controls, is_wall, DARK if is_wall else LIGHT
        self._refusal, self._refused = "", float("-inf")
        self.snapshot: Snapshot = controls.snapshot()
        self.setWindowTitle("Salesdeck")
        self.setMinimumSize(960, 540)
        self.setPalette(QPalette(QColor(self._theme.panel), QColor(self._theme.page)))
        self.setStyleSheet(stylesheet(self._theme))
        self.menus = Menus(self, controls, lambda: self.snapshot, self._show_refusal)
        self.bar = (
            None if is_wall else desk_bar.DeskBar(self, self.menus, has_demo=bool(controls.demo_actions))
        )
        self.header, self.overview, self.notices = (
            Header(self, controls.label),
            OverviewPage(self),
            NoticeStrip(self),
        )
        QShortcut(QKeySequence("Esc" if is_wall else "Ctrl+Q"), self, self.close)
        self._timer = QTimer(self, interval=REFRESH_MILLISECONDS)
        self._timer.timeout.connect(self.refresh)
        self._timer.start()
        self.setFocus()
        self.refresh()

    def refresh(self) -> None:
        self._refreshed = time.time()
        self.snapshot = self._controls.snapshot()
        self._present()

    def event(self, event: QEvent) -> bool:
        # After a suspend, a paint can come before the timer does, and must not call old figures live.
        if (
            event.type() in (QEvent.Type.UpdateRequest, QEvent.Type.Paint)
            and time.time() - self._refreshed > 1
        ):
            self.refresh()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._present()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """The wall has no bar, so its controls are here."""
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for each in (self.menus.region, self.menus.channel, self.menus.source):
            menu.addMenu(each)
        if self._controls.demo_actions:
            menu.addMenu(self.menus.demo)
        menu.addSeparator()
        menu.addAction("Quit", self.close)
        menu.popup(event.globalPos())

    def _show_refusal(self, reason: str) -> None:
        self._refusal, self._refused = reason, time.monotonic()

    def _present(self) -> None:
        snapshot = self.snapshot
        if time.monotonic() - self._refused < _REFUSAL_SECONDS:
            snapshot = replace(snapshot, status=replace(snapshot.status, problems=(self._refusal,)))
        scale = min(self.width() / 1920, self.height() / 1080) * (1 if self._is_wall else _DESK_TYPE)
        style, wording = Style(self._theme, scale), Wording(snapshot)
        box = Box(0, 0, self.width() / scale, self.height() / scale).inset(_MARGIN, right=_MARGIN)
        if self.bar:
            self.bar.setGeometry(0, 0, self.width(), desk_bar.HEIGHT)
            self.bar.present(snapshot)
            box = box.inset(top=desk_bar.HEIGHT / scale)
        for view in (self.header, self.notices):
            view.present(snapshot, wording, style)
        self.header.setGeometry(box.strip(0, _HEADER_HEIGHT).scaled(scale).toRect())
        self.notices.setGeometry(
            box.strip(box.height - _NOTICE_HEIGHT, _NOTICE_HEIGHT).scaled(scale).toRect()
        )
        page = box.inset(top=_HEADER_HEIGHT, bottom=_NOTICE_HEIGHT if self.notices.content else _MARGIN - 4)
        self.overview.setGeometry(page.scaled(scale).toRect())
        self.overview.present(snapshot, wording, style)
