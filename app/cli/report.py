"""The `report` command."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from app.cli.file_options import FileBoardGroup
from app.cli.options import Config, LookGroup, ViewGroup, known_page
from app.host.logs import start_logging
from app.host.notes import progress_notes
from datasource.problem import Problem

_Format = Literal["text", "json", "csv", "xlsx", "png", "pdf"]


def report(
    view: ViewGroup,
    looks: LookGroup,
    reading: FileBoardGroup,
    files: Annotated[
        list[Path] | None, typer.Argument(help="Order exports, in place of a live source.")
    ] = None,
    config: Config = None,
    form: Annotated[
        _Format | None,
        typer.Option("--format", help="How to write it. By default as --output ends, else as text."),
    ] = None,
    page: Annotated[
        str | None,
        typer.Option(callback=known_page, metavar="NAME", help="The page to report, such as stores."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", help="Print one line a second until stopped.")] = False,
) -> None:
    """Print the figures, with no window. Exit status: 0 live or closed, 1 error, 2 usage, 3 stale."""
    from app.report.run import follow_report, run_report

    suffix = output.suffix.lower().removeprefix(".") if output else ""
    chosen = form or (suffix if suffix in get_args(_Format) else "text")
    if chosen in ("xlsx", "png", "pdf") and not output:
        raise typer.BadParameter(f"{chosen} needs --output FILE.{chosen}.", param_hint="--format")
    if follow and chosen not in ("text", "json"):
        raise typer.BadParameter("--follow prints text or json.")
    if not files and reading != FileBoardGroup():
        raise typer.BadParameter("the options for order files need a file.")
    if view.page and page not in (None, view.page):
        raise typer.BadParameter("--by, --across, --top, --view and --compare target are for --page explore.")
    if follow and output:
        raise typer.BadParameter("--follow prints to standard output, and takes no --output.")
    if files:
        from app.boards.files import file_session

        request = reading.request(files, view.query, config)
        request = replace(request, appearance=replace(request.appearance, **looks.chosen))
        request.appearance.activate()
        session = file_session(request, progress_notes())
    else:
        from app.boards.live import live_session

        start_logging("report")
        session = live_session(config, view.query)
    session.appearance = replace(session.appearance, **looks.chosen)
    session.appearance.activate()
    try:
        if output:
            session.guard_inputs(output)
    except Problem as problem:
        raise typer.BadParameter(str(problem), param_hint="--output") from None
    if follow:
        follow_report(session, page or view.page, is_json=chosen == "json")
    raise typer.Exit(run_report(session, chosen, page or view.page or "overview", output))
