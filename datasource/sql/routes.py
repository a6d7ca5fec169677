"""Everything that one board reads from the database, and the threads that read it."""

from collections.abc import Callable, Mapping
from typing import Any

from datasource.dimension_rows import DimensionRows
from datasource.health import RouteHealth
from datasource.policy import Switch
from datasource.problem import Problem
from datasource.rows import Decoding
from datasource.sql.database import Database
from datasource.sql.line import Line
from datasource.sql.poller import Poller
from datasource.sql.reference import Reference, ReferenceReader
from datasource.sql.route import TableRoute
from indicators.contract import RouteName
from indicators.dimensions import Dimensions

_HISTORY_POLL_SECONDS = 60


class DatabaseRoutes:
    def __init__(
        self,
        database: Database,
        decoding: Decoding,
        new_health: Callable[[], RouteHealth],
        poll_every: float,
        dimension_files: Mapping[str, DimensionRows],
    ) -> None:
        self._database, self._decoding, self._poll_every = database, decoding, poll_every
        # History has its own connection, so that loading it never delays a live poll.
        live, slow = self._lines = [Line(database, decoding.calendar.zone) for _ in range(2)]
        self.tables = TableRoute(RouteName.TABLES, live, decoding, new_health(), lambda: poll_every)
        self.standby = TableRoute(RouteName.STANDBY, live, decoding, new_health(), lambda: poll_every)
        self.history = TableRoute(
            RouteName.TABLES, slow, decoding, new_health(), self._history_interval, is_history=True
        )
        reader = ReferenceReader(database, decoding, dimension_files)
        self._reference_poller = Poller(live, reader.poll, lambda: poll_every, reader.interrupt)
        self._reference: Reference | None = None
        self._reference_problem: str | None = None
        self._pollers: list[Poller[Any]] = [
            self.tables.poller,
            self._reference_poller,
            self.standby.poller,
            self.history.poller,
        ]

    @property
    def switch(self) -> Switch | None:
        return self._reference.switch if self._reference else None

    @property
    def dimensions(self) -> Dimensions | None:
        return self._reference.dimensions if self._reference else None

    @property
    def is_awaiting_reference(self) -> bool:
        return not (self._reference or self._reference_problem or self.tables.health.problem)

    def problems(self, *, is_only_source: bool) -> list[str]:
        found = [
            self._reference_problem,
            self.history.health.problem,
            *(self._reference.notices if self._reference else ()),
        ]
        if is_only_source and self.tables.has_tables is False:
            found.append(
                f"The {self._database.label} has no result table such as store_hour: "
                "create them with `salesdeck schema`, or name yours under [indicators]."
            )
        return [each for each in found if each]

    def start(self) -> None:
        for poller in self._pollers:
            poller.start()

    def stop(self) -> None:
        for poller in self._pollers:
            poller.stop()
        for poller in self._pollers:
            poller.join(0.25)
        for line in self._lines:
            line.close()

    def take_in(self) -> None:
        for route in (self.tables, self.standby, self.history):
            route.take_in()
        for result in self._reference_poller.results():
            if isinstance(result, Problem):
                self._reference_problem = str(result)
            else:
                self._reference, self._reference_problem = result, None

    def _history_interval(self) -> float:
        calendar, dimensions = self._decoding.calendar, self.dimensions or Dimensions()
        is_filling = any(not book.is_closed(calendar, dimensions) for book in self.history.books.values())
        return 3 * self._poll_every if is_filling else _HISTORY_POLL_SECONDS
