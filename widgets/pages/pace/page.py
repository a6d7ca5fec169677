"""The Pace page: how the period has run, and where it is heading."""

from widgets.kit.canvas import Box
from widgets.kit.page import FiguresPage
from widgets.kit.tiling import GAP, Split, column, row, shape_of
from widgets.pages import tiles
from widgets.pages.overview.hours import HoursPanel
from widgets.pages.pace.charts import PulsePanel, RunningTotalPanel
from widgets.pages.pace.comparisons import ComparisonsPanel


class PacePage(FiguresPage):
    def build(self) -> None:
        self.tiles = self.add(tiles.TilesPanel(self), "tiles")
        self.running = self.add(RunningTotalPanel(self), "running")
        self.pulse = self.add(PulsePanel(self), "pulse")
        self.hours = self.add(HoursPanel(self), "pulse")
        self.target = self.add_table("target")
        self.comparisons = self.add(ComparisonsPanel(self), "comparisons")
        self.days = self.add_table("comparisons")

    def panels(self, box: Box) -> Split:
        shape, top = shape_of(box), self.tiles.wanted_height(box.width)
        below, target = box.height - top - GAP, self.target.wanted_height
        rate = self.hours if self.pulse.is_empty else self.pulse
        past = self.comparisons if self.days.is_empty else self.days
        lists = column((target, self.target), (max(below - target - GAP, 1), past))
        if shape == "tall":
            charts = max(below - target - past.wanted_height - 3 * GAP, 2)
            body = column(
                (charts * 0.56, self.running),
                (charts * 0.44, rate),
                (target, self.target),
                (past.wanted_height, past),
            )
        elif shape == "wide":
            body = row((40, self.running), (40, rate), (20, lists))
        else:
            body = row((65, column((56, self.running), (44, rate))), (35, lists))
        return column((top, self.tiles), (below, body))
