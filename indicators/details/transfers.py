"""Suggests moves of stock from surplus to shortage."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable

from indicators.details.stock import Place, Position, Transfer
from indicators.model.money import SCALE


def suggest_transfers(
    positions: Iterable[Position], may_receive: Callable[[Place], bool] = lambda _place: True
) -> list[Transfer]:
    """In whole units, by sales saved. A donor keeps all that it needs itself."""
    by_sku: dict[str, list[Position]] = defaultdict(list)
    for each in positions:
        by_sku[each.sku].append(each)
    transfers = []
    for sku, own in by_sku.items():
        spare = {
            each.place: units for each in own if (units := math.floor((each.on_hand - each.need) / SCALE)) > 0
        }
        for short in sorted(
            (each for each in own if each.is_short and may_receive(each.place)),
            key=lambda each: -each.at_risk,
        ):
            lacking = math.floor((short.need - max(short.on_hand, 0)) / SCALE)
            while lacking and spare:
                # Nearby stock arrives sooner, and one large donor makes for few consignments.
                donor = max(spare, key=lambda each: (each.region == short.place.region, spare[each], each.id))
                units = min(lacking, spare[donor])
                transfers.append(Transfer(sku, donor, short.place, units * SCALE, round(units * short.price)))
                lacking, spare[donor] = lacking - units, spare[donor] - units
                if not spare[donor]:
                    del spare[donor]
    return sorted(transfers, key=lambda each: (-each.saved, each.sku, each.receiver.id))
