"""A process's windows report in to the fleet's list of screens."""

import asyncio
import getpass
import os
import socket
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version

from filelock import BaseFileLock, FileLock, Timeout

from app.host.paths import log_folder
from datasource.decode.values import LONGEST_ID
from datasource.feed.feed import Feed
from indicators.snapshot.screens import Screen
from indicators.snapshot.snapshot import Snapshot, State

_MOST_ALIKE = 50
_GOODBYE_SECONDS = 1


class Presence:
    def __init__(self, *, is_wall: bool) -> None:
        usual = f"{socket.gethostname()} {'wall' if is_wall else getpass.getuser()}"
        self._name, self._lock = _claim((os.environ.get("SALESDECK_SCREEN_NAME") or usual)[: LONGEST_ID - 8])
        self._is_wall, self._version = is_wall, version("salesdeck")[:32]
        self._screens: Sequence[Screen] = ()

    def tell(self, feed: Feed, snapshots: Sequence[Snapshot | None]) -> None:
        """Of each window, or None for one whose monitor is unplugged."""
        self._screens = [
            self._screen(f"{self._name}/{number}" if number > 1 else self._name, each)
            for number, each in enumerate(snapshots, 1)
        ]
        if feed.sql:
            feed.sql.screens.tell(self._screens)

    async def leave(self, feed: Feed) -> None:
        """So that a desk which was closed is not taken for one that died."""
        if feed.sql and self._screens:
            feed.sql.screens.tell([replace(each, state="off") for each in self._screens])
            with suppress(TimeoutError):
                async with asyncio.timeout(_GOODBYE_SECONDS):
                    while feed.sql.screens.is_behind:  # noqa: ASYNC110
                        await asyncio.sleep(0.02)

    def _screen(self, name: str, snapshot: Snapshot | None) -> Screen:
        if snapshot is None:
            return Screen(name, self._version, self._is_wall, "off")
        status, headline = snapshot.status, snapshot.figures.headline if snapshot.figures else None
        view = repr((snapshot.period, snapshot.scope, snapshot.business.headline))
        return Screen(
            name,
            self._version,
            self._is_wall,
            "doubt" if status.doubt and status.state is not State.STALE else status.state.value,
            status.route and status.route.value,
            status.pin.link.value if status.pin and status.pin.by == "screen" else None,
            headline.amount if headline and abs(headline.amount) < 2**63 else None,
            f"{zlib.crc32(view.encode()):08x}",
        )


def _claim(name: str) -> tuple[str, BaseFileLock | None]:
    """A second process of that name gets a number. The lock ends with its process, so a restart keeps it."""
    for number in range(1, _MOST_ALIKE):
        try:
            lock = FileLock(
                log_folder().parent / "screens" / f"{zlib.crc32(name.encode()):08x}-{number}.lock"
            )
            lock.acquire(blocking=False)
        except Timeout:
            continue
        except OSError:
            break
        return f"{name} #{number}" if number > 1 else name, lock
    return name, None
