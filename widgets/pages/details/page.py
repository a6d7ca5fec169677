"""What the pages of details have in common."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from indicators.language import _
from indicators.snapshot.snapshot import Snapshot
from widgets.content.detail_wording import is_marked
from widgets.content.wording import Wording
from widgets.kit.canvas import Box
from widgets.kit.notices import Placeholder, loading
from widgets.kit.page import Page
from widgets.kit.table_panel import TablePanel
from widgets.kit.tiling import GAP, Split, column, row
from widgets.pages.details.age_line import AgeLine
from widgets.pages.tiles import TilesPanel


class _Waiting(Placeholder):
    def __init__(self, parent: QWidget, has_panels: Callable[[], bool], page: str) -> None:
        super().__init__(parent, has_panels)
        self._page = page

    def describe(self, snapshot: Snapshot, wording: Wording) -> tuple[str, str, float | None] | None:
        answer = snapshot.details.get(self._page)
        if snapshot.figures is None or (answer and answer.result and self._has_panels()):
            return super().describe(snapshot, wording)
        if answer and answer.problem and not answer.result:
            advice = f"{answer.problem}\n\n" + _("The other pages are not affected.")
            return _("Nothing to show here"), advice, None
        if answer is None or answer.is_reading:
            return loading()
        return _("Nothing to list"), _("There are no rows for this period and filter."), None


class DetailList(TablePanel):
    def basis(self, snapshot: Snapshot, wording: Wording) -> object:
        return bool(snapshot.figures), [each.result for each in snapshot.details.values()]


class DetailPage(Page):
    def build(self) -> None:
        self.age = self.add(AgeLine(self, self.name, self.host), spoken=_("Age of these figures"))
        self.placeholder = self.add(_Waiting(self, self._has_lists, self.name), spoken=_("No figures yet"))
        self.tiles: TilesPanel | None = None

    def add_lists(self, *names: str) -> list[TablePanel]:
        return [self.add_table(each, DetailList) for each in names]

    def is_marked(self, snapshot: Snapshot) -> bool:
        answer = snapshot.details.get(self.name)
        return answer is not None and is_marked(answer, snapshot)

    def tiling(self, box: Box) -> Split:
        top = self.age.wanted_height
        tiles = (
            [(self.tiles.wanted_height(box.width), self.tiles)] if self.tiles and self.tiles.content else []
        )
        body = box.inset(top=top + GAP + sum(height + GAP for height, _view in tiles))
        return column(
            (top, self.age), *tiles, (body.height, row((1, self.placeholder), (1, self.panels(body))))
        )

    def panels(self, box: Box) -> Split:
        raise NotImplementedError

    def _has_lists(self) -> bool:
        """A wall that has only the tiles needs none."""
        lists = [each for each in self.views if each not in (self.placeholder, self.age, self.tiles)]
        return not lists or not all(each.is_empty for each in lists)
