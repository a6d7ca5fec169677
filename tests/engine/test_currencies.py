"""Sales in several currencies, on files and on live sources."""

import asyncio
import random
from datetime import timedelta
from fractions import Fraction

import numpy as np
import pytest

from app.boards.live import live_session
from indicators.model.query import Query
from indicators.model.rates import converted
from tests.support.feeder import Feeder
from tests.support.looking import opened
from tests.support.processes import report, salesdeck

ORDERS = """Date,Store,Order,SKU,Member ID,Currency,Amount
2026-04-27,Leeds,1,K,m1,GBP,100
2026-04-27,Köln,2,K,m2,EUR,200
2026-05-04,Leeds,3,K,m1,GBP,100
2026-05-04,Köln,4,K,m2,EUR,200
"""
# A euro is worth 0.5 pounds in April, and 0.8 in May.
LAYOUTS = {
    "the contract's": "day,currency,rate\n2026-04-01,EUR,0.5\n2026-05-01,EUR,0.8",
    "by month": "Month;Currency Code;Average Rate\nApr-26;EUR;0,5\nMay-26;EUR;0,8",
    "months across": "Rates for 2026\n\nCurrency,Apr 2026,May 2026,Jun 2026\nEUR,0.5,0.8,\nGBP,1,1,",
    "from and to": "Date,From Currency,To Currency,Rate\n2026-04-01,GBP,EUR,2\n2026-05-01,EUR,GBP,0.8",
    "pairs across": "Date,GBP/EUR,GBP/USD\n2026-04-01,2,3\n2026-05-01,1.25,3",
    "per pound": "Currency Code,Currency Units per £1,Start date\nEUR,2,01/04/2026\nEUR,1.25,30/04/2026",
    "month ends": "Period End,Currency,Average Rate\n2026-04-30,EUR,0.5\n2026-05-31,EUR,0.8",
    "a central bank's pairs": "date,FXEURGBP\n2026-04-01,0.5\n2026-05-01,0.8",
    "per hundred": "日期,币种,单位,中间价\n2026年4月1日,欧元,100,50\n2026年5月1日,欧元,100,80",
    "the ECB's history": "Date,USD,JPY,BGN,CZK,DKK,GBP,CHF,\n2026-04-30,1.1,160,N/A,25,7.4,0.8,0.9,\n"
    "2026-04-24,1.1,160,N/A,25,7.4,0.5,0.9,",
    "the ECB's portal": "KEY,FREQ,CURRENCY,CURRENCY_DENOM,TIME_PERIOD,OBS_VALUE\n"
    "EXR,M,GBP,EUR,2026-04,0.5\nEXR,M,GBP,EUR,2026-05,0.8",
}


@pytest.fixture
def files(tmp_path):
    def files(rates=None, orders=ORDERS):
        (tmp_path / "orders.csv").write_text(orders, encoding="utf-8")
        if rates:
            (tmp_path / "rates.csv").write_text(rates, encoding="utf-8")
        return tmp_path

    return files


def sides(found):
    return found["currency"], found["total"]["net"], found["comparisons"][0]["amount"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_of_rates_gives_the_same_figures(files, layout):
    folder = files(LAYOUTS[layout])
    assert sides(report(folder, "--currency", "GBP")) == ("GBP", "260", "200")
    assert "1 EUR = 0.8 GBP on 2026-0" in salesdeck("report", folder, "--currency", "GBP").stderr
    assert sides(report(folder, "--currency", "EUR")) == ("EUR", "325", "400")


def test_rates_that_could_be_either_way_round_are_asked_about(files):
    folder = files("Date,EUR\n2026-04-01,1.25")
    said = salesdeck("report", folder).stderr
    assert "(1 EUR = 1.25 GBP)" in said and "(1.25 EUR = 1 GBP)" in said
    assert sides(report(folder, "--rate-direction", "inverse")) == ("GBP", "260", "260")
    rows = (
        f"2026-05-04,{own},{own}{each},{own},{amount}"
        for each in range(100)
        for own, amount in (("USD", 20), ("JPY", 3000))
    )
    folder = files("Currency,Rate\nJPY,150", "\n".join(["Date,Store,Order,Currency,Amount", *rows]))
    assert "(150 JPY = 1 USD)" in salesdeck("report", folder).stderr


@pytest.mark.parametrize("rate", ["0", "-1", "about one"])
def test_a_bad_rate_is_refused_with_its_row(files, rate):
    assert f"EUR, {rate}" in salesdeck("report", files(f"day,currency,rate\n2026-04-01,EUR,{rate}")).stderr


def test_constant_and_local_currency(files):
    folder = files(LAYOUTS["the contract's"])
    (folder / "targets.csv").write_text(
        "Day,Store,Currency,Target\n2026-05-04,Köln,EUR,250\n2026-05-04,Leeds,GBP,90", "utf-8"
    )
    assert sides(report(folder, "--constant-currency")) == ("GBP", "260", "260")
    assert report(folder)["target"]["amount"] == "290"
    own = report(folder, "--store", "Köln", "--local-currency", "--page", "products")
    assert (*sides(own), own["target"]["amount"]) == ("EUR", "200", "200", "250")
    assert own["products"]["top"][0]["amount"] == "200"
    assert sides(report(folder, "--local-currency"))[0] == "GBP"
    assert report(folder, "--page", "members")["members"]["buyers"][0]["amount"] == "260"
    by_product = report(folder, "--by", "sku", "--constant-currency")["explore"]["total"]["net"]
    assert (by_product["value"], by_product["baseline"]) == ("260", "260")


def test_a_missing_rate_is_a_caveat_with_its_amount(files):
    folder = files("day,currency,rate\n2026-05-01,EUR,0.8")

    def caveats(*view):
        found = report(folder, *view, status=3)
        return found["total"]["net"], [
            (each["kind"], each["about"], each["currency"], each["amount"], each["days"])
            for each in found["caveats"]
        ]

    assert caveats() == ("260", [("no_rate", "baseline", "EUR", "200", ["2026-04-27"])])
    assert caveats("--day", "2026-04-27") == ("100", [("no_rate", "figure", "EUR", "200", ["2026-04-27"])])
    assert "no exchange rate for EUR, so €200" in salesdeck("report", folder, "--day", "2026-04-27").stdout
    assert report(folder, "--store", "Leeds")["caveats"] == []


def test_a_series_of_rates_lapses_and_rival_rates_are_refused(files):
    daily = "".join(f"\n2026-04-{each},EUR,0.5" for each in range(10, 16))
    found = report(files(f"day,currency,rate{daily}"), status=3)
    assert (found["total"]["net"], found["caveats"][0]["kind"]) == ("100", "no_rate")
    assert report(files(), "--day", "2026-04-27")["total"]["net"] == "200"
    rivals = "Month,Currency,Type,Rate\n2026-05,EUR,Average,0.8\n2026-05,EUR,Budget,0.9"
    assert "several rates for EUR on 2026-05-01" in salesdeck("report", files(rivals)).stderr


def test_a_months_total_and_its_budget_take_its_mean_rate(files):
    rates = "day,currency,rate\n2026-01-01,EUR,0.5\n2026-04-16,EUR,1"
    months = (f"2026-0{month}-01,{store},EUR,50" for month in "1234" for store in "AB")
    totals = "\n".join(["Month,Store,Currency,Sales", *months])
    assert report(files(rates, totals), "--currency", "GBP")["total"]["net"] == "75"
    rows = (
        f"2026-{month}-{day:02},{store},Süd,EUR,{1 + day % 7}"
        for month in ("03", "04")
        for day in range(1, 31)
        for store in "AB"
    )
    folder = files(rates, "\n".join(["Date,Store,Region,Currency,Sales", *rows]))
    (folder / "targets.csv").write_text("Month,Store,Currency,Target\n2026-04,A,EUR,300\n2026-04,B,EUR,300")
    view = ("--currency", "GBP", "--period", "month", "--region", "Süd")
    found = [report(folder, *view, *more)["target"]["amount"] for more in ((), ["--local-currency"])]
    assert found == ["450", "600"]


def test_a_switch_that_cannot_apply_says_so(files):
    orders = "Date,Store,Currency,Exchange Rate,Amount\n2026-05-04,A,GBP,1,10\n2026-05-04,B,EUR,0.8,10"
    assert (
        "needs a list of exchange rates"
        in salesdeck("report", files(None, orders), "--constant-currency").stderr
    )
    said = salesdeck("report", files(LAYOUTS["by month"]), "--local-currency").stdout
    assert "In GBP, since no one local currency applies" in said


def test_a_rate_on_each_line(files):
    orders = "Date,Store,Order,Currency,Exchange Rate,Amount\n2026-05-04,A,1,EUR,1,100\n"
    orders += "2026-05-04,B,2,SEK,0.1,1000\n"
    found = report(files(orders=orders + "2026-05-04,B,3,SEK,0.2,50"))
    assert (found["currency"], found["total"]["net"], found["rows"]["amounts"]["counted"]) == (
        "EUR",
        "210",
        "210",
    )
    found = report(files(orders=orders + "2026-05-04,B,3,SEK,,50"), status=3)
    assert (found["total"]["net"], found["caveats"][0]["amount"]) == ("200", "50")


def test_signs_in_cells_and_a_lists_costs_are_converted_too(files):
    folder = files(
        "Currency,Rate\nEUR,0.8",
        "Date,Store,Order,SKU,Qty,Amount\n2026-05-04,A,1,K,1,£100\n2026-05-04,B,2,K,2,€250",
    )
    (folder / "products.csv").write_text("SKU,Unit Cost\nK,50")
    assert report(folder)["total"]["measures"] == {"margin": "0.5"}


def test_conversion_is_exact_and_rounds_half_away_from_zero():
    luck = random.Random(2)
    for _each in range(200):
        rate = Fraction(luck.randrange(1, 10**6), luck.choice([8, 117, 10**6]))
        amounts = [luck.randrange(-(10**digits), 10**digits) for digits in range(1, 13)]
        expected = [int(abs(each) * rate + Fraction(1, 2)) * (1 if each > 0 else -1) for each in amounts]
        assert converted(np.array(amounts), rate).tolist() == expected


@pytest.fixture
def abroad(site):
    site.create_schema()
    site.sql("INSERT INTO store (id, region, currency) VALUES ('A', 'Home', NULL), ('B', 'Abroad', 'EUR')")
    feeder = Feeder(site)
    for store, amount in (("A", "10"), ("B", "5")):
        feeder.put(["stream", "tables"], store, amount)
    feeder.flush()
    return site


def test_a_live_board_asks_for_rates_and_a_corrected_one_restates_it(abroad):
    site, config = abroad, abroad.config()
    assert "CNY, EUR, which cannot be added" in salesdeck("report", "--config", config).stderr
    assert sides(report("--config", config, "--region", "Abroad"))[:2] == ("EUR", "5")
    site.sql("INSERT INTO rate (day, currency, rate) VALUES (%s, 'EUR', 8)", site.today - timedelta(9))
    assert "Today 1 EUR is 8 CNY" in salesdeck("doctor", "--config", config).stdout

    async def totals():
        async with (session := live_session(config, Query())).running():
            first = (await opened(session, Query())).figures.headline.amount
            site.sql("UPDATE rate SET rate = 7.5")
            session.board.feed.sql.read_dimensions_again()
            async with asyncio.timeout(30):
                while (snapshot := await opened(session, Query())).figures.headline.amount == first:  # noqa: ASYNC110
                    await asyncio.sleep(0.1)
            return first, snapshot.figures.headline.amount, snapshot.status.doubts

    assert asyncio.run(totals()) == (500_000, 475_000, ())
    converted_already = site.config({"business": site.sections["business"] | {"amounts_converted": True}})
    assert report("--config", converted_already)["total"]["net"] == "15"


def test_a_channels_currency_outranks_its_stores_and_a_total_of_several_is_refused(database_site):
    site, day = database_site, database_site.today - timedelta(1)
    site.create_schema()
    site.sql("INSERT INTO store (id, currency) VALUES ('A', 'CNY'), ('B', 'EUR')")
    site.sql("INSERT INTO channel (id, currency) VALUES ('amazon', 'USD')")
    site.sql("INSERT INTO rate (day, currency, rate) VALUES (%s, 'EUR', 8), (%s, 'USD', 7)", day, day)
    for store, channel, amount in (
        ("A", "shop", 1),
        ("B", "shop", 10),
        ("B", "amazon", 100),
        ("B", "amazon@CNY", 1000),
    ):
        site.sql(
            "INSERT INTO store_hour (hour, store_id, channel, sales) VALUES (%s, %s, %s, %s)",
            site.hour(9, day),
            store,
            channel,
            amount,
        )
    found = report("--config", site.config(), "--day", day)
    assert {each["id"]: each["net"] for each in found["channels"]} == {"amazon": "1700", "shop": "81"}
    site.sql(
        "CREATE TABLE total_day AS SELECT DATE(hour) AS day, SUM(sales) AS sales FROM store_hour GROUP BY 1"
    )
    site.sql("DROP TABLE store_hour, channel_minute, brand_day")
    said = salesdeck("report", "--config", site.config(), "--day", day).stderr
    assert "Each row of total_day adds up sales in several currencies" in said


def test_the_scan_keeps_each_lines_currency_or_converts_it_by_its_rate(database_site):
    site, day = database_site, database_site.today - timedelta(1)
    site.create_orders("sale")
    site.sql("ALTER TABLE sale ADD ccy VARCHAR(5), ADD fx DECIMAL(12, 8)")
    columns = {each: each for each in ("paid_at", "store_id", "channel", "order_id", "amount")}
    lines = {"table": "sale", "columns": columns | {"currency": "ccy", "rate": "fx"}}
    site.sections["orders"][0] |= {"channels": ["store"], "lines": lines}
    site.create_schema()
    site.sql("INSERT INTO rate (day, currency, rate) VALUES (%s, 'EUR', 8)", day)
    for amount, currency, rate in ((1, None, None), (10, "eur ", None), (100, "USD", "7.123456")):
        site.add_order(site.hour(9, day), "A", amount, table="sale")
        site.sql("UPDATE sale SET ccy = %s, fx = %s WHERE amount = %s", currency, rate, amount)

    def filled():
        done = salesdeck("backfill", "--config", site.config(), "--from", day, "--to", day, "--overwrite")
        assert done.returncode == 0, done.stderr
        return report("--config", site.config(), "--day", day)["total"]["net"]

    assert filled() == "793.3456"
    site.sql("UPDATE sale SET ccy = NULL WHERE amount = 10")
    assert filled() == "723.3456"
