"""The board on the servers named in settings."""

from dataclasses import replace
from datetime import date
from pathlib import Path

from app.paths import cache_folder
from app.settings_file import load_settings
from app.showing import Showing
from app.wiring import source_of
from datasource.board import Board
from datasource.cache.folder import CacheFolder
from datasource.cache.memory import Memory
from datasource.clock import Clock
from datasource.feed import Feed
from datasource.rows import Decoding
from indicators.dimensions import Scope


def live_showing(config: Path | None, scope: Scope, day: date | None) -> Showing:
    settings, clock = load_settings(config), Clock()
    source = source_of(settings)
    decoding = Decoding(source.business.calendar, clock, source.naming)
    memory = Memory(decoding, CacheFolder(cache_folder(), source) if settings.cache.enabled else None)
    scope = replace(scope, region=scope.region or source.naming.region)
    return Showing(Board(Feed(source, clock, decoding, memory), scope, day))
