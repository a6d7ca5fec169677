"""Why a period differs from its baseline: what moved unlike the rest, and orders against their size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from indicators.details.products import Seller
from indicators.figures.comparison import Comparison, Side
from indicators.figures.past import Past
from indicators.figures.recent import Recent
from indicators.figures.roster import Roster
from indicators.ledger.catalog import Floats, Ints, Mask
from indicators.model.business import Baseline, Business
from indicators.model.contract import CHANNEL, STORE
from indicators.model.period import Period
from indicators.trends.drivers import Segment, segments

# A store that traded on fewer days than this, of those in the other period, was shut for the rest.
_SHUT_BELOW = 0.85
# With fewer orders a day, a day with none is chance.
_LEAST_DAILY_ORDERS = 8
_LEAST_DAYS = 7
_LEAST_BRANDS = 3
# Orders differ in size, which adds to the noise of their number. Brands are too few to show their own.
_ORDER_SPREAD, _BRAND_SPREAD = 1.3, 0.04


@dataclass(frozen=True)
class Driver:
    # An attribute of stores, `store`, `channel`, `brand`, `opened` or `closed`.
    dimension: str
    id: str
    name: str
    # Its change, and how much of that the others' growth does not account for.
    amount: int
    unexpected: int
    # Its stores' ids.
    stores: tuple[str, ...] = ()
    since: date | None = None
    # Whether the number of orders explains more of it than their size. None if they are not counted.
    is_by_order_count: bool | None = None
    # Some of its parts are in another driver.
    is_remainder: bool = False


@dataclass(frozen=True)
class Why:
    """The drivers and `others` add up to the change. So do its three causes, where orders are counted."""

    change: int
    drivers: tuple[Driver, ...]
    from_orders: int | None
    from_order_size: int | None
    from_refunds: int
    # When the places in view began to fall behind the chain together.
    weak_since: date | None = None
    # The part of the change that is from days which have figures on one side only.
    from_missing_days: int = 0
    # The brand that moved least like the others, when the drivers are places.
    brand: Driver | None = None

    @property
    def others(self) -> int:
        return self.change - sum(each.amount for each in self.drivers)


def explain(
    comparison: Comparison,
    period: Period,
    past: Past,
    recent: Recent | None,
    roster: Roster,
    business: Business,
) -> Why | None:
    change = comparison.change
    if not (comparison.sides and comparison.parts) or change.our_amount is None or not change.their_amount:
        return None
    (ours, theirs), (now, then) = comparison.sides, comparison.parts
    whole = change.our_amount - change.their_amount
    refunds = whole - round(ours.sales) + round(theirs.sales)
    orders = (
        round((ours.orders / theirs.orders - 1) * theirs.sales) if ours.orders and theirs.orders else None
    )
    drivers: tuple[Driver, ...] = ()
    if now.indicator == then.indicator:
        codes, names = _dimensions(now, roster, business)
        apart = (
            _opened_and_closed(now, then, period, change.baseline, past, roster)
            if STORE in now.indicator.ids
            else {}
        )
        found = segments(now.amounts, then.amounts, codes, apart)
        drivers = tuple(_driver(each, names, now, then, recent, roster) for each in found)
    shift = recent.weakness(roster.is_covered) if recent and roster.scope.wanted else None
    size = None if orders is None else whole - refunds - orders
    return Why(
        whole,
        drivers,
        orders,
        size,
        refunds,
        shift.since if shift else None,
        _unpaired(period, change.baseline, past),
    )


def _unpaired(period: Period, baseline: Baseline, past: Past) -> int:
    pairs = zip(period.earlier, baseline.days, strict=False)
    return sum(
        (past.amount(ours) or 0) - (past.amount(theirs) or 0)
        for ours, theirs in pairs
        if past.missing([ours, theirs])
    )


def with_brands(why: Why, brands: Sequence[Seller], average_order: int | None) -> Why:
    """Brands overlap places, so they are the drivers only when no place stands out."""
    known = [each for each in brands if each.baseline is not None]
    if len(known) < _LEAST_BRANDS:
        return why
    now, then = np.array([(each.amount, each.baseline) for each in known], np.float64).T
    chance = _ORDER_SPREAD * np.sqrt(
        max(average_order or 0, 0) * (1 / np.maximum(now, 1) + 1 / np.maximum(then, 1))
    )
    drivers = tuple(
        Driver(
            "brand",
            str(own.id),
            own.name or "",
            round(now[each.code] - then[each.code]),
            round(each.unexpected),
        )
        for each in segments(
            now, then, {"brand": np.arange(len(known))}, {}, np.maximum(chance, _BRAND_SPREAD)
        )
        for own in [known[each.code]]
    )
    if not why.drivers:
        return replace(why, drivers=drivers)
    return replace(
        why,
        brand=next((each for each in drivers[:1] if each.unexpected * why.drivers[0].unexpected > 0), None),
    )


def _dimensions(
    side: Side, roster: Roster, business: Business
) -> tuple[dict[str, Ints], dict[str, list[str]]]:
    """Each series' group in each, and the groups' ids. The narrowest come first."""
    axes, codes, ids = roster.axes[side.indicator], dict[str, Ints](), dict[str, list[str]]()
    if STORE in side.indicator.ids:
        codes["store"], ids["store"] = axes.store, [each.id for each in roster.stores]
        for name in roster.dimensions.groupings(business.hierarchy[::-1]):
            ids[name], of_store = roster.codes(name)
            codes[name] = of_store[axes.store]
    if CHANNEL in side.indicator.ids:
        codes["channel"], ids["channel"] = axes.channel, [each.id for each in roster.channels]
    return codes, ids


def _opened_and_closed(
    now: Side, then: Side, period: Period, baseline: Baseline, past: Past, roster: Roster
) -> dict[str, Mask]:
    if roster.scope.products or roster.scope.hour is not None:
        # A store that sold none of a brand, or nothing in an hour, has not closed.
        stores, is_part = roster.axes[now.indicator].store, now.has_sold | then.has_sold
        opened = ~roster.was_open_on(min(baseline.days)) & roster.is_open
        return {"opened": opened[stores] & is_part, "closed": ~roster.is_open[stores] & is_part}
    sells, sold = (each.by_store(each.has_sold, roster) > 0 for each in (now, then))
    opened = sells & ~(sold & roster.was_open_on(min(baseline.days)))
    closed = sold & ~roster.is_open
    if len(period.earlier) + 1 >= _LEAST_DAYS:
        ours, theirs = (
            _share_of_days(each, now, past, roster) for each in (period.earlier, baseline.earlier)
        )
        orders = np.maximum(*(each.by_store(each.order_counts, roster) for each in (now, then)))
        is_busy = (orders >= _LEAST_DAILY_ORDERS * len(period.earlier)) | (now.orders is None)
        opened |= sells & is_busy & (theirs < _SHUT_BELOW * ours)
        closed |= sold & (~sells | (is_busy & (ours < _SHUT_BELOW * theirs)))
    stores, is_part = roster.axes[now.indicator].store, now.has_sold | then.has_sold
    return {"opened": opened[stores] & is_part, "closed": (closed & ~opened)[stores] & is_part}


def _share_of_days(days: Sequence[date], side: Side, past: Past, roster: Roster) -> Floats:
    stores, count = roster.axes[side.indicator].store, len(roster.stores)
    traded = past.days_traded(days, side.indicator)
    most = np.zeros(count)
    np.maximum.at(most, stores, traded)
    return most / max(float(most.max(initial=0)), 1)


def _driver(
    segment: Segment, ids: dict[str, list[str]], now: Side, then: Side, recent: Recent | None, roster: Roster
) -> Driver:
    dimension, members, axes = segment.dimension, segment.members, roster.axes[now.indicator]
    own = ids[dimension][segment.code] if dimension in ids else dimension
    names = {"store": roster.dimensions.store(own).name, "channel": roster.dimensions.channel(own).name}
    stores = np.unique(axes.store[members]).tolist() if STORE in now.indicator.ids else []
    shift = recent and dimension in ids and recent.shift(stores, is_fall=segment.unexpected < 0)
    sold, before = now.amounts[members].sum(), then.amounts[members].sum()
    counts = [each.order_counts[part].sum() for part in (members, ~members) for each in (now, then)]
    is_by_count = None
    if all(counts) and sold > 0 and (due := sold - segment.unexpected) > 0:
        is_by_count = bool(np.log(counts[0] / counts[1] * counts[3] / counts[2]) / np.log(sold / due) > 0.5)
    return Driver(
        dimension,
        own,
        names.get(dimension, own),
        round(float(sold - before)),
        round(segment.unexpected),
        tuple(roster.stores[each].id for each in stores),
        shift.since if shift else None,
        is_by_count,
        segment.is_remainder,
    )
