"""Everything that one board reads from the database, and the threads that read it."""

from collections.abc import Callable
from dataclasses import replace
from datetime import tzinfo
from typing import Any

from datasource.connections.database import Database
from datasource.connections.lasting import LastingConnection
from datasource.connections.poller import Poller
from datasource.connections.source import Source
from datasource.days.tables import TableDays
from datasource.decode.rows import Decoding
from datasource.fleet.note_exchange import NoteExchange
from datasource.fleet.reference import Reference, ReferenceReader
from datasource.fleet.screens import ScreenReporter
from datasource.problem import Problem
from datasource.sql.route import TableRoute
from indicators.language import _
from indicators.model.contract import RouteName


class DatabaseRoutes:
    def __init__(
        self,
        source: Source,
        decoding: Decoding,
        open_line: Callable[[Database, tzinfo], LastingConnection] = LastingConnection,
    ) -> None:
        assert source.database is not None
        self._database, self._decoding, self._source = source.database, decoding, source
        # History has its own connection while it loads, so that it never delays a live poll.
        servers = [source.database, source.database, *filter(None, [source.standby_database] * 2)]
        live, slow, *apart = self._lines = [open_line(each, decoding.calendar.zone) for each in servers]
        standby = apart[0] if apart else live
        self.tables = TableRoute(RouteName.TABLES, live, decoding, source)
        self.standby = TableRoute(RouteName.STANDBY, standby, decoding, source)
        self.past_days = [
            TableDays(RouteName.TABLES, slow, decoding, source),
            TableDays(RouteName.STANDBY, apart[1] if apart else slow, decoding, source),
        ]
        self.past_days[0].poller.shared_line, self.past_days[1].poller.shared_line = live, standby
        self.notes = NoteExchange(live, decoding)
        is_switch_apart = source.switch_database is not source.database
        self.screens = ScreenReporter(standby if is_switch_apart else live, decoding)
        # The route that is on the switch's server.
        self.beside_switch = self.standby if is_switch_apart else self.tables
        readers = [
            (
                live,
                ReferenceReader(live.database, decoding, source, has_switch=not is_switch_apart),
            )
        ]
        if is_switch_apart:
            readers.append((standby, ReferenceReader(standby.database, decoding, None, has_switch=True)))
        # The first reads the dimensions and the last the switch. Usually they are one.
        self._reference_pollers = [
            Poller(line, each.poll, lambda: source.poll_every, each.interrupt) for line, each in readers
        ]
        self._dimension_reader, self._switch_reader = readers[0][1], readers[-1][1]
        self._references: list[Reference | None] = [None for _each in readers]
        self._reference_problems: list[Problem | None] = [None for _each in readers]
        self.reference: Reference | None = None
        self.pollers: list[Poller[Any]] = [
            self.tables.poller,
            *self._reference_pollers,
            self.standby.poller,
            *(each.poller for each in self.past_days),
            self.notes.poller,
            self.screens.poller,
        ]

    @property
    def is_awaiting_reference(self) -> bool:
        outcomes = zip(self._references, self._reference_problems, (self.tables, self.standby), strict=False)
        return not all(found or problem or route.health.problem for found, problem, route in outcomes)

    def want_records(self, is_wanted: bool) -> None:
        """Whether to read the standby job's state and the log of switches too."""
        was_wanted, self._switch_reader.wants_records = self._switch_reader.wants_records, is_wanted
        if is_wanted and not was_wanted:
            self._reference_pollers[-1].wake()

    def read_dimensions_again(self) -> None:
        self._dimension_reader.interrupt()
        self._reference_pollers[0].wake()

    def problems(self, *, is_only_source: bool) -> list[Problem]:
        found = [*self._reference_problems, self.past_days[0].problem]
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
        for poller in self._reference_pollers:
            poller.start(first_alone=True)
        self.standby.poller.start(first_alone=True)
        for each in self.past_days:
            each.poller.start()

    def stop(self) -> None:
        for poller in self.pollers:
            poller.stop()
        for poller in self.pollers:
            poller.join(0.25)
        for line in self._lines:
            line.close()

    def take_in(self) -> None:
        for route in (self.tables, self.standby):
            route.take_in()
        for place, poller in enumerate(self._reference_pollers):
            for result in poller.results():
                self._reference_problems[place] = result if isinstance(result, Problem) else None
                if isinstance(result, Reference):
                    self._references[place] = result
                    self._join_references()

    def _join_references(self) -> None:
        first, last = (self._references[place] or Reference() for place in (0, -1))
        self.reference = replace(
            last, dimensions=first.dimensions, notices=tuple(dict.fromkeys(first.notices + last.notices))
        )
