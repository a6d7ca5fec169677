"""The simulated chain: a clothing retailer with shops across China and stores on the big marketplaces."""

from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

import numpy as np

from indicators.business import Business, Campaign
from indicators.calendar import Calendar
from indicators.catalog import Floats, Ints
from indicators.dimensions import Channel, Group, Store

CAMPAIGN = Campaign("Double 11", date(2026, 11, 1), date(2026, 11, 11), paired_first_day=date(2025, 11, 1))
BUSINESS = Business(Calendar(ZoneInfo("Asia/Shanghai")), "Double 11", "CNY", campaigns=(CAMPAIGN,))
OPENING_MOMENT = datetime(2026, 11, 11, 20, 24)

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
_CITIES = {
    "East": "Shanghai Hangzhou Nanjing Suzhou Ningbo Wuxi Hefei Wenzhou Changzhou Nantong Jiaxing Shaoxing",
    "North": "Beijing Tianjin Jinan Qingdao Taiyuan Shijiazhuang Yantai Tangshan",
    "South": "Guangzhou Shenzhen Xiamen Fuzhou Foshan Dongguan Nanning Haikou Zhuhai",
    "Central": "Wuhan Changsha Zhengzhou Nanchang Luoyang Yichang",
    "West": "Chengdu Chongqing Xi'an Kunming Guiyang Lanzhou",
    "Northeast": "Shenyang Dalian Harbin Changchun",
}
_PLACES = (
    "Central", "Riverside", "Old Town", "Plaza", "Station", "Lakeside", "North Gate", "South Gate",
    "East Gate", "West Gate", "Harbour", "Garden", "University", "Airport", "Tower", "Bridge", "Market",
    "Park", "Hillside", "New Town", "Tech Park", "Arcade", "Galleria", "Square", "Boulevard", "Canal",
    "Bell Tower", "Drum Tower", "Stadium", "Expo", "Crossing", "Terrace", "Springs", "Orchard", "Wharf",
    "Pavilion", "Meadow", "Heights", "Commons", "Junction", "Parade", "Forum", "Circle", "Bay", "Grove",
)  # fmt: skip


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
    cities = [(city, region) for region, names in _CITIES.items() for city in names.split()]
    sites = [(f"{city} {place}", region) for place in _PLACES for city, region in cities]
    # The best sites are in the leading cities of each region, but not strictly so.
    standing = np.array(
        [
            place / 6 + _CITIES[region].split().index(city) + list(_CITIES).index(region) * 0.8
            for place in range(len(_PLACES))
            for city, region in cities
        ]
    )
    best_first = np.argsort(standing + random.normal(0, 1, len(sites)))
    stores = [
        Store(f"E{number + 1:02}", name, "E-commerce")
        for number, (_, name, _, _) in enumerate(_ONLINE_STORES)
    ]
    for number in range(shops):
        name, region = sites[best_first[number % len(sites)]]
        stores.append(
            Store(
                f"S{number + 1:04}",
                name + (f" {number // len(sites) + 1}" if number >= len(sites) else ""),
                region,
            )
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
