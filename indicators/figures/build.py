"""Puts the engine's sums for a query together as the figures that pages show."""

from collections.abc import Sequence
from datetime import date
from functools import partial

import numpy as np

from indicators.anomalies.findings import Anomalies
from indicators.engine.baselines import span_of
from indicators.engine.days import Days
from indicators.engine.grouping import grouping_of
from indicators.engine.span import Span
from indicators.engine.summary import Summary, summarise
from indicators.engine.sums import Sums, Totals, sums_by_day
from indicators.figures.campaign import campaign_progress
from indicators.figures.channels import channels_of
from indicators.figures.comparison import changes_of
from indicators.figures.figures import Figures, Headline, MemberShares, PastDay
from indicators.figures.hours import hours_of
from indicators.figures.measured import Measured
from indicators.figures.outlook import outlook_of
from indicators.figures.progress import progress
from indicators.figures.pulse import pulse_of
from indicators.figures.ranking import stores_of
from indicators.figures.recent import recent_of
from indicators.figures.trend import trend_of
from indicators.figures.why import explain
from indicators.model.calendar import MINUTES, ONE_DAY
from indicators.model.contract import CHANNEL, MEMBER_SALES, STORE
from indicators.model.dimensions import Scope
from indicators.model.period import Period
from indicators.model.query import Query


def figures_of(days: Days, query: Query, verdict: Anomalies, *, projects: bool) -> Figures:
    total, slow, book = summarise(days, query), days.slow, days.book
    period, roster, measured = total.period, total.grouping.roster, Measured(total)
    day = Period("day", book.day, book.day, book.day)
    last_day = summarise(days, query if period.is_one_day else query.opening(day, period, total.baseline))
    headline, day_headline = _headline(total), _headline(last_day)
    amount, changes = headline.amount if headline else 0, changes_of(slow, query)
    outlook, recent = outlook_of(slow, query.scope), recent_of(slow, query.scope)
    projection, trend = trend_of(
        total,
        last_day if day_headline else None,
        measured.chosen,
        projects=projects and not query.like_for_like,
    )
    compared = {day for each in changes if each.ratio is not None for day in each.baseline.days}
    by_store, by_channel = (summarise(days, query, (each,)) for each in ("id", "channel"))
    # Before the day's first sale, the stores can still be listed.
    lists_stores = bool(by_store.sales or (headline and not total.sales and roster.dimensions.stores))
    return Figures(
        total=total,
        is_provisional=days.cut.settled(roster) < MINUTES or bool(trend.unclosed),
        is_shared_out=book.is_shared_out,
        headline=headline,
        unlisted=(
            _unlisted(days, query.scope, (*period.earlier, period.day)),
            _unlisted(slow, query.scope, sorted(compared)),
        ),
        basis=named.basis if (named := headline or day_headline) else "sales",
        changes=changes,
        change=next((each for each in changes if each.baseline == total.baseline), None),
        target=progress(total) if headline else None,
        projection=projection,
        shaped_by=outlook.days if outlook else (),
        pulse=pulse_of(total) if period.is_one_day and not query.like_for_like else None,
        campaign=None
        if query.like_for_like
        else campaign_progress(days, query, has_begun=day_headline is not None),
        yesterday=_yesterday(slow, query),
        channels=channels_of(by_channel, amount),
        stores=stores_of(by_store, amount, verdict, recent, measured) if lists_stores else None,
        hours=hours_of(total, amount),
        trend=trend,
        recent=recent,
        find_why=partial(explain, slow, query),
        members=_members(total),
        measured=measured,
        has_stores=lists_stores or any(book.indicator_days_with(STORE)),
        channel_choices=tuple(roster.channels) if span_of(days, period).indicators([CHANNEL]) else (),
    )


def _headline(total: Summary) -> Headline | None:
    business = total.days.business
    if not total.sales:
        return Headline(0, business.headline, Totals(0, 0, 0), None) if _is_before_first_sale(total) else None
    totals = total.sales.totals()
    basis = "sales" if totals.refunds is None else business.headline
    return Headline(
        total.sales.amounts.item(), basis, totals, totals.sales // totals.orders if totals.orders else None
    )


def _is_before_first_sale(total: Summary) -> bool:
    """Zero is a fact only while a heartbeat from this day, or the moment before it, vouches for it."""
    (span,), book, calendar = total.sales.spans, total.days.book, total.days.business.calendar
    is_that_day = calendar.day_start(book.day) - 60_000 <= book.read_at < calendar.day_end(book.day)
    is_empty = span.last is not None and span.is_known and not (span.filled or book.indicator_days)
    return is_empty and bool(book.beats) and is_that_day


def _unlisted(days: Days, scope: Scope, dates: Sequence[date]) -> int:
    """Under a filter by place, the sales of stores that the list lacks: some may belong there."""
    chain = days.chain
    if not (dates and chain.dimensions.stores and scope.wanted.keys() - {"id"} and chain.is_unknown.any()):
        return 0
    is_left_out = chain.is_unknown & ~grouping_of(chain, scope, ()).roster.is_covered
    held = [each for each in dates if each != days.book.day and days.rows(each)]
    span = Span(days, held, days.book if days.book.day in dates else None)
    sums = Sums(days, grouping_of(chain, scope.everywhere(), ("id",)), [span])
    return sum(np.compress(is_left_out, sums.amounts).tolist())


def _yesterday(days: Days, query: Query) -> PastDay | None:
    day = days.book.day - ONE_DAY
    sums = sums_by_day(days, query.scope, [day])
    return PastDay(sums.amounts.item(), not days.unclosed([day])) if sums and days.with_hours(day) else None


def _members(total: Summary) -> MemberShares | None:
    totals = total.sales.carrying(MEMBER_SALES).totals()
    if totals.member_sales is None or totals.sales <= 0:
        return None
    member = totals.member_sales / totals.sales
    new = None if totals.new_member_sales is None else totals.new_member_sales / totals.sales
    return MemberShares(member, 1 - member, None if new is None else member - new, new)
