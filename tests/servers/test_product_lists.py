"""A product list's own columns and costs, and a site's measures by product, beside plain SQL."""

import random
from datetime import timedelta
from decimal import Decimal

import pytest
from pytest import approx

from tests.support.feeder import Feeder
from tests.support.processes import report, salesdeck

# `window` is one of SQL's own words, and `format` is a column of both lists.
SEASONS = {"K0": "AW", "K1": "AW", "K2": "S'S", "K3": "S'S", "K4": None}
LINES = "order_line l JOIN product p USING (sku) JOIN store s ON s.id = store_id"


@pytest.fixture
def shop(site):
    del site.sections["kafka"]
    site.sections |= {"measures.window": {"kind": "count"}, "measures.weight": {"kind": "quantity"}}
    site.create_orders()
    site.create_schema()
    site.sql(
        "ALTER TABLE order_line ADD sku TEXT, ADD quantity INT, ADD `window` INT, ADD weight DECIMAL(9, 2)"
    )
    site.sql("ALTER TABLE product ADD `Selling Season` TEXT, ADD format TEXT, ADD photo BLOB")
    site.sql("ALTER TABLE store ADD format TEXT")
    site.sql("INSERT INTO store (id, region, format) VALUES ('A', 'East', 'Mall'), ('B', 'West', 'Outlet')")
    for place, (sku, season) in enumerate(SEASONS.items()):
        site.sql(
            "INSERT INTO product (sku, brand, unit_cost, `Selling Season`, format, photo) "
            "VALUES (%s, 'Oku', %s, %s, %s, x'1dff')",
            *(sku, Decimal("3.25") + place, season, ["Boxed", "Loose"][place % 2]),
        )
    dice = random.Random(3)
    for number in range(80):
        site.sql(
            "INSERT INTO order_line (paid_at, store_id, channel, order_id, amount, sku, quantity, "
            "`window`, weight) VALUES (%s, %s, 'store', %s, %s, %s, %s, %s, %s)",
            f"{site.today - timedelta(1)} {dice.randrange(7, 20):02}:00:00",
            *(dice.choice("AB"), number, dice.randrange(30, 90), dice.choice(list(SEASONS))),
            *(dice.randrange(1, 4), dice.randrange(5), Decimal(dice.randrange(999)) / 100),
        )
    day = ("--from", site.today - timedelta(1), "--to", site.today - timedelta(1))
    assert salesdeck("backfill", "--config", site.config(), *day).returncode == 0
    Feeder(site, ["tables"]).flush()
    return site


def by_sql(site, key, where="TRUE"):
    sums = "SUM(amount), SUM(quantity * unit_cost), SUM(`window`), SUM(weight)"
    return {
        name: [float(each) for each in own]
        for name, *own in site.sql(f"SELECT {key}, {sums} FROM {LINES} WHERE {where} GROUP BY 1")
    }


def explored(source, by, *more):
    names = ("net", "cost", "window", "weight")
    measures = [part for each in names for part in ("--measure", each)]
    rows = report(*source, "--by", by, *measures, *more)["explore"]["rows"]
    return {
        row["keys"][by]: [(own := row["values"][each]["value"]) and float(own) for each in names]
        for row in rows
    }


def as_files(site):
    def write(name, header, query):
        rows = (",".join("" if each is None else str(each) for each in row) for row in site.sql(query))
        (site.folder / name).write_text("\n".join([header, *rows]))
        return site.folder / name

    fields = "paid_at, store_id, order_id, amount, sku, quantity, `window`, weight"
    files = (
        write(
            "orders.csv",
            "time,store,order id,amount,sku,quantity,x,Weight",
            f"SELECT {fields} FROM order_line",
        ),
        write("stores.csv", "id,region,format", "SELECT id, region, format FROM store"),
        write(
            "products.csv",
            "SKU,Brand,Unit Cost,Selling Season,Format",
            "SELECT sku, brand, unit_cost, `Selling Season`, format FROM product",
        ),
    )
    measures = site.config({name: None for name in site.sections if not name.startswith("measures")})
    return (*files, "--config", measures, "--map", "window=x")


@pytest.mark.parametrize("route", ["tables", "a warehouse", "files"])
def test_products_are_split_filtered_and_costed_by_their_list(shop, route):
    if route == "a warehouse":
        shop.sql("ALTER TABLE sku_day DROP PRIMARY KEY, DROP cost")
    source = as_files(shop) if route == "files" else ("--config", shop.config())
    source += ("--day", shop.today - timedelta(1))
    assert explored(source, "selling_season") == by_sql(shop, "`Selling Season`")
    assert explored(source, "product.format") == by_sql(shop, "p.format")
    assert explored(source, "format") == by_sql(shop, "s.format")
    narrowed = by_sql(shop, "region", "`Selling Season` = 'S''S'")
    assert explored(source, "region", "--where", "selling_season=S'S") == narrowed
    for mistake, said in (
        (("--by", "product.saeson"), "There is no dimension 'product.saeson'"),
        (("--where", "selling_season=WA"), "No product's selling_season is 'WA'"),
    ):
        assert said in salesdeck("report", *source, *mistake).stderr


def test_a_brand_with_one_cost_missing_has_no_margin(shop):
    source = ("--config", shop.config(), "--day", shop.today - timedelta(1))
    ((net, cost, *_others),) = by_sql(shop, "brand").values()

    def margin():
        rows = report(*source, "--where", "brand=Oku", "--by", "channel", "--measure", "margin")
        return rows["explore"]["total"]["margin"]["value"]

    assert float(margin()) == approx(1 - cost / net, abs=1e-6)
    shop.sql("UPDATE product SET unit_cost = NULL WHERE sku = 'K1'")
    assert margin() is None


def test_with_no_rows_of_products_a_list_of_costs_leaves_sales_readable(shop):
    shop.sql("DROP TABLE sku_day")
    shop.sql("ALTER TABLE store_hour DROP cost")
    source = ("--config", shop.config(), "--day", shop.today - timedelta(1))
    found = {region: own[:2] for region, own in explored(source, "region").items()}
    assert found == {region: [own[0], None] for region, own in by_sql(shop, "region").items()}
