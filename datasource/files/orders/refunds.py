"""Books each refund once, whether a row's sign, its status or a column of refunds tells of it."""

import numpy as np

from datasource.files.orders.classifying import RowClassifier
from datasource.files.orders.repeats import combined
from datasource.files.orders.rows import OrderRows
from datasource.files.tables.options import Choice, Unclear
from indicators.arrays import Ints, Mask
from indicators.language import _


def settle_refunds(
    rows: OrderRows, classifier: RowClassifier, paid: Ints, stated: Ints | None, orders: Ints | None
) -> tuple[Ints, Ints | None]:
    """Returns each row's own amount, and what more is refunded of it. `stated` is a column of refunds."""
    if (is_refund := classifier.rows_that_are("refund")).any():
        paid = np.where(is_refund, -np.abs(paid), paid)
    marked, meaning = classifier.rows_that_are("undone") & rows.kept & (paid > 0), rows.options.refund_rows
    if stated is not None and meaning != "returned" and marked.any():
        # The column says how much of such an order was refunded.
        marked &= stated == 0 if orders is None else ~np.isin(orders, orders[stated > 0])
    undone = None
    if marked.any() and meaning != "kept":
        # A sale whose refund has a row of its own is marked only to say so.
        undone = _less_own_rows(rows, paid * marked, paid, orders)
        if meaning is None and undone.any():
            raise _question(classifier, undone > 0)
        if meaning == "returned":
            paid, undone = np.where(marked & (undone == paid), -paid, paid), None
    if stated is None:
        return paid, undone
    # A refund's own row may give its amount in both columns.
    stated = _less_own_rows(rows, np.where(stated == -paid, 0, stated), paid, orders)
    return paid, stated if undone is None else stated + undone


def _question(classifier: RowClassifier, among: Mask) -> Unclear:
    column, status = classifier.called_refunds(among)
    return Unclear(
        _(
            "Column {column} marks some rows as {status}, and their amounts are positive. "
            "What is such a row?",
            column=column,
            status=status,
        ),
        [
            Choice(_("money returned"), {"refund_rows": "returned"}),
            Choice(_("a sale that was later refunded in full"), {"refund_rows": "undone"}),
            Choice(_("money kept"), {"refund_rows": "kept"}),
        ],
    )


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
