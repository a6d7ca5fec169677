"""Reads what is selling.

Products and stores are joined as it is read, so a new category needs no backfill.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import accumulate
from typing import Any

import sqlalchemy as sa

from datasource.details.tables import DetailTables, as_day
from indicators.details.products import LAUNCH_DAYS, Launch, Market, Products, Seller
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import BRAND_DAY, SKU_DAY
from indicators.model.dimensions import Group, Scope
from indicators.model.period import days_from

TOP_PRODUCTS = 200
_MOST_LAUNCHES = 500
_NO_BRAND = ("(none)", "(blank)", "")

# Amount, sales, refunds, discount and units.
Sums = tuple[Any, ...]


def read_brands(tables: DetailTables) -> Iterator[Products]:
    """Only those, with their baselines. For one store, also those of its region, or else of the chain."""
    ask, has_skus = tables.ask, tables.has(SKU_DAY) or not tables.has(BRAND_DAY)
    tables.require(indicator := SKU_DAY if has_skus else BRAND_DAY)
    since, store = tables.first_day(indicator), ask.scope.store
    theirs = None if store else _baseline(tables, has_skus, since)
    groups = _Period(tables, has_skus, days_from(ask.first, ask.last)).by_group()
    brands = _sellers(tables, _by(groups, 0), _by(theirs.by_group(), 0) if theirs else None)
    peers: list[Seller] = []
    if store:
        scope = replace(ask.scope.at("id", None), where=()).at("region", ask.dimensions.store(store).region)
        peers = _sellers(
            tables,
            _by(_Period(tables, has_skus, days_from(ask.first, ask.last), scope=scope).by_group(), 0),
            None,
        )
    yield Products(sum(each.amount for each in brands), brands, (), since=since, peers=peers)


def _baseline(tables: DetailTables, has_skus: bool, since: date | None) -> "_Period | None":
    """A period that the tables hold only in part is no baseline."""
    ask, baseline = tables.ask, tables.ask.baseline
    is_cut = ask.is_open and not (baseline and baseline.is_spent)
    if baseline is None or (is_cut and ask.elapsed is None) or (since or date.max) > min(baseline.days):
        return None
    if not tables.has_days(SKU_DAY if has_skus else BRAND_DAY, ask.baseline_sold_on):
        return None
    return _Period(tables, has_skus, baseline.days, ask.elapsed if is_cut else None)


def read_products(tables: DetailTables) -> Iterator[Products]:
    """The period's own figures come first, then their baselines, the markets and the launches."""
    ask, has_skus = tables.ask, tables.has(SKU_DAY) or not tables.has(BRAND_DAY)
    tables.require(indicator := SKU_DAY if has_skus else BRAND_DAY)
    ours, since = _Period(tables, has_skus, days_from(ask.first, ask.last)), tables.first_day(indicator)
    groups, top = ours.by_group(), ours.top()

    def assembled(before: Mapping[Any, Sums], best_before: Mapping[Any, Sums]) -> Products:
        brands, categories = (
            _sellers(tables, _by(groups, part), _by(before, part) if before else None) for part in (0, 1)
        )
        best = [
            _seller(tables, sku, name or sku, sums, best_before if before else None)
            for (sku, name), sums in top.items()
        ]
        return Products(sum(each.amount for each in brands), brands, (), categories, best, since=since)

    yield (products := assembled({}, {}))
    if theirs := _baseline(tables, has_skus, since):
        yield (products := assembled(theirs.by_group(), theirs.of([sku for sku, _name in top])))
    if any(each.id for each in products.brands):
        yield (
            products := replace(
                products, markets=_markets(tables, ours.by_market(), theirs.by_market() if theirs else {})
            )
        )
    if has_skus:
        yield replace(
            products,
            launches=_launches(tables),
            has_regions=bool(ask.dimensions.regions) and not ask.scope.region,
        )


class _Period:
    def __init__(
        self,
        tables: DetailTables,
        has_skus: bool,
        days: Sequence[date],
        elapsed: Mapping[str, float] | None = None,
        scope: Scope | None = None,
    ) -> None:
        """`elapsed` cuts the last day."""
        self._tables, self._has_skus, self._elapsed, self._last = tables, has_skus, elapsed, days[-1]
        first, last = min(days), max(days)
        # A feast that has moved leaves gaps in a baseline.
        among = None if len(days) > (last - first).days else lambda row: row.day.in_(list(map(str, days)))
        self._rows = tables.rows(
            SKU_DAY if has_skus else BRAND_DAY, first, last, scope or tables.ask.scope, among
        )
        self._product = tables.dimension("product")

    def by_market(self) -> dict[tuple[Any, ...], Sums]:
        """By brand, channel and region."""
        rows = self._rows
        joined = rows.outerjoin(self._product, self._product.c.sku == rows.c.sku) if self._has_skus else rows
        keys = ((self._product if self._has_skus else rows).c.brand, rows.c.channel)
        region = self._tables.region_of(rows.c.store_id)
        query = sa.select(*keys, region, *self._sums()).select_from(joined).group_by(*keys, region)
        return _added(
            ((_brand(brand), channel, region), sums)
            for brand, channel, region, *sums in self._tables.all(query)
        )

    def by_group(self) -> dict[tuple[Any, ...], Sums]:
        """By brand and category."""
        if not self._has_skus:
            brands = self._tables.all(
                sa.select(self._rows.c.brand, *self._sums()).group_by(self._rows.c.brand)
            )
            return _added(((_brand(brand), None), sums) for brand, *sums in brands)
        skus, keys = self._by_sku().subquery(), (self._product.c.brand, self._product.c.category)
        query = sa.select(*keys, *map(sa.func.sum, list(skus.c)[1:])).select_from(
            skus.outerjoin(self._product, self._product.c.sku == skus.c.sku)
        )
        return _added(
            ((_brand(brand), category or None), sums)
            for brand, category, *sums in self._tables.all(query.group_by(*keys))
        )

    def top(self) -> dict[tuple[str, str | None], Sums]:
        if not self._has_skus:
            return {}
        skus = self._by_sku().order_by(sa.desc("amount"), self._rows.c.sku).limit(TOP_PRODUCTS).subquery()
        query = sa.select(self._product.c.name, skus).select_from(
            skus.outerjoin(self._product, self._product.c.sku == skus.c.sku)
        )
        return {
            (sku, name): tuple(sums)
            for name, sku, *sums in self._tables.all(query.order_by(skus.c.amount.desc(), skus.c.sku))
        }

    def of(self, skus: Sequence[str]) -> dict[str, Sums]:
        return (
            {
                sku: tuple(sums)
                for sku, *sums in self._tables.all(self._by_sku().where(self._rows.c.sku.in_(skus)))
            }
            if skus
            else {}
        )

    def _by_sku(self) -> sa.Select[Any]:
        return sa.select(self._rows.c.sku, *self._sums()).group_by(self._rows.c.sku)

    def _sums(self) -> list[sa.Label[Any]]:
        row, amount = self._rows.c, self._tables.amount(self._rows.c)
        if self._elapsed is not None:
            share = sa.case(
                {name: round(each, 6) for name, each in self._elapsed.items()} or {"": 0},
                value=row.channel,
                else_=0,
            )
            amount = amount * sa.case((row.day == str(self._last), share), else_=1)
        others = {name: row.get(name, sa.null()) for name in ("sales", "refunds", "discount", "units")}
        return [
            sa.func.sum(amount).label("amount"),
            *(sa.func.sum(each).label(f"all_{name}") for name, each in others.items()),
        ]


def _brand(name: str | None) -> str | None:
    return None if name in _NO_BRAND else name


def _added(parts: Iterable[tuple[Any, Sequence[Any]]]) -> dict[Any, Sums]:
    added: dict[Any, Sums] = {}
    for key, sums in parts:
        added[key] = (
            tuple(
                a if b is None else b if a is None else a + b for a, b in zip(added[key], sums, strict=True)
            )
            if key in added
            else tuple(sums)
        )
    return added


def _by(groups: Mapping[Any, Sums], part: int) -> dict[Any, Sums]:
    return _added((key[part], sums) for key, sums in groups.items())


def _seller(
    tables: DetailTables, key: str | None, name: str | None, sums: Sums, before: Mapping[Any, Sums] | None
) -> Seller:
    amount, sales, refunds, discount, units = map(tables.optional_units, sums)
    baseline = None if before is None else tables.units(before.get(key, (0,))[0])
    return Seller(key, name, amount or 0, sales or 0, refunds, discount, units, baseline)


def _sellers(
    tables: DetailTables, own: Mapping[Any, Sums], before: Mapping[Any, Sums] | None
) -> list[Seller]:
    return sorted(
        (_seller(tables, key, key, sums, before) for key, sums in own.items()),
        key=lambda each: (-each.amount, each.id or ""),
    )


def _markets(tables: DetailTables, by_market: Mapping[Any, Sums], before: Mapping[Any, Sums]) -> list[Market]:
    """A region whose sales are all online is only its platforms over again."""

    def brands(part: int, market: str) -> list[Seller]:
        own, theirs = (
            _by({key: sums for key, sums in each.items() if key[part] == market}, 0)
            for each in (by_market, before)
        )
        return _sellers(tables, own, theirs if before else None)

    channel = tables.ask.dimensions.channel
    platforms = {each for _brand, each, _region in by_market if channel(each).group is Group.ONLINE}
    regions = {region for _brand, each, region in by_market if region and each not in platforms}
    markets = [Market(True, each, channel(each).name, brands(1, each)) for each in platforms]
    markets += [Market(False, each, each, brands(2, each)) for each in regions]
    return sorted(markets, key=lambda each: (not each.is_platform, -each.amount, each.name))


def _launches(tables: DetailTables) -> list[Launch]:
    ask, product = tables.ask, tables.dimension("product")
    recent = sa.select(product.c.sku, product.c.name, product.c.launched_on).where(
        product.c.launched_on.between(str(ask.last - LAUNCH_DAYS * ONE_DAY), str(ask.last))
    )
    launched = {
        sku: (name, as_day(day))
        for sku, name, day in tables.all(recent.order_by(product.c.launched_on.desc()).limit(_MOST_LAUNCHES))
    }
    if not launched:
        return []
    first = min(day for _name, day in launched.values())
    days = [ask.last - number * ONE_DAY for number in range((ask.last - first).days + 1)]
    # Naming each day lets the server look the products up, instead of reading the month.
    rows = tables.rows(
        SKU_DAY,
        first,
        ask.last,
        ask.scope,
        lambda row: row.sku.in_(list(launched)) & row.day.in_(list(map(str, days))),
    )
    keys = (rows.c.sku, rows.c.day, tables.region_of(rows.c.store_id))
    query = sa.select(*keys, sa.func.sum(tables.amount(rows.c)), sa.func.sum(rows.c.sales)).group_by(*keys)
    amounts, regions = defaultdict[str, int](int), defaultdict[str, set[str]](set)
    for sku, day, region, amount, sales in tables.all(query):
        if as_day(day) >= launched[sku][1]:
            amounts[sku] += tables.units(amount)
            regions[sku] |= {region} if region and sales > 0 else set()
    everything = tables.rows(SKU_DAY, first, ask.last, ask.scope)
    totals = {
        as_day(day): tables.units(amount)
        for day, amount in tables.all(
            sa.select(everything.c.day, sa.func.sum(tables.amount(everything.c))).group_by(everything.c.day)
        )
    }
    since = dict(zip(days, accumulate(totals.get(each, 0) for each in days), strict=True))
    held_from = tables.first_day(SKU_DAY) or ask.last
    found = (
        Launch(
            sku,
            name or sku,
            day,
            max(day, held_from),
            amounts[sku],
            amounts[sku] / since[day] if since[day] > 0 else None,
            len(regions[sku]),
        )
        for sku, (name, day) in launched.items()
    )
    return sorted(found, key=lambda each: (-each.amount, each.sku))
