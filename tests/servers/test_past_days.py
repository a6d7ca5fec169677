"""Every day that a figure is summed from or compared with is guarded as today is."""

import asyncio
import time
from dataclasses import replace
from datetime import datetime
from datetime import time as clock_time

import pytest

from app.alerts.digest import digest
from app.export.stamp import stamp
from indicators.model.dimensions import Scope
from indicators.model.query import Layout, Query
from tests.support.processes import Follower
from tests.support.proxy import Proxy
from tests.support.small_chain import STORES, Seen, SmallChain
from widgets.content.detail_wording import age_of, is_marked
from widgets.content.tables.registry import tables_of
from widgets.content.wording import Wording

ACME = Scope(where=(("brand", "Acme"),))


@pytest.fixture
def chain(database_site):
    return SmallChain(database_site)


def with_dead_channel(chain):
    """The web sold 100 an hour until 05:00, and has not been heard from since."""
    chain.fill([0], hours=range(1, 5), channel="web")
    since = round((time.time() - (chain.site.now.hour - 5) * 3600 - time.time() % 3600) * 1000)
    chain.insert("heartbeat", [{"channel": "web", "beat_at": since}])


def test_a_sound_period_is_checked_and_has_no_caveat(chain):
    chain.fill(range(14))
    seen = chain.view(chain.six_days())
    assert (seen.net, seen.caveats, seen.exit) == (6000, [], 0)
    assert seen.json["checked"]


def test_a_closed_period_loads_though_each_look_at_its_last_day_is_slow(chain):
    chain.fill(range(8))
    chain.feeder.flush()
    with Proxy(chain.site.mariadb.port, bits_a_second=1e7, round_trip=0.15) as link:
        config = chain.site.config({"database": {"url": chain.site.url(port=link.port)}})
        with Follower(config, "--from", str(chain.ago(7)), "--to", str(chain.ago(2))) as board:
            assert board.until(total=6000, state=None, timeout=120)["missing_days"] == []


def test_a_half_loaded_day_puts_its_period_in_doubt_and_is_named(chain):
    chain.fill(range(14))
    chain.cut(3, 4, "store_hour")
    seen = chain.view(chain.six_days())
    assert (seen.net, seen.caveats, seen.exit) == (5300, [("short", "figure", str(chain.ago(3)))], 3)
    assert (seen.json["caveats"][0]["amount"], seen.json["checked"]) == ("700", None)


def test_a_half_loaded_baseline_marks_the_change(chain):
    chain.fill(range(9))
    chain.cut(7, 4, "store_hour")
    seen = chain.view(Query(baseline="last_week"))
    assert (seen.net, seen.caveats, seen.exit) == (1000, [("short", "baseline", str(chain.ago(7)))], 3)
    assert seen.line.startswith("Live")
    assert "checked" not in seen.line


def test_days_that_only_the_standby_holds_whole_come_from_there(database_site):
    chain = SmallChain(database_site, ["tables", "standby"])
    chain.fill([0, 1, 4, 5])
    chain.fill([3], hours=range(1, 4))
    chain.fill([2, 3], "_standby")
    seen = chain.view(chain.six_days())
    assert (seen.net, seen.exit, seen.json["route"]) == (6000, 0, "tables")
    seen = chain.view(Query(day=chain.ago(2)))
    assert (seen.net, seen.exit, seen.json["route"]) == (1000, 0, "standby")


def test_a_day_that_only_the_stream_holds_whole_comes_from_there(site):
    chain = SmallChain(site, ["tables", "stream"])
    chain.fill(range(6), has_minutes=False)
    chain.cut(3, 4, "store_hour")
    asyncio.run(chain.send(chain.store_hours(range(5, -1, -1))))
    seen = chain.view(Query(day=chain.ago(3)))
    assert (seen.net, seen.json["route"]) == (1000, "stream")
    assert chain.view(chain.six_days()).net == 6000


def test_with_kafka_alone_a_late_sale_and_a_correction_reach_the_period(kafka_site):
    chain = SmallChain(kafka_site, ["stream"])

    async def run():
        await chain.send(chain.store_hours(range(5, -1, -1)))
        async with chain.viewer() as viewer:
            assert (await viewer.sees(chain.six_days())).net == 6000
            await chain.send(chain.store_hours([3], sales=50) + chain.store_hours([2], hours=[23]))
            seen = await viewer.sees(
                chain.six_days(), when=lambda seen: seen.net == 7100 and not seen.caveats
            )
            assert "restated" in seen.line

    asyncio.run(run())


def test_a_missing_day_is_a_doubt_and_hides_no_other_caveat(chain):
    chain.fill([0, 1, 2, *range(4, 30)])
    with_dead_channel(chain)
    seen = chain.view(chain.six_days())
    assert (seen.net, seen.exit) == (5400, 3)
    assert seen.caveats == [
        ("missing", "figure", str(chain.ago(3))),
        ("partial", "figure", str(chain.ago(0))),
    ]
    aged = replace(
        seen.snapshot, status=replace(seen.snapshot.status, history_as_of=seen.snapshot.status.now)
    )
    for said in (stamp(aged)["Status"], str(digest(aged))):
        assert "no figures for" in said
        assert "partial: web missing since 05:00" in said
        assert "Earlier days as of" in said


def test_a_weekday_on_which_the_chain_never_trades_is_no_doubt(chain):
    chain.fill([back for back in range(35) if back % 7 != 3])
    seen = chain.view(chain.six_days())
    assert (seen.net, seen.exit, seen.caveats) == (5000, 0, [])


def test_rewinding_keeps_a_dead_channel_partial(chain):
    chain.fill(range(3))
    with_dead_channel(chain)
    assert ("partial", "figure", str(chain.ago(0))) in chain.view(Query(at=clock_time(9))).caveats
    assert chain.view(Query(at=clock_time(4))).caveats == []


@pytest.mark.parametrize("back", [0, 3])
def test_orders_and_members_sales_are_checked_as_money_is(chain, back):
    chain.fill(range(9))
    day = chain.ago(back)
    chain.site.sql("UPDATE store_hour SET orders = 1, member_sales = 1000 WHERE DATE(hour) = %s", day)
    seen = chain.view(chain.six_days())
    assert (seen.net, seen.exit) == (6000, 3)
    assert sorted(seen.caveats) == [("members", "figure", str(day)), ("orders", "figure", str(day))]


def test_a_region_says_how_much_has_no_region_until_the_list_is_whole_again(chain):
    chain.fill(range(2))
    chain.site.sql("DELETE FROM store WHERE id = 'S2'")

    async def run():
        async with chain.viewer() as viewer:
            seen = await viewer.sees(east := Query(Scope("East")))
            assert (seen.net, seen.caveats, seen.json["caveats"][0]["amount"]) == (
                250,
                [("unlisted", "figure")],
                "250",
            )
            chain.insert("store", [{"id": "S2", "region": "East"}])
            assert (await viewer.sees(east, when=lambda seen: seen.net == 500)).caveats == []

    asyncio.run(run())


def test_with_no_heartbeat_a_day_is_provisional_until_its_channels_delays_have_passed(database_site):
    chain = SmallChain(database_site, ["standby"])
    chain.feeder.stop()
    chain.feeder.silence("standby")
    chain.insert("channel", [{"id": "store", "name": "Stores", "delay_seconds": 86_400}])
    chain.fill(range(4))
    assert chain.view(Query(day=chain.ago(1))).caveats[0] == ("provisional", "figure", str(chain.ago(1)))
    assert chain.view(Query(day=chain.ago(2))).caveats == []


def test_tables_that_hold_only_past_days_are_not_live(database_site):
    chain = SmallChain(database_site, ["standby"])
    chain.feeder.stop()
    chain.feeder.silence("standby")
    chain.site.sql("DELETE FROM heartbeat_standby")
    chain.fill(range(1, 9))
    seen = chain.view(Query())
    assert seen.json["state"] != "live"
    assert seen.exit


def test_a_brand_follows_a_restated_day_and_is_in_doubt_while_its_table_is_dead(chain):
    chain.fill(range(14))
    chain.fill_products(range(14))

    async def run():
        async with chain.viewer() as viewer:
            seen = await viewer.sees(query := chain.six_days(scope=ACME))
            assert (seen.net, seen.caveats) == (6000, [])
            for table, day in (
                ("sku_day", "day"),
                ("store_hour", "DATE(hour)"),
                ("channel_minute", "DATE(minute)"),
            ):
                chain.site.sql(f"UPDATE {table} SET sales = 2 * sales WHERE {day} = %s", chain.ago(3))
            await viewer.sees(query, when=lambda seen: seen.net == 7000 and not seen.caveats)

    asyncio.run(run())
    chain.site.sql("UPDATE sku_day SET sales = 25 WHERE day = %s", chain.ago(0))
    seen = chain.view(Query(ACME))
    assert (seen.net, seen.caveats, seen.exit) == (100, [("unitemised", "figure", str(chain.ago(0)))], 3)


def test_products_are_in_doubt_when_days_in_the_middle_are_lacking(chain):
    chain.fill(range(14))
    chain.fill_products([0, 1, 5, *range(6, 14)])
    snapshot = chain.view(chain.six_days(), "products").snapshot
    answer = snapshot.details["products"]
    assert [(*each.days, each.amount) for each in answer.doubts] == [(chain.ago(n), 10**7) for n in (4, 3, 2)]
    assert Seen(snapshot, "products").caveats == [("short", "figure", str(chain.ago(n))) for n in (4, 3, 2)]
    assert "in doubt: they differ by" in age_of(answer, snapshot, Wording(snapshot))


def test_a_stores_brands_say_that_they_are_out_of_date(chain):
    chain.fill(range(14))
    chain.fill_products(range(4, 14))
    chain.site.sql("UPDATE sku_day SET updated_at = NOW() - INTERVAL 4 DAY")
    snapshot = chain.view(Query(Scope(where=(("id", "S1"),))), "store").snapshot
    (note,) = (each.note for each in tables_of(snapshot, "store") if each.key == "brands")
    assert "These figures are as of" in note
    assert "in doubt" in note


def test_members_are_as_old_as_their_table_where_nothing_else_can_check_them(chain):
    chain.fill(range(3))
    row = {"day": chain.ago(0), "member_id": "M", "store_id": "S1", "channel": "store", "sales": 10}
    chain.insert("member_day", [row])
    assert not chain.view(Query(), "members").json["members"]["stale"]
    chain.site.sql("UPDATE member_day SET updated_at = NOW() - INTERVAL 9 HOUR")
    assert chain.view(Query(), "members").json["members"]["stale"]


def test_each_places_stock_has_its_own_age_and_an_old_count_gives_no_transfer(chain):
    chain.fill(range(3))
    chain.fill_products(range(3))
    chain.insert(
        "warehouse", [{"id": each, "kind": "regional", "region": each} for each in set(STORES.values())]
    )
    now = round(time.time() * 1000)

    def stock(days_old):
        counts = {"East": (10, now), "West": (5000, now - days_old * 86_400_000)}
        chain.insert(
            "stock",
            [
                {"sku": "A", "warehouse": each, "on_hand": units, "counted_at": at}
                for each, (units, at) in counts.items()
            ],
        )
        snapshot = chain.view(Query(), "stock").snapshot
        answer = snapshot.details["stock"]
        donors = [each.donor.id for each in answer.result.transfers]
        return (
            donors,
            [each.id for each in answer.result.old_counts],
            answer.result.counted_at,
            is_marked(answer, snapshot),
        )

    assert stock(0) == (["West"], [], now, False)
    assert stock(3) == ([], ["West"], now - 3 * 86_400_000, True)


def test_a_coarse_feeds_period_takes_a_day_from_the_standby(database_site):
    chain = SmallChain(database_site, ["tables", "standby"])
    database_site.sql("DROP TABLE store_hour, channel_minute")
    money = "sales DECIMAL(18, 4), refunds DECIMAL(18, 4), orders INT"
    database_site.sql(f"CREATE TABLE total_day (day DATE PRIMARY KEY, {money})")
    database_site.sql(
        f"CREATE TABLE store_day (day DATE, store_id VARCHAR(9), {money}, PRIMARY KEY (day, store_id))"
    )
    days = [{"day": chain.ago(back), "refunds": 0} for back in (0, 1, 3, 4, 5)]
    chain.insert("total_day", [each | {"sales": 1000, "orders": 200} for each in days])
    chain.insert(
        "store_day",
        [each | {"store_id": store, "sales": 250, "orders": 50} for each in days for store in STORES],
    )
    chain.fill([2], "_standby")
    seen = chain.view(chain.six_days())
    assert (seen.net, seen.json["total"]["orders"], seen.exit) == (6000, 1200, 0)
    assert [each["net"] for each in seen.json["stores"]] == ["1500"] * 4
    assert chain.view(chain.six_days(scope=Scope("East"))).net == 3000


def test_a_region_names_a_slow_channel_that_has_yet_to_sell_there_today(chain):
    chain.fill(range(9))
    chain.fill(range(1, 9), channel="web")
    chain.insert("channel", [{"id": "web", "name": "Web", "delay_seconds": 12 * 3600}])
    now = round(time.time() * 1000)
    chain.insert("heartbeat", [{"channel": "web", "beat_at": now, "complete_through": now - 3_600_000}])
    assert chain.view(Query(Scope("East"))).caveats == [("delayed", "figure", str(chain.ago(0)))]


def test_an_export_of_products_has_the_caveats_of_the_sales(chain):
    chain.fill(range(2))
    chain.fill_products(range(2))
    with_dead_channel(chain)
    seen = chain.view(Query(), "products")
    assert "partial: web missing since" in stamp(seen.snapshot, page="products")["Status"]


def test_what_is_little_for_the_chain_puts_one_stores_products_in_doubt(chain):
    chain.fill(range(9))
    chain.fill_products(range(9))
    chain.site.sql("UPDATE sku_day SET sales = 170 WHERE store_id = 'S1' AND day = %s", chain.ago(2))
    day, s1, s2 = chain.ago(2), Scope(where=(("id", "S1"),)), Scope(where=(("id", "S2"),))

    async def run():
        async with chain.viewer() as viewer:
            for scope, kinds in ((ACME, []), (s1.at("brand", "Acme"), ["unitemised"])):
                seen = await viewer.sees(chain.six_days(scope=scope))
                assert seen.caveats == [(each, "figure", str(day)) for each in kinds]
            assert (await viewer.sees(chain.six_days(scope=s2.at("brand", "Acme")))).caveats == []
            for scope, lacking in ((Scope(), None), (s1, "80"), (s2, None)):
                seen = await viewer.sees(chain.six_days(scope=scope), "products")
                assert seen.json["products"]["lacking"] == lacking
            for by, kinds in (("channel", []), ("store", ["short"])):
                seen = await viewer.sees(Query(day=day, layout=Layout((by,), "brand")), "explore")
                assert seen.caveats == [(each, "figure", str(day)) for each in kinds]

    asyncio.run(run())


def test_a_brand_says_how_much_was_sold_of_products_that_are_not_listed(chain):
    chain.fill(range(9))
    chain.fill_products(range(9))
    chain.site.sql("UPDATE sku_day SET sku = 'B' WHERE store_id = 'S1' AND day = %s", chain.ago(2))
    seen = chain.view(chain.six_days(scope=ACME))
    assert (seen.net, seen.caveats) == (5750, [("unlisted_products", "figure")])
    assert seen.json["caveats"][0]["amount"] == "250"
    assert chain.view(Query(ACME, chain.ago(1))).caveats == [("unlisted_products", "baseline")]
    assert chain.view(chain.six_days(scope=ACME.at("region", "West"))).caveats == []


def test_a_missing_day_is_a_doubt_by_itself_too(chain):
    chain.fill([0, 1, 2, *range(4, 30)])
    seen = chain.view(Query(day=chain.ago(3)))
    assert (seen.net, seen.caveats, seen.exit) == (None, [("missing", "figure", str(chain.ago(3)))], 3)


def test_a_standby_with_no_heartbeat_fills_a_hole(chain):
    chain.fill(range(9), has_minutes=False)
    chain.cut(3, 4, "store_hour")
    chain.fill([3], "_standby", has_minutes=False)
    assert chain.view(chain.six_days()).net == 6000


def test_a_day_that_the_standby_left_unfinished_is_a_doubt(chain):
    chain.fill([0, 1, 2, *range(4, 9)])
    chain.fill([3], "_standby", hours=range(1, 4))
    stopped = datetime.fromisoformat(chain.site.hour(4, chain.ago(3))).replace(tzinfo=chain.site.zone)
    chain.insert("heartbeat_standby", [{"channel": "store", "beat_at": stopped.timestamp() * 1000}])
    seen = chain.view(chain.six_days())
    assert (seen.net, seen.exit, seen.caveats[0]) == (5300, 3, ("unfinished", "figure", str(chain.ago(3))))
