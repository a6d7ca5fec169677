"""Connects a window's controls to the board and the fleet's switch."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QProcess

from app.boards.accepting import present_sales, record
from app.boards.session import Session
from app.export.saving import export, write_whole
from app.host.paths import own_command
from app.runtime.refusals import aside, refusable
from app.runtime.segments import Segments
from datasource.feed.feed import Feed
from datasource.fleet.fleet import Fleet
from datasource.fleet.plans import Plans
from datasource.local.view_file import read_view, view_to_bytes
from datasource.problem import Problem
from indicators.language import _
from indicators.model.business import Campaign, Event
from indicators.model.dimensions import Closure, TargetKey
from indicators.model.query import Query
from indicators.snapshot.snapshot import Snapshot, State
from widgets.kit.controls import (
    CalendarControls,
    Controls,
    DeskControls,
    DetailControls,
    Export,
    FleetControls,
    PlanControls,
    Refusal,
    ViewControls,
)

log = logging.getLogger(__name__)


def controls_of(session: Session) -> Controls:
    board, feed, desk = session.board, session.board.feed, session.desk

    def set_query(query: Query) -> None:
        board.query = query
        if session.is_attended:
            refusable(desk.remember_scope)(board.query.scope)

    async def save(view: Export, name: str) -> Refusal | None:
        path = Path(name)
        try:
            session.guard_inputs(path)
            write_whole(
                path,
                await export(path.suffix.lower().removeprefix("."), view, session.label, session.appearance),
            )
        except Problem as problem:
            return Refusal(str(problem))
        return None

    def write_view(name: str, query: Query) -> None:
        session.guard_inputs(Path(name))
        write_whole(Path(name), view_to_bytes(query))

    async def accept(reason: str) -> str | Refusal:
        word = refusable(present_sales)(feed, reason)
        return word if isinstance(word, Refusal) else await aside(partial(record, feed, word))

    database = None if session.is_file else feed.source.switch_database
    return Controls(
        snapshot=stale_on_fault(session.snapshot, feed.clock.now),
        set_query=set_query,
        pin=refusable(feed.pin_screen),
        arrivals=lambda: sum(each.records_read for each in feed.routes.values()) + session.detail_loader.news,
        show_page=partial(session.show_page, object()),
        prepare_page=partial(session.show_page, object()),
        lacking=session.lacking,
        details=DetailControls(
            session.detail_loader.read_again, session.detail_loader.cancel, Segments(session)
        ),
        fleet=_fleet_controls(Fleet(database, feed.decoding)) if database else None,
        plans=_plan_controls(feed),
        calendar=_calendar_controls(session),
        accept=None if session.is_file else accept,
        label=session.label,
        demo_actions=session.demo_actions,
        desk=DeskControls(
            refusable(desk.watch),
            refusable(desk.snooze),
            refusable(desk.mark),
            refusable(desk.set_notifying),
            desk.dismiss_catch_up,
            refusable(desk.keep_filter),
        ),
        views=ViewControls(
            lambda: desk.views,
            refusable(desk.keep_view),
            refusable(write_view),
            refusable(lambda name: read_view(Path(name))),
        ),
        export=save,
        open_files=_open_apart,
        file_days=session.file_days,
    )


def _open_apart(paths: Sequence[Path]) -> None:
    program, *arguments = own_command()
    QProcess.startDetached(program, [*arguments, "open", *(str(each.absolute()) for each in paths)])


def stale_on_fault(take: Callable[[], Snapshot], now: Callable[[], int]) -> Callable[[], Snapshot]:
    """A fault in working out the figures must not leave the last ones on screen as live."""
    last: Snapshot | None = None
    is_failing = False

    def snapshot() -> Snapshot:
        nonlocal last, is_failing
        try:
            last, is_failing = take(), False
        except Exception:
            if last is None:
                raise
            if not is_failing:
                log.exception("The figures could not be worked out.")
            state, is_failing = State.STALE if last.figures else State.LOADING, True
            problems = (_("An internal fault stops the figures from updating. The log has the details."),)
            figures = last.figures and replace(last.figures, projection=None)
            return replace(
                last,
                figures=figures,
                status=replace(last.status, state=state, now=now(), problems=problems, checked=None),
                sources=None,
            )
        return last

    return snapshot


def _fleet_controls(fleet: Fleet) -> FleetControls:
    return FleetControls(
        check=lambda: aside(fleet.check),
        undo_target=lambda: aside(fleet.undo_target),
        order=lambda target, reason, expected: aside(lambda: fleet.order(target, reason, expected)),
        warm=lambda: aside(fleet.keep_warm),
        stop_warming=lambda: aside(lambda: fleet.keep_warm(0)),
    )


def _calendar_controls(session: Session) -> CalendarControls | None:
    feed, desk = session.board.feed, session.desk
    database, sql = feed.source.database, feed.sql

    async def change(added: Sequence[Closure], removed: Sequence[Closure]) -> Refusal | None:
        if database is None or sql is None:
            return refusable(desk.change_closures)(added, removed)
        if "closure" in feed.source.dimension_files:
            return Refusal(_("Days off come from a file, and are changed there."))
        refusal = await aside(partial(Plans(database, feed.decoding).change_closures, added, removed))
        sql.read_dimensions_again()
        return refusal

    if session.is_file:
        return CalendarControls(change, lambda each: each in desk.closures, _("It is kept on this computer."))
    return CalendarControls(change, lambda _each: True, _("Every screen will show this.")) if sql else None


def _plan_controls(feed: Feed) -> PlanControls | None:
    if feed.source.database is None or (sql := feed.sql) is None:
        return None
    plans = Plans(feed.source.database, feed.decoding)

    async def write(act: Callable[[], None]) -> Refusal | None:
        refusal = await aside(act)
        sql.read_dimensions_again()
        return refusal

    async def set_target(key: TargetKey, amount: int) -> Refusal | None:
        if "target" in feed.source.dimension_files:
            return Refusal(_("Targets come from a file, and are changed there."))
        return await write(partial(plans.set_target, key, amount))

    async def add(occasion: Campaign | Event) -> Refusal | None:
        fault = isinstance(occasion, Campaign) and occasion.fault_beside(feed.business.campaigns)
        return Refusal(fault) if fault else await write(partial(plans.add, occasion))

    return PlanControls(set_target, add, lambda occasion: write(partial(plans.remove, occasion)))
