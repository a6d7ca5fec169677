"""What 200 boards cost the database, with the stream healthy and when they all fall back at once.

The boards are real feeds with their own connections, 25 to a process. Two things make that fit one machine.
Those in a process share a Kafka reader and a year of totals. And the server, having found each poll's changed
rows, sends none: the churn touches only `updated_at`, so the ledgers stay right without them.

The year's days have one hour each. A board's budget for comparing is in rows, so longer days would cost
the same, but their turns would be too far apart to be counted here.
"""

import asyncio
import gc
import logging
import multiprocessing
import re
import time
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from threading import Event, Thread

import sqlalchemy as sa

from app.settings.file import load_settings
from app.settings.wiring import source_of
from benchmarks import reference_chain as chain
from benchmarks.servers import EVENING_HOUR, evening_site
from benchmarks.slow_log import log_everything, statements_of
from datasource.clock import Clock
from datasource.days.wanted import Wanted
from datasource.feed.database_routes import DatabaseRoutes
from datasource.feed.feed import Feed, Request, Routes
from datasource.feed.opening import open_feed
from indicators.model.contract import RouteName
from tests.support.feeder import PRIMARY, Feeder

BOARDS, PROCESSES = 200, 8
NOT_LIVE = -1
SECONDS = 30
# Checks come in rounds of up to a minute or two, so a shorter spell would miss some.
HEALTHY_SECONDS = 150


def discard_changed_rows(_connection, _cursor, statement, parameters, *_):
    # OFFSET makes the server read the rows and pass over them.
    is_cursor_read = "ORDER BY `updated_at`" in statement and not re.search("DESC|GROUP BY", statement)
    return statement + " OFFSET 50000" * is_cursor_read, parameters


def year_before(day):
    return tuple(day - timedelta(back) for back in range(1, 365))


def remembered(copy):
    """As the cache would give it."""
    return {copy.route: replace(copy, book=replace(copy.book, is_remembered=True))}


async def run_boards(config, live_on, shares):
    """Writes each board's route into `live_on`, which is one of the fleet's `shares`."""
    source = source_of(load_settings(config))
    lead = open_feed(source, Clock())
    boards, yesterday = [lead], lead.decoding.today() - timedelta(days=1)
    wanted = Wanted((yesterday,), year := year_before(yesterday))
    lead.ask(lead, Request(wanted))
    async with lead.running():
        while True:
            if (
                lead.policy.shown is RouteName.STREAM
                and lead.store.days.keys() == wanted.day_set
                and len(boards) < len(live_on)
                # A few at a time, or their starts would starve those that are running.
                and not any(NOT_LIVE in each[:] for each in shares)
            ):
                routes = Routes(lead.stream, DatabaseRoutes(source, lead.decoding))
                boards.append(feed := Feed(source, routes, lead.decoding))
                feed.ask(feed, Request(wanted))
                feed.store._copies = {day: remembered(lead.store.days[day].copy) for day in wanted.days}
                feed.sql.start()
            for number, feed in enumerate(boards):
                feed.tick()
                is_live = feed.policy.shown and feed.conditions[feed.policy.shown].is_fresh
                is_live = (
                    is_live
                    and len(feed.store.days) > len(year)
                    and not feed.verdict(feed.policy.shown).doubts
                )
                live_on[number] = list(RouteName).index(feed.policy.shown) + 1 if is_live else NOT_LIVE
            await asyncio.sleep(1)


def board_process(*arguments):
    logging.disable()
    # With 25 boards in its heap, a full collection would stall them all.
    gc.set_threshold(1_000_000)
    sa.event.listen(sa.Engine, "before_cursor_execute", discard_changed_rows, retval=True)
    asyncio.run(run_boards(*arguments))


def churn(site, stop):
    while not stop.wait(1):
        site.sql("UPDATE store_hour SET updated_at = NOW(3) WHERE hour = %s", site.hour(EVENING_HOUR))


def observe(name, site, user, count_on, duration=SECONDS):
    """Returns how many boards were live on the tables, every half second."""
    counts = []
    with statements_of(site, user) as statements:
        began = time.monotonic()
        while (seconds := time.monotonic() - began) < duration:
            counts.append((seconds, count_on(RouteName.TABLES)))
            time.sleep(0.5)
    polls = Counter(each.second for each in statements if each.text.rstrip().endswith("FROM heartbeat"))
    examined = [each.examined for each in statements]
    sent = sum(each.sent for each in statements if "`store_id`" in each.text) / BOARDS
    rates = f"{len(statements) / seconds:>8,.0f}{sum(examined) / seconds:>12,.0f}"
    print(f"{name:<16}{rates}{max(examined):>8,}{sent:>8,.0f}{max(polls.values()):>9}", flush=True)
    return counts


def main():
    with evening_site() as site:
        chain.fill_dimensions(site)
        chain.fill_day(site, site.today, EVENING_HOUR + 1)
        chain.fill_day(site, yesterday := site.today - timedelta(1))
        for day in year_before(yesterday):
            chain.fill_day(site, day, 1)
        log_everything(site)
        feeder, user, stop = Feeder(site, PRIMARY), site.add_account(f"SELECT ON {site.name}.*"), Event()
        feeder.flush()
        context = multiprocessing.get_context("spawn")
        config = site.config({"database": {"url": site.url(user)}})
        shares = [context.RawArray("b", BOARDS // PROCESSES) for _ in range(PROCESSES)]
        processes = [
            context.Process(target=board_process, args=(config, each, shares), daemon=True) for each in shares
        ]

        def count_on(route):
            return sum(list(share).count(list(RouteName).index(route) + 1) for share in shares)

        for process in processes:
            process.start()
        while (count := count_on(RouteName.STREAM)) < BOARDS:
            print(f"{count} boards are live.", end="\r", flush=True)
            time.sleep(0.5)
        Thread(target=churn, args=(site, stop), daemon=True).start()
        # Until the boards have let go of the tables that they started from.
        time.sleep(22)
        print("                 stmts/s  examined/s    most    sent  polls/s")
        observe("Stream healthy", site, user, count_on, HEALTHY_SECONDS)
        feeder.silence("stream")
        counts = observe("Falling back", site, user, count_on)
        fewest = min(count for _, count in observe("On the tables", site, user, count_on))
        stop.set()
        for process in processes:
            process.kill()
    half, whole = (
        next((f"{at:.1f} s" for at, count in counts if count >= n), "never") for n in (BOARDS / 2, BOARDS)
    )
    print(f"\nHalf were live on the tables after {half}, all after {whole}; later, at least {fewest}.")
    print("most: rows examined by one statement. sent: sales rows to a board, besides changed ones.")
    print(f"polls/s: in the busiest second. Evenly spread is {BOARDS // 2}; in step would be {BOARDS}.")


if __name__ == "__main__":
    main()
