"""The Products, Stock and Members pages on large tables, beside the release's."""

import time
from datetime import timedelta
from statistics import median

from benchmarks import reference_chain as chain
from benchmarks.servers import EVENING_HOUR, evening_site
from benchmarks.speed import release
from benchmarks.speed.board import in_window
from tests.support.feeder import Feeder

SKUS, REGIONS, MEMBERS, MEMBER_DAYS, ROWS_A_DAY = 50_000, 30, 600_000, 2_000_000, 200_000
ROUNDS, PAGES = 3, ("products", "stock", "members")

_THE_RELEASE = """
import asyncio, pathlib, sys, time
from app.live import live_showing
from indicators.focus import Focus

async def run():
    showing = live_showing(pathlib.Path(sys.argv[1]), Focus())
    async with showing.running():
        while not showing.snapshot().status.is_settled:
            await asyncio.sleep(0.1)
        for page in sys.argv[2:]:
            showing.show_page(None, page)
            began = time.monotonic()
            while (answer := showing.snapshot().details[page]).is_reading:
                await asyncio.sleep(0.1)
            assert not answer.problem, answer.problem
            print(time.monotonic() - began)

asyncio.run(run())
"""


def fill(site):
    chain.fill_dimensions(site)
    site.sql(f"UPDATE store SET region = CONCAT('R', SUBSTR(id, 2) DIV 10 MOD {REGIONS})")
    site.sql(
        "INSERT INTO warehouse (id, kind, region) SELECT CONCAT('W', seq), "
        f"IF(seq < {REGIONS}, 'regional', 'ecommerce'), CONCAT('R', seq) FROM seq_0_to_{REGIONS}"
    )
    site.sql(
        f"""INSERT INTO product (sku, name, brand, category, launched_on)
        SELECT CONCAT('K', seq), CONCAT('Product ', seq), CONCAT('Brand ', seq MOD 40),
            CONCAT('Kind ', seq MOD 61), %s - INTERVAL IF(seq MOD 500, 400, seq MOD 7) DAY
        FROM seq_0_to_{SKUS - 1}""",
        site.today,
    )
    site.sql(
        """INSERT INTO stock (sku, warehouse, on_hand, counted_at)
        SELECT sku, id, FLOOR(IF(kind = 'regional', 300, 9000) * RAND(4)), UNIX_TIMESTAMP() * 1000
        FROM product, warehouse ORDER BY sku, id"""
    )
    for back in range(8, -1, -1):
        day = site.today - timedelta(days=back)
        chain.fill_day(site, day, 24 if back else EVENING_HOUR)
        site.sql(
            f"""INSERT IGNORE INTO sku_day (day, sku, store_id, channel, sales, refunds, units, discount)
            SELECT %s, CONCAT('K', FLOOR({SKUS} * POW(RAND({back}), 2))) AS sku,
                CONCAT('S', seq MOD {chain.STORES}),
                CONCAT('c', seq MOD {chain.CHANNELS}), ROUND(20 + 400 * RAND(9), 2), IF(seq MOD 30, 0, 20),
                1 + seq MOD 3, 12.5 FROM seq_1_to_{ROWS_A_DAY} ORDER BY sku""",
            day,
        )
    site.sql(
        "INSERT INTO member (id, tier, channel) SELECT CONCAT('M', seq) AS id, CONCAT('Tier "
        f"', seq MOD 4), CONCAT('c', seq MOD 10) FROM seq_0_to_{MEMBERS - 1} ORDER BY id"
    )
    site.sql(
        f"""INSERT IGNORE INTO member_day (day, member_id, store_id, channel, sales, refunds, orders)
        SELECT %s - INTERVAL seq MOD 90 DAY AS day, CONCAT('M', FLOOR({MEMBERS} * POW(RAND(5), 2))) AS member,
            CONCAT('S', seq DIV 90 MOD {chain.STORES}), CONCAT('c', seq DIV 90 MOD {chain.CHANNELS}),
            ROUND(20 + 400 * RAND(6), 2), 0, 1 FROM seq_1_to_{MEMBER_DAYS} ORDER BY day, member""",
        site.today,
    )
    site.sql("ANALYZE TABLE sku_day, stock, member_day, member, product, store")


async def _open_pages(config):
    """By page: the seconds to its first figures, and to the whole of it the first time and the next."""
    from app.boards.live import live_session
    from datasource.details.kept import KeptAnswers
    from indicators.model.query import Query
    from tests.support.windows import Screen

    session = live_session(config, Query())

    async def opening(page):
        session.detail_loader._loads.clear()
        began = time.monotonic()
        window.open_page(page)
        await screen.until(lambda: not window.page(page).placeholder.isVisible())
        first = time.monotonic() - began
        await screen.until(lambda: not window.snapshot.details[page].is_reading)
        assert not window.snapshot.details[page].problem, window.snapshot.details[page].problem
        return first, time.monotonic() - began

    async def twice(page):
        session.detail_loader._kept = KeptAnswers()
        return *await opening(page), (await opening(page))[1]

    async def medians(page):
        return list(map(median, zip(*[await twice(page) for _ in range(ROUNDS)], strict=True)))

    async with session.running():
        screen = Screen(session)
        window = screen.window
        await screen.until(lambda: screen.status.is_settled)
        found = {page: await medians(page) for page in PAGES}
        session.board.query = Query(period="range", first=window.snapshot.day - timedelta(days=6))
        window.open_page("overview")
        await screen.until(lambda: screen.status.is_settled)
        found["week"] = await twice("products")
        window.close()
        return found


def rows():
    with evening_site() as site:
        site.kafka.kill()
        del site.sections["kafka"]
        fill(site)
        Feeder(site, ["tables"]).flush()
        with release.running("-c", _THE_RELEASE, site.config(), *PAGES) as process:
            before = dict(zip(PAGES, map(float, process.stdout), strict=True))
        found = in_window(_open_pages, site.config())
    for page in PAGES:
        (figures, first, again), name = found[page], page.capitalize()
        remark = f"{first:.1f} and {before[page]:.1f} s; first figures after {figures:.1f}"
        yield f"{name}, times the release's speed", before[page] / first, "≥", 3, remark
        yield f"{name} again, likewise", before[page] / again, "≥", 10, f"{again:.1f} s"
    _figures, first, again = found["week"]
    yield (
        "Products for 7 days again, times the first",
        first / again,
        "",
        None,
        f"{again:.1f} and {first:.1f} s",
    )
