"""The board's window, as a desk or as a wall."""

import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import (
    QCloseEvent,
    QColor,
    QContextMenuEvent,
    QIcon,
    QImage,
    QMouseEvent,
    QPalette,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from indicators.details.answers import DETAIL_PAGES
from indicators.language import _
from indicators.snapshot.snapshot import Snapshot
from themes.appearance import Appearance
from themes.typeface import ICON, install_fonts
from widgets.content.plan import WallPlan
from widgets.content.tables.registry import pages
from widgets.content.wording import Wording
from widgets.kit.canvas import Style
from widgets.kit.controls import Controls
from widgets.kit.drops import FileDrops
from widgets.kit.page import Host, Page
from widgets.pages.stores.page import StoresPage
from widgets.shell.notifier import Desktop, Notifier
from widgets.shell.refreshing import Refreshing
from widgets.shell.shortcuts import add_shortcuts
from widgets.shell.stage import Stage
from widgets.shell.wall_keeper import WallKeeper

_TOLD_SECONDS = 6
# A desk is read from nearer than a wall, so smaller type leaves room for more rows.
_DESK_TYPE = 0.82
_INPUT = (
    QEvent.Type.MouseMove,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.KeyPress,
    QEvent.Type.Wheel,
    QEvent.Type.TouchBegin,
)


class BoardWindow(QWidget):
    closed = Signal()
    # With the fields of `Appearance` that are now chosen on screen, against the settings.
    restyled = Signal(dict)

    def __init__(
        self,
        controls: Controls,
        appearance: Appearance,
        plan: WallPlan | None = None,
        page: str = "overview",
        *,
        is_still: bool = False,
        chosen: Mapping[str, Any] | None = None,
    ) -> None:
        """With a `plan` it is a wall. A still one is for a picture: nothing moves, turns or dims."""
        super().__init__()
        self._refreshing = Refreshing()
        install_fonts()
        self.open_name, self._is_wall, self._is_still = page, plan is not None, is_still
        self._told, self._told_at = "", float("-inf")
        self.chosen = dict(chosen or {})
        self.setWindowTitle("Salesdeck")
        self.setWindowIcon(QIcon(str(ICON)))
        self.setMinimumSize(540, 540)
        self.notifier = None if plan else Notifier(Desktop(self).notify)
        self._timer = QTimer(self, interval=self._refreshing.milliseconds_to_wait)
        self._timer.timeout.connect(self._tick)
        self._next: Snapshot
        self._next_turn = QTimer(self, interval=1, singleShot=True)
        self._next_turn.timeout.connect(lambda: self._show(self._next))
        self._set_up(controls, appearance, plan)
        if controls.open_files and not plan:
            FileDrops(self, controls.open_files)
        self._home = self.snapshot.query
        self._timer.start()

    def rewire(self, controls: Controls, appearance: Appearance, plan: WallPlan | None) -> None:
        """For new settings. The window stays as it is on its monitor, and everything in it is made again."""
        old = self.stage
        # A choice made on screen stands until that very setting is changed.
        self.chosen = {
            name: value
            for name, value in self.chosen.items()
            if getattr(appearance, name) == getattr(self._as_set, name)
        }
        if plan and self.keeper and plan.pages != self.keeper.plan.pages:
            self.open_name = plan.pages[0]
        self._set_up(controls, appearance, plan)
        old.hide()
        old.deleteLater()

    @property
    def appearance(self) -> Appearance:
        return replace(self._as_set, **self.chosen)

    def choose(self, looks: Mapping[str, Any]) -> None:
        self.chosen = dict(looks)
        self.refresh()

    def page(self, name: str) -> Page:
        return self.stage.page(name)

    def open_page(self, name: str) -> None:
        self._turn_to(name)
        self.refresh()

    def _turn_to(self, name: str) -> None:
        self.open_name = name if name in pages() and name not in self._controls.lacking else "overview"
        self._controls.show_page(self.open_name)
        if self.keeper and not self._is_still:
            self._controls.prepare_page(self.keeper.page_after(self.open_name))

    def resume_on(self, name: str) -> None:
        """After a crash. It counts as a visit, so that the wall later returns to its main page."""
        self.open_page(name)
        if self.keeper and (name not in self.keeper.plan.pages or self.snapshot.query != self._home):
            self.keeper.touch()

    def refresh(self) -> None:
        self.stage.invalidate()
        self._take_snapshot()

    def event(self, event: QEvent) -> bool:
        # After a suspend, a paint can come before the timer does, and must not call old figures live.
        if (
            event.type() in (QEvent.Type.UpdateRequest, QEvent.Type.Paint)
            and self._refreshing.seconds_since_snapshot > 1
        ):
            self._take_snapshot()
        return super().event(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self.keeper and event.type() in _INPUT:
            self.keeper.touch()
        return False

    def showEvent(self, event: QShowEvent) -> None:
        # The system's window sees all input, whichever panel it is meant for.
        if self.keeper:
            self.windowHandle().installEventFilter(self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.BackButton:
            self._host.back()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._present()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._timer.stop()
        self._next_turn.stop()
        self.closed.emit()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """The wall has no bar, so its controls are here."""
        menu, menus = QMenu(self.stage), self.stage.menus
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name, title in self.stage.listed.items():
            action = menu.addAction(title, partial(self.open_page, name))
            action.setCheckable(True)
            action.setChecked(name == self.open_name)
        menu.addSeparator()
        menu.addAction(_("Back"), self._host.back).setEnabled(bool(self._host.trail))
        for each in (
            *([menus.views] if self._controls.views and self._controls.views.saved() else []),
            menus.filter,
            menus.period,
            menus.screen,
            *([menus.demo] if self._controls.demo_actions else []),
        ):
            menu.addMenu(each)
        menu.addSeparator()
        menu.addAction(_("Quit"), self.close)
        menu.popup(event.globalPos())

    def _set_up(self, controls: Controls, appearance: Appearance, plan: WallPlan | None) -> None:
        self._controls, self._as_set = controls, appearance
        self.keeper = WallKeeper(plan) if plan else None
        host = self._host = Host(
            controls,
            self._is_wall,
            lambda: self.snapshot,
            lambda: self.appearance,
            self.refresh,
            self._tell,
            self.open_page,
            self._list_stores,
            self._restyle,
            is_visitor_locked=appearance.visitor,
            open_name=lambda: self.open_name,
        )
        self._turn_to(self.open_name)
        self.snapshot = self._fetch()
        logo = QImage.fromData(appearance.logo) if appearance.logo else None
        self.stage = Stage(self, host, logo, plan.panels if plan else {})
        add_shortcuts(self.stage, host)
        self._show(self.snapshot)
        self.stage.show()
        self.stage.setFocus()

    def _restyle(self, appearance: Appearance) -> None:
        self.choose(
            {name: value for name, value in vars(appearance).items() if value != getattr(self._as_set, name)}
        )
        self.restyled.emit(self.chosen)

    def _list_stores(self) -> None:
        self.open_page("stores")
        if isinstance(page := self.page("stores"), StoresPage):
            page.list_all()

    def _tell(self, text: str) -> None:
        self._told, self._told_at = text, time.monotonic()

    def _tick(self) -> None:
        due = self.keeper.is_due() if self.keeper and not self._is_still else None
        if self.keeper and due == "home":
            self._go_home()
            self.open_page(self.keeper.plan.pages[0])
        elif self.keeper and due and not self._is_unread(page := self.keeper.page_after(self.open_name)):
            self.open_page(page)
        elif self._is_due():
            self._advance()
        if (interval := self._refreshing.milliseconds_to_wait) != self._timer.interval():
            self._timer.setInterval(interval)

    def _is_due(self) -> bool:
        arrivals, snapshot = self._controls.arrivals, self.snapshot
        is_busy = (
            not snapshot.status.is_settled or snapshot.query.speed or self.page(self.open_name).is_restless
        )
        return self._refreshing.look(arrivals() if arrivals else None, is_busy=bool(is_busy))

    def _is_unread(self, page: str) -> bool:
        """A wall stays where it is for another turn, rather than turn to "Loading"."""
        answer = self.snapshot.details.get(page)
        return (
            page in (*DETAIL_PAGES, "explore")
            and answer is not None
            and answer.is_reading
            and answer.result is None
        )

    def _advance(self) -> None:
        """Figures are worked out in one turn of the event loop and drawn in the next, so that neither is
        long.
        """
        before, after = self.snapshot, self._fetch()
        self._refreshing.plan(before, after)
        if after.figures is before.figures:
            self._show(after)
        else:
            self._next = after
            self._next_turn.start()

    def _go_home(self) -> None:
        """A pin stays: it is support's decision, and is always on show."""
        while popup := QApplication.activePopupWidget():
            popup.close()
        self._host.trail.clear()
        self._controls.set_query(self._home)

    def _fetch(self) -> Snapshot:
        self._refreshing.note_snapshot()
        snapshot = self._controls.snapshot()
        return snapshot.for_visitors() if self.appearance.visitor else snapshot

    def _take_snapshot(self) -> None:
        self._show(self._fetch())

    def _show(self, snapshot: Snapshot) -> None:
        self._next_turn.stop()
        self.snapshot = snapshot
        self._present()
        if self.notifier:
            self.notifier.present(self.snapshot, Wording(self.snapshot))

    def _present(self) -> None:
        snapshot = self.snapshot
        theme = self.appearance.tokens(is_wall=self._is_wall or self.open_name in self.stage.wall_pages)
        keeper = None if self._is_still else self.keeper
        if self._told and time.monotonic() - self._told_at < _TOLD_SECONDS:
            snapshot = replace(snapshot, status=replace(snapshot.status, problems=(self._told,)))
        long, short = max(self.width(), self.height()), min(self.width(), self.height())
        scale = min(long / 1920, short / 1080) * (1 if self._is_wall else _DESK_TYPE)
        if keeper:
            theme = theme.dimmed(keeper.brightness(snapshot))
            self.setCursor(Qt.CursorShape.ArrowCursor if keeper.shows_cursor else Qt.CursorShape.BlankCursor)
        if self.palette().window().color() != QColor(theme.page):
            self.setPalette(QPalette(QColor(theme.panel), QColor(theme.page)))
        self.stage.setGeometry(
            self.rect().translated(*(round(each * scale) for each in (keeper.shift if keeper else (0, 0))))
        )
        moves = self.appearance.motion and not (self._is_still or snapshot.status.is_catching_up)
        style = Style(theme, scale, moves)
        self.stage.present(snapshot, self.open_name, style, turns=not self._is_still)
