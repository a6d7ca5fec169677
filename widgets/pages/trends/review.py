"""The review, for the morning after: four sheets of paper. A window shows the first."""

from collections.abc import Sequence

from indicators.language import _
from widgets.kit.canvas import Box
from widgets.kit.table_panel import TablePanel
from widgets.kit.tiling import Fixed, Split, column, row
from widgets.pages.overview.hours import HoursPanel
from widgets.pages.pace.charts import RunningTotalPanel
from widgets.pages.pace.comparisons import ComparisonsPanel
from widgets.pages.trends.page import TrendsPage
from widgets.pages.trends.why import WhyPanel

_LEAST_HEIGHT = 280


class ReviewPage(TrendsPage):
    sheet = 0

    def build(self) -> None:
        super().build()
        self.hours, self.running = (self.add(each(self), "hours") for each in (HoursPanel, RunningTotalPanel))
        self.comparisons = self.add(ComparisonsPanel(self), "tiles")
        self.events, self.winners, self.losers, self.incidents, self.flagged = map(
            self.add_table, ("events", "winners", "losers", "incidents", "flagged")
        )

    def sheets(self, box: Box) -> dict[str, Split]:
        """By their titles. One with nothing on it is left out."""
        charts = (self.hours, self.weeks if self.running.is_empty else self.running)

        def fitted(first: Sequence[TablePanel | WhyPanel], last: TablePanel) -> Split:
            """Each takes what it needs, up to its share, and the last has the rest."""
            shown = [each for each in first if not each.is_empty]
            share = box.height / (len(shown) + 1)
            heights = (Fixed(min(max(each.wanted_height(box.width), _LEAST_HEIGHT), share)) for each in shown)
            return column(*zip(heights, shown, strict=True), (1, last))

        found = {
            _("Result"): column(self.tiles, *((36, each) for each in charts), (28, self.comparisons)),
            _("Why"): fitted((self.why, self.places), self.parts),
            _("Winners and losers"): column((1, self.winners), (1, self.losers)),
            _("Incidents"): fitted((self.events, self.incidents, self.flagged), self.slipping),
        }
        return {title: each for title, each in found.items() if not each.is_empty}

    def panels(self, box: Box) -> Split:
        if box.width > box.height:
            return super().panels(box)
        return [*self.sheets(box).values(), row()][self.sheet]
