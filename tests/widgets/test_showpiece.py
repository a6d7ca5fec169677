from dataclasses import replace
from datetime import timedelta

import pytest
from PySide6.QtCore import QTimer

from indicators.model.contract import CHANNEL_MINUTE, STORE_HOUR
from indicators.model.dimensions import Dimensions, Store, TargetKey
from indicators.model.doubts import Doubt, Reason
from indicators.snapshot.snapshot import State
from tests.support.books import DAY, Books
from tests.support.desks import open_desk
from tests.support.scenes import CONTROL
from themes.appearance import Appearance
from themes.land import NO_LAND
from widgets.content.plan import WallPlan

CITIES = ("Berlin", "Warsaw", "Lisbon")


def steady_chain(cities=CITIES):
    """Last week it sold 8 a minute all day. Today it sells 10, and by 15:00 has 9,000 of its 12,000."""
    stores = {each: Store(each, f"Shop {each}", city=each if cities else None) for each in CITIES}
    books = Books(f"{DAY} 15:00", dimensions=Dimensions(stores, targets={TargetKey(DAY): 12_000 * 10**4}))
    for day, hours, rate in ((DAY - timedelta(weeks=1), 24, 8), (DAY, 15, 10)):
        for hour in range(hours):
            minutes = [
                {"minute": f"{day} {hour:02}:{each:02}", "channel": "c", "sales": rate} for each in range(60)
            ]
            books.add(CHANNEL_MINUTE, minutes)
            row = {"hour": f"{day} {hour:02}:00", "channel": "c", "sales": rate * 20, "orders": 5}
            books.add(STORE_HOUR, [row | {"store_id": each} for each in CITIES])
    return books


def sell(window, amount, orders=1, store="Warsaw"):
    """All that the store has sold since 15:00."""
    books = window.board.books
    books.now += 4000
    books.add(CHANNEL_MINUTE, [{"minute": f"{DAY} 15:00", "channel": "c", "sales": amount}])
    row = {"hour": f"{DAY} 15:00", "store_id": store, "channel": "c", "sales": amount, "orders": orders}
    books.add(STORE_HOUR, [row])
    window.refresh()


@pytest.fixture
def show(qtbot):
    def show(books=None, **looks):
        window = open_desk(
            qtbot,
            books or steady_chain(),
            page=None,
            is_wall=True,
            size=(1920, 1080),
            plan=WallPlan(("showpiece",)),
            appearance=Appearance(**looks),
        )
        return window, window.page("showpiece")

    return show


def is_moving(page):
    return any(each.isActive() for each in page.findChildren(QTimer))


def shown(panel):
    return [each.shown for each in panel.written()]


def test_milestones_have_their_times_against_the_baselines_and_the_target_its_likely_one(show):
    window, page = show()
    stops = {each.name: each.remarks for each in page.rail.content.stops}
    # 2,500 is reached in the 250th minute today, and was in the 313th last week.
    assert stops["¥2.5K"][0] == "04:09 · 63 min sooner than last week"
    assert stops["¥7.5K"][0] == "12:29 · 3 h sooner than last week"
    # 3,000 more take five hours at today's pace, and a little longer as a lead fades.
    assert "at about 20:00" <= stops["Target ¥12K"][0] <= "at about 20:15"
    assert shown(window.stage.header)[:2] == ["9:00:00", "Day ends in"]


def test_only_the_city_that_took_an_order_ripples(show):
    window, page = show()
    window.refresh()
    assert page.map.ripples == {}
    sell(window, 40)
    assert [page.map.content.ground.names[each] for each in page.map.ripples] == ["Warsaw"]


@pytest.mark.parametrize(
    ("status", "said"),
    [
        ({"state": State.STALE}, "Not live"),
        ({"doubts": (Doubt(Reason.OVER, 0, 10**7, CONTROL),)}, "in doubt"),
    ],
)
def test_stale_or_in_doubt_it_is_still_and_says_so(show, qtbot, status, said):
    window, page = show()
    sell(window, 40)
    assert is_moving(page)
    window.board.status = status
    sell(window, 4000, 9)
    assert said in " ".join(shown(page.total))
    assert "¥13,000" in shown(page.total)
    assert (page.map.ripples, page.watch.moment) == ({}, None)
    qtbot.waitUntil(lambda: not is_moving(page), timeout=1000)


def test_a_milestone_and_then_the_target_each_get_one_moment(show):
    window, page = show()
    sell(window, 999)
    assert page.watch.moment is None
    sell(window, 1000)
    assert shown(page.map)[:2] == ["Milestone passed", "¥10K"]
    sell(window, 900)
    sell(window, 1100)
    assert page.watch.moment is None
    sell(window, 3000)
    assert shown(page.map)[:2] == ["Target reached", "¥12K"]
    page.watch.moment = replace(page.watch.moment, began=page.watch.moment.began - 11)
    window.refresh()
    assert "Warsaw" in shown(page.map)


def test_with_motion_off_nothing_asks_for_frames(show):
    window, page = show(motion=False)
    sell(window, 3000)
    assert shown(page.map)[0] == "Target reached"
    assert not is_moving(page)


def test_visitors_get_orders_and_shares_of_the_target(show):
    _window, page = show(visitor=True)
    assert shown(page.total)[:2] == ["Orders", "225"]
    assert [each.name for each in page.rail.content.stops] == ["25%", "50%", "75%", "Target"]
    assert set(shown(page.map)) == set(CITIES)


def test_with_no_places_the_hours_are_the_centrepiece(show):
    window, page = show(steady_chain(cities=()))
    assert (page.map.isVisible(), page.skyline.isVisible()) == (False, True)
    sell(window, 300)
    assert page.skyline.content.heights[14:17] == (1, 0.5, 0)
    assert list(page.skyline.ripples) == [15]


def test_the_land_is_a_setting(show):
    assert show()[1].map.grab().toImage() != show(land=NO_LAND)[1].map.grab().toImage()
