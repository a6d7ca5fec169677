"""What 200 boards cost the database, with the stream healthy and when they all fall back at once.

The boards are real feeds with their own connections, in one process. Two things make that fit. They share
one Kafka reader. And the server, having found each poll's changed rows, discards them and sends none: the churn
touches only `updated_at`, so the ledgers stay right without them.
"""

import asyncio
import random
import time
from collections import Counter
from contextlib import AsyncExitStack

import numpy as np
import sqlalchemy as sa

from app.settings_file import load_settings
from app.wiring import source_of
from benchmarks import reference_chain as chain
from benchmarks.servers import EVENING_HOUR, evening_site
from benchmarks.slow_log import log_everything, statements_of
from datasource.clock import Clock
from datasource.feed import Feed
from indicators.contract import RouteName
from tests.support.feeder import PRIMARY, Feeder

BOARDS = 200
SECONDS = 30


@sa.event.listens_for(sa.Engine, "before_cursor_execute", retval=True)
def discard_changed_rows(_connection, _cursor, statement, parameters, *_):
    is_cursor_read = "ORDER BY `updated_at`" in statement
    return (
        f"SELECT * FROM ({statement}) changed WHERE f2 IS NULL" if is_cursor_read else statement,
        parameters,
    )


def describe(name, statements, seconds):
    polls = Counter(each.second for each in statements if "link_switch" in each.text)
    busiest, usual = max(polls.values()), np.mean([polls[each] for each in range(min(polls) + 1, max(polls))])
    rates = f"{len(statements) / seconds:>8,.0f}{sum(each.examined for each in statements) / seconds:>12,.0f}"
    print(
        f"{name:<16}{rates}{max(each.examined for each in statements):>10,}{sum(each.sent for each in statements) / BOARDS:>10,.0f}{busiest / usual:>9.2f}",
        flush=True,
    )


async def run(site, user, feeder):
    source, clock = source_of(load_settings(site.config({"database": {"url": site.url(user)}}))), Clock()
    lead = Feed(source, clock)
    boards, moved = [], {}

    async def keep_ticking():
        while True:
            for number, feed in enumerate([lead, *boards]):
                feed.tick()
                if feed.policy.shown is RouteName.TABLES and feed.conditions[RouteName.TABLES].is_fresh:
                    moved.setdefault(feed, time.monotonic())
                if number % 20 == 0:
                    await asyncio.sleep(0)
            await asyncio.sleep(0.2)

    async def churn():
        while True:
            await asyncio.to_thread(
                site.sql, "UPDATE store_hour SET updated_at = NOW(3) WHERE hour = %s", site.hour(EVENING_HOUR)
            )
            await asyncio.sleep(1)

    async with AsyncExitStack() as stack:
        await stack.enter_async_context(lead.running())
        tasks = [asyncio.ensure_future(keep_ticking()), asyncio.ensure_future(churn())]
        while lead.policy.shown is not RouteName.STREAM:  # noqa: ASYNC110
            await asyncio.sleep(0.2)
        for _ in range(BOARDS - 1):
            feed = Feed(source, clock, lead.decoding)
            feed.stream = lead.stream
            feed.sql.start()
            stack.callback(lambda feed=feed: [poller.stop() for poller in feed.sql._pollers])
            boards.append(feed)
            await asyncio.sleep(random.uniform(0.05, 0.15))
        await asyncio.sleep(25)
        print(f"{'':<16}{'stmts/s':>8}{'examined/s':>12}{'most':>10}{'sent':>10}{'in step':>9}")
        with statements_of(site, user) as statements:
            await asyncio.sleep(SECONDS)
        describe("Stream healthy", statements, SECONDS)
        moved.clear()
        feeder.silence("stream")
        silenced = time.monotonic()
        for name in ("Falling back", "On the tables"):
            with statements_of(site, user) as statements:
                await asyncio.sleep(SECONDS)
            describe(name, statements, SECONDS)
        live = sum(feed.conditions[RouteName.TABLES].is_fresh for feed in [lead, *boards])
        waits = np.array(list(moved.values())) - silenced
        print(
            f"\n{len(moved)} boards moved, in {np.median(waits):.1f} s at the median and "
            f"{waits.max():.1f} s at most; {live} are live now."
        )
        print(
            "most: rows examined by one statement. sent: rows to each board. in step: "
            "polls in the busiest second, over the mean."
        )
        for task in tasks:
            task.cancel()


def main():
    with evening_site() as site:
        chain.fill_dimensions(site)
        chain.fill_day(site, site.today, EVENING_HOUR + 1)
        chain.fill_day(site, chain.past_days(site)[0])
        log_everything(site)
        feeder = Feeder(site, PRIMARY)
        asyncio.run(run(site, site.add_account(f"SELECT ON {site.name}.*"), feeder))


if __name__ == "__main__":
    main()
