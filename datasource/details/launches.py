"""Reads how the products that were lately launched have sold since."""

from collections import Counter
from dataclasses import replace
from datetime import date
from itertools import accumulate

import numpy as np
import sqlalchemy as sa

from datasource.days.detail_table import as_day
from datasource.details.product_rows import itemised_days
from datasource.details.reading import Details
from indicators.arrays import sum_by
from indicators.details.products import LAUNCH_DAYS, Launch
from indicators.engine.summary import summarise
from indicators.engine.sums import sums_by_day
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import REFUNDS, SALES, SKU_DAY
from indicators.model.query import Query

_MOST_LAUNCHES = 500


def read_launches(details: Details) -> list[Launch]:
    ask, tables = details.ask, details.over(SKU_DAY, ())
    product = tables.dimension("product").c
    recent = sa.select(product.sku, product.name, product.launched_on).where(
        product.launched_on.between(str(ask.last - LAUNCH_DAYS * ONE_DAY), str(ask.last))
    )
    newest = tables.all(recent.order_by(product.launched_on.desc(), product.sku).limit(_MOST_LAUNCHES))
    launched = {sku: (name, as_day(day)) for sku, name, day in newest}
    if not launched:
        return []
    first = min(day for _name, day in launched.values())
    query = replace(ask.query.over("range", ask.last, first), like_for_like=False)
    days = itemised_days(details, ["sku", "day", "region"], (SALES, REFUNDS), copies=False, compares=False)
    summary = summarise(days, query.narrowed("sku", *launched), ("sku", "day", "region"))
    (skus, sku), (dates, day), (regions, region) = (summary.columns[each] for each in summary.by)
    launched_on = np.array(
        [launched.get(each or "", ("", date.max))[1].toordinal() for each in skus], np.int64
    )
    is_since = np.array([as_day(each).toordinal() for each in dates])[day] >= launched_on[sku]
    amounts = dict(zip(skus, sum_by(sku, summary.sales.amounts * is_since, len(skus)).tolist(), strict=True))
    has_sold = (
        is_since & (summary.sales.of(SALES) > 0) & np.array([bool(each) for each in regions], bool)[region]
    )
    pairs = np.unique((sku * len(regions) + region)[has_sold])
    reach = Counter(skus[each] for each in (pairs // max(len(regions), 1)).tolist())
    days.forget()
    since, held_from = _all_sales_since(details, query), details.first_day(SKU_DAY) or ask.last
    found = (
        Launch(
            sku,
            name or sku,
            day,
            max(day, held_from),
            own,
            own / since[day] if since[day] > 0 else None,
            reach[sku],
        )
        for sku, (name, day) in launched.items()
        for own in [amounts.get(sku, 0)]
    )
    return sorted(found, key=lambda each: (-each.amount, each.sku))


def _all_sales_since(details: Details, query: Query) -> dict[date, int]:
    """From each day on. The board has them, unless it is still loading or they are of some products."""
    days = details.ask.days
    assert days is not None
    dates = days.period(query).days
    sums = sums_by_day(days, query.scope, dates)
    if query.scope.products or details.ask.query.is_rewound or not sums.is_answered.all():
        itemised = itemised_days(details, ["day"], (SALES, REFUNDS), copies=False, compares=False)
        sums = summarise(itemised, query, ("day",)).sales
    return dict(zip(dates[::-1], accumulate(sums.amounts.tolist()[::-1]), strict=True))
