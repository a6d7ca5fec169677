"""Counts, keeps and exports segments of members for a desk."""

import asyncio
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from app.export.saving import write_whole
from app.export.spreadsheets import as_id_list
from app.runtime.refusals import aside, refusable
from app.runtime.session import Session
from datasource.details.segments import ids_of, profile_of, record_export
from datasource.details.tables import DetailTables
from datasource.problem import Problem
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
        return await self._ask(snapshot, lambda tables: profile_of(tables, segment, by_tier=by_tier))

    async def export(self, snapshot: Snapshot, segment: Segment, name: str) -> int | Refusal:
        feed = self._session.board.feed

        def save(tables: DetailTables) -> int:
            self._session.guard_inputs(Path(name))
            # The demo's and a file's members are the user's own to take.
            if (
                database := feed.source.database or self._session.details.database
            ) and not database.is_embedded:
                record_export(database, feed.decoding, segment)
            write_whole(Path(name), as_id_list(ids := ids_of(tables, segment)), is_private=True)
            return len(ids)

        return await self._ask(snapshot, save)

    async def _ask(self, snapshot: Snapshot, job: Callable[[DetailTables], Result]) -> Result | Refusal:
        detail_loader = self._session.detail_loader
        if (answer := snapshot.details.get("members")) is None:
            return Refusal(_("No figures yet"))
        try:
            detail_connection = detail_loader.detail_connection()
        except Problem as problem:
            return Refusal(str(problem))

        def run() -> Result:
            with detail_loader.tables(detail_connection, "members", answer.ask) as tables:
                return job(tables)

        try:
            return await aside(run)
        except asyncio.CancelledError:
            detail_connection.cancel()
            raise
