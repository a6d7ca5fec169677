from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indicators.model.business import Business, Campaign
from indicators.model.contract import STORE_HOUR
from indicators.model.dimensions import Dimensions, Scope, Store, TargetKey
from indicators.model.period import FiscalCalendar
from tests.support.books import DAY, SHANGHAI, Books
from tests.support.periods import FISCALS

WEEK = timedelta(weeks=1)


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(2, 40), st.sampled_from(["net", "paid"]))
def test_drivers_do_not_overlap_and_they_and_the_causes_sum_to_the_change(seed, count, headline):
    random = np.random.default_rng(seed)
    stores = {
        str(each): Store(str(each), str(each), f"R{each % 3}", city=f"C{each % 9}") for each in range(count)
    }
    books = Books("2026-11-12 09:00", replace(SHANGHAI, headline=headline), Dimensions(stores))
    size, sold = random.lognormal(9, 1, (count, 2)), {}
    for day in (DAY - WEEK, DAY):
        trades = (random.random((count, 2)) > 0.1) | (np.arange(count) == 0)[:, None]
        cents = (
            np.rint(size * random.choice([0.3, 1, 1, 1, 2], (9, 1))[np.arange(count) % 9] * 100).astype(int)
            + 100
        )
        sold[day] = (cents - (headline == "net") * 7) * trades * 100
        row = {"hour": f"{day} 12:00", "refunds": "0.07"}
        rows = [
            row
            | {
                "store_id": store,
                "channel": f"c{channel}",
                "sales": f"{cents[store, channel] / 100:.2f}",
                "orders": 1 + store,
            }
            for store, channel in np.argwhere(trades).tolist()
        ]
        books.add(STORE_HOUR, rows)
    why, moved = books.figures(baseline="last_week").find_why(), sold[DAY] - sold[DAY - WEEK]
    assert why.change == moved.sum() == why.from_orders + why.from_order_size + why.from_refunds
    rest = np.ones(moved.shape, bool)
    for each in why.drivers:
        own = np.isin(np.arange(count), list(map(int, each.stores)))[:, None] & rest
        own &= np.arange(2) == int(each.id[1:]) if each.dimension == "channel" else True
        assert each.amount == moved[own].sum()
        rest &= ~own
    assert why.others == moved[rest].sum()


@given(
    st.dates(date(2015, 1, 1), date(2040, 1, 1)),
    st.sampled_from(FISCALS),
    st.sampled_from(["week", "month", "quarter", "year"]),
)
def test_calendars_agree_with_pandas_and_leave_no_gap(day, fiscal, kind):
    pattern = () if fiscal.calendar == "gregorian" else tuple(map(int, fiscal.calendar.split("-")))
    calendar = FiscalCalendar(
        ["monday", "", "", "", "", "saturday", "sunday"].index(fiscal.week_starts),
        fiscal.year_starts,
        pattern,
    )
    period = calendar.period(kind, day)
    assert period.first == fiscal.first_day(kind, day).date()
    assert period.last + timedelta(1) == fiscal.first_day(kind, period.last + timedelta(1)).date()


def test_the_retail_year_2023_has_53_weeks():
    year = FiscalCalendar(6, 2, (4, 5, 4)).period("year", date(2023, 6, 1))
    assert (year.first, year.last) == (date(2023, 1, 29), date(2024, 2, 3))


def test_a_moving_feast_meets_last_years_and_no_day_counts_twice():
    feast = Campaign("Spring Festival", date(2026, 2, 15), date(2026, 2, 23), date(2025, 1, 27))
    business = Business(feasts=(feast,))
    assert business.last_year(date(2026, 2, 17)) == date(2025, 1, 29)
    days = business.baselines_of(business.period("quarter", date(2026, 3, 31)))[0].days
    assert sorted(days) == [date(2025, 1, 2) + timedelta(each) for each in range(90)]


def test_a_months_target_is_spread_by_the_usual_weekdays():
    """Saturdays sell three times as much. November 2026 has four, and so 38 shares."""
    books = Books("2026-11-12 09:00", dimensions=Dimensions(targets={TargetKey("2026-11"): 3800 * 10_000}))
    days = [DAY - timedelta(each) for each in range(80)]
    books.add(
        STORE_HOUR,
        [
            {
                "hour": f"{day} 12:00",
                "store_id": "A",
                "channel": "c",
                "sales": 30 if day.weekday() == 5 else 10,
            }
            for day in days
        ],
    )
    assert books.figures(period="month").target.due == pytest.approx(13 / 38)
    assert books.figures().target.target == 100 * 10_000
    assert books.figures(scope=Scope(channel="c")).target is None
