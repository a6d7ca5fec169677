"""Why a period differs from its baseline: what moved unlike the rest, and orders against their size."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from indicators.arrays import Ints, Mask
from indicators.engine.days import Days, once_per_version
from indicators.engine.summary import Summary, summarise
from indicators.engine.sums import Sums, sums_by_day
from indicators.engine.trading import missing_days, trading_of
from indicators.figures.recent import Recent, recent_of
from indicators.model.business import Baseline
from indicators.model.contract import ORDERS, SALES
from indicators.model.query import Query
from indicators.trends.drivers import Segment, segments


@dataclass(frozen=True)
class Driver:
    # An attribute of stores, `store`, `channel`, `brand`, `opened`, `closed` or `refit`.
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
    # What it sold in the baseline.
    before: int = 0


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

    @property
    def in_order(self) -> list[Driver]:
        """Those that moved as the whole did come first."""
        return sorted(self.drivers, key=lambda each: each.amount * self.change <= 0)

    @property
    def is_from_the_rest(self) -> bool:
        """Every driver went the other way."""
        return bool(self.drivers and self.change) and all(
            each.amount * self.change <= 0 for each in self.drivers
        )


@once_per_version
def explain(days: Days, query: Query) -> Why | None:
    total, recent = summarise(days, query), recent_of(days, query.scope)
    if total.baseline is None or total.compared is None or not total.compared[1].amounts.item():
        return None
    ours, theirs = (float(each.of(SALES)[0]) for each in total.compared)
    counts = [float(each.of(ORDERS)[0]) if each.has(ORDERS)[0] else 0 for each in total.compared]
    whole = total.compared[0].amounts.item() - total.compared[1].amounts.item()
    refunds = whole - round(ours) + round(theirs)
    orders = round((counts[0] / counts[1] - 1) * theirs) if all(counts) else None
    shift = recent.weakness(total.grouping.roster.is_covered) if recent and query.scope.wanted else None
    return Why(
        whole,
        _drivers(total, total.baseline, recent),
        orders,
        None if orders is None else whole - refunds - orders,
        refunds,
        shift.since if shift else None,
        _unpaired(total, total.baseline),
    )


def _unpaired(total: Summary, baseline: Baseline) -> int:
    paired = zip(total.period.earlier, baseline.pairs, strict=False)
    pairs = [(ours, theirs) for ours, theirs in paired if theirs and missing_days(total.days, (ours, theirs))]
    ours, theirs = (
        sums_by_day(total.days, total.query.scope, [each[side] for each in pairs]) for side in (0, 1)
    )
    return sum((ours.amounts - theirs.amounts).tolist())


def _drivers(total: Summary, baseline: Baseline, recent: Recent | None) -> tuple[Driver, ...]:
    """From the finest parts that both sides can be split into."""
    for by in (("id", "channel"), ("id",), ("channel",)):
        summary = summarise(total.days, total.query, by)
        if (sides := summary.compared) and sides[0].indicators == sides[1].indicators:
            parts = _Parts(summary, *sides)
            found = segments(parts.now, parts.then, parts.codes, parts.apart(baseline))
            return tuple(parts.driver(each, recent) for each in found)
    return ()


class _Parts:
    """Each is a store, a channel, or a store in a channel, that has figures on either side."""

    def __init__(self, summary: Summary, ours: Sums, theirs: Sums) -> None:
        self._summary, cells = summary, np.flatnonzero(ours.has_rows | theirs.has_rows)
        self.now, self.then = (each.floats[cells] for each in (ours, theirs))
        self._orders = [each.of(ORDERS)[cells] for each in (ours, theirs)]
        roster, (stores, channels) = summary.grouping.roster, np.divmod(cells, summary.grouping.shape[1])
        # Each part's group in each dimension, and the groups' ids. The narrowest come first.
        self.codes, self._ids = dict[str, Ints](), dict[str, list[str]]()
        if "id" in summary.by:
            self.codes["store"], self._ids["store"] = stores, [each.id for each in roster.stores]
            for name in roster.dimensions.groupings(summary.days.business.hierarchy[::-1]):
                self._ids[name], of_store = roster.codes(name)
                self.codes[name] = of_store[stores]
        if "channel" in summary.by:
            self.codes["channel"], self._ids["channel"] = channels, [each.id for each in roster.channels]

    def apart(self, baseline: Baseline) -> dict[str, Mask]:
        """Stores that traded on one side of some pair of days, and not on the other."""
        if "store" not in self.codes:
            return {}
        found = trading_of(self._summary.days).changes(self._summary.period, baseline)
        return {name: stores[self.codes["store"]] for name, stores in found.items()}

    def driver(self, segment: Segment, recent: Recent | None) -> Driver:
        (dimension, code), members, roster = (
            self._narrowest(segment),
            segment.members,
            self._summary.grouping.roster,
        )
        own = self._ids[dimension][code] if dimension in self._ids else dimension
        names = {"store": roster.dimensions.store(own).name, "channel": roster.dimensions.channel(own).name}
        stores = np.unique(self.codes["store"][members]).tolist() if "store" in self.codes else []
        shift = recent and dimension in self._ids and recent.shift(stores, is_fall=segment.unexpected < 0)
        sold, before = self.now[members].sum(), self.then[members].sum()
        counts = [each[part].sum() for part in (members, ~members) for each in self._orders]
        is_by_count = None
        if all(counts) and sold > 0 and (due := sold - segment.unexpected) > 0:
            is_by_count = bool(
                np.log(counts[0] / counts[1] * counts[3] / counts[2]) / np.log(sold / due) > 0.5
            )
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
            round(float(before)),
        )

    def _narrowest(self, segment: Segment) -> tuple[str, int]:
        """A country that has only one store in view is better known as that store."""
        for name, codes in self.codes.items() if segment.dimension in self.codes else ():
            code = int(codes[segment.members][0])
            if code >= 0 and np.array_equal(codes == code, segment.members):
                return name, code
        return segment.dimension, segment.code
