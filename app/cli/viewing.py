"""Commands that show figures: in a window, or as a report."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli import options as opt
from app.host.logs import start_logging
from app.host.notes import Notes, progress_notes
from app.runtime.display import has_a_viewer, is_without_terminal, require_display, start_qt
from datasource.files.tables.options import FileOptions
from datasource.problem import Problem
from indicators.model.focus import Focus

if TYPE_CHECKING:
    from app.boards.files import FileRequest
    from app.runtime.session import Session
    from app.runtime.window_options import WindowOptions

commands = typer.Typer()

_USUAL_SEED = 11


@commands.command()
def demo(
    context: typer.Context,
    wall: opt.Wall = False,
    page: opt.Page = None,
    monitor: opt.Monitor = None,
    size: opt.Size = None,
    screenshot: opt.Screenshot = None,
    region: opt.Region = None,
    channel: opt.Channel = None,
    day: opt.Day = None,
    campaign: opt.WholeCampaign = False,
    compare: opt.Compare = None,
    theme: opt.Theme = None,
    language: opt.Language = None,
    visitor: opt.Visitor = False,
    seed: Annotated[int, typer.Option(min=0, help="Another seed makes another chain.")] = _USUAL_SEED,
) -> None:
    """Watch a simulated chain on the last evening of its campaign. It needs no servers."""
    _run_demo(seed, opt.focus_of(context.params), _window_options(context.params))


@commands.command()
def setup(config: opt.Config = None, theme: opt.Theme = None, language: opt.Language = None) -> None:
    """Choose the demo, a file or your servers in a window.

    For settings that exist, it asks for the passwords.
    """
    from app.runtime.window_options import WindowOptions

    require_display(is_screenshot=False)
    start_logging("board")
    options = WindowOptions(
        looks={name: value for name, value in (("theme", theme), ("language", language)) if value}
    )
    _run_window(lambda: _set_up(options, config, None), options)


@commands.command()
def show(
    context: typer.Context,
    config: opt.Config = None,
    wall: opt.Wall = False,
    page: opt.Page = None,
    monitor: opt.Monitor = None,
    size: opt.Size = None,
    screenshot: opt.Screenshot = None,
    region: opt.Region = None,
    channel: opt.Channel = None,
    day: opt.Day = None,
    campaign: opt.WholeCampaign = False,
    compare: opt.Compare = None,
    theme: opt.Theme = None,
    language: opt.Language = None,
    visitor: opt.Visitor = False,
) -> None:
    """Show the live board."""
    last_good = _check_settings(config, is_screenshot=screenshot is not None)
    focus, options = opt.focus_of(context.params), _window_options(context.params)
    if wall and not screenshot:
        from app.runtime.supervisor import supervise

        start_logging("supervisor", also_to_terminal=True)
        raise typer.Exit(supervise(config, focus, options, last_good))
    from app.boards.live import live_session

    start_logging("board")
    _run_window(lambda: live_session(config, focus, last_good), options)


@commands.command("open")
def open_files(
    context: typer.Context,
    files: Annotated[
        list[Path], typer.Argument(help="Order exports: CSV, Excel or Parquet files, or folders of them.")
    ],
    play: Annotated[
        float | None,
        typer.Option(min=1, max=86_400, metavar="SPEED", help="Replay the day this many times faster."),
    ] = None,
    wall: opt.Wall = False,
    page: opt.Page = None,
    monitor: opt.Monitor = None,
    size: opt.Size = None,
    screenshot: opt.Screenshot = None,
    region: opt.Region = None,
    channel: opt.Channel = None,
    day: opt.Day = None,
    compare: opt.Compare = None,
    theme: opt.Theme = None,
    language: opt.Language = None,
    visitor: opt.Visitor = False,
    at: opt.At = None,
    columns: opt.Map = None,
    member_value: opt.MemberValue = None,
    encoding: opt.Encoding = None,
    date_order: opt.DateOrder = None,
    decimal: opt.Decimal = None,
    sheet: opt.Sheet = None,
    amount_is: opt.AmountIs = None,
    overlap: opt.Overlap = None,
    refund_rows: opt.RefundRows = None,
    blanks: opt.Blanks = None,
    leading_zeros: opt.LeadingZeros = None,
    only: opt.Only = None,
    skip: opt.Skip = None,
    refund: opt.Refund = None,
    time_zone: opt.TimeZone = None,
    stores: opt.Stores = None,
    products: opt.Products = None,
    targets: opt.Targets = None,
    currency: opt.Currency = None,
) -> None:
    """Show the board on your own order exports."""
    from app.boards.files import file_session

    request, options = _file_request(files, context.params), _window_options(context.params)
    is_asking = has_a_viewer() and not wall and all(each.exists() for each in files)
    _run_window(
        lambda: _set_up(options, None, request) if is_asking else file_session(request, progress_notes()),
        options,
    )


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
        opt.PageName,
        typer.Option(case_sensitive=False, help="The page to export, or whose details to print."),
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
    theme: opt.Theme = None,
    language: opt.Language = None,
    visitor: opt.Visitor = False,
    at: opt.At = None,
    columns: opt.Map = None,
    member_value: opt.MemberValue = None,
    encoding: opt.Encoding = None,
    date_order: opt.DateOrder = None,
    decimal: opt.Decimal = None,
    sheet: opt.Sheet = None,
    amount_is: opt.AmountIs = None,
    overlap: opt.Overlap = None,
    refund_rows: opt.RefundRows = None,
    blanks: opt.Blanks = None,
    leading_zeros: opt.LeadingZeros = None,
    only: opt.Only = None,
    skip: opt.Skip = None,
    refund: opt.Refund = None,
    time_zone: opt.TimeZone = None,
    stores: opt.Stores = None,
    products: opt.Products = None,
    targets: opt.Targets = None,
    currency: opt.Currency = None,
) -> None:
    """Print the figures, with no window. Exit status: 0 live or closed, 1 error, 2 usage, 3 stale."""
    from app.report.run import follow_report, run_report
    from themes.appearance import Appearance

    suffix = output.suffix.lower().removeprefix(".") if output else ""
    chosen = form or (suffix if suffix in list(opt.ReportFormat) else "text")
    if chosen in ("xlsx", "png", "pdf") and not output:
        raise typer.BadParameter(f"{chosen} needs --output FILE.{chosen}.", param_hint="--format")
    if follow and chosen not in ("text", "json"):
        raise typer.BadParameter("--follow prints text or json.")
    if files and config:
        raise typer.BadParameter("give either order files or --config, not both.")
    if not files and (
        any((at, currency, stores, products, targets)) or opt.file_options(context.params) != FileOptions()
    ):
        raise typer.BadParameter("the options for order files need a file.")
    if follow and output:
        raise typer.BadParameter("--follow prints to standard output, and takes no --output.")
    if files:
        from app.boards.files import file_session

        Appearance(**opt.looks_of(context.params)).activate()
        session = file_session(_file_request(files, context.params), progress_notes())
    else:
        from app.boards.live import live_session

        start_logging("report")
        session = live_session(config, opt.focus_of(context.params))
    session.appearance = replace(session.appearance, **opt.looks_of(context.params))
    session.appearance.activate()
    try:
        if output:
            session.guard_inputs(output)
    except Problem as problem:
        raise typer.BadParameter(str(problem), param_hint="--output") from None
    if follow:
        follow_report(session, is_json=chosen == "json")
    raise typer.Exit(run_report(session, chosen, page.value, output))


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


def _run_demo(seed: int, focus: Focus, options: "WindowOptions") -> None:
    from pipeline.lab.simulator.process import SimulatorProcess

    with (
        TemporaryDirectory(prefix="salesdeck-", ignore_cleanup_errors=True) as folder,
        SimulatorProcess(Path(folder), seed) as simulator,
    ):
        from app.boards.demo import demo_session

        _run_window(lambda: demo_session(simulator, Path(folder), focus), options)


def _set_up(options: "WindowOptions", config: Path | None, request: "FileRequest | None") -> "Session":
    """It starts on the files that were asked for, else on the passwords of settings that exist."""
    from app.boards.live import live_session
    from app.setup.run import Setup, run_setup
    from themes.appearance import Appearance

    chosen = Setup(config, request)
    outcome = run_setup(start_qt(), chosen, options.appearance(Appearance()))
    if outcome == "demo":
        _run_demo(_USUAL_SEED, Focus(), options)
    if outcome == "servers":
        return live_session(None, Focus())
    if not outcome:
        raise typer.Exit(int(request is not None))
    Notes().tell(chosen.session.snapshot().status.remarks, ())
    return chosen.session


def _file_request(files: list[Path], given: dict[str, Any]) -> "FileRequest":
    from app.boards.files import FileRequest
    from app.settings.schema import known_currency

    try:
        currency = given["currency"] and known_currency(given["currency"])
    except ValueError as error:
        raise typer.BadParameter(f"{error}.", param_hint="--currency") from None
    at: datetime | None = given["at"]
    others = {
        name: Path(given[option])
        for name, option in (("store", "stores"), ("product", "products"), ("target", "targets"))
        if given[option]
    }
    return FileRequest(
        files,
        opt.file_options(given),
        opt.focus_of(given),
        currency,
        others,
        at.time() if at else None,
        given.get("play"),
    )


def _window_options(given: dict[str, Any]) -> "WindowOptions":
    from app.runtime.window_options import WindowOptions

    size, screenshot = opt.parse_size(given["size"]), given["screenshot"]
    require_display(is_screenshot=screenshot is not None)
    page = given["page"] and str(given["page"])
    return WindowOptions(
        given["wall"], size, screenshot and Path(screenshot), page, given["monitor"], opt.looks_of(given)
    )


def _run_window(opening: Callable[[], "Session"], options: "WindowOptions") -> None:
    application = start_qt()
    from app.runtime.run import run_window
    from themes.appearance import Appearance

    # Some of a session's words are made as it opens.
    options.appearance(Appearance()).activate()
    raise typer.Exit(run_window(application, opening(), options))
