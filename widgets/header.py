"""The top line: what is shown, from which route, and how old it is."""

from dataclasses import dataclass

from PySide6.QtWidgets import QWidget

from indicators.contract import RouteName
from indicators.snapshot import Snapshot, State
from themes.tokens import Size
from themes.typeface import BOLD, MEDIUM
from themes.wording import Wording
from widgets.canvas import CENTRE, RIGHT, Box, Canvas
from widgets.view import View


@dataclass(frozen=True)
class HeaderContent:
    title: str
    subtitle: str
    freshness: str
    state: State
    is_standby: bool
    pin: str
    clock: str


class Header(View[HeaderContent]):
    def __init__(self, parent: QWidget, label: str) -> None:
        """`label` marks figures that are not real, or not now: Simulated, say."""
        super().__init__(parent)
        self._label = label

    def describe(self, snapshot: Snapshot, wording: Wording) -> HeaderContent:
        status = snapshot.status
        return HeaderContent(
            snapshot.business.name,
            wording.period_and_scope(),
            wording.freshness(),
            status.state,
            status.route is RouteName.STANDBY,
            wording.pin(),
            "" if status.route is RouteName.FILE else wording.formats.time(status.now, seconds=True),
        )

    def draw(self, canvas: Canvas, box: Box, content: HeaderContent) -> None:
        theme = canvas.theme
        if content.clock:
            box = box.inset(
                right=canvas.text(box, content.clock, theme.figure, Size.HEADING, BOLD, RIGHT) + 32
            )
        if content.state is State.STALE:
            box = _chip(canvas, box, content.freshness, theme.on_banner, theme.banner)
        elif content.is_standby:
            box = _chip(canvas, box, f"◆ {content.freshness}", theme.caution, theme.caution_tint)
        else:
            box = box.inset(right=canvas.text(box, content.freshness, theme.label, align=RIGHT) + 12)
            if content.state is State.LIVE:
                canvas.fill(Box(box.right - 18, box.y, 18, box.height).centred(18), theme.healthy, 9)
            box = box.inset(right=44 if content.state is State.LIVE else 12)
        box = _chip(canvas, box, content.pin, theme.caution, theme.caution_tint)
        box = _chip(canvas, box, self._label, theme.notable, theme.notable_tint)
        subtitle = min(canvas.measure(content.subtitle), box.width / 2)
        taken = canvas.text(box.inset(right=subtitle + 22), content.title, theme.figure, Size.HEADING, BOLD)
        canvas.text(box.inset(taken + 22, top=8), content.subtitle, theme.label)


def _chip(canvas: Canvas, box: Box, text: str, colour: str, background: str) -> Box:
    """Draws at the right end, and returns what is left."""
    if not text:
        return box
    width = canvas.measure(text, weight=MEDIUM) + 40
    chip = Box(box.right - width, box.y, width, box.height).centred(48)
    canvas.fill(chip, background, 10)
    canvas.text(chip, text, colour, weight=MEDIUM, align=CENTRE)
    return box.inset(right=width + 18)
