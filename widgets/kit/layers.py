"""Pictures that are drawn once and kept, and the land that maps draw on them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen, QPixmap
from PySide6.QtWidgets import QWidget

from themes.land import Land
from widgets.content.maps.frame import Frame
from widgets.kit.canvas import Box


class Layer:
    def __init__(self, owner: QWidget) -> None:
        self._owner, self._kept = owner, (object(), QPixmap())

    def picture(self, basis: object, scale: float, draw: Callable[[QPainter], None]) -> QPixmap:
        """`draw` works in design pixels, and is called again when the `basis` or the size changes."""
        size, ratio = self._owner.size(), self._owner.devicePixelRatio()
        if (key := (basis, scale, size, ratio)) != self._kept[0]:
            # Megabytes that are freed and taken again each second would fragment the heap.
            picture = self._kept[1] if self._kept[1].size() == size * ratio else QPixmap(size * ratio)
            picture.setDevicePixelRatio(ratio)
            picture.fill(Qt.GlobalColor.transparent)
            with QPainter(picture) as painter, design_pixels(painter, scale):
                draw(painter)
            self._kept = key, picture
        return self._kept[1]


@contextmanager
def design_pixels(painter: QPainter, scale: float) -> Iterator[None]:
    painter.save()
    try:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(scale, scale)
        yield
    finally:
        painter.restore()


def translucent(colour: str, opacity: float) -> QColor:
    made = QColor(colour)
    made.setAlphaF(min(max(opacity, 0), 1))
    return made


def draw_land(painter: QPainter, land: Land, frame: Frame, box: Box, coast: QColor, *fills: QBrush) -> None:
    filled, lines = QPainterPath(), []
    filled.setFillRule(Qt.FillRule.WindingFill)
    for line in frame.in_view(land.lines(frame.degrees_in_view), box.right, box.bottom):
        lines.append([QPointF(x, y) for x, y in line.tolist()])
        if (line[0] == line[-1]).all():
            filled.addPolygon(lines[-1])
    for fill in fills:
        painter.fillPath(filled, fill)
    # A pen of no width is one real pixel, which is many times quicker to draw.
    painter.setPen(QPen(coast, 0))
    for points in lines:
        painter.drawPolyline(points)
