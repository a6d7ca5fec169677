"""Commands that show figures: in a window, or as a report."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.commands import options as opt
from app.display import require_display, start_qt
from app.logs import start_logging
from app.paths import default_settings
from indicators.dimensions import Scope

if TYPE_CHECKING:
    from app.showing import Showing

commands = typer.Typer()


@commands.command()
def demo(
    wall: opt.Wall = False,
    page: opt.Page = opt.PageName.OVERVIEW,
    size: opt.Size = None,
    screenshot: opt.Screenshot = None,
    region: opt.Region = None,
    channel: opt.Channel = None,
    day: opt.Day = None,
    seed: Annotated[int, typer.Option(min=0, help="Another seed makes another chain.")] = 11,
) -> None:
    """Watch a simulated chain on the last evening of its campaign. It needs no servers."""
    from pipeline.simulator.process import SimulatorProcess

    require_display(is_screenshot=screenshot is not None)
    with (
        TemporaryDirectory(prefix="salesdeck-", ignore_cleanup_errors=True) as folder,
        SimulatorProcess(Path(folder), seed) as simulator,
    ):
        from app.demo import demo_showing

        scope = Scope(region, channel)
        _run_window(
            lambda: nullcontext(demo_showing(simulator, Path(folder), scope, day and day.date())),
            wall,
            page,
            size,
            screenshot,
        )


@commands.command()
def show(
    config: opt.Config = None,
    wall: opt.Wall = False,
    page: opt.Page = opt.PageName.OVERVIEW,
    size: opt.Size = None,
    screenshot: opt.Screenshot = None,
    region: opt.Region = None,
    channel: opt.Channel = None,
    day: opt.Day = None,
) -> None:
    """Show the live board."""
    from app.live import live_showing

    showing = live_showing(config, Scope(region, channel), day and day.date())
    require_display(is_screenshot=screenshot is not None)
    start_logging("board")
    _run_window(lambda: nullcontext(showing), wall, page, size, screenshot)


@commands.command("open")
def open_files(
    context: typer.Context,
    files: Annotated[list[Path], typer.Argument(help="Order exports: CSV, TSV or Excel.")],
    play: Annotated[
        float | None,
        typer.Option(min=1, max=86_400, metavar="SPEED", help="Replay the day this many times faster."),
    ] = None,
    wall: opt.Wall = False,
    page: opt.Page = opt.PageName.OVERVIEW,
    size: opt.Size = None,
    screenshot: opt.Screenshot = None,
    region: opt.Region = None,
    channel: opt.Channel = None,
    day: opt.Day = None,
    at: opt.At = None,
    columns: opt.Map = None,
    member_value: opt.MemberValue = None,
    encoding: opt.Encoding = None,
    date_order: opt.DateOrder = None,
    decimal: opt.Decimal = None,
    currency: opt.Currency = None,
) -> None:
    """Show the board on your own order exports."""
    require_display(is_screenshot=screenshot is not None)
    _run_window(lambda: _file_showing(files, context.params), wall, page, size, screenshot)


@commands.command()
def report(
    context: typer.Context,
    files: Annotated[
        list[Path] | None, typer.Argument(help="Order exports, in place of a live source.")
    ] = None,
    config: opt.Config = None,
    form: Annotated[
        opt.ReportFormat, typer.Option("--format", help="How to write it.")
    ] = opt.ReportFormat.TEXT,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", help="Print one line a second until stopped.")] = False,
    region: opt.Region = None,
    channel: opt.Channel = None,
    day: opt.Day = None,
    at: opt.At = None,
    columns: opt.Map = None,
    member_value: opt.MemberValue = None,
    encoding: opt.Encoding = None,
    date_order: opt.DateOrder = None,
    decimal: opt.Decimal = None,
    currency: opt.Currency = None,
) -> None:
    """Print the figures, with no window. Exit status: 0 live or closed, 1 error, 2 usage, 3 stale."""
    from app.report import run_report

    if files and config:
        raise typer.BadParameter("give either order files or --config, not both.")
    if not files and any((at, columns, member_value, encoding, date_order, decimal, currency)):
        raise typer.BadParameter("the options for order files need a file.")
    if follow and output:
        raise typer.BadParameter("--follow prints to standard output, and takes no --output.")
    if output and output.resolve() in [
        each.resolve() for each in (*(files or ()), config or default_settings())
    ]:
        raise typer.BadParameter("it would overwrite an input file.", param_hint="--output")
    if files:
        opening = _file_showing(files, context.params)
    else:
        from app.live import live_showing

        start_logging("report")
        opening = nullcontext(live_showing(config, Scope(region, channel), day and day.date()))
    with opening as showing:
        raise typer.Exit(
            run_report(showing, is_json=form is opt.ReportFormat.JSON, follow=follow, output=output)
        )


def _file_showing(files: list[Path], given: dict[str, Any]) -> AbstractContextManager["Showing"]:
    from app.files import Playback, file_showing
    from app.settings import known_currency

    try:
        currency = given["currency"] and known_currency(given["currency"])
    except ValueError as error:
        raise typer.BadParameter(f"{error}.", param_hint="--currency") from None
    day: datetime | None = given["day"]
    at: datetime | None = given["at"]
    reading = opt.file_options(given)
    playback = Playback(day and day.date(), at.time() if at else None, given.get("play"))
    return file_showing(files, reading, playback, Scope(given["region"], given["channel"]), currency)


def _run_window(
    opening: Callable[[], AbstractContextManager["Showing"]],
    wall: bool,
    page: opt.PageName,
    size: str | None,
    screenshot: Path | None,
) -> None:
    window_size, application = opt.parse_size(size), start_qt()
    from app.window import WindowOptions, run_window

    with opening() as showing:
        raise typer.Exit(
            run_window(application, showing, WindowOptions(wall, window_size, screenshot, page.value))
        )
