import random
from collections import Counter
from dataclasses import replace
from datetime import date

import pytest

from indicators.model.business import Campaign
from indicators.model.contract import (
    CHANNEL_DAY,
    CHANNEL_MINUTE,
    STORE_DAY,
    STORE_HOUR,
    TOTAL_DAY,
    TOTAL_HOUR,
)
from indicators.model.dimensions import Channel, Dimensions, Group, Store, TargetKey
from tests.support.books import DAY, SHANGHAI, Books


def row(store, sales, channel="store", hour="2026-11-11 10:00", **more):
    return {"hour": hour, "store_id": store, "channel": channel, "sales": sales} | more


def trade(books, day, until, with_minutes):
    """The same uneven trade on any day, up to each channel's minute."""
    luck, hours, minutes = random.Random(5), Counter(), []
    for minute in range(1440):
        for channel in ("store", "tmall"):
            sales = luck.randint(1, 900)
            if minute < until.get(channel, 1440):
                hours[minute // 60, channel] += sales
                minutes.append(
                    {
                        "minute": f"{day} {minute // 60:02}:{minute % 60:02}",
                        "channel": channel,
                        "sales": sales,
                    }
                )
    books.add(
        STORE_HOUR,
        [row(channel, sales, channel, f"{day} {hour:02}:00") for (hour, channel), sales in hours.items()],
    )
    if with_minutes:
        books.add(CHANNEL_MINUTE, minutes)


@pytest.mark.parametrize("with_minutes", [True, False])
@pytest.mark.parametrize("minute", [75, 603, 1224, 1439])
def test_identical_days_show_no_change_even_with_a_late_channel(minute, with_minutes):
    def clock(minute):
        return f"{DAY} {minute // 60:02}:{minute % 60:02}"

    books = Books(clock(minute))
    trade(books, date(2026, 11, 4), {}, with_minutes)
    trade(books, DAY, {"store": minute, "tmall": minute - 9}, with_minutes)
    change = books.figures(through={"tmall": clock(minute - 9)}).change
    assert change.baseline.kind == "last_week"
    assert change.ratio == pytest.approx(0, abs=1e-12)


def test_a_campaign_compares_with_its_paired_day_and_adds_up_its_days():
    campaign = Campaign("Double 11", date(2026, 11, 10), DAY, date(2025, 11, 10))
    books = Books(
        business=replace(SHANGHAI, campaigns=(campaign,)),
        dimensions=Dimensions(targets={TargetKey(DAY): 3_000_000}),
    )
    books.add(
        STORE_HOUR,
        [row("A", 150), row("A", 100, hour="2025-11-11 10:00"), row("A", 300, hour="2025-11-11 22:00")],
    )
    assert books.figures().campaign.amount is None
    books.add(STORE_HOUR, [row("A", 20, hour="2026-11-10 10:00"), row("A", 1, hour="2026-11-04 10:00")])
    figures = books.figures()
    assert figures.change.ratio == pytest.approx(0.5)
    assert (figures.campaign.amount, figures.campaign.day_number) == (1_700_000, 2)
    assert (figures.target.attained, figures.target.due) == (0.5, 0.25)


def test_equal_stores_share_a_rank_in_a_stable_order_and_a_silent_one_is_listed():
    books = Books(
        dimensions=Dimensions({"F": Store("F", "F"), "G": Store("G", "G", closed_on=date(2026, 1, 1))})
    )
    books.add(STORE_HOUR, [row(*each) for each in (("E", 1), ("D", 5), ("C", 5), ("B", 8), ("A", 9))])
    stores = books.figures().stores
    assert [stores.roster[number].id for number in stores.order] == list("ABCDEF")
    assert stores.rank.tolist() == [1, 2, 3, 3, 5, 6]


def test_online_and_offline_are_ranked_apart():
    channels = {
        "store": Channel("store", "Stores", Group.OFFLINE),
        "app": Channel("app", "App", Group.ONLINE),
    }
    books = Books(dimensions=Dimensions(channels=channels))
    books.add(STORE_HOUR, [row("A", 5), row("B", 7), row("A", 90, "app")])
    ranked = {
        each.group: [(line.store.id, line.amount) for line in each.leaders]
        for each in books.figures().stores.rankings
    }
    assert ranked == {Group.ONLINE: [("A", 900_000)], Group.OFFLINE: [("B", 70_000), ("A", 50_000)]}


def test_member_ratios_divide_sums_and_the_headline_follows_its_setting():
    rows = [
        row("A", 10, member_sales=10, new_member_sales=5, refunds=4, orders=1),
        row("B", 90, member_sales=20, orders=3),
    ]
    for headline, amount in (("net", 960_000), ("paid", 1_000_000)):
        books = Books(business=replace(SHANGHAI, headline=headline))
        books.add(STORE_HOUR, rows)
        figures = books.figures()
        assert (figures.headline.amount, figures.headline.basis, figures.headline.average_order) == (
            amount,
            headline,
            250_000,
        )
        members = figures.members
        assert (members.member, members.non_member, members.existing, members.new) == pytest.approx(
            (0.3, 0.7, 0.25, 0.05)
        )


def test_what_a_feed_lacks_is_absent_not_zero():
    books = Books()
    books.add(STORE_HOUR, [row("A", 10, orders=1), row("B", 90)])
    figures = books.figures()
    assert (
        figures.headline.totals.orders,
        figures.headline.average_order,
        figures.headline.totals.refunds,
    ) == (None,) * 3
    assert (figures.members, figures.change, figures.headline.basis) == (None, None, "sales")
    assert figures.stores.has_orders.tolist() == [True, False]


def test_grains_are_never_added_and_parts_show_their_difference():
    books = Books()
    books.add(STORE_DAY, [{"day": "2026-11-11", "store_id": "A", "sales": 60}])
    figures = books.figures()
    assert (figures.headline.amount, figures.channels, figures.hours, figures.channel_choices) == (
        600_000,
        None,
        None,
        (),
    )
    books.add(TOTAL_DAY, [{"day": "2026-11-11", "sales": 100}])
    books.add(CHANNEL_DAY, [{"day": "2026-11-11", "channel": "x", "sales": 100}])
    books.add(TOTAL_HOUR, [{"hour": "2026-11-11 10:00", "sales": 103}])
    figures = books.figures()
    assert (figures.headline.amount, figures.channels.gap, figures.stores.gap, figures.hours.gap) == (
        1_000_000,
        0,
        400_000,
        -30_000,
    )
    books.add(STORE_HOUR, [row("A", 7)])
    figures = books.figures()
    assert (figures.headline.amount, figures.channels.gap, figures.stores.gap, figures.hours.gap) == (
        70_000,
        0,
        0,
        0,
    )


def test_a_daily_total_is_not_compared_with_a_whole_day_until_it_closes():
    rows = [{"day": "2026-11-11", "sales": 50}, {"day": "2026-11-04", "sales": 100}]
    during, after = Books(), Books("2026-11-12 09:00")
    for books in (during, after):
        books.add(TOTAL_DAY, rows)
    assert (during.figures().change.ratio, during.figures().change.reason) == (None, "whole_days_only")
    assert after.figures().change.ratio == -0.5
