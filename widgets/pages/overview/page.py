"""The Overview: how much so far, through which channels, and which stores stand out."""

from typing import Any

from indicators.model.dimensions import Group
from widgets.kit.canvas import Box
from widgets.kit.page import FiguresPage
from widgets.kit.tiling import GAP, Split, column, row, shape_of
from widgets.kit.view import View
from widgets.pages.overview.attention import AttentionPanel
from widgets.pages.overview.channels import ChannelsPanel
from widgets.pages.overview.hours import HoursPanel
from widgets.pages.overview.members import MembersPanel
from widgets.pages.overview.ranking import RankingPanel
from widgets.pages.overview.total import TotalPanel

_TOTAL_HEIGHT, _TALL_TOTAL_HEIGHT = 384, 480
_MEMBERS_HEIGHT = 160


class OverviewPage(FiguresPage):
    def build(self) -> None:
        self.total = self.add(TotalPanel(self), "total")
        self.hours = self.add(HoursPanel(self), "hours")
        self.channels = self.add(ChannelsPanel(self), "channels")
        self.members = self.add(MembersPanel(self), "members")
        self.rankings = [
            self.add(RankingPanel(self, each, pages=self.host.is_wall), "rankings") for each in Group
        ]
        self.attention = self.add(AttentionPanel(self), "attention")

    @property
    def is_restless(self) -> bool:
        return super().is_restless or self.total.is_cheering

    @property
    def says_why_in_doubt(self) -> bool:
        return self.total in self.views

    def come_to_rest(self) -> None:
        self.total.come_to_rest()
        for panel in self.rankings:
            panel.come_to_rest()

    def panels(self, box: Box) -> Split:
        return {"tall": self._tall, "usual": self._usual, "wide": self._wide}[shape_of(box)](box.height)

    def _usual(self, height: float) -> Split:
        below = max(height - _TOTAL_HEIGHT - GAP, 1)
        hours, channels = column((1, self.hours)), column((1, self.channels))
        # The members go under whichever can better spare the room.
        if self.channels.is_empty or self.channels.wanted_height + _MEMBERS_HEIGHT + GAP > below:
            hours = self._over_members(self.hours, below)
        else:
            channels = self._over_members(self.channels, below)
        sales = column((_TOTAL_HEIGHT, self.total), (below, row((61, hours), (39, channels))))
        return row((65.5, sales), (34.5, self._stores(height)))

    def _wide(self, height: float) -> Split:
        """Each ranking runs the full height."""
        left = column((_TALL_TOTAL_HEIGHT, self.total), (height - _TALL_TOTAL_HEIGHT - GAP, self.hours))
        spare = height - self.channels.wanted_height - _MEMBERS_HEIGHT - 2 * GAP
        rankings = [(17.5, each) for each in self.rankings]
        if spare >= self.attention.wanted_height:
            mix = column(
                (self.channels.wanted_height, self.channels),
                (_MEMBERS_HEIGHT, self.members),
                (spare, self.attention),
            )
            return row((42, left), (20, mix), *rankings)
        return row(
            (33, left), (18, self._over_members(self.channels, height)), *rankings, (17.5, self.attention)
        )

    def _tall(self, height: float) -> Split:
        rankings = column(*((1, each) for each in self.rankings))
        rest = height - _TALL_TOTAL_HEIGHT - _MEMBERS_HEIGHT - self.attention.wanted_height - 4 * GAP
        return column(
            (_TALL_TOTAL_HEIGHT, self.total),
            (rest * 0.34, self.hours),
            (rest * 0.66, row((38, self.channels), (62, rankings))),
            (_MEMBERS_HEIGHT, self.members),
            (self.attention.wanted_height, self.attention),
        )

    def _over_members(self, panel: View[Any], height: float) -> Split:
        return column((max(height - _MEMBERS_HEIGHT - GAP, 1), panel), (_MEMBERS_HEIGHT, self.members))

    def _stores(self, height: float) -> Split:
        shown, attention = [each for each in self.rankings if not each.is_empty], self.attention.wanted_height
        share = max((height - attention - GAP * len(shown)) / max(len(shown), 1), 1)
        return column(*((share, each) for each in shown), (attention, self.attention))
