"""The `stack` command."""

import os
import shlex
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import sqlalchemy as sa
from sqlalchemy.exc import SQLAlchemyError

from app.settings.wiring import business_of
from app.stack.stack import RESULTS, Stack
from datasource.problem import Problem
from indicators.model.business import Business
from pipeline.lab.servers.server import Server
from pipeline.lab.simulator.tills import Tills

# The stack's zone is one in which it is now this hour, so that the shops are open whenever it is run.
_AFTERNOON_HOUR = 14
# Quicker than the defaults, so that a drill takes a minute.
_FAILOVER = {"stale_after": 10, "failback_after": 10, "start_after": 5}
_PASSWORD_VARIABLE = "SALESDECK_DATABASE__PASSWORD"


def _say(text: str) -> None:
    print(text, flush=True)


class _Simulator:
    name = "The simulator"

    def __init__(self, engine: sa.Engine, business: Business) -> None:
        self._engine, self._calendar = engine, business.calendar
        self.tills, self.is_running = Tills(business, self._now()), True

    def begin(self) -> None:
        with self._engine.begin() as connection:
            self.tills.open_shop(connection, round(time.time() * 1000))
            self.tills.trade(connection, self._now())
        Thread(target=self._run, name="simulator", daemon=True).start()

    def start(self) -> None:
        self.is_running = True

    def kill(self) -> None:
        self.is_running = False

    def _now(self) -> datetime:
        return self._calendar.wall(int(time.time()) * 1000).replace(tzinfo=None)

    def _run(self) -> None:
        while True:
            time.sleep(0.5)
            # While the database is stopped, the tills keep their orders for later.
            if self.is_running:
                with suppress(SQLAlchemyError), self._engine.begin() as connection:
                    self.tills.trade(connection, self._now())


def run_stack() -> None:
    offset = (_AFTERNOON_HOUR - datetime.now(UTC).hour + 11) % 24 - 11
    sections = {
        "business": {"name": "Simulated chain", "time_zone": f"Etc/GMT{-offset:+}", "currency": "CNY"},
        "failover": _FAILOVER,
    }
    with (
        TemporaryDirectory(prefix="salesdeck-", ignore_cleanup_errors=True) as folder,
        Stack(Path(folder), sections, say=_say) as stack,
        suppress(KeyboardInterrupt),
    ):
        stack.start_servers()
        _say("Writing the chain's history and today's orders so far…")
        simulator = _Simulator(stack.engine("pos"), business_of(stack.settings))
        with stack.engine(RESULTS).begin() as connection:
            simulator.tills.write_history(connection)
        simulator.begin()
        stack.start_jobs()
        _say("Waiting for Flink to catch up…")
        stack.await_beats(seconds=180, most_age=6)
        stack.standby.start()
        _say(f"\nThe stack is running. Its logs and pipeline files are in {folder}. In another terminal:\n")
        # Its board has no password, and would be refused for giving one.
        unset = f"env -u {_PASSWORD_VARIABLE} " if _PASSWORD_VARIABLE in os.environ else ""
        _say(
            f"  {unset}{shlex.quote(str(Path(sys.executable).with_name('salesdeck')))} show --config "
            f"{shlex.quote(str(stack.config))}\n"
        )
        _take_orders(stack, simulator)
    _say("Everything is stopped, and its data is removed.")


def _take_orders(stack: Stack, simulator: _Simulator) -> None:
    parts: dict[str, Server | _Simulator] = {**stack.servers, "simulator": simulator}
    usage = (
        "For a drill, type `stop NAME`, `start NAME` or `status`. "
        f"The names are {', '.join(parts)}. Ctrl-C ends it all."
    )
    _say(usage)
    for line in sys.stdin:
        match line.lower().split():
            case ["stop" | "start" as verb, name] if name in parts:
                try:
                    (parts[name].start if verb == "start" else parts[name].kill)()
                except Problem as problem:
                    _say(str(problem))
                _say(f"{name}: {'running' if parts[name].is_running else 'stopped'}")
            case ["status"]:
                _say(
                    "\n".join(
                        f"{name}: {'running' if each.is_running else 'stopped'}"
                        for name, each in parts.items()
                    )
                )
            case _:
                _say(usage)
    while True:
        time.sleep(3600)
