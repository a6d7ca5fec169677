"""The `salesdeck` program."""

import gc
import logging
import signal
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from app.cli import operating, viewing
from app.host.logs import start_logging
from app.host.notes import note
from app.host.paths import default_settings, has_settings
from app.runtime.display import has_a_viewer, is_without_terminal, show_problem
from datasource.problem import Problem

cli = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode="markdown")
cli.add_typer(viewing.commands)
cli.add_typer(operating.commands)


@cli.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A live sales display. A figure on screen is right, or it says how old it is."""
    if show_version:
        print(f"salesdeck {version('salesdeck')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(
            "Salesdeck is not set up yet. You can:\n\n"
            "  salesdeck setup             be guided, in a window\n"
            "  salesdeck demo              watch a simulated chain\n"
            "  salesdeck open FILE         see your own order export\n"
            "  salesdeck show --config F   connect to Kafka or MySQL\n\n"
            f"Settings saved as {default_settings()} need no --config."
        )


def main() -> None:
    usual = ["show"] if has_settings() else ["setup"] * has_a_viewer()
    is_from_icon = not sys.argv[1:] or Path(sys.argv[0]).stem == "salesdeck-window"
    run_guarded(lambda: cli(sys.argv[1:] or usual, prog_name="salesdeck"), is_from_icon=is_from_icon)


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
