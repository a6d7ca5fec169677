"""The board on the servers named in settings."""

from datetime import date
from pathlib import Path

from app.settings_file import load_settings
from app.showing import Showing
from app.wiring import source_of
from datasource.board import Board
from datasource.clock import Clock
from datasource.feed import Feed
from indicators.dimensions import Scope


def live_showing(config: Path | None, scope: Scope, day: date | None) -> Showing:
    return Showing(Board(Feed(source_of(load_settings(config)), Clock()), scope, day))
