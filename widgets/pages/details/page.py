"""What the pages of details have in common."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from indicators.details.answers import Result
from indicators.language import _
from indicators.snapshot.snapshot import Snapshot
from widgets.content.detail_grids import grids_of
from widgets.content.detail_wording import is_marked
from widgets.content.grids import Grid
from widgets.content.wording import Wording
from widgets.kit.canvas import Box, Style
from widgets.kit.page import Host, Page
from widgets.kit.tiling import GAP, Split, column, row
from widgets.kit.view import View
from widgets.pages.details.panels import AgeLine, GridPanel
from widgets.pages.tiles import TilesPanel
from widgets.shell.notices import Placeholder, loading


class _Waiting(Placeholder):
    page = ""

    def describe(self, snapshot: Snapshot, wording: Wording) -> tuple[str, str, float | None] | None:
        answer = snapshot.details.get(self.page)
        if snapshot.figures is None or (answer and answer.result):
            return super().describe(snapshot, wording)
        if answer and answer.problem:
            return (
                _("Nothing to show here"),
                f"{answer.problem}\n\n" + _("The other pages are not affected."),
                None,
            )
        return loading()


class _NoRows(_Waiting):
    def describe(self, snapshot: Snapshot, wording: Wording) -> tuple[str, str, float | None] | None:
        if (answer := snapshot.details.get(self.page)) and answer.is_reading:
            return loading()
        return _("Nothing to list"), _("There are no rows for this period and filter."), None


class DetailPage(Page):
    name = ""

    def __init__(self, parent: QWidget, host: Host) -> None:
        super().__init__(parent, host)
        self.age = self.add(AgeLine(self, self.name, host), _("Age of these figures"))
        self.placeholder = self.add(_Waiting(self, self._has_panels), _("No figures yet"))
        self.no_rows = self.add(_NoRows(self, self._has_panels), _("Nothing to list"))
        self.placeholder.page = self.no_rows.page = self.name
        self.grids: dict[str, Grid] = {}
        self._basis: tuple[Result | None, bool] = (None, False)

    def add_grid(self, key: str, spoken: str) -> GridPanel:
        return self.add(
            GridPanel(self, spoken, partial(self._grid, key), is_wall=self.host.is_wall), spoken, key
        )

    def make_grids(self, result: Result, wording: Wording) -> dict[str, Grid]:
        return grids_of(result, wording)

    def present(self, snapshot: Snapshot, wording: Wording, style: Style) -> None:
        answer = snapshot.details.get(self.name) if snapshot.figures else None
        result = answer.result if answer else None
        if result is not self._basis[0] or snapshot.is_masked != self._basis[1]:
            self._basis = (result, snapshot.is_masked)
            self.grids = self.make_grids(result, wording) if result else {}
        super().present(
            snapshot,
            wording,
            replace(style, theme=style.theme.faded()) if answer and is_marked(answer, snapshot) else style,
        )

    def tiling(self, box: Box) -> Split:
        top = self.age.wanted_height
        body = box.inset(top=top + GAP)
        return column((top, self.age), (body.height, row((1, self.placeholder), (1, self.panels(body)))))

    def panels(self, box: Box) -> Split:
        raise NotImplementedError

    def under_tiles(self, box: Box, tiles: TilesPanel, body: Split) -> Split:
        """Tiles keep their height when the lists below them are empty."""
        top = tiles.wanted_height(box.width)
        lacks_rows = body.is_empty and not tiles.is_empty and len(self._panels) > 1
        return column((top, tiles), (box.height - top - GAP, self.no_rows if lacks_rows else body))

    @property
    def _panels(self) -> list[View[Any]]:
        return [each for each in self.views if each not in (self.placeholder, self.no_rows, self.age)]

    def _grid(self, key: str) -> Grid | None:
        return self.grids.get(key)

    def _has_panels(self) -> bool:
        return not all(each.is_empty for each in self._panels)
