from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date, time, timedelta
from threading import Event

import pytest

from indicators.anomalies.findings import Standing
from indicators.model.business import Campaign
from indicators.model.contract import STORE_HOUR
from indicators.model.dimensions import Scope, Store
from indicators.snapshot.snapshot import State
from tests.support.books import DAY, SHANGHAI
from tests.support.chains import ORDER_VALUE, Chain, number_of, steady

PLANTED = {3: "low", 4: "high", 5: "silent", 6: "silent"}
PAIRED = date(2025, 11, 11)
CAMPAIGN = replace(SHANGHAI, campaigns=(Campaign("Double 11", DAY, DAY, PAIRED),))


def planted(store, hour):
    return {3: 0.35, 4: 3, 5: hour < 17, 6: 0}.get(store, 1)


def standing(stores, store_id):
    return Standing(stores.standings[number_of(stores, store_id)])


def with_small_orders(seed):
    return Chain(seed=seed).trade(planted, lambda store, hour: 0.35 if store == 7 else 1)


def test_planted_stores_are_always_flagged_and_others_hardly_ever():
    wanted, found = PLANTED | {7: "low"}, [with_small_orders(seed).kinds() for seed in range(10)]
    assert all(each.items() >= wanted.items() for each in found)
    assert sum(len(each) - len(wanted) for each in found) <= 2


def test_flags_give_their_cause_and_run_from_silences_to_the_least_money_missed():
    chain = with_small_orders(1)
    stores = chain.stores()
    few, small, stopped, absent = (stores.flags[number_of(stores, each)] for each in (3, 7, 5, 6))
    assert (few.is_about_order_size, small.is_about_order_size) == (False, True)
    assert absent.money / 10_000 == pytest.approx(-chain.size[6] * 10 * ORDER_VALUE, rel=0.2)
    assert (stopped.silent_since, absent.silent_since) == (chain.instant("2026-11-11 17:00"), None)
    flags = list(stores.flags.values())
    assert flags[:2] == [absent, stopped]
    assert flags[2].money < stopped.money
    assert [each.money for each in flags[2:]] == sorted(each.money for each in flags[2:])


def test_few_orders_that_are_large_enough_miss_no_money():
    chain = Chain().trade(
        lambda store, hour: 0.4 if store == 3 else 1, lambda store, hour: 2.5 if store == 3 else 1
    )
    assert chain.kinds() == {}


@pytest.mark.parametrize(
    ("pace", "value"),
    [
        (lambda store, hour: 0.6, steady),
        (lambda store, hour: 4, steady),
        (steady, lambda store, hour: 0.4),
        (lambda store, hour: 5 if store >= 60 else 1, steady),
        (lambda store, hour: 2.5 if store % 3 == 0 and store < 60 else 1, steady),
    ],
    ids=[
        "the chain falls 40%",
        "campaign day",
        "a sale",
        "a channel booms",
        "a region booms",
    ],
)
def test_a_swing_that_peers_share_flags_nobody(pace, value):
    stores = Chain().trade(pace, value).stores()
    assert (stores.flags, stores.incidents) == ({}, ())


@pytest.mark.parametrize(
    ("pace", "named", "count", "since"),
    [
        (
            lambda store, hour: store % 3 or store >= 900 or hour < 18,
            ("region", "East", "down"),
            300,
            "18:00",
        ),
        (lambda store, hour: store % 3 or store >= 900, ("region", "East", "down"), 300, None),
        (lambda store, hour: 1 if store % 3 or store >= 900 else 0.45, ("region", "East", "low"), 300, None),
        (lambda store, hour: hour < 18, ("chain", "", "down"), 910, "18:00"),
        (lambda store, hour: store >= 900 or store % 5 < 2, ("channel", "store", "down"), 540, None),
        (lambda store, hour: store >= 900 or hour < 18, ("channel", "store", "down"), 900, "18:00"),
        (
            lambda store, hour: store >= 900 or hour < 18 or store % 50 == 0,
            ("channel", "store", "down"),
            882,
            "18:00",
        ),
        (
            lambda store, hour: store >= 900 or hour < 17 or store % 2,
            ("channel", "store", "down"),
            450,
            "17:00",
        ),
    ],
    ids=[
        "a region",
        "all day",
        "a typhoon",
        "every store",
        "most, all day",
        "a channel",
        "all but a few",
        "every other till",
    ],
)
def test_one_outage_is_one_incident_and_not_hundreds_of_flags(pace, named, count, since):
    chain = Chain(910, weeks=2).trade(lambda store, hour: min(pace(store, hour), 1))
    stores = chain.stores()
    (incident,) = stores.incidents
    assert (incident.level, incident.id, incident.kind) == named
    assert incident.since == (since and chain.instant(f"{DAY} {since}"))
    assert incident.stores == pytest.approx(count, rel=0.02)
    lost = sum(
        size * (1 - min(pace(store, hour), 1))
        for store, size in enumerate(chain.size)
        for hour in range(10, 20)
    )
    assert -incident.money / 10_000 == pytest.approx(lost * ORDER_VALUE, rel=0.15)
    assert len(stores.flags) <= 1
    assert bool(chain.stores(scope=Scope("Online")).incidents) is (incident.level == "chain")


@pytest.mark.parametrize("since", [10, 15])
def test_half_of_a_small_chain_gone_silent_does_not_set_the_pace(since):
    chain = Chain(18, hourly=40).trade(lambda store, hour: store not in (0, 1, 2, 5) or hour < since)
    assert chain.kinds() == dict.fromkeys((0, 1, 2, 5), "silent")
    lost = chain.size[[0, 1, 2, 5]].sum() * (20 - since) * ORDER_VALUE
    assert -sum(each.money for each in chain.stores().flags.values()) / 10_000 == pytest.approx(
        lost, rel=0.15
    )


def test_a_flags_money_is_its_rows_sales_less_its_expected():
    chain = Chain().trade(planted)
    chain.add(
        STORE_HOUR, [{"hour": f"{DAY} 09:00", "store_id": 4, "channel": "store", "sales": 0, "refunds": 3000}]
    )
    stores = chain.stores()
    high = number_of(stores, 4)
    assert stores.flags[high].money == pytest.approx(stores.amount[high] - stores.expected[high])


def test_a_store_that_has_stopped_opening_on_this_weekday_is_not_silent():
    chain = Chain(weeks=0)
    for week in range(5):
        chain.trade(lambda store, hour, week=week: store != 3 or week == 4, day=DAY - timedelta(weeks=week))
    assert (chain.kinds(), standing(chain.stores(), 3)) == ({}, Standing.NOT_JUDGED)


def test_a_store_in_trouble_is_still_flagged_beside_an_incident():
    chain = Chain().trade(
        lambda store, hour: (store % 3 > 0 or store >= 60 or hour < 16) * (0.3 if store == 1 else 1)
    )
    assert (chain.kinds(), standing(chain.stores(), 0)) == ({1: "low"}, Standing.IN_INCIDENT)


def test_a_late_channel_flags_nobody_whether_or_not_its_heartbeat_admits_it():
    chain = Chain().trade(lambda store, hour: store < 60 or hour < 15)
    unadmitted = chain.stores()
    assert (unadmitted.flags, [each.id for each in unadmitted.incidents]) == ({}, ["tmall"])
    admitted = chain.stores(through={"tmall": "2026-11-11 15:00"})
    assert (admitted.flags, admitted.incidents, standing(admitted, 65)) == ({}, (), Standing.LATE_CHANNEL)


@pytest.mark.parametrize("weeks_open", [0, 2])
def test_a_new_store_is_flagged_when_it_falls_silent_and_for_nothing_else(weeks_open):
    opened = DAY - timedelta(weeks=weeks_open, days=3)
    chain = Chain(weeks=0, hourly=25, stores=[Store(each, each, "East", opened_on=opened) for each in "234"])
    for week in range(1, 5):
        is_open = week <= weeks_open
        chain.trade(
            lambda store, hour, is_open=is_open: is_open or store not in (2, 3, 4),
            day=DAY - timedelta(weeks=week),
            hours=range(10, 22),
        )
    stores = chain.trade(lambda store, hour: {2: hour < 17, 3: 0.3}.get(store, 1)).stores()
    (flag,) = stores.flags.values()
    assert (stores.roster[flag.store].id, flag.kind) == ("2", "silent")
    assert flag.expected_orders == pytest.approx(3 * chain.size[2], rel=0.25)


def test_while_a_worker_judges_the_total_moves_on_and_the_last_flags_stand():
    chain, gate = Chain(hourly=40).trade(lambda store, hour: 0.3 if store == 3 else 1), Event()
    with ThreadPoolExecutor(1) as chain.worker:
        before = chain.snapshot().figures.headline.amount
        chain.worker.submit(gate.wait, 20)
        chain.trade(lambda store, hour: {3: 0.3, 9: 0}.get(store, 1), hours=range(20, 21))
        assert (chain.kinds(), chain.snapshot().figures.headline.amount > before) == ({3: "low"}, True)
        gate.set()
        chain.worker.submit(int).result()
        assert chain.kinds() == {3: "low", 9: "silent"}


def test_figures_held_for_a_worker_keep_their_own_status_and_give_way_at_once_to_a_warning():
    chain, gate = Chain(hourly=40).trade(lambda store, hour: 1), Event()

    def shown(state):
        snapshot = chain.snapshot(state=state)
        return snapshot.status.state, snapshot.figures.headline.amount

    with ThreadPoolExecutor(1) as chain.worker:
        _state, saved = shown(State.STALE)
        chain.worker.submit(gate.wait, 20)
        chain.trade(lambda store, hour: 1, hours=range(20, 21))
        assert shown(State.LIVE) == (State.STALE, saved)
        gate.set()
        chain.worker.submit(int).result()
        state, live = shown(State.LIVE)
        assert (state, live > saved) == (State.LIVE, True)
        assert shown(State.STALE) == (State.STALE, live)


def test_closed_new_shut_and_small_stores_are_told_apart_and_not_flagged():
    stores = [
        Store("1", "Closed", "East", closed_on=DAY),
        Store("2", "New", "East", opened_on=DAY - timedelta(days=10)),
        Store("3", "Shuts early", "East", opens_at=time(10), closes_at=time(15)),
        Store("99", "Never heard from", "East"),
    ]
    chain = Chain(weeks=0, stores=stores)
    chain.size[4] = 1
    for week in range(1, 5):
        chain.trade(day=DAY - timedelta(weeks=week), hours=range(10, 22))
    found = chain.trade(lambda store, hour: {1: 0, 2: 0.2, 3: hour < 15, 4: 0.5}.get(store, 1)).stores()
    assert found.flags == {}
    assert {number_of(found, each) for each in (1, 99)} <= set(found.order.tolist())
    assert [standing(found, each).name for each in (1, 2, 3, 4, 5, 99)] == [
        "CLOSED",
        "NEW",
        "OUT_OF_HOURS",
        "TOO_SMALL",
        "NORMAL",
        "NOT_JUDGED",
    ]


def test_a_flag_does_not_flicker_at_its_threshold_and_clears_on_recovery():
    chain, seen = Chain(hourly=100).trade(), []
    usual = chain.stores().details.of(number_of(chain.stores(), 3))
    expected = (sum(usual.hours) - usual.gap.amount) / 10_000
    for share in (0.67, 0.6, 0.67, 0.61, 0.72, 0.8, 0.67):
        row = {
            "store_id": 3,
            "channel": "store",
            "sales": expected * share / 10,
            "orders": round(expected * share / 500),
        }
        chain.add(STORE_HOUR, [row | {"hour": f"{DAY} {hour}:00"} for hour in range(10, 20)])
        chain.now += 4000
        seen.append(3 in chain.kinds())
    assert seen == [False, True, True, True, True, False, False]


def test_flags_hold_while_the_data_is_stale():
    chain = Chain().trade(planted)
    assert chain.kinds() == PLANTED
    chain.trade(lambda store, hour: store != 9 and (9 if store == 3 else 1), hours=range(20, 22))
    assert chain.kinds(state=State.STALE) == PLANTED
    live = chain.kinds()
    assert (live.get(9), live.get(5) == "silent") == ("silent", False)


def test_silence_is_timed_from_the_last_order_where_the_feed_gives_it():
    chain = Chain(hourly=100).trade(hours=range(10, 19))
    rows = list(chain.rows(DAY, [19], lambda store, hour: 0.05 if store == 3 else 40 / 60))
    chain.add(
        STORE_HOUR,
        [row | {"last_order_at": f"{DAY} 19:{'03' if row['store_id'] == 3 else 39}"} for row in rows],
    )
    chain.now = chain.instant("2026-11-11 19:40")
    (flag,) = chain.stores().flags.values()
    assert (flag.kind, flag.silent_since) == ("silent", chain.instant("2026-11-11 19:03"))
    assert flag.expected_orders == pytest.approx(chain.size[3] * 37 / 60, rel=0.25)


def test_a_store_that_opens_at_half_past_is_not_silent_at_twenty_five_past():
    chain = Chain(hourly=200, weeks=0)
    for week in range(1, 5):
        chain.trade(
            lambda store, hour: store != 3 or hour > 11, day=DAY - timedelta(weeks=week), hours=range(10, 22)
        )
    chain.trade(lambda store, hour: (store != 3) * (25 / 60 if hour == 12 else 1), hours=range(10, 13))
    chain.now = chain.instant("2026-11-11 12:25")
    assert chain.kinds() == {}


def test_a_fall_that_began_yesterday_is_still_flagged():
    chain = Chain(hourly=60)
    chain.trade(day=DAY - timedelta(days=8), hours=range(10, 22))
    for day in (DAY - timedelta(days=1), DAY):
        chain.trade(lambda store, hour: 0.45 if store == 3 else 1, day=day)
    assert chain.kinds() == {3: "low"}


def test_a_star_of_the_paired_campaign_that_has_sunk_is_fallen():
    chain = Chain(business=CAMPAIGN)
    chain.trade(lambda store, hour: 5 if store == 3 else 0.9, day=PAIRED, hours=range(10, 22))
    chain.trade(lambda store, hour: 0.6 if store == 3 else 1)
    stores = chain.stores()
    (flag,) = stores.flags.values()
    assert (flag.kind, flag.ranks) == ("fallen", (1, stores.rank[stores.order == flag.store][0]))
    assert stores.expected[flag.store] - stores.amount[flag.store] == pytest.approx(-flag.money, rel=0.01)


@pytest.mark.parametrize(
    ("make", "yardstick"),
    [
        (lambda: Chain(weeks=1), ("weeks", 1, True, True)),
        (lambda: Chain(fields=()), ("weeks", 8, True, False)),
        (lambda: Chain(weeks=0).daily_totals(DAY - timedelta(days=364)), ("last_year", 1, False, False)),
    ],
    ids=["one week", "no order counts", "last year's daily totals"],
)
def test_with_little_to_go_on_it_still_works_and_says_what_it_compares_with(make, yardstick):
    chain = make().trade(planted)
    assert chain.kinds() == PLANTED
    used = chain.stores().yardstick
    assert (used.kind, len(used.days), used.has_hours, used.has_orders) == yardstick


def test_it_says_why_it_cannot_judge():
    assert Chain(weeks=0).trade().kinds() == "no_history"
    early = Chain(weeks=0).daily_totals(DAY - timedelta(days=364)).trade(hours=range(10, 12))
    assert early.kinds() == "too_early"


def test_a_shortfall_splits_into_fewer_orders_and_smaller_orders():
    chain = Chain(hourly=200).trade(*[lambda store, hour: 0.5 if store == 3 else 1] * 2)
    stores, usual = chain.stores(), chain.size[3] * 10 * ORDER_VALUE * 10_000
    detail = stores.details.of(number_of(stores, 3))
    assert detail.gap.from_order_count + detail.gap.from_order_size == detail.gap.amount
    assert (detail.gap.from_order_count, detail.gap.from_order_size) == pytest.approx(
        (-usual / 2, -usual / 4), rel=0.2
    )
    normal = [stores.details.of(number_of(stores, each)) for each in range(10, 60)]
    assert (
        sum(
            each.band[hour][0] <= each.hours[hour] <= each.band[hour][1]
            for each in normal
            for hour in range(10, 20)
        )
        > 400
    )
    assert detail.hours[15] < detail.band[15][0]
