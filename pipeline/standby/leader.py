"""What the one copy of the standby job that holds the lease does, a step at a time."""

import logging
import socket
from collections.abc import Sequence
from datetime import date

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from datasource.connections.source import Source
from datasource.feed.feed import Feed
from datasource.fleet.switch_table import SKIPPED_LINES, Conflict, SwitchChange, SwitchTable
from datasource.problem import Problem
from datasource.sql.discovery import Discovery
from indicators.model.contract import Link
from indicators.snapshot.sources import JobState, Switch
from pipeline.scan.order_system import OrderSystem
from pipeline.scan.reader import describe_skipped
from pipeline.schema.result_writer import ResultWriter
from pipeline.schema.tables import ResultSchema
from pipeline.standby.details import DetailScanner
from pipeline.standby.duty import Decision, Duty, PrimaryView
from pipeline.standby.shift import Shift

log = logging.getLogger(__name__)

_STATUS_EVERY_SECONDS = 2
_LONGEST_DETAIL = 1000


def find_switch(connection: sa.Connection, source: Source) -> SwitchTable:
    assert source.switch_database is not None
    table = SwitchTable.find(Discovery(connection, source.switch_database, source.naming))
    if table is None or table.job is None:
        raise Problem(
            f"The {source.switch_database.label} lacks the standby job's tables: run `salesdeck schema`."
        )
    return table


class Leader:
    def __init__(
        self, connection: sa.Connection, feed: Feed, systems: Sequence[OrderSystem], every: float
    ) -> None:
        assert feed.source.switch_database is not None
        self._connection, self._feed, self._systems, self._every = connection, feed, systems, every
        self._schema = ResultSchema(
            connection.dialect.name, feed.source.naming, [Link.STANDBY], has_orders=True
        )
        self._writer, self._duty = ResultWriter(self._schema, Link.STANDBY), Duty(feed.source.rules)
        self._switch_table = find_switch(connection, feed.source)
        self._writer.forget_absent(connection)
        self._database = feed.source.switch_database
        self.shift: Shift | None = None
        self._details: DetailScanner | None = None
        self._write_fault: str | None = None
        self._said: tuple[JobState, str] | None = None
        self._said_at = float("-inf")

    def step(self, primary: PrimaryView, stopped_on: date) -> None:
        clock, source = self._feed.clock, self._feed.source
        switch = self._switch_table.read(self._connection) or Switch()
        self._connection.commit()
        is_warm = bool(self.shift and self.shift.is_warm)
        decision = self._duty.decide(
            primary, switch, is_warm=is_warm, now=clock.now(), elapsed=clock.elapsed()
        )
        if not decision.scans:
            self.stop()
        elif self.shift is None:
            self.shift = Shift(self._systems, self._writer, source.business, clock, stopped_on, self._every)
        if decision.is_master is not None:
            self._set_master(decision.is_master, decision.reason, switch)
        elif (
            not switch.is_master
            and primary.dispute is not None
            and bool(primary.dispute) != switch.is_disputed
        ):
            self._switch_table.mark_disputed(self._connection, bool(primary.dispute))
        self._report(decision, primary.dispute)
        if self.shift:
            self._write(self.shift)
        if self.shift and self.shift.is_warm and self._details is None:
            self._details = DetailScanner(
                self._systems,
                self._database,
                self._writer,
                source.business,
                clock,
                self.shift.first_day,
                self._every,
            )
        if self._details and self._details.has_work:
            self._details.write_some(self._connection)

    @property
    def has_work(self) -> bool:
        return not self._write_fault and any(each and each.has_work for each in (self.shift, self._details))

    def stop(self) -> None:
        if self._details:
            self._details.stop()
            self._details = None
        if self.shift:
            self.shift.stop()
            self.shift = self._write_fault = None

    def resign(self) -> None:
        self.stop()
        self._connection.execute(self._schema.job.delete())
        self._connection.commit()

    def _write(self, shift: Shift) -> None:
        """A failure is reported and tried again. Starting over would only hide it behind "starting"."""
        try:
            shift.step(self._connection)
            self._write_fault = None
        except DBAPIError as error:
            if error.connection_invalidated:
                raise
            self._connection.rollback()
            self._write_fault = f"The standby's tables cannot be written. {self._database.explain(error)}"

    def _set_master(self, is_master: bool, reason: str, switch: Switch) -> None:
        change = SwitchChange(
            is_master, False, f"standby job on {socket.gethostname()}", reason, self._feed.clock.now()
        )
        try:
            self._switch_table.change(self._connection, switch, change)
            log.info("Set is_master to %d. %s", is_master, reason)
        except Conflict:
            log.info("An operator changed the switch first.")

    def _report(self, decision: Decision, dispute: str | None) -> None:
        state = (
            JobState.COLD
            if self.shift is None
            else JobState.WARM
            if self.shift.is_warm
            else JobState.STARTING
        )
        faults = [*filter(None, [self._write_fault]), *(self.shift.problems if self.shift else [])]
        skipped = self.shift.skipped if self.shift else []
        faults += [self._details.problem] if self._details and self._details.problem else []
        if self.shift and dispute:
            faults.insert(0, f"The primary disagrees: {dispute}.")
        detail = " ".join([decision.reason, *faults, describe_skipped(skipped)]).rstrip()[:_LONGEST_DETAIL]
        # Countdowns differ only in their digits, and are not news.
        gist = (state, "".join(each for each in detail if not each.isdigit()))
        elapsed, table = self._feed.clock.elapsed(), self._schema.job
        if gist != self._said:
            log.info("%s: %s", state.as_told(is_faulty=bool(faults)).capitalize(), detail)
        elif elapsed - self._said_at < _STATUS_EVERY_SECONDS:
            return
        self._said, self._said_at = gist, elapsed
        # A table from an earlier release has no column for the count.
        has_count = self._switch_table.job and SKIPPED_LINES in self._switch_table.job.columns
        count = {SKIPPED_LINES: sum(each.lines for each in skipped)} if has_count else {}
        self._connection.execute(table.delete())
        self._connection.execute(
            table.insert().values(
                id=1,
                state=state.value,
                is_faulty=bool(faults),
                detail=detail,
                host=socket.gethostname(),
                seen_at=self._feed.clock.now(),
                details_from=self.shift.first_day if self.shift else None,
                details_at=self._details.as_of if self._details else None,
                **count,
            )
        )
        self._connection.commit()
