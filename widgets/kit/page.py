"""A page: panels tiled over the window."""

from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from PySide6.QtWidgets import QAbstractButton, QLineEdit, QWidget

from indicators.language import _
from indicators.model.query import Narrowing, Query
from indicators.snapshot.snapshot import Snapshot
from themes.appearance import Appearance
from widgets.content.table import Table
from widgets.content.tables.registry import pages
from widgets.content.wording import Wording
from widgets.kit.canvas import Box, Style
from widgets.kit.controls import Controls
from widgets.kit.live_menu import Entry
from widgets.kit.notices import Placeholder, Vacancy, nothing_to_show
from widgets.kit.table_panel import TablePanel
from widgets.kit.tiling import Split, column, row
from widgets.kit.view import View

Panel = TypeVar("Panel", bound=View[Any])
_LONGEST_TRAIL = 100


@dataclass(frozen=True)
class Host:
    """What a page or a menu may ask of its window. On paper, nothing comes of it."""

    controls: Controls
    is_wall: bool
    latest: Callable[[], Snapshot]
    appearance: Callable[[], Appearance]
    refresh: Callable[[], None] = lambda: None
    # Shows a sentence for a few seconds.
    tell: Callable[[str], None] = lambda _text: None
    open_page: Callable[[str], None] = lambda _page: None
    # Opens the Stores page, with no search.
    list_stores: Callable[[], None] = lambda: None
    restyle: Callable[[Appearance], None] = lambda _appearance: None
    # Visitor mode came from the settings, so a visitor cannot turn it off.
    is_visitor_locked: bool = True
    open_name: Callable[[], str] = str
    # The views that Back returns to, each with its page.
    trail: deque[tuple[Query, str]] = field(default_factory=lambda: deque(maxlen=_LONGEST_TRAIL))

    def go(self, query: Query) -> None:
        """Narrowing to one store opens its own page, and widening again leaves it."""
        before, page = self.latest().query, self.open_name()
        if query != before:
            self.trail.append((before, page))
        if (store := query.scope.store) != before.scope.store:
            page = page if page == "explore" else "store" if store else "trends" if page == "store" else page
        self._show(query, page)

    def choice(self, text: str, query: Query) -> Entry:
        """A menu's way to that view, which is ticked while it is shown."""
        return text, query == self.latest().query, partial(self.go, query)

    def narrow(self, narrowing: Narrowing) -> None:
        snapshot = self.latest()
        query = snapshot.opened_by(narrowing)
        is_today = self.controls.file_days is None and query.day == snapshot.business.calendar.day_of(
            snapshot.status.now
        )
        self.go(replace(query, day=None) if is_today else query)

    def back(self) -> None:
        if self.trail:
            self._show(*self.trail.pop())

    def _show(self, query: Query, page: str) -> None:
        self.controls.set_query(query)
        self.open_page(page)


class Page(QWidget):
    """It lays out the panels that it knows. Any others that the registry gives it are lists at its side."""

    def __init__(self, parent: QWidget, host: Host, name: str) -> None:
        super().__init__(parent)
        self.host, self.name, self._specs = host, name, pages()[name].panels
        self.views: list[View[Any]] = []
        self._named: dict[str, list[View[Any]]] = {}
        self.build()
        self._others = [self.add_table(each) for each in self._specs if each not in self._named]

    @property
    def is_restless(self) -> bool:
        return any(each.is_restless for each in self.views)

    @property
    def tables(self) -> list[Table]:
        """As they are listed on screen."""
        return [each.table for each in self.views if isinstance(each, TablePanel) and each.table]

    def build(self) -> None:
        """Adds the panels that `tiling` places."""

    def add(self, view: Panel, name: str = "", spoken: str = "") -> Panel:
        """`name` is the registry's, and `spoken` is for screen readers where that has none."""
        view.setAccessibleName(spoken or self._specs[name].title)
        view.wants_refresh.connect(self.host.refresh)
        view.narrowed.connect(self.open_link)
        self.views.append(view)
        self._named.setdefault(name, []).append(view)
        if isinstance(view, TablePanel):
            view.list.opened.connect(partial(self.open_row, view))
        return view

    def add_table(self, name: str, kind: type[TablePanel] = TablePanel) -> TablePanel:
        return self.add(kind(self, self._specs[name].tables[0], is_wall=self.host.is_wall), name)

    def open_link(self, link: Narrowing) -> None:
        self.host.narrow(link)

    def open_row(self, panel: TablePanel) -> None:
        table, key = panel.table, panel.list.selected
        if table and key in table.keys and (narrow := table.row(key).get("narrow")):
            panel.list.selected = None
            self.host.narrow(narrow)

    def keep_only(self, names: Collection[str] | None) -> None:
        for name, views in self._named.items():
            if name and names is not None and name not in names:
                self.views = [each for each in self.views if each not in views]
                for view in views:
                    view.hide()

    def narrowing(self) -> list[str]:
        """How its lists have been narrowed down, in words."""
        return []

    @contextmanager
    def without_controls(self) -> Iterator[None]:
        """For a picture, on which nothing can be pressed."""
        focus, kinds = self.window().focusWidget(), (QAbstractButton, QLineEdit)
        strips = [each.tools for each in self.views if isinstance(each, TablePanel)]
        controls = [*strips, *(each for each in self.findChildren(QWidget) if isinstance(each, kinds))]
        hidden = [each for each in controls if each.isVisible()]
        for each in hidden:
            each.hide()
        try:
            yield
        finally:
            for each in hidden:
                each.show()
            if focus:
                focus.setFocus()

    def is_marked(self, snapshot: Snapshot) -> bool:
        """Whether its figures are stale or in doubt, and so are faded."""
        return False

    def present(self, wording: Wording, style: Style) -> None:
        faded, is_marked = replace(style, theme=style.theme.faded()), self.is_marked(wording.snapshot)
        for view in sorted(self.views, key=lambda each: isinstance(each, Placeholder)):
            is_stale = is_marked or view.part in wording.snapshot.status.stale_parts
            view.attend(wording, faded if is_stale else style)
        box = Box(0, 0, self.width() / style.scale, self.height() / style.scale)
        others = column(*((1, each) for each in self._others))
        own = box.inset(right=0 if others.is_empty else box.width / 4)
        tiles = dict(row((3, self.tiling(own)), (1, others)).tiles(box))
        for view, tile in tiles.items():
            view.setGeometry(tile.scaled(style.scale).toRect())
        for view in self.views:
            view.setVisible(view in tiles)

    def tiling(self, box: Box) -> Split:
        return row()


class FiguresPage(Page):
    """Its panels give way to a placeholder while there are no figures."""

    def __init__(self, parent: QWidget, host: Host, name: str) -> None:
        super().__init__(parent, host, name)
        self.placeholder = self.add(Placeholder(self, self.vacancy), spoken=_("No figures yet"))

    def is_marked(self, snapshot: Snapshot) -> bool:
        return snapshot.status.is_marked

    def vacancy(self, wording: Wording) -> Vacancy | None:
        """What to say in place of its panels, though there are figures."""
        if all(each.is_empty for each in self.views if each is not self.placeholder):
            return nothing_to_show(_("This source has no figures for the panels of this page."))
        return None

    def tiling(self, box: Box) -> Split:
        return row((1, self.placeholder), (1, self.panels(box)))

    def panels(self, box: Box) -> Split:
        return row()
