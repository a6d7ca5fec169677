"""The panels of the Sources page."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from PySide6.QtWidgets import QWidget

from indicators.language import _, dotted
from indicators.model.contract import RouteName
from indicators.snapshot.agreement import Difference
from indicators.snapshot.doubts import Outcome
from indicators.snapshot.sources import Sources, position
from themes.formats import DASH
from themes.tokens import Size
from themes.typeface import BOLD, MEDIUM
from widgets.content.doubt_wording import copy_name, outcome_name
from widgets.content.source_wording import SourceWording
from widgets.content.wording import route_name
from widgets.kit.canvas import CENTRE, RIGHT, Box, Canvas
from widgets.kit.table import Row, draw_table, rows_that_fit
from widgets.kit.view import PADDING, TITLE_HEIGHT, card
from widgets.pages.sources.views import SourceView, TableView


@dataclass(frozen=True)
class RouteContent:
    title: str
    state: str
    is_fault: bool
    is_fresh: bool
    is_shown: bool
    facts: tuple[tuple[str, str], ...]
    remark: str


class RoutePanel(SourceView[RouteContent]):
    def __init__(self, parent: QWidget, name: RouteName) -> None:
        super().__init__(parent)
        self._name = name

    def report(self, sources: Sources, wording: SourceWording) -> RouteContent | None:
        if (route := sources.route(self._name)) is None:
            return None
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
class ComparisonContent:
    verdict: str
    agrees: bool
    channels: tuple[Row, ...]
    stores: tuple[Row, ...]
    is_current: bool = False


class ComparisonPanel(TableView[ComparisonContent]):
    def report(self, sources: Sources, wording: SourceWording) -> ComparisonContent:
        if (comparison := sources.comparison) is None:
            return ComparisonContent(wording.why_no_comparison(), True, (), ())
        formats = wording.formats

        def row(each: Difference, *, is_strong: bool = False) -> Row:
            gaps = (
                formats.short_money(gap, symbol=False, signed=True) for gap in (each.so_far, each.settled)
            )
            return Row(
                (each.name, formats.money(each.primary), formats.money(each.standby), *gaps),
                bool(each.settled),
                is_strong,
            )

        channels = (row(comparison.total, is_strong=True), *map(row, comparison.channels))
        return ComparisonContent(
            wording.verdict(comparison),
            comparison.agrees,
            channels,
            tuple(map(row, comparison.stores)),
            sources.is_primary_alive and not comparison.is_waiting,
        )

    def draw(self, canvas: Canvas, box: Box, content: ComparisonContent) -> None:
        theme = canvas.theme
        body = card(canvas, box, _("Primary beside standby"))
        if not content.channels:
            canvas.paragraph(
                body.inset(body.width / 8, body.height * 0.36, body.width / 8),
                content.verdict,
                theme.label,
                Size.TITLE,
                CENTRE,
            )
            return
        mark, colour = (
            ("✓", theme.healthy if content.is_current else theme.label)
            if content.agrees
            else ("■", theme.alarm)
        )
        canvas.text(
            box.inset(360, right=PADDING).strip(18, 40),
            f"{mark} {content.verdict}",
            colour,
            Size.TITLE,
            BOLD,
            RIGHT,
        )
        total, *channels = content.channels
        stores = _section(_("Stores that differ most"), content.stores)
        # What is wrong comes first: the disputed channels, and then their stores.
        disputed, sound = ([each for each in channels if each.is_alarming is flag] for flag in (True, False))
        ordered = (
            [*disputed, *stores, *_section(_("Channels that agree"), sound)]
            if disputed
            else [*channels, *stores]
        )
        headings = ("", _("Primary"), _("Standby"), _("So far"), _("Settled"))
        rows, place = self.in_view(ordered, rows_that_fit(body, headings) - 1)
        draw_table(canvas, body, (place, *headings[1:]), [total, *rows])


def _section(title: str, rows: Sequence[Row]) -> list[Row]:
    return [Row((title, "", "", "", ""), is_strong=True), *rows] if rows else []


@dataclass(frozen=True)
class OutlookContent:
    switch: str
    is_pinned: bool
    outlook: str
    job: tuple[str, str, bool] | None


class OutlookPanel(SourceView[OutlookContent]):
    def report(self, sources: Sources, wording: SourceWording) -> OutlookContent:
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
        body = card(canvas, box, _("Switch"), content.switch, is_warning=content.is_pinned)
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


@dataclass(frozen=True)
class LogContent:
    title: str
    headings: tuple[str, ...]
    rows: tuple[Row, ...]
    wide: int = 0


class LogList(TableView[LogContent]):
    def draw(self, canvas: Canvas, box: Box, content: LogContent) -> None:
        body = box.inset(PADDING, TITLE_HEIGHT, PADDING, 14)
        rows, place = self.in_view(content.rows, rows_that_fit(body, content.headings))
        card(canvas, box, content.title, place)
        draw_table(canvas, body, content.headings, rows, wide=content.wide)


class ChecksPanel(LogList):
    def report(self, sources: Sources, wording: SourceWording) -> LogContent | None:
        money, rows, agrees = wording.formats.money, [], outcome_name(Outcome.AGREES)
        for subject, checks in groupby(sources.checks, lambda each: (each.subject, each.ours)):
            rows.append(Row((copy_name(subject[0]), money(subject[1]), ""), is_strong=True))
            rows += [
                Row(
                    (f"– {copy_name(each.against)}", money(each.theirs), outcome_name(each.outcome)),
                    each.outcome is Outcome.DIFFERS,
                )
                for each in checks
            ]
        rows += [
            Row((_("A sample of {witness}", witness=copy_name(each.against)), "", agrees))
            for each in sources.spot_checks
        ]
        return LogContent(_("What was compared: paid sales"), ("", "", ""), tuple(rows)) if rows else None


class DelaysPanel(LogList):
    def report(self, sources: Sources, wording: SourceWording) -> LogContent | None:
        rows = tuple(
            Row(
                (
                    each.channel.name,
                    wording.formats.age(each.channel.delay_seconds),
                    wording.ago(each.primary_through),
                    wording.ago(each.standby_through),
                ),
                each.is_overdue,
            )
            for each in sources.channels
        )
        return (
            LogContent(
                _("How far behind each channel is"), ("", _("Usual"), _("Primary"), _("Standby")), rows
            )
            if rows
            else None
        )


class LogPanel(LogList):
    def report(self, sources: Sources, wording: SourceWording) -> LogContent | None:
        rows = tuple(
            Row(
                (
                    wording.moment(each.at),
                    " · ".join(filter(None, (each.what, each.who, wording.free_text(each.reason)))),
                )
            )
            for each in sources.log
        )
        return LogContent(_("Switches"), ("", ""), rows, wide=1) if rows else None


class SamplesPanel(LogList):
    def report(self, sources: Sources, wording: SourceWording) -> LogContent | None:
        return (
            LogContent(
                _("Rejected records"),
                ("",),
                tuple(Row((wording.free_text(each),)) for each in sources.samples),
            )
            if sources.samples
            else None
        )
