"""Reads stock beside its selling rate."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import sqlalchemy as sa

from datasource.days.detail_table import is_among
from datasource.details.reading import Details
from datasource.details.tables import Condition, DetailTables, Statement, in_units, none_of
from datasource.problem import Problem
from indicators.details.stock import IDLE_DAYS, KINDS, Horizon, Idle, Place, Position, Stock, stock_lines
from indicators.details.transfers import suggest_transfers
from indicators.language import _
from indicators.model.calendar import ONE_DAY
from indicators.model.contract import SKU_DAY, STOCK
from indicators.model.dimensions import Group, Scope
from indicators.model.money import SCALE
from indicators.model.period import days_from

_BEST_SELLERS, _MOST_SHORT, _MOST_IDLE = 150, 500, 200
_OLD_MILLISECONDS = 86_400_000
_STEP = 1.1


def read_stock(details: Details) -> Iterator[Stock]:
    """The best sellers come first, then every product that is short, and then those that do not move."""
    details.require(STOCK)
    details.require(SKU_DAY)
    if not details.has(SKU_DAY.name, "units"):
        raise Problem(_("Table sku_day has no units, so there is no selling rate."))
    reader = _StockReader(details)
    best = reader.best_sellers()
    yield (stock := reader.examine(best))
    short = reader.shortages()
    worst = sorted(short, key=lambda each: -short[each])[:_MOST_SHORT]
    stock = reader.examine({*best, *worst}) if set(worst) - set(best) else stock
    yield (stock := replace(stock, short_products=len(short), at_risk=round(sum(short.values()))))
    yield reader.with_totals(stock)


class _StockReader:
    def __init__(self, details: Details) -> None:
        self._details, self._ask, business = details, details.ask, details.question.business
        # Sales that have stopped arriving must not read as a rate that has fallen.
        through = min(details.as_of(SKU_DAY) or self._ask.now, self._ask.now)
        self._horizon, self._today = Horizon.at(business, through), business.calendar.day_of(through)
        self._days = [self._today - ONE_DAY, self._today]
        # The first figures do not wait for a copy.
        self._tables = tables = details.over(SKU_DAY, self._days, with_stock=True)
        if not tables.all(sa.select(tables.rows(STOCK).c.sku).limit(1)):
            raise Problem(_("No stock has been counted: its table has no rows."))
        self._places = {
            each.id: Place(each.id, each.name, "store", each.region)
            for each in self._ask.dimensions.stores.values()
        }
        for key, name, kind, region in tables.all(sa.select(tables.dimension("warehouse"))):
            self._places[key] = Place(key, name or key, kind if kind in KINDS else "regional", region)
        self._counted = self._counts()

    def best_sellers(self) -> list[str]:
        rows = self._tables.rows(SKU_DAY, [self._today], Scope(self._ask.scope.region))
        query = (
            sa.select(rows.c.sku).group_by(rows.c.sku).order_by(sa.func.sum(rows.c.sales).desc(), rows.c.sku)
        )
        return [sku for (sku,) in self._tables.all(query.limit(_BEST_SELLERS))]

    def examine(self, skus: Collection[str]) -> Stock:
        """Places outside the region may still give."""
        tables, (today_weight, both_weight) = self._tables, self._horizon.weights
        demand = self._demand(lambda row: is_among(row.sku, sorted(skus)))
        sold = {(sku, place): sums for sku, place, *sums in tables.all(demand)}
        stock, positions = tables.rows(STOCK, where=lambda row: is_among(row.sku, sorted(skus))), []
        counts = tables.all(sa.select(stock.c.sku, stock.c.warehouse, in_units(stock.c.on_hand)))
        held, stocked = {(sku, place) for sku, place, _units in counts}, {each[0] for each in counts}
        # A sale that draws on no counted stock is still a sale, though no place is known to run short by it.
        uncounted = [(*key, 0) for key in sold if key not in held and key[0] in stocked]
        for sku, place, units in [*counts, *uncounted]:
            today, both, sales = (each or 0 for each in sold.get((sku, place), (0, 0, 0)))
            rate = max(today * today_weight, both * both_weight, 0)
            need = rate * self._horizon.hours_ahead if (sku, place) in held else 0
            price = sales / both * SCALE if both > 0 else 0
            positions.append(Position(sku, self._place(place), units or 0, rate, need, both, price))
        lines = stock_lines([each for each in positions if self._is_in_scope(each.place)], self._names(skus))
        newest = max(self._counted.values(), default=0)
        old = {place: at for place, at in self._counted.items() if newest - at > _OLD_MILLISECONDS}
        in_scope = {place: at for place, at in self._counted.items() if self._is_in_scope(place)}
        return Stock(
            self._horizon,
            lines,
            suggest_transfers((each for each in positions if each.place not in old), self._is_in_scope),
            counted_at=min(in_scope.values(), default=None),
            old_counts={place: at for place, at in old.items() if place in in_scope},
        )

    def shortages(self) -> dict[str, float]:
        """Each product's sales at risk."""
        self._tables = self._details.over(SKU_DAY, self._days, with_stock=True, copies=True)
        today_weight, both_weight = weights = [
            each * self._horizon.hours_ahead for each in self._horizon.weights
        ]
        # The weights move all day. Rounded up, they stay the same for long enough to reuse an answer.
        most = [_STEP ** math.ceil(math.log(each, _STEP)) if each > 0 else 0.0 for each in weights]
        at_risk = defaultdict[str, float](float)
        for products in self._tables.sku_ranges(self._days):
            for sku, today, both, sales, on_hand in self._tables.all(self._may_run_short(products, most)):
                lacking = max((today or 0) * today_weight, both * both_weight) - max(on_hand or 0, 0)
                if lacking >= SCALE:
                    at_risk[sku] += lacking * sales / both if both else 0
        return at_risk

    def _may_run_short(self, products: Condition, weights: Sequence[float]) -> Statement:
        tables = self._tables
        demand, stock = self._demand(products).subquery(), tables.rows(STOCK, where=products)
        today, both = (
            sa.type_coerce(each, sa.Float) * weight
            for each, weight in zip((demand.c.today, demand.c.both_days), weights, strict=True)
        )
        on_hand = sa.case((stock.c.on_hand > 0, stock.c.on_hand), else_=0)
        lacking = sa.case((today > both, today), else_=both) - on_hand
        return (
            sa.select(
                demand.c.sku,
                demand.c.today,
                demand.c.both_days,
                demand.c.all_sales,
                in_units(stock.c.on_hand),
            )
            .select_from(
                demand.join(stock, (stock.c.sku == demand.c.sku) & (stock.c.warehouse == demand.c.place))
            )
            .where(lacking >= tables.stored(SCALE), *self._in_region(stock.c))
        )

    def with_totals(self, found: Stock) -> Stock:
        days = days_from(self._today - IDLE_DAYS * ONE_DAY, self._today)[::-1]
        tables = self._details.over(SKU_DAY, days, with_stock=True, copies=True)
        stock = tables.rows(STOCK, where=lambda row: sa.and_(row.on_hand > 0, *self._in_region(row)))
        held = (
            sa.select(stock.c.sku.label("held_sku"), sa.func.sum(stock.c.on_hand).label("units"))
            .group_by(stock.c.sku)
            .subquery()
        )
        sales = self._sales_of(held.c.held_sku, tables, days)
        idle_sku = sa.case((none_of(sales), held.c.held_sku)).label("idle_sku")
        # Those that sell fall into one group.
        groups = tables.all(
            sa.select(idle_sku, in_units(sa.func.sum(held.c.units))).group_by(sa.literal_column("idle_sku"))
        )
        found = replace(found, on_hand=sum(units for _sku, units in groups))
        if (self._details.first_day(SKU_DAY) or self._today) > days[-1]:
            return found
        idle = sorted(
            ((sku, units) for sku, units in groups if sku is not None),
            key=lambda each: (-each[1], each[0]),
        )
        names = self._names([sku for sku, _units in idle[:_MOST_IDLE]])
        return replace(
            found,
            idle_products=len(idle),
            idle=[Idle(sku, names.get(sku, sku), units) for sku, units in idle[:_MOST_IDLE]],
        )

    def _sales_of(self, sku: Any, tables: DetailTables, days: Sequence[date]) -> list[sa.Select[Any]]:
        scope = Scope(self._ask.scope.region)
        if tables.is_local:
            # DuckDB would otherwise hold every row of those days to look them up.
            rows = tables.rows(SKU_DAY, days, scope, lambda row: row.sales > 0)
            sold = sa.select(rows.c.sku).group_by(rows.c.sku).subquery()
            return [sa.select(sold).where(sold.c.sku == sku)]
        # Day by day, each is one look-up. Over a range, a server would read the week for every product.
        return [
            branch
            for day in days
            for branch in tables.branches(
                SKU_DAY, [day], scope, lambda row: (row.sku == sku) & (row.sales > 0)
            )
        ]

    def _demand(self, where: Condition) -> sa.Select[Any]:
        """A sale draws on its store's own stock if it has a row there; else on the e-commerce or the
        regional warehouse. With none of those, its place is its store.
        """
        tables, places = self._tables, sorted(self._places.values(), key=lambda each: each.id, reverse=True)
        rows = tables.rows(SKU_DAY, self._days, where=where, by_product=True)
        own = tables.rows(STOCK, where=where)
        depots = {each.region: each.id for each in places if each.kind == "regional" and each.region}
        hub = [each.id for each in places if each.kind == "ecommerce"][-1:]
        online = [each.id for each in self._ask.dimensions.channels.values() if each.group is Group.ONLINE]
        placed, (region,) = tables.with_stores(rows, "region")
        regional = sa.case(depots, value=region) if depots else sa.null()
        place = sa.func.coalesce(
            own.c.warehouse,
            sa.case((rows.c.channel.in_(online), hub[0]), else_=regional) if hub else regional,
            rows.c.store_id,
        ).label("place")
        joined = placed.outerjoin(own, (own.c.sku == rows.c.sku) & (own.c.warehouse == rows.c.store_id))
        sums = {
            "today": sa.case((rows.c.day == str(self._today), rows.c.units), else_=0),
            "both_days": rows.c.units,
            "all_sales": rows.c.sales,
        }
        return (
            sa.select(
                rows.c.sku, place, *(in_units(sa.func.sum(each)).label(name) for name, each in sums.items())
            )
            .select_from(joined)
            .group_by(rows.c.sku, sa.literal_column("place"))
        )

    def _counts(self) -> dict[Place, int]:
        """Each place's newest, since a count that has not changed need not be sent again."""
        stock = self._tables.rows(STOCK).c
        newest = sa.select(stock.warehouse, sa.func.max(stock.counted_at)).group_by(stock.warehouse)
        found = {key: self._details.counted_at(at) for key, at in self._tables.all(newest)}
        return {self._place(key): at for key, at in found.items() if at}

    def _names(self, skus: Collection[str]) -> dict[str, str]:
        product = self._tables.dimension("product")
        return {
            sku: name
            for sku, name in self._tables.all(
                sa.select(product.c.sku, product.c.name).where(is_among(product.c.sku, sorted(skus)))
            )
            if name
        }

    def _place(self, key: str) -> Place:
        return self._places.get(key) or self._places.get(key.strip()) or Place(key, key, "store", None)

    def _is_in_scope(self, place: Place) -> bool:
        return self._ask.scope.region in (None, place.region)

    def _in_region(self, row: Any) -> list[sa.ColumnElement[bool]]:
        inside = [each.id for each in self._places.values() if self._is_in_scope(each)]
        return [row.warehouse.in_(inside)] if self._ask.scope.region else []
