"""Does a wall stay level? It plays four campaigns at speed in a real window, rotating and failing over.

The first two fill its history. The others must then add no memory, Qt objects or timers.
"""

import asyncio
import ctypes
import multiprocessing
import os
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from indicators.ledger.daybook import Beat
from indicators.model.calendar import ONE_DAY, SLOTS
from indicators.model.contract import Link
from pipeline.lab.simulator.chain import BUSINESS, CAMPAIGN, CHANNELS, build_chain

SHOPS = 500
SECONDS_A_DAY = float(sys.argv[1]) if len(sys.argv) > 1 else 11
CAMPAIGNS = tuple(
    replace(
        CAMPAIGN, first_day=CAMPAIGN.first_day + shift * ONE_DAY, last_day=CAMPAIGN.last_day + shift * ONE_DAY
    )
    for shift in range(0, 44, 11)
)
PLAYED = replace(BUSINESS, campaigns=CAMPAIGNS)
DAYS = [day for each in CAMPAIGNS for day in each.days]
CALENDAR = BUSINESS.calendar
# Each day the primary's heartbeat stops for these hours.
OUTAGE = range(10, 15)


def now_since(began):
    return CALENDAR.day_start(DAYS[0]) + round((time.time() - began) / SECONDS_A_DAY * 86_400_000)


def write(folder, pipe):
    from pipeline.embedded.database import ORDER_LINE, Embedded, bulk_insert
    from pipeline.lab.simulator.history import past_day
    from pipeline.schema.result_writer import ResultWriter

    chain, embedded = build_chain(11, SHOPS), Embedded(folder, BUSINESS, ORDER_LINE.columns.keys())
    schema = embedded.schema

    def put(rows, links, hour=""):
        with embedded.results.begin() as connection:
            for indicator, columns in rows.items():
                chosen = [
                    place for place, at in enumerate(columns[indicator.period.name]) if at.startswith(hour)
                ]
                for link in links:
                    own = {name: [values[place] for place in chosen] for name, values in columns.items()}
                    bulk_insert(connection, schema.results[indicator, link], own)

    with embedded.results.begin() as connection:
        connection.execute(schema.store.insert(), [vars(each) for each in chain.stores])
    for day in {each for played in DAYS for each in PLAYED.history_for(played)} - set(DAYS):
        put(past_day(chain, 11, day, with_minutes=True), [Link.PRIMARY])
    pipe.send(began := time.time() + 3)
    for day in DAYS:
        rows = past_day(chain, 11, day, with_minutes=True)
        for slot in range(SLOTS):
            put(rows, Link, f"{day} {slot:02}")
            while (now := now_since(began)) < CALENDAR.instant(CALENDAR.slot_start(day, slot + 1)):
                with embedded.results.begin() as connection:
                    for link in [Link.STANDBY] if slot in OUTAGE else Link:
                        ResultWriter(schema, link).beat(
                            connection, {each.id: Beat(now, now) for each in CHANNELS}
                        )
                time.sleep(0.2)


def resident_megabytes():
    """As it is after the board's own half-minute trim."""
    ctypes.CDLL(None).malloc_trim(0)
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


async def watch(folder, began):
    from PySide6.QtCore import QObject, QTimer
    from PySide6.QtWidgets import QApplication

    from app.boards.session import Session
    from app.runtime.window_options import WindowOptions
    from app.runtime.windows import Screens
    from datasource.clock import ScriptedClock
    from datasource.connections.source import Source
    from datasource.feed.board import Board
    from datasource.feed.opening import open_feed
    from datasource.health import Rules
    from pipeline.embedded.database import results_database
    from widgets.content.plan import WallPlan
    from widgets.content.tables.registry import pages
    from widgets.kit.view import View

    rules = Rules(stale_after=1.5, max_lag=86_400, failback_after=1)
    source = Source(PLAYED, database=results_database(folder), rules=rules, poll_every=0.3)
    feed = open_feed(source, ScriptedClock(lambda: now_since(began)))
    session = Session(Board(feed), plans=(WallPlan(tuple(pages()), rotate_every=1.5),))
    moves = Counter()
    route = None
    async with session.running():
        window = Screens(session, WindowOptions(is_wall=True)).windows[0]
        print("day         MB  objects  timers  failovers")
        for day in DAYS:
            while now_since(began) < CALENDAR.day_end(day) - timedelta(hours=2).seconds * 1000:
                await asyncio.sleep(0.1)
                moves[window.snapshot.status.route] += window.snapshot.status.route != route
                route = window.snapshot.status.route
                assert not any(each.is_faulty for each in window.findChildren(View))
            objects = len(window.findChildren(QObject)) + len(QApplication.allWidgets())
            timers = len(window.findChildren(QTimer))
            print(
                f"{day} {resident_megabytes():5.1f} {objects:7} {timers:7} {moves['standby']:10}", flush=True
            )
            assert (window.snapshot.day, window.isFullScreen()) == (day, True)
        window.close()


def main():
    from app.host.display import start_qt

    application, context = start_qt(), multiprocessing.get_context("spawn")
    from app.runtime.run import qasync, share_the_interpreter

    with tempfile.TemporaryDirectory() as folder:
        pipe, theirs = context.Pipe()
        writer = context.Process(target=write, args=(Path(folder), theirs), daemon=True)
        writer.start()
        began = pipe.recv()
        time.sleep(max(began - time.time(), 0))
        application.setQuitOnLastWindowClosed(False)
        _collector = share_the_interpreter()
        with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(application)) as runner:
            runner.run(watch(Path(folder), began))
        writer.kill()


if __name__ == "__main__":
    main()
