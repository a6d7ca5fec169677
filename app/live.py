"""The board on the servers named in settings."""

from dataclasses import replace
from pathlib import Path

from app.outlines import read_outlines
from app.paths import cache_folder, default_settings, records_file
from app.settings import Settings
from app.settings_file import load_settings
from app.showing import Showing
from app.wiring import source_of
from datasource.board import Board
from datasource.cache.folder import CacheFolder
from datasource.cache.memory import Memory
from datasource.clock import Clock
from datasource.feed import Feed
from datasource.rows import Decoding
from indicators.focus import Focus


def live_board(settings: Settings, focus: Focus) -> Board:
    source, clock = source_of(settings), Clock()
    decoding = Decoding(source.business.calendar, clock, source.naming)
    memory = Memory(decoding, CacheFolder(cache_folder(), source) if settings.cache.enabled else None)
    scope = replace(focus.scope, region=focus.scope.region or source.naming.region)
    return Board(Feed(source, clock, decoding, memory), replace(focus, scope=scope))


def live_showing(config: Path | None, focus: Focus) -> Showing:
    settings = load_settings(config)
    board = live_board(settings, focus)
    return Showing(
        board,
        records=records_file("desk", board.feed.source.place),
        outlines=read_outlines(settings.map.geojson) if settings.map.geojson else (),
        inputs=[
            config or default_settings(),
            *(each.file for each in settings.dimensions.values() if each.file),
        ],
    )
