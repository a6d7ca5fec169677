"""The `switch` command: preview, ask, change, read back."""

import asyncio
from collections.abc import Callable

from app.notes import printable
from app.settings import Settings
from app.wiring import source_of
from datasource.board import Board
from datasource.clock import Clock
from datasource.feed import Feed
from datasource.problem import Problem
from datasource.sql.fleet import WARM_MINUTES, Fleet
from indicators.contract import Link, RouteName
from indicators.snapshot import Snapshot, State
from indicators.sources import position
from themes.source_wording import SourceWording

# The preview makes do with what is known by then: an operator must not wait on a route that is down.
_PREVIEW_SECONDS = 8


def run_switch(settings: Settings, order: str, reason: str, confirm: Callable[[], bool]) -> None:
    source = source_of(settings)
    if source.switch_database is None:
        raise Problem("The switch is a row in the database, and these settings have no [database].")
    feed = Feed(source, Clock())
    feed.has_history = lambda: False
    fleet = Fleet(source.switch_database, feed.decoding)
    expected = fleet.check()
    snapshot = asyncio.run(_look(Board(feed)))
    assert snapshot.sources is not None
    wording = SourceWording(snapshot, snapshot.sources)
    if order == "warm":
        if not snapshot.sources.has_job(snapshot.status.now):
            raise Problem("No standby job is running, so nothing can be warmed: start `salesdeck standby`.")
        fleet.keep_warm()
        print(f"The standby will scan for {WARM_MINUTES} minutes. No screen is switched.")
        print("Read the result on the Sources page, or in `salesdeck report --page sources`.")
        return
    target = (
        fleet.undo_target()
        if order == "undo"
        else snapshot.sources.after(None if order == "auto" else Link(order), snapshot.status.now)
    )
    print("\n".join(map(printable, wording.preview(expected, target))), flush=True)
    if not confirm():
        raise Problem("Nothing was changed.")
    result = fleet.order(target, reason, expected)
    print(f"Read back: all screens {position(result.is_master, result.pinned)}.")
    back = (
        "undo" if fleet.can_undo() else expected.link if expected.pinned or not expected.can_pin else "auto"
    )
    print(f"To take it back: salesdeck switch {back} --reason TEXT")


async def _look(board: Board) -> Snapshot:
    loop, feed = asyncio.get_running_loop(), board.feed
    board.reports_sources, deadline = True, loop.time() + _PREVIEW_SECONDS
    async with feed.running():
        while True:
            snapshot = board.snapshot()
            standby = feed.conditions.get(RouteName.STANDBY)
            is_comparing = standby and (
                standby.is_alive or not feed.routes[RouteName.STANDBY].health.last_look
            )
            has_records = feed.sql and feed.sql.reference and feed.sql.reference.has_records
            is_known = has_records and snapshot.status.state is not State.LOADING
            if loop.time() > deadline or (
                is_known and snapshot.sources and (snapshot.sources.comparison or not is_comparing)
            ):
                return snapshot
            await asyncio.sleep(0.05)
