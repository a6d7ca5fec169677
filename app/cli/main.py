"""The `salesdeck` program. Its imports are light, so that a saved total can be shown before the rest."""

import sys
from pathlib import Path

from app.host.display import has_a_viewer
from app.host.paths import has_settings
from app.runtime import opening_card
from app.runtime.guard import run_guarded


def main() -> None:
    usual = ["show"] if has_settings() else (["setup"] if has_a_viewer() else [])
    is_from_icon = not sys.argv[1:] or Path(sys.argv[0]).stem == "salesdeck-window"
    run_guarded(lambda: _run(sys.argv[1:] or usual), is_from_icon=is_from_icon)


def _run(arguments: list[str]) -> None:
    with opening_card.shown(arguments):
        from app.cli.commands import cli

        cli(arguments, prog_name="salesdeck")
