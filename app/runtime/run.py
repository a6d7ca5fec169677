"""Runs a board in its windows until they are closed, or until a screenshot is saved."""

import asyncio
import ctypes
import gc
import logging
import signal
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

# isort: split
# These two would pick PyQt, if it were installed and PySide6 not yet imported.
import qasync
from pyqtgraph.util.garbage_collector import GarbageCollector

from app.boards.session import Session
from app.host.metrics import Metrics, board_readings
from app.host.notes import Notes
from app.report.run import exit_status
from app.runtime.presence import Presence
from app.runtime.reload import Reloader
from app.runtime.sign import Sign
from app.runtime.window_options import WindowOptions
from app.runtime.windows import Screens
from datasource.problem import Problem

log = logging.getLogger(__name__)

Result = TypeVar("Result")

_CHORE_SECONDS = 1
_TRIM_MILLISECONDS = 30_000
# From glibc's malloc.h.
_M_ARENA_MAX = -8


def share_the_interpreter() -> object:
    """Keeps the pollers' threads out of the window's way. Hold the result for as long as the window runs."""
    # Each call from Qt into Python may wait this long for a busy thread.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    # Python's usual, now that the imports are over.
    gc.set_threshold(700)
    # Collecting a Qt object on another thread can crash, so collect only from a timer on this one.
    collector, trimming = GarbageCollector(interval=1), QTimer(interval=_TRIM_MILLISECONDS)
    # glibc keeps what each day's arrays leave free, so a wall would grow for weeks.
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        trimming.timeout.connect(lambda: libc.malloc_trim(0))
        trimming.start()
        # Python's threads take turns anyway, and with a heap each they cannot reuse what another has freed.
        libc.mallopt(_M_ARENA_MAX, 1)
    return collector, trimming


def run_window(
    application: QApplication,
    session: Session,
    options: WindowOptions,
    send_sign: Callable[[Sign], None] | None = None,
    last: Sign | None = None,
) -> int:
    """A supervised wall sends signs of life, and picks up from its predecessor's `last`."""
    with _display_kept_awake() if options.is_wall and not options.screenshot else nullcontext():
        return on_qt(application, _show(session, options, send_sign, last))


def on_qt(application: QApplication, job: Coroutine[Any, Any, Result]) -> Result:
    # Quitting Qt first would stop the loop under the readers, before they had closed their connections.
    application.setQuitOnLastWindowClosed(False)
    _collector = share_the_interpreter()
    with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(application)) as runner:
        return runner.run(job)


@contextmanager
def _display_kept_awake() -> Iterator[None]:
    from wakepy import keep

    def give_up(_result: object) -> None:
        log.warning("This desktop offers no way to keep the display awake: turn its screen saver off.")

    with keep.presenting(on_fail=give_up):
        yield


async def _show(
    session: Session, options: WindowOptions, send_sign: Callable[[Sign], None] | None, last: Sign | None
) -> int:
    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda _number, _frame: stopped.set())
    async with Reloader(session) as reloader:
        screens = Screens(session, options, last.looks if last else None)
        if last:
            session.board.query = last.query
            for window, page in zip(screens.windows, last.pages, strict=False):
                window.resume_on(page)
        notes, presence = Notes(), None if options.screenshot else Presence(is_wall=options.is_wall)
        metrics = Metrics(session.metrics_host, options.metrics_port)
        chores = [
            _keep_up(reloader, screens, notes, presence, metrics, send_sign),
            _save_picture(screens, options, notes) if options.screenshot else reloader.watch(screens.show),
        ]
        tasks = [asyncio.ensure_future(each) for each in (*chores, stopped.wait(), screens.closed.wait())]
        try:
            done, _pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            result = done.pop().result()
            return result if type(result) is int else 0
        finally:
            screens.close()
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            if presence:
                await presence.leave(reloader.session.board.feed)


async def _keep_up(
    reloader: Reloader,
    screens: Screens,
    notes: Notes,
    presence: Presence | None,
    metrics: Metrics,
    send_sign: Callable[[Sign], None] | None,
) -> None:
    """Ends only if the supervisor has gone."""
    while True:
        screens.follow_monitors()
        session, windows = reloader.session, screens.windows
        feed, snapshot = session.board.feed, windows[0].snapshot
        notes.tell([*snapshot.status.problems, *screens.missing_monitors()], feed.decoding.rejects.samples())
        metrics.take(board_readings(snapshot))
        if presence:
            presence.tell(feed, [each.snapshot if each.isVisible() else None for each in windows])
        try:
            if send_sign:
                pages = tuple(each.open_name for each in windows)
                send_sign(Sign(session.settings_text, pages, session.board.query, windows[0].chosen))
        except OSError:
            return
        await asyncio.sleep(_CHORE_SECONDS)


async def _save_picture(screens: Screens, options: WindowOptions, notes: Notes) -> int:
    window = screens.windows[0]
    while True:
        await asyncio.sleep(0.1)
        if (status := window.snapshot.status).is_settled:
            notes.tell(status.problems, ())
            if not window.grab().save(str(options.screenshot), "PNG"):
                raise Problem(f"Cannot write {options.screenshot}.")
            return int(exit_status(status) == 1)
