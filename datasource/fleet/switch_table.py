"""Reads and changes the fleet's switch.

A change names the state that it was decided on, and fails if that has gone.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from datasource.connections.database import is_not_granted
from datasource.problem import Problem
from datasource.sql.discovery import Discovery, FoundTable
from indicators.language import _
from indicators.model.doubts import Acceptance
from indicators.snapshot.sources import JobState, JobStatus, LogEntry, Switch, position

SWITCH_TABLE, LOG_TABLE, JOB_TABLE = "link_switch", "link_switch_log", "standby_job"
SWITCH_FIELDS = (
    "is_master",
    "pinned",
    "version",
    "changed_by",
    "reason",
    "changed_at",
    "warm_until",
    "is_disputed",
    "accepted_at",
    "accepted_sales",
    "accepted_by",
    "accepted_reason",
)
LONGEST_REASON = 1000
_LOG_FIELDS = (
    "version",
    "changed_at",
    "changed_by",
    "is_master",
    "pinned",
    "reason",
    "was_master",
    "was_pinned",
)
SKIPPED_LINES = "skipped_lines"
_JOB_FIELDS = ("state", "detail", "host", "seen_at", "is_faulty", SKIPPED_LINES)
_LOG_ENTRIES = 30
_FLAGS = ("is_master", "pinned", "is_disputed")
# How a column may spell true and false. The last is a BIT(1).
_SPELLINGS = (
    ("1", "0"),
    ("true", "false"),
    ("y", "n"),
    ("yes", "no"),
    ("on", "off"),
    ("b'\\x01'", "b'\\x00'"),
)
_TRUE, _FALSE = zip(*_SPELLINGS, strict=True)


class Conflict(Problem):
    """Someone else changed the switch first."""


@dataclass(frozen=True)
class SwitchChange:
    is_master: bool
    pinned: bool
    by: str
    reason: str
    at: int


@dataclass(frozen=True)
class SwitchTable:
    """A site's own switch may have nothing but `is_master`, and no log."""

    switch: FoundTable
    log: FoundTable | None
    job: FoundTable | None

    @classmethod
    def find(cls, discovery: Discovery, *, with_records: bool = True) -> "SwitchTable | None":
        switch = discovery.find(SWITCH_TABLE, SWITCH_FIELDS, SWITCH_FIELDS[:1])
        if switch is None or not with_records:
            return cls(switch, None, None) if switch else None
        return cls(
            switch,
            discovery.find(LOG_TABLE, _LOG_FIELDS, ()),
            discovery.find(JOB_TABLE, _JOB_FIELDS, _JOB_FIELDS[:-1]),
        )

    @cached_property
    def _rows(self) -> sa.Select[Any]:
        return self.switch.select(SWITCH_FIELDS).limit(2)

    def read(self, connection: sa.Connection, *, lock: bool = False) -> Switch | None:
        rows = connection.execute(self._rows.with_for_update() if lock else self._rows).all()
        if not rows:
            return None
        is_master, pinned, version, by, reason, at, warm_until, is_disputed, *accepted = tuple[Any, ...](
            rows[0]
        )
        if len(rows) > 1 or str(is_master).lower() not in _TRUE + _FALSE:
            raise Problem(
                _("Table {name} must hold one row whose is_master is 0 or 1.", name=self.switch.name)
            )
        at = at if isinstance(at, int) else None
        return Switch(
            _is_true(is_master),
            _is_true(pinned),
            version or 0,
            by or "",
            reason or "",
            at,
            warm_until,
            _is_true(is_disputed),
            can_pin="pinned" in self.switch.columns,
            acceptance=None
            if None in accepted[:2]
            else Acceptance(*accepted[:2], *(each or "" for each in accepted[2:])),
        )

    def read_job(self, connection: sa.Connection) -> JobStatus | None:
        row: Any = connection.execute(self.job.select(_JOB_FIELDS).limit(1)).first() if self.job else None
        if not row or row[0] not in list(JobState):
            return None
        state, detail, host, seen_at, is_faulty, skipped = row
        told = JobState(state).as_told(is_faulty=bool(is_faulty))
        return JobStatus(told, detail, host, seen_at, bool(is_faulty), skipped or 0)

    def read_log(self, connection: sa.Connection) -> tuple[LogEntry, ...]:
        return tuple(
            LogEntry(at, by, _("All screens {pinned}", pinned=position(is_master, pinned)), reason)
            for _version, at, by, is_master, pinned, reason, *_before in self._log_rows(
                connection, _LOG_ENTRIES
            )
        )

    def before_last_change(self, connection: sa.Connection, current: Switch) -> Switch:
        for *_when_and_who, is_master, pinned, _reason, was_master, was_pinned in self._log_rows(
            connection, 1
        ):
            if is_master == current.is_master and (
                pinned == current.pinned or "pinned" not in self.switch.columns
            ):
                return Switch(bool(was_master), bool(was_pinned))
        raise Problem(_("There is no logged switch to undo."))

    def check_permission(self, connection: sa.Connection) -> None:
        self._update(connection, {"is_master": self.switch.columns["is_master"]}, sa.false())

    @property
    def can_undo(self) -> bool:
        return self.log is not None and {"version", "was_master"} <= self.log.columns.keys()

    def change(self, connection: sa.Connection, expected: Switch, change: SwitchChange) -> Switch:
        """Commits, and returns the row as read back afterwards."""
        self.check_permission(connection)
        current = self.read(connection, lock=True)
        if current is None:
            raise Problem(_("Table {name} has no row: run `salesdeck schema`.", name=self.switch.name))
        if (current.is_master, current.pinned, current.version) != (
            expected.is_master,
            expected.pinned,
            expected.version,
        ):
            connection.rollback()
            who = (
                _(" by {changed_by} ({reason})", changed_by=current.changed_by, reason=current.reason)
                if current.version != expected.version
                else ""
            )
            raise Conflict(
                _(
                    "Nothing was changed: meanwhile the fleet was set to {pinned}{who}.",
                    pinned=position(current.is_master, current.pinned),
                    who=who,
                )
            )
        row: dict[str, Any] = {
            "version": current.version + 1,
            "is_master": int(change.is_master),
            "pinned": int(change.pinned and current.can_pin),
        }
        row |= {"changed_by": change.by[:255], "reason": change.reason, "changed_at": change.at}
        if self.log and "version" in self.log.columns:
            # A site's own switch keeps no version, so the log must be asked for the next.
            last = self._log_rows(connection, 1)
            row["version"] = max(current.version, last[0][0] if last else 0) + 1
        flags = self._spell(connection, is_master=change.is_master, pinned=change.pinned, is_disputed=False)
        self._update(connection, row | flags | {"warm_until": None}, sa.true())
        if self.log:
            entry = row | {"was_master": int(current.is_master), "was_pinned": int(current.pinned)}
            self._write(connection, self.log, self.log.writable.insert().values(self.log.spelled(entry)))
        connection.commit()
        return self.read(connection) or current

    def keep_warm(self, connection: sa.Connection, until: int | None) -> None:
        if "warm_until" not in self.switch.columns:
            raise Problem(
                _(
                    "Table {name} has no column warm_until, so the standby cannot be warmed from here.",
                    name=self.switch.name,
                )
            )
        self._update(connection, {"warm_until": until}, sa.true())
        connection.commit()

    @property
    def can_accept(self) -> bool:
        return {"accepted_at", "accepted_sales"} <= self.switch.columns.keys()

    def accept(self, connection: sa.Connection, acceptance: Acceptance) -> None:
        row = {"accepted_at": acceptance.at, "accepted_sales": acceptance.sales}
        self._update(
            connection,
            row | {"accepted_by": acceptance.by[:255], "accepted_reason": acceptance.reason},
            sa.true(),
        )
        connection.commit()

    def mark_disputed(self, connection: sa.Connection, is_disputed: bool) -> None:
        if "is_disputed" in self.switch.columns:
            flags = self._spell(connection, is_master=False, is_disputed=is_disputed)
            self._update(connection, flags, self.switch.columns["is_master"] == flags["is_master"])
            connection.commit()

    def _spell(self, connection: sa.Connection, **flags: bool) -> dict[str, Any]:
        """Each flag in the words that its column now uses, since the site's own views compare with them."""
        row = connection.execute(self.switch.select(_FLAGS).limit(1)).one()
        held = dict(zip(_FLAGS, row, strict=True))
        for name in self.switch.textual.intersection(_FLAGS):
            held[name] = held[name] or held["is_master"]
        return {name: _spelled_like(held[name], flag) for name, flag in flags.items()}

    def _log_rows(self, connection: sa.Connection, count: int) -> list[tuple[Any, ...]]:
        if self.log is None or "version" not in self.log.columns:
            return []
        newest_first = self.log.select(_LOG_FIELDS).order_by(self.log.columns["version"].desc())
        return [tuple(row) for row in connection.execute(newest_first.limit(count))]

    def _update(
        self, connection: sa.Connection, values: dict[str, Any], where: sa.ColumnElement[bool]
    ) -> None:
        self._write(
            connection,
            self.switch,
            self.switch.writable.update()
            .where(where, *self.switch.conditions)
            .values(self.switch.spelled(values)),
        )

    @staticmethod
    def _write(connection: sa.Connection, table: FoundTable, statement: sa.Update | sa.Insert) -> None:
        try:
            connection.execute(statement)
        except DBAPIError as error:
            if not is_not_granted(error):
                raise
            connection.rollback()
            account = connection.engine.url.username
            raise Problem(
                _(
                    "Account {account!r} may not write table {name}, so nothing was changed.",
                    account=account,
                    name=table.name,
                )
            ) from None


def _is_true(value: object) -> bool:
    return str(value).lower() in _TRUE


def _spelled_like(sample: object, flag: bool) -> str | int:
    words = next((each for each in _SPELLINGS if str(sample).lower() in each), None)
    if not isinstance(sample, str) or words is None:
        return int(flag)
    word = words[0] if flag else words[1]
    return word.upper() if sample.isupper() else word.title() if sample.istitle() else word
