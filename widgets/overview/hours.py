"""Sales by hour against the baseline. The open hour is hatched, and hours to come are empty."""

from dataclasses import dataclass

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from indicators.calendar import SLOTS
from indicators.snapshot import Snapshot
from themes.wording import Wording
from widgets.bar_chart import BarChart
from widgets.canvas import RIGHT, Box, Canvas, Style
from widgets.view import PADDING, TITLE_HEIGHT, View, card

_LABELLED_SLOTS = (0, 4, 8, 12, 16, 20, SLOTS - 1)


@dataclass(frozen=True)
class HoursContent:
    settled: dict[int, float]
    open: dict[int, float]
    baseline: tuple[int, ...]
    baseline_name: str
    gap: str


class HoursPanel(View[HoursContent]):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._chart = BarChart(self)

    def describe(self, snapshot: Snapshot, wording: Wording) -> HoursContent | None:
        if snapshot.figures is None or (hours := snapshot.figures.hours) is None:
            return None

        def bars(is_open: bool) -> dict[int, float]:
            # Three digits are more than a bar can show, and spare a repaint at every message.
            return {
                hour.slot: float(f"{hour.amount:.3g}") for hour in hours.elapsed if hour.is_open is is_open
            }

        name = wording.baseline(hours.baseline) if hours.baseline else ""
        return HoursContent(bars(False), bars(True), hours.baseline_amounts, name, wording.gap(hours.gap))

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        before = (self.content, self.look)
        super().present(snapshot, wording, style)
        if (content := self.content) and (content, style) != before:
            labels = {slot: f"{snapshot.business.calendar.hour_of(slot):02}" for slot in _LABELLED_SLOTS}
            self._chart.plot(
                style, content.settled, content.open, content.baseline, labels, wording.formats.axis_money
            )
            self._place_chart()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_chart()

    def draw(self, canvas: Canvas, box: Box, content: HoursContent) -> None:
        card(canvas, box, "Sales by hour", content.gap, is_warning=True)
        if content.baseline_name and not content.gap:
            line = box.inset(220, right=PADDING).strip(18, 40)
            start = (
                line.right - canvas.text(line, content.baseline_name, canvas.theme.label, align=RIGHT) - 56
            )
            for dash in range(3):
                canvas.fill(Box(start + dash * 15, line.y + 20, 10, 3), canvas.theme.baseline, 1)

    def _place_chart(self) -> None:
        if self.look:
            side, top = round(PADDING * self.look.scale), round(TITLE_HEIGHT * self.look.scale)
            self._chart.widget.setGeometry(self.rect().adjusted(side, top, -side * 3 // 4, -side // 2))
