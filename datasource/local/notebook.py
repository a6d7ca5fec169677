"""Notes on stores. Each is saved on this computer first, then shared whenever the database allows."""

import getpass
import uuid
from dataclasses import replace
from datetime import date

from datasource.fleet.note_exchange import NoteExchange
from datasource.local.records import LocalRecords
from datasource.problem import Problem
from indicators.anomalies.follow_up import LONGEST_NOTE, Note
from indicators.language import _

_KIND = "note"


class Notebook:
    def __init__(self, records: LocalRecords, exchange: NoteExchange | None) -> None:
        self._records, self._exchange = records, exchange
        self._own = records.all(_KIND, Note)
        self._shared: tuple[Note, ...] = ()
        self._refused: set[str] = set()
        self._has_table = exchange is not None
        self.has_answered = exchange is None

    @property
    def can_share(self) -> bool:
        return self._has_table and not self._refused

    def write(self, day: date, store_id: str, flag: str, text: str, now: int, *, is_handled: bool) -> None:
        text = " ".join(text.split())
        if len(text) > LONGEST_NOTE:
            raise Problem(_("A note can have at most {longest_note} characters.", longest_note=LONGEST_NOTE))
        # It answers the note on screen, so it must come after that one whatever the clocks say.
        last = self.latest(day).get(store_id)
        at = max(now, last.at + 1) if last else now
        self._keep(
            Note(uuid.uuid4().hex, day, store_id, flag, is_handled, text, getpass.getuser(), at, False)
        )

    def exchange(self, day: date, store_id: str | None) -> None:
        if self._exchange is None:
            return
        for result in self._exchange.poller.results():
            self.has_answered = True
            if not isinstance(result, Problem):
                self._shared, self._has_table = result.notes, result.has_table
                self._refused |= result.refused
                for note_id in result.shared:
                    self._keep(replace(self._own[note_id], is_shared=True))
        waiting = [each for each in self._own.values() if not each.is_shared and each.id not in self._refused]
        self._exchange.demand(day, store_id, waiting)

    def latest(self, day: date) -> dict[str, Note]:
        notes = [each for each in (*self._own.values(), *self._shared) if each.day == day]
        return {each.store_id: each for each in sorted(notes, key=lambda each: (each.at, each.id))}

    def log(self, store_id: str | None) -> tuple[Note, ...]:
        notes = {each.id: each for each in (*self._own.values(), *self._shared) if each.store_id == store_id}
        return tuple(sorted(notes.values(), key=lambda each: (each.at, each.id), reverse=True))

    def _keep(self, note: Note) -> None:
        self._records.put(_KIND, note.id, note)
        self._own[note.id] = note
