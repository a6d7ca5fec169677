"""What the screens make of midnight, open hours, missing baselines and shares."""

from datetime import date

from indicators.model.contract import STORE_HOUR
from indicators.model.query import Query
from tests.support.books import DAY, Books
from tests.support.desks import open_desk
from tests.support.windows import choose
from widgets.content.status_wording import StatusWording
from widgets.content.wording import Wording


def books_with(now, *rows):
    books = Books(now)
    books.add(
        STORE_HOUR,
        [
            {"hour": hour, "store_id": "A", "channel": "tmall", "sales": sales, **more}
            for hour, sales, more in rows
        ],
    )
    return books


def test_the_open_hour_is_drawn_apart_and_later_hours_are_empty(qtbot):
    books = books_with(
        "2026-11-11 20:03",
        ("2026-11-11 19:00", 90, {}),
        ("2026-11-11 20:00", 4, {}),
        ("2026-11-04 22:00", 70, {}),
    )
    plot = open_desk(qtbot, books, page="overview").page("overview").hours.content.plot
    assert (plot.bars[-1], plot.open_bars, plot.baseline[22]) == (
        (19, 900_000),
        ((20, 40_000),),
        (22, 700_000),
    )


def test_a_missing_baseline_is_a_dash_with_its_reason(qtbot):
    window = open_desk(
        qtbot,
        books_with("2026-11-11 20:03", ("2026-11-11 19:00", 90, {}), ("2026-11-04 19:00", 90, {})),
        page="overview",
    )
    total = window.page("overview").total
    assert (total.content.change, total.content.against) == ("0.0%", "on last week, up to 20:00")
    choose(window.stage.menus.period, "Compare with last year")
    window.refresh()
    assert (total.content.change, total.content.against) == ("–", "No figures for last year")
    window.open_page("pace")
    assert [(each.change, each.details[0]) for each in window.page("pace").comparisons.content[1:]] == [
        ("–", "No figures for yesterday"),
        ("–", "No figures for last year"),
    ]


def test_a_shares_change_is_in_points(qtbot):
    books = books_with(
        "2026-11-11 20:03",
        ("2026-11-11 19:00", 100, {"member_sales": 60}),
        ("2026-11-04 19:00", 100, {"member_sales": 40}),
    )
    tile = open_desk(qtbot, books).page("stores").tiles.content[-1]
    assert (tile.value, tile.change, tile.context) == ("60%", "▲ 20.0 points", "60.00% against 40.00%")


def test_a_day_is_provisional_until_its_late_channel_is_in():
    books = books_with("2026-11-12 00:03", ("2026-11-11 23:00", 90, {}))
    waiting = books.snapshot(through={"tmall": "2026-11-11 23:55"})
    assert StatusWording(waiting).caveat() == ("provisional: tmall is in through 23:55", True)
    assert StatusWording(books.snapshot(through={"tmall": "2026-11-12 00:01"})).caveat()[1] is False


def test_the_period_menu_opens_an_earlier_day(qtbot):
    window = open_desk(
        qtbot,
        books_with("2026-11-11 20:03", ("2026-11-09 19:00", 7, {}), (f"{DAY} 19:00", 9, {})),
        page="overview",
    )
    choose(window.stage.menus.period, "Mon 9 Nov")
    window.refresh()
    assert (window.snapshot.query, window.page("overview").total.content.amount) == (
        Query(day=date(2026, 11, 9)),
        "¥7.00",
    )


def test_a_comparison_that_stops_at_the_last_whole_hour_says_so_and_gives_both_amounts(qtbot):
    books = books_with(
        "2026-11-11 16:30",
        ("2026-11-11 15:00", 900, {}),
        ("2026-11-11 16:00", 500, {}),
        ("2026-11-04 15:00", 1000, {}),
        ("2026-11-04 16:00", 300, {}),
    )
    window = open_desk(qtbot, books, page="pace")
    line = next(each for each in window.page("pace").comparisons.content if each.name == "Last week")
    assert (line.change, line.details[0]) == ("▼ 10.0%", "¥900 against ¥1,000 · up to 16:00")
    assert Wording(window.snapshot).against(window.snapshot.figures.change) == "on last week, up to 16:00"
