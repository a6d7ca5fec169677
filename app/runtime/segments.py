"""Counts, keeps and exports segments of members for a desk."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from app.boards.session import Session
from app.export.saving import write_whole
from app.export.spreadsheets import as_id_list
from app.runtime.refusals import aside, refusable
from datasource.details.live import LiveSource
from datasource.details.reading import Details
from datasource.details.segments import ids_of, profile_of, record_export
from datasource.details.tables import Cancel
from indicators.details.members import MemberProfile, Segment
from indicators.language import _
from indicators.snapshot.snapshot import Snapshot
from widgets.kit.controls import Refusal

Result = TypeVar("Result")


class Segments:
    def __init__(self, session: Session) -> None:
        self._session = session

    def saved(self) -> Mapping[str, Segment]:
        return self._session.desk.segments

    def keep(self, name: str, segment: Segment | None) -> Refusal | None:
        return refusable(self._session.desk.keep_segment)(name, segment)

    async def count(
        self, snapshot: Snapshot, segment: Segment, *, by_tier: bool = False
    ) -> MemberProfile | Refusal:
        return await self._ask(snapshot, lambda details: profile_of(details, segment, by_tier=by_tier))

    async def export(self, snapshot: Snapshot, segment: Segment, name: str) -> int | Refusal:
        feed = self._session.board.feed

        def save(details: Details) -> int:
            self._session.guard_inputs(Path(name))
            # The demo's and a file's members are the user's own to take.
            if isinstance(source := self._session.details, LiveSource):
                record_export(feed.source.database or source.database, feed.decoding, segment)
            write_whole(Path(name), as_id_list(ids := ids_of(details, segment)), is_private=True)
            return len(ids)

        return await self._ask(snapshot, save)

    async def _ask(self, snapshot: Snapshot, job: Callable[[Details], Result]) -> Result | Refusal:
        if (answer := snapshot.details.get("members")) is None:
            return Refusal(_("No figures yet"))
        cancel = Cancel()

        def run() -> Result:
            with self._session.detail_loader.read("members", answer.ask, cancel) as details:
                return job(details)

        try:
            return await aside(run)
        except asyncio.CancelledError:
            cancel.set()
            raise
