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
from datasource.problem import Problem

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
    campaign: opt.WholeCampaign = False,
    compare: opt.Compare = None,
    seed: Annotated[int, typer.Option(min=0, help="Another seed makes another chain.")] = 11,
) -> None:
    """Watch a simulated chain on the last evening of its campaign. It needs no servers."""
    from pipeline.simulator.process import SimulatorProcess

    focus = opt.focus_of(region, channel, day, campaign, compare)
    require_display(is_screenshot=screenshot is not None)
    with (
        TemporaryDirectory(prefix="salesdeck-", ignore_cleanup_errors=True) as folder,
        SimulatorProcess(Path(folder), seed) as simulator,
    ):
        from app.demo import demo_showing

        _run_window(
            lambda: nullcontext(demo_showing(simulator, Path(folder), focus)),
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
    campaign: opt.WholeCampaign = False,
    compare: opt.Compare = None,
) -> None:
    """Show the live board."""
    from app.live import live_showing

    showing = live_showing(config, opt.focus_of(region, channel, day, campaign, compare))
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
    compare: opt.Compare = None,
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
        opt.ReportFormat | None,
        typer.Option("--format", help="How to write it. By default as --output ends, else as text."),
    ] = None,
    page: Annotated[
        opt.PageName, typer.Option(case_sensitive=False, help="The page to export as csv, xlsx, png or pdf.")
    ] = opt.PageName.OVERVIEW,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", help="Print one line a second until stopped.")] = False,
    region: opt.Region = None,
    channel: opt.Channel = None,
    day: opt.Day = None,
    campaign: opt.WholeCampaign = False,
    compare: opt.Compare = None,
    at: opt.At = None,
    columns: opt.Map = None,
    member_value: opt.MemberValue = None,
    encoding: opt.Encoding = None,
    date_order: opt.DateOrder = None,
    decimal: opt.Decimal = None,
    currency: opt.Currency = None,
) -> None:
    """Print the figures, with no window. Exit status: 0 live or closed, 1 error, 2 usage, 3 stale."""
    from app.report import follow_report, run_report

    suffix = output.suffix.lower().removeprefix(".") if output else ""
    chosen = form or (suffix if suffix in list(opt.ReportFormat) else "text")
    if chosen in ("xlsx", "png", "pdf") and not output:
        raise typer.BadParameter(f"{chosen} needs --output FILE.{chosen}.", param_hint="--format")
    if follow and chosen not in ("text", "json"):
        raise typer.BadParameter("--follow prints text or json.")
    if files and config:
        raise typer.BadParameter("give either order files or --config, not both.")
    if not files and any((at, columns, member_value, encoding, date_order, decimal, currency)):
        raise typer.BadParameter("the options for order files need a file.")
    if follow and output:
        raise typer.BadParameter("--follow prints to standard output, and takes no --output.")
    if files:
        opening = _file_showing(files, context.params)
    else:
        from app.live import live_showing

        start_logging("report")
        opening = nullcontext(live_showing(config, opt.focus_of(region, channel, day, campaign, compare)))
    with opening as showing:
        try:
            if output:
                showing.guard_inputs(output)
        except Problem as problem:
            raise typer.BadParameter(str(problem), param_hint="--output") from None
        if follow:
            follow_report(showing, is_json=chosen == "json")
        raise typer.Exit(run_report(showing, chosen, page.value, output))


def _file_showing(files: list[Path], given: dict[str, Any]) -> AbstractContextManager["Showing"]:
    from app.files import Playback, file_showing
    from app.settings import known_currency

    try:
        currency = given["currency"] and known_currency(given["currency"])
    except ValueError as error:
        raise typer.BadParameter(f"{error}.", param_hint="--currency") from None
    at: datetime | None = given["at"]
    reading = opt.file_options(given)
    playback = Playback(at.time() if at else None, given.get("play"))
    return file_showing(
        files,
        reading,
        playback,
        opt.focus_of(*map(given.get, ("region", "channel", "day", "campaign", "compare"))),
        currency,
    )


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
