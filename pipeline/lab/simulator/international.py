"""An invented chain in three currencies and five time zones, as the files that its head office keeps."""

from datetime import date, time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

HOME, CUTOFF_HOUR = "Europe/London", 7
# Boxing Day, when Germany is shut. London has closed, and it is midday in Los Angeles.
LAST_DAY, OPENING_TIME = date(2026, 12, 26), time(21, 30)
_FIRST_DAY = date(2025, 10, 1)
_REFIT = ("Leeds", date(2026, 12, 1), date(2026, 12, 14))
_DEAD_TILL, _DEAD_FROM_HOUR = "Santa Monica", 12
_OPENS, _BY_HOUR = 10, np.array([5, 9, 12, 13, 12, 12, 12, 11, 9, 5]) / 100
_BY_WEEKDAY = np.array([0.8, 0.8, 0.85, 0.9, 1.1, 1.5, 1.05])
_ORDERS_A_DAY, _BUDGETED = 55, 0.96


class _Market(NamedTuple):
    country: str
    currency: str
    zone: str
    cities: str


_MARKETS = {
    "Britain": _Market(
        "GB-ENG",
        "GBP",
        HOME,
        "London, Manchester, Leeds, Birmingham, Bristol, Liverpool, Nottingham, Brighton",
    ),
    "Germany": _Market(
        "DE", "EUR", "Europe/Berlin", "Berlin, Hamburg, Munich, Cologne, Frankfurt, Stuttgart, Leipzig"
    ),
    "US East": _Market(
        "US", "USD", "America/New_York", "New York, Boston, Philadelphia, Washington, Atlanta, Miami"
    ),
    "Arizona": _Market("US", "USD", "America/Phoenix", "Phoenix, Scottsdale, Tucson, Mesa, Tempe"),
    "US West": _Market(
        "US",
        "USD",
        "America/Los_Angeles",
        "Los Angeles, Santa Monica, San Francisco, San Diego, Seattle, Portland",
    ),
}
# Pounds for one unit at first, and the drift over a year.
_RATES = {"GBP": (1, 0), "EUR": (0.84, 0.04), "USD": (0.80, -0.09)}
_PRICES = {"Coats": 140, "Knitwear": 65, "Shirts": 45, "Trousers": 70, "Scarves": 25}
_BRANDS = ("Harbour", "Fell & Moor", "Oslo Row")


def write_chain(folder: Path, seed: int) -> None:
    luck, days = np.random.default_rng(seed), pd.date_range(_FIRST_DAY, LAST_DAY)
    stores = pd.DataFrame(
        {"id": city, "region": region, "city": city, "country": each.country, "currency": each.currency}
        | {"time_zone": each.zone, "opens_at": f"{_OPENS}:00", "closes_at": f"{_OPENS + len(_BY_HOUR)}:00"}
        for region, each in _MARKETS.items()
        for city in each.cities.split(", ")
    )
    products = pd.DataFrame(
        {
            "sku": f"{category[0]}{category[1].upper()}{place}",
            "name": f"{brand} {category.lower()}",
            "brand": brand,
        }
        | {"category": category, "price": price * (0.8 + place / 5), "unit_cost": round(price * 0.4)}
        for category, price in _PRICES.items()
        for place, brand in enumerate(_BRANDS)
    )
    sizes = luck.uniform(0.7, 1.6, len(stores))
    orders = (
        _orders(luck, days, store, size, products)
        for (_row, store), size in zip(stores.iterrows(), sizes, strict=True)
    )
    pd.concat(orders, ignore_index=True).rename_axis("order_id").reset_index().to_parquet(
        folder / "orders.parquet"
    )
    months = pd.date_range(_FIRST_DAY, LAST_DAY, freq="MS")
    rates = {
        each: np.round(first * (1 + drift * np.arange(len(months)) / 12), 4)
        for each, (first, drift) in _RATES.items()
    }
    pd.DataFrame(rates, months.rename("day")).melt(None, None, "currency", "rate", ignore_index=False).to_csv(
        folder / "rates.csv"
    )
    planned = pd.date_range(_FIRST_DAY, LAST_DAY.replace(day=31))
    usual = {
        store.id: _usual_orders(planned, store) * size * products.price.mean() * _BUDGETED
        for (_row, store), size in zip(stores.iterrows(), sizes, strict=True)
    }
    budget = pd.DataFrame(usual, planned).resample("MS").sum().loc["2026"].round(-2)
    budget.set_axis(pd.DatetimeIndex(budget.index).strftime("%b-%y")).T.to_csv(
        folder / "budget.csv", index_label="store"
    )
    stores.to_csv(folder / "stores.csv", index=False)
    products.drop(columns="price").to_csv(folder / "products.csv", index=False)


def _usual_orders(days: pd.DatetimeIndex, store: pd.Series) -> np.ndarray:
    dates = days.strftime("%m-%d")
    is_off = (dates == "12-25") | (
        (store.id == _REFIT[0]) & (days.date >= _REFIT[1]) & (days.date <= _REFIT[2])
    )
    if store.country == "DE":
        is_off |= (days.day_of_week == 6) | dates.isin(["01-01", "05-01", "10-03", "12-26"])
    season = 1 + 0.2 * (days.month == 11) + 0.5 * (days.month == 12)
    growth = 1.05 ** (np.arange(len(days)) / 365)
    return np.asarray(_ORDERS_A_DAY * _BY_WEEKDAY[days.day_of_week] * season * growth * ~is_off)


def _orders(
    luck: np.random.Generator, days: pd.DatetimeIndex, store: pd.Series, size: float, products: pd.DataFrame
) -> pd.DataFrame:
    day = days.repeat(luck.poisson(_usual_orders(days, store) * size))
    hours = _OPENS + luck.choice(len(_BY_HOUR), len(day), p=_BY_HOUR) + luck.random(len(day))
    local = (day + pd.to_timedelta(hours, "h")).floor("s")
    local = local[(store.id != _DEAD_TILL) | (day.date < LAST_DAY) | (hours < _DEAD_FROM_HOUR)]
    sold = products.iloc[luck.integers(len(products), size=len(local))]
    return pd.DataFrame(
        {
            "paid_at": local.tz_localize(store.time_zone).tz_convert(HOME).tz_localize(None),
            "store": store.id,
            "sku": sold.sku.to_numpy(),
            "quantity": 1,
            "amount": (sold.price.to_numpy() / _RATES[store.currency][0]).round() - 0.01,
        }
    )
