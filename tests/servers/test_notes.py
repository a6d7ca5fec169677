import asyncio
from contextlib import AsyncExitStack

from app.boards.live import live_session
from indicators.model.query import Query
from tests.support.feeder import Feeder
from tests.support.processes import report, salesdeck


async def until(session, condition):
    async with asyncio.timeout(40):
        while True:
            if (snapshot := session.snapshot()).figures and condition(snapshot):
                return snapshot
            await asyncio.sleep(0.05)


def test_notes_are_shared_by_their_own_grant_and_stay_local_without_it(database_site, monkeypatch, tmp_path):
    site = database_site
    site.create_schema()
    site.sql("INSERT INTO store (id, region) VALUES ('A', 'East'), ('B', 'West')")
    salesdeck("schema", "--config", site.config(), "--region", "East")
    feeder = Feeder(site)
    feeder.put(["tables"], "A", "10")
    feeder.flush()

    def laptop(account, **more):
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / account))
        return live_session(
            site.config({"database": {"url": site.url(site.documented_account(account)), **more}}), Query()
        )

    async def run(manager, reader, regional):
        async with AsyncExitStack() as stack:
            for each in (manager, reader, regional):
                await stack.enter_async_context(each.running())
            seen = {
                id(each): await until(each, lambda now: now.status.is_settled)
                for each in (manager, reader, regional)
            }
            reader.desk.mark(seen[id(reader)], "B", "Only mine", True)
            regional.desk.mark(seen[id(regional)], "B", "Not my store", True)
            regional.desk.mark(seen[id(regional)], "A", "Called", True)
            local = await until(reader, lambda now: not now.desk.can_share)
            assert (local.desk.notes["B"].text, local.desk.notes["B"].is_shared) == ("Only mine", False)
            await until(regional, lambda now: now.desk.notes["A"].is_shared)

            site.mariadb.kill()
            manager.desk.mark(seen[id(manager)], "A", "停电'); DROP TABLE store; -- 50%", True)
            await until(manager, lambda now: now.status.problems)
            await asyncio.to_thread(site.mariadb.start)
            await until(manager, lambda now: now.desk.notes["A"].is_shared)

    asyncio.run(run(laptop("manager"), laptop("board"), laptop("east_manager", region="East")))
    assert site.sql("SELECT store_id, note FROM store_note ORDER BY noted_at") == (
        ("A", "Called"),
        ("A", "停电'); DROP TABLE store; -- 50%"),
    )
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "wall"))
    assert report("--config", site.config())["stores"][0]["handled"]["note"].startswith("停电")
