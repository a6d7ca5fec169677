"""The Overview: how much so far, through which channels, and which stores stand out."""

from PySide6.QtWidgets import QWidget

from indicators.dimensions import Group
from widgets.canvas import Box
from widgets.overview.attention import AttentionPanel
from widgets.overview.channels import ChannelsPanel
from widgets.overview.hours import HoursPanel
from widgets.overview.members import MembersPanel
from widgets.overview.ranking import RankingPanel
from widgets.overview.total import TotalPanel
from widgets.page import FiguresPage, Host
from widgets.tiling import GAP, Split, column, row

_TOTAL_HEIGHT = 352
_MEMBERS_HEIGHT = 160


class OverviewPage(FiguresPage):
    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent, host)
        self.total, self.hours = TotalPanel(self), HoursPanel(self)
        self.channels, self.members, self.attention = (
            ChannelsPanel(self),
            MembersPanel(self),
            AttentionPanel(self),
        )
        self.rankings = [RankingPanel(self, group) for group in Group]
        self.views += [
            self.total,
            self.hours,
            self.channels,
            self.members,
            self.attention,
            *self.rankings,
        ]

    def panels(self, box: Box) -> Split:
        height = box.height
        below = max(height - _TOTAL_HEIGHT - GAP, 1)
        trend = column((max(below - _MEMBERS_HEIGHT - GAP, 1), self.hours), (_MEMBERS_HEIGHT, self.members))
        sales = column((_TOTAL_HEIGHT, self.total), (below, row((62, trend), (38, self.channels))))
        shown = [panel for panel in self.rankings if panel.content]
        attention = self.attention.wanted_height
        each = max((height - attention - GAP * len(shown)) / max(len(shown), 1), 1)
        stores = column(*((each, panel) for panel in shown), (attention, self.attention))
        return row((66, sales), (34, stores))
