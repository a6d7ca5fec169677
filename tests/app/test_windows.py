import sys
from contextlib import closing
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QAbstractSlider

from app.boards.demo import demo_session
from app.boards.files import FileRequest, file_session
from app.boards.session import Session
from datasource.clock import ScriptedClock
from datasource.connections.source import Source
from datasource.feed.board import Board
from datasource.feed.opening import open_feed
from datasource.health import Rules
from indicators.ledger.daybook import Beat
from indicators.model.business import Business
from indicators.model.calendar import Calendar
from indicators.model.query import Query
from pipeline.embedded.database import Embedded, results_database
from pipeline.lab.simulator.chain import build_chain
from pipeline.lab.simulator.demand import troubles
from pipeline.lab.simulator.process import SimulatorProcess
from tests.support.processes import salesdeck
from tests.support.windows import Screen, run_on_qt

NO_DISPLAY = {"DISPLAY": None, "WAYLAND_DISPLAY": None, "QT_QPA_PLATFORM": None}


@pytest.fixture
def orders(tmp_path):
    path = tmp_path / "orders.csv"
    path.write_text("time,amount\n" + "".join(f"2026-03-14 {hour:02}:10,{hour}\n" for hour in range(8, 24)))
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can lack a display.")
@pytest.mark.parametrize(
    "environment", [NO_DISPLAY, NO_DISPLAY | {"QT_QPA_PLATFORM": "xcb"}], ids=["unset", "unusable"]
)
def test_with_no_display_a_window_command_points_to_screenshot(environment):
    done = salesdeck("demo", env=environment)
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert "--screenshot" in done.stderr


def test_a_screenshot_needs_no_display(orders, tmp_path):
    done = salesdeck(
        "open", orders, "--wall", "--size", "1280x720", "--screenshot", tmp_path / "s.png", env=NO_DISPLAY
    )
    image = QImage(str(tmp_path / "s.png"))
    assert (done.returncode, image.width(), image.height()) == (0, 1280, 720)
    assert len({image.pixel(x, 150) for x in range(1280)}) > 3


def test_a_replay_climbs_to_the_days_total(qapp, orders):
    async def run(session):
        async with session.running():
            screen = Screen(session)
            await screen.until(lambda: screen.frames[-1:] == ["248.00"])
            frames = list(screen.frames)
            screen.window.stage.trail.scrubber.setSliderPosition(9 * 60 + 30)
            screen.window.stage.trail.scrubber.triggerAction(QAbstractSlider.SliderAction.SliderMove)
            await screen.until(lambda: screen.total == 8 + 9)
            screen.window.close()
        totals = [float(frame) for frame in frames if frame]
        assert totals == sorted(totals)
        assert len(set(totals)) > 4

    run_on_qt(qapp, run(file_session(FileRequest([orders], query=Query(speed=15_000)))))


def test_the_demo_flags_its_troubled_stores_and_fails_over_from_its_menu(qapp, tmp_path):
    chain = build_chain(11)

    async def run(session):
        async with session.running():
            screen = Screen(session)
            await screen.until(
                lambda: screen.status.is_settled and screen.window.snapshot.figures.campaign.amount
            )
            stores = screen.window.snapshot.figures.stores
            flagged = {
                stores.roster[number].id: flag.kind for number, flag in stores.flags.items() if not flag.since
            }
            assert screen.window.snapshot.figures.headline.totals.orders > 100_000
            assert flagged == {chain.stores[each.store].id: each.kind for each in troubles(chain)}
            for command, route in (("Break the primary", "standby"), ("Mend the primary", "tables")):
                before = screen.total
                screen.choose(screen.window.stage.menus.demo, command)
                await screen.until(
                    lambda route=route: (screen.status.route, screen.status.state) == (route, "live")
                )
                assert before <= screen.total < before * 102 / 100
                await screen.until(lambda: screen.window.page("overview").total.content.step)
            screen.choose(screen.window.stage.menus.region, "East")
            await screen.until(lambda: screen.total < before / 2)
            screen.window.close()
        screen.assert_no_frame_was_blank_or_zero()

    with SimulatorProcess(tmp_path, 11) as simulator:
        run_on_qt(qapp, run(demo_session(simulator, tmp_path, Query())))


def test_at_midnight_a_wall_rolls_over_with_no_messages_and_stays_full_screen(qapp, tmp_path):
    business = Business(Calendar(ZoneInfo("Asia/Shanghai"), cutoff_hour=4), currency="CNY")
    now = [business.calendar.instant(datetime(2026, 11, 12, 3, 59, 59))]
    with closing(
        Embedded(tmp_path, business, ["paid_at", "store_id", "channel", "order_id", "amount"])
    ) as embedded:
        paid = [datetime(2026, 11, 12, 3, 59, 58), datetime(2026, 11, 5, 10, 30)]
        embedded.add_orders(
            {
                "paid_at": list(map(str, paid)),
                "store_id": ["A"] * 2,
                "channel": ["c"] * 2,
                "amount": [70_000, 30_000],
            }
        )
        embedded.scan(each.replace(minute=0, second=0) for each in paid)
        embedded.beat({"c": Beat(now[0])})
    source = Source(business, database=results_database(tmp_path), poll_every=0.1, rules=Rules(stale_after=1))

    async def run(session):
        async with session.running():
            screen = Screen(session, is_wall=True)
            total = screen.window.page("overview").total
            await screen.until(lambda: screen.headline == "¥7.00")
            now[0] += 61_000
            await screen.until(
                lambda: (
                    (hours := screen.window.page("overview").hours.content)
                    and hours.legend == (("baseline", "last week"),)
                    and screen.headline != "¥7.00"
                    and total.content.context
                )
            )
            assert screen.window.stage.header.content.subtitle == "Thu 12 Nov"
            assert (screen.headline, total.content.context) == ("¥0.00", ("Yesterday, provisional", "¥7.00"))
            assert screen.window.page("overview").hours.content.plot.baseline[6] == (6, 30_000)
            assert screen.window.isFullScreen()
            screen.window.close()

    run_on_qt(qapp, run(Session(Board(open_feed(source, ScriptedClock(lambda: now[0]))))))
