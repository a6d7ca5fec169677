"""The board on the simulated chain."""

from pathlib import Path

from app.runtime.session import Session
from datasource.details.loader import DetailSource
from datasource.feed.board import Board
from indicators.language import _
from indicators.model.query import Query
from pipeline.embedded.database import details_database
from pipeline.lab.simulator.process import SimulatorProcess
from pipeline.lab.simulator.source import simulated_feed


def demo_session(simulator: SimulatorProcess, folder: Path, query: Query) -> Session:
    simulator.wait_for_first_figures()
    feed = simulated_feed(folder, simulator.started, poll_every=0.3)
    board = Board(feed, query)
    feed.has_history = lambda: simulator.has_history(whole_campaign=board.query.is_campaign)
    actions = {_("Break the primary"): simulator.break_primary, _("Mend the primary"): simulator.mend_primary}
    return Session(
        board,
        _("Simulated"),
        actions,
        details=DetailSource(details_database(folder), prepare=simulator.prepare_details),
    )
