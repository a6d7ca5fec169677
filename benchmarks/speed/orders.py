"""Times an order from its commit to the board through the real chain, and finds the rate that the chain
sustains.
"""

import asyncio
import multiprocessing
import random
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.speed.release import cpu_seconds
from tests.support.pos import Pos, zone_at_noon
from tests.support.processes import eventually

STORES, SKUS, MEMBERS, LINES_AN_ORDER = 5000, 2000, 200_000, 2
SECONDS = 40
RATES, RELEASE_RATE = (100, 500, 1000, 1500, 2000), 500
# The wall and the tables must both be this close behind.
SUSTAINED_SECONDS = 10
_BATCHES_A_SECOND = 20
_INSERT = (
    "INSERT INTO sale_line (order_id, store_id, channel, member_id, sku, quantity, amount, "
    "paid_at) VALUES (%s, %s, %s, %s, %s, %s, %s, %s)"
)


def watch(config, pipe):
    """The board's process. It answers with each new total on the wall, and when it was painted."""
    from app.host.display import start_qt

    application = start_qt()
    from app.boards.live import live_session
    from app.runtime.run import on_qt
    from indicators.model.query import Query
    from tests.support.windows import Screen

    class Timed(Screen):
        def eventFilter(self, watched, event):
            if (
                event.type() == event.Type.Paint
                and watched is self.window.page("overview").total
                and self.total
            ):
                painted.append((time.time(), int(self.total)))
            return False

    async def run():
        session = live_session(config, Query())
        async with session.running():
            screen = Timed(session, is_wall=True, size=(1920, 1080), looks={"motion": False})
            while True:
                await asyncio.sleep(0.1)
                if pipe.poll() and pipe.recv():
                    pipe.send((painted[:], screen.status.route))

    painted = []
    on_qt(application, run())


def sell(pos, rate, commits, lines=LINES_AN_ORDER):
    """Every line is worth 1, so that a total says which commits it has."""
    luck, began = random.Random(len(commits)), time.monotonic()
    with pos.stack.engine("pos").connect() as connection:
        for batch in range(SECONDS * _BATCHES_A_SECOND):
            time.sleep(max(began + batch / _BATCHES_A_SECOND - time.monotonic(), 0))
            rows, now = [], str(pos.now)
            for number in range(rate // _BATCHES_A_SECOND):
                store = luck.randrange(STORES)
                member = luck.randrange(MEMBERS) if luck.random() < 0.6 else None
                rows += [
                    (
                        f"{len(commits)}-{number}",
                        f"S{store}",
                        f"c{store % 10}",
                        member,
                        f"K{luck.randrange(SKUS)}",
                        1,
                        1,
                        now,
                    )
                    for _ in range(lines)
                ]
            connection.exec_driver_sql(_INSERT, rows)
            connection.commit()
            commits.append((time.time(), len(rows) + (commits[-1][1] if commits else 0)))
    return rate * SECONDS / (time.monotonic() - began)


def size(paths):
    return sum(each.stat().st_size for each in paths if each.is_file())


def start_chain(stack, zone):
    stack.start_servers()
    pos = Pos(stack, zone)
    pos.sql(
        f"INSERT INTO product (sku, brand) SELECT CONCAT('K', seq), CONCAT('B', seq MOD 20) "
        f"FROM seq_0_to_{SKUS}"
    )
    for channel in range(10):
        pos.sql("CALL add_heartbeat(%s)", f"c{channel}")
    stack.start_jobs()
    stack.await_beats(seconds=120, most_age=5)
    return pos


def rows():
    from app.stack.stack import Stack

    zone, commits = zone_at_noon(), []
    sections = {"business": {"time_zone": zone.key}, "failover": {"stale_after": 3600, "max_lag": 3600}}
    with tempfile.TemporaryDirectory() as folder, Stack(Path(folder), sections) as stack:
        pos = start_chain(stack, zone)
        context = multiprocessing.get_context("spawn")
        pipe, theirs = context.Pipe()
        (board := context.Process(target=watch, args=(stack.config, theirs), daemon=True)).start()

        def ask():
            pipe.send(True)
            return pipe.recv()

        eventually(lambda: ask()[1] == "stream")
        pids = [each._process.pid for each in (stack.database, stack.connect, stack.kafka, stack.flink)]
        sustained = 0
        for rate in RATES:
            first, used = len(commits), np.array(list(map(cpu_seconds, pids)))
            achieved = sell(pos, rate, commits)
            eventually(
                lambda: pos.sql("SELECT SUM(sales) FROM sku_day", database="sales")[0][0] == commits[-1][1],
                900,
            )
            behind = time.time() - commits[-1][0]
            eventually(lambda: ask()[0][-1][1] == commits[-1][1], 900)
            (painted_at, totals), (committed_at, sums) = np.array(ask()[0]).T, np.array(commits[first:]).T
            assert (np.diff(totals) >= 0).all(), "the total dipped"
            late = np.percentile(painted_at[np.searchsorted(totals, sums)] - committed_at, [50, 99])
            costs = (np.array(list(map(cpu_seconds, pids))) - used) * 1000 / (rate * SECONDS)
            remark = (
                f"median {late[0]:.2f}; tables {behind:.1f} s behind; CPU ms an order in the database, "
                f"Connect, Kafka and Flink: {', '.join(f'{each:.2f}' for each in costs)}"
            )
            yield f"Commit to pixel at {achieved:,.0f} orders a second, p99, s", late[1], "", None, remark
            if max(late[1], behind) > SUSTAINED_SECONDS:
                break
            sustained = round(achieved, -1)
        remark = f"{sustained:,.0f} a second"
        yield "Orders sustained, against the release's 500", sustained / RELEASE_RATE, "≥", 2, remark
        time.sleep(25)
        lines = commits[-1][1]
        board.kill()
        for job in ("topics", "tables"):
            state = size(stack.flink.last_checkpoint(stack.files / f"{job}.sql").parent.iterdir())
            yield f"State of the {job} job, bytes a line", state / lines, "", None, ""
        for topic in ("orders", "store_hour"):
            stored = size((stack.kafka.folder / "data").glob(f"salesdeck_{topic}-*/*.log"))
            yield f"Topic {topic}, bytes a line", stored / lines, "", None, ""
