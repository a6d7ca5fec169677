"""The desk's top bar: pages on the left, filters and sources on the right."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMenu, QPushButton, QWidget

from indicators.snapshot import Snapshot
from widgets.menus import ALL_CHANNELS, ALL_REGIONS, Menus, literal

HEIGHT = 48
_LONGEST_CHOICE = 180


class DeskBar(QFrame):
    def __init__(self, parent: QWidget, menus: Menus, *, has_demo: bool) -> None:
        super().__init__(parent)
        self.setObjectName("bar")
        self._layout = QHBoxLayout(self)
        self._layout.setContentsMargins(18, 0, 16, 0)
        tab = QPushButton("Overview", self)
        tab.setProperty("tab", True)
        tab.setCheckable(True)
        tab.setChecked(True)
        tab.setAutoExclusive(True)
        tab.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._layout.addWidget(tab, alignment=Qt.AlignmentFlag.AlignBottom)
        self._layout.addStretch()
        self.region, self.channel, self.source, self.demo = map(
            self._button, (menus.region, menus.channel, menus.source, menus.demo)
        )
        self.demo.setVisible(has_demo)

    def present(self, snapshot: Snapshot) -> None:
        figures, scope = snapshot.figures, snapshot.scope
        channels = {each.id: each.name for each in figures.channel_choices} if figures else {}
        self._label(self.region, scope.region or ALL_REGIONS)
        self._label(
            self.channel, channels.get(scope.channel, scope.channel) if scope.channel else ALL_CHANNELS
        )
        self.region.setEnabled(bool(scope.region or (figures and figures.region_choices)))
        self.channel.setEnabled(bool(scope.channel) or len(channels) > 1)
        self.source.setVisible(snapshot.status.has_standby or snapshot.status.pin is not None)

    def _button(self, menu: QMenu) -> QPushButton:
        button = QPushButton(self)
        button.setMenu(menu)
        button.setAccessibleName(menu.title())
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._label(button, menu.title())
        self._layout.addWidget(button)
        return button

    @staticmethod
    def _label(button: QPushButton, text: str) -> None:
        short = button.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, _LONGEST_CHOICE)
        button.setText(f"{literal(short)}  ▾")
