from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt

from indicators.model.contract import STORE_HOUR, RouteName
from indicators.model.dimensions import Dimensions, Scope, Store
from indicators.snapshot.snapshot import State
from tests.support.books import DAY, Books
from tests.support.chains import Chain
from tests.support.desks import open_desk
from tests.support.windows import choose
from widgets.content.wording import Wording
from widgets.shell.notifier import Notifier


def troubled(**more):
    stores = [
        Store("5", "Suzhou <b>& Co", "South", city="Suzhou", manager="Duty manager", phone="+86 512 0000")
    ]
    return Chain(stores=stores, **more).trade(lambda store, hour: {3: 0.3, 5: hour < 15}.get(store, 1))


def cells(window, key):
    rows = window.page("stores").table.list.rows
    return [rows.at(place).cells[key] for place in range(len(rows.keys))]


def select(window, name):
    table = window.page("stores").table.list
    table.reveal(table.rows.keys[cells(window, "name").index(name)])
    window.refresh()
    return window.page("stores")


def put_sales(books, amount_of):
    rows = [
        {"hour": f"{DAY} 10:00", "store_id": each, "channel": "c", "sales": amount_of(each), "orders": each}
        for each in range(5000)
    ]
    books.add(STORE_HOUR, rows)
    books.now += 200


@pytest.fixture
def five_thousand():
    books = Books(
        dimensions=Dimensions({str(each): Store(str(each), f"Store {each}", "East") for each in range(5000)})
    )
    put_sales(books, lambda store: store)
    return books


def test_scroll_sort_filter_and_selection_outlast_updates_and_a_failover(qtbot, five_thousand):
    window = open_desk(qtbot, five_thousand)
    table = window.page("stores").table
    choose(window.stage.menus.region, "East")
    qtbot.keyClicks(table.search, "store 1")
    choose(table.sort.menu(), "Sales")
    for _ in range(40):
        qtbot.keyClick(table.list, Qt.Key.Key_Down)
    chosen = window.page("stores").detail.content.name
    scrolled = table.list.verticalScrollBar().value()
    before = cells(window, "name")
    assert (len(before), chosen, scrolled > 0) == (
        sum("1" in str(each) for each in range(5000)),
        before[40],
        True,
    )

    put_sales(five_thousand, lambda store: 9000 - store)
    five_thousand.add(
        STORE_HOUR, [{"hour": f"{DAY} 11:00", "store_id": "store 1x", "channel": "c", "sales": 1}]
    )
    window.board.status = {"route": RouteName.STANDBY}
    window.refresh()
    assert cells(window, "name") == before[::-1]
    assert (window.page("stores").detail.content.name, table.list.verticalScrollBar().value()) == (
        chosen,
        scrolled,
    )
    assert cells(window, "name")[table.list.currentIndex().row()] == chosen
    assert (table.search.text(), window.snapshot.scope) == ("store 1", Scope("East"))


def test_only_the_rows_in_view_are_worked_out_and_a_held_order_keeps_its_figures_live(qtbot, five_thousand):
    window = open_desk(qtbot, five_thousand)
    table = window.page("stores").table
    table.hold.click()
    put_sales(five_thousand, lambda store: 9000 - store)
    window.refresh()
    window.repaint()
    assert len(table.list.rows._described) < 20
    assert [table.list.rows.at(0).cells[key] for key in ("name", "rank", "amount")] == [
        "Store 4999",
        "5,000",
        "¥4,001",
    ]
    table.hold.click()
    assert table.list.rows.at(0).cells["name"] == "Store 0"


def test_a_heading_sorts_and_a_second_click_turns_it_round(qtbot):
    window = open_desk(qtbot, troubled())
    table = window.page("stores").table
    start = next(start for column, (start, _) in table.list.columns.items() if column.key == "name")
    heading = QPoint(table.list.x() + round((start + 20) * table.look.scale), table.list.y() - 10)
    for is_reversed in (False, True):
        qtbot.mouseClick(table, Qt.MouseButton.LeftButton, pos=heading)
        assert cells(window, "name") == sorted(cells(window, "name"), reverse=is_reversed)


def test_a_manager_handles_snoozes_and_watches_and_finds_it_all_again(qtbot, tmp_path):
    chain, records = troubled(), tmp_path / "desk.sqlite"
    window = open_desk(qtbot, chain, records)
    assert set(cells(window, "name")[:2]) == {"Store 3", "Suzhou <b>& Co"}
    page = select(window, "Suzhou <b>& Co")
    assert page.detail.content.about[1] == "Duty manager · +86 512 0000"
    assert page.detail.content.callout[0] == "■ No sale since 15:00"
    qtbot.keyClicks(page.follow_up.note, "Power cut")
    assert select(window, "Store 3").follow_up.note.text() == ""
    page.follow_up.snooze.click()
    page.follow_up.watch.click()
    select(window, "Suzhou <b>& Co").follow_up.handle.click()
    choose(window.stage.menus.channel, "Stores")

    again = open_desk(qtbot, chain, records)
    assert again.snapshot.scope == Scope(channel="store")
    callout = select(again, "Suzhou <b>& Co").detail.content.callout
    assert ("on this computer only" in callout[0], callout[1].endswith("20:00: Power cut")) == (True, True)
    again.page("stores").table.watched.click()
    assert (cells(again, "name"), cells(again, "state")) == (["Store 3"], ["Snoozed to 21:00"])
    chain.trade(lambda store, hour: {3: 0.3, 5: 0}.get(store, 1), hours=range(20, 22))
    again.refresh()
    assert cells(again, "state")[0].endswith("of expected")
    assert open_desk(qtbot, chain, records, is_wall=True, size=(1920, 1080)).snapshot.scope == Scope()


def test_a_handled_store_that_then_falls_silent_needs_another_call(qtbot):
    chain = troubled(hourly=40)
    window = open_desk(qtbot, chain)
    select(window, "Store 3").follow_up.handle.click()
    assert cells(window, "state")[1].startswith("✓ Handled")
    chain.trade(lambda store, hour: store not in (3, 5), hours=range(20, 22))
    window.refresh()
    assert select(window, "Store 3").detail.content.callout[0] == "■ No sale since 20:00"


def test_it_says_what_changed_while_it_was_offline(qtbot, tmp_path):
    chain, records = troubled(hourly=40), tmp_path / "desk.sqlite"
    before = open_desk(qtbot, chain, records)
    total = before.snapshot.figures.headline.amount
    before.close()
    chain.trade(lambda store, hour: {9: 0, 3: 4.5, 5: 0}.get(store, 1), hours=range(20, 22))
    window = open_desk(qtbot, chain, records)
    page, sold = window.page("stores"), window.snapshot.figures.headline.amount - total
    assert (
        page.catch_up.content
        == f"While offline, 20:00–22:00 · ¥{sold / 1e7:.2f}K sold · 1 new flag · 1 cleared"
    )
    page.catch_up.show_them.click()
    assert dict(zip(cells(window, "name"), cells(window, "state"), strict=True)) == {
        "Store 9": "■ No sale since 20:00",
        "Store 3": "Flag cleared",
    }
    page.catch_up.dismiss.click()
    assert (page.catch_up.isVisible(), len(cells(window, "name"))) == (False, 70)


def test_each_new_flag_is_notified_once_and_none_while_stale():
    chain, told = troubled(hourly=40), []
    notifier = Notifier(lambda title, text: told.append((title, text.partition(" · ")[0])))

    def look(**status):
        snapshot = chain.snapshot()
        notifier.present(replace(snapshot, status=replace(snapshot.status, **status)), Wording(snapshot))

    look()
    chain.trade(lambda store, hour: {3: 0.3, 5: 0, 9: 0}.get(store, 1), hours=range(20, 21))
    look(state=State.STALE)
    assert told == []
    look()
    look()
    assert told == [("1 new flag", "Store 9: No sale since 20:00")]


def test_a_region_opens_on_its_cities_and_a_city_or_a_dot_on_its_stores(qtbot):
    places = {"0": ("Ningbo", 29.9, 121.5), "3": ("Ningbo", 29.8, 121.6), "6": ("Hefei", 31.8, 117.2)}
    stores = [
        Store(key, f"Store {key}", "East", city=city, latitude=north, longitude=east)
        for key, (city, north, east) in places.items()
    ]
    window = open_desk(qtbot, Chain(stores=stores).trade(), page="regions")
    regions = window.page("regions")
    assert set(regions.table.list.rows.keys) == {"East", "North", "South", "Online"}
    for name in ("East", "Ningbo"):
        regions.table.list.reveal(name)
        qtbot.keyClick(regions.table.list, Qt.Key.Key_Return)
    assert window.snapshot.scope == Scope("East", where=(("city", "Ningbo"),))
    assert sorted(cells(window, "name")) == ["Store 0", "Store 3"]

    window.stage.trail.back.click()
    spots = [
        QPoint(x, y) for x in range(0, regions.map.width(), 8) for y in range(0, regions.map.height(), 8)
    ]
    furthest_west = next(spot for spot in spots if regions.map.link_at(spot.toPointF()))
    assert furthest_west.y() < regions.map.height() / 2
    qtbot.mouseClick(regions.map, Qt.MouseButton.LeftButton, pos=furthest_west)
    assert (window.open_name, window.snapshot.scope.store) == ("store", "6")
