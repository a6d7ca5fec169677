"""The Regions page. Opening a region filters every page by it; a city leads to its stores."""

from indicators.language import _, ngettext
from indicators.snapshot.snapshot import Part
from widgets.content.tables.stores import by_area
from widgets.content.wording import Wording
from widgets.kit.buttons import add_button, literal
from widgets.kit.canvas import Box, Style
from widgets.kit.page import FiguresPage
from widgets.kit.table_panel import TablePanel
from widgets.kit.tiling import Split, column, row, shape_of
from widgets.pages.regions.store_map import StoreMap
from widgets.pages.stores.banners import NoStores
from widgets.pages.tiles import TilesPanel


class _Areas(TablePanel):
    part = Part.STORES
    least_row, tallest_row = 58, 104

    def basis(self, wording: Wording) -> object:
        return wording.stores, wording.snapshot.desk


class RegionsPage(FiguresPage):
    def build(self) -> None:
        host = self.host
        self.tiles = self.add(TilesPanel(self), "tiles")
        self.table = self.add(_Areas(self, by_area, is_wall=host.is_wall, has_tools=True), "list")
        self.map = self.add(StoreMap(self, host.appearance().land), "map")
        self.no_stores = self.add(NoStores(self), spoken=_("Regions"))
        self.back, self.stores = (add_button(self.table.tool_layout, "") for _each in range(2))
        self.table.tool_layout.addStretch()
        self.back.clicked.connect(self._go_back)
        self.stores.clicked.connect(lambda: host.list_stores())

    def present(self, wording: Wording, style: Style) -> None:
        places, count = wording.places(), len(wording.stores.order) if wording.stores else 0
        self.back.setVisible(bool(places))
        self.back.setText(literal("← " + (places[-2] if len(places) > 1 else _("All regions"))))
        self.stores.setText(ngettext("List {count} store", "List all {count} stores", count))
        super().present(wording, style)

    def panels(self, box: Box) -> Split:
        shape = shape_of(box)
        parts = (
            ({"tall": 45, "usual": 62, "wide": 55}[shape], self.table),
            (55 if shape == "tall" else 38, self.map),
            (1, self.no_stores),
        )
        body = column(*parts) if shape == "tall" else row(*parts)
        return column(self.tiles, (1, body))

    def open_row(self, panel: TablePanel) -> None:
        snapshot = self.host.latest()
        super().open_row(panel)
        if snapshot.level == snapshot.business.hierarchy[-1]:
            self.host.list_stores()

    def _go_back(self) -> None:
        self.host.narrow((list(self.host.latest().scope.wanted)[-1],))
