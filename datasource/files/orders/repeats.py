"""Money that a file states more than once: an order's total on each of its lines, or rows in two exports."""

import numpy as np
import pandas as pd

from datasource.files.orders.amounts import Amounts
from datasource.files.orders.rows import OrderRows
from datasource.files.tables.options import Unclear, choices_of
from indicators.arrays import Ints, Mask
from indicators.language import _

_NEARLY_ALL = 0.9


def combined(*keys: Ints | Mask) -> Ints:
    """One number for each distinct combination, in order of first sight."""
    codes = keys[0].astype(np.int64, copy=False)
    for key in keys[1:]:
        # Hashing is the cost, so keys are packed into one number for as long as they fit.
        if _span(codes) * _span(key) >= 2**63:
            codes, key = _numbered(codes), _numbered(key)
        codes = codes * _span(key) + key
    return _numbered(codes)


def _span(key: Ints | Mask) -> int:
    return int(key.max(initial=0)) - int(key.min(initial=0)) + 1


def _numbered(key: Ints | Mask) -> Ints:
    return pd.factorize(key)[0].astype(np.int64, copy=False)


def is_first(codes: Ints) -> Mask:
    """For codes that are numbered in order of first sight."""
    return np.diff(np.maximum.accumulate(codes), prepend=-1) > 0


def repeated_totals(rows: OrderRows, amounts: Amounts, orders: Ints, days: Ints) -> Mask:
    """The rows whose amount an earlier line of the same order has given."""
    repeats, chosen = np.zeros(len(orders), np.bool_), rows.options.amount_is
    at = rows.kept & (amounts.paid != 0)
    if chosen == "line" or "amount" not in rows or not at.any():
        return repeats
    paid = amounts.paid[at]
    # Neighbouring lines of one order settle nearly every file, at little cost.
    follows = _is_as_above(orders[at]) & _is_as_above(days[at])
    if (
        chosen is None
        and (count := np.count_nonzero(follows)) > 1000
        and np.count_nonzero(follows & _is_as_above(paid)) < count / 2
    ):
        return repeats
    groups = combined(orders[at], days[at], paid > 0)
    first = is_first(groups)
    differs = paid != paid[first][groups]
    repeats[at] = ~first & ~differs
    if chosen == "order":
        return repeats
    has_several, varies = np.bincount(groups) > 1, np.bincount(groups, differs) > 0
    if not has_several.any() or (~varies)[has_several].mean() < _NEARLY_ALL:
        return np.zeros(len(orders), np.bool_)
    doubted = (has_several & ~varies)[groups]
    if amounts.priced is not None:
        if (np.abs(amounts.priced[at] - paid) <= 100)[doubted].all():
            return np.zeros(len(orders), np.bool_)
        if (
            not varies.any()
            and (np.abs(np.bincount(groups, amounts.priced[at])[groups] - paid) <= 100)[doubted].all()
        ):
            rows.remarks.append(
                _("{column} is each order's total, and is counted once.", column=rows.cells.header("amount"))
            )
            return repeats
    raise Unclear(
        _(
            "In column {column}, every line of order {order} has the same amount, "
            "as do those of other orders. What is it?",
            column=rows.cells.column_name("amount"),
            order=rows["order"].at(np.flatnonzero(at)[doubted][0]),
        ),
        choices_of(
            "amount_is", {"order": _("the order's total, repeated"), "line": _("that line's own amount")}
        ),
    )


def _is_as_above(values: Ints) -> Mask:
    """From the second on."""
    return np.equal(values[1:], values[:-1])


def in_an_earlier_file(rows: OrderRows, orders: Ints | None, *keys: Ints) -> Mask:
    """Exports of overlapping periods, or a copy of one, would count their rows twice."""
    repeats, cells = np.zeros(len(rows.kept), np.bool_), rows.cells
    if len(cells.sources) == 1 or rows.options.overlap == "twice":
        return repeats
    files, at = cells.file_numbers, np.flatnonzero(rows.kept)
    for key in keys if orders is None else (orders, *keys):
        # Each key narrows the suspects, so that the later ones cost little.
        groups = combined(key[at])
        at = at[(np.bincount(groups, files[at] != files[at][is_first(groups)][groups]) > 0)[groups]]
    groups = combined(*(key[at] for key in (*keys, *([] if orders is None else [orders]))))
    source = files[at][is_first(groups)][groups]
    repeats[at] = files[at] != source
    # With no order ids, a few rows may be alike by chance.
    shares = np.bincount(files, repeats) / np.maximum(np.bincount(files, rows.kept), 1)
    if rows.options.overlap == "once" or not repeats.any():
        return repeats
    if orders is None and shares.max() < 0.1:
        return np.zeros(len(rows.kept), np.bool_)
    place = int(np.argmax(files[at] != source))
    raise Unclear(
        _(
            "{row} is also in {file}, and {count} rows in all are in two files.",
            row=cells.place(at[place]),
            file=cells.sources[source[place]].table.name,
            count=format(repeats.sum(), ","),
        ),
        choices_of("overlap", {"once": _("count them once"), "twice": _("they are different sales")}),
    )
