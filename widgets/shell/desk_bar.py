"""The desk's top bar: pages on the left, and on the right the controls of the page that is open."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QFrame, QHBoxLayout, QWidget

from indicators.language import _
from widgets.content.tables.registry import pages
from widgets.content.wording import Wording, period_name
from widgets.kit.buttons import add_button, add_menu_button, elided
from widgets.kit.live_menu import Entry, live_menu
from widgets.kit.page import Host
from widgets.shell.actions import DeskActions
from widgets.shell.menus import Menus

# In multiples of the controls' text size.
HEIGHT, _LONGEST_CHOICE = 3.4, 11


class DeskBar(QFrame):
    def __init__(
        self, parent: QWidget, menus: Menus, desk_actions: DeskActions, titles: Mapping[str, str], host: Host
    ) -> None:
        controls = host.controls
        super().__init__(parent)
        self.setObjectName("bar")
        layout, group = QHBoxLayout(self), QButtonGroup(self)
        layout.setContentsMargins(18, 0, 16, 0)
        self.tabs = {}
        self._unlisted = [
            name
            for name, each in pages().items()
            if name in titles and (each.is_for_walls or not each.is_listed)
        ]
        for page, title in titles.items():
            tab = self.tabs[page] = add_button(layout, title, is_toggle=True)
            tab.setProperty("tab", True)
            tab.clicked.connect(lambda _checked=False, page=page: host.open_page(page))
            group.addButton(tab)
            layout.setAlignment(tab, Qt.AlignmentFlag.AlignBottom)
        layout.addStretch()
        self.views = add_menu_button(layout, menus.views)
        self.period, self.filter = (add_menu_button(layout, each) for each in (menus.period, menus.filter))
        self.accept, self._can_accept = add_button(layout, _("Accept…")), controls.accept is not None
        self.warm, self.fleet = add_button(layout, ""), add_button(layout, _("Every screen…"))
        add_menu_button(layout, menus.screen)
        exports: list[Entry] = [
            (_("This page…"), None, desk_actions.export),
            (_("The review…"), None, desk_actions.export_review),
        ]
        self.export = add_menu_button(layout, live_menu(self, _("Export"), lambda: exports))
        self.demo = add_menu_button(layout, menus.demo)
        self.accept.clicked.connect(desk_actions.accept_correction)
        self.fleet.clicked.connect(desk_actions.switch_fleet)
        self.warm.clicked.connect(desk_actions.toggle_warming)
        self.export.setVisible(controls.export is not None)
        self.demo.setVisible(bool(controls.demo_actions))

    def present(self, wording: Wording, page: str) -> None:
        snapshot = wording.snapshot
        sources, status, period = snapshot.sources, snapshot.status, snapshot.period
        self.tabs[page].setChecked(True)
        for name in self._unlisted:
            self.tabs[name].setVisible(name == page or (name == "store" and bool(snapshot.scope.store)))
        days = wording.formats.days(period.first, period.day)
        if period.is_one_day:
            days = _("Today") if snapshot.is_today else wording.formats.day(snapshot.day)
        text = (period_name(period.kind) if snapshot.is_today or period.later else "") or days
        self.period.setText(f"{elided(self.period, text, _LONGEST_CHOICE)}  ▾")
        for button in (self.filter, self.period):
            button.setVisible(sources is None)
        self.views.setVisible(page == "explore")
        self.accept.setVisible(
            bool(self._can_accept and sources and any(each.can_be_accepted for each in status.doubts))
        )
        self.fleet.setVisible(bool(sources and sources.switch))
        self.warm.setVisible(bool(sources and sources.switch and status.has_standby))
        self.warm.setEnabled(bool(sources and sources.has_job(status.now)))
        self.warm.setText(
            _("Stop warming") if sources and sources.is_warming(status.now) else _("Warm and compare")
        )
