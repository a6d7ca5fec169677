"""The Products page."""

from dataclasses import replace

from PySide6.QtWidgets import QLineEdit, QWidget

from indicators.language import _
from indicators.snapshot.snapshot import Snapshot
from widgets.content.table import Table
from widgets.content.tables.details import top_products
from widgets.kit.canvas import Box
from widgets.kit.tiling import Split, column, row, shape_of
from widgets.pages.details.page import DetailList, DetailPage


class _Products(DetailList):
    def __init__(self, parent: QWidget, *, is_wall: bool) -> None:
        super().__init__(parent, top_products, is_wall=is_wall, has_tools=True)
        self.search = QLineEdit(self.tools, clearButtonEnabled=True)
        self.search.setAccessibleName(_("Search the top products"))
        self.search.setPlaceholderText(_("Search the top products"))
        self.search.textChanged.connect(self.relist)
        self.tool_layout.addWidget(self.search)

    def arranged(self, table: Table, snapshot: Snapshot) -> Table:
        if words := self.search.text().casefold().split():
            texts = {key: "{name} {id}".format_map(table.row(key)).casefold() for key in table.keys}
            found = [key for key, text in texts.items() if all(each in text for each in words)]
            table = replace(
                table, keys=found, if_empty=_("None of the top {count} products matches.", count=len(texts))
            )
        return super().arranged(table, snapshot)


class ProductsPage(DetailPage):
    def build(self) -> None:
        super().build()
        self.brands, self.markets, self.categories, self.launches = self.add_lists(
            "brands", "markets", "categories", "launches"
        )
        self.top = self.add(_Products(self, is_wall=self.host.is_wall), "top")

    def narrowing(self) -> list[str]:
        return [_("search: {query}", query=text)] if (text := self.top.search.text()) else []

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
