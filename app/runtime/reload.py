"""Applies changed settings to a running window. Bad ones are refused, and the old kept."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from pathlib import Path

from app.boards.session import Session
from app.runtime.threads import in_thread
from app.settings.passwords import late_answers
from datasource.problem import Problem
from indicators.language import _
from indicators.snapshot.snapshot import State

log = logging.getLogger(__name__)

_LOOK_SECONDS = 1


class Reloader:
    """It runs the session's feed, and every later one that takes its place."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._running = AsyncExitStack()
        self._retired = AsyncExitStack()

    async def __aenter__(self) -> "Reloader":
        await self._running.enter_async_context(self.session.running())
        return self

    async def __aexit__(self, *_failure: object) -> None:
        await self._retired.aclose()
        await self._running.aclose()

    async def watch(self, apply: Callable[[Session], None]) -> None:
        """It never returns."""
        tried = None if self.session.is_behind else _stamps(self.session.inputs)
        while True:
            seen = _stamps(self.session.inputs)
            await asyncio.sleep(_LOOK_SECONDS)
            # An editor may save in several steps, so a change must stand for one look. A refusal is tried
            # again only after another change.
            if (
                (reopen := self.session.reopen) is None
                or seen == tried
                or seen != _stamps(self.session.inputs)
            ):
                continue
            tried = seen
            try:
                if await self._take_over(await in_thread(reopen), tried):
                    log.info("The changed settings were applied.")
                    self.session.notice, tried = "", _stamps(self.session.inputs)
                    apply(self.session)
                    await self._retired.aclose()
            except Problem as problem:
                log.warning("The changed settings were refused: %s", problem)
                self.session.refuse_settings(problem)

    async def _take_over(self, new: Session, tried: object) -> bool:
        """False if the files changed again meanwhile."""
        old = self.session
        if (
            new.board.feed.source == old.board.feed.source
            and new.board.feed.memory.is_kept == old.board.feed.memory.is_kept
        ):
            new.board, new.desk, new.is_attended = old.board, old.desk, old.is_attended
            self.session = new
            return True
        new.is_attended, new.board.query = old.is_attended, old.board.query
        async with AsyncExitStack() as trial:
            await trial.enter_async_context(new.running())
            while not self._is_ready(new):
                await asyncio.sleep(0.2)
                if _stamps(old.inputs) != tried:
                    return False
            self.session, self._retired, self._running = new, self._running, trial.pop_all()
        return True

    def _is_ready(self, new: Session) -> bool:
        """A working board is given up only for another that works."""
        status = new.snapshot().status
        is_old_working = self.session.snapshot().status.state is not State.LOADING
        if status.state in (State.LIVE, State.CLOSED) or (status.is_settled and not is_old_working):
            return True
        if status.is_settled and status.is_misconfigured:
            raise Problem(status.problems[0])
        if status.is_settled:
            why = status.problems[0] if status.problems else ""
            self.session.notice = _(
                "The changed settings will apply once their source is live. {why}", why=why
            )
        return False


def _stamps(paths: Sequence[Path]) -> list[object]:
    """A keyring that has been unlocked is a change too."""
    stamps: list[object] = [late_answers()]
    for path in paths:
        try:
            found = path.stat()
            stamps.append((found.st_mtime_ns, found.st_size))
        except OSError:
            stamps.append(None)
    return stamps
