import asyncio
from contextlib import closing
from datetime import datetime, time, timedelta
from random import Random

import pandas as pd
from sqlalchemy import event

from app.boards.live import live_session
from app.runtime.controls import controls_of
from app.settings.file import load_settings
from app.settings.wiring import source_of
from datasource.clock import Clock
from datasource.decode.rows import Decoding
from datasource.fleet.reference import ReferenceReader
from indicators.model.business import Campaign, Event
from indicators.model.dimensions import TargetKey
from indicators.model.query import Query
from tests.servers.test_notes import until
from tests.support.feeder import Feeder
from tests.support.periods import (
    FISCALS,
    answer,
    assert_sums,
    favorita,
    needs_data,
    online_retail,
    random_cases,
)
from tests.support.processes import Job, eventually, report
from tests.support.webhooks import Webhooks


def fill(site, rows):
    sums = rows.groupby(["hour", "id"])["net"].sum()
    values = [
        (str(hour), store, max(net, 0) / 10_000, max(-net, 0) / 10_000) for (hour, store), net in sums.items()
    ]
    with closing(site.connect()) as connection:
        connection.cursor().executemany(
            "INSERT INTO store_hour (hour, store_id, sales, refunds, channel, updated_at) "
            "VALUES (%s, %s, %s, %s, %s, %s)",
            [(*each, "store", "2020-01-01") for each in values],
        )


def beat(site):
    feeder = Feeder(site)
    feeder.put(["tables"], "A", "10")
    feeder.flush()


@needs_data
def test_random_periods_equal_pandas_cold_and_cached_and_follow_a_restatement(database_site):
    site, retail = database_site, online_retail()
    daily = favorita().query("'2014-01-01' <= day < '2015-03-01'")
    site.create_schema()
    site.sql("ALTER TABLE store ADD type VARCHAR(4)")
    for each in daily.drop_duplicates("id").itertuples():
        site.sql("INSERT INTO store (id, city, type) VALUES (%s, %s, %s)", each.id, each.city, each.type)
    fill(site, pd.concat([daily.assign(hour=daily["day"]), retail]))
    beat(site)

    async def check(fiscal, *queries):
        session, random = (
            live_session(site.config({"business": site.sections["business"] | vars(fiscal)}), Query()),
            Random(fiscal.year_starts),
        )
        cases = [
            *random_cases(random, daily, ["city", "type"], fiscal, 3),
            *random_cases(random, retail, ["id"], fiscal, 1),
        ]
        async with session.running():
            for query, first, rows in queries or cases:
                assert_sums(await answer(session.board, query), query, first, rows)
            return [(str(each.day), each.amount) for each in session.board.refresh().status.restatements]

    month = Query(day=datetime(2015, 2, 20).date(), period="month"), pd.Timestamp("2015-02-01"), daily
    assert asyncio.run(check(FISCALS[0], month)) == []
    site.sql("UPDATE store_hour SET sales = sales + 7 WHERE hour = '2015-02-03' AND store_id = '1'")
    site.sql("DELETE FROM store_hour WHERE hour = '2014-02-10' AND store_id = '2'")
    daily = daily[(daily["day"] != "2014-02-10") | (daily["id"] != "2")].copy()
    daily.loc[(daily["day"] == "2015-02-03") & (daily["id"] == "1"), "net"] += 70_000
    assert ("2015-02-03", 70_000) in asyncio.run(check(FISCALS[0], (*month[:2], daily)))
    for fiscal in FISCALS[:2]:
        asyncio.run(check(fiscal))


def test_a_rewound_board_counts_only_what_was_paid_by_then_and_is_not_live(database_site):
    site = database_site
    site.create_schema()
    fill(site, pd.DataFrame({"hour": [site.hour(8), site.hour(9)], "id": "B", "net": [10_000, 20_000]}))
    beat(site)
    rewound = report("--config", site.config(), "--at", "09:00")
    assert (rewound["total"]["net"], rewound["rewound"], rewound["state"]) == ("1", True, "closed")


def test_targets_campaigns_and_events_need_their_grant_and_reach_other_screens(database_site):
    site = database_site
    site.create_schema()
    beat(site)
    sale = Campaign("Sale'; --", site.today, site.today + timedelta(2), site.today - timedelta(364))
    drop = Event("Coupons", datetime.combine(site.today, time(9, 30)))

    def desk(account):
        return live_session(
            site.config({"database": {"url": site.url(site.documented_account(account))}}), Query()
        )

    async def run(planner, reader):
        async with planner.running():
            plans = controls_of(planner).plans
            assert "INSERT and DELETE" in (await controls_of(reader).plans.add(sale)).reason
            for amount in (5 * 10_000, 40 * 10_000):
                assert await plans.set_target(TargetKey(site.today), amount) is None
            assert [await plans.add(each) for each in (sale, drop)] == [None, None]
            seen = await until(planner, lambda now: now.business.events and now.figures.campaign)
            assert (seen.business.campaigns, seen.business.events, seen.figures.target.attained) == (
                (sale,),
                (drop,),
                0.25,
            )
            assert sale.name in (await plans.add(Campaign("Other", site.today, site.today))).reason
            assert await plans.remove(drop) is None
            await until(planner, lambda now: not now.business.events)

    asyncio.run(run(desk("planner"), desk("board")))
    assert report("--config", site.config())["campaign"]["name"] == sale.name


def test_a_review_is_sent_once_for_each_region_with_its_files(database_site):
    site = database_site
    site.create_schema()
    site.sql("INSERT INTO store (id, region) VALUES ('A', 'East'), ('B', 'West')")
    fill(
        site,
        pd.DataFrame(
            {"hour": site.hour(9, site.today - timedelta(1)), "id": ["A", "B"], "net": [30_000, 50_000]}
        ),
    )
    beat(site)
    with Webhooks() as hooks:
        morning = {
            "name": "morning",
            "about": "review",
            "at": "06:00",
            "regions": ["East", "West"],
            "url": f"json://{hooks.address}/a",
        }
        with Job(site.config({"alerts": [morning]}), "alert") as job:
            eventually(lambda: job.said.count("Sent morning") == 2, 60)
        later = morning | {
            "name": "later",
            "about": "digest",
            "regions": [],
            "url": f"json://{hooks.address}/b",
        }
        with Job(site.config({"alerts": [morning, later]}), "alert"):
            eventually(lambda: len(hooks.posts) == 3, 60)
    assert [path for path, _body in hooks.posts] == ["a", "a", "b"]
    for (_path, body), amount, forms in zip(
        hooks.posts, ("3", "5", "8"), (["pdf", "xlsx"], ["pdf", "xlsx"], ["png"]), strict=True
    ):
        assert f"Net sales ¥{amount}.00" in body["message"]
        assert "whole day · Read at" in body["message"]
        assert [each["filename"].rpartition(".")[2] for each in body["attachments"]] == forms


def test_a_target_that_is_set_while_the_targets_are_being_read_is_read_next(database_site):
    (site := database_site).create_schema()
    source = source_of(load_settings(site.config()))
    calendar = source.business.calendar
    reader = ReferenceReader(source.database, Decoding(calendar, Clock()), source, has_switch=False)

    def set_target(*_statement):
        site.sql(
            "INSERT INTO target (period, scope, scope_id, amount) VALUES (%s, 'chain', '', 4)", site.today
        )
        reader.interrupt()

    with source.database.connected(calendar.zone) as connection:
        event.listen(connection, "after_cursor_execute", set_target, once=True)
        reader.poll(connection)
        connection.rollback()
        site.sql("UPDATE target SET amount = 5")
        assert reader.poll(connection).dimensions.targets == {TargetKey(site.today): 50_000}
