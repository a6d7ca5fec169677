"""The board on a user's own order files."""

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from datetime import time as time_of_day
from pathlib import Path

import numpy as np
from babel.numbers import is_currency

from app.boards.answers import AnswerBook
from app.host.notes import note
from app.host.paths import records_file
from app.runtime.session import Session
from datasource.decode.dimension_rows import DIMENSION_SPECS, JOINED_SPECS
from datasource.decode.rows import Decoding
from datasource.details.loader import DetailSource
from datasource.feed.board import Board
from datasource.feed.clock import ScriptedClock
from datasource.feed.feed import Feed, Routes
from datasource.feed.source import Source
from datasource.files.orders.extent import Ending, ending_of, is_weekly
from datasource.files.orders.lines import wall_of
from datasource.files.orders.lists import join_lists
from datasource.files.orders.order_file import OrderFiles
from datasource.files.orders.products import with_list
from datasource.files.orders.recording import NEVER_STALE, Recording
from datasource.files.tables.dimension_file import read_dimension_file
from datasource.files.tables.opening import files_in
from datasource.files.tables.options import FileOptions, Progress, describe_rows
from datasource.problem import Problem
from indicators.language import _, dotted
from indicators.model.business import Business
from indicators.model.query import Query
from pipeline.embedded.file_details import FileDetails

# Among several files, these names mark the ones that hold no orders.
_DIMENSION_NAMES = {
    "store": r"stores|shops|branches|store.?list|门店(?:列表|信息|清单)?",
    "product": r"products|product.?list|catalog(?:ue)?|商品(?:列表|信息|清单)?",
    "target": r"targets?|(?:销售)?目标",
}


@dataclass(frozen=True)
class FileRequest:
    paths: Sequence[Path]
    options: FileOptions = field(default_factory=FileOptions)
    query: Query = field(default_factory=Query)
    currency: str | None = None
    # Files of stores, products and targets, by dimension.
    dimensions: Mapping[str, Path] = field(default_factory=dict)
    at: time_of_day | None = None
    speed: float | None = None
    # Only its measures and hierarchy are used.
    declared: Business = field(default_factory=Business)

    def sorted_out(self) -> tuple[list[Path], dict[str, Path]]:
        """The order files, and the others."""
        files, others = files_in(self.paths), dict(self.dimensions)
        for name, pattern in _DIMENSION_NAMES.items():
            named = [each for each in files if re.fullmatch(pattern, each.stem, re.IGNORECASE)]
            if len(named) == 1 and len(files) > 1 + len(others):
                others.setdefault(name, named[0])
        apart = [each.resolve() for each in others.values()]
        return [each for each in files if each.resolve() not in apart] or files, others


def how_read(orders: OrderFiles) -> list[str]:
    """The columns come first, and then what became of the rows."""
    columns = ", ".join(f"{name}={column}" for name, column in orders.mapping.items())
    encoding = orders.first.encoding_name
    count = orders.rows
    left_out = "; ".join(
        f"{each.words} ({describe_rows(each.rows, each.amount or None)})" for each in count.left_out
    )
    rows = _(
        "Rows read: {read}. Counted: {counted}.",
        read=format(count.read, ","),
        counted=describe_rows(count.counted, count.amount),
    )
    kind = (
        _("Each row is a week's total, shown on its date.")
        if is_weekly(orders.lines)
        else _("Each row is a total, not an order.")
    )
    return [
        dotted(
            _("Columns: {columns}", columns=columns),
            orders.profile and _("Profile: {name}", name=orders.profile),
            encoding and _("Encoding: {name}", name=encoding),
        ),
        rows + " " + _("Left out: {reasons}.", reasons=left_out) if left_out else rows,
        *([kind] if orders.lines.are_totals else []),
        *orders.remarks,
    ]


def read_files(
    request: FileRequest, answers: AnswerBook, progress: Progress = lambda _share: None
) -> tuple[Session, OrderFiles]:
    files, others = request.sorted_out()
    # A question about the orders' layout is not one about these.
    general = FileOptions(
        date_order=request.options.date_order,
        decimal=request.options.decimal,
        encoding=request.options.encoding,
    )
    dimensions = {
        name: read_dimension_file(path, (DIMENSION_SPECS | JOINED_SPECS)[name], general)
        for name, path in others.items()
    }
    listed = dimensions.pop("product", None)
    orders, rejects = answers.read(files, request.options, progress)
    currency = request.currency or (orders.currency if is_currency(orders.currency or "") else None)
    business = Business(
        name=files[0].stem if len(files) == 1 else files[0].resolve().parent.name,
        currency=currency,
        measures=request.declared.measures,
        hierarchy=request.declared.hierarchy,
    )
    days = orders.lines.days(business.calendar)
    day = request.query.day or days[-1]
    if day not in days:
        raise Problem(
            _(
                "There are no paid orders on {day}; the orders run from {first} to {last}.",
                day=day,
                first=days[0],
                last=days[-1],
            )
        )
    ending = ending_of(orders.lines) if day == days[-1] else Ending()
    player = _Player(request, business, day, orders, ending.cut_at)
    decoding = Decoding(business.calendar, ScriptedClock(player.now), rejects=rejects)
    recording = Recording(orders.lines, business, decoding)
    recent = np.concatenate([recording.lines_on(each).store for each in (day, *business.history_for(day))])
    dimensions, strangers = join_lists(dimensions, orders, np.flatnonzero(np.bincount(recent)).tolist())
    feed = Feed(
        Source(business, rules=NEVER_STALE, dimension_files=dimensions),
        Routes(recorded=recording),
        decoding,
    )
    remarks = [
        *how_read(orders),
        *(
            _("Read {file} as the {dimension} list.", file=path.name, dimension=name)
            for name, path in others.items()
        ),
    ]
    remarks += (
        [_("Targets for stores that no file has: {stores}.", stores=", ".join(strangers[:5]))]
        if strangers
        else []
    )
    remarks[2:2] = _about(ending, day)
    skus = orders.lines.sku_ids
    products = (
        with_list(orders.products, listed.records, skus.to_pylist()) if listed and skus else orders.products
    )
    details = FileDetails(
        recording, [each for each in days if each <= day], products, lambda: feed.dimensions, decoding
    )
    recording.remarks, recording.rows = tuple(remarks), orders.rows
    recording.fragment = day if ending.is_stub else None
    session = Session(
        Board(feed, replace(request.query, day=day)),
        _("Replay at {speed:g}×", speed=request.speed) if request.speed else "",
        file_days=[each for each in days if each <= day],
        records=records_file("desk", str(sorted(each.resolve() for each in files))),
        inputs=[*files, *others.values()],
        details=DetailSource(details.database, prepare=details.prepare),
        lacking=_lacking(orders),
    )
    player.restart()
    return session, orders


def file_session(request: FileRequest, progress: Progress = lambda _share: None) -> Session:
    session, orders = read_files(request, answers := AnswerBook(request.declared.measures), progress)
    answers.keep(orders.answers)
    for remark in session.snapshot().status.remarks:
        note(remark)
    return session


def _about(ending: Ending, day: date) -> list[str]:
    if ending.is_stub:
        return [_("The file has only a fragment of {day}, so that day is not compared with others.", day=day)]
    if ending.cut_at is None:
        return []
    last = wall_of(ending.cut_at).time().isoformat("minutes")
    return [
        _("The file ends at {time} on {day}, so that day is compared only up to then.", time=last, day=day)
    ]


def _lacking(orders: OrderFiles) -> dict[str, str]:
    lacking = {"sources": _("A file has no Sources page."), "stock": _("Order files say nothing of stock.")}
    if orders.lines.sku is None:
        lacking["products"] = _(
            "These files do not give each product's amount. "
            "If they have a column of products, name it with --map sku=COLUMN."
        )
    if orders.lines.member is None:
        lacking["members"] = _("These files have no column of members' ids.")
    return lacking


class _Player:
    """The time through which the day's lines are known."""

    def __init__(
        self, request: FileRequest, business: Business, day: date, orders: OrderFiles, last_sale: int | None
    ) -> None:
        calendar, lines = business.calendar, orders.lines
        self._end, self._speed = calendar.day_end(day), request.speed or 0
        if last_sale is not None:
            # To the end of its minute, since days are compared by whole minutes.
            self._end = calendar.instant(wall_of(last_sale - last_sale % 60 + 60))
        self._start = self._end
        if request.at:
            self._start = calendar.instant(datetime.combine(day, request.at))
        elif request.speed:
            self._start = calendar.instant(
                wall_of(lines.paid_at[lines.day_numbers(calendar) == day.toordinal()].min() + 1)
            )
        self.restart()

    def restart(self) -> None:
        self._began = time.monotonic()

    def now(self) -> int:
        return min(self._start + int((time.monotonic() - self._began) * self._speed) * 1000, self._end)
