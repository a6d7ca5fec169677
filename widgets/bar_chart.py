"""Bars against a dashed line. The only module that knows pyqtgraph, whose API is untyped."""

import math
from collections.abc import Callable, Sequence

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QColor, QFontMetrics
from PySide6.QtWidgets import QWidget

from themes.tokens import Size
from widgets.canvas import Style

_BAR_WIDTH = 0.72


class BarChart:
    def __init__(self, parent: QWidget) -> None:
        self.widget = pg.PlotWidget(parent, enableMenu=False)
        self.widget.setMouseEnabled(False, False)
        self.widget.hideButtons()
        self.widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.widget.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._grid = pg.PlotCurveItem(connect="pairs")
        self._solid, self._hatched = (pg.BarGraphItem(x=[], height=[], width=_BAR_WIDTH) for _ in range(2))
        self._halo, self._line = pg.PlotCurveItem(antialias=True), pg.PlotCurveItem(antialias=True)
        for item in (self._grid, self._solid, self._hatched, self._halo, self._line):
            self.widget.addItem(item)
        self._frame: object = None

    def plot(
        self,
        style: Style,
        solid: dict[int, float],
        hatched: dict[int, float],
        line: Sequence[float],
        x_labels: dict[int, str],
        y_label: Callable[[int], str],
    ) -> None:
        """Bars are keyed by position. The axis runs from 0 to the last of `x_labels`."""
        theme, values = style.theme, [0, *solid.values(), *hatched.values(), *line]
        ticks = _ticks(min(values), max(values))
        if (frame := (style, ticks, tuple(line), x_labels)) != self._frame:
            self._frame = frame
            self._draw_frame(style, {tick: y_label(tick) for tick in ticks}, x_labels, line)
        self.widget.setYRange(min(*values, ticks[0]), max(*values, ticks[-1]) * 1.04, padding=0.012)
        self._solid.setOpts(
            x=list(solid), height=list(solid.values()), brush=theme.accent, pen=pg.mkPen(None)
        )
        stripes = QBrush(QColor(theme.accent), Qt.BrushStyle.BDiagPattern)
        outline = pg.mkPen(theme.accent, width=max(1, 2 * style.scale))
        self._hatched.setOpts(x=list(hatched), height=list(hatched.values()), brush=stripes, pen=outline)

    def _draw_frame(
        self, style: Style, y_labels: dict[int, str], x_labels: dict[int, str], line: Sequence[float]
    ) -> None:
        theme, font, last = style.theme, style.font(Size.BODY), max(x_labels)
        metrics, gap = QFontMetrics(font), round(10 * style.scale)
        self.widget.setBackground(theme.panel)
        for side, labels in (("left", y_labels), ("bottom", x_labels)):
            axis = self.widget.getAxis(side)
            axis.setTicks([list(labels.items())])
            axis.setPen(pg.mkPen(None))
            axis.setTickPen(pg.mkPen(theme.panel))
            axis.setTextPen(theme.label)
            axis.setStyle(
                tickFont=font,
                tickLength=0,
                tickTextOffset=gap,
                hideOverlappingLabels=False,
                autoExpandTextSpace=False,
            )
        self.widget.getAxis("left").setWidth(max(map(metrics.horizontalAdvance, y_labels.values())) + gap + 4)
        self.widget.getAxis("bottom").setHeight(metrics.height() + gap)
        self.widget.getPlotItem().layout.setContentsMargins(0, metrics.height() // 2, 0, 0)
        self.widget.setXRange(-0.7, last + 0.7, padding=0)
        rule = pg.mkPen(theme.rule, width=max(1, round(style.scale)))
        self._grid.setData(
            [-0.7, last + 0.7] * len(y_labels),
            [float(tick) for tick in y_labels for _ in range(2)],
            pen=rule,
            connect="pairs",
        )
        points = (list(range(len(line))), [float(value) for value in line])
        # The halo keeps the line readable where it crosses a bar.
        self._halo.setData(*points, pen=pg.mkPen(theme.panel, width=6 * style.scale))
        self._line.setData(*points, pen=pg.mkPen(theme.baseline, width=2.6 * style.scale, dash=[3, 2.5]))


def _ticks(lowest: float, highest: float) -> list[int]:
    """Two to five round values that lie within the range."""
    span = max(highest - lowest, 30_000)
    magnitude = 10 ** math.floor(math.log10(span / 4.5))
    step = next(each * magnitude for each in (1, 2, 5, 10) if each * magnitude >= span / 4.5)
    return [
        number * step for number in range(math.ceil(lowest / step), math.floor((lowest + span) / step) + 1)
    ]
