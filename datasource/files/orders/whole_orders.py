"""What a file says once of a whole order: on its first line, or on a row of its own above its lines."""

from collections.abc import Collection

import numpy as np

from datasource.files.orders.repeats import combined, is_first
from datasource.files.orders.rows import Exclusion, OrderRows
from indicators.arrays import Ints, Mask
from indicators.language import _

_ABOUT_THE_ORDER = ("time", "date", "created", "store", "store_name", "region", "channel", "till", "member")
_NEARLY_ALL = 0.9


def carry_down(rows: OrderRows, statuses: Collection[str]) -> None:
    """A blank status is its order's. So is any blank on a line that only continues an order.

    Ids may repeat between stores and days, so an order here is a run of rows with one id.
    """
    if "order" not in rows:
        return
    ids, has_no_amount = rows["order"], rows.amounts.is_blank
    is_shaped = rows.profile is not None
    wanted = [
        (name, rows[name].is_blank & (True if name in statuses or is_shaped else has_no_amount))
        for name in (*_ABOUT_THE_ORDER, *statuses)
        if name in rows
    ]
    if not (wanted := [(name, blank) for name, blank in wanted if blank.any()]):
        return
    numbers = np.arange(len(ids))
    starts = ~ids.is_as_above | ids.is_blank
    first = np.maximum.accumulate(np.where(starts, numbers, 0))
    for name, blank in wanted:
        rows.cells.columns[name] = rows[name].at_rows(np.where(blank, first, numbers))


def leave_out_order_rows(rows: OrderRows, paid: Ints, orders: Ints | None) -> None:
    """A row that names no product, and equals the sum of its order's rows that do, only repeats them."""
    products = [rows[name].is_blank for name in ("sku", "product") if name in rows]
    if orders is None or not products:
        return
    is_bare: Mask = np.any(products, axis=0) & rows.kept & (paid != 0)
    if not is_bare.any():
        return
    groups = combined(orders)
    lines = np.bincount(groups, paid * (rows.kept & ~is_bare))[groups]
    repeats = is_bare & (np.abs(lines - paid) <= 100)
    # A free-typed item may cost what its neighbour does, but not in nearly every order.
    if repeats.sum() >= max(_NEARLY_ALL * np.count_nonzero(np.bincount(groups, rows.kept & ~is_bare)), 2):
        rows.leave_out(repeats, Exclusion("order_total", _("orders' totals beside their lines")))


def shared_out(totals: Ints, priced: Ints, orders: Ints) -> tuple[Ints, Ints]:
    """Each line's part of its order's total, and on each order's first line whatever is over.

    A line gets its quantity times its price, less its share of any discount. What is over is shipping or tax.
    """
    groups = combined(orders)
    first, size = is_first(groups), int(groups.max()) + 1
    paid, listed, given = np.zeros((3, size), np.int64)
    np.add.at(paid, groups, totals)
    np.add.at(listed, groups, priced)
    is_discounted = ((paid >= 0) & (paid < listed))[groups]
    parts = np.where(paid[groups] < 0, 0, priced)
    parts[is_discounted] = (priced * (paid / np.maximum(listed, 1))[groups])[is_discounted] // 100 * 100
    np.add.at(given, groups, parts)
    over = np.where(first, (paid - given)[groups], 0)
    # Rounding to cents leaves a little, which is no shipping.
    return parts + over * is_discounted, over * ~is_discounted
