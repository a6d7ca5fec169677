"""The board on a user's own order files."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from datetime import time as time_of_day
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

from app.notes import note
from app.paths import records_file
from app.showing import Showing
from datasource.board import Board
from datasource.clock import ScriptedClock
from datasource.feed import Feed
from datasource.health import Rules
from datasource.rejects import Rejects
from datasource.rows import Decoding
from datasource.source import Source
from indicators.business import Business
from indicators.contract import RouteName
from indicators.focus import Focus
from indicators.language import _
from indicators.snapshot import Snapshot, State
from pipeline.embedded import results_database
from pipeline.files.options import FileOptions
from pipeline.files.order_file import OrderFiles, read_order_files
from pipeline.files.recording import Recording

_NEVER_STALE = Rules(stale_after=1e9, max_lag=1e9)
_STEP_SECONDS = 0.25


@dataclass(frozen=True)
class Playback:
    at: time_of_day | None = None
    speed: float | None = None


def read_and_note(paths: Sequence[Path], options: FileOptions, rejects: Rejects) -> OrderFiles:
    orders = read_order_files(paths, options, rejects)
    note("Columns: " + ", ".join(f"{field}={column}" for field, column in orders.mapping.items()))
    if orders.unpaid:
        note(f"Left out {orders.unpaid:,} {'row' if orders.unpaid == 1 else 'rows'} with no time, as unpaid.")
    return orders


@contextmanager
def file_showing(
    paths: Sequence[Path], options: FileOptions, playback: Playback, focus: Focus, currency: str | None
) -> Iterator[Showing]:
    rejects = Rejects()
    orders = read_and_note(paths, options, rejects)
    business = Business(
        name=paths[0].stem if len(paths) == 1 else paths[0].resolve().parent.name, currency=currency
    )
    with TemporaryDirectory(prefix="salesdeck-", ignore_cleanup_errors=True) as folder:
        recording = Recording(orders.lines, Path(folder), business, focus.day)
        start = recording.first_sale + timedelta(seconds=1) if playback.speed else recording.end
        recording.advance(recording.moment(playback.at) if playback.at else start)
        clock = ScriptedClock(lambda: business.calendar.instant(recording.known_through))
        source = Source(
            business, database=results_database(Path(folder)), rules=_NEVER_STALE, poll_every=_STEP_SECONDS
        )
        board = Board(
            Feed(source, clock, Decoding(business.calendar, clock, rejects=rejects)),
            replace(focus, day=recording.day),
        )
        with _replaying(recording, playback.speed):
            yield Showing(
                board,
                _("Replay at {speed:g}×", speed=playback.speed) if playback.speed else "",
                is_file=True,
                restate=partial(_as_file, has_times=orders.has_times),
                records=records_file("desk", str(sorted(each.resolve() for each in paths))),
                inputs=paths,
            )


def _as_file(snapshot: Snapshot, *, has_times: bool) -> Snapshot:
    if snapshot.figures and not has_times:
        snapshot = replace(snapshot, figures=replace(snapshot.figures, hours=None, pulse=None))
    status = replace(snapshot.status, has_standby=False)
    if status.state is not State.LOADING:
        status = replace(status, state=State.CLOSED, route=RouteName.FILE)
    return replace(snapshot, status=status)


@contextmanager
def _replaying(recording: Recording, speed: float | None) -> Iterator[None]:
    stopped = Event()

    def play(start: datetime, began: float) -> None:
        while speed and recording.known_through < recording.end and not stopped.wait(_STEP_SECONDS):
            recording.advance(start + timedelta(seconds=(time.monotonic() - began) * speed))

    player = Thread(target=play, args=(recording.known_through, time.monotonic()), name="replay")
    player.start()
    try:
        yield
    finally:
        stopped.set()
        player.join()
        recording.close()
