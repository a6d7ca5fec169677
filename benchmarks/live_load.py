"""Is a real 1080p wall responsive at the reference size and 30,000 messages a second, and in what memory?"""

import asyncio
import json
import multiprocessing
import resource
import time
from decimal import Decimal

import numpy as np

RATE = 30_000
SECONDS = 30
TICK_MILLISECONDS = 16
PARTITIONS = 6
BATCHES_A_SECOND = 10


def watch(config, pipe):
    """The board's process. Each phase named down the pipe ends the one before, which is reported back."""
    from app.display import start_qt

    application = start_qt()
    from PySide6.QtCore import Qt, QTimer

    from app.live import live_showing
    from app.screens import Screens
    from app.window import qasync, share_the_interpreter
    from app.window_options import WindowOptions
    from indicators.focus import Focus
    from indicators.money import to_decimal

    async def run():
        showing, ticks = live_showing(config, Focus()), []
        timer = QTimer(interval=TICK_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        async with showing.running():
            window = Screens(showing, WindowOptions(is_wall=True, size=(1920, 1080))).windows[0]
            timer.start()
            began, cpu, states = time.monotonic(), time.process_time(), set()
            while True:
                await asyncio.sleep(0.05)
                snapshot = window.snapshot
                states.add(f"{snapshot.status.state}/{snapshot.status.route}")
                if not pipe.poll():
                    continue
                if (command := pipe.recv()) == "quit":
                    window.close()
                    return
                total = snapshot.figures and to_decimal(snapshot.figures.headline.amount)
                if command == "peek":
                    pipe.send((snapshot.status, total))
                    continue
                if command == "quiet":
                    # The probe's own timer and polling would be counted as the wall's.
                    timer.stop()
                    cpu = time.process_time()
                    await asyncio.sleep(2 * SECONDS)
                    pipe.send((time.process_time() - cpu) / (2 * SECONDS))
                    timer.start()
                    continue
                late = np.maximum(np.diff(ticks) * 1000 - TICK_MILLISECONDS, 0)
                load = (time.process_time() - cpu) / (time.monotonic() - began)
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
                pipe.send((*np.percentile(late, [50, 99, 100]), load, peak, states))
                ticks.clear()
                began, cpu, states = time.monotonic(), time.process_time(), set()

    application.setQuitOnLastWindowClosed(False)
    _collector = share_the_interpreter()
    with asyncio.Runner(loop_factory=lambda: qasync.QEventLoop(application)) as runner:
        runner.run(run())


async def flood(site, hour, stores, channels):
    """Sends RATE messages a second, built beforehand. Returns the rate achieved and each key's last net."""
    from aiokafka import AIOKafkaProducer

    each, net, batches = RATE // BATCHES_A_SECOND // PARTITIONS, {}, []
    async with AIOKafkaProducer(
        bootstrap_servers=site.kafka.bootstrap_servers, max_batch_size=1 << 20
    ) as producer:
        for number in range(SECONDS * BATCHES_A_SECOND * PARTITIONS):
            batch, own = producer.create_batch(), range(number % PARTITIONS, stores, PARTITIONS)
            for place in range(each):
                store = own[(number // PARTITIONS * each + place) % len(own)]
                key = {"hour": hour, "store_id": f"S{store}", "channel": f"c{store % channels}"}
                sales = (500_000 + number * 37 + store) / 100
                more = {
                    "sales": sales,
                    "refunds": 12.5,
                    "orders": 10,
                    "units": 17,
                    "discount": 310.5,
                    "member_sales": 3000.25,
                    "new_member_sales": 600.75,
                    "last_order_at": 1_700_000_000_000 + number,
                }
                assert batch.append(
                    key=json.dumps(key).encode(), value=json.dumps(key | more).encode(), timestamp=None
                )
                net[store] = Decimal(str(sales)) - Decimal("12.5")
            batches.append(batch)
        yield
        began, sent = time.monotonic(), []
        for number, batch in enumerate(batches):
            await asyncio.sleep(began + number / PARTITIONS / BATCHES_A_SECOND - time.monotonic())
            sent.append(
                await producer.send_batch(batch, site.topics["store_hour"], partition=number % PARTITIONS)
            )
        await asyncio.gather(*sent)
        yield len(batches) * each / (time.monotonic() - began), sum(net.values())


def main():
    from benchmarks import reference_chain as chain
    from benchmarks.servers import EVENING_HOUR, evening_site
    from tests.support.feeder import Feeder

    def wait_for(condition):
        began = time.monotonic()
        while not condition(*(pipe.send("peek") or pipe.recv())):
            assert time.monotonic() - began < 300, "the board never got there"
        return time.monotonic() - began

    def end_phase(name):
        pipe.send("phase")
        p50, p99, worst, load, peak, states = pipe.recv()
        if name:
            print(
                f"{name:<18}{p50:>6.1f}{p99:>7.1f}{worst:>7.1f}{load:>7.0%}{peak:>9.0f}  "
                f"{', '.join(sorted(states))}"
            )

    async def under_load():
        sending = flood(site, site.hour(EVENING_HOUR), chain.STORES, chain.CHANNELS)
        await anext(sending)
        end_phase(None)
        return [each async for each in sending][0]  # noqa: RUF015

    with evening_site() as site:
        site.sections["campaigns"] = chain.campaign_settings(site)
        chain.fill_dimensions(site)
        for day in chain.past_days(site):
            chain.fill_day(site, day)
        chain.fill_day(site, site.today, EVENING_HOUR)
        ((keys,),) = site.sql("SELECT COUNT(*) FROM store_hour")
        ((earlier,),) = site.sql("SELECT SUM(sales - refunds) FROM store_hour WHERE hour >= %s", site.today)
        Feeder(site, ["stream", "tables"]).flush()
        context = multiprocessing.get_context("spawn")
        pipe, theirs = context.Pipe()
        board = context.Process(target=watch, args=(site.config(), theirs), daemon=True)
        board.start()
        first = wait_for(lambda status, total: total == earlier)
        end_phase(None)
        history = wait_for(lambda status, total: status.is_settled)
        print(f"{keys:,} store_hour keys. First total after {first:.1f} s; history {history:.0f} s later.\n")
        print(
            f"Lateness of a {TICK_MILLISECONDS} ms timer, in ms\n{'':<18}   p50    p99    max    CPU  peak MB"
        )
        end_phase("loading history")
        time.sleep(SECONDS)
        end_phase("idle")
        pipe.send("quiet")
        quiet = pipe.recv()
        rate, streamed = asyncio.run(under_load())
        end_phase(f"{rate:,.0f} a second")
        behind = wait_for(lambda status, total: total == earlier + streamed)
        print(f"\nThe total matched the independent sum {behind:.2f} s after the last message.")
        print(f"With only heartbeats arriving and no timer, the wall used {quiet:.1%} of one core.")
        pipe.send("quit")
        board.join()


if __name__ == "__main__":
    main()
