"""The Stores page: who is wrong, by how much money, and why."""

from indicators.language import _
from widgets.content.wording import Wording
from widgets.kit.canvas import Box
from widgets.kit.page import FiguresPage
from widgets.kit.tiling import Fixed, Split, column, row, shape_of
from widgets.pages import tiles
from widgets.pages.stores.banners import BANNER_HEIGHT, CatchUpBanner, IncidentBanners, NoStores
from widgets.pages.stores.detail import StorePanel
from widgets.pages.stores.table import StoreTable

_DETAIL_HEIGHT = Fixed(760)


class StoresPage(FiguresPage):
    def build(self) -> None:
        self._desk = None if self.host.is_wall else self.host.controls.desk
        self.tiles = self.add(tiles.TilesPanel(self), "tiles")
        self.incidents = self.add(IncidentBanners(self), "list")
        self.catch_up = self.add(CatchUpBanner(self), spoken=_("changed while offline"))
        self.table = self.add(StoreTable(self, is_wall=self.host.is_wall), "list")
        self.no_stores = self.add(NoStores(self), spoken=_("Stores"))
        self.detail = self.add(StorePanel(self, self.host, self._chosen), "store")
        self.follow_up = self.detail.follow_up
        self.table.list.moved.connect(self.host.refresh)
        self.catch_up.show_them.clicked.connect(lambda is_on: self.table.change(only_changed=is_on))
        self.catch_up.dismiss.clicked.connect(self._dismiss_catch_up)

    def list_all(self) -> None:
        self.table.search.clear()
        self.table.change(only_watched=False, only_changed=False)
        self.table.list.reveal(next(iter(self.table.list.rows.keys), None))

    def narrowing(self) -> list[str]:
        listing = self.table.listing
        return [
            *([_("search: {query}", query=listing.query)] if listing.query else []),
            *([_("Watch list")] if listing.only_watched else []),
            *([_("changed while offline")] if listing.only_changed and bool(self.catch_up.content) else []),
        ]

    def panels(self, box: Box) -> Split:
        shape, catch_up = shape_of(box), [(Fixed(BANNER_HEIGHT), self.catch_up)] if self._desk else []
        listing = column(self.incidents, *catch_up, (1, self.table), (1, self.no_stores))
        if shape == "tall":
            return column(self.tiles, (1, listing), (_DETAIL_HEIGHT, self.detail))
        share = 32 if self.host.is_wall or shape == "wide" else 30.5
        return column(self.tiles, (1, row((100 - share, listing), (share, self.detail))))

    def _chosen(self, wording: Wording) -> object:
        """With nobody to choose, a wall takes the flagged stores in turn."""
        if (stores := wording.stores) is None or not self.host.is_wall or self.table.list.hasFocus():
            return self.table.list.selected
        flagged = list(stores.flags) or stores.order[:1].tolist()
        self.table.list.selected = flagged[self.detail.turn % len(flagged)] if flagged else None
        return self.table.list.selected

    def _dismiss_catch_up(self) -> None:
        if self._desk:
            self._desk.dismiss_catch_up()
        self.catch_up.show_them.setChecked(False)
        self.table.change(only_changed=False)
