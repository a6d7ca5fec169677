"""The Products page. Opening a platform or a region filters every page by it."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from indicators.details.answers import Result
from indicators.details.products import Products
from indicators.language import _
from widgets.content.grids import Grid, Heading
from widgets.content.wording import Wording
from widgets.kit.canvas import Box
from widgets.kit.page import Host
from widgets.kit.tiling import Split, column, row, shape_of
from widgets.pages.details.page import DetailPage


class ProductsPage(DetailPage):
    name = "products"

    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent, host)
        self.brands, self.top = self.add_grid("brands", _("Brands")), self.add_grid("top", _("Top products"))
        self.markets = self.add_grid("markets", _("Leading brands"))
        self.categories = self.add_grid("categories", _("Categories"))
        self.launches = self.add_grid("launches", _("New launches"))
        self.markets.list.opened.connect(self._filter)

    def make_grids(self, result: Result, wording: Wording) -> dict[str, Grid]:
        """On screen a market is one row. Its whole ranking is a click away, and in the export."""
        assert isinstance(result, Products)
        grids = super().make_grids(result, wording)
        places = {"first": _("First"), "second": _("Second"), "third": _("Third")}
        headings = [
            Heading("name", _("Where")),
            *(Heading(key, title, need=9 - 3 * place) for place, (key, title) in enumerate(places.items())),
        ]
        rows = [
            {"name": each.name, "market": each}
            | dict(zip(places, (brand.name for brand in each.brands if brand.id), strict=False))
            for each in result.markets
        ]
        return grids | (
            {"markets": Grid("markets", _("Leading brands"), headings, rows if len(rows) > 1 else [])}
            if "markets" in grids
            else {}
        )

    def panels(self, box: Box) -> Split:
        shape = shape_of(box)
        if shape == "tall":
            return column(
                (5, self.brands), (5, self.top), (4, self.markets), (4, self.categories), (4, self.launches)
            )
        if shape == "wide":
            return row(
                (26, self.brands),
                (26, self.top),
                (22, column((1, self.markets), (1, self.categories))),
                (26, self.launches),
            )
        return column(
            (11, row((1, self.brands), (1, self.top))),
            (9, row((31, self.markets), (31, self.categories), (38, self.launches))),
        )

    def _filter(self) -> None:
        place, query = self.markets.list.selected, self.host.latest().query
        if isinstance(place, int) and self.markets.grid:
            market, self.markets.list.selected = self.markets.grid.rows[place]["market"], None
            scope = (
                replace(query.scope, channel=market.id)
                if market.is_platform
                else replace(query.scope, region=market.id)
            )
            self.host.controls.set_query(replace(query, scope=scope))
            self.host.refresh()
