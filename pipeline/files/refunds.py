"""Books each refund once, whether a row's sign, its status or a column of refunds tells of it."""

import numpy as np

from datasource.sheets.options import Choice, Unclear
from indicators.catalog import Ints
from indicators.language import _
from pipeline.files.repeats import combined
from pipeline.files.rows import OrderRows
from pipeline.files.sorting import Sorter


def settle_refunds(
    rows: OrderRows, sorter: Sorter, paid: Ints, stated: Ints | None, orders: Ints | None
) -> tuple[Ints, Ints | None]:
    """Returns each row's own amount, and what more is refunded of it. `stated` is a column of refunds."""
    if (is_refund := sorter.rows_that_are("refund")).any():
        paid = np.where(is_refund, -np.abs(paid), paid)
    if stated is not None:
        # A refund's own row may give its amount in both columns.
        stated = np.where(stated == -paid, 0, stated)
        return paid, _less_own_rows(rows, stated, paid, orders)
    marked = sorter.rows_that_are("undone") & rows.kept & (paid > 0)
    if not marked.any() or rows.options.refund_rows == "kept":
        return paid, None
    undone = _less_own_rows(rows, paid * marked, paid, orders)
    # A sale whose refund has a row of its own is marked only to say so.
    unexplained = marked & (undone > 0)
    if rows.options.refund_rows == "returned":
        return np.where(marked & (undone == paid), -paid, paid), None
    if rows.options.refund_rows is None and unexplained.any():
        column, status = sorter.called_refunds(unexplained)
        raise Unclear(
            _(
                "Column {column} marks some rows as {status}, "
                "and their amounts are positive. What is such a row?",
                column=column,
                status=status,
            ),
            [
                Choice(_("money returned"), {"refund_rows": "returned"}),
                Choice(_("a sale that was later refunded in full"), {"refund_rows": "undone"}),
                Choice(_("money kept"), {"refund_rows": "kept"}),
            ],
        )
    return paid, undone


def _less_own_rows(rows: OrderRows, refunded: Ints, paid: Ints, orders: Ints | None) -> Ints:
    """What a sale's row says was refunded includes its order's negative rows, which have their own time."""
    on_sales, negative = rows.kept & (refunded > 0) & (paid > 0), rows.kept & (paid < 0)
    if orders is None or not (on_sales.any() and negative.any()):
        return refunded
    groups, left = combined(orders), refunded.copy()
    booked = np.zeros(len(paid), np.int64)
    np.add.at(booked, groups[negative], -paid[negative])
    for row in np.flatnonzero(on_sales & (booked[groups] > 0)).tolist():
        taken = min(left[row], booked[groups[row]])
        left[row] -= taken
        booked[groups[row]] -= taken
    return left
