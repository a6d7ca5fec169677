"""A chain's orders, the job that sums them, and each copy of those sums. It shares no code with a board."""

from collections import Counter, defaultdict, deque
from datetime import UTC, date, datetime, timedelta
from functools import cache
from operator import add
from typing import NamedTuple

from tests.simulation.kafka import Topics
from tests.simulation.products import ProductSink
from tests.simulation.shape import CHANNELS, DAY, DETAILS, HOUR, KEYS, LAYOUTS, REGIONS, STEP
from tests.simulation.tables import Sink, Tables

_MIDNIGHT = round(datetime(2026, 11, 11, tzinfo=UTC).timestamp() * 1000)
_STORES = tuple(REGIONS)
_TRUTH = ("total_day", "store_hour", *DETAILS)
_PAST_HOURS = (0, 9, 13, 18, 22)


class Order(NamedTuple):
    at: int
    store: str
    channel: str
    # A voided order's is negative.
    paid: int
    refunded: int = 0
    # It changes the amount of an earlier order, and is not one itself.
    is_correction: bool = False


class Row(NamedTuple):
    paid: int = 0
    refunded: int = 0
    orders: int = 0
    members: int = 0

    def plus(self, order):
        count = 0 if order.is_correction else (order.paid > 0) - (order.paid < 0)
        # Members are those who pay an even amount.
        members = 0 if order.paid % 2 else order.paid
        return Row(*map(add, self, (order.paid, order.refunded, count, members)))


def day_of(instant):
    return _day_numbered(instant // DAY)


@cache
def _day_numbered(number):
    return str(date(1970, 1, 1) + timedelta(number))


class Sums:
    """Rows by indicator and key."""

    def __init__(self):
        self.rows = defaultdict(dict)
        self._paid, self._days = Counter(), defaultdict(dict)

    def add(self, order, names):
        """Returns the keys that changed."""
        minute = datetime.fromtimestamp(order.at / 1000, UTC).strftime("%Y-%m-%d %H:%M:00")
        parts = {"minute": minute, "hour": f"{minute[:13]}:00:00", "day": minute[:10]}
        parts |= {"store_id": order.store, "channel": order.channel, "sku": "PQR"[order.at // 7 % 3]}
        parts["member_id"] = f"M{order.at // 11 % 5}"
        places = [(name, tuple(parts[each] for each in KEYS[name])) for name in names]
        for name, key in places:
            self.put(name, key, self.rows[name].get(key, Row()).plus(order))
        return places

    def put(self, name, key, sums):
        self._paid[name, key[0][:10]] += (sums or (0, 0))[0] - self.rows[name].pop(key, (0, 0))[0]
        day = self._days[name, key[0][:10]] = dict(self.on(name, key[0][:10]))
        day.pop(key, None)
        if sums:
            self.rows[name][key] = day[key] = sums

    def on(self, name, day):
        """That day's rows. They are replaced and never changed, so they can be kept."""
        return self._days[name, day]

    def paid(self, name, day):
        return self._paid[name, day]


class Copy:
    """One route's copy of the sums, behind a queue that keeps beats after their rows."""

    def __init__(self, sink, names, lag=0):
        self.sink, self.names, self.lag = sink, names, lag
        self.held, self._queue = Sums(), deque()
        # Faults: indicators that are not written, and channels whose rows and beats wait.
        self.dead, self.waiting = Counter(), Counter()
        self.last_beat = {}
        # Keys whose newest message cannot be read.
        self.garbled = set()
        # Earlier days are not sent again, but for the rows of them that a topic still has.
        self.first_day = ""

    def send(self, now, item):
        self._queue.append((now + self.lag * 1000, item))

    def hold_back(self, name, key, now):
        """As if that row were still at the head of the queue."""
        self._queue.appendleft((now, (name, key, self.held.rows[name][key])))
        self.write(name, key, None, now)

    def deliver(self, now):
        waiting = []
        while self._queue and self._queue[0][0] <= now:
            due, item = self._queue.popleft()
            is_beat = isinstance(item, dict)
            if any(self.waiting[each] for each in ([item["channel"]] if is_beat else item[1])):
                waiting.append((due, item))
            elif is_beat:
                self.sink.beat(item, now)
                self.last_beat[item["channel"]] = item
            elif not self.dead[item[0]]:
                self.write(*item, now)
        self._queue.extendleft(reversed(waiting))

    def write(self, name, key, sums, now):
        self.sink.write(name, key, sums, now)
        if sums and getattr(self.sink, "garbling", {}).get(name):
            self.garbled.add((name, key))
            # A topic still has the message before.
            if isinstance(self.sink, Sink):
                self.held.put(name, key, None)
        else:
            self.garbled.discard((name, key))
            self.held.put(name, key, sums)

    def resend(self, sums, now):
        """Whatever differs from those sums."""
        for name in self.names:
            held, right = self.held.rows[name], sums.rows[name]
            queued = {item[1] for _due, item in self._queue if not isinstance(item, dict) and item[0] == name}
            for key in sorted(held.keys() | right.keys() | queued):
                if key[0] < self.first_day and not (key in held and isinstance(self.sink, Topics)):
                    continue
                if held.get(key) != right.get(key) or key in queued or (name, key) in self.garbled:
                    self.send(now, (name, key, right.get(key)))


class World:
    def __init__(self, shape, rng, elapsed):
        self.shape, self.rng, self._elapsed = shape, rng, elapsed
        self._began = _MIDNIGHT + shape.begins * 1000
        self.topics = Topics(shape) if "kafka" in shape.routes else None
        self.tables = Tables(shape, self.now) if "tables" in shape.routes else None
        self.copies = {}
        if self.topics:
            self.copies["kafka"] = Copy(self.topics, shape.indicators)
        if self.tables:
            self.copies["tables"] = Copy(Sink(self.tables, "tables"), shape.indicators, shape.table_lag)
        self.standby = Copy(Sink(self.tables, "standby"), LAYOUTS[0]) if shape.has_standby else None
        sink = ProductSink(self.tables, self._began) if shape.has_products else None
        self.products, self._itemised = sink and Copy(sink, DETAILS, shape.table_lag), Sums()
        # Every order that has left its till, those of them that the job has read, and its sums.
        self.orders, self._read, self.truth, self.state = [], 0, Sums(), Sums()
        self._travelling, self.restated = [], []
        self.is_selling = True
        # Faults: each is a count of those in force.
        self.job_down = self.replica_stalled = self.clock_ahead = self.replaying = 0
        # From when each waiting channel's rows are lacking, and the days of changes that were not applied.
        self.stopped_at, self.unapplied = {}, Counter()
        self.is_pinned = self.is_web_a_day_late = False
        self.stores = []
        if shape.past_days:
            self._trade_past_days()
        self._trade_earlier_hours()

    def now(self):
        return self._began + round(self._elapsed() * 1000)

    def true_paid(self):
        return self.truth.paid("total_day", day_of(self.now()))

    @property
    def has_written_today(self):
        day = day_of(self.now())
        return any(copy.held.on(name, day) for copy in self.copies.values() for name in copy.names)

    def midnight(self, days_ago=0):
        """Counted from the day on which the schedule begins."""
        return self._began - self._began % DAY - days_ago * DAY

    def through(self, channel):
        return self.now() - (self.shape.web_delay * 1000 if channel == "web" else 0)

    def step(self):
        now = self.now()
        if self.is_selling:
            self._travelling += self._sell(now)
        for order in [each for each in self._travelling if each.at <= self.through(each.channel)]:
            self._travelling.remove(order)
            self.arrive(order)
        if not self.job_down:
            self._run_job(now)
        for copy in self._written:
            copy.deliver(now)

    def restate(self, order, copies):
        """Someone corrects those copies and the job's sums, for a change that the job never read."""
        self.restated.append(order)
        self._itemise([order], self.now())
        for name, key in self.state.add(order, dict.fromkeys([*self.shape.indicators, "channel_day"])):
            for copy in copies:
                if name in copy.names:
                    copy.write(name, key, self.state.rows[name][key], self.now())

    def expire(self, before):
        for name, key in self.topics.expire(before):
            self.copies["kafka"].held.put(name, key, None)

    def rebuild_state(self):
        self.state = Sums()
        for order in self.orders[: self._read] + self.restated:
            self.state.add(
                order, [*self.shape.indicators, "channel_day"][: None if self._adds_control else -1]
            )
        self.resend()

    def resend(self):
        for copy in self.copies.values():
            copy.resend(self.state, self.now())
        if self.products:
            self.products.resend(self._itemised, self.now())

    @property
    def _written(self):
        return [*self.copies.values(), *filter(None, [self.products])]

    def _itemise(self, orders, now):
        for order in orders if self.products else ():
            for name, key in self._itemised.add(order, self.products.names):
                self.products.send(now, (name, key, self._itemised.rows[name][key]))

    @property
    def _adds_control(self):
        return "channel_day" not in self.shape.indicators

    def _sell(self, now):
        rng, rate = self.rng, self.shape.orders_a_step
        orders = [
            Order(
                now - rng.randrange(STEP * 1000),
                rng.choice(_STORES),
                rng.choice(CHANNELS),
                rng.randrange(20, 200),
            )
            for _each in range(int(rate) + (rng.random() < rate % 1))
        ]
        if rng.random() < 0.06:
            orders.append(Order(now, rng.choice(_STORES), rng.choice(CHANNELS), 0, rng.randrange(10, 100)))
        if rng.random() < 0.03 * rate and (small := [each for each in self.orders if 0 < each.paid < 200]):
            voided = rng.choice(small)
            if voided._replace(paid=-voided.paid) not in self.orders + self._travelling:
                orders.append(voided._replace(paid=-voided.paid))
        return orders

    def arrive(self, order):
        self.orders.append(order)
        self.happen(order)

    def happen(self, order):
        self.truth.add(order, _TRUTH)

    def _run_job(self, now, *, beats=True):
        names = [*self.shape.indicators, "channel_day"][: None if self._adds_control else -1]
        changed = dict.fromkeys(
            place for each in self.orders[self._read :] for place in self.state.add(each, names)
        )
        self._itemise(self.orders[self._read :], now)
        self._read = len(self.orders)
        for copy in self.copies.values():
            for name, key in changed:
                if name in copy.names:
                    copy.send(now, (name, key, self.state.rows[name][key]))
            for channel in CHANNELS if self.shape.has_heartbeat and beats else ():
                copy.send(now, self._beat(channel, now))

    def _beat(self, channel, now):
        skew = 300_000 * bool(self.clock_ahead) - 2 * HOUR * bool(self.replaying)
        row = {"channel": channel, "beat_at": now + skew, "complete_through": self.through(channel) + skew}
        if self.shape.has_control_total:
            row["day_sales"] = self.state.rows["channel_day"].get(
                (day_of(self.through(channel)), channel), (0, 0)
            )[0]
        return row

    def _trade_past_days(self):
        rng, shape = self.rng, self.shape
        opened = day_of(self.midnight(shape.past_days))
        self.stores = [{"id": each, "region": REGIONS[each], "opened_on": opened} for each in _STORES]
        if self.tables:
            self.tables.list_stores(self.stores)
        if self.standby:
            self.standby.first_day = day_of(self._began)
        for days_ago in range(shape.past_days, 0, -1):
            for hour in _PAST_HOURS:
                at = self.midnight(days_ago) + hour * HOUR + rng.randrange(HOUR)
                for store, channel in zip(rng.sample(_STORES, 2), CHANNELS, strict=True):
                    self.arrive(
                        Order(at, store, channel, rng.randrange(500, 3000), rng.choice([0, 0, 0, 90]))
                    )
                self._run_job(at, beats=False)
                for copy in self._written:
                    copy.deliver(at + copy.lag * 1000)
        if shape.retained_days < shape.past_days:
            self.expire(self.midnight(shape.retained_days) - rng.choice([0, 12 * HOUR]))
            self.copies["kafka"].first_day = day_of(self.midnight(shape.retained_days))

    def _trade_earlier_hours(self):
        rng = self.rng
        times = [self._began - hours * HOUR - 60_000 for hours in (3, 2, 1)] + [self._began - 100_000]
        for at in times:
            for store in _STORES:
                self.arrive(Order(at, store, rng.choice(CHANNELS), rng.randrange(500, 3000)))
            self._run_job(at, beats=False)
            for copy in self._written:
                copy.deliver(at + copy.lag * 1000)
        for at in range(self._began - 30_000, self._began, 10_000):
            for copy in self.copies.values():
                for channel in CHANNELS if self.shape.has_heartbeat else ():
                    row = self._beat(channel, at)
                    copy.send(at, row | {"complete_through": row["complete_through"] - (self._began - at)})
