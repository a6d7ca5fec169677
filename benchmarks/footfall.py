"""Scores the product's detector and projection on real hourly footfall, beside simple rivals.

    ./dev bench footfall COUNTS.csv [--every N] [--vary-values]

The file has `date`, `hour`, `complete_day` and a column for each site. Its counts are thinned into the orders
of four chains of different sizes. Every complete day with a quarter of a year behind it is checked at three
times, using only what was known then. Faults hit one store at a time, on that day only.
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from functools import partial

import numpy as np
import pandas as pd

from indicators.anomalies.judge import Case, Judge
from indicators.engine.cut import Cut
from indicators.engine.days import Days, History
from indicators.engine.roster import Roster
from indicators.figures.outlook import outlook_of
from indicators.ledger.catalog import Catalog
from indicators.ledger.daybook import DayBook
from indicators.ledger.indicator_day import HourBlock, IndicatorDay
from indicators.model.business import Business
from indicators.model.contract import ORDERS, SALES, STORE_HOUR, RouteName
from indicators.model.dimensions import Dimensions, Scope

RATES = (0.005, 0.025, 0.1, 0.33)
CHECKS = (12, 16, 20)
SIZES = {"30–100": (30, 100), "100–300": (100, 300), "300+": (300, np.inf)}
WARM_UP_DAYS = 92
ORDER_VALUE = 1_000_000
BUSINESS = Business()


def read_counts(path):
    table = pd.read_csv(path, parse_dates=["date"])
    sites, first = table.columns.drop(["date", "hour", "complete_day"]), table["date"].min()
    number = (table["date"] - first).dt.days.to_numpy()
    counts = np.zeros((number.max() + 1, 24, len(sites)), np.int64)
    counts[number, table["hour"]] = table[sites]
    complete = np.unique(number[table["complete_day"] == 1])
    return first.date(), counts, complete[complete >= WARM_UP_DAYS]


class Chain:
    def __init__(self, first, counts, rate, vary_values):
        self.random = np.random.default_rng([7, round(rate * 1000)])
        self.first = first
        self.vary_values = vary_values
        self.orders, self.catalog = self.random.binomial(counts, rate), Catalog()
        for store in range(counts.shape[2]):
            self.catalog.add_series(STORE_HOUR, (0, f"S{store}", "store"))
        self.books = {self.day(number): self.book(number, each) for number, each in enumerate(self.orders)}
        self.judge = Judge(BUSINESS)

    def day(self, number):
        return self.first + timedelta(days=int(number))

    def book(self, number, orders):
        values = np.zeros((len(orders), len(STORE_HOUR.values), orders.shape[1]), np.int64)
        worth = self.random.gamma(2 * orders, 0.5) if self.vary_values else orders
        values[:, STORE_HOUR.values.index(SALES)] = worth * ORDER_VALUE
        values[:, STORE_HOUR.values.index(ORDERS)] = orders
        sent = np.uint8(sum(1 << STORE_HOUR.values.index(each) for each in (SALES, ORDERS)))
        blocks = {slot: HourBlock(values[slot], (orders[slot] > 0) * sent) for slot in range(len(orders))}
        read_at = BUSINESS.calendar.instant(BUSINESS.calendar.slot_start(self.day(number), len(orders)))
        return DayBook(
            self.day(number), RouteName.FILE, {STORE_HOUR: IndicatorDay(STORE_HOUR, blocks)}, {}, read_at
        )

    def score(self, number):
        day, tally = self.day(number), Counter()
        history = {each: self.books[each] for each in BUSINESS.history_for(day) if each in self.books}
        roster = Roster(self.catalog, Dimensions(), day)
        for hour in CHECKS:
            tally.update(self.score_flags(number, hour, history, roster))
            tally.update(self.score_projection(number, hour, history, roster))
        return tally

    def score_flags(self, number, hour, history, roster):
        today, weeks = self.orders[number, :hour], self.orders[number - 7 * np.arange(1, 9), :hour]
        cut, tally = Cut((hour * 60,), hour * 60), Counter()

        def flags(orders):
            found = self.judge.verdict(Case(self.book(number, orders), history, cut, roster)).flags
            rival = orders.sum(axis=0) < 0.7 * weeks[0].sum(axis=0)
            return {
                "ours": {each.store: each.kind for each in found},
                "rival": dict.fromkeys(np.flatnonzero(rival), "low"),
            }

        def plant(name, store, column, kinds):
            orders = today.copy()
            orders[:, store] = column
            tally[name] += 1
            tally.update(
                (name, method) for method, found in flags(orders).items() if found.get(store) in kinds
            )

        for name, orders in (("untouched", today), ("swing", self.random.binomial(today, 0.6))):
            tally[name] += today.shape[1]
            tally.update({(name, method): len(found) for method, found in flags(orders).items()})
        so_far, lately = expected_orders(today, weeks), expected_orders(today[-2:], weeks[:, -2:])
        for store, own in enumerate(today.T):
            for size, (least, most) in SIZES.items():
                if least <= so_far[store] < most:
                    plant(size, store, self.random.binomial(own, 0.5), ("low", "silent"))
            if so_far[store] >= 30 and (store + number) % 4 == 0:
                plant("tripled", store, own * 3, ("high",))
            if lately[store] >= 10:
                plant("silence", store, np.append(own[:-2], [0, 0]), ("silent",))
        return tally

    def score_projection(self, number, hour, history, roster):
        def sales(book):
            return book.indicator_days[STORE_HOUR].grid(SALES, self.orders.shape[2]).sum(axis=1)

        whole = self.books[self.day(number)]
        indicator_day = IndicatorDay(
            STORE_HOUR,
            {slot: block for slot, block in whole.indicator_days[STORE_HOUR].blocks.items() if slot < hour},
        )
        book = DayBook(
            whole.day,
            whole.route,
            {STORE_HOUR: indicator_day},
            {},
            BUSINESS.calendar.day_start(whole.day) + hour * 3_600_000,
        )
        close, so_far = sales(whole).sum(), int(sales(book).sum())
        ours = outlook_of(Days(BUSINESS, roster, book, History(history), book.day), Scope()).projection
        profile = sum(sales(history[each]) for each in BUSINESS.usual_days(whole.day))
        rival = so_far * profile.sum(dtype=float) / profile[:hour].sum()
        if ours is None:
            return {("withheld", hour): 1}
        return {
            ("days", hour): 1,
            ("ours", hour): abs(ours.mid - close) / close,
            ("rival", hour): abs(rival - close) / close,
            ("held", hour): int(ours.low <= close <= ours.high),
        }


def expected_orders(today, weeks):
    """For sorting cases by size, apart from the product: the median share of the other stores' orders."""
    seen, past = today.sum(axis=0), weeks.sum(axis=1)
    share = np.median(past / np.maximum(past.sum(axis=1, keepdims=True) - past, 1), axis=0)
    return share * (seen.sum() - seen)


def score_chain(path, every, vary_values, rate):
    first, counts, days = read_counts(path)
    chain, tally = Chain(first, counts, rate, vary_values), Counter()
    for number in days[::every]:
        tally.update(chain.score(number))
    return tally


def summary(tally):
    def share(name, method):
        return 100 * tally[name, method] / tally[name]

    for method, title in (("ours", "Salesdeck"), ("rival", "30% below last week")):
        yield (
            f"{title}: flags per 100 checks {share('untouched', method):.2f}, with the chain down 40% "
            f"{share('swing', method):.2f}; finds silences {share('silence', method):.1f}%, a 50% drop "
            + " / ".join(f"{share(size, method):.1f}" for size in SIZES)
            + f"% ({' / '.join(SIZES)} expected), a tripling {share('tripled', method):.1f}%"
        )
    yield "Cases: " + ", ".join(
        f"{name} {tally[name]:,}" for name in ("untouched", "silence", *SIZES, "tripled")
    )
    for hour in CHECKS:
        ours, rival, held = (
            100 * tally[each, hour] / tally["days", hour] for each in ("ours", "rival", "held")
        )
        yield (
            f"Close from {hour}:00: errs {ours:.2f}% (mean profile {rival:.2f}%); range holds {held:.1f}%; "
            f"withheld on {tally['withheld', hour]} days"
        )


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("counts")
    parser.add_argument("--every", type=int, default=1, help="check every Nth day only")
    parser.add_argument("--vary-values", action="store_true", help="give orders random values, not one value")
    given, tally = parser.parse_args(), Counter()
    with ProcessPoolExecutor() as pool:
        for each in pool.map(partial(score_chain, given.counts, given.every, given.vary_values), RATES):
            tally.update(each)
    print("\n".join(summary(tally)))


if __name__ == "__main__":
    main()
