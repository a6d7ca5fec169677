"""What has been sent. Whatever the disk refuses is held in memory, and written when it has room."""

import logging
import time
from pathlib import Path
from typing import TypeVar

from datasource.local.records import LocalRecords, NoRoom
from datasource.problem import Problem

log = logging.getLogger(__name__)

_RETRY_SECONDS = 2

Record = TypeVar("Record")


class AlertRecords:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._file: LocalRecords | None = None
        # By kind and key. None is a record to be dropped.
        self._unwritten: dict[tuple[str, str], object] = {}
        self._failed_at: float | None = None
        try:
            self._opened()
        except NoRoom as problem:
            # Only a new file needs room to be opened, so no record is missed.
            self._fail(problem)

    def all(self, kind: str, shape: type[Record]) -> dict[str, Record]:
        """For reading at the start: later, the file may have fallen behind."""
        return self._file.all(kind, shape) if self._file else {}

    def put(self, kind: str, key: str, value: object) -> None:
        """None drops the record."""
        self._unwritten[kind, key] = value
        self._write()

    def catch_up(self) -> None:
        if self._failed_at is not None and time.monotonic() - self._failed_at >= _RETRY_SECONDS:
            self._write()

    def close(self) -> None:
        self._write()
        if self._unwritten:
            log.error("Some of what was sent could not be recorded, and may be sent again at the next start.")
        if self._file:
            self._file.close()

    def _opened(self) -> LocalRecords:
        self._file = self._file or LocalRecords(self._path, is_exclusive=True)
        return self._file

    def _write(self) -> None:
        try:
            file = self._opened()
            for (kind, key), value in list(self._unwritten.items()):
                file.put(kind, key, value)
                del self._unwritten[kind, key]
        except Problem as problem:
            self._fail(problem)
        else:
            if self._failed_at is not None:
                log.info("The disk has room again, and all that was sent is now recorded.")
            self._failed_at = None

    def _fail(self, problem: Problem) -> None:
        if self._failed_at is None:
            log.error("What is sent cannot be recorded until the disk has room. Alerts go on. %s", problem)
        self._failed_at = time.monotonic()
