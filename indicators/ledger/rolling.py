"""Sums `store_hour` into a coarse feed's indicators, so that a standby's day can be added to the others."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from indicators.arrays import Ints
from indicators.ledger.catalog import Axes, Catalog
from indicators.ledger.day_totals import DayTotals, known_fields, summed_block
from indicators.ledger.indicator_day import HourBlock, IndicatorDay
from indicators.ledger.ledger import IndicatorDays
from indicators.model.contract import COARSE, STORE_HOUR, Indicator, Kind


def coarse_among(days: Iterable[Collection[Indicator]]) -> frozenset[Indicator]:
    """The indicators of those days that have no `store_hour`."""
    return frozenset(each for own in days if STORE_HOUR not in own for each in own if each in COARSE)


def with_coarse(days: IndicatorDays, wanted: frozenset[Indicator], catalog: Catalog) -> IndicatorDays:
    if STORE_HOUR not in days or not (lacking := wanted - days.keys()):
        return days
    return {**days, **{each: _rolled_up(days[STORE_HOUR], each, catalog) for each in lacking}}


def totals_with_coarse(totals: DayTotals, wanted: frozenset[Indicator], catalog: Catalog) -> DayTotals:
    is_lacking = STORE_HOUR in totals.sums and wanted - totals.sums.keys()
    return _totals_with_coarse(totals, wanted, catalog) if is_lacking else totals


@lru_cache(64)
def _totals_with_coarse(totals: DayTotals, wanted: frozenset[Indicator], catalog: Catalog) -> DayTotals:
    fine = totals.sums[STORE_HOUR]
    day = IndicatorDay(fine.indicator, {0: fine.block()})
    added = DayTotals.of({each: _rolled_up(day, each, catalog) for each in wanted})
    return replace(totals, sums={**added.sums, **totals.sums})


@lru_cache(len(COARSE))
def _rolled_up(fine: IndicatorDay, coarse: Indicator, catalog: Catalog) -> IndicatorDay:
    places = _places(coarse, catalog.axes(STORE_HOUR), catalog)
    blocks = fine.blocks if coarse.has_hours else {0: summed_block(fine.indicator, fine.blocks.values())}
    return IndicatorDay(coarse, {slot: _regrouped(each, coarse, places) for slot, each in blocks.items()})


@lru_cache(len(COARSE))
def _places(coarse: Indicator, axes: Axes, catalog: Catalog) -> Ints:
    """The series that each of `store_hour`'s is part of."""
    kept = [1 + STORE_HOUR.ids.index(each) for each in coarse.ids]
    keys = catalog.keys(STORE_HOUR)[: len(axes)]
    return np.array([catalog.add_series(coarse, (0, *(str(key[each]) for each in kept))) for key in keys])


def _regrouped(block: HourBlock, coarse: Indicator, places: Ints) -> HourBlock:
    # A block may have room for series that do not exist yet.
    own, width = places[: block.width], int(places.max()) + 1
    values, (present, lacking) = (
        np.zeros((width, len(block.values)), np.int64),
        np.zeros((2, width), np.uint32),
    )
    np.add.at(values, own, block.values.T[: len(own)])
    np.bitwise_or.at(present, own, block.present[: len(own)])
    np.bitwise_or.at(lacking, own, block.lacking[: len(own)])
    # A sum of instants means nothing.
    values[:, [each.kind is Kind.INSTANT for each in coarse.values]] = 0
    return HourBlock(values.T, known_fields(coarse, present, lacking))
