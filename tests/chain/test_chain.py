"""From the till to the board, through MariaDB, Debezium, Kafka and Flink."""

import csv
import json
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import partial
from itertools import pairwise
from pathlib import Path

import pytest

from app.settings.wiring import shape_of
from tests.support import awkward
from tests.support.pos import SUMMED
from tests.support.processes import Follower, eventually, net, report
from tests.support.stacks import STALE_AFTER, running, write_jobs

pytestmark = [pytest.mark.chain, pytest.mark.timeout(1200)]

PUBLIC = Path(__file__).parents[3] / "shared" / "data" / "orders"
STREAMED = ("store_hour", "channel_minute")


def agree(read, names, pos, since):
    """Waits for it, and on failure shows the difference."""
    deadline = time.monotonic() + 90
    for name in names:
        expected = pos.summed(name, since)
        while read(name, since) != expected and time.monotonic() < deadline:
            time.sleep(0.3)
        assert read(name, since) == expected != {}, name


def total(pos):
    return sum(sales - refunds for sales, refunds, *_ in pos.summed("store_hour", pos.now.date()).values())


def stock_the_shop(pos):
    """Before Debezium starts, so that all this comes by its snapshot."""
    today = pos.now.date()
    for database, channel in (("pos", "store"), ("web", "tmall")):
        pos.sql("CALL add_heartbeat(%s)", channel, database=database)
        pos.sql("INSERT INTO product (sku, brand) VALUES ('K0', 'Oku'), ('K1', '品牌')", database=database)
    pos.sql(
        "INSERT INTO member VALUES ('old', '2020-01-01', 'Gold', 'store'), ('new', %s, 'Silver', 'tmall')",
        today,
    )
    pos.sql("INSERT INTO store VALUES ('A', 'Leeds', 'North', NULL)")
    pos.sql("INSERT INTO stock VALUES ('K0', 'A', 5, 1790000000000), ('K1', 'A', 7, NULL)")
    pos.order("1.0001", 2, member="new")
    pos.order(30, paid_at=pos.now - timedelta(days=1), member="old")


def change_orders_in_every_way(pos):
    corrected, moved, voided, unpaid, refunded = (
        pos.order(10, 20, store=f"S{each}", member="new") for each in range(5)
    )
    never_paid = pos.order(500, paid_at=None)
    pos.order(7, 8, 9, channel="tmall", database="web")
    # So that these are changes to rows that Flink has already counted.
    agree(pos.table, ["store_hour"], pos, pos.now.date())
    pos.sql("UPDATE sale_line SET amount = amount / 3 WHERE order_id = %s", corrected)
    pos.sql(
        "UPDATE sale_line SET store_id = 'A', paid_at = paid_at - INTERVAL 3 HOUR WHERE order_id = %s", moved
    )
    pos.sql("DELETE FROM sale_line WHERE order_id = %s", voided)
    pos.sql("UPDATE sale_line SET paid_at = NULL WHERE order_id = %s", unpaid)
    pos.sql(
        "UPDATE sale_line SET cancelled_at = %s WHERE order_id IN (%s, %s)", pos.now, never_paid, refunded
    )
    pos.refund(refunded, "12.5")
    for database in ("pos", "web"):
        pos.sql("UPDATE product SET brand = 'Mirren', unit_cost = 9 WHERE sku = 'K0'", database=database)
        pos.sql("INSERT INTO product (sku, unit_cost) VALUES ('K2', 0.31)", database=database)
    pos.sql("UPDATE stock SET on_hand = 4 WHERE sku = 'K0'")


def assert_no_live_line_is_short(lines, pos, base):
    """While orders are only added, a figure has all that was committed before its `as_of`, and never
    falls on one link.
    """
    for line in (each for each in lines if each["state"] == "live" and not each["partial"]):
        # It is the newer order system's beat. One that is further behind than this is marked as partial.
        as_of = datetime.fromisoformat(line["as_of"]).timestamp() - STALE_AFTER
        assert net(line) >= base + sum(amount for at, amount in pos.sold if at < as_of), line["route"]
    for before, after in pairwise(lines):
        assert net(after) >= net(before) or (before["route"] == "standby") != (after["route"] == "standby")


def kill_connect_before_it_saves(stack, pos, board):
    """It saves its offsets on a timer, so an older copy is put back: sales that were counted will come
    again.
    """
    offsets = stack.connect.offsets
    # The file is rewritten in place, so one read could catch it half done.
    saved = eventually(lambda: (read := offsets.read_bytes()) == offsets.read_bytes() and read)
    counted = total(pos)
    board.until("stream", check=lambda line: net(line) > counted + 300)
    stack.connect.kill()
    offsets.write_bytes(saved)


def test_the_whole_chain(tmp_path, monkeypatch):
    with running(tmp_path, monkeypatch, ("pos", "web")) as (stack, pos):
        today = pos.now.date()
        yesterday, closed = today - timedelta(days=1), pos.now.replace(minute=0, second=0) - timedelta(days=3)
        stock_the_shop(pos)
        late = pos.order(40, paid_at=closed)
        pos.sql(
            "INSERT INTO store_hour (hour, store_id, channel, sales) VALUES (%s, 'A', 'store', 999)",
            closed,
            database="sales",
        )
        stack.start_jobs()
        stack.await_beats(seconds=120, most_age=5)
        stack.standby.start()
        with Follower(stack.config) as board:
            board.until("stream", total(pos))
            change_orders_in_every_way(pos)
            pos.sql("UPDATE sale_line SET amount = 41 WHERE order_id = %s", late)
            base = total(pos)
            assert board.until("stream", base)["stores"][0]["name"] == "Leeds"

            seen, stop = len(board.lines), pos.keep_selling()
            board.until("stream", check=lambda line: net(line) > base + 300)
            eventually(
                lambda: all(
                    stack.flink.last_checkpoint(stack.files / f"{each}.sql") for each in ("topics", "tables")
                )
            )
            stack.flink.kill()
            first = board.until("standby")
            board.until("standby", check=lambda line: net(line) > net(first))
            stack.flink.start()
            board.until("stream", timeout=120)
            stop()
            board.until("stream", total(pos))
            assert_no_live_line_is_short(board.lines[seen:], pos, base)

            stop = pos.keep_selling()
            kill_connect_before_it_saves(stack, pos, board)
            stack.connect.start()
            stop()
            agree(pos.topic, STREAMED, pos, yesterday)
            assert pos.topic("brand_day", yesterday) == {}
            agree(pos.table, SUMMED, pos, yesterday)
            events = Counter(
                json.dumps({**json.loads(each.value), "ts_ms": 0, "ts_us": 0, "ts_ns": 0})
                for each in pos.messages("salesdeck_orders")
            )
            assert any(times > 1 and "sale_line" in event for event, times in events.items())
            assert len({each.partition for each in pos.messages("salesdeck_store_hour")}) > 1
            # The orders hold far less of that day, so it is only marked.
            assert pos.sql("SELECT sales FROM store_hour WHERE hour = %s", closed, database="sales") == [
                (999,)
            ]
            assert pos.sql("SELECT day FROM late_change", database="sales") == [(closed.date(),)]
            board.until("stream", total(pos), timeout=120)

            stack.kafka.kill()
            pos.order(1000)
            board.until("standby", total(pos))
            agree(lambda name, since: pos.table(name, since, "_standby"), SUMMED, pos, today)
            for table in ("stock", "stock_standby"):
                eventually(
                    lambda table=table: (
                        pos.sql(f"SELECT sku, on_hand FROM {table} ORDER BY sku", database="sales")
                        == [("K0", 4), ("K1", 7)]
                    )
                )
        board.assert_never_blank()
        written = "".join(
            each.read_text(errors="replace")
            for each in (*stack.files.rglob("*.*"), *tmp_path.glob("*.toml"), *tmp_path.glob("*/server.log"))
        )
        assert stack.database.password.reveal() not in written


@pytest.mark.long
def test_awkward_orders_kept_in_utc_give_the_same_figures_through_flink(tmp_path, monkeypatch):
    measures = {"measures": {"cost": {"kind": "money"}, "visits": {"kind": "count"}}}
    with running(tmp_path, monkeypatch, ("pos",), awkward.LONDON, measures) as (stack, pos):
        # Settings allow no day to stay open for so long, and clocks do not change on request.
        monkeypatch.setattr(
            "app.operations.pipeline.shape_of", lambda settings: replace(shape_of(settings), open_days=400)
        )
        write_jobs(stack, time_zone="UTC")
        pos.sql("CALL add_heartbeat('store')")
        stack.start_jobs()
        stack.await_beats(seconds=120, most_age=5)
        for line in (*awkward.VOIDED, *reversed(awkward.LINES), awkward.BARCODE):
            table, time = ("sale_line", "paid_at") if line.amount > 0 else ("refund", "refunded_at")
            pos.sql(
                f"INSERT INTO {table} SET {time} = %s, store_id = %s, channel = %s, order_id = %s, "
                "amount = ABS(%s), member_id = %s, sku = 'K'" + ", quantity = 1" * (line.amount > 0),
                line.wall(UTC),
                *line[1:],
            )
        results = partial(pos.sql, database="sales")
        eventually(lambda: results("SELECT 1 FROM store_hour WHERE sales = 999"))
        pos.sql("DELETE FROM sale_line WHERE amount IN (999, 1)")
        for name in awkward.KEYS:
            with suppress(AssertionError):
                eventually(lambda name=name: awkward.stored(results, name) == awkward.expected(name), 20)
            assert awkward.stored(results, name) == awkward.expected(name), name
        assert results("SELECT COUNT(cost) FROM store_hour WHERE sales > 0") == [(0,)]
        pos.sql("UPDATE sale_line SET cost = amount * 0.6, visits = 3 WHERE amount < 1e12")
        pos.sql("UPDATE refund SET cost = -amount / 2")
        lines = "SELECT cost, visits FROM sale_line UNION ALL SELECT cost, visits FROM refund"
        expected = pos.sql(f"SELECT SUM(cost), SUM(visits) FROM ({lines}) line")
        eventually(lambda: results("SELECT SUM(cost), SUM(visits) FROM store_hour") == expected)
        assert results("SELECT COUNT(*) - COUNT(cost) FROM store_hour") == [(0,)]


@pytest.mark.skipif(not PUBLIC.exists(), reason="The public order exports are not beside this checkout.")
@pytest.mark.long
def test_a_real_retailers_december_gives_its_known_figures(tmp_path, monkeypatch):
    case = json.loads((PUBLIC / "expected.json").read_text(encoding="utf-8"))[0]
    with running(tmp_path, monkeypatch, ("pos",), open_days=25) as (stack, pos):
        shift, sales, refunds, paid = pos.now.date() - timedelta(days=1) - date(2010, 12, 23), [], [], {}
        for path in sorted(PUBLIC.glob(case["files"])):
            for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines()):
                amount = Decimal(row["Quantity"]) * Decimal(row["UnitPrice"])
                at = paid.setdefault(row["InvoiceNo"], datetime.fromisoformat(row["InvoiceDate"]) + shift)
                (sales if amount >= 0 else refunds).append(
                    (
                        row["InvoiceNo"],
                        row["Country"],
                        row["CustomerID"] or None,
                        row["StockCode"],
                        abs(amount),
                        at,
                        *[row["Quantity"]] * (amount >= 0),
                    )
                )
        pos.sql("CALL add_heartbeat('web')")
        stack.start_jobs()
        stack.await_beats(seconds=120, most_age=5)
        with stack.engine("pos").begin() as connection:
            keys = "channel, order_id, store_id, member_id, sku, amount"
            connection.exec_driver_sql(
                f"INSERT INTO sale_line ({keys}, paid_at, quantity) VALUES ({', '.join(['%s'] * 8)})",
                [("web", *each) for each in sales],
            )
            connection.exec_driver_sql(
                f"INSERT INTO refund ({keys}, refunded_at) VALUES ({', '.join(['%s'] * 7)})",
                [("web", *each) for each in refunds],
            )
        loaded = time.time() * 1000
        eventually(
            lambda: pos.sql("SELECT MIN(beat_at) > %s FROM heartbeat", loaded, database="sales")[0][0], 240
        )
        got = report("--config", stack.config, "--day", date.fromisoformat(case["day"]) + shift)
        assert [got["total"][each] for each in ("net", "sales", "refunds", "orders", "member_sales")] == [
            case[each] for each in ("net", "sales", "refunds", "orders", "member_sales")
        ]
        assert [[store["id"], store["net"]] for store in got["stores"][:3]] == case["top"]
        assert max(got["hours"], key=lambda hour: float(hour["net"]))["hour"] == case["peak_hour"]
