"""What a session shows for a query, once it has all that it needs."""

import asyncio
import time
from contextlib import AsyncExitStack, contextmanager

from app.boards.files import FileRequest, file_session
from widgets.content.tables.registry import tables_of


async def opened(session, query, page="overview"):
    session.board.query, deadline = query, time.monotonic() + 90
    session.show_page(None, page)
    while not (snapshot := session.snapshot()).status.is_settled or snapshot.status.is_loading_trends:
        assert time.monotonic() < deadline, (query, snapshot.status)
        await asyncio.sleep(0.005)
    assert snapshot.figures, (query, snapshot.status.problems)
    assert not any(each.problem for each in snapshot.details.values()), (query, snapshot.details)
    return snapshot


@contextmanager
def looking(session):
    """Gives `opened` for that session, as a plain function."""
    running = AsyncExitStack()
    with asyncio.Runner() as runner:
        runner.run(running.enter_async_context(session.running()))
        try:
            yield lambda query, page="overview": runner.run(opened(session, query, page))
        finally:
            runner.run(running.aclose())


def on_files(folder, query, page="overview", **request):
    with looking(file_session(FileRequest([folder], **request))) as look:
        return look(query, page)


def rows_of(snapshot, page, table):
    """By name."""
    return {row["name"]: row for each in tables_of(snapshot, page) if each.key == table for row in each.rows}
