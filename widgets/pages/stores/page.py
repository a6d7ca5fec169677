"""The Stores page: who is wrong, by how much money, and why."""

from typing import Any

from indicators.figures.ranking import Stores
from indicators.language import _
from indicators.snapshot.snapshot import Snapshot
from widgets.content.wording import Wording
from widgets.kit.canvas import Box, Style
from widgets.kit.page import FiguresPage
from widgets.kit.tiling import GAP, Split, column, row, shape_of
from widgets.kit.view import View
from widgets.pages import tiles
from widgets.pages.stores.actions import StoreActions
from widgets.pages.stores.banners import BANNER_HEIGHT, CatchUpBanner, IncidentBanners, NoStores
from widgets.pages.stores.detail import StorePanel
from widgets.pages.stores.table import StoreTable

_DETAIL_HEIGHT = 760


class StoresPage(FiguresPage):
    def build(self) -> None:
        self._desk = None if self.host.is_wall else self.host.controls.desk
        self.tiles = self.add(tiles.TilesPanel(self), "tiles")
        self.incidents = self.add(IncidentBanners(self), "list")
        self.catch_up = self.add(CatchUpBanner(self), spoken=_("changed while offline"))
        self.table = self.add(StoreTable(self, is_wall=self.host.is_wall), "list")
        self.no_stores = self.add(NoStores(self), spoken=_("Stores"))
        self.detail = self.add(StorePanel(self, self._chosen, has_actions=self._desk is not None), "store")
        self.follow_up = StoreActions(self.detail, self._desk, self.host) if self._desk else None
        self.table.list.moved.connect(self.host.refresh)
        self.catch_up.show_them.clicked.connect(lambda is_on: self.table.change(only_changed=is_on))
        self.catch_up.dismiss.clicked.connect(self._dismiss_catch_up)

    def look_up(self, query: str, number: int | None) -> None:
        self.table.search.setText(query)
        self.table.change(only_watched=False, only_changed=False)
        self.table.list.reveal(number if number is not None else next(iter(self.table.list.rows.keys), None))

    def narrowing(self) -> list[str]:
        listing = self.table.listing
        return [
            *([_("search: {query}", query=listing.query)] if listing.query else []),
            *([_("Watch list")] if listing.only_watched else []),
            *([_("changed while offline")] if listing.only_changed and bool(self.catch_up.content) else []),
        ]

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        super().present(snapshot, wording, style)
        if self.follow_up and self.detail.content and isinstance(number := self.table.list.selected, int):
            self.follow_up.present(snapshot, number, self.detail.box, style.scale)

    def panels(self, box: Box) -> Split:
        shape, top = shape_of(box), self.tiles.wanted_height(box.width)
        below = box.height - top - GAP
        height = below - (_DETAIL_HEIGHT + GAP) * (shape == "tall")
        banners: list[tuple[float, View[Any]]] = [
            (BANNER_HEIGHT * len(self.incidents.content or " "), self.incidents),
            *([(BANNER_HEIGHT, self.catch_up)] if self._desk else []),
        ]
        taken = sum(own + GAP for own, banner in banners if not banner.is_empty)
        listing = column(*banners, (height - taken, self.table), (1, self.no_stores))
        width = box.width * (0.32 if self.host.is_wall or shape == "wide" else 0.305)
        body = (
            column((height, listing), (_DETAIL_HEIGHT, self.detail))
            if shape == "tall"
            else row((box.width - width, listing), (width, self.detail))
        )
        return column((top, self.tiles), (below, body))

    def _chosen(self, stores: Stores) -> object:
        """With nobody to choose, a wall takes the flagged stores in turn."""
        if not self.host.is_wall or self.table.list.hasFocus():
            return self.table.list.selected
        flagged = list(stores.flags) or stores.order[:1].tolist()
        self.table.list.selected = flagged[self.detail.turn % len(flagged)] if flagged else None
        return self.table.list.selected

    def _dismiss_catch_up(self) -> None:
        if self._desk:
            self._desk.dismiss_catch_up()
        self.catch_up.show_them.setChecked(False)
        self.table.change(only_changed=False)
