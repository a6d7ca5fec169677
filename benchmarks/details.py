"""How soon do the Products, Stock and Members pages open on large tables, and does the window keep up?"""

import time
from datetime import timedelta
from statistics import median

import numpy as np

from benchmarks import reference_chain as chain
from benchmarks.servers import EVENING_HOUR, evening_site
from tests.support.feeder import Feeder

SKUS, REGIONS, MEMBERS, MEMBER_DAYS, ROWS_A_DAY = 50_000, 30, 600_000, 2_000_000, 200_000
ROUNDS, TICK_MILLISECONDS = 3, 16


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
    for table in ("sku_day", "stock", "member_day"):
        print(f"{table}: {site.sql(f'SELECT COUNT(*) FROM {table}')[0][0]:,} rows")


async def measure(site):
    from PySide6.QtCore import Qt, QTimer

    from app.boards.live import live_session
    from app.runtime.segments import Segments
    from indicators.details.members import Segment
    from indicators.model.query import Query
    from tests.support.windows import Screen

    session, ticks = live_session(site.config(), Query()), []
    timer = QTimer(interval=TICK_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))

    async def opening(page):
        # A fresh start, so that nothing is shown from an earlier round.
        session.detail_loader._loads.clear()
        began = time.monotonic()
        window.open_page(page)
        await screen.until(lambda: not window.page(page).placeholder.isVisible())
        first = time.monotonic() - began
        await screen.until(lambda: not window.snapshot.details[page].is_reading)
        assert not window.snapshot.details[page].problem, window.snapshot.details[page].problem
        return first, time.monotonic() - began

    async def counting(segment):
        began = time.monotonic()
        assert (await Segments(session).count(window.snapshot, segment)).buyers.count
        return (time.monotonic() - began,) * 2

    async def row(name, act):
        ticks.clear()
        firsts, wholes = zip(*[await act() for _ in range(ROUNDS)], strict=True)
        p99, worst = np.percentile(np.diff(ticks) * 1000 - TICK_MILLISECONDS, [99, 100])
        print(f"{name:<44}{median(firsts):>7.2f}{median(wholes):>9.2f}{p99:>9.1f}{worst:>9.1f}", flush=True)

    async with session.running():
        screen = Screen(session)
        window = screen.window
        await screen.until(lambda: screen.status.is_settled)
        timer.start()
        print(f"\n{'':<44}first s  whole s   p99 ms  worst ms")
        for page in ("products", "stock", "members"):
            await row(f"Open {page}", lambda page=page: opening(page))
        for name, segment in {
            "everyone in 90 days": Segment(),
            "tier, recency, orders and spend": Segment(90, "Tier 1", None, None, 7, 60, 2, 300 * 10_000),
            "one region": Segment(region="R3"),
        }.items():
            await row(f"Count a segment: {name}", lambda segment=segment: counting(segment))
        window.close()


def main():
    from app.runtime.display import start_qt

    with evening_site() as site:
        site.kafka.kill()
        del site.sections["kafka"]
        fill(site)
        Feeder(site, ["tables"]).flush()
        application = start_qt()
        from app.runtime.run import share_the_interpreter
        from tests.support.windows import run_on_qt

        _collector = share_the_interpreter()
        run_on_qt(application, measure(site))


if __name__ == "__main__":
    main()
