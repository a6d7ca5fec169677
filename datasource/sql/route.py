"""A link's tables as a route. Polls run on their own thread and are taken in whole, between frames."""

from collections.abc import Mapping
from datetime import date

import sqlalchemy as sa

from datasource.connections.lasting import LastingConnection
from datasource.connections.poller import Poller
from datasource.connections.source import Source
from datasource.decode.rows import Decoding
from datasource.health import RouteHealth
from datasource.problem import Problem
from datasource.sql.link_reader import Demand, LinkReader, Poll
from indicators.checks.samples import Sample
from indicators.ledger.daybook import DayBook
from indicators.model.contract import Indicator, RouteName


class TableRoute:
    def __init__(self, name: RouteName, line: LastingConnection, decoding: Decoding, source: Source) -> None:
        self.name = name
        self.health = RouteHealth(source.rules, source.business)
        self.database = line.database
        self.offers_heartbeat = False
        self.notices: tuple[str, ...] = ()
        self.sources: tuple[str, ...] = ()
        self.indicators: tuple[Indicator, ...] = ()
        # Those that the last `take_in` brought.
        self.samples: list[Sample] = []
        # None until the database has answered.
        self.has_tables: bool | None = None
        self.books: Mapping[date, DayBook] = {}
        self._clock, self._demand = decoding.clock, Demand()
        self._reader = LinkReader(name, line.database, decoding, source)
        self._is_loading = False
        self.poller = Poller(
            line,
            self._poll,
            lambda: 0 if self._is_loading else source.poll_every,
            self._reader.interrupt,
        )

    @property
    def records_read(self) -> int:
        return self._reader.rows_read

    def book(self, day: date) -> DayBook | None:
        return None if self.health.is_replaying else self.books.get(day)

    @property
    def sampled(self) -> DayBook | None:
        return self._demand.sampled

    def demand(self, demand: Demand) -> None:
        is_new, self._demand = demand != self._demand, demand
        if is_new:
            self.poller.wake()

    def take_in(self) -> None:
        self.samples = []
        for result in self.poller.results():
            if isinstance(result, Problem):
                self.health.problem = result
            else:
                self.health.observe(result.look, self._clock.elapsed())
                self.books, self.offers_heartbeat = result.books, result.offers_heartbeat
                self.sources, self.has_tables = result.sources, bool(result.sources)
                self.indicators = result.indicators
                self.samples += result.samples

    def _poll(self, connection: sa.Connection) -> Poll:
        demand = self._demand
        poll = self._reader.poll(connection, demand)
        self._is_loading = bool(poll.sources) and len(poll.books) < len(demand.days)
        return poll
