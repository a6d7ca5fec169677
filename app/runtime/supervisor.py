"""Runs a wall in a child process, and starts it again if it crashes or hangs."""

import logging
import multiprocessing
import sys
import time
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path

from app.runtime.guard import run_guarded
from app.runtime.sign import Sign
from app.runtime.window_options import WindowOptions
from indicators.model.query import Query

log = logging.getLogger(__name__)

# A frozen window would go on saying that its figures are live.
HANG_SECONDS = 30
_START_SECONDS = 120
_LONGEST_PAUSE_SECONDS = 30
_STEADY_SECONDS = 60


def supervise(config: Path | None, query: Query, options: WindowOptions, last_good: str | None = None) -> int:
    """A wall that never came up is not tried again: its settings or its display are wrong, and it has
    said so.
    """
    context, last, pause = multiprocessing.get_context("spawn"), None, 0.0
    while True:
        ours, theirs = context.Pipe(duplex=False)
        child = context.Process(
            target=_run_wall, args=(config, query, options, last_good, last, theirs), name="wall"
        )
        began = time.monotonic()
        try:
            child.start()
            theirs.close()
            last = _listen(ours, child) or last
            if child.exitcode == 0 or last is None:
                return int(child.exitcode != 0)
            pause = (
                0.5
                if time.monotonic() - began > _STEADY_SECONDS
                else min(2 * pause + 0.5, _LONGEST_PAUSE_SECONDS)
            )
            log.warning(
                "The wall ended with status %s, and is started again in %.0f s.", child.exitcode, pause
            )
            time.sleep(pause)
        except KeyboardInterrupt:
            child.terminate()
            _end(child)
            return 0
        finally:
            ours.close()


def _listen(signs: Connection, child: BaseProcess) -> Sign | None:
    last: Sign | None = None
    try:
        # In short waits, so that a computer's sleep is not taken for a hang.
        while any(signs.poll(1) for _ in range(HANG_SECONDS if last else _START_SECONDS)):
            last = signs.recv()
        log.warning("The wall has stopped responding.")
        child.kill()
    # Windows reports a closed pipe as a broken one.
    except (EOFError, BrokenPipeError):
        pass
    _end(child)
    return last


def _end(child: BaseProcess) -> None:
    child.join(10)
    child.kill()
    child.join()


def _run_wall(
    config: Path | None,
    query: Query,
    options: WindowOptions,
    last_good: str | None,
    last: Sign | None,
    signs: Connection,
) -> None:
    import faulthandler

    from app.boards.live import live_session
    from app.host.display import start_qt
    from app.host.logs import start_logging
    from app.runtime.run import run_window

    def run() -> None:
        start_logging("board")
        faulthandler.enable()
        application = start_qt()
        session = live_session(config, query, last.settings_text if last else last_good)
        sys.exit(run_window(application, session, options, signs.send, last))

    run_guarded(run)
