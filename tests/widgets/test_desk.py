import asyncio
import re
from dataclasses import replace

from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCalendarWidget,
    QDialog,
    QLabel,
    QLineEdit,
    QTableView,
    QToolTip,
)

from app.export.saving import spreadsheet
from indicators.model.contract import STORE_HOUR
from tests.support.books import DAY, Books
from tests.support.chains import Chain
from tests.support.desks import open_desk
from tests.support.windows import choose, run_on_qt
from themes.appearance import Appearance
from themes.tokens import DARK
from widgets.content.tables.registry import pages
from widgets.kit.controls import Refusal
from widgets.kit.forms import FormDialog
from widgets.kit.row_list import RowList
from widgets.kit.view import View
from widgets.shell.day_dialog import ask_for_day

CONTROL = Qt.KeyboardModifier.ControlModifier


def active_desk(qtbot, books, **options):
    window = open_desk(qtbot, books, page="overview", **options)
    with qtbot.waitActive(window):
        window.activateWindow()
    return window


def test_a_call_can_be_made_by_keyboard_alone(qtbot):
    window = active_desk(qtbot, Chain().trade(lambda store, hour: store != 14))

    def press(key, modifier=Qt.KeyboardModifier.NoModifier):
        qtbot.keyClick(window.windowHandle(), key, modifier)

    press("2", CONTROL)
    assert window.open_name == "pace"
    press("F", CONTROL)
    qtbot.keyClicks(QApplication.focusWidget(), "store 14")
    press("N", CONTROL)
    qtbot.keyClicks(QApplication.focusWidget(), "Rang")
    press(Qt.Key.Key_Return)
    press("D", CONTROL)
    assert (window.snapshot.desk.notes["14"].text, window.snapshot.desk.watched) == ("Rang", {"14"})
    press(Qt.Key.Key_F1)
    sheet = window.findChild(QDialog)
    assert {"Ctrl+N", "Search stores", "F1"} <= {each.text() for each in sheet.findChildren(QLabel)}
    sheet.reject()


def test_visitor_mode_masks_exports_and_cannot_be_left_if_the_settings_ask_for_it(qtbot):
    books = Books()
    books.add(STORE_HOUR, [{"hour": f"{DAY} 10:00", "store_id": "A", "channel": "c", "sales": 4321}])
    for is_set, after_the_keys in ((False, [True, False]), (True, [True, True])):
        window, masked = active_desk(qtbot, books, appearance=Appearance(visitor=is_set)), []
        for _ in range(2):
            qtbot.keyClick(window.windowHandle(), "V", CONTROL | Qt.KeyboardModifier.ShiftModifier)
            masked.append(
                not any(
                    b"4321" in spreadsheet("csv", window.stage.capture().snapshot, page, "")
                    for page in pages()
                )
            )
        assert masked == after_the_keys


def test_hovering_gives_exact_values_and_a_name_as_text(qtbot):
    books, name = Books(), "<b>" + "Long name " * 9
    books.add(
        STORE_HOUR,
        [
            {"hour": f"{DAY} 10:00", "store_id": store, "channel": "c", "sales": "12345678.905"}
            for store in (name, "B")
        ],
    )
    page = open_desk(qtbot, books, page="overview").page("overview")

    def hover(panel, point):
        QApplication.sendEvent(panel, QHelpEvent(QEvent.Type.ToolTip, point, panel.mapToGlobal(point)))
        return QToolTip.text()

    ranking = page.rankings[2]
    spots = {each.shown[:6]: each.rect.center().toPoint() for each in ranking.written()}
    assert "¥12,345,678.91" in hover(ranking, spots["12.35M"])
    assert "&lt;b&gt;" + "Long name " * 8 in hover(ranking, spots["<b>Lon"])
    tips = {
        page.hours.tip_at(QPoint(x, page.hours.height() // 2).toPointF())
        for x in range(0, page.hours.width(), 5)
    }
    assert "Wed 11 Nov 10:00–11:00\n¥24,691,357.81" in tips
    QToolTip.hideText()


def test_the_calendar_shows_every_day_of_the_month(qtbot):
    window = open_desk(qtbot, Chain(weeks=0).trade())
    ask_for_day(window.stage, DAY, DAY, print)
    calendar = window.findChild(QCalendarWidget)
    qtbot.waitUntil(calendar.isVisible)
    assert calendar.rect().contains(calendar.findChild(QTableView).geometry())


def test_every_panel_and_control_has_a_name_for_screen_readers(qtbot):
    window = open_desk(qtbot, Chain().trade())
    for page in pages():
        window.open_page(page)
    named = [
        each
        for kind in (View, RowList, QLineEdit, QAbstractButton)
        for each in window.findChildren(kind)
        if each.isVisibleTo(each.parentWidget())
    ]
    assert len(named) > 30
    assert [each for each in named if not (each.accessibleName() or getattr(each, "text", str)())] == []


def test_visitor_mode_chosen_on_screen_masks_a_still_list_and_notes_and_outlasts_new_settings(qtbot):
    window = active_desk(qtbot, Chain().trade(lambda store, hour: store != 14))
    still = window.board.refresh()
    window.board.snapshot = lambda: still
    window._controls.desk.mark(window.snapshot, "14", "lost fifty thousand", True)

    def texts():
        window.open_page("stores")
        page = window.page("stores")
        return " ".join(each.whole for view in (*page.views, page.table.list) for each in view.written())

    assert (bool(re.search(r"¥\d", texts())), "fifty" in texts()) == (True, True)
    choose(window.stage.menus.screen, "Visitor mode")
    assert not re.search(r"¥\d|fifty", texts())
    window.rewire(window._controls, Appearance(theme="dark"), None)
    assert window.appearance == Appearance(theme="dark", visitor=True)
    assert not re.search(r"¥\d|fifty", texts())
    assert window.stage.capture().picture.pixelColor(2, 2).name() == DARK.page


def test_a_refused_correction_leaves_its_dialog_open(qapp, qtbot):
    async def accept(reason):
        return "Accepted." if reason else Refusal("Give a reason.")

    window = open_desk(qtbot, Chain(weeks=0).trade())
    window.rewire(replace(window._controls, accept=accept), Appearance(), None)

    async def run():
        window.stage.desk_actions.accept_correction()
        dialog = window.findChild(FormDialog)
        dialog.confirm.click()
        await dialog.job
        assert (dialog.isVisible(), dialog.outcome.text()) == (True, "■ Give a reason.")
        dialog.fields["Reason"].setText("A test order")
        dialog.confirm.click()
        await asyncio.wait([dialog.job])
        assert window._told == "Accepted."

    run_on_qt(qapp, run())
