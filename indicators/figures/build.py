"""Turns a day and its history into figures, redoing only what has changed."""

from dataclasses import replace

from indicators.figures.breakdowns import Panels
from indicators.figures.campaign import campaign_hours, campaign_progress
from indicators.figures.cut import Cut
from indicators.figures.figures import Figures
from indicators.figures.history import FromHistory, History, HistoryBuilder
from indicators.figures.projection import Projection
from indicators.figures.pulse import pulse
from indicators.figures.ranking import Ranker
from indicators.figures.roster import Roster
from indicators.figures.targets import progress
from indicators.ledger.catalog import Catalog
from indicators.ledger.daybook import DayBook
from indicators.ledger.folding import join
from indicators.model.business import Business
from indicators.model.calendar import MINUTES, ONE_DAY
from indicators.model.contract import CHANNEL, STORE
from indicators.model.dimensions import Dimensions
from indicators.model.query import Query
from indicators.snapshot.snapshot import Status

# Sums follow every message. What leans on history is costlier, and moves slowly anyway.
REJUDGE_MILLISECONDS = 3000


class FigureBuilder:
    def __init__(self, catalog: Catalog, business: Business) -> None:
        self._catalog, self._business, self._history_builder = catalog, business, HistoryBuilder(business)
        self._roster: Roster | None = None
        self._from_history: FromHistory | None = None
        self._from_history_basis: object = None
        self._judged_indicator_days: object = None
        self._judged_past: object = None
        self._judged_at = 0
        self._figures: Figures | None = None
        self._figures_basis: object = None

    def figures(
        self, book: DayBook, history: History, dimensions: Dimensions, query: Query, status: Status
    ) -> Figures:
        if not (self._roster and self._roster.is_current(self._catalog, dimensions, book.day, query.scope)):
            self._roster = Roster(self._catalog, dimensions, book.day, query.scope)
        roster, calendar = self._roster, self._business.calendar
        cut = Cut.of(book, roster, calendar)
        past = [(each.indicator_days, each.is_closed(calendar, dimensions)) for each in history.values()]
        late = [each.channel for each in status.delays if each.is_overdue]
        basis = (
            roster,
            query,
            book.route,
            cut,
            list(book.indicator_days),
            late,
            status.state,
            status.is_marked,
            status.is_loading_history,
        )
        pause = REJUDGE_MILLISECONDS * (2 if status.is_loading_history else 1)
        is_due = abs(status.now - self._judged_at) >= pause and not status.is_catching_up
        if (
            self._from_history is None
            or basis != self._from_history_basis
            or (past != self._judged_past and (is_due or not status.is_loading_history))
            or (book.indicator_days != self._judged_indicator_days and is_due)
        ):
            self._from_history = self._history_builder.look_back(book, history, cut, roster, query, status)
            self._from_history_basis, self._judged_at = basis, status.now
            self._judged_indicator_days, self._judged_past = book.indicator_days, past
        figures_basis = (self._from_history, book.indicator_days, book.read_at // 60_000)
        if self._figures is None or figures_basis != self._figures_basis:
            self._figures = self._assemble(
                book, cut, roster, self._from_history, query, projects=not status.is_marked
            )
            self._figures_basis = figures_basis
        return self._figures

    def _assemble(
        self,
        book: DayBook,
        cut: Cut,
        roster: Roster,
        from_history: FromHistory,
        query: Query,
        *,
        projects: bool,
    ) -> Figures:
        business, outlook, settled = self._business, from_history.outlook, cut.settled(roster)
        today = Panels(book, roster, business)
        headline = today.headline()
        amount = headline.amount if headline else None
        change = from_history.comparison.change if from_history.comparison else None
        baseline = change.baseline if change else None
        past = from_history.panels.get(baseline.day) if baseline else None
        by_store, measured = today.by_store(), today.measured(query.measure)
        figures = Figures(
            day=book.day,
            is_campaign=False,
            is_provisional=settled < MINUTES,
            headline=headline,
            changes=from_history.changes,
            change=change,
            target=progress(
                from_history.targets.of(book.day, roster.scope),
                amount,
                outlook.share_done() if outlook else None,
            ),
            projection=_at_least(outlook.projection, amount)
            if projects and outlook and outlook.projection and amount
            else None,
            shaped_by=outlook.days if outlook else (),
            pulse=pulse(book, past.book if past else None, settled, roster, business),
            campaign=campaign_progress(amount, from_history, roster, business, is_over=cut.is_whole_day),
            yesterday=from_history.past_days.get(book.day - ONE_DAY),
            channels=today.channels(amount or 0),
            stores=Ranker(by_store, by_store, roster, business, cut, from_history, measured).stores(
                amount or 0
            )
            if by_store and not from_history.campaign
            else None,
            hours=today.hours(amount or 0, cut, baseline, past),
            members=today.members(),
            measured=measured,
            measured_before=past.measured(query.measure) if past else None,
            region_choices=roster.dimensions.regions
            if by_store or any(book.indicator_days_with(STORE))
            else (),
            channel_choices=tuple(roster.channels) if any(book.indicator_days_with(CHANNEL)) else (),
        )
        return (
            self._whole_campaign(figures, today, cut, roster, from_history)
            if from_history.campaign
            else figures
        )

    def _whole_campaign(
        self, day: Figures, today: Panels, cut: Cut, roster: Roster, from_history: FromHistory
    ) -> Figures:
        """Until every earlier day is known there is no total: a part would pass for the whole."""
        business, campaign, book = self._business, day.campaign, today.book
        assert campaign is not None
        if campaign.day_number > 1:
            is_known = from_history.earlier is not None and campaign.amount is not None
            book = (
                join(from_history.earlier, book)
                if from_history.earlier and is_known
                else replace(book, indicator_days={}, beats={})
            )
        panels = Panels(book, roster, business)
        headline, by_store = panels.headline(), panels.by_store()
        measured = panels.measured(day.measured.chosen.name if day.measured.chosen else None)
        total, projection = headline.amount if headline else 0, None
        if day.projection and day.headline and headline and campaign.day_number == campaign.length:
            before, close = total - day.headline.amount, day.projection
            projection = Projection(close.low + before, close.mid + before, close.high + before)
        return replace(
            day,
            is_campaign=True,
            is_provisional=day.is_provisional or not campaign.is_complete,
            headline=headline,
            target=campaign.target,
            projection=projection,
            channels=panels.channels(total),
            stores=(
                Ranker(by_store, today.by_store(), roster, business, cut, from_history, measured).stores(
                    total
                )
                if by_store
                else None
            ),
            hours=day.hours and campaign_hours(day.hours, total, from_history, roster, business),
            members=panels.members(),
            measured=measured,
        )


def _at_least(projection: Projection, amount: int) -> Projection:
    """The projection is a few seconds older than the total."""
    return Projection(max(projection.low, amount), max(projection.mid, amount), max(projection.high, amount))
