"""Support's orders to every screen, `switch` and `accept`, and the list of those screens."""

import asyncio
import json
import time
from collections.abc import Callable
from dataclasses import replace

from app.boards.accepting import present_sales, record
from app.boards.live import live_board
from app.host.notes import printable
from app.report.as_text import table_lines
from app.settings.schema import Settings
from app.settings.wiring import source_of
from datasource.clock import Clock
from datasource.decode.rows import Decoding
from datasource.feed.board import Board
from datasource.feed.opening import open_feed
from datasource.fleet.fleet import WARM_MINUTES, Fleet
from datasource.problem import Problem
from indicators.model.contract import Link, RouteName
from indicators.model.doubts import Acceptance
from indicators.model.money import to_text
from indicators.model.query import Query
from indicators.snapshot.screens import stragglers
from indicators.snapshot.snapshot import Snapshot, State
from indicators.snapshot.sources import position
from themes.formats import Formats
from widgets.content.doubt_wording import DoubtWording
from widgets.content.screen_wording import read_back
from widgets.content.source_wording import SourceWording
from widgets.content.tables.sources import screen_table

# The preview makes do with what is known by then: an operator must not wait on a route that is down.
_PREVIEW_SECONDS = 8
_READ_BACK_SECONDS = 10


def run_switch(settings: Settings, order: str, reason: str, confirm: Callable[[], bool]) -> None:
    source = source_of(settings)
    if source.switch_database is None:
        raise Problem("The switch is a row in the database, and these settings have no [database].")
    feed = open_feed(source, Clock())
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
    print(f"To take it back: salesdeck switch {back} --reason TEXT", flush=True)
    deadline = time.monotonic() + _READ_BACK_SECONDS
    while (screens := fleet.screens()) and time.monotonic() < deadline:
        if all(each.is_dark or each.pinned for each in stragglers(screens, result.link)[1]):
            break
        time.sleep(0.5)
    if screens and (said := read_back(screens, result.link)):
        print(printable(said))


def list_screens(settings: Settings, *, is_json: bool) -> str:
    source = source_of(settings)
    decoding = Decoding(source.business.calendar, Clock(), source.naming)
    if (
        source.switch_database is None
        or (screens := Fleet(source.switch_database, decoding).screens()) is None
    ):
        raise Problem(
            "This account sees no table board_screen: run `salesdeck schema`, and check its grants."
        )
    if is_json:
        rows = [
            {name: getattr(each, name) for name in ("name", "account", "version", "route", "state", "pinned")}
            | {"wall": each.is_wall, "total": None if each.total is None else to_text(each.total)}
            | {"seen_at": decoding.calendar.wall(each.seen_at).isoformat(timespec="seconds")}
            for each in screens
        ]
        return json.dumps(rows)
    formats = Formats(source.business)
    table = replace(
        screen_table(screens, formats, decoding.today()),
        if_empty="No screen has reported in. Each needs a grant to.",
    )
    return "\n".join(table_lines(table, formats))


def run_accept(settings: Settings, reason: str, confirm: Callable[[], bool]) -> None:
    board = live_board(settings, Query())
    board.gatherer.reads_history = False
    wording, acceptance = asyncio.run(_look_at_sales(board, reason))
    is_mixed = wording.snapshot.status.has_several_currencies
    amount = "all currencies" if is_mixed else wording.formats.money(acceptance.sales, cents=True)
    lines = [
        f"This computer sees: {wording.why_marked()}"
        if wording.why_marked()
        else "This computer sees no doubt, though other screens may.",
        f"To accept: paid sales of {amount} at the source.",
        "Screens that doubt a fall to this total, or records lost until now, will show it as live.",
        "A doubt stays while a fresh witness has other figures.",
    ]
    print("\n".join(map(printable, lines)), flush=True)
    if not confirm():
        raise Problem("Nothing was changed.")
    print(record(board.feed, acceptance))


async def _look_at_sales(board: Board, reason: str) -> tuple[DoubtWording, Acceptance]:
    async with board.feed.running():
        while not ((snapshot := board.refresh()).status.is_settled or board.feed.policy.shown):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        return DoubtWording(snapshot), present_sales(board.feed, reason)


async def _look(board: Board) -> Snapshot:
    loop, feed = asyncio.get_running_loop(), board.feed
    board.reports_sources, deadline = True, loop.time() + _PREVIEW_SECONDS
    async with feed.running():
        while True:
            snapshot = board.refresh()
            standby = feed.conditions.get(RouteName.STANDBY)
            is_comparing = standby and (
                standby.is_alive or not feed.routes[RouteName.STANDBY].health.last_look
            )
            has_records = feed.sql and feed.sql.reference and feed.sql.reference.has_records
            is_known = has_records and snapshot.status.state is not State.LOADING
            if loop.time() > deadline or (
                is_known and snapshot.sources and (snapshot.sources.has_compared or not is_comparing)
            ):
                return snapshot
            await asyncio.sleep(0.05)
