from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.settings.file import parse_settings
from app.settings.wiring import business_of
from datasource.problem import Problem
from indicators.model.business import Campaign
from indicators.model.contract import STORE_HOUR
from indicators.model.dimensions import Dimensions, Scope, Store
from indicators.model.formula import Formula, Ratios
from tests.support.books import DAY, Books
from tests.support.desks import open_desk
from widgets.content.tables.registry import tables_of

MARGIN = '[measures.cost]\n[measures.margin]\nname = "Gross margin"\n'
MARGIN += 'formula = "(net - cost) / net"\nkind = "share"\n'


def business(text):
    return business_of(
        parse_settings(f'[business]\ntime_zone = "Asia/Shanghai"\n{text}', None, is_for_files=True)
    )


def row(store, sales, hour=9, day=DAY, **more):
    return {"hour": f"{day} {hour:02}:00:00", "store_id": store, "channel": "c", "sales": sales, **more}


def total(books, name, **chosen):
    return books.figures(**chosen).measured.total(books.business.measures.by_name[name])


def chained(count, formula):
    """Each is that formula of the one above it."""
    names = ["net", *(f"m{each}" for each in range(count))]
    return "".join(
        f'[measures.{name}]\nformula = "{formula.format(last)}"\n' for last, name in pairwise(names)
    )


FORMULAS = st.recursive(
    st.sampled_from(["a", "b", "2", "0.1"]),
    lambda parts: st.tuples(parts, st.sampled_from("+-*/"), parts).map(lambda each: f"({' '.join(each)})"),
    max_leaves=6,
)


@given(FORMULAS, st.integers(-50, 50), st.none() | st.integers(-3, 3))
def test_a_formula_is_exact_and_unknown_wherever_a_part_is(text, a, b):
    text = f"-{text} + a * 0"
    parts = {
        "a": Ratios(*np.array([[a], [7]], object)),
        "b": Ratios(*np.array([[b or 0], [int(b is not None)]], object)),
    }
    got = Formula(text).value(parts.get)
    try:
        exact = text.replace("0.1", "(1 / ten)").replace("2", "two")
        expected = eval(
            exact, {"a": Fraction(a, 7), "b": b and Fraction(b), "ten": Fraction(10), "two": Fraction(2)}
        )
    except (ZeroDivisionError, TypeError):
        assert got.at(0) is None
        assert np.isnan(got.floats[0])
    else:
        assert abs(Fraction(got.at(0)) - Fraction(expected)) <= Fraction(1, 2_000_000)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (
            '[measures.m]\nformula = "(net - cots) / net"',
            r"measures.m.formula .* character 8 .* cots is no measure",
        ),
        ('[measures.m]\nformula = "m + 1"', "m is no measure declared above it"),
        ('[measures.m]\nformula = "net / "', "character 5 .* not a whole sum"),
        ('[measures.m]\nformula = "net ** 99"', "character 4 .* only measures"),
        ("[measures.m]\nformula = \"open('x')\"", "character 1 .* only measures"),
        ('[measures.m]\nformula = "3"', "names no measure"),
        ('[measures.m]\nkind = "share"', "cannot be added up"),
        ('[measures.net]\nformula = "sales"', "built in"),
        ("[measures.amount]", "needs another key"),
        ('[measures."a`b"]', "needs another key"),
        ("".join(f"[measures.m{each}]\n" for each in range(24)), "more than 23"),
        (chained(1, "*".join(["{0}"] * 60)), "m0.formula is too large.* 24 factors"),
        (chained(5, "{0} * {0}"), "m4.formula is too large.* 24 factors"),
        (chained(5, "+".join(["{0}"] * 60)), "m1.formula is too large.* 5,000 names"),
        (chained(150, "{0} + 1"), "too large.* 5,000 names"),
        (chained(2000, "{0}"), "more than 200 measures"),
        (chained(1, "(" * 148 + "{0}" + ")" * 148), "more than 32 deep"),
        (chained(1, "{0} * 1e999"), "from 1e-9 to 1e12"),
        (chained(1, "{0} * " + "9" * 290), "from 1e-9 to 1e12"),
    ],
    ids=lambda each: each[-20:],
)
def test_a_bad_measure_is_refused_with_its_place(text, named):
    with pytest.raises(Problem, match=named):
        business(text)


@pytest.mark.parametrize(
    ("count", "formula", "expected"),
    [
        (1, "+".join(["{0}"] * 60), 600),
        (200, "{0}", 10),
        (40, "{0} + 1", 50),
        (5, "-" * 296 + "{0}", 10),
        (1, "1/(" * 22 + "{0}" + ")" * 22, 10),
        (2, "{0} * {0}", 10_000),
        (1, "{0}" + " * 1e12" * 23, None),
    ],
)
def test_what_is_within_the_limits_is_worked_out(count, formula, expected):
    books = Books(business=business(chained(count, formula)))
    books.add(STORE_HOUR, [row("A", 10)])
    name = f"m{count - 1}"
    assert total(books, name) == expected
    (drawn,) = books.figures().measured.by_store(books.business.measures.by_name[name]).floats
    assert drawn == expected or (expected is None and np.isnan(drawn))


def test_the_last_of_the_most_measures_is_kept_apart_from_the_others():
    books = Books(business=business("".join(f"[measures.m{each}]\n" for each in range(23))))
    books.add(STORE_HOUR, [row("A", 1, m22=5), row("B", 1, m22=2, m21=9)])
    assert (total(books, "m22"), total(books, "m21"), total(books, "m0")) == (7, None, None)


def test_built_in_measures_need_no_settings_and_a_feed_that_lacks_one_has_none():
    books = Books()
    books.add(STORE_HOUR, [row("A", 10, units="1.5"), row("B", 5, units=2), row("C", 0)])
    assert [total(books, each) for each in ("units", "net", "refunds", "discount")] == [
        Decimal("3.5"),
        15,
        None,
        None,
    ]


def test_a_campaign_divides_its_sums_and_is_unknown_if_one_day_is():
    first = DAY - timedelta(days=1)
    books = Books(business=replace(business(MARGIN), campaigns=(Campaign("Big", first, DAY),)))
    books.add(STORE_HOUR, [row("A", 100, day=first, cost=90), row("A", 300, cost=30)])
    assert total(books, "margin", period="campaign") == Decimal("0.7")
    books.add(STORE_HOUR, [row("A", 100, 10, first)])
    assert (total(books, "margin", period="campaign"), total(books, "margin")) == (None, Decimal("0.9"))


def test_the_desk_charts_ranks_and_exports_a_measure_and_drills_through_the_hierarchy(qtbot):
    stores = {
        name: Store(name, name, "East", city=city, others={"district": district})
        for name, district, city in (
            ("A", "North", "Wuxi"),
            ("B", "North", "Suzhou"),
            ("C", "South", "Ningbo"),
        )
    }
    settings = MARGIN + '[dimensions.store]\nhierarchy = ["region", "District", "city"]\n'
    books = Books(business=business(settings), dimensions=Dimensions(stores))
    books.add(STORE_HOUR, [row("A", 100, cost=90), row("B", 10, 10, cost=5), row("C", 50, 11)])
    window = open_desk(qtbot, books, page="overview")
    window.board.query = replace(window.board.query, measure="margin")
    window.refresh()
    page = window.stage.page("overview")
    assert (page.hours.content.title, page.hours.content.plot.bars) == (
        "Gross margin by hour",
        ((9, 1000), (10, 5000)),
    )
    assert [(each.name, each.amount) for each in page.rankings[-1].content.rows] == [
        ("B", "50.0%"),
        ("A", "10.0%"),
        ("C", "–"),
    ]
    listed = tables_of(window.snapshot.for_visitors(), "stores")[-1].rows
    assert [each.get("=margin") for each in listed] == [0.5, 0.1, None]
    assert {each.get("=cost") for each in listed} == {"•••", None}

    window = open_desk(qtbot, books, page="regions")
    table = window.stage.page("regions").table
    for keys in (["East"], ["North", "South"]):
        assert list(table.list.rows.keys) == keys
        table.list.selected = keys[0]
        table.list.opened.emit()
    assert (list(table.list.rows.keys), window.snapshot.scope) == (
        ["Wuxi", "Suzhou"],
        Scope("East", where=(("district", "North"),)),
    )
    assert window.stage.page("regions").tiles.content[1].value == "13.6%"
    window.stage.page("regions").back.click()
    assert list(table.list.rows.keys) == ["North", "South"]
