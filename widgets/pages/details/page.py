"""What the pages of details have in common."""

from indicators.language import _
from indicators.snapshot.snapshot import Snapshot
from widgets.content.detail_wording import is_marked
from widgets.content.wording import Wording
from widgets.kit.canvas import Box
from widgets.kit.notices import Vacancy, loading, nothing_to_show
from widgets.kit.page import FiguresPage
from widgets.kit.table_panel import TablePanel
from widgets.kit.tiling import Split, column
from widgets.pages.details.age_line import AgeLine
from widgets.pages.tiles import TilesPanel


class DetailList(TablePanel):
    def basis(self, wording: Wording) -> object:
        return bool(wording.figures), [each.result for each in wording.snapshot.details.values()]


class DetailPage(FiguresPage):
    def build(self) -> None:
        self.age = self.add(AgeLine(self, self.name, self.host), spoken=_("Age of these figures"))
        self.tiles: TilesPanel | None = None

    def add_lists(self, *names: str) -> list[TablePanel]:
        return [self.add_table(each, DetailList) for each in names]

    def is_marked(self, snapshot: Snapshot) -> bool:
        answer = snapshot.details.get(self.name)
        return answer is not None and is_marked(answer, snapshot)

    def vacancy(self, wording: Wording) -> Vacancy | None:
        """A wall that has only the tiles needs no lists."""
        answer = wording.snapshot.details.get(self.name)
        lists = [each for each in self.views if each not in (self.placeholder, self.age, self.tiles)]
        if answer and answer.result and not (lists and all(each.is_empty for each in lists)):
            return None
        if answer and answer.problem and not answer.result:
            return nothing_to_show(f"{answer.problem}\n\n" + _("The other pages are not affected."))
        if answer is None or answer.is_reading:
            return loading()
        return _("Nothing to list"), _("There are no rows for this period and filter."), None

    def tiling(self, box: Box) -> Split:
        return column(self.age, *filter(None, [self.tiles]), (1, super().tiling(box)))
