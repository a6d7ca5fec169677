"""What a window or a report is run on, whichever command made it."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from pathlib import Path

from app.host.notes import note
from datasource.details.loader import DetailLoader
from datasource.details.product_days import ProductDays
from datasource.details.reading import DetailSource
from datasource.feed.board import Board
from datasource.local.preferences import Preferences
from datasource.local.records import LocalRecords
from datasource.problem import Problem
from indicators.details.answers import BRAND_PAGES, DETAIL_PAGES
from indicators.language import _
from indicators.model.query import Query
from indicators.snapshot.snapshot import Snapshot
from themes.appearance import Appearance
from widgets.content.plan import WallPlan


@dataclass
class Session:
    board: Board
    # Marks figures that are not real, or not now.
    label: str = ""
    demo_actions: Mapping[str, Callable[[], None]] = field(default_factory=dict)
    # The days that order files have. None for a live source.
    file_days: Sequence[date] | None = None
    # What a window on several days of files opens on, unless it was asked for something else.
    whole_range: Query | None = None
    # Where this user's filters, watch list and notes are kept.
    records: Path | None = None
    # Files that no export may replace.
    inputs: Sequence[Path] = ()
    # Only a desk that someone sits at recalls its filters and keeps track of what it has shown.
    is_attended: bool = False
    appearance: Appearance = field(default_factory=Appearance)
    plans: tuple[WallPlan, ...] = (WallPlan(),)
    metrics_host: str = "127.0.0.1"
    # Makes it again from the settings as they now are.
    reopen: Callable[[], "Session"] | None = None
    settings_text: str = field(default="", repr=False)
    # The settings file has changed since that text.
    is_behind: bool = False
    # About the settings, shown with the feed's own problems.
    notice: str = ""
    details: DetailSource | None = None
    # Why each page that it does not have is missing.
    lacking: Mapping[str, str] = field(default_factory=dict)
    # The page that each window has open.
    _open_pages: dict[object, str] = field(default_factory=dict, init=False)

    @property
    def is_file(self) -> bool:
        return self.file_days is not None

    @cached_property
    def desk(self) -> Preferences:
        try:
            records = LocalRecords(self.records)
        except Problem as problem:
            # A read-only home must not keep a board from starting. Whatever would be lost is then refused.
            note(str(problem))
            return Preferences(
                self.board.feed, LocalRecords(None), shares_notes=not self.is_file, fault=problem
            )
        if records.set_aside:
            note(
                _(
                    "The watch list and notes were damaged, and were set aside as {path}.",
                    path=records.set_aside,
                )
            )
        return Preferences(self.board.feed, records, shares_notes=not self.is_file)

    @cached_property
    def detail_loader(self) -> DetailLoader:
        loader = DetailLoader(self.board, self.details)
        self.board.gatherer.products = ProductDays(loader, self.board.feed)
        return loader

    def check_page(self, page: str | None) -> None:
        if page and page in self.lacking:
            raise Problem(self.lacking[page])

    def show_page(self, window: object, page: str) -> None:
        """The costlier reading is done only for pages that are open."""
        self._open_pages[window] = page
        self.board.reports_sources = "sources" in self._open_pages.values()
        self.board.gatherer.shows_trends = not set(BRAND_PAGES).isdisjoint(self._open_pages.values())
        self.board.gatherer.is_exploring = "explore" in self._open_pages.values()

    def refuse_settings(self, why: Problem) -> None:
        self.notice = _("The changed settings were refused, and the old ones kept. {why}", why=why)

    def guard_inputs(self, output: Path) -> None:
        if output.resolve() in [each.resolve() for each in self.inputs]:
            raise Problem(_("Writing {output} would overwrite an input file.", output=output))

    def as_shown(self, snapshot: Snapshot) -> Snapshot:
        return snapshot.for_visitors() if self.appearance.visitor else snapshot

    def snapshot(self) -> Snapshot:
        """The board's figures, with what this user keeps and has open beside them."""
        # The board needs these for a filter by product, and for this user's own days off.
        loader, preferences = self.detail_loader, self.desk
        sales = self.board.refresh()
        details = loader.answers(sales, self._pages_with_details())
        desk = preferences.state(sales, is_attended=self.is_attended)
        is_waiting = self.desk.awaits_notes or any(each.is_reading for each in details.values())
        problems = (*sales.status.problems, *filter(None, [self.desk.problem, self.notice]))
        status = replace(
            sales.status, problems=problems, is_settled=sales.status.is_settled and not is_waiting
        )
        return replace(sales, status=status, desk=desk, details=details)

    def _pages_with_details(self) -> list[str]:
        has_brands = "products" not in self.lacking and self.details is not None
        return [
            each
            for each in (*DETAIL_PAGES, "explore", *(BRAND_PAGES if has_brands else ()))
            if each in self._open_pages.values()
        ]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with closing(self.desk), closing(self.detail_loader):
            async with self.board.feed.running():
                yield
