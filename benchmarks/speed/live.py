"""The wall at the reference size, on real Kafka and MariaDB."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import numpy as np
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition

from benchmarks import reference_chain as chain
from benchmarks.servers import EVENING_HOUR, evening_site
from benchmarks.speed import bare, messages, release
from benchmarks.speed.board import Wall, in_window
from tests.support.feeder import Feeder
from tests.support.processes import eventually

PARTITIONS, ROUNDS, BACKLOG = 6, 3, 900_000
RATE, BURSTS_A_SECOND, SECONDS, QUIET_SECONDS = 10_000, 100, 15, 60


class Sales:
    """Rewrites the open hour, store after store, so that every message raises the total."""

    def __init__(self, site, total):
        self._site, self.total, self._count, self._nets = site, total, 0, {}

    async def send(self, bursts, size, pause):
        """Gives the time at which each burst was produced, and the total after it."""
        topic, hour, ready = self._site.topics["store_hour"], self._site.hour(EVENING_HOUR), []
        async with AIOKafkaProducer(
            bootstrap_servers=self._site.kafka.bootstrap_servers, max_batch_size=1 << 20
        ) as producer:
            for number in range(bursts):
                batch, own = producer.create_batch(), range(number % PARTITIONS, chain.STORES, PARTITIONS)
                for _ in range(size):
                    self._count += 1
                    store, cents = own[self._count % len(own)], 500_000 + self._count
                    assert batch.append(
                        key=messages.key(hour, store),
                        value=messages.value(hour, store, cents),
                        timestamp=None,
                    )
                    self.total += messages.net_cents(cents) - self._nets.get(store, 0)
                    self._nets[store] = messages.net_cents(cents)
                ready.append((batch, self.total))
            yield
            began, sent, times = time.time(), [], []
            for number, (batch, total) in enumerate(ready):
                await asyncio.sleep(began + number * pause - time.time())
                times.append((time.time(), total))
                sent.append(await producer.send_batch(batch, topic, partition=number % PARTITIONS))
            await asyncio.gather(*sent)
            yield times

    async def at_rate(self, rate):
        return [
            each
            async for each in self.send(
                SECONDS * BURSTS_A_SECOND, rate // BURSTS_A_SECOND, 1 / BURSTS_A_SECOND
            )
        ][-1]

    async def backlog(self, wall):
        """It piles up while the wall is frozen. Gives bare aiokafka's seconds to read it."""
        partitions = [TopicPartition(self._site.topics["store_hour"], each) for each in range(PARTITIONS)]
        sending = self.send(BACKLOG // 2000, 2000, 0)
        await anext(sending)
        async with AIOKafkaConsumer(bootstrap_servers=self._site.kafka.bootstrap_servers) as consumer:
            consumer.assign(partitions)
            starts = await consumer.end_offsets(partitions)
            consumer.pause(*partitions)
            os.kill(wall.process.pid, signal.SIGSTOP)
            async for _ in sending:
                pass
            for each, offset in starts.items():
                consumer.seek(each, offset)
            began, count = time.time(), 0
            consumer.resume(*partitions)
            while count < BACKLOG:
                count += sum(map(len, (await consumer.getmany(timeout_ms=1000)).values()))
            return time.time() - began


def _p99(values):
    return float(np.percentile(values, 99))


def _bare_to_pixel(site, sales):
    ready, count = site.folder / "ready", SECONDS * RATE
    given = (site.kafka.bootstrap_servers, site.topics["store_hour"], PARTITIONS, count, ready)
    with ThreadPoolExecutor(1) as pool:
        painting = pool.submit(in_window, bare.paint_counts, *given)
        eventually(ready.exists)
        produced_at = np.array(asyncio.run(sales.at_rate(RATE)))[:, 0]
        painted_at, painted = np.array(painting.result()).T
    counts = np.arange(1, len(produced_at) + 1) * (RATE // BURSTS_A_SECOND)
    return _p99(painted_at[np.searchsorted(painted, counts)] - produced_at) * 1000


def _to_saved_total(config):
    """The seconds until the real command, with a tap on it, has its card on screen."""
    program = (
        "from app.runtime import opening_card as card; show = card._open\n"
        "card._open = lambda path: (label := show(path), print(label.isVisible(), flush=True))[0]\n"
        "from app.cli.main import main; main()"
    )
    times = []
    # The first run only leaves a card.
    for run in range(ROUNDS + 1):
        began, command = time.time(), [sys.executable, "-c", program, "show", "--config", config]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as desk:
            if run:
                assert desk.stdout.readline() == "True\n"
                times.append(time.time() - began)
            time.sleep(SECONDS if not run else 8)
            desk.terminate()
    return median(times)


def _quiet_release(config):
    with release.running("-m", "app", "show", "--wall", "--size", "1920x1080", "--config", config) as wall:
        time.sleep(QUIET_SECONDS)
        used = release.cpu_seconds(wall.pid)
        time.sleep(QUIET_SECONDS)
        return (release.cpu_seconds(wall.pid) - used) / QUIET_SECONDS


def under_load(site, wall, sales):
    found, floor, ours, late = {}, [], [], []
    for _ in range(ROUNDS):
        floor.append(BACKLOG / asyncio.run(sales.backlog(wall)))
        began = time.time()
        os.kill(wall.process.pid, signal.SIGCONT)
        ended = wall.painted(sales.total, began)
        ours.append(BACKLOG / (ended - began))
        late += wall.lateness(began, ended)
        time.sleep(2)
    found |= {"bare rate": median(floor), "our rate": median(ours), "flat out": late}
    produced_at, totals = np.array(asyncio.run(sales.at_rate(RATE))).T
    wall.painted(sales.total, produced_at[0])
    found["selling"] = wall.lateness(produced_at[0], produced_at[-1])
    painted_at, painted = np.array(wall.ask("paints", produced_at[0])).T
    return found | {"to pixel": _p99(painted_at[np.searchsorted(painted, totals)] - produced_at) * 1000}


def fill(site):
    """Gives today's total, in cents."""
    site.sections["campaigns"] = chain.campaign_settings(site)
    # A frozen wall must not take its own pause for a fault.
    site.sections["failover"] = {"stale_after": 60}
    chain.fill_dimensions(site)
    for day in chain.past_days(site):
        chain.fill_day(site, day)
    chain.fill_day(site, site.today, EVENING_HOUR)
    Feeder(site, ["stream", "tables"]).flush()
    return int(
        site.sql("SELECT SUM(sales - refunds) FROM store_hour WHERE hour >= %s", site.today)[0][0] * 100
    )


def _measure():
    with evening_site() as site:
        total = fill(site)

        def launch(config):
            with Wall(config) as wall:
                return wall.painted(total) - wall.launched

        found = {"cold": median(launch(site.config({"cache": {"enabled": False}})) for _ in range(ROUNDS))}
        with Wall(site.config()) as wall:
            began = wall.painted(total)
            wall.settle()
            found |= {
                "history seconds": time.time() - began,
                "first total": began - wall.launched,
                "first comparison": wall.ask("compared")[0] - wall.launched,
                "history": wall.lateness(began, time.time()),
            }
            # What it has loaded is saved within a minute.
            time.sleep(QUIET_SECONDS + SECONDS)
            found |= {
                "idle": wall.lateness(time.time() - SECONDS + 3, time.time()),
                "quiet": wall.ask("quiet", QUIET_SECONDS),
            }
            found["megabytes"] = wall.ask("megabytes")
        found["bare history"] = bare.history_seconds(site, chain.past_days(site))
        found["quiet release"] = _quiet_release(site.config())
        found["bare window"] = median(bare.window_seconds() for _ in range(ROUNDS))
        found["card"] = _to_saved_total(site.config())
        found["cached"] = median(launch(site.config()) for _ in range(ROUNDS))
        sales = Sales(site, total)
        with Wall(site.config()) as wall:
            wall.settle()
            found |= under_load(site, wall, sales)
            found["megabytes"] = max(found["megabytes"], wall.ask("megabytes"))
        return found | {"bare to pixel": _bare_to_pixel(site, sales)}


def rows():
    found = _measure()

    def ratio(name, own, floor, sign, target, spec=".2f", unit="s"):
        remark = f"{found[own]:{spec}} and {found[floor]:{spec}} {unit}"
        return name, found[own] / found[floor], sign, target, remark

    yield ratio("History, against PyMySQL", "history seconds", "bare history", "≤", 2)
    yield ratio("First comparison, against first total", "first comparison", "first total", "≤", 2)
    phases = {"idle": "idle", "selling": "at 10,000 a second", "flat out": "flat out", "history": "loading"}
    for phase, name in phases.items():
        yield f"Longest pause {name}, ms", max(found[phase]), "≤", 50, f"p99 {_p99(found[phase]):.1f}"
    own, floor = found["to pixel"], found["bare to pixel"]
    remark = f"{own:.0f} and {floor:.0f} ms"
    yield "Message to pixel, p99, frames over bare", (own - floor) * 60 / 1000, "≤", 4, remark
    yield ratio("Launch to a desk's saved total, against bare", "card", "bare window", "≤", 2.5)
    yield ratio("Launch to the whole saved board, likewise", "cached", "bare window", "≤", 2.5)
    yield ratio("Launch with no cache, likewise", "cold", "bare window", "≤", 6)
    yield ratio("Kafka to window, against getmany", "our rate", "bare rate", "≥", 0.7, ",.0f", "a second")
    yield ratio("A quiet wall, against the release", "quiet", "quiet release", "≤", 1, ".1%", "of a core")
    yield "Whole process, MB", found["megabytes"], "≤", 500, ""
