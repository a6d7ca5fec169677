"""Any measures, by any dimensions, across another."""

from PySide6.QtGui import QGuiApplication, QKeySequence, QShortcut

from indicators.figures.pivot import Pivot
from indicators.language import _
from indicators.model.query import Narrowing, Query
from indicators.snapshot.caveats import are_whole_days
from indicators.snapshot.snapshot import Snapshot
from widgets.content.detail_wording import is_marked
from widgets.content.explore_wording import ExploreWording
from widgets.content.tables.cells import as_tab_separated
from widgets.content.tables.registry import tables_of
from widgets.content.wording import Wording
from widgets.kit.canvas import Box
from widgets.kit.notices import Vacancy, loading, nothing_to_show
from widgets.kit.page import FiguresPage
from widgets.kit.tiling import Split, column, row
from widgets.pages.details.age_line import AgeLine
from widgets.pages.explore.chart import TimeChart
from widgets.pages.explore.choices import Choices, Questions
from widgets.pages.explore.grid import GridPanel


class _ProductsAge(AgeLine):
    """The header gives the age of everything else."""

    def describe(self, wording: Wording) -> tuple[str, bool] | None:
        answer = wording.snapshot.itemised("explore")
        is_plain = not answer or (
            are_whole_days(answer, wording.snapshot) and not is_marked(answer, wording.snapshot)
        )
        return None if is_plain else super().describe(wording)


class ExplorePage(FiguresPage):
    def build(self) -> None:
        self.choices, self.questions = Choices(self, self.host), Questions(self, self.host)
        for strip, spoken in ((self.choices, _("What to show")), (self.questions, _("Start from"))):
            # A wall, and a picture, have no controls.
            self.add(
                strip, spoken=spoken
            ) if self.host.controls.views and not self.host.is_wall else strip.hide()
        self.age = self.add(_ProductsAge(self, self.name, self.host), spoken=_("Age of these figures"))
        self.grid = self.add(GridPanel(self, self.host), "table")
        self.lines = self.add(TimeChart(self), "table")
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

    def vacancy(self, wording: Wording) -> Vacancy | None:
        answer, pivot = wording.snapshot.details.get(self.name), wording.snapshot.detail(Pivot)
        reason = ExploreWording(pivot, wording).why_empty() if pivot else answer and answer.problem
        if reason and not (pivot and wording.snapshot.status.is_loading_history):
            return nothing_to_show(reason)
        return loading() if reason or not pivot else None

    def tiling(self, box: Box) -> Split:
        body = row((1, self.placeholder), (1, self.grid), (1, self.lines))
        return column(self.choices, self.age, (1, body), self.questions)
