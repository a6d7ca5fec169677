"""Figures that once differed from one place on screen to another."""

from datetime import date

import pandas as pd
import pytest
from pytest import approx

from indicators.model.dimensions import Scope
from indicators.model.query import Query
from tests.support.looking import on_files, rows_of
from widgets.content.tables.trends import drivers
from widgets.content.wording import Wording

UNIT = 10_000
MAY = Query(day=date(2026, 5, 31), period="month", baseline="previous")


@pytest.fixture
def chain(tmp_path):
    def write(sold, stores=None, targets=None, first="2026-03-01", last="2026-05-31"):
        """`sold` gives each store's amount on a day, or None."""
        rows = [
            {"date": day, "store": store, "amount": amount}
            for day in pd.date_range(first, last).strftime("%F")
            for store, amount in sold(day).items()
            if amount is not None
        ]
        pd.DataFrame(rows).to_csv(tmp_path / "orders.csv", index=False)
        for name, text in (("stores", stores), ("targets", targets)):
            if text:
                (tmp_path / f"{name}.csv").write_text(text.replace(" ", "\n"))
        return tmp_path

    return write


def with_a_closure(day):
    return {"A": 100, "B": 100 if day < "2026-05" else None, "C": 100, "D": 100}


def test_a_region_with_a_closed_store_has_one_change_in_the_list_and_on_its_page(chain):
    folder = chain(with_a_closure, "id,region A,North B,North C,South D,South")
    listed = rows_of(on_files(folder, MAY, "trends"), "trends", "places")["North"]
    own = on_files(folder, MAY.narrowed("region", "North")).figures
    assert listed["change"] == own.change.ratio == approx(3100 / 6000 - 1)


@pytest.mark.parametrize("stores", [None, "id,region A,North B,North C,South D,South"])
def test_a_store_that_sold_nothing_all_month_is_not_like_for_like(chain, stores):
    alike = on_files(chain(with_a_closure, stores), MAY).figures.change.like_for_like
    assert (alike.ratio, alike.stores) == (approx(31 / 30 - 1), 3)


def test_a_week_of_a_monthly_budget_is_one_target_in_a_list_and_on_a_page(chain):
    def weekends_differ(day):
        return {"A": 500 if pd.Timestamp(day).weekday() > 4 else 100, "B": 100, "C": 100, "D": 300}

    budget = "period,store,target 2026-05,A,6000 2026-05,B,3100 2026-05,C,3100 2026-05,D,9000"
    folder = chain(weekends_differ, "id,region A,North B,North C,South D,South", budget)
    week = Query(day=date(2026, 5, 13), period="week")
    regions = rows_of(on_files(folder, week, "regions"), "regions", "areas")
    stores = rows_of(on_files(folder, week, "stores"), "stores", "stores")
    assert (
        regions["North"]["target"] == on_files(folder, week.narrowed("region", "North")).figures.target.target
    )
    assert stores["A"]["target"] == on_files(folder, week.narrowed("id", "A")).figures.target.target
    assert regions["North"]["target"] == approx(stores["A"]["target"] + stores["B"]["target"], abs=1)


@pytest.mark.parametrize(
    ("period", "targets", "expected"),
    [
        # B closes on the month's last day.
        ("month", "2026-05,store,A,3100 2026-05,store,B,6200", 9300),
        ("month", "2026,chain,,73000 2026-05,store,A,3100 2026-05,store,B,6200", 9300),
        ("quarter", " ".join(f"2026-0{n},store,A,10 2026-0{n},store,B,{n % 5}" for n in (4, 5, 6)), 35),
    ],
    ids=["a closed store", "a coarser target", "a target of zero"],
)
def test_a_target_is_the_sum_of_the_budget(chain, period, targets, expected):
    stores = "id,closed_on A, B,2026-05-31"
    folder = chain(lambda _day: {"A": 100, "B": 100}, stores, f"period,scope,scope_id,amount {targets}")
    assert on_files(folder, Query(day=MAY.day, period=period)).figures.target.target == expected * UNIT


def test_one_name_in_two_regions_is_two_stores(tmp_path):
    rows = ["Newport,East,100", "Newport,West,300", "Oakby,East,50", "Pinemouth,West,70"]
    lines = [f"2026-05-0{day},{each}" for day in (4, 5) for each in rows]
    (tmp_path / "orders.csv").write_text("\n".join(["Date,City,Region,Amount", *lines]))
    totals = [
        on_files(tmp_path, Query(Scope(each), date(2026, 5, 5))).figures.headline.amount
        for each in ("East", "West")
    ]
    assert totals == [150 * UNIT, 370 * UNIT]


def test_a_stores_refund_rate_is_of_the_whole_period(tmp_path):
    (tmp_path / "orders.csv").write_text(
        "date,store,amount\n2026-05-04,A,100\n2026-05-05,A,-20\n2026-05-06,A,100"
    )
    stores = on_files(tmp_path, Query(day=date(2026, 5, 6), period="month")).figures.stores
    assert stores.details.of(0).refund_rate == 0.1


def test_a_store_that_was_shut_for_a_refit_is_said_to_be_and_is_not_compared_on_those_days(chain):
    folder = chain(
        lambda day: dict.fromkeys("ABCDE", 100) | {"F": None if "2026-05-04" <= day <= "2026-05-17" else 100}
    )
    snapshot = on_files(folder, Query(day=date(2026, 5, 10), period="week", baseline="previous"), "trends")
    alike = snapshot.figures.change.like_for_like
    assert (alike.ratio, alike.stores) == (0, 5)
    assert rows_of(snapshot, "trends", "drivers")["1 store with a refit"]["amount"] == -700 * UNIT


def test_a_country_with_one_store_in_view_is_named_as_that_store(chain):
    listed = [f"W{each},Online,UK" for each in range(5)] + ["Z,Online,Germany"]
    listed += [f"G{each},Street,Germany" for each in range(4)]
    stores = [each.split(",")[0] for each in listed]
    folder = chain(
        lambda day: dict.fromkeys(stores, 100) | {"Z": 100 if day < "2026-05-25" else 20},
        " ".join(["id,format,country", *listed]),
    )
    query = Query(day=MAY.day, period="week", baseline="previous").narrowed("format", "Online")
    first = on_files(folder, query, "trends").why.drivers[0]
    assert (first.dimension, first.id, first.amount) == ("store", "Z", -560 * UNIT)


def test_a_rise_is_explained_before_the_stores_that_fell_and_each_has_one_amount(chain):
    def sold(day):
        return dict.fromkeys("ABCDEFGH", 100 if day < "2026-05-25" else 150) | {
            "Z": 100 if day < "2026-05-25" else 20
        }

    snapshot = on_files(chain(sold), Query(day=MAY.day, period="week", baseline="previous"), "trends")
    table = drivers(Wording(snapshot))
    assert [(each["name"], each["amount"] // UNIT) for each in table.rows] == [
        ("All others", 2800),
        ("Z", -560),
    ]
    assert table.footnote.startswith("The rest of the chain rose 2,800")
    assert "Z fell 560" in table.footnote


def test_the_review_lists_the_stores_that_the_overview_flags(chain):
    def sold(day):
        return dict.fromkeys("ABCDEFGH", 1000) | {"Z": 1000 if day < "2026-05-18" else 400}

    folder, query = chain(sold), Query(day=MAY.day, period="week")
    overview, review = (
        rows_of(on_files(folder, query, each), each, "flagged") for each in ("overview", "review")
    )
    assert list(overview) == list(review) == ["Z"]


@pytest.mark.parametrize(
    ("today", "tone", "words"),
    [(400, "alarm", "short since 17 May"), (760, "calm", "but not today"), (1500, "notable", "× expected")],
)
def test_a_store_that_has_been_weak_is_not_red_on_a_day_that_it_does_well(chain, today, tone, words):
    def sold(day):
        weak = today if day == "2026-05-31" else 1000 if day < "2026-05-17" else 400
        return dict.fromkeys("ABCDEFGH", 1000) | {"Z": weak}

    row = rows_of(on_files(chain(sold), Query(day=MAY.day)), "overview", "flagged")["Z"]
    assert (row["tone"], words in row["reason"]) == (tone, True)
