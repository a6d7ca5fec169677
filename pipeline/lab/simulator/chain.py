"""The simulated chain: a clothing retailer with shops across China and stores on the big marketplaces."""

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from indicators.arrays import Floats, Ints
from indicators.model.business import Business, Campaign, Event
from indicators.model.calendar import Calendar
from indicators.model.dimensions import Channel, Group, Store
from pipeline.lab.simulator.places import CITIES, PLACES

CAMPAIGN = Campaign("Double 11", date(2026, 11, 1), date(2026, 11, 11), paired_first_day=date(2025, 11, 1))
_EVENTS = (
    Event("Midnight coupons", datetime(2026, 11, 11)),
    Event("Coupon drop", datetime(2026, 11, 11, 20)),
)
BUSINESS = Business(
    Calendar(ZoneInfo("Asia/Shanghai")), "Double 11", "CNY", campaigns=(CAMPAIGN,), events=_EVENTS
)
OPENING_MOMENT = datetime(2026, 11, 11, 20, 24)
ORDINARY_MOMENT = datetime(2026, 10, 21, 14, 20)

CHANNELS = (
    Channel("tmall", "Tmall", Group.ONLINE, 360),
    Channel("jd", "JD", Group.ONLINE, 300),
    Channel("douyin", "Douyin", Group.ONLINE, 420),
    Channel("vipshop", "Vipshop", Group.ONLINE, 480),
    Channel("wechat", "WeChat", Group.ONLINE, 5),
    Channel("web", "Web shop", Group.ONLINE, 5),
    Channel("store", "Stores", Group.OFFLINE, 2),
    Channel("counter", "Counters", Group.OFFLINE, 20),
    Channel("outlet", "Outlets", Group.OFFLINE, 20),
)

CHANNEL_ROWS = [
    {"id": each.id, "name": each.name, "channel_group": each.group.value, "delay_seconds": each.delay_seconds}
    for each in CHANNELS
]
# Channel, name, orders on an ordinary day, and the average order in yuan.
_ONLINE_STORES = (
    ("tmall", "Tmall flagship", 2300, 640),
    ("tmall", "Tmall womenswear", 1050, 590),
    ("tmall", "Tmall kids", 620, 380),
    ("tmall", "Tmall outlet", 400, 330),
    ("jd", "JD flagship", 1400, 690),
    ("jd", "JD sport", 420, 520),
    ("douyin", "Douyin live", 1150, 410),
    ("douyin", "Douyin outlet", 330, 290),
    ("vipshop", "Vipshop", 760, 360),
    ("wechat", "WeChat store", 560, 560),
    ("web", "Web shop", 260, 720),
)
_OPENING_HOURS = (time(9), time(22))
# Shops, by their place among the largest.
_NEW_SHOP, _CLOSED_SHOP = 8, 300


@dataclass(frozen=True, eq=False)
class Chain:
    """Arrays are indexed like `stores`: the online ones, then the shops, largest first."""

    stores: tuple[Store, ...]
    channel: Ints
    daily_orders: Floats
    average_order: Floats
    first_shop: int


def build_chain(seed: int, shops: int = 2000) -> Chain:
    random = np.random.default_rng([seed, 0])
    numbers = {channel.id: number for number, channel in enumerate(CHANNELS)}
    sites = [
        (place, city, region) for place in PLACES for region, cities in CITIES.items() for city in cities
    ]
    # The best sites are in the leading cities of each region, but not strictly so.
    standing = np.array(
        [
            PLACES.index(place) / 6 + list(CITIES[region]).index(city) + list(CITIES).index(region) * 0.8
            for place, city, region in sites
        ]
    )
    best_first = np.argsort(standing + random.normal(0, 1, len(sites)))
    stores = [
        Store(f"E{number + 1:02}", name, "E-commerce")
        for number, (_, name, _, _) in enumerate(_ONLINE_STORES)
    ]
    for number, offset in enumerate(np.random.default_rng([seed, 4]).normal(0, 0.33, (shops, 2))):
        stores.append(
            _shop(number, sites[int(best_first[number % len(sites)])], number // len(sites), offset)
        )
    kinds = random.choice(
        [numbers["store"], numbers["counter"], numbers["outlet"]], shops, p=[0.72, 0.2, 0.08]
    )
    return Chain(
        tuple(stores),
        np.concatenate([[numbers[each[0]] for each in _ONLINE_STORES], kinds]),
        np.concatenate(
            [[each[2] for each in _ONLINE_STORES], np.sort(random.lognormal(3.1, 0.68, shops))[::-1]]
        ),
        np.concatenate(
            [
                [each[3] for each in _ONLINE_STORES],
                random.normal(610, 55, shops) * np.where(kinds == numbers["outlet"], 0.65, 1),
            ]
        ),
        len(_ONLINE_STORES),
    )


def _shop(number: int, site: tuple[str, str, str], repeat: int, offset: Floats) -> Store:
    place, city, region = site
    latitude, longitude = (offset + CITIES[region][city]).round(3).tolist()
    shop = Store(
        f"S{number + 1:04}",
        f"{city} {place}" + (f" {repeat + 1}" if repeat else ""),
        region,
        city=city,
        latitude=latitude,
        longitude=longitude,
        opens_at=_OPENING_HOURS[0],
        closes_at=_OPENING_HOURS[1],
        manager=f"Duty manager {number + 1}",
        phone=f"ext. {number + 5001}",
    )
    lately = CAMPAIGN.first_day - timedelta(days=4)
    return replace(
        shop,
        opened_on=lately if number == _NEW_SHOP else None,
        closed_on=lately if number == _CLOSED_SHOP else None,
    )
