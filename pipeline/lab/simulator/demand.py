"""How many orders each simulated store can expect, hour by hour, and which stores are in trouble."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from indicators.anomalies.findings import FlagKind
from indicators.arrays import Floats, Mask
from pipeline.lab.simulator.chain import CAMPAIGN, Chain

_SHOP_HOURS = np.array([0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 4, 6, 7, 7, 8, 9, 9, 9, 10, 12, 12, 7, 0, 0], float)
_ONLINE_HOURS = np.array(
    [4, 2, 1, 0.5, 0.4, 0.5, 1, 2, 3, 4.5, 6, 5.5, 5, 5, 5, 5, 4.5, 4, 4.5, 6, 8, 8.5, 8, 6]
)
_PEAK_ONLINE_HOURS = np.array(
    [19, 7, 2.6, 1, 0.7, 0.8, 1.6, 2.8, 4, 4.6, 5.4, 4, 3.6, 3.4, 3.2, 3.2, 3, 2.9, 3.2, 4.4, 9, 8, 8.5, 9]
)
_YEARLY_GROWTH = 1.12
# For three weeks one city's shops are short of the leading brand.
_SLUMP_CITY, _SLUMP_PACE, _SLUMP_DAYS = "Nanjing", 0.62, (date(2026, 10, 7), date(2026, 10, 27))


@dataclass(frozen=True)
class Trouble:
    """On the day that is shown, the store trades at `pace` from `from_minute` on, with orders of `size`.

    A fallen store has traded at that pace all year.
    """

    store: int
    kind: FlagKind
    pace: float
    from_minute: int = 0
    size: float = 1


def troubles(chain: Chain) -> tuple[Trouble, ...]:
    shop = chain.first_shop
    planted = (
        Trouble(shop + 1, "silent", 0, 18 * 60 + 5),
        Trouble(shop + 3, "fallen", 0.3),
        Trouble(shop + 11, "high", 2.6),
        Trouble(shop + 75, "low", 0.3),
        Trouble(shop + 80, "low", 1, size=0.3),
    )
    return tuple(each for each in planted if each.store < len(chain.stores))


class Footfall:
    def __init__(self, chain: Chain, seed: int) -> None:
        self._chain, self._seed = chain, seed
        self.is_online = np.arange(len(chain.stores)) < chain.first_shop
        self._in_slump_city = np.array([each.city == _SLUMP_CITY for each in chain.stores])

    def in_slump(self, day: date) -> Mask:
        return np.array(self._in_slump_city & (_SLUMP_DAYS[0] <= day <= _SLUMP_DAYS[1]), np.bool_)

    def hourly_orders(self, day: date, *, as_planned: bool = False) -> Floats:
        """Hours × stores, before any trouble of the day's own. No plan foresaw the slump."""
        random = np.random.default_rng([self._seed, 1, day.toordinal()])
        number, is_peak = _campaign_day(day), _is_peak(day)
        online_lift = 13 if is_peak else 5 if number == 1 else 1.7 if number else 1
        shop_lift = (2.0 if is_peak else 1.25 if number else 1) * (
            1.3 if day.weekday() >= 5 and not is_peak else 1
        )
        level = np.where(self.is_online, online_lift, shop_lift) * _YEARLY_GROWTH ** (
            day.year - CAMPAIGN.last_day.year
        )
        online_hours = _PEAK_ONLINE_HOURS if is_peak or number == 1 else _ONLINE_HOURS
        shape = np.where(
            self.is_online, np.c_[online_hours / online_hours.sum()], np.c_[_SHOP_HOURS / _SHOP_HOURS.sum()]
        )
        luck = random.lognormal(0, np.where(self.is_online, 0.05, 0.07))
        for trouble in troubles(self._chain):
            if trouble.kind == "fallen" and day.year == CAMPAIGN.last_day.year:
                level[trouble.store] *= trouble.pace
        level[self.in_slump(day)] *= 1 if as_planned else _SLUMP_PACE
        level *= [store.is_open_on(day) for store in self._chain.stores]
        orders: Floats = shape * self._chain.daily_orders * level * luck
        return orders

    @staticmethod
    def minute_shape(day: date, hour: int, is_online: bool) -> Floats:
        """Shares of the hour. Marketplaces rush when the coupons drop, at midnight and at 20:00."""
        is_rush = is_online and _is_peak(day) and hour in (0, 20)
        shape: Floats = 1 + is_rush * 2.5 * np.exp(-np.arange(60) / 7)
        return shape / float(shape.sum())


def _campaign_day(day: date) -> int:
    return day.day if day.month == CAMPAIGN.first_day.month and day.day <= CAMPAIGN.length else 0


def _is_peak(day: date) -> bool:
    return _campaign_day(day) == CAMPAIGN.length
