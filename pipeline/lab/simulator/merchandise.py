"""What the simulated chain sells, and where it keeps it."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np

from indicators.arrays import Floats, Ints
from indicators.model.money import SCALE
from pipeline.lab.simulator.chain import CHANNELS, Chain
from pipeline.lab.simulator.places import CITIES

_BRANDS = (
    "Northloom",
    "Hazel Lane",
    "Mirren",
    "Oku",
    "Fieldnote",
    "Little Heron",
    "Tempo Lab",
    "Aster & Ash",
    "Bramble",
    "Kestrel",
)
_GARMENTS = {
    "Coats": ("down jacket", "wool coat", "parka", "trench coat"),
    "Knitwear": ("cardigan", "cashmere jumper", "roll-neck"),
    "Trousers": ("jeans", "chinos", "cords"),
    "Dresses": ("midi dress", "knit dress"),
    "Sport": ("fleece", "leggings", "running jacket"),
    "Shoes": ("boots", "trainers"),
    "Accessories": ("scarf", "tote bag", "beanie"),
}
_COLOURS = ("Black", "Navy", "Camel", "Ivory", "Moss", "Rust", "Grey", "Plum")
_PRODUCTS, _LAUNCHES, _UNSOLD = 900, 12, 25
ECOMMERCE = "E-commerce"


@dataclass(frozen=True, eq=False)
class Merchandise:
    """A market is an online channel, or the shops of one region. Each has its own tastes."""

    products: list[dict[str, Any]]
    brand: Ints
    # The share of the list price that is taken off.
    markdown: Floats
    # Markets × products.
    appeal: Floats
    market: Ints
    launched: Ints

    def shares(self, market: int, day: date) -> Floats:
        """Each product's share of that market's lines."""
        mood = np.random.default_rng([day.toordinal(), 8]).lognormal(0, 0.12, len(_BRANDS))[self.brand]
        weights: Floats = self.appeal[market] * mood * (self.launched <= day.toordinal())
        return weights / float(weights.sum())

    def choose(self, random: np.random.Generator, stores: Ints, day: date) -> Ints:
        """A product for a line in each of these stores."""
        chosen, markets = np.zeros(len(stores), np.int64), self.market[stores]
        for market in np.unique(markets).tolist():
            weights = self.shares(market, day).cumsum()
            chosen[markets == market] = np.searchsorted(
                weights, random.random(int((markets == market).sum())) * weights[-1], "right"
            )
        return chosen


def build_merchandise(chain: Chain, seed: int, today: date) -> Merchandise:
    random = np.random.default_rng([seed, 6])
    garments = [(category, each) for category, names in _GARMENTS.items() for each in names]
    kinds = random.choice(len(_BRANDS) * len(garments) * len(_COLOURS), _PRODUCTS, replace=False)
    brand, rest = np.divmod(kinds, len(garments) * len(_COLOURS))
    garment, colour = np.divmod(rest, len(_COLOURS))
    age = np.concatenate(
        [random.integers(3, 29, _LAUNCHES), random.integers(420, 900, _PRODUCTS - _LAUNCHES)]
    )
    products = [
        {
            "sku": f"K{100_000 + number * 37}",
            "name": f"{_COLOURS[colour[number]]} {garments[garment[number]][1]}",
            "brand": _BRANDS[brand[number]],
            "category": garments[garment[number]][0],
            "launched_on": today - timedelta(days=int(age[number])),
        }
        for number in range(_PRODUCTS)
    ]
    popularity = random.lognormal(0, 1.1, _PRODUCTS) * 0.82**brand * np.where(age < 30, 5, 1) * 0.93**garment
    popularity[-_UNSOLD:] = 0
    regions = list(CITIES)
    market = [
        chain.channel[number]
        if number < chain.first_shop
        else len(CHANNELS) + regions.index(str(store.region))
        for number, store in enumerate(chain.stores)
    ]
    markets = len(CHANNELS) + len(regions)
    appeal = popularity * random.lognormal(0, 0.35, (markets, len(_BRANDS)))[:, brand]
    # A launch has not yet caught on everywhere.
    appeal[len(CHANNELS) :, :_LAUNCHES] *= (
        random.random((len(regions), _LAUNCHES)) < 0.45 + age[:_LAUNCHES] / 45
    )
    markdown = np.clip(
        random.normal(0.2, 0.07, len(_BRANDS))[brand] + random.normal(0, 0.03, _PRODUCTS), 0.02, 0.6
    )
    return Merchandise(products, brand, markdown, appeal, np.array(market), today.toordinal() - age)


def warehouses() -> list[dict[str, str]]:
    """One for each region, and one for all the online stores."""
    regional = [
        {"id": f"W{number + 1}", "name": f"{region} depot", "kind": "regional", "region": region}
        for number, region in enumerate(CITIES)
    ]
    return [*regional, {"id": "W0", "name": "E-commerce hub", "kind": "ecommerce", "region": ECOMMERCE}]


def warehouse_of(merchandise: Merchandise, stores: Ints) -> Ints:
    """By their places in `warehouses`."""
    market = merchandise.market[stores]
    return np.where(market < len(CHANNELS), len(CITIES), market - len(CHANNELS))


def opening_stock(merchandise: Merchandise, orders_a_day: Floats, seed: int) -> Ints:
    """Warehouses × products, in 1/10,000 units, given each store's orders. A few will not last the day."""
    random, sold = np.random.default_rng([seed, 7]), np.zeros((len(CITIES) + 1, _PRODUCTS))
    shares = merchandise.appeal / merchandise.appeal.sum(axis=1, keepdims=True)
    np.add.at(
        sold,
        warehouse_of(merchandise, np.arange(len(orders_a_day))),
        shares[merchandise.market] * np.c_[orders_a_day] * 1.8,
    )
    days = np.where(
        random.random(sold.shape) < 0.025,
        random.uniform(0.7, 0.98, sold.shape),
        1.3 + random.lognormal(0.6, 0.7, sold.shape),
    )
    return (
        np.ceil(sold * days).astype(np.int64) + np.where(sold < 4, random.integers(12, 90, sold.shape), 0)
    ) * SCALE
