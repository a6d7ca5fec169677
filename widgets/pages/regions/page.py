"""The Regions page.

Opening a region filters every page by it; opening a city or a dot leads to its stores.
"""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from indicators.language import _
from widgets.kit.canvas import Box
from widgets.kit.page import FiguresPage, Host
from widgets.kit.tiling import GAP, Split, column, row, shape_of
from widgets.pages import tiles
from widgets.pages.regions.store_map import StoreMap
from widgets.pages.regions.table import AreaTable
from widgets.pages.stores.banners import NoStores


class RegionsPage(FiguresPage):
    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent, host)
        self.tiles = self.add(tiles.TilesPanel(self), _("Key figures"), "tiles")
        self.table = self.add(AreaTable(self, is_wall=host.is_wall), _("Regions"), "list")
        self.map = self.add(StoreMap(self, host.controls.outlines), _("Map of stores"), "map")
        self.no_stores = self.add(NoStores(self), _("Regions"))
        self.table.list.opened.connect(self._drill_down)
        self.table.back.clicked.connect(self._go_back)
        self.table.stores.clicked.connect(lambda: host.list_stores("", None))
        self.map.store_clicked.connect(lambda number: host.list_stores("", number))

    def panels(self, box: Box) -> Split:
        shape, top = shape_of(box), self.tiles.wanted_height(box.width)
        parts = (
            ({"tall": 45, "usual": 62, "wide": 55}[shape], self.table),
            (55 if shape == "tall" else 38, self.map),
            (1, self.no_stores),
        )
        return column(
            (top, self.tiles), (box.height - top - GAP, column(*parts) if shape == "tall" else row(*parts))
        )

    def _drill_down(self) -> None:
        name, snapshot = str(self.table.list.selected or ""), self.host.latest()
        if name and snapshot.level != snapshot.business.hierarchy[-1]:
            self._filter(snapshot.level, name)
        else:
            self.host.list_stores(name, None)

    def _go_back(self) -> None:
        for attribute in list(self.host.latest().scope.wanted)[-1:]:
            self._filter(attribute, None)

    def _filter(self, attribute: str, value: str | None) -> None:
        query, self.table.list.selected = self.host.latest().query, None
        self.host.controls.set_query(replace(query, scope=query.scope.at(attribute, value)))
        self.host.refresh()
