"""Reads order exports as order lines."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from datasource.dimension_rows import Record
from datasource.problem import Problem
from datasource.rejects import Rejects
from datasource.sheets.cells import Cells, Mapped
from datasource.sheets.opening import open_tables
from datasource.sheets.options import FileOptions, Progress
from datasource.sheets.table import Table
from datasource.sheets.times import ABSENT, DAY_SECONDS, UNREADABLE, read_times
from indicators.catalog import Ints
from indicators.language import _
from pipeline.files import labels
from pipeline.files.amounts import read_amounts
from pipeline.files.blanks import fill_blanks
from pipeline.files.columns import MONEY_FIELDS, ORDER_HEADERS, map_columns
from pipeline.files.lines import Lines
from pipeline.files.marks import leave_out_unpaid, marked_refunds
from pipeline.files.products import product_records, skus_in
from pipeline.files.repeats import in_an_earlier_file, repeated_totals
from pipeline.files.rows import OrderRows
from pipeline.files.total_rows import leave_out_totals

SOLE_STORE, SOLE_CHANNEL = "All stores", "All channels"


@dataclass(frozen=True)
class OrderFiles:
    lines: Lines
    # What the files say of each store, by its number in `lines`.
    stores: Mapping[int, Record]
    products: Sequence[Record]
    mapping: Mapping[str, str]
    remarks: Sequence[str]
    currency: str | None
    # Its header and first rows. It no longer holds the file.
    first: Table


def read_order_files(
    paths: Sequence[Path], options: FileOptions, rejects: Rejects, progress: Progress = lambda _share: None
) -> OrderFiles:
    """The files are read as one, so that a date in any of them can settle the order of day and month."""
    cells = Cells(_open(paths, options, progress), MONEY_FIELDS, lambda share: progress(0.1 + 0.5 * share))
    rows = OrderRows(cells, options, rejects)
    fill_blanks(rows)
    paid_at = _times(rows)
    days = paid_at // DAY_SECONDS
    progress(0.75)
    leave_out_unpaid(rows)
    stores = labels.names_in(rows, "store", SOLE_STORE, "(no store)")
    channels = labels.names_in(rows, "channel", SOLE_CHANNEL, "(no channel)")
    orders = labels.order_numbers(rows, stores)
    amounts = read_amounts(rows, orders)
    progress(0.9)
    leave_out_totals(rows, amounts.paid, paid_at, stores)
    if count := rows.leave_out(
        in_an_earlier_file(rows, orders, paid_at, amounts.paid, stores.codes.astype(np.int64))
    ):
        rows.remarks.append(_("Rows counted once, though in two files: {count}.", count=format(count, ",")))
    is_repeat = (
        np.zeros(cells.count, np.bool_) if orders is None else repeated_totals(rows, amounts, orders, days)
    )
    paid, refund = amounts.paid * ~is_repeat, None if amounts.refund is None else amounts.refund * ~is_repeat
    if (marked := marked_refunds(rows, paid)).any() and options.refund_rows != "kept":
        paid, refund = (
            (np.where(marked, -paid, paid), None)
            if options.refund_rows == "returned"
            else (paid, paid * marked)
        )
    if not rows.kept.any():
        example = next(iter(rejects.samples()), None)
        raise Problem(
            f"No paid order line could be read from {cells.names}{f' ({example})' if example else ''}."
        )
    is_member, skus = labels.members(rows), skus_in(rows, is_repeat)
    buyers = labels.member_ids(rows, is_member)
    lines = Lines(
        stores.texts.to_pylist(),
        channels.texts.to_pylist(),
        paid_at,
        stores.codes.astype(np.int64),
        channels.codes.astype(np.int64),
        np.arange(cells.count) if orders is None else orders,
        paid,
        amounts.quantity,
        is_member,
        np.where(is_member, buyers.codes, -1) if buyers and is_member is not None else None,
        skus.codes.astype(np.int64) if skus else None,
        buyers.texts if buyers else None,
        skus.texts if skus else None,
    )
    kept = np.flatnonzero(rows.kept)
    if refund is None:
        lines = lines if len(kept) == len(lines) else lines.take(kept)
    else:
        refunded = kept[refund[kept] > 0]
        lines = lines.take(np.concatenate([kept, refunded]))
        lines.amount[len(kept) :] = -refund[refunded]
    return OrderFiles(
        lines,
        rows.last_said(stores, "id", {"name": "store_name", "region": "region"}) if "store" in rows else {},
        product_records(rows, skus) if skus else [],
        cells.sources[0].headers,
        rows.remarks,
        labels.currency_of(rows),
        replace(cells.sources[0].table, read=lambda _places, _amounts: iter(())),
    )


def _open(paths: Sequence[Path], options: FileOptions, progress: Progress) -> list[Mapped]:
    sources: list[Mapped] = []
    for number, path in enumerate(paths):
        progress(0.1 * number / len(paths))
        sources += [
            map_columns(each, options.columns) for each in open_tables(path, options, ORDER_HEADERS.is_known)
        ]
        for each in sources[-1:] if len(sources) == number + 1 else sources:
            if differing := each.places.keys() ^ sources[0].places.keys():
                name = min(differing)
                raise Problem(
                    f"Only one of {sources[0].table.name} and {each.table.name} has a column "
                    f"for the {name}: mend it, or leave that out with --map {name}="
                )
    return sources


def _times(rows: OrderRows) -> Ints:
    """Seconds since 1970 on the wall clock. A time that has its own date keeps it."""
    when, cells, order = "time" if "time" in rows else "date", rows.cells, rows.options.date_order
    rows.leave_out(rows[when].is_blank & cells.is_labelled_total)
    if count := rows.leave_out(rows[when].is_blank):
        rows.remarks.append(_("Rows left out as unpaid, having no time: {count}.", count=format(count, ",")))
    own = read_times(rows[when], rows.kept, cells.column_name(when), order)
    day, clock = own.day, own.clock
    if when == "time" and "date" in rows:
        dated = read_times(rows["date"], rows.kept & (day == ABSENT), cells.column_name("date"), order)
        rows.reject((day == ABSENT) & (dated.day < 0), "date", "is not a date")
        day = np.where(day == ABSENT, dated.day, day)
    rows.reject(
        (day < 0) | (clock == UNREADABLE),
        when,
        "is not a time"
        if "date" in rows or (day >= 0).any() or (clock < 0).all()
        else "has no date: add --map date=COLUMN",
    )
    rows.reject(day >= time.time() + 1.5 * DAY_SECONDS, when, "is later than tomorrow")
    return np.maximum(day, 0) + np.maximum(clock, 0)
