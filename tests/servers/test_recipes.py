"""The set-ups in docs/own-feeds.md, with only their addresses and zones changed."""

import asyncio
import re
import tomllib
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import pytest

from tests.support.changelogs import base64_cents, encoded, wall_millis
from tests.support.processes import Follower, Job, net, report, salesdeck
from tests.support.proxy import Proxy
from tests.support.site import Site

MANUAL = (Path(__file__).parents[2] / "docs" / "own-feeds.md").read_text(encoding="utf-8")
RECIPES = re.findall(r"(?s)```toml\n(.*?)```", MANUAL.partition("\n## Two examples")[2])


def configure(site, recipe, *urls):
    given = tomllib.loads(recipe)
    recipe = recipe.replace(given["business"]["time_zone"], site.zone.key).replace(
        "127.0.0.1:9092", site.kafka.bootstrap_servers
    )
    for section, url in zip(("database", "standby_database"), urls, strict=False):
        recipe = recipe.replace(given[section]["url"], url)
    path = site.folder / "recipe.toml"
    path.write_text(f"{recipe}\n[failover]\nstale_after = 6\n", encoding="utf-8")
    return path


@pytest.fixture
def second(tmp_path, mariadb, monkeypatch):
    """Another database, which no statement on the first one's connection could name by accident."""
    monkeypatch.setenv("SALESDECK_STANDBY_DATABASE__PASSWORD", mariadb.password.reveal())
    return Site(tmp_path, None, mariadb)


def test_a_shared_topic_in_cents_with_a_second_server(site, second):
    day, config = f"{site.today:%Y%m%d}", configure(site, RECIPES[0], site.url(), second.url())
    for place, fen in ((site, 1000), (second, 3000)):
        place.sql(
            "CREATE TABLE ads_shop_hour (dt CHAR(8), hr TINYINT, shop INT, gmv_fen BIGINT, "
            "order_cnt INT, vip_pct DECIMAL(5,2))"
        )
        place.sql(
            "INSERT INTO ads_shop_hour VALUES (%s, 0, 1021, %s, 1, 50), (%s, 13, 1021, 5, 1, "
            "0), ('20200101', 9, 1, 7, 1, 0)",
            day,
            fen,
            day,
        )
    site.sql("CREATE TABLE sys_config (cfg_key VARCHAR(40), cfg_value VARCHAR(40))")
    site.sql("INSERT INTO sys_config VALUES ('is_master', '1'), ('theme', 'dark')")
    messages = [
        {
            "type": "shop_hour",
            "dims": {"dt": day, "hr": 9, "shop": 1021},
            "metrics": {"gmv_fen": 1234500, "order_cnt": 31, "vip_pct": 62.5},
        },
        {
            "type": "platform_minute",
            "dims": {"ts": f"{day}0905", "platform": "all"},
            "metrics": {"gmv_fen": 1234500},
        },
        {"type": "page_views", "n": 3},
    ]
    asyncio.run(site.produce("realtime_metrics", encoded((None, each) for each in messages)))
    with Follower(config) as board:
        line = board.until("stream", Decimal(12345))
        assert (line["total"]["orders"], line["total"]["member_sales"], line["rejected"]) == (
            31,
            "7715.625",
            0,
        )
        site.kafka.kill()
        site.sql("INSERT INTO ads_shop_hour VALUES (%s, 9, 1021, 1234600, 32, 60)", day)
        board.until("tables", Decimal("12356.05"))
        assert (
            salesdeck("switch", "standby", "--config", config, "--reason", "drill", "--yes").returncode == 0
        )
        assert site.sql("SELECT cfg_value FROM sys_config ORDER BY cfg_key") == (("0",), ("dark",))
        second.sql("INSERT INTO ads_shop_hour VALUES (%s, 9, 1021, 1234700, 33, 60)", day)
        board.until("standby", Decimal("12377.05"))


def test_debezium_over_a_warehouse_in_utc(site):
    config = configure(site, RECIPES[1], site.url())
    hours = {
        hour: datetime.fromisoformat(site.hour(hour))
        .replace(tzinfo=site.zone)
        .astimezone(UTC)
        .replace(tzinfo=None)
        for hour in (0, 9)
    }
    site.sql(
        "CREATE TABLE hourly_takings (starts DATETIME, takings DECIMAL(12,2), baskets INT, changed DATETIME)"
    )
    site.sql("CREATE TABLE till_day (trade_date DATE, branch VARCHAR(8), till INT, takings DECIMAL(12,2))")
    site.sql("CREATE TABLE pulse (at DATETIME)")
    site.sql(
        "INSERT INTO hourly_takings VALUES (%s, 10.5, 1, UTC_TIMESTAMP()), (%s, 20, 2, "
        "UTC_TIMESTAMP()), (%s - INTERVAL 1 HOUR, 999, 1, UTC_TIMESTAMP())",
        *hours.values(),
        hours[0],
    )
    site.sql("INSERT INTO till_day VALUES (%s, '0042', 1, 10.5), (%s, '0042', 2, 20)", site.today, site.today)
    site.sql("INSERT INTO pulse VALUES (UTC_TIMESTAMP())")

    def send(topic, **row):
        asyncio.run(site.produce(topic, encoded([({"id": 7}, {"before": None, "after": row, "op": "c"})])))

    def figures(line):
        return {each["hour"]: each["net"] for each in line["hours"] if each["net"] != "0"}, [
            (each["id"], each["net"]) for each in line["stores"]
        ]

    send("dw.hourly_takings", starts=wall_millis(hours[9]), takings=base64_cents("1224.06"), baskets=5)
    send("dw.branch_day", trade_date=(site.today - date(1970, 1, 1)).days, branch="0042", takings="AeJA")
    send("dw.pulse", at=wall_millis(datetime.now(UTC).replace(tzinfo=None)))
    with Follower(config) as board:

        def beat_until(route, total):
            def beat_and_check(line):
                site.sql("UPDATE pulse SET at = UTC_TIMESTAMP()")
                if site.kafka.is_running:
                    send("dw.pulse", at=wall_millis(datetime.now(UTC).replace(tzinfo=None)))
                return (line["route"], line["state"], net(line)) == (route, "live", Decimal(total))

            return board.until(state=None, check=beat_and_check)

        line = beat_until("stream", "1234.56")
        assert figures(line) == ({0: "10.5", 9: "1224.06"}, [("0042", "1234.56")])
        site.kafka.kill()
        site.sql("UPDATE hourly_takings SET takings = 1230, changed = UTC_TIMESTAMP() WHERE baskets = 2")
        line = beat_until("tables", "1240.5")
        assert figures(line) == ({0: "10.5", 9: "1230"}, [("0042", "30.5")])


def test_the_standby_job_works_on_its_own_server_while_the_primarys_is_away(database_site, second):
    site = database_site
    site.sql("CREATE TABLE gmv (dt DATE, fen BIGINT)")
    second.create_orders()
    second.add_order(site.hour(9), "A", "12.5")
    with Proxy(site.mariadb.port) as link:
        site.sections |= {
            "database": {"url": site.url(port=link.port)},
            "standby_database": {"url": second.url()},
            "orders": [{"url": second.url()}],
            "indicators.total_day": {
                "table": "gmv",
                "fields": {"day": "dt", "sales": "fen"},
                "amount_unit": 0.01,
            },
        }
        site.create_schema()
    assert [
        {name for (name,) in each.sql("SHOW TABLES")} & {"link_switch", "store_hour_standby", "store"}
        for each in (site, second)
    ] == [{"store"}, {"link_switch", "store_hour_standby"}]
    with Job(site.config()), Follower(site.config()) as board:
        board.until("standby", Decimal("12.5"))
    assert second.sql("SELECT is_master FROM link_switch") == ((0,),)


def test_a_table_with_several_rows_for_a_key_is_refused_and_a_bad_query_is_named(database_site):
    site = database_site
    site.sql("CREATE TABLE tills (day DATE, store_id CHAR(1), till INT, sales INT)")
    site.sql("INSERT INTO tills VALUES (%s, 'A', 1, 5), (%s, 'A', 2, 7)", site.today, site.today)
    for mapping, named in (
        ({"table": "tills"}, "several rows for one day, store_id"),
        ({"table": "tills", "where": {"till": 3}}, "has till = 3"),
        ({"query": "SELECT nope FROM tills"}, "query for store_day"),
    ):
        done = salesdeck("report", "--config", site.config({"indicators.store_day": mapping}))
        assert (done.returncode, done.stdout, named in done.stderr) == (1, "", True), done.stderr
    chosen = site.config({"indicators.store_day": {"table": "tills", "where": {"till": 2}}})
    assert net(report("--config", chosen)) == 7


def test_hours_that_stopped_long_ago_are_not_live_even_with_no_updated_at(database_site):
    site = database_site
    site.sql("CREATE TABLE total_hour (hour DATETIME, sales INT)")
    site.sql("INSERT INTO total_hour VALUES (%s, 5)", site.hour(9))
    got = report("--config", site.config(), status=3)
    assert (net(got), got["as_of"][11:16]) == (5, "10:00")
