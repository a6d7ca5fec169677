"""Tells a manager of new flags and incidents while the window is out of sight."""

import html
import sys
from collections.abc import Callable

from PySide6.QtWidgets import QApplication, QSystemTrayIcon, QWidget

from indicators.language import ngettext
from indicators.snapshot.snapshot import Snapshot, State
from widgets.content.store_wording import StoreWording
from widgets.content.wording import Wording

_MOST_LINES = 4


class Notifier:
    """What is already wrong when it starts, or when the filter changes, is on screen and is no news."""

    def __init__(self, notify: Callable[[str, str], None]) -> None:
        self._notify = notify
        self._view: object = None
        self._known: set[tuple[str, str]] = set()

    def present(self, snapshot: Snapshot, wording: Wording) -> None:
        stores, words = snapshot.figures.stores if snapshot.figures else None, StoreWording(wording)
        if (
            stores is None
            or stores.unjudged
            or snapshot.status.state is not State.LIVE
            or snapshot.status.doubt
            or not snapshot.is_today
        ):
            return
        current: dict[tuple[str, str], str] = {
            (each.id, each.level): f"{words.incident_title(each)}: {words.incident_reason(each)}"
            for each in stores.incidents
        }
        for number, flag in stores.flags.items():
            store = stores.roster[number]
            is_wanted = flag.kind != "high" or store.id in snapshot.desk.watched
            if is_wanted and snapshot.desk.needs_call(store.id, flag):
                current[store.id, flag.kind] = f"{store.name}: {words.reason(flag)}"
        news = [text for key, text in current.items() if key not in self._known]
        if news and self._view == snapshot.scope and snapshot.desk.notifies:
            self._notify(
                ngettext("{count} new flag", "{count} new flags", len(news)), "\n".join(news[:_MOST_LINES])
            )
        self._view, self._known = snapshot.scope, set(current)


class Desktop:
    """The system's notifications, and a mark on the window's task-bar entry for desktops that have none."""

    def __init__(self, window: QWidget) -> None:
        self._window = window
        self._tray: QSystemTrayIcon | None = None

    def notify(self, title: str, text: str) -> None:
        QApplication.alert(self._window)
        if self._tray is None and QSystemTrayIcon.isSystemTrayAvailable():
            self._tray = QSystemTrayIcon(self._window.windowIcon(), self._window)
            self._tray.messageClicked.connect(self._window.activateWindow)
            self._tray.show()
        if self._tray:
            # Linux notification servers read the text as markup.
            self._tray.showMessage(title, html.escape(text, quote=False) if sys.platform == "linux" else text)
