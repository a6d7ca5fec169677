"""The Sources page: broken or only quiet, which hop, and whether the standby agrees."""

from PySide6.QtWidgets import QWidget

from indicators.contract import RouteName
from widgets.canvas import Box
from widgets.page import Host, Page
from widgets.sources.panels import (
    ComparisonPanel,
    DelaysPanel,
    LogPanel,
    OutlookPanel,
    RoutePanel,
    SamplesPanel,
)
from widgets.tiling import GAP, Split, column, row

_ROUTES_HEIGHT = 284
_OUTLOOK_HEIGHT = 304


class SourcesPage(Page):
    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent, host)
        self.routes = [
            RoutePanel(self, name) for name in (RouteName.STREAM, RouteName.TABLES, RouteName.STANDBY)
        ]
        self.comparison, self.outlook, self.delays = (
            ComparisonPanel(self),
            OutlookPanel(self),
            DelaysPanel(self),
        )
        self.log, self.samples = LogPanel(self), SamplesPanel(self)
        self.views = [*self.routes, self.comparison, self.outlook, self.delays, self.log, self.samples]

    def tiling(self, box: Box) -> Split:
        below = max(box.height - _ROUTES_HEIGHT - GAP, _OUTLOOK_HEIGHT + 2 * GAP)
        is_comparing = bool(self.comparison.content and self.comparison.content.channels)
        links = column((68 if is_comparing else 40, self.comparison), (32, self.log))
        rest = below - _OUTLOOK_HEIGHT - GAP
        switch = column(
            (_OUTLOOK_HEIGHT, self.outlook), (rest, column((62, self.delays), (38, self.samples)))
        )
        return column(
            (_ROUTES_HEIGHT, row(*((1, each) for each in self.routes))),
            (below, row((60, links), (40, switch))),
        )
