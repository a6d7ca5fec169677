"""Commands for those who run the system."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from app.cli.file_options import ReadingGroup
from app.cli.options import DAY, Config, MetricsPort
from app.host.logs import start_logging

_Format = Annotated[Literal["text", "json"], typer.Option("--format", help="How to write it.")]


def schema(
    config: Config = None,
    only_print: Annotated[bool, typer.Option("--print", help="Print them and change nothing.")] = False,
    regions: Annotated[
        list[str] | None, typer.Option("--region", help="Also make this region's views.")
    ] = None,
) -> None:
    """Create or upgrade the result tables, views and topics."""
    from app.operations.schema import apply_schema, describe_schema
    from app.settings.file import load_settings

    for line in (describe_schema if only_print else apply_schema)(load_settings(config), regions or ()):
        print(line)


def switch(
    to: Annotated[
        Literal["primary", "standby", "auto", "undo", "warm"],
        typer.Argument(
            help="A link to pin to; auto to release; undo; or warm, to start the standby without switching."
        ),
    ],
    config: Config = None,
    reason: Annotated[str, typer.Option(help="Why. It is logged, and is required except for warm.")] = "",
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Pin every screen to a link, or release them."""
    from app.operations.switch import run_switch
    from app.settings.file import load_settings

    if to != "warm" and not reason.strip():
        raise typer.BadParameter("a switch needs a reason.", param_hint="--reason")
    start_logging("switch")
    run_switch(load_settings(config), to, reason, lambda: yes or typer.confirm("Go ahead?"))


def screens(config: Config = None, form: _Format = "text") -> None:
    """List every screen with its route and state. Those that need a look come first."""
    from app.operations.switch import list_screens
    from app.settings.file import load_settings

    print(list_screens(load_settings(config), is_json=form == "json"))


def accept(
    reason: Annotated[str, typer.Option(help="Why. Sources shows it.")],
    config: Config = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Accept a fall in today's sales as a real correction, so that screens stop doubting it."""
    from app.operations.switch import run_accept
    from app.settings.file import load_settings

    if not reason.strip():
        raise typer.BadParameter("it must not be empty.", param_hint="--reason")
    start_logging("accept")
    run_accept(load_settings(config), reason, lambda: yes or typer.confirm("Go ahead?"))


def standby(config: Config = None, metrics_port: MetricsPort = None) -> None:
    """Run the standby job, which scans the orders only while the primary is down or in doubt."""
    from app.operations.scanning import run_standby
    from app.settings.file import load_settings

    settings = load_settings(config)
    start_logging("standby", also_to_terminal=True)
    run_standby(settings, metrics_port)


def backfill(
    reading: ReadingGroup,
    files: Annotated[
        list[Path] | None, typer.Argument(help="Order exports, in place of the order systems.")
    ] = None,
    config: Config = None,
    first: Annotated[
        datetime | None,
        typer.Option("--from", **DAY, help="The first day. By default, all that baselines need."),
    ] = None,
    last: Annotated[
        datetime | None, typer.Option("--to", **DAY, help="The last day. By default, yesterday.")
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace days that already have rows.")
    ] = False,
    changed: Annotated[
        bool, typer.Option("--changed", help="Replace only the days that have had a late change.")
    ] = False,
) -> None:
    """Fill past days of the result tables, so that day one has baselines."""
    from app.operations.scanning import DayRange, run_backfill
    from app.settings.file import load_settings

    if first and last and first > last:
        raise typer.BadParameter("it is after --to.", param_hint="--from")
    if changed and files:
        raise typer.BadParameter("it scans the order systems, and takes no files.", param_hint="--changed")
    days = DayRange(first.date() if first else None, last.date() if last else None, changed)
    run_backfill(load_settings(config), files or [], reading.options, days, overwrite=overwrite)


def pipeline(
    config: Config = None,
    output: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write them.")] = Path(
        "salesdeck-pipeline"
    ),
    first: Annotated[
        datetime | None,
        typer.Option("--from", **DAY, help="The first day to replay, if later than the first open one."),
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files that differ.")] = False,
) -> None:
    """Write the orders schema, Debezium connectors and Flink SQL for your own cluster.

    They hold no secrets.
    """
    from app.operations.pipeline import write_pipeline
    from app.settings.file import load_settings

    for line in write_pipeline(
        load_settings(config), output, first.date() if first else None, overwrite=overwrite
    ):
        print(line)


def stack() -> None:
    """Run the real pipeline on this machine, fed by the simulator. It needs Java, Maven and MariaDB."""
    from app.stack.run import run_stack

    run_stack()


def prune(
    config: Config = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and remove nothing.")] = False,
) -> None:
    """Remove old days from the result tables and topics, keeping what baselines need."""
    from app.operations.pruning import run_prune
    from app.settings.file import load_settings

    for line in run_prune(load_settings(config), is_trial=dry_run):
        print(line, flush=True)


def doctor(
    config: Config = None,
    bundle: Annotated[
        Path | None, typer.Option(metavar="FILE.zip", help="Also write a support bundle, with no secrets.")
    ] = None,
    form: _Format = "text",
) -> None:
    """Check every hop and name what is wrong. Exit status 1 if anything is."""
    from app.doctor.run import run_doctor

    raise typer.Exit(run_doctor(config, bundle, is_json=form == "json"))


def alert(
    config: Config = None,
    test: Annotated[
        bool, typer.Option("--test", help="Send every destination one test message, and exit.")
    ] = False,
    metrics_port: MetricsPort = None,
) -> None:
    """Send each incident to chat or mail once, and again when it clears. It needs no display."""
    from app.alerts.run import run_alerts, send_tests
    from app.settings.file import load_settings

    settings = load_settings(config)
    if test:
        raise typer.Exit(send_tests(settings))
    start_logging("alert", also_to_terminal=True)
    run_alerts(settings, metrics_port)
