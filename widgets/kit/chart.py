"""Draws a plot. The only module that knows pyqtgraph, whose API is untyped."""

import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QColor, QFontMetrics, QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem, QWidget

from indicators.model.money import SCALE
from themes.formats import Formats
from themes.tokens import Size
from themes.typeface import MEDIUM
from widgets.content.plot import Plot, Points
from widgets.kit.canvas import Style

_HEADROOM = 1.04


class Chart:
    def __init__(self, parent: QWidget) -> None:
        self.widget = pg.PlotWidget(parent, enableMenu=False)
        self.widget.setMouseEnabled(False, False)
        self.widget.hideButtons()
        self.widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.widget.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._band, self._grid, self._marks = QGraphicsPathItem(), pg.PlotCurveItem(), pg.PlotCurveItem()
        self._faint, self._solid, self._hatched = (
            pg.BarGraphItem(x=[], height=[], width=1) for _ in range(3)
        )
        self._halo, self._baseline, self._curve = (pg.PlotCurveItem(antialias=True) for _ in range(3))
        # A wide antialiased path is several times slower to draw than its segments.
        self._curve.setSegmentedLineMode("on")
        self._halo.setSegmentedLineMode("on")
        for item in (
            self._band,
            self._grid,
            self._faint,
            self._solid,
            self._hatched,
            self._halo,
            self._baseline,
            self._marks,
            self._curve,
        ):
            self.widget.addItem(item)
        self._labels: list[Any] = []
        self._lines: list[Any] = []
        self._frame: object = None

    def draw(self, style: Style, plot: Plot, formats: Formats) -> None:
        theme, amounts = style.theme, plot.amounts
        line_height = QFontMetrics(style.font(Size.BODY)).height()
        lines = self.widget.height() / line_height
        least_step = SCALE // 100 if plot.kind == "share" else SCALE
        ticks = _ticks(min(amounts), max(amounts), min(max((lines - 2) / 1.6, 2.2), 4.5), least_step)
        room = _HEADROOM + (1.3 / max(lines - 3, 2) if plot.level or plot.markers else 0)
        bottom, top = min(*amounts, ticks[0]), max(*amounts, ticks[-1]) * room
        y_labels = {tick: formats.axis(tick, plot.kind) for tick in ticks}
        if (
            frame := (style, y_labels, plot.span, plot.x_labels, plot.baseline, self.widget.size())
        ) != self._frame:
            self._frame = frame
            self._draw_frame(style, plot, y_labels)
        self.widget.setYRange(bottom, top, padding=0.012)
        stripes = QBrush(QColor(theme.accent), Qt.BrushStyle.BDiagPattern)
        is_thin = plot.span[1] - plot.span[0] > 60 * plot.bar_width
        outline = pg.mkPen(None) if is_thin else pg.mkPen(theme.accent, width=max(1, 2 * style.scale))
        _set_bars(self._faint, plot.coming_bars, plot.bar_width, theme.band, pg.mkPen(None))
        _set_bars(self._solid, plot.bars, plot.bar_width, theme.accent, pg.mkPen(None))
        _set_bars(
            self._hatched, plot.open_bars, plot.bar_width, theme.faded_accent if is_thin else stripes, outline
        )
        pen = pg.mkPen(theme.accent, width=5 * style.scale)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        self._curve.setData(*_columns(plot.curve), pen=pen)
        while len(self._lines) < len(plot.lines):
            self._lines.append(pg.PlotCurveItem(antialias=True))
            self.widget.addItem(self._lines[-1])
        for item, points, colour in zip(
            self._lines, (*plot.lines, *[()] * len(self._lines)), theme.series, strict=False
        ):
            item.setData(*_columns(points), pen=pg.mkPen(colour, width=4 * style.scale))
        self._draw_band(style, plot)
        self._draw_marks(style, plot, bottom, top)

    def x_at(self, point: QPointF) -> float:
        """Given a point in the chart's own pixels."""
        return float(self.widget.getViewBox().mapSceneToView(point).x())

    def _draw_frame(self, style: Style, plot: Plot, y_labels: dict[int, str]) -> None:
        theme, font = style.theme, style.font(Size.BODY)
        metrics, gap = QFontMetrics(font), round(10 * style.scale)
        left = max(map(metrics.horizontalAdvance, y_labels.values())) + gap + 4
        widest = max((metrics.horizontalAdvance(text) for _, text in plot.x_labels), default=0)
        step = max(math.ceil(len(plot.x_labels) * (widest + 2 * gap) / max(self.widget.width() - left, 1)), 1)
        self.widget.setBackground(theme.panel)
        for side, labels in (("left", y_labels.items()), ("bottom", plot.x_labels[::step])):
            axis = self.widget.getAxis(side)
            axis.setTicks([list(labels)])
            axis.setPen(pg.mkPen(None))
            axis.setTickPen(pg.mkPen(theme.panel))
            axis.setTextPen(theme.label)
            axis.setStyle(
                tickFont=font,
                tickLength=0,
                tickTextOffset=gap,
                hideOverlappingLabels=widest,
                autoExpandTextSpace=False,
            )
        self.widget.getAxis("left").setWidth(left)
        self.widget.getAxis("bottom").setHeight(metrics.height() + gap)
        self.widget.getPlotItem().layout.setContentsMargins(0, metrics.height() // 2, widest // 2, 0)
        self.widget.setXRange(*plot.span, padding=0)
        rules = tuple((x, float(tick)) for tick in y_labels for x in plot.span)
        self._grid.setData(
            *_columns(rules), pen=pg.mkPen(theme.rule, width=max(1, round(style.scale))), connect="pairs"
        )
        # Dashes would blur a line of many points. The halo keeps it readable where it crosses a bar.
        is_dense = len(plot.baseline) > 60 and bool(plot.bars)
        self._halo.setData(
            *_columns(() if is_dense else plot.baseline), pen=pg.mkPen(theme.panel, width=6 * style.scale)
        )
        self._baseline.setSegmentedLineMode("on" if is_dense else "off")
        pen = pg.mkPen(
            theme.baseline,
            width=(1.6 if is_dense else 2.6) * style.scale,
            dash=None if is_dense else [3, 2.5],
        )
        self._baseline.setData(*_columns(plot.baseline), pen=pen)

    def _draw_band(self, style: Style, plot: Plot) -> None:
        path = QPainterPath()
        for x, y in [
            *((x, low) for x, low, _ in plot.band),
            *((x, high) for x, _, high in reversed(plot.band)),
        ]:
            (path.lineTo if path.elementCount() else path.moveTo)(x, y)
        self._band.setPath(path)
        self._band.setBrush(QColor(style.theme.band))
        self._band.setPen(Qt.PenStyle.NoPen)

    def _draw_marks(self, style: Style, plot: Plot, bottom: float, top: float) -> None:
        (start, end), metrics = plot.span, QFontMetrics(style.font(Size.BODY, MEDIUM))
        lines = [(x, y) for x, _ in plot.markers for y in (bottom, top)]
        labels = [(start, plot.level[0], (0, 1), plot.level[1])] if plot.level else []
        lines += [(x, plot.level[0]) for x in plot.span] if plot.level else []
        pixels, taken = self.widget.width() * 0.85 / (end - start), start
        for (x, text), limit in zip(plot.markers, [*(x for x, _ in plot.markers[1:]), end], strict=False):
            # A name goes after its line, or before it where there is more room.
            is_after = metrics.horizontalAdvance(text) < (limit - x) * pixels or limit - x > x - taken
            room = round((limit - x if is_after else x - taken) * pixels)
            labels.append(
                (x, top, (int(not is_after), 0), metrics.elidedText(text, Qt.TextElideMode.ElideRight, room))
            )
            taken = x + is_after * metrics.horizontalAdvance(text) / pixels
        self._marks.setData(
            *_columns(tuple(lines)),
            pen=pg.mkPen(style.theme.label, width=max(1, round(2 * style.scale))),
            connect="pairs",
        )
        while len(self._labels) < len(labels):
            self._labels.append(pg.TextItem())
            self.widget.addItem(self._labels[-1], ignoreBounds=True)
        for item, (x, y, anchor, text) in zip(
            self._labels, labels + [(start, 0, (0, 0), "")] * len(self._labels), strict=False
        ):
            item.setFont(style.font(Size.BODY, MEDIUM))
            item.setText(text, style.theme.figure)
            item.setAnchor(anchor)
            item.setPos(x, y)


def _columns(points: Points) -> tuple[list[float], list[float]]:
    return [float(x) for x, _ in points], [float(y) for _, y in points]


def _set_bars(item: Any, bars: Points, width: float, brush: object, pen: object) -> None:
    x, height = _columns(bars)
    item.setOpts(x=x, height=height, width=width, brush=brush, pen=pen)


def _ticks(lowest: float, highest: float, most_steps: float, least_step: int) -> list[int]:
    """A few round values that lie within the range."""
    span = max(highest - lowest, 3 * least_step)
    magnitude = 10 ** math.floor(math.log10(span / most_steps))
    step = next(each * magnitude for each in (1, 2, 5, 10) if each * magnitude >= span / most_steps)
    step = step if step <= span else step // 2
    return [
        number * step for number in range(math.ceil(lowest / step), math.floor((lowest + span) / step) + 1)
    ]
