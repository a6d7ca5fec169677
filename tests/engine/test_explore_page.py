"""Explore in a real window and as a report."""

import csv
import io
from dataclasses import replace
from datetime import date

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from app.boards.files import FileRequest, file_session
from datasource.local.view_file import read_view, view_to_bytes
from datasource.problem import Problem
from indicators.figures.pivot import Pivot
from indicators.model.query import Layout, Query
from tests.support.processes import report, salesdeck
from tests.support.random_chain import RandomChain, value_of
from tests.support.windows import Screen, choose, run_on_qt

WEEK = Query(day=date(2026, 11, 29), period="week", baseline="last_year")
OF_THE_WEEK = ("--page", "explore", "--period", "week", "--day", "2026-11-29", "--compare", "last-year")


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    chain = RandomChain(5, date(2026, 11, 30))
    chain.folder = tmp_path_factory.mktemp("chain")
    chain.write_files(chain.folder)
    return chain


def net_of(rows, keys):
    """To the cent. The rule of rounding after a conversion is the property test's."""
    return pytest.approx(value_of(rows, keys, "net"), abs=0.005)


def button(strip, text):
    return next(each for each in strip.buttons.values() if each.text().startswith(text))


def click_words(view, words):
    view.repaint()
    rect = next(each.rect for each in view.written() if each.shown.startswith(words))
    QTest.mouseClick(view, Qt.MouseButton.LeftButton, pos=rect.center().toPoint())


def test_the_mouse_alone_asks_unfolds_sorts_copies_and_opens_a_figure(qapp, chain):
    ours, _theirs = chain.sides(WEEK, alike=False)

    async def run(session):
        async with session.running():
            screen = Screen(session, page="explore")
            window, page = screen.window, screen.window.page("explore")

            async def shown(*dimensions):
                await screen.until(
                    lambda: (
                        (pivot := window.snapshot.detail(Pivot))
                        and pivot.layout.dimensions == dimensions
                        and window.snapshot.status.is_settled
                    )
                )
                return window.snapshot.detail(Pivot)

            await shown("region")
            button(page.questions, "Categories by week").click()
            await shown("category", "region", "week")
            choose(button(page.choices, "Week").menu(), "Weekday")
            await shown("category", "region", "weekday")
            assert len(page.grid.rows) == 4
            click_words(page.grid, "Category, Region")
            await screen.until(
                lambda: page.grid.content and page.grid.content.pivot.layout.sorted_by == "name"
            )
            click_words(page.grid, "C1")
            names = list(map(page.grid.content.words.row_name, page.grid.rows))
            assert names == ["C0", "C1", "R0", "R1", "R2", "C2", "C3"]
            page.copy()
            pasted = list(
                csv.DictReader(io.StringIO(QGuiApplication.clipboard().text()), dialect="excel-tab")
            )
            row = next(each for each in pasted if (each["Category"], each["Region"]) == ("C1", "R2"))
            expected = net_of(ours, {"category": "C1", "region": "R2"})
            assert float(row["Net sales"]) == expected
            click_words(page.grid, "R2")
            await screen.until(lambda: window.open_name == "trends" and float(screen.total or 0) == expected)
            window.close()

    run_on_qt(qapp, run(file_session(FileRequest([chain.folder], query=WEEK))))


def test_a_report_and_a_workbook_have_the_same_numbers(chain, tmp_path):
    ours, theirs = chain.sides(WEEK, alike=False)
    asked = (
        chain.folder,
        *OF_THE_WEEK,
        "--by",
        "brand",
        "--across",
        "format",
        "--measure",
        "net",
        "--measure",
        "margin",
    )
    rows = report(*asked)["explore"]["rows"]
    assert len(rows) == 6
    for row in rows:
        net, margin = row["values"].values()
        assert [float(net["value"]), float(net["baseline"])] == [
            net_of(each, row["keys"]) for each in (ours, theirs)
        ]
        assert float(margin["value"]) == pytest.approx(value_of(ours, row["keys"], "margin"), abs=1e-6)
    assert salesdeck("report", *asked, "--output", tmp_path / "a.xlsx").returncode == 0
    cells = [each for sheet in openpyxl.load_workbook(tmp_path / "a.xlsx") for each in sheet.values]
    assert net_of(ours, {"brand": "B1"}) in next(each for each in cells if each[0] == "B1")


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        (("--by", "colour"), "There is no dimension 'colour': there are region"),
        (("--by", "brand", "--across", "hour"), "only by whole days"),
        (("--by", "region", "--across", "region"), "names each dimension once"),
    ],
)
def test_what_cannot_be_answered_is_named(chain, asked, said):
    done = salesdeck("report", chain.folder, "--page", "explore", *asked)
    assert done.returncode
    assert said in " ".join(done.stderr.replace("│", " ").split())


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_visitor_sees_no_manager_and_no_number_from_the_store_list(chain, tmp_path, form):
    chain.stores.assign(manager="Wen Li", rent=987_650).to_csv(listed := tmp_path / "list.csv", index=False)
    asked = (
        chain.folder / "orders.csv",
        "--stores",
        listed,
        "--rates",
        chain.folder / "rates.csv",
        "--by",
        "manager",
        "--by",
        "rent",
        "--format",
        form,
    )
    shown, masked = (salesdeck("report", *asked, *more).stdout for more in ((), ("--visitor",)))
    assert [(each in shown, each in masked) for each in ("Wen Li", "987650")] == [(True, False)] * 2


def test_a_view_travels_as_a_file(chain, tmp_path):
    view, path = (
        replace(WEEK.narrowed("format", "Mall"), layout=Layout(("city",), top=3)),
        tmp_path / "a.salesdeck-view",
    )
    path.write_bytes(b"\xef\xbb\xbf" + view_to_bytes(view).replace(b"\n", b"\r\n"))
    assert read_view(path) == view
    total = report(chain.folder, "--view", path)["explore"]["total"]["net"]["value"]
    assert float(total) == net_of(next(chain.sides(view, alike=False)), {})
    path.write_bytes(view_to_bytes(view)[:90])
    with pytest.raises(Problem, match="is not a view"):
        read_view(path)
