"""The real process against real servers, through every fault that we know of."""

import struct
import time
import zoneinfo
from contextlib import ExitStack
from datetime import timedelta

import pytest

from tests.support.faults import FAULTS
from tests.support.feeder import PRIMARY, CoarseFeeder, Feeder
from tests.support.laptop import command_with_clock
from tests.support.processes import Follower, net, report
from tests.support.proxy import Proxy
from tests.support.rig import Rig
from tests.support.site import STALE_AFTER, Site

# Each has a near relation among the others, or in the simulation.
LONG = (
    "database_black_holed",
    "kafka_black_holed",
    "primary_flaps",
    "a_commit_is_late",
    "a_row_is_deleted",
    "job_restarts_with_wrong_sums",
)


class TestFaults:
    """They share one rig, to save starting it each time. A failure leaves the next a new one."""

    @pytest.fixture(scope="class")
    @staticmethod
    def shared():
        with ExitStack() as stack:
            stack.rig = None
            yield stack

    @pytest.mark.parametrize(
        "name", [pytest.param(each, marks=[pytest.mark.long] * (each in LONG)) for each in FAULTS]
    )
    def test_the_board_tells_the_truth_and_recovers_unaided(self, name, shared, kafka, mariadb, tmp_path):
        rig, shared.rig = shared.rig, None
        if rig is None:
            shared.close()
            patch = shared.enter_context(pytest.MonkeyPatch.context())
            patch.setenv("SALESDECK_DATABASE__PASSWORD", mariadb.password.reveal())
            site = Site(tmp_path, kafka, mariadb)
            shared.callback(site.close)
            rig = shared.enter_context(Rig(site))
        FAULTS[name](rig)
        rig.settle()
        rig.assert_trustworthy()
        shared.rig = rig


@pytest.mark.parametrize("error", [600, -600])
@pytest.mark.parametrize("without", ["kafka", "database"])
def test_a_laptop_that_starts_ten_minutes_off_goes_by_the_servers_clock(site, error, without):
    site.create_schema()
    feeder = Feeder(site, PRIMARY)
    feeder.put(PRIMARY, "A", "10")
    with Follower(
        site.config({without: None}), command=command_with_clock(site.folder / "clock", error)
    ) as board:
        board.until(total=10)
        feeder.silence(*PRIMARY)
        silenced = time.time()
        board.until(total=10, state="stale")
        assert time.time() - silenced < STALE_AFTER + 2.5


def zone_with_midnight_in(seconds, folder, monkeypatch):
    """A time zone of our own, so that midnight can come while everything runs on the real clock."""
    offset = round(-(time.time() + seconds) + 43_200) % 86_400 - 43_200
    (folder / "Test").mkdir()
    (folder / "Test" / "Soon").write_bytes(
        b"TZif"
        + bytes(16)
        + struct.pack(">6l", 0, 0, 0, 0, 1, 4)
        + struct.pack(">lbb", offset, 0, 0)
        + b"TST\0"
    )
    monkeypatch.setenv("PYTHONTZPATH", str(folder))
    zoneinfo.reset_tzpath([str(folder), *zoneinfo.TZPATH])
    return zoneinfo.ZoneInfo("Test/Soon")


def test_after_an_outage_across_midnight_yesterday_comes_from_the_standby(site, monkeypatch):
    site.zone = zone_with_midnight_in(22, site.folder, monkeypatch)
    site.sections["business"]["time_zone"] = site.zone.key
    yesterday = site.today
    with Rig(site) as rig:
        rig.feeder.silence(*PRIMARY)
        primary_had = rig.total
        rig.sell("S2", routes=["stream"], paid_at=site.now.replace(hour=22))
        assert site.today == yesterday, "the rig was too slow to start"
        closing_total = rig.total
        rig.board.until("standby", check=lambda line: line["day"] == str(yesterday + timedelta(days=1)))
        rig.sell("S3")
        rig.shows("standby")
        closed = report("--config", site.config({"kafka": None}), "--day", yesterday)
        assert (closed["route"], closed["state"], net(closed)) == ("standby", "closed", closing_total)
        rig.job.kill()
        site.sql("DELETE FROM heartbeat_standby")
        incomplete = report(
            "--config",
            site.config({"kafka": None, "cache": {"enabled": False}}),
            "--day",
            yesterday,
            status=3,
        )
        assert (incomplete["route"], net(incomplete)) == ("tables", primary_had)


@pytest.mark.long
def test_the_main_faults_with_no_heartbeat(site):
    feeder = CoarseFeeder(site)
    for route in feeder.writers:
        feeder.put([route], "A", "11" if route == "standby" else "10")
    feeder.flush()
    with (
        Proxy(site.kafka.ports["behind_proxy"], site.kafka.ports["proxy"]) as link,
        Follower(site.config({"kafka": {"bootstrap_servers": f"127.0.0.1:{link.port}"}})) as board,
    ):
        board.until("stream", 10)
        assert {(line["route"], line["state"]) for line in board.watch(STALE_AFTER + 2)} == {
            ("stream", "live")
        }
        for number, (lose, restore) in enumerate(
            [(site.kafka.freeze, site.kafka.thaw), (link.swallow, link.heal)]
        ):
            lose()
            feeder.put(PRIMARY, "B", number + 1)
            board.until("tables", feeder.total("tables"))
            restore()
            board.until("stream", feeder.total("stream"))

        # The stream's own job stops, while the tables go on.
        for number in range(2 * STALE_AFTER + 4):
            feeder.put(["tables"], "B", 3 + number)
            time.sleep(0.5)
        board.until("tables", feeder.total("tables"))
        feeder.put(PRIMARY, "B", 20)
        board.until("stream", 30)

        site.kafka.freeze()
        site.mariadb.kill()
        board.until(total=30, state="stale")
        site.mariadb.start()
        site.sql("UPDATE link_flag SET master_flag = 0")
        board.until("standby", 11)
        site.kafka.thaw()
        site.sql("UPDATE link_flag SET master_flag = 1")
        board.until("stream", 30)
    board.assert_never_blank()
