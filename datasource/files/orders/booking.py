"""Turns the rows that count into lines: a sale's, a refund's, and an order's shipping or the like."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from datasource.decode.dimension_rows import Record
from datasource.files.orders import labels
from datasource.files.orders.amounts import Amounts, order_counts
from datasource.files.orders.classifying import RowClassifier
from datasource.files.orders.extent import are_totals, has_times
from datasource.files.orders.lines import NO_SALE, WHOLE_ORDER, Lines
from datasource.files.orders.products import product_records, skus_in
from datasource.files.orders.refunds import settle_refunds
from datasource.files.orders.repeats import combined, repeated_totals
from datasource.files.orders.rows import OrderRows
from datasource.files.orders.timing import times_refunded
from datasource.files.orders.whole_orders import shared_out
from datasource.files.tables.column import TextColumn
from datasource.files.tables.times import DAY_SECONDS
from indicators.arrays import Ints, Mask
from indicators.language import _
from indicators.model.contract import DISCOUNT, Field

_NO_PRODUCT = "(no product)"


def book_lines(
    rows: OrderRows,
    classifier: RowClassifier,
    amounts: Amounts,
    paid_at: Ints,
    stores: TextColumn,
    channels: TextColumn,
    orders: Ints | None,
    measures: Mapping[Field, Ints],
) -> tuple[Lines, list[Record]]:
    """With what the files say of each product."""
    store = stores.codes.astype(np.int64)
    channel = channels.codes.astype(np.int64)
    counts = order_counts(rows)
    is_repeat = np.zeros(len(paid_at), np.bool_)
    if orders is not None:
        is_repeat = repeated_totals(rows, amounts, orders, paid_at // DAY_SECONDS)
    stated = None if amounts.refund is None else amounts.refund * ~is_repeat
    paid, refund = settle_refunds(rows, classifier, amounts.paid * ~is_repeat, stated, orders)
    refunded_at = times_refunded(rows, paid_at, (paid < 0) if refund is None else (paid < 0) | (refund > 0))
    is_whole = orders is not None and _are_of_whole_orders(rows, is_repeat)
    skus = skus_in(rows, has_own_amounts=not is_whole or amounts.priced is not None)
    if DISCOUNT in measures:
        measures = {**measures, DISCOUNT: np.where(paid > 0, measures[DISCOUNT], 0)}
    is_member = labels.members(rows)
    buyers = labels.member_ids(rows, is_member)
    lines = Lines(
        stores.texts.to_pylist(),
        channels.texts.to_pylist(),
        paid_at if refunded_at is paid_at else np.where(paid < 0, refunded_at, paid_at),
        store,
        channel,
        np.arange(len(paid)) if orders is None else orders,
        paid,
        amounts.quantity,
        is_member,
        np.where(is_member, buyers.codes, -1) if buyers and is_member is not None else None,
        skus.codes.astype(np.int64) if skus else None,
        buyers.texts if buyers else None,
        skus.texts if skus else None,
        are_totals(rows, paid_at, store, channel),
        counts,
        measures,
        rate=rows["rate"].codes.astype(np.int64) if "rate" in rows else None,
    )
    kept = np.flatnonzero(rows.kept)
    extra = (
        []
        if refund is None
        else [(refunded := kept[refund[kept] > 0], -refund[refunded], refunded_at[refunded])]
    )
    if is_shared := bool(is_whole and skus):
        assert amounts.priced is not None
        of_order = combined(lines.order[kept], lines.paid_at[kept] // DAY_SECONDS, paid[kept] < 0)
        paid[kept], over = shared_out(paid[kept], amounts.priced[kept], of_order)
        extra.append((kept[over != 0], over[over != 0], lines.paid_at[kept][over != 0]))
        rows.remark(_("An order's total is shared among its lines by quantity and price."))
    lines = _with_extra(lines, kept, extra, is_shared)
    if refund is not None:
        sales, refund_of = np.flatnonzero(refund[kept] > 0), np.full(len(lines), NO_SALE)
        refund_of[len(kept) : len(kept) + len(sales)] = WHOLE_ORDER if is_whole else sales
        lines = replace(lines, refund_of=refund_of)
    return replace(lines, has_times=has_times(rows, lines.paid_at)), product_records(
        rows, skus
    ) if skus else []


def _are_of_whole_orders(rows: OrderRows, is_repeat: Mask) -> bool:
    if rows.options.amount_is == "order" or (is_repeat & rows.kept).any():
        return True
    named = [~rows[name].is_blank for name in ("sku", "product") if name in rows]
    return (
        "amount" in rows
        and bool(named)
        and bool((rows["amount"].is_blank & np.any(named, axis=0) & rows.kept).any())
    )


def _with_extra(lines: Lines, kept: Ints, extra: list[tuple[Ints, Ints, Ints]], is_shared: bool) -> Lines:
    """Each of `extra` has rows, and the amount and time of a further line for each."""
    if not any(len(rows) for rows, _amounts, _times in extra):
        return lines if len(kept) == len(lines) else lines.take(kept)
    rows, amounts, times = map(np.concatenate, zip(*extra, strict=True))
    lines, further = lines.take(np.concatenate([kept, rows])), slice(len(kept), None)
    lines.amount[further], lines.paid_at[further] = amounts, times
    for counts in (lines.quantity, lines.orders, *lines.measures.values()):
        if counts is not None:
            counts[further] = 0
    if not is_shared or lines.sku is None or lines.sku_ids is None:
        return lines
    # The file does not say which product such money is for.
    lines.sku[further] = len(lines.sku_ids)
    return replace(lines, sku_ids=pa.concat_arrays([lines.sku_ids, pa.array([_NO_PRODUCT])]))
