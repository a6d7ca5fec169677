"""Any measures, by any dimensions, across another."""

from dataclasses import replace

from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut

from indicators.figures.pivot import Pivot
from indicators.language import _
from indicators.model.query import Layout, Narrowing, Query
from indicators.snapshot.caveats import are_whole_days
from indicators.snapshot.snapshot import Snapshot
from widgets.content.detail_wording import is_marked
from widgets.content.explore_wording import ExploreWording
from widgets.content.tables.cells import as_tab_separated
from widgets.content.tables.registry import tables_of
from widgets.content.wording import Wording
from widgets.kit.canvas import Box
from widgets.kit.notices import Placeholder, loading
from widgets.kit.page import Page
from widgets.kit.tiling import GAP, Split, column, row
from widgets.pages.details.age_line import AgeLine
from widgets.pages.explore.chart import BarsPanel, TimeChart
from widgets.pages.explore.choices import Choices, Questions
from widgets.pages.explore.grid import GridPanel


class _Waiting(Placeholder):
    def describe(self, snapshot: Snapshot, wording: Wording) -> tuple[str, str, float | None] | None:
        answer, pivot = snapshot.details.get("explore"), snapshot.detail(Pivot)
        if snapshot.figures is None:
            return super().describe(snapshot, wording)
        reason = ExploreWording(pivot, wording).why_empty() if pivot else answer and answer.problem
        if reason:
            return _("Nothing to show here"), reason, None
        return None if pivot else loading()


class _ProductsAge(AgeLine):
    """The header gives the age of everything else."""

    def describe(self, snapshot: Snapshot, wording: Wording) -> tuple[str, bool] | None:
        answer = snapshot.itemised("explore")
        is_plain = not answer or (are_whole_days(answer, snapshot) and not is_marked(answer, snapshot))
        return None if is_plain else super().describe(snapshot, wording)


class ExplorePage(Page):
    def build(self) -> None:
        is_wall = self.host.is_wall
        self.choices, self.questions = Choices(self, self.host), Questions(self, self.host)
        for strip, spoken in ((self.choices, _("What to show")), (self.questions, _("Start from"))):
            # A wall, and a picture, have no controls.
            self.add(strip, spoken=spoken) if self.host.controls.views and not is_wall else strip.hide()
        self.age = self.add(_ProductsAge(self, self.name, self.host), spoken=_("Age of these figures"))
        self.grid = self.add(
            GridPanel(self, self._arrange, is_wall=is_wall or not self.host.controls.views), "table"
        )
        self.lines, self.bars = (self.add(each, "table") for each in (TimeChart(self), BarsPanel(self)))
        self.placeholder = self.add(_Waiting(self, lambda: False), spoken=_("No figures yet"))
        QShortcut(QKeySequence(QKeySequence.StandardKey.Copy), self, self.copy)

    def open_link(self, link: Narrowing) -> None:
        """Trends has the figure as its headline, and says why it changed."""
        self.host.narrow(link)
        if isinstance(link, Query) and not link.layout.times:
            self.host.open_page("store" if link.scope.store else "trends")

    def copy(self) -> None:
        for table in tables_of(self.host.latest(), self.name):
            QGuiApplication.clipboard().setText(as_tab_separated(table))
            self.host.tell(_("Copied. Paste it into a spreadsheet."))

    def is_marked(self, snapshot: Snapshot) -> bool:
        answer = snapshot.itemised(self.name)
        return snapshot.status.is_marked or (answer is not None and is_marked(answer, snapshot))

    def tiling(self, box: Box) -> Split:
        top = [(self.choices.wanted_height(box.width), self.choices)] if self.choices.content else []
        bottom = [(self.questions.wanted_height(box.width), self.questions)] if self.questions.content else []
        age = [(self.age.wanted_height, self.age)] if self.age.content else []
        rest = box.height - sum(height + GAP for height, _view in (*top, *age, *bottom))
        body = row(*((1, each) for each in (self.placeholder, self.grid, self.lines, self.bars)))
        return column(*top, *age, (rest, body), *bottom)

    def _arrange(self, layout: Layout) -> None:
        """Sorting is no step for Back to undo."""
        self.host.controls.set_query(replace(self.host.latest().query, layout=layout))
        self.host.refresh()
