"""What is done only for speed changes no figure: keeping closed days, and reading products in ranges."""

import random
from collections import Counter
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest
import sqlalchemy as sa

from datasource.decode.rows import Decoding
from datasource.details import products, tables
from datasource.details.connection import DetailConnection
from datasource.details.kept import KeptAnswers
from datasource.details.products import read_products
from datasource.details.stock import read_stock
from datasource.feed.clock import ScriptedClock
from indicators.details.answers import Ask
from indicators.model.business import Baseline, Business
from indicators.model.dimensions import Dimensions, Scope, Store

DAY, BUSINESS = date(2026, 3, 12), Business()
REGIONS = {"A": "East", "B": "West", "C": "West"}
STORES = Dimensions({each: Store(each, each, region) for each, region in REGIONS.items()})
NOON = BUSINESS.calendar.instant(datetime(2026, 3, 12, 12))
MONDAY = DAY - timedelta(days=3)


@pytest.fixture
def site(database_site):
    site, luck = database_site, random.Random(3)
    site.create_schema()
    rows = [
        f"('{DAY - timedelta(days=back)}', 'K{sku}', '{store}', '{channel}', {luck.randint(1, 900)}, 1, "
        f"{luck.randint(1, 9)})"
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
    return site


def read(site, reader, ask, kept):
    """The whole answer, and the statements that gave it."""
    database, statements = site.mariadb.admin(site.name), []
    decoding = Decoding(BUSINESS.calendar, ScriptedClock(lambda: NOON))
    with DetailConnection(database, BUSINESS.calendar.zone, 60).connected() as connection:
        sa.event.listen(connection, "before_cursor_execute", lambda *given: statements.append(given[2]))
        *_, got = reader(tables.DetailTables(connection, database, decoding, BUSINESS, ask, kept))
    return got, statements


def test_closed_days_are_not_summed_again_until_a_row_or_a_product_of_theirs_changes(site):
    *earlier, last = (DAY - timedelta(days=back) for back in (10, 9, 8, 7))
    kept, baseline = KeptAnswers(), Baseline(last, "previous", tuple(earlier))

    def check(elapsed):
        ask = Ask(Scope(), MONDAY, DAY, True, baseline, dimensions=STORES, elapsed=elapsed)
        got, statements = read(site, read_products, ask, kept)
        ours, theirs = Counter(), Counter()
        for day, sku, store, channel, net, brand, category in site.sql(
            "SELECT day, sku, store_id, channel, sales - refunds, brand, category "
            "FROM sku_day JOIN product USING (sku)"
        ):
            share = Decimal(elapsed[channel]) if day == baseline.day else day in baseline.days
            for key in (sku, brand, category, (REGIONS[store], brand)):
                ours[key] += net * 10_000 * (day >= MONDAY)
                theirs[key] += net * 10_000 * share
        sellers = {each.id: each for each in (*got.top, *got.brands, *got.categories)}
        sellers |= {(market.id, each.id): each for market in got.markets for each in market.brands}
        assert {key: (each.amount, each.baseline) for key, each in sellers.items()} == {
            key: (amount, theirs[key]) for key, amount in ours.items() if amount
        }
        return sum("GROUP BY" in each for each in statements)

    # Not again: our groups and markets, and the brands, categories and markets of both parts of the baseline.
    first = check({"x": 0.5, "y": 0.25})
    assert check({"x": 0.75, "y": 0.5}) == first - 8
    for change in (
        "DELETE FROM sku_day WHERE day = '2026-03-10' LIMIT 1",
        "UPDATE sku_day SET refunds = 9, updated_at = updated_at WHERE day = '2026-03-05' LIMIT 1",
        "UPDATE IGNORE sku_day SET store_id = 'B' WHERE day = '2026-03-03' AND store_id = 'A'",
        "UPDATE product SET brand = 'B0', category = 'C0' WHERE sku = 'K7'",
    ):
        site.sql(change)
        check({"x": 0.75, "y": 0.5})


def test_the_top_products_of_several_days_are_the_best_of_all_ranges(site, monkeypatch):
    monkeypatch.setattr(tables, "_RANGE_ROWS", 12)
    monkeypatch.setattr(products, "TOP_PRODUCTS", 4)
    got, statements = read(site, read_products, Ask(Scope(), MONDAY, DAY, dimensions=STORES), KeptAnswers())
    assert sum("ORDER BY amount DESC" in each for each in statements) > 3
    assert tuple((each.id, each.amount) for each in got.top) == site.sql(
        "SELECT sku, SUM(sales - refunds) * 10000 AS net FROM sku_day WHERE day >= %s "
        "GROUP BY sku ORDER BY net DESC, sku LIMIT 4",
        MONDAY,
    )


def test_every_product_is_in_one_range_when_shortages_are_counted(site, monkeypatch):
    site.sql("INSERT INTO stock (sku, warehouse, on_hand) SELECT DISTINCT sku, store_id, 40 FROM sku_day")
    short = {
        sku
        for sku, today, both in site.sql(
            "SELECT sku, SUM(units * (day = %s)), SUM(units) FROM sku_day "
            "WHERE day >= '2026-03-11' GROUP BY sku, store_id",
            DAY,
        )
        if max(today * 168 / 12, both * 168 / 36) >= 41
    }
    assert 10 < len(short) < 30
    ask = Ask(Scope(), DAY, DAY, True, now=NOON, dimensions=STORES)
    whole, few = read(site, read_stock, ask, KeptAnswers())
    monkeypatch.setattr(tables, "_RANGE_ROWS", 5)
    ranged, many = read(site, read_stock, ask, KeptAnswers())
    assert len(many) > len(few) + 10
    assert (ranged.short_products, ranged.at_risk) == (len(short), whole.at_risk)
