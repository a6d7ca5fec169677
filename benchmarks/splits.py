"""Two-way splits of a month at the reference size, beside MariaDB's GROUP BY and bare DuckDB.

./dev bench splits
"""

import asyncio
import os
import time
from dataclasses import replace
from datetime import timedelta

import duckdb

from app.boards.live import live_session
from app.host.display import start_qt
from app.runtime.run import on_qt
from benchmarks import reference_chain as chain
from benchmarks.servers import evening_site
from benchmarks.speed import details
from indicators.figures.pivot import TOTAL, Pivot
from indicators.model.query import Layout, Query
from tests.support.feeder import Feeder
from tests.support.windows import Screen

DAYS = 30
SPLITS = (
    ("region", "week"),
    ("region", "channel"),
    ("store", "day"),
    ("category", "week"),
    ("brand", "region"),
    ("sku", "week"),
)
_COLUMNS = {"store": "store_id", "week": "WEEKOFYEAR(day)", "sku": "sold.sku"}


def statement(split, rows):
    keys = ", ".join(_COLUMNS.get(each, each) for each in split)
    joins = " JOIN store ON store.id = store_id" * ("region" in split)
    joins += " JOIN product ON product.sku = sold.sku" * ("brand" in split or "category" in split)
    return f"SELECT {keys}, SUM(sales - refunds) FROM ({rows}) sold{joins} GROUP BY 1, 2"


def timed(work, *arguments):
    began = time.monotonic()
    return work(*arguments), time.monotonic() - began


async def explore(config, month, found):
    """Each split is asked for once, after others have brought the month's days."""
    session = live_session(config, month)
    async with session.running():
        window = Screen(session, page="explore").window
        for split in (("channel", None), ("brand", None), *SPLITS):
            query, pause = replace(month, layout=Layout(split[:1], split[1])), 0
            began = time.monotonic()
            window.page("explore").host.go(query)
            longest = time.monotonic() - began
            while not (
                (pivot := window.snapshot.detail(Pivot))
                and pivot.layout.dimensions == query.layout.dimensions
            ):
                pause = time.monotonic()
                await asyncio.sleep(0.004)
                longest = max(longest, time.monotonic() - pause)
            found[split] = time.monotonic() - began, longest, pivot.figure(TOTAL, pivot.measures[0]).value
            while not window.snapshot.status.is_settled:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
            await asyncio.sleep(1)
        window.close()


def bare_duckdb(site):
    """On the board's own copies of the days."""
    database, files = duckdb.connect(), f"{site.folder}/cache/**"
    for name, columns in (("store", "id, region"), ("product", "sku, brand, category")):
        rows = list(zip(*site.sql(f"SELECT {columns} FROM {name}"), strict=True))
        chosen = ", ".join(f"UNNEST(?) AS {each}" for each in columns.split(", "))
        database.execute(f"CREATE TABLE {name} AS SELECT {chosen}", list(map(list, rows)))
    database.execute(
        "CREATE TABLE by_store AS SELECT parse_filename(filename)[:10]::DATE AS day, store_id, channel, "
        f"SUM(sales)::BIGINT AS sales, SUM(refunds)::BIGINT AS refunds "
        f"FROM read_parquet('{files}/*.tables.*.parquet', union_by_name = true, filename = true) "
        "WHERE store_id > '' GROUP BY ALL"
    )
    database.execute(f"CREATE VIEW by_product AS FROM '{files}/*.sku_day-of-*.parquet'")
    return database


def main():
    with evening_site() as site:
        site.kafka.kill()
        del site.sections["kafka"]
        details.fill_sales(site, DAYS + 1)
        Feeder(site, ["tables"]).flush()
        os.environ["XDG_STATE_HOME"] = os.environ["XDG_CACHE_HOME"] = str(site.folder / "cache")
        last, found = site.today - timedelta(1), {}
        first = last - timedelta(DAYS - 1)
        on_qt(start_qt(), explore(site.config(), Query(day=last, period="range", first=first), found))
        duck, within = bare_duckdb(site), f"WHERE day BETWEEN '{first}' AND '{last}'"
        hours = "SELECT DATE(hour) AS day, h.* FROM store_hour h "
        hours += f"WHERE hour >= '{first}' AND hour < '{site.today}'"
        print(f"{chain.STORES:,} stores{'ours':>16}  GROUP BY  × faster    DuckDB  × its time  pause ms")
        for split in SPLITS:
            (seconds, pause, total), has_products = found[split], Layout(split).has_products
            rows, plain = timed(
                site.sql, statement(split, f"SELECT * FROM sku_day {within}" if has_products else hours)
            )
            assert abs(total - float(sum(each[-1] for each in rows))) < 0.01
            text = statement(split, f"FROM {'by_product' if has_products else 'by_store'} {within}")
            bare = min(timed(lambda own: duck.sql(own).to_arrow_table(), text)[1] for _try in range(2))
            print(
                f"{' by '.join(split):<20}{seconds:>6.2f} s{plain:>8.2f} s{plain / seconds:>10.1f}"
                f"{bare:>8.3f} s{seconds / bare:>12.1f}{pause * 1000:>10.0f}"
            )


if __name__ == "__main__":
    main()
