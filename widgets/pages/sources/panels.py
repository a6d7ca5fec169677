"""The Sources page's cards: each route, and the switch."""

from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from indicators.language import _, dotted
from indicators.model.contract import RouteName
from indicators.snapshot.sources import position
from themes.formats import DASH
from themes.tokens import Size
from themes.typeface import BOLD, MEDIUM
from widgets.content.source_wording import SourceWording
from widgets.content.wording import Wording, route_name
from widgets.kit.canvas import CENTRE, RIGHT, Box, Canvas
from widgets.kit.view import PADDING, View, card


@dataclass(frozen=True)
class RouteContent:
    title: str
    state: str
    is_fault: bool
    is_fresh: bool
    is_shown: bool
    facts: tuple[tuple[str, str], ...]
    remark: str


class RoutePanel(View[RouteContent]):
    def __init__(self, parent: QWidget, name: RouteName) -> None:
        super().__init__(parent)
        self._name = name

    def describe(self, wording: Wording) -> RouteContent | None:
        snapshot = wording.snapshot
        if snapshot.sources is None or (route := snapshot.sources.route(self._name)) is None:
            return None
        wording = SourceWording(snapshot, snapshot.sources)
        count, (state, is_fault) = wording.formats.count, wording.route_state(route)
        facts = (
            (_("Last beat") if route.has_heartbeat else _("Last change"), wording.ago(route.as_of)),
            (
                _("Lag"),
                _("{count} s", count=round(route.lag_seconds, 1))
                if route.is_alive and route.lag_seconds is not None
                else DASH,
            ),
            (_("Rows/s"), count(round(route.rows_a_second))),
            (_("Rejected"), count(route.rejected)),
        )
        doing = (
            _("Today is loaded.") if route.is_loaded else _("Only its heartbeat is read until it is needed.")
        )
        if is_fault and not route.is_replaying:
            doing = (
                _("Its heartbeat has stopped or is late.")
                if route.has_heartbeat
                else _("It has no new data.")
            )
        why = wording.why(route.doubts[0], route.name) if route.is_alive and route.doubts else ""
        remark = route.problem or why or (_("Reachable. {doing}", doing=doing) if route.is_reachable else "")
        title = dotted(route_name(route.name), None if route.name is RouteName.STANDBY else _("primary"))
        return RouteContent(title, state, is_fault, route.is_alive, route.is_shown, facts, remark)

    def draw(self, canvas: Canvas, box: Box, content: RouteContent) -> None:
        theme = canvas.theme
        body = card(canvas, box, content.title)
        if content.is_shown:
            chip = Box(box.right - PADDING - 168, box.y + 18, 168, 40)
            canvas.fill(chip, theme.accent, 9)
            canvas.text(chip, _("On screen"), theme.panel, weight=MEDIUM, align=CENTRE)
        mark, colour = (
            ("■", theme.alarm)
            if content.is_fault
            else ("●", theme.healthy)
            if content.is_fresh
            else ("○", theme.label)
        )
        canvas.text(body.strip(0, 52), f"{mark} {content.state}", colour, Size.HEADING, BOLD)
        widths = [max(canvas.measure(name), 110) for name, _value in content.facts]
        spare = (body.width - sum(widths)) / (len(widths) - 1)
        for place, (name, value) in enumerate(content.facts):
            cell = Box(
                body.x + sum(widths[:place]) + place * spare,
                body.y + 56,
                widths[place] + spare * (place < len(widths) - 1),
                34,
            )
            canvas.text(cell, name, theme.label)
            canvas.text(cell.strip(34, 42), value, theme.figure, Size.STRONG, BOLD)
        canvas.paragraph(
            body.inset(top=138), content.remark, theme.alarm if content.is_fault else theme.label
        )


@dataclass(frozen=True)
class OutlookContent:
    switch: str
    is_pinned: bool
    outlook: str
    job: tuple[str, str, bool] | None


class OutlookPanel(View[OutlookContent]):
    def describe(self, wording: Wording) -> OutlookContent | None:
        snapshot = wording.snapshot
        if (sources := snapshot.sources) is None:
            return None
        wording = SourceWording(snapshot, sources)
        switch = (
            _("All screens {pinned}", pinned=position(sources.switch.is_master, sources.switch.pinned))
            if sources.switch
            else ""
        )
        return OutlookContent(
            switch,
            bool(sources.switch and sources.switch.pinned),
            wording.outlook(),
            wording.job() if sources.route(RouteName.STANDBY) else None,
        )

    def draw(self, canvas: Canvas, box: Box, content: OutlookContent) -> None:
        theme = canvas.theme
        body = card(canvas, box, _("Switch"), content.switch, theme.caution if content.is_pinned else None)
        canvas.paragraph(body.strip(0, 70), content.outlook, theme.figure)
        if content.job:
            state, detail, is_fault = content.job
            canvas.rule(body.strip(76, 1))
            taken = canvas.text(body.strip(84, 40), _("Standby job"), theme.label, Size.TITLE, MEDIUM)
            canvas.text(
                body.strip(84, 40).inset(taken + 16),
                state,
                theme.caution if is_fault else theme.label,
                align=RIGHT,
            )
            canvas.paragraph(body.inset(top=128), detail, theme.figure)
