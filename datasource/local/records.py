"""Small records that must outlive a run, in one SQLite file. Several windows may share it."""

import errno
import logging
import os
import sqlite3
import time
from pathlib import Path
from typing import TypeVar

import msgspec

from datasource.problem import Problem
from indicators.language import _

log = logging.getLogger(__name__)

FORMAT = 1

Record = TypeVar("Record")


class _DamagedError(Problem):
    pass


class NoRoom(Problem):
    """The disk is full, or fails as a full one does."""


class LocalRecords:
    def __init__(self, path: Path | None, *, is_exclusive: bool = False) -> None:
        """With no path they last as long as the process. An exclusive file is refused to a second process."""
        self._path = path
        # Where a damaged file was put, if there was one.
        self.set_aside: Path | None = None
        try:
            self._open(is_exclusive)
        except _DamagedError:
            assert path is not None
            self.set_aside = path.with_name(f"{path.name}.damaged-{time.strftime('%Y%m%d-%H%M%S')}")
            try:
                path.replace(self.set_aside)
            except OSError as error:
                raise self._problem(error) from None
            log.warning("%s was damaged, and was set aside as %s.", path, self.set_aside.name)
            self._open(is_exclusive)

    def all(self, kind: str, shape: type[Record]) -> dict[str, Record]:
        """A record that cannot be read is left in the file."""
        found = {}
        for key, value in self._run("SELECT key, value FROM record WHERE kind = ?", kind):
            try:
                found[key] = msgspec.json.decode(value, type=shape)
            except (msgspec.DecodeError, TypeError):
                log.warning("A record of kind %r in %s is damaged, and was skipped.", kind, self._path)
        return found

    def put(self, kind: str, key: str, value: object) -> None:
        """None drops the record."""
        if value is None:
            self._run("DELETE FROM record WHERE kind = ? AND key = ?", kind, key)
        else:
            # Text that has a rounded amount in it is a subclass of `str`, which msgspec does not know.
            text = msgspec.json.encode(value, enc_hook=str.__str__).decode()
            self._run("INSERT OR REPLACE INTO record VALUES (?, ?, ?)", kind, key, text)

    def close(self) -> None:
        self._database.close()

    def _open(self, is_exclusive: bool) -> None:
        try:
            if path := self._path:
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
            self._database = sqlite3.connect(path or ":memory:", timeout=1, isolation_level=None)
        except (OSError, sqlite3.Error) as error:
            raise self._problem(error) from None
        try:
            self._prepare(is_exclusive)
        except Problem:
            self.close()
            raise

    def _prepare(self, is_exclusive: bool) -> None:
        if is_exclusive:
            self._run("PRAGMA locking_mode = EXCLUSIVE")
            self._run("BEGIN EXCLUSIVE")
            self._run("COMMIT")
        if (version := self._run("PRAGMA user_version")[0][0]) > FORMAT:
            raise Problem(_("{path} was written by a newer Salesdeck.", path=self._path))
        if self._run("PRAGMA quick_check(1)")[0][0] != "ok":
            raise _DamagedError(_("{path} is damaged.", path=self._path))
        self._run(
            "CREATE TABLE IF NOT EXISTS record (kind TEXT, key TEXT, value TEXT, PRIMARY KEY (kind, key))"
        )
        # Opening writes nothing to a file that is up to date, so it can be read on a full disk.
        if version < FORMAT:
            self._run(f"PRAGMA user_version = {FORMAT}")

    def _run(self, statement: str, *values: str) -> list[sqlite3.Row]:
        try:
            return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise self._problem(error) from None

    def _problem(self, error: Exception) -> Problem:
        code = getattr(error, "sqlite_errorcode", None)
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return _DamagedError(_("{path} is damaged.", path=self._path))
        if code == sqlite3.SQLITE_BUSY:
            return Problem(_("Another Salesdeck process is using {path}.", path=self._path))
        # The low byte of SQLite's code is its kind.
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or (
            (code or 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
        )
        return (NoRoom if is_full else Problem)(
            _("Cannot use {path}: {error}.", path=self._path, error=getattr(error, "strerror", None) or error)
        )
