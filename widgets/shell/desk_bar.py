"""The desk's top bar: pages on the left, and on the right the controls of the page that is open."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QFrame, QHBoxLayout, QPushButton, QWidget

from indicators.language import _, dotted
from indicators.snapshot.snapshot import Snapshot
from widgets.content.wording import Wording
from widgets.kit.buttons import add_button, add_menu_button, literal
from widgets.kit.page import Host
from widgets.shell.actions import DeskActions
from widgets.shell.menus import Menus

# In multiples of the controls' text size.
HEIGHT, _LONGEST_CHOICE = 3.4, 9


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
        for page, title in titles.items():
            tab = self.tabs[page] = add_button(layout, title, is_toggle=True)
            tab.setProperty("tab", True)
            tab.clicked.connect(lambda _checked=False, page=page: host.open_page(page))
            group.addButton(tab)
            layout.setAlignment(tab, Qt.AlignmentFlag.AlignBottom)
            layout.addSpacing(10)
        layout.addStretch()
        self.region, self.channel, self.period = (
            add_menu_button(layout, each) for each in (menus.region, menus.channel, menus.period)
        )
        self.accept, self._can_accept = add_button(layout, _("Accept…")), controls.accept is not None
        self.warm, self.fleet = add_button(layout, ""), add_button(layout, _("Every screen…"))
        add_menu_button(layout, menus.screen)
        self.export = add_button(layout, _("Export…"))
        self.demo = add_menu_button(layout, menus.demo)
        self.accept.clicked.connect(desk_actions.accept_correction)
        self.fleet.clicked.connect(desk_actions.switch_fleet)
        self.warm.clicked.connect(desk_actions.toggle_warming)
        self.export.clicked.connect(desk_actions.export)
        self.export.setVisible(controls.export is not None)
        self.demo.setVisible(bool(controls.demo_actions))

    def present(self, snapshot: Snapshot, wording: Wording, page: str) -> None:
        figures, scope, sources, status = snapshot.figures, snapshot.scope, snapshot.sources, snapshot.status
        channels = {each.id: each.name for each in figures.channel_choices} if figures else {}
        self.tabs[page].setChecked(True)
        self._label(self.region, dotted(*wording.places()) or _("All regions"))
        self._label(
            self.channel, channels.get(scope.channel, scope.channel) if scope.channel else _("All channels")
        )
        day = _("Today") if snapshot.is_today else wording.formats.day(snapshot.day)
        self._label(self.period, _("Campaign") if snapshot.query.is_campaign else day)
        self.region.setEnabled(bool(scope.wanted or (figures and figures.region_choices)))
        self.channel.setEnabled(bool(scope.channel) or len(channels) > 1)
        for button in (self.region, self.channel, self.period):
            button.setVisible(sources is None)
        self.accept.setVisible(
            bool(self._can_accept and sources and any(each.can_be_accepted for each in status.doubts))
        )
        self.fleet.setVisible(bool(sources and sources.switch))
        self.warm.setVisible(bool(sources and sources.switch and status.has_standby))
        self.warm.setEnabled(bool(sources and sources.has_job(status.now)))
        self.warm.setText(
            _("Stop warming") if sources and sources.is_warming(status.now) else _("Warm and compare")
        )

    @staticmethod
    def _label(button: QPushButton, text: str) -> None:
        longest = button.font().pixelSize() * _LONGEST_CHOICE
        button.setText(
            f"{literal(button.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, longest))}  ▾"
        )
