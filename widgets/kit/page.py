"""A page: panels tiled over the window."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from PySide6.QtWidgets import QWidget

from indicators.language import _
from indicators.snapshot.snapshot import Snapshot
from themes.appearance import Appearance
from widgets.content.wording import Wording
from widgets.kit.canvas import Box, Style
from widgets.kit.controls import Controls
from widgets.kit.tiling import Split, row
from widgets.kit.view import View
from widgets.shell.notices import Placeholder

Panel = TypeVar("Panel", bound=View[Any])


@dataclass(frozen=True)
class Host:
    """What a page or a menu may ask of its window."""

    controls: Controls
    is_wall: bool
    latest: Callable[[], Snapshot]
    refresh: Callable[[], None]
    # Shows a sentence for a few seconds.
    tell: Callable[[str], None]
    open_page: Callable[[str], None]
    # Opens the Stores page on a search, and on one store if its number is given.
    list_stores: Callable[[str, int | None], None]
    appearance: Callable[[], Appearance]
    restyle: Callable[[Appearance], None]
    # Visitor mode came from the settings, so a visitor cannot turn it off.
    is_visitor_locked: bool


class Page(QWidget):
    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent)
        self.host = host
        self.views: list[View[Any]] = []
        self._named: dict[str, list[View[Any]]] = {}

    @property
    def is_restless(self) -> bool:
        """Whether it must be presented again even though the snapshot is the same."""
        return any(each.is_faulty for each in self.views)

    @property
    def says_why_in_doubt(self) -> bool:
        return False

    def add(self, view: Panel, spoken: str, setting: str = "") -> Panel:
        """`spoken` is its name for screen readers, and `setting` its name in a wall's list of panels."""
        view.setAccessibleName(spoken)
        self.views.append(view)
        self._named.setdefault(setting, []).append(view)
        return view

    def keep_only(self, settings: Collection[str] | None) -> None:
        for name, views in self._named.items():
            if name and settings is not None and name not in settings:
                self.views = [each for each in self.views if each not in views]
                for view in views:
                    view.hide()

    def come_to_rest(self) -> None:
        """Ends any movement, so that a picture has the true figures."""

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        for view in sorted(self.views, key=lambda each: isinstance(each, Placeholder)):
            is_stale = view.part in snapshot.status.stale_parts
            view.attend(snapshot, wording, replace(style, theme=style.theme.faded()) if is_stale else style)
        box = Box(0, 0, self.width() / style.scale, self.height() / style.scale)
        tiles = dict(self.tiling(box).tiles(box))
        for view, tile in tiles.items():
            view.setGeometry(tile.scaled(style.scale).toRect())
        for view in self.views:
            view.setVisible(view in tiles)

    def tiling(self, box: Box) -> Split:
        raise NotImplementedError


class FiguresPage(Page):
    """Its figures fade when stale or in doubt, and give way to a placeholder while there are none."""

    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent, host)
        self.placeholder = self.add(Placeholder(self, self._has_panels), _("No figures yet"))

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        faded = replace(style, theme=style.theme.faded())
        super().present(snapshot, wording, faded if snapshot.status.is_marked else style)

    def _has_panels(self) -> bool:
        return not all(each.is_empty for each in self.views if each is not self.placeholder)

    def tiling(self, box: Box) -> Split:
        return row((1, self.placeholder), (1, self.panels(box)))

    def panels(self, box: Box) -> Split:
        raise NotImplementedError
