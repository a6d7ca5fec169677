"""Drawing in the pixels of a 1080p wall, whatever the real size. Text is plain, and never overflows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from themes.tokens import Size, Theme
from themes.typeface import REGULAR, font

LEFT = Qt.AlignmentFlag.AlignLeft
RIGHT = Qt.AlignmentFlag.AlignRight
CENTRE = Qt.AlignmentFlag.AlignHCenter


@dataclass(frozen=True)
class Style:
    theme: Theme
    # Real pixels per design pixel.
    scale: float

    def font(self, size: float, weight: QFont.Weight = REGULAR) -> QFont:
        return font(round(size * self.scale), weight)

    def measure(self, text: str, size: float = Size.BODY, weight: QFont.Weight = REGULAR) -> float:
        return _metrics(round(size * self.scale), weight).horizontalAdvance(text) / self.scale


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float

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


@lru_cache(128)
def _metrics(pixels: int, weight: QFont.Weight) -> QFontMetricsF:
    return QFontMetricsF(font(pixels, weight))


class Canvas:
    def __init__(self, painter: QPainter, style: Style) -> None:
        self.painter = painter
        self._style, self._scale, self.theme = style, style.scale, style.theme
        self.measure = style.measure
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def text(
        self,
        box: Box,
        text: str,
        colour: str,
        size: float = Size.BODY,
        weight: QFont.Weight = REGULAR,
        align: Qt.AlignmentFlag = LEFT,
    ) -> float:
        """One line, centred on its capitals and shortened to fit. Returns the width it took."""
        if not text or box.width <= 0:
            return 0
        metrics, rect = _metrics(round(size * self._scale), weight), box.scaled(self._scale)
        line = metrics.elidedText(" ".join(text.splitlines()), Qt.TextElideMode.ElideRight, rect.width() + 1)
        width = metrics.horizontalAdvance(line)
        x = rect.x() + (rect.width() - width) * {LEFT: 0, CENTRE: 0.5, RIGHT: 1}[align]
        self.painter.setFont(self._style.font(size, weight))
        self.painter.setPen(QColor(colour))
        self.painter.drawText(round(x), round(rect.center().y() + metrics.capHeight() / 2), line)
        return width / self._scale

    def paragraph(
        self, box: Box, text: str, colour: str, size: float = Size.BODY, align: Qt.AlignmentFlag = LEFT
    ) -> None:
        self.painter.setFont(self._style.font(size))
        self.painter.setPen(QColor(colour))
        self.painter.drawText(box.scaled(self._scale), align.value | Qt.TextFlag.TextWordWrap.value, text)

    def fill(self, box: Box, colour: str, radius: float = 0) -> None:
        if box.width > 0:
            self.painter.setPen(Qt.PenStyle.NoPen)
            self.painter.setBrush(QColor(colour))
            radius = min(radius, box.width / 2, box.height / 2) * self._scale
            self.painter.drawRoundedRect(box.scaled(self._scale), radius, radius)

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
