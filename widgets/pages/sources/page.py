"""The Sources page: broken or only quiet, which hop, and whether the standby agrees."""

from indicators.model.contract import RouteName
from widgets.content.wording import route_name
from widgets.kit.canvas import Box
from widgets.kit.page import Page
from widgets.kit.tiling import Fixed, Split, column, row, shape_of
from widgets.pages.sources.panels import OutlookPanel, RoutePanel

_ROUTES_HEIGHT = Fixed(284)
_OUTLOOK_HEIGHT = Fixed(304)


class SourcesPage(Page):
    def build(self) -> None:
        names = (RouteName.STREAM, RouteName.TABLES, RouteName.STANDBY)
        self.routes = [self.add(RoutePanel(self, name), "routes", route_name(name)) for name in names]
        self.outlook = self.add(OutlookPanel(self), "switch")
        self.checks, self.comparison, self.delays, self.log, self.samples = map(
            self.add_table, ("checks", "links", "delays", "switches", "rejected")
        )
        self.screens = self.add_table("screens")

    def tiling(self, box: Box) -> Split:
        is_comparing = bool(self.comparison.table and self.comparison.table.keys)
        routes, outlook = [(_ROUTES_HEIGHT, each) for each in self.routes], (_OUTLOOK_HEIGHT, self.outlook)
        if shape_of(box) == "tall":
            lists = column(
                (5, self.comparison) if is_comparing or self.checks.is_empty else (4, self.checks),
                (4, self.screens),
                (4.5, row((3, self.delays), (2, column((1, self.log), (1, self.samples))))),
            )
            return column(*routes, outlook, (1, lists))
        links = column((42, self.checks), (50 if is_comparing else 28, self.comparison), (30, self.log))
        lists = column((80, self.screens), (62, self.delays), (38, self.samples))
        body = row((60, links), (40, column(outlook, (1, lists))))
        if shape_of(box) == "wide":
            checks = column((2, self.checks), (3, self.comparison))
            body = row((35, checks), (35, column(outlook, (1, self.log))), (30, lists))
        return column((_ROUTES_HEIGHT, row(*routes)), (1, body))
