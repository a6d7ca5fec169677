"""Opens a page of details several times in a real window, and prints how long each time took.

It runs on this checkout and on the release's, so it uses only what both have.
"""

import asyncio
import json
import resource
import sys
import time
from datetime import timedelta
from pathlib import Path

try:
    from app.host.display import start_qt
except ImportError:
    from app.runtime.display import start_qt

_REST_SECONDS = 2


async def visit(config, page, days, rounds):
    from app.boards.live import live_session
    from indicators.model.query import Query
    from tests.support.windows import Screen

    async def until(condition):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.004)
        return time.monotonic()

    session = live_session(config, Query())
    async with session.running():
        window = Screen(session).window
        await until(lambda: window.snapshot.status.is_settled)
        if days > 1:
            session.board.query = Query(period="range", first=window.snapshot.day - timedelta(days - 1))
            await until(lambda: window.snapshot.query.first and window.snapshot.status.is_settled)
        for _each in range(1 + rounds):
            # Members would show what it has for a quarter of an hour.
            session.detail_loader._loads.clear()
            began = time.monotonic()
            window.open_page(page)
            figures = await until(lambda: getattr(window.snapshot.details.get(page), "result", None))
            whole = await until(lambda: not window.snapshot.details[page].is_reading)
            assert not window.snapshot.details[page].problem, window.snapshot.details[page].problem
            window.open_page("overview")
            await asyncio.sleep(_REST_SECONDS)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                json.dumps({"figures": figures - began, "whole": whole - began, "megabytes": peak}),
                flush=True,
            )
            await asyncio.sleep(1)
        window.close()


if __name__ == "__main__":
    application = start_qt()
    from app.runtime.run import on_qt

    config, page, *numbers = sys.argv[1:]
    on_qt(application, visit(Path(config), page, *map(int, numbers)))
