"""Which earlier days a period is set against, and how both sides are cut so that like meets like."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from indicators.engine.cut import Cut, can_cut_inside_hours
from indicators.engine.days import Days, once_per_version
from indicators.engine.span import Span
from indicators.engine.trading import has_records_before, missing_days
from indicators.engine.usual import shares_elapsed
from indicators.model.business import Baseline, BaselineKind
from indicators.model.contract import Field
from indicators.model.period import Period
from indicators.model.query import Query

NoChange = Literal["no_figures", "whole_days_only", "nothing_sold", "fragment"]

# A baseline that lacks its first few days, with none on record before them, began before the records did.
_MOST_MISSING_FIRST = 2
_ALIKE: tuple[tuple[BaselineKind, ...], ...] = (
    ("campaign", "last_year"),
    ("previous", "yesterday"),
    ("previous", "last_week"),
)


@dataclass(frozen=True, eq=False)
class Pairing:
    baseline: Baseline
    # Ours and theirs, or why there are none.
    spans: tuple[Span, Span] | None = None
    reason: NoChange | None = None
    # Days of the baseline that have no figures, where ours have.
    missing: tuple[date, ...] = ()
    # The minute of the day at which both stop, when they cannot follow today's figures to their end.
    stops_at: int | None = None


@once_per_version
def span_of(days: Days, period: Period) -> Span:
    """With a day of a campaign missing, a part would pass for the whole."""
    is_broken = period.kind == "campaign" and missing_days(days, period.earlier)
    return Span(days) if is_broken else Span(days, period.earlier, days.book)


@once_per_version
def chosen_baseline(days: Days, query: Query) -> Baseline | None:
    """The one asked for, even with no figures; else the best that can be compared, or says why not.

    While the best is still loading, no other stands in for it.
    """
    period = days.period(query)
    baselines = days.business.baselines_of(period)
    kinds = [query.baseline, *(kind for each in _ALIKE if query.baseline in each for kind in each)]
    if asked := [each for kind in kinds for each in baselines if each.kind == kind]:
        return asked[0]
    reasons = {each: pairing_of(days, period, each, query.scope.fields).reason for each in baselines}
    if baselines and reasons[baselines[0]] == "no_figures" and days.history.is_loading:
        return baselines[0]
    comparable = [each for each, reason in reasons.items() if reason in (None, "nothing_sold")]
    return next(iter(comparable or [each for each in baselines if reasons[each] != "no_figures"]), None)


@once_per_version
def pairing_of(days: Days, period: Period, baseline: Baseline, ids: tuple[Field, ...]) -> Pairing:
    """By indicators that can be split by these ids."""
    ours, cut, book = span_of(days, period), days.cut, days.book
    if book.is_fragment and not ours.filled:
        return Pairing(baseline, reason="fragment")
    missing = () if period.is_one_day else missing_days(days, baseline.days)
    theirs = _their_span(days, period, baseline, missing) if ours.last and ours.is_known else None
    if theirs is None or not theirs.indicators(ids):
        return Pairing(baseline, reason="no_figures")
    if (days.products or book.itemised is not None) and (found := _of_products(days, ours, theirs, baseline)):
        return Pairing(baseline, found, None, missing)
    spans = ours, theirs
    has_times = all(each.last.has_times for each in spans if each.last) and not days.products
    own, others = (each.indicators(ids, hours=not cut.is_whole_day) for each in spans)
    if not (own and others and (has_times or cut.is_whole_day)) or book.is_fragment:
        # With no hours to cut the last day by, a period is compared through the day before.
        own, others = (each.indicators(ids) if each.filled else [] for each in spans)
        cut = Cut.at(0, cut)
    if not (own and others):
        return Pairing(baseline, reason="whole_days_only" if book.indicator_days else "nothing_sold")
    shared = next((each for each in own if each in others), None)
    # Unlike indicators cannot follow each channel's own cut, so both stop at the earliest.
    cut = cut if shared else Cut.at(cut.overall, cut)
    sides = [(ours, shared or own[0]), (theirs, shared or others[0])]
    if any(
        each.last and each.last.indicator_days and not can_cut_inside_hours(each.last, indicator)
        for each, indicator in sides
    ):
        cut = cut.to_whole_hours()
    now, then = (replace(each, cut=cut, indicator=indicator) for each, indicator in sides)
    stops_at = None if cut == days.cut else max((cut.overall, *cut.by_channel))
    return Pairing(baseline, (now, then), None, missing, stops_at)


def _of_products(days: Days, ours: Span, theirs: Span, baseline: Baseline) -> tuple[Span, Span] | None:
    """They have no hours, so an open day meets the share of its pair that the chain had sold by now."""
    chain = days.in_full or days
    if chain.book.is_fragment or not ours.indicators(()):
        return None
    if chain.cut.is_whole_day or theirs.last is None:
        return ours, theirs
    shares = shares_elapsed(chain, baseline.day) if chain.book.has_times else None
    return None if shares is None else (ours, replace(theirs, shares=shares))


def _their_span(days: Days, period: Period, baseline: Baseline, missing: tuple[date, ...]) -> Span | None:
    cut = (days.in_full or days).cut
    last, is_fragment = days.with_hours(baseline.day), days.book.is_fragment
    if period.is_one_day:
        return Span(days, last=last)
    count = len(baseline.days)
    first = sorted(baseline.days)[: _MOST_MISSING_FIRST + 1]
    is_late = count > _MOST_MISSING_FIRST and set(first) <= {*days.empty(first)} and first[0] in missing
    if (is_late and not has_records_before(days, first[0])) or 3 * len(missing) >= count:
        return None
    is_cut = is_fragment or not (baseline.is_spent or cut.is_whole_day)
    if is_cut and not (last or is_fragment or days.empty([baseline.day])):
        return None
    closed = baseline.earlier if is_cut else baseline.days
    is_broken = period.kind == "campaign" and missing_days(days, closed)
    return None if is_broken else Span(days, closed, last if is_cut else None)
