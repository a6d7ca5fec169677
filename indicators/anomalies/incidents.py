"""A whole channel or region that fails together is one incident, and its stores are not flagged."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from indicators.anomalies.findings import Flag, Incident, Level
from indicators.anomalies.gaps import LEAST_EXPECTED_ORDERS, LOW, RECOVERED_FROM_LOW
from indicators.anomalies.lanes import SLOT_STARTS, sum_columns
from indicators.anomalies.observed import Observed
from indicators.anomalies.pacing import THIN_HOUR, Pacing
from indicators.anomalies.silence import LEAST_MINUTES, share_after
from indicators.anomalies.statistics import ratio
from indicators.arrays import Floats, Mask
from indicators.model.calendar import MINUTES, SLOTS

DOWN, RECOVERED_FROM_DOWN = 0.25, 0.5
_LEAST_STORES_IN_A_REGION = 3
_LEAST_ORDERS_FOR_LOW = 200
# So many silent stores, with this share of the trade, are one outage even while the rest sell on.
_MANY_STORES, _MANY_STORES_SHARE = 5, 0.25


@dataclass(frozen=True, eq=False)
class Cluster:
    """The lanes of one channel or region."""

    level: Level
    id: str
    name: str
    lanes: Mask


@dataclass(frozen=True, eq=False)
class Slump:
    incident: Incident
    lanes: Mask
    # Slots × those lanes. Their own peers cannot say what they should have sold.
    expected: Floats


def blocks(observed: Observed) -> Iterator[Cluster]:
    """Channels come first: an outage that is both is named by its channel."""
    lanes, roster = observed.lanes, observed.lanes.roster
    for number, channel in enumerate(roster.channels if lanes.has_channels else ()):
        yield Cluster("channel", channel.id, channel.name, lanes.channel == number)
    regions, of_store = roster.codes("region")
    for number, region in enumerate(regions):
        yield Cluster("region", region, region, of_store[lanes.store] == number)


class Outages:
    def __init__(self, observed: Observed, judged: Mask, pacing: Pacing, held: Collection[Incident]) -> None:
        self._observed, self._chain_pace, self._worth = observed, pacing.overall, pacing.worth
        self._held = {(each.level, each.id): each.kind for each in held}
        self._counted = observed.is_under_way if observed.norm.has_hours else observed.is_counted
        self._orders, self._due = observed.orders * self._counted, observed.due * self._counted
        self._set_sound(judged)
        found: dict[Cluster, Slump] = {}
        for block in (Cluster("chain", "", "", judged), *blocks(observed)):
            if outage := self._examine(block, block.lanes & self._sound):
                found[block] = outage
                self._set_sound(self._sound & ~outage.lanes)
        sound = self._sound
        # The earlier ones were measured against peers that have since been found down too.
        for block, outage in list(found.items())[:-1]:
            self._set_sound(sound | outage.lanes)
            found[block] = self._examine(block, outage.lanes) or outage
        self._set_sound(sound)
        self.found = list(found.values())
        self.lanes = judged & ~self._sound

    def gather(self, silent: Mapping[int, Flag]) -> list[tuple[Incident, Mask]]:
        """Incidents made of many silent stores, each with those stores."""
        observed, store = self._observed, self._observed.lanes.store
        is_silent, size = np.isin(store, list(silent)) & self._sound, self._due.sum(axis=0) * self._sound

        def weight(block: Cluster) -> float:
            """Many silent stores that are a large share of their block make it the likeliest cause."""
            members = block.lanes & is_silent
            share = float(size[members].sum()) / max(float(size[block.lanes].sum()), 1e-9)
            least = _MANY_STORES_SHARE / (2 if (block.level, block.id) in self._held else 1)
            return share * int(members.sum()) if members.sum() >= _MANY_STORES and share >= least else 0

        found = []
        while is_silent.sum() >= _MANY_STORES:
            block = max(blocks(observed), key=weight, default=None)
            if block is None or not weight(block):
                break
            members = block.lanes & is_silent
            flags = [silent[each] for each in np.unique(store[members]).tolist()]
            since = sorted(each.silent_since or 0 for each in flags)[len(flags) // 2] or None
            found.append(
                (self._incident(block, "down", members, sum(each.money for each in flags), 0, since), members)
            )
            is_silent &= ~np.isin(store, store[members])
        return found

    def _set_sound(self, lanes: Mask) -> None:
        self._sound, self._totals = lanes, self._by_peers(lanes)

    def _by_peers(self, lanes: Mask) -> Floats:
        """Orders and orders due: 2 × slots × peer groups."""
        peers = self._observed.norm.peers
        return sum_columns(
            np.array([self._orders[:, lanes], self._due[:, lanes]]), peers[lanes], int(peers.max()) + 1
        )

    def _examine(self, block: Cluster, lanes: Mask) -> Slump | None:
        if block.level == "chain":
            return self._standstill(block)
        observed, others = self._observed, self._sound & ~lanes
        stores = len(np.unique(observed.lanes.store[lanes]))
        if stores < (_LEAST_STORES_IN_A_REGION if block.level == "region" else 1) or not others.any():
            return None
        expected, has_peers = self._expected(lanes)
        orders, held = self._orders[:, lanes], self._held.get((block.level, block.id))
        last_sale = float(observed.last_sale[lanes].max())
        last_other = float(observed.last_sale[others].max())
        kind: Literal["down", "low"] = "down"
        if (
            min(last_other, observed.cut[lanes].max()) - last_sale >= LEAST_MINUTES
            and ((window := share_after(observed, last_sale, last_other)[:, lanes]) * expected).sum()
            >= LEAST_EXPECTED_ORDERS
        ):
            since, seen = last_sale, np.zeros(orders.shape)
        elif (
            slot := self._collapse(orders, expected, lanes, RECOVERED_FROM_DOWN if held == "down" else DOWN)
        ) is not None:
            window = (slot * 60 <= SLOT_STARTS) * np.ones(orders.shape)
            since, seen = slot * 60 if orders[:slot].any() else -1, orders * window
        elif (
            block.level == "region" and has_peers and expected.sum() >= _LEAST_ORDERS_FOR_LOW
        ) and _is_broadly_under(
            orders.sum(axis=0), expected.sum(axis=0), RECOVERED_FROM_LOW if held else LOW
        ):
            kind, since, seen, window = "low", -1, orders, np.ones(orders.shape)
        else:
            return None
        if not has_peers and (before := (expected * (1 - window)).sum()) >= LEAST_EXPECTED_ORDERS:
            expected = expected * max((orders - seen).sum() / before, 1)
        own, owed = seen.sum(axis=0), (expected * window).sum(axis=0)
        members = lanes.copy()
        members[lanes] = own <= owed * 0.9
        money = round(float((own - owed) @ self._worth[lanes]))
        began = observed.instant(since) if since >= 0 and observed.has_hours else None
        incident = self._incident(block, kind, members, money, float(own.sum() / owed.sum()), began)
        return Slump(incident, members, expected[:, members[lanes]])

    def _standstill(self, block: Cluster) -> Slump | None:
        """With nobody selling there are no peers to go by, and no flag must not pass for all being well."""
        observed, lanes = self._observed, block.lanes
        last, until = float(observed.last_sale.max()), float(observed.cut[lanes].min(initial=MINUTES))
        if not observed.norm.has_hours or last < 0 or until - last < LEAST_MINUTES:
            return None
        expected = self._due[:, lanes] * self._pace_before(last)
        missed = (expected * share_after(observed, last, until)[:, lanes]).sum(axis=0)
        if missed.sum() < LEAST_EXPECTED_ORDERS:
            return None
        incident = self._incident(
            block, "down", lanes, -round(float(missed @ self._worth[lanes])), 0, observed.instant(last)
        )
        return Slump(incident, lanes, expected)

    def _pace_before(self, minute: float) -> float:
        hours = slice(int(minute // 60))
        due = float(self._due[hours].sum())
        return float(self._orders[hours].sum()) / due if due >= LEAST_EXPECTED_ORDERS else 1

    def _expected(self, lanes: Mask) -> tuple[Floats, bool]:
        """At the pace of their peers outside the block, and whether there are enough of those."""
        own = self._by_peers(lanes)
        orders, due = np.maximum(self._totals - own, 0)
        # Another channel's lull says that the whole chain is quiet, but its boom says nothing of this one.
        all_due = due.sum(axis=1, keepdims=True)
        elsewhere = np.where(
            all_due > THIN_HOUR, np.minimum(ratio(orders.sum(axis=1, keepdims=True), all_due), 1), 1
        )
        pace = ((orders + THIN_HOUR * elsewhere) / (due + THIN_HOUR))[:, self._observed.norm.peers[lanes]]
        has_peers = due[:, own[1].any(axis=0)].sum() >= own[1].sum() / 4
        if self._observed.norm.has_hours:
            pace = np.minimum(pace, np.maximum(self._chain_pace[lanes], 1) * 1.25)
        elif not has_peers:
            # Daily totals do not say in which hours a channel trades.
            pace = pace * 0
        return self._due[:, lanes] * pace, bool(has_peers)

    def _collapse(self, orders: Floats, expected: Floats, lanes: Mask, limit: float) -> int | None:
        """The slot from which the block has sold next to nothing, judged on its latest hours."""
        seen, due = orders.sum(axis=1), expected.sum(axis=1)
        is_enough = due[::-1].cumsum()[::-1] >= LEAST_EXPECTED_ORDERS
        is_enough &= self._observed.cut[lanes].max() - np.arange(SLOTS) * 60 >= LEAST_MINUTES
        if not is_enough.any():
            return None
        slot = int(np.flatnonzero(is_enough)[-1])
        if not _is_broadly_under(orders[slot:].sum(axis=0), expected[slot:].sum(axis=0), limit):
            return None
        sound = np.flatnonzero(seen[:slot] > due[:slot] * RECOVERED_FROM_DOWN)
        return int(sound[-1]) + 1 if len(sound) else 0

    def _incident(
        self,
        block: Cluster,
        kind: Literal["down", "low"],
        lanes: Mask,
        money: int,
        share: float,
        since: int | None,
    ) -> Incident:
        stores, roster = np.unique(self._observed.lanes.store[lanes]).tolist(), self._observed.lanes.roster
        regions = frozenset(filter(None, (roster.stores[each].region for each in stores)))
        # A file with no channel column has one channel, which is the whole chain.
        is_all = block.level == "channel" and len(roster.channels) == 1
        return Incident(
            block.level,
            block.id,
            "" if is_all else block.name,
            kind,
            len(stores),
            money,
            share,
            since,
            regions,
        )


def _is_broadly_under(seen: Floats, expected: Floats, limit: float) -> bool:
    """Also without its largest store, whose own trouble is a flag."""
    largest = expected.argmax()
    rest, rest_due = seen.sum() - seen[largest], expected.sum() - expected[largest]
    return bool(seen.sum() <= limit * expected.sum() and rest <= (limit + 0.1) * rest_due + 1e-6)
