"""Connects a window's controls to the board and the fleet's switch."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

from app.showing import Showing
from datasource.problem import Problem
from datasource.sql.fleet import Fleet
from indicators.contract import Link
from indicators.dimensions import Scope
from widgets.controls import Controls, FleetControls, Refusal

Result = TypeVar("Result")


def controls_of(showing: Showing) -> Controls:
    board, feed = showing.board, showing.board.feed

    def set_scope(scope: Scope) -> None:
        board.scope = Scope(scope.region or feed.source.naming.region, scope.channel)

    def report_sources(is_wanted: bool) -> None:
        board.reports_sources = is_wanted

    def pin(link: Link | None) -> Refusal | None:
        try:
            feed.pin_screen(link)
        except Problem as refusal:
            return Refusal(str(refusal))
        return None

    database = feed.source.database if showing.has_sources else None
    return Controls(
        snapshot=showing.snapshot,
        set_scope=set_scope,
        pin=pin,
        report_sources=report_sources if showing.has_sources else None,
        fleet=_fleet_controls(Fleet(database, feed.decoding)) if database else None,
        label=showing.label,
        demo_actions=showing.demo_actions,
    )


def _fleet_controls(fleet: Fleet) -> FleetControls:
    return FleetControls(
        check=lambda: _aside(fleet.check),
        undo_target=lambda: _aside(fleet.undo_target),
        order=lambda target, reason, expected: _aside(lambda: fleet.order(target, reason, expected)),
        warm=lambda: _aside(fleet.keep_warm),
        stop_warming=lambda: _aside(lambda: fleet.keep_warm(0)),
    )


async def _aside(job: Callable[[], Result]) -> Result | Refusal:
    """On a daemon thread: an executor's would hold up quitting while a server is frozen."""
    outcome: Future[Result | Refusal] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(job())
        except Problem as problem:
            outcome.set_result(Refusal(str(problem)))
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=run, name="order", daemon=True).start()
    return await asyncio.wrap_future(outcome)
