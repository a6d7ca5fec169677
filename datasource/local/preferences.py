"""One person's watch list, snoozes, notes and catch-up."""

from collections.abc import Sequence
from dataclasses import replace

from datasource.feed.feed import Feed
from datasource.local.notebook import Notebook
from datasource.local.records import LocalRecords
from datasource.problem import Problem
from indicators.anomalies.follow_up import CatchUp, DeskState, Sighting, catch_up
from indicators.details.members import Segment
from indicators.model.contract import RouteName
from indicators.model.dimensions import Closure, Scope
from indicators.model.query import Query
from indicators.snapshot.snapshot import Snapshot, State

SNOOZE_MILLISECONDS = 3_600_000
_OFFLINE_MILLISECONDS = 120_000
_SAVE_MILLISECONDS = 60_000
_ONLY = ""


class Preferences:
    def __init__(
        self, feed: Feed, records: LocalRecords, *, shares_notes: bool = True, fault: Problem | None = None
    ) -> None:
        """A `fault` says why the records will not be kept."""
        self._feed, self._records, self._fault = feed, records, fault
        self._notebook = Notebook(records, feed.sql.notes if feed.sql and shares_notes else None)
        self._watched, self._snoozes = frozenset(records.all("watch", bool)), records.all("snooze", int)
        self._notifies = records.all("notifies", bool).get(_ONLY, True)
        self._sighting = records.all("sighting", Sighting).get(_ONLY)
        self._saved_at, self._saved = 0, records.all("filter", Scope)
        # As of the last `state`.
        self.awaits_notes, self.problem = False, ""
        self._catch_up: CatchUp | None = None
        if self.closures:
            feed.correct_calendar(self.closures)

    @property
    def closures(self) -> list[Closure]:
        """Those that were set in a window on order files, which have no table for them."""
        return self._records.all("closures", list[Closure]).get(_ONLY, [])

    def change_closures(self, added: Sequence[Closure], removed: Sequence[Closure]) -> None:
        self._keep("closures", _ONLY, [each for each in (*self.closures, *added) if each not in removed])
        self._feed.correct_calendar(self.closures)

    @property
    def remembered_scope(self) -> Scope:
        return self._records.all("scope", Scope).get(_ONLY, Scope())

    @property
    def remembered_window(self) -> tuple[bytes, str]:
        """Its geometry, as Qt saved it, and its page."""
        return self._records.all("window", tuple[bytes, str]).get(_ONLY, (b"", "overview"))

    @property
    def segments(self) -> dict[str, Segment]:
        return self._records.all("segment", Segment)

    @property
    def views(self) -> dict[str, Query]:
        return self._records.all("view", Query)

    def keep_segment(self, name: str, segment: Segment | None) -> None:
        self._keep("segment", name, segment)

    def keep_view(self, name: str, query: Query | None) -> None:
        self._keep("view", name, query)

    def keep_filter(self, name: str, scope: Scope | None) -> None:
        self._keep("filter", name, scope and replace(scope, hour=None))
        self._saved = self._records.all("filter", Scope)

    def remember_window(self, geometry: bytes, page: str) -> None:
        self._records.put("window", _ONLY, (geometry, page))

    def remember_scope(self, scope: Scope) -> None:
        self._catch_up = None
        self._records.put("scope", _ONLY, replace(scope, hour=None))

    def watch(self, store_id: str, is_watched: bool) -> None:
        self._records.put("watch", store_id, is_watched or None)
        self._watched = frozenset(self._records.all("watch", bool))

    def snooze(self, store_id: str, is_snoozed: bool) -> None:
        until = self._feed.clock.now() + SNOOZE_MILLISECONDS
        self._records.put("snooze", store_id, until if is_snoozed else None)
        self._snoozes = self._records.all("snooze", int)

    def set_notifying(self, notifies: bool) -> None:
        self._records.put("notifies", _ONLY, notifies)
        self._notifies = notifies

    def mark(self, snapshot: Snapshot, store_id: str, text: str, is_handled: bool) -> None:
        if self._fault and not self._notebook.can_share:
            raise self._fault
        kind = _flags(snapshot).get(store_id, "")
        self._notebook.write(
            snapshot.day, store_id, kind, text, self._feed.clock.now(), is_handled=is_handled
        )

    def dismiss_catch_up(self) -> None:
        self._catch_up = None

    def state(self, snapshot: Snapshot, *, is_attended: bool) -> DeskState:
        status, sql, self.problem = snapshot.status, self._feed.sql, ""
        try:
            if snapshot.figures:
                self._notebook.exchange(snapshot.day, snapshot.scope.store)
            can_answer = bool(snapshot.figures and sql and sql.reference and not sql.tables.health.problem)
            self.awaits_notes = can_answer and not self._notebook.has_answered
            if is_attended and not self.awaits_notes and status.state in (State.LIVE, State.CLOSED):
                self._sight(snapshot)
        except Problem as problem:
            self.awaits_notes, self.problem = False, str(problem)
        return DeskState(
            self._watched,
            {
                store: until
                for store, until in self._snoozes.items()
                if until > status.now and (snapshot.is_today or status.route is RouteName.FILE)
            },
            self._notebook.latest(snapshot.day),
            self._notebook.can_share,
            self._catch_up if snapshot.is_today else None,
            self._notifies,
            self._notebook.log(snapshot.scope.store),
            self._saved,
        )

    def close(self) -> None:
        self._records.close()

    def _keep(self, kind: str, name: str, value: object) -> None:
        """None deletes it."""
        if self._fault:
            raise self._fault
        self._records.put(kind, name, value or None)

    def _sight(self, snapshot: Snapshot) -> None:
        figures, scope, now, before = snapshot.figures, snapshot.scope, snapshot.status.now, self._sighting
        if (
            not snapshot.is_today
            or snapshot.query.period != "day"
            or snapshot.query.is_rewound
            or scope != Scope(scope.region, scope.channel)
        ):
            # Looking at another period is not being offline.
            self._sighting = None
            return
        if not (figures and figures.headline and figures.stores) or figures.stores.unjudged == "loading":
            return
        self._sighting = Sighting(
            now, snapshot.day, scope.region, scope.channel, figures.headline.amount, _flags(snapshot)
        )
        if before and before.day != snapshot.day:
            self._catch_up = None
        elif before and now - before.at >= _OFFLINE_MILLISECONDS:
            self._catch_up = catch_up(before, self._sighting, self._notebook.latest(snapshot.day))
        if now - self._saved_at >= _SAVE_MILLISECONDS or not before or before.flags != self._sighting.flags:
            self._saved_at = now
            self._records.put("sighting", _ONLY, self._sighting)


def _flags(snapshot: Snapshot) -> dict[str, str]:
    stores = snapshot.figures.stores if snapshot.figures else None
    return {stores.roster[number].id: flag.kind for number, flag in stores.flags.items()} if stores else {}
