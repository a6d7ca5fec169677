"""The columns of an order file that no sale's amount rests on: cost, discount and a site's own measures."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

import numpy as np

from datasource.decode.dimension_rows import UNIT_COST, Record
from datasource.decode.rows import ABSENT
from datasource.files.orders.amounts import Amounts, numbers_in, units_by_row
from datasource.files.orders.columns import ORDER_HEADERS
from datasource.files.orders.lines import NO_SALE, WHOLE_ORDER, Lines
from datasource.files.orders.rows import OrderRows
from datasource.files.tables.cells import Mapped
from datasource.files.tables.column import TextColumn
from datasource.files.tables.dimension_file import UNIT_COSTS, in_another_currency
from datasource.files.tables.headers import Vocabulary
from datasource.files.tables.stated_currencies import other_than
from datasource.problem import Problem
from indicators.arrays import Floats, Ints, Numbers
from indicators.language import _
from indicators.model import money
from indicators.model.contract import COST, DISCOUNT, Field, Kind
from indicators.model.measures import Measures

_DISCOUNT_GIVEN = "discount_given"
# They are read where a file has them. None is worth a question, or a refusal.
SPARE_MEASURES = (COST.name, UNIT_COST, _DISCOUNT_GIVEN, "rate")
_HEADERS = Vocabulary(
    {
        COST.name: "cost, total cost, line cost, cost amount, cogs, cost of goods, cost of goods sold, "
        "cost of sales, 成本, 成本金额, 销售成本, 总成本",
        UNIT_COST: UNIT_COSTS,
        "rate": "exchange rate, fx rate, currency rate, 汇率, 折算汇率",
    }
)
# Of the sales: how many must have a discount that is their price less their amount.
_MOST, _CENTS = 0.9, 200


def measure_places(source: Mapped, given: Mapping[str, str], measures: Measures) -> dict[str, int]:
    """As mapped, else by a declared measure's key or name, else by a usual header."""
    table, places = source.table, dict[str, int]()
    declared = {each.name: (each.name, each.title) for each in measures.declared if not each.formula}
    for name in (*(each.name for each in measures.summed), *SPARE_MEASURES):
        taken = [*source.places.values(), *places.values()]
        if name in given:
            found = [table.require(given[name])] if given[name] else []
        elif name in declared:
            found = [each for each in map(table.find, declared[name]) if each is not None][:1]
        elif name == _DISCOUNT_GIVEN:
            found = ORDER_HEADERS.candidates(table, DISCOUNT.name, taken)
        else:
            found = _HEADERS.candidates(table, name, taken)
        places |= {name: found[0]} if len(found) == 1 else {}
    return places


def measure_columns(measures: Measures) -> set[str]:
    return {*SPARE_MEASURES, *(each.name for each in measures.summed)}


def read_measures(
    rows: OrderRows, measures: Measures, amounts: Amounts, currency: str | TextColumn | None
) -> dict[Field, Ints]:
    """By row. Each is `ABSENT` for a sale that has no such number."""
    found: dict[Field, Ints] = {}
    for field in measures.summed:
        if (name := field.name) not in rows:
            rows.remark(_("No column holds {name}: name one with --map {name}=COLUMN.", name=name))
            continue
        units = _read(rows, name)
        is_whole = (units != ABSENT) & (units % money.SCALE == 0)
        found[field] = np.where(is_whole, units // money.SCALE, ABSENT) if field.kind is Kind.COUNT else units
    name = COST.name if COST.name in rows else UNIT_COST
    if name in rows and (other := other_than(currency, rows.cells, name, rows.kept)):
        rows.remark(in_another_currency(rows.cells.column_name(name), other))
    elif name in rows:
        with suppress(Problem):
            found |= _cost(rows, amounts, name, is_declared=_is_declared(measures))
    with suppress(Problem):
        found |= _discount(rows, amounts)
    return {field: np.where((each == ABSENT) & (amounts.paid <= 0), 0, each) for field, each in found.items()}


def with_costs_returned(lines: Lines, measures: Measures) -> Lines:
    """A refund gives its cost back, whichever sign the file gives it. A declared measure is as written."""
    if (cost := lines.measures.get(COST)) is None or _is_declared(measures):
        return lines
    cost = np.where((lines.amount < 0) & (cost != ABSENT), -np.abs(cost), cost)
    return _with_cost(lines, cost)


def with_listed_costs(lines: Lines, products: Sequence[Record], rates: Floats | None = None) -> Lines:
    """For the lines that have no cost of their own. `rates` lead from the list's currency to each line's."""
    listed = {each["sku"]: each[UNIT_COST] for each in products if each.get(UNIT_COST) is not None}
    if not listed or lines.sku is None or lines.sku_ids is None or lines.quantity is None:
        return lines
    by_sku = np.array([_as_units(listed.get(each)) for each in lines.sku_ids.to_pylist()], np.int64)
    quantity = np.abs(lines.quantity) * np.where(lines.amount < 0, -1, 1) * (1 if rates is None else rates)
    cost = np.where((quantity == 0) & (lines.amount <= 0), 0, _times(by_sku[lines.sku], quantity))
    own = lines.measures.get(COST, cost)
    return _with_cost(lines, np.where(own == ABSENT, cost, own))


def _with_cost(lines: Lines, cost: Ints) -> Lines:
    """A refund from a sale's own row gives back the same share of its cost."""
    if lines.refund_of is not None:
        refunds = np.flatnonzero(lines.refund_of != NO_SALE)
        sales = lines.refund_of[refunds]
        shares = np.maximum(lines.amount[refunds] / np.maximum(lines.amount[sales], 1), -1)
        is_known = (sales != WHOLE_ORDER) & (lines.amount[sales] > 0)
        cost[refunds] = np.where(is_known, _times(cost[sales], shares * money.SCALE), ABSENT)
    return replace(lines, measures={**lines.measures, COST: cost})


def _is_declared(measures: Measures) -> bool:
    return any(each.name == COST.name for each in measures.declared)


def _read(rows: OrderRows, name: str) -> Ints:
    return units_by_row(rows, name, numbers_in(rows, name))


def _cost(rows: OrderRows, amounts: Amounts, name: str, *, is_declared: bool) -> dict[Field, Ints]:
    cost, quantity = _read(rows, name), amounts.quantity
    is_given = rows.kept & (amounts.paid > 0) & (cost != ABSENT)
    if not is_declared and (cost[is_given] < 0).sum() > (cost[is_given] > 0).sum():
        # A ledger writes costs as negatives.
        cost = np.where(cost == ABSENT, ABSENT, -cost)
    if name == UNIT_COST:
        return {} if quantity is None else {COST: _times(cost, quantity)}
    if quantity is None or is_declared or name in rows.options.columns:
        return {COST: cost}
    # A column called Cost may be of one unit. Its share of the amount then falls with the quantity.
    is_sale = rows.kept & (amounts.paid > 0) & (cost > 0)
    single, several = is_sale & (quantity == money.SCALE), is_sale & (quantity >= 2 * money.SCALE)
    if single.any() and several.any():
        usual, shares = np.median(cost[single] / amounts.paid[single]), cost[several] / amounts.paid[several]
        of_line, of_unit = (
            abs(np.log(np.median(each) / usual))
            for each in (shares, shares * quantity[several] / money.SCALE)
        )
        if of_unit < of_line:
            rows.remark(
                _("{column} is read as the cost of one unit.", column=rows.cells.column_name(COST.name))
            )
            return {COST: _times(cost, quantity)}
    return {COST: cost}


def _discount(rows: OrderRows, amounts: Amounts) -> dict[Field, Ints]:
    """One that is not subtracted may be a rate, or a whole order's, so the line's price must bear it out."""
    if "discount" in rows or "discount_rate" in rows:
        return {DISCOUNT: amounts.written - amounts.paid}
    if _DISCOUNT_GIVEN not in rows:
        return {}
    given, is_sale = _read(rows, _DISCOUNT_GIVEN), rows.kept & (amounts.paid > 0)
    given = np.where(rows[_DISCOUNT_GIVEN].is_blank, 0, np.where(given == ABSENT, ABSENT, np.abs(given)))
    if _DISCOUNT_GIVEN in rows.options.columns:
        return {DISCOUNT: given}
    if amounts.priced is None or not (is_sale := is_sale & (given > 0)).any():
        return {}
    fits = np.abs(amounts.priced - given - amounts.paid)[is_sale] <= _CENTS
    return {DISCOUNT: given} if fits.mean() >= _MOST else {}


def _times(unit_costs: Ints, quantity: Numbers) -> Ints:
    product = np.rint(unit_costs * (quantity / money.SCALE))
    is_known = (unit_costs != ABSENT) & (np.abs(product) < money.LARGEST_LINE * money.SCALE)
    return np.where(is_known, np.where(is_known, product, 0).astype(np.int64), ABSENT)


def _as_units(cost: object) -> int:
    return money.rounded(cost) if isinstance(cost, Decimal) and 0 <= cost < money.LARGEST_LINE else ABSENT
