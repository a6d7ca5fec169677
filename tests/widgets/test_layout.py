"""Every page, at every size and in both languages: nothing is cut, overlaps, or is too small to read."""

import re
from itertools import combinations

import pytest
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QPushButton

from tests.support.scenes import LONG_NAME, SCENES, SIZES, Stand
from themes.appearance import Appearance
from widgets.content.plan import WallPlan
from widgets.content.tables.registry import pages
from widgets.kit.chart import Chart
from widgets.kit.row_list import RowList
from widgets.kit.view import View


def texts(window):
    """Each visible panel, with what it writes."""
    for kind in (View, RowList):
        yield from ((each, each.written()) for each in window.findChildren(kind) if each.isVisible())


def faults(window, least_pixels):
    for panel, written in texts(window):
        name, room = type(panel).__name__, QRectF(panel.rect()).adjusted(-1, -1, 1, 1)
        if getattr(panel, "is_faulty", False):
            yield f"{name} has a fault"
        for each in written:
            # Only a user's own long text may be shortened, and some of it must be left.
            if each.is_cut and not (LONG_NAME[:5] in each.whole and len(each.shown) > 6):
                yield f"{name} cuts {each.whole!r} to {each.shown!r}"
            if not room.contains(each.rect) and not isinstance(panel, RowList):
                yield f"{name} draws {each.shown!r} outside itself"
            if each.pixels < least_pixels:
                yield f"{name} writes {each.shown!r} in {each.pixels} px"
        yield from (
            f"{name} overlaps {one.shown!r} and {other.shown!r}"
            for one, other in combinations(written, 2)
            if one.rect.adjusted(1, 1, -1, -1).intersects(other.rect)
        )
    panels = [each for each in window.page(window.open_name).views if each.isVisible()]
    yield from (
        f"{one} covers {other}"
        for one, other in combinations(panels, 2)
        if one.geometry().intersects(other.geometry())
    )
    for button in window.findChildren(QPushButton):
        if button.isVisible() and button.width() < button.fontMetrics().horizontalAdvance(button.text()) + 4:
            yield f"the button {button.text()!r} is squeezed"


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("plan", [WallPlan(), None], ids=["wall", "desk"])
def test_nothing_is_cut_overlapping_or_too_small(qtbot, plan, language):
    stand, found = Stand(Appearance(language=language), plan), {}
    qtbot.addWidget(stand.window)
    usual = ("1080p", "32:9", "portrait") if plan else ("laptop",)
    for size_name, size in SIZES.items():
        least = round(26 * min(size) / 1080) if plan else 14
        for page in pages():
            for scene in SCENES if size_name in usual else ("live", "standby"):
                for fault in faults(stand.set(scene, page, size), least):
                    found.setdefault(fault, f"{scene}, {page}, {size_name}")
    assert not found, "\n".join(f"{where}: {fault}" for fault, where in found.items())


def test_the_smallest_desk_squeezes_no_button(qtbot):
    stand = Stand(Appearance(), None)
    qtbot.addWidget(stand.window)
    assert [
        each
        for page in pages()
        for each in faults(stand.set("standby", page, (960, 540)), 0)
        if "button" in each
    ] == []


def test_the_axes_of_a_wall_are_as_large_as_its_other_text(qtbot):
    window = Stand(Appearance(), WallPlan()).set("live", "pace", SIZES["1080p"])
    qtbot.addWidget(window)
    charts: list[Chart] = [each._chart for each in (window.page("pace").running, window.page("pace").pulse)]
    assert {
        each.widget.getAxis(side).style["tickFont"].pixelSize()
        for each in charts
        for side in ("left", "bottom")
    } == {26}


def test_a_one_store_file_fills_the_wall(qtbot):
    window = Stand(Appearance(), WallPlan()).set("one store", "overview", SIZES["1080p"])
    qtbot.addWidget(window)
    page = window.page("overview")
    assert [each for each in page.views if each.isVisible()] == [page.total, page.hours]
    assert (
        sum(each.width() * each.height() for each in (page.total, page.hours))
        > 0.97 * page.width() * page.height()
    )


def test_settings_choose_a_walls_panels_and_the_rest_take_up_the_room(qtbot):
    window = Stand(Appearance(), WallPlan(panels={"overview": ("total", "attention")})).set(
        "live", "overview", SIZES["1080p"]
    )
    qtbot.addWidget(window)
    page = window.page("overview")
    assert {each for each in page.findChildren(View) if each.isVisible()} == {page.total, page.attention}
    assert (page.total.height(), page.attention.height()) == (page.height(),) * 2


@pytest.mark.parametrize("language", ["en", "zh"])
def test_visitor_mode_leaves_no_amount_in_text_axes_or_tips(qtbot, language):
    seen = {}
    for is_visitor in (False, True):
        stand, seen[is_visitor] = Stand(Appearance(visitor=is_visitor, language=language), None), []
        qtbot.addWidget(stand.window)
        for scene, page in [(scene, page) for scene in ("standby", "campaign") for page in pages()]:
            for panel, written in texts(stand.set(scene, page, SIZES["1080p"])):
                seen[is_visitor] += [each.whole for each in written] + [each.shown for each in written]
                if isinstance(panel, View):
                    spots = (QRectF(panel.rect()).center() * share for share in (0.6, 1, 1.4))
                    seen[is_visitor] += map(panel.tip_at, spots)
                if chart := getattr(panel, "_chart", None):
                    seen[is_visitor] += [text for _, text in chart.widget.getAxis("left")._tickLevels[0]]
                    seen[is_visitor] += [each.toPlainText() for each in chart._labels]

    def amounts(lines):
        return {each for each in lines if re.search(r"¥\d|\d[KMB万亿]|\d,\d{3},\d{3}|123456", each)}

    assert len(amounts(seen[False])) > 100
    assert amounts(seen[True]) == set()
