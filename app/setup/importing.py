"""Reads order files for the set-up window, as often as its answers change."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from threading import Event

from app.boards.answers import AnswerBook
from app.boards.files import FileRequest, read_files
from app.boards.session import Session
from app.host.notes import note
from app.runtime.threads import in_thread
from app.setup.previews import preview_of
from datasource.files.orders.columns import (
    MONEY_FIELDS,
    MissingColumn,
    is_known_header,
    likely_columns,
    with_profile,
)
from datasource.files.orders.currencies import NoRates
from datasource.files.orders.order_file import Answers, OrderFiles
from datasource.files.orders.profiles import profile_of
from datasource.files.tables.opening import open_tables
from datasource.files.tables.options import (
    Choice,
    FileOptions,
    Label,
    Meaning,
    Unclear,
    Unsorted,
    describe_rows,
    plain_amount,
)
from datasource.files.tables.table import FileTable
from datasource.files.tables.text_table import WrongEncoding
from datasource.local.shortage import refusing_without_memory
from datasource.problem import Problem
from indicators.language import _
from widgets.content.wording import Wording
from widgets.kit.controls import Refusal
from widgets.setup.controls import FileReading, Preview, Question, RowValue, SampleRows, Sorting

_ROWS_SHOWN, _VALUES_SHOWN, _NAMES_SHOWN = 30, 40, 6


class _CancelledError(Exception):
    pass


class Importer:
    def __init__(self, request: FileRequest) -> None:
        self._request, self._as_given, self.share_done = request, request, 0.0
        self.title = ", ".join(each.name for each in request.paths[:3]) + (
            "…" if len(request.paths) > 3 else ""
        )
        self.session: Session | None = None
        self._cancelled, self._book = Event(), AnswerBook(request.declared.measures)
        self._offered, self._chosen = list[Choice](), list[Choice]()
        self._labels: dict[Label, Meaning] = {}
        self._answers: Answers = {}
        self._are_rates_inverse: bool | None = None
        self._mapping: Mapping[str, str] = {}

    async def read(self) -> FileReading:
        request, cancelled, self.share_done, self.session = self._request, Event(), 0, None
        self._cancelled = cancelled

        def progress(share: float) -> None:
            if cancelled.is_set():
                raise _CancelledError
            self.share_done = share

        outcome: Preview | Question | Sorting | Refusal
        try:
            session, orders = await in_thread(lambda: read_files(request, self._book, progress))
            with refusing_without_memory():
                outcome = _preview(session, orders)
        except Problem as problem:
            note(str(problem))
            table, self._mapping = await in_thread(lambda: _peek(request))
            outcome, encoding = self._asked(problem), table.encoding_name if table else ""
            # With no table to show, another must still be on offer.
            encoding = problem.encoding if isinstance(problem, WrongEncoding) else encoding
        else:
            table, self._mapping, self._answers = orders.first, orders.mapping, orders.answers
            self.session, encoding = session, orders.encoding
            self._are_rates_inverse = orders.are_rates_inverse
        return FileReading(
            outcome,
            SampleRows(table.headers, table.sample[:_ROWS_SHOWN]) if table else SampleRows(),
            self._mapping,
            encoding,
            self._book.has_answers or bool(self._chosen or self._labels),
            isinstance(outcome, Preview) and self._are_rates_inverse is not None,
        )

    def _asked(self, problem: Problem) -> Question | Sorting | Refusal:
        if isinstance(problem, Unclear):
            self._offered = list(problem.choices)
            return Question(
                problem.question, [each.label for each in problem.choices], isinstance(problem, NoRates)
            )
        if isinstance(problem, Unsorted):
            self._labels = {(problem.header, each.value): each.likely or "sale" for each in problem.kinds}
            values = [
                RowValue(
                    each.value or _("(blank)"),
                    describe_rows(each.rows, None),
                    "" if each.amount is None else plain_amount(each.amount),
                    each.likely,
                )
                for each in problem.kinds[:_VALUES_SHOWN]
            ]
            return Sorting(problem.question, values)
        if isinstance(problem, MissingColumn):
            return Refusal(_("Choose the time paid, and either the amount or the quantity and price."))
        return Refusal(str(problem))

    def answer(self, number: int) -> None:
        self._chosen.append(self._offered[number])
        self._use(self._request.options.answered(self._offered[number]))

    def sort(self, meanings: Sequence[Meaning]) -> None:
        """Of free text, the values that were not shown are taken for what they seem."""
        said = dict(zip(self._labels, meanings, strict=False))
        self._use(self._request.options.sorted_as(self._labels | said))

    def use_rates(self, path: Path) -> None:
        self._request = replace(self._request, dimensions={**self._request.dimensions, "rate": path})

    def turn_rates(self) -> None:
        options = self._request.options
        self._use(replace(options, rate_direction="direct" if self._are_rates_inverse else "inverse"))

    def read_as(self, encoding: str) -> None:
        """Any column that was named was named in the wrong one."""
        self._chosen, self._labels = [], {}
        self._use(replace(self._as_given.options, encoding=encoding))

    def keep_answers(self) -> None:
        self._book.keep(self._answers, self._chosen)

    def forget_answers(self) -> None:
        self._book.forget()
        self._chosen, self._labels = [], {}
        self._use(replace(self._as_given.options, encoding=self._request.options.encoding))

    def _use(self, options: FileOptions) -> None:
        self._request = replace(self._request, options=options)

    def map_columns(self, mapping: Mapping[str, str]) -> None:
        """Naming one money column stops the others being recognised, so those on show are named with it."""
        shown = (
            {name: self._mapping.get(name, "") for name in MONEY_FIELDS}
            if mapping.keys() & MONEY_FIELDS
            else {}
        )
        self._use(self._request.options.answered(Choice("", columns=shown | dict(mapping))))

    def cancel(self) -> None:
        self._cancelled.set()


def _preview(session: Session, orders: OrderFiles) -> Preview:
    snapshot = session.snapshot()
    days, formats = orders.lines.days(snapshot.business.calendar), Wording(snapshot).formats
    whole = _(
        "All days, {days}: {amount}",
        days=formats.days(days[0], days[-1]),
        amount=formats.money(orders.rows.amount, cents=True),
    )
    # The form shows the columns, which the first remark lists.
    details = [
        *([whole] if len(days) > 1 and orders.rows.amount is not None else []),
        *snapshot.status.remarks[1:],
    ]
    details += [_("Profile: {name}", name=orders.profile)] if orders.profile else []
    details += [_("Names as read: {names}", names=", ".join(names))] if (names := _names(orders)) else []
    return preview_of(snapshot, session.board.feed.decoding.rejects, details)


def _names(orders: OrderFiles) -> list[str]:
    """Those that a wrong encoding would garble. The rows on show may have none of them."""
    records = [*orders.stores.records.values(), *orders.products]
    texts = [
        *orders.lines.store_ids,
        *orders.lines.channel_ids,
        *(each.get(name) for name in ("name", "region", "brand", "category") for each in records),
    ]
    return list(dict.fromkeys(each for each in texts if each and not each.isascii()))[:_NAMES_SHOWN]


def _peek(request: FileRequest) -> tuple[FileTable | None, dict[str, str]]:
    with suppress(Problem):
        table = open_tables(request.sorted_out()[0][0], request.options, is_known_header)[0]
        return table, likely_columns(table, with_profile(table, request.options.columns, profile_of(table)))
    return None, {}
