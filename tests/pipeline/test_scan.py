"""The scan's SQL against sums worked out line by line in Python."""

import random
from collections import defaultdict
from datetime import date, datetime, timedelta
from itertools import compress

import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

from datasource.connections.database import Database
from indicators.model.contract import CHANNEL_MINUTE, STORE_HOUR, Link
from pipeline.embedded.database import ORDER_LINE
from pipeline.scan.first_sales import FirstSales
from pipeline.scan.order_system import OrderSystem
from pipeline.scan.reader import Scan
from pipeline.schema.result_writer import ResultWriter
from pipeline.schema.tables import ResultSchema
from tests.support.books import DAY, SHANGHAI


@pytest.fixture(params=["sqlite", "mariadb"])
def database(request, tmp_path):
    database = Database.embedded(tmp_path / "test.sqlite")
    if request.param == "mariadb":
        site = request.getfixturevalue("database_site")
        database = site.mariadb.admin(site.name)
    return database


@pytest.fixture
def engine(database):
    engine = database.engine(SHANGHAI.calendar.zone, writes=True)
    yield engine
    engine.dispose()


def some_lines():
    luck, lines = random.Random(3), []
    for order in range(400):
        member = luck.choice([None, "m1", "m2"])
        paid = {
            "paid_at": datetime(2026, 11, 11, 9) + timedelta(seconds=luck.randrange(3 * 3600)),
            "channel": luck.choice(["store", "tmall"]),
            "order_id": str(order),
            "member_id": member,
            "member_joined": {"m1": DAY, "m2": date(2020, 1, 1)}.get(member),
        }
        for store in luck.sample(["S1", "s1", "门店'; --"], luck.randint(1, 2)):
            for _ in range(luck.randint(1, 3)):
                lines.append(
                    paid
                    | {
                        "store_id": store,
                        "amount": luck.randint(-300_000, 2_000_001),
                        "quantity": 3280,
                        "discount": 5,
                    }
                )
    return lines


def sums(lines):
    paid = [line for line in lines if line["amount"] > 0]
    members = [line for line in paid if line["member_id"]]
    return (
        sum(line["amount"] for line in paid),
        -sum(line["amount"] for line in lines if line["amount"] < 0),
        len({(line["store_id"], line["order_id"]) for line in paid}),
        3280 * len(paid),
        5 * len(paid),
        sum(line["amount"] for line in members),
        sum(line["amount"] for line in members if line["member_id"] == "m1"),
        max(
            (
                round(line["paid_at"].replace(tzinfo=SHANGHAI.calendar.zone).timestamp()) * 1000
                for line in paid
            ),
            default=None,
        ),
    )


def expected(lines):
    hours, minutes = defaultdict(list), defaultdict(list)
    for line in lines:
        hours[line["paid_at"].replace(minute=0, second=0), line["store_id"], line["channel"]].append(line)
        minutes[line["paid_at"].replace(second=0), line["channel"]].append(line)
    return [
        {(*key, *sums(own), None) for key, own in hours.items()},
        {(*key, *sums(own)[:3]) for key, own in minutes.items()},
    ]


def test_the_scan_fills_the_result_tables_exactly_and_follows_deletes(database, engine):
    schema, lines = ResultSchema(engine.dialect.name), some_lines()
    with engine.begin() as connection:
        schema.metadata.create_all(connection)
        ORDER_LINE.create(connection)
        connection.execute(ORDER_LINE.insert(), lines)
    scan, writer = Scan(OrderSystem("tills", database), SHANGHAI), ResultWriter(schema, Link.STANDBY)

    def scan_the_day():
        for hour in (datetime(2026, 11, 11, each) for each in range(8, 13)):
            found = scan.hour(hour)
            with engine.begin() as connection:
                writer.replace_hour(connection, hour, found)
        scan.close()

    def results(with_times=False):
        with engine.connect() as connection:
            tables = [schema.results[each, Link.STANDBY] for each in (STORE_HOUR, CHANNEL_MINUTE)]
            return [
                {row[: None if with_times else -1] for row in connection.execute(sa.select(table))}
                for table in tables
            ]

    scan_the_day()
    assert results() == expected(lines)
    before = results(with_times=True)[0]
    with engine.begin() as connection:
        connection.execute(ORDER_LINE.delete().where(ORDER_LINE.c.store_id == "s1"))
    scan_the_day()
    assert results() == expected([line for line in lines if line["store_id"] != "s1"])
    assert results(with_times=True)[0] < before


@given(st.lists(st.tuples(st.integers(0, 5), st.frozensets(st.integers(0, 6))), max_size=12))
def test_an_order_counts_in_its_first_slice_however_slices_are_read_again(changes):
    first_sales, held, counted = FirstSales(), {}, {}

    def read(start):
        orders = list(held[start])
        counted[start] = set(compress(orders, first_sales.are_first(DAY, start, orders)))

    for number, orders in [*((each, frozenset()) for each in range(6)), *changes]:
        held[start := datetime(2026, 11, 11, number)] = orders
        read(start)
        for each in sorted(first_sales.outdated):
            read(each)
    for start, orders in held.items():
        assert counted[start] == orders.difference(*(held[each] for each in held if each < start))
