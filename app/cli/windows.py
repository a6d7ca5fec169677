"""The commands that open a window."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.file_options import FileBoardGroup
from app.cli.options import Config, LookGroup, MetricsPort, ViewGroup, WindowGroup
from app.host.display import has_a_viewer, is_without_terminal, start_qt
from app.host.logs import start_logging
from app.host.notes import Notes, progress_notes
from app.runtime.window_options import WindowOptions
from datasource.problem import Problem
from indicators.model.query import Query
from themes.appearance import Appearance
from themes.locales import current_language

if TYPE_CHECKING:
    from app.boards.files import FileRequest
    from app.boards.session import Session

_USUAL_SEED = 11


def demo(
    view: ViewGroup,
    window: WindowGroup,
    looks: LookGroup,
    seed: Annotated[int, typer.Option(min=0, help="Another seed makes another chain.")] = _USUAL_SEED,
    ordinary: Annotated[bool, typer.Option("--ordinary", help="An ordinary afternoon in October.")] = False,
    international: Annotated[
        bool, typer.Option("--international", help="Another chain, in three currencies and five time zones.")
    ] = False,
) -> None:
    """Watch a simulated chain on the last evening of its campaign. It needs no servers."""
    options = window.options(looks, view.page)
    if international and ordinary:
        raise typer.BadParameter("choose one of --ordinary and --international.")
    if international:
        from app.boards.international import international_session

        _run_window(lambda: international_session(seed, view.query), options)
    _run_demo(seed, view.query, options, is_ordinary=ordinary)


def setup(looks: LookGroup, config: Config = None) -> None:
    """Choose the demo, a file or your servers in a window.

    For settings that exist, it asks for the passwords.
    """
    options = WindowGroup().options(looks)
    start_logging("board")
    _run_window(lambda: _set_up(options, config, None), options)


def show(
    view: ViewGroup,
    window: WindowGroup,
    looks: LookGroup,
    config: Config = None,
    metrics_port: MetricsPort = None,
) -> None:
    """Show the live board."""
    last_good = _check_settings(config, is_screenshot=window.screenshot is not None)
    options = replace(window.options(looks, view.page), metrics_port=metrics_port)
    if window.wall and not window.screenshot:
        from app.runtime.supervisor import supervise

        start_logging("supervisor", also_to_terminal=True)
        raise typer.Exit(supervise(config, view.query, options, last_good))
    from app.boards.live import live_session

    start_logging("board")
    _run_window(lambda: live_session(config, view.query, last_good), options)


def open_files(
    files: Annotated[
        list[Path], typer.Argument(help="Order exports: CSV, Excel or Parquet files, or folders of them.")
    ],
    view: ViewGroup,
    window: WindowGroup,
    looks: LookGroup,
    reading: FileBoardGroup,
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Settings: their calendar, measures and looks are used."),
    ] = None,
) -> None:
    """Show the board on your own order exports."""
    from app.boards.files import file_session

    request, options = reading.request(files, view.query, config), window.options(looks, view.page)
    is_asking = has_a_viewer() and not window.wall and all(each.exists() for each in files)
    _run_window(
        lambda: _set_up(options, None, request) if is_asking else file_session(request, progress_notes()),
        options,
    )


def _check_settings(config: Path | None, *, is_screenshot: bool) -> str | None:
    """If they are wrong and no terminal would say so, returns the last good ones to open on."""
    from app.settings.file import load_settings
    from app.settings.last_good import read_copy

    try:
        load_settings(config)
    except Problem:
        if is_screenshot or not is_without_terminal() or (last_good := read_copy(config)) is None:
            raise
        return last_good
    return None


def _run_demo(seed: int, query: Query, options: WindowOptions, *, is_ordinary: bool = False) -> None:
    from pipeline.lab.simulator.names import Names
    from pipeline.lab.simulator.process import SimulatorProcess

    options.appearance(Appearance()).activate()
    names = Names(current_language())
    with (
        TemporaryDirectory(prefix="salesdeck-", ignore_cleanup_errors=True) as folder,
        SimulatorProcess(Path(folder), seed, names, is_ordinary=is_ordinary) as simulator,
    ):
        from app.boards.demo import demo_session

        _run_window(lambda: demo_session(simulator, Path(folder), query), options)


def _set_up(options: WindowOptions, config: Path | None, request: "FileRequest | None") -> "Session":
    """It starts on the files that were asked for, else on the passwords of settings that exist."""
    from app.boards.live import live_session
    from app.setup.run import Setup, run_setup

    chosen = Setup(config, request)
    outcome = run_setup(start_qt(), chosen, options.appearance(Appearance()))
    if outcome == "demo":
        _run_demo(_USUAL_SEED, Query(), options)
    if outcome == "servers":
        return live_session(None, Query())
    if not outcome:
        raise typer.Exit(int(request is not None))
    Notes().tell(chosen.session.snapshot().status.remarks, ())
    return chosen.session


def _run_window(opening: Callable[[], "Session"], options: WindowOptions) -> None:
    application = start_qt()
    from app.runtime.run import run_window

    # Some of a session's words are made as it opens.
    options.appearance(Appearance()).activate()
    session = opening()
    session.board.query = session.whole_range or session.board.query
    raise typer.Exit(run_window(application, session, options))
