"""The Trends page: the period by day, why it changed, and how each part has gone."""

from widgets.kit.canvas import Box
from widgets.kit.page import FiguresPage
from widgets.kit.table_panel import TablePanel
from widgets.kit.tiling import GAP, Split, column, row, shape_of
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
        shape, top, chart = (
            shape_of(box),
            self.tiles.wanted_height(box.width),
            self.weeks if self.days.is_empty else self.days,
        )
        below, lists = (
            box.height - top - GAP,
            [(1, each) for each in (self.places, self.parts, self.slipping)],
        )
        if shape == "tall":
            body = column((4, chart), (5, self.why), (11, column(*lists)))
        elif shape == "wide":
            body = row((3, column((1, chart), (1, self.why))), (5, row(*lists)))
        else:
            body = column((55, row((57, chart), (43, self.why))), (45, row(*lists)))
        if self.beside.is_empty:
            return column((top, self.tiles), (below, body))
        return over_beside(self.beside, body, box)


def over_beside(beside: TablePanel, body: Split, box: Box) -> Split:
    """The two that stand side by side take the place of the tiles."""
    return column((beside.wanted_height, beside), (box.height - beside.wanted_height - GAP, body))
