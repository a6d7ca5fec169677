"""Copying days, following their changes and reusing their sums changes no figure, here or on the server."""

import random
import time
from collections import Counter
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from datasource.clock import ScriptedClock
from datasource.connections.source import Source
from datasource.days import detail_days
from datasource.decode.rows import Decoding
from datasource.details import live, products, server
from datasource.details.members import read_members
from datasource.details.products import read_products
from datasource.details.stock import read_stock
from datasource.details.tables import Question
from datasource.local.cache.folder import CacheFolder
from indicators.details.answers import DetailQuery
from indicators.model.business import Baseline, Business
from indicators.model.dimensions import Dimensions, Scope, Store
from tests.support.books import details_ask

BUSINESS = Business()
DAY = BUSINESS.calendar.day_of(round(time.time() * 1000))
REGIONS = {"A": "East", "B": "West", "C": "West"}
STORES = Dimensions({each: Store(each, each, region) for each, region in REGIONS.items()})
NOON = BUSINESS.calendar.instant(datetime(DAY.year, DAY.month, DAY.day, 12))
ELAPSED = {"x": 0.75, "y": 0.5}


def ago(days):
    return DAY - timedelta(days)


BASELINE = Baseline(ago(7), "previous", (ago(10), ago(9), ago(8)))
FOUR_DAYS = details_ask(ago(3), DAY, STORES, shares=ELAPSED)


@pytest.fixture
def site(database_site):
    site, luck = database_site, random.Random(3)
    site.create_schema()
    rows = [
        f"('{ago(back)}', 'K{sku}', '{store}', '{channel}', {luck.randint(1, 900)}, 1, {luck.randint(1, 9)})"
        for back in range(12)
        for sku in range(30)
        for store in REGIONS
        for channel in "xy"
        if luck.random() < 0.4
    ]
    site.sql(
        f"INSERT INTO sku_day (day, sku, store_id, channel, sales, refunds, units) VALUES {','.join(rows)}"
    )
    listed = (f"('K{sku}', 'B{sku % 3}', 'C{sku % 4}')" for sku in range(30))
    site.sql(f"INSERT INTO product (sku, brand, category) VALUES {','.join(listed)}")
    for table in ("sku_day", "product"):
        site.sql(f"UPDATE {table} SET updated_at = NOW() - INTERVAL 1 HOUR")
    return site


@pytest.fixture(params=["copied", "on a slow link"])
def is_near(request, monkeypatch):
    monkeypatch.setattr(live, "_PROBE_SECONDS", 60 if request.param == "copied" else 0)
    return request.param == "copied"


@pytest.fixture
def near(monkeypatch):
    monkeypatch.setattr(live, "_PROBE_SECONDS", 60)


class Reader:
    """A board's readings, whose clock moves on by `ahead` seconds."""

    def __init__(self, site, folder=None):
        self.source, self.ahead = live.LiveSource(site.mariadb.admin(site.name)), 0
        self.folder = folder and CacheFolder(folder, Source(BUSINESS))
        self._feed = SimpleNamespace(source=Source(BUSINESS), memory=self)

    def read(self, reader, ask):
        """As a page does: again at once if the comparing that follows the answer finds a change."""
        clock = ScriptedClock(lambda: round((time.time() + self.ahead) * 1000))
        question, self.statements = Question(ask, BUSINESS, Decoding(BUSINESS.calendar, clock)), []

        def note(*given):
            self.statements.append(given[2])

        sa.event.listen(sa.Engine, "before_cursor_execute", note)
        try:
            for _try in range(2):
                with self.source.read(self._feed, question, "") as details:
                    *_, got = reader(details)
                    if details.compare_in_turn():
                        return got
        finally:
            sa.event.remove(sa.Engine, "before_cursor_execute", note)
        raise AssertionError("It keeps finding changes.")

    def count(self, words):
        return sum(words in each for each in self.statements)


def check(site, reader, ask=FOUR_DAYS, elapsed=ELAPSED):
    got, ours, theirs = reader.read(read_products, ask), Counter(), Counter()
    for day, sku, store, channel, net, brand, category in site.sql(
        "SELECT day, sku, store_id, channel, sales - refunds, brand, category "
        "FROM sku_day JOIN product USING (sku)"
    ):
        share = Decimal(elapsed.get(channel, 0)) if day == BASELINE.day else day in BASELINE.days
        for key in (sku.upper(), brand, category, (REGIONS[store], brand)):
            ours[key] += Decimal(str(net)) * 10_000 * (day >= ask.first)
            theirs[key] += Decimal(str(net)) * 10_000 * share
    sellers = {each.id: each for each in (*got.brands, *got.categories)} | {
        each.id.upper(): each for each in got.top
    }
    sellers |= {(market.id, each.id): each for market in got.markets for each in market.brands}
    assert {key: (each.amount, each.baseline) for key, each in sellers.items()} == {
        key: (amount, theirs[key]) for key, amount in ours.items() if amount
    }
    return got


def test_closed_days_are_not_read_again_until_a_row_or_a_product_of_theirs_changes(site, is_near, tmp_path):
    reader = Reader(site, tmp_path)
    check(site, reader)
    assert (reader.count("group_concat") > 0, reader.count("JOIN") > 0) == (is_near, not is_near)
    earlier = {"x": 0.5, "y": 0.25}
    check(site, reader, details_ask(ago(3), DAY, STORES, shares=earlier), earlier)
    assert reader.count("group_concat") == reader.count("JOIN") == 0
    for change in (
        f"UPDATE IGNORE sku_day SET store_id = 'B' WHERE day = '{ago(9)}' AND store_id = 'A'",
        f"UPDATE sku_day SET sales = sales + 0.0007 WHERE day = '{DAY}' LIMIT 3",
        f"DELETE FROM sku_day WHERE day = '{DAY}' LIMIT 1",
        f"UPDATE IGNORE sku_day SET channel = 'y' WHERE day = '{DAY}' AND store_id = 'A'",
        "UPDATE product SET brand = 'B0', category = 'C0' WHERE sku = 'K7'",
        "UPDATE product SET brand = 'B2', updated_at = updated_at WHERE sku = 'K9'",
    ):
        site.sql(change)
        check(site, reader)


@pytest.mark.parametrize("is_asked_for", [True, False])
def test_what_the_cursor_cannot_see_is_found_in_turn_or_when_asked_for(site, is_near, is_asked_for):
    check(site, reader := Reader(site))
    site.sql(f"DELETE FROM sku_day WHERE day = '{ago(2)}' LIMIT 1")
    site.sql(f"UPDATE sku_day SET refunds = 9, updated_at = updated_at WHERE day = '{ago(7)}' LIMIT 1")
    reader.ahead = 0 if is_asked_for else 61
    check(site, reader, replace(FOUR_DAYS, is_thorough=is_asked_for))


def test_todays_changes_are_fetched_alone(site, near):
    check(site, reader := Reader(site))
    site.sql(f"UPDATE sku_day SET sales = 1 WHERE day = '{DAY}' AND sku = 'K3'")
    site.sql(
        f"INSERT INTO sku_day (day, sku, store_id, channel, sales, refunds) "
        f"VALUES ('{DAY}', 'K3', 'A', 'z', 5, 0)"
    )
    check(site, reader)
    (fetched,) = (each for each in reader.statements if "group_concat" in each)
    assert "updated_at` >=" in fetched


def test_another_process_takes_days_from_the_disk_unless_they_changed_or_were_damaged(site, near, tmp_path):
    check(site, first := Reader(site, tmp_path))
    site.sql(f"DELETE FROM sku_day WHERE day = '{ago(2)}' LIMIT 1")
    (damaged,) = first.folder.path.glob(f"{ago(8)}.*")
    data = bytearray(damaged.read_bytes())
    data[40] ^= 1
    damaged.write_bytes(data)
    check(site, second := Reader(site, tmp_path))
    # Those two, today and the list of products.
    assert second.count("group_concat") == 4
    assert len(list(first.folder.path.glob("*.parquet"))) == 7
    # The second has removed the first one's file of the day that changed.
    check(site, first)


@pytest.mark.parametrize(
    "changes",
    [
        ["ALTER TABLE sku_day DROP updated_at", "ALTER TABLE product DROP updated_at"],
        ["ALTER TABLE sku_day MODIFY sales DOUBLE, MODIFY refunds VARCHAR(9), DROP discount"],
        ["ALTER TABLE sku_day DROP PRIMARY KEY"],
        [
            "ALTER TABLE sku_day MODIFY sku VARCHAR(9) CHARSET latin1",
            "ALTER TABLE product MODIFY sku VARCHAR(9) CHARSET latin1",
            "UPDATE product SET sku = LOWER(sku)",
        ],
        ["UPDATE product SET sku = CONCAT(sku, ' '), name = CONCAT('a,', CHAR(10, 13, 28), '\"b', sku)"],
        ["UPDATE product SET name = CONCAT('a', CHAR(31, 29), 'b')"],
        ["UPDATE sku_day SET sales = 98765432109876.5432 WHERE sku = 'K1' ORDER BY day DESC LIMIT 1"],
    ],
    ids=[
        "no cursor",
        "inexact",
        "no index",
        "any case",
        "awkward names",
        "separators",
        "too large for a float",
    ],
)
def test_tables_that_are_unlike_ours_give_the_same(site, near, changes, tmp_path):
    for change in changes:
        site.sql(change)
    got = check(site, reader := Reader(site, tmp_path))
    names = {sku.strip().upper(): name for sku, name in site.sql("SELECT sku, name FROM product")}
    assert all(each.name == (names[each.id] or each.id).rstrip() for each in got.top)
    site.sql(f"UPDATE IGNORE sku_day SET store_id = 'B' WHERE day = '{ago(2)}' AND store_id = 'A'")
    check(site, reader)


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_ROWS_IN_MEMORY"])
def test_past_its_budget_it_asks_the_server(site, near, monkeypatch, limit):
    monkeypatch.setattr(detail_days, limit, 20)
    check(site, reader := Reader(site))
    assert reader.count("group_concat") == 0


def test_a_day_is_copied_in_smaller_texts_where_the_server_cuts_them_short(site, near, monkeypatch):
    monkeypatch.setattr("datasource.connections.drivers._LONGEST_TEXT_BYTES", 1000)
    monkeypatch.setattr(detail_days, "_ROWS_A_TEXT", (1000, 9))
    check(site, reader := Reader(site))
    assert (reader.count("group_concat") > 40, reader.count("JOIN")) == (True, 0)


def test_the_top_products_of_several_days_are_the_best_of_all_ranges(site, is_near, monkeypatch):
    monkeypatch.setattr(server, "_RANGE_ROWS", 12)
    monkeypatch.setattr(products, "TOP_PRODUCTS", 4)
    got = (reader := Reader(site)).read(read_products, details_ask(ago(3), DAY, STORES))
    assert is_near or reader.count("ORDER BY amount DESC") > 3
    assert tuple((each.id, each.amount) for each in got.top) == site.sql(
        "SELECT sku, SUM(sales - refunds) * 10000 AS net FROM sku_day WHERE day >= %s "
        "GROUP BY sku ORDER BY net DESC, sku LIMIT 4",
        ago(3),
    )


def test_shortages_follow_the_stock_and_count_every_product_once(site, is_near, monkeypatch):
    monkeypatch.setattr(server, "_RANGE_ROWS", 5)
    site.sql("INSERT INTO stock (sku, warehouse, on_hand) SELECT DISTINCT sku, store_id, 40 FROM sku_day")
    site.sql("INSERT INTO heartbeat (channel, beat_at) VALUES ('x', %s)", NOON)
    reader, ask = Reader(site), DetailQuery(Scope(), DAY, DAY, True, now=NOON, dimensions=STORES)
    for change in (
        "DO 1",
        "UPDATE stock SET on_hand = 90 WHERE sku < 'K2'",
        "DELETE FROM stock WHERE sku > 'K5'",
    ):
        site.sql(change)
        risks = Counter()
        for sku, today, both, sales, on_hand in site.sql(
            "SELECT sku, SUM(units * (day = %s)), SUM(units), SUM(sales), MAX(on_hand) FROM sku_day "
            "JOIN stock USING (sku) WHERE day >= %s AND warehouse = store_id GROUP BY sku, store_id",
            DAY,
            ago(1),
        ):
            if (lacking := max(today * 168 / 12, both * 168 / 36) - on_hand) >= 1:
                risks[sku] += lacking * sales / both
        got = reader.read(read_stock, ask)
        assert 5 < len(risks) == got.short_products < 30
        assert got.at_risk == pytest.approx(float(sum(risks.values())) * 10_000, abs=100)
        assert got.on_hand == site.sql("SELECT SUM(on_hand) * 10000 FROM stock")[0][0]


def test_members_closed_days_are_counted_once_and_no_id_reaches_the_disk(site, tmp_path):
    luck = random.Random(5)
    rows = {
        f"('{ago(luck.randrange(50))}', 'M{luck.randrange(150)}', '{luck.choice('ABC')}', 'x', 5)"
        for _each in range(900)
    }
    site.sql(f"INSERT INTO member_day (day, member_id, store_id, channel, sales) VALUES {','.join(rows)}")
    site.sql("UPDATE member_day SET updated_at = NOW() - INTERVAL 1 HOUR")
    reader, passes = Reader(site, tmp_path), []
    for change in (
        "DO 1",
        f"INSERT INTO member_day (day, member_id, store_id, channel, sales) "
        f"VALUES ('{DAY}', 'M3', 'B', 'y', 1)",
        f"INSERT INTO member (id, joined_on) VALUES ('M4', '{DAY}')",
        "INSERT INTO member (id, joined_on) VALUES ('M7', '2001-01-01')",
        f"UPDATE member_day SET sales = 0 WHERE day = '{ago(5)}'",
    ):
        site.sql(change)
        got = reader.read(read_members, DetailQuery(Scope("West"), DAY, DAY, True, dimensions=STORES))
        passes.append(reader.count("bit_or"))
        bought = site.sql(
            "SELECT day, member_id, store_id > 'A' FROM member_day WHERE sales > 0 ORDER BY day DESC"
        )
        here, firsts = {row[:2] for row in bought if row[2]}, {member: day for day, member, _here in bought}
        old = {each for (each,) in site.sql("SELECT id FROM member WHERE joined_on < '2002-01-01'")}
        assert [got.weekly, got.monthly] == [len({who for day, who in here if day > ago(n)}) for n in (7, 30)]
        assert dict(got.daily) == {ago(n): sum(day == ago(n) for day, _who in here) for n in range(30)}
        cohorts = Counter(
            day for day, who in here if day == firsts[who] and day >= ago(45) and who not in old
        )
        assert {each.day: each.size for each in got.cohorts} == cohorts
    assert passes == [2, 1, 1, 2, 2]
    assert not list(tmp_path.rglob("*.parquet"))
