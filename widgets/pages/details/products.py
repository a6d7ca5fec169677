"""The Products page."""

from widgets.kit.canvas import Box
from widgets.kit.tiling import Split, column, row, shape_of
from widgets.pages.details.page import DetailPage


class ProductsPage(DetailPage):
    def build(self) -> None:
        super().build()
        self.brands, self.top, self.markets, self.categories, self.launches = self.add_lists(
            "brands", "top", "markets", "categories", "launches"
        )

    def panels(self, box: Box) -> Split:
        lesser = (self.markets, self.categories, self.launches)
        middle = column((1, self.markets), (1, self.categories))
        return {
            "tall": column((5, self.brands), (5, self.top), *((4, each) for each in lesser)),
            "wide": row((26, self.brands), (26, self.top), (22, middle), (26, self.launches)),
            "usual": column(
                (11, row((1, self.brands), (1, self.top))), (9, row(*zip((31, 31, 38), lesser, strict=True)))
            ),
        }[shape_of(box)]
