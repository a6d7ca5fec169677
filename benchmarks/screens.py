"""200 simulated boards and two real windows follow a switch, and one window is killed.

    ./dev bench screens

Each simulated board has a connection, reads the switch every two seconds, and reports in as a window does.
"""

import os
import subprocess
import time
from threading import Event, Thread

from app.settings.file import load_settings
from app.settings.wiring import source_of
from benchmarks.servers import evening_site
from datasource.clock import Clock
from datasource.connections.lasting import LastingConnection
from datasource.decode.rows import Decoding
from datasource.fleet.fleet import Fleet
from datasource.fleet.screens import ScreenReporter
from indicators.model.contract import Link
from indicators.snapshot.screens import Screen, stragglers
from indicators.snapshot.sources import Switch
from tests.support.feeder import Feeder
from tests.support.processes import COMMAND, eventually
from widgets.content.screen_wording import read_back

BOARDS = 200


def simulate(number, source, decoding, stop):
    line = LastingConnection(source.database, decoding.calendar.zone)
    reporter = ScreenReporter(line, decoding)
    stop.wait(2 * number / BOARDS)
    while not stop.is_set():
        with line.take() as connection:
            is_master = connection.exec_driver_sql("SELECT is_master FROM link_switch").scalar()
        reporter.tell(
            [Screen(f"board {number}", "0", False, "live", "tables" if is_master else "standby", total=10**6)]
        )
        stop.wait(2)
    reporter.poller.stop()


def seconds_until(condition):
    began = time.monotonic()
    eventually(condition, 90)
    return time.monotonic() - began


def main():
    with evening_site() as site:
        site.create_orders()
        site.create_schema()
        site.sql("SET GLOBAL max_connections = 620")
        feeder, stop = Feeder(site), Event()
        feeder.put(["stream", "tables", "standby"], "A", "100")
        feeder.flush()
        config = site.config({"database": {"url": site.url(user := site.documented_account("board"))}})
        source, admin = (source_of(load_settings(each)) for each in (config, site.config()))
        decoding = Decoding(source.business.calendar, Clock(), source.naming)
        fleet, command = Fleet(admin.database, decoding), [*COMMAND, "show", "--config", str(config)]
        windows = [
            subprocess.Popen(command, env=os.environ | {"SALESDECK_SCREEN_NAME": "window"}) for _ in range(2)
        ]
        for number in range(BOARDS):
            Thread(target=simulate, args=(number, source, decoding, stop), daemon=True).start()
        try:
            eventually(lambda: stragglers(fleet.screens(), Link.PRIMARY) == (BOARDS + 2, []), 90)
            time.sleep(10)
            ((count,),) = site.sql(
                "SELECT COUNT(*) FROM information_schema.processlist WHERE user = %s", user
            )
            fleet.order(Switch(False, True), "drill", fleet.check())
            moved = seconds_until(lambda: not stragglers(fleet.screens(), Link.STANDBY)[1])
            print(f"{count} connections. All were on the standby after {moved:.1f} s.")
            windows[0].kill()
            named = seconds_until(lambda: stragglers(fleet.screens(), Link.STANDBY)[1])
            print(f"{named:.1f} s after the kill: {read_back(fleet.screens(), Link.STANDBY)}")
        finally:
            stop.set()
            for each in windows:
                each.kill()


if __name__ == "__main__":
    main()
