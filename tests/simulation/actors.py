"""The real board and the real standby duty, on the simulated servers."""

from concurrent.futures import Future
from contextlib import AsyncExitStack

from datasource.clock import ScriptedClock
from datasource.connections.kafka_access import KafkaAccess
from datasource.connections.source import Source
from datasource.decode.dimension_rows import DimensionRows
from datasource.decode.layout import Layout
from datasource.decode.naming import Names, Naming
from datasource.decode.rows import Decoding
from datasource.details.loader import DetailLoader
from datasource.details.product_days import ProductDays
from datasource.feed.board import Board
from datasource.feed.feed import Feed, Routes
from datasource.fleet.switch_table import SwitchChange, SwitchTable
from datasource.health import RouteHealth
from datasource.kafka.route import StreamRoute
from datasource.local.cache.board_cache import BoardCache
from datasource.sql.discovery import Discovery
from indicators.model.business import Business
from pipeline.standby.duty import Duty
from pipeline.standby.watch import PrimaryWatch
from tests.simulation.products import SimulatedSource
from tests.simulation.shape import CHANNELS, RULES, STEP
from tests.simulation.tables import DATABASE, SteppedRoutes
from tests.simulation.world import Sums

_FIRST_PASS_SECONDS = 4
_WITH_CONTROL_TOTAL = Naming({"heartbeat": Names(layout=Layout({"day_sales": "day_sales"}))})


class _Clock(ScriptedClock):
    def __init__(self, world, loop):
        super().__init__(world.now)
        self.elapsed = loop.time


class Disk(dict):
    """A cache folder, and the thread that writes to it."""

    kept_attributes = ()

    def __init__(self, path):
        super().__init__()
        self.path = path

    def __bool__(self):
        return True

    def read(self, name, parse):
        return parse(self[name]) if name in self else None

    def write(self, name, data):
        self[name] = data
        # DuckDB reads these for itself.
        if "sku_day" in name:
            (self.path / name).write_bytes(data)

    def remove(self, names):
        for name in names:
            del self[name]
            (self.path / name).unlink()

    def submit(self, job, *arguments):
        job(*arguments)
        return Future()

    def names(self):
        return frozenset(self)

    def prune(self, in_use=()):
        pass

    def shutdown(self):
        pass


class Watcher:
    def __init__(self, world, loop, disk=None):
        business, self._loop, self.running = Business(), loop, AsyncExitStack()
        access = KafkaAccess("simulated") if world.topics else None
        naming = _WITH_CONTROL_TOTAL if world.shape.has_control_total else Naming()
        is_listed_in_a_file = world.stores and not world.tables
        files = {"store": DimensionRows("stores.csv", tuple(world.stores))} if is_listed_in_a_file else {}
        source = Source(business, access, DATABASE if world.tables else None, naming, RULES, STEP, files)
        decoding = Decoding(business.calendar, _Clock(world, loop), source.naming)
        stream = access and StreamRoute(
            access, world.topics.subscribe, decoding, RouteHealth(RULES, business), STEP
        )
        memory = BoardCache(decoding, disk, disk)
        self.feed = Feed(
            source,
            Routes(stream, world.tables and SteppedRoutes(source, decoding, world.tables)),
            decoding,
            memory,
        )

    async def start(self):
        await self.running.enter_async_context(self.feed.running())
        return self

    def step(self):
        """A poll that a tick asks for comes at once, as it does on a real thread."""
        sql = self.feed.sql
        if sql:
            sql.step(self._loop.time())
        self.tick()
        if sql and sql.step(self._loop.time()):
            self.tick()


class Screen(Watcher):
    def __init__(self, world, loop, disk):
        super().__init__(world, loop, disk)
        self.board = Board(self.feed)
        self.tick = self.board.tick
        self.details = DetailLoader(self.board, SimulatedSource(world) if world.products else None)
        self.board.gatherer.products = ProductDays(self.details, self.feed)


class Job(Watcher):
    """Only the scan is made up: it sums the orders that its replica has."""

    def __init__(self, world, loop):
        super().__init__(world, loop)
        self._world, self._watch, self._duty = world, PrimaryWatch(self.feed), Duty(RULES)
        self._switch = SwitchTable.find(Discovery(world.tables.connection, DATABASE, self.feed.source.naming))
        self.copy = world.standby
        self._replica, self._replicated = Sums(), 0
        self.scanning_since = self._first_day = None
        self.is_warm = self.has_scanned = False

    def tick(self):
        self._view = self._watch.look(self._first_day if self.is_warm else None)

    def step(self):
        super().step()
        world, elapsed = self._world, self._loop.time()
        if not world.replica_stalled or not self._replicated:
            for order in world.orders[self._replicated :]:
                self._replica.add(order, self.copy.names)
            self._replicated = len(world.orders)
        if world.tables.is_down:
            return
        connection, now = world.tables.connection, world.now()
        self.switch = switch = self._switch.read(connection)
        self.decision = decision = self._duty.decide(
            self._view, switch, is_warm=self.is_warm, now=now, elapsed=elapsed
        )
        if decision.is_master is not None:
            self._switch.change(
                connection, switch, SwitchChange(decision.is_master, False, "job", decision.reason, now)
            )
        elif (
            not switch.is_master
            and (dispute := self._view.dispute) is not None
            and bool(dispute) != switch.is_disputed
        ):
            self._switch.mark_disputed(connection, bool(dispute))
        if not decision.scans:
            self.scanning_since, self.is_warm = None, False
        elif self.scanning_since is None:
            self.scanning_since, self._first_day, self.has_scanned = elapsed, self._watch.stopped_on, True
        elif elapsed - self.scanning_since >= _FIRST_PASS_SECONDS:
            self.is_warm = True
            self.copy.resend(self._replica, now)
            for channel in CHANNELS:
                self.copy.send(
                    now, {"channel": channel, "beat_at": now, "complete_through": world.through(channel)}
                )
            self.copy.deliver(now)
