"""The Products, Stock and Members pages on large tables, beside the release's."""

import json
import os
from datetime import timedelta
from pathlib import Path
from statistics import median
from tempfile import mkdtemp

from benchmarks import reference_chain as chain
from benchmarks.servers import EVENING_HOUR, evening_site
from benchmarks.speed import release
from tests.support.feeder import Feeder

SKUS, REGIONS, MEMBERS, MEMBER_DAYS, ROWS_A_DAY = 50_000, 30, 600_000, 2_000_000, 200_000
DAYS, ROUNDS = 15, 3
# By page and days: its name, and how many times the release's speed it should have at first and again.
PAGES = {
    ("products", 1): ("Products", 3, 20),
    ("products", 7): ("Products for 7 days", 3, 20),
    ("stock", 1): ("Stock", None, 5),
    ("members", 1): ("Members", None, 3),
}
_VISIT = (Path(__file__).parent / "details_visit.py").read_text()


def fill_sales(site, days):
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
    for back in range(days - 1, -1, -1):
        day = site.today - timedelta(days=back)
        chain.fill_day(site, day, 24 if back else EVENING_HOUR)
        # The products add up to the day's sales, or they would be no baseline.
        ((paid,),) = site.sql("SELECT SUM(sales) FROM store_hour WHERE DATE(hour) = %s", day)
        site.sql(
            f"""INSERT IGNORE INTO sku_day (day, sku, store_id, channel, sales, refunds, units, discount)
            SELECT %s, CONCAT('K', FLOOR({SKUS} * POW(RAND({back}), 2))) AS sku,
                CONCAT('S', seq MOD {chain.STORES}),
                CONCAT('c', seq MOD {chain.CHANNELS}),
                ROUND({paid / ROWS_A_DAY} * 2 * RAND(9), 2), IF(seq MOD 30, 0, 20),
                1 + seq MOD 3, 12.5 FROM seq_1_to_{ROWS_A_DAY} ORDER BY sku""",
            day,
        )
    site.sql("ANALYZE TABLE sku_day, product, store")


def fill(site):
    fill_sales(site, DAYS)
    site.sql(
        """INSERT INTO stock (sku, warehouse, on_hand, counted_at)
        SELECT sku, id, FLOOR(IF(kind = 'regional', 300, 9000) * RAND(4)), UNIX_TIMESTAMP() * 1000
        FROM product, warehouse ORDER BY sku, id"""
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
    site.sql("ANALYZE TABLE stock, member_day, member")


def _visit(site, page, days, *, is_release):
    """A window with no cache opens the page, then again at rest, and then again after more sales."""
    os.environ["XDG_STATE_HOME"] = os.environ["XDG_CACHE_HOME"] = mkdtemp(dir=site.folder)
    arguments, found = ("-c", _VISIT, site.config(), page, days, 2 * ROUNDS), []
    started = release.running(*arguments) if is_release else release.started(release.ROOT, arguments)
    with started as process:
        for line in process.stdout:
            found.append(json.loads(line))
            if len(found) > ROUNDS:
                _sell(site, len(found))
    assert len(found) == 1 + 2 * ROUNDS
    again, busy = (median(each["whole"] for each in found[at : at + ROUNDS]) for at in (1, 1 + ROUNDS))
    return found[0] | {"again": again, "busy": busy, "megabytes": found[-1]["megabytes"]}


def _sell(site, number):
    """Some hundreds of today's rows change in each table."""
    some = f"sku BETWEEN 'K{number}1' AND 'K{number}11'"
    site.sql(f"UPDATE sku_day SET sales = sales + 9 WHERE day = '{site.today}' AND {some}")
    site.sql(f"UPDATE stock SET on_hand = on_hand + 1 WHERE {some}")
    site.sql("UPDATE member_day SET sales = sales + 9 WHERE day = %s LIMIT 1000", site.today)


def rows():
    with evening_site() as site:
        site.kafka.kill()
        del site.sections["kafka"]
        fill(site)
        Feeder(site, ["tables"]).flush()
        yield from compared(site)


def compared(site, pages=PAGES):
    most = 0
    for page, (name, at_first, again) in pages.items():
        theirs, ours = (_visit(site, *page, is_release=each) for each in (True, False))
        times = f"{ours['whole']:.2f} and {theirs['whole']:.2f} s"
        remark = f"{times}; first figures after {ours['figures']:.1f} and {theirs['figures']:.1f}"
        yield (
            f"{name}, times the release's speed",
            theirs["whole"] / ours["whole"],
            "≥" * bool(at_first),
            at_first,
            remark,
        )
        remark = f"{ours['again']:.2f} and {theirs['again']:.2f} s"
        yield f"{name} again, likewise", theirs["again"] / ours["again"], "≥", again, remark
        remark = f"{ours['busy']:.2f} and {theirs['busy']:.2f} s"
        yield f"{name} after more sales, likewise", theirs["busy"] / ours["busy"], "", None, remark
        most = max(most, ours["megabytes"])
    yield "Most memory with one of those pages, MB", most, "≤", 600, ""
