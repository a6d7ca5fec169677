"""How Explore's table spells and colours its figures."""

from dataclasses import replace
from datetime import timedelta

import pytest

from indicators.model.contract import STORE_HOUR
from indicators.model.query import Layout
from indicators.snapshot.snapshot import State
from tests.support.books import DAY, Books
from tests.support.scenes import SIZES, Stand, with_pivot
from themes.appearance import Appearance
from themes.tokens import DARK
from widgets.content.plan import WallPlan
from widgets.content.tables.cells import as_tab_separated
from widgets.content.tables.registry import tables_of
from widgets.kit.canvas import Canvas
from widgets.kit.controls import Controls
from widgets.shell.window import BoardWindow


@pytest.fixture
def colours(qtbot, monkeypatch):
    def colours(measure, state=State.LIVE):
        """Of each text in a table of three stores, whose sales and refunds have doubled."""
        books, found, write = Books(), {}, Canvas.text
        rows = [
            {"hour": f"{day} 10:00", "store_id": store, "channel": "c", "sales": own, "refunds": own / 10}
            for day, share in ((DAY, 1), (DAY - timedelta(7), 0.5))
            for store, sales in {"A": 937.5, "B": 19_110, "C": 25_000}.items()
            for own in [sales * share]
        ]
        books.add(STORE_HOUR, rows)
        snapshot = with_pivot(books.snapshot(), Layout(("store",), measures=(measure,)))
        snapshot = replace(snapshot, status=replace(snapshot.status, state=state))
        window = BoardWindow(Controls(lambda: snapshot), Appearance(), WallPlan(), "explore", is_still=True)
        qtbot.addWidget(window)
        window.resize(1920, 1080)
        window.show()
        window.refresh()

        def note(canvas, box, text, colour, *more, **named):
            found[text] = colour
            return write(canvas, box, text, colour, *more, **named)

        with monkeypatch.context() as patch:
            patch.setattr(Canvas, "text", note)
            window.page("explore").grid.written()
        return found

    return colours


def test_a_column_has_one_unit(colours):
    assert {"¥0.94K", "¥19.11K", "¥45.05K"} <= colours("sales").keys()
    assert {"¥94", "¥1,911", "¥4,505"} <= colours("refunds").keys()


def test_a_rise_in_refunds_is_not_good_news(colours):
    assert [colours(each)["▲ 100.0%"] for each in ("sales", "refunds")] == [DARK.rise, DARK.label]


def test_a_stale_baseline_fades_with_the_figures(colours):
    found = colours("sales", State.STALE)
    assert found["¥12.50K"] == found["¥25.00K"] == DARK.faded_figure


@pytest.mark.parametrize("plan", [WallPlan(), None], ids=["wall", "desk"])
def test_only_a_desk_says_which_columns_are_in_view(qtbot, plan):
    window = Stand(Appearance(), plan).set("live", "explore", SIZES["1080p"])
    qtbot.addWidget(window)
    grid = window.page("explore").grid
    assert grid.along.maximum()
    assert any(each.shown.startswith("Columns") for each in grid.written()) is (plan is None)


@pytest.mark.parametrize("across", [None, "channel"])
def test_a_change_on_an_open_day_follows_from_the_amounts_beside_it(qtbot, across):
    books = Books()
    rows = [
        {"hour": f"{day} {hour}:00", "store_id": "A", "channel": "c", "sales": sales}
        for day, hour, sales in (
            (DAY, 10, 900),
            (DAY, 11, 400),
            (DAY - timedelta(7), 10, 1000),
            (DAY - timedelta(7), 11, 700),
        )
    ]
    books.add(STORE_HOUR, rows)
    books.now = books.instant(f"{DAY} 11:40")
    snapshot = with_pivot(books.snapshot(), Layout(("store",), across, ("sales",)))
    window = BoardWindow(Controls(lambda: snapshot), Appearance(), WallPlan(), "explore", is_still=True)
    qtbot.addWidget(window)
    window.resize(1920, 1080)
    window.show()
    window.refresh()
    shown = [each.shown for each in window.page("explore").grid.written()]
    line = shown[shown.index("A") + 1 : shown.index("All")]
    assert line[-3:] == (["¥1,300", "¥1,300", "▼ 10.0%"] if across else ["¥900", "¥1,000", "▼ 10.0%"])
    (table,) = tables_of(snapshot, "explore")
    assert "1300\t900\t1000\t-0.1" in as_tab_separated(table)
