"""The base of everything painted: it describes a snapshot in words, and repaints only when they change."""

import logging
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QAccessible, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from indicators.language import _
from indicators.model.query import Narrowing
from indicators.snapshot.snapshot import Part
from themes.tokens import Size
from themes.typeface import MEDIUM
from widgets.content.wording import Wording
from widgets.kit.canvas import CENTRE, RIGHT, Box, Canvas, Style, Written
from widgets.kit.hover import show_tip, transcribe, whole_text_at

log = logging.getLogger(__name__)

Content = TypeVar("Content")

PADDING = 28
TITLE_HEIGHT = 62


class View(QWidget, Generic[Content]):
    wants_refresh = Signal()
    # With the `Narrowing` of what was clicked.
    narrowed = Signal(object)
    # Set if its figures have a feed of their own, which can go stale while the total is live.
    part: Part | None = None
    # If so, the notices under the page need not.
    says_why_in_doubt = False

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.content: Content | None = None
        self.look: Style | None = None
        self.turn, self.is_faulty = 0, False
        self._has_logged, self._hidden = False, list[QWidget]()
        self._links: list[tuple[QRectF, Narrowing]] = []
        self.setMouseTracking(True)

    @property
    def box(self) -> Box:
        scale = self.look.scale if self.look else 1
        return Box(0, 0, self.width() / scale, self.height() / scale)

    @property
    def is_empty(self) -> bool:
        return self.content is None and not self.is_faulty

    @property
    def is_restless(self) -> bool:
        """Whether it must be presented again even though the snapshot is the same."""
        return self.is_faulty

    def wanted_height(self, width: float) -> float:
        """For a panel that a column gives no share."""
        raise NotImplementedError

    def come_to_rest(self) -> None:
        """Ends any movement, so that a picture has the true figures."""

    def attend(self, wording: Wording, style: Style) -> None:
        """A fault stays in this panel: it says so in place of its figures, and tries again next time."""
        self.turn = style.turn
        try:
            if self.is_faulty:
                self._recover()
            self.present(wording, style)
            self.lay_out()
        except Exception:
            self.look = style
            self._fail()

    def present(self, wording: Wording, style: Style) -> None:
        content = self.describe(wording)
        is_new = (content, style) != (self.content, self.look)
        # Even when it reads the same, its exact values may have moved.
        self.content, self.look = content, style
        if is_new:
            self.update()
            if content is not None and QAccessible.isActive():
                self.setAccessibleDescription(". ".join(each.whole for each in self.written()))

    def describe(self, wording: Wording) -> Content | None:
        """None when there is nothing to show, so that the view gives up its room."""
        raise NotImplementedError

    def draw(self, canvas: Canvas, box: Box, content: Content) -> None:
        raise NotImplementedError

    def lay_out(self) -> None:
        """Places any widgets of its own, after each snapshot and each change of size."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.lay_out()

    def written(self) -> list[Written]:
        return transcribe(self.look, self._draw) if self.look else []

    def tip_at(self, point: QPointF) -> str:
        return whole_text_at(self.written(), point)

    def link_at(self, point: QPointF) -> Narrowing | None:
        return next((link for rect, link in self._links if rect.contains(point)), None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.link_at(event.position()):
            self.setCursor(Qt.CursorShape.PointingHandCursor)
        else:
            self.unsetCursor()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton and (link := self.link_at(event.position())):
            self.unsetCursor()
            self.narrowed.emit(link)
        else:
            event.ignore()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() is QEvent.Type.ToolTip:
            show_tip(self, event, self.tip_at(event.pos().toPointF()))
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.look:
            with QPainter(self) as painter:
                self._draw(canvas := Canvas(painter, self.look))
                self._links = canvas.links

    def _draw(self, canvas: Canvas) -> None:
        try:
            if self.content is not None:
                self.draw(canvas, self.box, self.content)
        except Exception:
            self._fail()
        if self.is_faulty:
            card(canvas, self.box)
            text = _("This panel has a fault. The log has the details.")
            canvas.paragraph(
                self.box.inset(PADDING, right=PADDING).centred(min(self.box.height, 70)),
                text,
                canvas.theme.caution,
                align=CENTRE,
            )

    def _fail(self) -> None:
        if not self._has_logged:
            log.exception("The panel %s has a fault.", type(self).__name__)
        self.content, self.is_faulty, self._has_logged = None, True, True
        self._hidden += [
            each for each in self.children() if isinstance(each, QWidget) and not each.isHidden()
        ]
        for child in self._hidden:
            child.hide()
        self.update()

    def _recover(self) -> None:
        self.is_faulty = False
        while self._hidden:
            self._hidden.pop().show()


def card(canvas: Canvas, box: Box, title: str = "", note: str = "", warning: str | None = None) -> Box:
    """Draws a panel's background and title. Returns the room left inside.

    A note with no room is left out, unless it is given the colour of a `warning`.
    """
    theme = canvas.theme
    canvas.fill(box, theme.panel, 14)
    line = box.inset(PADDING, right=PADDING).strip(18, 40)
    line = line.inset(canvas.text(line, title, theme.label, Size.TITLE, MEDIUM) + 16)
    if warning or canvas.measure(note) <= line.width:
        canvas.text(line, note, warning or theme.label, align=RIGHT)
    return box.inset(PADDING, TITLE_HEIGHT, PADDING, 14)


def page_of(count: int, room: int, turn: int) -> range:
    """The last page repeats rows of the one before, so that it is never nearly empty."""
    room = max(room, 1)
    stop = min((turn % max(-(-count // room), 1) + 1) * room, count)
    return range(max(stop - room, 0), stop)


def leading_page(count: int, room: int, turn: int) -> range:
    """The top of a list comes back at every other turn, since it is what most people look for."""
    first = page_of(count - room, room, turn // 2).stop if turn % 2 and count > room else 0
    return range(first, min(first + room, count))
