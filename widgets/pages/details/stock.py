"""The Stock page."""

from indicators.details.stock import IDLE_DAYS, Stock
from indicators.language import _, ngettext
from themes.formats import DASH
from widgets.content.table import spell
from widgets.content.wording import Wording
from widgets.kit.canvas import Box
from widgets.kit.tiling import Split, column, row, shape_of
from widgets.pages.details.page import DetailPage
from widgets.pages.tiles import Tile, TilesPanel


class _Tiles(TilesPanel):
    def describe(self, wording: Wording) -> tuple[Tile, ...] | None:
        formats = wording.formats
        if (stock := wording.snapshot.detail(Stock)) is None:
            return None
        until = _("before the campaign ends") if stock.horizon.campaign else _("within a week")
        is_known = stock.at_risk is not None
        return (
            Tile(_("Products running out"), formats.count(stock.short_products), until),
            Tile(
                _("Sales at risk"),
                formats.rough_money(stock.at_risk or 0) if is_known else DASH,
                _("at the current rate"),
            ),
            Tile(
                _("Transfers would save"),
                formats.rough_money(stock.saved) if is_known else DASH,
                ngettext("in {count} move", "in {count} moves", len(stock.transfers)),
            ),
            Tile(_("On hand"), spell(stock.on_hand, "units", formats), _("units")),
            Tile(
                _("Not moving"),
                formats.count(stock.idle_products),
                _("products, in {count} days", count=IDLE_DAYS),
            ),
        )


class StockPage(DetailPage):
    def build(self) -> None:
        super().build()
        self.tiles = self.add(_Tiles(self), "tiles")
        self.stock, self.transfers, self.idle = self.add_lists("stock", "transfers", "idle")

    def panels(self, box: Box) -> Split:
        return {
            "tall": column((5, self.stock), (4, self.transfers), (3, self.idle)),
            "wide": row((50, self.stock), (34, self.transfers), (16, self.idle)),
            "usual": column((54, self.stock), (46, row((68, self.transfers), (32, self.idle)))),
        }[shape_of(box)]
