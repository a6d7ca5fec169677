"""The Overview: how much so far, through which channels, and which stores stand out."""

from typing import Any

from indicators.model.dimensions import Group
from widgets.kit.canvas import Box
from widgets.kit.page import FiguresPage
from widgets.kit.tiling import GAP, Fixed, Split, column, row, shape_of
from widgets.kit.view import View
from widgets.pages.overview.attention import AttentionPanel
from widgets.pages.overview.channels import ChannelsPanel
from widgets.pages.overview.hours import HoursPanel
from widgets.pages.overview.members import MembersPanel
from widgets.pages.overview.ranking import RankingPanel
from widgets.pages.overview.total import TotalPanel

_TOTAL_HEIGHT, _TALL_TOTAL_HEIGHT = Fixed(384), Fixed(480)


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

    def panels(self, box: Box) -> Split:
        return {"tall": self._tall, "usual": self._usual, "wide": self._wide}[shape_of(box)](box)

    def _usual(self, box: Box) -> Split:
        hours, channels = column((1, self.hours)), column((1, self.channels))
        # The members go under whichever can better spare the room.
        if (
            self.channels.is_empty
            or _needed(box, self.channels, self.members) > box.height - _TOTAL_HEIGHT - GAP
        ):
            hours = column((1, self.hours), self.members)
        else:
            channels = column((1, self.channels), self.members)
        sales = column((_TOTAL_HEIGHT, self.total), (1, row((61, hours), (39, channels))))
        return row((65.5, sales), (34.5, column(*((1, each) for each in self.rankings), self.attention)))

    def _wide(self, box: Box) -> Split:
        """Each ranking runs the full height."""
        left = column((_TALL_TOTAL_HEIGHT, self.total), (1, self.hours))
        rankings = [(17.5, each) for each in self.rankings]
        if _needed(box, self.channels, self.members, self.attention) <= box.height:
            return row((42, left), (20, column(self.channels, self.members, (1, self.attention))), *rankings)
        return row(
            (33, left), (18, column((1, self.channels), self.members)), *rankings, (17.5, self.attention)
        )

    def _tall(self, box: Box) -> Split:
        lists = row((38, self.channels), (62, column(*((1, each) for each in self.rankings))))
        return column(
            (_TALL_TOTAL_HEIGHT, self.total), (34, self.hours), (66, lists), self.members, self.attention
        )


def _needed(box: Box, *panels: View[Any]) -> float:
    return sum(each.wanted_height(box.width) + GAP for each in panels) - GAP
