"""Reads order files for the set-up window, as often as its answers change."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from threading import Event

from app.aside import aside
from app.files import FileRequest, read_files
from app.notes import note
from app.setup.previews import preview_of
from app.showing import Showing
from datasource.problem import Problem
from datasource.sheets.opening import open_tables
from datasource.sheets.options import Choice, Unclear
from indicators.language import _
from pipeline.files.columns import MONEY_FIELDS, ORDER_HEADERS, MissingColumn, likely_columns
from themes.wording import Wording
from widgets.controls import Refusal
from widgets.setup.controls import FileReading, Question, Sample

_ROWS_SHOWN = 30


class _CancelledError(Exception):
    pass


class Importer:
    def __init__(self, request: FileRequest) -> None:
        self._request, self.share_done = request, 0.0
        self.title = ", ".join(each.name for each in request.paths[:3]) + "…" * (len(request.paths) > 3)
        self.showing: Showing | None = None
        self._cancelled, self._choices = Event(), list[Choice]()
        self._mapping: Mapping[str, str] = {}

    async def read(self) -> FileReading:
        request, cancelled, self.share_done, self.showing = self._request, Event(), 0, None
        self._cancelled = cancelled

        def progress(share: float) -> None:
            if cancelled.is_set():
                raise _CancelledError
            self.share_done = share

        try:
            self.showing, orders = await aside(lambda: read_files(request, progress))
        except Problem as problem:
            note(str(problem))
            sample, self._mapping = await aside(lambda: _peek(request))
            if isinstance(problem, Unclear):
                self._choices = list(problem.choices)
                return FileReading(
                    Question(problem.question, [each.label for each in problem.choices]),
                    sample,
                    self._mapping,
                )
            is_missing = isinstance(problem, MissingColumn)
            reason = (
                _("Choose the time paid, and either the amount or the quantity and price.")
                if is_missing
                else str(problem)
            )
            return FileReading(Refusal(reason), sample, self._mapping)
        self._mapping, snapshot = orders.mapping, self.showing.snapshot()
        days, formats = orders.lines.days(snapshot.business.calendar), Wording(snapshot).formats
        whole = _(
            "All days, {days}: {amount}",
            days=formats.days(days[0], days[-1]),
            amount=formats.money(int(orders.lines.amount.sum()), cents=True),
        )
        details = [*[whole] * (len(days) > 1), *snapshot.status.remarks[1:]]
        preview = preview_of(snapshot, self.showing.board.feed.decoding.rejects, details)
        return FileReading(
            preview, Sample(orders.first.headers, orders.first.sample[:_ROWS_SHOWN]), self._mapping
        )

    def answer(self, number: int) -> None:
        self._request = replace(self._request, options=self._request.options.answered(self._choices[number]))

    def map_columns(self, mapping: Mapping[str, str]) -> None:
        """Naming one money column stops the others being recognised, so those on show are named with it."""
        shown = (
            {name: self._mapping.get(name, "") for name in MONEY_FIELDS}
            if mapping.keys() & MONEY_FIELDS
            else {}
        )
        self._request = replace(
            self._request, options=self._request.options.answered(Choice("", columns=shown | dict(mapping)))
        )

    def cancel(self) -> None:
        self._cancelled.set()


def _peek(request: FileRequest) -> tuple[Sample, dict[str, str]]:
    with suppress(Problem):
        table = open_tables(request.sorted_out()[0][0], request.options, ORDER_HEADERS.is_known)[0]
        return Sample(table.headers, table.sample[:_ROWS_SHOWN]), likely_columns(
            table, request.options.columns
        )
    return Sample(), {}
