"""Ranks stores: all of them together, and the leaders of each channel group."""

from dataclasses import dataclass

import numpy as np

from indicators.anomalies.findings import Flag
from indicators.figures.comparison import Comparison
from indicators.figures.cut import Cut
from indicators.figures.figures import Ranking, StoreLine, Stores
from indicators.figures.history import FromHistory
from indicators.figures.measured import Measured
from indicators.figures.rollup import Rollup, sum_by
from indicators.figures.roster import Roster
from indicators.figures.store_detail import StoreDetails
from indicators.figures.targets import TargetProgress, progress
from indicators.ledger.catalog import Floats, Ints, Mask
from indicators.model.business import Business
from indicators.model.contract import ORDERS, REFUNDS, SALES, STORE
from indicators.model.dimensions import Group

LEADERS = 30
# Movement is counted from the last whole hour that is at least this far back.
_LEAST_MINUTES_OF_MOVEMENT = 30


def rank(amounts: Ints | Floats, listed: Mask, id_order: Ints) -> tuple[Ints, Ints]:
    """Store numbers, best first, and their ranks, which equals share: 3, 3, 5. NaN comes last, with 0."""
    stores = np.flatnonzero(listed)
    order = stores[np.lexsort((id_order[stores], -amounts[stores]))]
    descending = -amounts[order]
    return order, (np.searchsorted(descending, descending) + 1) * ~np.isnan(descending)


@dataclass(frozen=True)
class Ranker:
    """`rollup` covers the period, and `today` its latest day."""

    rollup: Rollup
    today: Rollup | None
    cut: Cut
    from_history: FromHistory
    measured: Measured

    @property
    def roster(self) -> Roster:
        return self.from_history.roster

    @property
    def business(self) -> Business:
        return self.from_history.business

    def stores(self, total: int) -> Stores:
        rollup = self.rollup
        roster = self.roster
        from_history = self.from_history
        verdict = self.from_history.verdict
        listed, amounts, scope = self._listed(), self._amounts(True), roster.scope
        flags = {flag.store: flag for flag in verdict.flags if listed[flag.store]}
        chosen = self.measured.chosen
        order, ranks = rank(
            self.measured.by_store(chosen).floats if chosen else amounts, listed, roster.id_order
        )
        groups = {group: roster.in_group(rollup.indicator_day.indicator, group) for group in Group}
        counts_orders = rollup.carries(ORDERS) or not rollup.indicator_day.blocks
        sides = from_history.comparison.stores if from_history.comparison else None
        nothing: Floats = np.full(len(listed), np.nan)
        regions = {roster.stores[each].region for each in order.tolist()} if scope.where else {scope.region}
        gained, since = self._movement(listed, order, ranks)
        return Stores(
            roster=roster.stores,
            order=order,
            rank=ranks,
            amount=amounts,
            net=rollup.by_store(SALES) - rollup.by_store(REFUNDS),
            orders=rollup.by_store(ORDERS),
            has_orders=counts_orders & ~rollup.stores_among(rollup.lacks_orders & rollup.chosen),
            expected=from_history.expected if from_history.period.is_one_day else nothing,
            change=np.divide(sides.ours, sides.theirs, out=nothing.copy(), where=sides.theirs > 0) - 1
            if sides
            else nothing,
            target=from_history.targets.by_store(from_history.period)
            * (not (scope.has_channels or scope.products) and scope.hour is None),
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
            details=(
                StoreDetails(
                    self.today, roster, verdict.expected, self.cut.settled(roster) // 60, net=self._is_net
                )
                if self.today
                else None
            ),
            unjudged=verdict.unjudged,
            yardstick=verdict.yardstick,
            sides=sides,
            region_target=self._region_target,
            rankings=tuple(
                self._leaders(each, within, flags, from_history.comparison)
                for each, within in groups.items()
                if (within & rollup.has_rows).any()
            ),
            measured=self.measured,
            gap=total - int(amounts.sum()),
        )

    @property
    def _is_net(self) -> bool:
        return self.business.headline == "net"

    def _amounts(self, within: Mask | bool) -> Ints:
        return self.rollup.by_store(SALES, within) - self._is_net * self.rollup.by_store(REFUNDS, within)

    def _listed(self) -> Mask:
        """A store that sent nothing is the one most worth seeing."""
        rollup, roster = self.rollup, self.roster
        in_scope = rollup.stores_among(rollup.chosen) if roster.scope.has_channels else roster.is_covered
        flagged = np.isin(np.arange(len(in_scope)), [flag.store for flag in self.from_history.verdict.flags])
        is_owed = (roster.is_listed & roster.is_open) | roster.has_just_closed | flagged
        return rollup.stores_among(rollup.has_rows) | (in_scope & is_owed)

    def _leaders(
        self, group: Group, within: Mask, flags: dict[int, Flag], comparison: Comparison | None
    ) -> Ranking:
        rollup, own = self.rollup, self._amounts(within)
        chosen = self.measured.chosen
        values = self.measured.within(chosen, iter([rollup]), within) if chosen else None
        order, ranks = rank(
            values.floats if values else own,
            rollup.stores_among(within & rollup.has_rows),
            self.roster.id_order,
        )
        leaders = tuple(
            StoreLine(
                place,
                self.roster.stores[store],
                int(own[store]),
                comparison.change_within(
                    rollup.indicator_day.indicator, within & (rollup.axes.store == store)
                )
                if comparison and not chosen
                else None,
                flags.get(store),
                values.at(store) if values else None,
            )
            for store, place in zip(order[:LEADERS].tolist(), ranks[:LEADERS].tolist(), strict=True)
        )
        return Ranking(group, leaders, len(order))

    def _movement(self, listed: Mask, order: Ints, ranks: Ints) -> tuple[Ints, int | None]:
        rollup, gained = self.rollup, np.zeros(len(listed), np.int64)
        slot = (self.cut.settled(self.roster) - _LEAST_MINUTES_OF_MOVEMENT) // 60
        has_hours = rollup.indicator_day.indicator.has_hours
        if self.cut.is_whole_day or slot < 1 or not has_hours or self.measured.chosen:
            return gained, None
        by_series = np.zeros(len(rollup.axes), np.int64)
        refunds = rollup.indicator_day.indicator.values.index(REFUNDS)
        for block in (block for place, block in rollup.indicator_day.blocks.items() if place < slot):
            by_series[: block.width] += (block.values[0] - self._is_net * block.values[refunds])[
                : len(by_series)
            ]
        before = sum_by(rollup.axes.store, by_series * rollup.chosen, len(listed))
        gained[order] = np.searchsorted(np.sort(-before[order]), -before[order]) + 1 - ranks
        # A store that had sold nothing had no rank to move from.
        return gained * (before != 0), self.business.calendar.hour_of(slot)

    def _region_target(self, region: str, amount: int) -> TargetProgress | None:
        roster, known, of_today = self.roster, self.from_history, 1.0 if self.cut.is_whole_day else None
        period, scope = known.period, roster.scope.at("region", region)
        if (outlook := known.outlook) and STORE in outlook.indicator.ids:
            regions = roster.region_numbers[roster.axes[outlook.indicator].store]
            of_today = outlook.share_done(regions == roster.dimensions.regions.index(region))
        due = known.share_due(scope, of_today) if period.later or not self.cut.is_whole_day else None
        return progress(known.targets.of(period, scope), amount, due)
