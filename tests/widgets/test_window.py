import time
from dataclasses import replace
from datetime import timedelta

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QImage

from app.runtime.controls import stale_on_fault
from indicators.model.contract import STORE_HOUR, TOTAL_DAY, RouteName
from indicators.model.dimensions import Channel, Dimensions, Group
from indicators.model.doubts import Checked, Doubt, Reason, Witness
from indicators.model.query import Query
from indicators.snapshot.snapshot import ChannelDelay, Snapshot, State, Status
from tests.support.books import DAY, Books
from tests.support.windows import actions_of
from themes.appearance import Appearance
from themes.typeface import BOLD, font
from widgets.content.plan import WallPlan
from widgets.kit.controls import Controls
from widgets.shell.window import BoardWindow

CHANNELS = {
    f"c{number}": Channel(f"c{number}", f"R&D <b>{number}</b>", Group.ONLINE if number < 6 else Group.OFFLINE)
    for number in range(10)
}


def live(books):
    return Snapshot(
        books.business,
        DAY,
        Query(),
        Status(State.LIVE, books.now, RouteName.STREAM, books.now),
        books.figures(),
    )


@pytest.fixture
def shown():
    books = Books(dimensions=Dimensions(channels=CHANNELS))
    books.add(
        STORE_HOUR,
        [
            {"hour": "2026-11-11 10:00", "store_id": each, "channel": each, "sales": 28_888_888}
            for each in CHANNELS
        ],
    )
    return [live(books)]


@pytest.fixture
def open_board(qtbot, shown):
    def open_board(is_wall=True):
        window = BoardWindow(
            Controls(lambda: shown[0], lambda scope: None, lambda link: None),
            Appearance(),
            WallPlan() if is_wall else None,
        )
        qtbot.addWidget(window)
        window.resize(1920, 1080)
        with qtbot.waitExposed(window):
            window.show()
        return window

    return open_board


def with_status(snapshot, **changes):
    return replace(snapshot, status=replace(snapshot.status, **changes))


def test_stale_figures_change_their_own_look_even_in_greyscale(open_board, shown):
    def brightest():
        image = (
            window.page("overview").total.grab().toImage().convertToFormat(QImage.Format.Format_Grayscale8)
        )
        return max(QColor(image.pixel(x, 160)).red() for x in range(800))

    window = open_board()
    before = brightest()
    shown[0] = with_status(shown[0], state=State.STALE, now=shown[0].status.now + 250_000)
    window.refresh()
    assert brightest() < before * 0.6
    assert window.page("overview").total.content.amount == "¥288,888,880"
    assert window.page("overview").total.content.caveat == ("4 min old", True)
    assert window.stage.header.content.freshness == "Not live · Kafka figures as of 20:24"


def test_a_total_in_doubt_fades_as_a_stale_one_does_and_says_by_how_much_and_why(open_board, shown):
    window, now, tables = open_board(), shown[0].status.now, Witness(RouteName.TABLES, STORE_HOUR)
    total, header = window.page("overview").total, window.stage.header
    shown[0] = with_status(
        shown[0], checked=Checked(tables, now), doubts=(Doubt(Reason.SHORT, now, 5, tables, True),)
    )
    window.refresh()
    bright = total.look.theme
    assert (header.content.freshness, total.content.why) == ("Live · Kafka · 0 s old · checked", "")
    shown[0] = with_status(shown[0], checked=None, doubts=(Doubt(Reason.SHORT, now, 12 * 10**9, tables),))
    window.refresh()
    assert (total.look.theme, header.content.freshness) == (bright.faded(), "In doubt · Kafka · 0 s old")
    assert total.content.caveat == ("in doubt by ¥1.20M", True)
    assert total.written()[0].whole == "This total is ¥1,200,000.00 short of the database."
    shown[0] = shown[0].for_visitors()
    window.refresh()
    assert not any("1" in each.whole for each in total.written())


def test_an_unusual_silence_is_shown_when_nothing_checks_the_total(open_board, shown):
    shown[0] = with_status(shown[0], last_sale_at=shown[0].status.now - 250_000)
    assert open_board().stage.header.content.freshness.endswith("last sale 4 min ago")


def test_the_first_paint_after_a_resume_does_not_wait_for_the_timer(open_board, shown, monkeypatch):
    window = open_board()
    shown[0] = with_status(shown[0], state=State.STALE)
    awake = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: awake)
    window.repaint()
    assert window.stage.header.content.state is State.STALE


def test_all_ten_channels_are_named_and_a_dead_one_makes_the_total_partial(open_board, shown):
    shown[0] = with_status(
        shown[0], delays=(ChannelDelay(CHANNELS["c2"], shown[0].status.now - 3_600_000, True),), rejected=3
    )
    window = open_board()
    rows = window.page("overview").channels.content.rows
    assert {row.name for row in rows} == {"Online", "Offline", *(each.name for each in CHANNELS.values())}
    assert window.page("overview").channels.height() >= 40 * len(rows) + 28
    assert window.page("overview").total.content.caveat == ("partial: R&D <b>2</b> missing since 19:24", True)
    assert window.stage.notices.content == ("", "3 malformed records skipped", None)


def test_doubts_name_their_days_hide_no_other_caveat_and_a_click_opens_the_day(qtbot, shown):
    days, now, asked = [DAY - timedelta(back) for back in (3, 2, 7)], shown[0].status.now, []
    short, changed, of_baseline = (
        Doubt(Reason.CHANGED, now, amount * 10_000, days=(day,))
        for amount, day in zip((700, 70, 5), days, strict=True)
    )
    late = ChannelDelay(CHANNELS["c2"], now - 3_600_000, True)
    snapshot = with_status(shown[0], doubts=(short, changed), baseline_doubts=(of_baseline,), delays=(late,))
    window = BoardWindow(Controls(lambda: snapshot, asked.append, lambda link: None), Appearance(), None)
    qtbot.addWidget(window)
    with qtbot.waitExposed(window):
        window.show()
    assert window.page("overview").total.content.caveat[0].split(" · ") == [
        "8 Nov, 9 Nov: in doubt by ¥770",
        "compared with 4 Nov, in doubt",
        "partial: R&D <b>2</b> missing since 19:24",
    ]
    for view in (window.page("overview").total, window.stage.notices):
        view.grab()
        places = (QPointF(40, down) for down in range(view.height()))
        qtbot.mouseClick(view, Qt.MouseButton.LeftButton, pos=next(filter(view.link_at, places)).toPoint())
    assert [each.day for each in asked] == days[:2]


def test_a_name_stays_text_in_menus(open_board):
    menu = open_board(is_wall=False).stage.menus.channel
    menu.aboutToShow.emit()
    assert "R&&D <b>0</b>" in [each.text() for each in menu.actions()]


def test_panels_and_filters_that_the_feed_cannot_answer_give_way(open_board, shown):
    books = Books()
    books.add(TOTAL_DAY, [{"day": "2026-11-11", "sales": 5}])
    shown[0] = live(books)
    window = open_board(is_wall=False)
    page = window.page("overview")
    assert not any(
        view.isVisible() for view in (page.hours, page.channels, page.members, page.attention, *page.rankings)
    )
    assert page.total.width() >= page.width() - 1
    assert [each.text() for each in actions_of(window.stage.menus.filter) if each.text()] == ["No filter"]


def test_with_no_figures_the_problem_takes_their_place(open_board, shown):
    shown[0] = replace(
        with_status(shown[0], state=State.LOADING, route=None, problems=("Cannot reach X.",)), figures=None
    )
    page = open_board().page("overview")
    assert page.placeholder.isVisible()
    assert not page.total.isVisible()
    assert "Cannot reach X." in page.placeholder.content[1]


def test_digits_all_have_one_width(qapp):
    metrics = QFontMetricsF(font(100, BOLD))
    assert len({metrics.horizontalAdvance(f"{number:02}") for number in range(100)}) == 1


def test_an_internal_fault_leaves_the_figures_stale_and_ageing(shown):
    later = shown[0].status.now + 90_000
    take = stale_on_fault(shown.pop, lambda: later)
    before, after = take(), take()
    assert (before.status.state, after.status.state, after.status.age_seconds) == ("live", "stale", 90)
    assert (after.figures.headline, after.figures.projection) == (before.figures.headline, None)
