"""Draws the total as a card that is still true when it is shown again later in the day."""

from PySide6.QtGui import QImage, QPainter

from indicators.language import _, dotted
from indicators.snapshot.snapshot import Snapshot, State
from themes.tokens import Size, Theme
from themes.typeface import BOLD, MEDIUM
from widgets.content.status_wording import StatusWording
from widgets.kit.canvas import Box, Canvas, Style

_BOX, _SCALE = Box(0, 0, 900, 400), 0.6


def saved_total(snapshot: Snapshot, theme: Theme, density: float) -> QImage | None:
    """None unless it is today's, and needs no warning beside it."""
    wording, status = StatusWording(snapshot), snapshot.status
    headline = snapshot.figures.headline if snapshot.figures else None
    is_plain = status.state is State.LIVE and not (status.is_marked or wording.caveat()[1])
    if not (headline and status.as_of and is_plain and snapshot.is_today) or snapshot.is_masked:
        return None
    picture = QImage(_BOX.scaled(_SCALE * density).size().toSize(), QImage.Format.Format_RGB32)
    picture.setDevicePixelRatio(density)
    picture.fill(theme.rule)
    with QPainter(picture) as painter:
        canvas, body = Canvas(painter, Style(theme, _SCALE, False)), _BOX.inset(48, 36, 48, 36)
        canvas.fill(_BOX.inset(3, 3, 3, 3), theme.panel, 0)
        canvas.text(body.strip(0, 44), wording.headline_label(), theme.figure, Size.TITLE, MEDIUM)
        canvas.text(body.strip(46, 36), wording.period_and_scope(), theme.label)
        amount = wording.formats.money(headline.amount)
        size = Size.HEADLINE * min(0.98 * body.width / canvas.measure(amount, Size.HEADLINE, BOLD), 1)
        canvas.text(body.strip(96, 170), amount, theme.figure, size, BOLD)
        age = dotted(_("Starting"), _("saved figures as of {time}", time=wording.time(status.as_of)))
        canvas.text(body.strip(body.height - 44, 44), age, theme.caution, Size.TITLE, MEDIUM)
    return picture
