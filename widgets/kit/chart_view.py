"""A panel that holds a chart."""

from dataclasses import dataclass
from typing import Generic, Literal

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from indicators.model.query import Narrowing
from themes.formats import Formats
from widgets.content.plot import Plot
from widgets.content.wording import Wording
from widgets.kit.canvas import RIGHT, Box, Canvas, Style
from widgets.kit.chart import Chart
from widgets.kit.view import PADDING, TITLE_HEIGHT, Content, View, card

# A number is that of a line.
Legend = tuple[tuple[Literal["baseline", "band", "open"] | int, str], ...]


class ChartHolder(View[Content], Generic[Content]):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._chart: Chart | None = None
        self._formats: Formats | None = None
        self._drawn: object = None

    def plot_in(self, box: Box, content: Content) -> tuple[Plot | None, Box]:
        """The plot, and its part of the panel's box."""
        raise NotImplementedError

    def present(self, wording: Wording, style: Style) -> None:
        super().present(wording, style)
        self._formats = wording.formats

    def tip_at(self, point: QPointF) -> str:
        under = self._under(point)
        return "\n".join(filter(None, under[0].tip(under[1]))) if under else super().tip_at(point)

    def link_at(self, point: QPointF) -> Narrowing | None:
        under = self._under(point)
        return under[0].link(under[1]) if under else super().link_at(point)

    def _under(self, point: QPointF) -> tuple[Plot, int] | None:
        """The plot, and the place along its axis."""
        plot = self.plot_in(self.box, self.content)[0] if self.content else None
        if not (plot and self._chart and self._chart.widget.geometry().contains(point.toPoint())):
            return None
        place = plot.place_at(self._chart.x_at(point - self._chart.widget.pos().toPointF()))
        return None if place is None else (plot, place)

    def lay_out(self) -> None:
        if self.content is None or self.look is None or self._formats is None:
            return
        plot, box = self.plot_in(self.box, self.content)
        if (drawn := (plot, box, self.look, self._formats)) == self._drawn:
            return
        self._drawn = drawn
        if plot:
            self._chart = self._chart or Chart(self)
            self._chart.widget.setGeometry(box.scaled(self.look.scale).toRect())
            self._chart.draw(self.look, plot, self._formats)
        if self._chart:
            self._chart.widget.setVisible(plot is not None)


@dataclass(frozen=True)
class ChartContent:
    title: str
    plot: Plot
    # The legend's names for those parts of the plot.
    baseline: str = ""
    band: str = ""
    open: str = ""
    lines: tuple[str, ...] = ()
    warning: str = ""

    @property
    def legend(self) -> Legend:
        """Of the parts that are drawn."""
        named: Legend = (
            ("baseline", self.baseline if self.plot.baseline else ""),
            ("band", self.band if self.plot.band or self.plot.coming_bars else ""),
            ("open", self.open),
            *reversed(list(enumerate(self.lines))),
        )
        return tuple(each for each in named if each[1])


class ChartView(ChartHolder[ChartContent]):
    def plot_in(self, box: Box, content: ChartContent) -> tuple[Plot, Box]:
        return content.plot, box.inset(PADDING, TITLE_HEIGHT, PADDING / 2, PADDING / 2)

    def draw(self, canvas: Canvas, box: Box, content: ChartContent) -> None:
        card(canvas, box, content.title, content.warning, canvas.theme.caution)
        if not content.warning:
            line = box.inset(PADDING + canvas.measure(content.title) * 1.15 + 20, right=PADDING).strip(18, 40)
            draw_legend(canvas, line, content.legend)


def draw_legend(canvas: Canvas, line: Box, legend: Legend) -> None:
    """From the right, as far as it fits."""
    theme = canvas.theme
    for swatch, text in legend:
        if canvas.measure(text) + 56 > line.width:
            return
        start = line.right - canvas.text(line.inset(56), text, theme.label, align=RIGHT) - 52
        if swatch == "baseline":
            for dash in range(3):
                canvas.fill(Box(start + dash * 15, line.y, 10, line.height).centred(3), theme.baseline, 1)
        elif isinstance(swatch, int):
            canvas.fill(Box(start + 10, line.y, 32, line.height).centred(6), theme.series[swatch], 3)
        else:
            colour = theme.band if swatch == "band" else theme.faded_accent
            canvas.fill(Box(start + 18, line.y, 22, line.height).centred(18), colour, 4)
        line = line.inset(right=line.right - start + 24)
