"""The board's window, as a desk or as a wall."""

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
from themes.language import _
from themes.stylesheet import control_pixels, stylesheet
from themes.tokens import DARK, LIGHT
from themes.typeface import install_fonts
from themes.wording import Wording
from widgets import desk_bar
from widgets.canvas import Box, Style
from widgets.controls import Controls, Export
from widgets.errands import Errands
from widgets.header import Header
from widgets.menus import Menus
from widgets.notices import NoticeStrip
from widgets.notifier import Desktop, Notifier
from widgets.page import Host, Page
from widgets.pages import PAGES, page_titles
from widgets.stores.page import StoresPage

REFRESH_MILLISECONDS = 200
_TOLD_SECONDS = 6
_MARGIN, _HEADER_HEIGHT, _NOTICE_HEIGHT = 30, 84, 50
# A desk is read from nearer than a wall, so smaller type leaves room for more rows.
_DESK_TYPE = 0.82


class BoardWindow(QWidget):
    def __init__(self, controls: Controls, *, is_wall: bool, page: str = "overview") -> None:
        super().__init__()
        self._refreshed = float("inf")
        install_fonts()
        self._controls, self._is_wall, self._theme = controls, is_wall, DARK if is_wall else LIGHT
        self._page, self._pages = page, dict[str, Page]()
        self._told, self._told_at = "", float("-inf")
        self._control_pixels = 0
        self.snapshot: Snapshot = controls.snapshot()
        self.setWindowTitle("Salesdeck")
        self.setMinimumSize(960, 540)
        self.setPalette(QPalette(QColor(self._theme.panel), QColor(self._theme.page)))
        self._host = Host(
            controls, is_wall, lambda: self.snapshot, self.refresh, self._tell, self._list_stores
        )
        self._titles = {
            name: title
            for name, title in page_titles().items()
            if name != "sources" or controls.report_sources
        }
        self.menus, self.errands = Menus(self, self._host), Errands(self, self._host, self.capture)
        self.header, self.notices = Header(self, controls.label), NoticeStrip(self)
        self.notifier = None if is_wall else Notifier(Desktop(self).notify)
        self.bar = None if is_wall else self._make_bar()
        QShortcut(QKeySequence("Esc" if is_wall else "Ctrl+Q"), self, self.close)
        self._timer = QTimer(self, interval=REFRESH_MILLISECONDS)
        self._timer.timeout.connect(self.refresh)
        self._timer.start()
        self.setFocus()
        self.open_page(page)

    def page(self, name: str) -> Page:
        """Each is built when it is first needed, since charts are slow to make."""
        if name not in self._pages:
            self._pages[name] = PAGES[name](self, self._host)
        return self._pages[name]

    def open_page(self, name: str) -> None:
        self._page = name
        if self._controls.report_sources:
            self._controls.report_sources(name == "sources")
        self.refresh()
        for each, page in self._pages.items():
            page.setVisible(each == name)

    def capture(self) -> Export:
        page, top = self.page(self._page), self.bar.height() if self.bar else 0
        picture = self.grab(self.rect().adjusted(0, top, 0, 0)).toImage()
        if isinstance(page, StoresPage):
            return Export(self._page, self.snapshot, picture, page.listed, page.narrowing())
        return Export(self._page, self.snapshot, picture)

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
        for name, title in self._titles.items():
            menu.addAction(title, partial(self.open_page, name))
        menu.addSeparator()
        for each in (self.menus.region, self.menus.channel, self.menus.period, self.menus.source):
            menu.addMenu(each)
        if self._controls.demo_actions:
            menu.addMenu(self.menus.demo)
        menu.addSeparator()
        menu.addAction(_("Quit"), self.close)
        menu.popup(event.globalPos())

    def _make_bar(self) -> desk_bar.DeskBar:
        bar = desk_bar.DeskBar(self, self.menus, self._titles, self.open_page, self._controls)
        bar.fleet.clicked.connect(self.errands.switch_fleet)
        bar.warm.clicked.connect(self.errands.toggle_warming)
        bar.export.clicked.connect(self.errands.export)
        return bar

    def _list_stores(self, query: str, number: int | None) -> None:
        self.open_page("stores")
        if isinstance(page := self.page("stores"), StoresPage):
            page.look_up(query, number)

    def _tell(self, text: str) -> None:
        self._told, self._told_at = text, time.monotonic()

    def _present(self) -> None:
        snapshot = self.snapshot
        if time.monotonic() - self._told_at < _TOLD_SECONDS:
            snapshot = replace(snapshot, status=replace(snapshot.status, problems=(self._told,)))
        scale = min(self.width() / 1920, self.height() / 1080) * (1 if self._is_wall else _DESK_TYPE)
        style, wording = Style(self._theme, scale), Wording(snapshot)
        box = Box(0, 0, self.width() / scale, self.height() / scale).inset(_MARGIN, right=_MARGIN)
        if (pixels := control_pixels(scale)) != self._control_pixels:
            self._control_pixels = pixels
            self.setStyleSheet(stylesheet(self._theme, pixels))
        if self.bar:
            self.bar.setGeometry(0, 0, self.width(), round(desk_bar.HEIGHT * pixels))
            self.bar.present(snapshot, wording, self._page)
            box = box.inset(top=self.bar.height() / scale)
        for view in (self.header, self.notices):
            view.present(snapshot, wording, style)
        self.header.setGeometry(box.strip(0, _HEADER_HEIGHT).scaled(scale).toRect())
        self.notices.setGeometry(
            box.strip(box.height - _NOTICE_HEIGHT, _NOTICE_HEIGHT).scaled(scale).toRect()
        )
        page = box.inset(top=_HEADER_HEIGHT, bottom=_NOTICE_HEIGHT if self.notices.content else _MARGIN - 4)
        self.page(self._page).setGeometry(page.scaled(scale).toRect())
        self.page(self._page).present(snapshot, wording, style)
        self.errands.present(snapshot)
        if self.notifier:
            self.notifier.present(snapshot, wording)
