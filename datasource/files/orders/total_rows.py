"""Tells a spreadsheet's total rows from order lines."""

from collections.abc import Iterator

import numpy as np

from datasource.files.orders.repeats import combined
from datasource.files.orders.rows import OrderRows, totals
from datasource.files.tables.column import TextColumn
from datasource.files.tables.options import Unclear, choices_of
from datasource.files.tables.times import DAY_SECONDS
from indicators.arrays import Ints, Mask, sum_by
from indicators.language import _

_ALL = r"^(?:all|overall|chain|company|all \w+|全部.{0,2}|所有.{0,2}|全国|全公司|全渠道)$"
_LINE_FIELDS = ("time", "store", "store_name", "channel", "order", "sku")
# A few lines equal the sum of their neighbours by chance, but are then no larger than any other line.
_BEYOND_CHANCE = 0.2


def leave_out_totals(rows: OrderRows, paid: Ints, paid_at: Ints, stores: TextColumn) -> None:
    """A store may really be called Total, so a labelled row must also equal its block, day, time, store
    or file.
    """
    is_labelled = rows.cells.is_labelled_total.copy()
    for name in (each for each in ("store", "store_name", "channel") if each in rows):
        is_all = rows[name].where(_ALL)
        is_labelled |= is_all & (rows.kept & ~is_all).any()
    if not (is_labelled := is_labelled & rows.kept).any():
        return
    own, matches = np.where(is_labelled, 0, paid), np.zeros(len(paid), np.bool_)
    for groups in _groupings(rows, is_labelled, paid_at, stores):
        matches |= _is_near(_sums(groups, own), paid)
    rows.leave_out(is_labelled & matches, totals())


def bare_rows(rows: OrderRows) -> Mask:
    """Those that leave blank what most lines have."""
    found = np.zeros(len(rows.kept), np.bool_)
    for name in (each for each in _LINE_FIELDS if each in rows):
        blank = rows.kept & rows[name].is_blank
        found |= blank & (2 * blank.sum() <= rows.kept.sum())
    return found


def leave_out_subtotals(
    rows: OrderRows, is_bare: Mask, paid: Ints, paid_at: Ints, stores: TextColumn
) -> None:
    """A bare row that equals several others together may be their sum, though nothing says so."""
    paid = np.where(rows.kept, paid, 0)
    if rows.options.subtotals == "keep" or not (is_bare := is_bare & (paid != 0)).any():
        return
    full, matches = np.where(is_bare, 0, paid), np.zeros(len(paid), np.bool_)
    for groups in _groupings(rows, is_bare, paid_at, stores):
        # A sum may take in bare lines too.
        is_sum = _is_near(_sums(groups, full), paid) | _is_near(_sums(groups, paid) - paid, paid)
        lines = np.bincount(groups, full != 0)[groups]
        is_sum &= is_bare & (lines > 0)
        # Equalling one line says little, unless every bare row is some sum.
        telling = is_sum & ((lines > 1) | (1 < is_bare.sum() == is_sum.sum()))
        if max(telling.sum() / is_bare.sum(), abs(paid[telling]).sum() / abs(paid).sum()) >= _BEYOND_CHANCE:
            matches |= is_sum
        matches |= telling & (abs(paid) > abs(full).max())
    if rows.options.subtotals == "skip":
        rows.leave_out(matches, totals())
    elif matches.any():
        raise Unclear(
            _(
                "Some rows with blank cells equal the sum of the rows beside them, as at {row}. "
                "What are they?",
                row=rows.cells.place(int(np.argmax(matches))),
            ),
            choices_of("subtotals", {"skip": _("subtotals"), "keep": _("sales of their own")}),
        )


def _groupings(rows: OrderRows, is_total: Mask, paid_at: Ints, stores: TextColumn) -> Iterator[Ints]:
    """The ways in which a total may belong with its lines."""
    after, store = np.cumsum(is_total).astype(np.int64), stores.codes.astype(np.int64)
    day = (paid_at - rows.day_start) // DAY_SECONDS
    for grouping in (
        [after - is_total],
        [after],
        [],
        [paid_at // DAY_SECONDS],
        [day],
        [paid_at],
        [store],
        [paid_at, store],
        [day, store],
    ):
        yield combined(rows.cells.file_numbers, *grouping)


def _sums(groups: Ints, amounts: Ints) -> Ints:
    """For each row, that of its group."""
    return sum_by(groups, amounts, int(groups.max()) + 1)[groups]


def _is_near(sums: Ints, paid: Ints) -> Mask:
    """A spreadsheet shows its sum rounded to cents."""
    found: Mask = np.abs(sums - paid) <= 50
    return found
