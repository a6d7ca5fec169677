"""The Pace page: how the period has run, and where it is heading."""

from widgets.kit.canvas import Box
from widgets.kit.page import FiguresPage
from widgets.kit.tiling import Split, column, row, shape_of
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
        rate = self.hours if self.pulse.is_empty else self.pulse
        past = self.comparisons if self.days.is_empty else self.days
        lists = column(self.target, (1, past))
        body = {
            "tall": column((56, self.running), (44, rate), self.target, past),
            "wide": row((40, self.running), (40, rate), (20, lists)),
            "usual": row((65, column((56, self.running), (44, rate))), (35, lists)),
        }[shape_of(box)]
        return column(self.tiles, (1, body))
