"""The whole job: real Kafka, real MariaDB and two real windows."""

import asyncio
import subprocess
import time

from app.boards.live import live_session
from indicators.model.query import Query
from tests.support.feeder import PRIMARY, CoarseFeeder, Feeder
from tests.support.processes import COMMAND, eventually
from tests.support.windows import Screen, run_on_qt


def with_two_boards(qapp, site, scenario):
    async def run():
        first, second = (live_session(site.config(), Query()) for _ in range(2))
        async with first.running(), second.running():
            screens = [Screen(first), Screen(second, is_wall=True, size=(1280, 720))]

            async def both_show(route, total, state="live"):
                for screen in screens:
                    await screen.shows(route, total, state)

            try:
                await scenario(both_show, screens)
            finally:
                for screen in screens:
                    screen.window.close()
            for screen in screens:
                screen.assert_no_frame_was_blank_or_zero()

    run_on_qt(qapp, run())


def open_the_shops(feeder):
    for number in range(12):
        feeder.put(PRIMARY, f"S{number}", f"{10 + number}.25", hour=8 + number % 3)
        # The standby differs a little, so that the total tells which link is on screen.
        feeder.put(["standby"], f"S{number}", f"{10 + number}.26", hour=8 + number % 3)
    feeder.flush()


def test_boards_follow_each_failure_and_come_back(qapp, site):
    site.use_default_topics()
    site.create_schema()
    feeder = Feeder(site)
    open_the_shops(feeder)

    async def scenario(both_show, screens):
        await both_show("stream", feeder.total("stream"))
        feeder.put([*PRIMARY, "standby"], "T1", "100.10", channel="tmall")
        feeder.put([*PRIMARY, "standby"], "S3", None, hour=8)
        await both_show("stream", feeder.total("stream"))

        site.kafka.kill()
        feeder.put([*PRIMARY, "standby"], "S1", "77.77", hour=9)
        feeder.put([*PRIMARY, "standby"], "S0", None, hour=8)
        await both_show("tables", feeder.total("tables"))

        feeder.silence(*PRIMARY)
        await both_show("standby", feeder.total("standby"))
        feeder.put(["standby"], "S20", "5.55")
        await both_show("standby", feeder.total("standby"))

        feeder.put(PRIMARY, "S20", "5.50")
        feeder.revive(*PRIMARY)
        await both_show("tables", feeder.total("tables"))
        await asyncio.to_thread(site.kafka.start)
        await both_show("stream", feeder.total("stream"))

        desk, wall = screens
        desk.choose(desk.window.stage.menus.screen, "Pin this screen to standby")
        await desk.shows("standby", feeder.total("standby"))
        assert desk.window.stage.header.content.pin == "Screen pinned to standby"
        await wall.shows("stream", feeder.total("stream"))
        feeder.silence("standby")
        await desk.shows("standby", feeder.total("standby"), "stale")
        desk.choose(desk.window.stage.menus.screen, "Choose automatically")
        await desk.shows("stream", feeder.total("stream"))
        desk.choose(desk.window.stage.menus.screen, "Pin this screen to standby")
        await desk.until(
            lambda: desk.window.stage.notices.content and "not warm" in desk.window.stage.notices.content[0]
        )
        assert desk.status.pin is None

    with_two_boards(qapp, site, scenario)


def test_a_renamed_coarse_feed_with_no_heartbeat_follows_is_master(qapp, site):
    feeder = CoarseFeeder(site)
    open_the_shops(feeder)

    async def keep_selling():
        for number in range(1000):
            feeder.put(PRIMARY, "S30", f"{number / 100 + 1:.2f}")
            await asyncio.sleep(0.5)

    async def scenario(both_show, screens):
        await both_show("stream", feeder.total("stream"))
        feeder.put(PRIMARY, "T1", "100.10", channel="tmall")
        await both_show("stream", feeder.total("stream"))
        figures = screens[0].window.snapshot.figures
        assert (figures.channels.gap, figures.stores.gap, figures.hours.gap) == (0, 0, 0)
        assert figures.members is None
        assert figures.headline.totals.orders is None

        site.kafka.kill()
        feeder.put(PRIMARY, "S1", "77.77", hour=9)
        await both_show("tables", feeder.total("tables"))

        site.sql("UPDATE link_flag SET master_flag = 0")
        await both_show("standby", feeder.total("standby"))
        feeder.put(["standby"], "S20", "5.55")
        await both_show("standby", feeder.total("standby"))

        site.sql("UPDATE link_flag SET master_flag = 1")
        await both_show("tables", feeder.total("tables"))
        selling = asyncio.ensure_future(keep_selling())
        await asyncio.to_thread(site.kafka.start)
        for screen in screens:
            await screen.until(lambda screen=screen: screen.status.route == "stream")
        selling.cancel()
        await both_show("stream", feeder.total("stream"))

    with_two_boards(qapp, site, scenario)


def test_a_window_quits_cleanly_while_both_servers_are_frozen(qapp, site):
    site.create_schema()
    open_the_shops(Feeder(site))
    log = site.folder / "state" / "salesdeck" / "log" / "board.log"
    with subprocess.Popen(
        [*COMMAND, "show", "--config", site.config()], stderr=subprocess.PIPE, text=True
    ) as board:
        try:
            eventually(lambda: log.exists() and "moved to the stream" in log.read_text())
            site.kafka.freeze()
            site.mariadb.freeze()
            time.sleep(2)
            board.terminate()
            assert "Traceback" not in board.communicate(timeout=10)[1]
        finally:
            board.kill()
    assert board.returncode == 0
