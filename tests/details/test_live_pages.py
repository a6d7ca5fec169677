"""The three pages on a real MariaDB, with figures small enough to work out by hand."""

import asyncio
import csv
import stat
import time
from contextlib import closing
from datetime import datetime, timedelta

import pytest

from app.boards.live import live_session
from app.host.paths import cache_folder
from indicators.model.query import Query
from tests.support.feeder import Feeder
from tests.support.processes import report, salesdeck
from tests.support.windows import Screen, run_on_qt
from widgets.pages.details.segment_dialog import SegmentDialog

SECRET_MEMBER = "=m-secret"


def insert(site, table, columns, *rows):
    with closing(site.connect()) as connection, connection.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {table} ({columns}) VALUES ({', '.join(['%s'] * len(rows[0]))})", rows
        )


@pytest.fixture
def shop(database_site):
    site = database_site
    site.create_schema()
    (feeder := Feeder(site, ["tables"])).put(["tables"], "A", "1360")
    feeder.flush()

    def ago(days):
        return site.today - timedelta(days=days)

    insert(
        site,
        "store",
        "id, name, region",
        ("A", "Anchor", "East"),
        ("B", "Bay", "West"),
        ("C", "Cove", "West"),
    )
    insert(
        site,
        "channel",
        "id, name, channel_group",
        ("store", "Stores", "offline"),
        ("tmall", "Tmall", "online"),
    )
    insert(
        site,
        "warehouse",
        "id, name, kind, region",
        ("WE", "East depot", "regional", "East"),
        ("WW", "West depot", "regional", "West"),
        ("H", "Hub", "ecommerce", None),
    )
    insert(
        site,
        "product",
        "sku, name, brand, category, launched_on",
        ("007", "=Coat", "Oku", "Coats", ago(1)),
        ("8", "Hat", "Fen", "Hats", None),
        ("9", "Sock", "Fen", "Socks", None),
    )
    insert(
        site,
        "sku_day",
        "day, sku, store_id, channel, sales, refunds, units, discount",
        (ago(0), "007", "A", "store", 1200, 120, 12, 300),
        (ago(0), "007", "B", "store", 100, 0, 1, 0),
        (ago(0), "8", "C", "tmall", 60, 0, 6, 0),
        (ago(1), "8", "C", "tmall", 760, 0, 2, 0),
        (ago(7), "8", "C", "tmall", 380, 0, 1, 0),
        (ago(8), "8", "C", "tmall", 190, 0, 1, 0),
    )
    counted = round(time.time() - 3600) * 1000
    insert(
        site,
        "stock",
        "sku, warehouse, on_hand, counted_at",
        *(
            (*row, counted)
            for row in (("007", "WE", 20), ("007", "WW", 50), ("8", "H", 900), ("9", "WE", 33))
        ),
    )
    insert(
        site,
        "member",
        "id, tier, channel, joined_on",
        (SECRET_MEMBER, "Gold", "tmall", None),
        ("m2", "Gold", "store", ago(900)),
        ("m3", "Silver", "store", None),
    )
    insert(
        site,
        "member_day",
        "day, member_id, store_id, channel, sales, refunds, orders",
        (ago(0), SECRET_MEMBER, "A", "store", 100, 0, 1),
        (ago(0), SECRET_MEMBER, "C", "tmall", 50, 10, 2),
        (ago(0), "m2", "A", "store", 30, 0, 1),
        (ago(0), "m3", "A", "store", 0, 5, 0),
        (ago(20), "m3", "B", "store", 500, 0, 1),
    )
    site.counted = counted
    return site


def page(site, name, *view, changes=None, status=0):
    return report("--config", site.config(changes), "--page", name, *view, status=status)[name]


def test_products_give_brands_markets_launches_and_a_past_days_change(shop):
    got = page(shop, "products")
    assert [
        (each["name"], each["amount"], each["discount_depth"], each["refund_rate"]) for each in got["brands"]
    ] == [("Oku", "1180", 0.1875, round(120 / 1300, 6)), ("Fen", "60", 0, 0)]
    assert [(each["market"], each["name"], each["amount"]) for each in got["markets"]] == [
        ("Tmall", "Fen", "60"),
        ("East", "Oku", "1080"),
        ("West", "Oku", "100"),
        ("West", "Fen", "60"),
    ]
    assert [(each["sku"], each["amount"], each["share"], each["regions"]) for each in got["launches"]] == [
        ("007", "1180", 0.59, 2)
    ]
    for days, sales in ((1, 760), (8, 190)):
        insert(
            shop,
            "store_hour",
            "hour, store_id, channel, sales",
            (shop.hour(10, shop.today - timedelta(days=days)), "C", "store", sales),
        )
    (hat,) = page(shop, "products", "--day", shop.today - timedelta(days=1), "--compare", "last-week")["top"]
    assert (hat["amount"], hat["change"]) == ("760", 3)


def test_stock_gives_cover_what_is_idle_and_a_transfer_that_a_warehouse_can_act_on(shop, tmp_path):
    got = page(shop, "stock")
    as_of = datetime.fromisoformat(got["as_of"])
    hours = (as_of - as_of.replace(hour=0, minute=0, second=0)).total_seconds() / 3600
    coat, hat = got["stock"]
    assert [(each["short_products"], each["on_hand"]) for each in got["totals"]] == [(1, "1003")]
    assert (coat["sku"], coat["regional"], hat["ecommerce"], hat["at_risk"]) == ("007", "70", "900", None)
    assert coat["cover_hours"] == pytest.approx(70 / (13 / hours), rel=0.001)
    assert coat["sell_through"] == pytest.approx(13 / 83, abs=1e-6)
    assert float(coat["at_risk"]) == pytest.approx((12 / hours * 168 - 20) * 100, rel=0.001)
    assert datetime.fromisoformat(got["counted_at"]).timestamp() * 1000 == shop.counted
    assert [(each["sku"], each["on_hand"]) for each in got["idle"]] == [("9", "33")]
    assert (
        salesdeck(
            "report", "--config", shop.config(), "--page", "stock", "--output", tmp_path / "t.csv"
        ).returncode
        == 0
    )
    (move,) = (
        each
        for each in csv.DictReader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines())
        if each["Table"] == "Suggested transfers"
    )
    assert [move[each] for each in ("SKU", "Product", "From (id)", "To")] == [
        "007",
        "'=Coat",
        "WW",
        "East depot",
    ]
    # The West keeps a week of its own sales.
    assert 0 <= 50 - 168 / hours - int(move["Units"]) < 1.02


def test_sales_that_draw_on_no_counted_stock_are_in_the_rate_and_make_no_place_short(shop):
    insert(
        shop,
        "sku_day",
        "day, sku, store_id, channel, sales, units",
        *((shop.today, "9", store, "store", 10, units) for store, units in (("unlisted", 50), ("B", 17))),
    )
    (sock,) = (each for each in page(shop, "stock")["stock"] if each["sku"] == "9")
    assert (sock["sell_through"], sock["at_risk"]) == (0.67, None)


@pytest.mark.parametrize(
    ("name", "table", "key"),
    [("products", "product", "sku"), ("members", "member", "id"), ("stock", "stock", "sku, warehouse")],
)
def test_a_joined_table_with_no_key_is_read_until_it_repeats_a_row_that_would_double_sales(
    shop, name, table, key
):
    shop.sql(f"RENAME TABLE {table} TO keyed")
    shop.sql(f"CREATE TABLE {table} (line SERIAL, INDEX ({key})) AS SELECT * FROM keyed")
    assert not page(shop, name)["problem"]
    shop.sql(f"INSERT INTO {table} SELECT NULL, keyed.* FROM keyed")
    done = salesdeck("report", "--config", shop.config(), "--page", name)
    assert (done.returncode, done.stdout) == (1, "")
    assert f"several rows for one {key} in table {table}" in done.stderr
    assert f"several rows for one {key}" in salesdeck("doctor", "--config", shop.config()).stdout


def test_what_the_standby_does_not_scan_comes_from_the_primary_with_its_age_and_is_never_zero(shop):
    (feeder := Feeder(shop, ["standby"])).put(["standby"], "A", "1360")
    feeder.flush()
    shop.sql("INSERT INTO sku_day_standby SELECT * FROM sku_day")
    shop.sql("UPDATE sku_day_standby SET units = units * 2")
    shop.sql("UPDATE link_switch SET is_master = 0, pinned = 1")
    insert(shop, "standby_job", "id, details_from, details_at", (1, shop.today, time.time() * 1000))
    got = page(shop, "stock")
    assert (got["totals"][0]["on_hand"], got["stock"][0]["sell_through"]) == ("1003", round(26 / 96, 6))
    shop.sql("DELETE FROM stock")
    done = salesdeck("report", "--config", shop.config(), "--page", "stock")
    assert (done.returncode, "its table has no rows" in done.stderr) == (1, True)


def test_products_that_add_up_to_far_more_than_the_days_sales_are_in_doubt(shop):
    yesterday = shop.today - timedelta(days=1)
    insert(
        shop, "store_hour", "hour, store_id, channel, sales", (shop.hour(10, yesterday), "C", "tmall", 380)
    )
    assert page(shop, "products", "--day", yesterday, status=3)["lacking"] == "-380"
    assert page(shop, "products", "--day", yesterday, "--at", "10:30")["lacking"] is None


def test_regions_come_from_the_boards_own_stores_though_those_are_a_file_and_the_rows_are_padded(shop):
    (shop.folder / "stores.csv").write_text("id,name,region\nA,Anchor,East\nB,Bay,West\nC,Cove,West\n")
    shop.sql("DROP TABLE store")
    shop.sql("UPDATE sku_day SET store_id = CONCAT(' ', store_id, ' ')")
    shop.sections["dimensions.store"] = {"file": "stores.csv"}
    products = page(shop, "products")
    assert [(each["market"], each["amount"]) for each in products["markets"]][1:3] == [
        ("East", "1080"),
        ("West", "100"),
    ]
    assert products["launches"][0]["regions"] == 2
    assert page(shop, "stock")["totals"][0]["short_products"] == 1


def test_a_member_is_counted_once_and_neither_a_refund_nor_an_old_member_is_a_new_buyer(shop):
    got = page(shop, "members")
    assert got["buyers"] == [
        {"buyers": 2, "new": 1, "returning": 1, "amount": "170", "spend": "85", "weekly": 2, "monthly": 3}
    ]
    assert [(each["name"], each["buyers"]) for each in got["tiers"] + got["sources"]] == [
        ("Gold", 2),
        ("Stores", 1),
        ("Tmall", 1),
    ]
    assert page(shop, "members", "--channel", "tmall", "--visitor")["buyers"][0] | {
        "weekly": 0,
        "monthly": 0,
    } == {"buyers": 1, "new": 1, "returning": 0, "amount": None, "spend": None, "weekly": 0, "monthly": 0}


def test_a_replica_that_is_behind_says_so_and_a_missing_table_is_named(shop):
    replica = f"{shop.name}_replica"
    shop.sql(f"CREATE DATABASE {replica}")
    for table in ("sku_day", "heartbeat"):
        shop.sql(f"CREATE TABLE {replica}.{table} AS SELECT * FROM {table}")
    shop.sql(f"UPDATE {replica}.heartbeat SET beat_at = beat_at - 600000")
    changes = {"details": {"url": shop.url(f"admin:{shop.mariadb.password.reveal()}") + "_replica"}}
    got = page(shop, "products", changes=changes, status=3)
    assert (got["stale"], got["top"][0]["name"]) == (True, "007")
    assert "the replica may have stalled" in salesdeck("doctor", "--config", shop.config(changes)).stdout
    done = salesdeck("report", "--config", shop.config(changes), "--page", "members")
    assert (done.returncode, done.stdout) == (1, "")
    assert "no table 'member_day'" in done.stderr


def on_a_desk(qapp, config, play):
    async def run():
        session = live_session(config, Query())
        async with session.running():
            screen = Screen(session)
            try:
                await screen.until(lambda: screen.status.state == "live")
                await play(screen)
            finally:
                screen.window.close()

    run_on_qt(qapp, run())


async def answered(screen, name):
    await screen.until(
        lambda: name in screen.window.snapshot.details and not screen.window.snapshot.details[name].is_reading
    )
    return screen.window.snapshot.details[name]


def test_a_locked_table_times_out_or_is_cancelled_on_the_server_while_the_board_stays_live(shop, qapp):
    def waiting():
        return shop.sql(
            "SELECT COUNT(*) FROM information_schema.processlist WHERE db = %s AND state LIKE '%%lock%%'",
            shop.name,
        )[0][0]

    async def play(screen):
        seen = set()

        def is_over():
            seen.add((screen.status.state, screen.status.route, screen.status.problems))
            return not screen.window.snapshot.details["products"].is_reading

        with closing(shop.connect()) as locker:
            locker.cursor().execute("LOCK TABLES sku_day WRITE")
            screen.window.open_page("products")
            await screen.until(is_over)
            assert "took over 5 s" in screen.window.page("products").placeholder.content[1]
            assert seen == {("live", "tables", ())}
            button = screen.window.page("products").age.again
            button.click()
            await screen.until(lambda: waiting() and button.text() == "Cancel")
            button.click()
            assert (await answered(screen, "products")).problem == "It was cancelled."
            assert not waiting()
        await screen.until(lambda: button.text() == "Read again")
        button.click()
        await screen.until(lambda: screen.window.page("products").brands.isVisible())

    on_a_desk(qapp, shop.config({"details": {"time_limit": 5}}), play)


@pytest.mark.parametrize("account", ["board", "marketer"])
def test_a_segment_is_counted_and_saved_and_only_its_grant_exports_it(shop, qapp, tmp_path, account):
    async def play(screen):
        screen.window.open_page("members")
        await answered(screen, "members")

        def opened():
            screen.window.page("members").segments.click()
            return [each for each in screen.window.findChildren(SegmentDialog) if each.isVisible()][-1]

        async def counted(**conditions):
            for name, value in conditions.items():
                dialog.numbers[name].setValue(value) if name in dialog.numbers else dialog.choices[
                    name
                ].setCurrentText(value)
            dialog.count.click()
            await screen.until(lambda: dialog.count.text() == "Count")
            return dialog.total.text()

        dialog = opened()
        assert await counted() == "3 members"
        assert "Gold 67% · Silver 33%" in dialog.profile.text()
        assert await counted(quiet_at_least=10) == "1 member"
        assert await counted(quiet_at_least=0, quiet_at_most=5) == "2 members"
        assert await counted(region="West") == "1 member"
        assert await counted(region="Any", least_spend=141) == "0 members"
        assert await counted(least_spend=140, least_orders=3, tier="Gold") == "1 member"
        assert "¥140.00 each" in dialog.profile.text()
        dialog.name.setText("Best")
        dialog.save.click()
        saved = dialog.segment
        dialog.reject()
        dialog = opened()
        dialog.saved.setCurrentText("Best")
        dialog.saved.activated.emit(1)
        assert dialog.segment == saved
        dialog.export_to(str(tmp_path / "ids.csv"))
        await screen.until(lambda: dialog.count.text() == "Count")
        said.append(dialog.profile.text())
        assert SECRET_MEMBER not in repr(screen.window.snapshot.details)
        dialog.reject()
        await asyncio.sleep(0)

    said = []
    on_a_desk(qapp, shop.config({"database": {"url": shop.url(shop.documented_account(account))}}), play)
    if account == "board":
        assert "INSERT on table member_export" in said[0]
        assert not (tmp_path / "ids.csv").exists()
    else:
        assert (tmp_path / "ids.csv").read_text("utf-8-sig").split() == ["member_id", f"'{SECRET_MEMBER}"]
        assert stat.S_IMODE((tmp_path / "ids.csv").stat().st_mode) == 0o600
        assert len(shop.sql("SELECT * FROM member_export")) == 1
    assert not any(
        SECRET_MEMBER.encode() in each.read_bytes()
        for each in cache_folder().parent.rglob("*")
        if each.is_file()
    )
