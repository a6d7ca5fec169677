"""Scores the month's close, the first driver and `slipping` on real daily figures, beside simple rivals.

    ./dev bench trends DAILY.csv STORES.csv [--year 2015]

Each row of the first has a date, a store and a figure; of the second, a store, its `city` and its `type`.
"""

import argparse
from collections import defaultdict

import numpy as np
import pandas as pd

from indicators.engine.days import Days, History
from indicators.engine.roster import Roster
from indicators.ledger.catalog import Catalog
from indicators.ledger.day_totals import DayTotals
from indicators.ledger.daybook import DayBook
from indicators.ledger.indicator_day import HourBlock, IndicatorDay
from indicators.model.business import Business
from indicators.model.contract import STORE_DAY, RouteName
from indicators.model.dimensions import Dimensions, Store
from indicators.model.money import SCALE
from indicators.model.query import Query
from indicators.snapshot.pacing import Pacer, Reading
from indicators.snapshot.snapshot import State, Status
from indicators.trends.slipping import slumps

BUSINESS, DAY = Business(), pd.Timedelta(days=1)
TRIALS_A_MONTH = 5


class Chain:
    """`sales` are days × stores."""

    def __init__(self, sales, stores):
        self.sales, self.catalog = sales, Catalog()
        for store in sales.columns:
            self.catalog.add_series(STORE_DAY, (0, store))
        rows = stores.to_dict("index")
        self.dimensions = Dimensions(
            {key: Store(key, key, city=row.pop("city"), others=row) for key, row in rows.items()}
        )
        padded = sales.reindex(pd.date_range(sales.index[0] - 800 * DAY, sales.index[-1]))
        self.totals = self.totals_of(padded)

    def book(self, day, row):
        values = np.zeros((len(STORE_DAY.values), len(row)), np.int64)
        values[0] = np.nan_to_num(row) * SCALE
        block = HourBlock(values, (values[0] != 0).astype(np.uint32))
        held = {STORE_DAY: IndicatorDay(STORE_DAY, {0: block})} if block.rows else {}
        return DayBook(
            day.date(), RouteName.FILE, held, {}, BUSINESS.calendar.day_end(day.date()), has_times=False
        )

    def totals_of(self, sales):
        return {
            day.date(): DayTotals.of(self.book(day, row).indicator_days)
            for day, row in zip(sales.index, sales.to_numpy(), strict=True)
        }

    def month(self, sales, baseline=None):
        """Through the last of these days, which stand in place of the true ones. No later day is known."""
        book = self.book(sales.index[-1], sales.to_numpy()[-1])
        totals = {day: each for day, each in (self.totals | self.totals_of(sales)).items() if day < book.day}
        status, query = (
            Status(State.CLOSED, book.read_at),
            Query(day=book.day, period="month", baseline=baseline),
        )
        chain = Roster(self.catalog, self.dimensions, book.day)
        days = Days(BUSINESS, chain, book, History({}, totals), book.day)
        return Pacer(BUSINESS).figures(Reading(days, query, status))[0]


def months(year):
    return [
        (first, first + pd.offsets.MonthEnd(0)) for first in pd.date_range(f"{year}", periods=12, freq="MS")
    ]


def score_close(name, chain, year, whole):
    """The days to come are judged on `whole`, since none could foresee which will be lost."""
    errors, rivals, held = defaultdict(list), defaultdict(list), []
    for first, last in months(year):
        for days in (7, 14, 21):
            known = chain.sales[first : first + (days - 1) * DAY]
            truth = known.sum().sum() + whole[first + days * DAY : last].sum().sum()
            if close := chain.month(known).projection:
                errors[days].append(abs(close.mid / SCALE / truth - 1))
                rivals[days].append(abs(known.sum().sum() / days * last.day / truth - 1))
                held.append(close.low <= truth * SCALE <= close.high)
    ours, theirs = (
        " / ".join(f"{100 * np.mean(each):.2f}" for each in own.values()) for own in (errors, rivals)
    )
    print(f"{name:<28}{ours:>20}{theirs:>20}{np.mean(held):>8.0%}  of {len(held)}")


def score_drivers(chain, stores, year, baseline, cut):
    random, hits = np.random.default_rng(1), defaultdict(list)
    groups = stores.assign(store=stores.index)
    for first, last in months(year):
        sales = chain.sales[first:last].dropna(how="all")
        theirs = (
            chain.sales[first - pd.offsets.MonthBegin() : first - DAY]
            if baseline == "previous"
            else chain.sales[first - 364 * DAY : last - 364 * DAY]
        )
        trades = (sales.count() > 25) & (theirs.count() > 25)
        for kind in ("city", "type", "store") * TRIALS_A_MONTH:
            is_cause = groups[kind] == random.choice(groups[kind][trades].unique())
            planted = sales * np.where(is_cause, 1 - cut, 1) * random.uniform(0.85, 1.15)
            why, cause = chain.month(planted, baseline).find_why(), set(stores.index[is_cause & trades])
            named = [each for each in why.drivers[:1] if each.dimension not in ("opened", "closed")]
            hits[kind].append(any(set(each.stores) & set(stores.index[trades]) == cause for each in named))
            moved = planted.sum() - theirs.sum()
            sizes = pd.concat(
                {each: moved.groupby(groups[each]).sum().abs() for each in ("store", "city", "type")}
            )
            column, value = sizes.idxmax()
            hits["rival"].append(set(stores.index[(groups[column] == value) & trades]) == cause)
    shares = "".join(f"{np.mean(hits[each]):>8.0%}" for each in ("city", "type", "store"))
    overall = np.mean(hits["city"] + hits["type"] + hits["store"])
    print(f"{f'{baseline}, cut by {cut:.0%}':<28}{shares}{overall:>8.1%}{np.mean(hits['rival']):>16.0%}")


def score_slipping(sales, year):
    def rival(days):
        return np.nanmean(days[-14:], axis=0) < 0.8 * np.nanmean(days[-42:-14], axis=0)

    for name, flags in (("slipping", lambda days: slumps(days).is_slipping), ("20% below last month", rival)):
        found, false = [], []
        for last in pd.date_range(f"{year}-01-04", f"{year}-12-31", freq="7D"):
            days = sales[last - 69 * DAY : last].to_numpy()
            days = days[
                :, (np.isfinite(days[-42:-14]).sum(axis=0) >= 14) & np.isfinite(days[-14:]).any(axis=0)
            ]
            false += list(flags(days))
            for store in range(days.shape[1]):
                planted = days.copy()
                planted[-14:, store] *= 0.75
                found.append(flags(planted)[store])
        print(f"{name:<28}finds {np.mean(found):.1%}, and flags {100 * np.mean(false):.2f} in 100 untouched")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("daily")
    parser.add_argument("stores")
    parser.add_argument("--year", type=int, default=2015)
    given = parser.parse_args()
    rows = pd.read_csv(
        given.daily, header=0, names=["day", "store", "sales"], parse_dates=["day"], dtype={"store": str}
    )
    sales = rows.pivot(index="day", columns="store", values="sales").asfreq("D")
    stores = pd.read_csv(given.stores, dtype=str)
    stores, year = stores.set_index(stores.columns[0]).loc[sales.columns], given.year
    chain = Chain(sales, stores)
    gappy = sales.mask(pd.Series(np.random.default_rng(0).random(len(sales)) < 0.02, sales.index), axis=0)
    print(f"{'Close, from day 7 / 14 / 21':<28}{'error, %':>20}{'run rate':>20}{'held':>8}")
    for name, own, each in (
        (year, chain, year),
        (year - 1, chain, year - 1),
        (f"{year}, 2% of days lost", Chain(gappy, stores), year),
    ):
        score_close(name, own, each, sales)
    print(f"\n{'First driver':<28}{'city':>8}{'type':>8}{'store':>8}{'all':>8}{'largest change':>16}")
    for baseline in ("previous", "last_year"):
        for cut in (0.3, 0.4):
            score_drivers(chain, stores, year, baseline, cut)
    print()
    score_slipping(sales, year)


if __name__ == "__main__":
    main()
