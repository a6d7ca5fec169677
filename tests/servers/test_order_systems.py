"""The standby job and `doctor` on order systems that are not ours, on MySQL and PostgreSQL."""

import re
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from app.settings.file import load_settings
from app.settings.wiring import business_of, order_systems_of, shape_of
from datasource.problem import Outage
from indicators.model.contract import STORE_HOUR
from pipeline.flink.files import orders_schema
from pipeline.scan import unions
from pipeline.scan.reader import Scan
from pipeline.standby.lease import Lease
from tests.support.feeder import Feeder
from tests.support.order_database import OrderDatabase
from tests.support.processes import Follower, Job, eventually, report, salesdeck

HEADER = {"paid_at": "pay_time", "store_id": "shop_code", "channel": "source", "order_id": "order_no"}
DECLARED = {
    "channels": ["store"],
    "header": {
        "table": "trade",
        "columns": HEADER | {"member_id": "vip_no", "updated_at": "modified"},
        "status": "status",
        "counts": [20, 30, 40],
    },
    "lines": {
        "table": "trade_item",
        "header": "trade_id",
        "columns": {"amount": "net_amount", "quantity": "qty", "sku": "sku"},
    },
    "refunds": {
        "table": "trade_refund",
        "header": "trade_id",
        "columns": {"paid_at": "refund_time", "amount": "amount", "sku": "sku", "updated_at": "modified"},
        "status": "status",
        "counts": ["DONE"],
    },
}


def utc(site, clock):
    local = datetime.fromisoformat(f"{site.today} {clock}").replace(tzinfo=site.zone)
    return local.astimezone(UTC).replace(tzinfo=None)


def utc_now():
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0)


def scan_of(site):
    settings = load_settings(site.config())
    return closing(Scan(order_systems_of(settings)[0], business_of(settings)))


def doctor(site):
    return salesdeck("doctor", "--config", site.config()).stdout


def line_of(said, hop):
    return next(" ".join(line.split()) for line in said.splitlines() if line.split()[2:3] == [hop])


def fail_over(site):
    site.create_schema()
    feeder = Feeder(site, ["tables"])
    feeder.flush()
    feeder.silence("tables")


@pytest.fixture
def trades(orders):
    """Net 125 in the hour from 09:00, from two orders."""
    site, at = orders.site, orders.instant
    orders.sql(
        f"CREATE TABLE trade (id INT PRIMARY KEY, order_no CHAR(12), shop_code CHAR(8), source CHAR(8), "
        f"status INT, vip_no CHAR(8), pay_time {at}, modified {at})",
        "CREATE TABLE trade_item (trade_id INT, sku CHAR(6), qty INT, net_amount DECIMAL(10, 2))",
        f"CREATE TABLE trade_refund (trade_id INT, sku CHAR(6), status VARCHAR(8), amount DECIMAL(10, 2), "
        f"refund_time {at}, modified {at})",
        "CREATE INDEX a ON trade (pay_time)",
        "CREATE INDEX b ON trade (modified)",
        "CREATE INDEX c ON trade_refund (refund_time)",
        "CREATE INDEX d ON trade_refund (modified)",
        "CREATE INDEX e ON trade_item (trade_id)",
    )
    paid, back = utc(site, "09:05"), utc(site, "09:40")
    statuses = [(1, "A", 20, paid), (2, "B", 40, paid), (3, "A", 10, None), (4, "A", 90, paid)]
    orders.insert(
        "trade", [(n, f"T{n}", shop, "store", status, "", at, paid) for n, shop, status, at in statuses]
    )
    orders.insert(
        "trade_item", [(1, "K1", 1, 60), (1, "K2", 2, 40), (2, "K1", 1, 30), (3, "K1", 1, 7), (4, "K1", 1, 9)]
    )
    orders.insert("trade_refund", [(1, "K1", "DONE", 5, back, back), (2, "K1", "ASKED", 30, back, back)])
    orders.use(**DECLARED)
    return orders


def test_the_standby_follows_declared_tables_through_parts_voids_and_absurd_lines(trades):
    site = trades.site
    fail_over(site)

    def until(total, count):
        return board.until("standby", total, check=lambda line: line["total"]["orders"] == count)

    with Job(site.config()) as job, Follower(site.config()) as board:
        assert [each["id"] for each in until(125, 2)["stores"]] == ["A", "B"]
        trades.insert("trade", [(5, "T1", "A", "store", 20, "v1", utc(site, "11:01"), utc_now())])
        trades.insert("trade_item", [(5, "K1", 1, 1000)])
        trades.sql(f"UPDATE trade SET modified = '{utc_now()}' WHERE id = 5")
        until(1125, 2)
        # The order's first part is void, so it now counts in the later hour.
        trades.sql(f"UPDATE trade SET status = 90, modified = '{utc_now()}' WHERE id = 1")
        eventually(
            lambda: (
                site.sql(
                    "SELECT HOUR(hour), store_id, sales, orders FROM store_hour_standby "
                    "WHERE sales > 0 ORDER BY 1"
                )
                == ((9, "B", 30, 1), (11, "A", 1000, 1))
            )
        )
    assert "Faulty" not in job.said


def test_bad_lines_are_skipped_counted_and_shown_and_lines_with_no_stamp_are_found(orders):
    site, paid = orders.site, utc(orders.site, "09:05")
    orders.create_lines(orders.instant)
    orders.use()
    rows = [
        ("A", 100),
        ("A ", 50),
        ("x" * 150, 7),
        (None, 3),
        ("B", 16901234567892),
        ("B", -(10**15)),
        ("B", None),
    ]
    orders.insert("order_line", [(paid, store, "store", "o", amount, None, None) for store, amount in rows])
    if orders.is_postgresql:
        orders.sql(
            f"INSERT INTO order_line VALUES ('{paid}', 'B', 'store', 'o', 'NaN', NULL, now()), "
            "('infinity', 'B', 'store', 'o', 1, NULL, now()), (NULL, 'B', 'store', 'o', 1, NULL, 'infinity')"
        )
    else:
        orders.sql(
            "SET sql_mode = ''", "INSERT INTO order_line VALUES (0, 'B', 'store', 'o', 1, NULL, NOW())"
        )
    fail_over(site)
    with Job(site.config()) as job, Follower(site.config()) as board:
        board.until("standby", 160, check=lambda line: line["rejected"] == 2 + orders.is_postgresql)
        assert "order lines with absurd amounts" in job.said
        assert report("--config", site.config())["rejected"] == 2 + orders.is_postgresql
        orders.insert("order_line", [(utc_now(), "A", "store", "p", 1, None, None)])
        board.until("standby", 161, timeout=10)


def test_a_pin_to_the_primary_stops_a_blocked_statement_on_the_server(orders):
    site = orders.site
    orders.create_lines(orders.instant)
    orders.use()
    fail_over(site)
    with orders.connected() as locker, Job(site.config()):
        locker.exec_driver_sql(
            "BEGIN; LOCK TABLE order_line" if orders.is_postgresql else "LOCK TABLES order_line WRITE"
        )
        eventually(orders.running_statements)
        assert (
            salesdeck("switch", "primary", "--reason", "load", "--yes", "--config", site.config()).returncode
            == 0
        )
        eventually(lambda: not orders.running_statements(), 5)


def test_a_statement_has_a_time_limit_on_the_server(orders, monkeypatch):
    orders.create_lines(orders.instant)
    orders.use()
    monkeypatch.setattr("pipeline.scan.reader.SCAN_TIMEOUT_SECONDS", 2)
    with orders.connected() as locker, scan_of(orders.site) as scan:
        locker.exec_driver_sql(
            "BEGIN; LOCK TABLE order_line" if orders.is_postgresql else "LOCK TABLES order_line WRITE"
        )
        with pytest.raises(Outage, match="does not answer in time"):
            scan.slice(datetime(2026, 1, 1))
        assert not orders.running_statements()


def test_doctor_rehearses_the_outage_and_compares_it_with_the_primary(trades):
    site = trades.site
    site.create_schema()
    assert "net sales of 125. The primary has no such hour" in line_of(doctor(site), "rehearsal")
    for store, sales, refunds in (("A", 100, 5), ("B", 30, 0)):
        site.sql(
            "INSERT INTO store_hour (hour, store_id, channel, sales, refunds) "
            f"VALUES ('{site.hour(9)}', '{store}', 'store', {sales}, {refunds})"
        )
    Feeder(site, ["tables"]).flush()
    said = doctor(site)
    assert line_of(said, "rehearsal").startswith("ok standby rehearsal")
    assert [line.split()[1:3] for line in said.splitlines() if line.startswith("FAIL")] == [
        ["standby", "job"]
    ]
    header, refunds = DECLARED["header"], DECLARED["refunds"]
    for changed, named in (
        (
            {"header": header | {"columns": HEADER | {"store_id": "order_no"}}},
            "not its store 'A', 'B', 'T1', 'T2'",
        ),
        ({"header": header | {"counts": [20, 40, 90]}}, "paid sales of 130, and the scan 139"),
        ({"refunds": refunds | {"counts": ["DONE", "ASKED"]}}, "refunds of 5, and the scan 35"),
    ):
        trades.use(**DECLARED | changed)
        assert re.match(f"FAIL .*{named}", line_of(doctor(site), "rehearsal"))


def test_doctor_names_times_that_are_numbers_or_in_another_zone_and_a_missing_index(orders):
    site = orders.site
    site.create_schema()
    orders.create_lines(orders.wall)
    orders.sql("DROP INDEX by_updated" + " ON order_line" * (not orders.is_postgresql))
    orders.insert("order_line", [(site.now + timedelta(hours=3), "A", "store", "o", 1, None, None)])
    orders.use()
    said = doctor(site)
    assert re.match("FAIL .*paid in the future: 1.*time_zone", line_of(said, "time"))
    assert "No index serves updated_at of the query" in said
    orders.use(query="SELECT 1760000000 AS paid_at, store_id, channel, order_id, amount FROM order_line")
    assert re.match("FAIL .*paid_at is a number", line_of(doctor(site), "field"))
    ids = "store_id, channel, order_id, amount, updated_at AS update_at FROM order_line"
    orders.use(query=f"SELECT updated_at AS paid_at, {ids} UNION ALL SELECT paid_at, {ids}")
    said = doctor(site)
    assert "In SELECT 2, paid_at has no zone" in said
    assert "update_at (for updated_at?)" in said


def test_a_job_that_cannot_read_or_write_says_that_it_is_faulty(database_site):
    site = database_site
    site.create_orders()
    site.add_order(site.hour(9), "A", "10")
    fail_over(site)
    site.sql("RENAME TABLE order_line TO elsewhere")
    site.sql("ALTER TABLE store_hour_standby ADD COLUMN required INT NOT NULL, DROP COLUMN updated_at")
    site.sql("ALTER TABLE standby_job DROP COLUMN skipped_lines")
    with Job(site.config()) as job:
        eventually(lambda: re.search("Faulty: .*order_line", job.said))
        site.sql("RENAME TABLE elsewhere TO order_line")
        eventually(lambda: re.search("Faulty: .*cannot be written.*required", job.said))
        assert "Faulty" in salesdeck("report", "--page", "sources", "--config", site.config()).stdout
        site.sql("ALTER TABLE store_hour_standby DROP COLUMN required")
        eventually(lambda: site.sql("SELECT state, is_faulty FROM standby_job") == (("warm", 0),))


def test_a_leader_whose_connection_is_kept_alive_for_it_is_deposed(database_site, monkeypatch):
    monkeypatch.setattr("pipeline.standby.lease.DEPOSED_AFTER_SECONDS", 0.5)
    database, reports = database_site.mariadb.admin(database_site.name), [0]
    with database.connected(UTC) as old, database.connected(UTC) as new:
        assert Lease(old, lambda: None).take()
        waiting = Lease(new, lambda: reports[0])
        for reports[0] in range(8):
            assert not waiting.take()
            time.sleep(0.1)
        eventually(waiting.take, 3)
        old.invalidate()


@pytest.mark.parametrize("is_split", [None, True])
def test_a_slice_of_the_shipped_view_reads_only_its_own_rows(database_site, monkeypatch, is_split):
    """Taking the UNION apart is for old MySQL, and is tried on any server too."""
    site, orders = database_site, OrderDatabase(database_site)
    if is_split:
        monkeypatch.setattr(unions, "reads_unions_whole", lambda _connection: True)
    orders.use()
    orders.sql(*filter(str.strip, re.split(r"(?m);$", orders_schema(shape_of(load_settings(site.config()))))))
    orders.sql("DROP EVENT beat")
    times = [datetime(2026, 5, 1) + timedelta(minutes=each) for each in range(6000)]
    orders.insert(
        "sale_line",
        [(n + 1, n, "A", "c", None, "K", 1, 3, 0, None, at, None, at) for n, at in enumerate(times)],
    )
    orders.insert("refund", [(n + 1, n, "A", "c", None, "K", 1, None, at, at) for n, at in enumerate(times)])
    site.sections["orders"] = [
        {"url": site.url(f"{site.documented_account('scan')}:{site.mariadb.password.reveal()}")}
    ]

    def rows_read():
        with scan.connected() as connection:
            return sum(
                int(each[1]) for each in connection.exec_driver_sql("SHOW STATUS LIKE 'Handler_read%%'")
            )

    with scan_of(site) as scan:
        before, (row,) = rows_read(), scan.slice(datetime(2026, 5, 2, 9))[STORE_HOUR].values()
        assert (Decimal(row[0]), Decimal(row[1]), row[2]) == (300_000, 100_000, 10)
        assert rows_read() - before < 1000
        with scan.connected() as connection:
            assert len(scan.branches(connection)) == 2 or not is_split


def test_a_union_is_taken_apart_only_where_its_selects_simply_add_up():
    assert unions.selects_of(
        "SELECT 'UNION ALL' a -- union all\nunion  all SELECT (SELECT 1 UNION ALL SELECT 2);"
    ) == [
        "SELECT 'UNION ALL' a  ",
        " SELECT (SELECT 1 UNION ALL SELECT 2)",
    ]
    for whole in ("SELECT 1 UNION ALL SELECT 2 LIMIT 1", "SELECT 1 UNION ALL SELECT 2 UNION SELECT 2"):
        assert unions.selects_of(whole) == [whole]
    renamed = unions.with_distinct_names("SELECT 0, 0 AS `0`, f(a, b) FROM t")
    assert renamed.split() == "SELECT 0 AS c0, 0 AS c1, f(a, b) AS c2 FROM t".split()  # noqa: SIM905


def test_postgresql_is_reached_by_verified_tls_and_its_refusals_are_named(
    database_site, postgresql, certificates
):
    site, orders = database_site, OrderDatabase(database_site, postgresql)
    orders.create_lines(orders.instant)
    site.sections["database"], site.sections["kafka"] = None, {"bootstrap_servers": "127.0.0.1:1"}
    by_name, ca = orders.url.replace("127.0.0.1", "localhost"), str(certificates.ca)

    def said(**settings):
        orders.use(**settings)
        return "\n".join(line for line in doctor(site).splitlines() if line.split()[1:2] == ["orders"])

    assert "certificate is verified" in said(ca_file=ca)
    assert "could not be verified" in said(tls=True, url=f"{orders.url}?sslmode=require")
    assert "orders.verify_name = false" in said(url=by_name, ca_file=ca)
    assert "The query gives" in said(url=by_name, ca_file=ca, verify_name=False)
    assert "could not be verified" in said(ca_file=str(certificates.wrong_ca), verify_name=False)
    assert "refused the password" in said(url=orders.url.replace("secret", "wrong"))
    assert "does not exist" in said(url=f"{orders.url}_x")
