"""One source's cache folder: private to the user, and never left with half a file."""

import hashlib
import logging
import os
import tempfile
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from datasource.connections.source import Source
from datasource.local.cache.formats import VERSION

log = logging.getLogger(__name__)

_KEEP_UNUSED_SECONDS = 15 * 86_400
Item = TypeVar("Item")


class CacheFolder:
    """A cache that cannot be read or written costs only speed, so faults are logged and passed over."""

    def __init__(self, root: Path, source: Source) -> None:
        kafka, database, calendar = source.kafka, source.database, source.business.calendar
        self.kept_attributes = source.business.hierarchy
        # The account is part of it, since grants decide what was read.
        identity = (
            VERSION,
            kafka and (kafka.bootstrap_servers, kafka.username),
            database and (database.address, database.url.username),
        )
        names = sorted((name, repr(each)) for name, each in source.naming.renamed.items())
        names += [(each.name, each.kind.value) for each in source.naming.summed]
        names += [("region", source.naming.region)] if source.naming.region else []
        self.path = (
            root
            / hashlib.sha256(
                repr(
                    (identity, names, source.naming.zones, str(calendar.zone), calendar.cutoff_hour)
                ).encode()
            ).hexdigest()[:16]
        )

    def read(self, name: str, parse: Callable[[bytes], Item]) -> Item | None:
        path = self.path / name
        try:
            item = parse(path.read_bytes())
            os.utime(path)
        except FileNotFoundError:
            return None
        except (OSError, ValueError) as error:
            log.warning("The cached %s cannot be read (%s), and will be rebuilt.", name, error)
            return None
        return item

    def write(self, name: str, data: bytes) -> None:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.mkdir(mode=0o700, exist_ok=True)
            handle, part = tempfile.mkstemp(".part", dir=self.path)
            try:
                with os.fdopen(handle, "wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(handle)
                Path(part).replace(self.path / name)
            finally:
                # On a full disk, half a file would take the last of the room.
                Path(part).unlink(missing_ok=True)
        except OSError as error:
            log.warning("The cache cannot be written: %s", error)

    def names(self) -> set[str]:
        try:
            return {each.name for each in self.path.iterdir()}
        except OSError:
            return set()

    def remove(self, names: Iterable[str]) -> None:
        for name in names:
            with suppress(OSError):
                (self.path / name).unlink()

    def prune(self, in_use: Collection[str] = ()) -> None:
        """Also the folders of other settings, and of earlier formats."""
        with suppress(OSError):
            files = self.path.parent.glob("?" * len(self.path.name) + "/*")
            for path in (each for each in files if each.name not in in_use):
                unused = time.time() - path.stat().st_mtime
                if unused > (3600 if path.suffix == ".part" else _KEEP_UNUSED_SECONDS):
                    path.unlink()
