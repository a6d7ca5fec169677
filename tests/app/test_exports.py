import asyncio
import csv
import io
from decimal import Decimal

import openpyxl
import pypdf
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog

import widgets.kit.page
from app.export.saving import spreadsheet
from app.export.spreadsheets import as_csv, as_xlsx
from app.report.as_text import as_text
from tests.support.books import Books
from tests.support.chains import Chain
from tests.support.desks import open_desk
from tests.support.processes import salesdeck
from tests.support.windows import choose, run_on_qt
from widgets.content.table import Column, Table, spell
from widgets.content.tables import registry
from widgets.content.wording import Wording

SALES = {
    "=SUM(A1)": "5.5",
    "+86": "4",
    "-north": "3",
    "@home": "2",
    "宁波天一": "1234567.891",
    "007": "-12.5",
}


@pytest.fixture
def orders(tmp_path):
    path = tmp_path / "orders.csv"
    lines = "".join(f"2026-03-14 10:10,{store},East,{amount}\n" for store, amount in SALES.items())
    path.write_text(f"time,store,region,amount\n{lines}2026-03-14 10:10,Elsewhere,West,9\n", encoding="utf-8")
    return path


def exported(orders, name, *arguments):
    done = salesdeck(
        "report",
        orders,
        "--region",
        "East",
        "--output",
        orders.with_name(name),
        *arguments,
        env={"DISPLAY": None},
    )
    assert done.returncode == 0, done.stderr
    return orders.with_name(name)


def test_csv_opens_in_excel_with_text_as_text_and_numbers_as_numbers(orders):
    data = exported(orders, "out.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    guarded = {f"'{name}" if name[0] in "=+-@" else name: amount for name, amount in SALES.items()}
    assert {row["Name"]: row["Net sales"] for row in rows if row["Table"] == "Stores"} == guarded
    assert Decimal(rows[0]["Net sales"]) == sum(map(Decimal, SALES.values()))
    assert {(row["As of"], row["Route"], row["Filter"]) for row in rows} == {
        ("2026-03-15T00:00:00", "File", "East")
    }


def test_xlsx_has_typed_cells_and_no_formulas(orders):
    sheet = openpyxl.load_workbook(exported(orders, "out.xlsx", "--page", "stores"))["Stores"]
    rows = list(sheet.iter_rows())
    top = next(place for place, row in enumerate(rows) if row[0].value == "Rank")
    name, amount = ([cell.value for cell in rows[top]].index(each) for each in ("Name", "Net sales"))
    assert {row[name].value: row[amount].value for row in rows[top + 1 :]} == {
        each: float(value) for each, value in SALES.items()
    }
    assert {(row[name].data_type, row[amount].data_type) for row in rows[top + 1 :]} == {("s", "n")}
    assert {"Route: File", "Filter: East", "As of: 2026-03-15T00:00:00"} <= {
        row[0].value for row in rows[:top]
    }


def test_png_and_pdf_need_no_display_and_the_pdf_lists_every_store_under_its_stamp(orders):
    image = QImage(str(exported(orders, "out.png", "--page", "regions")))
    assert len({image.pixel(x, image.height() - 20) for x in range(image.width())}) > 3
    pages = [
        " ".join(page.extract_text().split())
        for page in pypdf.PdfReader(exported(orders, "out.pdf", "--page", "stores")).pages
    ]
    assert all("Route: File" in page and "Filter: East" in page for page in pages)
    assert all(text in pages[1] for text in ("=SUM(A1)", "1,234,567.89", "007"))


def test_a_binary_format_needs_a_file_and_a_failed_write_leaves_nothing(orders):
    assert "--output" in salesdeck("report", orders, "--format", "xlsx").stderr
    done = salesdeck("report", orders, "--output", orders.parent / "missing" / "out.csv")
    assert (done.returncode, "Cannot write" in done.stderr, list(orders.parent.iterdir())) == (
        1,
        True,
        [orders],
    )


@pytest.mark.parametrize("page", ["overview", "pace", "stores", "regions"])
def test_the_window_exports_what_it_shows(qapp, qtbot, tmp_path, page):
    window = open_desk(qtbot, Chain().trade(), page=page)
    choose(window.stage.menus.region, "East")
    window.refresh()
    if page == "stores":
        window.page(page).table.search.setText("store 3")
        window.page(page).table.sort_by(Column("name", ""))

    async def save():
        for suffix in ("csv", "xlsx", "png", "pdf"):
            choose(window.stage.bar.export.menu(), "This page…")
            dialog = next(each for each in window.findChildren(QFileDialog) if each.isVisible())
            dialog.fileSelected.emit(str(tmp_path / f"out.{suffix}"))
            dialog.reject()
            await asyncio.gather(*window.stage.desk_actions._running)

    run_on_qt(qapp, save())
    assert [(tmp_path / f"out.{each}").read_bytes()[:4] for each in ("xlsx", "png", "pdf")] == [
        b"PK\x03\x04",
        b"\x89PNG",
        b"%PDF",
    ]
    rows = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig"))))
    assert (rows[0]["As of"], rows[0]["Route"]) == ("2026-11-11T20:00:00+08:00", "Kafka")
    if page == "stores":
        assert ([row["Id"] for row in rows], rows[0]["Filter"]) == (
            ["3", "30", "33", "36", "39"],
            "East · search: store 3",
        )
    else:
        assert Decimal(rows[0]["Sales"]) * 10_000 == window.snapshot.figures.headline.amount


def test_hours_and_units_on_paper_are_not_shares():
    formats = Wording(Books().snapshot()).formats
    assert [spell(*each, formats, is_exact=True) for each in ((245_000, "units"), (0.245, "share"))] == [
        "24.50",
        "24.5%",
    ]


def test_a_sites_own_words_stay_text_as_headings():
    tables = [Table.of("t", "[a/b] " + "x" * 40, [Column("cost", "=cost", "count")], [{"cost": 1}])]
    assert "'=cost" in as_csv(tables, {}).decode()
    assert openpyxl.load_workbook(io.BytesIO(as_xlsx(tables, {}))).active["A2"].data_type == "s"


def test_a_panel_named_only_in_the_registry_is_on_the_wall_and_in_text_and_exports(qtbot, monkeypatch):
    def best(wording):
        columns = [
            Column("name", "Who"),
            Column("takings", "Takings", "a new kind of amount"),
            Column("n", "N", "count"),
        ]
        return Table.of("best", "Best of all", columns, [{"name": "Ningbo", "takings": 4321, "n": 7}])

    known = registry.pages()
    known["overview"].panels["best"] = registry.PanelSpec("Best of all", best)
    for module in (registry, widgets.kit.page):
        monkeypatch.setattr(module, "pages", lambda: known)
    window = open_desk(qtbot, Chain().trade(), page="overview", is_wall=True, size=(1920, 1080))
    panel = next(each for each in window.page("overview").views if each.accessibleName() == "Best of all")
    assert (panel.isVisible(), [each.shown for each in panel.list.written()]) == (
        True,
        ["Ningbo", "4,321", "7"],
    )
    assert "Best of all\n  Who     Takings  N\n  Ningbo    4,321  7" in as_text(window.snapshot, "overview")
    assert b"4321" in spreadsheet("csv", window.snapshot, "overview", "").splitlines()[-1].replace(b".", b"")
    assert "Ningbo      •••  7" in as_text(window.snapshot.for_visitors(), "overview")


def test_a_list_on_screen_masks_contacts_and_any_new_kind_of_cell_for_visitors():
    formats = Wording(Books().snapshot().for_visitors()).formats
    cells = (("Wen Li", "contact"), (4321, "a new kind of amount"), (4321, "money"), (4321, "count"))
    assert [spell(*each, formats) for each in cells] == ["•••", "•••", "¥•••", "4,321"]
