"""A whole installation to break: real servers, a feeder, the real standby job and a real board behind
proxies.
"""

import secrets
import signal
import time
from bisect import bisect_left
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime
from decimal import Decimal
from threading import Event, Thread

import pymysql

from tests.support import laptop
from tests.support.feeder import PRIMARY, Feeder
from tests.support.processes import Follower, Job, eventually
from tests.support.proxy import Proxy
from tests.support.site import STALE_AFTER


class Rig(ExitStack):
    def __init__(self, site):
        super().__init__()
        self.site, self._clock_error, self._slept = site, 0, 0
        self._clock_file = site.folder / "clock"
        self._unrecorded, self.standby_stamps = [], []

    def __enter__(self):
        with ExitStack() as guard:
            guard.push(self)
            self._start()
            guard.pop_all()
        return self

    def _start(self):
        site = self.site
        site.create_orders()
        site.create_schema()
        self.feeder = Feeder(site, PRIMARY)
        for number in range(8):
            self.sell(
                f"S{number}",
                channel="tmall" if number > 5 else "store",
                paid_at=site.now.replace(hour=8 + number % 3),
            )
        self.feeder.flush()
        self.kafka_link = self.enter_context(
            Proxy(site.kafka.ports["behind_proxy"], site.kafka.ports["proxy"])
        )
        self.database_link = self.enter_context(Proxy(site.mariadb.port))
        through_proxies = {
            "kafka": {"bootstrap_servers": f"127.0.0.1:{self.kafka_link.port}"},
            "database": {"url": site.url(port=self.database_link.port)},
        }
        command = laptop.command_with_clock(self._clock_file, 0)
        self.board = self.enter_context(Follower(site.config(through_proxies), command=command))
        self.start_job()
        stop = Event()
        watcher = Thread(target=self._note_standby_beats, args=(stop,))
        watcher.start()
        self.callback(lambda: (stop.set(), watcher.join()))
        self.settle()

    def start_job(self):
        self.job = self.enter_context(Job(self.site.config()))

    def sell(self, store="S1", channel="store", paid_at=None, routes=PRIMARY, is_recorded=True):
        """One order, in the orders table and on these routes. Returns its key and that key's new sales."""
        amount, paid_at = Decimal(100 + secrets.randbelow(9900)) / 100, paid_at or self.site.now
        key = (self.site.hour(paid_at.hour, paid_at.date()), store, channel)
        sales = self.feeder.sales["stream"].get(key, 0) + amount
        self._unrecorded.append((paid_at, store, amount, channel))
        while is_recorded and self._unrecorded:
            self.site.add_order(*self._unrecorded.pop(0))
        self.feeder.put(routes, store, sales, channel, paid_at.hour, paid_at.date())
        return key, sales

    @property
    def total(self):
        return self.feeder.total("stream")

    def shows(self, route, state="live", **more):
        return self.board.until(route, self.total, state, **more)

    @property
    def job_state(self):
        rows = self.site.sql("SELECT state, detail FROM standby_job")
        return rows[0] if rows else (None, "")

    def settle(self):
        """Everything is mended. With no help, the board must be back on the stream with the exact total."""
        self.sell()
        eventually(lambda: self.site.sql("SELECT is_master FROM link_switch") == ((1,),), 60)
        self.shows("stream", check=lambda line: not line["partial"])
        ((ordered,),) = self.site.sql(
            "SELECT SUM(amount) FROM order_line WHERE DATE(paid_at) = %s", self.site.today
        )
        assert ordered == self.total

    def set_clock(self, error=None, slept=0):
        self._clock_error, self._slept = self._clock_error if error is None else error, self._slept + slept
        with self._clock_file.open("r+b") as file:
            file.write(laptop.LAYOUT.pack(self._clock_error, self._slept))

    @contextmanager
    def laptop_asleep(self):
        """As in a real suspend, the monotonic clock does not count the time."""
        self.board.watch(1.1)
        time.sleep((self.board.times[-1] + 0.3 - time.time()) % 1)
        self.board.process.send_signal(signal.SIGSTOP)
        began = time.monotonic()
        try:
            yield
        finally:
            self.set_clock(slept=time.monotonic() - began)
            self.board.process.send_signal(signal.SIGCONT)

    def oldest_live_sample(self):
        """The most seconds by which a live line followed the beat that it rests on, by the writers' own
        stamps.
        """
        stamps = {route: sorted(writer.stamps) for route, writer in self.feeder.writers.items()} | {
            "standby": sorted(self.standby_stamps)
        }
        ages = {}
        for line, seen in zip(self.board.lines, self.board.times, strict=False):
            if line["state"] == "live":
                # `as_of` is rounded down to the second.
                second, own = datetime.fromisoformat(line["as_of"]).timestamp(), stamps[line["route"]]
                before = own[max(bisect_left(own, second + 1) - 1, 0)] if own else second
                age = seen - (before if line["route"] != "standby" else max(before, second))
                ages[age] = f"{line['route']} as of {line['as_of']}, {time.time() - seen:.0f} s ago"
        self.oldest_live_line = ages[max(ages)]
        return max(ages)

    def assert_trustworthy(self):
        self.board.assert_never_blank()
        assert (age := self.oldest_live_sample()) <= STALE_AFTER + 1, f"{age:.2f} s: {self.oldest_live_line}"

    def _note_standby_beats(self, stop):
        while not stop.wait(0.15):
            with (
                suppress(pymysql.Error, OSError),
                closing(self.site.connect()) as connection,
                connection.cursor() as cursor,
            ):
                while not stop.wait(0.15):
                    cursor.execute("SELECT MAX(beat_at) FROM heartbeat_standby")
                    self.standby_stamps += [each / 1000 for each in cursor.fetchone() if each]
