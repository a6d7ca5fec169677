"""Times a large order file from disk to its first figures, beside pandas reading and grouping it."""

import multiprocessing
import resource
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

SIZES, RUNS, STORES, DAYS = (500_000, 5_000_000), 3, 5000, 30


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
    import app.boards.files  # noqa: F401

    began = time.perf_counter()
    figures = load(path)
    return time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10, figures


def main():
    ours = []
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        for lines in SIZES:
            path = Path(folder) / "orders.csv"
            pool.apply(write, (path, lines))
            runs = [
                [pool.apply(timed, (load, path)) for load in (with_salesdeck, with_pandas)]
                for _ in range(RUNS)
            ]
            own, theirs = (statistics.median(run[side][0] for run in runs) for side in (0, 1))
            assert runs[0][0][2] == runs[0][1][2], runs[0]
            ours.append(own)
            print(
                f"{lines:,} lines, {path.stat().st_size >> 20} MB: {own:.1f} s and {runs[0][0][1]} MB; "
                f"pandas {theirs:.1f} s and {runs[0][1][1]} MB; {own / theirs:.2f}×"
            )
    print(f"Ten times the lines took {ours[1] / ours[0]:.1f}× the time.")


if __name__ == "__main__":
    main()
