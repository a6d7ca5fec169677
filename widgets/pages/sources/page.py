"""The Sources page: broken or only quiet, which hop, and whether the standby agrees."""

from indicators.model.contract import RouteName
from widgets.content.wording import route_name
from widgets.kit.canvas import Box
from widgets.kit.page import Page
from widgets.kit.tiling import GAP, Split, column, row, shape_of
from widgets.pages.sources.panels import OutlookPanel, RoutePanel

_ROUTES_HEIGHT = 284
_OUTLOOK_HEIGHT = 304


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
        routes = [(_ROUTES_HEIGHT, each) for each in self.routes if not each.is_empty]
        if shape_of(box) == "tall":
            rest = max(box.height - (_ROUTES_HEIGHT + GAP) * len(routes) - _OUTLOOK_HEIGHT - GAP, 1)
            lists = column(
                (5, self.comparison) if is_comparing or self.checks.is_empty else (4, self.checks),
                (4, self.screens),
                (4.5, row((3, self.delays), (2, column((1, self.log), (1, self.samples))))),
            )
            return column(*routes, (_OUTLOOK_HEIGHT, self.outlook), (rest, lists))
        below = max(box.height - _ROUTES_HEIGHT - GAP, _OUTLOOK_HEIGHT + 2 * GAP)
        links = column((42, self.checks), (50 if is_comparing else 28, self.comparison), (30, self.log))
        lists = column((80, self.screens), (62, self.delays), (38, self.samples))
        switch = column((_OUTLOOK_HEIGHT, self.outlook), (below - _OUTLOOK_HEIGHT - GAP, lists))
        body = row((60, links), (40, switch))
        if shape_of(box) == "wide":
            body = row(
                (35, column((2, self.checks), (3, self.comparison))),
                (35, column((_OUTLOOK_HEIGHT, self.outlook), (below - _OUTLOOK_HEIGHT - GAP, self.log))),
                (30, lists),
            )
        return column((_ROUTES_HEIGHT, row(*routes)), (below, body))
