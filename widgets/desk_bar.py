"""The desk's top bar: pages on the left, and on the right the controls of the page that is open."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QFrame, QHBoxLayout, QMenu, QPushButton, QWidget

from indicators.snapshot import Snapshot
from widgets.menus import ALL_CHANNELS, ALL_REGIONS, Menus, literal

HEIGHT = 48
_LONGEST_CHOICE = 180


class DeskBar(QFrame):
    def __init__(
        self,
        parent: QWidget,
        menus: Menus,
        pages: Sequence[str],
        open_page: Callable[[str], None],
        *,
        has_demo: bool,
    ) -> None:
        super().__init__(parent)
        self.setObjectName("bar")
        self._layout, group = QHBoxLayout(self), QButtonGroup(self)
        self._layout.setContentsMargins(18, 0, 16, 0)
        self.tabs = {page: QPushButton(page.capitalize(), self) for page in pages}
        for page, tab in self.tabs.items():
            tab.setProperty("tab", True)
            tab.setCheckable(True)
            tab.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            tab.clicked.connect(lambda _=False, page=page: open_page(page))
            group.addButton(tab)
            self._layout.addWidget(tab, alignment=Qt.AlignmentFlag.AlignBottom)
            self._layout.addSpacing(14)
        self._layout.addStretch()
        self.region, self.channel = self._menu_button(menus.region), self._menu_button(menus.channel)
        self.warm, self.source, self.fleet = (
            self._button(""),
            self._menu_button(menus.source),
            self._button("Every screen…"),
        )
        self.demo = self._menu_button(menus.demo)
        self.demo.setVisible(has_demo)

    def present(self, snapshot: Snapshot, page: str) -> None:
        figures, scope, sources, status = snapshot.figures, snapshot.scope, snapshot.sources, snapshot.status
        channels = {each.id: each.name for each in figures.channel_choices} if figures else {}
        self.tabs[page].setChecked(True)
        self._label(self.region, scope.region or ALL_REGIONS)
        self._label(
            self.channel, channels.get(scope.channel, scope.channel) if scope.channel else ALL_CHANNELS
        )
        self.region.setEnabled(bool(scope.region or (figures and figures.region_choices)))
        self.channel.setEnabled(bool(scope.channel) or len(channels) > 1)
        for button in (self.region, self.channel):
            button.setVisible(sources is None)
        self.source.setVisible(status.has_standby or status.pin is not None)
        self.fleet.setVisible(bool(sources and sources.switch))
        self.warm.setVisible(bool(sources and sources.switch and status.has_standby))
        self.warm.setEnabled(bool(sources and sources.has_job(status.now)))
        self.warm.setText(
            "Stop warming" if sources and sources.is_warming(status.now) else "Warm and compare"
        )

    def _button(self, text: str) -> QPushButton:
        button = QPushButton(text, self)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._layout.addWidget(button)
        return button

    def _menu_button(self, menu: QMenu) -> QPushButton:
        button = self._button(f"{menu.title()}  ▾")
        button.setMenu(menu)
        button.setAccessibleName(menu.title())
        return button

    @staticmethod
    def _label(button: QPushButton, text: str) -> None:
        short = button.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, _LONGEST_CHOICE)
        button.setText(f"{literal(short)}  ▾")
