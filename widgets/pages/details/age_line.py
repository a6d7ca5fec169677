"""The line above a page of details."""

from PySide6.QtWidgets import QHBoxLayout, QWidget

from indicators.language import _, dotted
from themes.typeface import MEDIUM, REGULAR
from widgets.content.detail_wording import age_of, basis_of, is_marked
from widgets.content.wording import Wording
from widgets.kit.buttons import add_button
from widgets.kit.canvas import Box, Canvas
from widgets.kit.page import Host
from widgets.kit.view import View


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

    def wanted_height(self, width: float) -> float:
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

    def describe(self, wording: Wording) -> tuple[str, bool] | None:
        snapshot = wording.snapshot
        if (answer := snapshot.details.get(self._page)) is None or snapshot.figures is None:
            return None
        self._is_reading = answer.is_reading
        self.again.setText(_("Cancel") if answer.is_reading else _("Read again"))
        if answer.result is None:
            return ("", False) if self._has_tools else None
        said = answer.problem or basis_of(answer, snapshot, wording)
        return dotted(
            age_of(answer, snapshot, wording), said, (_("reading…") if answer.is_reading else "")
        ), bool(answer.problem) or is_marked(answer, snapshot)

    def draw(self, canvas: Canvas, box: Box, content: tuple[str, bool]) -> None:
        (text, is_warning), own = content, Box(4, 0, self._text_width, box.height)
        colour = canvas.theme.caution if is_warning else canvas.theme.label
        if canvas.measure(text, weight=MEDIUM) > own.width:
            canvas.paragraph(own.inset(top=4), text, colour)
        else:
            canvas.text(own, text, colour, weight=MEDIUM if is_warning else REGULAR)

    def lay_out(self) -> None:
        width = self.tools.sizeHint().width()
        self.tools.setGeometry(self.width() - width, 0, width, self.height())

    def _press(self) -> None:
        if self._controls:
            (self._controls.cancel if self._is_reading else self._controls.read_again)(self._page)
