"""The commands. Each imports what it needs when it runs, so that `--help` and the demo start quickly."""

import logging
import signal
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app import options as opt
from app.display import require_display, start_qt
from app.notes import note
from app.paths import default_settings
from datasource.problem import Problem
from indicators.dimensions import Scope

if TYPE_CHECKING:
    from app.showing import Showing

cli = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="markdown")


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
        if default_settings().exists():
            show()
        print(
            "Salesdeck is not set up yet. You can:\n\n"
            "  salesdeck demo              watch a simulated chain\n"
            "  salesdeck open FILE         see your own order export\n"
            "  salesdeck show --config F   connect to Kafka or MySQL\n\n"
            f"Settings saved as {default_settings()} need no --config."
        )


@cli.command()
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
            size,
            screenshot,
        )


@cli.command()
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
    _run_window(lambda: nullcontext(showing), wall, size, screenshot)


@cli.command("open")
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
    _run_window(lambda: _file_showing(files, context.params), wall, size, screenshot)


@cli.command()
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

        opening = nullcontext(live_showing(config, Scope(region, channel), day and day.date()))
    with opening as showing:
        raise typer.Exit(
            run_report(showing, is_json=form is opt.ReportFormat.JSON, follow=follow, output=output)
        )


@cli.command()
def schema(
    config: opt.Config = None,
    only_print: Annotated[bool, typer.Option("--print", help="Print them and change nothing.")] = False,
) -> None:
    """Create or upgrade the result tables, views and topics."""
    from app.schema import apply_schema, describe_schema
    from app.settings_file import load_settings

    for line in (describe_schema if only_print else apply_schema)(load_settings(config)):
        print(line)


def _file_showing(files: list[Path], given: dict[str, Any]) -> AbstractContextManager["Showing"]:
    from app.files import Playback, file_showing
    from app.settings import known_currency
    from pipeline.files.order_file import FileOptions

    try:
        currency = given["currency"] and known_currency(given["currency"])
    except ValueError as error:
        raise typer.BadParameter(f"{error}.", param_hint="--currency") from None
    day: datetime | None = given["day"]
    at: datetime | None = given["at"]
    reading = FileOptions(
        opt.parse_map(given["columns"]),
        given["member_value"],
        given["encoding"],
        given["date_order"],
        given["decimal"],
    )
    playback = Playback(day and day.date(), at.time() if at else None, given.get("play"))
    return file_showing(files, reading, playback, Scope(given["region"], given["channel"]), currency)


def _run_window(
    opening: Callable[[], AbstractContextManager["Showing"]],
    wall: bool,
    size: str | None,
    screenshot: Path | None,
) -> None:
    window_size, application = opt.parse_size(size), start_qt()
    from app.window import WindowOptions, run_window

    with opening() as showing:
        raise typer.Exit(run_window(application, showing, WindowOptions(wall, window_size, screenshot)))


def main() -> None:
    # With a broker down, aiokafka logs many errors a second. The route reports it once.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL + 1)
    # Being stopped is then an ordinary exit, which removes temporary files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        cli(prog_name="salesdeck")
    except Problem as problem:
        note(str(problem))
        sys.exit(1)
