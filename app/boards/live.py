"""The board on the servers named in settings."""

import os
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from app.boards.accepting import OwnAcceptance
from app.boards.session import Session
from app.host.display import has_a_viewer
from app.host.paths import cache_folder, default_settings, records_file
from app.settings.file import parse_settings, read_settings
from app.settings.last_good import keep_copy
from app.settings.looks import appearance_of, plans_of
from app.settings.schema import Settings
from app.settings.wiring import details_of, source_of
from datasource.clock import Clock
from datasource.decode.rows import Decoding
from datasource.feed.board import Board
from datasource.feed.opening import open_feed
from datasource.local.cache.board_cache import BoardCache
from datasource.local.cache.folder import CacheFolder
from datasource.problem import Problem
from indicators.model.query import Query


def live_board(settings: Settings, query: Query) -> Board:
    # Arrow's own allocator is quicker on large files, but keeps some 60 MB that a board has done with.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Its clients for three clouds take 20 MB, and it does without any that it cannot import.
    for name in ("azure", "gcs", "s3"):
        sys.modules.setdefault(f"pyarrow._{name}fs", None)  # type: ignore[arg-type]
    source, clock = source_of(settings), Clock()
    decoding = Decoding(source.business.calendar, clock, source.naming)
    memory = BoardCache(decoding, CacheFolder(cache_folder(), source) if settings.cache.enabled else None)
    return Board(open_feed(source, clock, decoding, memory, OwnAcceptance(source).read), query)


def live_session(config: Path | None, query: Query, last_good: str | None = None) -> Session:
    """Given `last_good` settings it starts on those, and takes the file as it would any change."""
    if last_good is not None:
        with suppress(Problem):
            session = _session(last_good, config, query)
            session.is_behind = True
            with suppress(Problem):
                session.is_behind = read_settings(config) != last_good
            return session
    text = read_settings(config)
    session = _session(text, config, query)
    if has_a_viewer():
        keep_copy(config, text, parse_settings(text, config))
    return session


def session_of(settings: Settings, query: Query) -> Session:
    board = live_board(settings, query)
    return Session(board, appearance=appearance_of(settings), details=details_of(settings, board.feed.source))


def _session(text: str, config: Path | None, query: Query) -> Session:
    settings = parse_settings(text, config)
    session, named = session_of(settings, query), [settings.map.geojson, settings.display.logo]
    named += [each.file for each in settings.dimensions.values()]
    return replace(
        session,
        records=records_file("desk", session.board.feed.source.place),
        inputs=[config or default_settings(), *filter(None, named)],
        plans=plans_of(settings),
        reopen=lambda: live_session(config, query),
        settings_text=text,
        metrics_host=settings.metrics.host,
    )
