import asyncio
from random import Random

import pandas as pd
import pytest

from app.boards.files import FileRequest, file_session
from app.settings.file import load_for_files
from app.settings.wiring import business_of
from datasource.files.tables.options import FileOptions
from tests.support.periods import (
    DATA,
    FISCALS,
    answer,
    assert_sums,
    favorita,
    needs_data,
    online_retail,
    random_cases,
)
from tests.support.processes import report, salesdeck
from tests.support.site import toml


@needs_data
@pytest.mark.parametrize("fiscal", FISCALS, ids=lambda each: f"{each.calendar}-{each.year_starts}")
def test_random_periods_and_filters_equal_pandas(fiscal, tmp_path):
    (settings := tmp_path / "calendar.toml").write_text(toml({"business": vars(fiscal)}))
    business, random = business_of(load_for_files(settings)), Random(fiscal.year_starts)
    daily = FileRequest(
        [DATA / "daily" / "favorita.csv"],
        FileOptions({"amount": "transactions", "store": "store_nbr"}),
        dimensions={"store": DATA / "daily" / "favorita-stores.csv"},
        declared=business,
    )
    retail = FileRequest(
        [DATA / "orders" / "online-retail"], FileOptions({"store": "Country"}), declared=business
    )

    async def check(request, rows, attributes, count):
        session = file_session(request)
        async with session.running():
            cases = random_cases(random, rows, attributes, fiscal, count)
            return [
                assert_sums(await answer(session.board, query), query, first, own)
                for query, first, own in cases
            ]

    assert any(asyncio.run(check(daily, favorita(), ["city", "type", "id"], 8)))
    asyncio.run(check(retail, online_retail(), ["id"], 4))


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    """Twelve stores sell 100 a day. From 9 March those of Hull sell 60, and 4 March is lost."""
    folder, days = (
        tmp_path_factory.mktemp("shops"),
        pd.date_range("2025-12-01", "2026-03-22").drop("2026-03-04"),
    )
    cities = {f"S{each}": ("Hull", "York", "Bath", "Ely")[each % 4] for each in range(12)}
    rows = [
        (f"{day:%F} 12:00", store, 60 if city == "Hull" and day >= pd.Timestamp("2026-03-09") else 100)
        for day in days
        for store, city in cities.items()
    ]
    pd.DataFrame(rows, columns=["paid_at", "store", "amount"]).to_csv(folder / "orders.csv", index=False)
    pd.DataFrame(cities.items(), columns=["id", "city"]).to_csv(folder / "stores.csv", index=False)
    (folder / "targets.csv").write_text("period,amount\n2026-03,36000\n")
    return folder


def test_the_month_says_what_it_lacks_where_it_is_heading_and_why(shops):
    month = report(shops, "--period", "month", "--page", "trends")
    assert month["period"] == {"kind": "month", "from": "2026-03-01", "to": "2026-03-22"}
    assert month["total"]["net"] == str(21 * 1200 - 14 * 3 * 40)
    assert (month["missing_days"], month["days"][3]) == (["2026-03-04"], {"day": "2026-03-04", "net": None})
    assert month["target"]["amount"] == "36000"
    assert float(month["projection"]["mid"]) == pytest.approx(23520 + 9 * 1080, rel=0.03)
    hull, others = month["drivers"]
    assert (hull["id"], hull["since"], hull["amount"]) == ("Hull", "2026-03-09", str(-300 - 14 * 3 * 40))
    assert others == {"dimension": None, "id": None, "amount": "-900"}
    assert {each["id"] for each in month["stores"] if each["flag"] == "slipping"} == {"S0", "S4", "S8"}
    said = salesdeck("report", shops, "--period", "month", "--page", "trends").stdout
    assert "no figures for 4 Mar" in said
    assert "Days with no figures make −1,200 of it." in said
    week = ("--period", "week", "--compare", "previous", "--day")
    assert report(shops, *week, "2026-03-11")["comparisons"][1]["reason"] == "no_figures"
    assert "the week before lacks 4 Mar" in salesdeck("report", shops, *week, "2026-03-15").stdout


def test_an_earlier_day_sees_nothing_of_what_came_after(shops):
    month = report(shops, "--period", "month", "--day", "2026-02-14", "--page", "trends")
    assert float(month["projection"]["mid"]) == pytest.approx(28 * 1200)
    assert month["drivers"] == [{"dimension": None, "id": None, "amount": "0"}]
    assert not any(each["flag"] for each in month["stores"])


def test_the_review_has_its_sheets_in_pdf_and_its_tables_in_excel(shops, tmp_path):
    for name in ("review.pdf", "review.xlsx"):
        assert not salesdeck(
            "report", shops, "--period", "month", "--page", "review", "--output", tmp_path / name
        ).returncode
    assert b"/Count 4" in (tmp_path / "review.pdf").read_bytes()
    sheets = pd.read_excel(tmp_path / "review.xlsx", None, header=None, engine="openpyxl")
    assert {"Total", "Why", "Stores that lost most", "Weak for a week or more", "Days"} <= sheets.keys()
    assert sheets["Why"].iloc[-2, :2].tolist() == ["Hull, 3 stores", -1980]


def test_settings_mask_a_file_for_visitors(shops, tmp_path):
    (settings := tmp_path / "lobby.toml").write_text("[display]\nvisitor = true\n")
    done = salesdeck("report", shops, "--config", settings, "--page", "trends", "--period", "month")
    assert "•••" in done.stdout
    assert not any(each in done.stdout + done.stderr for each in ("23,520", "1,980", "131,520"))
