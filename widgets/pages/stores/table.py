"""Every store in the scope, with the controls that search, sort and hold it."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from indicators.language import _, ngettext
from indicators.snapshot.snapshot import Part, Snapshot
from widgets.content.store_wording import StoreWording
from widgets.content.wording import Wording
from widgets.kit.buttons import add_button, add_menu_button
from widgets.kit.canvas import Style
from widgets.kit.list_panel import ListFrame, RowListPanel
from widgets.kit.row_list import Rows
from widgets.kit.row_painting import SHAPE
from widgets.pages.stores.listing import Listing
from widgets.pages.stores.rows import StoreRows
from widgets.shell.menus import Entry, live_menu


class StoreTable(RowListPanel):
    part = Part.STORES

    def __init__(self, parent: QWidget, refresh: Callable[[], None], *, is_wall: bool) -> None:
        super().__init__(parent, _("Stores"), is_wall=is_wall)
        self.listing, self._refresh = Listing(), refresh
        self._snapshot: Snapshot | None = None
        self._basis: object = None
        self._is_loading = False
        self.search = QLineEdit(self.tools, clearButtonEnabled=True)
        self.search.setAccessibleName(_("Search stores"))
        self.tool_layout.addWidget(self.search, 2)
        self.calls_first = add_button(self.tool_layout, _("Needs a call first"), is_toggle=True)
        self.watched = add_button(self.tool_layout, _("Watch list"), is_toggle=True)
        self.tool_layout.addStretch(1)
        self.hold = add_button(self.tool_layout, _("Hold order"), is_toggle=True)
        self.sort = add_menu_button(self.tool_layout, live_menu(self, _("Sort"), self._sorts))
        self.search.textChanged.connect(lambda text: self.change(query=text))
        self.search.returnPressed.connect(self.list.setFocus)
        self.calls_first.clicked.connect(lambda is_on: self.change(calls_first=is_on, held=None))
        self.watched.clicked.connect(lambda is_on: self.change(only_watched=is_on))
        self.hold.clicked.connect(self._hold)
        self.heading_clicked.connect(self.sort_by)

    def change(self, **settings: object) -> None:
        vars(self.listing).update(settings)
        self._relist()
        self.list.scrollToTop()
        if self.list.rows.keys and self.list.selected not in self.list.rows.keys:
            self.list.reveal(self.list.rows.keys[0])

    def sort_by(self, key: str) -> None:
        if key not in ("watch", SHAPE):
            self.listing.sort_by(key)
            self.change()

    def describe(self, snapshot: Snapshot, wording: Wording) -> ListFrame | None:
        self._snapshot, listing = snapshot, self.listing
        if snapshot.figures is None or (stores := snapshot.figures.stores) is None:
            return None
        described = StoreRows(stores, snapshot, wording)
        if (basis := (stores, snapshot.desk, snapshot.is_masked)) != self._basis or self.rows is None:
            self._basis, self.rows = basis, Rows(listing.rows(stores, snapshot.desk), described.row)
        # A store that an update takes out of the list stays chosen, so that a note is never put on another.
        has_just_judged = self._is_loading and stores.unjudged != "loading"
        self._is_loading = stores.unjudged == "loading"
        is_untouched = has_just_judged and not self.list.has_moved
        if self.rows.keys and (
            is_untouched or self.list.selected is None or self.list.selected not in stores.order
        ):
            self.list.selected = self.rows.keys[0]
        count = len(stores.order)
        self.search.setPlaceholderText(ngettext("Search {count} store", "Search {count} stores", count))
        self.calls_first.setChecked(listing.calls_first)
        self.watched.setChecked(listing.only_watched)
        self.hold.setChecked(listing.held is not None)
        if_empty = (
            _("Select a store and choose Watch to put it on this list.")
            if listing.only_watched and not listing.query
            else _("No store matches.")
        )
        return ListFrame(
            ngettext("{count} store", "{count} stores", count),
            tuple(described.columns()),
            wording.gap(stores.gap) or StoreWording(wording).yardstick(stores),
            "" if self.rows.keys else if_empty,
            "" if listing.calls_first or listing.held is not None else listing.sorted_by,
            "↑" if listing.is_ascending else "↓",
        )

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        super().present(snapshot, wording, style)
        self.lay_out()

    def _relist(self) -> None:
        self._basis = None
        self._refresh()

    def _hold(self, is_held: bool) -> None:
        snapshot, self.listing.held = self._snapshot, None
        if is_held and snapshot and snapshot.figures and snapshot.figures.stores:
            self.listing.held = self.listing.ordered(snapshot.figures.stores, snapshot.desk).tolist()
        self._relist()

    def _sorts(self) -> Iterable[Entry]:
        titles = {
            each.key: each.title
            for each in (self.content.columns if self.content else ())
            if each.title and each.key != SHAPE
        }
        if "expected" in titles:
            titles["gap"] = _("Short of expected")
        for key, title in titles.items():
            yield title, key == self.listing.sorted_by, partial(self.sort_by, key)
