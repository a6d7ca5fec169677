"""The chain on the manual's header, lines and refunds, which are unlike ours."""

import re
import tomllib
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pytest
import sqlalchemy as sa

from app.operations.pipeline import write_pipeline
from app.stack.stack import Stack
from tests.support.pos import zone_at_noon
from tests.support.postgresql import PASSWORD, PostgreSqlServer
from tests.support.processes import Follower, eventually, salesdeck
from tests.support.servers import database_server

pytestmark = [pytest.mark.chain, pytest.mark.timeout(1200)]

MANUAL = (Path(__file__).parents[2] / "docs" / "pipeline.md").read_text(encoding="utf-8")
TRADE = (
    "order_no VARCHAR(20), shop_code VARCHAR(9), source VARCHAR(9), vip_no VARCHAR(9), status INT, "
    "pay_time TIMESTAMP NULL, modified TIMESTAMP NULL, phone VARCHAR(20), ccy VARCHAR(5), fx DECIMAL(12, 8)"
)
ITEM = "trade_item (item_id BIGINT PRIMARY KEY, trade_id BIGINT, sku VARCHAR(9), qty INT, net_cents BIGINT)"
REFUND = "trade_refund (id INT PRIMARY KEY, trade_id BIGINT, amount DECIMAL(9, 2), state VARCHAR(9)"
CHANNEL = "CASE WHEN h.ccy = 'usd ' AND h.fx IS NULL THEN CONCAT(h.source, '@USD') ELSE h.source END"
PLAIN = f"""
    SELECT h.pay_time, h.shop_code, {CHANNEL}, SUM(ROUND(l.net_cents / 100.0 * COALESCE(h.fx, 1), 4)), 0, 1
    FROM trade h JOIN trade_item l ON l.trade_id = h.id
    WHERE h.status IN (20, 30, 40) GROUP BY h.id, h.pay_time, h.shop_code, h.source, h.ccy, h.fx
    UNION ALL
    SELECT r.refund_time, h.shop_code, {CHANNEL}, 0, ROUND(r.amount * COALESCE(h.fx, 1), 4), 0
    FROM trade_refund r JOIN trade h ON h.id = r.trade_id
    WHERE r.state = 'DONE'"""


def mysql_tables(_now):
    """A TIMESTAMP is an instant here, and the server is five hours behind UTC."""
    return (
        f"trade (id BIGINT PRIMARY KEY, {TRADE})",
        ITEM,
        f"{REFUND}, refund_time DATETIME, modified DATETIME)",
    )


def postgresql_tables(now):
    """A TIMESTAMP is a wall clock here. Orders move between partitions as their times change."""
    border = now - timedelta(hours=3, minutes=30)
    return (
        f"trade (id BIGINT, {TRADE}, UNIQUE (id, pay_time)) PARTITION BY RANGE (pay_time)",
        f"trade_old PARTITION OF trade FOR VALUES FROM (MINVALUE) TO ('{border}')",
        f"trade_new PARTITION OF trade FOR VALUES FROM ('{border}') TO (MAXVALUE) PARTITION BY HASH (id)",
        *(
            f"trade_{each} PARTITION OF trade_new FOR VALUES WITH (MODULUS 2, REMAINDER {each})"
            for each in "01"
        ),
        "trade_unpaid PARTITION OF trade DEFAULT",
        f"{ITEM} PARTITION BY HASH (item_id)",
        *(
            f"item_{each} PARTITION OF trade_item FOR VALUES WITH (MODULUS 2, REMAINDER {each})"
            for each in "01"
        ),
        f"{REFUND}, refund_time TIMESTAMPTZ, modified TIMESTAMP)",
    )


def in_new_york(folder, options):
    return database_server(folder, [*options, "--default-time-zone=-05:00"])


@pytest.mark.parametrize("server", ["mysql", "postgresql"])
def test_stream_tables_standby_and_plain_sql_agree(server, tmp_path, certificates):  # noqa: C901
    is_postgresql = server == "postgresql"
    zone, now = zone_at_noon(), datetime.now(UTC).replace(tzinfo=None, microsecond=0)
    (declared,) = tomllib.loads(
        next(each for each in re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL) if "orders.header" in each)
    )["orders"]
    own = {name: declared[name] for name in ("channels", "header", "lines", "refunds")} | {"time_zone": "UTC"}
    own["header"]["columns"] |= {"currency": "ccy", "rate": "fx"}
    sections = {
        "business": {"time_zone": zone.key, "currency": "CNY"},
        "failover": {"stale_after": 10, "start_after": 1},
        "standby": {"scan_every": 0.3},
        "pipeline": {"partitions": 2, "parallelism": 1},
    }
    with ExitStack() as servers:
        if is_postgresql:
            server = servers.enter_context(PostgreSqlServer(certificates.server))
            own["url"] = f"postgresql+psycopg://admin@127.0.0.1:{server.port}/postgres"
        stack = servers.enter_context(
            Stack(tmp_path, sections, ["pos"], make_database=in_new_york, own={"pos": own})
        )
        for each in (stack.connect, stack.standby) * is_postgresql:
            each._environment = each._environment | {"SALESDECK_ORDERS__POS__PASSWORD": PASSWORD}
        stack.connect._environment = stack.connect._environment | {"TZ": "Asia/Kolkata"}
        stack.start_servers()
        engine = (
            sa.create_engine(sa.make_url(own["url"]).set(password=PASSWORD), poolclass=sa.NullPool)
            if is_postgresql
            else stack.engine("pos")
        )

        def sql(*statements):
            with engine.begin() as connection:
                connection.exec_driver_sql(
                    "SET TIME ZONE 'UTC'" if is_postgresql else "SET time_zone = '+00:00'"
                )
                return [connection.exec_driver_sql(each) for each in statements][-1]

        def order(number, status, ago, *cents, source="store"):
            paid = "NULL" if ago is None else f"'{now - ago}'"
            lines = ", ".join(
                f"({number * 10 + place}, {number}, 'K{place}', 1, {each})"
                for place, each in enumerate(cents)
            )
            # The lines come first, and in a transaction of their own.
            sql(f"INSERT INTO trade_item VALUES {lines}")
            sql(
                f"INSERT INTO trade VALUES ({number}, 'T{number}', 'S{number % 3}', '{source}', NULL, "
                f"{status}, {paid}, '{now}', '555-0100', NULL, NULL)"
            )

        def expected():
            sums = {}
            for at, store, channel, *values in sql(PLAIN).all():
                hour = at.replace(tzinfo=UTC).astimezone(zone).replace(tzinfo=None, minute=0, second=0)
                if hour.date() == datetime.now(zone).date():
                    sums[hour, store, channel] = [
                        a + Decimal(b)
                        for a, b in zip(sums.get((hour, store, channel), [0] * 3), values, strict=True)
                    ]
            return sums

        def table(name):
            with stack.engine("sales").connect() as connection:
                rows = connection.exec_driver_sql(
                    f"SELECT hour, store_id, channel, sales, refunds, orders FROM {name}"
                )
                return {tuple(row[:3]): list(row[3:]) for row in rows if any(row[3:])}

        def late_changes():
            with stack.engine("sales").connect() as connection:
                return dict(connection.exec_driver_sql("SELECT day, amount FROM late_change").all())

        def agree(board, route, name):
            sums = expected()
            net = ((own[0] - own[1]) * (7 if "@" in key[2] else 1) for key, own in sums.items())
            board.until(route, sum(net), timeout=120)
            eventually(lambda: table(name) == sums)

        list(write_pipeline(stack.settings, stack.files, overwrite=True))
        sql(
            *(f"CREATE TABLE {each}" for each in (postgresql_tables if is_postgresql else mysql_tables)(now)),
            *filter(str.strip, (stack.files / "heartbeat-pos.sql").read_text().split(";\n")),
        )
        hour = timedelta(hours=1)
        order(1, 20, 40 * 24 * hour, 9000)
        order(2, 10, None, 1000, 250)
        order(3, 30, 2 * hour, 101, 202, source="tmall")
        # Five hours earlier would be yesterday.
        order(9, 20, 9 * hour, 500)
        order(10, 20, 5 * 24 * hour, 700)
        order(11, 20, 6 * 24 * hour, 800)
        # The snapshot leaves these out, so Flink is as if it had let go of them.
        order(12, 20, 200 * 24 * hour, 900)
        order(13, 20, 150 * 24 * hour, 400)
        order(14, 20, 150 * 24 * hour, 300)
        order(15, 10, 200 * 24 * hour, 200)
        with stack.engine("sales").begin() as connection:
            connection.exec_driver_sql(
                "INSERT INTO rate (day, currency, rate) VALUES ('2020-01-01', 'USD', 7)"
            )
        stack.start_jobs()
        stack.standby.start()
        with Follower(stack.config) as board:
            for number in range(4, 9):
                order(number, 20, hour, number * 1000, 1)
            agree(board, "stream", "store_hour")
            touched = f"modified = '{datetime.now(UTC):%F %T}'"
            sql(f"UPDATE trade SET status = 20, pay_time = '{now - 3 * hour}', {touched} WHERE id = 2")
            sql(
                f"UPDATE trade SET status = 40, {touched} WHERE id IN (2, 3)",
                "UPDATE trade SET status = 90 WHERE id = 4",
            )
            sql(f"UPDATE trade SET pay_time = '{now - 4 * hour}', shop_code = 'S9' WHERE id = 5")
            sql(
                "UPDATE trade_item SET net_cents = 77 WHERE item_id = 60",
                "DELETE FROM trade_item WHERE item_id = 70",
            )
            sql("DELETE FROM trade_item WHERE trade_id = 8", "DELETE FROM trade WHERE id = 8")
            sql(
                f"INSERT INTO trade_refund VALUES (1, 1, 12.5, 'ASKED', NULL, '{now}'), "
                f"(2, 3, 1, 'ASKED', '{now - hour}', '{now}')"
            )
            sql(f"UPDATE trade_refund SET state = 'DONE', refund_time = '{now - hour}' WHERE id = 1")
            assert sum(sales - refunds for sales, refunds, _ in expected().values()) == Decimal("58.83")
            agree(board, "stream", "store_hour")
            assert board.lines[-1]["total"]["new_member_sales"] is None
            for number in (21, 22):
                order(number, 20, hour, 1001, 333)
            sql(
                "UPDATE trade SET ccy = 'usd ' WHERE id IN (21, 22)",
                "UPDATE trade SET fx = 7.12345678 WHERE id = 22",
                f"INSERT INTO trade_refund VALUES (21, 21, 1, 'DONE', '{now - hour}', '{now}'), "
                f"(22, 22, 1, 'DONE', '{now - hour}', '{now}')",
            )
            agree(board, "stream", "store_hour")
            said = salesdeck("doctor", "--config", stack.job_config, env=stack.connect._environment).stdout
            assert re.search(r"ok +pos +publication" if is_postgresql else r"zone +.* at UTC-05:00", said), (
                said
            )
            sql(
                "UPDATE trade SET status = 90 WHERE id IN (10, 12)",
                "UPDATE trade SET status = 40 WHERE id = 11",
                "DELETE FROM trade_item WHERE trade_id = 1",
                "UPDATE trade_item SET net_cents = 450 WHERE trade_id = 13",
                "INSERT INTO trade_item VALUES (141, 14, 'K1', 1, 25)",
                f"UPDATE trade SET status = 20, pay_time = '{now - 24 * hour}' WHERE id = 15",
                f"INSERT INTO trade_refund VALUES (3, 999, 0.02, 'DONE', '{now - hour}', '{now}')",
            )
            today = datetime.now(zone).date()
            marks = {today - timedelta(5): 7, today - timedelta(200): None, today: Decimal("0.02")}
            marks[today - timedelta(1)] = None
            mended = {
                (today - timedelta(150), "S1"): Decimal("4.5"),
                (today - timedelta(150), "S2"): Decimal("3.25"),
            }

            def old_days():
                rows = table("store_hour").items()
                return {(at.date(), store): row[0] for (at, store, _), row in rows if at.date() < today}

            eventually(lambda: (late_changes(), old_days()) == (marks, mended), 240)
            stack.flink.kill()
            agree(board, "standby", "store_hour_standby")
