"""One store's own page: since when it has been weak, in which brands, and who has called it."""

from indicators.figures.ranking import Stores
from indicators.snapshot.snapshot import Snapshot
from widgets.content.tables.one_store import store_number
from widgets.content.wording import Wording
from widgets.kit.canvas import Box, Style
from widgets.kit.page import FiguresPage
from widgets.kit.tiling import GAP, Split, column, row, shape_of
from widgets.pages.days import WeeksPanel
from widgets.pages.stores.actions import StoreActions
from widgets.pages.stores.detail import StorePanel
from widgets.pages.tiles import TilesPanel
from widgets.pages.trends.page import over_beside


class StorePage(FiguresPage):
    def build(self) -> None:
        desk = None if self.host.is_wall else self.host.controls.desk
        self._number: int | None = None
        self.tiles = self.add(TilesPanel(self), "tiles")
        self.weeks = self.add(WeeksPanel(self), "weeks")
        self.detail = self.add(StorePanel(self, self._chosen, has_actions=desk is not None), "store")
        self.follow_up = StoreActions(self.detail, desk, self.host) if desk else None
        self.beside, self.calls, self.earlier, self.brands = map(
            self.add_table, ("beside", "calls", "earlier", "brands")
        )

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        self._number = store_number(wording)
        super().present(snapshot, wording, style)
        if self.follow_up and self.detail.content and self._number is not None:
            self.follow_up.present(snapshot, self._number, self.detail.box, style.scale)

    def panels(self, box: Box) -> Split:
        top, lists = self.tiles.wanted_height(box.width), row((1, self.brands), (1, self.earlier))
        if shape_of(box) == "tall":
            body = column((25, self.weeks), (35, self.detail), (20, lists), (20, self.calls))
        else:
            body = row(
                (64, column((52, self.weeks), (48, lists))), (36, column((68, self.detail), (32, self.calls)))
            )
        if self.beside.is_empty:
            return column((top, self.tiles), (box.height - top - GAP, body))
        return over_beside(self.beside, body, box)

    def _chosen(self, stores: Stores) -> int | None:
        return self._number
