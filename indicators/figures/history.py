"""Everything that is worked out from history. It is costlier than the day's sums, and moves slowly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from indicators.anomalies.findings import Anomalies
from indicators.anomalies.judge import Case, Judge, unjudged
from indicators.figures.breakdowns import Panels
from indicators.figures.comparison import Change, Comparer, Comparison, Period
from indicators.figures.cut import Cut
from indicators.figures.figures import PastDay
from indicators.figures.outlook import Outlook, outlook
from indicators.figures.roster import Roster
from indicators.figures.store_detail import expected_amounts
from indicators.figures.targets import Targets
from indicators.ledger.catalog import Floats
from indicators.ledger.daybook import DayBook
from indicators.ledger.folding import fold
from indicators.model.business import Business, Campaign
from indicators.model.calendar import ONE_DAY
from indicators.model.query import Query
from indicators.snapshot.snapshot import Part, Status

History = Mapping[date, DayBook]

_DAYS_OF_VERDICTS = 3


@dataclass(frozen=True, eq=False)
class FromHistory:
    # The panels of each earlier day that has figures.
    panels: Mapping[date, Panels]
    past_days: Mapping[date, PastDay]
    # In a view of the whole campaign: that campaign, and the sum of its earlier days once all are known.
    campaign: Campaign | None
    earlier: DayBook | None
    change_on_paired_day: float | None
    changes: tuple[Change, ...]
    comparison: Comparison | None
    outlook: Outlook | None
    verdict: Anomalies
    expected: Floats
    targets: Targets


class HistoryBuilder:
    def __init__(self, business: Business) -> None:
        self._business, self._judge = business, Judge(business)
        self._verdicts: dict[date, Anomalies] = {}
        self._folds: dict[date, tuple[object, DayBook]] = {}
        self._panels: dict[date, Panels] = {}
        self._targets: tuple[Roster, Targets] | None = None

    def look_back(
        self, book: DayBook, history: History, cut: Cut, roster: Roster, query: Query, status: Status
    ) -> FromHistory:
        business = self._business
        filled = {day: past for day, past in history.items() if past.indicator_days and not book.is_fragment}
        panels = self._panels = {day: self._panels_of(past, roster) for day, past in filled.items()}
        own = business.campaign_on(book.day)
        campaign = own if query.is_campaign else None
        earlier = self._fold(campaign.days_before(book.day), filled) if campaign else None
        comparisons = self._compare(Period(book, earlier), filled, cut, roster, campaign)
        needed = [
            *business.usual_days(book.day),
            *business.trend_days(book.day),
            business.paired_day(book.day),
        ]
        # Judged on half its history, a store could be flagged and then cleared as the rest came in.
        is_waiting = status.is_loading_history and any(day and day not in history for day in needed)
        verdict = self._verdict(Case(book, filled, cut, roster), status, is_waiting=is_waiting)
        if not self._targets or self._targets[0] is not roster:
            self._targets = roster, Targets(roster)
        return FromHistory(
            panels,
            {
                day: PastDay(past.amount, filled[day].is_closed(business.calendar, roster.dimensions))
                for day in {book.day - ONE_DAY, *(own.days_before(book.day) if own else ())} & filled.keys()
                if (past := panels[day].headline())
            },
            campaign,
            earlier,
            self._compare(Period(book), filled, cut, roster, None)[0].change.ratio
            if campaign and campaign.paired_first_day
            else None,
            tuple(each.change for each in comparisons),
            _chosen(comparisons, query),
            outlook(book, filled, cut, roster, business) if not is_waiting else None,
            verdict,
            expected_amounts(verdict.expected, roster),
            self._targets[1],
        )

    def _panels_of(self, book: DayBook, roster: Roster) -> Panels:
        """A past day's sums are kept from one look back to the next."""
        kept = self._panels.get(book.day)
        if kept and kept.roster is roster and kept.book.indicator_days == book.indicator_days:
            kept.book = book
            return kept
        return Panels(book, roster, self._business)

    def _compare(
        self, ours: Period, filled: History, cut: Cut, roster: Roster, campaign: Campaign | None
    ) -> list[Comparison]:
        business, day = self._business, ours.book.day
        comparer = Comparer(ours, cut, roster, net=business.headline == "net")
        if campaign is None:
            return [
                comparer.compare(each, Period(filled[each.day]) if each.day in filled else None)
                for each in business.baselines(day)
            ]
        if campaign.paired_first_day is None:
            return []
        baseline, before = business.baselines(day)[0], campaign.days_before(day)
        earlier = self._fold(list(filter(None, map(business.paired_day, before))), filled)
        is_known = baseline.day in filled and (not before or (earlier and ours.earlier))
        return [comparer.compare(baseline, Period(filled[baseline.day], earlier) if is_known else None)]

    def _fold(self, days: Sequence[date], filled: History) -> DayBook | None:
        if not days or not all(day in filled for day in days):
            return None
        basis = [filled[day].indicator_days for day in days]
        if days[0] not in self._folds or self._folds[days[0]][0] != basis:
            self._folds = {day: each for day, each in self._folds.items() if day in filled}
            self._folds[days[0]] = basis, fold([filled[day] for day in days])
        return self._folds[days[0]][1]

    def _verdict(self, case: Case, status: Status, *, is_waiting: bool) -> Anomalies:
        previous = self._verdicts.pop(case.book.day, None)
        if is_waiting and previous is None:
            return unjudged(case.roster, "loading")
        late = [each.channel.id for each in status.delays if each.is_overdue]
        verdict = self._judge.verdict(replace(case, late=late, previous=previous))
        if previous and (status.is_marked or Part.STORES in status.stale_parts):
            verdict = replace(verdict, flags=previous.flags, incidents=previous.incidents)
        if not verdict.unjudged or previous:
            recent = list(self._verdicts.items())[1 - _DAYS_OF_VERDICTS :]
            self._verdicts = dict([*recent, (case.book.day, replace(verdict, expected=None))])
        return verdict


def _chosen(comparisons: Sequence[Comparison], query: Query) -> Comparison | None:
    """The one asked for, even with no figures; else the best that can be compared, or says why not."""
    years = ("campaign", "last_year")
    asked = [
        each
        for each in comparisons
        if each.change.baseline.kind in (years if query.baseline in years else (query.baseline,))
    ]
    comparable = [each for each in comparisons if each.change.reason in (None, "nothing_sold")]
    return next(
        iter(asked or comparable or [each for each in comparisons if each.change.reason != "no_figures"]),
        None,
    )
