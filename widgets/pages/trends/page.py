"""The Trends page: the period by day, why it changed, and how each part has gone."""

from widgets.kit.canvas import Box
from widgets.kit.page import FiguresPage
from widgets.kit.tiling import Split, column, row, shape_of
from widgets.pages.days import DaysPanel, WeeksPanel
from widgets.pages.tiles import TilesPanel
from widgets.pages.trends.why import WhyPanel


class TrendsPage(FiguresPage):
    def build(self) -> None:
        self.tiles = self.add(TilesPanel(self), "tiles")
        self.days, self.weeks = (self.add(each(self), "days") for each in (DaysPanel, WeeksPanel))
        self.why = self.add(WhyPanel(self), "why")
        self.beside, self.places, self.parts, self.slipping = map(
            self.add_table, ("beside", "places", "parts", "slipping")
        )

    def panels(self, box: Box) -> Split:
        chart = self.weeks if self.days.is_empty else self.days
        lists = [(1, each) for each in (self.places, self.parts, self.slipping)]
        body = {
            "tall": column((4, chart), (5, self.why), (11, column(*lists))),
            "wide": row((3, column((1, chart), (1, self.why))), (5, row(*lists))),
            "usual": column((55, row((57, chart), (43, self.why))), (45, row(*lists))),
        }[shape_of(box)]
        return column(self.tiles if self.beside.is_empty else self.beside, (1, body))
