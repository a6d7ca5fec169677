"""The board on the simulated chain."""

from datetime import date
from pathlib import Path

from app.showing import Showing
from datasource.board import Board
from indicators.dimensions import Scope
from pipeline.simulator.process import SimulatorProcess
from pipeline.simulator.source import simulated_feed


def demo_showing(simulator: SimulatorProcess, folder: Path, scope: Scope, day: date | None) -> Showing:
    simulator.wait_for_first_figures()
    feed = simulated_feed(folder, simulator.started, poll_every=0.3)
    feed.has_history = simulator.has_history
    actions = {"Break the primary": simulator.break_primary, "Mend the primary": simulator.mend_primary}
    return Showing(Board(feed, scope, day), "Simulated", actions)
