"""Reports, exports and pages on one shop, on the reference chain and on ten times that."""

import subprocess
import time
from datetime import timedelta

from benchmarks import reference_chain as chain
from benchmarks.servers import evening_site
from benchmarks.speed.board import in_window
from tests.support.feeder import Feeder
from tests.support.processes import COMMAND

SIZES, DAYS, HOURS = (1, chain.STORES, 10 * chain.STORES), 8, 12
_REPORTS = {
    "A report, with no cache": (),
    "A report, from the cache": (),
    "A week's trends, as a report": ("--page", "trends", "--period", "week"),
    "Every store, to Excel": ("--page", "stores", "--output", "stores.xlsx"),
    "The review, to PDF": ("--page", "review", "--output", "review.pdf"),
}
_PAGES = ("trends", "pace", "stores", "regions", "showpiece")


async def _open_pages(config):
    from app.boards.live import live_session
    from indicators.model.query import Query
    from tests.support.windows import Screen

    session, found = live_session(config, Query()), {}
    async with session.running():
        screen = Screen(session)
        await screen.until(lambda: screen.status.is_settled)
        for page in _PAGES:
            began = time.monotonic()
            screen.window.open_page(page)
            screen.window.repaint()
            found[f"Opening {page.capitalize()}"] = time.monotonic() - began
        screen.window.close()
    return found


def _seconds(stores):
    with evening_site() as site:
        site.kafka.kill()
        del site.sections["kafka"]
        chain.fill_dimensions(site, stores)
        for back in range(DAYS - 1, -1, -1):
            chain.fill_day(site, site.today - timedelta(days=back), HOURS, stores)
        Feeder(site, ["tables"]).flush()
        config, found = site.config(), {}
        for name, options in _REPORTS.items():
            began = time.monotonic()
            command = [*COMMAND, "report", "--config", config, *options]
            subprocess.run(command, cwd=site.folder, stdout=subprocess.DEVNULL, check=True)
            found[name] = time.monotonic() - began
        return found | in_window(_open_pages, config)


def rows():
    one, usual, large = map(_seconds, SIZES)
    for name in one:
        remark = f"{one[name]:.2f}, {usual[name]:.2f} and {large[name]:.2f} s"
        yield f"{name}: ten times the stores", large[name] / usual[name], "≤", 12, remark
