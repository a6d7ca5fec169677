"""Runs a board with no window, and prints or saves it."""

import asyncio
import sys
from collections.abc import Callable
from pathlib import Path

from app.boards.session import Session
from app.export.saving import PICTURES, SPREADSHEETS, spreadsheet, write_whole
from app.host.notes import Notes, note
from app.report.as_json import as_json
from app.report.as_text import as_line, as_text
from datasource.problem import Problem
from indicators.details.answers import DETAIL_PAGES
from indicators.figures.pivot import Pivot
from indicators.language import _
from indicators.model.contract import RouteName
from indicators.snapshot.snapshot import Snapshot, State, Status
from widgets.content.detail_wording import is_marked
from widgets.content.explore_wording import ExploreWording
from widgets.content.wording import Wording

_EXIT_STATUS = {State.LIVE: 0, State.CLOSED: 0, State.LOADING: 1, State.STALE: 3}
_TICK_SECONDS = 0.05
_PROGRESS_SECONDS = 5
_COMPARISON_SECONDS = 30


def exit_status(status: Status) -> int:
    # Figures from the cache excuse a server that is away, but must not hide a wrong setting.
    if status.is_remembered and status.is_misconfigured:
        return 1
    return _EXIT_STATUS[State.STALE if status.is_marked or status.baseline_doubts else status.state]


def run_report(session: Session, form: str, page: str, output: Path | None) -> int:
    session.check_page(page)
    if page == "store" and not session.board.query.scope.store:
        raise Problem(_("A store's own page needs one --store ID."))
    session.show_page(None, page)
    snapshot = session.as_shown(asyncio.run(settled(session)))
    Notes().tell(snapshot.status.problems, session.board.feed.decoding.rejects.samples())
    status = exit_status(snapshot.status)
    if page in (*DETAIL_PAGES, "explore") and (answer := snapshot.details.get(page)) and answer.problem:
        raise Problem(answer.problem)
    if (
        page == "explore"
        and (pivot := snapshot.detail(Pivot))
        and (reason := ExploreWording(pivot, Wording(snapshot)).why_unanswered())
    ):
        raise Problem(reason)
    if answer := snapshot.itemised(page):
        status = status or _EXIT_STATUS[State.STALE] * is_marked(answer, snapshot)
    if status != 1:
        data = _render(session, snapshot, form, page)
        if output:
            write_whole(output, data)
        else:
            sys.stdout.buffer.write(data)
            sys.stdout.flush()
    return status


def follow_report(session: Session, page: str | None, *, is_json: bool) -> None:
    if page == "explore":
        session.show_page(None, page)
    asyncio.run(_follow(session, as_json if is_json else as_line))


def _render(session: Session, snapshot: Snapshot, form: str, page: str) -> bytes:
    if form in SPREADSHEETS:
        return spreadsheet(form, snapshot, page, session.label)
    if form in PICTURES:
        from app.report.still import still_picture

        return asyncio.run(still_picture(session, snapshot, form, page))
    return f"{as_json(snapshot, page) if form == 'json' else as_text(snapshot, page)}\n".encode()


async def settled(session: Session) -> Snapshot:
    loop = asyncio.get_running_loop()
    async with session.running():
        noted = began = loop.time()
        while not (snapshot := session.snapshot()).status.is_settled or (
            _awaits_comparison(snapshot) and loop.time() - began < _COMPARISON_SECONDS
        ):
            if loop.time() - noted > _PROGRESS_SECONDS:
                noted = loop.time()
                note(_progress(snapshot))
            await asyncio.sleep(_TICK_SECONDS)
        return snapshot


def _awaits_comparison(snapshot: Snapshot) -> bool:
    sources = snapshot.sources
    if not sources or sources.has_compared or not (standby := sources.route(RouteName.STANDBY)):
        return False
    return standby.is_alive or standby.is_reachable is None


async def _follow(session: Session, render: Callable[[Snapshot], str]) -> None:
    loop, notes = asyncio.get_running_loop(), Notes()
    async with session.running():
        due = loop.time()
        while True:
            snapshot = session.snapshot()
            if loop.time() >= due:
                due = max(due + 1, loop.time() + 0.5)
                notes.tell(snapshot.status.problems, session.board.feed.decoding.rejects.samples())
                print(render(session.as_shown(snapshot)), flush=True)
            await asyncio.sleep(min(0.2, max(due - loop.time(), 0)))


def _progress(snapshot: Snapshot) -> str:
    status = snapshot.status
    if status.state is State.LOADING:
        return "Loading…" if status.progress is None else f"Loading: {status.progress:.0%}"
    if any(each.is_reading for each in snapshot.details.values()):
        return "Reading the details…"
    return (
        "Loading history…"
        if status.is_loading_history or status.is_loading_trends
        else "Waiting for fresh data…"
    )
