"""The board on the simulated chain."""

import time
from datetime import date
from pathlib import Path

from app.showing import Showing
from datasource.board import Board
from datasource.clock import ScriptedClock
from datasource.feed import Feed, Source
from datasource.health import Rules
from indicators.dimensions import Scope
from pipeline.embedded import results_database
from pipeline.simulator.chain import BUSINESS, OPENING_MOMENT
from pipeline.simulator.process import SimulatorProcess

# Quicker than the defaults, so that nobody waits a minute to watch a failover.
_RULES = Rules(stale_after=6, failback_after=6)


def demo_showing(simulator: SimulatorProcess, folder: Path, scope: Scope, day: date | None) -> Showing:
    opening = BUSINESS.calendar.instant(OPENING_MOMENT)
    clock = ScriptedClock(lambda: opening + round((time.time() - simulator.started) * 1000))
    simulator.wait_for_first_figures()
    source = Source(BUSINESS, database=results_database(folder), rules=_RULES, poll_every=0.4)
    actions = {"Break the primary": simulator.break_primary, "Mend the primary": simulator.mend_primary}
    return Showing(Board(Feed(source, clock, simulator.has_history), scope, day), "Simulated", actions)
