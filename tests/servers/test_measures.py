"""A site's own measures and districts, on every route, beside plain SQL."""

import asyncio
import json
import random
from decimal import ROUND_HALF_UP, Decimal

import pytest

from tests.support.feeder import Feeder
from tests.support.processes import Follower, Job, report, salesdeck

MEASURES = {
    "measures.cost": {"kind": "money"},
    "measures.visits": {"kind": "count"},
    "measures.margin": {"name": "Gross margin", "formula": "(net - cost) / net", "kind": "share"},
    "measures.conversion": {"formula": "orders / visits", "kind": "share"},
}
DISTRICTS = {"A": "Pudong", "B": "Pudong", "C": "Xuhui", "D": "Xuhui"}
HOURS = """SELECT DATE_FORMAT(paid_at, '%Y-%m-%d %H:00:00'), store_id, channel, SUM(GREATEST(amount, 0)),
    SUM(GREATEST(-amount, 0)), SUM(amount > 0), SUM(cost), SUM(visits) FROM order_line GROUP BY 1, 2, 3"""
FIELDS = ("hour", "store_id", "channel", "sales", "refunds", "orders", "cost", "visits")


@pytest.fixture
def shop(site):
    site.sections |= MEASURES
    site.create_orders()
    site.create_schema()
    site.sql("ALTER TABLE order_line ADD cost DECIMAL(12, 2), ADD visits INT")
    site.sql("ALTER TABLE store ADD District TEXT, ADD photo BLOB, ADD floors INT DEFAULT 2")
    for store, district in DISTRICTS.items():
        site.sql("INSERT INTO store (id, region, District) VALUES (%s, 'East', %s)", store, district)
    dice = random.Random(7)
    for number in range(60):
        sign, amount = -1 if number % 9 == 8 else 1, Decimal(dice.randrange(100, 90_000)) / 100
        site.sql(
            "INSERT INTO order_line (paid_at, store_id, channel, order_id, amount, cost, visits) "
            "VALUES (%s, %s, %s, %s, %s, %s, %s)",
            f"{site.today} {dice.randrange(7, 11):02}:{number:02}:00",
            dice.choice("ABCD"),
            dice.choice(["store", "tmall"]),
            number,
            sign * amount,
            sign * amount * dice.randrange(30, 90) / 100,
            dice.randrange(1, 9) * (sign > 0),
        )
    return site


def by_sql(site, stores="ABCD"):
    ((net, cost, orders, visits),) = site.sql(
        "SELECT SUM(amount), SUM(cost), SUM(amount > 0), SUM(visits) FROM order_line WHERE store_id IN %s",
        tuple(stores),
    )
    shares = [
        each.quantize(Decimal("0.000001"), ROUND_HALF_UP) for each in ((net - cost) / net, orders / visits)
    ]
    return dict(zip(("cost", "visits", "margin", "conversion"), (cost, visits, *shares), strict=True))


def shown(figures):
    return {name: value and Decimal(value) for name, value in figures["measures"].items()}


def assert_agrees(site, route, *source):
    got = report(*source, "--measure", "margin")
    assert (got["route"], shown(got["total"])) == (route, by_sql(site))
    ranked = sorted(DISTRICTS, key=lambda each: -by_sql(site, each)["margin"])
    assert [(each["id"], shown(each)) for each in got["stores"]] == [
        (each, by_sql(site, each)) for each in ranked
    ]
    assert shown(report(*source, "--where", "district=Xuhui")["total"]) == by_sql(site, "CD")


def test_margin_and_conversion_agree_with_sql_on_the_stream_and_the_tables(shop):
    rows = [dict(zip(FIELDS, map(str, each), strict=True)) for each in shop.sql(HOURS)]
    messages = [(json.dumps(list(each.values())[:3]).encode(), json.dumps(each).encode()) for each in rows]
    asyncio.run(shop.produce(shop.topics["store_hour"], messages))
    shop.sql(f"INSERT INTO store_hour ({', '.join(FIELDS)}) {HOURS}")
    Feeder(shop, ["stream", "tables"]).flush()
    assert_agrees(shop, "stream", "--config", shop.config())
    tables = ("--config", shop.config({"kafka": None}))
    assert_agrees(shop, "tables", *tables)

    shop.sql("UPDATE store_hour SET cost = NULL WHERE store_id = 'A' ORDER BY hour LIMIT 1")
    got = report(*tables, "--measure", "margin")
    assert shown(got["total"]) == by_sql(shop) | {"cost": None, "margin": None}
    assert (got["stores"][-1]["id"], got["stores"][-1]["measures"]["margin"]) == ("A", None)
    assert shown(report(*tables, "--store", "B", "--store", "C", "--where", "floors=2")["total"]) == by_sql(
        shop, "BC"
    )
    assert shown(report(*tables, "--store", "B", "--visitor")["total"]) == by_sql(shop, "B") | {"cost": None}
    assert (
        "No store's district is 'Xuhiu'" in salesdeck("report", *tables, "--where", "district=Xuhiu").stderr
    )


def test_they_agree_on_the_standby_which_also_works_before_its_column_is_added(shop):
    feeder = Feeder(shop, ["tables"])
    feeder.flush()
    feeder.silence("tables")
    config, ((net,),) = shop.config({"kafka": None}), shop.sql("SELECT SUM(amount) FROM order_line")
    with Job(config), Follower(config) as board:
        board.until("standby", net)
        assert_agrees(shop, "standby", "--config", config)
        shop.sql("UPDATE order_line SET visits = NULL WHERE amount > 0 LIMIT 1")
        board.until("standby", check=lambda line: line["total"]["measures"]["conversion"] is None)
    shop.sql("ALTER TABLE store_hour_standby DROP cost")
    shop.add_order(shop.now, "A", "1")
    with Job(config), Follower(config) as board:
        assert board.until("standby", net + 1)["total"]["measures"]["margin"] is None


def test_they_agree_in_a_file_and_in_days_backfilled_from_it(shop):
    shop.sql("UPDATE order_line SET paid_at = paid_at - INTERVAL 1 DAY")
    lines = shop.sql("SELECT paid_at, store_id, channel, order_id, amount, cost, visits FROM order_line")
    orders, stores = shop.folder / "orders.csv", shop.folder / "stores.csv"
    orders.write_text(
        "time,store,channel,order,amount,COGS,Visits\n"
        + "\n".join(",".join(map(str, each)) for each in lines)
    )
    stores.write_text("id,District\n" + "\n".join(map(",".join, DISTRICTS.items())))
    only_measures = shop.config(dict.fromkeys(shop.sections.keys() - MEASURES.keys()))
    assert_agrees(shop, "file", orders, stores, "--config", only_measures, "--map", "cost=COGS")
    config = shop.config({"kafka": None})
    assert salesdeck("backfill", "--config", config, orders, "--map", "cost=COGS").returncode == 0
    assert_agrees(shop, "tables", "--config", config, "--day", lines[0][0].date())
