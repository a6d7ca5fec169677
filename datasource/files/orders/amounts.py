"""What each order line paid, exactly."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from datasource.decode.rows import ABSENT
from datasource.files.orders.columns import MONEY_FIELDS
from datasource.files.orders.profiles import SHIPPING
from datasource.files.orders.rows import OrderRows
from datasource.files.tables.numbers import as_decimals, as_units, multiplied, read_numbers, unit_in
from datasource.problem import Problem
from indicators.arrays import Ints
from indicators.language import _
from indicators.model import money

_LARGEST_SUM = 4 * 10**18
_ADJUSTMENTS = ("refund", "discount", "discount_rate", SHIPPING)


@dataclass(frozen=True)
class Amounts:
    """For each row, in units of 1/10,000."""

    paid: Ints
    quantity: Ints | None
    refund: Ints | None
    # Quantity times price, where the files give that as well as an amount.
    priced: Ints | None
    # Of rows that were left out too, as far as those can be read.
    written: Ints


def read_amounts(rows: OrderRows, orders: Ints | None) -> Amounts:
    """It rejects the rows whose amounts cannot be read."""
    cells = rows.cells
    needed = {*_ADJUSTMENTS, *(["amount"] if "amount" in rows else ["quantity", "price"])}
    numbers = _numbers(rows, needed)
    units = {name: units_by_row(rows, name, each) for name, each in numbers.items()}
    priced = _products(rows, numbers) if {"quantity", "price"} <= numbers.keys() else None
    if "amount" in units and "refund" in units:
        # A row may be all refund.
        units["amount"][rows["amount"].is_blank & (units["refund"] != ABSENT)] = 0
    if "amount" in units and orders is not None and rows["amount"].is_blank.any():
        # Some exports give an order's total on its first line only.
        units["amount"][rows["amount"].is_blank & np.isin(orders, orders[units["amount"] != ABSENT])] = 0
    for name in sorted(needed & units.keys()):
        if name in _ADJUSTMENTS:
            units[name][rows[name].is_blank] = 0
        rows.reject(
            units[name] == ABSENT, name, _("is not a number below {limit:,}", limit=money.LARGEST_LINE)
        )
    paid = units.get("amount", priced)
    assert paid is not None
    rows.reject(paid == ABSENT, "price", _("makes an amount of {limit:,} or more", limit=money.LARGEST_LINE))
    clean = {
        name: np.where(rows.kept & (each != ABSENT), each, 0)
        for name, each in (units | {"paid": paid}).items()
        if name not in ("amount", "price")
    }
    if "discount_rate" in clean:
        rates = clean.pop("discount_rate")
        is_percentage = rates.max(initial=0) > money.SCALE or rows["discount_rate"].where("%").any()
        whole = money.SCALE * (100 if is_percentage else 1)
        rows.reject((rates < 0) | (rates > whole), "discount_rate", _("is not a share from nothing to all"))
        kept = (2 * np.abs(clean["paid"]).astype(object) * (whole - np.clip(rates, 0, whole)) + whole) // (
            2 * whole
        )
        clean["paid"] = kept.astype(np.int64) * np.sign(clean["paid"])
    if "discount" in clean:
        discount = np.maximum(np.abs(clean["discount"]) - np.abs(clean.get(SHIPPING, 0)), 0)
        clean["paid"] = clean["paid"] - discount * np.sign(clean["paid"])
    if any(
        np.abs(each).sum(dtype=float) > _LARGEST_SUM
        for name, each in clean.items()
        if name in ("paid", "refund", "quantity")
    ):
        raise Problem(
            _(
                "The amounts in {files} add up to more than the limit of {limit:,}.",
                files=cells.names,
                limit=_LARGEST_SUM // money.SCALE,
            )
        )
    return Amounts(
        clean["paid"],
        clean.get("quantity"),
        np.abs(clean["refund"]) if "refund" in clean else None,
        priced if "amount" in units and priced is not None and (priced[rows.kept] != ABSENT).all() else None,
        np.where(paid == ABSENT, 0, paid),
    )


def order_counts(rows: OrderRows) -> Ints | None:
    """Where each row is a total, and says of how many orders."""
    if "orders" not in rows:
        return None
    counts = as_units(numbers_in(rows, "orders")).take(rows["orders"].codes)
    counts[rows["orders"].is_blank] = 0
    rows.reject((counts < 0) | (counts % money.SCALE != 0), "orders", _("is not a whole number"))
    return counts // money.SCALE


def numbers_in(rows: OrderRows, name: str) -> pa.Array:
    """The value of each of the column's texts."""
    cells = rows.cells
    column = rows[name].without("%") if name == "discount_rate" else rows[name]
    return as_decimals(
        read_numbers(
            column,
            rows.kept,
            cells.column_name(name),
            rows.options.decimal,
            favours_point=cells.favours_point,
            may_mix=rows.may_mix_currencies,
        )
    )


def units_by_row(rows: OrderRows, name: str, numbers: pa.Array) -> Ints:
    is_money = name not in ("quantity", "discount_rate")
    units = as_units(numbers, unit_in(rows.cells, name)) if is_money else as_units(numbers)
    return units.take(rows[name].codes)


def _numbers(rows: OrderRows, needed: set[str]) -> dict[str, pa.Array]:
    numbers = {}
    for name in (each for each in (*MONEY_FIELDS, SHIPPING) if each in rows):
        try:
            numbers[name] = numbers_in(rows, name)
        except Problem:
            # No figure of money rests on the others, so they are not worth a question.
            if name in needed:
                raise
    return numbers


def _products(rows: OrderRows, numbers: dict[str, pa.Array]) -> Ints:
    quantities, prices = numbers["quantity"], numbers["price"]
    codes, pairs = pd.factorize(rows["quantity"].codes.astype(np.int64) * len(prices) + rows["price"].codes)
    products = multiplied(quantities.take(pairs // len(prices)), prices.take(pairs % len(prices)))
    return as_units(products, unit_in(rows.cells, "price")).take(codes)
