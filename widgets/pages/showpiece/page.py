"""Lays the Showpiece out around its total and its map."""

from widgets.content.wording import Wording
from widgets.kit.canvas import LEFT, RIGHT, Box, Style
from widgets.kit.page import FiguresPage
from widgets.kit.tiling import Split, column, row, shape_of
from widgets.pages.showpiece.city_map import CityMap
from widgets.pages.showpiece.hero import Hero
from widgets.pages.showpiece.moment import MomentWatch
from widgets.pages.showpiece.rail import Rail
from widgets.pages.showpiece.sides import Aside, Standings, channels, leaders, members, orders
from widgets.pages.showpiece.skyline import Skyline

_HERO, _RAIL, _ASIDE, _SIDE = 262, 116, 190, 360


class ShowpiecePage(FiguresPage):
    def build(self) -> None:
        self.watch = MomentWatch()
        self.total = self.add(Hero(self), "total")
        self.orders = self.add(Aside(self, orders, LEFT), "orders")
        self.members = self.add(Aside(self, members, RIGHT), "members")
        self.channels = self.add(Standings(self, channels), "channels")
        self.leaders = self.add(Standings(self, leaders), "leaders")
        self.map = self.add(CityMap(self, self.watch, self.host.appearance().land), "map")
        self.skyline = self.add(Skyline(self, self.watch, lambda: self.map.is_empty), "map")
        self.rail = self.add(Rail(self), "milestones")

    @property
    def is_restless(self) -> bool:
        return super().is_restless or self.watch.moment is not None

    def present(self, wording: Wording, style: Style) -> None:
        self.watch.see(wording)
        super().present(wording, style)

    def panels(self, box: Box) -> Split:
        centre, asides = row((1, self.map), (1, self.skyline)), row((1, self.orders), (1, self.members))
        lists, shape = row((1, self.channels), (1, self.leaders)), shape_of(box)
        if shape == "tall":
            middle = box.height - _HERO - _ASIDE - _RAIL
            parts = (
                (_HERO + 30, self.total),
                (_ASIDE, asides),
                (middle * 0.62, centre),
                (middle * 0.38, lists),
            )
            return column(*parts, (_RAIL, self.rail))
        if shape == "wide":
            left = column((5, self.total), (2, asides))
            return column(
                (box.height - _RAIL, row((39, left), (39, centre), (22, lists))), (_RAIL, self.rail)
            )
        between = max(box.width - 2 * _SIDE, _SIDE)
        return column(
            (_HERO, row((_SIDE, self.orders), (between, self.total), (_SIDE, self.members))),
            (
                box.height - _HERO - _RAIL,
                row((_SIDE, self.channels), (between, centre), (_SIDE, self.leaders)),
            ),
            (_RAIL, self.rail),
        )
