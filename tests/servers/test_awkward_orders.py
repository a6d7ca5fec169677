"""One set of awkward orders gives the same figures from a file and from the scan, in any type of time."""

import csv
from collections import Counter
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest

from app.operations.scanning import DayRange, run_backfill
from app.settings.file import load_settings
from datasource.files.tables.options import FileOptions
from pipeline.flink.files import orders_schema
from pipeline.flink.plan import Shape
from tests.support import awkward
from tests.support.awkward import BACK, BARCODE, DAYS, EVE, LINES, LONDON, VOIDED
from tests.support.feeder import Feeder
from tests.support.processes import net, report


def in_london(site):
    site.sections["business"] = {"time_zone": LONDON.key}
    site.create_schema()


def backfill(site, days=DAYS, files=()):
    for day in days:
        run_backfill(load_settings(site.config()), files, FileOptions(), DayRange(day, day), overwrite=True)


def assert_exact(site, names=awkward.KEYS):
    for name in names:
        assert awkward.stored(site.sql, name) == awkward.expected(name), name


def test_the_expected_figures_are_those_worked_out_by_hand():
    hours = awkward.expected("store_hour")
    assert hours[f"{EVE} 10:00:00", "S1", "store"] == (Decimal("30.01"), 0, 1)
    assert hours[f"{EVE} 11:00:00", "S1", "store"] == (40, 0, 0)
    assert hours[f"{BACK} 00:00:00", "S1", "store"] == (1280, 0, 1)
    assert hours[f"{BACK} 01:00:00", "S1", "store"] == (14, 0, 2)
    assert hours[f"{BACK} 01:00:00", "S2", "store"] == (7680, 0, 1)


@pytest.mark.parametrize(
    "stored_as", ["instant", "Europe/London", "UTC", "Asia/Kathmandu", "Europe/Paris", "epoch"]
)
def test_the_scan(orders, stored_as, capsys):
    site, lines = orders.site, [*LINES, *VOIDED, BARCODE]
    in_london(site)
    if stored_as == "epoch":
        # MySQL gives this the type of a wall clock.
        time = "to_timestamp(paid_at)" if orders.is_postgresql else "FROM_UNIXTIME(paid_at)"
        orders.create_lines("BIGINT")
        orders.use(
            query=f"SELECT {time} AS paid_at, store_id, channel, order_id, amount, member_id FROM order_line"
        )
        times = [int(each.at.timestamp()) for each in lines]
    else:
        orders.create_lines(orders.instant if stored_as == "instant" else orders.wall)
        orders.use(**({} if stored_as == "instant" else {"time_zone": stored_as}))
        times = [each.wall(UTC if stored_as == "instant" else ZoneInfo(stored_as)) for each in lines]
    orders.insert("order_line", [(at, *each[1:], None) for at, each in zip(times, lines, strict=True)])
    backfill(site, [EVE])
    assert "Skipped 1 order line with an absurd amount: 6901234567892" in capsys.readouterr().out
    orders.sql("DELETE FROM order_line WHERE amount IN (999, 1)")
    backfill(site)
    assert_exact(site)


def test_a_file(database_site, tmp_path):
    path = tmp_path / "orders.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                ["paid_at", "store_id", "channel", "order_id", "amount", "member_id"],
                *([each.wall(LONDON), *each[1:]] for each in LINES),
            ]
        )
    in_london(database_site)
    backfill(database_site, files=[path])
    assert_exact(database_site)
    with path.open("a", newline="") as file:
        csv.writer(file).writerow([BARCODE.wall(LONDON), *BARCODE[1:]])
    for day in DAYS:
        by_store, shown = Counter(), report(path, "--day", day)
        hours = {key: sums for key, sums in awkward.expected("store_hour").items() if str(day) in key[0]}
        for (_hour, store, _channel), (sales, refunds, _orders) in hours.items():
            by_store[store] += sales - refunds
        assert {
            each["id"]: Decimal(each["net"]) for each in shown["stores"] if Decimal(each["net"])
        } == by_store
        assert shown["total"]["orders"] == sum(each[2] for each in hours.values())


@pytest.mark.parametrize("server_zone", [None, "Asia/Tokyo"])
def test_a_result_table_of_timestamps_is_read_by_the_offset_of_each_date(database_site, server_zone):
    site = database_site
    site.sections["business"] = {"time_zone": LONDON.key}
    site.sections["database"] |= {"time_zone": server_zone} if server_zone else {}
    site.sql(
        "CREATE TABLE store_hour (hour TIMESTAMP NULL, store_id VARCHAR(9), channel VARCHAR(9), "
        "sales DECIMAL(12, 4), updated_at TIMESTAMP DEFAULT NOW())"
    )
    now = datetime.now(UTC)
    by_hour = Counter({now.replace(minute=0, second=0, microsecond=0): 1})
    for line in (each for each in LINES if each.amount > 0):
        by_hour[line.at.replace(minute=0, second=0)] += line.amount
    with site.connect() as connection, connection.cursor() as cursor:
        cursor.execute("SET time_zone = '+00:00'")
        cursor.executemany(
            "INSERT INTO store_hour (hour, store_id, channel, sales) VALUES (%s, 'A', 'c', %s)",
            [*by_hour.items()],
        )
    for day in DAYS:
        wanted, shown = Counter(), report("--config", site.config(), "--day", day)
        for line in (each for each in LINES if each.amount > 0 and each.wall(LONDON).date() == day):
            wanted[line.wall(LONDON).hour] += line.amount
        assert {
            each["hour"]: Decimal(each["net"]) for each in shown["hours"] if Decimal(each["net"])
        } == wanted


def test_padded_ids_are_one_store_on_kafka_and_in_tables(site):
    site.create_schema()
    site.sql("INSERT INTO store (id, name, region) VALUES ('S1  ', 'Leeds', 'North ')")
    feeder = Feeder(site, ["stream", "tables"])
    # A writer that sums two spellings apart, and a store that the topic pads and the table does not.
    for route, store, sales in [("stream", "S1", 100), ("stream", "S1 ", 40), ("stream", "S2  ", 7)]:
        feeder.put([route], store, sales, channel="store   ")
    feeder.put(["tables"], "S1", 140)
    feeder.put(["tables"], "S2", 7)
    feeder.flush()
    for changes in ({}, {"kafka": None}):
        shown = report("--config", site.config(changes))
        assert [(each["id"], each["name"], each["net"]) for each in shown["stores"]] == [
            ("S1", "Leeds", "140"),
            ("S2", "S2", "7"),
        ]
        assert (net(shown), len(shown["channels"]), shown["doubts"]) == (147, 1, [])
    assert net(report("--config", site.config(), "--region", "North")) == 140


def test_the_shipped_heartbeat_is_true_in_the_hour_that_comes_twice(database_site):
    """A server with no zone tables cannot be put in London, so the expression itself is checked too."""
    beat = orders_schema(Shape("t", 1, 1, 2, False)).split("SET beat_at = ")[1].split(" WHERE")[0]
    assert "NOW" not in beat
    moment = datetime.combine(BACK, datetime.min.time(), UTC) + timedelta(minutes=30, milliseconds=250)
    with database_site.connect() as connection, connection.cursor() as cursor:
        cursor.execute(f"SET time_zone = '+01:00', timestamp = {moment.timestamp()}")
        cursor.execute(f"SELECT {beat}")
        assert cursor.fetchall() == ((round(moment.timestamp() * 1000),),)
