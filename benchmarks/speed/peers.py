"""Decoding, upserting, and rolling up by store and by hour: ours, Perspective's and pandas's, each in a
process.
"""

import io
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.speed import messages

DAYS, BATCHES, ROUNDS, LOAD_BATCH = 11, (1000, 10_000), 9, 5000
HOURS = [str(datetime(2026, 11, 1) + timedelta(hours=each)) for each in range(24 * DAYS)]


def megabytes(name="VmHWM"):
    (line,) = (each for each in Path("/proc/self/status").read_text().splitlines() if each.startswith(name))
    return int(line.split()[1]) / 1024


class Ours:
    def __init__(self):
        from datasource.kafka.messages import SalesDecoder
        from indicators.model.contract import SALES, STORE_HOUR
        from tests.support.books import Books, Message

        self._books, self._field, self._indicator = Books("2026-11-11 23:59:00"), SALES, STORE_HOUR
        self._decoder = SalesDecoder(STORE_HOUR, self._books.decoding)
        self._hours = {}
        self._message = Message

    def wrap(self, texts):
        return [self._message(None, each) for each in texts]

    def upsert(self, batch):
        self._books.ledger.apply(self._decoder.decode(batch))

    def roll_up(self, stores):
        """As the board does, it redoes only the days that changed."""
        ledger = self._books.ledger
        indicator_days = [ledger.indicator_days(day)[self._indicator] for day in ledger.days()]
        self._hours = {
            each: self._hours[each] if each in self._hours else each.grid(self._field, stores).sum(axis=1)
            for each in indicator_days
        }
        by_store = sum(each.by_series(self._field, stores) for each in indicator_days)
        return by_store / 10_000, np.concatenate(list(self._hours.values())) / 10_000


class Perspective:
    def __init__(self):
        import perspective
        import pyarrow as pa
        from pyarrow import json

        numbers = (
            "sales",
            "refunds",
            "orders",
            "units",
            "discount",
            "member_sales",
            "new_member_sales",
            "last_order_at",
        )
        schema = dict.fromkeys(("key", "hour", "store_id", "channel"), "string") | dict.fromkeys(
            numbers, "float"
        )
        types = pa.schema(
            {name: pa.string() if kind == "string" else pa.float64() for name, kind in schema.items()}
        )
        self._read = partial(json.read_json, parse_options=json.ParseOptions(explicit_schema=types))
        self._table = perspective.Server().new_local_client().table(schema, index="key")
        self._pa, self._loading, self._views = pa, [], []

    def wrap(self, texts):
        """Its index is one column, so it is handed that for nothing."""
        return [
            b'{"key":"%s",' % each[9 : each.index(b',"sales"')].replace(b'"', b"") + each[1:]
            for each in texts
        ]

    def upsert(self, batch):
        """Through Arrow, which is far quicker than its own reading of JSON."""
        (self._table.update if self._views else self._loading.append)(
            self._read(io.BytesIO(b"\n".join(batch)))
        )

    def roll_up(self, _stores):
        if not self._views:
            # Loading under views, or in many pieces, takes it minutes.
            self._table.update(self._pa.concat_tables(self._loading).combine_chunks())
            self._loading.clear()
            self._pa.default_memory_pool().release_unused()
            self._views = [
                self._table.view(group_by=[each], columns=["sales"]) for each in ("store_id", "hour")
            ]
        return [each.to_columns()["sales"][1:] for each in self._views]


class Pandas:
    def __init__(self):
        import msgspec
        import pandas as pd

        self._pd, self._decode, self._loading, self._frame = pd, msgspec.json.decode, [], None

    def wrap(self, texts):
        return texts

    def upsert(self, batch):
        rows = (
            self._pd.DataFrame(self._decode(b"[" + b",".join(batch) + b"]"))
            .set_index(["hour", "store_id", "channel"])
            .astype(float)
        )
        if self._frame is None:
            self._loading.append(rows)
        else:
            rows = rows[~rows.index.duplicated(keep="last")]
            self._frame.iloc[self._frame.index.get_indexer(rows.index)] = rows.to_numpy()

    def roll_up(self, _stores):
        if self._frame is None:
            self._frame, self._loading = self._pd.concat(self._loading), None
        return [self._frame.sales.groupby(level=each).sum().to_numpy() for each in ("store_id", "hour")]


def _contend(kind, stores, hours):
    contender, before, loading = kind(), megabytes("VmRSS"), 0
    for hour in hours:
        for first in range(0, stores, LOAD_BATCH):
            batch = contender.wrap(
                [messages.value(hour, each, 100) for each in range(first, first + LOAD_BATCH)]
            )
            began = time.perf_counter()
            contender.upsert(batch)
            loading += time.perf_counter() - began
    contender.roll_up(stores)
    random, rates, held = np.random.default_rng(1), {}, np.full(stores, 100)
    for size in BATCHES:
        times = []
        for _ in range(ROUNDS):
            changes = list(
                zip(
                    random.integers(0, stores, size).tolist(),
                    random.integers(1, 10**6, size).tolist(),
                    strict=True,
                )
            )
            batch = contender.wrap([messages.value(hours[-1], *each) for each in changes])
            began = time.perf_counter()
            contender.upsert(batch)
            by_store, by_hour = contender.roll_up(stores)
            times.append(time.perf_counter() - began)
            for store, cents in changes:
                held[store] = cents
        rates[size] = size / median(times)
    assert np.allclose(np.sort(by_store), np.sort(held) / 100 + len(hours) - 1)
    assert np.allclose(np.sort(by_hour), [stores] * (len(hours) - 1) + [held.sum() / 100])
    return {"rates": rates, "megabytes": megabytes("VmRSS") - before, "loading": loading}


def contend(kind, stores=5000, hours=HOURS):
    """Messages a second for each size of batch, the growth in memory, and the seconds to load every key."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_contend, kind, stores, hours).result()


def rows():
    ours, perspective, pandas = map(contend, (Ours, Perspective, Pandas))
    for name, peer, least in (("Perspective", perspective, 4), ("pandas", pandas, 5)):
        for size in BATCHES:
            own, theirs = ours["rates"][size], peer["rates"][size]
            yield (
                f"Rate against {name}, batches of {size:,}",
                own / theirs,
                "≥",
                least,
                f"{own:,.0f} and {theirs:,.0f} a second",
            )
    own, theirs = ours["megabytes"], perspective["megabytes"]
    yield "Memory against Perspective", own / theirs, "≤", 0.25, f"{own:.0f} and {theirs:.0f} MB"
    few, many = (contend(Ours, stores, HOURS[-72:]) for stores in (5000, 50_000))
    for name, key in (("time", "loading"), ("memory", "megabytes")):
        yield (
            f"Ten times the stores, {name}",
            many[key] / few[key],
            "≤",
            12,
            f"{many[key]:.1f} and {few[key]:.1f}",
        )
