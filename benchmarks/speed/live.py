"""The wall at the reference size, on real Kafka and MariaDB."""

import asyncio
import os
import signal
import subprocess
import sys
import time
from statistics import median

import numpy as np
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition

from benchmarks import reference_chain as chain
from benchmarks.servers import EVENING_HOUR, evening_site
from benchmarks.speed import messages
from benchmarks.speed.board import Wall
from tests.support.feeder import Feeder

PARTITIONS, ROUNDS, BACKLOG = 6, 3, 900_000
BURSTS_A_SECOND, SECONDS = 100, 15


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


def _bare_window():
    """The seconds that no launch can beat."""
    program = (
        "import os; from PySide6.QtWidgets import QApplication, QLabel; qt = QApplication([]); "
        "label = QLabel('0'); label.showFullScreen(); qt.processEvents(); label.repaint(); os._exit(0)"
    )
    began = time.time()
    subprocess.run([sys.executable, "-c", program], check=True)
    return time.time() - began


def _under_load(site, wall, sales):
    found, bare, ours, late = {}, [], [], []
    for _ in range(ROUNDS):
        bare.append(BACKLOG / asyncio.run(sales.backlog(wall)))
        began = time.time()
        os.kill(wall.process.pid, signal.SIGCONT)
        ended = wall.painted(sales.total, began)
        ours.append(BACKLOG / (ended - began))
        late += wall.lateness(began, ended)
        time.sleep(2)
    found |= {"bare rate": median(bare), "our rate": median(ours), "flat out": late}
    produced_at, totals = np.array(asyncio.run(sales.at_rate(10_000))).T
    wall.painted(sales.total, produced_at[0])
    found["selling"] = wall.lateness(produced_at[0], produced_at[-1])
    painted_at, painted = np.array(wall.ask("paints", produced_at[0])).T
    return found | {"to pixel": _p99(painted_at[np.searchsorted(painted, totals)] - produced_at) * 1000}


def measure():
    with evening_site() as site:
        site.sections["campaigns"] = chain.campaign_settings(site)
        # A frozen wall must not take its own pause for a fault.
        site.sections["failover"] = {"stale_after": 60}
        chain.fill_dimensions(site)
        for day in chain.past_days(site):
            chain.fill_day(site, day)
        chain.fill_day(site, site.today, EVENING_HOUR)
        total = int(
            site.sql("SELECT SUM(sales - refunds) FROM store_hour WHERE hour >= %s", site.today)[0][0] * 100
        )
        Feeder(site, ["stream", "tables"]).flush()

        def launch(config):
            with Wall(config) as wall:
                return wall.painted(total) - wall.launched

        found = {"cold": median(launch(site.config({"cache": {"enabled": False}})) for _ in range(ROUNDS))}
        with Wall(site.config()) as wall:
            began = wall.painted(total)
            wall.settle()
            found |= {
                "history seconds": time.time() - began,
                "history": wall.lateness(began, time.time()),
            }
            time.sleep(SECONDS)
            found |= {
                "idle": wall.lateness(time.time() - SECONDS + 3, time.time()),
                "quiet": wall.ask("quiet", 60),
            }
            found["megabytes"] = wall.ask("megabytes")
        found["bare window"] = median(_bare_window() for _ in range(ROUNDS))
        found["cached"] = median(launch(site.config()) for _ in range(ROUNDS))
        with Wall(site.config()) as wall:
            wall.settle()
            found |= _under_load(site, wall, Sales(site, total))
            return found | {"megabytes": max(found["megabytes"], wall.ask("megabytes"))}
