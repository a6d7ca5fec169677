"""What every process does first and last."""

import gc
import logging
import signal
import sys
from collections.abc import Callable

from app.host.logs import start_logging
from app.host.notes import note
from app.runtime.display import is_without_terminal, show_problem
from datasource.problem import Problem


def run_guarded(run: Callable[[], object], *, is_from_icon: bool = False) -> None:
    """Sets a process up, and turns a problem into its sentence and exit status."""
    # Imports make many objects and no garbage.
    gc.set_threshold(20_000)
    # With a broker down, aiokafka logs many errors a second. The route reports it once.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL + 1)
    # Commands say what users need on standard error. Without a handler, the log would join in.
    logging.getLogger().addHandler(logging.NullHandler())
    # Being stopped is then an ordinary exit, which removes temporary files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        run()
    except Problem as problem:
        note(str(problem))
        if is_without_terminal():
            start_logging("board")
            logging.getLogger(__name__).error("%s", problem)
            if is_from_icon:
                show_problem(str(problem))
        sys.exit(1)
