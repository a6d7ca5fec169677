"""A database alone is enough."""

import random
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal
from zoneinfo import ZoneInfo

import pytest

from tests.support.feeder import CoarseFeeder, Feeder
from tests.support.processes import Follower, net, report, salesdeck


@pytest.fixture
def fed(database_site):
    database_site.create_schema()
    feeder = Feeder(database_site)
    feeder.put(["tables"], "A", "10.0001")
    feeder.put(["tables"], "B", "20", hour=11)
    feeder.put(["tables"], "A", "7", day=database_site.today - timedelta(days=1))
    feeder.flush()
    return feeder


def test_the_report_joins_dimensions_and_its_exit_status_tells_live_from_stale(database_site, fed):
    site = database_site
    site.sql("INSERT INTO store (id, name, region) VALUES ('A', '宁波天一', 'East')")
    got = report("--config", site.config())
    assert (got["route"], got["state"], got["total"]["net"]) == ("tables", "live", "30.0001")
    assert [store["name"] for store in got["stores"]] == ["B", "宁波天一"]
    assert net(report("--config", site.config(), "--region", "East")) == Decimal("10.0001")
    past = report("--config", site.config(), "--day", site.today - timedelta(days=1))
    assert (past["state"], net(past), len(past["hours"])) == ("closed", 7, 24)
    fed.stop()
    site.sql("UPDATE heartbeat SET beat_at = beat_at - 60000")
    site.sql("UPDATE heartbeat_standby SET beat_at = beat_at - 600000")
    stale = report("--config", site.config(), status=3)
    assert (stale["route"], stale["state"], stale["total"]["net"]) == ("tables", "stale", "30.0001")
    assert 60 < (datetime.now(site.zone) - datetime.fromisoformat(stale["as_of"])).total_seconds() < 90


def test_a_malformed_row_counts_once_however_often_it_is_polled(database_site, fed):
    with Follower(database_site.config()) as board:
        board.until("tables", fed.total("tables"))
        database_site.sql(
            "INSERT INTO store_hour (hour, store_id, channel, sales) VALUES (%s, 'X', 'store', 5)",
            f"{database_site.today} 10:17:00",
        )
        fed.put(["tables"], "C", "1")
        board.until("tables", fed.total("tables"), check=lambda line: line["rejected"])
        assert {line["rejected"] for line in board.watch(4)} == {1}
    assert "hour is not the start of an hour" in board.errors.read_text()


@pytest.mark.parametrize(
    ("odd", "is_good"),
    [
        (("1", "0", "1"), True),
        (("0.000150", "0", "1"), True),
        (("999999999999.999900", None, "1"), True),
        (("1", "-1", "1"), False),
        (("1", "0", "3.05"), False),
        ((None, "0", "1"), False),
    ],
    ids=["ordinary", "a tie", "beyond a float", "negative refund", "part of an order", "no sales"],
)
def test_decimal_columns_are_read_exactly_beside_an_odd_row(database_site, odd, is_good):
    site, draw = database_site, random.Random(9)
    rows = [
        (str(Decimal(draw.randrange(-(10**9), 10**13)).scaleb(-4)), draw.choice(["0.1", None]), "2")
        for _ in range(60)
    ]
    site.sql(
        "CREATE TABLE store_hour (hour DATETIME, store_id CHAR(9), channel CHAR(9), sales DECIMAL(20, 6), "
        "refunds DECIMAL(20, 4), orders DECIMAL(9, 2))"
    )
    for number, row in enumerate([*rows, odd]):
        site.sql("INSERT INTO store_hour VALUES (%s, %s, 'c', %s, %s, %s)", site.hour(23), number, *row)
    got, good = report("--config", site.config(), status=0 if is_good else 3), rows + [odd] * is_good
    assert net(got) == sum(
        Decimal(sales).quantize(Decimal("0.0001"), ROUND_HALF_UP) - Decimal(refunds or 0)
        for sales, refunds, _ in good
    )
    assert (got["total"]["orders"], got["rejected"]) == (120 + is_good, int(not is_good))


def test_a_coarse_feed_with_no_updated_at_is_followed(database_site):
    feeder = CoarseFeeder(database_site)
    feeder.put(["tables"], "A", "10")
    with Follower(database_site.config()) as board:
        board.until("tables", 10)
        feeder.put(["tables"], "B", "2.5", hour=3)
        line = board.until("tables", Decimal("12.5"), check=lambda line: line["hours"][3]["net"] == "2.5")
    assert (line["total"]["orders"], line["total"]["refunds"]) == (None, None)


@pytest.mark.parametrize(
    ("kind", "spell"),
    [
        ("BIGINT", lambda hour: round(hour.timestamp() * 1000)),
        ("VARCHAR(30)", lambda hour: hour.isoformat()),
        ("VARCHAR(30)", lambda hour: f"{datetime.utcfromtimestamp(hour.timestamp()):%Y-%m-%dT%H:%M:%SZ}"),
    ],
    ids=["epoch", "offset", "utc"],
)
def test_a_time_column_is_read_in_its_own_spelling(database_site, kind, spell):
    site = database_site
    site.sql(f"CREATE TABLE total_hour (hour {kind}, sales DOUBLE)")
    midnight = datetime.combine(site.today, datetime.min.time(), site.zone)
    for hours, sales in ((-1, 100), (0, 0.1), (23, 0.2)):
        site.sql("INSERT INTO total_hour VALUES (%s, %s)", spell(midnight + timedelta(hours=hours)), sales)
    assert report("--config", site.config())["total"]["net"] == "0.3"


def test_a_wrong_password_table_column_or_database_gets_one_sentence(database_site, fed):
    site, url = database_site, database_site.sections["database"]["url"]
    cases = [
        ({}, {"SALESDECK_DATABASE__PASSWORD": "wröng-密码"}, "refused the password of user 'admin'"),
        ({"indicators.store_hour": {"table": "store_huor"}}, {}, "no table 'store_huor'"),
        (
            {"indicators.store_hour": {"fields": {"refunds": "back"}}},
            {},
            "Table store_hour has no column 'back'",
        ),
        ({"database": {"url": url + "x"}}, {}, f"{site.name}x does not exist"),
        ({"database": {"url": url.replace(site.name, "mysql")}}, {}, "salesdeck schema"),
    ]
    for changes, environment, named in cases:
        done = salesdeck(
            "report",
            "--config",
            site.config(changes | {"indicators.heartbeat": {"standby_table": ""}}),
            env=environment,
        )
        assert (done.returncode, done.stdout) == (1, ""), named
        assert named in done.stderr.splitlines()[0]
        assert "密码" not in done.stderr


def test_a_datetime_that_the_server_fills_in_is_read_in_the_servers_zone(database_site):
    site = database_site
    site.sql("CREATE TABLE total_day (day DATE, sales INT, updated_at DATETIME DEFAULT NOW())")
    for zone in ("Pacific/Auckland", "Pacific/Pago_Pago"):
        now = datetime.now(ZoneInfo(zone))
        site.sql("INSERT INTO total_day (day, sales) VALUES (%s, 5)", now.date())
        as_of = report("--config", site.config({"business": {"time_zone": zone}}))["as_of"]
        assert abs(datetime.fromisoformat(as_of) - now) < timedelta(minutes=1)
