"""Brands among the reasons why a period differs from its baseline."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from indicators.details.products import Seller
from indicators.figures.why import Driver, Why
from indicators.trends.drivers import segments

_LEAST_BRANDS = 3
# Orders differ in size, which adds to the noise of their number. Brands are too few to show their own.
_ORDER_SPREAD, _BRAND_SPREAD = 1.3, 0.04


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
            before=round(then[each.code]),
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
