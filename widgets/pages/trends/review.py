"""The review, for the morning after: four sheets of paper. A window shows the first."""

from indicators.language import _
from widgets.kit.canvas import Box
from widgets.kit.tiling import Split, column, row
from widgets.pages.overview.hours import HoursPanel
from widgets.pages.pace.charts import RunningTotalPanel
from widgets.pages.pace.comparisons import ComparisonsPanel
from widgets.pages.trends.page import TrendsPage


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
        tiles, rest = self.tiles.wanted_height(box.width), box.height - self.tiles.wanted_height(box.width)
        charts = (self.hours, self.weeks if self.running.is_empty else self.running)
        short = [(each.wanted_height, each) for each in (self.events, self.incidents) if not each.is_empty]
        troubles = max(box.height - sum(height for height, _each in short), box.height / 2) / 2
        found = {
            _("Result"): column(
                (tiles, self.tiles),
                *((rest * 0.36, each) for each in charts),
                (rest * 0.28, self.comparisons),
            ),
            _("Why"): column((32, self.why), (30, self.places), (38, self.parts)),
            _("Winners and losers"): column((1, self.winners), (1, self.losers)),
            _("Incidents"): column(*short, (troubles, self.flagged), (troubles, self.slipping)),
        }
        return {title: each for title, each in found.items() if not each.is_empty}

    def panels(self, box: Box) -> Split:
        if box.width > box.height:
            return super().panels(box)
        return [*self.sheets(box).values(), row()][self.sheet]
