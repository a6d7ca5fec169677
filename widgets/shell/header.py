"""The top line: what is shown, from which route, and how old it is."""

import re
from dataclasses import dataclass, replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from indicators.language import _
from indicators.model.business import Business
from indicators.model.contract import RouteName
from indicators.snapshot.snapshot import State
from themes.tokens import Size
from themes.typeface import BOLD, MEDIUM
from widgets.content.milestone_wording import countdown
from widgets.content.status_wording import StatusWording
from widgets.content.wording import Wording
from widgets.kit.canvas import CENTRE, RIGHT, Box, Canvas
from widgets.kit.view import View

_LINE, _NEXT_LINE = 84, 60
_LOGO = (240, 52)
_LONGEST_TITLE = 420


@dataclass(frozen=True)
class HeaderContent:
    title: str
    page: str
    subtitle: str
    freshness: str
    state: State
    is_marked: bool
    is_standby: bool
    pin: str
    # They mark figures that are not real, not now, or not all shown.
    labels: tuple[str, ...]
    clock: str
    # Set when the clock counts down.
    clock_label: str


class Header(View[HeaderContent]):
    def __init__(self, parent: QWidget, label: str, logo: QImage | None) -> None:
        super().__init__(parent)
        self._label, self._logo = label, logo
        # The title is for a wall, which has no tabs to name its page.
        self.page, self.page_title = "", ""
        self._scaled_logo: tuple[float, QImage] | None = None
        self.setAccessibleName(_("Status"))

    def describe(self, wording: Wording) -> HeaderContent:
        snapshot = wording.snapshot
        status, speed = snapshot.status, snapshot.query.speed
        replay = _("Replay at {speed:g}×", speed=speed) if speed and status.route is RouteName.FILE else ""
        clock = "" if status.route is RouteName.FILE else wording.formats.time(status.now, seconds=True)
        clock_label, clock = (countdown(snapshot) if self.page == "showpiece" else None) or ("", clock)
        return HeaderContent(
            _("Sales") if snapshot.business.name == Business.name else snapshot.business.name,
            "" if self.page in ("overview", "showpiece") else self.page_title,
            # Sources are compared on the whole chain.
            wording.period() if self.page == "sources" else wording.period_and_scope(),
            StatusWording(snapshot).freshness(),
            status.state,
            status.is_marked or (status.is_rewound and status.route is not RouteName.FILE),
            status.route is RouteName.STANDBY,
            StatusWording(snapshot).pin(),
            tuple(filter(None, [(_("Visitor mode") if snapshot.is_masked else ""), self._label, replay])),
            clock,
            clock_label,
        )

    def wanted_height(self, width: float) -> float:
        """The state of the feed takes a line of its own rather than crowd out what is being shown."""
        return _LINE + _NEXT_LINE * (self._needs() > width)

    def draw(self, canvas: Canvas, box: Box, content: HeaderContent) -> None:
        theme, line = canvas.theme, box.strip(0, _LINE)
        taken = canvas.text(line, content.clock, theme.figure, Size.HEADING, BOLD, RIGHT)
        if content.clock_label:
            taken += 14 + canvas.text(
                line.inset(top=8, right=taken + 14), content.clock_label, theme.label, align=RIGHT
            )
        line = line.inset(right=taken + 32 * bool(content.clock))
        is_stacked = box.height > _LINE + _NEXT_LINE / 2
        state = _draw_state(canvas, box.strip(_LINE - 14, _NEXT_LINE) if is_stacked else line, content)
        line = line if is_stacked else state
        for label in content.labels:
            if is_stacked and canvas.measure(label, weight=MEDIUM) + 40 <= state.width:
                state = _chip(canvas, state, label, theme.notable, theme.notable_tint)
            else:
                line = _chip(canvas, line, label, theme.notable, theme.notable_tint)
        line = line.inset(self._draw_logo(canvas, line))
        subtitle = min(canvas.measure(content.subtitle), line.width * 0.7)
        page = canvas.measure(content.page, Size.HEADING, BOLD) + 20 if content.page else 0
        title = canvas.measure(content.title, Size.HEADING, BOLD)
        # On a narrow wall the page's name comes before the business's.
        if page and min(title, _LONGEST_TITLE) + page + subtitle + 22 > line.width:
            content, page = replace(content, title=content.page, page=""), 0
        taken = canvas.text(
            line.inset(right=subtitle + page + 22), content.title, theme.figure, Size.HEADING, BOLD
        )
        canvas.text(line.inset(taken + 20), content.page, theme.accent, Size.HEADING, BOLD)
        taken += page
        canvas.text(line.inset(taken + 22, top=8), content.subtitle, theme.label)

    def _needs(self) -> float:
        if (content := self.content) is None or self.look is None:
            return 0
        measure = self.look.measure
        title = min(measure(content.title, Size.HEADING, BOLD), _LONGEST_TITLE) + (
            _LOGO[0] / 2 if self._logo else 0
        )
        chips = sum(measure(each, weight=MEDIUM) + 58 for each in (content.pin, *content.labels) if each)
        # A live age is measured as if it were long, so that the line does not come and go as it counts.
        state = measure(re.sub(r"\d+", "88", content.freshness), weight=MEDIUM) + 90
        clock = 210 + measure(content.clock_label) if content.clock else 0
        return (
            title
            + measure(content.page, Size.HEADING, BOLD)
            + measure(content.subtitle)
            + 60
            + chips
            + state
            + clock
        )

    def _draw_logo(self, canvas: Canvas, line: Box) -> float:
        if self._logo is None or self._logo.isNull() or self.look is None:
            return 0
        scale = self.look.scale * self.devicePixelRatio()
        if self._scaled_logo is None or self._scaled_logo[0] != scale:
            size = Box(0, 0, *_LOGO).scaled(scale).size().toSize()
            smooth = Qt.TransformationMode.SmoothTransformation
            self._scaled_logo = scale, self._logo.scaled(size, Qt.AspectRatioMode.KeepAspectRatio, smooth)
        image = self._scaled_logo[1]
        place = Box(line.x, line.y, image.width() / scale, line.height).centred(image.height() / scale)
        canvas.painter.drawImage(place.scaled(self.look.scale), image)
        return place.width + 22


def _draw_state(canvas: Canvas, box: Box, content: HeaderContent) -> Box:
    """Draws at the right end, and returns what is left."""
    theme = canvas.theme
    if content.is_marked:
        box = _chip(canvas, box, content.freshness, theme.on_banner, theme.banner)
    elif content.is_standby:
        box = _chip(canvas, box, f"◆ {content.freshness}", theme.caution, theme.caution_tint)
    else:
        box = box.inset(right=canvas.text(box, content.freshness, theme.label, align=RIGHT) + 12)
        if content.state is State.LIVE:
            canvas.fill(Box(box.right - 18, box.y, 18, box.height).centred(18), theme.healthy, 9)
        box = box.inset(right=44 if content.state is State.LIVE else 12)
    return _chip(canvas, box, content.pin, theme.caution, theme.caution_tint)


def _chip(canvas: Canvas, box: Box, text: str, colour: str, background: str) -> Box:
    if not text:
        return box
    width = min(canvas.measure(text, weight=MEDIUM) + 40, box.width)
    chip = Box(box.right - width, box.y, width, box.height).centred(48)
    canvas.fill(chip, background, 10)
    canvas.text(chip.inset(8, right=8), text, colour, weight=MEDIUM, align=CENTRE)
    return box.inset(right=width + 18)
