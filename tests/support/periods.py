"""Random periods, filters and calendars, with their bounds worked out apart from the product."""

import asyncio
import time
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import pandas as pd
import pytest

from indicators.model.dimensions import Scope
from indicators.model.period import WEEKDAYS
from indicators.model.query import Query

DATA = Path(__file__).parents[3] / "shared" / "data"
needs_data = pytest.mark.skipif(not (DATA / "daily").exists(), reason="The public data is not here.")


@dataclass(frozen=True)
class Fiscal:
    week_starts: str = "monday"
    year_starts: int = 1
    calendar: str = "gregorian"

    def first_day(self, kind, day):
        weekday, day = WEEKDAYS.index(self.week_starts), pd.Timestamp(day)
        if kind == "week":
            return day.to_period(f"W-{WEEKDAYS[weekday - 1][:3].upper()}").start_time
        if self.calendar == "gregorian":
            month = pd.Timestamp(2000, self.year_starts, 1) - pd.Timedelta(days=1)
            code = "M" if kind == "month" else f"{kind[0].upper()}-{month:%b}".upper()
            return day.to_period(code).start_time
        ends = pd.offsets.FY5253(
            weekday=(weekday - 1) % 7, startingMonth=(self.year_starts - 2) % 12 + 1, variation="nearest"
        )
        year = ends.rollback(day - pd.Timedelta(days=1)) + pd.Timedelta(days=1)
        weeks = {
            "year": [],
            "quarter": [13] * 3,
            "month": (list(map(int, self.calendar.split("-"))) * 4)[:11],
        }[kind]
        return max(
            each
            for each in [year, *(year + pd.to_timedelta(pd.Series(weeks, dtype=int).cumsum() * 7, "D"))]
            if each <= day
        )


FISCALS = (Fiscal(), Fiscal("sunday", 2, "4-5-4"), Fiscal("saturday", 4), Fiscal("monday", 7, "4-4-5"))


def random_cases(random, rows, attributes, fiscal, count):
    """`rows` have a `day`, a `net` and those attributes. Each case is a query, its first day and its rows."""
    days = sorted(rows["day"].unique())
    for _ in range(count):
        day, kind = random.choice(days), random.choice(["week", "month", "quarter", "year", "range"])
        first = day - timedelta(random.randrange(90)) if kind == "range" else fiscal.first_day(kind, day)
        chosen, where = rows, []
        for name in random.sample(attributes, random.randrange(len(attributes) + 1)):
            present = sorted(chosen[chosen["day"] == day][name].unique())
            values = random.sample(present, min(random.choice([1, 1, 2]), len(present)))
            chosen, where = chosen[chosen[name].isin(values)], [*where, *((name, each) for each in values)]
        query = Query(
            Scope(where=tuple(where)), day.date(), kind, first=first.date() if kind == "range" else None
        )
        yield query, first, chosen


def assert_sums(figures, query, first, rows):
    """`net` is in 1/10,000 units."""
    day, year = pd.Timestamp(query.day), pd.Timedelta(days=364)
    within = rows[rows["day"].between(first, day)]
    assert figures.period.first == first.date(), query
    assert figures.headline.amount == within["net"].sum(), query
    by_day = {each.day: each.net for each in figures.trend.days if each.net}
    assert by_day == {day.date(): net for day, net in within.groupby("day")["net"].sum().items() if net}, (
        query
    )
    stores = figures.stores
    by_store = {stores.roster[each].id: stores.net[each] for each in stores.order if stores.net[each]}
    assert by_store == {store: net for store, net in within.groupby("id")["net"].sum().items() if net}, query
    last_year = next(each for each in figures.changes if each.baseline.kind == "last_year")
    if last_year.ratio is not None:
        assert last_year.their_amount == rows[rows["day"].between(first - year, day - year)]["net"].sum(), (
            query
        )
    if why := figures.find_why():
        assert why.change == figures.headline.amount - figures.change.their_amount, query
    return last_year.ratio is not None


def favorita():
    sales = pd.read_csv(DATA / "daily" / "favorita.csv", parse_dates=["date"], dtype={"store_nbr": str})
    rows = sales.merge(pd.read_csv(DATA / "daily" / "favorita-stores.csv", dtype=str))
    return rows.rename(columns={"date": "day", "store_nbr": "id"}).assign(net=rows["transactions"] * 10_000)


def online_retail():
    rows = pd.concat(map(pd.read_csv, sorted((DATA / "orders" / "online-retail").glob("*.csv"))))
    at = pd.to_datetime(rows["InvoiceDate"])
    net = (rows["UnitPrice"] * 10_000).round().astype(int) * rows["Quantity"]
    return pd.DataFrame(
        {"day": at.dt.normalize(), "hour": at.dt.floor("h"), "id": rows["Country"], "net": net}
    )


async def answer(board, query):
    board.query, deadline = query, time.monotonic() + 60
    while not (snapshot := board.refresh()).status.is_settled:
        assert time.monotonic() < deadline, snapshot.status
        await asyncio.sleep(0.01)
    assert snapshot.figures, snapshot.status.problems
    return snapshot.figures
