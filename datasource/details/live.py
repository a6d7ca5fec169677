"""Details from a database. Each statement runs on the board's copy of its days, or else on the server."""

import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import date, tzinfo
from threading import Timer

import sqlalchemy as sa

from datasource.connections.cancellable import Cancellable, Cancelled
from datasource.connections.database import Database
from datasource.connections.drivers import TIMEOUT_SECONDS
from datasource.days.detail_days import DetailDays, Moment, Refresh, Unit
from datasource.days.detail_table import DetailTable
from datasource.details.duck import start_duckdb
from datasource.details.held import HeldTables
from datasource.details.reading import Details, Part
from datasource.details.server import Server, ServerTables
from datasource.details.tables import Cancel, DetailTables, Question, Sums
from datasource.feed.feed import Feed
from datasource.problem import Problem
from indicators.days.itemised import Itemised
from indicators.language import _
from indicators.model.contract import SALES, STOCK, Indicator, Link

# A link that cannot carry this much in that time is quicker asked than copied from.
_PROBE_BYTES, _PROBE_SECONDS = 100_000, 0.04


class LiveSource:
    def __init__(self, database: Database, time_limit: float = 60) -> None:
        self.database, self._time_limit = database, time_limit
        self.days, self.sums = DetailDays(f"{database.account} {database.address}", None), Sums()
        self._is_near = False
        self._probed = float("-inf")

    @contextmanager
    def read(self, feed: Feed, question: Question, page: str) -> Iterator[Details]:
        if page != "members":
            start_duckdb()
        self.days.folder, known = feed.memory.folder, self.days.known
        ask, calendar, now = question.ask, question.business.calendar, question.decoding.clock.now()
        sold = {day: each.so_far for (field, day), each in ask.sold.items() if field is SALES}
        moment = Moment(now, calendar.day_of(now), sold, feed.source.rules.max_lag * 500, ask.is_thorough)
        with self._connected(calendar.zone, question.cancel) as connection:
            server = Server(connection, self.database, question)

            def table_of(name: str, link: Link) -> DetailTable:
                table = server.table(name, link)
                assert table is not None
                return table

            yield LiveDetails(self, server, Refresh(self.days, known, table_of, moment), question)

    def is_near(self, connection: sa.Connection) -> bool:
        """A slow link is tried again every few minutes, since this computer may only have been busy."""
        if not self._is_near and time.monotonic() - self._probed > 300:
            self._probed = time.monotonic()
            self._is_near = any(_probe(connection) < _PROBE_SECONDS for _try in range(2))
        return self._is_near

    @contextmanager
    def _connected(self, zone: tzinfo, cancel: Cancel) -> Iterator[sa.Connection]:
        """With a time limit on the whole of the reading."""
        line = Cancellable(self.database, zone, self._time_limit + TIMEOUT_SECONDS)
        cancel.interrupt, alarm = line.cancel, Timer(self._time_limit, line.cancel)
        alarm.daemon = True
        cancel.check()
        try:
            with closing(line), line.connected() as connection:
                alarm.start()
                yield connection
        except Cancelled:
            cancel.check()
            text = _(
                "The database took over {seconds:g} s. Try a shorter period, or one region.",
                seconds=self._time_limit,
            )
            raise Problem(text) from None
        finally:
            alarm.cancel()


class LiveDetails(Details):
    def __init__(self, source: LiveSource, server: Server, refresh: Refresh, question: Question) -> None:
        super().__init__(question, source.database.label)
        self._source, self._server, self._refresh = source, server, refresh

    def has(self, name: str, field: str | None = None) -> bool:
        table = self._server.table(name)
        return table is not None and (field is None or field in table.found.columns)

    def first_day(self, indicator: Indicator) -> date | None:
        return self._server.first_day(indicator)

    def as_of(self, indicator: Indicator) -> int | None:
        return self._server.as_of(indicator)

    @property
    def compared_at(self) -> int | None:
        return self._refresh.compared_at

    def itemised(self, indicator: Indicator, days: Sequence[date]) -> Itemised:
        found = zip(days, self._refresh.fingerprints(self._units(indicator, days)), strict=True)
        paid = {day: each.sums[0] for day, each in found if each.rows}
        return Itemised(paid, lambda: self._server.last_written(indicator))

    def everywhere(self) -> DetailTables:
        return ServerTables(self._server, self.question)

    def over(
        self, indicator: Indicator, days: Sequence[date], *, with_stock: bool = False, copies: bool = False
    ) -> DetailTables:
        server, refresh, units = self._server, self._refresh, self._units(indicator, days)
        lists = ["product", *self.question.attributes, *(["warehouse", STOCK.name] if with_stock else [])]
        units += [Unit(each, server.link_of(each), None) for each in lists if server.joinable(each)]
        if not self._are_indexed(units):
            return self.everywhere()
        may_copy = copies and self._source.is_near(server.connection)
        if not ((may_copy or refresh.were_held(units)) and refresh.copy(units)):
            # All stock changes all the time, so it is not worth following on the server.
            return ServerTables(server, self.question, None if with_stock else self._version(units))
        held: dict[str, list[object]] = {each.name: [] for each in units}
        for unit, day in zip(units, refresh.days(units), strict=True):
            held[unit.name] += [] if day.rows is None else [day.rows]
        caseless = {name: table.caseless for name in held if (table := server.table(name))}
        return HeldTables(self.question, held, self._version(units), caseless)

    def parts(self, indicator: Indicator, days: Sequence[date]) -> list[Part]:
        alike: dict[object, list[date]] = {}
        units = self._units(indicator, days)
        for day, unit in zip(days, units, strict=True):
            alike.setdefault((self._refresh.is_open(unit), self._refresh.were_held([unit])), []).append(day)
        groups = alike.values() if self._are_indexed(units) else [days] * bool(days)
        return [(self.over(indicator, each), each) for each in groups]

    def unchanging(
        self, indicator: Indicator, days: Sequence[date], beside: Callable[[], Hashable]
    ) -> DetailTables | None:
        if not self._are_indexed(units := self._units(indicator, days)):
            return None
        return ServerTables(self._server, self.question, self._version(units, beside()))

    def counted_at(self, raw: object) -> int | None:
        table = self._server.joinable(STOCK.name)
        return table.counted_at(raw) if table and raw is not None else None

    def compare_in_turn(self) -> bool:
        return self._refresh.compare_in_turn()

    def _units(self, indicator: Indicator, days: Sequence[date]) -> list[Unit]:
        return [Unit(indicator.name, self._server.link_of(indicator.name, each), each) for each in days]

    def _are_indexed(self, units: Sequence[Unit]) -> bool:
        """A warehouse's tables are not, and neither is a view."""
        return all(
            (table := self._server.table(*each)) and table.is_indexed for each in {own[:2] for own in units}
        )

    def _version(self, units: Sequence[Unit], beside: Hashable = None) -> tuple[Sums, Hashable]:
        return self._source.sums, (tuple(each.version for each in self._refresh.days(units)), beside)


def _probe(connection: sa.Connection) -> float:
    began = time.monotonic()
    connection.scalar(sa.select(sa.func.repeat("x", _PROBE_BYTES)))
    return time.monotonic() - began
