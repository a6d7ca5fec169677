"""Comparisons, targets, the projection and campaigns, on figures small enough to check by hand."""

from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np
import pytest

from indicators.figures.projection import project
from indicators.model.business import Campaign, Event
from indicators.model.contract import CHANNEL_MINUTE, STORE_DAY, STORE_HOUR
from indicators.model.dimensions import Dimensions, Scope, Store, TargetKey
from indicators.snapshot.snapshot import State
from tests.support.books import DAY, SHANGHAI, Books
from widgets.content.tables.stores import by_area
from widgets.content.wording import Wording

UNIT = 10_000
LAST_WEEK, YESTERDAY, LAST_YEAR = date(2026, 11, 4), date(2026, 11, 10), date(2025, 11, 12)


def sell(books, day, sales, hours=(10,), channel="store", **more):
    rows = [
        {"store_id": store, "channel": channel, "sales": amount, **more} for store, amount in sales.items()
    ]
    books.add(STORE_HOUR, [row | {"hour": f"{day} {hour:02}:00"} for row in rows for hour in hours])


def test_each_baseline_is_cut_at_this_time_and_any_can_be_chosen():
    books = Books()
    for day, amount in ((DAY, 120), (LAST_WEEK, 100), (YESTERDAY, 150), (LAST_YEAR, 60)):
        sell(books, day, {"A": amount}, (10,) if day == DAY else (10, 22))
    figures = books.figures()
    assert [(each.baseline.day, round(each.ratio, 9)) for each in figures.changes] == [
        (LAST_WEEK, 0.2),
        (YESTERDAY, -0.2),
        (LAST_YEAR, 1),
    ]
    assert figures.change.baseline.day == LAST_WEEK
    chosen = books.figures(baseline="last_year")
    assert (chosen.change.ratio, chosen.hours.baseline_amounts[22], chosen.stores.change[0]) == (
        1,
        60 * UNIT,
        1,
    )


def test_like_for_like_has_the_same_stores_on_both_sides():
    roster = [Store("Quiet", "Quiet"), Store("Shut", "Shut", closed_on=YESTERDAY), Store("A", "A")]
    books = Books(dimensions=Dimensions({each.id: each for each in roster}))
    sell(books, LAST_WEEK, {"A": 100, "B": 80, "Quiet": 20, "Shut": 500, "Gone": 300})
    sell(books, DAY, {"A": 130, "B": 90, "New": 780})
    change = books.figures().change
    assert (change.ratio, change.like_for_like.stores) == (0, 3)
    assert change.like_for_like.ratio == pytest.approx(220 / 200 - 1)


def test_daily_totals_compare_only_once_the_day_is_over():
    for now, ratio, reason in (
        ("2026-11-11 20:00", None, "whole_days_only"),
        ("2026-11-12 09:00", 0.5, None),
    ):
        books = Books(now)
        books.add(STORE_DAY, [{"day": str(LAST_YEAR), "store_id": "A", "sales": 100}])
        sell(books, DAY, {"A": 150})
        change = books.figures().change
        assert (change.baseline.day, change.ratio, change.reason) == (LAST_YEAR, ratio, reason)


def test_targets_by_chain_region_channel_and_store():
    roster = {
        name: Store(name, name, region) for name, region in (("A", "East"), ("B", "East"), ("C", "West"))
    }
    amounts = {
        ("chain", ""): 2000,
        ("region", "West"): 300,
        ("channel", "app"): 50,
        ("store", "A"): 500,
        ("store", "B"): 300,
    }
    targets = {TargetKey(DAY, *key): amount * UNIT for key, amount in amounts.items()}
    books = Books("2026-11-11 14:00", dimensions=Dimensions(roster, targets=targets))
    sell(books, LAST_WEEK, {"A": 10, "B": 10}, (10, 15, 16, 17))
    sell(books, LAST_WEEK, {"C": 20}, (10, 15), "app")
    sell(books, DAY, {"A": 250, "B": 150})
    sell(books, DAY, {"C": 100}, channel="app")

    def progress(scope):
        target = books.figures(scope=scope).target
        return target and (target.target // UNIT, target.attained, target.due)

    assert progress(Scope()) == (2000, 0.25, pytest.approx(40 / 120))
    assert progress(Scope("East")) == (800, 0.5, 0.25)
    assert progress(Scope(channel="app")) == (50, 2, 0.5)
    assert progress(Scope("West", "app")) is None
    rows = by_area(Wording(books.snapshot())).rows
    assert [(each["name"], each["amount"] // UNIT, each["stores"], each["pace"]) for each in rows] == [
        ("East", 400, 2, 2),
        ("West", 100, 1, pytest.approx(2 / 3)),
    ]


@pytest.mark.parametrize(
    ("now", "is_given"),
    [("2026-11-11 09:00", False), ("2026-11-11 15:00", True), ("2026-11-12 01:00", False)],
)
def test_the_close_is_withheld_early_and_a_usual_day_closes_as_usual(now, is_given):
    books = Books(now)
    for week in range(1, 9):
        sell(books, DAY - timedelta(weeks=week), {"A": 100}, range(8, 22))
    sell(books, DAY, {"A": 100}, range(8, min(int(now[11:13]) if now < "2026-11-12" else 22, 22)))
    close = books.figures().projection
    assert (close is not None) is is_given
    if close:
        assert close.low < close.mid == pytest.approx(1400 * UNIT) and close.mid < close.high < 1500 * UNIT


def test_a_stale_day_has_no_projection():
    books = Books("2026-11-11 15:00")
    for week in range(9):
        sell(books, DAY - timedelta(weeks=week), {"A": 100}, range(8, 22 if week else 15))
    assert books.snapshot().figures.projection
    assert books.snapshot(state=State.STALE).figures.projection is None


def test_each_channel_is_projected_from_its_own_cut_at_its_own_pace():
    books = Books("2026-11-11 16:00")
    sell(books, LAST_WEEK, {"A": 100}, range(10, 18))
    sell(books, LAST_WEEK, {"T": 100}, range(10, 24), "tmall")
    sell(books, DAY, {"A": 100}, range(10, 16))
    sell(books, DAY, {"T": 500}, range(10, 14), "tmall")
    close = books.figures(through={"tmall": "2026-11-11 14:00"}).projection
    assert close.low < (800 + 14 * 500) * UNIT < close.high
    assert close.mid / UNIT == pytest.approx(800 + 14 * 500, rel=0.12)


def test_the_range_holds_about_four_days_in_five():
    random, is_before, held = np.random.default_rng(3), np.c_[:24] < 14, 0
    for _ in range(600):
        days = (
            1e6
            * random.lognormal(0, 0.1, (9, 1, 1))
            * np.where(is_before, 1, random.lognormal(0, 0.08, (9, 1, 1)))
        )
        close = project(days[0] * is_before, days[1:] * is_before, days[1:] * ~is_before)
        held += close.low <= days[0].sum() <= close.high
    assert 0.75 <= held / 600 <= 0.85


def campaign_books(now="2026-11-11 14:00", skip=None):
    campaign = Campaign("Double 11", date(2026, 11, 9), date(2026, 11, 12), date(2025, 11, 9))
    books = Books(
        now,
        replace(SHANGHAI, campaigns=(campaign,)),
        Dimensions(targets={TargetKey("Double 11"): 2000 * UNIT}),
    )
    for day in campaign.days:
        sell(books, day.replace(year=2025), {"A": 50, "B": 50}, (10, 20), orders=1)
        if day <= DAY and day != skip:
            sell(
                books,
                day,
                {"A": 40, "B": 110} if day < DAY else {"A": 200, "B": 50},
                (10, 20) if day < DAY else (10,),
                orders=2,
            )
    return books


def test_the_campaign_so_far_is_ranked_compared_and_set_against_its_target():
    figures = campaign_books().figures(period="campaign")
    assert (figures.headline.amount // UNIT, figures.headline.totals.orders) == (850, 20)
    assert figures.change.ratio == pytest.approx(850 / 500 - 1)
    assert (figures.target.attained, figures.target.due) == (850 / 2000, 500 / 800)
    assert [
        (figures.stores.roster[each].id, figures.stores.amount[each] // UNIT) for each in figures.stores.order
    ] == [("B", 490), ("A", 360)]
    assert {each.slot: each.amount // UNIT for each in figures.hours.elapsed if each.amount} == {
        10: 150,
        20: 150,
        34: 150,
        44: 150,
        58: 250,
    }
    assert (len(figures.hours.baseline_amounts), figures.hours.gap) == (96, 0)
    days = [(each.amount // UNIT, each.change) for each in figures.trend.days[:3]]
    assert (days, figures.campaign.change_on_paired_day) == ([(300, 0.5), (300, 0.5), (250, None)], 1.5)
    # Its last day is to come, at one and a half times the paired day's 200.
    assert figures.trend.days[3].projected == pytest.approx(300 * UNIT)
    assert figures.projection.mid == pytest.approx(900 * UNIT + figures.trend.days[2].projected)


def test_a_campaign_with_a_day_missing_has_no_total_but_still_knows_that_its_amounts_are_net():
    sell(books := campaign_books(skip=YESTERDAY), DAY, {"A": 200}, refunds=5)
    figures = books.figures(period="campaign")
    assert figures.basis == "net"
    assert (figures.headline, figures.target, figures.stores, figures.hours, figures.change) == (None,) * 5


def test_the_pulse_marks_events_and_the_minutes_that_a_late_channel_has_yet_to_fill():
    events = (
        Event("Coupons", datetime(2026, 11, 11, 20)),
        Event("Another day's", datetime(2026, 11, 10, 20)),
    )
    books = Books("2026-11-11 20:03:30", replace(SHANGHAI, events=events))
    rows = [("19:59", "store", 5), ("19:59", "tmall", 7), ("20:02", "store", 3)]
    books.add(
        CHANNEL_MINUTE,
        [
            {"minute": f"{DAY} {at}", "channel": name, "sales": sales, "refunds": 1}
            for at, name, sales in rows
        ],
    )
    pulse = books.figures(through={"tmall": "2026-11-11 20:00"}).pulse
    assert [each // UNIT for each in pulse.amounts[1199:]] == [10, 0, 0, 2, 0]
    assert (pulse.settled, [(each.minute, each.name) for each in pulse.events]) == (1200, [(1200, "Coupons")])


def test_rank_movement_counts_from_a_whole_hour():
    books = Books("2026-11-11 20:24")
    sell(books, DAY, {"A": 30, "B": 20, "C": 10})
    sell(books, DAY, {"C": 50, "D": 1}, (19,))
    stores = books.figures().stores
    assert (stores.ranked_since, stores.places_gained.tolist()) == (19, [-1, -1, 2, 0])
