"""A random chain with openings, gaps, days off, currencies, zones and a budget, and its sums by pandas."""

import json
from contextlib import closing
from datetime import timedelta
from decimal import ROUND_HALF_UP, Decimal
from random import Random

import numpy as np
import pandas as pd

from indicators.model.dimensions import Scope
from indicators.model.query import Layout, Query

DAY, YEAR, WEEK = (pd.Timedelta(days=each) for each in (1, 364, 7))
_DAYS, _NEW_DAYS = 70, 28
PLACES, PRODUCTS = ("region", "city", "format", "store"), ("brand", "category", "sku")
TIMES = ("day", "week", "month", "weekday")
SUMS = ("sales", "refunds", "orders", "units", "discount", "cost")
MONEY = ("sales", "refunds", "discount", "cost")
CLOSED = (("S3", "Sunday"), ("S4", "Monday"))
ZONES = (None, "Europe/Berlin", "America/Los_Angeles", "Australia/Sydney")
MEASURES = {
    "net": lambda sums: sums.sales - sums.refunds,
    "sales": lambda sums: sums.sales,
    "units": lambda sums: sums.units,
    "margin": lambda sums: 1 - sums.cost / (sums.sales - sums.refunds),
    "discount_rate": lambda sums: sums.discount / (sums.sales + sums.discount),
    "refund_rate": lambda sums: sums.refunds / sums.sales,
    "average_price": lambda sums: sums.sales / sums.units,
}


class RandomChain:
    """It trades on the seventy days up to `last`, and on the same days of the year before."""

    def __init__(self, seed, last, zone="America/New_York"):
        self.zone = zone
        self.luck, self.last = Random(seed), pd.Timestamp(last)
        self.days = pd.date_range(end=self.last, periods=_DAYS)
        self.stores = pd.DataFrame(map(self._store, range(self.luck.randint(8, 12))))
        self.products = pd.DataFrame(
            {"sku": f"K{each}", "brand": f"B{each % 3}", "category": f"C{each % 4}"} for each in range(7)
        )
        self.refit = pd.date_range(self.luck.choice(self.days[15:50]), periods=10)
        self.gap = self.luck.choice(self.days[:-1])
        self.holiday = pd.date_range(self.luck.choice(self.days[40:65]), periods=2)
        # Some rates change every day, and others now and then.
        self.rates = pd.DataFrame(
            {"day": day, "currency": currency, "rate": Decimal(self.luck.randrange(10**5, 10**6)) / scale}
            for currency, scale, step in (("EUR", 10**5, 1), ("JPY", 10**7, 45))
            for day in pd.date_range(self.days[0] - YEAR - WEEK, self.last)[::step]
        )
        self.lines = pd.DataFrame(
            line
            for day in (*(self.days - YEAR), *self.days.drop(self.gap))
            for store in self.stores.itertuples()
            if self._is_trading(store, day)
            for line in self._lines(store, day)
        )
        self.budget = pd.DataFrame(
            {"month": month, "store": store, "amount": self.luck.randrange(9) * 1000}
            for month in self.days.strftime("%Y-%m").unique()
            for store in self.stores.store[:-1]
        )
        rows = self.lines.merge(self.stores.drop(columns="currency")).merge(self.products)
        self.rows = rows.assign(
            day=rows.paid_at.dt.normalize(),
            sales=rows.amount.clip(0),
            refunds=(-rows.amount).clip(0),
            orders=(rows.amount > 0) * 1,
            units=rows.quantity.clip(0),
            sent=rows.channel.where(rows.channel == "shop", "web@" + rows.currency),
        )
        hours = self.rows.paid_at.dt.floor("h").dt.tz_localize(zone, ambiguous=True)
        self.rows["local_weekday"] = [
            at.tz_convert(own if isinstance(own, str) else zone).day_name().lower()
            for at, own in zip(hours, self.rows.time_zone, strict=True)
        ]

    def _store(self, number):
        """The first is new, the second has closed, the third has the refit, and three have days off."""
        luck, city = self.luck, number % 6
        return {
            "store": f"S{number}",
            "region": f"R{city % 3}",
            "city": f"T{city}",
            "format": luck.choice(["Mall", "Street"]),
            "floor_area": luck.randrange(50, 400),
            "opened_on": luck.choice(self.days[:50]) if number == 0 else pd.Timestamp("2001-01-01"),
            "closed_on": luck.choice(self.days[10:]) if number == 1 else pd.NaT,
            "currency": luck.choice(["CNY", "EUR", "JPY"]),
            "time_zone": luck.choice(ZONES),
            # The fifth's Mondays are left to be learnt.
            "closed_weekdays": "Sun" if number == 3 else None,
        }

    def _is_trading(self, store, day):
        is_in_refit = store.store == "S2" and day in self.refit
        is_off = (store.store, day.day_name()) in CLOSED or (store.store == "S5" and day in self.holiday)
        return store.opened_on <= day and not day >= store.closed_on and not (is_in_refit or is_off)

    def _lines(self, store, day):
        luck = self.luck
        for number in range(luck.randint(2, 4)):
            quantity = luck.randint(1, 3) * (-1 if number and luck.random() < 0.1 else 1)
            yield {
                "paid_at": day + pd.Timedelta(minutes=luck.randrange(9 * 60, 21 * 60) if number else 1439),
                "store": store.store,
                "channel": (channel := luck.choice(["shop", "shop", "web"])),
                "currency": store.currency if channel == "shop" else luck.choice(["CNY", "EUR"]),
                "order": f"{day:%j%y}{store.store}-{number}",
                "sku": luck.choice(self.products.sku),
                "quantity": quantity,
                "amount": quantity * luck.randrange(20, 90),
                "discount": max(quantity, 0) * luck.randrange(5),
                "cost": quantity * luck.randrange(5, 20),
            }

    def random_query(self, *, has_products):
        luck, day = self.luck, self.luck.choice(self.days[35:].drop(self.gap, errors="ignore"))
        period = luck.choice(["day", "week", "month", "range"])
        names = [*PLACES, "channel", *TIMES, *PRODUCTS * has_products]
        dimensions = luck.sample(names, luck.randint(1, 3))
        across = dimensions.pop() if len(dimensions) > 1 and luck.random() < 0.5 else None
        filters = [("region", "R1"), ("format", "Mall"), ("channel_group", "other"), ("city", "T2")]
        chosen = luck.sample(filters + [("brand", "B1")] * has_products, luck.choice([0, 0, 1]))
        scope = Scope(channel=luck.choice([None, None, None, "shop"]))
        for name, value in chosen:
            scope = scope.at(name, value)
        return Query(
            scope,
            day.date(),
            period,
            luck.choice(["last_year", "previous"]) if period == "week" else "last_year",
            first=day.date() - timedelta(luck.randrange(1, 30)) if period == "range" else None,
            like_for_like=luck.random() < 0.25,
            layout=Layout(
                tuple(dimensions),
                across,
                ("net", *luck.sample(sorted(MEASURES.keys() - {"net"}), 2)),
                luck.choice([0, 2]),
            ),
            year_by=luck.choice([None, None, "dates"]),
            constant_currency=luck.random() < 0.3,
            local_time=luck.random() < 0.5,
        )

    def sides(self, query, *, alike):
        """The rows of the period and of its baseline, which are moved to the days that they pair with."""
        last = pd.Timestamp(query.day)
        first = {
            "day": last,
            "week": last - last.day_of_week * DAY,
            "month": last.replace(day=1),
            "range": pd.Timestamp(query.first),
        }[query.period]
        is_dated = query.year_by == "dates" or (query.period == "month" and last.is_month_end)
        back = WEEK if query.baseline != "last_year" else pd.DateOffset(years=1) if is_dated else YEAR
        rows = self.rows.assign(channel_group="other", id=self.rows.store, sold_on=self.rows.day)
        for name, values in query.scope.filters.items():
            rows = rows[rows[name].isin(values)]
        is_local = query.local_time and not (query.layout.has_products or query.scope.products)
        for side in (rows, rows.assign(day=rows.day + back)):
            own = side[side.day.between(first, last)]
            if alike:
                pair = own.day, own.day - back
                by_weekday = pair[0].dt.day_of_week == pair[1].dt.day_of_week
                own = own[np.logical_and(*(self._is_comparable(own, each, by_weekday) for each in pair))]
            own = self._converted(
                own, own.day if query.constant_currency else own.sold_on, query.layout.has_products
            )
            yield own.assign(
                day=own.day.dt.strftime("%Y-%m-%d"),
                week=own.day.dt.strftime("%G-W%V"),
                month=own.day.dt.strftime("%Y-%m"),
                weekday=own.local_weekday if is_local else own.sold_on.dt.day_name().str.lower(),
            )

    def _converted(self, rows, days, by_product):
        """A store's running total in one channel and currency, through each day, is converted and rounded."""
        rows = rows.assign(rated_on=days).sort_values(["rated_on", "paid_at"])
        rates = self.rates.rename(columns={"day": "rated_on"}).sort_values("rated_on")
        rows = pd.merge_asof(
            rows,
            rates.astype({"rated_on": rows.rated_on.dtype, "currency": rows.currency.dtype}),
            on="rated_on",
            by="currency",
        )
        keys = [rows[each] for each in ("sold_on", "store", "channel", "currency", *["sku"] * by_product)]
        for name in MONEY:
            so_far = zip(rows[name].groupby(keys).cumsum(), rows.rate.fillna(1), strict=True)
            units = pd.Series(
                [
                    int((int(each) * Decimal(rate) * 10_000).quantize(1, ROUND_HALF_UP))
                    for each, rate in so_far
                ],
                dtype=float,
            )
            rows[name] = units.groupby(keys).diff().fillna(units) / 10_000
        return rows

    def _is_comparable(self, rows, days, by_weekday):
        is_in_refit = (rows.store == "S2") & days.isin(self.refit.drop(self.gap, errors="ignore"))
        is_off = pd.Series(
            [each in CLOSED for each in zip(rows.store, days.dt.day_name(), strict=True)], rows.index, bool
        )
        is_off = (is_off & by_weekday) | ((rows.store == "S5") & days.isin(self.holiday))
        return (
            (days >= rows.opened_on + _NEW_DAYS * DAY) & ~(days >= rows.closed_on) & ~(is_in_refit | is_off)
        )

    @property
    def closures(self):
        first, last = self.holiday
        return pd.DataFrame([{"first_day": first, "last_day": last, "scope": "id", "scope_id": "S5"}])

    def write_files(self, folder):
        price = (self.lines.amount + self.lines.discount) / self.lines.quantity
        self.lines.assign(price=price.round(3)).to_csv(folder / "orders.csv", index=False)
        self.rates.to_csv(folder / "rates.csv", index=False)
        self.closures.to_csv(folder / "closures.csv", index=False)
        self.stores.to_csv(folder / "stores.csv", index=False)
        self.products.to_csv(folder / "products.csv", index=False)
        self.budget.rename(columns={"month": "period"}).to_csv(folder / "targets.csv", index=False)

    def fill_lists(self, site):
        site.sql("ALTER TABLE store ADD format VARCHAR(9), ADD floor_area INT")
        _insert(site, "store", self.stores.rename(columns={"store": "id"}))
        _insert(site, "product", self.products)
        _insert(site, "rate", self.rates)
        _insert(site, "closure", self.closures)
        budget = self.budget.rename(columns={"month": "period", "store": "scope_id"})
        _insert(site, "target", budget.assign(scope="store"))
        by_product = self._sums(day=self.rows.day, sku=self.rows.sku)
        _insert(site, "sku_day", by_product.drop(columns="orders"))

    def fill_tables(self, site):
        _insert(site, "store_hour", self._sums(hour=self.rows.paid_at.dt.floor("h")))

    def messages(self):
        for row in self._sums(hour=self.rows.paid_at.dt.floor("h").astype(str)).to_dict("records"):
            yield f"{row['hour']}|{row['store_id']}|{row['channel']}".encode(), json.dumps(row).encode()

    def _sums(self, **keys):
        rows = self.rows.assign(**keys, store_id=self.rows.store, channel=self.rows.sent)
        return rows.groupby([*keys, "store_id", "channel"], as_index=False)[list(SUMS)].sum()


def value_of(rows, key, measure):
    """None where there is nothing to divide by."""
    for name, value in key.items():
        rows = rows[rows["store" if name == "id" else name] == value]
    with np.errstate(all="ignore"):
        found = float(MEASURES[measure](rows[list(SUMS)].sum().astype(float)))
    return found if np.isfinite(found) else None


def _insert(site, table, rows):
    values = [[None if pd.isna(each) else str(each) for each in row] for row in rows.itertuples(index=False)]
    with closing(site.connect()) as connection:
        connection.cursor().executemany(
            f"INSERT INTO {table} ({', '.join(rows)}) VALUES ({', '.join(['%s'] * rows.shape[1])})",
            values,
        )
