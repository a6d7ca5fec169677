"""The Pace page: how the period has run, and where it is heading."""

from PySide6.QtWidgets import QWidget

from widgets import tiles
from widgets.canvas import Box
from widgets.overview.hours import HoursPanel
from widgets.pace.charts import PulsePanel, RunningTotalPanel
from widgets.pace.lists import ComparisonsPanel, DaysPanel, TargetPanel
from widgets.page import FiguresPage, Host
from widgets.tiling import GAP, Split, column, row


class PacePage(FiguresPage):
    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent, host)
        self.tiles, self.running, self.pulse = (
            tiles.TilesPanel(self),
            RunningTotalPanel(self),
            PulsePanel(self),
        )
        self.hours, self.target = HoursPanel(self), TargetPanel(self)
        self.comparisons, self.days = ComparisonsPanel(self), DaysPanel(self)
        self.views += [
            self.tiles,
            self.running,
            self.pulse,
            self.hours,
            self.target,
            self.comparisons,
            self.days,
        ]

    def panels(self, box: Box) -> Split:
        if self.pulse.content:
            self.hours.content = None
        if self.days.content:
            self.comparisons.content = None
        below = box.height - tiles.HEIGHT - GAP
        rest = max(below - self.target.wanted_height - GAP, 1)
        charts = column((56, self.running), (44, self.pulse), (44, self.hours))
        lists = column((self.target.wanted_height, self.target), (rest, self.comparisons), (rest, self.days))
        return column((tiles.HEIGHT, self.tiles), (below, row((66, charts), (34, lists))))
