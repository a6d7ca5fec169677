"""Reads what is selling."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import sqlalchemy as sa

from datasource.details.launches import read_launches
from datasource.details.product_rows import fields_of, itemised_days
from datasource.details.reading import Details
from datasource.details.tables import in_units
from indicators.details.products import Market, Products, Seller, sellers_of, sellers_within
from indicators.engine.days import Days
from indicators.engine.summary import summarise
from indicators.model.contract import REFUNDS, SALES, SKU_DAY
from indicators.model.dimensions import Group
from indicators.model.period import days_from
from indicators.model.query import Query

TOP_PRODUCTS = 200


def read_brands(details: Details) -> Iterator[Products]:
    """Only those, with their baselines. For one store, also those of its region, or else of the chain."""
    ask = details.ask
    details.require(indicator := details.of_products)
    store, peers = ask.scope.store, list[Seller]()
    days = itemised_days(details, ["brand"], (SALES, REFUNDS), copies=False, compares=not store)
    brands = sellers_of(summarise(days, ask.query, ("brand",)), "brand")
    if store:
        scope = replace(ask.scope.at("id", None), where=()).at("region", ask.dimensions.store(store).region)
        peers = sellers_of(summarise(days, replace(ask.query, scope=scope), ("brand",)), "brand")
    days.forget()
    yield Products(
        sum(each.amount for each in brands), brands, (), since=details.first_day(indicator), peers=peers
    )


def read_products(details: Details) -> Iterator[Products]:
    """The period's own figures come first, then their baselines, the markets and the launches."""
    ask = details.ask
    details.require(indicator := details.of_products)
    details.over(indicator, days_from(ask.first, ask.last), copies=True)
    best = ask.query.narrowed("sku", *skus) if (skus := _best_skus(details)) else None
    for compares in (False, True):
        brands, categories = _sellers(details, ["brand", "category"], ask.query, compares=compares)
        (top,) = _sellers(details, ["sku"], best, compares=compares) if best else [[]]
        amount = sum(each.amount for each in brands)
        yield (products := Products(amount, brands, (), categories, top, since=details.first_day(indicator)))
    if any(each.id for each in products.brands):
        days = itemised_days(details, ["brand", "region", "channel"], (SALES, REFUNDS), copies=True)
        products = replace(products, markets=_markets(days, ask.query))
        days.forget()
        yield products
    if indicator is SKU_DAY:
        has_regions = bool(ask.dimensions.regions) and not ask.scope.region
        yield replace(products, launches=read_launches(details), has_regions=has_regions)


def _sellers(
    details: Details, attributes: Sequence[str], query: Query, *, compares: bool
) -> list[list[Seller]]:
    """By each of them, from one pass."""
    days = itemised_days(details, attributes, fields_of(details), copies=True, compares=compares)
    found = [sellers_of(summarise(days, query, (each,)), each) for each in attributes]
    days.forget()
    return found


def _best_skus(details: Details) -> list[str]:
    """The source ranks them, so that a slow link need not carry every product."""
    if details.of_products is not SKU_DAY:
        return []
    days, best = days_from(details.ask.first, details.ask.last), list[Any]()
    tables = details.over(SKU_DAY, days)
    # On a server, one day's rows come in order of product, and need no temporary table.
    is_split = len(days) > 1 and not tables.is_local
    for products in tables.sku_ranges(days[-2:]) if is_split else [lambda _row: sa.true()]:
        row = tables.rows(SKU_DAY, days, details.ask.scope, products, by_product=True).c
        amount = in_units(sa.func.coalesce(sa.func.sum(tables.amount(row)), 0)).label("amount")
        ranked = sa.select(row.sku, amount).group_by(row.sku).order_by(sa.desc("amount"), row.sku)
        best += tables.all(ranked.limit(TOP_PRODUCTS))
    return sorted(sku for sku, _amount in sorted(best, key=lambda each: -each[1])[:TOP_PRODUCTS])


def _markets(days: Days, query: Query) -> list[Market]:
    """A region whose sales are all online is only its platforms over again."""
    channel, places = days.chain.dimensions.channel, summarise(days, query, ("region", "channel"))
    keys = [places.key(each) for each in np.flatnonzero(places.sales.has_rows).tolist()]
    platforms = {own for each in keys if channel(own := each["channel"] or "").group is Group.ONLINE}
    regions = {each["region"] or "" for each in keys if each["region"] and each["channel"] not in platforms}
    markets = list[Market]()
    for level, ids in (("channel", platforms), ("region", regions)):
        brands = sellers_within(summarise(days, query, (level, "brand")), "brand", level)
        names = {each: channel(each).name if level == "channel" else each for each in ids}
        markets += (Market(level == "channel", each, name, brands[each]) for each, name in names.items())
    return sorted(markets, key=lambda each: (not each.is_platform, -each.amount, each.name))
