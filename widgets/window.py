"""The board's window, as a desk or as a wall."""

import asyncio
import time
from dataclasses import replace
from functools import partial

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
from widgets.controls import Controls, FleetControls
from widgets.header import Header
from widgets.menus import Menus
from widgets.notices import NoticeStrip
from widgets.overview.page import OverviewPage
from widgets.page import Page
from widgets.sources.page import SourcesPage
from widgets.sources.switch_dialog import SwitchDialog

REFRESH_MILLISECONDS = 200
_REFUSAL_SECONDS = 6
_MARGIN, _HEADER_HEIGHT, _NOTICE_HEIGHT = 30, 84, 50
# A desk is read from nearer than a wall, so smaller type leaves room for more rows.
_DESK_TYPE = 0.82


class BoardWindow(QWidget):
    def __init__(self, controls: Controls, *, is_wall: bool, page: str = "overview") -> None:
        super().__init__()
        self._refreshed = float("inf")
        install_fonts()
        self._controls, self._is_wall, self._theme = controls, is_wall, DARK if is_wall else LIGHT
        self._page = page
        self._refusal, self._refused = "", float("-inf")
        self.snapshot: Snapshot = controls.snapshot()
        self.setWindowTitle("Salesdeck")
        self.setMinimumSize(960, 540)
        self.setPalette(QPalette(QColor(self._theme.panel), QColor(self._theme.page)))
        self.setStyleSheet(stylesheet(self._theme))
        self.menus = Menus(self, controls, lambda: self.snapshot, self._show_refusal)
        self.header, self.notices = Header(self, controls.label), NoticeStrip(self)
        self.overview, self.sources = OverviewPage(self), SourcesPage(self)
        self._pages: dict[str, Page] = {"overview": self.overview}
        if controls.report_sources:
            self._pages["sources"] = self.sources
        self.dialog: SwitchDialog | None = None
        self._warming: asyncio.Future[None] | None = None
        self.bar = None if is_wall else self._make_bar()
        QShortcut(QKeySequence("Esc" if is_wall else "Ctrl+Q"), self, self.close)
        self._timer = QTimer(self, interval=REFRESH_MILLISECONDS)
        self._timer.timeout.connect(self.refresh)
        self._timer.start()
        self.setFocus()
        self.open_page(page)

    def open_page(self, name: str) -> None:
        self._page = name
        if self._controls.report_sources:
            self._controls.report_sources(name == "sources")
        self.refresh()
        for page in (self.overview, self.sources):
            page.setVisible(page is self._pages[name])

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
        for name in self._pages:
            menu.addAction(name.capitalize(), partial(self.open_page, name))
        menu.addSeparator()
        for each in (self.menus.region, self.menus.channel, self.menus.source):
            menu.addMenu(each)
        if self._controls.demo_actions:
            menu.addMenu(self.menus.demo)
        menu.addSeparator()
        menu.addAction("Quit", self.close)
        menu.popup(event.globalPos())

    def _make_bar(self) -> desk_bar.DeskBar:
        bar = desk_bar.DeskBar(
            self, self.menus, list(self._pages), self.open_page, has_demo=bool(self._controls.demo_actions)
        )
        bar.fleet.clicked.connect(self._open_dialog)
        bar.warm.clicked.connect(self._toggle_warming)
        return bar

    def _open_dialog(self) -> None:
        if self._controls.fleet:
            self.dialog = SwitchDialog(self, self._controls.fleet, self.snapshot)
            self.dialog.finished.connect(self._forget_dialog)
            self.dialog.open()

    def _forget_dialog(self) -> None:
        self.dialog = None

    def _toggle_warming(self) -> None:
        async def ask(fleet: FleetControls, is_warming: bool) -> None:
            if refusal := await (fleet.stop_warming() if is_warming else fleet.warm()):
                self._show_refusal(refusal.reason)

        if self._controls.fleet and (sources := self.snapshot.sources):
            self._warming = asyncio.ensure_future(
                ask(self._controls.fleet, sources.is_warming(self.snapshot.status.now))
            )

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
            self.bar.present(snapshot, self._page)
            box = box.inset(top=desk_bar.HEIGHT / scale)
        for view in (self.header, self.notices):
            view.present(snapshot, wording, style)
        self.header.setGeometry(box.strip(0, _HEADER_HEIGHT).scaled(scale).toRect())
        self.notices.setGeometry(
            box.strip(box.height - _NOTICE_HEIGHT, _NOTICE_HEIGHT).scaled(scale).toRect()
        )
        page = box.inset(top=_HEADER_HEIGHT, bottom=_NOTICE_HEIGHT if self.notices.content else _MARGIN - 4)
        self._pages[self._page].setGeometry(page.scaled(scale).toRect())
        self._pages[self._page].present(snapshot, wording, style)
        if self.dialog:
            self.dialog.present(snapshot)
