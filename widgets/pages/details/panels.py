"""The panels that the three pages of details share."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QWidget

from indicators.language import _, dotted
from indicators.snapshot.snapshot import Snapshot
from themes.typeface import MEDIUM, REGULAR
from widgets.content.detail_wording import age_of, basis_of, is_marked
from widgets.content.grids import Grid, Heading, spell
from widgets.content.wording import Wording
from widgets.kit.buttons import add_button
from widgets.kit.canvas import LEFT, RIGHT, Box, Canvas, Style
from widgets.kit.list_panel import ListFrame, RowListPanel
from widgets.kit.page import Host
from widgets.kit.row_list import Rows
from widgets.kit.row_painting import Column, ListRow
from widgets.kit.view import View

_MEASURED_ROWS = 60
# A longer text shares the spare room, and is shortened to fit it.
_LONGEST_FIXED = 16


class AgeLine(View[tuple[str, bool]]):
    """Details have an age of their own, apart from the header's. A desk's buttons are beside it."""

    def __init__(self, parent: QWidget, page: str, host: Host) -> None:
        super().__init__(parent)
        self._page, self._controls, self._is_reading = page, host.controls.details, False
        self.tools = QWidget(self)
        self.tool_layout = QHBoxLayout(self.tools)
        self.tool_layout.setContentsMargins(0, 0, 0, 0)
        self.again = add_button(self.tool_layout, _("Read again"))
        self.again.clicked.connect(self._press)
        self._has_tools = not host.is_wall and self._controls is not None
        self.tools.setVisible(self._has_tools)

    @property
    def wanted_height(self) -> float:
        is_long = (
            self.content
            and self.look
            and self.look.measure(self.content[0], weight=MEDIUM) > self._text_width
        )
        return 72 if is_long else 52 if self._has_tools else 36

    @property
    def _text_width(self) -> float:
        parent, scale = self.parentWidget(), self.look.scale if self.look else 1
        assert parent is not None
        return (parent.width() - self._has_tools * (self.tools.sizeHint().width() + 16)) / scale - 8

    def describe(self, snapshot: Snapshot, wording: Wording) -> tuple[str, bool] | None:
        if (answer := snapshot.details.get(self._page)) is None or snapshot.figures is None:
            return None
        self._is_reading = answer.is_reading
        self.again.setText(_("Cancel") if answer.is_reading else _("Read again"))
        if answer.result is None:
            return ("", False) if self._has_tools else None
        said = answer.problem or basis_of(answer, snapshot, wording)
        return dotted(age_of(answer, snapshot, wording), said, _("reading…") * answer.is_reading), bool(
            answer.problem
        ) or is_marked(answer, snapshot)

    def draw(self, canvas: Canvas, box: Box, content: tuple[str, bool]) -> None:
        (text, is_warning), own = content, Box(4, 0, self._text_width, box.height)
        colour = canvas.theme.caution if is_warning else canvas.theme.label
        if canvas.measure(text, weight=MEDIUM) > own.width:
            canvas.paragraph(own.inset(top=4), text, colour)
        else:
            canvas.text(own, text, colour, weight=MEDIUM if is_warning else REGULAR)

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        super().present(snapshot, wording, style)
        self._place_tools()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_tools()

    def _place_tools(self) -> None:
        width = self.tools.sizeHint().width()
        self.tools.setGeometry(self.width() - width, 0, width, self.height())

    def _press(self) -> None:
        if self._controls:
            (self._controls.cancel if self._is_reading else self._controls.read_again)(self._page)


class GridPanel(RowListPanel):
    least_row, tallest_row, footnote_height = 44, 60, 12

    def __init__(self, parent: QWidget, name: str, grid: Callable[[], Grid | None], *, is_wall: bool) -> None:
        super().__init__(parent, name, is_wall=is_wall, has_tools=False)
        self._grid, self._described = grid, None
        self.grid: Grid | None = None

    def describe(self, snapshot: Snapshot, wording: Wording) -> ListFrame | None:
        grid = self._grid()
        if grid is None or not grid.rows:
            return None
        if grid is self.grid and self.content:
            return self.content
        self.grid, headings = grid, [each for each in grid.filled if each.need]

        def cells(row: Mapping[str, Any]) -> dict[str, str]:
            return {_key(each): spell(row.get(each.key), each.kind, wording.formats) for each in headings}

        self.rows = Rows(
            range(len(grid.rows)),
            lambda place: ListRow(
                cells(grid.rows[place]), "alarm" if grid.rows[place].get("state") else None
            ),
        )
        extremes = [_largest(grid, each.key) for each in headings if each.kind not in ("text", "day")]
        measured = [cells(row) for row in (*grid.rows[:_MEASURED_ROWS], *extremes)]
        return ListFrame(
            grid.title, tuple(_column(each, {row[_key(each)] for row in measured}) for each in headings), ""
        )

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        super().present(snapshot, wording, style)
        self.lay_out()


def _key(heading: Heading) -> str:
    return "trend" if heading.kind == "change" else heading.key


def _largest(grid: Grid, key: str) -> Mapping[str, Any]:
    return max(grid.rows, key=lambda row: abs(row.get(key) or 0))


def _column(heading: Heading, texts: set[str]) -> Column:
    is_text = heading.kind == "text"
    is_wide = heading.key == "name" or (
        is_text and heading.key != "state" and max(map(len, texts)) > _LONGEST_FIXED
    )
    sample = (
        ""
        if is_wide
        else "\n".join(
            sorted(
                each if is_text else "".join("8" if sign.isdigit() else sign for sign in each)
                for each in texts
            )
        )
    )
    return Column(
        _key(heading),
        heading.title,
        sample,
        LEFT if is_text else RIGHT,
        heading.key in ("amount", "buyers", "saved"),
        heading.need,
    )
