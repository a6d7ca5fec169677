"""Explore's table: rows that unfold, across columns that scroll, shaded, as a heat map or with bars."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar, QWidget

from indicators.figures.pivot import TOTAL, Pivot, Row
from indicators.language import _
from themes.formats import Formats
from themes.typeface import BOLD, MEDIUM
from widgets.content.explore_wording import ExploreWording, dimension_name, is_rise_good
from widgets.content.wording import Wording
from widgets.kit.canvas import CENTRE, RIGHT, Box, Canvas, Style
from widgets.kit.chart_view import draw_legend
from widgets.kit.page import Host
from widgets.kit.view import PADDING, TITLE_HEIGHT, View, card, page_of
from widgets.pages.explore.cells import draw_bar, draw_cell
from widgets.pages.explore.chart import is_over_time
from widgets.pages.explore.columns import GUTTER, Column, columns_of, sized

_ROW, _TALLEST_ROW, _HEADING, _LINE, _INDENT, _BAR = 50, 76, 40, 34, 34, 16
_LEAST_NAME, _MOST_NAME, _MOST_SPARE, _LEAST_BARS, _LEAST_HEAT = 200, 520, 90, 300, 44
_MEASURED_ROWS = 40
# A level's rows begin unfolded if there are no more than this in all.
_UNFOLDED_UP_TO = 14


@dataclass(frozen=True)
class GridContent:
    pivot: Pivot
    title: str
    footnote: str
    formats: Formats
    words: ExploreWording = field(compare=False)


class GridPanel(View[GridContent]):
    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent)
        # Nobody can click or scroll a wall, or a picture.
        self._host, self._is_unattended = host, host.is_wall or not host.controls.views
        self.down, self.along = (
            QScrollBar(each, self) for each in (Qt.Orientation.Vertical, Qt.Orientation.Horizontal)
        )
        for each in (self.down, self.along):
            each.valueChanged.connect(lambda _value: self.update())
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.rows: list[Row] = []
        self._columns: list[Column] = []
        self._name_width = 0.0
        # The keys of the rows that a click has turned from how they began.
        self._turned: set[tuple[tuple[str, str | None], ...]] = set()
        self._begins_open = False
        # A row's place, and a column's. The name is −1.
        self.cursor_at = (0, -1)
        self._spots: list[tuple[Box, int | None, int]] = []

    def describe(self, wording: Wording) -> GridContent | None:
        if (pivot := wording.snapshot.detail(Pivot)) is None or is_over_time(pivot.layout):
            return None
        words = ExploreWording(pivot, wording)
        if words.why_empty():
            return None
        return GridContent(pivot, words.title(), " ".join(words.remarks()), wording.formats, words)

    def present(self, wording: Wording, style: Style) -> None:
        before = self.content, self.look
        super().present(wording, style)
        if self.content and (self.content, self.look) != before:
            if before[0] is None or before[0].pivot.layout.dimensions != self.content.pivot.layout.dimensions:
                levels = self.content.pivot.rows(lambda _row: True)
                self._begins_open = len(list(islice(levels, _UNFOLDED_UP_TO + 1))) <= _UNFOLDED_UP_TO
                self._turned, self.cursor_at = set(), (0, -1)
                self.down.setValue(0)
            self._lay_out()
        if self._is_unattended and self.content:
            across, pages = (
                self.along.maximum() + self.along.pageStep(),
                -(-len(self.rows) // self._room) or 1,
            )
            self.down.setValue(page_of(len(self.rows), self._room, self.turn).start)
            self.along.setValue(page_of(across, self.along.pageStep(), self.turn // pages).start)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def wheelEvent(self, event: QWheelEvent) -> None:
        is_sideways = abs(event.angleDelta().x()) > abs(event.angleDelta().y())
        (self.along if is_sideways or not self.down.maximum() else self.down).event(event)

    def draw(self, canvas: Canvas, box: Box, content: GridContent) -> None:
        theme, body, placed = canvas.theme, self._body, self._placed()
        card(canvas, box, content.title, hint := self._hint(content, [index for index, *_rest in placed]))
        if self._is_bars and content.pivot.has_baseline:
            legend = box.inset(box.width / 3, right=PADDING + canvas.measure(hint) + 30 * bool(hint)).strip(
                18, 40
            )
            draw_legend(canvas, legend, (("baseline", content.words.baseline()),))
        self._spots, height = [], self._row_height
        self._draw_headings(
            canvas, body.strip(-self._headings_height, self._headings_height), placed, content
        )
        shown = range(self.down.value(), min(self.down.value() + self._room, len(self.rows)))
        heats = [
            content.pivot.figure(self.rows[each], own.measure, own.place).value or 0
            for each in shown
            for own in self._columns
            if own.shows == "heat"
        ]
        figures = {each: content.pivot.figure(self.rows[each], content.pivot.measures[0]) for each in shown}
        # Bars keep their scale as the rows scroll.
        outer = content.pivot.values(content.pivot.levels[:2][-1], content.pivot.measures[0])
        sizes = np.array([0, *(own for each in figures.values() for own in each[:2])], np.float64)
        sizes = np.concatenate([sizes, outer.value, outer.baseline])
        ends = float(np.nanmin(sizes)), float(np.nanmax(sizes))
        for number, place in enumerate([*shown, len(self.rows)]):
            line, row = body.strip(number * height, height), self._row(place)
            canvas.rule(line) if row.depth else canvas.fill(line.strip(0, 3), theme.label)
            self._draw_name(canvas, Box(line.x, line.y, self._name_width, height), place, content)
            spare = line.inset(sum(placed[-1][1:]) + 2 * GUTTER)
            if row.depth and (self._is_bars or spare.width > _LEAST_BARS):
                draw_bar(canvas, spare, row, figures[place], ends)
                self._spots.append((spare, place, placed[-1][0]))
            for index, start, width in placed:
                cell = Box(line.x + start, line.y, width, height)
                draw_cell(canvas, cell, row, self._columns[index], content.words, max(heats, default=0))
                self._spots.append((cell, place, index))
        cells = {(place, index): cell for cell, place, index in self._spots}
        if self.hasFocus() and self.cursor_at in cells:
            canvas.fill(cells[self.cursor_at].strip(height - 4, 4), theme.accent, 2)
        canvas.paragraph(
            box.inset(PADDING, box.height - self._footnote_height, PADDING), content.footnote, theme.label
        )

    def tip_at(self, point: QPointF) -> str:
        place, index = self._spot_at(point) or (None, -1)
        if self.content is None or place is None or index < 0:
            return super().tip_at(point)
        column = self._columns[index]
        return self.content.words.tip(
            column.measure, self.content.pivot.figure(self._row(place), column.measure, column.place)
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.setCursor(Qt.CursorShape.PointingHandCursor) if self._spot_at(
            event.position()
        ) else self.unsetCursor()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton and (spot := self._spot_at(event.position())):
            self._act(*spot)
        else:
            event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys, (place, index) = Qt.Key, self.cursor_at
        steps = {
            keys.Key_Up: (-1, 0),
            keys.Key_Down: (1, 0),
            keys.Key_Left: (0, -1),
            keys.Key_Right: (0, 1),
            keys.Key_PageUp: (-self._room, 0),
            keys.Key_PageDown: (self._room, 0),
        }
        if event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            event.ignore()
        elif step := steps.get(keys(event.key())):
            place, index = self.cursor_at = (
                min(max(place + step[0], 0), len(self.rows)),
                min(max(index + step[1], -1), len(self._columns) - 1),
            )
            self.down.setValue(min(max(self.down.value(), place - self._room + 1), place))
            while index >= 0 and all(index != each for each, *_rest in self._placed()):
                before = self.along.value()
                self.along.setValue(before + (1 if index > before else -1))
                index = index if self.along.value() != before else -1
            self.update()
        elif event.key() in (keys.Key_Return, keys.Key_Enter, keys.Key_Space):
            self._act(None if event.key() == keys.Key_Space else place, index)
        else:
            event.ignore()

    def _act(self, place: int | None, index: int) -> None:
        """With no place, it is on the column's heading."""
        if self.content is None:
            return
        pivot, layout = self.content.pivot, self.content.pivot.layout
        if place is None:
            key = self._columns[index].key if index >= 0 else "name"
            is_ascending = not layout.is_ascending if key == layout.sorted_by else key == "name"
            # Sorting is no step for Back to undo.
            layout = replace(layout, sorted_by=key, is_ascending=is_ascending)
            self._host.controls.set_query(replace(self._host.latest().query, layout=layout))
            self._host.refresh()
        elif index < 0 and (row := self._row(place)).depth and pivot.can_open(row):
            self._turned ^= {tuple(pivot.key(row).items())}
            self._lay_out()
        elif link := pivot.link(self._row(place), self._columns[index].place if index >= 0 else None):
            self.narrowed.emit(link)

    def _hint(self, content: GridContent, in_view: Sequence[int]) -> str:
        """A wall needs none, since it turns through all its rows and columns by itself."""
        if self._host.is_wall:
            return ""
        if self.along.maximum() and (count := len(content.pivot.columns)):
            first = self.along.value() + 1
            last = max(each for each in in_view if each < count or each == first - 1) + 1
            return _("Columns {first}–{last} of {count}", first=first, last=last, count=count)
        if not self._is_unattended:
            return "" if self._is_bars else _("Click a figure to open it · Ctrl+C copies for Excel")
        rows = content.formats.count(len(self.rows))
        return _("the first {count} of {all}", count=self._room, all=rows) if self.down.maximum() else ""

    def _row(self, place: int) -> Row:
        return self.rows[place] if place < len(self.rows) else TOTAL

    def _is_open(self, row: Row) -> bool:
        assert self.content is not None
        is_turned = bool(self._turned) and tuple(self.content.pivot.key(row).items()) in self._turned
        return is_turned != (self._begins_open or self._is_unattended)

    def _spot_at(self, point: QPointF) -> tuple[int | None, int] | None:
        scale = self.look.scale if self.look else 1
        return next(
            ((place, index) for box, place, index in self._spots if box.scaled(scale).contains(point)), None
        )

    @property
    def _is_bars(self) -> bool:
        """A chart with no columns to cross gives all its spare room to bars."""
        return bool(self.content and self.content.pivot.layout.is_chart and not self.content.pivot.crossed)

    @property
    def _headings_height(self) -> float:
        return _HEADING * (1 + any(each.headings[1] for each in self._columns)) + 8

    @property
    def _footnote_height(self) -> float:
        """It takes as many lines as it needs."""
        if not (self.content and self.look and self.content.footnote):
            return 0
        return 10 + _LINE * (
            self.look.measure(self.content.footnote) // (0.94 * self.box.width - 2 * PADDING) + 1
        )

    @property
    def _body(self) -> Box:
        bottom = 14 + self._footnote_height + _BAR * bool(self.along.maximum())
        return self.box.inset(PADDING, TITLE_HEIGHT + self._headings_height, PADDING, bottom)

    @property
    def _row_height(self) -> float:
        return min(max(self._body.height / (len(self.rows) + 1), _ROW), _TALLEST_ROW)

    @property
    def _room(self) -> int:
        """The total has a row of its own."""
        return max(int(self._body.height / self._row_height + 0.01) - 1, 1)

    def _lay_out(self) -> None:
        if self.content is None or self.look is None:
            return
        pivot, words, style = self.content.pivot, self.content.words, self.look
        self.rows = list(pivot.rows(self._is_open))
        sample = [TOTAL, *self.rows[:_MEASURED_ROWS]]
        names = (style.measure(words.row_name(each), weight=BOLD) + each.depth * _INDENT for each in sample)
        heading = style.measure(", ".join(map(dimension_name, pivot.layout.by)), weight=MEDIUM)
        self._name_width = min(
            max(*names, heading + 30, _LEAST_NAME) + GUTTER, _MOST_NAME, self.box.width / 3
        )
        self._columns = sized(columns_of(pivot, words), sample, pivot, words, style)
        scrolling, _pinned, room = self._parts()
        is_crowded = sum(each.width for each in scrolling) > room
        if is_crowded and is_rise_good(pivot.measures[0]) and any(each.shows == "both" for each in scrolling):
            # Shading alone tells the change, so that more columns fit. A neutral shade has no direction.
            shaded = (
                replace(each, shows="shaded") if each.shows == "both" else each for each in self._columns
            )
            self._columns = sized(list(shaded), sample, pivot, words, style)
            scrolling, _pinned, room = self._parts()
        if pivot.layout.is_chart and pivot.columns and (share := room // len(pivot.columns)) >= _LEAST_HEAT:
            # A heat map is read at a glance, so all of it is in view, though some figures then do not fit.
            self._columns = [
                replace(each, width=share) if each.shows == "heat" else each for each in self._columns
            ]
            scrolling, _pinned, room = self._parts()
        fitting = sum(
            1 for each in range(len(scrolling)) if sum(own.width for own in scrolling[each:]) <= room
        )
        self.along.setRange(0, len(scrolling) - max(fitting, 1) if scrolling else 0)
        self.down.setRange(0, max(len(self.rows) - self._room, 0))
        self.down.setPageStep(self._room)
        self.along.setPageStep(max(fitting, 1))
        body = self._body
        self.down.setGeometry(Box(body.right + 4, body.y, _BAR, body.height).scaled(style.scale).toRect())
        self.along.setGeometry(
            Box(body.x + self._name_width, body.bottom + 4, room, _BAR).scaled(style.scale).toRect()
        )
        for each in (self.down, self.along):
            each.setVisible(bool(each.maximum()) and not self._is_unattended)
        self.update()

    def _parts(self) -> tuple[list[Column], list[Column], float]:
        """Those that scroll, the totals that stay at the right if they fit, and the room for the first."""
        room, totals = (
            self.box.width - 2 * PADDING - self._name_width,
            [each for each in self._columns if each.place is None],
        )
        width = sum(each.width for each in totals)
        if len(totals) == len(self._columns) or width > room / 2:
            return self._columns, [], room
        return self._columns[: -len(totals)], totals, room - width

    def _placed(self) -> list[tuple[int, float, float]]:
        """Each column in view, with its start and width."""
        scrolling, pinned, room = self._parts()
        shown: list[int] = []
        for index in range(self.along.value(), len(scrolling)):
            if shown and scrolling[index].width > room:
                break
            shown, room = [*shown, index], room - scrolling[index].width
        shown += range(len(scrolling), len(scrolling) + len(pinned))
        spare = 0 if self._is_bars else min(max(room, 0) / len(shown), _MOST_SPARE)
        start, placed = self._name_width, []
        for index in shown:
            placed.append((index, start, self._columns[index].width + spare))
            start += placed[-1][2]
        return placed

    def _draw_headings(
        self, canvas: Canvas, box: Box, placed: Sequence[tuple[int, float, float]], content: GridContent
    ) -> None:
        layout, theme = content.pivot.layout, canvas.theme
        mark = " ↑" if layout.is_ascending else " ↓"
        names = Column(
            "name", (", ".join(map(dimension_name, layout.by)), ""), content.pivot.measures[0], "value"
        )
        for index, start, width in [(-1, 0, self._name_width), *placed]:
            column, cell = (
                self._columns[index] if index >= 0 else names,
                Box(box.x + start, box.y, width, box.height),
            )
            lines, is_sorted = [each for each in column.headings if each], column.key == layout.sorted_by
            for number, text in enumerate(reversed(lines)):
                line = cell.strip(box.height - 8 - (number + 1) * _HEADING, _HEADING).inset(
                    right=12 * (column.shows != "heat")
                )
                align = (
                    Qt.AlignmentFlag.AlignLeft if index < 0 else CENTRE if column.shows == "heat" else RIGHT
                )
                canvas.text(
                    line,
                    text + mark * (is_sorted and not number),
                    theme.accent if is_sorted else theme.label,
                    weight=MEDIUM,
                    align=align,
                )
            self._spots.append((cell, None, index))

    def _draw_name(self, canvas: Canvas, cell: Box, place: int, content: GridContent) -> None:
        row, theme, has_levels = self._row(place), canvas.theme, len(content.pivot.layout.by) > 1
        line, can_open = (
            cell.inset(max(row.depth - 1, 0) * _INDENT, right=12),
            bool(row.depth) and content.pivot.can_open(row),
        )
        if can_open:
            canvas.text(line, "▾" if self._is_open(row) else "▸", theme.accent)
        is_strong = not row.depth or (can_open and self._is_open(row))
        canvas.text(
            line.inset(_INDENT * (has_levels and bool(row.depth))),
            content.words.row_name(row),
            theme.lesser_figure if row.is_others else theme.figure,
            weight=BOLD if is_strong else MEDIUM,
        )
        self._spots.append((cell, place, -1))
