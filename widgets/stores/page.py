"""The Stores page: who is wrong, by how much money, and why."""

from PySide6.QtWidgets import QWidget

from indicators.snapshot import Snapshot
from themes.language import _
from themes.wording import Wording
from widgets import tiles
from widgets.canvas import Box, Style
from widgets.controls import Refusal
from widgets.page import FiguresPage, Host
from widgets.stores.actions import StoreActions
from widgets.stores.banners import BANNER_HEIGHT, CatchUpBanner, IncidentBanners, NoStores
from widgets.stores.detail import ACTIONS_HEIGHT, StorePanel
from widgets.stores.table import StoreTable
from widgets.tiling import GAP, Split, column, row
from widgets.view import PADDING

_DETAIL_WIDTH = 720


class StoresPage(FiguresPage):
    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent, host)
        self._desk = None if host.is_wall else host.controls.desk
        self.tiles, self.incidents, self.catch_up = (
            tiles.TilesPanel(self),
            IncidentBanners(self),
            CatchUpBanner(self),
        )
        self.table, self.no_stores = StoreTable(self, host.refresh, is_wall=host.is_wall), NoStores(self)
        self.detail = StorePanel(self, lambda: self.table.list.selected, has_actions=self._desk is not None)
        self.follow_up = self._desk and StoreActions(self.detail, self._desk, self._after_action)
        self.views += [self.tiles, self.incidents, self.catch_up, self.table, self.no_stores, self.detail]
        self.table.list.moved.connect(host.refresh)
        self.catch_up.show_them.clicked.connect(lambda is_on: self.table.change(only_changed=is_on))
        self.catch_up.dismiss.clicked.connect(self._dismiss_catch_up)

    @property
    def listed(self) -> list[int]:
        return [each for each in self.table.list.rows.keys if isinstance(each, int)]

    def look_up(self, query: str, number: int | None) -> None:
        self.table.search.setText(query)
        self.table.change(only_watched=False, only_changed=False)
        self.table.list.reveal(number if number is not None else next(iter(self.table.list.rows.keys), None))

    def narrowing(self) -> list[str]:
        listing = self.table.listing
        return [
            *([_("search: {query}", query=listing.query)] if listing.query else []),
            *[_("Watch list")] * listing.only_watched,
            *[_("changed while offline")] * (listing.only_changed and bool(self.catch_up.content)),
        ]

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        super().present(snapshot, wording, style)
        if self.follow_up and self.detail.content and isinstance(number := self.table.list.selected, int):
            box = self.detail.box.inset(PADDING, self.detail.box.height - ACTIONS_HEIGHT - 20, PADDING, 20)
            self.follow_up.setGeometry(box.scaled(style.scale).toRect())
            self.follow_up.present(snapshot, number)

    def panels(self, box: Box) -> Split:
        if self._desk is None:
            self.catch_up.content = None
        incidents = BANNER_HEIGHT * len(self.incidents.content or ())
        banners = sum(each + GAP for each in (incidents, BANNER_HEIGHT * bool(self.catch_up.content)) if each)
        below = box.height - tiles.HEIGHT - GAP
        listing = column(
            (incidents, self.incidents),
            (BANNER_HEIGHT, self.catch_up),
            (below - banners, self.table),
            (1, self.no_stores),
        )
        detail = min(_DETAIL_WIDTH, box.width * 0.305)
        return column(
            (tiles.HEIGHT, self.tiles), (below, row((box.width - detail, listing), (detail, self.detail)))
        )

    def _after_action(self, refusal: Refusal | None) -> None:
        if refusal:
            self.host.tell(refusal.reason)
        self.host.refresh()

    def _dismiss_catch_up(self) -> None:
        if self._desk:
            self._desk.dismiss_catch_up()
        self.catch_up.show_them.setChecked(False)
        self.table.change(only_changed=False)
