"""Cost, margin and discounts from order files, with no settings."""

from datetime import date

import pytest
from pytest import approx

from datasource.files.tables.options import FileOptions
from indicators.figures.pivot import TOTAL, Pivot
from indicators.model.business import Business
from indicators.model.formula import Formula
from indicators.model.measures import Measure, Measures
from indicators.model.query import Layout, Query
from tests.support.looking import on_files, rows_of
from widgets.content.explore_wording import ExploreWording
from widgets.content.wording import Wording

DAY = date(2026, 5, 4)
# Two of K1 at 50, one of K2 at 30 less 5, one of K1, and one of K1 that came back.
LINES = ["A,K1,2,100", "A,K2,1,25", "B,K1,1,50", "B,K1,-1,-50"]


def explored(folder, measures, by="store", **request):
    snapshot = on_files(folder, Query(day=DAY, layout=Layout((by,), None, measures)), "explore", **request)
    pivot = snapshot.detail(Pivot)
    found = {
        next(iter(pivot.key(row).values()), "All"): [pivot.figure(row, each).value for each in pivot.measures]
        for row in (*pivot.children(TOTAL), TOTAL)
    }
    return found, list(ExploreWording(pivot, Wording(snapshot)).remarks())


def write(folder, header, cells):
    lines = (
        f"{DAY} 10:0{place},{line},{cell}"
        for place, (line, cell) in enumerate(zip(LINES, cells, strict=True))
    )
    (folder / "orders.csv").write_text(
        "\n".join([f"time,store,sku,quantity,amount,{header}", *lines]), "utf-8"
    )
    return folder


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Cost", [40, 10, 20, -20]),
        ("COGS", [40, 10, 20, 20]),
        ("COGS", [-40, -10, -20, 20]),
        ("Unit Cost", [20, 10, 20, 20]),
        ("Cost", [20, 10, 20, 20]),
        ("成本金额", [40, 10, 20, -20]),
        ("Remark", ["", "", "", ""]),
    ],
    ids=[
        "signed",
        "unsigned",
        "negative",
        "of a unit",
        "of a unit, unsaid",
        "Chinese",
        "in the list of products",
    ],
)
def test_cost_is_the_same_however_it_is_given(tmp_path, header, cells):
    if header == "Remark":
        (tmp_path / "products.csv").write_text("SKU,Brand,Unit Cost\nK1,X,20\nK2,Y,10")
    folder = write(tmp_path, header, cells)
    found, _remarks = explored(folder, ("cost", "gross_profit", "margin"))
    assert found == {"A": [50, 75, approx(0.6)], "B": [0, 0, None], "All": [50, 75, approx(0.6)]}
    assert explored(folder, ("margin",), "sku")[0] == {key: [approx(0.6)] for key in ("K1", "K2", "All")}
    assert rows_of(on_files(folder, Query(day=DAY), "stores"), "stores", "stores")["A"]["=margin"] == 0.6
    assert rows_of(on_files(folder, Query(day=DAY), "products"), "products", "top")["K2"]["margin"] == 0.6


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_refund_in_a_column_gives_back_its_share_of_the_cost(tmp_path, is_listed):
    rows = ["time,store,sku,quantity,amount,refund,cost", f"{DAY},A,K1,2,100,50,40", f"{DAY},A,K2,1,25,0,10"]
    (tmp_path / "orders.csv").write_text(
        "\n".join(each.rpartition(",")[0] if is_listed else each for each in rows)
    )
    (tmp_path / "products.csv").write_text("SKU,Unit Cost\nK1,20\nK2,10" if is_listed else "SKU\nK1")
    options = FileOptions({each: each for each in ("amount", "refund", "quantity")})
    assert explored(tmp_path, ("net", "cost"), options=options)[0]["All"] == [75, 30]


@pytest.mark.parametrize(
    ("header", "cells", "listed"),
    [
        ("Cost (EUR)", [40, 10, 20, -20], ""),
        ("Cost", ["€40", "€10", "€20", "€20"], ""),
        ("Note", "abcd", "€"),
    ],
)
def test_a_cost_in_another_currency_gives_no_margin(tmp_path, capsys, header, cells, listed):
    if listed:
        (tmp_path / "products.csv").write_text("SKU,Unit Cost\nK1,€20\nK2,€10", "utf-8")
    assert explored(write(tmp_path, header, cells), ("net", "margin"), currency="GBP")[0]["All"] == [
        125,
        None,
    ]
    assert "is in EUR, and the sales are not" in capsys.readouterr().err


def test_a_margin_with_a_cost_missing_is_unknown_and_says_so(tmp_path):
    found, remarks = explored(write(tmp_path, "Cost", [40, "", 20, -20]), ("margin",), "sku")
    assert found == {"K1": [approx(0.6)], "K2": [None], "All": [None]}
    assert "Margin is not known for all sales, so some rows have none." in remarks


def test_a_cost_column_that_holds_no_numbers_stops_no_sale(tmp_path):
    found, _remarks = explored(write(tmp_path, "Cost", ["high", "1 or 5", "1.5.2", "n/a"]), ("net", "margin"))
    assert found["All"] == [125, None]


@pytest.mark.parametrize(
    ("discounts", "expected"), [([0, 5, 0, 0], 5), ([0, 17, 0, 0], None)], ids=["money", "a rate"]
)
def test_a_discount_that_is_not_subtracted_counts_if_the_prices_bear_it_out(tmp_path, discounts, expected):
    cells = [f"{price},{each}" for price, each in zip([50, 30, 50, 50], discounts, strict=True)]
    assert explored(write(tmp_path, "price,discount", cells), ("net", "discount"))[0]["All"] == [
        125,
        expected,
    ]


def test_products_show_the_margin_that_a_site_defines(tmp_path):
    own = Measure("margin", "share", Formula("(net - cost) / cost"))
    folder, declared = write(tmp_path, "Cost", [40, 10, 20, -20]), Business(measures=Measures((own,)))
    products = on_files(folder, Query(day=DAY), "products", declared=declared)
    assert rows_of(products, "products", "top")["K2"]["margin"] == 1.5
    assert explored(folder, ("margin",), "sku", declared=declared)[0]["K2"] == [1.5]
