"""The centrepiece: pillars of light that rise with sales, and ripple when orders arrive."""

import time
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen, QRadialGradient
from PySide6.QtWidgets import QWidget

from indicators.arrays import Floats, Ints
from themes.tokens import Theme
from widgets.content.maps.frame import Frame
from widgets.content.wording import Wording
from widgets.kit.canvas import Box, Canvas, Style
from widgets.kit.layers import Layer, design_pixels, translucent
from widgets.kit.motion import Motion, is_flowing, view_of
from widgets.kit.view import View
from widgets.pages.showpiece.moment import SECONDS, Moment, MomentWatch, draw_moment, draw_sparks

TILT = 0.62
_RIPPLE_SECONDS, _MOST_RIPPLES, _RIPPLE_RADIUS = 1.5, 28, 46
# Figures come in batches, whose ripples are spread over this long.
_SPREAD_SECONDS = 0.4


@dataclass(frozen=True)
class PillarsContent:
    # What the pillars stand for. Counts are compared only while it stays the same.
    ground: Hashable
    # As shares of the tallest.
    heights: tuple[float, ...]
    moment: Moment | None
    # What has arrived at each: orders or, where they are not counted, sales.
    arrived: Ints = field(compare=False)


Content = TypeVar("Content", bound=PillarsContent)


class Pillars(View[Content], Generic[Content]):
    def __init__(self, parent: QWidget, watch: MomentWatch) -> None:
        super().__init__(parent)
        self._watch, self._ground, self._standing = watch, Layer(self), Layer(self)
        self._rippling = Motion(self, _RIPPLE_SECONDS + _SPREAD_SECONDS, self._repaint_ripples)
        self._sparkling = Motion(self, SECONDS, self.update)
        self._view: object = None
        self.frame: Frame | None = None
        # When each began, by pillar.
        self.ripples: dict[int, float] = {}
        # Left, top, right and bottom of each pillar, as last drawn.
        self.markers: Floats = np.zeros((0, 4))

    def place_pillars(self, canvas: Canvas, box: Box, content: Content) -> Floats:
        """Gives the `markers`."""
        raise NotImplementedError

    def draw_ground(self, painter: QPainter, theme: Theme, box: Box, content: Content) -> None:
        raise NotImplementedError

    def write(self, canvas: Canvas, box: Box, content: Content) -> None:
        raise NotImplementedError

    def present(self, wording: Wording, style: Style) -> None:
        before, now = self.content, time.monotonic()
        super().present(wording, style)
        content = self.content
        moves = (
            style.has_motion
            and is_flowing(wording.snapshot)
            and self.part not in wording.snapshot.status.stale_parts
        )
        view = (
            (view_of(wording), wording.snapshot.status.route, content.ground) if content and moves else None
        )
        if not (before and content and view and view == self._view and self.isVisible()):
            self._view, self.ripples = view, {}
            self._rippling.finish()
            self._sparkling.finish()
            return
        if content.moment != before.moment:
            (self._sparkling.start if content.moment else self._sparkling.finish)()
        if content.moment:
            self._rippling.finish()
            return
        gains = content.arrived - before.arrived
        self.ripples = {each: at for each, at in self.ripples.items() if now - at < _RIPPLE_SECONDS}
        fresh = [
            each for each in np.argsort(-gains)[: (gains > 0).sum()].tolist() if each not in self.ripples
        ]
        if fresh := fresh[: _MOST_RIPPLES - len(self.ripples)]:
            self.ripples |= {
                each: now + _SPREAD_SECONDS * place / len(fresh) for place, each in enumerate(fresh)
            }
            self._rippling.start()

    def draw(self, canvas: Canvas, box: Box, content: Content) -> None:
        assert self.look is not None
        theme, painter, scale, moment = canvas.theme, canvas.painter, self.look.scale, content.moment

        def draw_standing(own: QPainter) -> None:
            self.markers = self.place_pillars(canvas, box, content)
            ground = self._ground.picture(
                (content.ground, self.frame, theme),
                scale,
                lambda under: self.draw_ground(under, theme, box, content),
            )
            own.fillRect(box.scaled(1), QColor(theme.page))
            own.setOpacity(0.25 if moment else 1)
            own.drawPixmap(box.scaled(1), ground, ground.rect().toRectF())
            for place in np.argsort(self.markers[:, 3]).tolist():
                _draw_pillar(own, theme, Box.between(*self.markers[place]), content.heights[place])

        painter.drawPixmap(0, 0, self._standing.picture((content, theme), scale, draw_standing))
        with design_pixels(painter, scale):
            if moment and self._view:
                tips = np.column_stack([self.markers[:, ::2].mean(axis=1), self.markers[:, 1]])
                draw_sparks(painter, theme, box, tips, np.array(content.heights), moment.age)
            elif not moment:
                self._draw_ripples(painter, theme)
        if moment:
            draw_moment(canvas, box, moment)
        else:
            self.write(canvas, box, content)

    def _repaint_ripples(self) -> None:
        if self.look and len(self.markers):
            feet = self.markers[:, [0, 3, 2, 3]]
            around = Box.between(*feet[:, :2].min(axis=0), *feet[:, 2:].max(axis=0))
            self.update(around.inset(*[-_RIPPLE_RADIUS - 8] * 4).scaled(self.look.scale).toAlignedRect())

    def _draw_ripples(self, painter: QPainter, theme: Theme) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        now = time.monotonic()
        for place, began in self.ripples.items():
            if 0 < (age := (now - began) / _RIPPLE_SECONDS) < 1:
                left, _top, right, foot = self.markers[place].tolist()
                radius = (right - left) / 2 + _RIPPLE_RADIUS * (1 - (1 - age) ** 2)
                painter.setPen(QPen(translucent(theme.glow, 0.9 * (1 - age)), 2))
                painter.drawEllipse(
                    QPointF((left + right) / 2, foot), radius, min(radius, _RIPPLE_RADIUS) * TILT / 1.6
                )


def fill_with_light(painter: QPainter, box: Box, *stops: tuple[float, QColor]) -> None:
    """An oval that fills the box, in those colours from its middle to its edge."""
    light = QRadialGradient(0.5, 0.5, 0.5)
    light.setCoordinateMode(QRadialGradient.CoordinateMode.ObjectMode)
    light.setStops(list(stops))
    painter.fillRect(box.scaled(1), light)


def _draw_pillar(painter: QPainter, theme: Theme, box: Box, share: float) -> None:
    if not share:
        return
    reach = box.width + 34 * share**0.5
    pool = Box(box.x + box.width / 2 - reach, box.bottom - reach / 2, 2 * reach, reach)
    fill_with_light(painter, pool, (0, translucent(theme.accent, 0.55)), (1, translucent(theme.accent, 0)))
    light = QLinearGradient(0, box.bottom, 0, box.y)
    light.setStops(
        [(0, translucent(theme.accent, 0.75)), (0.6, QColor(theme.glow)), (1, QColor(theme.glow_tip))]
    )
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(light)
    painter.drawRoundedRect(box.scaled(1), min(box.width / 2, 5), min(box.width / 2, 5))
