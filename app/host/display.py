"""Starts Qt, or says in a sentence why it cannot. Left alone, Qt would abort the process."""

import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from app.host.notes import note
from datasource.problem import Problem

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

_ALTERNATIVE = "Add --screenshot FILE.png to save a picture instead, or use `salesdeck report`."


def require_display(*, is_screenshot: bool) -> None:
    """Checked before any slow work begins."""
    if is_screenshot:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        if sys.platform == "win32":
            # That platform does not know where Windows keeps its fonts, and Chinese would be boxes.
            os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
    elif sys.platform == "linux" and not any(
        map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    ):
        raise Problem(f"There is no display to open a window on. {_ALTERNATIVE}")


def has_a_viewer() -> bool:
    """Whether anyone could answer a window's question."""
    if os.environ.get("QT_QPA_PLATFORM", "").startswith(("offscreen", "minimal")):
        return False
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def is_without_terminal() -> bool:
    """Whether a window is the only way to tell anyone, as when it was started from an icon or at login."""
    return has_a_viewer() and not sys.stderr.isatty()


def show_problem(text: str) -> None:
    """It returns when the window is closed."""
    application = start_qt()
    from themes.appearance import Appearance
    from widgets.shell.problem_window import ProblemWindow

    appearance = Appearance()
    appearance.activate()
    window = ProblemWindow(text, appearance.tokens(is_wall=False))
    window.show()
    # Nothing is left to tidy up, and Python would not see a signal while Qt waits.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    application.setQuitOnLastWindowClosed(True)
    application.exec()


def start_qt() -> "QApplication":
    # Qt otherwise fills the outline of every digit over 64 pixels anew in each frame, eight times slower.
    os.environ.setdefault("QT_MAX_CACHED_GLYPH_SIZE", "600")
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise Problem(
            f"Qt needs a system library that is missing ({error}); `./dev demo` installs them."
        ) from None

    def explain_fatal(kind: QtMsgType, _context: object, _message: str) -> None:
        if kind is QtMsgType.QtFatalMsg:
            note(
                "The display cannot be opened: it is not running, "
                f"or Qt's X11 libraries are missing. {_ALTERNATIVE}"
            )
            os._exit(1)

    previous = qInstallMessageHandler(explain_fatal)
    running = QApplication.instance()
    application = running if isinstance(running, QApplication) else QApplication(["salesdeck"])
    qInstallMessageHandler(previous)
    if sys.platform == "win32" and not running and application.platformName() == "offscreen":
        from PySide6.QtGui import QFontDatabase

        # That platform passes over collections, and Windows keeps its Chinese fonts in those.
        for path in Path(os.environ["WINDIR"], "Fonts").glob("*.ttc"):
            QFontDatabase.addApplicationFont(str(path))
    return application
