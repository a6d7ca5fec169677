"""Everything that one board reads from the database, and the threads that read it."""

from collections.abc import Callable, Mapping
from typing import Any

from datasource.dimension_rows import DimensionRows
from datasource.health import RouteHealth
from datasource.problem import Problem
from datasource.rows import Decoding
from datasource.sql.database import Database
from datasource.sql.line import Line
from datasource.sql.note_exchange import NoteExchange
from datasource.sql.poller import Poller
from datasource.sql.reference import Reference, ReferenceReader
from datasource.sql.route import TableRoute
from indicators.contract import RouteName
from indicators.dimensions import Dimensions
from indicators.language import _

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
        self._reader = ReferenceReader(database, decoding, dimension_files)
        self.reference_poller = Poller(live, self._reader.poll, lambda: poll_every, self._reader.interrupt)
        self.notes = NoteExchange(live, decoding)
        self.reference: Reference | None = None
        self._reference_problem: Problem | None = None
        self._pollers: list[Poller[Any]] = [
            self.tables.poller,
            self.reference_poller,
            self.standby.poller,
            self.history.poller,
            self.notes.poller,
        ]

    @property
    def is_awaiting_reference(self) -> bool:
        return not (self.reference or self._reference_problem or self.tables.health.problem)

    def want_records(self, is_wanted: bool) -> None:
        """Whether to read the standby job's state and the log of switches too."""
        was_wanted, self._reader.wants_records = self._reader.wants_records, is_wanted
        if is_wanted and not was_wanted:
            self.reference_poller.wake()

    def problems(self, *, is_only_source: bool) -> list[Problem]:
        found = [self._reference_problem, self.history.health.problem]
        found += map(Problem, self.reference.notices if self.reference else ())
        if is_only_source and self.tables.has_tables is False:
            found.append(
                Problem(
                    _(
                        "The {label} shows this account no result table such as store_hour: "
                        "run `salesdeck schema`, name yours under [indicators], "
                        "or check the account's grants and database.region.",
                        label=self._database.label,
                    )
                )
            )
        return [each for each in found if each]

    def start(self) -> None:
        self.tables.poller.start()
        # A first poll is many round trips, so on a slow link they are better not queued on one line.
        self.reference_poller.start(first_alone=True)
        self.standby.poller.start(first_alone=True)
        self.history.poller.start()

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
        for result in self.reference_poller.results():
            if isinstance(result, Problem):
                self._reference_problem = result
            else:
                self.reference, self._reference_problem = result, None

    def _history_interval(self) -> float:
        calendar, dimensions = (
            self._decoding.calendar,
            self.reference.dimensions if self.reference else Dimensions(),
        )
        is_filling = any(not book.is_closed(calendar, dimensions) for book in self.history.books.values())
        return 3 * self._poll_every if is_filling else _HISTORY_POLL_SECONDS
