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

from datasource.days.detail_table import is_among, on_days
from datasource.decode.dimension_rows import UNIT_COST
from datasource.details.reading import Details
from datasource.details.tables import DetailTables, in_units
from indicators.arrays import Coded
from indicators.engine.days import Days
from indicators.engine.product_rows import PRODUCT_NAME, Facts, ProductRows, Request
from indicators.model.business import Baseline
from indicators.model.contract import ABSENT_MEANS_NONE, COST, SALES, SKU_DAY, UNITS, Field, Kind
from indicators.model.dimensions import OF_PRODUCT, is_of_products
from indicators.model.money import SCALE

_NO_BRAND = ("(none)", "(blank)", "")


def itemised_days(
    details: Details, by: Sequence[str], fields: Sequence[Field], *, copies: bool, compares: bool = True
) -> Days:
    """With `copies`, the rows are first brought to this computer if that pays."""
    assert details.ask.days is not None
    held = [each for each in fields_of(details) if each in fields]
    can_compare = (
        partial(_can_compare, details) if compares and details.ask.baseline else lambda _baseline: False
    )
    rows = ProductRows(partial(add_up, details, copies), can_compare, tuple(by), held)
    return replace(details.ask.days, products=rows, in_full=details.ask.days)


def fields_of(details: Details) -> list[Field]:
    """Those that its products have."""
    indicator = details.of_products.with_sums(details.question.business.measures.summed)
    return [
        each
        for each in indicator.values
        if details.has(indicator.name, each.name) or (each is COST and _has_unit_costs(details))
    ]


def _has_unit_costs(details: Details) -> bool:
    return details.has("product", UNIT_COST) and details.has(SKU_DAY.name, UNITS.name)


def _can_compare(details: Details, baseline: Baseline) -> bool:
    """A period that the tables hold only in part is no baseline."""
    indicator, days = details.of_products, details.ask.days
    sold_on = [each for each in baseline.earlier if days and days.rows(each)]
    if (details.first_day(indicator) or date.max) > min(baseline.days):
        return False
    held = details.itemised(indicator, [*sold_on, baseline.day]).paid
    return bool(held) and held.keys() >= set(sold_on) and not details.doubts(indicator, baseline.days)


def add_up(details: Details, copies: bool, request: Request) -> list[Facts]:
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
        {
            field: each // SCALE if field.kind is Kind.COUNT else each
            for field, each in zip(request.fields, numbers, strict=False)
        },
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
    source, columns = _joined(details, tables, rows, request, days)
    keys = [columns[each] for each in request.by if each != PRODUCT_NAME]
    if len(groups) > 1:
        cases = ((on_days(rows.c.day, own), place) for place, own in groups.items())
        keys.append(rows.c.day if len(days) == len(groups) else sa.case(*cases))
    keys = [each.label(f"key_{place}") for place, each in enumerate(keys)]
    sums = [in_units(sa.func.sum(columns[each])) for each in request.fields]
    is_lacking = (columns[each].is_(None) & (rows.c.sales != 0) for each in _needed(request))
    query = sa.select(*keys, *sums, *(sa.func.count(sa.case((each, 1))) for each in is_lacking))
    query = (
        query.select_from(source).group_by(*keys).order_by(sa.null()) if keys else query.select_from(source)
    )
    return _named(tables, query.subquery(), request.by) if PRODUCT_NAME in request.by else query


def _named(tables: DetailTables, sums: sa.Subquery, by: Sequence[str]) -> sa.Select[Any]:
    """Grouping by names as well would take twice as long, so they are joined to the sums."""
    product, columns = tables.dimension("product"), list[Any](sums.c)
    columns.insert(by.index(PRODUCT_NAME), product.c.name)
    return sa.select(*columns).select_from(sums.outerjoin(product, product.c.sku == columns[by.index("sku")]))


def _needed(request: Request) -> list[Field]:
    return [each for each in request.fields if each is not SALES and each not in ABSENT_MEANS_NONE]


def _joined(
    details: Details, tables: DetailTables, rows: sa.Subquery, request: Request, days: Sequence[date]
) -> tuple[Any, dict[str | Field, Any]]:
    """What to select from, and a column for each attribute and field."""
    own: dict[str | Field, Any] = {"channel": rows.c.channel, "id": rows.c.store_id}
    own |= {each: rows.c[each] for each in ("sku", "brand") if each in rows.c}
    own |= {each: rows.c[each.name] for each in request.fields}
    of_products = [each for each in request.by if each not in own and is_of_products(each)]
    of_stores = [each for each in request.by if each not in (*own, *of_products, PRODUCT_NAME)]
    source, columns = tables.with_stores(rows, *of_stores)
    own |= dict(zip(of_stores, columns, strict=True))
    if "sku" not in rows.c:
        return source, own | dict.fromkeys(of_products, sa.null())
    for name in (each for each in of_products if each.startswith(OF_PRODUCT)):
        listed, own[name] = tables.listing(name)
        source = source.outerjoin(listed, listed.c.sku == rows.c.sku)
    usual = [each for each in of_products if each not in own]
    is_costed = COST in own and _has_unit_costs(details)
    if usual or is_costed:
        product = tables.dimension("product")
        source = source.outerjoin(product, product.c.sku == rows.c.sku)
        own |= {each: product.c[each] for each in usual}
    if is_costed:
        listed_cost = rows.c.units * sa.cast(product.c[UNIT_COST], sa.DECIMAL(18, 4))
        listed_cost = tables.from_reporting(listed_cost, rows.c.day, days)
        own[COST] = sa.func.coalesce(own[COST], sa.case((rows.c.units > 0, listed_cost)))
    return source, own


def _tidied(name: str, column: Coded) -> Coded:
    blanks = _NO_BRAND if name == "brand" else ("",)
    return Coded([None if each in blanks else each for each in column.labels], column.codes)
