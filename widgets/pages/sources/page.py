"""The Sources page: broken or only quiet, which hop, and whether the standby agrees."""

from PySide6.QtWidgets import QWidget

from indicators.language import _
from indicators.model.contract import RouteName
from widgets.content.wording import route_name
from widgets.kit.canvas import Box
from widgets.kit.page import Host, Page
from widgets.kit.tiling import GAP, Split, column, row, shape_of
from widgets.pages.sources.panels import (
    ChecksPanel,
    ComparisonPanel,
    DelaysPanel,
    LogPanel,
    OutlookPanel,
    RoutePanel,
    SamplesPanel,
)

_ROUTES_HEIGHT = 284
_OUTLOOK_HEIGHT = 304


class SourcesPage(Page):
    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent, host)
        names = (RouteName.STREAM, RouteName.TABLES, RouteName.STANDBY)
        self.routes = [self.add(RoutePanel(self, name), route_name(name)) for name in names]
        self.comparison = self.add(ComparisonPanel(self), _("Primary beside standby"))
        self.checks = self.add(ChecksPanel(self), _("What was compared: paid sales"))
        self.outlook = self.add(OutlookPanel(self), _("Switch"))
        self.delays = self.add(DelaysPanel(self), _("How far behind each channel is"))
        self.log = self.add(LogPanel(self), _("Switches"))
        self.samples = self.add(SamplesPanel(self), _("Rejected records"))

    def tiling(self, box: Box) -> Split:
        is_comparing = bool(self.comparison.content and self.comparison.content.channels)
        routes = [(_ROUTES_HEIGHT, each) for each in self.routes if not each.is_empty]
        if shape_of(box) == "tall":
            rest = max(box.height - (_ROUTES_HEIGHT + GAP) * len(routes) - _OUTLOOK_HEIGHT - GAP, 1)
            lists = column(
                (5, self.comparison) if is_comparing or self.checks.is_empty else (4, self.checks),
                (4.5, row((3, self.delays), (2, column((1, self.log), (1, self.samples))))),
            )
            return column(*routes, (_OUTLOOK_HEIGHT, self.outlook), (rest, lists))
        below = max(box.height - _ROUTES_HEIGHT - GAP, _OUTLOOK_HEIGHT + 2 * GAP)
        links = column((42, self.checks), (50 if is_comparing else 28, self.comparison), (30, self.log))
        lists = column((62, self.delays), (38, self.samples))
        switch = column((_OUTLOOK_HEIGHT, self.outlook), (below - _OUTLOOK_HEIGHT - GAP, lists))
        body = row((60, links), (40, switch))
        if shape_of(box) == "wide":
            body = row(
                (35, column((2, self.checks), (3, self.comparison))),
                (35, column((_OUTLOOK_HEIGHT, self.outlook), (below - _OUTLOOK_HEIGHT - GAP, self.log))),
                (30, lists),
            )
        return column((_ROUTES_HEIGHT, row(*routes)), (below, body))
