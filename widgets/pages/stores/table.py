"""Every store in the scope, with the controls that search, sort and hold it."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from indicators.language import _, dotted, ngettext
from indicators.snapshot.snapshot import Part, Snapshot
from widgets.content.table import Column, Table
from widgets.content.tables.stores import all_stores
from widgets.content.wording import Wording
from widgets.kit.buttons import add_button, add_menu_button
from widgets.kit.live_menu import Entry, live_menu
from widgets.kit.table_panel import TablePanel
from widgets.pages.stores.listing import Listing


class StoreTable(TablePanel):
    part = Part.STORES
    least_row = tallest_row = 58

    def __init__(self, parent: QWidget, *, is_wall: bool) -> None:
        super().__init__(parent, all_stores, is_wall=is_wall, has_tools=True)
        self.listing = Listing()
        self._snapshot: Snapshot | None = None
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

    def change(self, **settings: object) -> None:
        vars(self.listing).update(settings)
        self.relist()
        self.list.scrollToTop()
        if self.list.rows.keys and self.list.selected not in self.list.rows.keys:
            self.list.reveal(self.list.rows.keys[0])

    def sort_by(self, column: Column) -> None:
        self.listing.sort_by(column.key)
        self.change()

    def basis(self, wording: Wording) -> object:
        return wording.stores, wording.snapshot.desk

    def arranged(self, table: Table, snapshot: Snapshot) -> Table:
        assert snapshot.figures and snapshot.figures.stores
        self._snapshot, listing, stores = snapshot, self.listing, snapshot.figures.stores
        keys, count = listing.rows(stores, snapshot.desk), len(stores.order)
        is_untouched = self._is_loading and stores.unjudged != "loading" and not self.list.has_moved
        self._is_loading = stores.unjudged == "loading"
        # A store that an update takes out of the list stays chosen, so that a note is never put on another.
        if keys and (is_untouched or self.list.selected is None or self.list.selected not in stores.order):
            self.list.selected = keys[0]
        self.search.setPlaceholderText(ngettext("Search {count} store", "Search {count} stores", count))
        self.calls_first.setChecked(listing.calls_first)
        self.watched.setChecked(listing.only_watched)
        self.hold.setChecked(listing.held is not None)
        self.sorted_by = "" if listing.calls_first or listing.held is not None else listing.sorted_by
        self.is_ascending = listing.is_ascending
        if_empty = (
            _("Select a store and choose Watch to put it on this list.")
            if listing.only_watched and not listing.query
            else _("No store matches.")
        )
        return replace(
            table,
            keys=keys,
            note=dotted(ngettext("{count} store", "{count} stores", count), table.note),
            if_empty=if_empty,
        )

    def _hold(self, is_held: bool) -> None:
        snapshot, self.listing.held = self._snapshot, None
        if is_held and snapshot and snapshot.figures and snapshot.figures.stores:
            self.listing.held = self.listing.ordered(snapshot.figures.stores, snapshot.desk).tolist()
        self.relist()

    def _sorts(self) -> Iterable[Entry]:
        shown = self.content.columns if self.content else ()
        columns = [each for each in shown if each.heading and each.kind != "shape"]
        if any(each.key == "expected" for each in columns):
            columns.append(Column("gap", _("Short of expected")))
        for each in columns:
            yield each.heading, each.key == self.listing.sorted_by, partial(self.sort_by, each)
