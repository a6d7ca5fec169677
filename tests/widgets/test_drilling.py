from datetime import timedelta
from functools import cache

from PySide6.QtCore import QPoint, Qt

from indicators.model.contract import STORE_HOUR
from indicators.model.dimensions import Dimensions, Store
from tests.support.books import DAY, Books
from tests.support.desks import open_desk
from tests.support.windows import actions_of, choose

CITIES = ("Hull", "York", "Bath", "Ely")


@cache
def slump():
    """Twelve stores sell 1,000 a day, and those of Hull have sold 600 since 30 October."""
    stores = {
        str(each): Store(str(each), f"Store {each}", ("North", "South")[each % 4 // 2], city=CITIES[each % 4])
        for each in range(12)
    }
    books = Books("2026-11-11 20:00", dimensions=Dimensions(stores))
    rows = [
        {
            "hour": f"{DAY - timedelta(back)} 12:00",
            "store_id": store,
            "channel": "c",
            "sales": 100 * orders,
            "orders": orders,
        }
        for back in range(80)
        for store in range(12)
        for orders in [6 if back <= 12 and not store % 4 else 10]
    ]
    books.add(STORE_HOUR, rows)
    return books


def click_words(qtbot, view, words):
    view.repaint()
    rect = next(each.rect for each in view.written() if each.shown.startswith(words))
    qtbot.mouseClick(
        view.viewport() if hasattr(view, "viewport") else view,
        Qt.MouseButton.LeftButton,
        pos=rect.center().toPoint(),
    )


def crumbs(window):
    return [each.text().split("  ")[0] for each in window.stage.trail.crumbs]


def test_the_mouse_alone_leads_from_the_month_to_a_store_and_back(qtbot, tmp_path):
    window = open_desk(qtbot, slump(), tmp_path / "desk", page="trends")
    choose(window.stage.menus.period, "Month to date")
    trends = window.page("trends")
    assert trends.why.content.title == "Why it is ¥13.20K behind last month"
    assert (
        trends.why.content.sentence
        == "Hull fell ¥13.20K while most others held level. Fewer orders since Fri 30 Oct."
    )
    click_words(qtbot, trends.why, "Hull, 3 stores")
    assert (crumbs(window), window.snapshot.figures.headline.amount) == (
        ["All stores", "Hull"],
        11 * 1800 * 10_000,
    )
    click_words(qtbot, trends.slipping.list, "Store 4")
    own = window.page("store")
    assert (window.open_name, crumbs(window)) == ("store", ["All stores", "Hull", "Store 4"])
    assert own.weeks.content.plot.markers[0][1] == "weak since Fri 30 Oct"
    own.follow_up.log.click()
    assert window.snapshot.desk.needs_call("4", window.snapshot.figures.stores.flags[4])
    own.follow_up.note.setText("<b>Roadworks</b>")
    own.follow_up.handle.click()
    assert [each["name"] for each in own.calls.table.rows] == ["✓ · <b>Roadworks</b>", "Called"]
    [each for each in actions_of(window.stage.menus.filter) if each.text() == "Store 0"][-1].trigger()
    assert [(each["name"], each["amount"]) for each in own.beside.table.rows] == [
        ("Hull · Store 4", 66 * 10**6),
        ("Store 0", 66 * 10**6),
    ]
    for _ in range(3):
        window.stage.trail.back.click()
    assert (window.open_name, crumbs(window), window.snapshot.query.period) == (
        "trends",
        ["All stores"],
        "month",
    )
    chart = trends.days
    point = next(
        each
        for x in range(chart.width())
        if chart.link_at((each := QPoint(x, chart.height() // 2)).toPointF()) == ("day", "2026-11-03")
    )
    qtbot.mouseClick(chart, Qt.MouseButton.LeftButton, pos=point)
    assert (str(window.snapshot.day), window.snapshot.figures.headline.amount) == (
        "2026-11-03",
        10_800 * 10_000,
    )
