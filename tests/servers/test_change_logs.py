import asyncio
import json
import time
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

import pytest

from app.boards.live import live_session
from indicators.model.query import Query
from tests.support import changelogs
from tests.support.processes import Follower

PUBLIC = Path(__file__).parents[3] / "shared" / "data" / "changelogs"
CODECS = ("gzip", "snappy", "lz4", "zstd")


def products(name):
    """A log of products, whose ids stand in for stores and whose weights for sales."""
    lines, final = (PUBLIC / name).read_bytes().splitlines(), {}
    for line in lines:
        event = json.loads(line, parse_float=Decimal)
        event = event.get("payload", event)
        rows = event.get("data") or event.get("after") or event.get("before") or []
        for row in rows if isinstance(rows, list) else [rows]:
            final[str(row["id"])] = Decimal(row["weight"]).quantize(Decimal("0.0001"), ROUND_HALF_UP)
            if event.get("op", event.get("type")).lower().startswith("d"):
                del final[str(row["id"])]
    return [(None, line) for line in lines], final


def upserts(name, today):
    text = (PUBLIC / name).read_bytes().replace(b"2026-11-11", str(today).encode())
    pairs = [line.split(b"\t") for line in text.splitlines() if not line.startswith(b"#")]
    return [(key, None if value == b"<tombstone>" else value) for key, value in pairs]


def stores_on(config):
    async def run(board):
        async with board.feed.running(), asyncio.timeout(30):
            while not (snapshot := board.refresh()).figures:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
        stores = snapshot.figures.stores
        assert snapshot.status.rejected == 0
        return {stores.roster[each].id: Decimal(int(stores.net[each])) / 10_000 for each in stores.order}

    return asyncio.run(run(live_session(config, Query()).board))


@pytest.mark.skipif(not PUBLIC.exists(), reason="The public change logs are not beside this checkout.")
@pytest.mark.parametrize("codec", CODECS)
def test_the_public_change_logs_end_on_their_final_rows(kafka_site, codec):
    site = kafka_site
    site.use_default_topics()
    as_days = {
        "fields": {"store_id": "id", "sales": "weight"},
        "constants": {"day": str(site.today)},
        "table": "",
    }
    as_hours = {"fields": {"hour": "hr", "store_id": "store", "orders": "n"}, "constants": {"channel": "c"}}
    cases = [("store_day", as_days, *products(each.name)) for each in sorted(PUBLIC.glob("*.txt"))]
    cases += [
        ("store_hour", as_hours, upserts("flink-upsert.tsv", site.today), {"S1": 1_234_480}),
        ("store_hour", as_hours, upserts("flink-upsert-restart.tsv", site.today), {"S1": Decimal("66.66")}),
    ]
    assert [len(final) for *_, final in cases] == [8, 10, 10, 8, 1, 1]
    for number, (indicator, mapping, messages, final) in enumerate(cases):
        topic = f"{site.name}_{number}"
        asyncio.run(site.produce(topic, messages, 0, compression_type=codec))
        assert stores_on(site.config({f"indicators.{indicator}": mapping | {"topic": topic}})) == final


def test_updates_written_as_deletes_never_dip_and_a_real_delete_shows(kafka_site):
    site = kafka_site
    site.create_schema()
    steady = {"hour": site.hour(9), "store_id": "steady", "channel": "c", "sales": "1"}
    rows = [steady | {"store_id": "A", "sales": str(100 + step)} for step in range(5)]

    def send(pairs, codec="gzip"):
        asyncio.run(
            site.produce(
                site.topics["store_hour"],
                changelogs.encoded(("k", value) for _, value in pairs),
                0,
                compression_type=codec,
            )
        )

    send(changelogs.flink_debezium(None, steady) + changelogs.flink_debezium(None, rows[0]))
    with Follower(site.config({"indicators.heartbeat": {"topic": ""}})) as board:
        board.until(state=None, total=101)
        for before, after, codec in zip(rows, rows[1:], CODECS, strict=False):
            delete, insert = changelogs.flink_debezium(before, after)
            send([delete], codec)
            time.sleep(0.5)
            send([insert], codec)
        board.until(total=105)
        assert min(Decimal(each["total"]["net"]) for each in board.lines if each["total"]) == 101
        send(changelogs.flink_debezium(rows[-1], None))
        board.until(total=1)
