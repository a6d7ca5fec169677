"""The board on the simulated chain."""

from dataclasses import replace
from pathlib import Path

from app.boards.session import Session
from datasource.feed.board import Board
from indicators.language import _
from indicators.model.query import Query
from pipeline.lab.simulator.chain import OPENING_MOMENT, ORDINARY_MOMENT
from pipeline.lab.simulator.detail_source import DemoSource
from pipeline.lab.simulator.names import NAMED
from pipeline.lab.simulator.process import SimulatorProcess
from pipeline.lab.simulator.source import simulated_feed
from widgets.content.plan import WallPlan


def demo_session(simulator: SimulatorProcess, folder: Path, query: Query) -> Session:
    simulator.wait_for_first_figures()
    names, scope = simulator.names, query.scope
    # `--region East` means the same in either language.
    where = tuple((name, names.of(value) if name in NAMED else value) for name, value in scope.where)
    query = replace(query, scope=replace(scope, region=scope.region and names.of(scope.region), where=where))
    opening, seed = ORDINARY_MOMENT if simulator.is_ordinary else OPENING_MOMENT, simulator.seed
    board = Board(simulated_feed(folder, opening, simulator.started, 0.3, names, seed), query)
    actions = {_("Break the primary"): simulator.break_primary, _("Mend the primary"): simulator.mend_primary}
    return Session(
        board,
        _("Simulated"),
        actions,
        plans=(WallPlan(("showpiece",)),),
        details=DemoSource(folder, simulator),
    )
