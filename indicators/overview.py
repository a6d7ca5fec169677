"""Turns a day and its history into figures, redoing only what has changed."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from indicators.anomalies import Verdict, judge
from indicators.business import Baseline, Business
from indicators.calendar import ONE_DAY
from indicators.catalog import Catalog
from indicators.comparison import Comparison, compare
from indicators.contract import CHANNEL, STORE
from indicators.cut import Cut
from indicators.daybook import DayBook
from indicators.dimensions import Dimensions, Scope
from indicators.figures import CampaignProgress, Change, Figures, Headline, PastDay, TargetProgress
from indicators.panels import Panels
from indicators.ranking import rank_stores
from indicators.roster import Roster

# Sums follow every message. What leans on history is costlier, and moves slowly anyway.
REJUDGE_MILLISECONDS = 3000

History = Mapping[date, DayBook]


@dataclass(frozen=True)
class _Context:
    """Everything that is worked out from history."""

    baseline: Baseline | None
    baseline_panels: Panels | None
    comparison: Comparison | None
    verdict: Verdict
    past_days: Mapping[date, PastDay]


class Overview:
    def __init__(self, catalog: Catalog, business: Business) -> None:
        self._catalog, self._business = catalog, business
        self._roster: Roster | None = None
        self._context: _Context | None = None
        self._context_basis: object = None
        self._context_sheets: object = None
        self._judged_at = 0
        self._figures: Figures | None = None
        self._figures_basis: object = None

    def figures(
        self, book: DayBook, history: History, dimensions: Dimensions, scope: Scope, now: int
    ) -> Figures:
        if not (self._roster and self._roster.is_current(self._catalog, dimensions, book.day, scope)):
            self._roster = Roster(self._catalog, dimensions, book.day, scope)
        roster, calendar = self._roster, self._business.calendar
        cut = Cut.of(book, roster, calendar)
        past = [(each.sheets, each.is_closed(calendar, dimensions)) for each in history.values()]
        basis = (roster, book.route, cut, past, list(book.sheets))
        is_due = book.sheets != self._context_sheets and abs(now - self._judged_at) >= REJUDGE_MILLISECONDS
        if self._context is None or basis != self._context_basis or is_due:
            self._context = self._read_history(book, history, cut, roster)
            self._context_basis, self._context_sheets, self._judged_at = basis, book.sheets, now
        figures_basis = (self._judged_at, basis, book.sheets, book.read_at // 60_000)
        if self._figures is None or figures_basis != self._figures_basis:
            self._figures, self._figures_basis = (
                self._assemble(book, cut, roster, self._context),
                figures_basis,
            )
        return self._figures

    def _read_history(self, book: DayBook, history: History, cut: Cut, roster: Roster) -> _Context:
        business = self._business
        filled = {day: past for day, past in history.items() if past.sheets}
        baseline = next((each for each in business.baselines(book.day) if each.day in filled), None)
        weeks = [filled[day] for day in business.usual_days(book.day) if day in filled]
        campaign = business.campaign_on(book.day)
        past_days = {}
        for day in {book.day - ONE_DAY, *(campaign.days_before(book.day) if campaign else ())} & set(filled):
            if headline := Panels(filled[day], roster, business).headline():
                past_days[day] = PastDay(
                    headline.amount, filled[day].is_closed(business.calendar, roster.dimensions)
                )
        net = business.headline == "net"
        return _Context(
            baseline,
            Panels(filled[baseline.day], roster, business) if baseline else None,
            compare(book, filled[baseline.day], baseline, cut, roster, net) if baseline else None,
            judge(book, weeks, cut, roster, business.calendar),
            past_days,
        )

    def _assemble(self, book: DayBook, cut: Cut, roster: Roster, context: _Context) -> Figures:
        panels = Panels(book, roster, self._business)
        headline, comparison = panels.headline(), context.comparison
        total = headline.amount if headline else 0
        by_store = next(panels.rollups(STORE), None)
        return Figures(
            day=book.day,
            headline=headline,
            change=Change(comparison.baseline, comparison.change, comparison.is_whole_day)
            if comparison
            else None,
            target=_target(roster, headline, comparison),
            campaign=self._campaign(book.day, headline, context.past_days),
            yesterday=context.past_days.get(book.day - ONE_DAY),
            channels=panels.channels(total),
            stores=rank_stores(by_store, roster, context.verdict, comparison, panels.net, total)
            if by_store
            else None,
            hours=panels.hours(total, cut, context.baseline, context.baseline_panels),
            members=panels.members(),
            region_choices=roster.dimensions.regions if any(book.sheets_with(STORE)) else (),
            channel_choices=tuple(roster.channels) if any(book.sheets_with(CHANNEL)) else (),
        )

    def _campaign(
        self, day: date, headline: Headline | None, past_days: Mapping[date, PastDay]
    ) -> CampaignProgress | None:
        campaign = self._business.campaign_on(day)
        if campaign is None:
            return None
        earlier = campaign.days_before(day)
        known = [past_days[each] for each in earlier if each in past_days]
        amount = None
        if headline and len(known) == len(earlier):
            amount = headline.amount + sum(each.amount for each in known)
        is_complete = all(each.is_closed for each in known)
        return CampaignProgress(campaign.name, len(earlier) + 1, campaign.length, amount, is_complete)


def _target(
    roster: Roster, headline: Headline | None, comparison: Comparison | None
) -> TargetProgress | None:
    target = roster.dimensions.day_targets.get((roster.day, roster.scope))
    if not target or not headline:
        return None
    due = comparison.share_of_day_done if comparison and not comparison.is_whole_day else None
    return TargetProgress(target, headline.amount / target, due)
