import gc
import time
from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QDialog

from indicators.model.contract import STORE_HOUR
from indicators.model.dimensions import Dimensions, Scope, TargetKey
from tests.support.books import DAY, Books
from tests.support.chains import Chain
from tests.support.desks import open_desk
from tests.support.scenes import Stand
from tests.support.windows import choose
from themes.appearance import Appearance
from widgets.content.plan import WallPlan
from widgets.content.tables.registry import pages
from widgets.kit.view import page_of
from widgets.pages.overview.hours import HoursPanel
from widgets.shell.wall_keeper import WallKeeper


class Time:
    """The monotonic clock, moved by hand."""

    def __init__(self, monkeypatch):
        # Whole seconds add up exactly.
        self.now = float(int(time.monotonic()) + 1)
        monkeypatch.setattr(time, "monotonic", lambda: self.now)


@pytest.fixture
def wall(qtbot, monkeypatch):
    def wall(books, plan=None, appearance=None):
        window = open_desk(
            qtbot,
            books,
            page=None,
            is_wall=True,
            size=(1920, 1080),
            plan=plan or WallPlan(),
            appearance=appearance,
        )
        # These books have no route to count what arrives in them.
        window._controls = replace(window._controls, arrivals=None)
        clock = Time(monkeypatch)
        window.keeper = WallKeeper(window.keeper.plan, lambda: clock.now)

        def wait(seconds):
            clock.now += seconds
            window._tick()
            while window._next_turn.isActive():
                qtbot.wait(1)

        window.wait = wait
        return window

    return wall


def sell(books, **sales):
    books.add(
        STORE_HOUR,
        [
            {"hour": f"{DAY} 10:00", "store_id": store, "channel": "c", "sales": amount}
            for store, amount in sales.items()
        ],
    )
    return books


def shown(panel):
    return [each.shown for each in panel.written()]


def test_pages_rotate_until_someone_touches_the_wall_and_it_returns_when_they_leave(wall, qtbot):
    window, seen = wall(Chain().trade(), WallPlan(("pace", "stores", "regions"))), []
    for _ in range(4):
        window.wait(30)
        seen.append(window.open_name)
    assert (seen, window.cursor().shape()) == (
        ["stores", "regions", "pace", "stores"],
        Qt.CursorShape.BlankCursor,
    )
    qtbot.mouseClick(window.windowHandle(), Qt.MouseButton.LeftButton, pos=QPoint(5, 5))
    choose(window.stage.menus.region, "East")
    window.wait(1)
    assert window.cursor().shape() == Qt.CursorShape.ArrowCursor
    window.wait(118)
    assert (window.open_name, window.snapshot.scope) == ("stores", Scope("East"))
    window.wait(2)
    assert (window.open_name, window.snapshot.scope) == ("pace", Scope())


def test_the_picture_creeps_and_dims_at_night(wall):
    books = sell(Books("2026-11-11 20:00"), A=5)
    window, places = wall(books), set()
    for _ in range(12):
        window.wait(90)
        places.add(window.stage.pos().toTuple())
    assert (len(places), max(abs(each) for place in places for each in place)) == (12, 8)

    def brightness():
        window.wait(1)
        return QColor(window.page("overview").total.look.theme.label).lightness()

    by_day, books.now = brightness(), books.instant("2026-11-12 03:00")
    assert brightness() == pytest.approx(by_day * 0.55, abs=2)
    window.keeper.touch()
    assert brightness() == by_day


def test_hours_of_rotation_and_new_settings_leave_object_counts_level(wall):
    window = wall(Chain().trade(), WallPlan(tuple(pages())))

    def count_after(turns):
        window.rewire(window._controls, Appearance(), window.keeper.plan)
        for _ in range(turns):
            window.keeper._turned -= 30
            window.wait(0)
            window.repaint()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        return (
            len(window.findChildren(QObject)),
            len(window.findChildren(QTimer)),
            len(QApplication.allWidgets()),
        )

    assert count_after(len(pages())) == count_after(60)
    assert not window.findChildren(QDialog)


@pytest.mark.parametrize("step", ["describe", "draw"])
def test_a_fault_in_one_panel_is_logged_once_and_shown_there_while_the_rest_run(
    wall, monkeypatch, caplog, step
):
    books = sell(Books(), A=5)
    window = wall(books)
    page = window.page("overview")
    with monkeypatch.context() as patch:
        patch.setattr(HoursPanel, step, lambda *_: 1 / 0)
        for amount in (6, 7):
            sell(books, A=amount)
            window.wait(1)
            window.repaint()
        assert (page.total.content.amount, page.hours.isVisible()) == ("¥7.00", True)
        assert shown(page.hours) == ["This panel has a fault. The log has the details."]
        assert not page.hours._chart.widget.isVisible()
    assert [each.exc_info[0] for each in caplog.records] == [ZeroDivisionError]
    window.wait(1)
    assert (shown(page.hours), page.hours._chart.widget.isVisible()) == (["Sales by hour"], True)


@pytest.mark.parametrize(("has_motion", "is_catching_up"), [(True, False), (False, False), (True, True)])
def test_the_total_rolls_up_and_is_never_above_the_truth(wall, has_motion, is_catching_up):
    books, seen = sell(Books(), A=5000), set()
    window = wall(books, appearance=Appearance(motion=has_motion))
    window.board.status = {"is_catching_up": is_catching_up}
    for truth in (9000, 20_000, 7000, 7001):
        sell(books, A=truth)
        for _ in range(4 if truth > 7001 else 8):
            window.wait(0.06)
            figure = int(
                next(each for each in shown(window.page("overview").total) if "¥" in each)[1:].replace(
                    ",", ""
                )
            )
            assert figure <= truth
            seen.add(figure)
    assert (figure, len(seen) > 6) == (7001, has_motion and not is_catching_up)


def test_ranks_slide_and_a_long_ranking_pages_through(wall):
    books = sell(Books(), **{f"S{each}": 100 - each for each in range(40)})
    window = wall(books)
    ranking = window.page("overview").rankings[2]

    def height_of(name):
        return next((each.rect.y() for each in ranking.written() if each.shown == name), None)

    first, second = height_of("S0"), height_of("S1")
    sell(books, S1=500)
    window.wait(0)
    window.wait(0.1)
    assert first < height_of("S1") < second
    window.wait(1)
    assert (height_of("S1"), height_of("S25")) == (first, None)
    window.wait(8)
    assert (height_of("S1"), height_of("S25") is None) == (None, False)


@pytest.mark.parametrize(
    ("count", "pages"),
    [(0, ["", "", ""]), (3, ["abc"] * 3), (5, ["abcd", "bcde", "abcd"]), (9, ["abcd", "efgh", "fghi"])],
)
def test_the_last_page_of_a_list_is_full(count, pages):
    assert ["".join("abcdefghi"[each] for each in page_of(count, 4, turn)) for turn in range(3)] == pages


def test_reaching_target_has_one_brief_moment(wall):
    books, cheers = sell(Books(dimensions=Dimensions(targets={TargetKey(DAY): 1_000_000})), A=99.99), []
    window = wall(books)
    for amount, seconds in ((99.99, 1), (100, 1), (101, 5), (102, 6), (99, 1), (103, 1)):
        sell(books, A=amount)
        window.wait(seconds)
        cheers.append("✓ Target of ¥100 reached" in shown(window.page("overview").total))
    assert cheers == [False, True, True, False, False, False]


def test_a_page_whose_chosen_panels_have_no_figures_says_so(wall):
    window = wall(sell(Books(), A=5), WallPlan(panels={"overview": ("members",)}))
    assert shown(window.page("overview").placeholder)[0] == "Nothing to show here"


@pytest.mark.parametrize(("scene", "start"), [("live", "Heading for ¥"), ("stale", "Projection paused")])
def test_only_live_figures_are_said_to_be_heading_somewhere(qtbot, scene, start):
    window = Stand(Appearance(), WallPlan()).set(scene, "overview", (1920, 1080))
    qtbot.addWidget(window)
    assert window.page("overview").total.content.heading_for.startswith(start)
