"""Last year, fiscal weeks, totals of weeks and months, and days off."""

import random
import runpy
import warnings
from contextlib import chdir
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

from app.boards.files import FileRequest, file_session
from indicators.anomalies.findings import Standing
from indicators.figures.pivot import TOTAL, Pivot
from indicators.model.business import Business
from indicators.model.dimensions import Scope
from indicators.model.period import FiscalCalendar, days_from
from indicators.model.query import Layout, Query
from tests.support.looking import looking, on_files
from tests.support.processes import report, salesdeck
from widgets.content.wording import Wording

FOOTWEAR = Path(__file__).parents[3] / "shared" / "cases" / "footwear" / "make.py"
D = date.fromisoformat


def daily(folder, first, last, sold=lambda day, store: 100, stores="ABC", **lists):
    rows = [
        f"{day},{store},{amount}"
        for day in days_from(D(first), D(last))
        for store in stores
        if (amount := sold(day, store))
    ]
    (folder / "orders.csv").write_text("\n".join(["Date,Store,Sales", *rows]))
    for name, text in lists.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    return folder


def against(found, kind="last_year"):
    return next(each for each in found["comparisons"] if each["with"] == kind)


def test_a_month_that_is_over_meets_the_same_dates_and_an_open_one_the_same_weekdays(tmp_path):
    daily(
        tmp_path,
        "2025-09-01",
        "2026-10-31",
        lambda day, _: 5000 if (day.month, day.day) == (10, 1) else 100,
        "A",
    )

    def last_year(*more):
        found = against(report(tmp_path, "--period", "month", *more))
        return found["from"], found["to"], found["change"]

    assert last_year() == ("2025-10-01", "2025-10-31", 0)
    assert last_year("--compare", "last-year-weekdays") == (
        "2025-10-02",
        "2025-11-01",
        approx(8000 / 3100 - 1),
    )
    assert last_year("--day", "2026-10-20")[:2] == ("2025-10-02", "2025-10-21")
    assert last_year("--day", "2026-10-20", "--compare", "last-year-dates") == ("2025-10-01", "2025-10-20", 0)
    (settings := tmp_path / "settings.toml").write_text(
        '[business]\ntime_zone = "UTC"\nlast_year = "weekdays"'
    )
    assert last_year("--config", settings)[0] == "2025-10-02"


@pytest.mark.parametrize("year", [2024, 2025])
def test_each_month_of_a_year_meets_its_own_across_a_leap_day(tmp_path, year):
    daily(tmp_path, "2023-01-01", "2025-12-31", lambda day, _: day.toordinal() % 97 + 1, "A")
    query = Query(day=date(year, 12, 31), period="year", baseline="last_year", layout=Layout(("month",)))
    pivot = on_files(tmp_path, query, "explore").detail(Pivot)
    rows = pd.read_csv(tmp_path / "orders.csv")
    sums = rows.groupby(rows.Date.str[:7]).Sales.sum()
    for row in pivot.children(TOTAL):
        name, figure = pivot.key(row)["month"], pivot.figure(row, pivot.measures[0])
        assert figure[:2] == (sums[name], sums[f"{year - 1}{name[4:]}"])
        if name.endswith("-02"):
            assert on_files(tmp_path, pivot.link(row)).figures.change.ratio == approx(figure.change)


def test_holidays_meet_their_own_and_no_day_is_met_twice():
    pairs = {
        "US": {"2026-11-26": "2025-11-27", "2026-04-05": "2025-04-20", "2026-07-04": "2025-07-04"},
        "GB": {"2026-12-25": "2025-12-25", "2026-04-04": "2025-04-19", "2027-01-01": "2026-01-01"},
        "CN": {"2026-02-17": "2025-01-29", "2026-10-01": "2025-10-01", "2026-09-25": "2025-10-06"},
    }
    for country, days in pairs.items():
        business = Business(countries=(country,))
        assert {day: str(business.last_year(D(day))) for day in days} == days
        assert business.last_year(D("2026-03-11")) == D("2025-03-12")
    everywhere, days = (
        Business(countries=("CN", "US", "GB", "DE-BY")),
        days_from(D("2024-01-01"), D("2029-12-31")),
    )
    assert len(set(map(everywhere.last_year, days))) == len(days)
    april = Query(day=D("2026-04-30"), period="month").period_through(D("2026-04-30"), everywhere)
    assert sorted(everywhere.baselines_of(april)[0].days) == days_from(D("2025-04-01"), D("2025-04-30"))


def test_a_shop_that_was_shut_at_new_year_keeps_its_baseline(tmp_path):
    daily(tmp_path, "2024-12-01", "2025-06-30", lambda day, _: 100 * ((day.month, day.day) > (1, 3)), "A")
    found = against(report(tmp_path, "--period", "quarter"), "previous")
    assert (found["amount"], found["change"]) == ("8700", approx(0.045977))
    daily(tmp_path, "2025-01-04", "2025-06-30", stores="A")
    assert against(report(tmp_path, "--period", "quarter"), "previous")["reason"] == "no_figures"


@pytest.mark.parametrize("dated", ["MS", "ME"])
def test_monthly_totals_are_months(tmp_path, dated):
    months = set(pd.date_range("2024-01-01", "2026-02-28", freq=dated).date)
    daily(
        tmp_path,
        "2024-01-01",
        "2026-02-28",
        lambda day, _: (day in months) * (day.year - 2020) * day.month,
        "AB",
    )
    found = report(tmp_path)
    assert found["period"] == {"kind": "month", "from": "2026-02-01", "to": "2026-02-28"}
    assert (found["total"]["net"], found["total"]["orders"], found["missing_days"]) == ("24", None, [])
    assert [(each["amount"], each["missing_days"]) for each in found["comparisons"]] == [
        ("20", []),
        ("12", []),
    ]
    year = report(tmp_path, "--period", "year", "--day", "2025-12-31")
    assert (year["caveats"], against(year)["change"]) == ([], 0.25)


def test_weekly_totals_are_weeks_and_only_a_week_with_no_row_is_missing(tmp_path):
    daily(
        tmp_path,
        "2025-01-06",
        "2026-03-30",
        lambda day, _: (day.weekday() == 0 and day != D("2026-02-09")) * (day.year - 2020),
        "AB",
    )
    found = report(tmp_path)
    assert found["period"] == {"kind": "week", "from": "2026-03-30", "to": "2026-04-05"}
    assert (found["total"]["orders"], found["caveats"], against(found)["change"]) == (None, [], 0.2)
    assert report(tmp_path, "--period", "month", "--day", "2026-01-31")["missing_days"] == []
    february = report(tmp_path, "--period", "month", "--day", "2026-02-28")
    assert february["missing_days"] == [f"2026-02-{each:02}" for each in range(9, 16)]
    assert file_session(FileRequest([tmp_path])).whole_range is None
    (path := tmp_path / "orders.csv").write_text(path.read_text().replace("Date", "Week Ending"))
    assert report(tmp_path)["period"] == {"kind": "week", "from": "2026-03-24", "to": "2026-03-30"}


def test_fiscal_weeks_have_fiscal_names_and_one_that_does_not_exist_is_refused(tmp_path):
    daily(tmp_path, "2026-02-01", "2026-03-14", targets="Period,Target\n2026-W01,700\n2026-W06,900")
    text = '[business]\ntime_zone = "UTC"\ncalendar = "4-5-4"\nweek_starts = "sunday"\nyear_starts = 2\n'
    (settings := tmp_path / "settings.toml").write_text(text)

    def target(day):
        return report(tmp_path, "--config", settings, "--period", "week", "--day", day)["target"]["amount"]

    assert (target("2026-02-07"), target("2026-03-14")) == ("700", "900")
    settings.write_text(text + 'week_names = "iso"')
    assert target("2026-02-07") == "900"
    settings.write_text(text)
    (tmp_path / "targets.csv").write_text("Period,Target\n2025-W53,700")
    assert (
        "2025-W53, which the calendar does not have"
        in salesdeck("report", tmp_path, "--config", settings).stderr
    )
    # The National Retail Federation's 2023 had 53 weeks.
    assert FiscalCalendar(6, 2, (4, 5, 4), True).named("2023-W53").last == D("2024-02-03")


def shut_on_sundays(day, store):
    return 0 if (store in "AB" and day.weekday() == 6) or (day.month, day.day) == (12, 25) else 100


def test_a_target_is_spread_over_trading_days_and_a_comparison_counts_them(tmp_path):
    daily(
        tmp_path,
        "2025-10-01",
        "2026-12-20",
        shut_on_sundays,
        targets="Period,Store,Target\n2026-12,A,2600\n2026-12,B,2400\n2026-12,C,3000",
        closures="From,To,Store,Reason\n2026-12-01,2026-12-02,B,flood",
    )
    with looking(file_session(FileRequest([tmp_path]))) as look:

        def target(store, day):
            found = look(Query(Scope(where=(("id", store),)), D(day))).figures.total.target[0]
            return found / 10_000

        assert [target("A", each) for each in ("2026-12-06", "2026-12-07")] == [0, approx(100, rel=0.02)]
        assert [target("B", each) for each in ("2026-12-02", "2026-12-03")] == [0, approx(100, rel=0.02)]
        assert target("C", "2026-12-06") == approx(100, rel=0.05)
        month = look(Query(day=D("2026-12-20"), period="month")).figures
        # Christmas is learnt from last year's, though it is still to come.
        assert {each.day.day for each in month.trend.days if each.projected == 0} == {25}
        assert month.projection.mid == approx((10 * 300 - 200 + 20 * 300 - 3 * 200) * 10_000, rel=0.02)
        november = look(Query(Scope(where=(("id", "A"),)), D("2026-11-30"), "month", "previous"))
    assert (
        Wording(november).against(november.figures.change)
        == "on the month before (25 trading days against 27)"
    )


def test_a_closed_weekday_does_not_tilt_like_for_like_by_dates(tmp_path):
    by_weekday = (50, 60, 70, 80, 100, 300, 0)
    daily(tmp_path, "2025-01-01", "2026-02-28", lambda day, _: by_weekday[day.weekday()])
    found = against(report(tmp_path, "--period", "month"))
    assert (found["change"], found["like_for_like"]["change"]) == (0, 0)


def test_a_holiday_that_most_provinces_keep_is_the_countrys(tmp_path):
    thanksgiving = D("2025-10-13"), D("2026-10-12")
    daily(
        tmp_path,
        "2025-09-01",
        "2026-10-13",
        lambda day, store: 100 * (store == "C" or day not in thanksgiving),
    )
    (tmp_path / "stores.csv").write_text("id,country\nA,Canada\nB,Canada\nC,US")
    (found,) = report(tmp_path, "--day", "2026-10-12")["days_off"]
    assert (found["name"], found["stores"]) == ("Thanksgiving Day", ["A", "B"])


def test_chance_is_not_learnt_as_a_day_off(tmp_path):
    luck = random.Random(1)
    daily(
        tmp_path,
        "2025-01-01",
        "2026-12-31",
        lambda _day, _store: 100 * (luck.random() < 0.9),
        [f"S{each}" for each in range(40)],
    )
    found = report(tmp_path, "--period", "year")["days_off"]
    assert sum(len(each["days"]) * len(each["stores"]) for each in found) <= 3


def test_a_list_outranks_what_is_learnt_and_a_correction_outranks_both(tmp_path):
    daily(
        tmp_path,
        "2026-09-01",
        "2026-11-30",
        shut_on_sundays,
        stores="ABC",
        closures="From,Store,Reason\n2026-11-15,B,open",
    )
    (tmp_path / "stores.csv").write_text("id,Closed weekdays\nA,never\nB,\nC,Mon-Tue")
    found = report(tmp_path, "--from", "2026-11-15", "--to", "2026-11-22")["days_off"]
    assert [(each["stores"], each["days"], each["given"]) for each in found] == [
        (["C"], ["2026-11-16"], True),
        (["C"], ["2026-11-17"], True),
        (["B"], ["2026-11-22"], False),
    ]


def test_a_live_chains_day_off_is_no_missing_day(database_site):
    site, day = database_site, database_site.today - timedelta(3)
    site.create_schema()
    site.sql("INSERT INTO store (id, region) VALUES ('A', 'East'), ('B', 'West')")
    for each in (day - timedelta(1), day + timedelta(1)):
        site.sql(
            "INSERT INTO store_hour (hour, store_id, channel, sales) VALUES (%s, 'A', 'c', 5)",
            site.hour(9, each),
        )
    view = ("--config", site.config(), "--from", day - timedelta(1), "--to", day + timedelta(1))
    site.sql("INSERT INTO closure (first_day, scope, scope_id) VALUES (%s, 'region', 'East')", day)
    assert [each["kind"] for each in report(*view, status=3)["caveats"]] == ["missing"]
    site.sql("INSERT INTO closure (first_day, scope, scope_id) VALUES (%s, 'id', 'B')", day)
    assert report(*view)["caveats"] == []


@pytest.mark.skipif(not FOOTWEAR.exists(), reason="The footwear chain's maker is not beside this checkout.")
def test_the_footwear_chains_december(tmp_path):
    with chdir(tmp_path), warnings.catch_warnings(action="ignore"):
        runpy.run_path(str(FOOTWEAR))
    (rates := tmp_path / "rates.csv").write_text("Currency,Units per GBP\nEUR,1.17")
    stores = pd.read_csv(tmp_path / "raw" / "stores.csv").query("Format != 'Online'")
    german, leeds = (
        set(stores.query("Country == 'Germany'")["Store Code"]),
        stores.query("`Store Name` == 'Leeds'")["Store Code"].item(),
    )
    with looking(file_session(FileRequest([tmp_path / "raw"], dimensions={"rate": rates}))) as look:
        for day in days_from(D("2026-12-01"), D("2026-12-31")):
            off = set(german) if day.weekday() == 6 or day.day == 26 else set()
            off |= {leeds} if 7 <= day.day <= 23 else set()
            off |= set(stores[stores["Closing Date"].isna()]["Store Code"]) if day.day == 25 else set()
            found = look(Query(day=day)).figures.stores
            numbers = [number for number, each in enumerate(found.roster) if each.id in off]
            assert (found.standings == Standing.DAY_OFF).nonzero()[0].tolist() == numbers, day
            assert not (found.incidents or found.flags.keys() & numbers or found.target[numbers].any()), day
        month = look(Query(day=D("2026-12-31"), period="month")).figures
        in_refit = look(Query(Scope(where=(("id", leeds),)), D("2026-12-20"), "week")).figures
    assert in_refit.change.like_for_like is None
    pounds = report(tmp_path / "gbp", "--period", "month", "--day", "2026-12-31")
    assert month.headline.amount / 10_000 == approx(float(pounds["total"]["net"]), rel=1e-5)
    assert month.target.target / 10_000 == float(pounds["target"]["amount"])
