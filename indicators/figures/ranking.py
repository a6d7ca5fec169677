"""Ranks stores: all of them together, and the leaders of each channel group."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from indicators.anomalies.findings import Anomalies, Flag, Incident, Standing, Unjudged, Yardstick
from indicators.arrays import Floats, Ints, Mask, Numbers
from indicators.engine.summary import Summary, summarise
from indicators.engine.sums import sums_by_hour
from indicators.figures.measured import Measured
from indicators.figures.progress import known
from indicators.figures.recent import Recent
from indicators.figures.store_detail import StoreDetails, expected_amounts
from indicators.model.calendar import SLOTS
from indicators.model.contract import CHANNEL, ORDERS, STORE_HOUR
from indicators.model.dimensions import Group, Store
from indicators.model.measures import Measure
from indicators.model.query import Query

LEADERS = 30
# Movement is counted from the last whole hour that is at least this far back.
_LEAST_MINUTES_OF_MOVEMENT = 30


@dataclass(frozen=True)
class StoreLine:
    rank: int
    store: Store
    amount: int
    change: float | None
    flag: Flag | None
    # Of the measure that is ranked, if that is not the headline.
    value: Decimal | None = None
    # It has sold in other groups of channels too.
    is_part: bool = False


@dataclass(frozen=True)
class Ranking:
    group: Group
    leaders: tuple[StoreLine, ...]
    count: int


@dataclass(frozen=True, eq=False)
class Stores:
    """Every store in scope. `order` and `rank` run best first; the rest are indexed by store number."""

    roster: Sequence[Store]
    order: Ints
    rank: Ints
    amount: Ints
    net: Ints
    orders: Ints
    has_orders: Mask
    # These three are NaN where there is no such figure.
    expected: Floats
    change: Floats
    target: Floats
    # Places gained since the clock hour `ranked_since`.
    places_gained: Ints
    ranked_since: int | None
    standings: Ints
    # Most money missed first. For a longer period, these and `details` are of its latest day.
    flags: Mapping[int, Flag]
    incidents: tuple[Incident, ...]
    details: StoreDetails
    unjudged: Unjudged | None
    yardstick: Yardstick | None
    rankings: tuple[Ranking, ...]
    measured: Measured
    # The headline less the sum of the stores.
    gap: int


def leader_link(line: StoreLine, group: Group, query: Query) -> Query:
    own = query.narrowed("id", line.store.id)
    return own.narrowed("channel_group", group.value) if line.is_part else own


def rank(amounts: Numbers, listed: Mask, id_order: Ints) -> tuple[Ints, Ints]:
    """Store numbers, best first, and their ranks, which equals share: 3, 3, 5. NaN comes last, with 0."""
    stores, amounts = (
        np.flatnonzero(listed),
        amounts.astype(np.float64) if amounts.dtype == object else amounts,
    )
    order = stores[np.lexsort((id_order[stores], -amounts[stores]))]
    descending = -amounts[order]
    return order, (np.searchsorted(descending, descending) + 1) * ~np.isnan(descending)


def stores_of(
    by_store: Summary, total: int, verdict: Anomalies, recent: Recent | None, measured: Measured
) -> Stores:
    sales, roster, chosen = by_store.sales, by_store.grouping.roster, measured.chosen
    scope, all_flags = roster.scope, _with_slipping(verdict, recent)
    listed = _listed(by_store, all_flags)
    if by_store.query.like_for_like:
        listed &= sales.has_rows | (by_store.compared[1].has_rows if by_store.compared else False)
    expected = np.full(len(listed), np.nan)
    if by_store.period.is_one_day:
        expected = by_store.days.slow.answer(
            (scope, verdict.expected), lambda: expected_amounts(verdict.expected, roster)
        )
    flags = {
        each.store: replace(each, is_well_today=True)
        if each.kind == "slipping" and sales.amounts[each.store] >= expected[each.store]
        else each
        for each in all_flags
        if listed[each.store]
    }
    order, ranks = rank(sales.value(chosen).floats if chosen else sales.amounts, listed, roster.id_order)
    regions = {roster.stores[each].region for each in order.tolist()} if scope.where else {scope.region}
    gained, since = (np.zeros(len(listed), np.int64), None) if chosen else _movement(by_store, order, ranks)
    return Stores(
        roster=roster.stores,
        order=order,
        rank=ranks,
        amount=sales.amounts,
        net=sales.net,
        orders=sales.of(ORDERS),
        has_orders=sales.has(ORDERS) | (not sales),
        expected=expected,
        change=by_store.change,
        target=by_store.target,
        places_gained=gained,
        ranked_since=since,
        standings=verdict.standings,
        flags=flags,
        incidents=tuple(
            each
            for each in verdict.incidents
            if (not scope.wanted or not regions.isdisjoint(each.regions))
            and (each.level != "channel" or scope.covers_channel(roster.dimensions.channel(each.id)))
        ),
        details=StoreDetails(by_store, verdict.expected),
        unjudged=verdict.unjudged,
        yardstick=verdict.yardstick,
        rankings=tuple(_rankings(by_store, flags, chosen)),
        measured=measured,
        gap=total - int(sales.amounts.sum()),
    )


def _with_slipping(verdict: Anomalies, recent: Recent | None) -> list[Flag]:
    """Today's trouble comes first, and stands for a store that has both."""
    taken = {each.store for each in verdict.flags}
    slipping = [
        each
        for each in (recent.flags if recent else ())
        if each.store not in taken
        and verdict.standings[each.store] not in (Standing.IN_INCIDENT, Standing.DAY_OFF)
    ]
    return sorted((*verdict.flags, *slipping), key=lambda each: each.kind == "high")


def _listed(by_store: Summary, flags: Sequence[Flag]) -> Mask:
    """A store that sent nothing is the one most worth seeing."""
    roster, indicator = by_store.grouping.roster, by_store.sales.indicators[0] or STORE_HOUR
    is_owed = (roster.is_listed & roster.is_open) | roster.has_just_closed
    is_owed[[each.store for each in flags]] = True
    in_scope = roster.is_covered
    if roster.scope.has_channels:
        in_scope = by_store.grouping.add_up(np.ones(len(roster.axes[indicator]), np.bool_), indicator)
    return by_store.sales.has_rows | (in_scope & is_owed)


def _rankings(by_store: Summary, flags: Mapping[int, Flag], chosen: Measure | None) -> Iterator[Ranking]:
    indicator, roster = by_store.sales.indicators[0], by_store.grouping.roster
    has_groups = indicator is not None and CHANNEL in indicator.ids
    summary = summarise(by_store.days, by_store.query, ("id", "channel_group")) if has_groups else by_store
    sales, count = summary.sales, summary.grouping.shape[1]
    places = {
        summary.key(each).get("channel_group", "other"): each for each in range(count * bool(summary.size))
    }
    has_sold = sales.has_rows | (summary.compared[1].has_rows if summary.compared else False)
    is_part = has_sold.reshape(-1, count).sum(axis=1) > 1
    for group in (each for each in Group if each.value in places):
        own, values = np.s_[places[group.value] :: count], sales.value(chosen) if chosen else None
        order, ranks = rank(
            (values.floats if values else sales.amounts)[own], sales.has_rows[own], roster.id_order
        )
        leaders = tuple(
            StoreLine(
                place,
                roster.stores[store],
                sales.amounts.item(cell := store * count + places[group.value]),
                None if values else known(summary.change[cell]),
                flags.get(store),
                values.at(cell) if values else None,
                bool(is_part[store]),
            )
            for store, place in zip(order[:LEADERS].tolist(), ranks[:LEADERS].tolist(), strict=True)
        )
        if leaders:
            yield Ranking(group, leaders, len(order))


def _movement(by_store: Summary, order: Ints, ranks: Ints) -> tuple[Ints, int | None]:
    days, roster, gained = by_store.days, by_store.grouping.roster, np.zeros(by_store.size, np.int64)
    slot = (days.cut.settled(roster) - _LEAST_MINUTES_OF_MOVEMENT) // 60
    indicator = by_store.sales.indicators[0] or STORE_HOUR
    if days.cut.is_whole_day or slot < 1 or not indicator.has_hours:
        return gained, None
    hours = sums_by_hour(days, roster.scope, days.book.day, ("id",)).amounts.reshape(SLOTS, -1)
    before = by_store.sales.amounts - hours[slot:].sum(axis=0)
    gained[order] = np.searchsorted(np.sort(-before[order]), -before[order]) + 1 - ranks
    # A store that had sold nothing had no rank to move from.
    return gained * (before != 0), days.business.calendar.hour_of(slot)
