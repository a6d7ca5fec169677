"""Groups the rows of products as the engine asks, wherever they are.

Products and stores are joined as they are read, so a new category needs no backfill.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import sqlalchemy as sa

from datasource.days.detail_table import on_days
from datasource.details.reading import Details
from datasource.details.tables import DetailTables, in_units, is_among
from indicators.arrays import Coded
from indicators.engine.days import Days
from indicators.engine.product_rows import PRODUCT_NAME, Facts, ProductRows, Request
from indicators.model.business import Baseline
from indicators.model.contract import ABSENT_MEANS_NONE, SALES, SKU_DAY, Field
from indicators.model.dimensions import PRODUCT_ATTRIBUTES

_NO_BRAND = ("(none)", "(blank)", "")


def itemised_days(
    details: Details, by: Sequence[str], fields: Sequence[Field], *, copies: bool, compares: bool = True
) -> Days:
    """With `copies`, the rows are first brought to this computer if that pays."""
    assert details.ask.days is not None
    held = [
        each
        for each in details.of_products.values
        if each in fields and details.has(details.of_products, each.name)
    ]
    can_compare = (
        partial(_can_compare, details) if compares and details.ask.baseline else lambda _baseline: False
    )
    rows = ProductRows(partial(_add_up, details, copies), can_compare, tuple(by), held)
    return replace(details.ask.days, products=rows, in_full=details.ask.days)


def _can_compare(details: Details, baseline: Baseline) -> bool:
    """A period that the tables hold only in part is no baseline."""
    indicator, days = details.of_products, details.ask.days
    sold_on = [each for each in baseline.earlier if days and days.rows(each)]
    if (details.first_day(indicator) or date.max) > min(baseline.days):
        return False
    held = details.itemised(indicator, [*sold_on, baseline.day]).paid
    return bool(held) and held.keys() >= set(sold_on) and not details.doubts(indicator, baseline.days)


def _add_up(details: Details, copies: bool, request: Request) -> list[Facts]:
    indicator, days = details.of_products, sorted(day for each in request.groups for day in each)
    details.over(indicator, days, copies=copies)
    return [_facts(details, tables, own, request) for tables, own in details.parts(indicator, days)]


def _facts(details: Details, tables: DetailTables, days: Sequence[date], request: Request) -> Facts:
    groups = {
        place: own for place, each in enumerate(request.groups) if (own := sorted(set(days) & set(each)))
    }
    query = partial(_grouped, details, tables, groups, request)
    labels, numbers = tables.columns((request, *days), query, len(request.by) + (len(groups) > 1))
    group = np.full(len(numbers[0]), min(groups))
    if len(groups) > 1:
        places = {str(own[0]): place for place, own in groups.items()} | {str(each): each for each in groups}
        names, codes = labels[-1]
        group = np.array([places[str(each)[:10]] for each in names], np.int64)[codes]
    return Facts(
        group,
        {name: _tidied(name, each) for name, each in zip(request.by, labels, strict=False)},
        dict(zip(request.fields, numbers, strict=False)),
        {
            field: each > 0
            for field, each in zip(_needed(request), numbers[len(request.fields) :], strict=True)
        },
    )


def _grouped(
    details: Details, tables: DetailTables, groups: Mapping[int, Sequence[date]], request: Request
) -> sa.Select[Any]:
    """Its keys, then each row's day or group, the sums, and how many rows lack each needed field."""

    def is_among_them(row: Any) -> sa.ColumnElement[bool]:
        return sa.or_(*(on_days(row.day, own) & is_among(row.store_id, ids) for own, ids in request.among))

    days, where = sorted(chain(*groups.values())), is_among_them if request.among else None
    by_product = "sku" in request.scope.products
    rows = tables.rows(details.of_products, days, request.scope, where, by_product=by_product)
    source, keys = _keys(details, tables, rows, request.by)
    if len(groups) > 1:
        cases = ((on_days(rows.c.day, own), place) for place, own in groups.items())
        keys.append(rows.c.day if len(days) == len(groups) else sa.case(*cases))
    keys = [each.label(f"key_{place}") for place, each in enumerate(keys)]
    sums = [in_units(sa.func.sum(rows.c[each.name])) for each in request.fields]
    is_lacking = (rows.c[each.name].is_(None) & (rows.c.sales != 0) for each in _needed(request))
    query = sa.select(*keys, *sums, *(sa.func.count(sa.case((each, 1))) for each in is_lacking))
    return (
        query.select_from(source).group_by(*keys).order_by(sa.null()) if keys else query.select_from(source)
    )


def _needed(request: Request) -> list[Field]:
    return [each for each in request.fields if each is not SALES and each not in ABSENT_MEANS_NONE]


def _keys(
    details: Details, tables: DetailTables, rows: sa.Subquery, by: Sequence[str]
) -> tuple[Any, list[Any]]:
    """What to select from, and a column for each attribute."""
    own: dict[str, Any] = {
        "channel": rows.c.channel,
        "id": rows.c.store_id,
        **{each: rows.c[each] for each in PRODUCT_ATTRIBUTES if each in rows.c},
    }
    of_products = [each for each in by if each in (*PRODUCT_ATTRIBUTES, PRODUCT_NAME) and each not in own]
    of_stores = [each for each in by if each not in own and each not in of_products]
    source, columns = tables.with_stores(rows, *of_stores)
    own |= dict(zip(of_stores, columns, strict=True))
    if of_products and details.of_products is SKU_DAY:
        product = tables.dimension("product")
        source = source.outerjoin(product, product.c.sku == rows.c.sku)
        own |= {each: product.c["name" if each == PRODUCT_NAME else each] for each in of_products}
    return source, [own.get(each, sa.null()) for each in by]


def _tidied(name: str, column: Coded) -> Coded:
    blanks = _NO_BRAND if name == "brand" else ("",)
    return Coded([None if each in blanks else each for each in column.labels], column.codes)
