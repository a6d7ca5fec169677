"""Runs a board in a window until it is closed, or until its screenshot is saved."""

import asyncio
import gc
import signal
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtWidgets import QApplication

# isort: split
# These two would pick PyQt, if it were installed and PySide6 not yet imported.
import qasync
from pyqtgraph.util.garbage_collector import GarbageCollector

from app.controls import controls_of
from app.notes import Notes
from app.report import exit_status
from app.showing import Showing
from datasource.problem import Problem
from indicators.dimensions import Scope
from widgets.window import BoardWindow

_WALL_SIZE = (1920, 1080)
_DESK_SIZE = (1366, 768)


@dataclass(frozen=True)
class WindowOptions:
    is_wall: bool = False
    size: tuple[int, int] | None = None
    screenshot: Path | None = None
    page: str = "overview"


def share_the_interpreter() -> object:
    """Keeps the pollers' threads out of the window's way. Hold the result for as long as the window runs."""
    # Each call from Qt into Python may wait this long for a busy thread.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    # Collecting a Qt object on another thread can crash, so collect only from a timer on this one.
    return GarbageCollector(interval=1)


def open_window(showing: Showing, options: WindowOptions) -> BoardWindow:
    showing.open_on(options.page)
    showing.is_attended = not (options.is_wall or options.screenshot)
    if showing.is_attended and showing.board.focus.scope == Scope():
        showing.board.focus = replace(showing.board.focus, scope=showing.desk.remembered_scope)
    window = BoardWindow(controls_of(showing), is_wall=options.is_wall, page=options.page)
    window.resize(*(options.size or (_WALL_SIZE if options.is_wall else _DESK_SIZE)))
    if options.is_wall and not options.size and not options.screenshot:
        window.setGeometry(window.screen().geometry())
        window.showFullScreen()
    else:
        window.show()
    return window


def run_window(application: QApplication, showing: Showing, options: WindowOptions) -> int:
    # Quitting Qt first would stop the loop under the readers, before they had closed their connections.
    application.setQuitOnLastWindowClosed(False)
    _collector = share_the_interpreter()
    with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(application)) as runner:
        return runner.run(_show(showing, options))


async def _show(showing: Showing, options: WindowOptions) -> int:
    feed, notes, stops = showing.board.feed, Notes(), []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _frame: stops.append(number))
    async with showing.running():
        window = open_window(showing, options)
        try:
            while window.isVisible() and not stops:
                await asyncio.sleep(0.1)
                status = window.snapshot.status
                notes.tell(status.problems, feed.decoding.rejects.samples())
                if options.screenshot and status.is_settled:
                    if not window.grab().save(str(options.screenshot), "PNG"):
                        raise Problem(f"Cannot write {options.screenshot}.")
                    return int(exit_status(status) == 1)
        finally:
            window.close()
    return 0
