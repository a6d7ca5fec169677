"""Drawing in the pixels of a 1080p wall, whatever the real size. Text is plain, and never overflows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QLinearGradient, QPainter, QPen, QTextLayout

from indicators.language import Rounded
from indicators.model.query import Narrowing
from themes.tokens import Size, Theme
from themes.typeface import REGULAR, font
from widgets.content.table import Tone

LEFT = Qt.AlignmentFlag.AlignLeft
RIGHT = Qt.AlignmentFlag.AlignRight
CENTRE = Qt.AlignmentFlag.AlignHCenter

_LINE_SPACING = 1.25
_DISPLAY_SIZE = 60

# A font's pixels, its weight, and whether it is set tight for display.
Face = tuple[int, QFont.Weight, bool]


@dataclass(frozen=True)
class Style:
    theme: Theme
    # Real pixels per design pixel.
    scale: float
    has_motion: bool = False
    # Counts up slowly, for lists that are longer than their panel. Only those repaint for it.
    turn: int = field(default=0, compare=False)

    def font(self, size: float, weight: QFont.Weight = REGULAR) -> QFont:
        return font(*self.face(size, weight))

    def face(self, size: float, weight: QFont.Weight) -> Face:
        return round(size * self.scale), weight, size >= _DISPLAY_SIZE

    def measure(self, text: str, size: float = Size.BODY, weight: QFont.Weight = REGULAR) -> float:
        return _advance(text, self.face(size, weight)) / self.scale


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def between(cls, left: float, top: float, right: float, bottom: float) -> "Box":
        return cls(float(left), float(top), float(right - left), float(bottom - top))

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def inset(self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0) -> "Box":
        return Box(self.x + left, self.y + top, self.width - left - right, self.height - top - bottom)

    def strip(self, top: float, height: float) -> "Box":
        return Box(self.x, self.y + top, self.width, height)

    def centred(self, height: float) -> "Box":
        return self.strip((self.height - height) / 2, height)

    def scaled(self, scale: float) -> QRectF:
        return QRectF(self.x * scale, self.y * scale, self.width * scale, self.height * scale)


@dataclass(frozen=True)
class Written:
    """A piece of text as it was drawn, in real pixels. `whole` is what hovering over it shows."""

    rect: QRectF
    shown: str
    whole: str
    pixels: int
    is_cut: bool


def as_zeros(figure: str) -> str:
    """What to measure, so that a size changes only with the number of digits."""
    return "".join("0" if each.isdigit() else each for each in figure)


@lru_cache(128)
def _metrics(face: Face) -> QFontMetricsF:
    return QFontMetricsF(font(*face))


@lru_cache(8192)
def _advance(text: str, face: Face) -> float:
    return _metrics(face).horizontalAdvance(text)


@lru_cache(256)
def _wrapped(text: str, pixels: int, width: int) -> tuple[str, ...]:
    lines = []
    for paragraph in text.splitlines():
        layout = QTextLayout(paragraph, font(pixels))
        layout.beginLayout()
        # Qt counts in UTF-16 units.
        units = paragraph.encode("utf-16-le")
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width)
            lines.append(units[2 * line.textStart() :][: 2 * line.textLength()].decode("utf-16-le").rstrip())
        layout.endLayout()
    return tuple(lines)


class Canvas:
    def __init__(self, painter: QPainter, style: Style, written: list[Written] | None = None) -> None:
        """Every piece of text is added to `written`, if that is given."""
        self.painter, self._style, self._scale, self.theme = painter, style, style.scale, style.theme
        self.measure, self._written = style.measure, written
        self.links: list[tuple[QRectF, Narrowing]] = []
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def colours_of(self, tone: Tone) -> tuple[str, str]:
        """A flag's text and background, which are the same wherever it is shown."""
        theme = self.theme
        return {
            "alarm": (theme.alarm, theme.alarm_tint),
            "warning": (theme.alarm, theme.panel),
            "notable": (theme.notable, theme.notable_tint),
            "calm": (theme.label, theme.page),
        }[tone]

    def link(self, box: Box, narrowing: Narrowing | None) -> None:
        """A click in that box leads there."""
        if narrowing:
            self.links.append((box.scaled(self._scale), narrowing))

    def text(
        self,
        box: Box,
        text: str,
        colour: str,
        size: float = Size.BODY,
        weight: QFont.Weight = REGULAR,
        align: Qt.AlignmentFlag = LEFT,
        *,
        whole: str = "",
        fading_to: str = "",
    ) -> float:
        """One line, centred on its capitals and shortened to fit. Returns the width it took."""
        if not text:
            return 0
        face, rect = self._style.face(size, weight), box.scaled(self._scale)
        metrics, line = _metrics(face), " ".join(text.splitlines())
        if is_cut := (width := _advance(line, face)) > rect.width() + 1:
            line = metrics.elidedText(line, Qt.TextElideMode.ElideRight, max(rect.width(), 0))
            width = _advance(line, face)
        x = rect.x() + (rect.width() - width) * {LEFT: 0, CENTRE: 0.5, RIGHT: 1}[align]
        foot = rect.center().y() + metrics.capHeight() / 2
        self.painter.setFont(font(*face))
        self.painter.setPen(QColor(colour))
        if fading_to:
            light = QLinearGradient(0, foot - metrics.capHeight(), 0, foot)
            light.setStops([(0.1, QColor(colour)), (1, QColor(fading_to))])
            self.painter.setPen(QPen(light, 1))
        self.painter.drawText(round(x), round(foot), line)
        if self._written is not None:
            pixels = face[0]
            ink = QRectF(x, foot - 0.8 * pixels, width, 0.95 * pixels)
            self._written.append(
                Written(
                    ink, line, whole or (text.exact if isinstance(text, Rounded) else text), pixels, is_cut
                )
            )
        return width / self._scale

    def paragraph(
        self, box: Box, text: str, colour: str, size: float = Size.BODY, align: Qt.AlignmentFlag = LEFT
    ) -> None:
        """What does not fit is cut at the last line."""
        lines = _wrapped(text, round(size * self._scale), int(box.width * self._scale))
        height = size * _LINE_SPACING
        room = max(int((box.height + 4) // height), 1)
        for place, line in enumerate(lines[:room]):
            shown = " ".join(lines[place:]) if place == room - 1 else line
            is_plain = len(lines) <= room and not isinstance(text, Rounded)
            self.text(
                box.strip(place * height, height),
                shown,
                colour,
                size,
                align=align,
                whole="" if is_plain else getattr(text, "exact", text),
            )

    def fill(self, box: Box, colour: str, radius: float = 0) -> None:
        if box.width <= 0:
            return
        rect, radius = box.scaled(self._scale), min(radius, box.width / 2, box.height / 2) * self._scale
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(colour))
        if rect.height() < 6 * radius or not radius:
            self.painter.drawRoundedRect(rect, radius, radius)
            return
        # Antialiasing a whole panel costs many times what its two ends do.
        whole, end = rect.toRect(), int(2 * radius) + 2
        for top in (whole.top(), whole.bottom() + 1 - end):
            self.painter.drawRoundedRect(QRectF(whole.x(), top, whole.width(), end), radius, radius)
        self.painter.fillRect(whole.adjusted(0, end // 2, 0, -(end // 2)), QColor(colour))

    def rule(self, box: Box) -> None:
        rect = box.scaled(self._scale).toRect()
        self.painter.fillRect(
            rect.x(), rect.y(), rect.width(), max(1, round(self._scale)), QColor(self.theme.rule)
        )

    def polyline(self, points: Sequence[tuple[float, float]], colour: str, width: float) -> None:
        self.painter.setPen(QPen(QColor(colour), width * self._scale))
        self.painter.drawPolyline([QPointF(x * self._scale, y * self._scale) for x, y in points])

    def meter(self, box: Box, share: float, colour: str) -> None:
        self.fill(Box(box.x, box.y, box.width * min(max(share, 0), 1), box.height), colour, box.height / 2)
