"""What every process does first and last."""

import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Callable

from app.host.display import is_without_terminal, show_problem
from app.host.logs import start_logging
from app.host.notes import note
from app.host.paths import log_folder
from datasource.local.shortage import refusing_without_memory
from datasource.problem import Problem
from indicators.language import _


def run_guarded(run: Callable[[], object], *, is_from_icon: bool = False) -> None:
    """Sets a process up, and turns a problem into its sentence and exit status."""
    # Imports make many objects and no garbage.
    gc.set_threshold(20_000)
    # No matrix here is large enough to repay NumPy's starting a thread for each core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # With a broker down, aiokafka logs many errors a second. The route reports it once.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL + 1)
    # Commands say what users need on standard error. Without a handler, the log would join in.
    logging.getLogger().addHandler(logging.NullHandler())
    # Being stopped is then an ordinary exit, which removes temporary files.
    # It goes by way of SIGINT, which asyncio turns into a cancellation and does not raise inside its loop.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    open_streams()
    try:
        with refusing_without_memory():
            run()
    except Problem as problem:
        note(str(problem))
        _tell_the_viewer(str(problem), is_from_icon=is_from_icon)
        sys.exit(1)
    except Exception:
        if not is_without_terminal():
            raise
        start_logging("board")
        logging.getLogger(__name__).exception("Salesdeck stopped on a fault.")
        text = _("Salesdeck stopped on a fault. The log in {folder} has the details.", folder=log_folder())
        _tell_the_viewer(text, is_from_icon=is_from_icon)
        raise


def open_streams() -> None:
    """On Windows a pipe is in the system's code page, and a windowed program has no streams at all."""
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:
            setattr(sys, name, _Nowhere(io.BufferedWriter(io.FileIO(os.devnull, "w")), "utf-8"))
        else:
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


class _Nowhere(io.TextIOWrapper):
    def isatty(self) -> bool:
        """Windows calls its null device a terminal."""
        return False


def _tell_the_viewer(text: str, *, is_from_icon: bool) -> None:
    if is_without_terminal():
        start_logging("board")
        logging.getLogger(__name__).error("%s", text)
        if is_from_icon:
            show_problem(text)
