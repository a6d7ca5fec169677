"""Times a large order file from disk to its first figures, beside pandas and DuckDB grouping it."""

import importlib
import multiprocessing
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.speed.peers import megabytes

RUNS, STORES, DAYS = 3, 5000, 30
# By lines: the most of pandas's time, and of its memory if that has a target.
TARGETS = {500_000: (1, None), 5_000_000: (0.6, 1)}


def write(path, lines):
    random = np.random.default_rng(1)
    orders = lines * 2 // 5
    order = np.sort(random.integers(orders, size=lines))
    paid = np.sort(
        random.integers(DAYS, size=orders) * 86_400 + random.integers(8 * 3600, 23 * 3600, size=orders)
    )
    member = random.integers(-400_000, 600_000, size=orders)[order]
    store = random.integers(STORES, size=orders)[order]
    pd.DataFrame(
        {
            "paid_at": np.datetime64("2025-10-13T00:00:00") + paid[order],
            "store_id": pd.Series(store).map("S{:04}".format),
            "channel": pd.Series(store % 10).map("c{}".format),
            "order_id": pd.Series(order).map("T{:010}".format),
            "sku": random.integers(10**7, 10**7 + 30_000, size=lines),
            "quantity": random.integers(1, 5, size=lines),
            "amount": np.round(random.lognormal(4.5, 1, lines), 2),
            "member_id": pd.Series(member).map("M{:07}".format).where(member > 0),
        }
    ).to_csv(path, index=False)


def with_pandas(path):
    lines = pd.read_csv(path, parse_dates=["paid_at"])
    groups = lines.groupby([lines["paid_at"].dt.floor("h"), "store_id", "channel"])
    hours = groups.agg(sales=("amount", "sum"), orders=("order_id", "nunique"))
    last = hours.loc["2025-11-11"]
    return round(last["sales"].sum(), 2), int(last["orders"].sum())


def with_duckdb(path):
    import duckdb

    with duckdb.connect() as database:
        database.execute("SET enable_progress_bar = false")
        # Into a table, or it would group only the day that is asked for.
        database.execute(
            "CREATE TABLE hours AS SELECT date_trunc('hour', paid_at) AS hour, store_id, channel, "
            "sum(amount) AS sales, count(DISTINCT order_id) AS orders FROM read_csv(?) GROUP BY ALL",
            [str(path)],
        )
        last = "SELECT sum(sales), sum(orders) FROM hours WHERE hour::DATE = '2025-11-11'"
        sales, orders = database.execute(last).fetchone()
    return round(sales, 2), orders


def with_salesdeck(path):
    from app.boards.answers import AnswerBook
    from app.boards.files import FileRequest, read_files

    totals = (
        read_files(request := FileRequest([path]), AnswerBook(request.declared.measures))[0]
        .board.refresh()
        .figures.headline.totals
    )
    return totals.sales / 10_000, totals.orders


def timed(load, path):
    importlib.import_module("app.boards.files")
    if load is with_duckdb:
        importlib.import_module("duckdb")
    began = time.perf_counter()
    figures = load(path)
    return time.perf_counter() - began, megabytes(), figures


def measure(lines):
    """The median seconds and megabytes of Salesdeck, pandas and DuckDB, each run in a new process."""
    loads = (with_salesdeck, with_pandas, with_duckdb)
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        path = Path(folder) / "orders.csv"
        pool.apply(write, (path, lines))
        runs = [[pool.apply(timed, (load, path)) for load in loads] for _ in range(RUNS)]
    assert len({figures for run in runs for *_, figures in run}) == 1, runs
    return [
        [statistics.median(run[side][part] for run in runs) for side in range(len(loads))] for part in (0, 1)
    ]


def rows():
    for lines, (most_time, most_memory) in TARGETS.items():
        seconds, peaks = measure(lines)
        for name, (own, pandas, duckdb), most, unit, places in (
            ("time", seconds, most_time, "s", 2),
            ("memory", peaks, most_memory, "MB", 0),
        ):
            if most is not None:
                remark = f"{own:.{places}f} and {pandas:.{places}f} {unit}; DuckDB {duckdb:.{places}f} {unit}"
                yield f"{lines:,} lines against pandas, {name}", own / pandas, "≤", most, remark
