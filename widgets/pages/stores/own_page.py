"""One store's own page: since when it has been weak, in which brands, and who has called it."""

from widgets.content.tables.one_store import store_number
from widgets.kit.canvas import Box
from widgets.kit.page import FiguresPage
from widgets.kit.tiling import Split, column, row, shape_of
from widgets.pages.days import WeeksPanel
from widgets.pages.stores.detail import StorePanel
from widgets.pages.tiles import TilesPanel


class StorePage(FiguresPage):
    def build(self) -> None:
        self.tiles = self.add(TilesPanel(self), "tiles")
        self.weeks = self.add(WeeksPanel(self), "weeks")
        self.detail = self.add(StorePanel(self, self.host, store_number), "store")
        self.follow_up = self.detail.follow_up
        self.beside, self.calls, self.earlier, self.brands = map(
            self.add_table, ("beside", "calls", "earlier", "brands")
        )

    def panels(self, box: Box) -> Split:
        lists = row((1, self.brands), (1, self.earlier))
        if shape_of(box) == "tall":
            body = column((25, self.weeks), (35, self.detail), (20, lists), (20, self.calls))
        else:
            body = row(
                (64, column((52, self.weeks), (48, lists))), (36, column((68, self.detail), (32, self.calls)))
            )
        return column(self.tiles if self.beside.is_empty else self.beside, (1, body))
