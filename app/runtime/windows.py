"""One process's windows: a desk, or a wall on each of its monitors."""

import asyncio
import logging
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QLibraryInfo, QLocale, QSize, QTranslator
from PySide6.QtGui import QGuiApplication, QScreen

from app.boards.session import Session
from app.host.display import has_a_viewer
from app.runtime import opening_card
from app.runtime.controls import controls_of
from app.runtime.window_options import WindowOptions
from datasource.problem import Problem
from indicators.language import _
from indicators.model.dimensions import Scope
from themes.locales import LANGUAGES, current_language
from widgets.shell.saved_total import saved_total
from widgets.shell.window import BoardWindow

log = logging.getLogger(__name__)

_WALL_SIZE = (1920, 1080)
_DESK_SIZE = (1366, 768)
_TITLE_BAR = 40
_JUDGING = ThreadPoolExecutor(1, "judging")


class Screens:
    def __init__(
        self, session: Session, options: WindowOptions, chosen: Mapping[str, Any] | None = None
    ) -> None:
        """`chosen` is the looks that had been chosen on screen before a crash."""
        self._options, self._translator, self._inherited = options, QTranslator(), chosen
        self.windows: list[BoardWindow] = []
        self.closed = asyncio.Event()
        self._monitors: list[str | int | None] = []
        session.is_attended = not (options.is_wall or options.screenshot)
        if session.is_attended and session.board.query.scope == Scope():
            session.board.query = replace(session.board.query, scope=session.desk.remembered_scope)
        session.check_page(options.page)
        self.show(session)
        opening_card.close()

    def show(self, session: Session) -> None:
        """Also for new settings, when the windows that are open take them over."""
        self._session, options = session, self._options
        appearance, plans = options.appearance(session.appearance), options.plans(session.plans)
        appearance.activate()
        session.board.worker = None if options.screenshot else _JUDGING
        self._translate_qt()
        for spare in self.windows[len(plans) :]:
            spare.deleteLater()
        del self.windows[len(plans) :]
        self._monitors = [plan.monitor if plan else options.monitor for plan in plans]
        for number, plan in enumerate(plans):
            if number < len(self.windows):
                self.windows[number].rewire(controls_of(session), appearance, plan)
            else:
                geometry, last_page = (
                    session.desk.remembered_window if session.is_attended else (b"", "overview")
                )
                page = plan.pages[0] if plan else options.page or last_page
                self.windows.append(
                    BoardWindow(
                        controls_of(session),
                        appearance,
                        plan,
                        page,
                        is_still=bool(options.screenshot),
                        chosen=self.windows[0].chosen if self.windows else self._inherited,
                    )
                )
                self.windows[-1].closed.connect(self.closed.set)
                self.windows[-1].restyled.connect(self._restyle_all)
                self._open(self.windows[-1], geometry)
        self.follow_monitors()

    def follow_monitors(self) -> None:
        """While its monitor is unplugged, the first wall borrows the primary one and any other waits
        unseen.
        """
        if not self._is_full_screen:
            return
        wanted = [_find_monitor(each) for each in self._monitors]
        primary = QGuiApplication.primaryScreen()
        wanted[0] = wanted[0] or (None if primary in wanted else primary)
        for window, screen in zip(self.windows, wanted, strict=True):
            if screen is None:
                window.hide()
            elif (
                not window.isVisible()
                or window.screen() is not screen
                or window.geometry() != screen.geometry()
            ):
                window.setScreen(screen)
                window.setGeometry(screen.geometry())
                window.showFullScreen()

    def missing_monitors(self) -> list[str]:
        names = ", ".join(f"{number} ({each.name()})" for number, each in _numbered_monitors())
        missing = [each for each in self._monitors if not _find_monitor(each)]
        return [
            _("There is no monitor {monitor}; there are {names}.", monitor=each, names=names)
            for each in missing
        ]

    def close(self) -> None:
        window = self.windows[0]
        if self._session.is_attended:
            try:
                self._session.desk.remember_window(bytes(window.saveGeometry().data()), window.open_name)
            except Problem as problem:
                log.warning("%s", problem)
            self._keep_card(window)
        for each in self.windows:
            each.close()

    def _keep_card(self, window: BoardWindow) -> None:
        session, snapshot = self._session, window.snapshot
        theme, density = window.appearance.tokens(is_wall=False), window.devicePixelRatio()
        may_keep = session.board.feed.memory.is_kept and not session.is_behind
        if may_keep and (card := saved_total(snapshot, theme, density)):
            opening_card.keep(card, session.inputs, snapshot.business.calendar.day_end(snapshot.day) / 1000)
        else:
            opening_card.forget()

    @property
    def _is_full_screen(self) -> bool:
        return self._options.is_wall and not self._options.size and not self._options.screenshot

    def _restyle_all(self, chosen: Mapping[str, Any]) -> None:
        for window in self.windows:
            window.choose(chosen)

    def _open(self, window: BoardWindow, geometry: bytes) -> None:
        options = self._options
        window.resize(*(options.size or (_WALL_SIZE if options.is_wall else _DESK_SIZE)))
        if self._is_full_screen:
            return
        if has_a_viewer() and not options.size:
            # A laptop of just that size also has a task bar, and the window a title bar.
            window.resize(window.size().boundedTo(window.screen().availableSize() - QSize(0, _TITLE_BAR)))
        if options.monitor and (screen := _find_monitor(options.monitor)):
            window.move(screen.availableGeometry().topLeft())
        elif geometry and not options.size:
            # Qt brings a window back from a monitor that is gone.
            window.restoreGeometry(geometry)
        window.show()

    def _translate_qt(self) -> None:
        """Qt's own words, as in its file dialog and calendar."""
        locale = QLocale(LANGUAGES[current_language()])
        QLocale.setDefault(locale)
        QGuiApplication.removeTranslator(self._translator)
        if self._translator.load(
            locale, "qtbase", "_", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        ):
            QGuiApplication.installTranslator(self._translator)


def _numbered_monitors() -> Iterator[tuple[int, QScreen]]:
    """From the left, since the system's own order changes as they are plugged in."""
    return enumerate(
        sorted(QGuiApplication.screens(), key=lambda each: (each.geometry().x(), each.geometry().y())), 1
    )


def _find_monitor(wanted: str | int | None) -> QScreen | None:
    if wanted is None:
        return QGuiApplication.primaryScreen()
    return next(
        (each for number, each in _numbered_monitors() if str(wanted) in (str(number), each.name())),
        None,
    )
